//! Making enumerators. One is a plain object that remembers a call: `__receiver`, `__method` and
//! `__arguments`. Its `__size` is a number, nil, something to call, or a method of the receiver.

use superrb_runtime::{Array, Block, ClassId, Hash, Module, Rest, Symbol, Value, Vm, symbol};

/// The variables above, and those of external iteration.
const VARIABLES: usize = 7;

pub(crate) fn install(vm: &mut Vm) {
    vm.builtins(ClassId::ENUMERATOR).include(ClassId::ENUMERABLE).module.reserve_variables(vm, VARIABLES);
    let enumerator = vm.class(ClassId::ENUMERATOR);
    vm.builtins_of(vm.define_class(enumerator, "ArithmeticSequence", enumerator))
        .without_new()
        .on_singleton()
        .private("__allocate", |vm: &mut Vm, class: Module| vm.new_object(class));
    vm.builtins(ClassId::KERNEL).method("to_enum enum_for", to_enum);
    vm.builtins(ClassId::ENUMERABLE).private("__enumerator", sized_enumerator);
}

fn new(vm: &Vm, receiver: Value, method: Symbol, arguments: Rest, size: Value) -> Value {
    if arguments.forwarded().keywords
        && let Some(keywords) = arguments.last().and_then(|last| last.cast::<Hash>())
    {
        keywords.mark_as_keywords();
    }
    let variables = [
        (symbol!("__receiver"), receiver),
        (symbol!("__method"), method.into()),
        (symbol!("__arguments"), *Array::from_slice(vm, &arguments)),
        (symbol!("__size"), size),
    ];
    vm.new_object_with(vm.class(ClassId::ENUMERATOR), &variables)
}

fn to_enum(vm: &mut Vm, this: Value, method: Option<Symbol>, arguments: Rest, size: Block) -> Value {
    new(
        vm,
        this,
        method.unwrap_or(symbol!("each")),
        arguments,
        size.to_proc(vm).map_or(Value::NIL, Value::from),
    )
}

/// The enumerator that a collection's method gives when it has no block. With no `size`, it has
/// that of the collection.
fn sized_enumerator(vm: &mut Vm, this: Value, method: Symbol, size: Option<Value>, arguments: Rest) -> Value {
    new(vm, this, method, arguments, size.unwrap_or_else(|| symbol!("__size").into()))
}

/// The receiver and the method that `enumerator` calls.
pub(crate) fn source(vm: &Vm, enumerator: Value) -> Option<(Value, Symbol)> {
    Some((
        vm.ivar(enumerator, symbol!("__receiver"))?,
        vm.ivar(enumerator, symbol!("__method"))?.as_symbol()?,
    ))
}
