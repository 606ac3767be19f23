//! Errors: the value that unwinds, and the exceptions that the runtime itself raises.
//!
//! An exception is a plain object. Its state is in hidden instance variables, which the core
//! library's Ruby code spells `@__message`: `__message`, `__cause`, `__frames` (see
//! [`Vm::capture_frames`]), and where they apply `__name`, `__receiver`, `__args`, `__reason` and
//! `__exit_value`.

use crate::{ClassId, Module, Str, Symbol, Unpacked, Value, Vm, symbol};

/// An exception on its way up the stack, or a `break`, `return` or `throw` on its way to a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Error(pub(crate) Value);

pub type Result<T = Value> = std::result::Result<T, Error>;

/// An [`Error`] for a new exception of a core class: `error!(vm, TYPE_ERROR, "not {name}")`.
#[macro_export]
macro_rules! error {
    ($vm:expr, $class:ident, $($format:tt)+) => {
        $vm.core_error($crate::ClassId::$class, format_args!($($format)+))
    };
}

/// Returns [`error!`] from the enclosing function.
#[macro_export]
macro_rules! raise {
    ($($arguments:tt)+) => { return Err($crate::error!($($arguments)+)) };
}

impl Error {
    /// The exception, unless this is a jump.
    pub fn exception(self) -> Option<Value> {
        self.jump().is_none().then_some(self.0)
    }

    /// Whether it is an exception of this core class, or of a subclass.
    pub fn is_a(self, vm: &Vm, class: ClassId) -> bool {
        self.exception().is_some_and(|exception| vm.is_a(exception, class))
    }

    /// Adds a hidden variable, such as a `KeyError`'s `__key`, to a new exception.
    pub fn with(self, vm: &Vm, name: Symbol, value: impl Into<Value>) -> Self {
        vm.init_ivar(self.0, name, value.into());
        self
    }
}

impl From<Error> for Value {
    fn from(error: Error) -> Self {
        error.0
    }
}

impl Vm {
    #[doc(hidden)]
    #[cold]
    pub fn core_error(&self, class: ClassId, message: std::fmt::Arguments) -> Error {
        self.error(self.class(class), message.to_string())
    }

    /// A new exception of `class`, raised here. Its `initialize` is not called.
    #[cold]
    pub fn error(&self, class: Module, message: impl AsRef<[u8]>) -> Error {
        let exception = self.new_object(class);
        self.init_ivar(exception, symbol!("__message"), *Str::new(self, message));
        self.raise(exception)
    }

    /// Raises `exception`: gives it a backtrace and a cause, unless it has them.
    pub fn raise(&self, exception: Value) -> Error {
        if self.ivar(exception, symbol!("__frames")).is_none_or(Value::is_nil) {
            self.init_ivar(exception, symbol!("__frames"), *self.capture_frames());
        }
        if self.ivar(exception, symbol!("__cause")).is_none() && self.handled_error != exception {
            self.init_ivar(exception, symbol!("__cause"), self.handled_error);
        }
        Error(exception)
    }

    /// A `NameError` or a subclass of it.
    pub fn name_error(&self, class: ClassId, message: &str, receiver: Value, name: Symbol) -> Error {
        self.error(self.class(class), message).with(self, symbol!("__name"), name).with(
            self,
            symbol!("__receiver"),
            receiver,
        )
    }

    pub(crate) fn local_jump_error(&self, message: &str, reason: Symbol, value: Value) -> Error {
        let error = self.error(self.class(ClassId::LOCAL_JUMP_ERROR), message);
        error.with(self, symbol!("__reason"), reason).with(self, symbol!("__exit_value"), value)
    }

    /// The `ArgumentError` for a wrong number of arguments. With no `most`, there is no upper limit.
    #[cold]
    pub fn arity_error(&self, given: usize, least: usize, most: Option<usize>) -> Error {
        error!(self, ARGUMENT_ERROR, "wrong number of arguments ({})", arity_text(given, least, most))
    }

    #[inline]
    pub fn check_frozen(&mut self, object: Value) -> Result<()> {
        if object.is_frozen() { Err(self.frozen_error(object)) } else { Ok(()) }
    }

    #[cold]
    pub fn frozen_error(&mut self, object: Value) -> Error {
        let shown = self.guard_recursion(symbol!("frozen"), object, Value::NIL, |vm| vm.inspect(object));
        shown.map_or_else(
            |error| error,
            |shown| {
                let (class, shown) = (self.class_name_of(object), shown.as_deref().unwrap_or(" ..."));
                error!(self, FROZEN_ERROR, "can't modify frozen {class}: {shown}").with(
                    self,
                    symbol!("__receiver"),
                    object,
                )
            },
        )
    }

    /// How a `NameError` refers to `receiver`: `nil`, `an instance of Foo`, `class Foo`.
    pub fn describe_receiver(&self, receiver: Value) -> String {
        match receiver.unpack() {
            Unpacked::Nil | Unpacked::Boolean(_) => self.describe_type(receiver),
            Unpacked::Module(module) if module.is_class() => format!("class {}", module.display(self)),
            Unpacked::Module(module) => format!("module {}", module.display(self)),
            _ if receiver == self.main => "main".into(),
            _ if self.existing_singleton_class(receiver).is_some() => self.default_to_s(receiver),
            _ => format!("an instance of {}", self.class_name_of(receiver)),
        }
    }

    /// How a `TypeError` refers to `value`: `nil`, `true`, `false`, or the name of its class.
    pub fn describe_type(&self, value: Value) -> String {
        match value.unpack() {
            Unpacked::Nil => "nil".into(),
            Unpacked::Boolean(which) => which.to_string(),
            _ => self.class_name_of(value),
        }
    }
}

pub(crate) fn arity_text(given: usize, least: usize, most: Option<usize>) -> String {
    match most {
        Some(most) if most == least => format!("given {given}, expected {least}"),
        Some(most) => format!("given {given}, expected {least}..{most}"),
        None => format!("given {given}, expected {least}+"),
    }
}
