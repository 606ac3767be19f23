//! Ordering two values by `<=>`.

use std::cmp::Ordering;

use superrb_runtime::{Array, ClassId, Result, Str, Value, Vm, raise, sym};

/// The order of two fixnums, two floats or two plain strings.
#[inline(always)]
fn direct_order(vm: &Vm, a: Value, b: Value) -> Option<Ordering> {
    if let (Some(a), Some(b)) = (a.as_fixnum(), b.as_fixnum()) {
        return Some(a.cmp(&b));
    }
    if let (Some(a), Some(b)) = (a.as_float(), b.as_float()) {
        return a.partial_cmp(&b);
    }
    let (a, b) = (plain_string(vm, a)?, b.cast::<Str>()?);
    (a.encoding() == b.encoding()).then(|| a.bytes(vm).cmp(b.bytes(vm)))
}

#[inline(always)]
pub(crate) fn plain_string(vm: &Vm, value: Value) -> Option<Str> {
    value.cast().filter(|_| vm.class_id_of(value) == ClassId::STRING)
}

/// The order of two plain arrays, if the elements that decide it have a direct one.
fn direct_array_order(vm: &Vm, a: Value, b: Value) -> Option<Ordering> {
    let (a, b) = (a.cast::<Array>().filter(|_| vm.class_id_of(a) == ClassId::ARRAY)?, b.cast::<Array>()?);
    let mut orders = a.iter().zip(b.iter()).map(|(a, b)| direct_order(vm, a, b));
    orders.find(|&order| order != Some(Ordering::Equal)).unwrap_or(Some(a.len().cmp(&b.len())))
}

/// What `a <=> b` gives.
#[inline]
pub(crate) fn spaceship(vm: &mut Vm, a: Value, b: Value) -> Result {
    direct_order(vm, a, b)
        .or_else(|| direct_array_order(vm, a, b))
        .map_or_else(|| vm.call(a, sym::COMPARE, &[b]), |order| Ok((order as i32).into()))
}

/// The order of two values, if they have one.
#[inline]
pub(crate) fn try_compare(vm: &mut Vm, a: Value, b: Value) -> Result<Option<Ordering>> {
    spaceship(vm, a, b)?.non_nil().map(|answer| sign(vm, answer, a, b)).transpose()
}

/// The order of two values, or `ArgumentError`.
#[inline]
pub(crate) fn compare(vm: &mut Vm, a: Value, b: Value) -> Result<Ordering> {
    let answer = spaceship(vm, a, b)?;
    sign(vm, answer, a, b)
}

/// The order that `answer` stands for, as the result of comparing `a` with `b`.
#[inline]
pub(crate) fn sign(vm: &mut Vm, answer: Value, a: Value, b: Value) -> Result<Ordering> {
    answer.as_fixnum().map_or_else(|| sign_by_calls(vm, answer, a, b), |n| Ok(n.cmp(&0)))
}

fn sign_by_calls(vm: &mut Vm, answer: Value, a: Value, b: Value) -> Result<Ordering> {
    if answer.is_nil() {
        return comparison_failed(vm, a, b);
    }
    for (operator, order) in [(sym::GREATER, Ordering::Greater), (sym::LESS, Ordering::Less)] {
        if vm.call(answer, operator, &[0.into()])?.truthy() {
            return Ok(order);
        }
    }
    Ok(Ordering::Equal)
}

/// Raises the error for two values that have no order.
pub(crate) fn comparison_failed<T>(vm: &mut Vm, a: Value, b: Value) -> Result<T> {
    let operand = describe_operand(vm, b)?;
    raise!(vm, ARGUMENT_ERROR, "comparison of {} with {operand} failed", vm.class_name_of(a))
}

/// How an error about an operand shows it.
pub(crate) fn describe_operand(vm: &mut Vm, value: Value) -> Result<String> {
    if value.is_heap() && value.as_float().is_none() {
        Ok(vm.class_name_of(value))
    } else {
        vm.inspect(value)
    }
}
