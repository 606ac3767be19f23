//! Finding or making the module that `class`, `module` or `class <<` opens.

use superrb_runtime::{Builtins, ClassId, Module, Result, Symbol, Value, Vm, raise, symbol};

use super::variables::{lexical_module, namespace};
use crate::loading::autoload;
use crate::module::{class::new_subclass, constants};

pub(super) fn install(core: Builtins) {
    core.method("open_class", open_class)
        .method("open_module", open_module)
        .method("open_singleton_class", |vm: &mut Vm, _: Value, object: Value| vm.singleton_class(object));
}

/// Where a definition's name belongs, and what is already there. Only `Object` has its ancestors searched.
fn existing(vm: &mut Vm, outer: Value, is_scoped: bool, name: Symbol) -> Result<(Module, Option<Value>)> {
    let outer = if is_scoped { namespace(vm, outer)? } else { lexical_module(vm) };
    let searched = if outer.id() == ClassId::OBJECT { usize::MAX } else { 0 };
    for owner in std::iter::once(outer).chain(outer.ancestors().take(searched)) {
        autoload::load(vm, owner, name)?;
        match owner.own_constant(name).filter(|constant| constant.value.present().is_some()) {
            Some(constant) if constant.private && is_scoped => {
                return vm.scoped_constant(*outer, name).map(|value| (outer, Some(value)));
            }
            Some(constant) => return Ok((outer, Some(constant.value))),
            None => {}
        }
    }
    Ok((outer, None))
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
        let given =
            if other.is_nil() { "nil".into() } else { format!("an instance of {}", vm.class_name_of(other)) };
        raise!(vm, TYPE_ERROR, "superclass must be an instance of Class (given {given})");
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
