//! The `strscan` library. The program may change a scanner's string at any time, so no offset that
//! a scanner holds is taken to be within it.

use std::ops::Range;

use superrb_runtime::{
    Array, ClassId, Keywords, Module, Native, NativeData, Rest, Result, Str, Tracer, Value, Vm, error, raise,
    symbol,
};

use crate::regexp::{self, Groups, Scan};
use crate::string::{Pattern, Text, inspect, relabelled, snapshot};

type Scanner = Native<State>;

#[derive(Clone, Default)]
struct State {
    string: Option<Str>,
    position: usize,
    /// Where the last successful scan began.
    previous: usize,
    groups: Option<Groups>,
    pattern: Option<Pattern>,
    /// Whether `\A` and look-behind see the start of the string, not the current position.
    fixed_anchor: bool,
}

impl NativeData for State {
    fn type_name() -> &'static str {
        "StringScanner"
    }

    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark_all(self.string);
        tracer.mark_all(self.pattern);
    }
}

pub fn install(vm: &mut Vm) -> Result<()> {
    let object = vm.class(ClassId::OBJECT);
    let class = vm.define_class(object, "StringScanner", object);
    let error = vm.define_class(class, "Error", vm.class(ClassId::STANDARD_ERROR));
    vm.builtins_of(object).constant("ScanError", error);
    let scanner = vm
        .builtins_of(class)
        .constant("Version", snapshot(vm, Str::new(vm, "3.1.6")))
        .allocator(|vm, class| *Scanner::new(vm, class, State::default()))
        .singleton("must_C_version", |_: &mut Vm, class: Value| class)
        .private(
            "initialize",
            |vm: &mut Vm, this: Scanner, string: Str, _: Option<Value>, keywords: Keywords| {
                let fixed_anchor = keywords.get(vm, symbol!("fixed_anchor")).is_some_and(Value::truthy);
                *this.get_mut(vm) = State { string: Some(string), fixed_anchor, ..State::default() };
            },
        )
        .private("initialize_copy", |vm: &mut Vm, this: Scanner, original: Scanner| {
            *this.get_mut(vm) = original.get(vm).clone();
            this
        })
        .method("string", |vm: &mut Vm, this: Scanner| string(vm, this))
        .method("string=", |vm: &mut Vm, this: Scanner, string: Str| {
            this.get_mut(vm).string = Some(string);
            restart(vm, this, 0);
            string
        })
        .method("<< concat", |vm: &mut Vm, this: Scanner, suffix: Str| {
            let string = string(vm, this)?;
            vm.check_frozen(*string)?;
            string.append(vm, suffix).map(|()| this)
        })
        .method("fixed_anchor?", |vm: &mut Vm, this: Scanner| this.get(vm).fixed_anchor)
        .method("pos pointer", |vm: &mut Vm, this: Scanner| this.get(vm).position)
        .method("pos= pointer=", set_position)
        .method("charpos", |vm: &mut Vm, this: Scanner| {
            unscanned(vm, this).map(|(string, rest)| Text::of(vm, string).count(0..rest.start))
        })
        .method("reset", |vm: &mut Vm, this: Scanner| restart(vm, this, 0))
        .method("terminate", |vm: &mut Vm, this: Scanner| {
            string(vm, this).map(|string| restart(vm, this, string.len()))
        })
        .method("unscan", unscan)
        .method("eos?", |vm: &mut Vm, this: Scanner| unscanned(vm, this).map(|(_, rest)| rest.is_empty()))
        .method("rest?", |vm: &mut Vm, this: Scanner| unscanned(vm, this).map(|(_, rest)| !rest.is_empty()))
        .method("rest_size", |vm: &mut Vm, this: Scanner| unscanned(vm, this).map(|(_, rest)| rest.len()))
        .method("rest", |vm: &mut Vm, this: Scanner| {
            unscanned(vm, this).map(|(string, rest)| string.slice(vm, rest))
        })
        .method("beginning_of_line? bol?", |vm: &mut Vm, this: Scanner| {
            let before = string(vm, this)?.bytes(vm).get(..this.get(vm).position);
            Result::Ok(before.map(|before| before.last().is_none_or(|&last| last == b'\n')))
        })
        .method("peek", peek)
        .method("peek_byte", |vm: &mut Vm, this: Scanner| {
            unscanned(vm, this).map(|(string, rest)| string.bytes(vm).get(rest.start).copied())
        })
        .method("getch", |vm: &mut Vm, this: Scanner| take(vm, this, |rest| Some(rest.at(0)?.end)))
        .method("get_byte", |vm: &mut Vm, this: Scanner| take(vm, this, |rest| rest.bytes.first().map(|_| 1)))
        .method("scan_byte", |vm: &mut Vm, this: Scanner| {
            take(vm, this, |rest| rest.bytes.first().map(|_| 1))
                .map(|byte| byte.map(|byte| byte.bytes(vm)[0]))
        })
        .method("scan_integer", scan_integer)
        .method(
            "scan_full",
            |vm: &mut Vm, this: Scanner, pattern: Value, advances: bool, gives_text: bool| {
                scan(vm, this, pattern, Scan::Anchored, advances, gives_text)
            },
        )
        .method(
            "search_full",
            |vm: &mut Vm, this: Scanner, pattern: Value, advances: bool, gives_text: bool| {
                scan(vm, this, pattern, Scan::Forward, advances, gives_text)
            },
        )
        .method("matched?", |vm: &mut Vm, this: Scanner| this.get(vm).groups.is_some())
        .method("matched", |vm: &mut Vm, this: Scanner| {
            last(vm, this).map(|(string, groups)| groups.text(vm, string, 0))
        })
        .method("matched_size", |vm: &mut Vm, this: Scanner| {
            last(vm, this).map(|(_, groups)| groups.range().len())
        })
        .method("size", |vm: &mut Vm, this: Scanner| last(vm, this).map(|(_, groups)| groups.len()))
        .method("captures", |vm: &mut Vm, this: Scanner| {
            last(vm, this).map(|(string, groups)| groups.texts(vm, string, 1))
        })
        .method("pre_match", |vm: &mut Vm, this: Scanner| {
            last(vm, this).map(|(string, groups)| string.slice(vm, 0..groups.range().start.min(string.len())))
        })
        .method("post_match", |vm: &mut Vm, this: Scanner| {
            let (string, groups) =
                last(vm, this).filter(|(string, groups)| groups.range().end <= string.len())?;
            Some(string.slice(vm, groups.range().end..string.len()))
        })
        .method("[]", group)
        .method("values_at", values_at)
        .method("named_captures", |vm: &mut Vm, this: Scanner| {
            let (string, State { groups, pattern, .. }) = (string(vm, this)?, this.get(vm).clone());
            regexp::named_captures(
                vm,
                pattern.unwrap_or(Pattern::Text(string)),
                string,
                groups.as_ref(),
                false,
            )
        })
        .method("inspect", describe);
    macro_rules! scans {
        ($($name:literal => $scan:ident, advances: $advances:literal, gives_text: $gives_text:literal;)*) => {
            scanner$(.method($name, |vm: &mut Vm, this: Scanner, pattern: Value| {
                scan(vm, this, pattern, Scan::$scan, $advances, $gives_text)
            }))*
        };
    }
    scans! {
        "scan" => Anchored, advances: true, gives_text: true;
        "skip" => Anchored, advances: true, gives_text: false;
        "check" => Anchored, advances: false, gives_text: true;
        "match?" => Anchored, advances: false, gives_text: false;
        "scan_until" => Forward, advances: true, gives_text: true;
        "skip_until" => Forward, advances: true, gives_text: false;
        "check_until" => Forward, advances: false, gives_text: true;
        "exist?" => Forward, advances: false, gives_text: false;
    };
    Ok(())
}

