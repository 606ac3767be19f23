//! `Binding`: a scope kept as an object. Code evaluated in it that makes new variables leaves its
//! own frame behind as the binding's new scope.

use std::rc::Rc;

use superrb_compiler::{Kind, Options};
use superrb_runtime::{
    Array, ClassId, Definee, FrameRef, Iseq, Native, NativeData, OrNil, Proc, Result, Str, Symbol, Tracer,
    Unit, UnitKind, Value, Vm, raise,
};

use super::Text;
use crate::module::names;

#[derive(Clone, Default)]
pub(crate) struct Binding {
    /// An empty top level, made on demand, stands in for an absent one.
    pub scope: Option<Proc>,
    location: Option<(Rc<str>, i32)>,
}

impl NativeData for Binding {
    fn type_name() -> &'static str {
        "binding"
    }

    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark_all(self.scope);
    }
}

impl Binding {
    pub fn wrap(self, vm: &Vm) -> Native<Self> {
        Native::new(vm, vm.class(ClassId::BINDING), self)
    }

    pub fn of_caller(vm: &Vm) -> Native<Self> {
        Self { scope: vm.caller_frame().map(|frame| frame.to_scope(vm)), location: vm.caller_location() }
            .wrap(vm)
    }
}

pub(super) fn install(vm: &Vm) {
    vm.builtins(ClassId::BINDING)
        .without_new()
        .method(
            "eval",
            |vm: &mut Vm,
             this: Native<Binding>,
             source: Str,
             OrNil(file): OrNil<Str>,
             OrNil(line): OrNil<i64>| { evaluate(vm, this, Text { source, file, line }) },
        )
        .method("receiver", |vm: &mut Vm, this: Native<Binding>| scope_of(vm, this).map(Proc::this))
        .method("source_location", |vm: &mut Vm, this: Native<Binding>| {
            let (file, line) = this.get(vm).location.clone().unwrap_or(("main".into(), 0));
            crate::callable::location_pair(vm, &file, line)
        })
        .method("local_variables", |vm: &mut Vm, this: Native<Binding>| {
            scope_of(vm, this).map(|scope| variable_names(vm, scope.frame(vm)))
        })
        .method("local_variable_defined?", |vm: &mut Vm, this: Native<Binding>, name: Value| {
            let (name, scope) = (checked_name(vm, this, name)?, scope_of(vm, this)?);
            Ok(find(vm, scope, name).is_some())
        })
        .method("implicit_parameters", |vm: &mut Vm, this: Native<Binding>| {
            implicit_parameters(vm, this)
                .map(|found| Array::collect(vm, found.into_iter().map(|(name, _)| name)))
        })
        .method("implicit_parameter_defined?", |vm: &mut Vm, this: Native<Binding>, name: Symbol| {
            implicit_parameter(vm, this, name).map(|value| value.is_some())
        })
        .method("implicit_parameter_get", implicit_parameter_get)
        .method("local_variable_get", local_variable_get)
        .method("local_variable_set", local_variable_set);
    vm.builtins(ClassId::KERNEL)
        .function("binding", |vm: &mut Vm, _: Value| Binding::of_caller(vm))
        .function("local_variables", |vm: &mut Vm, _: Value| variable_names(vm, vm.caller_frame()));
    vm.builtins(ClassId::PROC).method("binding", of_proc);
    vm.builtins(ClassId::OBJECT).constant("TOPLEVEL_BINDING", Binding::default().wrap(vm));
}

fn of_proc(vm: &mut Vm, this: Proc) -> Result<Native<Binding>> {
    let (unit, Some(frame)) = (this.iseq().unit(), this.frame(vm)) else {
        raise!(vm, ARGUMENT_ERROR, "Can't create Binding from C level Proc");
    };
    if let Some(receiver) = crate::callable::proc::method_behind(vm, this).and_then(|object| object.receiver)
    {
        let scope = empty_scope(vm)?.rebind(vm, receiver, Definee::SingletonOf(receiver));
        return Ok(Binding { scope: Some(scope), location: None }.wrap(vm));
    }
    if unit.sealed {
        raise!(vm, ARGUMENT_ERROR, "Can't create Binding from C level Proc");
    }
    Ok(Binding { scope: Some(frame.to_scope(vm)), location: Some((unit.file.clone(), unit.line)) }.wrap(vm))
}

fn empty_scope(vm: &mut Vm) -> Result<Proc> {
    let (unit, mut scope) = (super::compile(vm, b"", &Options::default())?.unit, None);
    vm.run_top_keeping(Iseq::new(vm, unit, vm.top_nesting()), vm.main, |_, kept| scope = Some(kept))?;
    Ok(scope.expect("the code ran"))
}

pub(super) fn scope_of(vm: &mut Vm, binding: Native<Binding>) -> Result<Proc> {
    let scope = binding.get(vm).scope.map_or_else(|| empty_scope(vm), Ok)?;
    Ok(*binding.get_mut(vm).scope.insert(scope))
}

fn run(vm: &mut Vm, binding: Native<Binding>, scope: Proc, code: Iseq) -> Result {
    vm.evaluate(code, scope, |vm, inner| {
        if !code.unit().locals.is_empty() {
            binding.get_mut(vm).scope = Some(inner);
        }
    })
}

