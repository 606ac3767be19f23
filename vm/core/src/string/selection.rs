//! The methods that take sets of characters written like `a-z` or `^aeiou`: `tr`, `count`, `delete`
//! and `squeeze`.

use std::ops::RangeInclusive;

use smallvec::SmallVec;
use superrb_runtime::{ClassId, Encoding, Rest, Result, Str, Unfrozen, Validity, Value, Vm, raise};

use super::{Text, build, update};

pub fn install(vm: &Vm) {
    vm.builtins(ClassId::STRING)
        .method("count", count)
        .method("delete", delete)
        .method("delete!", |vm: &mut Vm, Unfrozen(this): Unfrozen<Str>, selectors: Rest| {
            delete(vm, this, selectors).map(|result| update(vm, this, result))
        })
        .method("squeeze", squeeze)
        .method("squeeze!", |vm: &mut Vm, Unfrozen(this): Unfrozen<Str>, selectors: Rest| {
            squeeze(vm, this, selectors).map(|result| update(vm, this, result))
        })
        .method("tr", |vm: &mut Vm, this: Str, from: Str, to: Str| translate(vm, this, from, to, Runs::Keep))
        .method("tr!", |vm: &mut Vm, Unfrozen(this): Unfrozen<Str>, from: Str, to: Str| {
            translate(vm, this, from, to, Runs::Keep).map(|result| update(vm, this, result))
        })
        .method("tr_s", |vm: &mut Vm, this: Str, from: Str, to: Str| {
            translate(vm, this, from, to, Runs::Squeeze)
        })
        .method("tr_s!", |vm: &mut Vm, Unfrozen(this): Unfrozen<Str>, from: Str, to: Str| {
            translate(vm, this, from, to, Runs::Squeeze).map(|result| update(vm, this, result))
        });
}

/// The characters that one argument lists, in its order.
struct List {
    negated: bool,
    ranges: SmallVec<[RangeInclusive<u32>; 4]>,
}

impl List {
    fn parse(vm: &Vm, selector: Str, may_negate: bool) -> Result<Self> {
        const CARET: u32 = b'^' as u32;
        const DASH: u32 = b'-' as u32;
        const BACKSLASH: u32 = b'\\' as u32;
        let codes: SmallVec<[u32; 32]> =
            Text::valid(vm, selector)?.characters().filter_map(|each| each.code).collect();
        let negated = may_negate && matches!(codes[..], [CARET, _, ..]);
        let (mut rest, mut ranges) = (&codes[usize::from(negated)..], SmallVec::new());
        loop {
            if let [BACKSLASH, BACKSLASH | DASH | CARET, ..] = rest {
                rest = &rest[1..];
            }
            let (first, last, taken) = match *rest {
                [] => return Ok(Self { negated, ranges }),
                [first, DASH, last, ..] => (first, last, 3),
                [only, ..] => (only, only, 1),
            };
            if first > last && first < 0x80 {
                let (first, last) = (char::from(first as u8), char::from(last as u8));
                raise!(vm, ARGUMENT_ERROR, "invalid range \"{first}-{last}\" in string transliteration");
            } else if first > last {
                raise!(vm, ARGUMENT_ERROR, "invalid range in string transliteration");
            }
            ranges.push(first..=last);
            rest = &rest[taken..];
        }
    }

    fn selects(&self, code: u32) -> bool {
        self.ranges.iter().any(|range| range.contains(&code)) != self.negated
    }

    /// The last position at which `code` is listed.
    fn position(&self, code: u32) -> Option<u64> {
        let (mut before, mut found) = (0, None);
        for range in &self.ranges {
            found = range.contains(&code).then(|| before + u64::from(code - range.start())).or(found);
            before += u64::from(range.end() - range.start()) + 1;
        }
        found
    }

    /// The character at `position`, or the last if there are not so many.
    fn at(&self, mut position: u64) -> Option<u32> {
        for range in &self.ranges {
            match position.checked_sub(u64::from(range.end() - range.start()) + 1) {
                Some(beyond) => position = beyond,
                None => return Some(range.start() + position as u32),
            }
        }
        self.ranges.last().map(|range| *range.end())
    }
}

/// The characters that every one of several arguments selects.
pub struct Selection {
    lists: SmallVec<[List; 1]>,
    /// The answer for the codes that fit in a byte.
    low: [bool; 256],
}

impl Selection {
    pub fn new(vm: &mut Vm, subject: Str, selectors: &[Value]) -> Result<Self> {
        let mut selection = Self { lists: SmallVec::new(), low: [true; 256] };
        for &selector in selectors {
            let selector = vm.convert(selector)?;
            subject.compatible_encoding(vm, selector)?;
            let list = List::parse(vm, selector, true)?;
            let mut low = [list.negated; 256];
            for range in list.ranges.iter().filter(|range| *range.start() < 256) {
                low[*range.start() as usize..=(*range.end()).min(255) as usize].fill(!list.negated);
            }
            selection.low.iter_mut().zip(low).for_each(|(all, this)| *all &= this);
            selection.lists.push(list);
        }
        Ok(selection)
    }

    fn of_at_least_one(vm: &mut Vm, subject: Str, selectors: &[Value]) -> Result<Self> {
        if selectors.is_empty() { Err(vm.arity_error(0, 1, None)) } else { Self::new(vm, subject, selectors) }
    }

