//! `def`, `alias` and `undef`, and what `defined?` asks about methods.

use superrb_runtime::{
    Builtins, ChildId, Definition, Module, Result, ScopeVisibility, Symbol, Value, Visibility, Vm,
};

use super::site;
use crate::kernel::object::responds_to_missing;
use crate::module::{methods, scope};

pub(super) fn install(core: Builtins) {
    core.method("define_method", define_method)
        .method("define_singleton_method", define_singleton_method)
        .method("alias_method", |vm: &mut Vm, _: Value, new: Symbol, old: Symbol| {
            scope::definee(vm).and_then(|owner| methods::alias_method(vm, owner, new, old)).map(drop)
        })
        .method("undefine_method", |vm: &mut Vm, _: Value, name: Symbol| {
            scope::definee(vm).and_then(|owner| methods::undefine_method(vm, owner, name))
        })
        .method("has_method", has_method)
        .method("has_super", has_super);
}

fn define_method(vm: &mut Vm, _: Value, name: Symbol, child: i64) -> Result<Symbol> {
    let (owner, visibility) = (scope::definee(vm)?, scope::default_visibility(vm));
    define(vm, owner, name, child, visibility)
}

fn define_singleton_method(vm: &mut Vm, _: Value, object: Value, name: Symbol, child: i64) -> Result<Symbol> {
    define(vm, vm.singleton_class(object)?, name, child, ScopeVisibility::Plain(Visibility::Public))
}

fn define(
    vm: &mut Vm,
    owner: Module,
    name: Symbol,
    child: i64,
    visibility: ScopeVisibility,
) -> Result<Symbol> {
    let body = site(vm).iseq().expect("a site runs bytecode").child(vm, ChildId(child as u32));
    methods::define(vm, owner, name, visibility, Definition::Bytecode(body))?;
    Ok(name)
}

fn has_method(vm: &mut Vm, _: Value, receiver: Value, name: Symbol, is_implicit: bool) -> Result<bool> {
    let Some(method) = vm.find_method(receiver, name) else {
        return responds_to_missing(vm, receiver, name, is_implicit);
    };
    Ok(match method.visibility() {
        Visibility::Public => true,
        Visibility::Protected => is_implicit || vm.is_kind_of(site(vm).this(), method.owner()),
        Visibility::Private => is_implicit,
    })
}

fn has_super(vm: &mut Vm, _: Value) -> Result<bool> {
    let frame = site(vm);
    let (Some(method), this) = (frame.method(), frame.this()) else { return Ok(false) };
    let inherited = vm.class_of(this).find_super_method(vm, method);
    Ok(inherited.is_some() || responds_to_missing(vm, this, method.original_name(), false)?)
}
