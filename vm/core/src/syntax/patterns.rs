//! Taking values apart for pattern matching, and saying why no pattern matched.

use superrb_runtime::{Array, Builtins, Hash, OrNil, Result, Symbol, Value, Vm, error, raise, symbol};

pub(super) fn install(core: Builtins) {
    core.method("deconstruct", deconstruct)
        .method("deconstruct_keys", deconstruct_keys)
        .method("slice", slice)
        .method("without_keys", without_keys)
        .method("no_matching_pattern", no_matching_pattern);
}

/// Whether `value` answers `name` with a method of the core library.
fn has_core_method(vm: &Vm, value: Value, name: Symbol) -> bool {
    vm.find_method(value, name).is_some_and(|method| method.is_core())
}

/// The subject as an array, or false. `known` is what an earlier clause got.
fn deconstruct(vm: &mut Vm, _: Value, subject: Value, OrNil(known): OrNil<Value>) -> Result {
    let name = symbol!("deconstruct");
    if let Some(known) = known {
        return Ok(known);
    }
    if subject.is::<Array>() && has_core_method(vm, subject, name) {
        return Ok(subject);
    }
    if !vm.responds_to(subject, name)? {
        return Ok(Value::FALSE);
    }
    let parts = vm.call(subject, name, &[])?;
    if parts.is::<Array>() { Ok(parts) } else { raise!(vm, TYPE_ERROR, "deconstruct must return Array") }
}

/// The subject as a hash, or false.
fn deconstruct_keys(vm: &mut Vm, _: Value, subject: Value, keys: Value) -> Result {
    let name = symbol!("deconstruct_keys");
    if subject.is::<Hash>() && has_core_method(vm, subject, name) {
        return Ok(subject);
    }
    if !vm.responds_to(subject, name)? {
        return Ok(Value::FALSE);
    }
    let keys = keys.cast::<Array>().map_or(keys, |shared| *shared.copy(vm));
    let parts = vm.call(subject, name, &[keys])?;
    if parts.is::<Hash>() { Ok(parts) } else { raise!(vm, TYPE_ERROR, "deconstruct_keys must return Hash") }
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
