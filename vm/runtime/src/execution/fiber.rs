//! Fibers: a VM stack and a native stack that can be set aside and taken up again.

use corosensei::stack::{DefaultStack, Stack};
use corosensei::{Coroutine, CoroutineResult, Yielder};
use supergen::Registers;

use super::stack::{Bounds, SLACK, with_registers_spilled};
use crate::{ClassId, Module, Native, NativeData, Result, Tracer, Value, Vm, error, raise};

/// Both stacks are reserved, not committed: a fiber costs the pages that it touches.
struct Sizes {
    words: usize,
    native_bytes: usize,
    /// What is left of the native stack when calls start to be refused.
    native_reserve: usize,
}

const ROOT: Sizes = Sizes { words: 1 << 18, native_bytes: 64 << 20, native_reserve: 1 << 20 };
const OTHER: Sizes = Sizes { words: 1 << 15, native_bytes: 2 << 20, native_reserve: 256 << 10 };
/// How many finished fibers' stacks are kept for new ones.
const SPARE_STACKS: usize = 16;
/// What a fiber counts for, toward the next collection.
const TYPICAL_FOOTPRINT: usize = 16 << 10;

/// What a fiber runs, given the value that it was made with and the one that first resumed it.
pub type FiberBody = fn(&mut Vm, Value, Value) -> Result;
type Switch = Yielder<Result, Result>;

/// The state of a fiber that is not running.
struct Paused {
    registers: Registers,
    handled_error: Value,
    native_top: usize,
}

/// A fiber. The root fiber is the one that the program starts in.
pub struct Fiber {
    body: Option<(FiberBody, Value)>,
    /// Present while it is suspended.
    coroutine: Option<Coroutine<Result, Result, Result>>,
    switch: *const Switch,
    stack: Vec<Value>,
    bounds: Bounds,
    paused: Option<Paused>,
    resumer: Option<Native<Fiber>>,
    finished: bool,
}

#[derive(Default)]
pub(crate) struct Fibers {
    pub running: Option<Native<Fiber>>,
    spare: Vec<(DefaultStack, Vec<Value>)>,
}

impl NativeData for Fiber {
    fn type_name() -> &'static str {
        "Fiber"
    }

    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark_all(self.body.map(|(_, argument)| argument));
        tracer.mark_all(self.resumer);
        if let Some(paused) = &self.paused {
            tracer.mark(paused.handled_error);
            tracer.count_external(TYPICAL_FOOTPRINT);
            mark_stacks(tracer, self.bounds, paused.registers.sp as usize, paused.native_top);
        }
    }
}

fn mark_stacks(tracer: &mut Tracer, bounds: Bounds, top: usize, native_top: usize) {
    // SAFETY: these are the parts in use of two stacks that their fiber owns.
    unsafe {
        tracer.mark_conservatively(bounds.base..top);
        tracer.mark_conservatively(native_top..bounds.native_base);
    }
}

impl Drop for Fiber {
    fn drop(&mut self) {
        // SAFETY: nothing refers to the fiber's native frames. What they own leaks, which is safe;
        // unwinding them is not, since generated code cannot be unwound.
        self.coroutine.iter_mut().for_each(|coroutine| unsafe { coroutine.force_reset() });
    }
}

impl Fiber {
    /// A fiber that cannot run until it has a body.
    pub fn allocate(vm: &Vm, class: Module) -> Native<Self> {
        let (switch, stack, bounds) = (std::ptr::null(), Vec::new(), Bounds::default());
        let fiber = Self { body: None, coroutine: None, switch, stack, bounds, paused: None, resumer: None, finished: false };
        Native::new(vm, class, fiber)
    }

    pub fn set_body(&mut self, body: FiberBody, argument: Value) {
        self.body = Some((body, argument));
    }

    pub fn is_started(&self) -> bool {
        self.bounds.base != 0
    }

    pub fn is_finished(&self) -> bool {
        self.finished
    }

    /// Whether it has yielded, and waits to be resumed.
    pub fn is_suspended(&self) -> bool {
        self.coroutine.is_some()
    }

    /// The fiber that waits for this one to yield.
    pub fn resumer(&self) -> Option<Native<Self>> {
        self.resumer
    }

    fn take_stacks(&mut self, native: &DefaultStack, stack: Vec<Value>, sizes: &Sizes) {
        let base = stack.as_ptr() as usize;
        self.stack = stack;
        self.bounds = Bounds {
            base,
            limit: base + sizes.words * size_of::<Value>(),
            native_base: native.base().get(),
            native_limit: native.limit().get() + sizes.native_reserve,
        };
    }
}

fn new_stacks(sizes: &Sizes) -> std::io::Result<(DefaultStack, Vec<Value>)> {
    Ok((DefaultStack::new(sizes.native_bytes)?, Vec::with_capacity(sizes.words + SLACK)))
}

impl Vm {
    pub fn current_fiber(&self) -> Native<Fiber> {
        self.fibers.running.expect("Ruby code runs in a fiber")
    }

