//! Adding, replacing and removing an array's elements.

use std::ops;

use superrb_runtime::{
    Array, Block, ClassId, MAX_LENGTH, Range, Rest, Result, Unfrozen, Value, Vm, raise, symbol,
};

use super::append;
use super::indexing::{first, last, part, part_in, position};
use crate::enumerable::try_array;
use crate::range::span;

pub(super) fn install(vm: &mut Vm) {
    vm.builtins(ClassId::ARRAY)
        .method("[]=", assign)
        .method("<<", |vm: &mut Vm, this: Unfrozen<Array>, value: Value| push(vm, this, &[value]))
        .method("push append", |vm: &mut Vm, this: Unfrozen<Array>, values: Rest| push(vm, this, &values))
        .method("unshift prepend", |vm: &mut Vm, Unfrozen(this): Unfrozen<Array>, values: Rest| {
            insert_at(vm, this, 0, &values)
        })
        .method("insert", insert)
        .method("concat", concat)
        .method("pop", pop)
        .method("shift", shift)
        .method("clear", clear)
        .method("fill", fill)
        .method("delete", delete)
        .method("delete_at", |vm: &mut Vm, Unfrozen(this): Unfrozen<Array>, index: i64| {
            delete_at(vm, this, index)
        })
        .method("slice!", cut)
        .method("compact", |vm: &mut Vm, this: Array| compact(vm, this))
        .method("compact!", compact_in_place)
        .private("__store", |vm: &mut Vm, Unfrozen(this): Unfrozen<Array>, index: i64, value: Value| {
            store(vm, this, index, value)
        })
        .private("__slide", slide)
        .private("__remove", remove);
}

/// Pads the array with nil up to `length`.
fn lengthen(vm: &mut Vm, array: Array, length: usize) -> Result<()> {
    if length > array.len() {
        array.try_reserve(vm, length - array.len())?;
        array.resize(vm, length, Value::NIL);
    }
    Ok(())
}

fn position_to_write(vm: &Vm, array: Array, index: i64) -> Result<usize> {
    match position(array, index) {
        None => raise!(vm, INDEX_ERROR, "index {index} too small for array; minimum: -{}", array.len()),
        Some(position) if position >= MAX_LENGTH => raise!(vm, INDEX_ERROR, "index {index} too big"),
        Some(position) => Ok(position),
    }
}

fn store(vm: &mut Vm, array: Array, index: i64, value: Value) -> Result {
    let position = position_to_write(vm, array, index)?;
    lengthen(vm, array, position + 1)?;
    array.as_mut_slice(vm)[position] = value;
    Ok(value)
}

fn assign(
    vm: &mut Vm,
    Unfrozen(this): Unfrozen<Array>,
    index: Value,
    second: Value,
    third: Option<Value>,
) -> Result {
    let (start, count, value) = match (third, index.cast::<Range>()) {
        (Some(value), _) => (vm.convert(index)?, vm.convert::<i64>(second)?, value),
        (None, Some(range)) => {
            span(vm, range, this.len()).map(|span| (span.start as i64, span.len() as i64, second))?
        }
        (None, None) => return vm.convert(index).and_then(|index| store(vm, this, index, second)),
    };
    let replacement = try_array(vm, value)?.unwrap_or_else(|| Array::from_slice(vm, &[value]));
    let Ok(count) = usize::try_from(count) else { raise!(vm, INDEX_ERROR, "negative length ({count})") };
    let start = position_to_write(vm, this, start)?;
    let replacement = if replacement == this { this.copy(vm) } else { replacement };
    lengthen(vm, this, start)?;
    let replaced = start..start + count.min(this.len() - start);
    this.try_reserve(vm, replacement.len().saturating_sub(replaced.len()))?;
    this.splice_from(vm, replaced, replacement);
    Ok(value)
}

#[inline]
fn push(vm: &mut Vm, Unfrozen(this): Unfrozen<Array>, values: &[Value]) -> Result<Array> {
    this.try_reserve(vm, values.len())?;
    this.extend(vm, values);
    Ok(this)
}

fn insert_at(vm: &mut Vm, array: Array, position: usize, values: &[Value]) -> Result<Array> {
    lengthen(vm, array, position)?;
    array.splice(vm, position..position, values);
    Ok(array)
}

fn insert(vm: &mut Vm, Unfrozen(this): Unfrozen<Array>, index: i64, values: Rest) -> Result<Array> {
    if values.is_empty() {
        return Ok(this);
    }
    let places = this.len() as i64 + 1;
    if index < -places {
        raise!(vm, INDEX_ERROR, "index {index} too small for array; minimum: -{places}");
    }
    let position = position_to_write(vm, this, if index < 0 { index + places } else { index })?;
    insert_at(vm, this, position, &values)
}

fn concat(vm: &mut Vm, Unfrozen(this): Unfrozen<Array>, others: Rest) -> Result<Array> {
    // With several, the array itself may be among them, and must be read as it was.
    let gathered = if others.len() > 1 { Array::new(vm) } else { this };
    for &other in &*others {
        let other = vm.convert(other)?;
        append(vm, gathered, other)?;
    }
    if gathered != this {
        append(vm, this, gathered)?;
    }
    Ok(this)
}

