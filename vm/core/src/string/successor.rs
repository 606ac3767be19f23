//! `String#succ`. `String#upto`, which builds on it, is in `ruby/string/upto.rb`.

use superrb_runtime::{ClassId, Encoding, Result, Str, Unfrozen, Vm};

use super::text::Character;
use super::{Text, build};
use crate::encoding::repertoire::Repertoire;

pub fn install(vm: &Vm) {
    vm.builtins(ClassId::STRING)
        .method("succ next", successor)
        .method("succ! next!", |vm: &mut Vm, Unfrozen(this): Unfrozen<Str>| {
            let next = successor(vm, this)?;
            this.replace(vm, next);
            Result::Ok(this)
        })
        .private("__check_compatible", |vm: &mut Vm, this: Str, other: Str| {
            this.compatible_encoding(vm, other).map(|_| other)
        });
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Digit,
    Letter,
}

/// What becomes of one character.
enum Step {
    To(u32),
    /// It starts over, and carries. If nothing takes the carry, the second code goes in front.
    Wrap(u32, u32),
}

fn class_of(encoding: Encoding, code: u32) -> Option<Class> {
    let letter = match u8::try_from(code) {
        Ok(ascii @ ..0x80) => ascii.into(),
        _ => Repertoire::of(encoding)?.read(&encoding.encode(code)?)?,
    };
    match letter {
        letter if letter.is_alphabetic() => Some(Class::Letter),
        digit if digit.is_ascii_digit() => Some(Class::Digit),
        _ => None,
    }
}

/// Steps within the run of letters or digits that holds `code`. A run may have gaps of one.
fn step_alphanumeric(encoding: Encoding, code: u32) -> Option<Step> {
    let class = class_of(encoding, code)?;
    let belongs = |code: &u32| class_of(encoding, *code) == Some(class);
    if let Some(next) = [1, 2].map(|step| code.saturating_add(step)).into_iter().find(belongs) {
        return Some(Step::To(next));
    }
    let first = (0..code).rev().take_while(belongs).last()?;
    Some(Step::Wrap(first, first + u32::from(class == Class::Digit)))
}

/// Steps to the next character of the same width.
fn step_any(encoding: Encoding, code: u32) -> Step {
    /// No encoding has a wider gap between characters of one width.
    const REACH: u32 = 0x1000;
    let width = |code: u32| encoding.encode(code).map(|bytes| bytes.len());
    let alike = |other: &u32| width(*other) == width(code);
    match (code..=code.saturating_add(REACH)).skip(1).find(alike) {
        Some(next) => Step::To(next),
        None => Step::Wrap((0..code.min(0x11_0000)).find(alike).unwrap_or(code), 1),
    }
}

fn successor(vm: &mut Vm, this: Str) -> Result<Str> {
    let text = Text::of(vm, this);
    let encoding = if text.encoding == Encoding::UsAscii && !this.is_ascii(vm) {
        Encoding::Binary
    } else {
        text.encoding
    };
    let text = if encoding == text.encoding { text } else { Text::new(text.bytes, encoding) };
    let backward = || std::iter::successors(text.before(text.len()), |last| text.before(last.start));
    let mut bytes = text.bytes.to_vec();
    let mut put = |place: std::ops::Range<usize>, code: u32| {
        bytes.splice(place, encoding.encode(code).as_deref().unwrap_or_default().iter().copied());
    };
    let counts =
        backward().any(|each| each.code.and_then(|code| step_alphanumeric(encoding, code)).is_some());
    let mut carry: Option<(Character, u32)> = None;
    for character in backward() {
        let Some(code) = character.code else { continue };
        let step = if counts { step_alphanumeric(encoding, code) } else { Some(step_any(encoding, code)) };
        // A carry does not cross punctuation from digits to letters, or from letters to digits.
        let is_foreign = |&(last, _): &(Character, u32)| {
            let class = |each: Character| class_of(encoding, each.ascii()?.into());
            last.start != character.end
                && class(last).zip(class(character)).is_some_and(|(last, this)| last != this)
        };
        match step {
            None => {}
            Some(_) if carry.as_ref().is_some_and(is_foreign) => break,
            Some(Step::To(next)) => {
                put(character.range(), next);
                carry = None;
                break;
            }
            Some(Step::Wrap(first, carried)) => {
                put(character.range(), first);
                carry = Some((character, carried));
            }
        }
    }
    if let Some((last, carried)) = carry {
        put(last.start..last.start, carried);
    } else if backward().all(|each| each.code.is_none()) && !this.is_empty() {
        put(0..0, 1);
    }
    build(vm, &bytes, this.encoding())
}
