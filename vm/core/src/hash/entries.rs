//! Reading and changing a hash's entries.

use superrb_runtime::{
    Array, BigInt, Block, ClassId, Hash, Rest, Result, Unfrozen, Value, Vm, error, symbol,
};

use super::{blank, copy_as};
use crate::enumerable::dig;
use crate::warning::warn;

pub(super) fn install(vm: &mut Vm) {
    vm.builtins(ClassId::HASH)
        .method("length size", |_: &mut Vm, this: Hash| Value::count(this.len()))
        .method("empty?", |_: &mut Vm, this: Hash| this.is_empty())
        .method("key? has_key? include? member?", |vm: &mut Vm, this: Hash, key: Value| {
            Ok(this.get(vm, key)?.is_some())
        })
        .method("value? has_value?", |vm: &mut Vm, this: Hash, value: Value| {
            Ok(key_of(vm, this, value)?.is_some())
        })
        .method("key", key_of)
        .method("fetch", fetch)
        .method("fetch_values", |vm: &mut Vm, this: Hash, keys: Rest, block: Block| {
            gather(vm, &keys, |vm, key| fetch(vm, this, key, None, block))
        })
        .method("values_at", |vm: &mut Vm, this: Hash, keys: Rest| {
            gather(vm, &keys, |vm, key| get_or_default(vm, this, key))
        })
        .method("dig", |vm: &mut Vm, this: Hash, key: Value, keys: Rest| {
            get_or_default(vm, this, key).and_then(|value| dig(vm, value, &keys))
        })
        .method("assoc", assoc)
        .method("rassoc", |vm: &mut Vm, this: Hash, value: Value| {
            Ok(entry_with(vm, this, value)?.map(|entry| pair(vm, entry)))
        })
        .method("keys", |vm: &mut Vm, this: Hash| list(vm, this, |_, (key, _)| key))
        .method("values", |vm: &mut Vm, this: Hash| list(vm, this, |_, (_, value)| value))
        .method("to_a", |vm: &mut Vm, this: Hash| list(vm, this, |vm, entry| *pair(vm, entry)))
        .method("flatten", flatten)
        .method("invert", invert)
        .method("slice", slice)
        .method("except", except)
        .method("compact", |vm: &mut Vm, this: Hash| without_nil(copy_as(vm, this, vm.class(ClassId::HASH))))
        .method("compact!", compact_in_place)
        .method("[]= store", store)
        .method("delete", delete)
        .method("shift", shift)
        .method("clear", clear)
        .method("merge", merge)
        .method("merge! update", update)
        .private("__add_members", add_members)
        .private("__take_values", take_values)
        .private("__increment", increment)
        .private("__increment_each", |vm: &mut Vm, this: Hash, keys: Array| {
            keys.iter().try_for_each(|key| increment(vm, this, key))
        })
        .private("__store", store)
        .private("__delete", delete);
}

fn pair(vm: &Vm, (key, value): (Value, Value)) -> Array {
    Array::from_slice(vm, &[key, value])
}

fn list(vm: &mut Vm, hash: Hash, element: impl Fn(&Vm, (Value, Value)) -> Value) -> Array {
    let list = Array::with_capacity(vm, hash.len());
    hash.iter().for_each(|entry| list.push(vm, element(vm, entry)));
    list
}

fn gather(vm: &mut Vm, keys: &[Value], value_of: impl Fn(&mut Vm, Value) -> Result) -> Result<Array> {
    let values = Array::with_capacity(vm, keys.len());
    keys.iter().try_for_each(|&key| value_of(vm, key).map(|value| values.push(vm, value)))?;
    Ok(values)
}

fn get_or_default(vm: &mut Vm, hash: Hash, key: Value) -> Result {
    hash.get(vm, key)?.map_or_else(|| vm.call(*hash, symbol!("default"), &[key]), Ok)
}

fn entry_with(vm: &mut Vm, hash: Hash, wanted: Value) -> Result<Option<(Value, Value)>> {
    for (key, value) in hash.iter() {
        if vm.equal(value, wanted)? {
            return Ok(Some((key, value)));
        }
    }
    Ok(None)
}

fn key_of(vm: &mut Vm, this: Hash, value: Value) -> Result<Option<Value>> {
    Ok(entry_with(vm, this, value)?.map(|(key, _)| key))
}

fn fetch(vm: &mut Vm, this: Hash, key: Value, default: Option<Value>, block: Block) -> Result {
    if default.is_some() && block.is_given() {
        warn(vm, "block supersedes default value argument")?;
    }
    match (this.get(vm, key)?, default) {
        (Some(value), _) => Ok(value),
        _ if block.is_given() => block.call(vm, &[key]),
        (None, Some(default)) => Ok(default),
        (None, None) => {
            let shown = vm.inspect(key).unwrap_or_else(|_| vm.default_to_s(key));
            Err(error!(vm, KEY_ERROR, "key not found: {shown}").with(vm, symbol!("__receiver"), this).with(
                vm,
                symbol!("__key"),
                key,
            ))
        }
    }
}

