//! `Math`. The functions are the C library's, as CRuby's are, so results agree to the last bit.

use std::f64::consts;
use std::ops::RangeBounds;

use dashu_int::ops::BitTest;
use superrb_runtime::{Array, BigInt, ClassId, Result, Value, Vm, raise};

// SAFETY: these are C99's functions, which are defined for every argument.
unsafe extern "C" {
    safe fn acosh(x: f64) -> f64;
    safe fn asinh(x: f64) -> f64;
    safe fn atanh(x: f64) -> f64;
    safe fn erf(x: f64) -> f64;
    safe fn erfc(x: f64) -> f64;
    safe fn tgamma(x: f64) -> f64;
    safe fn lgamma_r(x: f64, sign: &mut i32) -> f64;
}

fn within(vm: &Vm, name: &str, x: f64, domain: impl RangeBounds<f64>) -> Result<f64> {
    if !domain.contains(&x) && !x.is_nan() {
        raise!(vm, DOMAIN_ERROR, "Numerical argument is out of domain - {name}");
    }
    Ok(x)
}

/// A logarithm by `function`, of a number that may be too big for a float.
fn logarithm(vm: &mut Vm, name: &str, value: Value, function: fn(f64) -> f64) -> Result<f64> {
    let excess = value
        .cast::<BigInt>()
        .map(|n| n.get(vm))
        .filter(|n| n.bit_len() >= 1023)
        .map(|n| (n, n.bit_len() - 53));
    let (x, shift) = match excess {
        Some((n, shift)) => ((n >> shift).to_f64().value(), shift as f64),
        None => (vm.convert(value)?, 0.0),
    };
    Ok(function(within(vm, name, x, 0.0..)?) + shift * function(2.0))
}

fn log(vm: &mut Vm, _: Value, x: Value, base: Option<Value>) -> Result<f64> {
    let natural = logarithm(vm, "log", x, f64::ln)?;
    base.map_or(Ok(natural), |base| Ok(natural / logarithm(vm, "log", base, f64::ln)?))
}

fn gamma(vm: &mut Vm, _: Value, x: f64) -> Result<f64> {
    if x == x.floor() && (1.0..=23.0).contains(&within(vm, "gamma", x, 0.0..)?) {
        return Ok((1..x as u32).map(f64::from).product());
    }
    Ok(tgamma(x))
}

fn log_gamma(vm: &mut Vm, _: Value, x: f64) -> Result<Array> {
    let mut sign = 1;
    let magnitude = lgamma_r(within(vm, "lgamma", x, f64::MIN..)?, &mut sign);
    Ok(Array::from_slice(vm, &[vm.float(magnitude), sign.into()]))
}

/// One step of Newton's method makes the C library's cube root exact where it can be.
fn cube_root(x: f64) -> f64 {
    let root = x.cbrt();
    if root.is_finite() && root != 0.0 { (2.0 * root + x / root / root) / 3.0 } else { root }
}

pub(super) fn install(vm: &Vm) {
    let math = vm.builtins(ClassId::MATH);
    macro_rules! functions {
        ($($name:literal $function:expr, $domain:expr;)*) => {
            $(math.function($name, |vm: &mut Vm, _: Value, x: f64| within(vm, $name, x, $domain).map(|x| $function(x)));)*
        };
    }
    functions! {
        "sin" f64::sin, ..; "cos" f64::cos, ..; "tan" f64::tan, ..;
        "asin" f64::asin, -1.0..=1.0; "acos" f64::acos, -1.0..=1.0; "atan" f64::atan, ..;
        "sinh" f64::sinh, ..; "cosh" f64::cosh, ..; "tanh" f64::tanh, ..;
        "asinh" asinh, ..; "acosh" acosh, 1.0..; "atanh" atanh, -1.0..=1.0;
        "exp" f64::exp, ..; "expm1" f64::exp_m1, ..; "log1p" f64::ln_1p, -1.0..;
        "cbrt" cube_root, ..; "erf" erf, ..; "erfc" erfc, ..;
    }
    math.constant("PI", consts::PI)
        .constant("E", consts::E)
        .function("sqrt", |vm: &mut Vm, _: Value, x: f64| {
            within(vm, "sqrt", x, 0.0..).map(|x| x.abs().sqrt())
        })
        .function("log", log)
        .function("log2", |vm: &mut Vm, _: Value, x: Value| logarithm(vm, "log2", x, f64::log2))
        .function("log10", |vm: &mut Vm, _: Value, x: Value| logarithm(vm, "log10", x, f64::log10))
        .function("atan2", |_: &mut Vm, _: Value, y: f64, x: f64| y.atan2(x))
        .function("hypot", |_: &mut Vm, _: Value, x: f64, y: f64| x.hypot(y))
        .function("gamma", gamma)
        .function("lgamma", log_gamma)
        .function("ldexp", |_: &mut Vm, _: Value, x: f64, exponent: i64| {
            libm::ldexp(x, exponent.clamp(-5000, 5000) as i32)
        })
        .function("frexp", |vm: &mut Vm, _: Value, x: f64| {
            let (fraction, exponent) = libm::frexp(x);
            Array::from_slice(vm, &[vm.float(fraction), exponent.into()])
        });
}
