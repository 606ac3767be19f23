//! `IO`: buffered streams over descriptors, and the standard three.

mod control;
pub(crate) mod last_line;
mod printing;
pub(crate) mod reading;
pub(crate) mod stream;
pub(crate) mod string;

use std::io::IsTerminal;

pub(crate) use stream::flush_all;
use stream::{Io, Stream};
use superrb_runtime::{ClassId, Error, Native, Result, Str, Symbol, Value, Vm, raise, symbol};

use crate::exception::errno::os_error;
use crate::program::read_only;

/// Turns the failure of a system call into its `Errno` exception.
pub(crate) trait OrErrno<T> {
    fn or_errno(self, vm: &mut Vm, context: impl FnOnce() -> String) -> Result<T>;
}

impl<T> OrErrno<T> for std::io::Result<T> {
    fn or_errno(self, vm: &mut Vm, context: impl FnOnce() -> String) -> Result<T> {
        self.map_err(|cause| os_error(vm, &cause, &context()))
    }
}

/// The result of a C function that gives -1 and sets `errno` when it fails.
pub(crate) fn checked<T: PartialEq + From<i8>>(result: T) -> std::io::Result<T> {
    if result == T::from(-1) { Err(std::io::Error::last_os_error()) } else { Ok(result) }
}

pub(crate) fn errno(vm: &Vm, number: i32, context: &str) -> Error {
    os_error(vm, &std::io::Error::from_raw_os_error(number), context)
}

pub(crate) fn install(vm: &mut Vm) {
    let class = vm.class(ClassId::IO);
    vm.builtins(ClassId::IO)
        .allocator(|vm, class| *Native::new(vm, class, Stream::default()))
        .include(ClassId::ENUMERABLE)
        .constant("SEEK_SET", libc::SEEK_SET)
        .constant("SEEK_CUR", libc::SEEK_CUR)
        .constant("SEEK_END", libc::SEEK_END)
        .constant("READABLE", i32::from(libc::POLLIN))
        .constant("PRIORITY", i32::from(libc::POLLPRI))
        .constant("WRITABLE", i32::from(libc::POLLOUT));
    vm.class(ClassId::FILE).set_allocator(class.allocator());
    reading::declare::<Io>(vm.builtins(ClassId::IO));
    control::install(vm);
    printing::install(vm);

    let standard = |descriptor, name: &str, access, sync| {
        let mut stream = Stream::default();
        stream.attach(descriptor, access, *Str::new(vm, format!("<{name}>")));
        (stream.sync, stream.autoclose) = (sync, false);
        stream.is_terminal = descriptor == 1 && std::io::stdout().is_terminal();
        let io = *Native::new(vm, class, stream);
        vm.builtins(ClassId::OBJECT).constant(name, io);
        io
    };
    vm.define_global("$stdin", standard(0, "STDIN", libc::O_RDONLY, false), None, None);
    vm.define_global("$stdout", standard(1, "STDOUT", libc::O_WRONLY, false), None, Some(check_output));
    vm.define_global("$stderr", standard(2, "STDERR", libc::O_WRONLY, true), None, Some(check_output));
    vm.alias_global(Symbol::new("$>"), Symbol::new("$stdout"));
    let newline = crate::encoding::frozen_ascii(vm, "\n");
    for (name, value) in [("$/", *newline), ("$\\", Value::NIL), ("$,", Value::NIL)] {
        vm.define_global(name, value, None, Some(check_separator));
    }
    vm.alias_global(Symbol::new("$-0"), Symbol::new("$/"));
    vm.define_global(
        "$.",
        0.into(),
        None,
        Some(|vm, _, value| vm.convert::<i64>(value).map(|line| vm.integer(line))),
    );
    last_line::install(vm);
    install_arguments_file(vm);
}

/// `ARGF`, whose methods are those of `IO::Arguments`.
fn install_arguments_file(vm: &Vm) {
    let object = vm.class(ClassId::OBJECT);
    let class = vm.define_class(vm.class(ClassId::IO), "Arguments", object);
    class.set_temporary_name(Some(Symbol::new("ARGF.class")));
    printing::declare(vm.builtins_of(class));
    let arguments = vm.new_object(class);
    vm.builtins_of(object).constant("ARGF", arguments);
    vm.define_global("$<", arguments, None, Some(read_only));
    vm.define_global(
        "$FILENAME",
        arguments,
        Some(|vm, arguments| vm.call(arguments, symbol!("filename"), &[])),
        Some(read_only),
    );
}

fn check_output(vm: &mut Vm, name: Symbol, value: Value) -> Result {
    if !vm.responds_to(value, symbol!("write"))? {
        raise!(vm, TYPE_ERROR, "{name} must have write method, {} given", vm.class_name_of(value));
    }
    Ok(value)
}

fn check_separator(vm: &mut Vm, name: Symbol, value: Value) -> Result {
    if value.is_nil() {
        return Ok(value);
    }
    let Some(text) = value.cast::<Str>() else { raise!(vm, TYPE_ERROR, "value of {name} must be String") };
    let warning = vm.constant_at("Warning")?;
    if vm.call(warning, symbol!("[]"), &[symbol!("deprecated").into()])?.truthy() {
        crate::warning::warn(vm, &format!("non-nil '{name}' is deprecated"))?;
    }
    if matches!(name.bytes(), b"$/" | b"$-0") && !text.is_frozen() {
        let copy = text.copy(vm);
        copy.freeze();
        return Ok(*copy);
    }
    Ok(value)
}
