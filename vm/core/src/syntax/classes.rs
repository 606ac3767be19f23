//! Finding or making the module that `class`, `module` or `class <<` opens.

use superrb_runtime::{Builtins, ClassId, Module, Result, Symbol, Value, Vm, raise, symbol};

use crate::loading::autoload;
use crate::module::scope::lexical_module;
use crate::module::{class::new_subclass, constants};

pub(super) fn install(core: Builtins) {
    core.method("open_class", open_class)
        .method("open_module", open_module)
        .method("open_singleton_class", |vm: &mut Vm, _: Value, object: Value| {
            vm.exposed_singleton_class(object)
        });
}

/// Where a definition's name belongs, and what is already there. Ancestors do not count.
fn existing(vm: &mut Vm, outer: Value, is_scoped: bool, name: Symbol) -> Result<(Module, Option<Value>)> {
    let outer = if is_scoped { vm.namespace(outer)? } else { lexical_module(vm) };
    autoload::load(vm, outer, name)?;
    let found = match outer.own_constant(name) {
        Some(constant) if constant.private && is_scoped => Some(vm.scoped_constant(*outer, name)?),
        constant => constant.and_then(|constant| constant.value.present()),
    };
    Ok((outer, found))
}

/// `found` as a module that can be opened again, if it is a class just when one is wanted.
fn reopened(vm: &Vm, outer: Module, name: Symbol, found: Value, wants_class: bool) -> Result<Module> {
    if let Some(module) = found.cast::<Module>().filter(|module| module.is_class() == wants_class) {
        return Ok(module);
    }
    let location = outer.own_constant(name).and_then(|constant| constant.location);
    let previous =
        location.map(|(file, line)| format!("\n{file}:{line}: previous definition of {name} was here"));
    let kind = if wants_class { "class" } else { "module" };
    raise!(vm, TYPE_ERROR, "{name} is not a {kind}{}", previous.unwrap_or_default())
}

fn open_class(
    vm: &mut Vm,
    _: Value,
    outer: Value,
    is_scoped: bool,
    name: Symbol,
    superclass: Option<Value>,
) -> Result<Module> {
    if let Some(other) = superclass.filter(|given| !given.cast().is_some_and(Module::is_class)) {
        let given = vm.class_name_of(other);
        raise!(vm, TYPE_ERROR, "superclass must be an instance of Class (given an instance of {given})");
    }
    let (outer, found) = existing(vm, outer, is_scoped, name)?;
    if let Some(found) = found {
        let class = reopened(vm, outer, name, found, true)?;
        if superclass.is_some_and(|given| class.superclass() != given.cast()) {
            raise!(vm, TYPE_ERROR, "superclass mismatch for class {name}");
        }
        return Ok(class);
    }
    let superclass = superclass.unwrap_or(*vm.class(ClassId::OBJECT));
    let class = new_subclass(vm, superclass)?;
    constants::assign(vm, outer, name, *class)?;
    vm.call(superclass, symbol!("inherited"), &[*class])?;
    Ok(class)
}

fn open_module(vm: &mut Vm, _: Value, outer: Value, is_scoped: bool, name: Symbol) -> Result<Module> {
    let (outer, found) = existing(vm, outer, is_scoped, name)?;
    if let Some(found) = found {
        return reopened(vm, outer, name, found, false);
    }
    let module = Module::new_module(vm, vm.class(ClassId::MODULE));
    constants::assign(vm, outer, name, *module)?;
    Ok(module)
}
