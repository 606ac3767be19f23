//! Reading and replacing parts of a string, by character and by byte.

use std::ops::Range;

use dashu_int::IBig;
use superrb_runtime::{self as runtime, ClassId, Rest, Result, Str, Unfrozen, Value, Vm, raise};

use super::Text;
use super::search::{Pattern, find_text};
use crate::range::bounds;
use crate::regexp::{Regexp, Scan};

pub fn install(vm: &Vm) {
    vm.builtins(ClassId::STRING)
        .method("[] slice", slice)
        .method("[]=", assign)
        .method("slice!", remove)
        .method("chr", |vm: &mut Vm, this: Str| {
            this.slice(vm, 0..Text::unscanned(vm, this).step(0).min(this.len()))
        })
        .method("byteslice", byte_slice)
        .method("bytesplice", byte_splice)
        .method("getbyte", |vm: &mut Vm, this: Str, index: i64| {
            byte_offset(this, index).and_then(|offset| this.bytes(vm).get(offset).copied())
        })
        .method("setbyte", set_byte);
}

/// What the arguments of `[]` pick out.
enum Part {
    Found(Range<usize>),
    /// The end of the string, given as an index: nothing is there to read, but it can be written.
    End,
    Missing(Absence),
}

enum Absence {
    Index(i64),
    Length(i64),
    Range,
    Text,
    Regexp,
    Group(i64),
    UnmatchedGroup(usize),
}

#[inline]
fn locate(vm: &mut Vm, this: Str, selector: Value, detail: Option<Value>) -> Result<Part> {
    if selector.is_heap()
        && let Some(part) = locate_by_object(vm, this, selector, detail)?
    {
        return Ok(part);
    }
    let index = vm.convert::<i64>(selector)?;
    let count = detail.map(|count| vm.convert::<i64>(count)).transpose()?;
    let text = Text::of(vm, this);
    Ok(match (text.offset_of(index), count) {
        (_, Some(count @ ..0)) => Part::Missing(Absence::Length(count)),
        (None, _) => Part::Missing(Absence::Index(index)),
        (Some(start), None) if start == text.len() => Part::End,
        (Some(start), count) => {
            Part::Found(start..text.advance(start, count.unwrap_or(1) as usize).unwrap_or(text.len()))
        }
    })
}

fn locate_by_object(vm: &mut Vm, this: Str, selector: Value, detail: Option<Value>) -> Result<Option<Part>> {
    let or_missing = |found: Option<Range<usize>>, absence| found.map_or(Part::Missing(absence), Part::Found);
    Ok(Some(if let (Some(range), None) = (selector.cast::<runtime::Range>(), detail) {
        let characters = bounds(vm, range, Text::of(vm, this).length())?;
        let text = Text::of(vm, this);
        let found = characters.and_then(|characters| {
            let start = text.advance(0, characters.start)?;
            Some(start..text.advance(start, characters.len())?)
        });
        or_missing(found, Absence::Range)
    } else if let Some(regexp) = selector.cast::<Regexp>() {
        locate_group(vm, this, regexp, detail)?
    } else if let (Some(needle), None) = (selector.cast::<Str>(), detail) {
        or_missing(find_text(vm, this, needle, 0)?.map(|start| start..start + needle.len()), Absence::Text)
    } else {
        return Ok(None);
    }))
}

fn locate_group(vm: &mut Vm, this: Str, regexp: Regexp, group: Option<Value>) -> Result<Part> {
    let group = match group {
        Some(name) if crate::symbol::name_in(vm, name).is_some() => name,
        Some(number) => vm.convert::<i64>(number).map(|number| vm.integer(number))?,
        None => 0.into(),
    };
    let Some(found) = Pattern::Regexp(regexp).find_and_record(vm, this, 0, Scan::Forward)? else {
        return Ok(Part::Missing(Absence::Regexp));
    };
    let number = crate::regexp::group_number(vm, found, group)?;
    let groups = &found.get(vm).groups;
    Ok(match groups.resolve(number) {
        Some(index) => groups.get(index).map_or(Part::Missing(Absence::UnmatchedGroup(index)), Part::Found),
        None => Part::Missing(Absence::Group(number)),
    })
}

fn slice(vm: &mut Vm, this: Str, selector: Value, detail: Option<Value>) -> Result<Option<Str>> {
    let Part::Found(range) = locate(vm, this, selector, detail)? else { return Ok(None) };
    Ok(Some(selector.cast::<Str>().map_or_else(|| this.slice(vm, range), |needle| needle.copy(vm))))
}

fn remove(
    vm: &mut Vm,
    Unfrozen(this): Unfrozen<Str>,
    selector: Value,
    detail: Option<Value>,
) -> Result<Option<Str>> {
    let Part::Found(range) = locate(vm, this, selector, detail)? else { return Ok(None) };
    let removed = this.slice(vm, range.clone());
    this.splice(vm, range, &[]);
    Ok(Some(removed))
}

