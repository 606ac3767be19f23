//! `$~`, and the variables that are read from it.

use superrb_bytecode::Literal;
use superrb_runtime::{ClassId, FrameRef, Result, Str, Symbol, Unit, Value, Vm};

use super::match_data::{MatchData, group};
use super::{Groups, Match, names};
use crate::program::read_only;
use crate::string::{Pattern, snapshot};

pub fn install(vm: &Vm) {
    vm.define_global("$~", Value::NIL, Some(|vm, _| Ok(read(vm, |found| *found))), Some(assign));
    macro_rules! parts {
        ($($name:literal => $part:expr,)*) => {$(
            vm.define_global($name, Value::NIL, Some(|vm, _| Ok(read(vm, |found| $part(found.get(vm), vm)))), Some(read_only));
        )*};
    }
    parts! {
        "$&" => |found: &MatchData, vm| found.text(vm, 0),
        "$`" => |found: &MatchData, vm| *found.before(vm),
        "$'" => |found: &MatchData, vm| *found.after(vm),
        "$+" => |found: &MatchData, vm| found.groups.last_matched().map_or(Value::NIL, |last| *found.subject.slice(vm, last)),
    }
    vm.builtins(ClassId::CORE)
        .method("numbered_group", |vm: &mut Vm, _: Value, number: i64| {
            read(vm, |found| found.get(vm).text(vm, number as usize))
        })
        .method("named_group", |vm: &mut Vm, _: Value, name: Symbol| {
            let has_name = |found: &Match| {
                names(vm, found.get(vm).pattern)
                    .is_ok_and(|names| names.iter().any(|(own, _)| **own == *name.bytes()))
            };
            current(vm).filter(has_name).map_or(Ok(Value::NIL), |found| group(vm, found, name.into()))
        });
    vm.builtins(ClassId::REGEXP).singleton("last_match", |vm: &mut Vm, _: Value, selector: Option<Value>| {
        match (current(vm), selector) {
            (Some(found), Some(selector)) => group(vm, found, selector),
            (found, _) => Ok(found.map_or(Value::NIL, Value::from)),
        }
    });
}

/// The frame whose `$~` a built-in method uses. The core library's code passes its matches on to the
/// program, as `grep` must, unless they are its own business: that is, unless it has a pattern of its own.
#[inline]
fn owner(vm: &Vm) -> Option<FrameRef<'_>> {
    let has_pattern =
        |unit: &Unit| unit.literals.iter().any(|literal| matches!(literal, Literal::Regexp(..)));
    vm.frames().find(|frame| frame.iseq().is_some_and(|iseq| !iseq.unit().sealed || has_pattern(iseq.unit())))
}

#[inline]
fn current(vm: &Vm) -> Option<Match> {
    owner(vm)?.last_match().cast()
}

#[inline]
fn read(vm: &Vm, part: impl FnOnce(Match) -> Value) -> Value {
    current(vm).map_or(Value::NIL, part)
}

#[inline]
fn store(vm: &Vm, value: Value) {
    // A frame needs no storage for `$~` while that is nil.
    if let Some(frame) = owner(vm).filter(|frame| !value.is_nil() || !frame.last_match().is_nil()) {
        frame.set_last_match(vm, value);
    }
}

/// Makes the outcome of a search the caller's `$~`.
#[inline]
pub fn record(vm: &Vm, pattern: Pattern, subject: Str, groups: Option<Groups>) -> Option<Match> {
    let found = groups.map(|groups| {
        let pattern =
            if let Pattern::Text(text) = pattern { Pattern::Text(snapshot(vm, text)) } else { pattern };
        Match::new(
            vm,
            vm.class(ClassId::MATCH_DATA),
            MatchData { pattern, subject: snapshot(vm, subject), groups },
        )
    });
    store(vm, found.map_or(Value::NIL, Value::from));
    found
}

fn assign(vm: &mut Vm, _: Symbol, value: Value) -> Result {
    if !value.is_nil() {
        vm.convert::<Match>(value)?;
    }
    store(vm, value);
    Ok(Value::NIL)
}
