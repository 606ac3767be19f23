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

fn lines(vm: &mut Vm, this: Str, separator: Option<Value>, keywords: Keywords, block: Block) -> Result {
    let [chomp] = keywords.only(vm, ["chomp"])?;
    let is_default = separator.is_none();
    let Some(separator) = line_separator(vm, separator)? else {
        return deliver(vm, this, Array::collect(vm, [this.copy(vm)]), block);
    };
    let newline = crate::encoding::character(vm, this.encoding(), b'\n'.into())?;
    let wanted = match separator.bytes(vm) {
        b"\n" if is_default && this.encoding().form() == Form::Dummy => {
            return deliver(vm, this, Array::collect(vm, [this.copy(vm)]), block);
        }
        b"\n" if is_default => &newline[..],
        wanted => this.compatible_encoding(vm, separator).map(|_| wanted)?,
    };
    let (text, mut start) = (Text::of(vm, this), 0);
    let ranges = std::iter::from_fn(|| {
        let last = (start < text.len()).then_some((text.len()..text.len(), text.len()))?;
        let (ending, next) = match wanted {
            [] => paragraph_break(text, &newline, start),
            _ => text.find(wanted, start).map(|found| {
                let end = found + wanted.len();
                let begin = line_ending(text, end).filter(|_| wanted == &newline[..]).unwrap_or(found);
                (begin.max(start)..end, end)
            }),
        }
        .unwrap_or(last);
        Some(
            std::mem::replace(&mut start, next)..if chomp.is_some_and(Value::truthy) {
                ending.start
            } else {
                ending.end
            },
        )
    });
    let lines = slices(vm, this, ranges);
    deliver(vm, this, lines, block)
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
