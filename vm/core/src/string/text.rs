//! A string's bytes seen as characters. A byte that starts no character counts as one of its own.

use std::ops::Range;

use bstr::ByteSlice;
use superrb_bytecode::{Decoded, Form};
use superrb_runtime::{Encoding, Error, Result, Str, Validity, Vm, error, raise};

/// How much work it takes to find the characters.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    OneBytePerCharacter,
    ValidUtf8,
    General,
}

/// A borrowed string. Offsets count bytes, and indexes count characters.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub bytes: &'a [u8],
    pub encoding: Encoding,
    layout: Layout,
}

/// One character of a [`Text`]. It has no code if its bytes are not valid.
#[derive(Clone, Copy)]
pub struct Character {
    pub start: usize,
    pub end: usize,
    pub code: Option<u32>,
}

impl Character {
    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }

    pub fn ascii(self) -> Option<u8> {
        self.code.filter(|&code| code < 0x80).map(|code| code as u8)
    }
}

fn is_continuation(byte: u8) -> bool {
    byte & 0xc0 == 0x80
}

impl<'a> Text<'a> {
    #[inline]
    pub fn of(vm: &'a Vm, string: Str) -> Self {
        let encoding = string.encoding();
        let layout = match encoding.form() {
            Form::Byte | Form::SevenBit | Form::Dummy => Layout::OneBytePerCharacter,
            form => match string.validity(vm) {
                Validity::Ascii => Layout::OneBytePerCharacter,
                Validity::Valid if form == Form::Utf8 => Layout::ValidUtf8,
                _ => Layout::General,
            },
        };
        Self { bytes: string.bytes(vm), encoding, layout }
    }

    /// Bytes of which nothing is known.
    pub fn new(bytes: &'a [u8], encoding: Encoding) -> Self {
        let layout =
            if encoding.form() == Form::Byte { Layout::OneBytePerCharacter } else { Layout::General };
        Self { bytes, encoding, layout }
    }

    /// As [`of`](Self::of), for an operation that looks at only a part, and so should not scan the whole.
    #[inline]
    pub fn unscanned(vm: &'a Vm, string: Str) -> Self {
        Self::new(string.bytes(vm), string.encoding())
    }

    /// As [`of`](Self::of), for an operation that needs every character to be valid.
    pub fn valid(vm: &'a Vm, string: Str) -> Result<Self> {
        if string.validity(vm) == Validity::Broken {
            return Err(invalid_bytes(vm, string.encoding()));
        }
        Ok(Self::of(vm, string))
    }

    /// As [`of`](Self::of), for an operation that needs to know what the characters mean.
    pub fn meaningful(vm: &'a Vm, string: Str) -> Result<Self> {
        if string.encoding().form() == Form::Dummy {
            raise!(
                vm,
                COMPATIBILITY_ERROR,
                "incompatible encoding with this operation: {}",
                string.encoding().name()
            );
        }
        Ok(Self::of(vm, string))
    }

    #[inline]
    pub fn len(self) -> usize {
        self.bytes.len()
    }

    #[inline]
    pub fn is_single_byte(self) -> bool {
        self.layout == Layout::OneBytePerCharacter
    }

    /// The character that starts at `offset`.
    #[inline]
    pub fn at(self, offset: usize) -> Option<Character> {
        let rest = self.bytes.get(offset..).filter(|rest| !rest.is_empty())?;
        let (code, width) = match self.encoding.decode(rest) {
            Decoded::Character { code, width } => (Some(code), width),
            _ => (None, self.encoding.unit().min(rest.len())),
        };
        Some(Character { start: offset, end: offset + width, code })
    }

    /// The character that ends at `offset`.
    #[inline]
    pub fn before(self, offset: usize) -> Option<Character> {
        let last = offset.checked_sub(1)?;
        self.at(if self.is_boundary(last) { last } else { self.start_of_character(last) })
    }

    /// The offset after the character at `offset`. From the end, that is one past the end.
    #[inline]
    pub fn step(self, offset: usize) -> usize {
        self.at(offset).map_or(offset + 1, |character| character.end)
    }

