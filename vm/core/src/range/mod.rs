//! `Range`: its ends, comparing with them, and ranges as positions. Iteration is in `ruby/range`.

mod positions;

use std::cmp::Ordering;

pub(crate) use positions::{bounds, span};
use superrb_runtime::{Array, ClassId, Range, Result, Str, Unfrozen, Value, Vm, raise, symbol};

use crate::enumerable::order::try_compare;
use crate::enumerable::reserved;
use crate::enumerable::structure::{Equality, hash_of_parts};

pub(crate) fn install(vm: &mut Vm) {
    vm.builtins(ClassId::RANGE)
        .include(ClassId::ENUMERABLE)
        .allocator(|vm, class| *Range::allocate(vm, class))
        .private("initialize", initialize)
        .private("initialize_copy", initialize_copy)
        .method("begin", |_: &mut Vm, this: Range| this.first())
        .method("end", |_: &mut Vm, this: Range| this.last())
        .method("exclude_end?", |_: &mut Vm, this: Range| this.is_exclusive())
        .method("==", |vm: &mut Vm, this: Range, other: Value| same(vm, Equality::Loose, this, other))
        .method("eql?", |vm: &mut Vm, this: Range, other: Value| same(vm, Equality::Strict, this, other))
        .method("hash", hash)
        .method("===", covers_value)
        .method("cover?", covers)
        .method("include? member?", includes)
        .method("to_s", |vm: &mut Vm, this: Range| show(vm, this, |vm, end| vm.to_s(end)))
        .method("inspect", inspect)
        .private("__begin", |_: &mut Vm, this: Range| this.first())
        .private("__end", |_: &mut Vm, this: Range| this.last())
        .private("__exclusive?", |_: &mut Vm, this: Range| this.is_exclusive())
        .private("__fixnum_stop", |_: &mut Vm, this: Range| fixnums(this).map(|fixnums| fixnums.end))
        .private("__fixnum_array", fixnum_array)
        .private("__float_rank", |_: &mut Vm, _: Range, x: f64| {
            x.abs().to_bits() as i64 * if x < 0.0 { -1 } else { 1 }
        })
        .private("__ranked_float", |_: &mut Vm, _: Range, rank: i64| {
            f64::from_bits(rank.unsigned_abs()).copysign(rank as f64)
        })
        .private("__order", |vm: &mut Vm, _: Range, a: Value, b: Value| try_compare(vm, a, b));
}

/// The elements, if both ends are fixnums.
#[inline]
fn fixnums(range: Range) -> Option<std::ops::Range<i64>> {
    Some(range.first().as_fixnum()?..range.last().as_fixnum()? + i64::from(!range.is_exclusive()))
}

fn fixnum_array(vm: &mut Vm, this: Range) -> Result<Option<Array>> {
    let Some(fixnums) = fixnums(this) else { return Ok(None) };
    let array = reserved(vm, fixnums.end.saturating_sub(fixnums.start).max(0) as usize)?;
    fixnums.filter_map(Value::try_fixnum).for_each(|element| array.push(vm, element));
    Ok(Some(array))
}

fn set_ends(vm: &mut Vm, range: Range, first: Value, last: Value, exclusive: bool) -> Result<()> {
    if range.is_initialized() {
        let name = symbol!("initialize");
        return Err(vm.name_error(ClassId::NAME_ERROR, "'initialize' called twice", *range, name));
    }
    range.initialize(vm, first, last, exclusive);
    Ok(())
}

fn initialize(
    vm: &mut Vm,
    Unfrozen(this): Unfrozen<Range>,
    first: Value,
    last: Value,
    exclusive: Option<bool>,
) -> Result<()> {
    if first.as_fixnum().and(last.as_fixnum()).is_none() {
        Range::check_ends(vm, first, last)?;
    }
    set_ends(vm, this, first, last, exclusive.unwrap_or(false))?;
    if vm.class_id_of(*this) == ClassId::RANGE {
        this.freeze();
    }
    Ok(())
}

fn initialize_copy(vm: &mut Vm, Unfrozen(this): Unfrozen<Range>, other: Range) -> Result<Range> {
    set_ends(vm, this, other.first(), other.last(), other.is_exclusive()).map(|()| this)
}

fn same(vm: &mut Vm, equality: Equality, this: Range, other: Value) -> Result<bool> {
    let Some(other) = other.cast::<Range>().filter(|other| other.is_exclusive() == this.is_exclusive())
    else {
        return Ok(false);
    };
    equality.holds_for_parts(
        vm,
        (*this, *other),
        [(this.first(), other.first()), (this.last(), other.last())].into_iter(),
    )
}