    #[inline]
    pub fn contains(&self, code: u32) -> bool {
        self.low
            .get(code as usize)
            .copied()
            .unwrap_or_else(|| self.lists.iter().all(|list| list.selects(code)))
    }
}

/// Calls `visit` with the code and the bytes of each character.
#[inline]
fn each_code(vm: &Vm, string: Str, mut visit: impl FnMut(u32, &[u8])) -> Result<()> {
    let text = Text::of(vm, string);
    if text.is_single_byte() {
        text.bytes.iter().for_each(|byte| visit((*byte).into(), std::slice::from_ref(byte)));
    } else {
        Text::valid(vm, string)?
            .characters()
            .for_each(|each| visit(each.code.unwrap_or(0), &text.bytes[each.range()]));
    }
    Ok(())
}

fn retain(vm: &Vm, string: Str, mut keeps: impl FnMut(u32) -> bool) -> Result<Str> {
    let mut kept = Vec::with_capacity(string.len());
    each_code(vm, string, |code, bytes| {
        if keeps(code) {
            kept.extend_from_slice(bytes);
        }
    })?;
    build(vm, &kept, string.encoding())
}

fn count(vm: &mut Vm, this: Str, selectors: Rest) -> Result<usize> {
    if let [selector] = *selectors
        && let Some(selector) = selector.cast::<Str>().filter(|selector| selector.is_ascii(vm))
        && let ([byte], Encoding::Utf8 | Encoding::Binary | Encoding::UsAscii) =
            (selector.bytes(vm), this.encoding())
    {
        return Ok(bytecount::count(this.bytes(vm), *byte));
    }
    let (selection, mut count) = (Selection::of_at_least_one(vm, this, &selectors)?, 0);
    each_code(vm, this, |code, _| count += usize::from(selection.contains(code)))?;
    Ok(count)
}

fn delete(vm: &mut Vm, this: Str, selectors: Rest) -> Result<Str> {
    let selection = Selection::of_at_least_one(vm, this, &selectors)?;
    retain(vm, this, |code| !selection.contains(code))
}

fn squeeze(vm: &mut Vm, this: Str, selectors: Rest) -> Result<Str> {
    let (selection, mut previous) = (Selection::new(vm, this, &selectors)?, None);
    retain(vm, this, |code| previous.replace(code) != Some(code) || !selection.contains(code))
}

/// What becomes of a run of characters that translate to the same one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Runs {
    Keep,
    Squeeze,
}

/// What each byte becomes, if translating `this` only puts ASCII in place of ASCII.
fn byte_table(vm: &Vm, this: Str, from: Str, to: Str) -> Result<Option<[u8; 256]>> {
    let keeps_ascii_apart = this.encoding() == Encoding::Binary
        || this.is_ascii(vm)
        || this.encoding() == Encoding::Utf8 && this.validity(vm) == Validity::Valid;
    if !keeps_ascii_apart || !from.is_ascii(vm) || !to.is_ascii(vm) {
        return Ok(None);
    }
    let (from, to) = (List::parse(vm, from, true)?, List::parse(vm, to, false)?);
    let Some(last) = to.at(u64::MAX).filter(|_| !from.negated) else { return Ok(None) };
    let mut table = std::array::from_fn(|byte| byte as u8);
    let mut images = to.ranges.into_iter().flatten();
    for code in from.ranges.into_iter().flatten() {
        table[code as usize] = images.next().unwrap_or(last) as u8;
    }
    Ok(Some(table))
}

fn translate(vm: &mut Vm, this: Str, from: Str, to: Str, runs: Runs) -> Result<Str> {
    if runs == Runs::Keep
        && let Some(table) = byte_table(vm, this, from, to)?
    {
        let result = Str::encoded(vm, this.bytes(vm), this.encoding());
        result.bytes_mut(vm).iter_mut().for_each(|byte| *byte = table[usize::from(*byte)]);
        return Ok(result);
    }
    let selection = Selection::new(vm, this, &[*from])?;
    if to.is_empty() {
        return retain(vm, this, |code| !selection.contains(code));
    }
    let encoding = this.compatible_encoding(vm, to)?;
    from.compatible_encoding(vm, to)?;
    let (from, to) = (&selection.lists[0], List::parse(vm, to, false)?);
    let image = |code| to.at(if from.negated { u64::MAX } else { from.position(code)? });
    let mut low_images = [None; 256];
    let (mut result, mut previous) = (Vec::with_capacity(this.len()), None);
    each_code(vm, this, |code, bytes| {
        let translated = match low_images.get_mut(code as usize) {
            _ if !selection.contains(code) => None,
            Some(known) => {
                *known = known.or_else(|| image(code));
                *known
            }
            None => image(code),
        };
        match translated {
            Some(_) if runs == Runs::Squeeze && previous == translated => {}
            Some(ascii @ ..0x80) if encoding.is_ascii_compatible() => result.push(ascii as u8),
            Some(code) => result.extend_from_slice(encoding.encode(code).as_deref().unwrap_or(bytes)),
            None => result.extend_from_slice(bytes),
        }
        previous = translated;
    })?;
    let encoding = if result.is_ascii() { this.encoding() } else { encoding };
    build(vm, &result, encoding)
}
