//! `public`, `protected`, `private` and `module_function`, and the top level's forms of such directives.

use superrb_runtime::Visibility::{self, Private, Protected, Public};
use superrb_runtime::{
    Array, Block, ClassId, Definition, Method, Module, Rest, Result, ScopeVisibility, Symbol, Value, Vm,
    raise,
};

use super::methods::{self, each_name};
use super::{check_modifiable, scope};

pub(super) fn install(vm: &Vm) {
    vm.builtins(ClassId::MODULE)
        .private("public", |vm: &mut Vm, this: Module, names: Rest| directive(vm, this, &names, Public))
        .private("protected", |vm: &mut Vm, this: Module, names: Rest| directive(vm, this, &names, Protected))
        .private("private", |vm: &mut Vm, this: Module, names: Rest| directive(vm, this, &names, Private))
        .private("module_function", module_function)
        .method("public_class_method", |vm: &mut Vm, this: Value, names: Rest| {
            set_all(vm, vm.singleton_class(this)?, &names, Public).map(|()| this)
        })
        .method("private_class_method", |vm: &mut Vm, this: Value, names: Rest| {
            set_all(vm, vm.singleton_class(this)?, &names, Private).map(|()| this)
        });
    vm.builtins_of(vm.singleton_class(vm.main).expect("an object can have one"))
        .method("to_s inspect", |_: &mut Vm, _: Value| "main")
        .private("public", |vm: &mut Vm, _: Value, names: Rest| directive(vm, top_module(vm), &names, Public))
        .private("private", |vm: &mut Vm, _: Value, names: Rest| {
            directive(vm, top_module(vm), &names, Private)
        })
        .private("include", |vm: &mut Vm, _: Value, modules: Rest| {
            super::mixins::include(vm, *top_module(vm), modules)
        })
        .private("ruby2_keywords", |vm: &mut Vm, _: Value, names: Rest| {
            each_name(vm, top_module(vm), &names, methods::ruby2_keywords).map(drop)
        })
        .private(
            "define_method",
            |vm: &mut Vm, _: Value, name: Symbol, body: Option<Value>, block: Block| {
                methods::define_from(vm, top_module(vm), name, scope::PUBLIC, body, block)
            },
        );
}

/// `Object`, or the module that `load` wrapped the calling file in.
fn top_module(vm: &Vm) -> Module {
    let is_top = vm
        .caller_frame()
        .and_then(|frame| frame.home().iseq())
        .is_some_and(|iseq| iseq.unit().kind == superrb_runtime::UnitKind::Top);
    if is_top { scope::lexical_module(vm) } else { vm.class(ClassId::OBJECT) }
}

fn set(vm: &mut Vm, module: Module, name: Symbol, visibility: Visibility) -> Result<()> {
    if let Some(own) = module.own_method(name).filter(|own| !own.is_undefined()) {
        module.add_method(vm, own.alias(vm, module, name, visibility));
    } else if methods::find_for_directive(vm, module, name)?.visibility() != visibility {
        methods::add(vm, Method::new(vm, module, name, visibility, Definition::Inherited))?;
    }
    Ok(())
}

fn set_all(vm: &mut Vm, module: Module, names: &[Value], visibility: Visibility) -> Result<()> {
    check_modifiable(vm, module)?;
    let listed = if let [only] = *names { only.cast::<Array>() } else { None };
    let names = listed.unwrap_or_else(|| Array::from_slice(vm, names));
    names.iter().try_for_each(|name| vm.convert(name).and_then(|name| set(vm, module, name, visibility)))
}

/// A directive gives back its arguments, so that directives can be chained.
fn echo(vm: &Vm, names: &[Value]) -> Value {
    match names {
        [] => Value::NIL,
        [only] => *only,
        several => *Array::from_slice(vm, several),
    }
}

fn directive(vm: &mut Vm, module: Module, names: &[Value], visibility: Visibility) -> Result {
    if names.is_empty() {
        scope::set_default_visibility(vm, ScopeVisibility::Plain(visibility));
    } else {
        set_all(vm, module, names, visibility)?;
    }
    Ok(echo(vm, names))
}

fn module_function(vm: &mut Vm, this: Module, names: Rest) -> Result {
    if this.is_class() {
        raise!(vm, TYPE_ERROR, "module_function must be called for modules");
    }
    if names.is_empty() {
        scope::set_default_visibility(vm, ScopeVisibility::ModuleFunction);
    }
    each_name(vm, this, &names, |vm, module, name| {
        let own = module
            .own_method(name)
            .filter(|own| !matches!(own.definition(vm), Definition::Inherited | Definition::Undefined));
        let method = own.map_or_else(|| methods::find_for_directive(vm, module, name), Ok)?;
        set_all(vm, module, &[name.into()], Private)?;
        methods::add(vm, methods::transplant(vm, method, vm.singleton_class(*module)?, Public))
    })?;
    Ok(echo(vm, &names))
}
