//! From values to JSON text, in the style that a `JSON::State` describes.

use std::io::Write;

use superrb_runtime::{
    Array, ClassId, Encoding, Hash, Result, Str, Symbol, Unpacked, Validity, Value, Vm, symbol,
};

use super::{failure, plain_length};

struct Generator {
    output: Vec<u8>,
    state: Value,
    indent: Vec<u8>,
    space: Vec<u8>,
    space_before: Vec<u8>,
    object_newline: Vec<u8>,
    array_newline: Vec<u8>,
    depth: i64,
    /// Zero for no limit but the stack's.
    deepest: i64,
    allow_nan: bool,
    ascii_only: bool,
    script_safe: bool,
    strict: bool,
}

/// With `as_core`, `value` is written as its core class is, whatever its own `to_json` does.
pub(super) fn generate(vm: &mut Vm, _: Value, value: Value, state: Value, as_core: bool) -> Result<Str> {
    let setting = |name: Symbol| vm.ivar(state, name).unwrap_or_default();
    let text = |name| setting(name).cast::<Str>().map_or_else(Vec::new, |text| text.bytes(vm).to_vec());
    let mut generator = Generator {
        output: Vec::with_capacity(256),
        state,
        indent: text(symbol!("@indent")),
        space: text(symbol!("@space")),
        space_before: text(symbol!("@space_before")),
        object_newline: text(symbol!("@object_nl")),
        array_newline: text(symbol!("@array_nl")),
        depth: setting(symbol!("@depth")).as_fixnum().unwrap_or(0).clamp(0, u16::MAX.into()),
        deepest: setting(symbol!("@max_nesting")).as_fixnum().unwrap_or(0),
        allow_nan: setting(symbol!("@allow_nan")).truthy(),
        ascii_only: setting(symbol!("@ascii_only")).truthy(),
        script_safe: setting(symbol!("@script_safe")).truthy(),
        strict: setting(symbol!("@strict")).truthy(),
    };
    generator.value(vm, value, as_core)?;
    Ok(Str::new(vm, generator.output))
}

impl Generator {
    fn put(&mut self, text: impl AsRef<[u8]>) {
        self.output.extend_from_slice(text.as_ref());
    }

    fn value(&mut self, vm: &mut Vm, value: Value, as_core: bool) -> Result<()> {
        let is_plain = |class| as_core || vm.class_id_of(value) == class;
        match value.unpack() {
            Unpacked::Nil => self.put("null"),
            Unpacked::Boolean(which) => self.put(if which { "true" } else { "false" }),
            Unpacked::Fixnum(number) => self.put(itoa::Buffer::new().format(number)),
            Unpacked::BigInt(number) => self.put(number.get(vm).to_string()),
            Unpacked::Float(number) => self.float(vm, number)?,
            Unpacked::Symbol(name) if self.strict => self.quote(name.bytes()),
            Unpacked::String(text) if is_plain(ClassId::STRING) => self.string(vm, text)?,
            Unpacked::Array(array) if is_plain(ClassId::ARRAY) => self.array(vm, array)?,
            Unpacked::Hash(hash) if is_plain(ClassId::HASH) => self.object(vm, hash)?,
            _ => {
                let text =
                    vm.call(self.state, symbol!("generate_other"), &[value, vm.integer(self.depth)])?;
                let text: Str = vm.expect_type(text, "String")?;
                self.put(text.bytes(vm));
            }
        }
        Ok(())
    }

    fn float(&mut self, vm: &mut Vm, number: f64) -> Result<()> {
        if !number.is_finite() {
            let name = crate::numeric::float_to_string(number);
            if !self.allow_nan {
                return Err(failure(vm, "JSON::GeneratorError", &format!("{name} not allowed in JSON")));
            }
            self.put(name);
        } else if number.fract() == 0.0 && number.abs() < 1e15 {
            let _ = write!(self.output, "{number}.0");
        } else if number.fract() != 0.0 && number.abs() >= 1e-9 {
            let _ = write!(self.output, "{number}");
        } else {
            self.put(format!("{number:e}").replace('e', if number.abs() < 1.0 { "e" } else { "e+" }));
        }
        Ok(())
    }

    fn string(&mut self, vm: &mut Vm, mut text: Str) -> Result<()> {
        let validity = text.validity(vm);
        if validity == Validity::Broken || validity == Validity::Valid && text.encoding() != Encoding::Utf8 {
            text = vm.call(self.state, symbol!("as_unicode"), &[*text]).and_then(|text| vm.convert(text))?;
        }
        self.quote(text.bytes(vm));
        Ok(())
    }

    fn quote(&mut self, mut text: &[u8]) {
        self.output.push(b'"');
        while !text.is_empty() {
            let (plain, rest) =
                text.split_at(if self.ascii_only || self.script_safe { 0 } else { plain_length(text) });
            self.put(plain);
            let (character, length) = bstr::decode_utf8(rest);
            if let Some(character) = character {
                self.character(character);
            }
            text = &rest[length..];
        }
        self.output.push(b'"');
    }

    fn character(&mut self, character: char) {
        let is_unsafe = self.script_safe && matches!(character, '\u{2028}' | '\u{2029}');
        match "\"\\\x08\x0c\n\r\t/".find(character).filter(|_| character != '/' || self.script_safe) {
            Some(index) => self.put([b'\\', b"\"\\bfnrt/"[index]]),
            None if character < ' ' || is_unsafe || self.ascii_only && !character.is_ascii() => {
                character.encode_utf16(&mut [0; 2]).iter().for_each(|unit| self.put(format!("\\u{unit:04x}")))
            }
            None => self.put(character.encode_utf8(&mut [0; 4])),
        }
    }

    fn new_line(&mut self, opener: u8) {
        self.output.extend_from_slice(if opener == b'[' {
            &self.array_newline
        } else {
            &self.object_newline
        });
        if !self.indent.is_empty() {
            (0..self.depth).for_each(|_| self.output.extend_from_slice(&self.indent));
        }
    }

    fn sequence<T>(
        &mut self,
        vm: &mut Vm,
        [opener, closer]: [u8; 2],
        items: impl Iterator<Item = T>,
        write: impl Fn(&mut Self, &mut Vm, T) -> Result<()>,
    ) -> Result<()> {
        if self.deepest > 0 && self.depth >= self.deepest {
            let message = format!(
                "nesting of {} is too deep. Did you try to serialize objects with circular references?",
                self.depth
            );
            return Err(failure(vm, "JSON::NestingError", &message));
        }
        vm.check_native_stack()?;
        self.output.push(opener);
        self.depth += 1;
        let mut is_empty = true;
        for item in items {
            if !std::mem::take(&mut is_empty) {
                self.output.push(b',');
            }
            self.new_line(opener);
            write(self, vm, item)?;
        }
        self.depth -= 1;
        if !is_empty {
            self.new_line(opener);
        }
        self.output.push(closer);
        Ok(())
    }

    fn array(&mut self, vm: &mut Vm, array: Array) -> Result<()> {
        self.sequence(vm, *b"[]", array.iter(), |generator, vm, element| generator.value(vm, element, false))
    }

    fn object(&mut self, vm: &mut Vm, hash: Hash) -> Result<()> {
        self.sequence(vm, *b"{}", hash.iter(), |generator, vm, (key, value)| {
            match key.as_symbol() {
                Some(name) => generator.quote(name.bytes()),
                None => vm.to_s(key).and_then(|key| generator.string(vm, key))?,
            }
            generator.output.extend_from_slice(&generator.space_before);
            generator.output.push(b':');
            generator.output.extend_from_slice(&generator.space);
            generator.value(vm, value, false)
        })
    }
}
