//! Changing the case of letters.

use bstr::ByteSlice;
use superrb_bytecode::Form;
use superrb_runtime::{ClassId, Encoding, Rest, Result, Str, Unfrozen, Validity, Value, Vm, raise};

use super::{Text, build, update};
use crate::encoding::repertoire::Repertoire;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Change {
    Up,
    Down,
    Capitalize,
    Swap,
}

/// Which rules apply, as the methods' options choose.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Rules {
    Unicode,
    Ascii,
    Turkic,
    Fold,
}

pub fn install(vm: &Vm) {
    macro_rules! declare {
        ($($name:literal $change:ident),*) => {
            vm.builtins(ClassId::STRING)$(
                .method($name, |vm: &mut Vm, this: Str, options: Rest| change_case(vm, this, Change::$change, &options))
                .method(concat!($name, "!"), |vm: &mut Vm, Unfrozen(this): Unfrozen<Str>, options: Rest| {
                    change_case(vm, this, Change::$change, &options).map(|result| update(vm, this, result))
                })
            )*
        };
    }
    declare!("upcase" Up, "downcase" Down, "capitalize" Capitalize, "swapcase" Swap);
}

pub fn fold(vm: &Vm, string: Str) -> Result<Str> {
    apply(vm, string, Change::Down, Rules::Fold)
}

fn change_case(vm: &mut Vm, this: Str, change: Change, options: &[Value]) -> Result<Str> {
    let mut names = Vec::new();
    for &option in options {
        match option.as_symbol() {
            Some(name) => names.push(name.bytes()),
            None => {
                raise!(vm, TYPE_ERROR, "wrong argument type {} (expected Symbol)", vm.describe_type(option))
            }
        }
    }
    let rules = match names[..] {
        [] | [b"lithuanian"] => Rules::Unicode,
        [b"ascii"] => Rules::Ascii,
        [b"turkic"] | [b"turkic", b"lithuanian"] | [b"lithuanian", b"turkic"] => Rules::Turkic,
        [b"fold"] if change == Change::Down => Rules::Fold,
        [b"fold"] => raise!(vm, ARGUMENT_ERROR, "option :fold only allowed for downcasing"),
        [name] => raise!(vm, ARGUMENT_ERROR, "invalid option: {}", String::from_utf8_lossy(name)),
        [b"turkic" | b"lithuanian", _] => raise!(vm, ARGUMENT_ERROR, "invalid second option"),
        [_, _] => {
            raise!(vm, ARGUMENT_ERROR, "no option after :{} expected", String::from_utf8_lossy(names[0]))
        }
        _ => raise!(vm, ARGUMENT_ERROR, "too many options"),
    };
    apply(vm, this, change, rules)
}

impl Change {
    fn raises(self, is_first: bool, is_lower: impl FnOnce() -> bool) -> bool {
        match self {
            Self::Up => true,
            Self::Down => false,
            Self::Capitalize => is_first,
            Self::Swap => is_lower(),
        }
    }

    #[inline]
    fn of_ascii(self, byte: u8, is_first: bool) -> u8 {
        let raises = self.raises(is_first, || byte.is_ascii_lowercase());
        if raises { byte.to_ascii_uppercase() } else { byte.to_ascii_lowercase() }
    }

    /// Changes the ASCII letters of text in which every byte below 128 is a character.
    fn in_place(self, bytes: &mut [u8]) {
        match self {
            Self::Up => bytes.make_ascii_uppercase(),
            Self::Down => bytes.make_ascii_lowercase(),
            _ => bytes
                .iter_mut()
                .enumerate()
                .for_each(|(index, byte)| *byte = self.of_ascii(*byte, index == 0)),
        }
    }
}

