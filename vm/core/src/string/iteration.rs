//! A string's bytes, characters, code points, grapheme clusters and lines.
//!
//! The methods that yield are in `ruby/string/iteration.rb`, over the steps declared here.

use std::ops::Range;

use superrb_bytecode::Form;
use superrb_runtime::{Array, Block, ClassId, Keywords, Result, Str, Value, Vm};
use unicode_segmentation::UnicodeSegmentation;

use super::Text;
use super::text::invalid_bytes;
use super::trimming::{line_ending, line_separator};
use crate::encoding::character;
use crate::encoding::repertoire::Repertoire;

pub fn install(vm: &Vm) {
    vm.builtins(ClassId::STRING)
        .method("bytes", |vm: &mut Vm, this: Str, block: Block| {
            let bytes = Array::collect(vm, this.bytes(vm).iter().map(|&byte| i32::from(byte)));
            deliver(vm, this, bytes, block)
        })
        .method("chars", |vm: &mut Vm, this: Str, block: Block| {
            deliver(vm, this, characters(vm, this), block)
        })
        .method("codepoints", |vm: &mut Vm, this: Str, block: Block| {
            code_points(vm, this).and_then(|codes| deliver(vm, this, codes, block))
        })
        .method("grapheme_clusters", |vm: &mut Vm, this: Str, block: Block| {
            deliver(vm, this, clusters(vm, this), block)
        })
        .method("lines", lines)
        .private("__line_separator", separator_for)
        .private("__next_line", next_line)
        .private("__snapshot", |vm: &mut Vm, this: Str| super::snapshot(vm, this))
        .private("__character_at", |vm: &mut Vm, this: Str, offset: i64| {
            Text::of(vm, this).at(offset as usize).map(|character| this.slice(vm, character.range()))
        });
}

/// Gives `parts` to the block if there is one, and otherwise returns them.
pub fn deliver(vm: &mut Vm, this: Str, parts: Array, block: Block) -> Result {
    if !block.is_given() {
        return Ok(*parts);
    }
    parts.iter().try_for_each(|part| block.call(vm, &[part]).map(drop))?;
    Ok(*this)
}

fn slices(vm: &Vm, this: Str, ranges: impl Iterator<Item = Range<usize>>) -> Array {
    Array::collect(vm, ranges.map(|range| this.slice(vm, range)))
}

fn characters(vm: &Vm, this: Str) -> Array {
    let text = Text::of(vm, this);
    if text.is_single_byte() {
        return slices(vm, this, (0..text.len()).map(|offset| offset..offset + 1));
    }
    slices(vm, this, text.characters().map(|character| character.range()))
}

fn code_points(vm: &Vm, this: Str) -> Result<Array> {
    let text = Text::of(vm, this);
    if text.is_single_byte() {
        return Ok(Array::collect(vm, text.bytes.iter().map(|&byte| i32::from(byte))));
    }
    let codes =
        Array::collect(vm, text.characters().map_while(|each| Some(Value::count(each.code? as usize))));
    if codes.len() == text.length() { Ok(codes) } else { Err(invalid_bytes(vm, text.encoding)) }
}

fn clusters(vm: &Vm, this: Str) -> Array {
    let text = Text::of(vm, this);
    let Some(repertoire) = Repertoire::of(text.encoding).filter(|_| text.encoding.is_unicode()) else {
        return characters(vm, this);
    };
    // A control character stands for what is invalid, since it too is a cluster by itself.
    let letter = |range: Range<usize>| repertoire.read(&text.bytes[range]).unwrap_or('\0');
    let unicode: String = text.characters().map(|character| letter(character.range())).collect();
    let mut start = 0;
    let ranges = unicode.graphemes(true).filter_map(|cluster| {
        let end = text.advance(start, cluster.chars().count())?;
        Some(std::mem::replace(&mut start, end)..end)
    });
    slices(vm, this, ranges)
}

/// What ends a line. With nothing, the whole string is one.
fn separator_for(vm: &mut Vm, this: Str, given: Option<Value>) -> Result<Option<Str>> {
    let Some(separator) = line_separator(vm, given)? else { return Ok(None) };
    let encoding = this.encoding();
    if given.is_some() || encoding.is_ascii_compatible() || separator.bytes(vm) != b"\n" {
        return this.compatible_encoding(vm, separator).map(|_| Some(super::snapshot(vm, separator)));
    }
    let newline = character(vm, encoding, b'\n'.into())?;
    Ok((encoding.form() != Form::Dummy).then(|| Str::encoded(vm, &newline, encoding)))
}

/// The line at the offset `start`, and the offset of the next.
fn line_at(vm: &Vm, this: Str, start: usize, separator: Option<Str>, chomp: bool) -> Option<(Str, usize)> {
    let text = Text::unscanned(vm, this);
    let Some(wanted) = separator.map(|separator| separator.bytes(vm)) else {
        return (start == 0).then(|| (this.copy(vm), text.len() + 1));
    };
    let last = (start < text.len()).then_some((text.len()..text.len(), text.len()))?;
    let newline = text.encoding.encode(b'\n'.into())?;
    let (ending, next) = match wanted {
        [] => paragraph_break(text, &newline, start),
        _ => text.find(wanted, start).map(|found| {
            let end = found + wanted.len();
            let begin = (chomp && *wanted == *newline).then(|| line_ending(text, end)).flatten();
            (begin.unwrap_or(found).max(start)..end, end)
        }),
    }
    .unwrap_or(last);
    Some((this.slice(vm, start..if chomp { ending.start } else { ending.end }), next))
}

fn lines(vm: &mut Vm, this: Str, separator: Option<Value>, keywords: Keywords, block: Block) -> Result {
    let [chomp] = keywords.only(vm, ["chomp"])?;
    let separator = separator_for(vm, this, separator)?;
    let line = |start| line_at(vm, this, start, separator, chomp.is_some_and(Value::truthy));
    let lines =
        Array::collect(vm, std::iter::successors(line(0), |&(_, next)| line(next)).map(|(line, _)| line));
    deliver(vm, this, lines, block)
}

/// The line at the offset that `cursor` holds, which is then moved on.
fn next_line(vm: &mut Vm, this: Str, cursor: Array, separator: Value, chomp: bool) -> Option<Str> {
    let (line, next) = line_at(vm, this, cursor.get(0)?.as_fixnum()? as usize, separator.cast(), chomp)?;
    cursor.as_mut_slice(vm)[0] = Value::count(next);
    Some(line)
}

/// The first two line endings in a row from `offset`, and the end of all those that follow them.
fn paragraph_break(text: Text, newline: &[u8], mut offset: usize) -> Option<(Range<usize>, usize)> {
    let after_ending = |&start: &usize| {
        let first = text.at(start)?;
        let last = if first.ascii() == Some(b'\r') { text.at(first.end)? } else { first };
        (last.ascii() == Some(b'\n')).then_some(last.end)
    };
    loop {
        offset = text.find(newline, offset)? + newline.len();
        if let Some(end) = after_ending(&offset) {
            return Some((
                line_ending(text, offset)?..end,
                std::iter::successors(Some(end), after_ending).last()?,
            ));
        }
    }
}
