//! Rewriting Ruby's patterns for Oniguruma, and finding which encoding they demand.
//!
//! The two dialects differ in little: in Ruby `\d`, `\s` and `\w` match only ASCII unless `(?u)` is
//! on, `\u{...}` lists code points, escaped bytes combine into characters, and assertions may be repeated.

use bstr::ByteSlice;
use superrb_bytecode::Decoded;
use superrb_runtime::Encoding;

use super::{EXTENDED, IGNORE_CASE};

#[derive(Default)]
pub struct Translation {
    pattern: Vec<u8>,
    /// The places, in negated classes, where Unicode needs the letters that fold to `k` and `s` listed.
    folding_holes: Vec<usize>,
    /// The encoding that its characters beyond ASCII are in, if it has any.
    pub demands: Option<Encoding>,
    pub has_property: bool,
    /// Whether it asks the case or the kind of characters beyond ASCII.
    pub classifies: bool,
    /// Whether it has `\G`.
    pub has_search_anchor: bool,
}

impl Translation {
    /// The pattern to compile for text in `encoding`.
    pub fn pattern(&self, encoding: Encoding) -> Vec<u8> {
        let mut pattern = self.pattern.clone();
        for &hole in self.folding_holes.iter().rev().filter(|_| encoding.is_unicode()) {
            pattern.splice(hole..hole, "\u{17f}\u{212a}".bytes());
        }
        pattern
    }
}

/// The options in force at some point of a pattern.
#[derive(Clone, Copy)]
struct Mode {
    extended: bool,
    ignore_case: bool,
    unicode: bool,
}

struct Translator<'a> {
    rest: &'a [u8],
    encoding: Encoding,
    mode: Mode,
    /// For each open group, the mode outside it and where it starts in the result.
    enclosing: Vec<(Mode, usize)>,
    /// Where the latest assertion starts in the result.
    anchor: Option<usize>,
    class_depth: usize,
    result: Translation,
}

const ASSERTIONS: [&str; 13] =
    ["^", "$", r"\A", r"\Z", r"\z", r"\b", r"\B", r"\G", r"\K", "(?=", "(?!", "(?<=", "(?<!"];

type Result<T = ()> = std::result::Result<T, &'static str>;

pub fn translate(source: &[u8], encoding: Encoding, options: u8) -> Result<Translation> {
    let mut translator = Translator {
        rest: source,
        encoding,
        mode: Mode {
            extended: options & EXTENDED != 0,
            ignore_case: options & IGNORE_CASE != 0,
            unicode: false,
        },
        enclosing: Vec::new(),
        class_depth: 0,
        anchor: None,
        result: Translation::default(),
    };
    while !translator.rest.is_empty() {
        translator.step()?;
    }
    Ok(translator.result)
}

