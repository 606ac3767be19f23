//! Comparing arrays, and searching one for an equal element.

use superrb_runtime::{Array, ClassId, Result, Value, Vm, sym, symbol};

use crate::enumerable::order::spaceship;
use crate::enumerable::structure::{Equality, hash_of_parts, is_leaf};
use crate::enumerable::try_array;

pub(super) fn install(vm: &mut Vm) {
    vm.builtins(ClassId::ARRAY)
        .method("==", equal)
        .method("eql?", |vm: &mut Vm, this: Array, other: Value| {
            other.cast().map_or(Ok(false), |other| same(vm, Equality::Strict, this, other))
        })
        .method("hash", |vm: &mut Vm, this: Array| hash_of_parts(vm, *this, Array::HASH_SEED, || this.iter()))
        .method("<=>", compare)
        .method("include?", |vm: &mut Vm, this: Array, wanted: Value| {
            Ok(position_of(vm, this, wanted)?.is_some())
        })
        .method("assoc", |vm: &mut Vm, this: Array, key: Value| row_with(vm, this, 0, key))
        .method("rassoc", |vm: &mut Vm, this: Array, value: Value| row_with(vm, this, 1, value))
        .private("__position_of", position_of)
        .private("__last_position_of", last_position_of)
        .private("__count", count);
}

fn same(vm: &mut Vm, equality: Equality, this: Array, other: Array) -> Result<bool> {
    Ok(this == other
        || this.len() == other.len()
            && equality.holds_for_parts(vm, (*this, *other), this.iter().zip(other.iter()))?)
}

fn equal(vm: &mut Vm, this: Array, other: Value) -> Result<bool> {
    match other.cast() {
        Some(other) => same(vm, Equality::Loose, this, other),
        None => Ok(other.is_heap() && vm.responds_to(other, symbol!("to_ary"))? && vm.equal(other, *this)?),
    }
}

fn compare(vm: &mut Vm, this: Array, other: Value) -> Result {
    let Some(other) = try_array(vm, other)? else { return Ok(Value::NIL) };
    let tie = Value::from(0);
    if this == other {
        return Ok(tie);
    }
    for (a, b) in this.iter().zip(other.iter()) {
        let answer = if is_leaf(vm, a) {
            spaceship(vm, a, b)?
        } else {
            vm.guard_recursion(sym::COMPARE, *this, *other, |vm| spaceship(vm, a, b))?.unwrap_or(tie)
        };
        if answer != tie {
            return Ok(answer);
        }
    }
    Ok((this.len().cmp(&other.len()) as i32).into())
}

fn position_of(vm: &mut Vm, this: Array, wanted: Value) -> Result<Option<usize>> {
    for (position, element) in this.iter().enumerate() {
        if vm.equal(element, wanted)? {
            return Ok(Some(position));
        }
    }
    Ok(None)
}

fn last_position_of(vm: &mut Vm, this: Array, wanted: Value) -> Result<Option<usize>> {
    for position in (0..this.len()).rev() {
        if let Some(element) = this.get(position)
            && vm.equal(element, wanted)?
        {
            return Ok(Some(position));
        }
    }
    Ok(None)
}

fn count(vm: &mut Vm, this: Array, wanted: Value) -> Result<usize> {
    this.iter().try_fold(0, |count, element| Ok(count + usize::from(vm.equal(element, wanted)?)))
}

/// The first element that is an array with `wanted` in `column`.
fn row_with(vm: &mut Vm, this: Array, column: usize, wanted: Value) -> Result<Option<Array>> {
    for element in this.iter() {
        if let Some(row) = try_array(vm, element)?
            && let Some(cell) = row.get(column)
            && vm.equal(cell, wanted)?
        {
            return Ok(Some(row));
        }
    }
    Ok(None)
}
