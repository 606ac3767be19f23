//! Fibers: a VM stack and a native stack that can be set aside and taken up again.
//!
//! Any fiber may switch to any other, which `resume`, `transfer` and threads all build on. Coroutines
//! can only return to whoever resumed them, so the root fiber relays each switch.

use std::cell::RefCell;
use std::ptr::NonNull;

use corosensei::stack::{DefaultStack, Stack};
use corosensei::{Coroutine, CoroutineResult, Yielder};
use supergen::Registers;

use super::stack::{Bounds, SLACK, with_registers_spilled};
use super::unwind::Exit;
use crate::{Array, ClassId, Error, Module, Native, NativeData, Result, Tracer, Value, Vm, error, raise};

/// Both stacks are reserved, not committed: a fiber costs the pages that it touches.
struct Sizes {
    words: usize,
    native_bytes: usize,
    /// What is left of the native stack when calls start to be refused.
    native_reserve: usize,
}

const ROOT: Sizes = Sizes { words: 1 << 18, native_bytes: 64 << 20, native_reserve: 1 << 20 };
const THREAD: Sizes = Sizes { words: 1 << 17, native_bytes: 8 << 20, native_reserve: 256 << 10 };
const OTHER: Sizes = Sizes { words: 1 << 15, native_bytes: 2 << 20, native_reserve: 256 << 10 };
/// How many fibers' stacks are kept for new ones.
const SPARE_STACKS: usize = 256;
/// What a fiber counts for, toward the next collection.
const TYPICAL_FOOTPRINT: usize = 16 << 10;

/// What a fiber runs, given the value that it was made with and the one that first resumed it.
pub type FiberBody = fn(&mut Vm, Value, Value) -> Result;
/// The fiber to run next, and what it gets.
type Handover = (Native<Fiber>, Result);
type Switch = Yielder<Result, Handover>;

/// The state of a fiber that is not running.
struct Paused {
    registers: Registers,
    handled_error: Value,
    native_top: usize,
}

/// A fiber. The root fiber is the one that the program starts in.
#[derive(Default)]
pub struct Fiber {
    body: Option<(FiberBody, Value)>,
    /// Present while it is started and not running, unless it is the root.
    coroutine: Option<Coroutine<Result, Handover, Result>>,
    switch: Option<NonNull<Switch>>,
    stack: Vec<Value>,
    bounds: Bounds,
    paused: Option<Paused>,
    resumer: Option<Native<Fiber>>,
    /// The fiber that this one has resumed, and waits for.
    resumed: Option<Native<Fiber>>,
    /// The first fiber of its thread, unless it is that one.
    base: Option<Native<Fiber>>,
    yielded: bool,
    finished: bool,
}

thread_local! {
    /// The stacks of fibers that ended or were collected. A fiber's `drop` has no VM to give them to.
    static SPARE: RefCell<Vec<(DefaultStack, Vec<Value>)>> = const { RefCell::new(Vec::new()) };
}

impl NativeData for Fiber {
    fn type_name() -> &'static str {
        "Fiber"
    }

    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark_all(self.body.map(|(_, argument)| argument));
        tracer.mark_all([self.resumer, self.resumed, self.base].into_iter().flatten());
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
        let Some(mut coroutine) = self.coroutine.take() else { return };
        // SAFETY: nothing refers to the fiber's native frames. What they own leaks, which is safe;
        // unwinding them is not, since generated code cannot be unwound.
        unsafe { coroutine.force_reset() };
        self.release_stacks(coroutine.into_stack());
    }
}

impl Fiber {
    /// A fiber that cannot run until it has a body.
    pub fn allocate(vm: &Vm, class: Module) -> Native<Self> {
        let mut fiber = Self::default();
        fiber.base = vm.running_fiber.map(|running| vm.base_of(running));
        Native::new(vm, class, fiber)
    }

    /// The first fiber of a new thread. Its body ends by calling [`Vm::finish_into`].
    pub fn for_thread(vm: &Vm, body: FiberBody, argument: Value) -> Native<Self> {
        let mut fiber = Self::default();
        fiber.set_body(body, argument);
        Native::new(vm, vm.class(ClassId::FIBER), fiber)
    }

    pub fn set_body(&mut self, body: FiberBody, argument: Value) {
        self.body = Some((body, argument));
    }

    /// The value that its body was made with.
    pub fn argument(&self) -> Option<Value> {
        self.body.map(|(_, argument)| argument)
    }

    pub fn is_first_of_thread(&self) -> bool {
        self.base.is_none()
    }

    pub fn is_started(&self) -> bool {
        self.bounds.base != 0
    }

    pub fn is_finished(&self) -> bool {
        self.finished
    }

