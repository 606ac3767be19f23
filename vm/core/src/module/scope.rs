//! Where the calling code defines methods, and with what visibility.

use superrb_runtime::{
    ClassId, Definee, FrameRef, Module, Result, ScopeVisibility, UnitKind, Value, Visibility, Vm,
};

pub(crate) const PUBLIC: ScopeVisibility = ScopeVisibility::Plain(Visibility::Public);

fn kind(frame: FrameRef) -> Option<UnitKind> {
    frame.iseq().map(|iseq| iseq.unit().kind)
}

/// The innermost module that the caller's code is written in, or `Object`.
pub(crate) fn lexical_module(vm: &Vm) -> Module {
    let innermost = vm.caller_frame().and_then(|frame| frame.nesting(vm).get(0));
    innermost.and_then(Value::cast).unwrap_or(vm.class(ClassId::OBJECT))
}

/// Where the caller's `def`, `alias` and `undef` act.
pub(crate) fn definee(vm: &Vm) -> Result<Module> {
    let Some(frame) = vm.caller_frame() else { return Ok(vm.class(ClassId::OBJECT)) };
    match frame.scopes().find_map(FrameRef::definee) {
        Some(Definee::Module(module)) => Ok(module),
        Some(Definee::SingletonOf(object)) => vm.singleton_class(object),
        // A method written in a `class_eval` block is not nested in its class, but defines there.
        None => {
            let owner = frame.home().own_method().map(|method| method.home());
            Ok(owner.filter(|owner| owner.attached().is_none()).unwrap_or_else(|| lexical_module(vm)))
        }
    }
}

/// What the caller's `def` gives a method.
pub(crate) fn default_visibility(vm: &Vm) -> ScopeVisibility {
    let decide = |frame: FrameRef| match kind(frame) {
        _ if frame.own_method().is_some() => Some(PUBLIC),
        _ if frame.scope_visibility().is_some() => frame.scope_visibility(),
        Some(UnitKind::Top) => Some(ScopeVisibility::Plain(Visibility::Private)),
        _ => frame.definee().map(|_| PUBLIC),
    };
    vm.caller_frame().and_then(|frame| frame.scopes().find_map(decide)).unwrap_or(PUBLIC)
}

/// What `attr_reader` or `define_method` gives a method of `module`: the default only in its own body.
pub(super) fn visibility_in(vm: &Vm, module: Module) -> ScopeVisibility {
    let in_body = vm.caller_frame().is_some_and(|frame| frame.this() == *module) && definee(vm) == Ok(module);
    if in_body { default_visibility(vm) } else { PUBLIC }
}

/// Sets the default. An ordinary block shares it with the code around it.
pub(super) fn set_default_visibility(vm: &Vm, visibility: ScopeVisibility) {
    let holds_default = |frame: &FrameRef| frame.definee().is_some() || kind(*frame) != Some(UnitKind::Block);
    if let Some(frame) = vm.caller_frame().and_then(|frame| frame.scopes().find(holds_default)) {
        frame.set_scope_visibility(vm, visibility);
    }
}
