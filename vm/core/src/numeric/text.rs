//! Numbers to and from text, and `Integer()` and `Float()`.

use dashu_int::IBig;
use superrb_runtime::{ClassId, Encoding, Keywords, OrNil, Result, Str, Value, Vm, raise, symbol};

use super::operands::{real, truncate};
use crate::string::text::is_space;

/// What `Float#to_s` gives: the shortest text that reads back as `x`.
pub(crate) fn float_to_string(x: f64) -> String {
    if !x.is_finite() {
        return if x.is_nan() {
            "NaN"
        } else if x > 0.0 {
            "Infinity"
        } else {
            "-Infinity"
        }
        .into();
    }
    let with_point =
        |digits: &str| if digits.contains('.') { digits.to_owned() } else { format!("{digits}.0") };
    if x == 0.0 || (1e-4..1e15).contains(&x.abs()) || x.abs() > 1.0 && x.fract() != 0.0 {
        return with_point(&x.to_string());
    }
    let scientific = format!("{x:e}");
    let (digits, exponent) = scientific.split_once('e').expect("scientific notation has an exponent");
    format!("{}e{:+03}", with_point(digits), exponent.parse::<i32>().expect("an exponent is a number"))
}

/// Reads a number's parts from the front of some text, gathering them without underscores.
struct Scanner<'a> {
    rest: &'a [u8],
    gathered: String,
}

impl<'a> Scanner<'a> {
    /// Starts after any space and sign.
    fn new(text: &'a [u8]) -> Self {
        let mut scanner = Self {
            rest: &text[text.iter().take_while(|&&byte| is_space(byte)).count()..],
            gathered: String::new(),
        };
        scanner.sign();
        scanner
    }

    fn sign(&mut self) {
        if let [sign @ (b'+' | b'-'), rest @ ..] = self.rest {
            self.gathered.push(char::from(*sign));
            self.rest = rest;
        }
    }

    /// Reads digits, with single underscores between them, and says whether there were any.
    fn digits(&mut self, radix: u32) -> bool {
        let start = self.gathered.len();
        loop {
            let text =
                self.rest.strip_prefix(b"_").filter(|_| self.gathered.len() > start).unwrap_or(self.rest);
            let Some((&digit, rest)) =
                text.split_first().filter(|(digit, _)| char::from(**digit).is_digit(radix))
            else {
                return self.gathered.len() > start;
            };
            self.gathered.push(digit.into());
            self.rest = rest;
        }
    }

    /// Reads `letter`, in either case, and then whatever `part` accepts; or else nothing.
    fn after(&mut self, letter: u8, part: impl FnOnce(&mut Self) -> bool) -> bool {
        let (before, length) = (self.rest, self.gathered.len());
        let Some((_, rest)) = before.split_first().filter(|(first, _)| first.eq_ignore_ascii_case(&letter))
        else {
            return false;
        };
        self.rest = rest;
        self.gathered.push(letter.into());
        let accepted = part(self);
        if !accepted {
            self.rest = before;
            self.gathered.truncate(length);
        }
        accepted
    }

    fn exponent(&mut self, letter: u8) {
        self.after(letter, |scanner| {
            scanner.sign();
            scanner.digits(10)
        });
    }

    fn is_done(&self) -> bool {
        self.rest.iter().copied().all(is_space)
    }
}

/// The integer that `text` starts with, or if `strict`, that it is. Radix 0 goes by the prefix.
pub(crate) fn parse_integer(text: &[u8], radix: u32, strict: bool) -> Option<IBig> {
    parse_with_default(text, radix, 10, strict)
}

fn parse_with_default(text: &[u8], radix: u32, default: u32, strict: bool) -> Option<IBig> {
    // Most numerals are nothing but digits, and fit in a word.
    if radix != 0
        && let Ok(Ok(small)) = str::from_utf8(text).map(|text| i64::from_str_radix(text, radix))
    {
        return Some(small.into());
    }
    let mut scanner = Scanner::new(text);
    let (prefixed, skipped) = match scanner.rest {
        [b'0', b'x' | b'X', ..] => (16, 2),
        [b'0', b'b' | b'B', ..] => (2, 2),
        [b'0', b'o' | b'O', ..] => (8, 2),
        [b'0', b'd' | b'D', ..] => (10, 2),
        [b'0', _, ..] => (8, 0),
        _ => (default, 0),
    };
    let radix = if radix == 0 { prefixed } else { radix };
    if radix == prefixed {
        scanner.rest = &scanner.rest[skipped..];
    }
    if !scanner.digits(radix) {
        return (!strict).then_some(IBig::ZERO);
    }
    IBig::from_str_radix(&scanner.gathered, radix).ok().filter(|_| !strict || scanner.is_done())
}

/// The float that `text` starts with, or if `strict`, that it is.
pub(crate) fn parse_float(text: &[u8], strict: bool) -> Option<f64> {
    let mut scanner = Scanner::new(text);
    if let (true, [b'0', b'x' | b'X', rest @ ..]) = (strict, scanner.rest) {
        scanner.rest = rest;
        return parse_hexadecimal(scanner);
    }
    let whole = scanner.digits(10);
    let fraction = scanner.after(b'.', |scanner| scanner.digits(10) || whole);
    if !whole && !fraction {
        return (!strict).then_some(0.0);
    }
    scanner.exponent(b'e');
    scanner.gathered.parse().ok().filter(|_| !strict || scanner.is_done())
}

