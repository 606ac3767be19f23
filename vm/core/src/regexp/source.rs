//! Regular expressions as text: showing one, quoting text for one, and joining several.

use superrb_runtime::{ClassId, Encoding, Rest, Result, Str, Value, Vm, raise};

use super::{
    EXTENDED, Expression, FIXED_ENCODING, MATCH_OPTIONS, NO_ENCODING, OPTION_LETTERS, Regexp, compile,
    expression, try_convert,
};
use crate::string::text::is_space;
use crate::string::{NAMED_ESCAPES, Text, build, relabelled, snapshot};

pub fn install(vm: &Vm) {
    vm.builtins(ClassId::REGEXP)
        .singleton("escape quote", |vm: &mut Vm, _: Value, text: Value| quote_operand(vm, text))
        .singleton("union", union)
        .method("source", |vm: &mut Vm, this: Regexp| {
            expression(vm, this).map(|it| snapshot(vm, Str::encoded(vm, &it.source, it.encoding)))
        })
        .method("to_s", |vm: &mut Vm, this: Regexp| embeddable(vm, this))
        .method("inspect", |vm: &mut Vm, this: Regexp| match &this.get(vm).expression {
            Some(it) => build(vm, &literal_form(&it.source, it.encoding, it.options), it.encoding),
            None => Ok(Str::new(vm, vm.default_to_s(*this))),
        });
}

fn letters(options: u8) -> impl Iterator<Item = u8> {
    OPTION_LETTERS.into_iter().filter(move |(_, bit)| options & bit != 0).map(|(letter, _)| letter)
}

/// Writes the source as it would stand between slashes. Beyond ASCII, it is escaped unless `readable`.
fn write_source(out: &mut Vec<u8>, source: &[u8], encoding: Encoding, readable: bool) {
    let mut escaped = false;
    for character in Text::new(source, encoding).characters() {
        let bytes = &source[character.range()];
        match (character.ascii(), character.code) {
            (Some(b'/'), _) if !escaped => out.extend(b"\\/"),
            (Some(byte), _) if escaped || byte.is_ascii_graphic() || is_space(byte) => out.push(byte),
            (None, Some(_)) if readable && encoding != Encoding::Binary => out.extend(bytes),
            (None, Some(code @ 0x100..)) => out.extend(format!("\\x{{{code:X}}}").bytes()),
            _ => out.extend(bytes.iter().flat_map(|byte| format!("\\x{byte:02X}").into_bytes())),
        }
        escaped = !escaped && bytes == b"\\";
    }
}

pub(super) fn literal_form(source: &[u8], encoding: Encoding, options: u8) -> Vec<u8> {
    let mut out = vec![b'/'];
    write_source(&mut out, source, encoding, encoding == Encoding::Utf8);
    out.push(b'/');
    out.extend(letters(options).chain((options & NO_ENCODING != 0).then_some(b'n')));
    out
}

/// The source and options of a pattern, without a group around all of it that only sets options.
fn unwrapped(expression: &Expression) -> Option<(&[u8], u8)> {
    let (mut rest, mut options) = (&*expression.source, expression.options);
    while let Some(inside) = rest.strip_prefix(b"(?") {
        let end = inside.iter().position(|byte| !b"mix-".contains(byte))?;
        let mut sides = inside[..end].splitn(2, |&byte| byte == b'-').map(|given| {
            OPTION_LETTERS
                .iter()
                .filter(|(letter, _)| given.contains(letter))
                .fold(0, |bits, (_, bit)| bits | bit)
        });
        options = (options | sides.next()?) & !sides.next().unwrap_or(0);
        match &inside[end..] {
            [b')', after @ ..] => rest = after,
            [b':', body @ .., b')'] => {
                // The two parentheses are a pair only if what they hold is a pattern by itself.
                let inner = Expression::new(body, expression.encoding, options).ok()?;
                return inner.usual_program().is_ok().then_some((body, options));
            }
            _ => return None,
        }
    }
    Some((rest, options))
}

