//! The tests that choose a `when` or `rescue` clause.

use superrb_runtime::{Array, Builtins, ClassId, Module, Result, Value, Vm, raise, sym};

pub(super) fn install(core: Builtins) {
    core.method("any_truthy", |_: &mut Vm, _: Value, list: Array| list.iter().any(Value::truthy))
        .method("any_case_equal", |vm: &mut Vm, _: Value, list: Array, subject: Value| {
            any(vm, list, subject, case_equal)
        })
        .method("is_standard_error", |vm: &mut Vm, _: Value, error: Value| {
            vm.is_a(error, ClassId::STANDARD_ERROR)
        })
        .method("rescues", |vm: &mut Vm, _: Value, class: Value, error: Value| rescues(vm, class, error))
        .method("any_rescues", |vm: &mut Vm, _: Value, list: Array, error: Value| {
            any(vm, list, error, rescues)
        });
}

fn any(
    vm: &mut Vm,
    patterns: Array,
    subject: Value,
    test: fn(&mut Vm, Value, Value) -> Result<bool>,
) -> Result<bool> {
    for pattern in patterns.iter() {
        if test(vm, pattern, subject)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn case_equal(vm: &mut Vm, pattern: Value, subject: Value) -> Result<bool> {
    vm.call(pattern, sym::CASE_EQUAL, &[subject]).map(Value::truthy)
}

fn rescues(vm: &mut Vm, class: Value, error: Value) -> Result<bool> {
    if !class.is::<Module>() {
        raise!(vm, TYPE_ERROR, "class or module required for rescue clause");
    }
    case_equal(vm, class, error)
}