fn parse_hexadecimal(mut scanner: Scanner) -> Option<f64> {
    let whole = scanner.digits(16);
    scanner.after(b'.', |scanner| scanner.digits(16) || whole);
    scanner.exponent(b'p');
    let (digits, exponent) = scanner.gathered.split_once('p').unwrap_or((&scanner.gathered, "0"));
    let places = digits.split_once('.').map_or(0, |(_, fraction)| fraction.len());
    let mantissa = IBig::from_str_radix(&digits.replace('.', ""), 16).ok()?.to_f64().value();
    let exponent = exponent.parse::<f64>().ok()? - 4.0 * places as f64;
    scanner.is_done().then(|| libm::ldexp(mantissa, exponent as i32))
}

fn integer_to_s(vm: &mut Vm, this: Value, radix: Option<i64>) -> Result<Str> {
    let text = match (this.as_fixnum(), radix.unwrap_or(10)) {
        (Some(n), 10) => {
            return Ok(Str::encoded(vm, itoa::Buffer::new().format(n).as_bytes(), Encoding::UsAscii));
        }
        (_, radix @ 2..=36) => vm.convert::<IBig>(this)?.in_radix(radix as _).to_string(),
        (_, radix) => raise!(vm, ARGUMENT_ERROR, "invalid radix {radix}"),
    };
    Ok(Str::encoded(vm, text.as_bytes(), Encoding::UsAscii))
}

fn unreadable(vm: &mut Vm, text: Str, function: &str) -> Result {
    if text.bytes(vm).contains(&0) {
        raise!(
            vm,
            ARGUMENT_ERROR,
            "string {}contains null byte",
            if function == "Float" { "for Float " } else { "" }
        );
    }
    let shown = vm.inspect(*text)?;
    raise!(vm, ARGUMENT_ERROR, "invalid value for {function}(): {shown}")
}

fn to_integer(vm: &mut Vm, value: Value, radix: Option<i64>) -> Result {
    if radix.is_none() && !value.is::<Str>() {
        if let Some(x) = value.as_float() {
            return truncate(vm, x);
        } else if value.is_nil() {
            raise!(vm, TYPE_ERROR, "can't convert nil into Integer");
        } else if let Ok(Some(integer)) = vm.call_if_defined(value, symbol!("to_int"), &[])
            && integer.is_integer()
        {
            return Ok(integer);
        }
    }
    let Some(text) = vm.try_string(value)? else {
        if radix.is_some() {
            raise!(vm, ARGUMENT_ERROR, "base specified for non string value");
        }
        return vm.convert_by(value, "Integer", symbol!("to_i"), Value::is_integer);
    };
    let (radix, default) = match radix.unwrap_or(0) {
        0 | -1 => (0, 10),
        radix @ 2..=36 => (radix as u32, 10),
        default @ -36..=-2 => (0, -default as u32),
        radix => raise!(vm, ARGUMENT_ERROR, "invalid radix {}", radix.unsigned_abs()),
    };
    match parse_with_default(text.bytes(vm), radix, default, true) {
        Some(integer) => Ok(vm.big_integer(integer)),
        None => unreadable(vm, text, "Integer"),
    }
}

fn to_float(vm: &mut Vm, value: Value) -> Result {
    if value.as_float().is_some() {
        Ok(value)
    } else if let Some(x) = real(vm, value) {
        Ok(vm.float(x))
    } else if let Some(text) = vm.try_string(value)? {
        match parse_float(text.bytes(vm), true) {
            Some(x) => Ok(vm.float(x)),
            None => unreadable(vm, text, "Float"),
        }
    } else if value.is_nil() {
        raise!(vm, TYPE_ERROR, "can't convert nil into Float")
    } else {
        vm.convert_by(value, "Float", symbol!("to_f"), |result| result.as_float().is_some())
    }
}

/// Runs a conversion. With `exception: false`, one that fails gives nil.
fn converting(vm: &mut Vm, keywords: Keywords, convert: impl FnOnce(&mut Vm) -> Result) -> Result {
    match keywords.only(vm, ["exception"])? {
        [None | Some(Value::TRUE)] => convert(vm),
        [Some(Value::FALSE)] => convert(vm)
            .or_else(|error| error.is_a(vm, ClassId::STANDARD_ERROR).then_some(Value::NIL).ok_or(error)),
        [Some(other)] => {
            let shown = vm.inspect(other)?;
            raise!(vm, ARGUMENT_ERROR, "expected true or false as exception: {shown}")
        }
    }
}

pub(super) fn install(vm: &Vm) {
    vm.builtins(ClassId::INTEGER).method("to_s inspect", integer_to_s);
    vm.builtins(ClassId::FLOAT).method("to_s inspect", |vm: &mut Vm, this: f64| {
        Str::encoded(vm, float_to_string(this).as_bytes(), Encoding::UsAscii)
    });
    vm.builtins(ClassId::KERNEL)
        .function(
            "Integer",
            |vm: &mut Vm, _: Value, value: Value, OrNil(radix): OrNil<i64>, keywords: Keywords| {
                converting(vm, keywords, |vm| to_integer(vm, value, radix))
            },
        )
        .function("Float", |vm: &mut Vm, _: Value, value: Value, keywords: Keywords| {
            converting(vm, keywords, |vm| to_float(vm, value))
        });
}
