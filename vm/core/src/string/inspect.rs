//! `String#inspect`, and the escapes that it shares with `dump`.

use std::io::Write;

use superrb_runtime::{ClassId, Encoding, Str, Vm};
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

use super::Text;
use super::text::Character;

pub fn install(vm: &Vm) {
    vm.builtins(ClassId::STRING).method("inspect", |vm: &mut Vm, this: Str| inspect(vm, this));
}

/// The control characters that a letter after a backslash stands for.
pub const NAMED_ESCAPES: [(u8, u8); 8] = [
    (b'\n', b'n'),
    (b'\r', b'r'),
    (b'\t', b't'),
    (0x0c, b'f'),
    (0x0b, b'v'),
    (0x08, b'b'),
    (0x07, b'a'),
    (0x1b, b'e'),
];

/// Whether a character beyond ASCII can be shown as itself.
pub fn is_printable(encoding: Encoding, code: u32) -> bool {
    use GeneralCategory::{Control, LineSeparator, ParagraphSeparator, Unassigned};
    if !encoding.is_unicode() {
        return encoding != Encoding::Binary && code >= 0xa0;
    }
    // The alphabets up to Greek, and the common ideographs, need no search of the table.
    matches!(code, 0xa0..0x378 | 0x4e00..0xa000)
        || char::from_u32(code).is_some_and(|each| {
            !matches!(each.general_category(), Control | Unassigned | LineSeparator | ParagraphSeparator)
        })
}

/// Writes an ASCII character as a literal in double quotes would, unless it takes a numeric escape.
pub fn write_ascii(out: &mut Vec<u8>, text: Text, character: Character) -> Option<()> {
    let starts_interpolation =
        || matches!(text.at(character.end).and_then(Character::ascii), Some(b'{' | b'$' | b'@'));
    match character.ascii()? {
        byte @ (b'"' | b'\\') => out.extend([b'\\', byte]),
        b'#' if starts_interpolation() => out.extend(b"\\#"),
        byte @ b' '..=b'~' => out.push(byte),
        byte => out.extend([b'\\', NAMED_ESCAPES.iter().find(|(control, _)| *control == byte)?.1]),
    }
    Some(())
}

pub fn write_code_point(out: &mut Vec<u8>, code: u32) {
    let _infallible =
        if code > 0xffff { write!(out, "\\u{{{code:X}}}") } else { write!(out, "\\u{code:04X}") };
}

pub fn write_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    for byte in bytes {
        let _infallible = write!(out, "\\x{byte:02X}");
    }
}

/// `String#inspect`.
pub fn inspect(vm: &mut Vm, string: Str) -> Str {
    let shown_in = crate::encoding::inspection_encoding(vm);
    let text = Text::unscanned(vm, string);
    let mut out = Vec::with_capacity(text.len() + 16);
    out.push(b'"');
    let is_plain = |byte: &&u8| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'#' | b'\\');
    let mut offset = 0;
    loop {
        if text.encoding.is_ascii_compatible() {
            let start = out.len();
            out.extend(text.bytes[offset..].iter().take_while(is_plain));
            offset += out.len() - start;
        }
        let Some(character) = text.at(offset) else { break };
        offset = character.end;
        let bytes = &text.bytes[character.range()];
        match character.code {
            _ if text.encoding.form() == superrb_bytecode::Form::Dummy => write_bytes(&mut out, bytes),
            _ if write_ascii(&mut out, text, character).is_some() => {}
            Some(code @ 0x80..) if text.encoding == shown_in && is_printable(shown_in, code) => {
                out.extend(bytes)
            }
            Some(code) if text.encoding.is_unicode() => write_code_point(&mut out, code),
            Some(code @ 0x100..) => out.extend(format!("\\x{{{code:X}}}").bytes()),
            Some(code) => write_bytes(&mut out, &[code as u8]),
            None => write_bytes(&mut out, bytes),
        }
    }
    out.truncate(superrb_runtime::MAX_LENGTH - 1);
    out.push(b'"');
    Str::encoded(vm, &out, shown_in)
}
