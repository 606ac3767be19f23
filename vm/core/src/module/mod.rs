//! `Module` and `Class`. The runtime keeps the tables; this adds Ruby's checks, warnings and hooks.

pub(crate) mod class;
pub(crate) mod class_variables;
pub(crate) mod constants;
pub(crate) mod copying;
pub(crate) mod methods;
pub(crate) mod mixins;
pub(crate) mod names;
pub(crate) mod refinements;
mod reflection;
pub(crate) mod scope;
mod visibility;

use superrb_runtime::{
    Block, ClassId, Definee, Encoding, Module, Result, Str, Symbol, Value, Vm, raise, symbol,
};

pub(crate) fn install(vm: &Vm) {
    vm.builtins(ClassId::MODULE)
        .allocator(|vm, class| *Module::new_module(vm, class))
        .private("initialize", |vm: &mut Vm, this: Module, body: Block| run_body(vm, this, body))
        .method("name", name)
        .method("to_s inspect", to_s)
        .method("set_temporary_name", set_temporary_name)
        .method("singleton_class?", |_: &mut Vm, this: Module| this.attached().is_some())
        .method("===", |vm: &mut Vm, this: Module, object: Value| vm.is_kind_of(object, this))
        .method("==", |_: &mut Vm, this: Value, other: Value| this == other)
        .method("<=>", |_: &mut Vm, this: Module, other: Value| order(this, other.cast()?))
        .method("<", |vm: &mut Vm, this: Module, other: Value| relate(vm, this, other, |order| order < 0))
        .method("<=", |vm: &mut Vm, this: Module, other: Value| relate(vm, this, other, |order| order <= 0))
        .method(">", |vm: &mut Vm, this: Module, other: Value| relate(vm, this, other, |order| order > 0))
        .method(">=", |vm: &mut Vm, this: Module, other: Value| relate(vm, this, other, |order| order >= 0))
        .private(
            "included extended prepended const_added method_added method_removed method_undefined",
            |_: &mut Vm, _: Value, _: Value| (),
        )
        .singleton("nesting", |vm: &mut Vm, _: Value| Some(vm.caller_frame()?.nesting(vm).copy(vm)));
    class::install(vm);
    class_variables::install(vm);
    constants::install(vm);
    copying::install(vm);
    methods::install(vm);
    mixins::install(vm);
    refinements::install(vm);
    reflection::install(vm);
    visibility::install(vm);
}

/// Runs the block of `Module.new` or `Class.new`.
fn run_body(vm: &mut Vm, module: Module, body: Block) -> Result<()> {
    if let Some(body) = body.to_proc(vm) {
        body.rebind(vm, *module, Definee::Module(module)).call(vm, &[*module])?;
    }
    Ok(())
}

/// Raises `FrozenError` unless the methods of `module` may change.
pub(crate) fn check_modifiable(vm: &mut Vm, module: Module) -> Result<()> {
    let subject = module.attached().unwrap_or(*module);
    let is_frozen = module.is_frozen() || subject.is_heap() && subject.is_frozen();
    if !is_frozen {
        return Ok(());
    }
    let shown = vm.to_s(subject)?;
    let message = format!("can't modify frozen {}: {}", vm.class_name_of(subject), shown.lossy(vm));
    Err(vm.error(vm.class(ClassId::FROZEN_ERROR), message).with(vm, symbol!("__receiver"), subject))
}

fn name_text(vm: &Vm, name: &[u8]) -> Str {
    Str::encoded(vm, name, if name.is_ascii() { Encoding::UsAscii } else { Encoding::Utf8 })
}

fn name(vm: &mut Vm, this: Module) -> Option<Str> {
    let name = name_text(vm, this.name()?.bytes());
    name.freeze();
    Some(name)
}

fn to_s(vm: &mut Vm, this: Module) -> Result<Str> {
    let text = match this.attached().filter(|object| object.is::<Module>()) {
        Some(module) => format!("#<Class:{}>", vm.inspect(module)?),
        None => this.display(vm),
    };
    Ok(name_text(vm, text.as_bytes()))
}

fn set_temporary_name(vm: &mut Vm, this: Module, name: Value) -> Result<Module> {
    if this.has_permanent_name() {
        raise!(vm, RUNTIME_ERROR, "can't change permanent name");
    }
    let name = name.non_nil().map(|name| vm.convert::<Str>(name)).transpose()?;
    if let Some(text) = name.map(|name| name.lossy(vm)) {
        if text.is_empty() {
            raise!(vm, ARGUMENT_ERROR, "empty class/module name");
        }
        let path = text.strip_prefix("::").unwrap_or(&text);
        if path.split("::").all(|part| names::is_constant(part.as_bytes())) {
            raise!(vm, ARGUMENT_ERROR, "the temporary name must not be a constant path to avoid confusion");
        }
    }
    rename(this, name.map(|name| name.to_symbol(vm)));
    Ok(this)
}

/// Gives `root` a temporary name, and the modules that are named after it theirs.
fn rename(root: Module, name: Option<Symbol>) {
    let (mut pending, mut seen) = (vec![(root, name)], std::collections::HashSet::from([root]));
    while let Some((module, name)) = pending.pop() {
        module.set_temporary_name(name);
        for (member, constant) in module.constants() {
            let inner = constant
                .value
                .cast::<Module>()
                .filter(|&inner| !inner.has_permanent_name() && seen.insert(inner));
            pending.extend(
                inner.map(|inner| (inner, name.map(|outer| Symbol::new(format!("{outer}::{member}"))))),
            );
        }
    }
}

/// -1 if `this` descends from `other`, 1 for the reverse, and `None` if they are unrelated.
fn order(this: Module, other: Module) -> Option<i32> {
    match (this.inherits(other), other.inherits(this)) {
        (false, false) => None,
        (below, above) => Some(i32::from(above) - i32::from(below)),
    }
}

fn relate(vm: &Vm, this: Module, other: Value, holds: fn(i32) -> bool) -> Result<Option<bool>> {
    let Some(other) = other.cast() else { raise!(vm, TYPE_ERROR, "compared with non class/module") };
    Ok(order(this, other).map(holds))
}
