//! `round`, `floor`, `ceil` and `truncate`, for integers, floats and exact fractions.

use std::cmp::Ordering;

use dashu_int::IBig;
use dashu_int::ops::BitTest;
use superrb_runtime::{ClassId, Keywords, Result, Symbol, Value, Vm, raise};

use super::operands::{floor_divide, truncate};

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Floor,
    Ceil,
    Truncate,
    HalfUp,
    HalfEven,
    HalfDown,
}

impl Mode {
    fn of_round(vm: &mut Vm, keywords: Keywords) -> Result<Self> {
        let [half] = keywords.only(vm, ["half"])?;
        let Some(half) = half.and_then(Value::non_nil) else { return Ok(Self::HalfUp) };
        let name = vm.to_s(half)?;
        Ok(match &*name.lossy(vm).to_lowercase() {
            "up" => Self::HalfUp,
            "even" => Self::HalfEven,
            "down" => Self::HalfDown,
            _ => raise!(vm, ARGUMENT_ERROR, "invalid rounding mode: {}", name.lossy(vm)),
        })
    }

    /// Whether an inexact number rounds to the integer above it, given where it stands to the midpoint.
    fn rounds_up(self, negative: bool, to_half: Ordering, lower_is_odd: bool) -> bool {
        match self {
            Self::Floor => false,
            Self::Ceil => true,
            Self::Truncate => negative,
            _ if to_half.is_ne() => to_half.is_gt(),
            Self::HalfUp => !negative,
            Self::HalfDown => negative,
            Self::HalfEven => lower_is_odd,
        }
    }

    /// `numerator / denominator` as an integer. The denominator is positive.
    fn divide(self, numerator: &IBig, denominator: &IBig) -> IBig {
        let (lower, remainder) = floor_divide(numerator, denominator);
        let up = !remainder.is_zero()
            && self.rounds_up(lower < IBig::ZERO, (remainder * 2u8).cmp(denominator), lower.bit(0));
        lower + IBig::from(up)
    }

    /// `x * scale` as a whole number. Each candidate is scaled back and compared with `x`, so that a
    /// float rounds as the decimal that it prints as: the product alone may fall on the wrong side.
    fn scaled(self, x: f64, scale: f64) -> f64 {
        let nearest = (x * scale).round();
        if nearest / scale == x {
            return nearest;
        }
        let lower = if nearest / scale > x { nearest - 1.0 } else { nearest };
        let to_half = x.partial_cmp(&((lower + 0.5) / scale)).unwrap_or(Ordering::Equal);
        (lower + f64::from(self.rounds_up(x < 0.0, to_half, lower % 2.0 != 0.0))).copysign(x)
    }
}

fn digits_of(vm: &Vm, digits: Option<i64>) -> Result<i32> {
    match digits.unwrap_or(0) {
        digits if digits > i32::MAX.into() => {
            raise!(vm, RANGE_ERROR, "integer {digits} too big to convert to 'int'")
        }
        digits if digits < i32::MIN.into() => {
            raise!(vm, RANGE_ERROR, "integer {digits} too small to convert to 'int'")
        }
        digits => Ok(digits as i32),
    }
}

fn round_integer(vm: &mut Vm, n: Value, digits: i32, mode: Mode) -> Result {
    if digits >= 0 {
        return Ok(n);
    }
    let (n, places) = (vm.convert::<IBig>(n)?, digits.unsigned_abs() as usize);
    if places > n.bit_len() && !matches!(mode, Mode::Floor | Mode::Ceil) {
        return Ok(0.into());
    } else if places > 1 << 24 {
        raise!(vm, ARGUMENT_ERROR, "exponent is too large");
    }
    let unit = IBig::from(10).pow(places);
    Ok(vm.big_integer(mode.divide(&n, &unit) * unit))
}

fn round_float(vm: &mut Vm, x: f64, digits: i32, mode: Mode) -> Result {
    if digits <= 0 {
        let first =
            if digits == 0 || matches!(mode, Mode::Floor | Mode::Ceil) { mode } else { Mode::Truncate };
        let whole = truncate(vm, if x.is_finite() { first.scaled(x, 1.0) } else { x })?;
        return round_integer(vm, whole, digits, mode);
    }
    let (fraction, exponent) = libm::frexp(x);
    // With this many digits, the float is the only one that rounds to them.
    if !x.is_finite() || x == 0.0 || digits >= 17 - if exponent > 0 { exponent / 4 } else { exponent / 3 - 1 }
    {
        return Ok(vm.float(x));
    }
    if digits < 15 {
        let scale = 10f64.powi(digits);
        return Ok(vm.float(mode.scaled(x, scale) / scale));
    }
    let numerator = IBig::from(libm::ldexp(fraction, 53) as i64) * IBig::from(10).pow(digits as usize);
    let scaled = mode.divide(&numerator, &(IBig::ONE << (53 - exponent) as usize));
    Ok(vm.float(format!("{scaled}e-{digits}").parse().unwrap_or(x)))
}

fn round(vm: &mut Vm, this: Value, digits: Option<i64>, mode: Mode) -> Result {
    let digits = digits_of(vm, digits)?;
    match this.as_float() {
        Some(x) => round_float(vm, x, digits, mode),
        None => round_integer(vm, this, digits, mode),
    }
}

/// `Rational`'s rounding: `numerator / denominator` as an integer, by the method called `name`.
fn round_fraction(
    vm: &mut Vm,
    numerator: IBig,
    denominator: IBig,
    name: Symbol,
    keywords: Keywords,
) -> Result<IBig> {
    let mode = match name.bytes() {
        b"floor" => Mode::Floor,
        b"ceil" => Mode::Ceil,
        b"truncate" => Mode::Truncate,
        _ => Mode::of_round(vm, keywords)?,
    };
    Ok(mode.divide(&numerator, &denominator.max(IBig::ONE)))
}

pub(super) fn install(vm: &Vm) {
    for id in [ClassId::INTEGER, ClassId::FLOAT] {
        vm.builtins(id)
            .method("floor", |vm: &mut Vm, this: Value, digits: Option<i64>| {
                round(vm, this, digits, Mode::Floor)
            })
            .method("ceil", |vm: &mut Vm, this: Value, digits: Option<i64>| {
                round(vm, this, digits, Mode::Ceil)
            })
            .method("truncate", |vm: &mut Vm, this: Value, digits: Option<i64>| {
                round(vm, this, digits, Mode::Truncate)
            })
            .method("round", |vm: &mut Vm, this: Value, digits: Option<i64>, keywords: Keywords| {
                let mode = Mode::of_round(vm, keywords)?;
                round(vm, this, digits, mode)
            });
    }
    vm.builtins(ClassId::INTEGER).private("__round_fraction", round_fraction);
}
