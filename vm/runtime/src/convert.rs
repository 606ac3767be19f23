//! Conversions between Ruby values and Rust types, by Ruby's rules of implicit coercion.

use dashu_int::IBig;

use crate::{
    Array, BigInt, ClassId, Error, Handle, Hash, Module, Native, NativeData, Proc, Range, Result, Str,
    Symbol, Unpacked, Value, Vm, error, raise, sym, symbol,
};

/// A type that a built-in method may take as an argument.
pub trait FromValue: Sized {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self>;
}

/// A type that a built-in method may return.
pub trait IntoValue {
    fn into_value(self, vm: &Vm) -> Value;
}

macro_rules! conversions {
    (from |$vm:pat_param, $value:ident| $($type:ty => $body:expr,)*) => {$(
        impl FromValue for $type {
            #[inline]
            fn from_value($vm: &mut Vm, $value: Value) -> Result<Self> {
                $body
            }
        }
    )*};
    (into |$vm:pat_param, $value:ident| $($($type:ty),+ => $body:expr;)*) => {$($(
        impl IntoValue for $type {
            #[inline]
            fn into_value(self, $vm: &Vm) -> Value {
                let $value = self;
                $body
            }
        }
    )+)*};
}

conversions! { from |_, value|
    Value => Ok(value),
    bool => Ok(value.truthy()),
}

conversions! { from |vm, value|
    i64 => value.as_fixnum().map_or_else(|| vm.coerce_to_i64(value), Ok),
    f64 => value.as_float().map_or_else(|| vm.coerce_to_f64(value), Ok),
    IBig => vm.to_integer(value).map(|integer| match integer.cast::<BigInt>() {
        Some(big) => big.get(vm).clone(),
        None => integer.as_fixnum().unwrap_or_default().into(),
    }),
    Symbol => value.as_symbol().map_or_else(|| vm.coerce_to_symbol(value), Ok),
    Str => vm.coerce(value, "String", symbol!("to_str")),
    Array => vm.coerce(value, "Array", symbol!("to_ary")),
    Hash => vm.coerce(value, "Hash", symbol!("to_hash")),
    Range => vm.expect_type(value, "Range"),
    Proc => vm.expect_type(value, "Proc"),
    Module => vm.expect_type(value, "Module"),
}

impl<T: NativeData> FromValue for Native<T> {
    #[inline]
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        vm.expect_type(value, T::type_name())
    }
}

conversions! { into |_, value|
    Value => value;
    bool, i32, Symbol, Str, Array, Hash, Range, Proc, Module => value.into();
    u8, u16, u32 => Value::count(value as usize);
    std::cmp::Ordering => (value as i32).into();
    () => { let () = value; Value::NIL };
}

conversions! { into |vm, value|
    i64 => vm.integer(value);
    usize, u64, i128 => i64::try_from(value).map_or_else(|_| vm.big_integer(value.into()), |n| vm.integer(n));
    IBig => vm.big_integer(value);
    f64 => vm.float(value);
    String, &'static str => *Str::new(vm, value);
}

impl<T> IntoValue for Native<T> {
    fn into_value(self, _: &Vm) -> Value {
        *self
    }
}

impl<T: IntoValue> IntoValue for Option<T> {
    #[inline]
    fn into_value(self, vm: &Vm) -> Value {
        self.map_or(Value::NIL, |value| value.into_value(vm))
    }
}

impl Vm {
    /// Converts `value` as an argument of type `T` is converted.
    #[inline]
    pub fn convert<T: FromValue>(&mut self, value: Value) -> Result<T> {
        T::from_value(self, value)
    }

    /// `value` as a `T`, with no conversion.
    #[inline]
    pub fn expect_type<T: Handle>(&self, value: Value, name: &str) -> Result<T> {
        value.cast().ok_or_else(|| {
            error!(self, TYPE_ERROR, "wrong argument type {} (expected {name})", self.describe_type(value))
        })
    }

    /// `value` as the type `name`, by calling `method` if need be.
    #[inline]
    pub fn coerce<T: Handle>(&mut self, value: Value, name: &str, method: Symbol) -> Result<T> {
        match value.cast() {
            Some(ready) => Ok(ready),
            None => self
                .convert_by(value, name, method, |result| result.is::<T>())
                .map(|result| result.cast().expect("accepted")),
        }
    }

    /// As [`coerce`](Self::coerce), but `None` if `value` lacks the method or it gives nil.
    #[inline]
    pub fn try_coerce<T: Handle>(&mut self, value: Value, name: &str, method: Symbol) -> Result<Option<T>> {
        if let Some(ready) = value.cast() {
            return Ok(Some(ready));
        }
        let Some(result) = self.call_if_defined(value, method, &[])?.and_then(Value::non_nil) else {
            return Ok(None);
        };
        result.cast().map(Some).ok_or_else(|| self.conversion_mismatch(value, name, method, result))
    }

    /// `value` as an array, if it has `to_ary`.
    #[inline]
    pub fn try_array(&mut self, value: Value) -> Result<Option<Array>> {
        self.try_coerce(value, "Array", symbol!("to_ary"))
    }

    /// `value` as a string, if it has `to_str`.
    #[inline]
    pub fn try_string(&mut self, value: Value) -> Result<Option<Str>> {
        self.try_coerce(value, "String", symbol!("to_str"))
    }

    /// `value` as a hash, if it has `to_hash`.
    #[inline]
    pub fn try_hash(&mut self, value: Value) -> Result<Option<Hash>> {
        self.try_coerce(value, "Hash", symbol!("to_hash"))
    }

