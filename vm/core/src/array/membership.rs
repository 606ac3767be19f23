//! Arrays as sets, whose members are told apart by `eql?`.

use superrb_runtime::{Array, ClassId, Hash, Rest, Result, Value, Vm};

/// Among this few members, a search is quicker than hashing.
const SEARCHED: usize = 16;

pub(super) fn install(vm: &mut Vm) {
    vm.builtins(ClassId::ARRAY)
        .method("-", |vm: &mut Vm, this: Array, other: Value| difference(vm, this, &[other]))
        .method("difference", |vm: &mut Vm, this: Array, others: Rest| difference(vm, this, &others))
        .method("&", |vm: &mut Vm, this: Array, other: Value| intersection(vm, this, &[other]))
        .method("intersection", |vm: &mut Vm, this: Array, others: Rest| intersection(vm, this, &others))
        .method("|", |vm: &mut Vm, this: Array, other: Value| union(vm, this, &[other]))
        .method("union", |vm: &mut Vm, this: Array, others: Rest| union(vm, this, &others))
        .method("intersect?", intersects)
        .private("__distinct", |vm: &mut Vm, this: Array| distinct(vm, this, this.len() > 1));
}

/// Values to test others against.
#[derive(Clone, Copy)]
enum Members {
    Listed(Array),
    Hashed(Hash),
}

impl Members {
    /// The elements of `array`, for about this many `tests`.
    fn of(vm: &mut Vm, array: Array, tests: usize) -> Result<Self> {
        if array.len().min(tests) <= SEARCHED {
            return Ok(Self::Listed(array));
        }
        let hash = Hash::with_capacity(vm, array.len());
        array.iter().try_for_each(|element| hash.insert_as_is(vm, element, element).map(drop))?;
        Ok(Self::Hashed(hash))
    }

    fn contain(self, vm: &mut Vm, value: Value) -> Result<bool> {
        match self {
            Self::Hashed(hash) => Ok(hash.get(vm, value)?.is_some()),
            Self::Listed(array) => {
                for member in array.iter() {
                    if vm.eql(value, member)? {
                        return Ok(true);
                    }
                }
                Ok(false)
            }
        }
    }
}

fn filter(
    vm: &mut Vm,
    array: Array,
    mut keep: impl FnMut(&mut Vm, Array, Value) -> Result<bool>,
) -> Result<Array> {
    let kept = Array::new(vm);
    for element in array.iter() {
        if keep(vm, kept, element)? {
            kept.push(vm, element);
        }
    }
    Ok(kept)
}

/// The first of each group of equal elements.
fn distinct(vm: &mut Vm, array: Array, by_hashing: bool) -> Result<Array> {
    if by_hashing {
        let seen = Hash::with_capacity(vm, array.len().min(1 << 16));
        filter(vm, array, |vm, _, element| Ok(seen.insert_as_is(vm, element, element)?.is_none()))
    } else {
        filter(vm, array, |vm, kept, element| Ok(!Members::Listed(kept).contain(vm, element)?))
    }
}

fn difference(vm: &mut Vm, this: Array, others: &[Value]) -> Result<Array> {
    others.iter().try_fold(this.copy(vm), |left, &other| {
        let unwanted = vm.convert(other).and_then(|other| Members::of(vm, other, left.len()))?;
        filter(vm, left, |vm, _, element| Ok(!unwanted.contain(vm, element)?))
    })
}

fn intersection(vm: &mut Vm, this: Array, others: &[Value]) -> Result<Array> {
    others.iter().try_fold(this.copy(vm), |left, &other| {
        let wanted = vm.convert(other).and_then(|other| Members::of(vm, other, left.len()))?;
        let common = filter(vm, left, |vm, _, element| wanted.contain(vm, element))?;
        distinct(vm, common, common.len() > SEARCHED)
    })
}

fn union(vm: &mut Vm, this: Array, others: &[Value]) -> Result<Array> {
    let all = this.copy(vm);
    for &other in others {
        vm.convert(other).and_then(|other| super::append(vm, all, other))?;
    }
    distinct(vm, all, all.len() > SEARCHED)
}

fn intersects(vm: &mut Vm, this: Array, other: Array) -> Result<bool> {
    let members = Members::of(vm, other, this.len())?;
    for element in this.iter() {
        if members.contain(vm, element)? {
            return Ok(true);
        }
    }
    Ok(false)
}
