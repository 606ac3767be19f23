//! Constants, class variables and globals, where no instruction reads, writes or tests them.

use superrb_runtime::{Builtins, ClassId, Module, Result, Symbol, Value, Vm, raise};

use super::site;
use crate::loading::autoload;
use crate::module::scope::lexical_module;
use crate::module::{class_variables, constants};

pub(super) fn install(core: Builtins) {
    core.method("top_namespace", |vm: &mut Vm, _: Value| vm.class(ClassId::OBJECT))
        .method("scoped_constant", |vm: &mut Vm, _: Value, scope: Value, name: Symbol| {
            vm.scoped_constant(scope, name)
        })
        .method("set_constant", |vm: &mut Vm, _: Value, value: Value, name: Symbol| {
            constants::assign(vm, lexical_module(vm), name, value)
        })
        .method("set_scoped_constant", |vm: &mut Vm, _: Value, scope: Value, value: Value, name: Symbol| {
            let scope = vm.namespace(scope)?;
            constants::assign(vm, scope, name, value)
        })
        .method("has_constant", has_constant)
        .method("has_scoped_constant", has_scoped_constant)
        .method("class_variable", |vm: &mut Vm, _: Value, name: Symbol| {
            class_variables::get(vm, class_variable_scope(vm)?, name)
        })
        .method("set_class_variable", |vm: &mut Vm, _: Value, value: Value, name: Symbol| {
            class_variables::set(vm, class_variable_scope(vm)?, name, value)
        })
        .method("has_class_variable", |vm: &mut Vm, _: Value, name: Symbol| {
            class_variables::is_defined(vm, enclosing_class(vm).unwrap_or(vm.class(ClassId::OBJECT)), name)
        })
        .method("has_instance_variable", |vm: &mut Vm, _: Value, name: Symbol| {
            vm.ivar(site(vm).this(), name).is_some()
        })
        .method("has_global", |vm: &mut Vm, _: Value, name: Symbol| vm.is_global_defined(name))
        .method("alias_global", |vm: &mut Vm, _: Value, new: Symbol, old: Symbol| vm.alias_global(new, old));
}

fn has_constant(vm: &mut Vm, _: Value, name: Symbol) -> Result<bool> {
    let found = vm.find_lexical_constant(site(vm).nesting(vm), name);
    Ok(found.is_some_and(|(owner, _)| autoload::is_defined(vm, owner, name)))
}

fn has_scoped_constant(vm: &mut Vm, _: Value, scope: Value, name: Symbol) -> Result<bool> {
    let scope = vm.namespace(scope)?;
    let found = vm.find_scoped_constant(scope, name).filter(|(_, constant)| !constant.private);
    Ok(found.is_some_and(|(owner, _)| autoload::is_defined(vm, owner, name)))
}

/// The innermost class or module body around the site, other than a `class <<`.
fn enclosing_class(vm: &Vm) -> Option<Module> {
    site(vm).nesting(vm).iter().filter_map(Value::cast::<Module>).find(|module| module.attached().is_none())
}

fn class_variable_scope(vm: &Vm) -> Result<Module> {
    let Some(scope) = enclosing_class(vm) else {
        raise!(vm, RUNTIME_ERROR, "class variable access from toplevel")
    };
    Ok(scope)
}