    /// Whether it has yielded, and waits to be resumed.
    pub fn is_suspended(&self) -> bool {
        self.yielded
    }

    /// The fiber that waits for this one to yield.
    pub fn resumer(&self) -> Option<Native<Self>> {
        self.resumer
    }

    /// The fiber that this one has resumed, and waits for.
    pub fn resumed(&self) -> Option<Native<Self>> {
        self.resumed
    }

    fn release_stacks(&mut self, native: DefaultStack) {
        let stack = std::mem::take(&mut self.stack);
        SPARE.with_borrow_mut(|spare| {
            if self.base.is_some() && spare.len() < SPARE_STACKS {
                spare.push((native, stack));
            }
        });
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
        self.running_fiber.expect("Ruby code runs in a fiber")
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
        self.running_fiber = Some(fiber);
        self.set_bounds(fiber.get(self).bounds);
        self.handled_error = Value::NIL;
        self.engine.registers.fp = std::ptr::null_mut();
        // SAFETY: the stack is empty.
        unsafe {
            self.push_frame(
                self.bounds.base as *mut Value,
                self.main,
                Value::NIL,
                Value::NIL,
                self.finish.entry(),
            )
        };
    }

    /// Runs `target` until some fiber switches back, with no regard to who resumed whom. It must be
    /// prepared, and neither running nor finished. An error as the `input` is raised inside it.
    ///
    /// Every fiber waits in the same one frame, so that the processor predicts the return after a switch.
    #[inline(always)]
    pub fn switch_to(&mut self, target: Native<Fiber>, input: Result) -> Result {
        with_registers_spilled(move |native_top| {
            let (fiber, registers, handled_error) =
                (self.current_fiber(), self.engine.registers, self.handled_error);
            fiber.get_mut(self).paused = Some(Paused { registers, handled_error, native_top });
            // The other fiber changes the VM behind this borrow, so the optimizer must see it escape.
            std::hint::black_box(&raw mut *self);
            let result = match fiber.get(self).switch {
                // SAFETY: a fiber's switch lives on its native stack for as long as its body runs.
                Some(switch) => unsafe { switch.as_ref() }.suspend((target, input)),
                None => self.relay(target, input),
            };
            fiber.get_mut(self).paused = None;
            (self.engine.registers, self.handled_error) = (registers, handled_error);
            self.running_fiber = Some(fiber);
            self.set_bounds(fiber.get(self).bounds);
            result
        })
    }

    /// On the root's native stack, runs fiber after fiber until one switches to the root.
    #[inline(always)]
    fn relay(&mut self, mut fiber: Native<Fiber>, mut input: Result) -> Result {
        while let Some(mut coroutine) = fiber.get_mut(self).coroutine.take() {
            (fiber, input) = match coroutine.resume(input) {
                CoroutineResult::Yield(handover) => {
                    fiber.get_mut(self).coroutine = Some(coroutine);
                    handover
                }
                CoroutineResult::Return(result) => (self.retire(fiber, coroutine.into_stack()), result),
            };
        }
        input
    }

    /// Takes back the stacks of a fiber that has ended, and gives the one that runs next.
    fn retire(&mut self, fiber: Native<Fiber>, native: DefaultStack) -> Native<Fiber> {
        let state = fiber.get_mut(self);
        state.finished = true;
        state.release_stacks(native);
        let (resumer, base) = (state.resumer.take(), state.base);
        let Some(base) = base else { return resumer.expect("a thread names its successor") };
        let innermost = || std::iter::successors(Some(base), |fiber| fiber.get(self).resumed).last();
        let next = resumer.or_else(innermost).unwrap_or(base);
        next.get_mut(self).resumed = None;
        next
    }

    /// Has the running thread's first fiber switch to `next`, which is prepared, when its body returns.
    pub fn finish_into(&mut self, next: Native<Fiber>) {
        self.current_fiber().get_mut(self).resumer = Some(next);
    }

    /// Gives `fiber` its stacks, unless it has them.
    #[inline]
    pub fn prepare_fiber(&mut self, fiber: Native<Fiber>) -> Result<()> {
        if fiber.get(self).is_started() { Ok(()) } else { self.give_stacks(fiber) }
    }

