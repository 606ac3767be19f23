//! What `Enumerable`'s Ruby methods cannot do in Ruby, and what every collection shares.

pub(crate) mod order;
pub(crate) mod structure;

use superrb_runtime::{Array, Block, ClassId, Hash, Method, Result, Symbol, Value, Vm, sym, symbol};

use crate::warning::{warn, warn_verbose};

pub(crate) fn install(vm: &mut Vm) {
    vm.builtins(ClassId::ENUMERABLE)
        .private("__index", |_: &mut Vm, _: Value, index: i64| index)
        .private("__integer", |vm: &mut Vm, _: Value, value: Value| vm.to_integer(value))
        .private("__to_array", |_: &mut Vm, _: Value, array: Array| array)
        .private("__to_hash", |_: &mut Vm, _: Value, hash: Hash| hash)
        .private("__try_array", |vm: &mut Vm, _: Value, value: Value| try_array(vm, value))
        .private("__symbol", |_: &mut Vm, _: Value, name: Symbol| name)
        .private("__unchanged?", |vm: &mut Vm, _: Value, receiver: Value, name: Symbol| {
            is_unchanged(vm, receiver, name)
        })
        .private("__call_public", call_public)
        .private("__buffer", buffer)
        .private("__check_frozen", |vm: &mut Vm, this: Value| vm.check_frozen(this))
        .private("__class_name", |vm: &mut Vm, _: Value, value: Value| vm.class_name_of(value))
        .private("__equal?", |vm: &mut Vm, _: Value, a: Value, b: Value| vm.equal(a, b))
        .private("__compare", |vm: &mut Vm, _: Value, a: Value, b: Value| order::compare(vm, a, b))
        .private("__sign", |vm: &mut Vm, _: Value, answer: Value, a: Value, b: Value| {
            order::sign(vm, answer, a, b)
        })
        .private("__block_width", width_of_any_block)
        .private("__takes_pair?", |_: &mut Vm, _: Value, block: Block| {
            !is_lambda(block) && block_width(block) == Some(2)
        })
        .private("__yields_singly?", |vm: &mut Vm, this: Value| yields_singly(vm, this, sym::EACH))
        .private("__unless_recursive", unless_recursive)
        .private("__warn_unused_block", |vm: &mut Vm, _: Value| warn(vm, "given block not used"))
        .private("__note_unused_block", |vm: &mut Vm, _: Value| warn_verbose(vm, "given block not used"));
}

/// `value` as an array, if it has `to_ary`. Immediate values are not asked.
#[inline]
pub(crate) fn try_array(vm: &mut Vm, value: Value) -> Result<Option<Array>> {
    if value.is_heap() { vm.try_array(value) } else { Ok(None) }
}

/// An empty array with room for a number of elements that the program chose.
pub(crate) fn reserved(vm: &mut Vm, capacity: usize) -> Result<Array> {
    const CERTAIN_TO_FIT: usize = 1 << 10;
    if capacity <= CERTAIN_TO_FIT {
        return Ok(Array::with_capacity(vm, capacity));
    }
    let array = Array::new(vm);
    array.try_reserve(vm, capacity)?;
    Ok(array)
}

fn call_public(vm: &mut Vm, _: Value, receiver: Value, name: Symbol, argument: Value) -> Result {
    vm.call_public(receiver, name, [argument][..].into(), Block::NONE)
}

fn buffer(vm: &mut Vm, _: Value, capacity: i64) -> Result<Array> {
    reserved(vm, capacity.max(0) as usize)
}

/// Whether `receiver` answers `name` with the core library's method.
#[inline]
pub(crate) fn is_unchanged(vm: &Vm, receiver: Value, name: Symbol) -> bool {
    vm.find_method(receiver, name).is_some_and(Method::is_core)
}

/// Follows `keys` from `value`, as every `dig` does after its first step.
pub(crate) fn dig(vm: &mut Vm, value: Value, keys: &[Value]) -> Result {
    if keys.is_empty() || value.is_nil() {
        return Ok(value);
    }
    let found = vm.call_if_defined(value, symbol!("dig"), keys)?;
    found.ok_or_else(|| {
        superrb_runtime::error!(vm, TYPE_ERROR, "{} does not have #dig method", vm.class_name_of(value))
    })
}

fn is_lambda(block: Block) -> bool {
    block.as_proc().is_some_and(|block| block.is_lambda())
}

/// As `block_width`, and also for the proc of a method.
fn width_of_any_block(vm: &mut Vm, _: Value, block: Block) -> Result<Option<usize>> {
    let Some(method) = block.as_proc().map(|block| block.origin()).filter(|origin| origin.is_heap()) else {
        return Ok(block_width(block));
    };
    Ok((vm.call(method, symbol!("arity"), &[])? == 2.into()).then_some(2))
}

/// How many values `block` takes, if it is exactly one or exactly two. Such a block can be given
/// them directly, with no array between.
fn block_width(block: Block) -> Option<usize> {
    if block.as_proc().is_some_and(|block| block.origin().as_symbol().is_some()) {
        return None;
    }
    let parameters = &block.iseq()?.unit().parameters;
    match (parameters.required, parameters.positional()) {
        (1, 1) if !parameters.spreads_array && !is_lambda(block) => Some(1),
        (2, 2) => Some(2),
        _ => None,
    }
}

/// Whether the method `name` of `receiver` is known to yield exactly one value each time.
fn yields_singly(vm: &Vm, mut receiver: Value, mut name: Symbol) -> bool {
    loop {
        let Some(method) = vm.find_method(receiver, name).filter(|method| method.is_core()) else {
            return false;
        };
        match method.owner().id() {
            ClassId::ARRAY | ClassId::HASH | ClassId::RANGE | ClassId::STRUCT if name == sym::EACH => {
                return true;
            }
            ClassId::ENUMERATOR if name == sym::EACH => {
                let Some(source) = crate::enumerator::source(vm, receiver) else { return false };
                if source.0 == receiver {
                    return false;
                }
                (receiver, name) = source;
            }
            ClassId::INTEGER => return true,
            ClassId::ARRAY if passes_elements(name) => return true,
            ClassId::ENUMERABLE if passes_elements(name) => name = sym::EACH,
            _ if name == sym::EACH => return method.owner().name() == Some(symbol!("Set")),
            _ => return is_single_valued(name),
        }
    }
}

/// Whether the core method of this name yields no more values than `each` does.
fn passes_elements(name: Symbol) -> bool {
    [
        symbol!("map"),
        symbol!("collect"),
        symbol!("map!"),
        symbol!("flat_map"),
        symbol!("filter_map"),
        symbol!("select"),
        symbol!("reject"),
    ]
    .contains(&name)
}

/// Whether every core method of this name yields one value at a time.
fn is_single_valued(name: Symbol) -> bool {
    matches!(
        name.bytes(),
        b"each_index"
            | b"each_key"
            | b"each_value"
            | b"each_char"
            | b"each_byte"
            | b"each_line"
            | b"each_slice"
            | b"each_cons"
            | b"combination"
            | b"permutation"
            | b"reverse_each"
            | b"cycle"
            | b"step"
            | b"__map"
            | b"__select"
            | b"__reject"
            | b"__first"
            | b"__rest"
            | b"__filter_map"
    )
}

/// Yields, or gives nil if this `operation` on the receiver is already under way.
fn unless_recursive(vm: &mut Vm, this: Value, operation: Symbol, block: Block) -> Result<Option<Value>> {
    vm.guard_recursion(operation, this, Value::NIL, |vm| block.call(vm, &[]))
}
