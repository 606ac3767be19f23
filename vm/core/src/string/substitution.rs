//! `sub`, `gsub` and `scan`: doing something at each match of a pattern.

use std::ops::Range;

use smallvec::SmallVec;
use superrb_runtime::{
    Array, Block, ClassId, Hash, Result, Str, Symbol, Unfrozen, Value, Vm, raise, sym, symbol,
};

use super::{Pattern, Text, check_size, snapshot};
use crate::regexp::{self, Groups, Scan};

pub fn install(vm: &Vm) {
    vm.builtins(ClassId::STRING)
        .method("sub", |vm: &mut Vm, this: Str, pattern: Pattern, with: Option<Value>, block: Block| {
            let result = substitute(vm, this, pattern, with, block, 1)?;
            Result::Ok(result.unwrap_or_else(|| this.copy(vm)))
        })
        .method(
            "sub!",
            |vm: &mut Vm,
             Unfrozen(this): Unfrozen<Str>,
             pattern: Pattern,
             with: Option<Value>,
             block: Block| {
                substitute(vm, this, pattern, with, block, 1).and_then(|result| adopt(vm, this, result))
            },
        )
        .method("gsub", |vm: &mut Vm, this: Str, pattern: Value, with: Option<Value>, block: Block| {
            substitute_all(vm, this, pattern, with, block, symbol!("gsub"), |vm, this, result| {
                Ok(*result.unwrap_or_else(|| this.copy(vm)))
            })
        })
        .method(
            "gsub!",
            |vm: &mut Vm,
             Unfrozen(this): Unfrozen<Str>,
             pattern: Value,
             with: Option<Value>,
             block: Block| {
                substitute_all(vm, this, pattern, with, block, symbol!("gsub!"), adopt)
            },
        )
        .method("scan", scan);
}

fn adopt(vm: &mut Vm, this: Str, result: Option<Str>) -> Result {
    let Some(result) = result else { return Ok(Value::NIL) };
    vm.check_frozen(*this)?;
    this.replace(vm, result);
    Ok(*this)
}

fn substitute_all(
    vm: &mut Vm,
    this: Str,
    pattern: Value,
    with: Option<Value>,
    block: Block,
    name: Symbol,
    finish: fn(&mut Vm, Str, Option<Str>) -> Result,
) -> Result {
    if with.is_none() && !block.is_given() {
        return vm.call(*this, symbol!("to_enum"), &[name.into(), pattern]);
    }
    let pattern = vm.convert(pattern)?;
    let result = substitute(vm, this, pattern, with, block, usize::MAX)?;
    finish(vm, this, result)
}

/// Visits up to `limit` matches in a snapshot of the string, and leaves the last in `$~`.
/// Gives that snapshot, unless nothing matched.
#[inline]
fn each_match(
    vm: &mut Vm,
    this: Str,
    pattern: Pattern,
    limit: usize,
    mut visit: impl FnMut(&mut Vm, Str, &Groups) -> Result<()>,
) -> Result<Option<Str>> {
    let Some(mut groups) = pattern.find(vm, this, 0, Scan::Forward)? else {
        regexp::record(vm, pattern, this, None);
        return Ok(None);
    };
    let subject = snapshot(vm, this);
    for count in 1.. {
        visit(vm, subject, &groups)?;
        let found = groups.range();
        let from = if found.is_empty() { Text::of(vm, subject).step(found.end) } else { found.end };
        match if count < limit { pattern.find(vm, subject, from, Scan::Forward)? } else { None } {
            Some(next) => groups = next,
            None => break,
        }
    }
    regexp::record(vm, pattern, subject, Some(groups));
    Ok(Some(subject))
}

/// Part of a replacement that refers to the match.
enum Piece {
    Literal(Range<usize>),
    Group(usize),
    Named(Range<usize>),
    Before,
    After,
    LastGroup,
}

enum Replacement {
    Template(Str, SmallVec<[Piece; 3]>),
    Table(Hash),
    Block(Block),
}

impl Replacement {
    fn new(vm: &mut Vm, with: Option<Value>, block: Block) -> Result<Self> {
        match with {
            Some(with)
                if !with.is::<Str>()
                    && let Some(table) = vm.try_hash(with)? =>
            {
                Ok(Self::Table(table))
            }
            Some(with) => {
                let template = vm.convert(with)?;
                Ok(Self::Template(template, parse_template(vm, template)?))
            }
            None if block.is_given() => Ok(Self::Block(block)),
            None => Err(vm.arity_error(1, 1, Some(2))),
        }
    }
}

