//! Assigning constants, and reflection on them.

use bstr::ByteSlice;
use superrb_runtime::{
    Array, ClassId, Constant, Error, Module, Rest, Result, Str, Symbol, Value, Vm, raise, symbol,
};

use super::names;
use crate::loading::autoload;
use crate::warning;

pub(super) fn install(vm: &Vm) {
    vm.builtins(ClassId::MODULE)
        .method("const_get", const_get)
        .method("const_set", |vm: &mut Vm, this: Module, name: Value, value: Value| {
            checked_name(vm, this, name).and_then(|name| assign(vm, this, name, value)).map(|()| value)
        })
        .method("const_defined?", |vm: &mut Vm, this: Module, path: Value, inherit: Option<bool>| {
            find_path(vm, this, path, inherit != Some(false), autoload::is_defined)
                .map(|found| found.is_some())
        })
        .method("const_source_location", const_source_location)
        .method("const_missing", |vm: &mut Vm, this: Module, name: Symbol| -> Result {
            Err(missing(vm, this, name)?)
        })
        .method("constants", |vm: &mut Vm, this: Module, inherit: Option<bool>| {
            list(vm, this, inherit != Some(false))
        })
        .singleton("constants", visible_constants)
        .private("remove_const", remove_const)
        .method("private_constant", |vm: &mut Vm, this: Module, names: Rest| {
            mark(vm, this, &names, |entry| entry.private = true)
        })
        .method("public_constant", |vm: &mut Vm, this: Module, names: Rest| {
            mark(vm, this, &names, |entry| entry.private = false)
        })
        .method("deprecate_constant", |vm: &mut Vm, this: Module, names: Rest| {
            mark(vm, this, &names, |entry| entry.deprecated = true)
        });
    vm.builtins(ClassId::CORE)
        .method("warn_deprecated_constant", |vm: &mut Vm, _: Value, module: Module, name: Symbol| {
            warn_deprecated(vm, module, name)
        });
}

pub(crate) fn checked_name(vm: &mut Vm, module: Module, name: Value) -> Result<Symbol> {
    names::checked(vm, *module, name, names::is_constant, |name| format!("wrong constant name {name}"))
}

fn qualified(vm: &Vm, module: Module, name: Symbol) -> String {
    if module.id() == ClassId::OBJECT { name.to_string() } else { format!("{}::{name}", module.display(vm)) }
}

fn warn_deprecated(vm: &mut Vm, module: Module, name: Symbol) -> Result<()> {
    let prefix = if module.id() == ClassId::OBJECT { "::" } else { "" };
    warning::warn_deprecated(vm, &format!("constant {prefix}{} is deprecated", qualified(vm, module, name)))
}

/// Sets a constant as an assignment does.
pub(crate) fn assign(vm: &mut Vm, module: Module, name: Symbol, value: Value) -> Result<()> {
    vm.check_frozen(*module)?;
    let previous = module.own_constant(name);
    if let Some(previous) = previous.as_ref().filter(|previous| previous.value != Value::UNDEF) {
        warning::warn(vm, &format!("already initialized constant {}", qualified(vm, module, name)))?;
        if let Some((file, line)) = &previous.location {
            warning::warn_at(vm, file, *line, &format!("previous definition of {name} was here"))?;
        }
    }
    let entry =
        Constant { value, location: vm.caller_location(), ..previous.unwrap_or(Constant::new(value)) };
    module.put_constant(vm, name, entry);
    announce(vm, module, name)
}

pub(crate) fn announce(vm: &mut Vm, module: Module, name: Symbol) -> Result<()> {
    vm.call(*module, symbol!("const_added"), &[name.into()]).map(drop)
}

fn missing(vm: &mut Vm, module: Module, name: Symbol) -> Result<Error> {
    let shown = match vm.call_if_defined(*module, symbol!("name"), &[])?.and_then(Value::cast::<Str>) {
        _ if module.id() == ClassId::OBJECT => name.to_string(),
        Some(outer) => format!("{}::{name}", outer.lossy(vm)),
        None => format!("{}::{name}", vm.inspect(*module)?),
    };
    Ok(vm.name_error(ClassId::NAME_ERROR, &format!("uninitialized constant {shown}"), *module, name))
}

/// How far a reflective lookup goes.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Own,
    /// The ancestors, as after `::`: not `Object`, unless the search starts there.
    Ancestors,
    /// The ancestors, and for a module those of `Object` too.
    Everywhere,
}

fn search_path(vm: &Vm, module: Module, reach: Reach) -> impl Iterator<Item = Module> + use<> {
    let object = vm.class(ClassId::OBJECT);
    let fallback = (reach == Reach::Everywhere && !module.is_class()).then_some(object);
    let inherited = [Some(module), fallback].into_iter().flatten().flat_map(Module::ancestors);
    let reached = move |&ancestor: &Module| {
        reach == Reach::Everywhere || reach == Reach::Ancestors && ancestor != object
    };
    std::iter::once(module).chain(inherited.filter(reached))
}

/// `A::B::C`, as names that each have how far to look for them.
struct Path {
    start: Module,
    namespaces: Vec<(Symbol, Reach)>,
    last: (Symbol, Reach),
}

fn parse_path(vm: &mut Vm, module: Module, path: Value, inherit: bool) -> Result<Path> {
    let whole = vm.convert::<Symbol>(path)?;
    let (start, text) = match whole.bytes() {
        [b':', b':', rest @ ..] => (vm.class(ClassId::OBJECT), rest),
        text => (module, text),
    };
    let first_reach = if inherit { Reach::Everywhere } else { Reach::Own };
    if path.as_symbol().is_some() || !text.split_str("::").all(names::is_constant) {
        let name = checked_name(vm, module, whole.into())?;
        return Ok(Path { start, namespaces: Vec::new(), last: (name, first_reach) });
    }
    let reach = |index| if index > 0 && inherit { Reach::Ancestors } else { first_reach };
    let mut steps: Vec<_> =
        text.split_str("::").enumerate().map(|(index, name)| (Symbol::new(name), reach(index))).collect();
    let last = steps.pop().expect("splitting gives a piece");
    Ok(Path { start, namespaces: steps, last })
}

