//! `Array`: making one, and copying one. The methods that yield are in `ruby/array`.

mod arrangement;
mod editing;
mod equality;
mod indexing;
mod membership;
mod ordering;
mod text;

use superrb_runtime::{Array, ClassId, Hash, MAX_LENGTH, Module, Rest, Result, Unfrozen, Value, Vm, raise};

use crate::enumerable::reserved;
use crate::warning::warn;

pub(crate) fn install(vm: &mut Vm) {
    vm.builtins(ClassId::ARRAY)
        .include(ClassId::ENUMERABLE)
        .allocator(|vm, class| *Array::allocate(vm, class))
        .singleton("[]", literal)
        .singleton("try_convert", |vm: &mut Vm, _: Value, value: Value| vm.try_array(value))
        .private("__initialize", initialize)
        .private("__prepare", prepare)
        .private("__plain?", |vm: &mut Vm, this: Array| vm.class_id_of(*this) == ClassId::ARRAY)
        .private("__copy", |vm: &mut Vm, this: Array| this.copy(vm))
        .private("initialize_copy __replace", replace)
        .method("replace", replace)
        .method("length size", |_: &mut Vm, this: Array| Value::count(this.len()))
        .method("empty?", |_: &mut Vm, this: Array| this.is_empty())
        .method("to_ary deconstruct", |_: &mut Vm, this: Array| this)
        .method("to_a", to_a)
        .private("__to_h", to_h)
        .method("+", plus)
        .method("*", times);
    arrangement::install(vm);
    editing::install(vm);
    equality::install(vm);
    indexing::install(vm);
    membership::install(vm);
    ordering::install(vm);
    text::install(vm);
}

/// A number of elements that the program asked for.
fn size(vm: &Vm, count: i64) -> Result<usize> {
    usize::try_from(count).or_else(|_| raise!(vm, ARGUMENT_ERROR, "negative array size"))
}

fn literal(vm: &mut Vm, class: Module, elements: Rest) -> Array {
    let array = Array::allocate(vm, class);
    array.extend(vm, &elements);
    array
}

/// Empties the array and makes room for `length` elements. With no `filler`, `length` may instead be
/// an array to copy, and then there is nothing left to fill.
fn make_room(vm: &mut Vm, this: Array, length: Value, has_filler: bool) -> Result<Option<usize>> {
    if !has_filler
        && length.is_heap()
        && let Some(source) = vm.try_array(length)?
    {
        return replace(vm, Unfrozen(this), source).map(|_| None);
    }
    let length = vm.convert(length).and_then(|length| size(vm, length))?;
    vm.check_frozen(*this)?;
    this.truncate(vm, 0);
    this.try_reserve(vm, length)?;
    Ok(Some(length))
}

fn initialize(
    vm: &mut Vm,
    Unfrozen(this): Unfrozen<Array>,
    length: Value,
    filler: Value,
    has_filler: bool,
) -> Result<Array> {
    if let Some(length) = make_room(vm, this, length, has_filler)? {
        this.resize(vm, length, filler);
    }
    Ok(this)
}

/// Starts an `initialize` that has a block, and says how many times to yield.
fn prepare(vm: &mut Vm, Unfrozen(this): Unfrozen<Array>, length: Value, has_filler: bool) -> Result<usize> {
    let length = make_room(vm, this, length, has_filler)?;
    if has_filler {
        warn(vm, "block supersedes default value argument")?;
    }
    Ok(length.unwrap_or(0))
}

fn replace(vm: &mut Vm, Unfrozen(this): Unfrozen<Array>, other: Array) -> Result<Array> {
    this.replace(vm, other);
    Ok(this)
}

fn append(vm: &mut Vm, array: Array, other: Array) -> Result<()> {
    array.try_reserve(vm, other.len())?;
    array.extend_from(vm, other, 0..other.len());
    Ok(())
}

fn to_a(vm: &mut Vm, this: Array) -> Array {
    if vm.real_class_of(*this).id() == ClassId::ARRAY { this } else { this.copy(vm) }
}

fn to_h(vm: &mut Vm, this: Array) -> Result<Hash> {
    let hash = Hash::with_capacity(vm, this.len());
    for (index, element) in this.iter().enumerate() {
        let Some(pair) = vm.try_array(element)? else {
            raise!(
                vm,
                TYPE_ERROR,
                "wrong element type {} at {index} (expected array)",
                vm.class_name_of(element)
            )
        };
        let &[key, value] = pair.as_slice(vm) else {
            raise!(vm, ARGUMENT_ERROR, "wrong array length at {index} (expected 2, was {})", pair.len())
        };
        hash.insert(vm, key, value)?;
    }
    Ok(hash)
}

fn plus(vm: &mut Vm, this: Array, other: Array) -> Result<Array> {
    let sum = reserved(vm, this.len() + other.len())?;
    append(vm, sum, this)?;
    append(vm, sum, other)?;
    Ok(sum)
}

fn times(vm: &mut Vm, this: Array, factor: Value) -> Result {
    if factor.is_heap()
        && let Some(separator) = vm.try_string(factor)?
    {
        return text::join_with(vm, this, Some(separator)).map(Value::from);
    }
    let Ok(factor) = usize::try_from(vm.convert::<i64>(factor)?) else {
        raise!(vm, ARGUMENT_ERROR, "negative argument")
    };
    let Some(length) = this.len().checked_mul(factor).filter(|&length| length <= MAX_LENGTH) else {
        raise!(vm, ARGUMENT_ERROR, "argument too big")
    };
    let product = reserved(vm, length)?;
    product.extend_from(vm, this, 0..this.len().min(length));
    while product.len() < length {
        product.extend_from(vm, product, 0..product.len().min(length - product.len()));
    }
    Ok(*product)
}
