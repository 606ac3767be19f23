//! Comparing and hashing strings.

use std::cmp::Ordering;

use superrb_runtime::{ClassId, Result, Str, Value, Vm, sym, symbol};

use super::Text;

pub fn install(vm: &Vm) {
    vm.builtins(ClassId::STRING)
        .method("== ===", equal)
        .method("eql?", |vm: &mut Vm, this: Str, other: Value| {
            other.cast().is_some_and(|other| this.same_text(vm, other))
        })
        .method("hash", |vm: &mut Vm, this: Str| vm.hash_code_value(vm.hash_bytes(this.bytes(vm))))
        .method("<=>", compare_with_any)
        .method("casecmp", |vm: &mut Vm, this: Str, other: Value| -> Result<_> {
            Ok(vm.try_string(other)?.and_then(|other| compare_ignoring_ascii_case(vm, this, other)))
        })
        .method("casecmp?", |vm: &mut Vm, this: Str, other: Value| {
            vm.try_string(other)?.map_or(Ok(None), |other| equal_when_folded(vm, this, other))
        });
}

fn equal(vm: &mut Vm, this: Str, other: Value) -> Result<bool> {
    match other.cast() {
        Some(other) => Ok(this.same_text(vm, other)),
        None => Ok(other.is_heap() && vm.responds_to(other, symbol!("to_str"))? && vm.equal(other, *this)?),
    }
}

/// `String#<=>`.
#[inline]
pub fn compare(vm: &Vm, this: Str, other: Str) -> Ordering {
    // CRuby numbers binary before UTF-8.
    let rank =
        |string: Str| (string.encoding() != superrb_runtime::Encoding::Binary, string.encoding() as u8);
    match this.bytes(vm).cmp(other.bytes(vm)) {
        Ordering::Equal if !this.same_text(vm, other) => rank(this).cmp(&rank(other)),
        order => order,
    }
}

fn compare_with_any(vm: &mut Vm, this: Str, other: Value) -> Result<Option<Ordering>> {
    if let Some(other) = vm.try_string(other)? {
        return Ok(Some(compare(vm, this, other)));
    }
    let ask = |vm: &mut Vm| vm.call_if_defined(other, sym::COMPARE, &[*this]);
    let Some(answer) =
        vm.guard_recursion(sym::COMPARE, *this, other, ask)?.flatten().and_then(Value::non_nil)
    else {
        return Ok(None);
    };
    for (test, reversed) in [(sym::GREATER, Ordering::Less), (sym::LESS, Ordering::Greater)] {
        if vm.call(answer, test, &[0.into()])?.truthy() {
            return Ok(Some(reversed));
        }
    }
    Ok(Some(Ordering::Equal))
}

/// `String#casecmp`.
pub fn compare_ignoring_ascii_case(vm: &Vm, this: Str, other: Str) -> Option<Ordering> {
    this.joint_encoding(vm, other)?;
    let lowered = |string| {
        let text = Text::of(vm, string);
        text.characters().flat_map(move |character| {
            let lower =
                move |byte: &u8| if character.ascii().is_some() { byte.to_ascii_lowercase() } else { *byte };
            text.bytes[character.range()].iter().map(lower)
        })
    };
    Some(lowered(this).cmp(lowered(other)))
}

/// `String#casecmp?`.
pub fn equal_when_folded(vm: &Vm, this: Str, other: Str) -> Result<Option<bool>> {
    if this.is_ascii(vm) && other.is_ascii(vm) {
        return Ok(Some(this.bytes(vm).eq_ignore_ascii_case(other.bytes(vm))));
    }
    let folded_equal = |_| Ok(super::case::fold(vm, this)?.same_text(vm, super::case::fold(vm, other)?));
    this.joint_encoding(vm, other).map(folded_equal).transpose()
}