/// The constant and its owner, after any autoload.
fn load(vm: &mut Vm, module: Module, name: Symbol, reach: Reach) -> Result<Option<(Module, Constant)>> {
    for owner in search_path(vm, module, reach) {
        let mut entry = owner.own_constant(name);
        if entry.as_ref().is_some_and(|constant| constant.value == Value::UNDEF) {
            autoload::load(vm, owner, name)?;
            entry = owner.own_constant(name);
        }
        if let Some(constant) = entry.filter(|constant| constant.value != Value::UNDEF) {
            return Ok(Some((owner, constant)));
        }
    }
    Ok(None)
}

fn as_namespace(vm: &mut Vm, value: Value) -> Result<Module> {
    let Some(module) = value.cast() else {
        let shown = vm.inspect(value)?;
        raise!(vm, TYPE_ERROR, "{shown} does not refer to class/module");
    };
    Ok(module)
}

fn const_get(vm: &mut Vm, this: Module, path: Value, inherit: Option<bool>) -> Result {
    let Path { start, namespaces, last } = parse_path(vm, this, path, inherit != Some(false))?;
    namespaces.into_iter().chain([last]).try_fold(*start, |scope, (name, reach)| {
        let scope = as_namespace(vm, scope)?;
        match load(vm, scope, name, reach)? {
            None => vm.call(*scope, symbol!("const_missing"), &[name.into()]),
            Some((owner, constant)) if constant.deprecated => {
                warn_deprecated(vm, owner, name).map(|()| constant.value)
            }
            Some((_, constant)) => Ok(constant.value),
        }
    })
}

/// The first entry for a path that `counts`. Only the modules on the way to it are autoloaded.
fn find_path(
    vm: &mut Vm,
    module: Module,
    path: Value,
    inherit: bool,
    counts: fn(&mut Vm, Module, Symbol) -> bool,
) -> Result<Option<Constant>> {
    let Path { start: mut scope, namespaces, last: (last, last_reach) } =
        parse_path(vm, module, path, inherit)?;

    for (name, reach) in namespaces {
        let Some((_, constant)) = load(vm, scope, name, reach)? else { return Ok(None) };
        scope = as_namespace(vm, constant.value)?;
    }
    Ok(search_path(vm, scope, last_reach)
        .find(|&owner| counts(vm, owner, last))
        .and_then(|owner| owner.own_constant(last)))
}

fn const_source_location(
    vm: &mut Vm,
    this: Module,
    path: Value,
    inherit: Option<bool>,
) -> Result<Option<Array>> {
    let found = find_path(vm, this, path, inherit != Some(false), |_, owner, name| {
        owner.own_constant(name).is_some()
    })?;
    Ok(found.map(|constant| match constant.location {
        Some((file, line)) => crate::callable::location_pair(vm, &file, line),
        None => Array::new(vm),
    }))
}

fn public_names(vm: &Vm, owners: impl Iterator<Item = Module>) -> Array {
    let mut seen = std::collections::HashSet::new();
    let entries = owners.flat_map(Module::constants);
    Array::collect(
        vm,
        entries.filter(|(name, constant)| seen.insert(*name) && !constant.private).map(|(name, _)| name),
    )
}

fn list(vm: &Vm, module: Module, inherit: bool) -> Array {
    let object = vm.class(ClassId::OBJECT);
    let inherited =
        module.ancestors().take_while(|&ancestor| inherit && (ancestor != object || module == object));
    public_names(vm, std::iter::once(module).chain(inherited))
}

/// `Module.constants`: those that the caller can name.
fn visible_constants(vm: &mut Vm, this: Module, inherit: Option<bool>) -> Array {
    if inherit.is_some() || this.id() != ClassId::MODULE {
        return list(vm, this, inherit != Some(false));
    }
    let lexical =
        vm.caller_frame().into_iter().flat_map(|frame| frame.nesting(vm).iter()).filter_map(Value::cast);
    public_names(vm, lexical.chain(search_path(vm, super::scope::lexical_module(vm), Reach::Everywhere)))
}

fn not_defined(vm: &Vm, module: Module, name: Symbol) -> Error {
    vm.name_error(
        ClassId::NAME_ERROR,
        &format!("constant {}::{name} not defined", module.display(vm)),
        *module,
        name,
    )
}

fn remove_const(vm: &mut Vm, this: Module, name: Value) -> Result<Option<Value>> {
    let name = names::checked(vm, *this, name, names::is_constant, |name| {
        format!("'{name}' is not allowed as a constant name")
    })?;
    vm.check_frozen(*this)?;
    let removed = this.remove_constant(vm, name).ok_or_else(|| not_defined(vm, this, name))?;
    if removed.deprecated {
        warn_deprecated(vm, this, name)?;
    }
    Ok(removed.value.present())
}

fn mark(vm: &mut Vm, module: Module, names: &[Value], change: fn(&mut Constant)) -> Result<Module> {
    vm.check_frozen(*module)?;
    for &name in names {
        let name = vm.convert(name)?;
        let mut constant = module.own_constant(name).ok_or_else(|| not_defined(vm, module, name))?;
        change(&mut constant);
        module.put_constant(vm, name, constant);
    }
    Ok(module)
}
