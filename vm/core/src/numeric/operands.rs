//! The operators that `Integer` and `Float` share, and Ruby's `coerce` protocol for other operands.

use std::borrow::Cow;
use std::cmp::Ordering;

use dashu_int::IBig;
use dashu_int::ops::{BitTest, DivRem};
use superrb_runtime::externs::float_modulo;
use superrb_runtime::{Array, BigInt, ClassId, Error, Result, Symbol, Value, Vm, error, raise, sym, symbol};

use crate::enumerable::order::{comparison_failed, describe_operand};

/// Two operands, brought to the cheapest type that holds both.
pub(super) enum Operands<'vm> {
    Small(i64, i64),
    Big(Cow<'vm, IBig>, Cow<'vm, IBig>),
    Float(f64, f64),
    Other,
}

/// An `Integer` of any size.
pub(super) fn big(vm: &Vm, value: Value) -> Option<Cow<'_, IBig>> {
    value
        .as_fixnum()
        .map(|n| Cow::Owned(n.into()))
        .or_else(|| Some(Cow::Borrowed(value.cast::<BigInt>()?.get(vm))))
}

/// An `Integer` or a `Float`, as a float.
pub(super) fn real(vm: &Vm, value: Value) -> Option<f64> {
    let from_big = || Some(value.cast::<BigInt>()?.get(vm).to_f64().value());
    value.as_float().or_else(|| value.as_fixnum().map(|n| n as f64)).or_else(from_big)
}

#[inline]
pub(super) fn operands(vm: &Vm, a: Value, b: Value) -> Operands<'_> {
    let small = || Some(Operands::Small(a.as_fixnum()?, b.as_fixnum()?));
    small()
        .or_else(|| Some(Operands::Big(big(vm, a)?, big(vm, b)?)))
        .or_else(|| Some(Operands::Float(real(vm, a)?, real(vm, b)?)))
        .unwrap_or(Operands::Other)
}

/// The integer part of `x`, or `FloatDomainError`.
pub(super) fn truncate(vm: &Vm, x: f64) -> Result {
    if x.abs() < 4e18 {
        return Ok(vm.integer(x as i64));
    }
    if !x.is_finite() {
        raise!(vm, FLOAT_DOMAIN_ERROR, "{}", super::float_to_string(x));
    }
    let (fraction, exponent) = libm::frexp(x);
    Ok(vm.big_integer(IBig::from(libm::ldexp(fraction, 53) as i64) << (exponent - 53) as usize))
}

pub(super) fn divided_by_zero(vm: &Vm) -> Error {
    error!(vm, ZERO_DIVISION_ERROR, "divided by 0")
}

/// What `b.coerce(a)` gives, or `None` if `b` has no `coerce` or it gives nil.
fn coerce(vm: &mut Vm, a: Value, b: Value, nil_allowed: bool) -> Result<Option<(Value, Value)>> {
    let Some(answer) =
        vm.call_if_defined(b, symbol!("coerce"), &[a])?.filter(|answer| !(nil_allowed && answer.is_nil()))
    else {
        return Ok(None);
    };
    match answer.cast::<Array>().map(|pair| pair.as_slice(vm)) {
        Some(&[a, b]) => Ok(Some((a, b))),
        _ => raise!(vm, TYPE_ERROR, "coerce must return [x, y]"),
    }
}

pub(super) fn not_coercible(vm: &mut Vm, a: Value, b: Value) -> Error {
    describe_operand(vm, b).map_or_else(
        |error| error,
        |operand| error!(vm, TYPE_ERROR, "{operand} can't be coerced into {}", vm.class_name_of(a)),
    )
}

pub(super) fn coerced_call(vm: &mut Vm, a: Value, operator: Symbol, b: Value) -> Result {
    let Some((a, b)) = coerce(vm, a, b, false)? else { return Err(not_coercible(vm, a, b)) };
    vm.call(a, operator, &[b])
}

