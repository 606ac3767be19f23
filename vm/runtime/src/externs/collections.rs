//! The slow paths of building and indexing arrays, hashes, ranges and strings.

use super::{ArrayBody, operands};
use crate::{Array, Encoding, Hash, Range, Result, Str, Value, Vm, error, symbol};

/// `value`, which a guard or the compiler has made sure is a `T`.
#[inline(always)]
fn known<T: crate::Handle>(value: Value) -> T {
    value.cast().expect("the instruction checked its type")
}

pub fn grow_array(vm: &mut Vm, array: *mut ArrayBody) {
    // SAFETY: it is a live array.
    unsafe { &*array }.reserve(vm, 1);
}

pub fn hash_lookup(vm: &mut Vm, hash: Value, key: Value) -> Value {
    let hash = known::<Hash>(hash);
    let default = || (!hash.has_default_proc()).then(|| hash.default());
    hash.get_simple(vm, key).and_then(|found| found.or_else(default)).unwrap_or(Value::UNDEF)
}

pub fn hash_store(vm: &mut Vm, hash: Value, key: Value, value: Value) -> Result<()> {
    vm.check_frozen(hash)?;
    known::<Hash>(hash).insert(vm, key, value).map(drop)
}

pub fn expect_array(vm: &mut Vm, value: Value) -> Result<()> {
    vm.expect_type::<Array>(value, "Array").map(drop)
}

/// A fixnum index. A negative one is made an index past any end, since `__at` counts from the front.
pub fn checked_index(vm: &mut Vm, index: Value) -> Result<i64> {
    let index =
        index.as_fixnum().ok_or_else(|| error!(vm, TYPE_ERROR, "an index must be a small Integer"))?;
    Ok(if index < 0 { i64::MAX } else { index })
}

pub fn new_array(vm: &mut Vm, items: *mut Value, count: u16) -> Value {
    *Array::from_slice(vm, operands(items, count))
}

pub fn filled_array(vm: &mut Vm, length: usize, filler: Value) -> Value {
    let array = Array::with_capacity(vm, length);
    array.resize(vm, length, filler);
    *array
}

pub fn push_values(vm: &mut Vm, array: Value, items: *mut Value, count: u16) -> Result<()> {
    let array = known::<Array>(array);
    array.try_reserve(vm, count.into())?;
    array.extend(vm, operands(items, count));
    Ok(())
}

fn splatted(vm: &mut Vm, value: Value) -> Result<Array> {
    if value.is_nil() {
        return Ok(Array::new(vm));
    }
    Ok(vm.try_coerce(value, "Array", symbol!("to_a"))?.unwrap_or_else(|| Array::from_slice(vm, &[value])))
}

pub fn splat(vm: &mut Vm, value: Value, copy: bool) -> Result {
    splatted(vm, value).map(|array| if copy { *array.copy(vm) } else { *array })
}

pub fn concat_splat(vm: &mut Vm, array: Value, value: Value) -> Result<()> {
    let (array, added) = (known::<Array>(array), splatted(vm, value)?);
    array.try_reserve(vm, added.len())?;
    array.extend_from(vm, added, 0..added.len());
    Ok(())
}

pub fn expand(vm: &mut Vm, before: u16, rest: bool, after: u16) {
    let (before, after, bottom) = (usize::from(before), usize::from(after), vm.sp().wrapping_sub(1));
    // SAFETY: the instruction's input is the top of the stack.
    let value = unsafe { *bottom };
    let array = match vm.try_array(value) {
        Ok(array) => array.unwrap_or_else(|| Array::from_slice(vm, &[value])),
        Err(error) => return vm.unwind(error),
    };
    let tail = array.len().saturating_sub(after).max(before);
    let middle = rest.then(|| *array.slice(vm, before.min(array.len())..tail.min(array.len())));
    let element = |index| array.get(index).unwrap_or(Value::NIL);
    let mut top = bottom;
    for part in (0..before).map(element).chain(middle).chain((tail..tail + after).map(element)).rev() {
        // SAFETY: the verifier counted the instruction's outputs in the frame's depth.
        unsafe { top.write(part) };
        top = top.wrapping_add(1);
    }
    vm.set_sp(top);
}

pub fn new_hash(vm: &mut Vm, items: *mut Value, count: u16) -> Result {
    let hash = Hash::with_capacity(vm, usize::from(count) / 2);
    for &[key, value] in operands(items, count).as_chunks().0 {
        hash.insert(vm, key, value)?;
    }
    Ok(*hash)
}

pub fn new_range(vm: &mut Vm, first: Value, last: Value, exclusive: bool) -> Result {
    Range::check_ends(vm, first, last)?;
    Ok(*Range::new(vm, first, last, exclusive))
}

pub fn strings_equal(vm: &mut Vm, a: Value, b: Value) -> bool {
    known::<Str>(a).same_text(vm, known(b))
}

pub fn append_string(vm: &mut Vm, string: Value, suffix: Value) -> Result<()> {
    vm.check_frozen(string)?;
    known::<Str>(string).append(vm, known(suffix))
}

pub fn to_text(vm: &mut Vm, value: Value) -> Result {
    vm.to_s(value).map(Value::from)
}

pub fn concat_strings(vm: &mut Vm, parts: *mut Value, count: u16) -> Result {
    /// The room to leave for a number or a symbol.
    const GUESS: usize = 12;
    let parts = operands(parts, count);
    let length: usize = parts.iter().map(|part| part.cast().map_or(GUESS, Str::len)).sum();
    let string = Str::with_capacity(vm, length.min(1 << 20), Encoding::Utf8);
    for &part in parts {
        match (part.as_fixnum(), part.as_symbol()) {
            (Some(n), _) => string.push_bytes(vm, itoa::Buffer::new().format(n)),
            (_, Some(name)) => string.push_bytes(vm, name.bytes()),
            _ => string.append(vm, known(part))?,
        }
    }
    Ok(*string)
}
