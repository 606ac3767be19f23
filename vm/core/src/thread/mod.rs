//! `Fiber` and `Thread`. Threads are cooperative: each is a fiber, which runs until it blocks or passes.

mod fiber;
mod mutex;
pub(crate) mod scheduler;

use std::time::Duration;

use scheduler::{Thread, ThreadState};
use superrb_runtime::{ClassId, FromValue, Native, OrNil, Rest, Result, Str, Value, Vm, raise, symbol};

use crate::exception::raising::exception_for;

/// A number of seconds to wait.
pub(crate) struct Interval(pub Duration);

impl FromValue for Interval {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        let seconds: f64 = if vm.is_a(value, ClassId::NUMERIC) {
            vm.convert(value)?
        } else if let Some(parts) = vm.call_if_defined(value, symbol!("divmod"), &[1.into()])? {
            let parts: superrb_runtime::Array = vm.convert(parts)?;
            parts.iter().take(2).map(|part| vm.convert::<f64>(part)).sum::<Result<f64>>()?
        } else {
            raise!(vm, TYPE_ERROR, "can't convert {} into time interval", vm.class_name_of(value))
        };
        match Duration::try_from_secs_f64(seconds) {
            Ok(duration) => Ok(Self(duration)),
            Err(_) if seconds < 0.0 => raise!(vm, ARGUMENT_ERROR, "time interval must not be negative"),
            Err(_) if seconds.is_nan() => raise!(vm, FLOAT_DOMAIN_ERROR, "NaN"),
            Err(_) => {
                raise!(vm, RANGE_ERROR, "{} out of Time range", seconds.to_string().replace("inf", "Inf"))
            }
        }
    }
}

pub(crate) fn install(vm: &mut Vm) {
    fiber::install(vm);
    let object = vm.class(ClassId::OBJECT);
    let thread = vm.define_class(object, "Thread", object);
    vm.builtins_of(thread)
        .allocator(|vm, class| *Native::new(vm, class, ThreadState::default()))
        .singleton("current", |vm: &mut Vm, _: Value| scheduler::current(vm))
        .singleton("main", |vm: &mut Vm, _: Value| scheduler::main(vm))
        .singleton("list", |vm: &mut Vm, _: Value| scheduler::living(vm))
        .singleton("pass", |vm: &mut Vm, _: Value| scheduler::pass(vm))
        .method("alive?", |vm: &mut Vm, this: Thread| this.get(vm).is_alive())
        .private("__parked?", |vm: &mut Vm, this: Thread| this.get(vm).is_parked())
        .private("__fiber", |vm: &mut Vm, this: Thread| scheduler::fiber_of(vm, this))
        .private("__start", scheduler::start)
        .private("__wake", scheduler::wake)
        .private("__interrupt", scheduler::interrupt)
        .private("__cancel", |vm: &mut Vm, this: Thread| Err::<(), _>(scheduler::cancellation(vm, this)))
        .on_singleton()
        .private("__exception", exception)
        .private("__seconds", |_: &mut Vm, _: Value, Interval(time): Interval| time.as_secs_f64())
        .private("__park", |vm: &mut Vm, _: Value, OrNil(time): OrNil<Interval>| {
            scheduler::sleep(vm, time.map(|time| time.0))
        });
    let mutex = vm.define_class(thread, "Mutex", object);
    mutex::install(vm, mutex);
    let queue = vm.define_class(thread, "Queue", object);
    vm.builtins_of(object)
        .constant("Queue", queue)
        .constant("SizedQueue", vm.define_class(thread, "SizedQueue", queue))
        .constant("Mutex", mutex)
        .constant("ConditionVariable", vm.define_class(thread, "ConditionVariable", object));
    let group = vm.define_class(object, "ThreadGroup", object);
    vm.builtins_of(group).constant("Default", vm.new_object(group));
    vm.builtins(ClassId::KERNEL).function("sleep", sleep);
}

/// What `Thread#raise` and `Fiber#raise` raise. Its cause is the caller's, not the target's.
fn exception(vm: &mut Vm, _: Value, arguments: Rest) -> Result {
    let exception = match *arguments {
        [] => exception_for(vm, [*vm.class(ClassId::RUNTIME_ERROR), *Str::new(vm, "")].as_slice().into())?,
        _ => exception_for(vm, arguments.forwarded())?,
    };
    if vm.ivar(exception, symbol!("__cause")).is_none() && exception != vm.handled_error {
        vm.init_ivar(exception, symbol!("__cause"), vm.handled_error);
    }
    Ok(exception)
}

/// Kills every other thread, and lets their `ensure` clauses run.
pub(crate) fn end_others(vm: &mut Vm) -> Result<()> {
    if scheduler::has_other_threads(vm) {
        let current = scheduler::current(vm);
        vm.call(*current, symbol!("__end_others"), &[])?;
    }
    Ok(())
}

fn sleep(vm: &mut Vm, _: Value, OrNil(time): OrNil<Interval>) -> Result<i64> {
    let start = std::time::Instant::now();
    scheduler::sleep(vm, Some(time.map_or(Duration::MAX, |time| time.0)))?;
    Ok(start.elapsed().as_secs_f64().round() as i64)
}