    #[inline]
    pub fn characters(self) -> impl Iterator<Item = Character> + 'a {
        self.characters_from(0)
    }

    #[inline]
    pub fn characters_from(self, offset: usize) -> impl Iterator<Item = Character> + 'a {
        std::iter::successors(self.at(offset), move |character| self.at(character.end))
    }

    /// The number of characters.
    #[inline]
    pub fn length(self) -> usize {
        self.count(0..self.len())
    }

    /// The number of characters in a range of bytes.
    #[inline]
    pub fn count(self, range: Range<usize>) -> usize {
        match self.layout {
            Layout::OneBytePerCharacter => range.len(),
            Layout::ValidUtf8 => bytecount::num_chars(&self.bytes[range]),
            Layout::General => Self { bytes: &self.bytes[range], ..self }.characters().count(),
        }
    }

    /// The offset `count` characters after `offset`, unless that is past the end.
    #[inline]
    pub fn advance(self, offset: usize, count: usize) -> Option<usize> {
        match self.layout {
            _ if count > self.len() - offset => None,
            Layout::OneBytePerCharacter => Some(offset + count),
            _ => self.walk(offset, count),
        }
    }

    fn walk(self, mut offset: usize, mut count: usize) -> Option<usize> {
        // The next `count` bytes hold no more than `count` characters, so they can be counted in bulk.
        while self.layout == Layout::ValidUtf8 && count > 16 {
            let end = offset + count;
            count -= bytecount::num_chars(self.bytes.get(offset..end)?);
            offset = end + self.bytes[end..].iter().take_while(|&&byte| is_continuation(byte)).count();
        }
        (0..count).try_fold(offset, |offset, _| Some(self.at(offset)?.end))
    }

    /// The offset of the character at `index`, which counts from the end if it is negative.
    #[inline]
    pub fn offset_of(self, index: i64) -> Option<usize> {
        let distance = index.unsigned_abs() as usize;
        match self.layout {
            _ if index >= 0 => self.advance(0, distance),
            Layout::OneBytePerCharacter => self.len().checked_sub(distance),
            Layout::ValidUtf8 => {
                (0..distance).try_fold(self.len(), |offset, _| Some(self.before(offset)?.start))
            }
            Layout::General => self.advance(0, self.length().checked_sub(distance)?),
        }
    }

    /// Where the character that holds the byte at `offset` starts.
    pub fn start_of_character(self, offset: usize) -> usize {
        if self.is_single_byte() || offset >= self.len() {
            return offset;
        }
        let covers = |start: &usize| self.step(*start) > offset;
        match self.encoding.form() {
            Form::Utf8 | Form::Utf16 { .. } | Form::Utf32 { .. } => {
                let unit = self.encoding.unit();
                (offset.saturating_sub(3).next_multiple_of(unit)..offset).step_by(unit).find(covers)
            }
            _ => {
                // No encoding has a byte below `0` inside a character.
                let certain = self.bytes[..offset].iter().rposition(|&byte| byte < b'0').unwrap_or(0);
                self.characters_from(certain).map(|character| character.start).find(covers)
            }
        }
        .unwrap_or(offset)
    }

    #[inline]
    pub fn is_boundary(self, offset: usize) -> bool {
        let is_plainly_so = || {
            self.encoding.form() == Form::Utf8
                && !self.bytes.get(offset).copied().is_some_and(is_continuation)
        };
        self.is_single_byte() || is_plainly_so() || self.start_of_character(offset) == offset
    }

    /// The first place from `offset` on where a character starts and `needle` follows.
    #[inline]
    pub fn find(self, needle: &[u8], mut offset: usize) -> Option<usize> {
        loop {
            let rest = self.bytes.get(offset..)?;
            offset += if let [byte] = needle { rest.find_byte(*byte) } else { rest.find(needle) }?;
            if self.is_boundary(offset) {
                return Some(offset);
            }
            offset += 1;
        }
    }

    /// The last such place, up to `offset`.
    pub fn find_last(self, needle: &[u8], mut offset: usize) -> Option<usize> {
        loop {
            offset = self.bytes[..self.len().min(offset + needle.len())].rfind(needle)?;
            if self.is_boundary(offset) {
                return Some(offset);
            }
            offset = offset.checked_sub(1)?;
        }
    }

    pub fn starts_with(self, prefix: &[u8]) -> bool {
        self.bytes.starts_with(prefix) && self.is_boundary(prefix.len())
    }

    pub fn ends_with(self, suffix: &[u8]) -> bool {
        self.bytes.ends_with(suffix) && self.is_boundary(self.len() - suffix.len())
    }

    /// Where the character before `offset` starts, if it is `wanted`.
    #[inline]
    pub fn back_over(self, offset: usize, wanted: u8) -> Option<usize> {
        self.before(offset).filter(|last| last.ascii() == Some(wanted)).map(|last| last.start)
    }
}

#[cold]
pub fn invalid_bytes(vm: &Vm, encoding: Encoding) -> Error {
    error!(vm, ARGUMENT_ERROR, "invalid byte sequence in {}", encoding.name())
}

/// Whether `String#split` and `#strip` take this for white space. Rust's own test leaves out `\v`.
#[inline]
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}
