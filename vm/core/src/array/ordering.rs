//! Sorting, extremes and sums, where they need no block. The sort that calls `<=>` or a block is
//! in `ruby/array/sorting.rb`. Both are stable.

use std::cmp::Ordering;

use superrb_runtime::{Array, Block, ClassId, OrNil, Result, Unfrozen, Value, Vm, sym, symbol};

use crate::enumerable::is_unchanged;
use crate::enumerable::order::{compare, plain_string};

pub(super) fn install(vm: &mut Vm) {
    vm.builtins(ClassId::ARRAY)
        .method("min", |vm: &mut Vm, this: Array, count: OrNil<Value>, block: Block| {
            extreme(vm, this, Ordering::Less, count, block)
        })
        .method("max", |vm: &mut Vm, this: Array, count: OrNil<Value>, block: Block| {
            extreme(vm, this, Ordering::Greater, count, block)
        })
        .private("__sort_directly", sort_directly)
        .private("__direct_order", direct_order)
        .private("__direct_sum", direct_sum);
}

fn extreme(vm: &mut Vm, this: Array, wanted: Ordering, OrNil(count): OrNil<Value>, block: Block) -> Result {
    if count.is_some() || block.is_given() {
        let arguments = [(wanted as i32).into(), count.unwrap_or_default()];
        return vm.call_with(*this, symbol!("__extreme"), arguments[..].into(), block);
    }
    let mut elements = this.iter();
    let first = elements.next().unwrap_or_default();
    elements.try_fold(first, |best, element| {
        Ok(if compare(vm, element, best)? == wanted { element } else { best })
    })
}

/// A word whose order is that of `value` among fixnums.
fn fixnum_rank(value: Value) -> Option<i64> {
    value.as_fixnum()
}

/// A word whose order is that of `value` among floats, and fixnums that a float holds exactly.
fn float_rank(value: Value) -> Option<i64> {
    let exact =
        || value.as_fixnum().filter(|n| n.unsigned_abs() < 1 << f64::MANTISSA_DIGITS).map(|n| n as f64);
    // Adding zero makes the two zeros one.
    let bits = (value.as_float().or_else(exact).filter(|x| !x.is_nan())? + 0.0).to_bits() as i64;
    Some(if bits < 0 { bits ^ i64::MAX } else { bits })
}

/// The positions of `keys` in the order of their ranks, if each has one.
fn order_by<Rank: Ord>(vm: &Vm, keys: &[Value], rank: impl Fn(Value) -> Option<Rank>) -> Option<Array> {
    let mut ranked = keys
        .iter()
        .zip(0u32..)
        .map(|(&key, position)| Some((rank(key)?, position)))
        .collect::<Option<Vec<_>>>()?;
    ranked.sort_unstable();
    Some(Array::collect(vm, ranked.into_iter().map(|(_, position)| Value::count(position as usize))))
}

/// The positions of the elements in sorted order, if they are all numbers or all strings.
fn direct_order(vm: &mut Vm, this: Array) -> Option<Array> {
    let keys = this.as_slice(vm);
    if !keys.first().is_none_or(|&key| is_unchanged(vm, key, sym::COMPARE)) {
        return None;
    }
    order_by(vm, keys, fixnum_rank)
        .or_else(|| order_by(vm, keys, float_rank))
        .or_else(|| order_by(vm, keys, |key| plain_string(vm, key).map(|string| string.bytes(vm))))
}

/// Sorts in place if the elements are all fixnums, whose ties cannot be told apart.
fn sort_directly(vm: &mut Vm, Unfrozen(this): Unfrozen<Array>) -> bool {
    let sortable =
        this.iter().all(|element| element.as_fixnum().is_some()) && is_unchanged(vm, 0.into(), sym::COMPARE);
    if sortable {
        this.as_mut_slice(vm).sort_unstable_by_key(|element| element.bits() as i64);
    }
    sortable
}

/// The sum, if there are only fixnums, or only finite floats after any fixnums.
fn direct_sum(vm: &mut Vm, this: Array, initial: Value) -> Option<Value> {
    let mut terms = std::iter::once(initial).chain(this.as_slice(vm).iter().copied()).peekable();
    let mut whole = 0i64;
    while let Some(term) = terms.peek().and_then(|term| term.as_fixnum()) {
        whole = whole.checked_add(term)?;
        terms.next();
    }
    if terms.peek().is_none() {
        return Some(vm.integer(whole));
    }
    let (mut total, mut lost) = (whole as f64, 0.0);
    for term in terms {
        let term = term.as_float().or_else(|| term.as_fixnum().map(|n| n as f64))?;
        let sum = total + term;
        lost += if total.abs() >= term.abs() { total - sum + term } else { term - sum + total };
        total = sum;
    }
    total.is_finite().then(|| vm.float(total + lost))
}