/// How many elements `first` or `last` took to give `taken`.
fn count_taken(taken: Value, count: Option<i64>) -> usize {
    count.and(taken.cast()).map_or(1, Array::len)
}

fn pop(vm: &mut Vm, Unfrozen(this): Unfrozen<Array>, count: Option<i64>) -> Result {
    let taken = last(vm, this, count)?;
    this.truncate(vm, this.len().saturating_sub(count_taken(taken, count)));
    Ok(taken)
}

fn shift(vm: &mut Vm, Unfrozen(this): Unfrozen<Array>, count: Option<i64>) -> Result {
    let taken = first(vm, this, count)?;
    this.drop_front(vm, count_taken(taken, count));
    Ok(taken)
}

fn clear(vm: &mut Vm, Unfrozen(this): Unfrozen<Array>) -> Array {
    this.truncate(vm, 0);
    this
}

/// The positions that `fill` writes to.
fn fill_span(vm: &mut Vm, array: Array, selectors: &[Value]) -> Result<ops::Range<usize>> {
    if let [only] = selectors
        && let Some(range) = only.cast::<Range>()
    {
        return span(vm, range, array.len());
    }
    let mut selector = |index: usize| {
        selectors
            .get(index)
            .and_then(|value| value.non_nil())
            .map(|value| vm.convert::<i64>(value))
            .transpose()
    };
    let (start, count) = (selector(0)?, selector(1)?);
    let start = start.and_then(|start| position(array, start)).unwrap_or(0);
    Ok(start..count.map_or(array.len(), |count| start + count.max(0) as usize))
}

fn fill(vm: &mut Vm, Unfrozen(this): Unfrozen<Array>, arguments: Rest, block: Block) -> Result {
    let fillers = usize::from(!block.is_given());
    if !(fillers..=fillers + 2).contains(&arguments.len()) {
        return Err(vm.arity_error(arguments.len(), fillers, Some(fillers + 2)));
    }
    let filled = fill_span(vm, this, &arguments[fillers..])?;
    if filled.is_empty() {
        return Ok(*this);
    }
    if filled.end > MAX_LENGTH {
        raise!(vm, ARGUMENT_ERROR, "argument too big");
    }
    lengthen(vm, this, filled.end)?;
    if block.is_given() {
        let ends = [filled.start, filled.end].map(Value::count);
        return vm.call_with(*this, symbol!("__fill"), ends[..].into(), block);
    }
    this.as_mut_slice(vm)[filled].fill(arguments[0]);
    Ok(*this)
}

fn delete(vm: &mut Vm, this: Array, unwanted: Value, block: Block) -> Result {
    let (mut found, mut kept) = (None, 0);
    for element in this.iter() {
        if vm.equal(element, unwanted)? {
            vm.check_frozen(*this)?;
            found = Some(element);
            continue;
        }
        if found.is_some() {
            store(vm, this, kept as i64, element)?;
        }
        kept += 1;
    }
    match found {
        None if block.is_given() => block.call(vm, &[unwanted]),
        None => Ok(Value::NIL),
        Some(found) => {
            this.truncate(vm, kept);
            Ok(found)
        }
    }
}

fn delete_at(vm: &mut Vm, array: Array, index: i64) -> Option<Value> {
    let position = position(array, index)?;
    let element = array.get(position)?;
    array.splice(vm, position..position + 1, &[]);
    Some(element)
}

fn cut(
    vm: &mut Vm,
    Unfrozen(this): Unfrozen<Array>,
    index: Value,
    count: Option<Value>,
) -> Result<Option<Value>> {
    let found = match (count, index.cast::<Range>()) {
        (Some(count), _) => part(this, vm.convert(index)?, vm.convert(count)?),
        (None, Some(range)) => part_in(vm, this, range)?,
        (None, None) => return vm.convert(index).map(|index| delete_at(vm, this, index)),
    };
    Ok(found.map(|part| {
        let removed = Array::from_slice(vm, &this.as_slice(vm)[part.clone()]);
        this.splice(vm, part, &[]);
        *removed
    }))
}

/// Adds `element` to a window. Once that has `size` elements, gives a copy and drops the oldest.
fn slide(vm: &mut Vm, Unfrozen(this): Unfrozen<Array>, element: Value, size: i64) -> Option<Array> {
    this.push(vm, element);
    let full = (this.len() as i64 >= size).then(|| Array::from_slice(vm, this.as_slice(vm)))?;
    this.splice(vm, 0..1, &[]);
    Some(full)
}

/// Removes the elements from `start` up to `end`, as far as they exist.
fn remove(vm: &mut Vm, Unfrozen(this): Unfrozen<Array>, start: i64, end: i64) {
    if let Some(part) = part(this, start, end.saturating_sub(start)) {
        this.splice(vm, part, &[]);
    }
}

fn compact(vm: &Vm, array: Array) -> Array {
    Array::collect(vm, array.iter().filter_map(Value::non_nil))
}

fn compact_in_place(vm: &mut Vm, Unfrozen(this): Unfrozen<Array>) -> Option<Array> {
    this.as_slice(vm).contains(&Value::NIL).then(|| {
        this.splice_from(vm, 0..this.len(), compact(vm, this));
        this
    })
}