pub(super) fn evaluate(vm: &mut Vm, binding: Native<Binding>, text: Text) -> Result {
    let scope = scope_of(vm, binding)?;
    let code = text.link(vm, scope, scope.iseq().nesting())?;
    run(vm, binding, scope, code)
}

fn is_numbered_parameter(name: &[u8]) -> bool {
    matches!(name, [b'_', b'1'..=b'9'])
}

/// Each variable that `frame` sees, innermost first, with its frame and its index there.
fn variables<'vm>(frame: Option<FrameRef<'vm>>) -> impl Iterator<Item = (Symbol, FrameRef<'vm>, usize)> {
    frame.into_iter().flat_map(FrameRef::scopes).flat_map(|frame| {
        let names = frame.iseq().into_iter().flat_map(|iseq| iseq.unit().locals.iter());
        names.enumerate().map(move |(index, &name)| (name, frame, index))
    })
}

fn variable_names(vm: &Vm, frame: Option<FrameRef>) -> Array {
    let mut seen = std::collections::HashSet::new();
    let is_shown =
        |name: Symbol| names::is_local_variable(name.bytes()) && !is_numbered_parameter(name.bytes());
    Array::collect(
        vm,
        variables(frame).map(|(name, ..)| name).filter(|&name| is_shown(name) && seen.insert(name)),
    )
}

fn find(vm: &Vm, scope: Proc, wanted: Symbol) -> Option<(FrameRef<'_>, usize)> {
    variables(scope.frame(vm)).find(|&(name, ..)| name == wanted).map(|(_, frame, index)| (frame, index))
}

fn checked_name(vm: &mut Vm, binding: Native<Binding>, name: Value) -> Result<Symbol> {
    let suits = |name: &[u8]| names::is_local_variable(name) && !is_numbered_parameter(name);
    names::checked(vm, *binding, name, suits, |name| match is_numbered_parameter(name.bytes()) {
        true => format!("numbered parameter '{name}' is not a local variable"),
        false => format!("'{name}' is not allowed as a local variable name"),
    })
}

fn local_variable_get(vm: &mut Vm, this: Native<Binding>, name: Value) -> Result {
    let (name, scope) = (checked_name(vm, this, name)?, scope_of(vm, this)?);
    if let Some((frame, index)) = find(vm, scope, name) {
        return Ok(frame.local(index));
    }
    undefined(vm, this, "local variable", name)
}

fn local_variable_set(vm: &mut Vm, this: Native<Binding>, name: Value, value: Value) -> Result {
    let (name, scope) = (checked_name(vm, this, name)?, scope_of(vm, this)?);
    vm.check_frozen(*this)?;
    if find(vm, scope, name).is_none() {
        // The name may be a keyword, which no source text can assign, so it is put in afterwards.
        let options = Options { kind: Kind::Eval { scopes: Vec::new() }, ..Options::default() };
        let template = super::compile(vm, b"_ = nil", &options)?.unit;
        let unit =
            Unit { locals: [name].into(), label: scope.iseq().unit().label, ..Rc::unwrap_or_clone(template) };
        run(
            vm,
            this,
            scope,
            Iseq::new(vm, Rc::new(unit), scope.iseq().nesting()).refined_like(scope.iseq()),
        )?;
    }
    let scope = scope_of(vm, this)?;
    if let Some((frame, index)) = find(vm, scope, name) {
        frame.set_local(vm, index, value);
    }
    Ok(value)
}

/// `it` or the numbered parameters of the block that the binding was made in, with their values.
fn implicit_parameters(vm: &mut Vm, binding: Native<Binding>) -> Result<Vec<(Symbol, Value)>> {
    let scope = scope_of(vm, binding)?;
    let is_written = |frame: &FrameRef| frame.iseq().is_some_and(|iseq| iseq.unit().kind != UnitKind::Eval);
    let block = scope.frame(vm).and_then(|frame| frame.scopes().find(is_written));
    let own = variables(block).take_while(|&(_, frame, _)| Some(frame) == block);
    let implicit = own.filter_map(|(name, frame, index)| match name.bytes() {
        b"%it" => Some((Symbol::new("it"), frame.local(index))),
        bytes => is_numbered_parameter(bytes).then(|| (name, frame.local(index))),
    });
    Ok(implicit.collect())
}

fn implicit_parameter(vm: &mut Vm, binding: Native<Binding>, name: Symbol) -> Result<Option<Value>> {
    let suits = |name: &[u8]| name == b"it" || is_numbered_parameter(name);
    names::checked(vm, *binding, name.into(), suits, |name| {
        format!("'{name}' is not an implicit parameter")
    })?;
    Ok(implicit_parameters(vm, binding)?.into_iter().find(|&(held, _)| held == name).map(|(_, value)| value))
}

fn implicit_parameter_get(vm: &mut Vm, this: Native<Binding>, name: Symbol) -> Result {
    implicit_parameter(vm, this, name)?.map_or_else(|| undefined(vm, this, "implicit parameter", name), Ok)
}

fn undefined(vm: &mut Vm, binding: Native<Binding>, kind: &str, name: Symbol) -> Result {
    let message = format!("{kind} '{name}' is not defined for {}", vm.inspect(*binding)?);
    Err(vm.name_error(ClassId::NAME_ERROR, &message, *binding, name))
}
