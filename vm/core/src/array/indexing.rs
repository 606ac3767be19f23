//! Reading an array's elements by position.

use std::ops;

use superrb_runtime::{Array, Block, ClassId, Range, Rest, Result, Value, Vm, raise, symbol};

use super::size;
use crate::enumerable::dig;
use crate::range::{bounds, span};
use crate::warning::warn;

pub(super) fn install(vm: &mut Vm) {
    vm.builtins(ClassId::ARRAY)
        .method("[] slice", index)
        .method("at", |_: &mut Vm, this: Array, index: i64| at(this, index))
        .method("dig", |vm: &mut Vm, this: Array, index: i64, keys: Rest| {
            dig(vm, at(this, index).unwrap_or_default(), &keys)
        })
        .method("fetch", fetch)
        .method("fetch_values", fetch_values)
        .method("first", first)
        .method("last", last)
        .method("take", take)
        .method("drop", drop)
        .method("values_at", values_at)
        .private("__slice", |vm: &mut Vm, this: Array, start: i64, count: i64| {
            part(this, start, count).map(|part| this.slice(vm, part))
        })
        .private("__pick", pick);
}

/// Where `index` is, counting a negative one from the end. It may lie past the end.
#[inline]
pub(super) fn position(array: Array, index: i64) -> Option<usize> {
    usize::try_from(if index < 0 { index + array.len() as i64 } else { index }).ok()
}

#[inline]
fn at(array: Array, index: i64) -> Option<Value> {
    array.get(position(array, index)?)
}

/// The positions of up to `count` elements from `start`.
#[inline]
pub(super) fn part(array: Array, start: i64, count: i64) -> Option<ops::Range<usize>> {
    let start = position(array, start).filter(|&start| start <= array.len())?;
    Some(start..start + usize::try_from(count).ok()?.min(array.len() - start))
}

/// The positions that `range` selects. Converting its ends may shrink the array.
pub(super) fn part_in(vm: &mut Vm, array: Array, range: Range) -> Result<Option<ops::Range<usize>>> {
    Ok(bounds(vm, range, array.len())?.and_then(|found| part(array, found.start as i64, found.len() as i64)))
}

fn index(vm: &mut Vm, this: Array, index: Value, count: Option<Value>) -> Result<Option<Value>> {
    let found = match (count, index.cast::<Range>()) {
        (Some(count), _) => {
            let (start, count) = (vm.convert(index)?, vm.convert(count)?);
            part(this, start, count)
        }
        (None, Some(range)) => part_in(vm, this, range)?,
        (None, None) if index.is_heap() && vm.is_a(index, ClassId::ENUMERATOR) => {
            return vm.call(*this, symbol!("__stepped_slice"), &[index]).map(Some);
        }
        (None, None) => return Ok(at(this, vm.convert(index)?)),
    };
    Ok(found.map(|part| *this.slice(vm, part)))
}

fn fetch(vm: &mut Vm, this: Array, given: Value, default: Option<Value>, block: Block) -> Result {
    if default.is_some() && block.is_given() {
        warn(vm, "block supersedes default value argument")?;
    }
    let index = vm.convert(given)?;
    match (at(this, index), default) {
        (Some(element), _) => Ok(element),
        _ if block.is_given() => block.call(vm, &[given]),
        (None, Some(default)) => Ok(default),
        (None, None) => raise!(
            vm,
            INDEX_ERROR,
            "index {index} outside of array bounds: {}...{}",
            -(this.len() as i64),
            this.len()
        ),
    }
}

fn fetch_values(vm: &mut Vm, this: Array, indexes: Rest, block: Block) -> Result<Array> {
    let values = Array::with_capacity(vm, indexes.len());
    for &index in &*indexes {
        let value = fetch(vm, this, index, None, block)?;
        values.push(vm, value);
    }
    Ok(values)
}

pub(super) fn first(vm: &mut Vm, this: Array, count: Option<i64>) -> Result {
    let Some(count) = count else { return Ok(this.get(0).unwrap_or_default()) };
    Ok(*this.slice(vm, 0..size(vm, count)?.min(this.len())))
}

pub(super) fn last(vm: &mut Vm, this: Array, count: Option<i64>) -> Result {
    let Some(count) = count else { return Ok(at(this, -1).unwrap_or_default()) };
    Ok(*this.slice(vm, this.len().saturating_sub(size(vm, count)?)..this.len()))
}

fn take(vm: &mut Vm, this: Array, count: i64) -> Result {
    if count < 0 {
        raise!(vm, ARGUMENT_ERROR, "attempt to take negative size");
    }
    first(vm, this, Some(count))
}

fn drop(vm: &mut Vm, this: Array, count: i64) -> Result<Array> {
    let Ok(count) = usize::try_from(count) else {
        raise!(vm, ARGUMENT_ERROR, "attempt to drop negative size")
    };
    Ok(this.slice(vm, count.min(this.len())..this.len()))
}

fn values_at(vm: &mut Vm, this: Array, selectors: Rest) -> Result<Array> {
    let values = Array::with_capacity(vm, selectors.len());
    for &selector in &*selectors {
        if let Some(range) = selector.cast::<Range>() {
            let wanted = span(vm, range, this.len())?;
            let length = values.len() + wanted.len();
            values.try_reserve(vm, wanted.len())?;
            values.extend_from(vm, this, wanted.start.min(this.len())..wanted.end.min(this.len()));
            values.resize(vm, length, Value::NIL);
        } else {
            let value = at(this, vm.convert(selector)?);
            values.push(vm, value.unwrap_or_default());
        }
    }
    Ok(values)
}

/// The elements at `positions`, or at the first `count` of them.
fn pick(vm: &mut Vm, this: Array, positions: Array, count: Option<i64>) -> Array {
    let element =
        |position: &Value| position.as_fixnum().and_then(|position| at(this, position)).unwrap_or_default();
    Array::collect(
        vm,
        positions.as_slice(vm).iter().take(count.map_or(usize::MAX, |count| count as usize)).map(element),
    )
}
