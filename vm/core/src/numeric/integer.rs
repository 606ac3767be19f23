//! `Integer`'s own arithmetic: powers, roots, divisors and digits.

use dashu_int::fast_div::ConstDivisor;
use dashu_int::ops::{Abs, BitTest, Gcd, SquareRoot, UnsignedAbs};
use dashu_int::{IBig, UBig};
use superrb_runtime::{Array, ClassId, Result, Value, Vm, raise, sym, symbol};

use super::operands::{MAX_BITS, Operands, big, coerced_call, divided_by_zero, floor_divide, operands};

fn power(vm: &mut Vm, base: Value, exponent: Value) -> Result {
    if let Operands::Small(base, exponent) = operands(vm, base, exponent)
        && let Some(small) = u32::try_from(exponent).ok().and_then(|exponent| base.checked_pow(exponent))
    {
        return Ok(vm.integer(small));
    }
    let (Some(a), Some(n)) = (big(vm, base), big(vm, exponent)) else {
        return if exponent.as_float().is_some() {
            super::float::power(vm, base, exponent)
        } else {
            coerced_call(vm, base, sym::POWER, exponent)
        };
    };
    match usize::try_from(&*n) {
        _ if matches!(base.as_fixnum(), Some(1 | -1)) => Ok(if n.bit(0) { base } else { 1.into() }),
        _ if *n < IBig::ZERO => {
            let rational = vm.call(base, symbol!("to_r"), &[])?;
            vm.call(rational, sym::POWER, &[exponent])
        }
        _ if a.is_zero() => Ok(base),
        Ok(n) if n.saturating_mul(a.bit_len()) <= MAX_BITS => Ok(vm.big_integer(a.pow(n))),
        _ => raise!(vm, ARGUMENT_ERROR, "exponent is too large"),
    }
}

/// For a `base` below a `modulus` of at most 32 bits. Barrett's reduction multiplies in place of dividing.
fn small_modular_power(mut base: u64, mut exponent: u64, modulus: u64) -> u64 {
    let reciprocal = u128::from(u64::MAX / modulus);
    let reduce = |n: u64| {
        let remainder = n - ((u128::from(n) * reciprocal) >> 64) as u64 * modulus;
        if remainder >= modulus { remainder - modulus } else { remainder }
    };
    let mut power = 1 % modulus;
    while exponent > 0 {
        if exponent & 1 != 0 {
            power = reduce(power * base);
        }
        (base, exponent) = (reduce(base * base), exponent >> 1);
    }
    power
}

/// The parts of a fraction in lowest terms, with a positive denominator.
pub(super) fn lowest_terms(vm: &mut Vm, numerator: Value, denominator: Value) -> Result<[Value; 2]> {
    match operands(vm, numerator, denominator) {
        _ if denominator == 0.into() => Err(divided_by_zero(vm)),
        Operands::Small(a, b) => {
            let divisor = a.unsigned_abs().gcd(b.unsigned_abs()) as i64 * b.signum();
            Ok([a, b].map(|part| vm.integer(part / divisor)))
        }
        Operands::Big(a, b) => {
            let divisor = IBig::from((&*a).gcd(&*b)) * b.signum();
            Ok([a, b].map(|part| vm.big_integer(&*part / &divisor)))
        }
        _ => raise!(vm, TYPE_ERROR, "not an integer"),
    }
}

fn modular_power(vm: &mut Vm, base: Value, exponent: Value, modulus: Option<Value>) -> Result {
    let Some(modulus) = modulus else { return power(vm, base, exponent) };
    if let (Some(base), Some(exponent @ 0..), Some(modulus @ 1..0x1_0000_0000)) =
        (base.as_fixnum(), exponent.as_fixnum(), modulus.as_fixnum())
    {
        return Ok(Value::count(small_modular_power(
            base.rem_euclid(modulus) as u64,
            exponent as u64,
            modulus as u64,
        ) as usize));
    }
    let (Some(base), Some(exponent)) = (big(vm, base), big(vm, exponent)) else {
        raise!(vm, TYPE_ERROR, "Integer#pow() 2nd argument not allowed unless a 1st argument is integer");
    };
    let Ok(exponent) = UBig::try_from(exponent.into_owned()) else {
        raise!(vm, RANGE_ERROR, "Integer#pow() 1st argument cannot be negative when 2nd argument specified");
    };
    let Some(modulus) = big(vm, modulus) else {
        raise!(vm, TYPE_ERROR, "Integer#pow() 2nd argument not allowed unless all arguments are integers");
    };
    if modulus.is_zero() {
        return Err(divided_by_zero(vm));
    }
    let residue =
        ConstDivisor::new((&*modulus).unsigned_abs()).reduce(base.into_owned()).pow(&exponent).residue();
    Ok(vm.big_integer(floor_divide(&residue.into(), &modulus).1))
}