fn assign(
    vm: &mut Vm,
    Unfrozen(this): Unfrozen<Str>,
    selector: Value,
    second: Value,
    third: Option<Value>,
) -> Result {
    let (detail, value) = third.map_or((None, second), |value| (Some(second), value));
    let range = match locate(vm, this, selector, detail)? {
        Part::Found(range) => range,
        Part::End => this.len()..this.len(),
        Part::Missing(Absence::Index(index)) => raise!(vm, INDEX_ERROR, "index {index} out of string"),
        Part::Missing(Absence::Length(length)) => raise!(vm, INDEX_ERROR, "negative length {length}"),
        Part::Missing(Absence::Range) => return out_of_range(vm, selector),
        Part::Missing(Absence::Text) => raise!(vm, INDEX_ERROR, "string not matched"),
        Part::Missing(Absence::Regexp) => raise!(vm, INDEX_ERROR, "regexp not matched"),
        Part::Missing(Absence::Group(number)) => raise!(vm, INDEX_ERROR, "index {number} out of regexp"),
        Part::Missing(Absence::UnmatchedGroup(number)) => {
            raise!(vm, INDEX_ERROR, "regexp group {number} not matched")
        }
    };
    let replacement = vm.convert(value)?;
    overwrite(vm, this, range, replacement)?;
    Ok(value)
}

fn out_of_range<T>(vm: &mut Vm, range: Value) -> Result<T> {
    let shown = vm.inspect(range)?;
    raise!(vm, RANGE_ERROR, "{shown} out of range")
}

/// Replaces `range` of the bytes. Converting an argument may have shortened the string since.
pub fn overwrite(vm: &mut Vm, this: Str, range: Range<usize>, replacement: Str) -> Result<()> {
    if range.end > this.len() {
        raise!(vm, RUNTIME_ERROR, "string modified");
    }
    let encoding = this.compatible_encoding(vm, replacement)?;
    let bytes = smallvec::SmallVec::<[u8; 32]>::from_slice(replacement.bytes(vm));
    super::check_size(vm, this.len() - range.len() + bytes.len())?;
    this.splice(vm, range, &bytes);
    this.set_encoding(encoding);
    Ok(())
}

/// The offset `index`, which counts from the end if it is negative and may be the end itself.
#[inline]
pub fn byte_offset(string: Str, index: i64) -> Option<usize> {
    let offset = if index < 0 { index + string.len() as i64 } else { index };
    usize::try_from(offset).ok().filter(|&offset| offset <= string.len())
}

fn byte_span(string: Str, index: i64, count: i64) -> Option<Range<usize>> {
    let start = byte_offset(string, index)?;
    Some(start..start + usize::try_from(count).ok()?.min(string.len() - start))
}

fn byte_bounds(vm: &mut Vm, string: Str, range: runtime::Range) -> Result<Option<Range<usize>>> {
    Ok(bounds(vm, range, string.len())?.filter(|range| range.end <= string.len()))
}

fn byte_slice(vm: &mut Vm, this: Str, selector: Value, count: Option<Value>) -> Result<Option<Str>> {
    let range = match (selector.cast(), count) {
        (Some(range), None) => byte_bounds(vm, this, range)?,
        (None, None) => byte_span(this, vm.convert(selector)?, 1).filter(|range| !range.is_empty()),
        (_, Some(count)) => byte_span(this, vm.convert(selector)?, vm.convert(count)?),
    };
    Ok(range.map(|range| this.slice(vm, range)))
}

pub fn check_boundary(vm: &Vm, string: Str, offset: usize) -> Result<()> {
    if !Text::of(vm, string).is_boundary(offset) {
        raise!(vm, INDEX_ERROR, "offset {offset} does not land on character boundary");
    }
    Ok(())
}

/// The whole characters that `bytesplice` is given as a range, or as an offset and a count.
fn splice_span(vm: &mut Vm, string: Str, selector: &[Value]) -> Result<Range<usize>> {
    let range = match *selector {
        [index, count] => {
            let (index, count) = (vm.convert::<i64>(index)?, vm.convert::<i64>(count)?);
            match byte_span(string, index, count) {
                Some(range) => range,
                None if count < 0 => raise!(vm, INDEX_ERROR, "negative length {count}"),
                None => raise!(vm, INDEX_ERROR, "index {index} out of string"),
            }
        }
        [range] => {
            let found = byte_bounds(vm, string, vm.expect_type(range, "Range")?)?;
            found.map_or_else(|| out_of_range(vm, range), Ok)?
        }
        _ => 0..string.len(),
    };
    check_boundary(vm, string, range.start)?;
    check_boundary(vm, string, range.end)?;
    Ok(range)
}

fn byte_splice(vm: &mut Vm, this: Str, arguments: Rest) -> Result<Str> {
    let position = match arguments.len() {
        2 => 1,
        3 if !arguments[0].is_integer() => 1,
        3 | 5 => 2,
        given => raise!(vm, ARGUMENT_ERROR, "wrong number of arguments (given {given}, expected 2, 3, or 5)"),
    };
    let target = splice_span(vm, this, &arguments[..position])?;
    let source = vm.convert::<Str>(arguments[position])?;
    let taken = splice_span(vm, source, &arguments[position + 1..])?;
    vm.check_frozen(*this)?;
    overwrite(vm, this, target, source.slice(vm, taken))?;
    Ok(this)
}

/// An integer of any size, modulo 256.
#[inline]
pub fn low_byte(vm: &mut Vm, value: Value) -> Result<u8> {
    value.as_fixnum().map_or_else(|| Ok(vm.convert::<IBig>(value)? & 0xff_u8), |number| Ok(number as u8))
}

fn set_byte(vm: &mut Vm, Unfrozen(this): Unfrozen<Str>, index: i64, value: Value) -> Result {
    let byte = low_byte(vm, value)?;
    match byte_offset(this, index).filter(|&offset| offset < this.len()) {
        Some(offset) => this.set_byte(vm, offset, byte),
        None => raise!(vm, INDEX_ERROR, "index {index} out of string"),
    }
    Ok(value)
}
