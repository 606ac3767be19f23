//! Lambda literals, and the blocks that run only once: `END { }` and `/#{...}/o`.

use std::rc::Rc;

use superrb_runtime::{Block, Builtins, NativeData, OrderedMap, Result, Tracer, Unit, Value, Vm};

use crate::kernel::at_exit;

pub(super) fn install(core: Builtins) {
    core.method("lambda", |vm: &mut Vm, _: Value, block: Block| {
        block.to_proc(vm).map(|made| made.to_lambda(vm))
    })
    .method("once", |vm: &mut Vm, _: Value, block: Block| once(vm, block, |vm| block.call(vm, &[])))
    .method("at_exit_once", at_exit_once);
}

/// What each block gave when it ran. Holding its unit keeps the address from being used again.
#[derive(Default)]
struct Results(OrderedMap<*const Unit, (Rc<Unit>, Value)>);

impl NativeData for Results {
    fn type_name() -> &'static str {
        "once"
    }

    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark_all(self.0.values().map(|&(_, result)| result));
    }
}

/// Calls `action` the first time that the place where `block` is written is reached.
fn once(vm: &mut Vm, block: Block, action: impl FnOnce(&mut Vm) -> Result) -> Result {
    let Some(unit) = block.iseq().map(|iseq| iseq.unit().clone()) else { return Ok(Value::NIL) };
    let results = vm.state::<Results>();
    if let Some(&(_, known)) = results.get(vm).0.get(&Rc::as_ptr(&unit)) {
        return Ok(known);
    }
    let result = action(vm)?;
    Ok(results.get_mut(vm).0.entry(Rc::as_ptr(&unit)).or_insert((unit, result)).1)
}

fn at_exit_once(vm: &mut Vm, _: Value, block: Block) -> Result<()> {
    once(vm, block, |vm| {
        block.to_proc(vm).inspect(|&action| at_exit::register(vm, action));
        Ok(Value::NIL)
    })
    .map(drop)
}