fn gcd(vm: &mut Vm, a: Value, b: Value) -> Result {
    match operands(vm, a, b) {
        Operands::Small(0, 0) => Ok(a),
        Operands::Small(a, b) => Ok(vm.integer(a.unsigned_abs().gcd(b.unsigned_abs()) as i64)),
        Operands::Big(a, b) => Ok(vm.big_integer((&*a).gcd(&*b).into())),
        _ => raise!(vm, TYPE_ERROR, "not an integer"),
    }
}

fn digits(vm: &mut Vm, mut rest: IBig, radix: Option<IBig>) -> Result<Array> {
    let radix = radix.unwrap_or(10.into());
    if radix < IBig::ZERO {
        raise!(vm, ARGUMENT_ERROR, "negative radix");
    } else if radix < 2.into() {
        raise!(vm, ARGUMENT_ERROR, "invalid radix {radix}");
    } else if rest < IBig::ZERO {
        raise!(vm, DOMAIN_ERROR, "out of domain");
    }
    if radix == 10.into() {
        return Ok(Array::collect(vm, rest.to_string().bytes().rev().map(|digit| i32::from(digit - b'0'))));
    }
    let digits = Array::new(vm);
    while digits.is_empty() || !rest.is_zero() {
        let digit;
        (rest, digit) = floor_divide(&rest, &radix);
        digits.push(vm, vm.big_integer(digit));
    }
    Ok(digits)
}

/// The quotient as a float, correctly rounded even where the operands are too big to be floats.
fn float_quotient(vm: &mut Vm, a: Value, b: Value) -> Result {
    match operands(vm, a, b) {
        Operands::Small(a, b) if a.abs().max(b.abs()) < 1 << 53 || b == 0 => {
            Ok(vm.float(a as f64 / b as f64))
        }
        Operands::Float(a, b) => Ok(vm.float(a / b)),
        Operands::Other => coerced_call(vm, a, symbol!("fdiv"), b),
        _ => {
            let (a, b): (IBig, IBig) = (vm.convert(a)?, vm.convert(b)?);
            let sign = if a.sign() == b.sign() { 1.0 } else { -1.0 };
            if b.is_zero() {
                return Ok(vm.float(sign * f64::INFINITY));
            }
            // Enough quotient bits to round by, with a last bit that says whether anything was left.
            let shift = 66 + b.bit_len() as isize - a.bit_len() as isize;
            let (quotient, remainder) =
                floor_divide(&(a.abs() << shift.max(0) as usize), &(b.abs() << (-shift).max(0) as usize));
            let rounded = (quotient | IBig::from(!remainder.is_zero())).to_f64().value();
            Ok(vm.float(sign * libm::ldexp(rounded, (-shift).clamp(-5000, 5000) as i32)))
        }
    }
}

fn square_root(vm: &mut Vm, _: Value, n: IBig) -> Result<IBig> {
    match UBig::try_from(n) {
        Ok(n) => Ok(n.sqrt().into()),
        Err(_) => raise!(vm, DOMAIN_ERROR, "Numerical argument is out of domain - \"isqrt\""),
    }
}

pub(super) fn install(vm: &Vm) {
    vm.builtins(ClassId::INTEGER)
        .method("**", power)
        .method("pow", modular_power)
        .method("gcd", gcd)
        .method("digits", digits)
        .method("fdiv", float_quotient)
        .method("-@", |_: &mut Vm, this: IBig| -this)
        .method("abs magnitude", |_: &mut Vm, this: IBig| this.abs())
        .method("succ next", |_: &mut Vm, this: IBig| this + 1)
        .method("pred", |_: &mut Vm, this: IBig| this - 1)
        .method("even?", |_: &mut Vm, this: IBig| !this.bit(0))
        .method("odd?", |_: &mut Vm, this: IBig| this.bit(0))
        .method("to_i to_int ord numerator", |_: &mut Vm, this: Value| this)
        .singleton("sqrt", square_root)
        .singleton("try_convert", |vm: &mut Vm, _: Value, value: Value| {
            match vm.call_if_defined(value, symbol!("to_int"), &[])? {
                Some(result) if !result.is_integer() && !result.is_nil() => {
                    let (class, got) = (vm.class_name_of(value), vm.class_name_of(result));
                    raise!(vm, TYPE_ERROR, "can't convert {class} to Integer ({class}#to_int gives {got})")
                }
                converted => Ok(converted),
            }
        });
}
