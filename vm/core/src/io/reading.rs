//! Reading lines, characters and bytes, from a stream or from a string.

use superrb_bytecode::Decoded;
use superrb_runtime::{
    Array, Builtins, Encoding, FromValue, Keywords, OrNil, Result, Str, Value, Vm, raise, symbol,
};

/// Something to read from, through a buffer.
pub(crate) trait Source: Copy + FromValue + 'static {
    /// Raises unless it is open for reading.
    fn begin_reading(self, vm: &mut Vm) -> Result<()>;
    fn buffered(self, vm: &Vm) -> &[u8];
    /// Adds to what is buffered, and says whether there was more.
    fn fill(self, vm: &mut Vm) -> Result<bool>;
    fn consume(self, vm: &mut Vm, count: usize);
    fn encoding(self, vm: &Vm) -> Encoding;
    /// Notes a line that was read, which is whole unless a limit cut it.
    fn count_line(self, vm: &mut Vm, is_whole: bool);

    /// About how many bytes lie beyond what is buffered.
    fn expected(self, _vm: &Vm) -> usize {
        0
    }

    /// Turns text that was read into what the program gets.
    fn decode(self, _vm: &mut Vm, text: Str) -> Result<Str> {
        Ok(text)
    }
}

pub(crate) fn declare<S: Source>(class: Builtins) {
    class
        .method("gets", gets::<S>)
        .method("getc", read_character::<S>)
        .method("getbyte", read_byte::<S>)
        .method("read", read::<S>)
        .method("eof? eof", |vm: &mut Vm, source: S| -> Result<bool> {
            source.begin_reading(vm)?;
            Ok(!has(vm, source, 1)?)
        })
        .private("__check_readable", |vm: &mut Vm, source: S| source.begin_reading(vm))
        .private(
            "__line_format",
            |vm: &mut Vm, _: Value, first: Option<Value>, second: Option<Value>| -> Result<Array> {
                let (separator, limit) = line_format(vm, first, second)?;
                Ok(Array::from_slice(vm, &[separator.map_or(Value::NIL, Value::from), vm.integer(limit)]))
            },
        )
        .private("__line", |vm: &mut Vm, source: S, separator: Value, limit: i64, chomp: bool| {
            read_line(vm, source, separator.cast(), limit, chomp)
        });
}