    fn give_stacks(&mut self, fiber: Native<Fiber>) -> Result<()> {
        let state = fiber.get(self);
        let Some((body, argument)) = state.body else { raise!(self, FIBER_ERROR, "uninitialized Fiber") };
        let (sizes, spare) =
            if state.base.is_some() { (&OTHER, SPARE.with_borrow_mut(Vec::pop)) } else { (&THREAD, None) };
        let stacks = spare.map_or_else(|| new_stacks(sizes), Ok);
        let (native, stack) = stacks
            .map_err(|cause| error!(self, FIBER_ERROR, "can't allocate machine stack to fiber: {cause}"))?;
        self.account(TYPICAL_FOOTPRINT);
        fiber.get_mut(self).take_stacks(&native, stack, sizes);
        let vm = std::ptr::from_mut(self);
        fiber.get_mut(self).coroutine =
            Some(Coroutine::with_stack(native, move |switch: &Switch, input: Result| {
                // SAFETY: a VM is never moved or dropped, and only the running fiber uses it.
                let vm = unsafe { &mut *vm };
                fiber.get_mut(vm).switch = Some(switch.into());
                vm.begin_fiber(fiber);
                let result = input.and_then(|input| body(vm, argument, input));
                let cancelled =
                    result.is_err_and(|error| error.jump().is_some_and(|jump| jump.target == vm.fp()));
                vm.pop_frame();
                if cancelled { Ok(Value::NIL) } else { result }
            }));
        Ok(())
    }

    fn base_of(&self, fiber: Native<Fiber>) -> Native<Fiber> {
        fiber.get(self).base.unwrap_or(fiber)
    }

    /// Raises unless `fiber` belongs to the running thread.
    pub fn check_same_thread(&self, fiber: Native<Fiber>) -> Result<()> {
        if self.base_of(fiber) != self.base_of(self.current_fiber()) {
            raise!(self, FIBER_ERROR, "fiber called across threads");
        }
        Ok(())
    }

    /// Runs `fiber` until it yields or ends. An error as the `input` is raised inside it.
    #[inline]
    pub fn resume(&mut self, fiber: Native<Fiber>, input: Result) -> Result {
        let (current, state) = (self.current_fiber(), fiber.get(self));
        let refusal = match state {
            _ if state.finished => Some("a terminated fiber"),
            _ if fiber == current => Some("the current fiber"),
            Fiber { resumer: Some(_), .. } => Some("a resumed fiber (double resume)"),
            Fiber { resumed: Some(_), .. } => Some("a resuming fiber"),
            _ if state.is_started() && !state.yielded => Some("a transferring fiber"),
            _ => None,
        };
        if let Some(refusal) = refusal {
            raise!(self, FIBER_ERROR, "attempt to resume {refusal}");
        }
        self.check_same_thread(fiber)?;
        self.prepare_fiber(fiber)?;
        let state = fiber.get_mut(self);
        (state.resumer, state.yielded) = (Some(current), false);
        current.get_mut(self).resumed = Some(fiber);
        self.switch_to(fiber, input)
    }

    /// Gives `output` to the fiber that resumed this one, and waits to be resumed again.
    #[inline]
    pub fn suspend(&mut self, output: Result) -> Result {
        let state = self.current_fiber().get_mut(self);
        let Some(resumer) = state.resumer.take() else {
            raise!(self, FIBER_ERROR, "attempt to yield on a not resumed fiber")
        };
        state.yielded = true;
        resumer.get_mut(self).resumed = None;
        self.switch_to(resumer, output)
    }

    /// Runs `fiber`, which does not come back here when it yields or ends.
    pub fn transfer(&mut self, fiber: Native<Fiber>, input: Result) -> Result {
        self.check_same_thread(fiber)?;
        match fiber.get(self) {
            Fiber { finished: true, .. } => raise!(self, FIBER_ERROR, "dead fiber called"),
            Fiber { resumed: Some(_), .. } => {
                raise!(self, FIBER_ERROR, "attempt to transfer to a resuming fiber")
            }
            Fiber { yielded: true, .. } => {
                raise!(self, FIBER_ERROR, "attempt to transfer to a yielding fiber")
            }
            _ if fiber == self.current_fiber() => input,
            _ => self.prepare_fiber(fiber).and_then(|()| self.switch_to(fiber, input)),
        }
    }

    /// The error that ends the prepared `fiber`, running only `ensure` clauses on its way.
    pub fn cancellation(&self, fiber: Native<Fiber>) -> Error {
        self.take_exit(Exit(fiber.get(self).bounds.base as *mut _), Value::NIL)
    }

    /// As [`capture_frames`](Self::capture_frames), for any fiber.
    pub fn capture_frames_of(&mut self, fiber: Native<Fiber>) -> Array {
        let own = self.engine.registers;
        match &fiber.get(self).paused {
            Some(paused) => self.engine.registers = paused.registers,
            None if fiber != self.current_fiber() => return Array::new(self),
            None => {}
        }
        let frames = self.capture_frames();
        self.engine.registers = own;
        frames
    }

    pub(crate) fn mark_running_fiber(&self, tracer: &mut Tracer, native_top: usize) {
        tracer.mark(self.current_fiber());
        mark_stacks(tracer, self.bounds, self.sp() as usize, native_top);
    }
}
