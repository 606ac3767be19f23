//! `String()`, `Array()` and `Hash()`.

use superrb_runtime::{Array, ClassId, Hash, Result, Str, Value, Vm, raise, sym, symbol};

pub(super) fn install(vm: &Vm) {
    vm.builtins(ClassId::KERNEL).function("String", string).function("Array", array).function("Hash", hash);
}

fn string(vm: &mut Vm, _: Value, value: Value) -> Result<Str> {
    vm.try_string(value)?.map_or_else(|| vm.coerce(value, "String", sym::TO_S), Ok)
}

fn array(vm: &mut Vm, _: Value, value: Value) -> Result<Array> {
    if let Some(array) = vm.try_array(value)? {
        return Ok(array);
    }
    Ok(vm.try_coerce(value, "Array", symbol!("to_a"))?.unwrap_or_else(|| Array::from_slice(vm, &[value])))
}

fn hash(vm: &mut Vm, _: Value, value: Value) -> Result<Hash> {
    match vm.try_hash(value)? {
        Some(hash) => Ok(hash),
        None if value.is_nil() || value.cast().is_some_and(Array::is_empty) => Ok(Hash::new(vm)),
        None => raise!(vm, TYPE_ERROR, "can't convert {} into Hash", vm.class_name_of(value)),
    }
}
