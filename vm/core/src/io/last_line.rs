//! `$_`, the last line read, of which each running method has its own.

use superrb_runtime::{FrameRef, Value, Vm};

pub(super) fn install(vm: &Vm) {
    let assign = |vm: &mut Vm, _, line| {
        store(vm, line);
        Ok(Value::NIL)
    };
    vm.define_global("$_", Value::NIL, Some(|vm, _| Ok(current(vm))), Some(assign));
}

/// The core library reads lines on behalf of the program's innermost frame.
fn owner(vm: &Vm) -> Option<FrameRef<'_>> {
    vm.frames().find(|frame| frame.iseq().is_some_and(|iseq| !iseq.unit().sealed))
}

pub(super) fn current(vm: &Vm) -> Value {
    owner(vm).map_or(Value::NIL, FrameRef::last_line)
}

pub(super) fn store(vm: &Vm, line: Value) {
    if let Some(frame) = owner(vm) {
        frame.set_last_line(vm, line);
    }
}
