//! Built-in methods: plain Rust functions whose parameter types say how to take the arguments.
//!
//! ```text
//! vm.builtins(ClassId::STRING)
//!     .method("bytesize", |_: &mut Vm, this: Str| this.len())
//!     .method("center", center);
//!
//! fn center(vm: &mut Vm, this: Str, width: i64, padding: Option<Str>) -> Result<Str>
//! ```
//!
//! After the VM and the receiver come required arguments (any [`FromValue`]), optional ones
//! (`Option<T>` or [`OrNil`]), then any of [`Rest`], [`Keywords`] and [`Block`].

use std::ops::Deref;

use crate::{
    Allocator, Arguments, Block, ClassId, Definition, FromValue, Hash, IntoValue, Module, Result, Symbol,
    Value, Visibility, Vm, raise,
};

pub type BuiltinFunction = fn(&mut Vm, &mut Invocation) -> Result;

/// A call of a built-in method. The arguments are on the VM stack for as long as it runs.
pub struct Invocation {
    this: Value,
    remaining: &'static [Value],
    last_is_keywords: bool,
    keywords: Option<Hash>,
    block: Block,
}

impl Invocation {
    #[inline(always)]
    pub(super) fn new(
        this: Value,
        arguments: &'static [Value],
        last_is_keywords: bool,
        block: Block,
    ) -> Self {
        Self { this, remaining: arguments, last_is_keywords, keywords: None, block }
    }

    /// Sets the keywords aside if the method takes them, and checks the number of other arguments.
    #[inline(always)]
    fn check(&mut self, vm: &Vm, signature: Signature) -> Result<()> {
        if signature.keywords && std::mem::take(&mut self.last_is_keywords) {
            self.keywords = self.remaining.split_off_last().and_then(|last| last.cast());
        }
        let (given, least, most) =
            (self.remaining.len(), signature.required.into(), signature.most().map(usize::from));
        if given < least || most.is_some_and(|most| given > most) {
            return Err(vm.arity_error(given, least, most));
        }
        Ok(())
    }
}

/// What a method's parameters take.
#[derive(Clone, Copy)]
pub struct Signature {
    required: u8,
    optional: u8,
    rest: bool,
    keywords: bool,
}

impl Signature {
    const NOTHING: Self = Self { required: 0, optional: 0, rest: false, keywords: false };

    const fn and(self, next: Self) -> Self {
        assert!(next.required == 0 || self.optional == 0 && !self.rest, "required parameters come first");
        Self {
            required: self.required + next.required,
            optional: self.optional + next.optional,
            rest: self.rest || next.rest,
            keywords: self.keywords || next.keywords,
        }
    }

    #[inline(always)]
    fn most(self) -> Option<u8> {
        (!self.rest).then_some(self.required + self.optional)
    }
}

/// A type that a built-in method's parameter may have.
pub trait Parameter: Sized {
    #[doc(hidden)]
    const SIGNATURE: Signature;
    #[doc(hidden)]
    fn take(vm: &mut Vm, invocation: &mut Invocation) -> Result<Self>;
}

impl<T: FromValue> Parameter for T {
    const SIGNATURE: Signature = Signature { required: 1, ..Signature::NOTHING };

    #[inline(always)]
    fn take(vm: &mut Vm, invocation: &mut Invocation) -> Result<Self> {
        T::from_value(vm, invocation.remaining.split_off_first().copied().unwrap_or_default())
    }
}

impl<T: FromValue> Parameter for Option<T> {
    const SIGNATURE: Signature = Signature { optional: 1, ..Signature::NOTHING };

    #[inline(always)]
    fn take(vm: &mut Vm, invocation: &mut Invocation) -> Result<Self> {
        invocation.remaining.split_off_first().map(|&value| T::from_value(vm, value)).transpose()
    }
}

/// An optional argument for which nil is the same as leaving it out.
pub struct OrNil<T>(pub Option<T>);

