//! Running a regular expression over a string.

use std::rc::Rc;
use std::time::Instant;

use superrb_runtime::{Block, ClassId, Encoding, Module, Result, Str, Validity, Value, Vm, raise, symbol};

use super::oniguruma::{Outcome, Program};
use super::shortcut::Shortcut;
use super::{
    Expression, FIXED_ENCODING, Groups, Match, NO_ENCODING, Regexp, Scan, Shared, expression, record,
};
use crate::string::text::invalid_bytes;
use crate::string::{Pattern, Text};

/// How often a search may backtrack before the VM first looks at the clock and for interrupts.
const FIRST_ALLOWANCE: std::ffi::c_ulong = 1 << 20;

pub fn install(vm: &Vm) {
    vm.builtins(ClassId::REGEXP)
        .method("=~", match_index)
        .method("===", |vm: &mut Vm, this: Regexp, subject: Value| {
            let subject = match subject.as_symbol() {
                Some(_) => operand(vm, subject)?,
                None => vm.try_string(subject)?,
            };
            find(vm, this, subject, None).map(|found| found.is_some())
        })
        .method("~", |vm: &mut Vm, this: Regexp| {
            let line = vm.global(symbol!("$_"))?;
            match_index(vm, this, if line.is::<Str>() { line } else { Value::NIL })
        })
        .method("match", |vm: &mut Vm, this: Regexp, subject: Value, from: Option<i64>, block: Block| {
            expression(vm, this)?;
            let subject = operand(vm, subject)?;
            match find(vm, this, subject, from)? {
                Some(found) if block.is_given() => block.call(vm, &[*found]),
                found => Ok(found.map_or(Value::NIL, Value::from)),
            }
        })
        .method("match?", |vm: &mut Vm, this: Regexp, subject: Value, from: Option<i64>| {
            operand(vm, subject)?.map_or(Ok(false), |subject| is_match(vm, this, subject, from))
        });
}

#[inline]
fn operand(vm: &mut Vm, value: Value) -> Result<Option<Str>> {
    match value.as_symbol() {
        Some(name) => Ok(Some(crate::symbol::to_string(vm, name))),
        None => value.non_nil().map(|value| vm.convert(value)).transpose(),
    }
}

/// Searches from the character at `from`, and sets `$~`.
#[inline]
fn find(vm: &mut Vm, this: Regexp, subject: Option<Str>, from: Option<i64>) -> Result<Option<Match>> {
    let start = |subject: Str| match from {
        Some(index) => Text::of(vm, subject).offset_of(index).or((index > 0).then(|| subject.len())),
        None => Some(0),
    };
    match subject.and_then(|subject| Some((subject, start(subject)?))) {
        Some((subject, start)) => Pattern::Regexp(this).find_and_record(vm, subject, start, Scan::Forward),
        None => Ok(record(vm, Pattern::Regexp(this), Str::new(vm, ""), None)),
    }
}

/// `Regexp#=~`.
pub fn match_index(vm: &mut Vm, this: Regexp, subject: Value) -> Result {
    let subject = operand(vm, subject)?;
    let found = find(vm, this, subject, None)?.map(|found| found.get(vm));
    Ok(found.map_or(Value::NIL, |found| {
        Value::count(Text::of(vm, found.subject).count(0..found.groups.range().start))
    }))
}

/// `Regexp#match?`.
pub fn is_match(vm: &mut Vm, this: Regexp, subject: Str, from: Option<i64>) -> Result<bool> {
    let Some(from) = from.map_or(Some(0), |index| Text::of(vm, subject).offset_of(index)) else {
        return Ok(false);
    };
    Ok(search(vm, this, subject, from, Scan::Forward)?.is_some())
}

/// Searches from the offset `from`.
#[inline]
pub fn search(vm: &mut Vm, regexp: Regexp, subject: Str, from: usize, scan: Scan) -> Result<Option<Groups>> {
    run(vm, regexp, subject, 0, from, scan)
}

/// Searches as if the string began at the offset `from`.
#[inline]
pub fn search_tail(
    vm: &mut Vm,
    regexp: Regexp,
    subject: Str,
    from: usize,
    scan: Scan,
) -> Result<Option<Groups>> {
    let mut groups = run(vm, regexp, subject, from, from, scan)?;
    groups.iter_mut().for_each(|groups| groups.shift(from));
    Ok(groups)
}