    pub(crate) fn run_root_fiber<T>(&mut self, program: impl FnOnce(&mut Self) -> T) -> std::io::Result<T> {
        let (native, stack) = new_stacks(&ROOT)?;
        let root = Fiber::allocate(self, self.class(ClassId::FIBER));
        root.get_mut(self).take_stacks(&native, stack, &ROOT);
        self.begin_fiber(root);
        Ok(corosensei::on_stack(native, || program(self)))
    }

    /// Makes `fiber` the running one, on empty stacks but for a frame that stands for Rust.
    fn begin_fiber(&mut self, fiber: Native<Fiber>) {
        self.fibers.running = Some(fiber);
        self.set_bounds(fiber.get(self).bounds);
        self.handled_error = Value::NIL;
        self.engine.registers.fp = std::ptr::null_mut();
        // SAFETY: the stack is empty.
        unsafe { self.push_frame(self.bounds.base as *mut Value, self.main, Value::NIL, Value::NIL, self.finish.entry()) };
    }

    /// Sets the running fiber aside while `switch` runs another, and takes it up again afterwards.
    fn pause<T>(&mut self, switch: impl FnOnce() -> T) -> T {
        let fiber = self.current_fiber();
        let result = with_registers_spilled(|native_top| {
            let paused = Paused { registers: self.engine.registers, handled_error: self.handled_error, native_top };
            fiber.get_mut(self).paused = Some(paused);
            // The other fiber changes the VM behind this borrow, so the optimizer must see it escape.
            std::hint::black_box(&raw mut *self);
            switch()
        });
        let paused = fiber.get_mut(self).paused.take().expect("it was paused above");
        (self.engine.registers, self.handled_error) = (paused.registers, paused.handled_error);
        self.fibers.running = Some(fiber);
        self.set_bounds(fiber.get(self).bounds);
        result
    }

    /// Runs `fiber` until it yields or ends. An error as the `input` is raised inside it.
    pub fn resume(&mut self, fiber: Native<Fiber>, input: Result) -> Result {
        let current = self.current_fiber();
        let state = fiber.get(self);
        let mut coroutine = match state.body {
            _ if state.finished => raise!(self, FIBER_ERROR, "attempt to resume a terminated fiber"),
            _ if fiber == current => raise!(self, FIBER_ERROR, "attempt to resume the current fiber"),
            _ if state.is_started() => fiber.get_mut(self).coroutine.take().ok_or_else(|| error!(self, FIBER_ERROR, "attempt to resume a resuming fiber"))?,
            Some((body, argument)) => self.new_coroutine(fiber, body, argument)?,
            None => raise!(self, FIBER_ERROR, "uninitialized Fiber"),
        };
        fiber.get_mut(self).resumer = Some(current);
        let outcome = self.pause(|| coroutine.resume(input));
        let state = fiber.get_mut(self);
        state.resumer = None;
        match outcome {
            CoroutineResult::Yield(result) => {
                state.coroutine = Some(coroutine);
                result
            }
            CoroutineResult::Return(result) => {
                state.finished = true;
                let stacks = (coroutine.into_stack(), std::mem::take(&mut state.stack));
                if self.fibers.spare.len() < SPARE_STACKS {
                    self.fibers.spare.push(stacks);
                }
                result
            }
        }
    }

    fn new_coroutine(&mut self, fiber: Native<Fiber>, body: FiberBody, argument: Value) -> Result<Coroutine<Result, Result, Result>> {
        let stacks = self.fibers.spare.pop().map_or_else(|| new_stacks(&OTHER), Ok);
        let (native, stack) = stacks.map_err(|cause| error!(self, FIBER_ERROR, "can't allocate machine stack to fiber: {cause}"))?;
        self.account(TYPICAL_FOOTPRINT);
        fiber.get_mut(self).take_stacks(&native, stack, &OTHER);
        let vm = std::ptr::from_mut(self);
        Ok(Coroutine::with_stack(native, move |switch: &Switch, input: Result| {
            // SAFETY: a VM is never moved or dropped, and only the running fiber uses it.
            let vm = unsafe { &mut *vm };
            fiber.get_mut(vm).switch = switch;
            vm.begin_fiber(fiber);
            let result = body(vm, argument, input?);
            vm.pop_frame();
            result
        }))
    }

    /// Gives `output` to the fiber that resumed this one, and waits to be resumed again.
    pub fn suspend(&mut self, output: Result) -> Result {
        // SAFETY: a fiber's switch lives on its native stack for as long as its body runs.
        let Some(switch) = (unsafe { self.current_fiber().get(self).switch.as_ref() }) else {
            raise!(self, FIBER_ERROR, "can't yield from root fiber");
        };
        self.pause(|| switch.suspend(output))
    }

    pub(crate) fn mark_running_fiber(&self, tracer: &mut Tracer, native_top: usize) {
        tracer.mark(self.current_fiber());
        mark_stacks(tracer, self.bounds, self.sp() as usize, native_top);
    }
}