#[inline]
fn string(vm: &Vm, this: Scanner) -> Result<Str> {
    this.get(vm).string.ok_or_else(|| error!(vm, ARGUMENT_ERROR, "uninitialized StringScanner object"))
}

#[inline]
fn unscanned(vm: &Vm, this: Scanner) -> Result<(Str, Range<usize>)> {
    string(vm, this).map(|string| (string, this.get(vm).position.min(string.len())..string.len()))
}

/// The string and the groups, if the last scan succeeded.
#[inline]
fn last(vm: &Vm, this: Scanner) -> Option<(Str, &Groups)> {
    this.get(vm).string.zip(this.get(vm).groups.as_ref())
}

fn restart(vm: &mut Vm, this: Scanner, position: usize) -> Scanner {
    let state = this.get_mut(vm);
    (state.position, state.groups) = (position, None);
    this
}

fn set_position(vm: &mut Vm, this: Scanner, index: i64) -> Result<usize> {
    let Some(position) = crate::string::byte_offset(string(vm, this)?, index) else {
        raise!(vm, RANGE_ERROR, "index out of range")
    };
    this.get_mut(vm).position = position;
    Ok(position)
}

fn unscan(vm: &mut Vm, this: Scanner) -> Result<Scanner> {
    if this.get(vm).groups.is_none() {
        let class = vm.constant_at("StringScanner::Error").and_then(|class| vm.convert::<Module>(class))?;
        return Err(vm.error(class, "unscan error: previous match record not exist"));
    }
    Ok(restart(vm, this, this.get(vm).previous))
}

