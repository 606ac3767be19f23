//! `Method` and `UnboundMethod`, and the methods that give them.

use superrb_runtime::{
    Block, ClassId, Definition, Iseq, Method, Module, Native, NativeData, Rest, Result, Symbol, Tracer, Unit,
    Value, Visibility, Vm, raise,
};

use super::parameters::Signature;
use super::proc;
use crate::module::methods::undefined_error;

#[derive(Clone, Copy)]
pub(crate) struct MethodObject {
    pub method: Method,
    /// Absent for an `UnboundMethod`.
    pub receiver: Option<Value>,
    /// Where the lookup started.
    class: Module,
}

type Object = Native<MethodObject>;

impl NativeData for MethodObject {
    fn type_name() -> &'static str {
        "Method"
    }

    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark_all([*self.method, *self.class].into_iter().chain(self.receiver));
    }
}

impl MethodObject {
    pub fn wrap(self, vm: &Vm) -> Object {
        Native::new(
            vm,
            vm.class(if self.receiver.is_some() { ClassId::METHOD } else { ClassId::UNBOUND_METHOD }),
            self,
        )
    }
}

pub(super) fn install(vm: &Vm) {
    for class in [ClassId::METHOD, ClassId::UNBOUND_METHOD] {
        vm.builtins(class)
            .without_new()
            .method("name", |vm: &mut Vm, this: Object| this.get(vm).method.name())
            .method("original_name", |vm: &mut Vm, this: Object| this.get(vm).method.original_name())
            .method("owner", |vm: &mut Vm, this: Object| this.get(vm).method.owner())
            .method("arity", |vm: &mut Vm, this: Object| signature(vm, this.get(vm).method).arity(true))
            .method("parameters", |vm: &mut Vm, this: Object| {
                signature(vm, this.get(vm).method).to_array(vm, true)
            })
            .method("source_location", |vm: &mut Vm, this: Object| {
                source_of(vm, this.get(vm).method).map(|unit| super::location_pair(vm, &unit.file, unit.line))
            })
            .method("super_method", super_method)
            .method("== eql?", equal)
            .method("hash", hash)
            .method("inspect to_s", inspect);
    }
    vm.builtins(ClassId::METHOD)
        .define(
            "call [] ===",
            Visibility::Public,
            Definition::Redirect(|vm, this| {
                let MethodObject { method, receiver, .. } = *vm.convert::<Object>(this)?.get(vm);
                Ok((receiver.unwrap_or_default(), method))
            }),
        )
        .method("receiver", |vm: &mut Vm, this: Object| this.get(vm).receiver)
        .method("unbind", |vm: &mut Vm, this: Object| {
            MethodObject { receiver: None, ..*this.get(vm) }.wrap(vm)
        });
    vm.builtins(ClassId::UNBOUND_METHOD)
        .method("bind", |vm: &mut Vm, this: Object, receiver: Value| {
            bind(vm, this, receiver).map(|bound| bound.wrap(vm))
        })
        .method("bind_call", |vm: &mut Vm, this: Object, receiver: Value, arguments: Rest, block: Block| {
            vm.call_method(receiver, bind(vm, this, receiver)?.method, arguments.forwarded(), block)
        });
    vm.builtins(ClassId::KERNEL)
        .method("method", |vm: &mut Vm, this: Value, name: Symbol| of_object(vm, this, name, false))
        .method("public_method", |vm: &mut Vm, this: Value, name: Symbol| of_object(vm, this, name, true))
        .method("singleton_method", singleton_method);
    vm.builtins(ClassId::MODULE)
        .method("instance_method", |vm: &mut Vm, this: Module, name: Symbol| of_module(vm, this, name, false))
        .method("public_instance_method", |vm: &mut Vm, this: Module, name: Symbol| {
            of_module(vm, this, name, true)
        });
}

pub(crate) fn code_of(definition: Definition) -> Option<Iseq> {
    match definition {
        Definition::Bytecode(iseq) => Some(iseq),
        Definition::Block(body) => Some(body.iseq()),
        _ => None,
    }
    .filter(|iseq| !iseq.unit().sealed)
}

/// The unit that says where the program wrote it.
pub(crate) fn source_of<'a>(vm: &Vm, method: Method) -> Option<&'a Unit> {
    match method.definition(vm) {
        Definition::Block(body) => proc::source_of(vm, body),
        definition => code_of(definition).map(|iseq| &**iseq.unit()),
    }
}

pub(super) fn signature(vm: &Vm, method: Method) -> Signature {
    match method.definition(vm) {
        Definition::Bytecode(iseq) => Signature::of_code(iseq),
        Definition::Block(body) => proc::signature(vm, body),
        Definition::Builtin { least, most, .. } => {
            Signature::built_in((most == Some(least)).then_some(least.into()))
        }
        Definition::Reader(_) => Signature::built_in(Some(0)),
        Definition::Writer(_) => Signature::built_in(Some(1)),
        _ => Signature::built_in(None),
    }
}

pub(crate) fn same_definition(vm: &Vm, a: Method, b: Method) -> bool {
    use Definition::*;
    let same_origin = a.home() == b.home() && a.original_name() == b.original_name();
    match (a.definition(vm), b.definition(vm)) {
        (Bytecode(a), Bytecode(b)) => a == b || a.unit().sealed && b.unit().sealed && same_origin,
        (Builtin { function: a, .. }, Builtin { function: b, .. }) => std::ptr::fn_addr_eq(a, b),
        (Block(a), Block(b)) => a.iseq() == b.iseq() && a.frame(vm) == b.frame(vm),
        (Reader(a), Reader(b)) | (Writer(a), Writer(b)) => a == b,
        (Send { public_only: a }, Send { public_only: b }) => a == b,
        (CallProc, CallProc) | (Redirect(_), Redirect(_)) => true,
        (Undefined, Undefined) => same_origin,
        _ => false,
    }
}

