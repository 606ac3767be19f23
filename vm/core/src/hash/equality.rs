//! Comparing hashes, whatever the order of their entries.

use superrb_runtime::{ClassId, Hash, Result, Value, Vm, symbol};

use crate::enumerable::structure::{Equality, hash_of_structure};

pub(super) fn install(vm: &mut Vm) {
    vm.builtins(ClassId::HASH)
        .method("==", |vm: &mut Vm, this: Hash, other: Value| same(vm, Equality::Loose, this, other))
        .method("eql?", |vm: &mut Vm, this: Hash, other: Value| same(vm, Equality::Strict, this, other))
        .method("hash", hash)
        .method("<=", |vm: &mut Vm, this: Hash, other: Hash| within(vm, Equality::Loose, this, other))
        .method(">=", |vm: &mut Vm, this: Hash, other: Hash| within(vm, Equality::Loose, other, this))
        .method("<", |vm: &mut Vm, this: Hash, other: Hash| strictly_within(vm, this, other))
        .method(">", |vm: &mut Vm, this: Hash, other: Hash| strictly_within(vm, other, this));
}

/// Whether `outer` has every entry of `inner`.
fn within(vm: &mut Vm, equality: Equality, inner: Hash, outer: Hash) -> Result<bool> {
    if inner.len() > outer.len() {
        return Ok(false);
    }
    for (key, value) in inner.iter() {
        let Some(other) = outer.get(vm, key)? else { return Ok(false) };
        if !equality.holds_for_part(vm, (*inner, *outer), value, other)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn strictly_within(vm: &mut Vm, inner: Hash, outer: Hash) -> Result<bool> {
    Ok(inner.len() < outer.len() && within(vm, Equality::Loose, inner, outer)?)
}

fn same(vm: &mut Vm, equality: Equality, this: Hash, other: Value) -> Result<bool> {
    let Some(other) = other.cast::<Hash>() else {
        return Ok(other.is_heap()
            && vm.responds_to(other, symbol!("to_hash"))?
            && equality.holds(vm, other, *this)?);
    };
    let comparable = this.len() == other.len()
        && (this.is_empty() || this.compares_by_identity() == other.compares_by_identity());
    Ok(this == other || comparable && within(vm, equality, this, other)?)
}

fn hash(vm: &mut Vm, this: Hash) -> Result {
    hash_of_structure(vm, *this, |vm| {
        this.iter().try_fold(this.len() as u64, |sum, (key, value)| {
            Ok(sum.wrapping_add(Vm::combine_hash_codes(vm.hash_code(key)?, vm.hash_code(value)?)))
        })
    })
}
