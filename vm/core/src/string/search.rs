//! Finding text or a regular expression in a string.

use std::ops::Range;

use superrb_runtime::{
    Array, Block, ClassId, FromValue, Rest, Result, Str, Validity, Value, Vm, raise, symbol,
};

use super::Text;
use super::slicing::{byte_offset, check_boundary};
use crate::regexp::{self, Groups, Match, Regexp, Scan};

pub fn install(vm: &Vm) {
    vm.builtins(ClassId::STRING)
        .method("include?", |vm: &mut Vm, this: Str, needle: Str| {
            find_text(vm, this, needle, 0).map(|found| found.is_some())
        })
        .method("start_with?", starts_with)
        .method("end_with?", ends_with)
        .method("index", |vm: &mut Vm, this: Str, pattern: Value, from: Option<i64>| {
            index(vm, this, pattern, from, Scan::Forward)
        })
        .method("rindex", |vm: &mut Vm, this: Str, pattern: Value, from: Option<i64>| {
            index(vm, this, pattern, from, Scan::Backward)
        })
        .method("byteindex", |vm: &mut Vm, this: Str, pattern: Value, from: Option<i64>| {
            byte_index(vm, this, pattern, from, Scan::Forward)
        })
        .method("byterindex", |vm: &mut Vm, this: Str, pattern: Value, from: Option<i64>| {
            byte_index(vm, this, pattern, from, Scan::Backward)
        })
        .method("partition", |vm: &mut Vm, this: Str, pattern: Value| {
            partition(vm, this, pattern, Scan::Forward)
        })
        .method("rpartition", |vm: &mut Vm, this: Str, pattern: Value| {
            partition(vm, this, pattern, Scan::Backward)
        })
        .method("=~", match_operator)
        .method("match", match_data)
        .method("match?", |vm: &mut Vm, this: Str, pattern: Pattern, from: Option<i64>| {
            let regexp = pattern.as_regexp_source(vm)?;
            regexp::is_match(vm, regexp, this, from)
        });
}

/// What a search looks for.
#[derive(Clone, Copy)]
pub enum Pattern {
    Regexp(Regexp),
    Text(Str),
}

impl FromValue for Pattern {
    #[inline]
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        if let Some(regexp) = value.cast() {
            return Ok(Self::Regexp(regexp));
        }
        match vm.try_string(value)? {
            Some(text) => Ok(Self::Text(text)),
            None => {
                raise!(vm, TYPE_ERROR, "wrong argument type {} (expected Regexp)", vm.describe_type(value))
            }
        }
    }
}

impl From<Pattern> for Value {
    fn from(pattern: Pattern) -> Self {
        match pattern {
            Pattern::Regexp(regexp) => *regexp,
            Pattern::Text(text) => *text,
        }
    }
}

impl Pattern {
    /// The pattern of a method that takes anything but a regular expression for a string.
    #[inline]
    pub fn coerce(vm: &mut Vm, value: Value) -> Result<Self> {
        value.cast().map_or_else(|| vm.convert(value).map(Self::Text), |regexp| Ok(Self::Regexp(regexp)))
    }

    /// Searches from the offset `from`.
    #[inline]
    pub fn find(self, vm: &mut Vm, subject: Str, from: usize, scan: Scan) -> Result<Option<Groups>> {
        let needle = match self {
            Self::Regexp(regexp) => return regexp::search(vm, regexp, subject, from, scan),
            Self::Text(needle) => needle,
        };
        let start = match scan {
            Scan::Forward => find_text(vm, subject, needle, from)?,
            Scan::Backward => {
                searchable(vm, subject, needle)?.and_then(|text| text.find_last(needle.bytes(vm), from))
            }
            Scan::Anchored => {
                subject.compatible_encoding(vm, needle)?;
                let follows =
                    subject.bytes(vm).get(from..).is_some_and(|rest| rest.starts_with(needle.bytes(vm)));
                (follows && Text::unscanned(vm, subject).is_boundary(from + needle.len())).then_some(from)
            }
        };
        Ok(start.map(|start| Groups::whole(start..start + needle.len())))
    }

    /// Searches, and sets `$~`.
    pub fn find_and_record(
        self,
        vm: &mut Vm,
        subject: Str,
        from: usize,
        scan: Scan,
    ) -> Result<Option<Match>> {
        let groups = self.find(vm, subject, from, scan)?;
        Ok(regexp::record(vm, self, subject, groups))
    }

    /// Searches, and sets `$~` only if this is a regular expression.
    #[inline]
    fn locate(
        self,
        vm: &mut Vm,
        subject: Str,
        from: Option<usize>,
        scan: Scan,
    ) -> Result<Option<Range<usize>>> {
        let groups = from.map_or(Ok(None), |from| self.find(vm, subject, from, scan))?;
        let range = groups.as_ref().map(Groups::range);
        if let Self::Regexp(_) = self {
            regexp::record(vm, self, subject, groups);
        }
        Ok(range)
    }