fn parse_template(vm: &Vm, template: Str) -> Result<SmallVec<[Piece; 3]>> {
    let (text, mut pieces) = (Text::of(vm, template), SmallVec::new());
    let (mut start, mut from) = (0, 0);
    while text.encoding.is_ascii_compatible()
        && let Some(backslash) = text.find(b"\\", from)
    {
        from = backslash + 2;
        let piece = match text.bytes[backslash + 1..] {
            [digit @ b'0'..=b'9', ..] => Piece::Group((digit - b'0').into()),
            [b'&', ..] => Piece::Group(0),
            [b'`', ..] => Piece::Before,
            [b'\'', ..] => Piece::After,
            [b'+', ..] => Piece::LastGroup,
            [b'\\', ..] => Piece::Literal(backslash..backslash + 1),
            [b'k', b'<', ..] => {
                let Some(end) = text.find(b">", from) else {
                    raise!(vm, RUNTIME_ERROR, "invalid group name reference format")
                };
                from = end + 1;
                Piece::Named(backslash + 3..end)
            }
            _ => continue,
        };
        pieces.extend((start < backslash).then_some(Piece::Literal(start..backslash)));
        pieces.push(piece);
        start = from;
    }
    pieces.extend((start < text.len()).then_some(Piece::Literal(start..text.len())));
    Ok(pieces)
}

/// Appends `range` of `source`, reconciling the encodings.
#[inline]
fn append_part(vm: &mut Vm, result: Str, source: Str, range: Range<usize>) -> Result<()> {
    if result.encoding() != source.encoding() {
        return result.append(vm, source.slice(vm, range));
    }
    check_size(vm, result.len() + range.len())?;
    result.push_from(vm, source, range);
    Ok(())
}

fn substitute(
    vm: &mut Vm,
    this: Str,
    pattern: Pattern,
    with: Option<Value>,
    block: Block,
    limit: usize,
) -> Result<Option<Str>> {
    let replacement = Replacement::new(vm, with, block)?;
    let (mut result, mut copied) = (None, 0);
    let subject = each_match(vm, this, pattern, limit, |vm, subject, groups| {
        let result =
            *result.get_or_insert_with(|| Str::with_capacity(vm, subject.len() + 16, subject.encoding()));
        let found = groups.range();
        append_part(vm, result, subject, copied.min(found.start)..found.start)?;
        copied = found.end;
        let value = match &replacement {
            Replacement::Template(template, pieces) => {
                return pieces
                    .iter()
                    .try_for_each(|piece| expand(vm, result, piece, *template, pattern, subject, groups));
            }
            Replacement::Table(table) => vm.call(**table, sym::INDEX, &[*subject.slice(vm, found)])?,
            Replacement::Block(block) => {
                regexp::record(vm, pattern, subject, Some(groups.clone()));
                block.call(vm, &[*subject.slice(vm, found)])?
            }
        };
        let text = vm.to_s(value)?;
        if this.len() != subject.len() {
            raise!(vm, RUNTIME_ERROR, "string modified");
        }
        result.append(vm, text)
    })?;
    if let Some((result, subject)) = result.zip(subject) {
        append_part(vm, result, subject, copied..subject.len())?;
    }
    Ok(result)
}

fn expand(
    vm: &mut Vm,
    result: Str,
    piece: &Piece,
    template: Str,
    pattern: Pattern,
    subject: Str,
    groups: &Groups,
) -> Result<()> {
    let changed = |vm: &Vm| superrb_runtime::error!(vm, RUNTIME_ERROR, "string modified");
    let range = match piece {
        Piece::Literal(range) | Piece::Named(range) if range.end > template.len() => return Err(changed(vm)),
        Piece::Literal(range) => return append_part(vm, result, template, range.clone()),
        Piece::Group(1..) if !regexp::names(vm, pattern)?.is_empty() => None,
        Piece::Group(index) => groups.get(*index),
        Piece::Named(name) => {
            groups.get(regexp::named_group(vm, pattern, groups, &template.bytes(vm)[name.clone()])?)
        }
        Piece::Before => Some(0..groups.range().start),
        Piece::After => Some(groups.range().end..subject.len()),
        Piece::LastGroup => groups.last_matched(),
    };
    range.map_or(Ok(()), |range| append_part(vm, result, subject, range))
}

fn scan(vm: &mut Vm, this: Str, pattern: Pattern, block: Block) -> Result {
    let found = Array::new(vm);
    each_match(vm, this, pattern, usize::MAX, |vm, subject, groups| {
        let item =
            if groups.len() == 1 { groups.text(vm, subject, 0) } else { *groups.texts(vm, subject, 1) };
        if block.is_given() {
            regexp::record(vm, pattern, subject, Some(groups.clone()));
            block.call(vm, &[item])?;
        } else {
            found.push(vm, item);
        }
        Ok(())
    })?;
    Ok(if block.is_given() { *this } else { *found })
}
