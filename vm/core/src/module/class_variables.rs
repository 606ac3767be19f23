//! Class variables. A module keeps its own among its instance variables, under their `@@` names.

use superrb_runtime::{Array, ClassId, Module, Result, Symbol, Value, Vm, raise};

use super::names;

pub(super) fn install(vm: &Vm) {
    vm.builtins(ClassId::MODULE)
        .method("class_variable_get", |vm: &mut Vm, this: Module, name: Value| {
            checked_name(vm, this, name).and_then(|name| get(vm, this, name))
        })
        .method("class_variable_set", |vm: &mut Vm, this: Module, name: Value, value: Value| {
            checked_name(vm, this, name).and_then(|name| set(vm, this, name, value)).map(|()| value)
        })
        .method("class_variable_defined?", |vm: &mut Vm, this: Module, name: Value| {
            checked_name(vm, this, name).map(|name| is_defined(vm, this, name))
        })
        .method("class_variables", list)
        .method("remove_class_variable", remove);
}

fn checked_name(vm: &mut Vm, module: Module, name: Value) -> Result<Symbol> {
    names::checked(vm, *module, name, names::is_class_variable, |name| {
        format!("'{name}' is not allowed as a class variable name")
    })
}

/// The modules whose variables `module` sees. A module's singleton class sees that module's.
fn search_path(module: Module) -> impl Iterator<Item = Module> {
    let attached = module.attached().and_then(Value::cast::<Module>);
    attached.map(|_| module).into_iter().chain(attached.unwrap_or(module).ancestors())
}

/// The module that holds the variable, and its value.
fn find(vm: &Vm, module: Module, name: Symbol) -> Result<Option<(Module, Value)>> {
    let mut holders = search_path(module).filter_map(|holder| Some((holder, vm.ivar(*holder, name)?)));
    let Some((first, value)) = holders.next() else { return Ok(None) };
    if let Some((last, _)) = holders.last().filter(|&(last, _)| last != first) {
        raise!(
            vm,
            RUNTIME_ERROR,
            "class variable {name} of {} is overtaken by {}",
            first.display(vm),
            last.display(vm)
        );
    }
    Ok(Some((first, value)))
}

pub(crate) fn is_defined(vm: &Vm, module: Module, name: Symbol) -> bool {
    search_path(module).any(|holder| vm.ivar(*holder, name).is_some())
}

pub(crate) fn get(vm: &Vm, module: Module, name: Symbol) -> Result {
    find(vm, module, name)?.map(|(_, value)| value).ok_or_else(|| {
        let message = format!("uninitialized class variable {name} in {}", module.display(vm));
        vm.name_error(ClassId::NAME_ERROR, &message, *module, name)
    })
}

pub(crate) fn set(vm: &mut Vm, module: Module, name: Symbol, value: Value) -> Result<()> {
    let holder = find(vm, module, name)?.map_or(module, |(holder, _)| holder);
    vm.set_ivar(*holder, name, value)
}

fn list(vm: &mut Vm, this: Module, inherit: Option<bool>) -> Array {
    let holders = search_path(this).filter(|&holder| holder == this || inherit != Some(false));
    let mut seen = std::collections::HashSet::new();
    let all = holders.flat_map(|holder| vm.ivars(*holder)).map(|(name, _)| name);
    Array::collect(vm, all.filter(|&name| names::is_class_variable(name.bytes()) && seen.insert(name)))
}

fn remove(vm: &mut Vm, this: Module, name: Value) -> Result {
    let name = checked_name(vm, this, name)?;
    vm.check_frozen(*this)?;
    vm.remove_ivar(*this, name).ok_or_else(|| {
        let message = match is_defined(vm, this, name) {
            true => format!("cannot remove {name} for {}", this.display(vm)),
            false => format!("class variable {name} not defined for {}", this.display(vm)),
        };
        vm.name_error(ClassId::NAME_ERROR, &message, *this, name)
    })
}
