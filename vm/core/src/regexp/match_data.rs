//! `MatchData`.

use std::ops::Range;

use bstr::ByteSlice;
use superrb_runtime::{
    self as runtime, Array, ClassId, Hash, Keywords, Native, NativeData, Rest, Result, Str, Symbol, Tracer,
    Value, Vm, raise, sym, symbol,
};

use super::{Groups, Regexp, compile, equal, name_list, names, source};
use crate::string::{Pattern, Text, inspect};

pub type Match = Native<MatchData>;

#[derive(Clone)]
pub struct MatchData {
    pub pattern: Pattern,
    /// Frozen, so the offsets stay true.
    pub subject: Str,
    pub groups: Groups,
}

impl NativeData for MatchData {
    fn type_name() -> &'static str {
        "MatchData"
    }

    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark_all([self.pattern.into(), *self.subject]);
    }
}

impl MatchData {
    #[inline]
    pub(super) fn text(&self, vm: &Vm, index: usize) -> Value {
        self.groups.text(vm, self.subject, index)
    }

    pub(super) fn before(&self, vm: &Vm) -> Str {
        self.subject.slice(vm, 0..self.groups.range().start)
    }

    pub(super) fn after(&self, vm: &Vm) -> Str {
        self.subject.slice(vm, self.groups.range().end..self.subject.len())
    }

    fn texts(&self, vm: &Vm, first: usize) -> Array {
        self.groups.texts(vm, self.subject, first)
    }
}

pub fn install(vm: &Vm) {
    let class = vm
        .builtins(ClassId::MATCH_DATA)
        .without_new()
        .allocator(|vm, class| {
            let empty = crate::string::snapshot(vm, Str::new(vm, ""));
            *Match::new(
                vm,
                class,
                MatchData { pattern: Pattern::Text(empty), subject: empty, groups: Groups::whole(0..0) },
            )
        })
        .private(
            "initialize_copy",
            |vm: &mut Vm, runtime::Unfrozen(this): runtime::Unfrozen<Match>, original: Match| {
                *this.get_mut(vm) = original.get(vm).clone();
                this
            },
        )
        .method("[]", element)
        .method("values_at", values_at)
        .method("to_s", |vm: &mut Vm, this: Match| this.get(vm).text(vm, 0))
        .method("to_a", |vm: &mut Vm, this: Match| this.get(vm).texts(vm, 0))
        .method("captures deconstruct", |vm: &mut Vm, this: Match| this.get(vm).texts(vm, 1))
        .method("pre_match", |vm: &mut Vm, this: Match| this.get(vm).before(vm))
        .method("post_match", |vm: &mut Vm, this: Match| this.get(vm).after(vm))
        .method("size length", |vm: &mut Vm, this: Match| this.get(vm).groups.len())
        .method("string", |vm: &mut Vm, this: Match| this.get(vm).subject)
        .method("regexp", regexp)
        .method("names", |vm: &mut Vm, this: Match| name_list(vm, this.get(vm).pattern))
        .method("named_captures", |vm: &mut Vm, this: Match, keywords: Keywords| {
            let [symbolize] = keywords.only(vm, ["symbolize_names"])?;
            let MatchData { pattern, subject, groups } = this.get(vm).clone();
            named_captures(vm, pattern, subject, Some(&groups), symbolize.is_some_and(Value::truthy))
        })
        .method("deconstruct_keys", deconstruct_keys)
        .method("begin", |vm: &mut Vm, this: Match, group: Value| {
            characters(vm, this, group).map(|it| it.map(|it| it.start))
        })
        .method("end", |vm: &mut Vm, this: Match, group: Value| {
            characters(vm, this, group).map(|it| it.map(|it| it.end))
        })
        .method("offset", |vm: &mut Vm, this: Match, group: Value| {
            characters(vm, this, group).map(|it| ends(vm, it))
        })
        .method("match_length", |vm: &mut Vm, this: Match, group: Value| {
            characters(vm, this, group).map(|it| it.map(|it| it.len()))
        })
        .method("bytebegin", |vm: &mut Vm, this: Match, group: Value| {
            bytes(vm, this, group).map(|it| it.map(|it| it.start))
        })
        .method("byteend", |vm: &mut Vm, this: Match, group: Value| {
            bytes(vm, this, group).map(|it| it.map(|it| it.end))
        })
        .method("byteoffset", |vm: &mut Vm, this: Match, group: Value| {
            bytes(vm, this, group).map(|it| ends(vm, it))
        })
        .method("match", |vm: &mut Vm, this: Match, group: Value| {
            bytes(vm, this, group).map(|range| range.map(|range| this.get(vm).subject.slice(vm, range)))
        })
        .method("== eql?", |vm: &mut Vm, this: Match, other: Value| {
            other.cast().map_or(Ok(false), |other| same(vm, this, other))
        })
        .method("hash", |vm: &mut Vm, this: Match| {
            let found = this.get(vm);
            vm.hash_code_value(
                vm.hash_bytes(found.subject.bytes(vm)) ^ (found.groups.range().end as u64) << 8,
            )
        })
        .method("inspect", describe);
    class.on_singleton().undefine("allocate");
}

