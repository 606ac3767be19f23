//! A frame's presence on the heap.
//!
//! A frame's variables stay on the VM stack for as long as it runs, even once a `Proc` has captured
//! them, so its own code reaches them from `fp` with no barrier. Procs go through the frame's `Env`,
//! which points at the stack until the frame returns, and then at a copy inside itself.

use std::cell::Cell;

use super::frame::{FRAME_WORDS, Frame};
use crate::heap::header::{Header, Kind};
use crate::value::handle;
use crate::{Fiber, FrameRef, Native, Proc, ScopeVisibility, Tracer, Value, Vm};

/// Room for the copy of the frame follows.
#[repr(C)]
pub struct EnvBody {
    header: Header,
    pub frame: Cell<*mut Frame>,
    /// The fiber whose stack holds the frame, until it returns.
    fiber: Cell<Option<Native<Fiber>>>,
    last_match: Cell<Value>,
    last_line: Cell<Value>,
    variables: u32,
    visibility: Cell<Option<ScopeVisibility>>,
    /// Whether a `Proc` refers to the frame. Otherwise this only holds the three fields above.
    captured: Cell<bool>,
}

impl EnvBody {
    pub(crate) fn trace(&self, tracer: &mut Tracer) {
        tracer.mark_all([self.last_match.get(), self.last_line.get()]);
        tracer.mark_all(self.fiber.get());
        if self.captured.get() {
            // SAFETY: the frame is inside this cell, or on the stack of the fiber just marked.
            let frame = unsafe { FrameRef::new(self.frame.get()) };
            tracer.mark_all([frame.this(), frame.header().routine, frame.header().link.get()]);
            tracer.mark_all(frame.variables().iter().map(Cell::get));
        }
    }
}

handle! { pub Env(EnvBody) = Env }

impl Env {
    #[inline(always)]
    pub(crate) fn frame<'vm>(self) -> FrameRef<'vm> {
        // SAFETY: a captured frame moves only when it returns.
        unsafe { FrameRef::new(self.body().frame.get()) }
    }

    /// Moves the frame, which is returning, off the stack.
    pub(crate) fn close(self, vm: &Vm) {
        let body = self.body();
        body.fiber.set(None);
        if body.captured.get() {
            let variables = body.variables as usize;
            // SAFETY: the cell has room for the variables and the header.
            unsafe {
                let copy = self.pointer::<EnvBody>().add(1).cast::<Value>();
                copy.copy_from_nonoverlapping(
                    body.frame.get().cast::<Value>().sub(variables),
                    variables + FRAME_WORDS,
                );
                body.frame.set(copy.add(variables).cast());
            }
            vm.write_barrier(*self);
        }
    }
}

impl FrameRef<'_> {
    fn env(self, vm: &Vm) -> Env {
        self.header().env.get().unwrap_or_else(|| {
            let variables = self.variables().len();
            let size = size_of::<EnvBody>() + (variables + FRAME_WORDS) * size_of::<Value>();
            let cell = vm.allocate::<EnvBody>(size, Header::internal(Kind::Env));
            // SAFETY: the cell has room for the body, whose header is already written.
            let env = Env(unsafe {
                cell.write(EnvBody {
                    header: cell.cast::<Header>().read(),
                    frame: Cell::new(self.0),
                    fiber: Cell::new(Some(vm.current_fiber())),
                    last_match: Cell::default(),
                    last_line: Cell::default(),
                    variables: variables as u32,
                    visibility: Cell::new(None),
                    captured: Cell::new(false),
                });
                Value::from_pointer(cell.as_ptr())
            });
            self.header().env.set(Some(env));
            env
        })
    }

    /// Lets this frame outlive its call. The frames that its link refers to must then do so too.
    pub(crate) fn capture(self, vm: &Vm) -> Env {
        let env = self.env(vm);
        let mut frame = self;
        while !frame.env(vm).body().captured.replace(true) {
            vm.write_barrier(*frame.env(vm));
            let source = frame.link().literal_source();
            source.inspect(|source| frame.header().link.set(*source.block_as_proc(vm, source.env(vm))));
            if let Some(parameters) = frame.iseq().map(|iseq| &iseq.unit().parameters)
                && parameters.block_is_lazy
            {
                frame.variables()[parameters.block_position()].set(frame.header().link.get());
            }
            let Some(source) = source else { break };
            frame = source;
        }
        env
    }

    /// The literal block of the call that this frame is making.
    pub(crate) fn block_as_proc(self, vm: &Vm, env: Env) -> Proc {
        // SAFETY: a frame's address serves as a block only once `putblock` has set its code.
        Proc::new(vm, self.this(), unsafe { self.header().block_code.assume_init() }, Some(env))
    }

    /// This frame as a scope that code can later be [evaluated](Vm::evaluate) in. It must run bytecode.
    pub fn to_scope(self, vm: &Vm) -> Proc {
        Proc::new(vm, self.this(), self.iseq().expect("a bytecode frame"), Some(self.capture(vm)))
    }

    /// `$~`, which a method shares with its blocks.
    pub fn last_match(self) -> Value {
        self.home().header().env.get().map_or(Value::NIL, |env| env.body().last_match.get())
    }

    pub fn set_last_match(self, vm: &Vm, value: Value) {
        let env = self.home().env(vm);
        env.body().last_match.set(value);
        vm.write_barrier(*env);
    }

    /// `$_`, which a method shares with its blocks.
    pub fn last_line(self) -> Value {
        self.home().header().env.get().map_or(Value::NIL, |env| env.body().last_line.get())
    }

    pub fn set_last_line(self, vm: &Vm, value: Value) {
        let env = self.home().env(vm);
        env.body().last_line.set(value);
        vm.write_barrier(*env);
    }

    /// What was last set on this very frame.
    pub fn scope_visibility(self) -> Option<ScopeVisibility> {
        self.header().env.get()?.body().visibility.get()
    }

    pub fn set_scope_visibility(self, vm: &Vm, visibility: ScopeVisibility) {
        self.env(vm).body().visibility.set(Some(visibility));
    }
}