/// As `coerced_call`, but nil where the two cannot be coerced.
pub(super) fn coerced_comparison(vm: &mut Vm, a: Value, operator: Symbol, b: Value) -> Result {
    coerce(vm, a, b, true)?.map_or(Ok(Value::NIL), |(a, b)| vm.call(a, operator, &[b]))
}

/// The most bits that multiplying, shifting or raising to a power may produce.
pub(super) const MAX_BITS: usize = 1 << 32;

macro_rules! ring_operator {
    ($name:ident, $symbol:ident, $operator:tt) => {
        fn $name(vm: &mut Vm, a: Value, b: Value) -> Result {
            Ok(match operands(vm, a, b) {
                Operands::Small(a, b) => {
                    let exact = i128::from(a) $operator i128::from(b);
                    i64::try_from(exact).map_or_else(|_| vm.big_integer(exact.into()), |n| vm.integer(n))
                }
                Operands::Big(a, b) if a.bit_len() + b.bit_len() > MAX_BITS => raise!(vm, RANGE_ERROR, "integer too big"),
                Operands::Big(a, b) => vm.big_integer(&*a $operator &*b),
                Operands::Float(a, b) => vm.float(a $operator b),
                Operands::Other => return coerced_call(vm, a, sym::$symbol, b),
            })
        }
    };
}

ring_operator!(add, PLUS, +);
ring_operator!(subtract, MINUS, -);
ring_operator!(multiply, MULTIPLY, *);

/// The quotient, rounded down, and the remainder. `b` is not zero.
pub(super) fn floor_divide(a: &IBig, b: &IBig) -> (IBig, IBig) {
    let (quotient, remainder) = a.div_rem(b);
    if !remainder.is_zero() && remainder.sign() != b.sign() {
        (quotient - 1, remainder + b)
    } else {
        (quotient, remainder)
    }
}

/// `divmod`, or `None` for an operand that must be coerced.
#[inline]
fn divide_whole(vm: &Vm, a: Value, b: Value) -> Result<Option<[Value; 2]>> {
    Ok(Some(match operands(vm, a, b) {
        _ if real(vm, b) == Some(0.0) => return Err(divided_by_zero(vm)),
        Operands::Small(a, b) => {
            let quotient = a / b - i64::from(a % b != 0 && (a < 0) != (b < 0));
            [vm.integer(quotient), vm.integer(a - quotient * b)]
        }
        Operands::Big(a, b) => <[IBig; 2]>::from(floor_divide(&a, &b)).map(|part| vm.big_integer(part)),
        Operands::Float(a, b) => {
            let remainder = float_modulo(a, b);
            let quotient = match () {
                () if a.is_infinite() && b.is_finite() => a,
                () if b.is_infinite() && a.is_finite() => f64::from(-i8::from(remainder != a)),
                () => ((a - remainder) / b).round(),
            };
            [truncate(vm, quotient)?, vm.float(remainder)]
        }
        Operands::Other => return Ok(None),
    }))
}

fn divide(vm: &mut Vm, a: Value, b: Value) -> Result {
    if let Operands::Float(a, b) = operands(vm, a, b) {
        return Ok(vm.float(a / b));
    }
    divide_whole(vm, a, b)?.map_or_else(|| coerced_call(vm, a, sym::DIVIDE, b), |[quotient, _]| Ok(quotient))
}

fn modulo(vm: &mut Vm, a: Value, b: Value) -> Result {
    match operands(vm, a, b) {
        Operands::Float(x, y) if y != 0.0 => Ok(vm.float(float_modulo(x, y))),
        _ => divide_whole(vm, a, b)?
            .map_or_else(|| coerced_call(vm, a, sym::MODULO, b), |[_, remainder]| Ok(remainder)),
    }
}

fn divmod(vm: &mut Vm, a: Value, b: Value) -> Result {
    match divide_whole(vm, a, b)? {
        Some(parts) => Ok(*Array::from_slice(vm, &parts)),
        None => coerced_call(vm, a, symbol!("divmod"), b),
    }
}