/// Of the groups that share a name, the last that matched.
fn chosen(numbers: &[usize], groups: &Groups) -> usize {
    numbers.iter().rfind(|&&number| groups.get(number).is_some()).or(numbers.last()).copied().unwrap_or(0)
}

/// The number of the group that `name` refers to.
pub fn named_group(vm: &Vm, pattern: Pattern, groups: &Groups, name: &[u8]) -> Result<usize> {
    match names(vm, pattern)?.iter().find(|(own, _)| **own == *name) {
        Some((_, numbers)) => Ok(chosen(numbers, groups)),
        None => raise!(vm, INDEX_ERROR, "undefined group name reference: {}", name.as_bstr()),
    }
}

/// The number that `selector`, a number or a name, stands for.
#[inline]
pub fn group_number(vm: &mut Vm, found: Match, selector: Value) -> Result<i64> {
    match crate::symbol::name_in(vm, selector) {
        Some(name) => Ok(named_group(vm, found.get(vm).pattern, &found.get(vm).groups, name)? as i64),
        None => vm.convert(selector),
    }
}

/// The text of each named group. Without a match, they are all nil.
pub fn named_captures(
    vm: &mut Vm,
    pattern: Pattern,
    subject: Str,
    groups: Option<&Groups>,
    symbolize: bool,
) -> Result<Hash> {
    let captures = Hash::new(vm);
    for (index, key) in name_list(vm, pattern)?.iter().enumerate() {
        let (name, numbers) = &names(vm, pattern)?[index];
        let text = groups.map_or(Value::NIL, |groups| groups.text(vm, subject, chosen(numbers, groups)));
        let key = if symbolize { Symbol::new(name).into() } else { key };
        captures.insert(vm, key, text)?;
    }
    Ok(captures)
}

/// The text of one group, or nil.
#[inline]
pub(super) fn group(vm: &mut Vm, this: Match, selector: Value) -> Result {
    let (number, found) = (group_number(vm, this, selector)?, this.get(vm));
    Ok(found.groups.numbered_text(vm, found.subject, number))
}

fn element(vm: &mut Vm, this: Match, selector: Value, count: Option<Value>) -> Result {
    match count.and_then(Value::non_nil) {
        Some(count) => vm.call(*this.get(vm).texts(vm, 0), sym::INDEX, &[selector, count]),
        None if selector.is::<runtime::Range>() => {
            vm.call(*this.get(vm).texts(vm, 0), sym::INDEX, &[selector])
        }
        None => group(vm, this, selector),
    }
}

