//! Taking values apart for pattern matching, and saying why no pattern matched.

use superrb_runtime::{
    Array, Block, Builtins, Handle, Hash, Method, OrNil, Result, Symbol, Value, Vm, error, raise, symbol,
};

use crate::module::refinements;

pub(super) fn install(core: Builtins) {
    core.method("deconstruct", deconstruct)
        .method("deconstruct_keys", deconstruct_keys)
        .method("slice", slice)
        .method("without_keys", without_keys)
        .method("no_matching_pattern", no_matching_pattern);
}

/// What the subject's method `name` gives, if it has one. A `T` is its own answer unless the program
/// has redefined or refined the method.
fn parts<T: Handle>(vm: &mut Vm, subject: Value, name: Symbol, keys: Option<Value>) -> Result<Option<Value>> {
    let refined = refinements::seen_by_caller(vm, vm.class_of(subject), name);
    let method = refined.or_else(|| vm.find_method(subject, name));
    if subject.is::<T>() && method.is_some_and(Method::is_core) {
        return Ok(Some(subject));
    }
    let keys = keys.map(|keys| keys.cast::<Array>().map_or(keys, |shared| *shared.copy(vm)));
    match refined {
        Some(method) => vm.call_method(subject, method, keys.as_slice().into(), Block::NONE).map(Some),
        None if vm.responds_to(subject, name)? => vm.call(subject, name, keys.as_slice()).map(Some),
        None => Ok(None),
    }
}

/// The subject as an array, or false. `known` is what an earlier clause got.
fn deconstruct(vm: &mut Vm, _: Value, subject: Value, OrNil(known): OrNil<Value>) -> Result {
    if let Some(known) = known {
        return Ok(known);
    }
    match parts::<Array>(vm, subject, symbol!("deconstruct"), None)? {
        Some(other) if !other.is::<Array>() => raise!(vm, TYPE_ERROR, "deconstruct must return Array"),
        found => Ok(found.unwrap_or(Value::FALSE)),
    }
}

/// The subject as a hash, or false.
fn deconstruct_keys(vm: &mut Vm, _: Value, subject: Value, keys: Value) -> Result {
    match parts::<Hash>(vm, subject, symbol!("deconstruct_keys"), Some(keys))? {
        Some(other) if !other.is::<Hash>() => raise!(vm, TYPE_ERROR, "deconstruct_keys must return Hash"),
        found => Ok(found.unwrap_or(Value::FALSE)),
    }
}

/// The elements from `start` up to `end`. An earlier part of the pattern may have shortened the array.
fn slice(vm: &mut Vm, _: Value, array: Array, start: i64, end: i64) -> Array {
    let end = end.clamp(0, array.len() as i64);
    array.slice(vm, start.clamp(0, end) as usize..end as usize)
}

fn without_keys(vm: &mut Vm, _: Value, hash: Hash, keys: Array) -> Result<Hash> {
    let others = hash.copy(vm);
    keys.iter().try_for_each(|key| others.remove(vm, key).map(drop))?;
    Ok(others)
}

/// Raises. A lone pattern gives a `reason`: the kind of test that failed, then what it compared.
fn no_matching_pattern(vm: &mut Vm, _: Value, subject: Value, OrNil(reason): OrNil<Array>) -> Result {
    let shown = vm.inspect(subject)?;
    let Some(reason) = reason else { raise!(vm, NO_MATCHING_PATTERN_ERROR, "{shown}") };
    let [kind, first, second] = [0, 1, 2].map(|index| reason.get(index).unwrap_or_default());
    let (a, b) = (vm.inspect(first)?, vm.inspect(second)?);
    let length = first.cast().map_or(0, Array::len);
    let explanation = match kind.as_symbol().map_or(&b""[..], Symbol::bytes) {
        b"key" => {
            let error = error!(vm, NO_MATCHING_PATTERN_KEY_ERROR, "{shown}: key not found: {b}");
            return Err(error.with(vm, symbol!("__key"), second).with(vm, symbol!("__matchee"), first));
        }
        b"case_equal" => format!("{a} === {b} does not return true"),
        b"deconstruct" => format!("{a} does not respond to #deconstruct"),
        b"deconstruct_keys" => format!("{a} does not respond to #deconstruct_keys"),
        b"length" => format!("{a} length mismatch (given {length}, expected {b})"),
        b"minimum_length" => format!("{a} length mismatch (given {length}, expected {b}+)"),
        b"find" => format!("{a} does not match to find pattern"),
        b"empty" => format!("{a} is not empty"),
        b"rest" => format!("rest of {a} is not empty"),
        _ => "guard clause does not return true".into(),
    };
    raise!(vm, NO_MATCHING_PATTERN_ERROR, "{shown}: {explanation}")
}