fn lookup(vm: &Vm, module: Module, name: Symbol) -> Option<Method> {
    crate::module::refinements::seen_by_caller(vm, module, name).or_else(|| module.find_method(vm, name))
}

fn find(vm: &Vm, module: Module, name: Symbol, public_only: bool) -> Result<Method> {
    let method = lookup(vm, module, name).ok_or_else(|| undefined_error(vm, module, name))?;
    let visibility = match method.visibility() {
        Visibility::Private if public_only => "private",
        Visibility::Protected if public_only => "protected",
        _ => return Ok(method),
    };
    let kind = if module.is_class() { "class" } else { "module" };
    let message = format!("method '{name}' for {kind} '{}' is {visibility}", module.display(vm));
    Err(vm.name_error(ClassId::NAME_ERROR, &message, *module, name))
}

fn of_module(vm: &Vm, module: Module, name: Symbol, public_only: bool) -> Result<Object> {
    Ok(MethodObject { method: find(vm, module, name, public_only)?, receiver: None, class: module }.wrap(vm))
}

fn of_object(vm: &mut Vm, receiver: Value, name: Symbol, public_only: bool) -> Result<Object> {
    let class = vm.class_of(receiver);
    let method = if lookup(vm, class, name).is_some() {
        find(vm, class, name, public_only)?
    } else if crate::kernel::object::responds_to_missing(vm, receiver, name, !public_only)? {
        // Calling an undefined entry goes to `method_missing`.
        Method::new(vm, class, name, Visibility::Public, Definition::Undefined)
    } else {
        return Err(undefined_error(vm, class, name).with(
            vm,
            superrb_runtime::symbol!("__receiver"),
            receiver,
        ));
    };
    Ok(MethodObject { method, receiver: Some(receiver), class }.wrap(vm))
}

fn singleton_method(vm: &mut Vm, this: Value, name: Symbol) -> Result<Object> {
    if let Some(class) = vm.existing_singleton_class(this)
        && let Some(method) = class.find_method(vm, name)
        && class.own_ancestors().any(|module| module == method.owner())
    {
        return Ok(MethodObject { method, receiver: Some(this), class }.wrap(vm));
    }
    let message = format!("undefined singleton method '{name}' for '{}'", vm.inspect(this)?);
    Err(vm.name_error(ClassId::NAME_ERROR, &message, this, name))
}

fn bind(vm: &Vm, unbound: Object, receiver: Value) -> Result<MethodObject> {
    let method = unbound.get(vm).method;
    match method.owner() {
        owner if !owner.is_class() || vm.is_kind_of(receiver, owner) => {
            Ok(MethodObject { method, receiver: Some(receiver), class: vm.class_of(receiver) })
        }
        owner if owner.attached().is_some() => {
            raise!(vm, TYPE_ERROR, "singleton method called for a different object")
        }
        owner => raise!(vm, TYPE_ERROR, "bind argument must be an instance of {}", owner.display(vm)),
    }
}

fn super_method(vm: &mut Vm, this: Object) -> Option<Object> {
    let object = *this.get(vm);
    Some(MethodObject { method: object.class.find_super_method(vm, object.method)?, ..object }.wrap(vm))
}

fn equal(vm: &mut Vm, this: Object, other: Value) -> bool {
    other.cast::<Object>().is_some_and(|other| {
        let (a, b) = (this.get(vm), other.get(vm));
        a.receiver == b.receiver
            && a.method.home() == b.method.home()
            && same_definition(vm, a.method, b.method)
    })
}

fn hash(vm: &mut Vm, this: Object) -> Value {
    let object = this.get(vm);
    let parts =
        [object.receiver.unwrap_or_default(), *object.method.home()].map(|part| part.bits().to_le_bytes());
    vm.hash_code_value(vm.hash_bytes(parts.as_flattened()))
}

fn inspect(vm: &mut Vm, this: Object) -> Result<String> {
    let MethodObject { method, receiver, class } = *this.get(vm);
    let owner = method.owner();
    let place = match (receiver, owner.attached()) {
        (None, _) => format!("{}#", vm.inspect(*owner)?),
        (Some(receiver), Some(attached)) if receiver == attached => format!("{}.", vm.inspect(receiver)?),
        (Some(receiver), Some(attached)) => format!("{}({}).", vm.inspect(receiver)?, vm.inspect(attached)?),
        (Some(receiver), None) => {
            match if receiver.is::<Module>() { class } else { vm.real_class_of(receiver) } {
                class if class == owner => format!("{}#", vm.inspect(*class)?),
                class => format!("{}({})#", vm.inspect(*class)?, vm.inspect(*owner)?),
            }
        }
    };
    let mut text = format!("#<{}: {place}{}", vm.class_name_of(*this), method.name());
    if method.name() != method.original_name() {
        text += &format!("({})", method.original_name());
    }
    text += &format!("({})", signature(vm, method).to_text());
    if let Some(unit) = source_of(vm, method) {
        text += &format!(" {}:{}", unit.file, unit.line);
    }
    Ok(text + ">")
}