#[inline]
fn scan(vm: &mut Vm, this: Scanner, pattern: Value, scan: Scan, advances: bool, gives_text: bool) -> Result {
    let pattern = Pattern::coerce(vm, pattern)?;
    let (string, start) = (string(vm, this)?, this.get(vm).position);
    let groups = match pattern {
        Pattern::Regexp(regexp) if !this.get(vm).fixed_anchor => {
            regexp::search_tail(vm, regexp, string, start, scan)?
        }
        _ => pattern.find(vm, string, start, scan)?,
    };
    let end = groups.as_ref().map(|groups| groups.range().end);
    let state = this.get_mut(vm);
    (state.groups, state.pattern) = (groups, Some(pattern));
    let Some(end) = end else { return Ok(Value::NIL) };
    (state.previous, state.position) = (start, if advances { end } else { start });
    Ok(if gives_text { *string.slice(vm, start..end) } else { Value::count(end - start) })
}

/// Scans as many bytes as `measure` says, given the rest of the string.
#[inline]
fn take(vm: &mut Vm, this: Scanner, measure: impl FnOnce(Text) -> Option<usize>) -> Result<Option<Str>> {
    let (string, Range { start, .. }) = unscanned(vm, this)?;
    let taken =
        measure(Text::new(&string.bytes(vm)[start..], string.encoding())).map(|length| start..start + length);
    let state = this.get_mut(vm);
    (state.groups, state.pattern) = (taken.clone().map(Groups::whole), None);
    let Some(taken) = taken else { return Ok(None) };
    (state.previous, state.position) = (start, taken.end);
    Ok(Some(string.slice(vm, taken)))
}

fn scan_integer(vm: &mut Vm, this: Scanner, keywords: Keywords) -> Result {
    let [base] = keywords.only(vm, ["base"])?;
    let radix = match base.map_or(Some(10), Value::as_fixnum) {
        Some(radix @ (10 | 16)) => radix as u32,
        _ => {
            let shown = vm.inspect(base.unwrap_or_default())?;
            raise!(vm, ARGUMENT_ERROR, "Unsupported integer base: {shown}, expected 10 or 16")
        }
    };
    crate::encoding::require_ascii_compatible(vm, string(vm, this)?.encoding())?;
    let numeral = take(vm, this, |rest| {
        let digits = |from: usize| {
            rest.bytes[from..].iter().take_while(|&&byte| char::from(byte).is_digit(radix)).count()
        };
        let sign = usize::from(matches!(rest.bytes, [b'+' | b'-', ..]));
        let is_marked = radix == 16 && rest.bytes[sign..].starts_with(b"0x") && digits(sign + 2) > 0;
        let start = if is_marked { sign + 2 } else { sign };
        Some(start + digits(start)).filter(|&end| end > start)
    })?;
    let integer = numeral.and_then(|numeral| crate::numeric::parse_integer(numeral.bytes(vm), radix, true));
    Ok(integer.map_or(Value::NIL, |integer| vm.big_integer(integer)))
}

fn peek(vm: &mut Vm, this: Scanner, length: i64) -> Result<Str> {
    let (string, rest) = unscanned(vm, this)?;
    let Ok(length) = usize::try_from(length) else {
        raise!(vm, ARGUMENT_ERROR, "negative string size (or size too big)")
    };
    Ok(string.slice(vm, rest.start..rest.start + length.min(rest.len())))
}

fn group(vm: &mut Vm, this: Scanner, selector: Value) -> Result {
    let Some((string, groups)) = last(vm, this) else { return Ok(Value::NIL) };
    let number = match crate::symbol::name_in(vm, selector) {
        Some(name) => {
            regexp::named_group(vm, this.get(vm).pattern.unwrap_or(Pattern::Text(string)), groups, name)?
                as i64
        }
        None => vm.convert(selector)?,
    };
    Ok(last(vm, this).map_or(Value::NIL, |(string, groups)| groups.numbered_text(vm, string, number)))
}

fn values_at(vm: &mut Vm, this: Scanner, selectors: Rest) -> Result<Option<Array>> {
    let values = Array::new(vm);
    for &selector in selectors.iter() {
        let value = group(vm, this, selector)?;
        values.push(vm, value);
    }
    Ok(last(vm, this).map(|_| values))
}

fn describe(vm: &mut Vm, this: Scanner) -> String {
    const CONTEXT: usize = 5;
    let class = vm.class_name_of(*this);
    let Ok((string, rest)) = unscanned(vm, this) else { return format!("#<{class} >") };
    if rest.is_empty() {
        return format!("#<{class} fin>");
    }
    let mut show = |range| {
        let shown = inspect(vm, relabelled(vm, string.slice(vm, range), superrb_runtime::Encoding::Binary))
            .lossy(vm)
            .into_owned();
        shown[1..shown.len() - 1].to_owned()
    };
    let dots = |length: usize| if length > CONTEXT { "..." } else { "" };
    let before = match rest.start {
        0 => String::new(),
        start => format!("\"{}{}\" ", dots(start), show(start.saturating_sub(CONTEXT)..start)),
    };
    let after = show(rest.start..rest.end.min(rest.start + CONTEXT));
    format!("#<{class} {}/{} {before}@ \"{after}{}\">", rest.start, string.len(), dots(rest.len()))
}
