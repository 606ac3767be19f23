//! `refine`, `using` and `Refinement`. The runtime looks refined methods up.

use superrb_runtime::{
    Array, Block, ClassId, Definee, Definition, Iseq, Method, Module, Proc, Rest, Result, Symbol, UnitKind,
    Value, Vm, raise, symbol,
};

use super::mixins::mixin;

pub(super) fn install(vm: &Vm) {
    vm.builtins(ClassId::MODULE)
        .private("refine", refine)
        .private("using", module_using)
        .method("refinements", |vm: &mut Vm, this: Module| {
            Array::collect(vm, own(vm, this).into_iter().flat_map(Array::iter))
        })
        .singleton("used_refinements", |vm: &mut Vm, _: Value| Array::collect(vm, active(vm)))
        .singleton("used_modules", |vm: &mut Vm, _: Value| {
            let mut seen = std::collections::HashSet::new();
            let namespaces = active(vm).filter_map(|refinement| vm.ivar(*refinement, symbol!("__namespace")));
            Array::collect(vm, namespaces.filter(|&namespace| seen.insert(namespace)))
        });
    vm.builtins_of(vm.singleton_class(vm.main).expect("an object can have one")).private("using", main_using);
    vm.builtins_of(refinement_class(vm))
        .method("target", |vm: &mut Vm, this: Module| this.refined_target(vm))
        .method("to_s inspect", |vm: &mut Vm, this: Module| {
            let [target, namespace] = [symbol!("__target"), symbol!("__namespace")]
                .map(|name| vm.ivar(*this, name).unwrap_or_default());
            Ok(format!("#<refinement:{}@{}>", vm.inspect(target)?, vm.inspect(namespace)?))
        })
        .private("import_methods", import_methods)
        .method("include", |vm: &mut Vm, _: Value, _: Rest| -> Result {
            raise!(vm, TYPE_ERROR, "Refinement#include has been removed")
        })
        .method("prepend", |vm: &mut Vm, _: Value, _: Rest| -> Result {
            raise!(vm, TYPE_ERROR, "Refinement#prepend has been removed")
        })
        .undefine("append_features prepend_features extend_object");
    vm.builtins(ClassId::CORE).method("refined_block", refined_block);
}

fn refinement_class(vm: &Vm) -> Module {
    vm.define_class(vm.class(ClassId::OBJECT), "Refinement", vm.class(ClassId::MODULE))
}

/// The refinements that `namespace` has defined.
fn own(vm: &Vm, namespace: Module) -> Option<Array> {
    vm.ivar(*namespace, symbol!("__refinements"))?.cast()
}

fn caller_code(vm: &Vm) -> Option<Iseq> {
    vm.caller_frame()?.iseq()
}

fn active(vm: &Vm) -> impl Iterator<Item = Module> {
    caller_code(vm).into_iter().flat_map(Iseq::refinements)
}

/// The refined method that the caller's code would reach.
pub(crate) fn seen_by_caller(vm: &Vm, class: Module, name: Symbol) -> Option<Method> {
    caller_code(vm)?.refined_method(vm, class, name)
}

fn refine(vm: &mut Vm, this: Module, target: Value, body: Block) -> Result<Module> {
    if body.as_proc().is_some() {
        raise!(vm, ARGUMENT_ERROR, "can't pass a Proc as a block to Module#refine");
    }
    let Some(body) = body.to_proc(vm) else { raise!(vm, ARGUMENT_ERROR, "no block given") };
    let Some(target) = target.cast::<Module>() else {
        raise!(vm, TYPE_ERROR, "wrong argument type {} (expected Class or Module)", vm.describe_type(target));
    };
    let group = own(vm, this).unwrap_or_else(|| Array::new(vm));
    vm.init_ivar(*this, symbol!("__refinements"), *group);
    let existing =
        group.iter().filter_map(Value::cast::<Module>).find(|held| held.refined_target(vm) == Some(target));
    let refinement = existing.unwrap_or_else(|| {
        let made = Module::new_module(vm, refinement_class(vm));
        vm.init_ivar(*made, symbol!("__target"), *target);
        vm.init_ivar(*made, symbol!("__namespace"), *this);
        group.push(vm, made);
        made
    });
    body.iseq().activate(vm, group);
    body.rebind(vm, *refinement, Definee::Module(refinement)).call(vm, &[])?;
    Ok(refinement)
}

fn using(vm: &Vm, namespace: Value) -> Result<()> {
    let namespace = mixin(vm, namespace)?;
    if namespace.refined_target(vm).is_some() {
        raise!(vm, ARGUMENT_ERROR, "refinement module is not allowed");
    }
    let group =
        Array::collect(vm, namespace.ancestors().filter_map(|module| own(vm, module)).flat_map(Array::iter));
    caller_code(vm).inspect(|code| code.activate(vm, group));
    Ok(())
}

fn module_using(vm: &mut Vm, this: Value, namespace: Value) -> Result {
    match vm.caller_frame() {
        Some(frame) if frame.own_method().is_some() => {
            raise!(vm, RUNTIME_ERROR, "Module#using is not permitted in methods")
        }
        Some(frame) if frame.this() == this => using(vm, namespace).map(|()| this),
        _ => raise!(vm, RUNTIME_ERROR, "Module#using is not called on self"),
    }
}

fn main_using(vm: &mut Vm, this: Value, namespace: Value) -> Result {
    let is_top = |kind| matches!(kind, UnitKind::Top | UnitKind::Eval);
    if !vm.caller_frame().is_some_and(|frame| {
        frame.scopes().filter_map(|scope| scope.iseq()).all(|code| is_top(code.unit().kind))
    }) {
        raise!(vm, RUNTIME_ERROR, "main.using is permitted only at toplevel");
    }
    using(vm, namespace).map(|()| this)
}

fn import_methods(vm: &mut Vm, this: Module, modules: Rest) -> Result<Module> {
    for module in modules.iter().map(|&module| mixin(vm, module)).collect::<Result<Vec<_>>>()? {
        if module.ancestors().count() > 1 {
            let message = format!(
                "{} has ancestors, but Refinement#import_methods doesn't import their methods",
                module.display(vm)
            );
            crate::warning::warn(vm, &message)?;
        }
    }
    let group = vm.ivar(*this, symbol!("__namespace")).and_then(|namespace| own(vm, namespace.cast()?));
    for method in modules.iter().filter_map(|module| module.cast()).flat_map(Module::own_methods) {
        let (Definition::Bytecode(original), false) = (method.definition(vm), method.is_core()) else {
            let name = format!("{}#{}", method.owner().display(vm), method.name());
            raise!(vm, ARGUMENT_ERROR, "Can't import method which is not defined with Ruby code: {name}");
        };
        let code = Iseq::new(vm, original.unit().clone(), original.nesting()).refined_like(original);
        group.inspect(|&group| code.activate(vm, group));
        this.define(vm, method.name(), method.visibility(), Definition::Bytecode(code));
    }
    Ok(this)
}

/// What `&operand` passes in code where refinements may be active.
fn refined_block(vm: &mut Vm, _: Value, operand: Value) -> Result {
    let Some(code) = caller_code(vm) else { return Ok(operand) };
    if let Some(method) = code.refined_method(vm, vm.class_of(operand), symbol!("to_proc")) {
        return vm.call_method(operand, method, superrb_runtime::Arguments::NONE, Block::NONE);
    }
    let Some(name) = operand.as_symbol().filter(|&name| code.refines(vm, name)) else { return Ok(operand) };
    let body = Proc::calling(vm, name);
    body.iseq().refined_like(code);
    Ok(*body)
}
