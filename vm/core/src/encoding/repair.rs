//! Putting a string in good form without changing its encoding: `scrub` and `unicode_normalize`.

use superrb_bytecode::Decoded;
use superrb_runtime::{Block, ClassId, Encoding, OrNil, Result, Str, Symbol, Unfrozen, Validity, Vm, raise};
use unicode_normalization::UnicodeNormalization;

use super::repertoire::Repertoire;
use crate::string::{Text, build, snapshot};

pub fn install(vm: &Vm) {
    vm.builtins(ClassId::STRING)
        .method("scrub", |vm: &mut Vm, this: Str, OrNil(with): OrNil<Str>, block: Block| {
            scrub(vm, this, with, block)
        })
        .method("scrub!", |vm: &mut Vm, this: Str, OrNil(with): OrNil<Str>, block: Block| {
            if this.validity(vm) == Validity::Broken {
                vm.check_frozen(*this)?;
                scrub(vm, this, with, block).map(|result| this.replace(vm, result))?;
            }
            Result::Ok(this)
        })
        .method("unicode_normalize", |vm: &mut Vm, this: Str, form: Option<Symbol>| normalize(vm, this, form))
        .method("unicode_normalize!", |vm: &mut Vm, Unfrozen(this): Unfrozen<Str>, form: Option<Symbol>| {
            normalize(vm, this, form).map(|result| this.replace(vm, result)).map(|()| this)
        })
        .method("unicode_normalized?", |vm: &mut Vm, this: Str, form: Option<Symbol>| {
            normalize(vm, this, form).map(|result| result.same_text(vm, this))
        });
}

/// What stands for a character that is invalid or cannot be converted.
pub fn replacement_character(encoding: Encoding) -> char {
    if encoding.is_unicode() { char::REPLACEMENT_CHARACTER } else { '?' }
}

pub fn scrub(vm: &mut Vm, this: Str, with: Option<Str>, block: Block) -> Result<Str> {
    if with.is_some() && block.is_given() {
        raise!(vm, ARGUMENT_ERROR, "both of block and replacement given");
    }
    if this.validity(vm) != Validity::Broken {
        return Ok(this.copy(vm));
    }
    let (source, encoding) = (snapshot(vm, this), this.encoding());
    let default = super::character(vm, encoding, u32::from(replacement_character(encoding)).into())?;
    let (result, mut offset) = (Str::with_capacity(vm, source.len(), encoding), 0);
    loop {
        let mut characters = Text::of(vm, source).characters_from(offset);
        let invalid = characters.find(|each| each.code.is_none()).map_or(source.len(), |each| each.start);
        drop(characters);
        result.append(vm, source.slice(vm, offset..invalid))?;
        offset = match encoding.decode(&source.bytes(vm)[invalid..]) {
            _ if invalid == source.len() => return Ok(result),
            Decoded::Invalid(width) => invalid + width,
            _ => source.len(),
        };
        let replacement = match with {
            Some(with) => with,
            None if block.is_given() => {
                block.call(vm, &[*source.slice(vm, invalid..offset)]).and_then(|given| vm.convert(given))?
            }
            None => Str::encoded(vm, &default, encoding),
        };
        if replacement.validity(vm) == Validity::Broken {
            raise!(vm, ARGUMENT_ERROR, "replacement must be valid byte sequence '{}'", replacement.lossy(vm));
        }
        source.compatible_encoding(vm, replacement)?;
        result.append(vm, replacement)?;
    }
}

fn normalize(vm: &Vm, this: Str, form: Option<Symbol>) -> Result<Str> {
    let text = Text::valid(vm, this)?;
    let is_unicode = text.encoding.is_unicode() || text.encoding == Encoding::UsAscii;
    let Some(repertoire) = Repertoire::of(text.encoding).filter(|_| is_unicode) else {
        raise!(vm, COMPATIBILITY_ERROR, "Unicode Normalization not appropriate for {}", text.encoding.name());
    };
    let letters = text.characters().filter_map(|each| char::from_u32(each.code?));
    let mut bytes = Vec::with_capacity(text.len());
    let write = |letter| repertoire.write(letter, &mut bytes);
    match form.map_or(&b"nfc"[..], Symbol::bytes) {
        b"nfc" => letters.nfc().try_for_each(write),
        b"nfd" => letters.nfd().try_for_each(write),
        b"nfkc" => letters.nfkc().try_for_each(write),
        b"nfkd" => letters.nfkd().try_for_each(write),
        other => raise!(vm, ARGUMENT_ERROR, "Invalid normalization form {}.", String::from_utf8_lossy(other)),
    };
    build(vm, &bytes, text.encoding)
}
