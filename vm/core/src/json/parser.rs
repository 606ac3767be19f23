//! From JSON text to values.

use bstr::ByteSlice;
use superrb_runtime::{Array, Error, Hash, Keywords, Result, Str, Symbol, Value, Vm, symbol};

use super::{failure, plain_length};

const DEFAULT_DEPTH: i64 = 100;
/// How many recent keys are kept, so that the objects of an array share theirs.
const RECENT_KEYS: usize = 128;

struct Parser<'a> {
    text: &'a [u8],
    at: usize,
    depth: i64,
    /// Zero for no limit but the stack's.
    deepest: i64,
    symbolize_names: bool,
    allow_nan: bool,
    allow_trailing_comma: bool,
    allow_control_characters: bool,
    freeze: bool,
    /// What makes a number from the text of a decimal.
    decimal: Option<Value>,
    /// What each value is passed through, once it is whole.
    on_load: Option<Value>,
    recent_keys: [(&'a [u8], Value); RECENT_KEYS],
    unescaped: Vec<u8>,
}

pub(super) fn parse(vm: &mut Vm, _: Value, source: Str, options: Value) -> Result {
    let options = Keywords(options.cast());
    let option = |name| options.get(vm, name).filter(|value| value.truthy());
    let text = source.bytes(vm).to_vec();
    let mut parser = Parser {
        text: &text,
        at: 0,
        depth: 0,
        deepest: options
            .get(vm, symbol!("max_nesting"))
            .map_or(DEFAULT_DEPTH, |depth| depth.as_fixnum().unwrap_or(0)),
        symbolize_names: option(symbol!("symbolize_names")).is_some(),
        allow_nan: option(symbol!("allow_nan")).is_some(),
        allow_trailing_comma: option(symbol!("allow_trailing_comma")).is_some(),
        allow_control_characters: option(symbol!("allow_control_characters")).is_some(),
        freeze: option(symbol!("freeze")).is_some(),
        decimal: option(symbol!("decimal_class")),
        on_load: option(symbol!("on_load")),
        recent_keys: [(&[], Value::NIL); RECENT_KEYS],
        unescaped: Vec::new(),
    };
    let value = parser.value(vm)?;
    match parser.peek(vm)? {
        None => Ok(value),
        Some(_) => Err(parser.error(vm, "unexpected token at end of stream %")),
    }
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a [u8] {
        self.text.get(self.at..).unwrap_or_default()
    }

    /// A `ParserError` here. A `%` in `message` stands for the next word.
    #[cold]
    fn error(&self, vm: &mut Vm, message: &str) -> Error {
        let word: String =
            self.rest().chars().take_while(|character| !character.is_ascii_whitespace()).take(32).collect();
        let message =
            message.replace('%', &if self.rest().is_empty() { "EOF".into() } else { format!("'{word}'") });
        let before = &self.text[..self.text.len() - self.rest().len()];
        let (line, column) = (
            before.find_iter("\n").count() + 1,
            before.len() - before.rfind_byte(b'\n').map_or(0, |at| at + 1) + 1,
        );
        failure(vm, "JSON::ParserError", &format!("{message} at line {line} column {column}"))
    }

    /// The next byte that is not space or comment.
    #[inline]
    fn peek(&mut self, vm: &mut Vm) -> Result<Option<u8>> {
        loop {
            match self.text.get(self.at) {
                Some(b' ' | b'\n' | b'\r' | b'\t') => self.at += 1,
                Some(b'/') => self.skip_comment(vm)?,
                other => return Ok(other.copied()),
            }
        }
    }

    #[cold]
    fn skip_comment(&mut self, vm: &mut Vm) -> Result<()> {
        self.at += match self.rest() {
            [_, b'/', rest @ ..] => 2 + rest.find_byte(b'\n').unwrap_or(rest.len()),
            [_, b'*', rest @ ..] => {
                4 + rest
                    .find("*/")
                    .ok_or_else(|| self.error(vm, "unterminated comment, expected closing '*/'"))?
            }
            _ => return Err(self.error(vm, "unexpected token %")),
        };
        Ok(())
    }

    #[inline]
    fn accept(&mut self, vm: &mut Vm, byte: u8) -> Result<bool> {
        let found = self.peek(vm)? == Some(byte);
        self.at += usize::from(found);
        Ok(found)
    }

    fn value(&mut self, vm: &mut Vm) -> Result {
        let value = match self.peek(vm)? {
            Some(b'"') => self.string(vm).map(|plain| *Str::new(vm, plain.unwrap_or(&self.unescaped)))?,
            Some(b'[') => self.array(vm)?,
            Some(b'{') => self.object(vm)?,
            Some(b'n') => self.word(vm, "null", Some(Value::NIL))?,
            Some(b't') => self.word(vm, "true", Some(Value::TRUE))?,
            Some(b'f') => self.word(vm, "false", Some(Value::FALSE))?,
            Some(b'N') => self.word(vm, "NaN", self.allow_nan.then(|| vm.float(f64::NAN)))?,
            Some(b'I') => self.word(vm, "Infinity", self.allow_nan.then(|| vm.float(f64::INFINITY)))?,
            Some(b'-') if self.rest().starts_with(b"-I") => {
                self.word(vm, "-Infinity", self.allow_nan.then(|| vm.float(f64::NEG_INFINITY)))?
            }
            Some(b'-' | b'0'..=b'9') => self.number(vm)?,
            Some(_) => return Err(self.error(vm, "unexpected character: %")),
            None => return Err(self.error(vm, "unexpected end of input")),
        };
        let value = self.loaded(vm, value)?;
        if self.freeze {
            value.freeze();
        }
        Ok(value)
    }

    #[inline]
    fn loaded(&self, vm: &mut Vm, value: Value) -> Result {
        self.on_load.map_or(Ok(value), |hook| vm.call(hook, symbol!("call"), &[value]))
    }

    fn word(&mut self, vm: &mut Vm, word: &str, value: Option<Value>) -> Result {
        let value = value
            .filter(|_| self.rest().starts_with(word.as_bytes()))
            .ok_or_else(|| self.error(vm, "unexpected token %"))?;
        self.at += word.len();
        Ok(value)
    }

    fn number(&mut self, vm: &mut Vm) -> Result {
        let rest = self.rest();
        let digits_end = |start: usize| {
            Some(start + rest[start..].iter().take_while(|byte| byte.is_ascii_digit()).count())
                .filter(|&end| end > start)
        };
        let sign = usize::from(rest[0] == b'-');
        let whole = digits_end(sign).filter(|&end| rest[sign] != b'0' || end == sign + 1);
        let fraction =
            whole.and_then(|end| if rest.get(end) == Some(&b'.') { digits_end(end + 1) } else { Some(end) });
        let end = fraction.and_then(|end| match rest[end..] {
            [b'e' | b'E', b'+' | b'-', ..] => digits_end(end + 2),
            [b'e' | b'E', ..] => digits_end(end + 1),
            _ => Some(end),
        });
        let Some(text) = end.and_then(|end| rest[..end].to_str().ok()) else {
            return Err(self.error(vm, "invalid number: %"));
        };
        self.at += text.len();
        Ok(match self.decimal {
            _ if end == whole => text
                .parse()
                .map_or_else(|_| vm.big_integer(text.parse().unwrap_or_default()), |small| vm.integer(small)),
            Some(decimal) => vm.call(decimal, symbol!("call"), &[*Str::new(vm, text)])?,
            None => vm.float(text.parse().unwrap_or_default()),
        })
    }

    /// Reads a string. If it has an escape, the result is in `unescaped` instead.
    #[inline]
    fn string(&mut self, vm: &mut Vm) -> Result<Option<&'a [u8]>> {
        self.at += 1;
        let rest = self.rest();
        let length = plain_length(rest);
        if rest.get(length) != Some(&b'"') {
            return self.unescape(vm).map(|()| None);
        }
        self.at += length + 1;
        Ok(Some(&rest[..length]))
    }

    fn unescape(&mut self, vm: &mut Vm) -> Result<()> {
        self.unescaped.clear();
        loop {
            let (plain, rest) = self.rest().split_at(plain_length(self.rest()));
            self.unescaped.extend_from_slice(plain);
            self.at += plain.len();
            let (byte, length) = match *rest {
                [] | [b'\\'] => return Err(self.error(vm, "unexpected end of input, expected closing \"")),
                [b'"', ..] => {
                    self.at += 1;
                    return Ok(());
                }
                [b'\\', b'u', ..] => {
                    self.unicode_escape(vm)?;
                    continue;
                }
                [b'\\', letter, ..] => match b"\"\\/bfnrt".find_byte(letter) {
                    Some(index) => (b"\"\\/\x08\x0c\n\r\t"[index], 2),
                    None => return Err(self.error(vm, "invalid escape character in string: %")),
                },
                [control, ..] if self.allow_control_characters => (control, 1),
                _ => return Err(self.error(vm, "invalid ASCII control character in string")),
            };
            self.unescaped.push(byte);
            self.at += length;
        }
    }

    fn unicode_escape(&mut self, vm: &mut Vm) -> Result<()> {
        let unit = |text: &[u8]| {
            let digits = text.strip_prefix(b"\\u")?.get(..4)?;
            digits.iter().try_fold(0, |sum, &digit| Some(sum << 4 | char::from(digit).to_digit(16)? as u16))
        };
        let first = unit(self.rest())
            .ok_or_else(|| self.error(vm, "incomplete unicode character escape sequence at %"))?;
        let decoded = char::decode_utf16([Some(first), unit(&self.rest()[6..])].into_iter().flatten())
            .next()
            .and_then(|decoded| decoded.ok());
        let character = decoded.ok_or_else(|| self.error(vm, "incomplete surrogate pair at %"))?;
        self.at += 6 * character.len_utf16();
        self.unescaped.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
        Ok(())
    }

    fn key(&mut self, vm: &mut Vm) -> Result {
        let plain = self.string(vm)?;
        let text = plain.unwrap_or(&self.unescaped);
        let slot = (vm.hash_bytes(text) as usize) % RECENT_KEYS;
        if let (recent, key) = self.recent_keys[slot]
            && recent == text
            && !key.is_nil()
        {
            return Ok(key);
        }
        let key = if self.symbolize_names { Symbol::new(text).into() } else { *Str::new(vm, text) };
        key.freeze();
        if let Some(plain) = plain {
            self.recent_keys[slot] = (plain, key);
        }
        Ok(key)
    }

    /// Reads `item`s, separated by commas, up to `closer`.
    #[inline]
    fn sequence(
        &mut self,
        vm: &mut Vm,
        closer: u8,
        complaint: &str,
        mut item: impl FnMut(&mut Self, &mut Vm) -> Result<()>,
    ) -> Result<()> {
        self.at += 1;
        self.depth += 1;
        if self.deepest > 0 && self.depth > self.deepest {
            return Err(failure(vm, "JSON::NestingError", &format!("nesting of {} is too deep", self.depth)));
        }
        vm.check_native_stack()?;
        let mut is_closed = self.accept(vm, closer)?;
        while !is_closed {
            item(self, vm)?;
            is_closed = match self.accept(vm, b',')? {
                true => self.allow_trailing_comma && self.accept(vm, closer)?,
                false if self.accept(vm, closer)? => true,
                false => return Err(self.error(vm, complaint)),
            };
        }
        self.depth -= 1;
        Ok(())
    }

    fn array(&mut self, vm: &mut Vm) -> Result {
        let array = Array::new(vm);
        self.sequence(vm, b']', "expected ',' or ']' after array value", |parser, vm| {
            parser.value(vm).map(|value| array.push(vm, value))
        })?;
        Ok(*array)
    }

    fn object(&mut self, vm: &mut Vm) -> Result {
        let hash = Hash::new(vm);
        self.sequence(vm, b'}', "expected ',' or '}' after object value, got: %", |parser, vm| {
            if parser.peek(vm)? != Some(b'"') {
                return Err(parser.error(
                    vm,
                    if hash.is_empty() {
                        "expected object key, got %"
                    } else {
                        "expected object key, got: %"
                    },
                ));
            }
            let key = parser.key(vm)?;
            let key = parser.loaded(vm, key)?;
            if !parser.accept(vm, b':')? {
                return Err(parser.error(vm, "expected ':' after object key"));
            }
            let value = parser.value(vm)?;
            hash.insert(vm, key, value).map(drop)
        })?;
        Ok(*hash)
    }
}
