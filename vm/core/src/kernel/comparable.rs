//! `Comparable#==`, and what the rest of the module, in `ruby/kernel/`, makes of an odd `<=>`.

use superrb_runtime::{ClassId, Result, Value, Vm, sym};

use crate::enumerable::order::sign;

pub(super) fn install(vm: &Vm) {
    vm.builtins(ClassId::COMPARABLE)
        .method("==", equal)
        .private("__order_sign", |vm: &mut Vm, this: Value, order: Value, other: Value| {
            sign(vm, order, this, other)
        });
}

/// The default `<=>` calls `==`, so without the guard the two would recurse.
fn equal(vm: &mut Vm, this: Value, other: Value) -> Result<bool> {
    if this == other {
        return Ok(true);
    }
    match vm.guard_recursion(sym::COMPARE, this, other, |vm| vm.call(this, sym::COMPARE, &[other]))? {
        None | Some(Value::NIL) => Ok(false),
        Some(order) => Ok(sign(vm, order, this, other)?.is_eq()),
    }
}