/// `Regexp#to_s`.
fn embeddable(vm: &Vm, this: Regexp) -> Result<Str> {
    let it = expression(vm, this)?;
    let (source, options) = unwrapped(it).unwrap_or((&it.source, it.options));
    let mut out = b"(?".to_vec();
    out.extend(
        letters(options)
            .chain((options & MATCH_OPTIONS != MATCH_OPTIONS).then_some(b'-'))
            .chain(letters(!options)),
    );
    out.push(b':');
    write_source(&mut out, source, it.encoding, true);
    // A comment on the last line would swallow the closing parenthesis.
    let last_line = source.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    if options & EXTENDED != 0 && last_line.contains(&b'#') {
        let is_whole = |closed: Expression| closed.usual_program().is_ok();
        let closed = Expression::new(&[&out[..], b")"].concat(), it.encoding, it.options);
        out.extend((!closed.is_ok_and(is_whole)).then_some(b'\n'));
    }
    out.push(b')');
    build(vm, &out, it.encoding)
}

fn quote_operand(vm: &mut Vm, text: Value) -> Result<Str> {
    let text = text
        .as_symbol()
        .map(|name| crate::symbol::to_string(vm, name))
        .map_or_else(|| vm.convert(text), Ok)?;
    quote(vm, text)
}

/// `Regexp.escape`.
pub(super) fn quote(vm: &Vm, string: Str) -> Result<Str> {
    let text = Text::of(vm, string);
    let mut out = Vec::with_capacity(text.len() + 8);
    for character in text.characters() {
        let escape = character.ascii().and_then(|byte| match byte {
            _ if b"[]{}()|-*.\\?+^$# ".contains(&byte) => Some(byte),
            _ => NAMED_ESCAPES
                .iter()
                .find(|(control, _)| *control == byte && is_space(byte))
                .map(|(_, letter)| *letter),
        });
        match escape {
            Some(letter) => {
                let encoded = [b'\\', letter].map(|byte| text.encoding.encode(byte.into()));
                encoded.iter().flatten().for_each(|bytes| out.extend_from_slice(bytes));
            }
            None => out.extend_from_slice(&text.bytes[character.range()]),
        }
    }
    build(vm, &out, if string.is_ascii(vm) { Encoding::UsAscii } else { text.encoding })
}

fn union(vm: &mut Vm, _: Value, arguments: Rest) -> Result<Regexp> {
    let listed = if let [only] = *arguments { vm.try_array(only)? } else { None };
    let patterns = listed.unwrap_or_else(|| superrb_runtime::Array::from_slice(vm, &arguments));
    let (mut source, mut fixed) = (Vec::new(), None);
    for (index, pattern) in patterns.iter().enumerate() {
        let (text, is_fixed) = match try_convert(vm, pattern)? {
            Some(regexp) if patterns.len() == 1 => return Ok(regexp),
            Some(regexp) => (embeddable(vm, regexp)?, expression(vm, regexp)?.is_fixed()),
            None => quote_operand(vm, pattern).map(|text| (text, !text.is_ascii(vm)))?,
        };
        if is_fixed
            && let Some(earlier) =
                fixed.replace(text.encoding()).filter(|&earlier| earlier != text.encoding())
        {
            raise!(
                vm,
                ARGUMENT_ERROR,
                "incompatible encodings: {} and {}",
                earlier.description(),
                text.encoding().description()
            );
        }
        source.extend((index > 0).then_some(b'|'));
        source.extend_from_slice(text.bytes(vm));
    }
    let source = build(vm, if patterns.is_empty() { b"(?!)" } else { &source }, Encoding::UsAscii)?;
    let source = fixed.map_or(source, |encoding| relabelled(vm, source, encoding));
    compile(vm, source, if fixed.is_some() { FIXED_ENCODING } else { 0 })
}
