//! Reflection on instance variables and global variables.

use superrb_runtime::{Array, ClassId, Result, Symbol, Value, Vm};

use crate::module::names;

pub(super) fn install(vm: &Vm) {
    vm.builtins(ClassId::KERNEL)
        .method("instance_variables", |vm: &mut Vm, this: Value| names(vm, this))
        .method("instance_variable_get", |vm: &mut Vm, this: Value, name: Value| {
            checked_name(vm, this, name).map(|name| vm.ivar(this, name))
        })
        .method("instance_variable_set", |vm: &mut Vm, this: Value, name: Value, value: Value| {
            checked_name(vm, this, name).and_then(|name| vm.set_ivar(this, name, value)).map(|()| value)
        })
        .method("instance_variable_defined?", |vm: &mut Vm, this: Value, name: Value| {
            checked_name(vm, this, name).map(|name| vm.ivar(this, name).is_some())
        })
        .method("remove_instance_variable", remove)
        .function("global_variables", |vm: &mut Vm, _: Value| {
            let groups = (1..=9).map(|number| Symbol::new(format!("${number}")));
            Array::collect(vm, vm.global_names().into_iter().chain(groups))
        });
}

pub(super) fn names(vm: &Vm, object: Value) -> Array {
    let all = vm.ivars(object).into_iter().map(|(name, _)| name);
    Array::collect(vm, all.filter(|name| names::is_instance_variable(name.bytes())))
}

fn checked_name(vm: &mut Vm, object: Value, name: Value) -> Result<Symbol> {
    names::checked(vm, object, name, names::is_instance_variable, |name| {
        format!("'{name}' is not allowed as an instance variable name")
    })
}

fn remove(vm: &mut Vm, this: Value, name: Value) -> Result {
    let name = checked_name(vm, this, name)?;
    vm.check_frozen(this)?;
    vm.remove_ivar(this, name).ok_or_else(|| {
        let message = format!("instance variable {name} not defined for {}", vm.default_to_s(this));
        vm.name_error(ClassId::NAME_ERROR, &message, this, name)
    })
}