fn hash(vm: &mut Vm, this: Range) -> Result {
    hash_of_parts(vm, *this, this.is_exclusive().into(), || [this.first(), this.last()].into_iter())
}

/// Whether `a` comes before `b`, or is level with it where that is allowed.
fn precedes(vm: &mut Vm, a: Value, b: Value, strictly: bool) -> Result<bool> {
    Ok(try_compare(vm, a, b)?.is_some_and(|order| if strictly { order.is_lt() } else { order.is_le() }))
}

fn covers_value(vm: &mut Vm, this: Range, value: Value) -> Result<bool> {
    if let (Some(fixnums), Some(n)) = (fixnums(this), value.as_fixnum()) {
        return Ok(fixnums.contains(&n));
    }
    Ok((this.first().is_nil() || precedes(vm, this.first(), value, false)?)
        && (this.last().is_nil() || precedes(vm, value, this.last(), this.is_exclusive())?))
}

fn covers(vm: &mut Vm, this: Range, value: Value) -> Result<bool> {
    let Some(other) = value.cast::<Range>() else { return covers_value(vm, this, value) };
    let (first, last) = (other.first().non_nil(), other.last().non_nil());
    if first.is_none() && !this.first().is_nil() || last.is_none() && !this.last().is_nil() {
        return Ok(false);
    }
    if let Some(first) = first {
        let is_empty = last.is_some() && !precedes(vm, first, other.last(), other.is_exclusive())?;
        if is_empty || !covers_value(vm, this, first)? {
            return Ok(false);
        }
    }
    let order = match (this.last().non_nil(), last) {
        (Some(own), Some(theirs)) => try_compare(vm, own, theirs)?,
        (_, theirs) => Some(if theirs.is_some() { Ordering::Greater } else { Ordering::Equal }),
    };
    match order {
        None => Ok(false),
        Some(Ordering::Greater) => Ok(true),
        Some(Ordering::Equal) => Ok(other.is_exclusive() || !this.is_exclusive()),
        Some(Ordering::Less) if this.is_exclusive() || !other.is_exclusive() => Ok(false),
        Some(Ordering::Less) => match vm.call(value, symbol!("max"), &[]) {
            Err(error) if error.is_a(vm, ClassId::TYPE_ERROR) => Ok(false),
            greatest => {
                greatest?.non_nil().map_or(Ok(false), |greatest| precedes(vm, greatest, this.last(), false))
            }
        },
    }
}

fn includes(vm: &mut Vm, this: Range, value: Value) -> Result<bool> {
    let is_unbounded = this.first().is_nil() && this.last().is_nil();
    for end in if is_unbounded { [value; 2] } else { [this.first(), this.last()] } {
        if end.as_fixnum().is_some()
            || vm.is_a(end, ClassId::NUMERIC)
            || vm.is_a(end, ClassId::TIME)
            || vm.responds_to(end, symbol!("to_int"))?
        {
            return covers_value(vm, this, value);
        }
    }
    if this.first().is_nil() || this.last().is_nil() {
        raise!(vm, TYPE_ERROR, "cannot determine inclusion in beginless/endless ranges");
    }
    Ok(vm.call(*this, symbol!("__reaches?"), &[value])?.truthy())
}

fn dots(range: Range) -> &'static str {
    if range.is_exclusive() { "..." } else { ".." }
}

fn show(vm: &mut Vm, range: Range, show_end: impl Fn(&mut Vm, Value) -> Result<Str>) -> Result<Str> {
    let text = show_end(vm, range.first())?.copy(vm);
    let last = show_end(vm, range.last())?;
    text.push_bytes(vm, dots(range));
    text.append(vm, last).map(|()| text)
}

fn inspect(vm: &mut Vm, this: Range) -> Result<Str> {
    let shows_nil = this.first().is_nil() && this.last().is_nil();
    let show_end = |vm: &mut Vm, end: Value| {
        if end.is_nil() && !shows_nil { vm.to_s(end) } else { vm.inspect_string(end) }
    };
    let text = vm.guard_recursion(symbol!("inspect"), *this, Value::NIL, |vm| show(vm, this, show_end))?;
    Ok(text.unwrap_or_else(|| Str::new(vm, format!("(... {} ...)", dots(this)))))
}
