//! `Process`, `Signal` and `ENV`: this process, its clocks and its children.

mod children;
mod environment;
pub(crate) mod host;
pub(crate) mod signal;

use superrb_runtime::{Array, Block, ClassId, IntoValue, OrNil, Result, Value, Vm, raise, symbol};

use crate::io::{OrErrno, checked};
use crate::program::Termination;

pub(crate) fn install(vm: &mut Vm) {
    let process = vm.define_module(vm.class(ClassId::OBJECT), "Process");
    let builtins = vm.builtins_of(process);
    // SAFETY: these calls take nothing and cannot fail.
    unsafe {
        builtins
            .function("uid", |_: &mut Vm, _: Value| libc::getuid())
            .function("euid", |_: &mut Vm, _: Value| libc::geteuid())
            .function("gid", |_: &mut Vm, _: Value| libc::getgid())
            .function("egid", |_: &mut Vm, _: Value| libc::getegid())
            .function("getpgrp", |_: &mut Vm, _: Value| libc::getpgrp())
    }
    .function("pid", |_: &mut Vm, _: Value| std::process::id())
    .function("ppid", |_: &mut Vm, _: Value| std::os::unix::process::parent_id())
    .function("clock_gettime", |vm: &mut Vm, _: Value, clock: Value, unit: OrNil<Value>| {
        read_clock(vm, libc::clock_gettime, clock, unit)
    })
    .function("clock_getres", |vm: &mut Vm, _: Value, clock: Value, unit: OrNil<Value>| {
        read_clock(vm, libc::clock_getres, clock, unit)
    })
    .constant("CLOCK_REALTIME", libc::CLOCK_REALTIME as i64)
    .constant("CLOCK_MONOTONIC", libc::CLOCK_MONOTONIC as i64)
    .constant("CLOCK_MONOTONIC_RAW", libc::CLOCK_MONOTONIC_RAW as i64)
    .constant("CLOCK_PROCESS_CPUTIME_ID", libc::CLOCK_PROCESS_CPUTIME_ID as i64)
    .constant("CLOCK_THREAD_CPUTIME_ID", libc::CLOCK_THREAD_CPUTIME_ID as i64)
    .constant("WNOHANG", libc::WNOHANG)
    .constant("WUNTRACED", libc::WUNTRACED)
    .on_singleton()
    .private("__end_after", |vm: &mut Vm, _: Value, block: Block| -> Value {
        let outcome = block.call(vm, &[]);
        end(vm, outcome)
    })
    .private("__processor_times", processor_times)
    .private("__exit_now", |_: &mut Vm, _: Value, status: i64| -> Value {
        // SAFETY: ending the process breaks no invariant.
        unsafe { libc::_exit(status as i32) }
    });
    vm.define_global(
        "$$",
        Value::NIL,
        Some(|vm, _| Ok(std::process::id().into_value(vm))),
        Some(crate::program::read_only),
    );
    vm.define_global(
        "$?",
        *process,
        Some(|vm, process| vm.call(process, symbol!("last_status"), &[])),
        Some(crate::program::read_only),
    );
    children::install(builtins);
    environment::install(vm, process);
    signal::install(vm);
}

/// Ends the process as the end of its program does. The child of a fork must not unwind into its parent's code.
pub(crate) fn end(vm: &mut Vm, outcome: Result) -> ! {
    std::process::exit(match crate::program::finish(vm, outcome.map(drop)) {
        Termination::Status(status) => status,
        Termination::Signal(number) => signal::die_by(number),
    })
}

type ClockCall = unsafe extern "C" fn(libc::clockid_t, *mut libc::timespec) -> i32;

fn read_clock(vm: &mut Vm, call: ClockCall, clock: Value, OrNil(unit): OrNil<Value>) -> Result {
    let clock = match clock.as_symbol().map(|name| name.bytes()) {
        Some(name) if name.ends_with(b"CLOCK_REALTIME") => libc::CLOCK_REALTIME,
        Some(name) if name.ends_with(b"CLOCK_MONOTONIC") => libc::CLOCK_MONOTONIC,
        Some(name) if name.ends_with(b"CLOCK_PROCESS_CPUTIME_ID") => libc::CLOCK_PROCESS_CPUTIME_ID,
        Some(_) => return Err(crate::io::errno(vm, libc::EINVAL, "clock_gettime")),
        None => vm.convert::<i64>(clock)? as libc::clockid_t,
    };
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` has room for the result.
    checked(unsafe { call(clock, &raw mut time) }).or_errno(vm, || "clock_gettime".into())?;
    let nanoseconds = time.tv_sec * 1_000_000_000 + time.tv_nsec;
    let Some(unit) = unit else { return Ok(vm.float(nanoseconds as f64 / 1e9)) };
    let name = unit.as_symbol().map_or(&b""[..], |name| name.bytes());
    let (is_float, name) = name.strip_prefix(b"float_").map_or((false, name), |name| (true, name));
    let length = match name {
        b"second" => 1_000_000_000,
        b"millisecond" => 1_000_000,
        b"microsecond" => 1_000,
        b"nanosecond" if !is_float => 1,
        _ => {
            let unit = vm.to_s(unit)?;
            raise!(vm, ARGUMENT_ERROR, "unexpected unit: {}", unit.lossy(vm))
        }
    };
    Ok(if is_float { vm.float(nanoseconds as f64 / length as f64) } else { vm.integer(nanoseconds / length) })
}

/// The user and system seconds of this process, then of its children.
fn processor_times(vm: &mut Vm, _: Value) -> Array {
    let times = [libc::RUSAGE_SELF, libc::RUSAGE_CHILDREN].into_iter().flat_map(|who| {
        // SAFETY: zeroes are a valid `rusage`, which the call fills.
        let usage = unsafe {
            let mut usage = std::mem::zeroed();
            libc::getrusage(who, &raw mut usage);
            usage
        };
        [usage.ru_utime, usage.ru_stime]
    });
    Array::collect(vm, times.map(|time| vm.float(time.tv_sec as f64 + time.tv_usec as f64 / 1e6)))
}