#[inline]
fn run(
    vm: &mut Vm,
    regexp: Regexp,
    subject: Str,
    beginning: usize,
    from: usize,
    scan: Scan,
) -> Result<Option<Groups>> {
    let it = expression(vm, regexp)?;
    let suits = |shortcut: &&Shortcut| match (subject.validity(vm), subject.encoding()) {
        (Validity::Ascii, _) | (_, Encoding::Binary) => true,
        (Validity::Valid, Encoding::Utf8) => {
            shortcut.suits_utf8 && it.options & NO_ENCODING == 0 && Text::of(vm, subject).is_boundary(from)
        }
        _ => false,
    };
    if from <= subject.len()
        && let Some(shortcut) = it.shortcut().filter(suits)
        && let Ok(groups) = shortcut.search(&subject.bytes(vm)[beginning..], from - beginning, scan)
    {
        return Ok(groups);
    }
    if scan == Scan::Backward && !it.translation.has_search_anchor {
        return last_match(vm, regexp, subject, from);
    }
    backtrack(vm, regexp, subject, beginning, from, scan)
}

/// Oniguruma's own backward search does not let a match run past `from`. It is used only for `\G`,
/// which has to know where the search began.
fn last_match(vm: &mut Vm, regexp: Regexp, subject: Str, mut from: usize) -> Result<Option<Groups>> {
    loop {
        let groups = search(vm, regexp, subject, from, Scan::Anchored)?;
        match Text::of(vm, subject).before(from) {
            Some(previous) if groups.is_none() => from = previous.start,
            _ => return Ok(groups),
        }
    }
}

fn backtrack(
    vm: &mut Vm,
    regexp: Regexp,
    subject: Str,
    beginning: usize,
    from: usize,
    scan: Scan,
) -> Result<Option<Groups>> {
    if subject.encoding() != Encoding::Binary && !subject.is_ascii(vm) {
        warn_if_binary(vm, regexp, subject.encoding())?;
    }
    let (mut allowance, mut started) = (FIRST_ALLOWANCE, None);
    loop {
        let program = program_for(vm, regexp, subject)?;
        if from > subject.len() || !subject.is_ascii(vm) && !Text::of(vm, subject).is_boundary(from) {
            return Ok(None);
        }
        match program.search(&subject.bytes(vm)[beginning..], from - beginning, scan, allowance) {
            Outcome::Found => return Ok(Some(program.groups())),
            Outcome::NotFound => return Ok(None),
            Outcome::Failed(reason) => return Err(expression(vm, regexp)?.error(vm, &reason)),
            Outcome::Exhausted => pause(vm, regexp, subject, *started.get_or_insert_with(Instant::now))?,
        }
        // Oniguruma cannot resume, but with this growth the abandoned tries cost less than the last.
        allowance = allowance.saturating_mul(3);
    }
}

fn warn_if_binary(vm: &mut Vm, regexp: Regexp, encoding: Encoding) -> Result<()> {
    if expression(vm, regexp)?.options & (NO_ENCODING | FIXED_ENCODING) != NO_ENCODING {
        return Ok(());
    }
    crate::warning::warn(
        vm,
        &format!("historical binary regexp match /.../n against {} string", encoding.name()),
    )
}

/// Gives a timeout or an interrupt the chance to end a long search.
#[cold]
fn pause(vm: &mut Vm, regexp: Regexp, subject: Str, started: Instant) -> Result<()> {
    let shared = vm.state::<Shared>();
    if regexp.get(vm).timeout.or(shared.get(vm).timeout).is_some_and(|limit| started.elapsed() >= limit) {
        let class = vm.constant_at("Regexp::TimeoutError")?;
        let class = vm.convert::<Module>(class)?;
        return Err(vm.error(class, "regexp match timeout"));
    }
    let length = subject.len();
    vm.poll()?;
    if subject.len() != length {
        raise!(vm, RUNTIME_ERROR, "string modified");
    }
    Ok(())
}

#[inline]
fn program_for(vm: &Vm, regexp: Regexp, subject: Str) -> Result<Rc<Program>> {
    let (it, encoding) = (expression(vm, regexp)?, subject.encoding());
    let is_usual = match subject.validity(vm) {
        Validity::Ascii => true,
        Validity::Valid => encoding == it.encoding,
        Validity::Broken => return Err(invalid_bytes(vm, encoding)),
    };
    if is_usual {
        return it.usual_program().cloned().map_err(|reason| it.error(vm, &reason));
    }
    adapt(vm, it, encoding)
}

fn adapt(vm: &Vm, expression: &Expression, encoding: Encoding) -> Result<Rc<Program>> {
    if expression.is_fixed() || !encoding.is_ascii_compatible() {
        let (own, theirs) = (expression.encoding.description(), encoding.description());
        raise!(
            vm,
            COMPATIBILITY_ERROR,
            "incompatible encoding regexp match ({own} regexp with {theirs} string)"
        );
    }
    expression.program_for(encoding).map_err(|reason| expression.error(vm, &reason))
}
