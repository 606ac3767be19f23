//! `puts`, `print`, `p` and their kin, over any object that has `write`.

use superrb_runtime::{
    Array, Block, Builtins, ClassId, Encoding, Rest, Result, Str, Symbol, Value, Vm, symbol,
};

use super::stream::{self, Io};

pub(super) fn install(vm: &Vm) {
    declare(vm.builtins(ClassId::IO).method("write", write));
    vm.builtins(ClassId::KERNEL)
        .function("puts", kernel_puts)
        .function("print", |vm: &mut Vm, _: Value, values: Rest| print(vm, standard_output(vm), values))
        .function("putc", |vm: &mut Vm, _: Value, value: Value| {
            vm.call(standard_output(vm), symbol!("putc"), &[value])
        })
        .function("printf", |vm: &mut Vm, _: Value, values: Rest| match values.split_first() {
            Some((first, rest)) if !first.is::<Str>() => print_formatted(vm, *first, rest),
            _ => print_formatted(vm, standard_output(vm), &values),
        })
        .function("p", inspect_each)
        .method("display", |vm: &mut Vm, this: Value, target: Option<Value>| {
            Output::to(vm, target.unwrap_or_else(|| standard_output(vm))).write(vm, this)
        });
}

/// Declares the methods that rest on `write`.
pub(crate) fn declare(class: Builtins) {
    class
        .method("puts", puts)
        .method("print", print)
        .method("printf", |vm: &mut Vm, this: Value, values: Rest| print_formatted(vm, this, &values))
        .method("putc", put_character)
        .method("<<", |vm: &mut Vm, this: Value, value: Value| {
            Output::to(vm, this).write(vm, value).map(|()| this)
        });
}

fn standard_output(vm: &Vm) -> Value {
    vm.stored_global(symbol!("$stdout"))
}

/// `target` as a stream, if calling `method` on it would come to the core library.
fn plain_stream(vm: &Vm, target: Value, method: Symbol) -> Option<Io> {
    target.cast().filter(|_| vm.find_method(target, method).is_some_and(|method| method.is_core()))
}

/// Where text goes: straight into a stream's buffer, or to a `write` method.
#[derive(Clone, Copy)]
enum Output {
    Stream(Io),
    Object(Value),
}

impl Output {
    fn to(vm: &Vm, target: Value) -> Self {
        plain_stream(vm, target, symbol!("write")).map_or(Self::Object(target), Self::Stream)
    }

    fn write(self, vm: &mut Vm, value: Value) -> Result<()> {
        match self {
            Self::Stream(io) => write_values(vm, io, &[value]).map(drop),
            Self::Object(target) => vm.call(target, symbol!("write"), &[value]).map(drop),
        }
    }

    /// Writes `text`, and a newline if `always` or if it does not end in one.
    fn write_line(self, vm: &mut Vm, text: Str, always: bool) -> Result<()> {
        let needs_newline = always || !text.bytes(vm).ends_with(b"\n");
        match self {
            Self::Stream(io) => {
                let io = stream::begin_writing(vm, io)?;
                stream::buffer(vm, io, text)?;
                if needs_newline {
                    stream::buffer_newline(vm, io)?;
                }
                stream::end_writing(vm, io)
            }
            Self::Object(_) => {
                if !text.is_empty() {
                    self.write(vm, *text)?;
                }
                if needs_newline {
                    self.write(vm, *Str::encoded(vm, b"\n", Encoding::UsAscii))
                } else {
                    Ok(())
                }
            }
        }
    }

    fn put(self, vm: &mut Vm, value: Value) -> Result<()> {
        let array: Option<Array> =
            if value.is::<Str>() || !value.is_heap() { None } else { vm.try_array(value)? };
        let Some(array) = array else {
            let text = vm.to_s(value)?;
            return self.write_line(vm, text, false);
        };
        let each = |vm: &mut Vm| array.iter().try_for_each(|element| self.put(vm, element));
        match vm.guard_recursion(symbol!("puts"), *array, Value::NIL, each)? {
            Some(()) => Ok(()),
            None => self.write_line(vm, Str::new(vm, "[...]"), false),
        }
    }
}

fn write(vm: &mut Vm, io: Io, values: Rest) -> Result<usize> {
    write_values(vm, io, &values)
}

fn write_values(vm: &mut Vm, io: Io, values: &[Value]) -> Result<usize> {
    let (mut total, mut target) = (0, None);
    for &value in values {
        let text = vm.to_s(value)?;
        if !text.is_empty() || values.len() > 1 {
            let io = *target.insert(stream::begin_writing(vm, io)?);
            total += stream::buffer(vm, io, text)?;
        }
    }
    target.map_or(Ok(()), |io| stream::end_writing(vm, io)).map(|()| total)
}

fn puts(vm: &mut Vm, target: Value, values: Rest) -> Result<()> {
    let output = Output::to(vm, target);
    if values.is_empty() {
        return output.write_line(vm, Str::new(vm, ""), true);
    }
    values.iter().try_for_each(|&value| output.put(vm, value))
}

fn kernel_puts(vm: &mut Vm, this: Value, values: Rest) -> Result {
    let target = standard_output(vm);
    if this == target || plain_stream(vm, target, symbol!("puts")).is_some() {
        return puts(vm, target, values).map(|()| Value::NIL);
    }
    vm.call_with(target, symbol!("puts"), values.forwarded(), Block::NONE)
}

fn print(vm: &mut Vm, target: Value, values: Rest) -> Result<()> {
    let output = Output::to(vm, target);
    if values.is_empty() {
        output.write(vm, super::last_line::current(vm))?;
    }
    for (index, &value) in values.iter().enumerate() {
        if let Some(separator) = (index > 0).then(|| vm.stored_global(symbol!("$,"))).and_then(Value::non_nil)
        {
            output.write(vm, separator)?;
        }
        output.write(vm, value)?;
    }
    vm.stored_global(symbol!("$\\")).non_nil().map_or(Ok(()), |terminator| output.write(vm, terminator))
}

fn print_formatted(vm: &mut Vm, target: Value, values: &[Value]) -> Result<()> {
    let Some((&template, values)) = values.split_first() else { return Ok(()) };
    let template = vm.convert(template)?;
    let text = crate::format::format(vm, template, values)?;
    Output::to(vm, target).write(vm, *text)
}

fn put_character(vm: &mut Vm, target: Value, value: Value) -> Result {
    let character = match value.cast::<Str>() {
        Some(_) => vm.call(value, symbol!("chr"), &[])?,
        None => {
            let byte = vm.convert::<i64>(value)? as u8;
            *Str::encoded(vm, &[byte], Encoding::Binary)
        }
    };
    Output::to(vm, target).write(vm, character).map(|()| value)
}

fn inspect_each(vm: &mut Vm, _: Value, values: Rest) -> Result {
    for &value in values.iter() {
        let text = vm.inspect_string(value)?;
        Output::to(vm, standard_output(vm)).write_line(vm, text, true)?;
    }
    Ok(match *values {
        [] => Value::NIL,
        [value] => value,
        _ => *Array::from_slice(vm, &values),
    })
}
