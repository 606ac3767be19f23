//! Integers as bits, in two's complement of unbounded width.

use dashu_int::IBig;
use dashu_int::ops::{BitTest, UnsignedAbs};
use superrb_runtime::{ClassId, Result, Value, Vm, raise, sym};

use super::operands::{MAX_BITS, Operands, coerced_call, not_coercible, operands};

macro_rules! bit_operator {
    ($symbol:ident, $operator:tt) => {
        |vm: &mut Vm, a: Value, b: Value| match operands(vm, a, b) {
            Operands::Small(a, b) => Ok(vm.integer(a $operator b)),
            Operands::Big(a, b) => Ok(vm.big_integer(&*a $operator &*b)),
            _ if b.as_float().is_some() || vm.is_a(b, ClassId::RATIONAL) => Err(not_coercible(vm, a, b)),
            _ => coerced_call(vm, a, sym::$symbol, b),
        }
    };
}

fn shift_left(vm: &mut Vm, n: IBig, count: IBig) -> Result<IBig> {
    match usize::try_from((&count).unsigned_abs()).unwrap_or(usize::MAX) {
        places if count < IBig::ZERO || n.is_zero() => {
            let places = places.min(n.bit_len() + 1);
            Ok(n >> places)
        }
        places if places < MAX_BITS => Ok(n << places),
        _ => raise!(vm, RANGE_ERROR, "shift width too big"),
    }
}

pub(super) fn install(vm: &Vm) {
    vm.builtins(ClassId::INTEGER)
        .method("&", bit_operator!(AND, &))
        .method("|", bit_operator!(OR, |))
        .method("^", bit_operator!(XOR, ^))
        .method("~", |_: &mut Vm, this: IBig| !this)
        .method("<<", shift_left)
        .method(">>", |vm: &mut Vm, this: IBig, count: IBig| shift_left(vm, this, -count))
        .method("bit_length", |_: &mut Vm, this: IBig| if this < IBig::ZERO { !this } else { this }.bit_len())
        .method("size", |_: &mut Vm, this: IBig| this.unsigned_abs().bit_len().div_ceil(8).max(8))
        .method("allbits?", |_: &mut Vm, this: IBig, mask: IBig| this & &mask == mask)
        .method("anybits?", |_: &mut Vm, this: IBig, mask: IBig| !(this & mask).is_zero())
        .method("nobits?", |_: &mut Vm, this: IBig, mask: IBig| (this & mask).is_zero())
        .private("__integer", |vm: &mut Vm, _: Value, value: Value| vm.to_integer(value));
}
