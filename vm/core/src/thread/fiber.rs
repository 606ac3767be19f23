//! `Fiber`'s ways of switching.

use superrb_runtime::{
    Arguments, Array, Block, ClassId, Fiber, Keywords, Native, Proc, Rest, Result, Value, Vm, raise, symbol,
};

use crate::exception::backtrace;

type This = Native<Fiber>;

pub(super) fn install(vm: &Vm) {
    vm.builtins(ClassId::FIBER)
        .allocator(|vm, class| *Fiber::allocate(vm, class))
        .singleton("current", |vm: &mut Vm, _: Value| vm.current_fiber())
        .singleton("yield", |vm: &mut Vm, _: Value, values: Rest| vm.suspend(Ok(packed(vm, &values))))
        .private("initialize", initialize)
        .method("resume", |vm: &mut Vm, this: This, values: Rest| {
            vm.resume(this, Ok(input(vm, this, values)))
        })
        .method("transfer", |vm: &mut Vm, this: This, values: Rest| {
            vm.transfer(this, Ok(input(vm, this, values)))
        })
        .method("alive?", |vm: &mut Vm, this: This| !this.get(vm).is_finished())
        .method("kill", kill)
        .private("__raise", raise_in)
        .private("__status", status)
        .private("__first?", |vm: &mut Vm, this: This| this.get(vm).is_first_of_thread())
        .private("__body", |vm: &mut Vm, this: This| this.get(vm).argument())
        .private("__backtrace", |vm: &mut Vm, this: This, as_objects: bool| {
            let frames = vm.capture_frames_of(this);
            let locations = vm.locations(frames);
            if as_objects {
                backtrace::location_objects(vm, &locations)
            } else {
                backtrace::lines(vm, &locations)
            }
        });
}

fn initialize(vm: &mut Vm, this: This, keywords: Keywords, block: Block) -> Result<()> {
    let Some(body) = block.to_proc(vm) else {
        raise!(vm, ARGUMENT_ERROR, "tried to create Proc object without a block")
    };
    let [blocking, storage] = keywords.only(vm, ["blocking", "storage"])?;
    if blocking.is_some_and(Value::truthy) {
        vm.init_ivar(*this, symbol!("__blocking"), Value::TRUE);
    }
    let inherited = || vm.ivar(*vm.current_fiber(), symbol!("__storage"));
    if let Some(storage) = storage.filter(|&storage| storage != Value::TRUE).or_else(inherited) {
        vm.call(*this, symbol!("__store"), &[storage])?;
    }
    this.get_mut(vm).set_body(run, *body);
    Ok(())
}

fn run(vm: &mut Vm, body: Value, arguments: Value) -> Result {
    let (body, arguments): (Proc, Array) = (vm.convert(body)?, vm.convert(arguments)?);
    let mut values: Vec<Value> = arguments.iter().collect();
    let keywords = values.pop().is_some_and(Value::truthy);
    Block::from(body).call_with(vm, Arguments { values: &values, keywords }, Block::NONE)
}

/// Several values travel as an array.
fn packed(vm: &Vm, values: &[Value]) -> Value {
    match values {
        [] => Value::NIL,
        [value] => *value,
        _ => *Array::from_slice(vm, values),
    }
}

/// A new fiber gets its block's arguments, followed by whether the last is keywords.
fn input(vm: &Vm, fiber: This, values: Rest) -> Value {
    if fiber.get(vm).is_started() {
        return packed(vm, &values);
    }
    *Array::collect(vm, values.iter().copied().chain([values.forwarded().keywords.into()]))
}

/// Raises `error` in the innermost fiber that `fiber` waits for, or else in `fiber`.
fn interrupt(vm: &mut Vm, fiber: This, error: superrb_runtime::Error) -> Result {
    let target = std::iter::successors(Some(fiber), |fiber| fiber.get(vm).resumed()).last().unwrap_or(fiber);
    if target.get(vm).is_suspended() {
        vm.resume(target, Err(error))
    } else {
        vm.transfer(target, Err(error))
    }
}

fn raise_in(vm: &mut Vm, this: This, exception: Value) -> Result {
    match this.get(vm) {
        state if state.is_finished() => raise!(vm, FIBER_ERROR, "dead fiber called"),
        state if !state.is_started() => raise!(vm, FIBER_ERROR, "cannot raise exception on unborn fiber"),
        _ => {}
    }
    backtrace::prepare_to_raise(vm, exception);
    if vm.ivar(exception, symbol!("__frames")).is_none_or(Value::is_nil) {
        let frames = vm.capture_frames_of(this);
        vm.init_ivar(exception, symbol!("__frames"), *frames);
    }
    interrupt(vm, this, vm.raise(exception))
}

fn kill(vm: &mut Vm, this: This) -> Result<This> {
    if vm.check_same_thread(this).is_err() {
        raise!(vm, FIBER_ERROR, "Attempt to kill a fiber belonging to another thread");
    }
    if !this.get(vm).is_started() {
        this.get_mut(vm).set_body(|_, _, _| Ok(Value::NIL), Value::NIL);
        vm.resume(this, Ok(Value::NIL))?;
    } else if !this.get(vm).is_finished() {
        interrupt(vm, this, vm.cancellation(this))?;
    }
    Ok(this)
}

fn status(vm: &mut Vm, this: This) -> &'static str {
    match this.get(vm) {
        state if state.is_finished() => "terminated",
        _ if this == vm.current_fiber() => "resumed",
        state if state.is_started() => "suspended",
        _ => "created",
    }
}
