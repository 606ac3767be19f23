//! The directives for fractions: `%f`, `%e`, `%g` and `%a`.

use dashu_int::ops::UnsignedAbs;
use dashu_int::{IBig, UBig};

use super::{Numeral, Style};

/// No float has more digits that are not zero. Rust's formatter refuses much larger precisions.
const EXACT_DIGITS: usize = 1100;
const DEFAULT_PRECISION: usize = 6;

pub(super) fn numeral(number: f64, conversion: u8, style: Style) -> Numeral {
    let mut prefix = String::from(style.sign(number.is_sign_negative() && !number.is_nan()));
    if !number.is_finite() {
        return Numeral { prefix, digits: if number.is_nan() { "NaN" } else { "Inf" }.into(), filler: None };
    }
    let (magnitude, precision) = (number.abs(), style.precision.unwrap_or(DEFAULT_PRECISION));
    let decimal = |(mantissa, exponent): (String, i32)| (mantissa, format!("e{exponent:+03}"));
    let (mut digits, exponent) = match conversion.to_ascii_lowercase() {
        b'f' => (fixed(magnitude, precision), String::new()),
        b'e' => decimal(scientific(magnitude, precision)),
        b'g' => {
            let places = precision.max(1) - 1;
            let (mut digits, exponent) = match scientific(magnitude, places) {
                (_, exponent @ -4..) if i64::from(exponent) <= places as i64 => {
                    (fixed(magnitude, (places as i64 - i64::from(exponent)) as usize), String::new())
                }
                far => decimal(far),
            };
            if !style.alternate && digits.contains('.') {
                digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len());
            }
            (digits, exponent)
        }
        _ => {
            prefix.push_str("0x");
            hexadecimal(magnitude, style.precision)
        }
    };
    if style.alternate && !digits.contains('.') {
        digits.push('.');
    }
    let mut numeral = Numeral { prefix, digits: digits + &exponent, filler: Some(b'0') };
    if conversion.is_ascii_uppercase() {
        numeral.capitalize();
    }
    numeral
}

/// How many units of the last place a number rounds to, if a float can tell. Ruby takes a number that is
/// within a few rounding errors of a tie, as 2.675 is at two places, to be one, and rounds it to even.
fn units(magnitude: f64, places: i64) -> Option<u64> {
    /// Floats hold the powers of ten up to this one exactly.
    const EXACT_POWER: i64 = 22;
    let scaled = (places.abs() <= EXACT_POWER).then(|| magnitude * 10_f64.powi(places as i32))?;
    let whole = (1.0..1e14).contains(&scaled).then_some(scaled as u64)?;
    let (excess, leading_unit) = (scaled - whole as f64 - 0.5, 10_u64.pow(whole.ilog10()) as f64);
    let is_tie = excess.abs() <= (2.0 * scaled + 7.0 * leading_unit) * f64::EPSILON;
    Some(whole + u64::from(if is_tie { whole % 2 == 1 } else { excess > 0.0 }))
}

/// The digits of a count of units, as a number with `places` after its point.
fn with_point(digits: &str, places: usize) -> String {
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(places));
    let zeros = "0".repeat(places - fraction.len());
    [if whole.is_empty() { "0" } else { whole }, if places > 0 { "." } else { "" }, &zeros, fraction].concat()
}

fn fixed(magnitude: f64, places: usize) -> String {
    if let Some(units) = units(magnitude, places as i64) {
        return with_point(itoa::Buffer::new().format(units), places);
    }
    format!("{magnitude:.*}", places.min(EXACT_DIGITS)) + &"0".repeat(places.saturating_sub(EXACT_DIGITS))
}

fn scientific(magnitude: f64, places: usize) -> (String, i32) {
    let shift = places as i64 - magnitude.max(f64::MIN_POSITIVE).log10().floor() as i64;
    let magnitude =
        units(magnitude, shift).map_or(magnitude, |units| units as f64 / 10_f64.powi(shift as i32));
    let text = format!("{magnitude:.*e}", places.min(EXACT_DIGITS));
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (mantissa.to_owned() + &"0".repeat(places.saturating_sub(EXACT_DIGITS)), exponent.parse().unwrap_or(0))
}

fn hexadecimal(magnitude: f64, places: Option<usize>) -> (String, String) {
    const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
    const FRACTION_DIGITS: usize = FRACTION_BITS as usize / 4;
    let (normal, shift) =
        if magnitude.is_subnormal() { (magnitude * 2_f64.powi(64), 64) } else { (magnitude, 0) };
    let mut exponent =
        if magnitude == 0.0 { 0 } else { (normal.to_bits() >> FRACTION_BITS) as i32 - 1023 - shift };
    let significand =
        normal.to_bits() & ((1 << FRACTION_BITS) - 1) | u64::from(magnitude != 0.0) << FRACTION_BITS;
    let unit = 1_u64 << (4 * FRACTION_DIGITS.saturating_sub(places.unwrap_or(FRACTION_DIGITS)));
    let mut rounded = (significand as f64 / unit as f64).round_ties_even() as u64 * unit;
    if rounded >> FRACTION_BITS == 2 {
        (rounded, exponent) = (rounded / 2, exponent + 1);
    }
    let all = format!("{rounded:0width$x}", width = FRACTION_DIGITS + 1);
    let (whole, fraction) = (&all[..1], all[1..].trim_end_matches('0'));
    let fraction = fraction.to_owned() + &"0".repeat(places.unwrap_or(0).saturating_sub(fraction.len()));
    (if fraction.is_empty() { whole.into() } else { format!("{whole}.{fraction}") }, format!("p{exponent:+}"))
}

/// `%f` of an integer or a rational, which keeps every digit and rounds halves away from zero.
pub(super) fn exact(numerator: &IBig, denominator: &IBig, style: Style) -> Numeral {
    let (places, denominator) =
        (style.precision.unwrap_or(DEFAULT_PRECISION), denominator.unsigned_abs().max(UBig::ONE));
    let scaled =
        (numerator.unsigned_abs() * UBig::from(10_u8).pow(places) + (&denominator >> 1)) / denominator;
    let digits = with_point(&scaled.to_string(), places);
    Numeral { prefix: style.sign(*numerator < IBig::ZERO).into(), digits, filler: Some(b'0') }
}
