//! Strings as numbers and symbols, and the character that a number stands for.

use dashu_int::IBig;
use superrb_runtime::{ClassId, Encoding, Result, Str, Symbol, Validity, Value, Vm, raise};

use super::Text;
use super::text::{invalid_bytes, is_space};
use crate::encoding::{character, default_internal, to_encoding};
use crate::numeric::{parse_float, parse_integer};

pub fn install(vm: &Vm) {
    vm.builtins(ClassId::STRING)
        .method("to_sym intern", to_symbol)
        .method("to_i", |vm: &mut Vm, this: Str, radix: Option<i64>| {
            to_integer(vm, this, radix.unwrap_or(10))
        })
        .method("hex", |vm: &mut Vm, this: Str| to_integer(vm, this, 16))
        .method("oct", octal)
        .method("to_f", |vm: &mut Vm, this: Str| -> Result<_> {
            Ok(parse_float(numeral(vm, this)?, false).unwrap_or(0.0))
        })
        .method("ord", first_code)
        .method("sum", sum);
    vm.builtins(ClassId::INTEGER).method("chr", from_code);
}

fn to_symbol(vm: &mut Vm, this: Str) -> Result<Symbol> {
    if this.validity(vm) == Validity::Broken {
        let shown = super::inspect(vm, this);
        raise!(
            vm,
            ENCODING_ERROR,
            "invalid symbol in encoding {} :{}",
            this.encoding().name(),
            shown.lossy(vm)
        );
    }
    Ok(this.to_symbol(vm))
}

fn numeral(vm: &Vm, this: Str) -> Result<&[u8]> {
    crate::encoding::require_ascii_compatible(vm, this.encoding())?;
    Ok(this.bytes(vm))
}

fn to_integer(vm: &Vm, this: Str, radix: i64) -> Result {
    if !matches!(radix, 0 | 2..=36) {
        raise!(vm, ARGUMENT_ERROR, "invalid radix {radix}");
    }
    Ok(vm.big_integer(parse_integer(numeral(vm, this)?, radix as u32, false).unwrap_or_default()))
}

fn octal(vm: &mut Vm, this: Str) -> Result {
    let first = this.bytes(vm).iter().find(|&&byte| !is_space(byte) && byte != b'+' && byte != b'-');
    to_integer(vm, this, if first == Some(&b'0') { 0 } else { 8 })
}

fn first_code(vm: &mut Vm, this: Str) -> Result<u32> {
    match Text::unscanned(vm, this).at(0) {
        Some(first) => first.code.ok_or_else(|| invalid_bytes(vm, this.encoding())),
        None => raise!(vm, ARGUMENT_ERROR, "empty string"),
    }
}

fn from_code(vm: &mut Vm, this: Value, encoding: Option<Value>) -> Result<Str> {
    let Some(code) = this.as_fixnum() else { raise!(vm, RANGE_ERROR, "bignum out of char range") };
    let encoding = match (encoding, code) {
        (Some(given), _) => to_encoding(vm, given)?,
        (None, 0..0x80) => Encoding::UsAscii,
        (None, 0x80..0x100) => Encoding::Binary,
        (None, _) => default_internal(vm).unwrap_or(Encoding::Binary),
    };
    Ok(Str::encoded(vm, &character(vm, encoding, code)?, encoding))
}

fn sum(vm: &mut Vm, this: Str, bits: Option<i64>) -> IBig {
    let total: u64 = this.bytes(vm).iter().copied().map(u64::from).sum();
    match bits.unwrap_or(16) {
        bits @ 1..64 => total & ((1 << bits) - 1),
        _ => total,
    }
    .into()
}
