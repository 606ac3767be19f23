//! What every object answers: its class, its methods, equality and `inspect`.

use superrb_runtime::{
    ClassId, Definition, Module, Rest, Result, Str, Symbol, Value, Visibility, Vm, raise, sym, symbol,
};

pub(super) fn install(vm: &Vm) {
    vm.builtins(ClassId::BASIC_OBJECT)
        .private("initialize", |_: &mut Vm, _: Value| ())
        .method("== equal?", |_: &mut Vm, this: Value, other: Value| this == other)
        .method("!", |_: &mut Vm, this: Value| !this.truthy())
        .method("!=", |vm: &mut Vm, this: Value, other: Value| {
            vm.call(this, sym::EQUAL, &[other]).map(|equal| !equal.truthy())
        })
        .define("__send__", Visibility::Public, Definition::Send { public_only: false })
        .private("method_missing", method_missing)
        .private(
            "singleton_method_added singleton_method_removed singleton_method_undefined",
            |_: &mut Vm, _: Value, _: Value| (),
        );
    vm.builtins(ClassId::KERNEL)
        .define("send", Visibility::Public, Definition::Send { public_only: false })
        .define("public_send", Visibility::Public, Definition::Send { public_only: true })
        .method("class", |vm: &mut Vm, this: Value| vm.real_class_of(this))
        .method("singleton_class", |vm: &mut Vm, this: Value| vm.exposed_singleton_class(this))
        .method("is_a? kind_of?", |vm: &mut Vm, this: Value, module: Value| {
            class_or_module(vm, module).map(|module| vm.is_kind_of(this, module))
        })
        .method("instance_of?", |vm: &mut Vm, this: Value, class: Value| {
            class_or_module(vm, class).map(|class| vm.real_class_of(this) == class)
        })
        .method("nil?", |_: &mut Vm, _: Value| false)
        .method("itself", |_: &mut Vm, this: Value| this)
        .method("frozen?", |_: &mut Vm, this: Value| this.is_frozen())
        .method("freeze", freeze)
        .method("eql?", |_: &mut Vm, this: Value, other: Value| this == other)
        .method("===", |vm: &mut Vm, this: Value, other: Value| vm.equal(this, other))
        .method("<=>", |vm: &mut Vm, this: Value, other: Value| {
            vm.equal(this, other).map(|equal| equal.then_some(0))
        })
        .method("!~", |vm: &mut Vm, this: Value, other: Value| {
            vm.call(this, symbol!("=~"), &[other]).map(|found| !found.truthy())
        })
        .method("respond_to?", respond_to)
        .private("respond_to_missing?", |_: &mut Vm, _: Value, _: Value, _: Value| false)
        .method("to_s", |vm: &mut Vm, this: Value| vm.default_to_s(this))
        .method("inspect", inspect)
        .private("instance_variables_to_inspect", |_: &mut Vm, _: Value| ());
}

fn class_or_module(vm: &Vm, value: Value) -> Result<Module> {
    let Some(module) = value.cast() else { raise!(vm, TYPE_ERROR, "class or module required") };
    Ok(module)
}

fn method_missing(vm: &mut Vm, this: Value, arguments: Rest) -> Result {
    let Some(name) = arguments.first().and_then(|name| name.as_symbol()) else {
        raise!(vm, ARGUMENT_ERROR, "no method name given");
    };
    Err(vm.no_method_error(this, name, &arguments[1..]))
}

fn freeze(vm: &mut Vm, this: Value) -> Value {
    this.freeze();
    vm.existing_singleton_class(this).inspect(|singleton| singleton.freeze());
    this
}

pub(crate) fn responds_to_missing(
    vm: &mut Vm,
    object: Value,
    name: Symbol,
    include_all: bool,
) -> Result<bool> {
    let hook = symbol!("respond_to_missing?");
    if vm
        .find_method(object, hook)
        .is_none_or(|method| method.is_core() && method.owner().id() == ClassId::KERNEL)
    {
        return Ok(false);
    }
    Ok(vm.call(object, hook, &[name.into(), include_all.into()])?.truthy())
}

fn respond_to(vm: &mut Vm, this: Value, name: Symbol, include_all: Option<bool>) -> Result<bool> {
    let include_all = include_all == Some(true);
    let refined = || crate::module::refinements::seen_by_caller(vm, vm.class_of(this), name);
    match vm.find_method(this, name).or_else(refined) {
        Some(method) if include_all || method.visibility() == Visibility::Public => Ok(true),
        _ => responds_to_missing(vm, this, name, include_all),
    }
}

fn inspect(vm: &mut Vm, this: Value) -> Result<Str> {
    let names = super::variables::names(vm, this);
    let chosen =
        vm.call_if_defined(this, symbol!("instance_variables_to_inspect"), &[])?.and_then(Value::non_nil);
    let chosen = match chosen.map(|chosen| chosen.cast::<superrb_runtime::Array>().ok_or(chosen)).transpose()
    {
        Ok(chosen) => chosen.unwrap_or(names),
        Err(other) => raise!(
            vm,
            TYPE_ERROR,
            "Expected #instance_variables_to_inspect to return an Array or nil, but it returned {}",
            vm.class_name_of(other)
        ),
    };
    let mut text = vm.default_to_s(this).into_bytes();
    text.pop();
    let listed = vm.guard_recursion(symbol!("inspect"), this, Value::NIL, |vm| {
        let shown = names.iter().filter(|&name| chosen == names || chosen.iter().any(|held| held == name));
        for (index, name) in shown.filter_map(Value::as_symbol).enumerate() {
            let value = vm.inspect_string(vm.ivar(this, name).unwrap_or_default())?;
            text.extend(
                [if index == 0 { &b" "[..] } else { b", " }, name.bytes(), b"=", value.bytes(vm)].concat(),
            );
        }
        Ok(())
    })?;
    text.extend_from_slice(if listed.is_some() { b">" } else { b" ...>" });
    Ok(Str::new(vm, text))
}