/// The exact order of two integers or floats; the outer `None` is for any other operand.
#[inline]
fn order(vm: &Vm, a: Value, b: Value) -> Option<Option<Ordering>> {
    let mixed = |integer: Value, x: f64| match truncate(vm, x).ok().filter(|_| x.is_finite()) {
        Some(whole) => Some(big(vm, integer)?.cmp(&big(vm, whole)?).then(0.0.partial_cmp(&x.fract())?)),
        None => 0.0.partial_cmp(&x),
    };
    let is_exact = |x: f64| x.abs() < (1u64 << 53) as f64;
    Some(match operands(vm, a, b) {
        Operands::Small(a, b) => Some(a.cmp(&b)),
        Operands::Big(a, b) => Some(a.cmp(&b)),
        Operands::Float(x, y) if a.is_integer() && !is_exact(x) => mixed(a, y),
        Operands::Float(x, y) if b.is_integer() && !is_exact(y) => mixed(b, x).map(Ordering::reverse),
        Operands::Float(x, y) => x.partial_cmp(&y),
        Operands::Other => return None,
    })
}

#[inline]
fn relation(vm: &mut Vm, a: Value, operator: Symbol, b: Value, holds: fn(Ordering) -> bool) -> Result {
    if let Some(order) = order(vm, a, b) {
        return Ok(order.is_some_and(holds).into());
    }
    coerced_comparison(vm, a, operator, b)?.non_nil().map_or_else(|| comparison_failed(vm, a, b), Ok)
}

fn compare(vm: &mut Vm, a: Value, b: Value) -> Result {
    if let Some(order) = order(vm, a, b) {
        return Ok(order.map_or(Value::NIL, |order| (order as i32).into()));
    }
    if let Some(infinity) = a.as_float().filter(|x| x.is_infinite())
        && let Some(theirs) = vm.call_if_defined(b, symbol!("infinite?"), &[])?
    {
        let theirs = if theirs.truthy() { vm.convert::<f64>(theirs)?.signum() } else { 0.0 };
        return Ok(((infinity.signum() - theirs).clamp(-1.0, 1.0) as i32).into());
    }
    coerced_comparison(vm, a, sym::COMPARE, b)
}

fn equal(vm: &mut Vm, a: Value, b: Value) -> Result<bool> {
    match order(vm, a, b) {
        Some(order) => Ok(order == Some(Ordering::Equal)),
        None => Ok(vm.call(b, sym::EQUAL, &[a])?.truthy()),
    }
}

fn eql(vm: &mut Vm, a: Value, b: Value) -> bool {
    a.is_integer() == b.is_integer() && order(vm, a, b) == Some(Some(Ordering::Equal))
}

pub(super) fn install(vm: &Vm) {
    for id in [ClassId::INTEGER, ClassId::FLOAT] {
        vm.builtins(id)
            .method("+", add)
            .method("-", subtract)
            .method("*", multiply)
            .method("/", divide)
            .method("% modulo", modulo)
            .method("divmod", divmod)
            .method("<=>", compare)
            .method("== ===", equal)
            .method("eql?", eql)
            .method("hash", |vm: &mut Vm, this: Value| {
                vm.hash_code_value(vm.simple_hash_code(this).unwrap_or_default())
            })
            .method("<", |vm: &mut Vm, a: Value, b: Value| relation(vm, a, sym::LESS, b, Ordering::is_lt))
            .method("<=", |vm: &mut Vm, a: Value, b: Value| {
                relation(vm, a, sym::LESS_EQUAL, b, Ordering::is_le)
            })
            .method(">", |vm: &mut Vm, a: Value, b: Value| relation(vm, a, sym::GREATER, b, Ordering::is_gt))
            .method(">=", |vm: &mut Vm, a: Value, b: Value| {
                relation(vm, a, sym::GREATER_EQUAL, b, Ordering::is_ge)
            })
            .method("to_f", |_: &mut Vm, this: f64| this)
            .method("zero?", |_: &mut Vm, this: f64| this == 0.0)
            .method("positive?", |_: &mut Vm, this: f64| this > 0.0)
            .method("negative?", |_: &mut Vm, this: f64| this < 0.0);
    }
}