impl<T: FromValue> Parameter for OrNil<T> {
    const SIGNATURE: Signature = Signature { optional: 1, ..Signature::NOTHING };

    #[inline(always)]
    fn take(vm: &mut Vm, invocation: &mut Invocation) -> Result<Self> {
        let given = invocation.remaining.split_off_first().and_then(|value| value.non_nil());
        given.map(|value| T::from_value(vm, value)).transpose().map(Self)
    }
}

/// The remaining arguments, as a slice that must not outlive the call.
#[derive(Clone, Copy)]
pub struct Rest(Arguments<'static>);

impl Rest {
    /// The arguments to pass on, with keywords still keywords.
    pub fn forwarded(&self) -> Arguments<'_> {
        self.0
    }
}

impl Deref for Rest {
    type Target = [Value];

    #[inline(always)]
    fn deref(&self) -> &[Value] {
        self.0.values
    }
}

impl Parameter for Rest {
    const SIGNATURE: Signature = Signature { rest: true, ..Signature::NOTHING };

    #[inline(always)]
    fn take(_: &mut Vm, invocation: &mut Invocation) -> Result<Self> {
        let values = std::mem::take(&mut invocation.remaining);
        Ok(Self(Arguments { values, keywords: invocation.last_is_keywords && !values.is_empty() }))
    }
}

/// The keywords, in a hash of the method's own. Without this parameter, they are a last argument.
#[derive(Clone, Copy, Default)]
pub struct Keywords(pub Option<Hash>);

impl Keywords {
    pub fn get(self, vm: &Vm, name: Symbol) -> Option<Value> {
        self.0?.get_simple(vm, name.into())?
    }

    /// The value of each of `names`. Any other keyword raises `ArgumentError`.
    pub fn only<const N: usize>(self, vm: &mut Vm, names: [&str; N]) -> Result<[Option<Value>; N]> {
        let mut values = [None; N];
        for (key, value) in self.0.into_iter().flat_map(Hash::iter) {
            let Some(index) =
                names.iter().position(|name| key.as_symbol().map(Symbol::bytes) == Some(name.as_bytes()))
            else {
                let shown = vm.inspect(key)?;
                raise!(vm, ARGUMENT_ERROR, "unknown keyword: {shown}");
            };
            values[index] = Some(value);
        }
        Ok(values)
    }
}

impl Parameter for Keywords {
    const SIGNATURE: Signature = Signature { keywords: true, ..Signature::NOTHING };

    #[inline(always)]
    fn take(_: &mut Vm, invocation: &mut Invocation) -> Result<Self> {
        Ok(Self(invocation.keywords))
    }
}

impl Parameter for Block {
    const SIGNATURE: Signature = Signature::NOTHING;

    #[inline(always)]
    fn take(_: &mut Vm, invocation: &mut Invocation) -> Result<Self> {
        Ok(invocation.block)
    }
}

/// A receiver or argument that is about to be changed: taking it raises `FrozenError` if need be.
pub struct Unfrozen<T>(pub T);

impl<T: FromValue> FromValue for Unfrozen<T> {
    #[inline]
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        vm.check_frozen(value)?;
        T::from_value(vm, value).map(Self)
    }
}

/// What a built-in method may return: an [`IntoValue`], or a `Result` of one.
pub trait Returned {
    #[doc(hidden)]
    fn into_result(self, vm: &Vm) -> Result;
}

impl<T: IntoValue> Returned for T {
    #[inline(always)]
    fn into_result(self, vm: &Vm) -> Result {
        Ok(self.into_value(vm))
    }
}

impl<T: IntoValue> Returned for Result<T> {
    #[inline(always)]
    fn into_result(self, vm: &Vm) -> Result {
        Ok(self?.into_value(vm))
    }
}

/// A function, or a closure that captures nothing, that can be a method. `Types` is inferred.
pub trait Builtin<Types>: Copy + 'static {
    fn definition(self) -> Definition;
}

