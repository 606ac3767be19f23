//! `catch` and `throw`, and what running code can ask about itself.

use superrb_runtime::{
    Block, ClassId, Exit, Fiber, Method, Native, NativeData, Result, Tracer, Value, Vm, error, symbol,
};

struct Catch {
    tag: Value,
    fiber: Native<Fiber>,
    exit: Exit,
}

/// The calls of `catch` that are running, oldest first.
#[derive(Default)]
struct Catches(Vec<Catch>);

impl NativeData for Catches {
    fn type_name() -> &'static str {
        "catches"
    }

    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark_all(self.0.iter().flat_map(|catch| [catch.tag, *catch.fiber]));
    }
}

pub(super) fn install(vm: &Vm) {
    vm.builtins(ClassId::KERNEL)
        .function("catch", catch)
        .function("throw", throw)
        .function("block_given?", |vm: &mut Vm, _: Value| {
            vm.bytecode_frame().is_some_and(|frame| frame.has_block())
        })
        .function("__method__", |vm: &mut Vm, _: Value| running_method(vm).map(Method::original_name))
        .function("__callee__", |vm: &mut Vm, _: Value| running_method(vm).map(Method::name));
}

fn running_method(vm: &Vm) -> Option<Method> {
    vm.bytecode_frame()?.method()
}

fn catch(vm: &mut Vm, _: Value, tag: Option<Value>, block: Block) -> Result {
    let tag = tag.unwrap_or_else(|| vm.new_object(vm.class(ClassId::OBJECT)));
    let (catches, exit, fiber) = (vm.state::<Catches>(), vm.exit(), vm.current_fiber());
    catches.get_mut(vm).0.push(Catch { tag, fiber, exit });
    let outcome = block.call(vm, &[tag]);
    let running = &mut catches.get_mut(vm).0;
    if let Some(position) = running.iter().rposition(|catch| catch.exit == exit) {
        running.remove(position);
    }
    outcome
}

fn throw(vm: &mut Vm, _: Value, tag: Value, value: Option<Value>) -> Result {
    let (catches, fiber, value) = (vm.state::<Catches>(), vm.current_fiber(), value.unwrap_or_default());
    if let Some(catch) = catches.get(vm).0.iter().rfind(|catch| catch.tag == tag && catch.fiber == fiber) {
        return Err(vm.take_exit(catch.exit, value));
    }
    let shown = vm.inspect(tag)?;
    Err(error!(vm, UNCAUGHT_THROW_ERROR, "uncaught throw {shown}").with(vm, symbol!("__tag"), tag).with(
        vm,
        symbol!("__value"),
        value,
    ))
}
