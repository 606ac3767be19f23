//! A frame's header, and a safe view of a frame for built-in methods.

use std::cell::Cell;
use std::marker::PhantomData;

use supergen::Pc;

use super::env::Env;
use crate::{Array, Block, Definee, Definition, Iseq, Method, Proc, UnitKind, Value, Visibility, Vm};

/// What lies between a frame's variables and its operand stack.
#[repr(C)]
pub struct Frame {
    /// Where the caller carries on.
    pub return_pc: Pc,
    pub this: Value,
    /// The literal block of the call that this frame is making. Stale at other times.
    pub block_code: std::mem::MaybeUninit<Iseq>,
    pub caller: *mut Frame,
    /// A `Method`; an `Iseq` for any other code; nil for a frame that stands for Rust code.
    pub routine: Value,
    /// The block that a method was given, or the block that a block's frame runs.
    pub link: Cell<Value>,
    pub env: Cell<Option<Env>>,
}

pub(crate) const FRAME_WORDS: usize = size_of::<Frame>() / size_of::<Value>();

impl Frame {
    #[inline(always)]
    pub(crate) fn new(return_pc: Pc, caller: *mut Self, this: Value, routine: Value, link: Value) -> Self {
        let block_code = std::mem::MaybeUninit::uninit();
        Self { return_pc, this, block_code, caller, routine, link: Cell::new(link), env: Cell::new(None) }
    }
}

/// What `def` gives a method, after `private` or `module_function` with no arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeVisibility {
    Plain(Visibility),
    ModuleFunction,
}

/// A frame: one on a stack, or one that has returned but that a `Proc` still uses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FrameRef<'vm>(pub(crate) *mut Frame, PhantomData<&'vm Vm>);

impl<'vm> FrameRef<'vm> {
    /// # Safety
    /// `frame` stays where it is until Ruby code next runs.
    #[inline(always)]
    pub(crate) unsafe fn new(frame: *mut Frame) -> Self {
        Self(frame, PhantomData)
    }

    #[inline(always)]
    pub(crate) fn header(self) -> &'vm Frame {
        // SAFETY: the promise made to `new`.
        unsafe { &*self.0 }
    }

    #[inline]
    pub fn this(self) -> Value {
        self.header().this
    }

    /// The method that this very frame runs. A block's frame has none, unless `define_method` made it one.
    #[inline]
    pub fn own_method(self) -> Option<Method> {
        self.header().routine.cast()
    }

    /// The method that this code is written in.
    pub fn method(self) -> Option<Method> {
        self.scopes().find_map(Self::own_method)
    }

    /// The code that it runs, unless that is Rust.
    #[inline]
    pub fn iseq(self) -> Option<Iseq> {
        let routine = self.header().routine;
        routine.cast().or_else(|| routine.cast::<Method>()?.iseq())
    }

    /// The frame that this block, or this evaluated code, was written in.
    #[inline]
    pub fn parent(self) -> Option<Self> {
        self.iseq().filter(|iseq| matches!(iseq.unit().kind, UnitKind::Block | UnitKind::Eval))?;
        self.link().frame()
    }

    #[inline(always)]
    pub(crate) fn link(self) -> Block {
        Block(self.header().link.get())
    }

    /// This frame, then those that enclose it in the source.
    #[inline]
    pub fn scopes(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |frame| frame.parent())
    }

    /// The frame of the method, class body or file that this code is written in.
    #[inline]
    pub fn home(self) -> Self {
        self.scopes().last().unwrap_or(self)
    }

    /// Whether `yield` here would find a block.
    pub fn has_block(self) -> bool {
        self.home().own_method().is_some() && self.home().link().is_given()
    }

    /// The `Proc` that this block's frame was entered through, if it was one.
    pub fn running_proc(self) -> Option<Proc> {
        self.parent().and(self.header().link.get().cast())
    }

    /// Where `class_eval` or `instance_eval` has made this very frame define methods.
    pub fn definee(self) -> Option<Definee> {
        self.running_proc()?.definee()
    }

    /// The variables, which [`Unit::locals`](crate::Unit::locals) names.
    #[inline]
    pub(crate) fn variables(self) -> &'vm [Cell<Value>] {
        let count = self.iseq().map_or(0, |iseq| iseq.unit().locals.len());
        // SAFETY: a frame's variables lie just below its header.
        unsafe { std::slice::from_raw_parts(self.0.cast::<Cell<Value>>().sub(count), count) }
    }

    /// The variable at `index` of [`Unit::locals`](crate::Unit::locals).
    pub fn local(self, index: usize) -> Value {
        self.variables()[index].get().present().unwrap_or(Value::NIL)
    }

    pub fn set_local(self, vm: &Vm, index: usize, value: Value) {
        vm.engine.break_assumption(superrb_bytecode::Assumption::PrivateLocals);
        self.variables()[index].set(value);
        self.header().env.get().inspect(|env| vm.write_barrier(**env));
    }

    /// The modules that this code is written in, innermost first.
    pub fn nesting(self, vm: &Vm) -> Array {
        self.iseq().map_or_else(|| Array::new(vm), Iseq::nesting)
    }
}

impl Method {
    /// The code of a method that has been called, unless it is Rust.
    #[inline]
    pub(crate) fn iseq(self) -> Option<Iseq> {
        match self.stored_definition() {
            Definition::Bytecode(iseq) => Some(iseq),
            Definition::Block(block) => Some(block.iseq()),
            _ => None,
        }
    }
}

impl Vm {
    /// The innermost frame. In a built-in method, that is the method's own.
    #[inline(always)]
    pub fn frame(&self) -> FrameRef<'_> {
        // SAFETY: the running frame is live.
        unsafe { FrameRef::new(self.fp()) }
    }

    /// The running fiber's frames, innermost first, each with where it has got to.
    pub(crate) fn frames_with_pc(&self) -> impl Iterator<Item = (FrameRef<'_>, Pc)> {
        std::iter::successors(Some((self.frame(), self.engine.registers.pc)), |(frame, _)| {
            let Frame { caller, return_pc, .. } = *frame.header();
            // SAFETY: the callers of a frame on the stack are on the stack.
            (!caller.is_null()).then(|| (unsafe { FrameRef::new(caller) }, return_pc))
        })
    }

    /// The running fiber's frames, innermost first.
    pub fn frames(&self) -> impl Iterator<Item = FrameRef<'_>> {
        self.frames_with_pc().map(|(frame, _)| frame)
    }

    /// The innermost frame that runs bytecode, the core library's included.
    pub fn bytecode_frame(&self) -> Option<FrameRef<'_>> {
        self.frames().find(|frame| frame.iseq().is_some())
    }

    /// The innermost frame of the program's own code: the caller, as a built-in method sees it.
    pub fn caller_frame(&self) -> Option<FrameRef<'_>> {
        self.frames().find(|frame| frame.iseq().is_some_and(|iseq| !iseq.unit().sealed))
    }

    /// The code of the frame that an instruction is running in.
    #[inline]
    pub(crate) fn running_iseq(&self) -> Iseq {
        self.frame().iseq().expect("an instruction runs in a bytecode frame")
    }
}