macro_rules! builtin_with {
    ($($type:ident $name:ident),*) => {
        impl<F, This, R, $($type),*> Builtin<(This, R, $($type,)*)> for F
        where
            F: Fn(&mut Vm, This, $($type),*) -> R + Copy + 'static,
            This: FromValue,
            R: Returned,
            $($type: Parameter,)*
        {
            fn definition(self) -> Definition {
                const { assert!(size_of::<F>() == 0, "a built-in method captures nothing") };
                let function: BuiltinFunction = |vm, invocation| {
                    invocation.check(vm, const { Signature::NOTHING$(.and($type::SIGNATURE))* })?;
                    let this = This::from_value(vm, invocation.this)?;
                    $(let $name = $type::take(vm, invocation)?;)*
                    // SAFETY: `F` has no size, is `Copy`, and a value of it was given.
                    let function = unsafe { std::mem::zeroed::<F>() };
                    function(vm, this, $($name),*).into_result(vm)
                };
                let signature = const { Signature::NOTHING$(.and($type::SIGNATURE))* };
                Definition::Builtin { function, least: signature.required, most: signature.most() }
            }
        }
    };
}

builtin_with!();
builtin_with!(A a);
builtin_with!(A a, B b);
builtin_with!(A a, B b, C c);
builtin_with!(A a, B b, C c, D d);
builtin_with!(A a, B b, C c, D d, E e);
builtin_with!(A a, B b, C c, D d, E e, G g);

/// Declares a module's built-in methods. Where a method has `names`, spaces separate its aliases.
#[derive(Clone, Copy)]
pub struct Builtins<'vm> {
    vm: &'vm Vm,
    pub module: Module,
}

impl Vm {
    pub fn builtins(&self, core_module: ClassId) -> Builtins<'_> {
        self.builtins_of(self.class(core_module))
    }

    pub fn builtins_of(&self, module: Module) -> Builtins<'_> {
        Builtins { vm: self, module }
    }
}

impl Builtins<'_> {
    pub fn define(self, names: &str, visibility: Visibility, definition: Definition) -> Self {
        names
            .split(' ')
            .for_each(|name| self.module.define(self.vm, Symbol::new(name), visibility, definition));
        self
    }

    pub fn method<T>(self, names: &str, function: impl Builtin<T>) -> Self {
        self.define(names, Visibility::Public, function.definition())
    }

    pub fn private<T>(self, names: &str, function: impl Builtin<T>) -> Self {
        self.define(names, Visibility::Private, function.definition())
    }

    /// A method of the module itself.
    pub fn singleton<T>(self, names: &str, function: impl Builtin<T>) -> Self {
        self.on_singleton().method(names, function);
        self
    }

    /// A private method that is also a method of the module itself, as with `module_function`.
    pub fn function<T>(self, names: &str, function: impl Builtin<T>) -> Self {
        self.private(names, function).singleton(names, function)
    }

    pub fn undefine(self, names: &str) -> Self {
        self.define(names, Visibility::Public, Definition::Undefined)
    }

    /// The same, for the module's singleton class.
    pub fn on_singleton(self) -> Self {
        self.vm.builtins_of(self.vm.singleton_class(*self.module).expect("a module can have one"))
    }

    pub fn constant(self, name: &str, value: impl IntoValue) -> Self {
        self.module.set_constant(self.vm, Symbol::new(name), value.into_value(self.vm));
        self
    }

    pub fn include(self, core_module: ClassId) -> Self {
        self.module.include(self.vm, self.vm.class(core_module));
        self
    }

    pub fn allocator(self, allocate: fn(&Vm, Module) -> Value) -> Self {
        self.module.set_allocator(Allocator::Custom(allocate));
        self
    }

    /// For a class that has neither `new` nor `allocate`.
    pub fn without_new(self) -> Self {
        self.module.set_allocator(Allocator::Undefined);
        self.on_singleton().undefine("new");
        self
    }
}
