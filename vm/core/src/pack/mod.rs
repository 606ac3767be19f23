//! `Array#pack` and `String#unpack`: reading their templates.

mod packing;
mod transfer;
mod unpacking;

use superrb_runtime::{ClassId, Result, Str, Vm, raise};

pub fn install(vm: &mut Vm) {
    vm.builtins(ClassId::ARRAY).method("pack", packing::pack);
    vm.builtins(ClassId::STRING)
        .method("unpack", unpacking::unpack)
        .method("unpack1", unpacking::unpack_first);
}

/// How a number is laid out in memory.
#[derive(Clone, Copy)]
struct Layout {
    size: usize,
    big_endian: bool,
}

impl Layout {
    fn write(self, bits: u64) -> impl Iterator<Item = u8> {
        (0..self.size).map(move |index| {
            (bits >> (8 * if self.big_endian { self.size - 1 - index } else { index })) as u8
        })
    }

    fn read(self, bytes: &[u8]) -> u64 {
        let shift_in = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        if self.big_endian { bytes.iter().fold(0, shift_in) } else { bytes.iter().rfold(0, shift_in) }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Padding {
    /// `a`
    Zeros,
    /// `A`
    Spaces,
    /// `Z`
    Terminator,
}

/// What a directive's letter means.
#[derive(Clone, Copy)]
enum Kind {
    Integer {
        layout: Layout,
        signed: bool,
    },
    Float(Layout),
    Utf8,
    /// An unsigned integer of any size, seven bits to a byte.
    Compressed,
    Bytes(Padding),
    /// A string of binary or hexadecimal digits, of this many bits each.
    Digits {
        bits: usize,
        high_first: bool,
    },
    Base64,
    Uuencoded,
    QuotedPrintable,
    Forward,
    Back,
    Position,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Count {
    Absent,
    Exactly(usize),
    Star,
}

impl Count {
    /// The count, which is `star` for a `*`.
    fn or(self, star: usize) -> usize {
        match self {
            Self::Absent => 1,
            Self::Exactly(count) => count,
            Self::Star => star,
        }
    }
}

/// A template, from some directive on. `operation` is what messages call its use.
struct Template {
    text: Str,
    offset: usize,
    operation: &'static str,
}

impl Template {
    fn new(vm: &Vm, text: Str, operation: &'static str) -> Self {
        Self { text: crate::string::snapshot(vm, text), offset: 0, operation }
    }

    fn take_while<'vm>(&mut self, vm: &'vm Vm, fits: impl Fn(u8) -> bool) -> &'vm [u8] {
        let rest = &self.text.bytes(vm)[self.offset..];
        let taken = &rest[..rest.iter().take_while(|&&byte| fits(byte)).count()];
        self.offset += taken.len();
        taken
    }

    fn next(&mut self, vm: &Vm) -> Result<Option<(Kind, Count)>> {
        let letter = loop {
            self.take_while(vm, crate::string::text::is_space);
            match self.text.bytes(vm).get(self.offset) {
                Some(b'#') => self.take_while(vm, |byte| byte != b'\n'),
                Some(&letter) => break letter,
                None => return Ok(None),
            };
        };
        self.offset += 1;
        let modifiers = self.take_while(vm, |byte| b"_!<>".contains(&byte));
        if let Some(&modifier) = modifiers.first().filter(|_| !b"sSiIlLqQjJ".contains(&letter)) {
            raise!(vm, ARGUMENT_ERROR, "'{}' allowed only after types sSiIlLqQjJ", char::from(modifier));
        }
        if modifiers.iter().filter(|modifier| b"<>".contains(modifier)).count() > 1 {
            raise!(vm, RANGE_ERROR, "Can't use both '<' and '>'");
        }
        let count = match self.take_while(vm, |byte| byte.is_ascii_digit()) {
            [] if self.text.bytes(vm).get(self.offset) == Some(&b'*') => {
                self.offset += 1;
                Count::Star
            }
            [] => Count::Absent,
            digits => match String::from_utf8_lossy(digits).parse::<i64>() {
                Ok(count) => Count::Exactly(count as usize),
                Err(_) => raise!(vm, RANGE_ERROR, "pack length too big"),
            },
        };
        if let Some(kind) = kind(letter, modifiers) {
            return Ok(Some((kind, count)));
        }
        let show = |bytes: &[u8]| -> String {
            let shown = |&byte: &u8| {
                if (b' '..=b'~').contains(&byte) { char::from(byte).into() } else { format!("\\x{byte:02X}") }
            };
            bytes.iter().map(shown).collect::<Vec<String>>().concat()
        };
        match letter {
            b'p' | b'P' => {
                raise!(vm, NOT_IMPLEMENTED_ERROR, "pointers are not supported in {}", self.operation)
            }
            b'%' => raise!(vm, ARGUMENT_ERROR, "% is not supported"),
            _ => raise!(
                vm,
                ARGUMENT_ERROR,
                "unknown {} directive '{}' in '{}'",
                self.operation,
                show(&[letter]),
                show(self.text.bytes(vm))
            ),
        }
    }
}

fn kind(letter: u8, modifiers: &[u8]) -> Option<Kind> {
    let native = modifiers.contains(&b'>') || !modifiers.contains(&b'<') && cfg!(target_endian = "big");
    let integer = |size, big_endian, signed| Kind::Integer { layout: Layout { size, big_endian }, signed };
    let float = |size, big_endian| Kind::Float(Layout { size, big_endian });
    let is_lower = letter.is_ascii_lowercase();
    Some(match letter {
        b'c' | b'C' => integer(1, native, is_lower),
        b's' | b'S' => integer(2, native, is_lower),
        b'l' | b'L' if modifiers.iter().any(|modifier| b"_!".contains(modifier)) => {
            integer(size_of::<std::ffi::c_long>(), native, is_lower)
        }
        b'i' | b'I' | b'l' | b'L' => integer(4, native, is_lower),
        b'q' | b'Q' | b'j' | b'J' => integer(8, native, is_lower),
        b'n' | b'v' => integer(2, letter == b'n', false),
        b'N' | b'V' => integer(4, letter == b'N', false),
        b'f' | b'F' => float(4, native),
        b'd' | b'D' => float(8, native),
        b'e' | b'g' => float(4, letter == b'g'),
        b'E' | b'G' => float(8, letter == b'G'),
        b'U' => Kind::Utf8,
        b'w' => Kind::Compressed,
        b'a' => Kind::Bytes(Padding::Zeros),
        b'A' => Kind::Bytes(Padding::Spaces),
        b'Z' => Kind::Bytes(Padding::Terminator),
        b'b' | b'B' => Kind::Digits { bits: 1, high_first: !is_lower },
        b'h' | b'H' => Kind::Digits { bits: 4, high_first: !is_lower },
        b'm' => Kind::Base64,
        b'u' => Kind::Uuencoded,
        b'M' => Kind::QuotedPrintable,
        b'x' => Kind::Forward,
        b'X' => Kind::Back,
        b'@' => Kind::Position,
        _ => return None,
    })
}

/// How far to shift the digit at `index` within its byte.
fn digit_shift(index: usize, bits: usize, high_first: bool) -> usize {
    let from_low = index * bits % 8;
    if high_first { 8 - bits - from_low } else { from_low }
}
