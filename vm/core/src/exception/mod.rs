//! `Exception`. The readers and constructors of its subclasses are in `ruby/exception/`.

pub(crate) mod backtrace;
pub(crate) mod errno;
pub(crate) mod raising;
pub(crate) mod report;

use superrb_runtime::{ClassId, Rest, Result, Str, Value, Vm, sym, symbol};

pub(crate) fn install(vm: &Vm) {
    vm.builtins(ClassId::EXCEPTION)
        .singleton("exception", |vm: &mut Vm, this: superrb_runtime::Module, arguments: Rest| {
            let exception = this.allocate_instance(vm)?;
            vm.call_with(exception, sym::INITIALIZE, arguments.forwarded(), superrb_runtime::Block::NONE)
                .map(|_| exception)
        })
        .private("initialize", |vm: &mut Vm, this: Value, arguments: Rest| {
            vm.set_ivar(this, symbol!("__message"), arguments.first().copied().unwrap_or_default())
        })
        .method("exception", exception)
        .method("to_s", to_s)
        .method("message", |vm: &mut Vm, this: Value| vm.to_s(this))
        .method("inspect", inspect)
        .method("cause", |vm: &mut Vm, this: Value| vm.ivar(this, symbol!("__cause")))
        .method("==", equal);
    backtrace::install(vm);
    errno::install(vm);
    raising::install(vm);
    report::install(vm);
}

fn exception(vm: &mut Vm, this: Value, message: Option<Value>) -> Result {
    let Some(message) = message.filter(|&message| message != this) else { return Ok(this) };
    let copy = vm.call(this, symbol!("clone"), &[])?;
    vm.init_ivar(copy, symbol!("__message"), message);
    Ok(copy)
}

fn to_s(vm: &mut Vm, this: Value) -> Result<Str> {
    match vm.ivar(this, symbol!("__message")).and_then(Value::non_nil) {
        Some(message) => vm.to_s(message),
        None => Ok(Str::new(vm, vm.class_name_of(this))),
    }
}

fn inspect(vm: &mut Vm, this: Value) -> Result<String> {
    let (message, class) = (vm.to_s(this)?, vm.class_name_of(this));
    Ok(match message.bytes(vm) {
        [] => class,
        bytes if bytes.contains(&b'\n') => format!("#<{class}:{}>", vm.inspect(*message)?),
        _ => format!("#<{class}: {}>", message.lossy(vm)),
    })
}

fn equal(vm: &mut Vm, this: Value, other: Value) -> Result<bool> {
    if this == other || vm.real_class_of(this) != vm.real_class_of(other) {
        return Ok(this == other);
    }
    for aspect in [symbol!("message"), symbol!("backtrace")] {
        let (mine, theirs) = (vm.call(this, aspect, &[])?, vm.call(other, aspect, &[])?);
        if !vm.equal(mine, theirs)? {
            return Ok(false);
        }
    }
    Ok(true)
}
