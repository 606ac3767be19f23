//! NaN-boxed values. A number is its own bits. Anything else is a NaN that arithmetic never produces,
//! with a tag in the top sixteen bits and, for an object, its address in the rest.

use std::{fmt, ptr};

use crate::heap::{Gc, Object, Slot};
use crate::object::{BoundMethod, Class, Closure, Instance, Text};

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(transparent)]
pub struct Value(u64);

impl Value {
    pub const NIL: Value = Value(0xfff9 << 48);
    pub const FALSE: Value = Value(Self::NIL.0 + 1);
    pub const TRUE: Value = Value(Self::NIL.0 + 2);
    /// The one native function.
    pub const CLOCK: Value = Value(Self::NIL.0 + 3);
    /// What a global holds until it is defined. Programs never see it.
    pub const UNDEFINED: Value = Value(Self::NIL.0 + 4);

    pub fn number(number: f64) -> Value {
        Value(number.to_bits())
    }

    pub fn tag(self) -> u64 {
        self.0 >> 48
    }

    pub fn object<T: Object>(self) -> Option<Gc<T>> {
        let slot = ptr::with_exposed_provenance::<Slot<T>>((self.0 << 16 >> 16) as usize);
        // SAFETY: only a `Gc<T>` is given this tag, and its slot holds a valid `T` for ever.
        (self.tag() == T::TAG).then(|| unsafe { &*slot })
    }
}

impl<T: Object> From<Gc<T>> for Value {
    fn from(object: Gc<T>) -> Value {
        Value(T::TAG << 48 | ptr::from_ref(object).expose_provenance() as u64)
    }
}

impl Default for Value {
    fn default() -> Value {
        Value::NIL
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Value::NIL => f.write_str("nil"),
            Value::FALSE => f.write_str("false"),
            Value::TRUE => f.write_str("true"),
            Value::CLOCK => f.write_str("<native fn>"),
            _ if let Some(text) = self.object::<Text>() => f.write_str(&text.0.borrow()),
            _ if let Some(class) = self.object::<Class>() => class.name.get().fmt(f),
            _ if let Some(instance) = self.object::<Instance>() => {
                write!(f, "{} instance", instance.class().name.get())
            }
            _ if let Some(closure) = self.object::<Closure>() => {
                write!(f, "<fn {}>", closure.function().source.name)
            }
            _ if let Some(bound) = self.object::<BoundMethod>() => bound.method.get().fmt(f),
            Value(bits) => f64::from_bits(bits).fmt(f),
        }
    }
}
