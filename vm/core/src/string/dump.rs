//! `String#dump` and `#undump`: a string as a literal of printable ASCII, and back.

use bstr::ByteSlice;
use superrb_runtime::{ClassId, Encoding, Result, Str, Vm, error, raise};

use super::inspect::{NAMED_ESCAPES, write_ascii, write_bytes, write_code_point};
use super::{Text, build};

pub fn install(vm: &Vm) {
    vm.builtins(ClassId::STRING).method("dump", dump).method("undump", undump);
}

fn dump(vm: &mut Vm, this: Str) -> Result<Str> {
    let encoding = this.encoding();
    let text =
        Text::new(this.bytes(vm), if encoding == Encoding::Utf8 { encoding } else { Encoding::Binary });
    let mut out = vec![b'"'];
    for character in text.characters() {
        match character.code {
            _ if write_ascii(&mut out, text, character).is_some() => {}
            Some(code @ 0x80..) if encoding == Encoding::Utf8 => write_code_point(&mut out, code),
            _ => write_bytes(&mut out, &text.bytes[character.range()]),
        }
    }
    out.push(b'"');
    if encoding.is_ascii_compatible() {
        return build(vm, &out, encoding);
    }
    out.extend(format!(".dup.force_encoding(\"{}\")", encoding.name()).bytes());
    build(vm, &out, Encoding::Binary)
}

fn undump(vm: &mut Vm, this: Str) -> Result<Str> {
    crate::encoding::require_ascii_compatible(vm, this.encoding())?;
    if !this.is_ascii(vm) {
        raise!(vm, RUNTIME_ERROR, "non-ASCII character detected");
    }
    let (bytes, encoding) = parse(this.bytes(vm)).map_err(|reason| error!(vm, RUNTIME_ERROR, "{reason}"))?;
    build(vm, &bytes, encoding.unwrap_or(this.encoding()))
}

const MALFORMED: &str =
    "invalid dumped string; not wrapped with '\"' nor '\"...\".force_encoding(\"...\")' form";

fn hexadecimal(digits: &[u8]) -> Option<u32> {
    u32::from_str_radix(digits.to_str().ok().filter(|digits| !digits.starts_with('+'))?, 16).ok()
}

fn parse(dumped: &[u8]) -> std::result::Result<(Vec<u8>, Option<Encoding>), &'static str> {
    if dumped.contains(&0) {
        return Err("string contains null byte");
    }
    let mut rest = dumped.strip_prefix(b"\"").filter(|rest| !rest.is_empty()).ok_or(MALFORMED)?;
    let (mut bytes, mut has_unicode, mut has_high_bytes) = (Vec::new(), false, false);
    let suffix = loop {
        let taken = match rest {
            [] => return Err("unterminated dumped string"),
            [b'"', suffix @ ..] => break suffix,
            [b'\\', b'u', escape @ ..] => {
                let (digits, taken) = match escape {
                    [b'{', ..] => escape
                        .find_byte(b'}')
                        .map(|end| (&escape[1..end], end + 1))
                        .ok_or("invalid Unicode escape")?,
                    _ => (escape.get(..4).ok_or("invalid Unicode escape")?, 4),
                };
                for digits in digits.fields() {
                    let code = hexadecimal(digits).ok_or("invalid Unicode escape")?;
                    bytes.extend_from_slice(&Encoding::Utf8.encode(code).ok_or("invalid Unicode codepoint")?);
                }
                has_unicode = true;
                2 + taken
            }
            [b'\\', b'x', escape @ ..] => {
                let byte = escape.get(..2).and_then(hexadecimal).ok_or("invalid hex escape")?;
                has_high_bytes |= byte >= 0x80;
                bytes.push(byte as u8);
                4
            }
            [b'\\', letter, ..] => {
                match NAMED_ESCAPES.iter().find(|(_, name)| name == letter) {
                    Some((control, _)) => bytes.push(*control),
                    None if b"\\\"#".contains(letter) => bytes.push(*letter),
                    None => bytes.extend([b'\\', *letter]),
                }
                2
            }
            [b'\\'] => return Err("invalid escape"),
            [byte, ..] => {
                bytes.push(*byte);
                1
            }
        };
        rest = &rest[taken..];
    };
    if has_unicode && has_high_bytes {
        return Err("hex escape and Unicode escape are mixed");
    }
    if suffix.is_empty() {
        return Ok((bytes, has_unicode.then_some(Encoding::Utf8)));
    }
    let call = suffix.strip_prefix(b".dup").unwrap_or(suffix);
    let name = call
        .strip_prefix(b".force_encoding(\"")
        .and_then(|rest| rest.strip_suffix(b"\")"))
        .ok_or(MALFORMED)?;
    if has_unicode {
        return Err("dumped string contained Unicode escape but used force_encoding");
    }
    Ok((bytes, Some(Encoding::named(name).ok_or("dumped string has unknown encoding name")?)))
}