fn values_at(vm: &mut Vm, this: Match, selectors: Rest) -> Result {
    let indexes = Array::new(vm);
    for &selector in selectors.iter() {
        let is_name = crate::symbol::name_in(vm, selector).is_some();
        let index = if is_name { Value::count(group_number(vm, this, selector)? as usize) } else { selector };
        indexes.push(vm, index);
    }
    let arguments = indexes.as_slice(vm).to_vec();
    vm.call(*this.get(vm).texts(vm, 0), symbol!("values_at"), &arguments)
}

fn bytes(vm: &mut Vm, this: Match, selector: Value) -> Result<Option<Range<usize>>> {
    let (number, groups) = (group_number(vm, this, selector)?, &this.get(vm).groups);
    if !(0..groups.len() as i64).contains(&number) {
        raise!(vm, INDEX_ERROR, "index {number} out of matches");
    }
    Ok(groups.get(number as usize))
}

fn characters(vm: &mut Vm, this: Match, selector: Value) -> Result<Option<Range<usize>>> {
    Ok(bytes(vm, this, selector)?.map(|range| {
        let text = Text::of(vm, this.get(vm).subject);
        let start = text.count(0..range.start);
        start..start + text.count(range)
    }))
}

fn ends(vm: &Vm, range: Option<Range<usize>>) -> Array {
    Array::collect(vm, range.map_or([Value::NIL; 2], |range| [range.start, range.end].map(Value::count)))
}

fn regexp(vm: &mut Vm, this: Match) -> Result<Regexp> {
    let regexp = match this.get(vm).pattern {
        Pattern::Regexp(regexp) => regexp,
        Pattern::Text(text) => source::quote(vm, text).and_then(|source| compile(vm, source, 0))?,
    };
    this.get_mut(vm).pattern = Pattern::Regexp(regexp);
    Ok(regexp)
}

fn same(vm: &mut Vm, this: Match, other: Match) -> Result<bool> {
    let (own, theirs) = (regexp(vm, this)?, regexp(vm, other)?);
    let (this, other) = (this.get(vm), other.get(vm));
    Ok(this.groups == other.groups && this.subject.same_text(vm, other.subject) && equal(vm, own, theirs)?)
}

fn deconstruct_keys(vm: &mut Vm, this: Match, keys: Value) -> Result<Hash> {
    let MatchData { pattern, subject, groups } = this.get(vm).clone();
    let all = named_captures(vm, pattern, subject, Some(&groups), true)?;
    let keys = match keys.cast::<Array>() {
        Some(keys) => keys,
        None if keys.is_nil() => return Ok(all),
        None => raise!(vm, TYPE_ERROR, "wrong argument type {} (expected Array)", vm.class_name_of(keys)),
    };
    let wanted = Hash::new(vm);
    for key in keys.iter().take_while(|_| keys.len() <= all.len()) {
        if key.as_symbol().is_none() {
            raise!(vm, TYPE_ERROR, "wrong argument type {} (expected Symbol)", vm.class_name_of(key));
        }
        let Some(text) = all.get(vm, key)? else { break };
        wanted.insert(vm, key, text)?;
    }
    Ok(wanted)
}

fn describe(vm: &mut Vm, this: Match) -> Result<Str> {
    let shown = Str::new(vm, format!("#<{}", vm.class_name_of(*this)));
    for (index, text) in this.get(vm).texts(vm, 0).iter().enumerate() {
        let label =
            match names(vm, this.get(vm).pattern)?.iter().find(|(_, numbers)| numbers.contains(&index)) {
                Some((name, _)) => format!(" {}:", name.as_bstr()),
                None if index == 0 => " ".into(),
                None => format!(" {index}:"),
            };
        shown.push_bytes(vm, label);
        let text = match text.cast() {
            Some(text) => inspect(vm, text),
            None => Str::new(vm, "nil"),
        };
        shown.append(vm, text)?;
    }
    shown.push_bytes(vm, ">");
    Ok(shown)
}