    /// Calls the conversion `method`, and checks that the result is `accepted` as the type `name`.
    pub fn convert_by(
        &mut self,
        value: Value,
        name: &str,
        method: Symbol,
        accepted: fn(Value) -> bool,
    ) -> Result {
        match self.call_if_defined(value, method, &[])? {
            Some(result) if accepted(result) => Ok(result),
            Some(result) => Err(self.conversion_mismatch(value, name, method, result)),
            None if matches!(
                method.bytes(),
                b"to_int" | b"to_ary" | b"to_str" | b"to_hash" | b"to_io" | b"to_proc"
            ) =>
            {
                raise!(
                    self,
                    TYPE_ERROR,
                    "no implicit conversion of {} into {name}",
                    self.describe_type(value)
                )
            }
            None => raise!(self, TYPE_ERROR, "can't convert {} into {name}", self.describe_type(value)),
        }
    }

    fn conversion_mismatch(&self, value: Value, name: &str, method: Symbol, result: Value) -> Error {
        let (class, got) = (self.class_name_of(value), self.class_name_of(result));
        error!(self, TYPE_ERROR, "can't convert {class} to {name} ({class}#{method} gives {got})")
    }

    /// `value` as an `Integer` of any size, by `to_int`.
    #[inline]
    pub fn to_integer(&mut self, value: Value) -> Result {
        if value.is_integer() {
            Ok(value)
        } else {
            self.convert_by(value, "Integer", symbol!("to_int"), Value::is_integer)
        }
    }

    fn coerce_to_i64(&mut self, value: Value) -> Result<i64> {
        match value.unpack() {
            Unpacked::Fixnum(n) => Ok(n),
            Unpacked::Nil => raise!(self, TYPE_ERROR, "no implicit conversion from nil to integer"),
            Unpacked::Float(x) if (i64::MIN as f64..i64::MAX as f64).contains(&x) => Ok(x as i64),
            Unpacked::Float(x) => {
                let shown = if x.is_finite() {
                    format!("{x:e}").replace('e', "e+")
                } else {
                    x.to_string().replace("inf", "Inf")
                };
                raise!(self, RANGE_ERROR, "float {shown} out of range of integer")
            }
            Unpacked::BigInt(n) => i64::try_from(n.get(self))
                .map_err(|_| error!(self, RANGE_ERROR, "bignum too big to convert into 'long'")),
            _ => self.to_integer(value).and_then(|integer| self.coerce_to_i64(integer)),
        }
    }

    fn coerce_to_f64(&mut self, value: Value) -> Result<f64> {
        match value.unpack() {
            Unpacked::Fixnum(n) => Ok(n as f64),
            Unpacked::BigInt(n) => Ok(n.get(self).to_f64().value()),
            _ if self.is_a(value, ClassId::NUMERIC) => {
                let float =
                    self.convert_by(value, "Float", symbol!("to_f"), |result| result.as_float().is_some())?;
                Ok(float.as_float().unwrap_or_default())
            }
            _ => raise!(self, TYPE_ERROR, "can't convert {} into Float", self.describe_type(value)),
        }
    }

    fn coerce_to_symbol(&mut self, value: Value) -> Result<Symbol> {
        if let Some(string) = self.try_string(value)? {
            return Ok(string.to_symbol(self));
        }
        let shown = self.inspect(value)?;
        raise!(self, TYPE_ERROR, "{shown} is not a symbol nor a string")
    }

    /// `value` as interpolation would show it.
    pub fn to_s(&mut self, value: Value) -> Result<Str> {
        if let Some(string) = value.cast() {
            return Ok(string);
        }
        let result = self.call(value, sym::TO_S, &[])?;
        Ok(result.cast().unwrap_or_else(|| Str::new(self, self.default_to_s(value))))
    }

    /// What `inspect` gives, as a Ruby string.
    pub fn inspect_string(&mut self, value: Value) -> Result<Str> {
        let result = self.call(value, symbol!("inspect"), &[])?;
        self.to_s(result)
    }

    /// What `inspect` gives, as text for a message.
    pub fn inspect(&mut self, value: Value) -> Result<String> {
        Ok(self.inspect_string(value)?.lossy(self).into_owned())
    }

    /// Whether the two are one object, or `==`.
    #[inline]
    pub fn equal(&mut self, a: Value, b: Value) -> Result<bool> {
        let is_unique = |value: Value| !value.is_heap() && value.as_float().is_none();
        if a == b || is_unique(a) && is_unique(b) {
            return Ok(a == b);
        }
        match (a.cast::<Str>(), b.cast::<Str>(), a.as_float().zip(b.as_float())) {
            (Some(text), Some(other), _) if self.class_id_of(a) == ClassId::STRING => {
                Ok(text.same_text(self, other))
            }
            (.., Some((x, y))) => Ok(x == y),
            _ => Ok(self.call(a, sym::EQUAL, &[b])?.truthy()),
        }
    }

    /// Runs `body`, or gives `None` if it is already running for this operation and these two
    /// objects. It keeps `inspect`, `==` and `hash` finite on a structure that contains itself.
    pub fn guard_recursion<T>(
        &mut self,
        operation: Symbol,
        object: Value,
        partner: Value,
        body: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        let key = (operation, object, partner);
        self.check_native_stack()?;
        if !self.in_progress.insert(key) {
            return Ok(None);
        }
        let result = body(self);
        self.in_progress.remove(&key);
        result.map(Some)
    }
}