fn apply(vm: &Vm, string: Str, change: Change, rules: Rules) -> Result<Str> {
    let text = Text::meaningful(vm, string)?;
    let encoding = text.encoding;
    if rules != Rules::Turkic && string.is_ascii(vm)
        || matches!(encoding, Encoding::Binary | Encoding::UsAscii)
    {
        let mut bytes = smallvec::SmallVec::<[u8; 64]>::from_slice(text.bytes);
        change.in_place(&mut bytes);
        return build(vm, &bytes, encoding);
    }
    if let (Encoding::Utf8, Rules::Unicode | Rules::Fold, Ok(text)) = (encoding, rules, text.bytes.to_str()) {
        return build(vm, of_utf8(text, change, rules).as_bytes(), encoding);
    }
    if rules != Rules::Ascii && string.validity(vm) == Validity::Broken {
        raise!(vm, ARGUMENT_ERROR, "input string invalid");
    }
    let has_letters = rules != Rules::Ascii && (encoding.is_unicode() || encoding.form() == Form::Byte);
    let repertoire = Repertoire::of(encoding).filter(|_| has_letters);
    let (mut result, mut mapped) = (Vec::with_capacity(text.len()), String::new());
    for character in text.characters() {
        let (bytes, is_first, start) = (&text.bytes[character.range()], character.start == 0, result.len());
        let changed = repertoire.and_then(|repertoire| {
            mapped.clear();
            map_letter(repertoire.read(bytes)?, change, rules, is_first, &mut mapped);
            mapped.chars().try_for_each(|letter| repertoire.write(letter, &mut result))
        });
        if changed.is_none() {
            result.truncate(start);
            let ascii =
                character.ascii().and_then(|byte| encoding.encode(change.of_ascii(byte, is_first).into()));
            result.extend_from_slice(ascii.as_deref().unwrap_or(bytes));
        }
    }
    build(vm, &result, encoding)
}

fn of_utf8(text: &str, change: Change, rules: Rules) -> String {
    let mut result = String::with_capacity(text.len());
    for (offset, letter) in text.char_indices() {
        match u8::try_from(letter) {
            Ok(ascii @ ..0x80) => result.push(change.of_ascii(ascii, offset == 0).into()),
            _ => map_letter(letter, change, rules, offset == 0, &mut result),
        }
    }
    result
}

fn map_letter(letter: char, change: Change, rules: Rules, is_first: bool, out: &mut String) {
    let raises = change.raises(is_first, || letter.is_lowercase());
    let titles = raises && change == Change::Capitalize;
    match (letter, rules, raises) {
        ('i', Rules::Turkic, true) => out.push('İ'),
        ('İ', Rules::Turkic, false) => out.push('i'),
        ('I', Rules::Turkic, false) | ('ı', Rules::Fold, _) => out.push('ı'),
        // Cherokee alone folds to its capitals.
        ('\u{13a0}'..='\u{13fd}' | '\u{ab70}'..='\u{abbf}', Rules::Fold, _) => {
            out.extend(letter.to_uppercase())
        }
        (_, Rules::Fold, _) => {
            out.extend(letter.to_lowercase().flat_map(char::to_uppercase).flat_map(char::to_lowercase));
        }
        ('Ǆ'..='ǆ', ..) if titles => out.push('ǅ'),
        ('Ǉ'..='ǉ', ..) if titles => out.push('ǈ'),
        ('Ǌ'..='ǌ', ..) if titles => out.push('ǋ'),
        ('Ǳ'..='ǳ', ..) if titles => out.push('ǲ'),
        // Georgian has capitals, but does not start words with them.
        ('\u{10d0}'..='\u{10ff}', ..) if titles => out.push(letter),
        _ if titles => {
            let mut capitals = letter.to_uppercase();
            out.extend(capitals.next());
            out.extend(capitals.flat_map(char::to_lowercase));
        }
        ('à'..='þ', _, false) | ('À'..='Þ', _, true) => out.push(letter),
        (.., true) => out.extend(letter.to_uppercase()),
        (.., false) => out.extend(letter.to_lowercase()),
    }
}
