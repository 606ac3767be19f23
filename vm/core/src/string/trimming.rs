//! Taking things off the ends of a string. Each method is a function that finds the range to keep.

use std::ops::Range;

use superrb_runtime::{ClassId, Rest, Result, Str, Unfrozen, Validity, Value, Vm, raise, symbol};

use super::Text;
use super::selection::Selection;
use super::text::{Character, invalid_bytes, is_space};

type Kept = Result<Range<usize>>;

pub fn install(vm: &Vm) {
    macro_rules! declare {
        ($($name:literal => $kept:ident($($argument:ident: $type:ty),*);)*) => {
            vm.builtins(ClassId::STRING)$(
                .method($name, |vm: &mut Vm, this: Str, $($argument: $type),*| {
                    $kept(vm, this, $($argument),*).map(|kept| this.slice(vm, kept))
                })
                .method(concat!($name, "!"), |vm: &mut Vm, Unfrozen(this): Unfrozen<Str>, $($argument: $type),*| {
                    $kept(vm, this, $($argument),*).map(|kept| shorten(vm, this, kept))
                })
            )*;
        };
    }
    declare! {
        "strip" => strip(selectors: Rest);
        "lstrip" => strip_left(selectors: Rest);
        "rstrip" => strip_right(selectors: Rest);
        "chomp" => chomp(separator: Option<Value>);
        "chop" => chop();
        "delete_prefix" => without_prefix(prefix: Str);
        "delete_suffix" => without_suffix(suffix: Str);
    }
}

fn shorten(vm: &mut Vm, this: Str, kept: Range<usize>) -> Option<Str> {
    (kept.len() < this.len()).then(|| {
        this.keep(vm, kept);
        this
    })
}

/// The characters that `strip` removes.
struct Padding(Option<Box<Selection>>);

impl Padding {
    #[inline]
    fn new(vm: &mut Vm, this: Str, selectors: &[Value]) -> Result<Self> {
        (!selectors.is_empty())
            .then(|| Selection::new(vm, this, selectors).map(Box::new))
            .transpose()
            .map(Self)
    }

    #[inline]
    fn contains(&self, character: Character) -> bool {
        match &self.0 {
            None => character.ascii().is_some_and(|byte| byte == 0 || is_space(byte)),
            Some(selection) => character.code.is_some_and(|code| selection.contains(code)),
        }
    }

    fn first_kept(&self, vm: &Vm, this: Str) -> Result<usize> {
        let text = Text::of(vm, this);
        match text.characters().find(|&character| !self.contains(character)) {
            Some(Character { code: None, .. }) if !text.is_single_byte() => {
                Err(invalid_bytes(vm, text.encoding))
            }
            first => Ok(first.map_or(text.len(), |first| first.start)),
        }
    }

    fn end_of_kept(&self, vm: &Vm, this: Str) -> Result<usize> {
        let text = Text::meaningful(vm, this)?;
        if this.validity(vm) == Validity::Broken {
            raise!(vm, COMPATIBILITY_ERROR, "invalid byte sequence in {}", text.encoding.name());
        }
        let mut backward = std::iter::successors(text.before(text.len()), |last| text.before(last.start));
        Ok(backward.find(|&character| !self.contains(character)).map_or(0, |last| last.end))
    }
}

fn strip(vm: &mut Vm, this: Str, selectors: Rest) -> Kept {
    let padding = Padding::new(vm, this, &selectors)?;
    let start = padding.first_kept(vm, this)?;
    Ok(start..padding.end_of_kept(vm, this)?.max(start))
}

fn strip_left(vm: &mut Vm, this: Str, selectors: Rest) -> Kept {
    Ok(Padding::new(vm, this, &selectors)?.first_kept(vm, this)?..this.len())
}

fn strip_right(vm: &mut Vm, this: Str, selectors: Rest) -> Kept {
    Ok(0..Padding::new(vm, this, &selectors)?.end_of_kept(vm, this)?)
}

/// Where the `\n` or `\r\n` that ends at `end` starts.
pub fn line_ending(text: Text, end: usize) -> Option<usize> {
    let start = text.back_over(end, b'\n')?;
    text.back_over(start, b'\r').or(Some(start))
}

/// The separator of lines that was given, or else `$/`.
pub fn line_separator(vm: &mut Vm, given: Option<Value>) -> Result<Option<Str>> {
    let separator = given.unwrap_or_else(|| vm.stored_global(symbol!("$/")));
    separator.non_nil().map(|separator| vm.convert(separator)).transpose()
}

fn chomp(vm: &mut Vm, this: Str, separator: Option<Value>) -> Kept {
    let Some(separator) = line_separator(vm, separator)? else { return Ok(0..this.len()) };
    let (text, end) = (Text::unscanned(vm, this), this.len());
    let kept = match separator.bytes(vm) {
        b"\n" => line_ending(text, end).or_else(|| text.back_over(end, b'\r')),
        b"" => std::iter::successors(Some(end), |&end| line_ending(text, end)).last(),
        _ => return without_suffix(vm, this, separator),
    };
    Ok(0..kept.unwrap_or(end))
}

fn chop(vm: &mut Vm, this: Str) -> Kept {
    let text = Text::unscanned(vm, this);
    Ok(0..line_ending(text, text.len()).or_else(|| Some(text.before(text.len())?.start)).unwrap_or(0))
}

fn without_prefix(vm: &mut Vm, this: Str, prefix: Str) -> Kept {
    this.compatible_encoding(vm, prefix)?;
    Ok(if Text::unscanned(vm, this).starts_with(prefix.bytes(vm)) { prefix.len() } else { 0 }..this.len())
}

fn without_suffix(vm: &mut Vm, this: Str, suffix: Str) -> Kept {
    this.compatible_encoding(vm, suffix)?;
    let present =
        suffix.validity(vm) != Validity::Broken && Text::unscanned(vm, this).ends_with(suffix.bytes(vm));
    Ok(0..this.len() - if present { suffix.len() } else { 0 })
}
