//! `include`, `prepend` and `extend`, and the ancestors that they make.

use superrb_runtime::{Array, ClassId, Module, Rest, Result, Symbol, Value, Vm, raise, symbol};

use super::check_modifiable;

pub(super) fn install(vm: &Vm) {
    vm.builtins(ClassId::MODULE)
        .method("include", include)
        .method("prepend", |vm: &mut Vm, this: Value, modules: Rest| {
            mix(vm, "prepend", this, &modules, [symbol!("prepend_features"), symbol!("prepended")])
        })
        .private("append_features", |vm: &mut Vm, this: Value, target: Module| {
            accept(vm, this, target, "include").map(|module| target.include(vm, module)).map(|()| this)
        })
        .private("prepend_features", |vm: &mut Vm, this: Value, target: Module| {
            accept(vm, this, target, "prepend").map(|module| target.prepend(vm, module)).map(|()| this)
        })
        .private("extend_object", |vm: &mut Vm, this: Value, object: Value| {
            let target = vm.singleton_class(object)?;
            vm.check_frozen(object)?;
            accept(vm, this, target, "include").map(|module| target.include(vm, module)).map(|()| object)
        })
        .method("ancestors", |vm: &mut Vm, this: Module| Array::collect(vm, this.ancestors()))
        .method("included_modules", |vm: &mut Vm, this: Module| {
            Array::collect(vm, this.ancestors().filter(|&module| module != this && !module.is_class()))
        })
        .method("include?", |vm: &mut Vm, this: Module, module: Value| {
            mixin(vm, module).map(|module| module != this && this.inherits(module))
        });
    vm.builtins(ClassId::KERNEL).method("extend", |vm: &mut Vm, this: Value, modules: Rest| {
        mix(vm, "extend object with", this, &modules, [symbol!("extend_object"), symbol!("extended")])
    });
}

/// `value`, which must be a module and not a class.
pub(crate) fn mixin(vm: &Vm, value: Value) -> Result<Module> {
    match value.cast::<Module>() {
        Some(module) if !module.is_class() => Ok(module),
        _ => raise!(vm, TYPE_ERROR, "wrong argument type {} (expected Module)", vm.describe_type(value)),
    }
}

/// `module`, if it can be mixed into `target`.
fn accept(vm: &mut Vm, module: Value, target: Module, action: &str) -> Result<Module> {
    let module = mixin(vm, module)?;
    check_modifiable(vm, target)?;
    if module.inherits(target) {
        raise!(vm, ARGUMENT_ERROR, "cyclic {action} detected");
    }
    Ok(module)
}

pub(super) fn include(vm: &mut Vm, this: Value, modules: Rest) -> Result {
    mix(vm, "include", this, &modules, [symbol!("append_features"), symbol!("included")])
}

/// Calls each of `steps` on each module, the last module first.
fn mix(vm: &mut Vm, action: &str, target: Value, modules: &[Value], steps: [Symbol; 2]) -> Result {
    if modules.is_empty() {
        return Err(vm.arity_error(0, 1, None));
    }
    for &module in modules {
        if mixin(vm, module)?.refined_target(vm).is_some() {
            raise!(vm, TYPE_ERROR, "Cannot {action} refinement");
        }
    }
    for &module in modules.iter().rev() {
        steps.into_iter().try_for_each(|step| vm.call(module, step, &[target]).map(drop))?;
    }
    Ok(target)
}
