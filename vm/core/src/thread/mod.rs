//! `Fiber` and `Thread`. Threads are cooperative: each is a fiber, which runs until it blocks or passes.

mod fiber;
pub(crate) mod scheduler;

use std::time::Duration;

use scheduler::{Thread, ThreadState};
use superrb_runtime::{ClassId, FromValue, Native, OrNil, Result, Value, Vm, raise, symbol};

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
        .private("__exception", |vm: &mut Vm, _: Value, arguments: superrb_runtime::Rest| match *arguments {
            [] => vm.instantiate(
                vm.class(ClassId::RUNTIME_ERROR),
                &[*superrb_runtime::Str::new(vm, "unhandled exception")],
            ),
            _ => crate::exception::raising::make_exception(vm, &arguments),
        })
        .private("__seconds", |_: &mut Vm, _: Value, Interval(time): Interval| time.as_secs_f64())
        .private("__park", |vm: &mut Vm, _: Value, OrNil(time): OrNil<Interval>| {
            scheduler::sleep(vm, time.map(|time| time.0))
        });
    let queue = vm.define_class(thread, "Queue", object);
    vm.builtins_of(object)
        .constant("Queue", queue)
        .constant("SizedQueue", vm.define_class(thread, "SizedQueue", queue))
        .constant("Mutex", vm.define_class(thread, "Mutex", object))
        .constant("ConditionVariable", vm.define_class(thread, "ConditionVariable", object));
    let group = vm.define_class(object, "ThreadGroup", object);
    vm.builtins_of(group).constant("Default", vm.new_object(group));
    vm.builtins(ClassId::KERNEL).function("sleep", sleep);
}

fn sleep(vm: &mut Vm, _: Value, OrNil(time): OrNil<Interval>) -> Result<i64> {
    let start = std::time::Instant::now();
    scheduler::sleep(vm, Some(time.map_or(Duration::MAX, |time| time.0)))?;
    Ok(start.elapsed().as_secs_f64().round() as i64)
}