/// Whether `count` bytes are buffered, after reading as needed.
fn has(vm: &mut Vm, source: impl Source, count: usize) -> Result<bool> {
    while source.buffered(vm).len() < count {
        if !source.fill(vm)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Consumes `count` bytes, and gives the first `kept` as text.
fn take(vm: &mut Vm, source: impl Source, count: usize, kept: usize) -> Str {
    let buffered = source.buffered(vm);
    let count = count.min(buffered.len());
    let text = Str::encoded(vm, &buffered[..kept.min(count)], source.encoding(vm));
    source.consume(vm, count);
    text
}

/// The separator and the limit, negative for none, that the arguments of `gets` stand for.
fn line_format(vm: &mut Vm, first: Option<Value>, second: Option<Value>) -> Result<(Option<Str>, i64)> {
    let default = vm.stored_global(symbol!("$/")).cast();
    let limit = |vm: &mut Vm, limit: Value| limit.non_nil().map_or(Ok(-1), |limit| vm.convert(limit));
    Ok(match (first, second) {
        (None, _) => (default, -1),
        (Some(Value::NIL), second) => (None, limit(vm, second.unwrap_or_default())?),
        (Some(separator), Some(second)) => (Some(vm.convert(separator)?), limit(vm, second)?),
        (Some(only), None) => match vm.try_string(only)? {
            Some(separator) => (Some(separator), -1),
            None => (default, limit(vm, only)?),
        },
    })
}

fn gets<S: Source>(
    vm: &mut Vm,
    source: S,
    first: Option<Value>,
    second: Option<Value>,
    keywords: Keywords,
) -> Result<Option<Str>> {
    let (separator, limit) = line_format(vm, first, second)?;
    let line = read_line(
        vm,
        source,
        separator,
        limit,
        keywords.get(vm, symbol!("chomp")).is_some_and(Value::truthy),
    )?;
    super::last_line::store(vm, line.map_or(Value::NIL, Value::from));
    Ok(line)
}

fn skip_newlines(vm: &mut Vm, source: impl Source) -> Result<()> {
    while has(vm, source, 1)? && source.buffered(vm)[0] == b'\n' {
        source.consume(vm, 1);
    }
    Ok(())
}

/// An empty `separator` reads a paragraph.
fn read_line(
    vm: &mut Vm,
    source: impl Source,
    separator: Option<Str>,
    limit: i64,
    chomp: bool,
) -> Result<Option<Str>> {
    source.begin_reading(vm)?;
    if limit == 0 {
        return Ok(Some(take(vm, source, 0, 0)));
    }
    let limit = usize::try_from(limit).unwrap_or(usize::MAX);
    let is_paragraph = separator.is_some_and(Str::is_empty);
    if is_paragraph {
        skip_newlines(vm, source)?;
    }
    let mut searched = 0;
    let (length, ending) = loop {
        let buffered = source.buffered(vm);
        let window = &buffered[..buffered.len().min(limit)];
        if let Some(separator) = separator {
            let separator = if is_paragraph { b"\n\n" } else { separator.bytes(vm) };
            let fresh = window.get(searched..).unwrap_or_default();
            let found = if let [byte] = separator {
                memchr::memchr(*byte, fresh)
            } else {
                memchr::memmem::find(fresh, separator)
            };
            if let Some(at) = found.map(|at| searched + at) {
                let has_return = separator == b"\n" && window[..at].ends_with(b"\r");
                break (at + separator.len(), separator.len() + usize::from(has_return));
            }
            searched = window.len().saturating_sub(separator.len());
        }
        if window.len() == limit {
            break (character_end(vm, source, limit)?, 0);
        }
        if !source.fill(vm)? {
            break (source.buffered(vm).len(), 0);
        }
    };
    if length == 0 {
        return Ok(None);
    }
    let line = take(vm, source, length, if chomp { length - ending } else { length });
    if is_paragraph {
        skip_newlines(vm, source)?;
    }
    source.count_line(vm, ending > 0 || length < limit);
    source.decode(vm, line).map(Some)
}

/// The least length from `length` on that does not end within a character.
fn character_end(vm: &mut Vm, source: impl Source, length: usize) -> Result<usize> {
    let (encoding, mut end) = (source.encoding(vm), 0);
    while end < length {
        end += match encoding.decode(source.buffered(vm).get(end..).unwrap_or_default()) {
            Decoded::Character { width, .. } => width,
            Decoded::Incomplete if source.fill(vm)? => 0,
            _ => 1,
        };
    }
    Ok(end)
}

fn read_character<S: Source>(vm: &mut Vm, source: S) -> Result<Option<Str>> {
    source.begin_reading(vm)?;
    if !has(vm, source, 1)? {
        return Ok(None);
    }
    let length = character_end(vm, source, 1)?;
    let character = take(vm, source, length, length);
    source.decode(vm, character).map(Some)
}

fn read_byte<S: Source>(vm: &mut Vm, source: S) -> Result<Option<u8>> {
    source.begin_reading(vm)?;
    let byte = has(vm, source, 1)?.then(|| source.buffered(vm)[0]);
    source.consume(vm, byte.is_some().into());
    Ok(byte)
}

/// Moves up to `most` of the buffered bytes to the end of `target`.
pub(super) fn drain_into(vm: &mut Vm, source: impl Source, target: Str, most: usize) -> Result<()> {
    let mut chunk = [0; 8 << 10];
    let mut remaining = source.buffered(vm).len().min(most);
    target.try_reserve(vm, remaining)?;
    while remaining > 0 && !source.buffered(vm).is_empty() {
        let count = remaining.min(chunk.len()).min(source.buffered(vm).len());
        chunk[..count].copy_from_slice(&source.buffered(vm)[..count]);
        target.push_bytes(vm, &chunk[..count]);
        source.consume(vm, count);
        remaining -= count;
    }
    Ok(())
}

/// The emptied `buffer`, or else a new binary string.
pub(super) fn destination(vm: &mut Vm, buffer: Option<Str>) -> Result<Str> {
    let Some(buffer) = buffer else { return Ok(Str::with_capacity(vm, 0, Encoding::Binary)) };
    vm.check_frozen(*buffer)?;
    buffer.resize(vm, 0, 0);
    Ok(buffer)
}

pub(super) fn byte_count(vm: &Vm, length: i64) -> Result<usize> {
    let Ok(count) = usize::try_from(length) else {
        raise!(vm, ARGUMENT_ERROR, "negative length {length} given")
    };
    Ok(count)
}

fn read<S: Source>(
    vm: &mut Vm,
    source: S,
    OrNil(length): OrNil<i64>,
    OrNil(buffer): OrNil<Str>,
) -> Result<Option<Str>> {
    let wanted = length.map_or(Ok(usize::MAX), |length| byte_count(vm, length))?;
    source.begin_reading(vm)?;
    if length.is_some() && buffer.is_none() && (1..=source.buffered(vm).len()).contains(&wanted) {
        let bytes = take(vm, source, wanted, wanted);
        bytes.set_encoding(Encoding::Binary);
        return Ok(Some(bytes));
    }
    let target = destination(vm, buffer)?;
    if length.is_none() {
        target.try_reserve(vm, source.buffered(vm).len() + source.expected(vm))?;
    }
    while target.len() < wanted && has(vm, source, 1)? {
        drain_into(vm, source, target, wanted.saturating_sub(target.len()))?;
    }
    if length.is_none() {
        target.set_encoding(source.encoding(vm));
        let decoded = source.decode(vm, target)?;
        if decoded != target {
            target.replace(vm, decoded);
        }
    }
    Ok((!target.is_empty() || length.is_none_or(|length| length == 0)).then_some(target))
}
