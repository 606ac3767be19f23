//! The blocks that run when the program ends.

use superrb_runtime::{Block, ClassId, NativeData, Proc, Tracer, Value, Vm, raise};

#[derive(Default)]
struct Handlers(Vec<Proc>);

impl NativeData for Handlers {
    fn type_name() -> &'static str {
        "exit handlers"
    }

    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark_all(self.0.iter().copied());
    }
}

pub(super) fn install(vm: &Vm) {
    vm.builtins(ClassId::KERNEL).function("at_exit", |vm: &mut Vm, _: Value, block: Block| {
        let Some(handler) = block.to_proc(vm) else { raise!(vm, ARGUMENT_ERROR, "called without a block") };
        register(vm, handler);
        Ok(handler)
    });
}

pub(crate) fn register(vm: &mut Vm, handler: Proc) {
    vm.state::<Handlers>().get_mut(vm).0.push(handler);
}

/// Takes the handler that is to run next: the latest.
pub(crate) fn next(vm: &mut Vm) -> Option<Proc> {
    vm.state::<Handlers>().get_mut(vm).0.pop()
}
