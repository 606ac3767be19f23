//! `SystemCallError` and the classes under `Errno`.

use std::io;

use superrb_runtime::{ClassId, Error, Module, OrNil, Rest, Result, Str, Symbol, Value, Vm, symbol};

macro_rules! numbers {
    ($($name:ident)*) => { &[$((stringify!($name), libc::$name)),*] };
}

const PORTABLE: &[(&str, i32)] = numbers! {
    EPERM ENOENT ESRCH EINTR EIO ENXIO E2BIG ENOEXEC EBADF ECHILD EAGAIN EWOULDBLOCK ENOMEM EACCES EFAULT ENOTBLK EBUSY
    EEXIST EXDEV ENODEV ENOTDIR EISDIR EINVAL ENFILE EMFILE ENOTTY ETXTBSY EFBIG ENOSPC ESPIPE EROFS EMLINK EPIPE EDOM
    ERANGE EDEADLK ENAMETOOLONG ENOLCK ENOSYS ENOTEMPTY ELOOP ENOMSG EIDRM ENOSTR ENODATA ETIME ENOSR EREMOTE ENOLINK
    EPROTO EMULTIHOP EBADMSG EOVERFLOW EILSEQ EUSERS ENOTSOCK EDESTADDRREQ EMSGSIZE EPROTOTYPE ENOPROTOOPT
    EPROTONOSUPPORT ESOCKTNOSUPPORT EOPNOTSUPP ENOTSUP EPFNOSUPPORT EAFNOSUPPORT EADDRINUSE EADDRNOTAVAIL ENETDOWN
    ENETUNREACH ENETRESET ECONNABORTED ECONNRESET ENOBUFS EISCONN ENOTCONN ESHUTDOWN ETOOMANYREFS ETIMEDOUT
    ECONNREFUSED EHOSTDOWN EHOSTUNREACH EALREADY EINPROGRESS ESTALE EDQUOT ECANCELED EOWNERDEAD ENOTRECOVERABLE
};

pub(super) fn install(vm: &Vm) {
    let base = vm.class(ClassId::SYSTEM_CALL_ERROR);
    let errno = vm.define_module(vm.class(ClassId::OBJECT), "Errno");
    vm.init_ivar(*base, symbol!("__namespace"), *errno);
    for (index, &(name, number)) in [("NOERROR", 0)].iter().chain(PORTABLE).enumerate() {
        // A second name for a number comes straight after the first.
        match index.checked_sub(2).filter(|&previous| PORTABLE[previous].1 == number) {
            Some(_) => errno.set_constant(vm, Symbol::new(name), *class_for(vm, number)),
            None => vm.define_class(errno, name, base).set_constant(vm, symbol!("Errno"), number.into()),
        }
    }
    vm.builtins_of(base)
        .singleton("new exception", new)
        .singleton("===", matches)
        .private("initialize", initialize)
        .method("errno", |vm: &mut Vm, this: Value| vm.ivar(this, symbol!("__errno")));
}

/// The class under `Errno` for `number`, or `SystemCallError`.
fn class_for(vm: &Vm, number: i32) -> Module {
    let base = vm.class(ClassId::SYSTEM_CALL_ERROR);
    let find = || {
        let (name, _) = PORTABLE.iter().find(|&&(_, known)| known == number)?;
        vm.ivar(*base, symbol!("__namespace"))?
            .cast::<Module>()?
            .own_constant(Symbol::new(name))?
            .value
            .cast()
    };
    find().unwrap_or(base)
}

/// The system's words for a failure, without the number that Rust adds.
pub fn describe(error: &io::Error) -> String {
    let text = error.to_string();
    text.split_once(" (os error").map_or(&*text, |(words, _)| words).to_owned()
}

/// The exception for a failed system call. `context` is a path, `@ function - path`, or empty.
pub(crate) fn os_error(vm: &Vm, error: &io::Error, context: &str) -> Error {
    let separator = match context.chars().next() {
        None => "",
        Some('@') => " ",
        Some(_) => " - ",
    };
    let message = format!("{}{separator}{context}", describe(error));
    match error.raw_os_error() {
        Some(number) => vm.error(class_for(vm, number), message).with(vm, symbol!("__errno"), number),
        None if error.kind() == io::ErrorKind::InvalidInput => {
            vm.error(vm.class(ClassId::ARGUMENT_ERROR), message)
        }
        None => vm.error(vm.class(ClassId::IO_ERROR), message),
    }
}

/// `SystemCallError.new(message, number)` makes an instance of the class for that number.
fn new(vm: &mut Vm, this: Module, arguments: Rest) -> Result {
    let (message, number, function) = match *arguments {
        _ if this.id() != ClassId::SYSTEM_CALL_ERROR => {
            let exception = this.allocate_instance(vm)?;
            vm.call_with(
                exception,
                superrb_runtime::sym::INITIALIZE,
                arguments.forwarded(),
                superrb_runtime::Block::NONE,
            )?;
            return Ok(exception);
        }
        [number] if number.is_integer() => (Value::NIL, number, Value::NIL),
        [message] => (message, Value::NIL, Value::NIL),
        [message, number] => (message, number, Value::NIL),
        [message, number, function] => (message, number, function),
        _ => return Err(vm.arity_error(arguments.len(), 1, Some(3))),
    };
    let code = number.non_nil().map(|number| vm.convert::<i64>(number)).transpose()?;
    let exception =
        vm.new_object(code.and_then(|code| code.try_into().ok()).map_or(this, |code| class_for(vm, code)));
    let message = message.non_nil().map(|message| vm.convert(message)).transpose()?;
    fill(vm, exception, code, message, function.non_nil()).map(|()| exception)
}

fn initialize(
    vm: &mut Vm,
    this: Value,
    OrNil(message): OrNil<Str>,
    OrNil(function): OrNil<Value>,
) -> Result<()> {
    let number = vm
        .find_scoped_constant(vm.real_class_of(this), symbol!("Errno"))
        .and_then(|(_, constant)| constant.value.as_fixnum());
    fill(vm, this, number, message, function)
}

fn fill(
    vm: &mut Vm,
    exception: Value,
    number: Option<i64>,
    message: Option<Str>,
    function: Option<Value>,
) -> Result<()> {
    let words = number
        .map_or("unknown error".into(), |number| describe(&io::Error::from_raw_os_error(number as i32)));
    let text = Str::new(vm, words);
    for (separator, part) in
        [(" @ ", function.filter(|_| message.is_some())), (" - ", message.map(Value::from))]
    {
        if let Some(part) = part {
            let part = vm.to_s(part)?;
            text.push_bytes(vm, separator);
            text.append(vm, part)?;
        }
    }
    vm.init_ivar(exception, symbol!("__message"), *text);
    vm.init_ivar(exception, symbol!("__errno"), number.map_or(Value::NIL, |number| vm.integer(number)));
    Ok(())
}

fn matches(vm: &mut Vm, this: Module, other: Value) -> Result<bool> {
    if this.id() == ClassId::SYSTEM_CALL_ERROR || vm.is_kind_of(other, this) {
        return Ok(vm.is_kind_of(other, this));
    }
    let Some(number) = vm.call_if_defined(other, symbol!("errno"), &[])? else { return Ok(false) };
    Ok(vm.find_scoped_constant(this, symbol!("Errno")).is_some_and(|(_, constant)| constant.value == number))
}
