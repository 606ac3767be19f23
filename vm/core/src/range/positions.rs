//! The positions that a range selects in a sequence. A negative end counts from the sequence's end.

use std::ops;

use superrb_runtime::{Range, Result, Value, Vm, raise};

/// The positions, which may run past `length`, unless they start before the sequence does.
#[inline]
fn positions(vm: &mut Vm, range: Range, length: usize) -> Result<Option<ops::Range<usize>>> {
    let mut position = |end: Value| {
        let index = end.non_nil().map(|end| vm.convert::<i64>(end)).transpose();
        index.map(|index| index.map(|index| if index < 0 { index + length as i64 } else { index }))
    };
    let start = position(range.first())?.unwrap_or(0);
    let end = position(range.last())?
        .map_or(length as i64, |last| last.saturating_add(i64::from(!range.is_exclusive())));
    Ok((start >= 0).then(|| start as usize..end.max(start) as usize))
}

/// The part of a sequence of this `length` that `range` slices, if it starts within it or at its end.
pub(crate) fn bounds(vm: &mut Vm, range: Range, length: usize) -> Result<Option<ops::Range<usize>>> {
    Ok(positions(vm, range, length)?
        .filter(|found| found.start <= length)
        .map(|found| found.start..found.end.min(length)))
}

/// The positions that `range` names, even past `length`. Starting before the sequence is a `RangeError`.
pub(crate) fn span(vm: &mut Vm, range: Range, length: usize) -> Result<ops::Range<usize>> {
    let Some(found) = positions(vm, range, length)? else {
        let shown = vm.inspect(*range)?;
        raise!(vm, RANGE_ERROR, "{shown} out of range")
    };
    Ok(found)
}