    fn as_regexp_source(self, vm: &mut Vm) -> Result<Regexp> {
        match self {
            Self::Regexp(regexp) => Ok(regexp),
            Self::Text(source) => regexp::compile(vm, source, 0),
        }
    }
}

/// The text to search, unless `needle` is broken and so cannot be found.
#[inline]
fn searchable(vm: &Vm, haystack: Str, needle: Str) -> Result<Option<Text<'_>>> {
    haystack.compatible_encoding(vm, needle)?;
    Ok((needle.validity(vm) != Validity::Broken).then(|| Text::unscanned(vm, haystack)))
}

#[inline]
pub fn find_text(vm: &Vm, haystack: Str, needle: Str, from: usize) -> Result<Option<usize>> {
    Ok(searchable(vm, haystack, needle)?.and_then(|text| text.find(needle.bytes(vm), from)))
}

fn starts_with(vm: &mut Vm, this: Str, prefixes: Rest) -> Result<bool> {
    for &prefix in prefixes.iter() {
        if Pattern::coerce(vm, prefix)?.locate(vm, this, Some(0), Scan::Anchored)?.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}

fn ends_with(vm: &mut Vm, this: Str, suffixes: Rest) -> Result<bool> {
    for &suffix in suffixes.iter() {
        let suffix = vm.convert(suffix)?;
        this.compatible_encoding(vm, suffix)?;
        if Text::unscanned(vm, this).ends_with(suffix.bytes(vm)) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Where a search starts. One that goes backward may be asked to start beyond the end.
fn starting_point(
    this: Str,
    from: Option<i64>,
    scan: Scan,
    offset_of: impl Fn(i64) -> Option<usize>,
) -> Option<usize> {
    match (from, scan) {
        (None, Scan::Backward) => Some(this.len()),
        (Some(index @ 0..), Scan::Backward) => offset_of(index).or(Some(this.len())),
        _ => offset_of(from.unwrap_or(0)),
    }
}

fn index(vm: &mut Vm, this: Str, pattern: Value, from: Option<i64>, scan: Scan) -> Result<Option<usize>> {
    let pattern = Pattern::coerce(vm, pattern)?;
    let from = starting_point(this, from, scan, |index| Text::of(vm, this).offset_of(index));
    Ok(pattern.locate(vm, this, from, scan)?.map(|found| Text::of(vm, this).count(0..found.start)))
}

fn byte_index(
    vm: &mut Vm,
    this: Str,
    pattern: Value,
    from: Option<i64>,
    scan: Scan,
) -> Result<Option<usize>> {
    let pattern = Pattern::coerce(vm, pattern)?;
    let from = starting_point(this, from, scan, |index| byte_offset(this, index));
    from.map(|from| check_boundary(vm, this, from)).transpose()?;
    Ok(pattern.locate(vm, this, from, scan)?.map(|found| found.start))
}

fn partition(vm: &mut Vm, this: Str, separator: Value, scan: Scan) -> Result<Array> {
    let pattern = match separator.cast() {
        Some(regexp) => Pattern::Regexp(regexp),
        None => match vm.try_string(separator)? {
            Some(text) => Pattern::Text(text),
            None => raise!(vm, TYPE_ERROR, "type mismatch: {} given", vm.class_name_of(separator)),
        },
    };
    let (from, far_end) = if scan == Scan::Forward { (0, this.len()) } else { (this.len(), 0) };
    let found = pattern.locate(vm, this, Some(from), scan)?;
    let middle = match (pattern, &found) {
        (Pattern::Text(text), Some(_)) => text.copy(vm),
        _ => this.slice(vm, found.clone().unwrap_or_default()),
    };
    let found = found.unwrap_or(far_end..far_end);
    Ok(Array::collect(vm, [this.slice(vm, 0..found.start), middle, this.slice(vm, found.end..this.len())]))
}

fn match_operator(vm: &mut Vm, this: Str, other: Value) -> Result {
    match other.cast() {
        Some(regexp) => regexp::match_index(vm, regexp, *this),
        None if other.is::<Str>() => raise!(vm, TYPE_ERROR, "type mismatch: String given"),
        None => vm.call(other, symbol!("=~"), &[*this]),
    }
}

fn match_data(vm: &mut Vm, this: Str, pattern: Pattern, from: Option<Value>, block: Block) -> Result {
    let regexp = pattern.as_regexp_source(vm)?;
    let arguments = [*this, from.unwrap_or_default()];
    let found = vm.call(*regexp, symbol!("match"), &arguments[..1 + usize::from(from.is_some())])?;
    if block.is_given() && !found.is_nil() { block.call(vm, &[found]) } else { Ok(found) }
}
