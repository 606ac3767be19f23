//! `String#split`.

use std::ops::Range;

use superrb_runtime::{Array, Block, ClassId, OrNil, Result, Str, Symbol, Value, Vm, raise, symbol};

use super::text::is_space;
use super::{Pattern, Text};
use crate::regexp::{self, Regexp, Scan};

pub fn install(vm: &Vm) {
    vm.builtins(ClassId::STRING).method("split", split);
    vm.define_global("$;", Value::NIL, None, Some(set_default_separator));
    vm.alias_global(symbol!("$-F"), symbol!("$;"));
}

fn set_default_separator(vm: &mut Vm, _: Symbol, value: Value) -> Result {
    if value.is_nil() {
        return Ok(value);
    }
    let separator = if value.is::<Regexp>() { Some(value) } else { vm.try_string(value)?.map(Value::from) };
    let Some(separator) = separator else { raise!(vm, TYPE_ERROR, "value of $; must be String or Regexp") };
    crate::warning::warn_deprecated(vm, "non-nil '$;' is deprecated")?;
    Ok(separator)
}

/// The fields found so far.
struct Fields {
    source: Str,
    found: Array,
    /// How many more times the source may be cut.
    cuts: usize,
    /// Where the part that has not been cut starts.
    start: usize,
}

impl Fields {
    #[inline]
    fn push(&self, vm: &mut Vm, range: Range<usize>) {
        self.found.push(vm, self.source.slice(vm, range));
    }

    #[inline]
    fn cut(&mut self, vm: &mut Vm, separator: Range<usize>) {
        self.push(vm, self.start..separator.start);
        self.start = separator.end;
        self.cuts -= 1;
    }

    /// Cuts at each separator that `next` finds from an offset.
    #[inline]
    fn cut_all(&mut self, vm: &mut Vm, next: impl Fn(&Vm, Text, usize) -> Option<Range<usize>>) {
        while self.cuts > 0
            && let Some(separator) = next(vm, Text::of(vm, self.source), self.start)
        {
            self.cut(vm, separator);
        }
    }

    fn cut_at_spaces(&mut self, vm: &mut Vm) {
        self.start = skip_while(Text::of(vm, self.source), 0, true);
        self.cut_all(vm, |_, text, start| {
            let end = skip_while(text, start, false);
            (end < text.len()).then(|| end..skip_while(text, end, true))
        });
    }

    fn cut_at_matches(&mut self, vm: &mut Vm, regexp: Regexp) -> Result<()> {
        // A search may run Ruby code, to warn or to handle a signal.
        self.source = super::snapshot(vm, self.source);
        let mut from = 0;
        while self.cuts > 0
            && let Some(groups) = regexp::search(vm, regexp, self.source, from, Scan::Forward)?
        {
            let separator = groups.range();
            if separator.start < self.start || separator.end == self.start {
                // An empty match cannot end an empty field.
                from = Text::of(vm, self.source).step(from);
                continue;
            }
            from = separator.end;
            self.cut(vm, separator);
            groups.iter().skip(1).flatten().for_each(|group| self.push(vm, group));
        }
        Ok(())
    }
}

/// The end of the run of characters from `offset` that are, or are not, white space.
#[inline]
fn skip_while(text: Text, offset: usize, spaces: bool) -> usize {
    let ends_run = |byte: Option<u8>| byte.is_some_and(is_space) != spaces;
    if text.encoding.is_ascii_compatible() {
        text.bytes[offset..].iter().position(|&byte| ends_run(Some(byte))).map(|length| offset + length)
    } else {
        text.characters_from(offset).find(|each| ends_run(each.ascii())).map(|each| each.start)
    }
    .unwrap_or(text.len())
}

fn split(
    vm: &mut Vm,
    this: Str,
    OrNil(separator): OrNil<Pattern>,
    limit: Option<i64>,
    block: Block,
) -> Result {
    let limit = limit.unwrap_or(0);
    if i32::try_from(limit).is_err() {
        raise!(vm, RANGE_ERROR, "integer {limit} too big to convert to 'int'");
    }
    let separator = match (separator, vm.stored_global(symbol!("$;")).non_nil()) {
        (None, Some(default)) => {
            crate::warning::warn_deprecated(vm, "$; is set to non-nil value")?;
            Some(vm.convert(default)?)
        }
        _ => separator,
    };
    let cuts = if limit > 0 { limit as usize - 1 } else { usize::MAX };
    let mut fields = Fields { source: this, found: Array::new(vm), cuts, start: 0 };
    if cuts > 0 && !this.is_empty() {
        Text::valid(vm, this)?;
        match separator {
            None => fields.cut_at_spaces(vm),
            Some(Pattern::Regexp(regexp)) => fields.cut_at_matches(vm, regexp)?,
            Some(Pattern::Text(separator)) => {
                this.compatible_encoding(vm, separator)?;
                match Text::valid(vm, separator)?.at(0) {
                    None => {
                        fields.cut_all(vm, |_, text, start| text.at(start).map(|each| each.end..each.end))
                    }
                    Some(only) if only.ascii() == Some(b' ') && only.end == separator.len() => {
                        fields.cut_at_spaces(vm)
                    }
                    Some(_) => fields.cut_all(vm, |vm, text, start| {
                        text.find(separator.bytes(vm), start).map(|found| found..found + separator.len())
                    }),
                }
            }
        }
    }
    if !this.is_empty() {
        fields.push(vm, fields.start..fields.source.len());
    }
    if limit == 0 {
        let is_filled = |field: &Value| field.cast::<Str>().is_some_and(|field| !field.is_empty());
        let length = fields.found.as_slice(vm).iter().rposition(is_filled).map_or(0, |last| last + 1);
        fields.found.truncate(vm, length);
    }
    super::iteration::deliver(vm, this, fields.found, block)
}