fn assoc(vm: &mut Vm, this: Hash, wanted: Value) -> Result<Option<Array>> {
    if let Some((_, key, value)) =
        this.position_of(vm, wanted)?.and_then(|position| this.entry_from(position))
    {
        return Ok(Some(pair(vm, (key, value))));
    }
    for (key, value) in this.iter() {
        if vm.equal(wanted, key)? {
            return Ok(Some(pair(vm, (key, value))));
        }
    }
    Ok(None)
}

fn flatten(vm: &mut Vm, this: Hash, depth: Option<i64>) -> Result {
    let pairs = list(vm, this, |vm, entry| *pair(vm, entry));
    vm.call(*pairs, symbol!("flatten"), &[vm.integer(depth.unwrap_or(1))])
}

fn invert(vm: &mut Vm, this: Hash) -> Result<Hash> {
    let inverse = Hash::with_capacity(vm, this.len());
    this.iter().try_for_each(|(key, value)| inverse.insert(vm, value, key).map(drop))?;
    Ok(inverse)
}

fn slice(vm: &mut Vm, this: Hash, keys: Rest) -> Result<Hash> {
    let slice = blank(vm, this)?;
    for &key in &*keys {
        if let Some(value) = this.get(vm, key)? {
            slice.insert(vm, key, value)?;
        }
    }
    Ok(slice)
}

fn except(vm: &mut Vm, this: Hash, keys: Rest) -> Result<Hash> {
    let rest = this.copy(vm);
    keys.iter().try_for_each(|&key| rest.remove(vm, key).map(drop))?;
    Ok(rest)
}

fn without_nil(hash: Hash) -> Hash {
    let mut next = 0;
    while let Some((position, _, value)) = hash.entry_from(next) {
        if value.is_nil() {
            hash.remove_at(position);
        }
        next = position + 1;
    }
    hash
}

fn compact_in_place(_: &mut Vm, Unfrozen(this): Unfrozen<Hash>) -> Option<Hash> {
    (this.len() != without_nil(this).len()).then_some(this)
}

fn store(vm: &mut Vm, Unfrozen(this): Unfrozen<Hash>, key: Value, value: Value) -> Result {
    this.insert(vm, key, value).map(|_| value)
}

/// Gives the entries these `values`, in order.
fn take_values(vm: &mut Vm, this: Hash, values: Array) -> Hash {
    let mut next = 0;
    for value in values.iter() {
        let Some((position, ..)) = this.entry_from(next) else { break };
        this.set_at(vm, position, value);
        next = position + 1;
    }
    this
}

/// Counts `key` once more, as `tally` does.
fn increment(vm: &mut Vm, this: Hash, key: Value) -> Result<()> {
    let Some((position, _, count)) =
        this.position_of(vm, key)?.and_then(|position| this.entry_from(position))
    else {
        return this.insert(vm, key, 1.into()).map(drop);
    };
    let count = match count.as_fixnum() {
        Some(count) => vm.integer(count + 1),
        None => vm.big_integer(vm.expect_type::<BigInt>(count, "Integer")?.get(vm) + 1),
    };
    this.set_at(vm, position, count);
    Ok(())
}

/// Maps each of `members` to true, as a set does.
fn add_members(vm: &mut Vm, this: Hash, members: Array) -> Result<()> {
    members.iter().try_for_each(|member| this.insert(vm, member, Value::TRUE).map(drop))
}

fn delete(vm: &mut Vm, Unfrozen(this): Unfrozen<Hash>, key: Value, block: Block) -> Result {
    match this.remove(vm, key)? {
        None if block.is_given() => block.call(vm, &[key]),
        removed => Ok(removed.unwrap_or_default()),
    }
}

fn shift(vm: &mut Vm, Unfrozen(this): Unfrozen<Hash>) -> Option<Array> {
    this.entry_from(0).map(|(position, key, _)| pair(vm, (key, this.remove_at(position))))
}

fn clear(vm: &mut Vm, Unfrozen(this): Unfrozen<Hash>) -> Hash {
    this.clear(vm);
    this
}

fn merge(vm: &mut Vm, this: Hash, others: Rest, block: Block) -> Result<Hash> {
    let merged = copy_as(vm, this, vm.real_class_of(*this));
    vm.ivars(*this).into_iter().for_each(|(name, value)| vm.init_ivar(*merged, name, value));
    update(vm, Unfrozen(merged), others, block)
}

fn update(vm: &mut Vm, Unfrozen(this): Unfrozen<Hash>, others: Rest, block: Block) -> Result<Hash> {
    for &other in &*others {
        for (key, mut value) in vm.convert::<Hash>(other)?.iter() {
            if block.is_given()
                && let Some(old) = this.get(vm, key)?
            {
                value = block.call(vm, &[key, old, value])?;
                vm.check_frozen(*this)?;
            }
            this.insert(vm, key, value)?;
        }
    }
    Ok(this)
}
