//! Rearranging an array: reversing, rotating, flattening, transposing, shuffling and sampling.

use std::collections::{HashMap, HashSet};

use superrb_runtime::{Array, ClassId, Keywords, OrNil, Result, Unfrozen, Value, Vm, raise};

use super::replace;
use crate::enumerable::try_array;
use crate::random::{below, shuffle_directly};

pub(super) fn install(vm: &mut Vm) {
    vm.builtins(ClassId::ARRAY)
        .method("reverse", |vm: &mut Vm, this: Array| {
            Array::collect(vm, this.as_slice(vm).iter().rev().copied())
        })
        .method("reverse!", reverse)
        .method("rotate", |vm: &mut Vm, this: Array, count: Option<i64>| {
            rotate(vm, duplicate(vm, this), count)
        })
        .method("rotate!", rotate)
        .method("flatten", |vm: &mut Vm, this: Array, depth: OrNil<i64>| {
            Ok(flatten(vm, this, depth)?.unwrap_or_else(|| this.copy(vm)))
        })
        .method("flatten!", flatten_in_place)
        .method("transpose", transpose)
        .method("shuffle", |vm: &mut Vm, this: Array, options: Keywords| {
            shuffle(vm, duplicate(vm, this), options)
        })
        .method("shuffle!", shuffle)
        .method("sample", sample)
        .private("__permute", permute);
}

/// A copy that is about to change, and so shares nothing.
fn duplicate(vm: &Vm, array: Array) -> Unfrozen<Array> {
    Unfrozen(Array::from_slice(vm, array.as_slice(vm)))
}

fn reverse(vm: &mut Vm, Unfrozen(this): Unfrozen<Array>) -> Array {
    this.as_mut_slice(vm).reverse();
    this
}

fn rotate(vm: &mut Vm, Unfrozen(this): Unfrozen<Array>, count: Option<i64>) -> Array {
    if let Some(count) = count.unwrap_or(1).checked_rem_euclid(this.len() as i64) {
        this.as_mut_slice(vm).rotate_left(count as usize);
    }
    this
}

/// Rearranges distinct positions so that the first `size` are the next permutation in dictionary
/// order, and the rest ascend. False if there is none.
fn permute(vm: &mut Vm, Unfrozen(this): Unfrozen<Array>, size: i64) -> bool {
    let positions = this.as_mut_slice(vm);
    positions.get_mut(size as usize..).unwrap_or_default().reverse();
    let Some(pivot) = positions.windows(2).rposition(|pair| pair[0].bits() < pair[1].bits()) else {
        return false;
    };
    let greater =
        positions[pivot + 1..].partition_point(|position| position.bits() > positions[pivot].bits());
    positions.swap(pivot, pivot + greater);
    positions[pivot + 1..].reverse();
    true
}

/// The flattened elements, or `None` if none was an array.
fn flatten(vm: &mut Vm, this: Array, OrNil(depth): OrNil<i64>) -> Result<Option<Array>> {
    /// Nesting this deep is checked for a cycle, which would go on deepening.
    const SUSPICIOUS_DEPTH: usize = 64;
    let limit = depth.and_then(|depth| usize::try_from(depth).ok());
    let (flat, outer_arrays) = (Array::with_capacity(vm, this.len()), Array::new(vm));
    let (mut outer_positions, mut changed, mut next_check) = (Vec::new(), false, SUSPICIOUS_DEPTH);
    let (mut array, mut position) = (this, 0);
    loop {
        let Some(element) = array.get(position) else {
            let Some(outer) = outer_arrays.pop(vm).and_then(Value::cast).zip(outer_positions.pop()) else {
                break;
            };
            (array, position) = outer;
            continue;
        };
        position += 1;
        let nested = if limit == Some(outer_arrays.len()) { None } else { try_array(vm, element)? };
        let Some(nested) = nested else {
            flat.push(vm, element);
            continue;
        };
        outer_arrays.push(vm, array);
        outer_positions.push(position);
        (array, position, changed) = (nested, 0, true);
        if limit.is_none() && outer_arrays.len() == next_check {
            if outer_arrays.iter().collect::<HashSet<_>>().len() < next_check {
                raise!(vm, ARGUMENT_ERROR, "tried to flatten recursive array");
            }
            next_check *= 2;
        }
    }
    Ok(changed.then_some(flat))
}

fn flatten_in_place(vm: &mut Vm, this: Unfrozen<Array>, depth: OrNil<i64>) -> Result<Option<Array>> {
    flatten(vm, this.0, depth)?.map(|flat| replace(vm, this, flat)).transpose()
}

fn transpose(vm: &mut Vm, this: Array) -> Result<Array> {
    let mut columns = None;
    for row in this.iter() {
        let row: Array = vm.convert(row)?;
        let columns = *columns.get_or_insert_with(|| {
            Array::collect(vm, row.iter().map(|_| Array::with_capacity(vm, this.len())))
        });
        if row.len() != columns.len() {
            raise!(vm, INDEX_ERROR, "element size differs ({} should be {})", row.len(), columns.len());
        }
        for (column, cell) in columns.iter().filter_map(Value::cast::<Array>).zip(row.iter()) {
            column.push(vm, cell);
        }
    }
    Ok(columns.unwrap_or_else(|| Array::new(vm)))
}

fn shuffle(vm: &mut Vm, Unfrozen(this): Unfrozen<Array>, options: Keywords) -> Result<Array> {
    let [generator] = options.only(vm, ["random"])?;
    if shuffle_directly(vm, generator, this) {
        return Ok(this);
    }
    let length = this.len();
    for last in (1..length).rev() {
        let chosen = below(vm, generator, last + 1)?;
        if this.len() != length {
            raise!(vm, RUNTIME_ERROR, "modified during shuffle");
        }
        this.as_mut_slice(vm).swap(last, chosen);
    }
    Ok(this)
}

/// The two ways of drawing, and the count between them, are those that give CRuby's results for a seed.
fn sample(vm: &mut Vm, this: Array, count: Option<i64>, options: Keywords) -> Result {
    const FEW: usize = 10;
    let [generator] = options.only(vm, ["random"])?;
    let length = this.len();
    let Some(count) = count else {
        let chosen = if length > 1 { below(vm, generator, length)? } else { 0 };
        return Ok(this.get(chosen).unwrap_or_default());
    };
    let Ok(count) = usize::try_from(count) else { raise!(vm, ARGUMENT_ERROR, "negative sample number") };
    let draws = (0..count.min(length))
        .map(|drawn| below(vm, generator, length - drawn))
        .collect::<Result<Vec<_>>>()?;
    let positions = if draws.len() <= FEW { skipping_taken(&draws) } else { swapping_taken(&draws) };
    Ok(*Array::collect(vm, positions.into_iter().filter_map(|position| this.get(position))))
}

/// Each draw counts among the positions that are not yet taken.
fn skipping_taken(draws: &[usize]) -> Vec<usize> {
    let mut taken = Vec::new();
    let take = |&draw: &usize| {
        let position =
            taken.iter().fold(draw, |position, &earlier| position + usize::from(earlier <= position));
        taken.insert(taken.partition_point(|&earlier| earlier < position), position);
        position
    };
    draws.iter().map(take).collect()
}

/// The start of a shuffle of all positions, which stores only those that have moved.
fn swapping_taken(draws: &[usize]) -> Vec<usize> {
    let mut moved = HashMap::new();
    let take = |(front, &draw): (usize, &usize)| {
        let displaced = moved.get(&front).copied().unwrap_or(front);
        moved.insert(front + draw, displaced).unwrap_or(front + draw)
    };
    draws.iter().enumerate().map(take).collect()
}
