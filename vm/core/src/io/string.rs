//! `StringIO`'s position in its string. The rest of the class is shared with `IO`, or is in `lib/stringio.rb`.

use superrb_runtime::{
    ClassId, Encoding, Native, NativeData, Rest, Result, Str, Symbol, Tracer, Value, Visibility, Vm, error,
    raise, symbol,
};

use super::reading::{self, Source};

/// The methods of `IO` that need only what a `StringIO` has too.
const SHARED: &str =
    "each_line each readlines each_char each_byte each_codepoint readline readchar readbyte ungetbyte ungetc";

#[derive(Clone, Copy, Default)]
struct Cursor {
    string: Option<Str>,
    position: usize,
    line_number: i64,
    /// What text is read as, if not the string's own encoding.
    encoding: Option<Encoding>,
    readable: bool,
    writable: bool,
    appending: bool,
}

type StringIo = Native<Cursor>;

impl NativeData for Cursor {
    fn type_name() -> &'static str {
        "StringIO"
    }

    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark_all(self.string);
    }
}

impl Source for StringIo {
    fn begin_reading(self, vm: &mut Vm) -> Result<()> {
        if self.get(vm).readable { Ok(()) } else { Err(error!(vm, IO_ERROR, "not opened for reading")) }
    }

    fn buffered(self, vm: &Vm) -> &[u8] {
        let cursor = self.get(vm);
        cursor.string.and_then(|string| string.bytes(vm).get(cursor.position..)).unwrap_or_default()
    }

    fn fill(self, _: &mut Vm) -> Result<bool> {
        Ok(false)
    }

    fn consume(self, vm: &mut Vm, count: usize) {
        self.get_mut(vm).position += count;
    }

    fn encoding(self, vm: &Vm) -> Encoding {
        let cursor = self.get(vm);
        cursor.encoding.or(cursor.string.map(Str::encoding)).unwrap_or(Encoding::Utf8)
    }

    fn count_line(self, vm: &mut Vm, _: bool) {
        let cursor = self.get_mut(vm);
        cursor.line_number = cursor.line_number.wrapping_add(1);
    }
}

pub(crate) fn install(vm: &mut Vm) -> Result<()> {
    let object = vm.class(ClassId::OBJECT);
    let class = vm.define_class(object, "StringIO", object);
    let builtins = vm
        .builtins_of(class)
        .allocator(|vm, class| *Native::new(vm, class, Cursor::default()))
        .include(ClassId::ENUMERABLE)
        .method("string", |vm: &mut Vm, io: StringIo| io.get(vm).string)
        .method("pos tell", |vm: &mut Vm, io: StringIo| io.get(vm).position)
        .method("pos=", |vm: &mut Vm, io: StringIo, position: i64| -> Result<i64> {
            io.get_mut(vm).position = position.try_into().map_err(|_| super::errno(vm, libc::EINVAL, ""))?;
            Ok(position)
        })
        .method("lineno", |vm: &mut Vm, io: StringIo| io.get(vm).line_number)
        .method("lineno=", |vm: &mut Vm, io: StringIo, number: i64| io.get_mut(vm).line_number = number)
        .method("closed_read?", |vm: &mut Vm, io: StringIo| !io.get(vm).readable)
        .method("closed_write?", |vm: &mut Vm, io: StringIo| !io.get(vm).writable)
        .method("external_encoding", |vm: &mut Vm, io: StringIo| {
            crate::encoding::encoding_value(vm, io.encoding(vm))
        })
        .method("write", |vm: &mut Vm, io: StringIo, values: Rest| {
            values.iter().map(|&value| write(vm, io, value)).sum::<Result<usize>>()
        })
        .method("truncate", truncate)
        .private("__attach", |vm: &mut Vm, io: StringIo, string: Value, appending: bool| {
            *io.get_mut(vm) = Cursor { string: string.cast(), appending, ..Cursor::default() }
        })
        .private("__permit", |vm: &mut Vm, io: StringIo, readable: bool, writable: bool| {
            let cursor = io.get_mut(vm);
            (cursor.readable, cursor.writable) = (readable, writable)
        })
        .private("__copy", |vm: &mut Vm, io: StringIo, other: StringIo| *io.get_mut(vm) = *other.get(vm))
        .private("__read_as", |vm: &mut Vm, io: StringIo, encoding: Value| {
            crate::encoding::to_encoding(vm, encoding)
                .map(|encoding| io.get_mut(vm).encoding = Some(encoding))
        })
        .private("__push_back", push_back);
    reading::declare::<StringIo>(builtins);
    super::printing::declare(builtins);
    for method in SHARED.split(' ').filter_map(|name| vm.class(ClassId::IO).own_method(Symbol::new(name))) {
        class.add_method(vm, method.copy_to(vm, class, Visibility::Public));
    }
    Ok(())
}

/// The string, made at least `length` long.
fn modifiable(vm: &mut Vm, io: StringIo, length: usize) -> Result<Str> {
    let Some(string) = io.get(vm).string.filter(|string| !string.is_frozen()) else {
        raise!(vm, IO_ERROR, "not modifiable string")
    };
    if length > string.len() {
        string.try_reserve(vm, length - string.len())?;
        string.resize(vm, length, 0);
    }
    Ok(string)
}

fn check_writable(vm: &Vm, io: StringIo) -> Result<()> {
    if !io.get(vm).writable || io.get(vm).string.is_some_and(|string| string.is_frozen()) {
        raise!(vm, IO_ERROR, "not opened for writing");
    }
    Ok(())
}

fn write(vm: &mut Vm, io: StringIo, value: Value) -> Result<usize> {
    let mut text = vm.to_s(value)?;
    check_writable(vm, io)?;
    let encodings = [io.encoding(vm), text.encoding()];
    let is_raw = encodings.iter().any(|encoding| matches!(encoding, Encoding::Binary | Encoding::UsAscii));
    if encodings[0] != encodings[1] && !is_raw {
        let target = crate::encoding::encoding_value(vm, encodings[0]);
        text = vm.call(*text, symbol!("encode"), &[target]).and_then(|text| vm.convert(text))?;
    }
    let Cursor { string: Some(string), position, appending, .. } = *io.get(vm) else { return Ok(0) };
    let (start, length) = (if appending { string.len() } else { position }, text.len());
    if length > 0 {
        modifiable(vm, io, start)?.try_reserve(vm, length)?;
        if start == string.len() {
            string.push_from(vm, text, 0..length);
        } else {
            let bytes = text.bytes(vm)[..length].to_vec();
            string.splice(vm, start..string.len().min(start + length), &bytes);
        }
        io.get_mut(vm).position = start + length;
    }
    Ok(length)
}

fn truncate(vm: &mut Vm, io: StringIo, length: i64) -> Result<i32> {
    check_writable(vm, io)?;
    let length = length.try_into().map_err(|_| super::errno(vm, libc::EINVAL, "negative length"))?;
    modifiable(vm, io, length)?.resize(vm, length, 0);
    Ok(0)
}

fn push_back(vm: &mut Vm, io: StringIo, text: Str) -> Result<()> {
    let (bytes, end) = (text.bytes(vm).to_vec(), io.get(vm).position);
    let start = end.saturating_sub(bytes.len());
    modifiable(vm, io, end)?.splice(vm, start..end, &bytes);
    io.get_mut(vm).position = start;
    Ok(())
}