impl<'a> Translator<'a> {
    fn take(&mut self, count: usize) -> &'a [u8] {
        self.rest.split_off(..count.min(self.rest.len())).unwrap_or_default()
    }

    fn take_while(&mut self, most: usize, fits: impl Fn(&u8) -> bool) -> &'a [u8] {
        self.take(self.rest.iter().take(most).take_while(|byte| fits(byte)).count())
    }

    fn emit(&mut self, bytes: impl AsRef<[u8]>) {
        self.result.pattern.extend_from_slice(bytes.as_ref());
    }

    fn copy(&mut self, count: usize) {
        let bytes = self.take(count);
        self.emit(bytes);
    }

    fn demand(&mut self, encoding: Encoding) -> Result {
        match self.result.demands.replace(encoding) {
            Some(earlier) if earlier != encoding => Err("UTF-8 character in non UTF-8 regexp"),
            _ => Ok(()),
        }
    }

    fn step(&mut self) -> Result {
        let (outside, start) = (self.class_depth == 0, self.result.pattern.len());
        if outside && ASSERTIONS.iter().any(|assertion| self.rest.starts_with(assertion.as_bytes())) {
            self.anchor = Some(start);
        }
        self.result.classifies |= self.mode.ignore_case
            || self.mode.unicode
            || matches!(self.rest, [b'[', b':', ..] | [b'\\', b'b' | b'B' | b'p' | b'P', ..]);
        match *self.rest {
            [b'\\', ..] => self.escape()?,
            [0x80..=0xff, ..] => {
                let Decoded::Character { width, .. } = self.encoding.decode(self.rest) else {
                    return Err("invalid multibyte character");
                };
                self.demand(self.encoding)?;
                self.copy(width);
            }
            [b'[', ..] => {
                self.class_depth += 1;
                self.copy(if self.rest.starts_with(b"[^") { 2 } else { 1 });
                self.copy(self.rest.starts_with(b"]").into());
            }
            [b']', ..] => {
                self.class_depth = self.class_depth.saturating_sub(1);
                self.copy(1);
            }
            [b'#', ..] if outside && self.mode.extended => {
                _ = self.take_while(usize::MAX, |&byte| byte != b'\n');
            }
            [b'(', b'?', b'#', ..] if outside => self.comment()?,
            [b'(', ..] if outside => self.open_group()?,
            [b')', ..] if outside => {
                let (mode, start) = self.enclosing.pop().unwrap_or((self.mode, start));
                self.mode = mode;
                self.copy(1);
                self.allow_repetition(start);
            }
            _ => self.copy(1),
        }
        if self.enclosing.last().is_none_or(|&(_, opened)| opened < start) {
            self.allow_repetition(start);
        }
        Ok(())
    }

    /// Oniguruma refuses to repeat an assertion, as in `(?:^|,)?`, unless a group that sets options holds it.
    fn allow_repetition(&mut self, start: usize) {
        if self.anchor >= Some(start) && matches!(self.rest, [b'?' | b'*' | b'+' | b'{', ..]) {
            const OPENER: &str = "(?-:";
            self.result.pattern.splice(start..start, OPENER.bytes());
            self.result
                .folding_holes
                .iter_mut()
                .filter(|hole| **hole > start)
                .for_each(|hole| *hole += OPENER.len());
            self.emit(")");
        }
    }

    fn comment(&mut self) -> Result {
        loop {
            match self.take(1) {
                b"" => return Err("end pattern in group"),
                b")" => break,
                b"\\" => _ = self.take(1),
                _ => {}
            }
        }
        self.emit("(?#)");
        Ok(())
    }

    fn open_group(&mut self) -> Result {
        self.enclosing.push((self.mode, self.result.pattern.len()));
        self.copy(1);
        let [b'?', first, ..] = *self.rest else { return Ok(()) };
        if !first.is_ascii_alphabetic() && first != b'-' {
            return Ok(());
        }
        self.take(1);
        let (mut on, mut off, mut enables) = (String::new(), String::new(), true);
        for &letter in self.take_while(usize::MAX, |&byte| byte.is_ascii_alphabetic() || byte == b'-') {
            match letter {
                b'-' => enables = false,
                b'i' => self.mode.ignore_case = enables,
                b'x' => self.mode.extended = enables,
                b'm' => {}
                b'a' | b'd' | b'u' if enables => self.mode.unicode = letter == b'u',
                _ => return Err("undefined group option"),
            }
            // Oniguruma's `P` keeps every named class to ASCII, as Ruby's `a` does.
            match letter {
                b'-' => {}
                b'a' => on.push('P'),
                b'd' | b'u' => off.push('P'),
                _ => if enables { &mut on } else { &mut off }.push(letter.into()),
            }
        }
        self.emit(format!("?{on}-{off}"));
        if self.rest.starts_with(b")") {
            self.enclosing.pop();
            self.copy(1);
        }
        Ok(())
    }

    fn escape(&mut self) -> Result {
        match self.rest[1..] {
            [] => return Err("too short escape sequence"),
            [b'u', ..] => self.code_points()?,
            [b'x' | b'c' | b'C' | b'M' | b'0', ..] | [b'2' | b'3', b'0'..=b'7', b'0'..=b'7', ..] => {
                self.escaped_character()?
            }
            [letter @ (b'd' | b'D' | b's' | b'S' | b'w' | b'W'), ..] if !self.mode.unicode => {
                self.take(2);
                let class = match letter {
                    b'd' => "[0-9]",
                    b'D' => "[^0-9]",
                    b's' => r"[\t-\r\x20]",
                    b'S' => r"[^\t-\r\x20]",
                    // Without its own options, this would take in the letters that fold to `k` and `s`.
                    b'w' if self.mode.ignore_case && self.class_depth == 0 => "(?-i:[0-9A-Z_a-z])",
                    b'W' if self.mode.ignore_case && self.class_depth == 0 => "(?-i:[^0-9A-Z_a-z])",
                    b'w' => "[0-9A-Z_a-z]",
                    _ if self.mode.ignore_case => {
                        self.result.folding_holes.push(self.result.pattern.len() + "[^".len());
                        "[^0-9A-Z_a-z]"
                    }
                    _ => "[^0-9A-Z_a-z]",
                };
                self.emit(class);
            }
            // Only Oniguruma gives these a meaning.
            [b'y' | b'Y' | 0x80..=0xff, ..] => _ = self.take(1),
            [letter, ..] => {
                self.result.has_search_anchor |= letter == b'G';
                self.result.has_property |= matches!(letter, b'p' | b'P');
                self.copy(2);
            }
        }
        Ok(())
    }

    fn number(&mut self, radix: u32, most_digits: usize) -> Option<u32> {
        let digits = self.take_while(most_digits, |&byte| char::from(byte).is_digit(radix));
        u32::from_str_radix(digits.to_str().ok()?, radix).ok()
    }

    fn code_points(&mut self) -> Result {
        self.take(2);
        if !self.rest.starts_with(b"{") {
            let has_four_digits =
                self.rest.get(..4).is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit));
            let code = self.number(16, 4).filter(|_| has_four_digits).ok_or("invalid Unicode escape")?;
            return self.code_point(code);
        }
        self.take(1);
        let mut count = 0;
        loop {
            self.take_while(usize::MAX, u8::is_ascii_whitespace);
            match self.number(16, 7) {
                Some(code) => self.code_point(code)?,
                None if count > 0 && self.take(1) == b"}" => return Ok(()),
                None => return Err("invalid Unicode list"),
            }
            count += 1;
        }
    }

    fn code_point(&mut self, code: u32) -> Result {
        if code < 0x80 {
            self.emit(format!("\\x{code:02X}"));
            return Ok(());
        }
        self.emit(&*Encoding::Utf8.encode(code).ok_or("invalid Unicode range")?);
        self.demand(Encoding::Utf8)
    }

    /// Reads as many escaped bytes as make up one character.
    fn escaped_character(&mut self) -> Result {
        let encoding = if self.encoding == Encoding::UsAscii { Encoding::Binary } else { self.encoding };
        let mut bytes = vec![self.escaped_byte(0)?];
        loop {
            match encoding.decode(&bytes) {
                Decoded::Character { code: code @ ..0x80, .. } => return self.code_point(code),
                Decoded::Character { .. } => break,
                Decoded::Incomplete if self.rest.starts_with(b"\\") => bytes.push(self.escaped_byte(0)?),
                Decoded::Incomplete => return Err("too short escaped multibyte character"),
                Decoded::Invalid(_) => return Err("invalid multibyte escape"),
            }
        }
        self.emit(bytes);
        self.demand(encoding)
    }

    /// Reads an escape such as `\xE9` or `\M-\C-a`, inside `prefixes` others.
    fn escaped_byte(&mut self, prefixes: u8) -> Result<u8> {
        const TOO_SHORT: &str = "too short escape sequence";
        let (prefix, apply): (usize, fn(u8) -> u8) = match *self.rest {
            [b'\\', b'x', ..] => {
                self.take(2);
                return self.number(16, 2).map(|byte| byte as u8).ok_or("invalid hex escape");
            }
            [b'\\', b'0'..=b'7', ..] => {
                self.take(1);
                return self
                    .number(8, 3)
                    .and_then(|code| u8::try_from(code).ok())
                    .ok_or("invalid escape code");
            }
            [b'\\', b'M' | b'C' | b'c', ..] if prefixes == 2 => {
                return Err("duplicate meta or control prefix escape");
            }
            [b'\\', b'M', b'-', ..] => (3, |byte| byte | 0x80),
            [b'\\', b'C', b'-', ..] => (3, |byte| byte & 0x9f),
            [b'\\', b'c', ..] => (2, |byte| byte & 0x9f),
            [b'\\', letter, ..] => {
                self.take(2);
                let named = crate::string::NAMED_ESCAPES.iter().find(|(_, name)| *name == letter);
                return named
                    .map(|(control, _)| *control)
                    .or((letter == b'\\').then_some(letter))
                    .ok_or(TOO_SHORT);
            }
            [byte @ ..0x80, ..] if byte != b'\\' => return Ok(self.take(1)[0]),
            _ => return Err(TOO_SHORT),
        };
        self.take(prefix);
        self.escaped_byte(prefixes + 1).map(apply)
    }
}
