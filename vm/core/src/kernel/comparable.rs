//! `Comparable#==`, and what the rest of the module, in `ruby/kernel/`, makes of an odd `<=>`.

use superrb_runtime::{ClassId, Result, Value, Vm, raise, sym};

pub(super) fn install(vm: &Vm) {
    vm.builtins(ClassId::COMPARABLE).method("==", equal).private("__sign", sign);
}

/// The sign of `order`, which `this <=> other` gave.
fn sign(vm: &mut Vm, this: Value, order: Value, other: Value) -> Result<i64> {
    if let Some(order) = order.as_fixnum() {
        return Ok(order.signum());
    }
    if order.is_nil() {
        let shown = if other.is_heap() && other.as_float().is_none() {
            vm.class_name_of(other)
        } else {
            vm.inspect(other)?
        };
        raise!(vm, ARGUMENT_ERROR, "comparison of {} with {shown} failed", vm.class_name_of(this));
    }
    if vm.call(order, sym::GREATER, &[0.into()])?.truthy() {
        return Ok(1);
    }
    Ok(-i64::from(vm.call(order, sym::LESS, &[0.into()])?.truthy()))
}

/// The default `<=>` calls `==`, so without the guard the two would recurse.
fn equal(vm: &mut Vm, this: Value, other: Value) -> Result<bool> {
    if this == other {
        return Ok(true);
    }
    match vm.guard_recursion(sym::COMPARE, this, other, |vm| vm.call(this, sym::COMPARE, &[other]))? {
        None | Some(Value::NIL) => Ok(false),
        Some(order) => Ok(sign(vm, this, order, other)? == 0),
    }
}
