//! `String#encode`: converting text from one encoding to another, a character at a time.

use bstr::ByteSlice;
use superrb_bytecode::Decoded;
use superrb_runtime::{
    Block, ClassId, Encoding, Error, Keywords, Module, Result, Str, Symbol, Unfrozen, Value, Vm, raise, sym,
    symbol,
};

use super::repair::{replacement_character, scrub};
use super::repertoire::Repertoire;
use super::{default_internal, encoding_value, look_up};
use crate::string::{Text, build, relabelled, snapshot};

pub fn install(vm: &Vm) {
    for name in ["UndefinedConversionError", "InvalidByteSequenceError", "ConverterNotFoundError"] {
        vm.define_class(vm.class(ClassId::ENCODING), name, vm.class(ClassId::ENCODING_ERROR));
    }
    vm.builtins(ClassId::STRING).method("encode", encode).method(
        "encode!",
        |vm: &mut Vm,
         Unfrozen(this): Unfrozen<Str>,
         to: Option<Value>,
         from: Option<Value>,
         keywords: Keywords| {
            encode(vm, this, to, from, keywords).map(|result| this.replace(vm, result)).map(|()| this)
        },
    );
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Xml {
    Text,
    Attribute,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Newline {
    /// `\r\n` and `\r` become `\n`.
    Universal,
    CrLf,
    Cr,
}

#[derive(Clone, Copy, Default)]
struct Options {
    replaces_invalid: bool,
    replaces_undefined: bool,
    replacement: Option<Str>,
    fallback: Option<Value>,
    xml: Option<Xml>,
    newline: Option<Newline>,
}

/// The meaning of the symbol given for the option that a message calls `what`.
fn choice<T: Copy>(vm: &Vm, given: Option<Value>, what: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
    let Some(given) = given else { return Ok(None) };
    let name = given.as_symbol().map(Symbol::bytes);
    match choices.iter().find(|(choice, _)| name == Some(choice.as_bytes())) {
        Some(&(_, meaning)) => Ok(Some(meaning)),
        None if choices.len() == 1 => raise!(vm, ARGUMENT_ERROR, "unknown value for {what}"),
        None => {
            let shown = name.map(|name| format!(": {}", name.as_bstr())).unwrap_or_default();
            raise!(vm, ARGUMENT_ERROR, "unexpected value for {what} option{shown}")
        }
    }
}

impl Options {
    fn new(vm: &mut Vm, keywords: Keywords) -> Result<Self> {
        use Newline::{Cr, CrLf, Universal};
        const NEWLINES: [(&str, Newline); 4] =
            [("universal", Universal), ("lf", Universal), ("crlf", CrLf), ("cr", Cr)];
        if keywords.0.is_none() {
            return Ok(Self::default());
        }
        let get = |name: &str| keywords.get(vm, Symbol::new(name)).filter(|value| value.truthy());
        let flagged = NEWLINES.iter().find(|(name, _)| get(&format!("{name}_newline")).is_some());
        Ok(Self {
            replaces_invalid: choice(vm, get("invalid"), "invalid byte sequence", &[("replace", ())])?
                .is_some(),
            replaces_undefined: choice(vm, get("undef"), "undefined character", &[("replace", ())])?
                .is_some(),
            xml: choice(vm, get("xml"), "xml", &[("text", Xml::Text), ("attr", Xml::Attribute)])?,
            newline: choice(vm, get("newline"), "newline", &NEWLINES)?
                .or(flagged.map(|&(_, newline)| newline)),
            fallback: get("fallback"),
            replacement: get("replace").map(|given| vm.convert(given)).transpose()?,
        })
    }

    /// What an ASCII character is written as, if not as itself.
    fn decoration(&self, byte: u8, next: Option<u8>) -> Option<&'static str> {
        Some(match (byte, self.xml, self.newline) {
            (b'&', Some(_), _) => "&amp;",
            (b'<', Some(_), _) => "&lt;",
            (b'>', Some(_), _) => "&gt;",
            (b'"', Some(Xml::Attribute), _) => "&quot;",
            (b'\'', Some(Xml::Attribute), _) => "&apos;",
            (b'\r', _, Some(Newline::Universal)) => {
                if next == Some(b'\n') {
                    ""
                } else {
                    "\n"
                }
            }
            (b'\n', _, Some(Newline::CrLf)) => "\r\n",
            (b'\n', _, Some(Newline::Cr)) => "\r",
            _ => return None,
        })
    }
}

fn encoding_error(vm: &mut Vm, class: &str, message: &str) -> Error {
    let class = vm.constant_at(&format!("Encoding::{class}")).and_then(|class| vm.convert::<Module>(class));
    class.map_or_else(|error| error, |class| vm.error(class, message))
}

fn no_converter(vm: &mut Vm, from: &str, to: &str) -> Error {
    encoding_error(vm, "ConverterNotFoundError", &format!("code converter not found ({from} to {to})"))
}

fn encode(vm: &mut Vm, this: Str, to: Option<Value>, from: Option<Value>, keywords: Keywords) -> Result<Str> {
    let mut options = Options::new(vm, keywords)?;
    let from = from.map_or(Ok(Ok(this.encoding())), |from| look_up(vm, from))?;
    let to = match (to, default_internal(vm)) {
        (Some(to), _) => look_up(vm, to)?,
        (None, Some(internal)) => {
            (options.replaces_invalid, options.replaces_undefined) = (true, true);
            Ok(internal)
        }
        (None, None) => from,
    };
    let (Ok(from), Ok(to)) = (from, to) else {
        let name = |side: std::result::Result<Encoding, Str>| {
            side.map_or_else(|name| name.lossy(vm).into(), |known| known.name().into())
        };
        let (from, to): (String, String) = (name(from), name(to));
        return Err(no_converter(vm, &from, &to));
    };
    let source = if from == this.encoding() { this } else { relabelled(vm, this, from) };
    convert(vm, source, to, options)
}

fn convert(vm: &mut Vm, source: Str, to: Encoding, options: Options) -> Result<Str> {
    let from = source.encoding();
    let needs_tables = from != to && !(to.is_ascii_compatible() && source.is_ascii(vm));
    if !needs_tables && options.xml.is_none() && options.newline.is_none() {
        return match options.replaces_invalid && from == to {
            true => scrub(vm, source, options.replacement, Block::NONE),
            false => Ok(relabelled(vm, source, to)),
        };
    }
    // These two labels mean big-endian, unless a byte order mark says otherwise.
    let (start, source) = match (from, source.bytes(vm)) {
        (Encoding::Utf16, [0xff, 0xfe, ..]) => (2, relabelled(vm, source, Encoding::Utf16Le)),
        (Encoding::Utf16, [0xfe, 0xff, ..]) => (2, relabelled(vm, source, Encoding::Utf16Be)),
        (Encoding::Utf32, [0xff, 0xfe, 0, 0, ..]) => (4, relabelled(vm, source, Encoding::Utf32Le)),
        (Encoding::Utf32, [0, 0, 0xfe, 0xff, ..]) => (4, relabelled(vm, source, Encoding::Utf32Be)),
        _ => (0, snapshot(vm, source)),
    };
    let target = match to {
        Encoding::Utf16 => Encoding::Utf16Be,
        Encoding::Utf32 => Encoding::Utf32Be,
        _ => to,
    };
    let tables = Repertoire::of(source.encoding()).zip(Repertoire::of(target));
    if tables.is_none() && (needs_tables || !to.is_ascii_compatible()) {
        return Err(no_converter(vm, from.name(), to.name()));
    }
    let mut conversion =
        Conversion { source, target, tables: tables.filter(|_| from != to), options, out: Vec::new() };
    if target != to && !source.is_empty() {
        conversion.write("\u{feff}");
    }
    let quote = if options.xml == Some(Xml::Attribute) { "\"" } else { "" };
    conversion.write(quote);
    conversion.run(vm, start)?;
    conversion.write(quote);
    build(vm, &conversion.out, to)
}

struct Conversion {
    source: Str,
    target: Encoding,
    /// Without them, characters are copied as they are.
    tables: Option<(Repertoire, Repertoire)>,
    options: Options,
    out: Vec<u8>,
}

impl Conversion {
    /// Writes ASCII, or any text if the target is Unicode.
    fn write(&mut self, text: &str) {
        for bytes in text.chars().filter_map(|letter| self.target.encode(letter.into())) {
            self.out.extend_from_slice(&bytes);
        }
    }

    fn run(&mut self, vm: &mut Vm, mut offset: usize) -> Result<()> {
        while offset < self.source.len() {
            let text = Text::new(&self.source.bytes(vm)[offset..], self.source.encoding());
            let decoded = text.encoding.decode(text.bytes);
            let width = match decoded {
                Decoded::Character { width, .. } | Decoded::Invalid(width) => width,
                Decoded::Incomplete => text.len(),
            };
            let ascii = |offset| text.at(offset)?.ascii();
            let (bytes, range) = (&text.bytes[..width], offset..offset + width);
            match (ascii(0).and_then(|byte| self.options.decoration(byte, ascii(width))), self.tables) {
                (Some(decoration), _) => self.write(decoration),
                (None, None) => self.out.extend_from_slice(bytes),
                (None, Some((reader, writer))) if matches!(decoded, Decoded::Character { .. }) => {
                    let letter = reader.read(bytes);
                    if letter.and_then(|letter| writer.write(letter, &mut self.out)).is_none() {
                        self.undefined(vm, self.source.slice(vm, range), letter)?;
                    }
                }
                _ if self.options.replaces_invalid => self.replace(vm)?,
                _ => return Err(self.invalid(vm, range, decoded)),
            }
            offset += width;
        }
        Ok(())
    }

    fn replace(&mut self, vm: &mut Vm) -> Result<()> {
        match self.options.replacement {
            Some(replacement) => return self.insert(vm, replacement),
            None => self.write(replacement_character(self.target).encode_utf8(&mut [0; 4])),
        }
        Ok(())
    }

    fn insert(&mut self, vm: &mut Vm, text: Str) -> Result<()> {
        let converted = convert(vm, text, self.target, Options::default())?;
        self.out.extend_from_slice(converted.bytes(vm));
        Ok(())
    }

    fn undefined(&mut self, vm: &mut Vm, character: Str, letter: Option<char>) -> Result<()> {
        if let (Some(letter), Some(_)) = (letter, self.options.xml) {
            self.write(&format!("&#x{:X};", u32::from(letter)));
            return Ok(());
        }
        if self.options.replaces_undefined {
            return self.replace(vm);
        }
        let character = letter.map_or(character, |letter| Str::new(vm, letter.to_string()));
        if let Some(fallback) = self.options.fallback
            && let Some(given) =
                vm.call_if_defined(fallback, sym::INDEX, &[*character])?.and_then(Value::non_nil)
        {
            let given = vm.convert(given)?;
            return self.insert(vm, given).or_else(|_| raise!(vm, ARGUMENT_ERROR, "too big fallback string"));
        }
        let (shown, from, to) = match letter {
            Some(letter) => (format!("U+{:04X}", u32::from(letter)), Encoding::Utf8, self.target),
            None => (show(vm, character), self.source.encoding(), Encoding::Utf8),
        };
        let (source, target) = (self.source.encoding().description(), self.target.description());
        let message = match self.source.encoding() == Encoding::Utf8 || self.target == Encoding::Utf8 {
            true => format!("{shown} from {source} to {target}"),
            false => {
                format!("{shown} to {} in conversion from {source} to UTF-8 to {target}", to.description())
            }
        };
        Err(failure(vm, "UndefinedConversionError", &message, from, to).with(
            vm,
            symbol!("__error_char"),
            character,
        ))
    }

    fn invalid(&self, vm: &mut Vm, range: std::ops::Range<usize>, decoded: Decoded) -> Error {
        let (from, bytes) =
            (self.source.encoding(), relabelled(vm, self.source.slice(vm, range.clone()), Encoding::Binary));
        let could_go_on =
            decoded != Decoded::Incomplete && from.decode(bytes.bytes(vm)) == Decoded::Incomplete;
        let next =
            could_go_on.then(|| Str::encoded(vm, &self.source.bytes(vm)[range.end..][..1], Encoding::Binary));
        let message = match next {
            Some(next) => format!("{} followed by {} on {}", show(vm, bytes), show(vm, next), from.name()),
            None if decoded == Decoded::Incomplete => {
                format!("incomplete {} on {}", show(vm, bytes), from.name())
            }
            None => format!("{} on {}", show(vm, bytes), from.name()),
        };
        let to = if from == Encoding::Utf8 { self.target } else { Encoding::Utf8 };
        failure(vm, "InvalidByteSequenceError", &message, from, to)
            .with(vm, symbol!("__error_bytes"), bytes)
            .with(vm, symbol!("__readagain_bytes"), next.map_or(Value::NIL, Value::from))
            .with(vm, symbol!("__incomplete_input"), decoded == Decoded::Incomplete)
    }
}

fn show(vm: &mut Vm, bytes: Str) -> String {
    crate::string::inspect(vm, relabelled(vm, bytes, Encoding::Binary)).lossy(vm).into_owned()
}

fn failure(vm: &mut Vm, class: &str, message: &str, from: Encoding, to: Encoding) -> Error {
    let (from, to) = (encoding_value(vm, from), encoding_value(vm, to));
    let error = encoding_error(vm, class, message);
    error.with(vm, symbol!("__source_encoding"), from).with(vm, symbol!("__destination_encoding"), to)
}
