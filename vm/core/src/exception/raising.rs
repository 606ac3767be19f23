//! `raise`, `$!` and `$@`.

use superrb_runtime::{Arguments, Block, ClassId, Hash, Rest, Result, Str, Value, Vm, raise, symbol};

pub(super) fn install(vm: &Vm) {
    vm.builtins(ClassId::KERNEL).function("raise fail", kernel_raise);
    vm.define_global("$!", Value::NIL, Some(|vm, _| Ok(vm.handled_error)), Some(crate::program::read_only));
    vm.define_global(
        "$@",
        Value::NIL,
        Some(|vm, _| {
            vm.handled_error
                .non_nil()
                .map_or(Ok(Value::NIL), |error| vm.call(error, symbol!("backtrace"), &[]))
        }),
        Some(|vm, _, backtrace| match vm.handled_error {
            Value::NIL => raise!(vm, ARGUMENT_ERROR, "$! not set"),
            error => vm.call(error, symbol!("set_backtrace"), &[backtrace]).map(|_| Value::NIL),
        }),
    );
}

fn from_arguments(vm: &mut Vm, arguments: Arguments) -> Result {
    let runtime_error = vm.class(ClassId::RUNTIME_ERROR);
    let (maker, message, backtrace) = match *arguments.values {
        [] if vm.handled_error.is_nil() => {
            return vm.instantiate(runtime_error, &[*Str::new(vm, "")]);
        }
        [] => return Ok(vm.handled_error),
        [only] => match vm.try_string(only)? {
            Some(message) => return vm.instantiate(runtime_error, &[*message]),
            None => (only, None, None),
        },
        [maker, message] => (maker, Some(message), None),
        [maker, message, backtrace] => (maker, Some(message), Some(backtrace)),
        _ => return Err(vm.arity_error(arguments.values.len(), 0, Some(3))),
    };
    let name = symbol!("exception");
    if vm.find_method(maker, name).is_none() && !vm.responds_to(maker, name)? {
        raise!(vm, TYPE_ERROR, "exception class/object expected");
    }
    // A hash in place of the message reaches `initialize` as keywords.
    let keywords = message.is_some_and(|message| message.is::<Hash>());
    let exception =
        vm.call_with(maker, name, Arguments { values: message.as_slice(), keywords }, Block::NONE)?;
    if !vm.is_a(exception, ClassId::EXCEPTION) {
        raise!(vm, TYPE_ERROR, "exception object expected");
    }
    if let Some(backtrace) = backtrace {
        vm.call(exception, symbol!("set_backtrace"), &[backtrace])?;
    }
    Ok(exception)
}

/// The exception that `raise` means by these arguments, with its `cause:` set if one is among them.
pub(crate) fn exception_for(vm: &mut Vm, mut arguments: Arguments) -> Result {
    let mut cause = None;
    if let (true, [others @ .., last]) = (arguments.keywords, arguments.values)
        && let Some(keywords) = last.cast::<Hash>()
    {
        cause = keywords.remove(vm, symbol!("cause").into())?;
        if keywords.is_empty() {
            arguments = others.into();
        }
    }
    if cause.is_some() && arguments.values.is_empty() {
        raise!(vm, ARGUMENT_ERROR, "only cause is given with no arguments");
    }
    let exception = from_arguments(vm, arguments)?;
    match cause {
        Some(cause) if !cause.is_nil() && !vm.is_a(cause, ClassId::EXCEPTION) => {
            raise!(vm, TYPE_ERROR, "exception object expected")
        }
        Some(cause) if cause == exception => {}
        Some(Value::NIL) if causes(vm, exception).next().is_some() => {}
        Some(cause) if causes(vm, cause).any(|earlier| earlier == exception) => {
            raise!(vm, ARGUMENT_ERROR, "circular causes")
        }
        Some(cause) => vm.init_ivar(exception, symbol!("__cause"), cause),
        None => {}
    }
    Ok(exception)
}

/// The cause of `exception`, the cause of that, and so on until one repeats.
pub(super) fn causes(vm: &Vm, exception: Value) -> impl Iterator<Item = Value> {
    let mut seen = std::collections::HashSet::new();
    let chain =
        std::iter::successors(Some(exception), |&later| vm.ivar(later, symbol!("__cause"))?.non_nil());
    chain.take_while(move |&link| seen.insert(link)).skip(1)
}

fn kernel_raise(vm: &mut Vm, _: Value, arguments: Rest) -> Result {
    let exception = exception_for(vm, arguments.forwarded())?;
    super::backtrace::prepare_to_raise(vm, exception);
    Err(vm.raise(exception))
}
