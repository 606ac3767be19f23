//! The directives for integers: `%d`, `%x`, `%o` and `%b`.

use dashu_int::IBig;
use dashu_int::ops::{BitTest, UnsignedAbs};

use super::{Numeral, Style};

pub(super) fn numeral(number: &IBig, conversion: u8, style: Style) -> Numeral {
    let (radix, marker, highest) = match conversion.to_ascii_lowercase() {
        b'x' => (16_u32, "0x", 'f'),
        b'o' => (8, "0", '7'),
        b'b' => (2, "0b", '1'),
        _ => (10, "", '9'),
    };
    let negative = *number < IBig::ZERO;
    // With no sign to show, a negative number is written in two's complement, as `..f6`.
    let complemented = negative && radix != 10 && !style.plus && !style.space;
    let mut digits = match i64::try_from(number) {
        Ok(0) if style.precision == Some(0) => String::new(),
        Ok(small) if radix == 10 => itoa::Buffer::new().format(small.unsigned_abs()).into(),
        _ if complemented => {
            let places = number.unsigned_abs().bit_len() / radix.ilog2() as usize + 2;
            let wrapped = (IBig::from(radix).pow(places) + number).in_radix(radix as _).to_string();
            format!("{highest}{}", wrapped.trim_start_matches(highest))
        }
        _ => number.unsigned_abs().in_radix(radix as _).to_string(),
    };
    let (filler, dots) = if complemented { (highest, "..") } else { ('0', "") };
    let missing = style.precision.unwrap_or(0).saturating_sub(dots.len() + digits.len());
    digits.insert_str(0, &filler.encode_utf8(&mut [0; 4]).repeat(missing));
    let is_marked = match radix {
        8 => !complemented && !digits.starts_with('0'),
        _ => !number.is_zero(),
    };
    let prefix =
        [style.sign(negative && !complemented), if style.alternate && is_marked { marker } else { "" }, dots]
            .concat();
    let mut numeral = Numeral { prefix, digits, filler: style.precision.is_none().then_some(filler as u8) };
    if conversion.is_ascii_uppercase() {
        numeral.capitalize();
    }
    numeral
}
