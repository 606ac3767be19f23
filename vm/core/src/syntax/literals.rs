//! Literals with parts that are computed: hashes with `**`, and interpolated symbols and strings.

use superrb_runtime::{Array, Builtins, Hash, OrNil, Result, Str, Value, Vm, symbol};

pub(super) fn install(core: Builtins) {
    core.method("merge_hash", |vm: &mut Vm, _: Value, hash: Hash, other: OrNil<Hash>| merge(vm, hash, other))
        .method("merged_hashes", |vm: &mut Vm, _: Value, hash: Hash, other: OrNil<Hash>| {
            merge(vm, hash.copy(vm), other)
        })
        .method("list_unless_empty", |vm: &mut Vm, _: Value, hash: Hash| {
            Array::collect(vm, (!hash.is_empty()).then_some(hash))
        })
        .method("append_part", |vm: &mut Vm, _: Value, string: Str, part: Value| {
            vm.to_s(part).and_then(|part| string.append(vm, part))
        })
        .method("is_string", |_: &mut Vm, _: Value, value: Value| value.is::<Str>())
        .method("symbol", |vm: &mut Vm, _: Value, name: Str| vm.call(*name, symbol!("to_sym"), &[]));
}

fn merge(vm: &mut Vm, hash: Hash, OrNil(other): OrNil<Hash>) -> Result<Hash> {
    if let Some(first) = other.filter(|other| hash.is_empty() && !other.compares_by_identity()) {
        hash.replace(vm, first);
        return Ok(hash);
    }
    for (key, value) in other.into_iter().flat_map(Hash::iter) {
        hash.insert(vm, key, value)?;
    }
    Ok(hash)
}
