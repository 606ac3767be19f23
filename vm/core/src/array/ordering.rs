//! Sorting, which is stable, and extremes and sums where they need no block.

use std::cmp::Ordering;

use superrb_runtime::{Array, Block, ClassId, IntoValue, OrNil, Result, Unfrozen, Value, Vm, sym, symbol};

use crate::enumerable::is_unchanged;
use crate::enumerable::order::{compare, plain_string, sign, spaceship};

pub(super) fn install(vm: &mut Vm) {
    vm.builtins(ClassId::ARRAY)
        .method("min", |vm: &mut Vm, this: Array, count: OrNil<Value>, block: Block| {
            extreme(vm, this, Ordering::Less, count, block)
        })
        .method("max", |vm: &mut Vm, this: Array, count: OrNil<Value>, block: Block| {
            extreme(vm, this, Ordering::Greater, count, block)
        })
        .private("__sort_fixnums", sort_fixnums)
        .private("__arrange_by", arrange_by)
        .private("__direct_sum", direct_sum);
}

/// Past the first it has no branch, so that it is vectorised.
fn are_fixnums(values: &[Value]) -> bool {
    values.first().is_none_or(|first| first.as_fixnum().is_some())
        && values.iter().fold(true, |all, value| all & value.as_fixnum().is_some())
}

fn extreme(vm: &mut Vm, this: Array, wanted: Ordering, OrNil(count): OrNil<Value>, block: Block) -> Result {
    if count.is_some() || block.is_given() {
        let arguments = [(wanted as i32).into(), count.unwrap_or_default()];
        return vm.call_with(*this, symbol!("__extreme"), arguments[..].into(), block);
    }
    if are_fixnums(this.as_slice(vm)) {
        let words = this.as_slice(vm).iter().map(|element| element.bits() as i64);
        let best = if wanted.is_lt() { words.min() } else { words.max() };
        return Ok(best.and_then(|word| Value::try_fixnum(word >> 1)).unwrap_or_default());
    }
    let mut elements = this.iter();
    let first = elements.next().unwrap_or_default();
    elements.try_fold(first, |best, element| {
        Ok(if compare(vm, element, best)? == wanted { element } else { best })
    })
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
fn order_by<Rank: Ord>(keys: &[Value], rank: impl Fn(Value) -> Option<Rank>) -> Option<Vec<u32>> {
    let mut ranked = keys
        .iter()
        .zip(0u32..)
        .map(|(&key, position)| Some((rank(key)?, position)))
        .collect::<Option<Vec<_>>>()?;
    ranked.sort_unstable();
    Some(ranked.into_iter().map(|(_, position)| position).collect())
}

/// The positions of `keys` in sorted order, if they are all numbers or all strings.
fn direct_order(vm: &Vm, keys: &[Value]) -> Option<Vec<u32>> {
    if !keys.first().is_none_or(|&key| is_unchanged(vm, key, sym::COMPARE)) {
        return None;
    }
    order_by(keys, Value::as_fixnum)
        .or_else(|| order_by(keys, float_rank))
        .or_else(|| order_by(keys, |key| plain_string(vm, key).map(|string| string.bytes(vm))))
}

/// A merge sort that ends, and loses nothing, whatever `follows` answers. `spare` is scratch space.
fn merge_sort(
    items: &mut [u32],
    spare: &mut Vec<u32>,
    follows: &mut impl FnMut(u32, u32) -> Result<bool>,
) -> Result<()> {
    if items.len() < 2 {
        return Ok(());
    }
    let mut right = items.len() / 2;
    merge_sort(&mut items[..right], spare, follows)?;
    merge_sort(&mut items[right..], spare, follows)?;
    spare.clear();
    spare.extend_from_slice(&items[..right]);
    let mut next = 0;
    for &left in spare.iter() {
        while right < items.len() && follows(left, items[right])? {
            items[next] = items[right];
            (next, right) = (next + 1, right + 1);
        }
        items[next] = left;
        next += 1;
    }
    Ok(())
}

/// A new array of the elements, in the order of the `keys` at their positions. The block, if there is
/// one, compares keys.
fn arrange_by(vm: &mut Vm, this: Array, keys: Array, block: Block) -> Result<Array> {
    let at = |array: Array, position: u32| array.get(position as usize).unwrap_or_default();
    let direct = if block.is_given() { None } else { direct_order(vm, keys.as_slice(vm)) };
    let order = direct.map_or_else(
        || {
            let mut order: Vec<u32> = (0..keys.len() as u32).collect();
            let mut follows = |a, b| {
                let (a, b) = (at(keys, a), at(keys, b));
                let answer = if block.is_given() { block.call(vm, &[a, b])? } else { spaceship(vm, a, b)? };
                sign(vm, answer, a, b).map(Ordering::is_gt)
            };
            merge_sort(&mut order, &mut Vec::new(), &mut follows).map(|()| order)
        },
        Ok,
    )?;
    Ok(Array::collect(vm, order.into_iter().map(|position| at(this, position))))
}

/// Sorts in place if the elements are all fixnums, whose ties cannot be told apart.
fn sort_fixnums(vm: &mut Vm, Unfrozen(this): Unfrozen<Array>) -> bool {
    let sortable = are_fixnums(this.as_slice(vm)) && is_unchanged(vm, 0.into(), sym::COMPARE);
    if sortable {
        this.as_mut_slice(vm).sort_unstable_by_key(|element| element.bits() as i64);
    }
    sortable
}

/// The sum, if there are only fixnums, or only finite floats after any fixnums.
fn direct_sum(vm: &mut Vm, this: Array, initial: Value) -> Option<Value> {
    if let Some(initial) = initial.as_fixnum()
        && are_fixnums(this.as_slice(vm))
    {
        // Summed apart, the halves of the words cannot overflow.
        let halves = |(high, low): (i64, i64), term: &Value| {
            (high + (term.bits() as i64 >> 32), low + i64::from(term.bits() as u32 >> 1))
        };
        let (high, low) = this.as_slice(vm).iter().fold((0, 0), halves);
        return Some(((i128::from(high) << 31) + i128::from(low) + i128::from(initial)).into_value(vm));
    }
    let mut terms = std::iter::once(initial).chain(this.as_slice(vm).iter().copied()).peekable();
    let mut whole = 0i64;
    while let Some(term) = terms.peek().and_then(|term| term.as_fixnum()) {
        whole = whole.checked_add(term)?;
        terms.next();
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
