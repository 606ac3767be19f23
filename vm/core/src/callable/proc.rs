//! `Proc`. Currying and composition are in `ruby/callable/`.

use superrb_runtime::{
    Array, Block, ClassId, Definition, Encoding, Keywords, Module, Native, Proc, Rest, Result, Str, Unit,
    Value, Visibility, Vm, error, raise, sym,
};

use super::method::{self, MethodObject};
use super::parameters::{Signature, mark_ruby2_keywords};

pub(super) fn install(vm: &Vm) {
    vm.builtins(ClassId::PROC)
        .without_new()
        .singleton("new", new)
        .define("call yield === []", Visibility::Public, Definition::CallProc)
        .method("to_proc", |_: &mut Vm, this: Proc| this)
        .method("lambda?", |_: &mut Vm, this: Proc| this.is_lambda())
        .method("arity", |vm: &mut Vm, this: Proc| signature(vm, this).arity(this.is_lambda()))
        .method("parameters", parameters)
        .method("source_location", |vm: &mut Vm, this: Proc| {
            source_of(vm, this).map(|unit| super::location_pair(vm, &unit.file, unit.line))
        })
        .method("== eql?", equal)
        .method("hash", |vm: &mut Vm, this: Proc| {
            vm.hash_code_value(vm.hash_bytes(&this.iseq().bits().to_le_bytes()))
        })
        .method("inspect to_s", inspect)
        .method("ruby2_keywords", ruby2_keywords)
        .private("__standing_for", |vm: &mut Vm, this: Proc, origin: Value| {
            this.set_origin(vm, origin);
            this
        });
    vm.builtins(ClassId::KERNEL)
        .function("proc", |vm: &mut Vm, _: Value, block: Block| from_block(vm, block))
        .function("lambda", lambda);
}

pub(crate) fn from_block(vm: &Vm, block: Block) -> Result<Proc> {
    block.to_proc(vm).ok_or_else(|| error!(vm, ARGUMENT_ERROR, "tried to create Proc object without a block"))
}

fn new(vm: &mut Vm, class: Module, arguments: Rest, block: Block) -> Result<Proc> {
    let body = from_block(vm, block)?;
    let made = if vm.real_class_of(*body) == class { body } else { body.copy_as(vm, class) };
    vm.call_with(*made, sym::INITIALIZE, arguments.forwarded(), body.into())?;
    Ok(made)
}

fn lambda(vm: &mut Vm, _: Value, block: Block) -> Result<Proc> {
    match block.as_proc() {
        Some(given) if given.is_lambda() => Ok(given),
        Some(_) => raise!(vm, ARGUMENT_ERROR, "the lambda method requires a literal block"),
        None => Ok(from_block(vm, block)?.to_lambda(vm)),
    }
}

/// The method that `Method#to_proc` made it from.
pub(crate) fn method_behind(vm: &Vm, body: Proc) -> Option<MethodObject> {
    body.origin().cast::<Native<MethodObject>>().map(|object| *object.get(vm))
}

pub(super) fn signature(vm: &Vm, body: Proc) -> Signature {
    match method_behind(vm, body) {
        Some(object) => method::signature(vm, object.method),
        None if body.origin().as_symbol().is_some() => Signature::of_symbol_proc(),
        None => Signature::of_code(body.iseq()),
    }
}

/// The unit that says where the program wrote it.
pub(crate) fn source_of<'a>(vm: &Vm, body: Proc) -> Option<&'a Unit> {
    match method_behind(vm, body) {
        Some(object) => method::source_of(vm, object.method),
        None => Some(&**body.iseq().unit()).filter(|unit| !unit.sealed),
    }
}

fn parameters(vm: &mut Vm, this: Proc, keywords: Keywords) -> Result<Array> {
    let [strict] = keywords.only(vm, ["lambda"])?;
    let strict =
        strict.and_then(Value::non_nil).map_or(this.is_lambda() || this.iseq().unit().sealed, Value::truthy);
    Ok(signature(vm, this).to_array(vm, strict))
}

fn equal(vm: &mut Vm, this: Proc, other: Value) -> bool {
    let identity =
        |body: Proc| (body.iseq(), body.this(), body.is_lambda(), body.frame(vm), vm.real_class_of(*body));
    other.cast().is_some_and(|other| identity(this) == identity(other))
}

fn inspect(vm: &mut Vm, this: Proc) -> Result<Str> {
    let mut text = vm.default_to_s(*this);
    text.pop();
    if this.origin().as_symbol().is_some() {
        text += &format!("(&{})", vm.inspect(this.origin())?);
    } else if !this.iseq().unit().sealed {
        text += &format!(" {}:{}", this.iseq().unit().file, this.iseq().unit().line);
    }
    text += if this.is_lambda() { " (lambda)>" } else { ">" };
    Ok(Str::encoded(vm, text.as_bytes(), Encoding::Binary))
}

fn ruby2_keywords(vm: &mut Vm, this: Proc) -> Result<Proc> {
    vm.check_frozen(*this)?;
    let obstacle = match this.iseq() {
        iseq if iseq.unit().sealed => "proc not defined in Ruby",
        iseq if mark_ruby2_keywords(iseq) => return Ok(this),
        _ => "proc accepts keywords or post arguments or proc does not accept argument splat",
    };
    crate::warning::warn(vm, &format!("Skipping set of ruby2_keywords flag for proc ({obstacle})"))
        .map(|()| this)
}
