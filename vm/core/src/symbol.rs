//! `Symbol`. A symbol is only bytes: its encoding is US-ASCII, UTF-8 or binary, whichever fits first.

use bstr::ByteSlice;
use superrb_runtime::{
    Array, Block, ClassId, Encoding, NativeData, OrderedMap, Proc, Rest, Result, Str, Symbol, Tracer, Value,
    Vm, symbol,
};

use crate::encoding::encoding_value;
use crate::string::{self, Text};

pub fn install(vm: &mut Vm) {
    let symbols = vm
        .builtins(ClassId::SYMBOL)
        .include(ClassId::COMPARABLE)
        .without_new()
        .singleton("all_symbols", |vm: &mut Vm, _: Value| Array::collect(vm, Symbol::all()))
        .method("== ===", |_: &mut Vm, this: Value, other: Value| this == other)
        .method("<=>", |_: &mut Vm, this: Symbol, other: Value| {
            other.as_symbol().map(|other| this.bytes().cmp(other.bytes()))
        })
        .method("to_s id2name", |vm: &mut Vm, this: Symbol| to_string(vm, this))
        .method("name", name)
        .method("to_sym intern", |_: &mut Vm, this: Symbol| this)
        .method("to_proc", |vm: &mut Vm, this: Symbol| Proc::for_symbol(vm, this))
        .method("inspect", |vm: &mut Vm, this: Symbol| {
            let shown = inspect(vm, this);
            Str::encoded(vm, &shown, if is_literal(this) { encoding_of(&shown) } else { Encoding::Utf8 })
        })
        .method("length size", |_: &mut Vm, this: Symbol| {
            Text::new(this.bytes(), encoding_of(this.bytes())).length()
        })
        .method("empty?", |_: &mut Vm, this: Symbol| this.bytes().is_empty())
        .method("encoding", |vm: &mut Vm, this: Symbol| encoding_value(vm, encoding_of(this.bytes())))
        .method("casecmp", |vm: &mut Vm, this: Symbol, other: Value| {
            string::compare_ignoring_ascii_case(vm, to_string(vm, this), to_string(vm, other.as_symbol()?))
        })
        .method("casecmp?", |vm: &mut Vm, this: Symbol, other: Value| {
            let compare = |other| string::equal_when_folded(vm, to_string(vm, this), to_string(vm, other));
            other.as_symbol().map_or(Ok(None), compare)
        });
    macro_rules! as_string_does {
        ($finish:expr; $($name:literal $($alias:literal)?),*) => {
            symbols$(.method(concat!($name $(, " ", $alias)?), |vm: &mut Vm, this: Symbol, arguments: Rest, block: Block| {
                let result = vm.call_with(*to_string(vm, this), symbol!($name), arguments.forwarded(), block)?;
                $finish(vm, result)
            }))*
        };
    }
    as_string_does!(|_, result| Result::Ok(result); "[]" "slice", "=~", "match", "match?", "start_with?", "end_with?");
    as_string_does!(Vm::convert::<Symbol>; "succ" "next", "upcase", "downcase", "capitalize", "swapcase");
}

fn encoding_of(name: &[u8]) -> Encoding {
    match name {
        _ if name.is_ascii() => Encoding::UsAscii,
        _ if name.is_utf8() => Encoding::Utf8,
        _ => Encoding::Binary,
    }
}

/// `Symbol#to_s`.
pub fn to_string(vm: &Vm, symbol: Symbol) -> Str {
    let name = symbol.bytes();
    Str::encoded(vm, name, encoding_of(name))
}

/// The bytes of a symbol or a string.
#[inline]
pub fn name_in(vm: &Vm, value: Value) -> Option<&[u8]> {
    value.as_symbol().map(Symbol::bytes).or_else(|| Some(value.cast::<Str>()?.bytes(vm)))
}

/// The strings that `Symbol#name` has given.
#[derive(Default)]
struct Names(OrderedMap<Symbol, Str>);

impl NativeData for Names {
    fn type_name() -> &'static str {
        "symbol names"
    }

    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark_all(self.0.values().copied());
    }
}

fn name(vm: &mut Vm, this: Symbol) -> Str {
    let names = vm.state::<Names>();
    names.get(vm).0.get(&this).copied().unwrap_or_else(|| {
        let name = to_string(vm, this);
        name.freeze();
        names.get_mut(vm).0.insert(this, name);
        name
    })
}

/// `Symbol#inspect`.
pub fn inspect(vm: &mut Vm, symbol: Symbol) -> Vec<u8> {
    if is_literal(symbol) {
        return [b":", symbol.bytes()].concat();
    }
    let encoding = if symbol.bytes().is_utf8() { Encoding::Utf8 } else { Encoding::Binary };
    let quoted = string::inspect(vm, Str::encoded(vm, symbol.bytes(), encoding));
    [b":", quoted.bytes(vm)].concat()
}

fn is_identifier(name: &[u8]) -> bool {
    // Ruby escapes the control character NEL in a string, but not in a symbol.
    let shows =
        |each: char| each.is_ascii() || each == '\u{85}' || string::is_printable(Encoding::Utf8, each.into());
    crate::module::names::is_identifier(name) && name.to_str().is_ok_and(|name| name.chars().all(shows))
}

/// Whether a hash can show this key as `key: value`, with no quotes.
pub fn is_plain_key(symbol: Symbol) -> bool {
    match symbol.bytes() {
        [stem @ .., b'?' | b'!'] | stem => is_identifier(stem),
    }
}

/// Whether the symbol can be written after a colon with no quotes.
fn is_literal(symbol: Symbol) -> bool {
    const OPERATORS: &str = "+ - * / % ** +@ -@ ~ ! != !~ == === =~ < <= > >= <=> << >> & | ^ [] []= `";
    match symbol.bytes() {
        [b'$', special] if b"~*$?!@/\\;,.=:<>\"&`'+0".contains(special) => true,
        [b'$', b'-', option] => option.is_ascii_alphanumeric() || *option == b'_',
        [b'$', b'1'..=b'9', digits @ ..] => digits.iter().all(u8::is_ascii_digit),
        [b'@', b'@', stem @ ..] | [b'@' | b'$', stem @ ..] => is_identifier(stem),
        [stem @ .., b'='] if is_identifier(stem) => true,
        name => is_plain_key(symbol) || OPERATORS.split(' ').any(|operator| operator.as_bytes() == name),
    }
}
