//! `trace_var` and `untrace_var`.

use superrb_runtime::{Array, Block, ClassId, Hash, Result, Str, Symbol, Value, Vm, sym, symbol};

pub(super) fn install(vm: &Vm) {
    vm.builtins(ClassId::KERNEL).function("trace_var", trace).function("untrace_var", untrace);
    vm.builtins(ClassId::CORE).method("global_assigned", run_commands);
}

/// The commands that follow an assignment to `variable`, the latest first.
fn commands(vm: &mut Vm, variable: Symbol) -> Result<Array> {
    let table = vm.ivar(vm.core, symbol!("__traces")).and_then(Value::cast).unwrap_or_else(|| Hash::new(vm));
    vm.init_ivar(vm.core, symbol!("__traces"), *table);
    let commands = table.get(vm, variable.into())?.and_then(Value::cast).unwrap_or_else(|| Array::new(vm));
    table.insert(vm, variable.into(), *commands).map(|_| commands)
}

fn trace(
    vm: &mut Vm,
    this: Value,
    variable: Symbol,
    command: Option<Value>,
    block: Block,
) -> Result<Option<Array>> {
    let command =
        command.map_or_else(|| crate::callable::proc::from_block(vm, block).map(Value::from), Ok)?;
    if command.is_nil() {
        return untrace(vm, this, variable, None).map(Some);
    }
    commands(vm, variable)?.splice(vm, 0..0, &[command]);
    vm.trace_global(variable, true);
    Ok(None)
}

fn untrace(vm: &mut Vm, _: Value, variable: Symbol, only: Option<Value>) -> Result<Array> {
    if !vm.global_names().contains(&variable) {
        return Err(vm.name_error(
            ClassId::NAME_ERROR,
            &format!("undefined global variable {variable}"),
            Value::NIL,
            variable,
        ));
    }
    let all = commands(vm, variable)?;
    let (removed, kept): (Vec<_>, Vec<_>) =
        all.iter().partition(|&command| only.is_none_or(|only| only == command));
    all.splice(vm, 0..all.len(), &kept);
    vm.trace_global(variable, !kept.is_empty());
    Ok(Array::from_slice(vm, &removed))
}

fn run_commands(vm: &mut Vm, _: Value, variable: Symbol, value: Value) -> Result<()> {
    let commands = commands(vm, variable)?.copy(vm);
    let run = |vm: &mut Vm, command: Value| match command.is::<Str>() {
        true => vm.call(vm.main, symbol!("eval"), &[command]),
        false => vm.call(command, sym::CALL, &[value]),
    };
    let run_all = |vm: &mut Vm| commands.iter().try_for_each(|command| run(vm, command).map(drop));
    vm.guard_recursion(symbol!("trace_var"), variable.into(), Value::NIL, run_all).map(drop)
}
