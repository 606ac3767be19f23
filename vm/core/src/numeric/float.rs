//! `Float`'s own methods and constants.

use superrb_runtime::{ClassId, Result, Value, Vm, sym, symbol};

use super::operands::{Operands, coerced_call, operands, truncate};

/// `**`, where either operand is a float. A negative base with a fractional exponent gives a `Complex`.
pub(super) fn power(vm: &mut Vm, base: Value, exponent: Value) -> Result {
    match operands(vm, base, exponent) {
        Operands::Float(x, y) if x < 0.0 && y.is_finite() && y != y.round() => vm.call(
            *vm.class(ClassId::COMPLEX),
            symbol!("__half_turns"),
            &[vm.float((-x).powf(y)), vm.float(y)],
        ),
        Operands::Float(x, 2.0) => Ok(vm.float(x * x)),
        Operands::Float(x, y) => Ok(vm.float(x.powf(y))),
        _ => coerced_call(vm, base, sym::POWER, exponent),
    }
}

pub(super) fn install(vm: &Vm) {
    vm.builtins(ClassId::FLOAT)
        .method("**", power)
        .method("-@", |_: &mut Vm, this: f64| -this)
        .method("abs magnitude", |_: &mut Vm, this: f64| this.abs())
        .method("to_i to_int", |vm: &mut Vm, this: f64| truncate(vm, this))
        .method("nan?", |_: &mut Vm, this: f64| this.is_nan())
        .method("finite?", |_: &mut Vm, this: f64| this.is_finite())
        .method("infinite?", |_: &mut Vm, this: f64| this.is_infinite().then_some(this.signum() as i32))
        .method("next_float", |_: &mut Vm, this: f64| this.next_up())
        .method("prev_float", |_: &mut Vm, this: f64| this.next_down())
        .constant("INFINITY", f64::INFINITY)
        .constant("NAN", f64::NAN)
        .constant("EPSILON", f64::EPSILON)
        .constant("MAX", f64::MAX)
        .constant("MIN", f64::MIN_POSITIVE)
        .constant("DIG", f64::DIGITS)
        .constant("MANT_DIG", f64::MANTISSA_DIGITS)
        .constant("RADIX", f64::RADIX)
        .constant("MAX_EXP", f64::MAX_EXP)
        .constant("MIN_EXP", f64::MIN_EXP)
        .constant("MAX_10_EXP", f64::MAX_10_EXP)
        .constant("MIN_10_EXP", f64::MIN_10_EXP);
}
