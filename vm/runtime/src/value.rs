//! A Ruby value in one word, and typed handles to objects on the heap.

use std::fmt;
use std::num::NonZeroU64;
use std::ops::Deref;

use superrb_bytecode::{FLOAT_BIAS, Immediate, Symbol, untag_float};

use crate::heap::header::{Header, Kind};
use crate::objects::number::HeapFloat;
use crate::{Array, BigInt, Hash, Module, Proc, Range, Str};

/// Any Ruby value. `==` is identity.
///
/// The low bits tell the kind: `1` fixnum, `10` float, `100` nil, boolean or symbol, `000` pointer.
#[derive(Clone, Copy, PartialEq, Eq, std::hash::Hash)]
#[repr(transparent)]
pub struct Value(NonZeroU64);

/// A value by kind, for matching.
#[derive(Clone, Copy, Debug)]
pub enum Unpacked {
    Nil,
    Boolean(bool),
    Fixnum(i64),
    BigInt(BigInt),
    Float(f64),
    Symbol(Symbol),
    String(Str),
    Array(Array),
    Hash(Hash),
    Range(Range),
    Proc(Proc),
    Module(Module),
    Other,
}

impl Value {
    pub const NIL: Self = Self::tagged(Immediate::NIL.0);
    pub const FALSE: Self = Self::tagged(Immediate::FALSE.0);
    pub const TRUE: Self = Self::tagged(Immediate::TRUE.0);
    /// Marks an absent value. Ruby code must never see it.
    pub const UNDEF: Self = Self::tagged(0x1c);
    #[doc(hidden)]
    pub const SYMBOL_TAG: u64 = Immediate::SYMBOL_TAG;
    #[doc(hidden)]
    pub const FLOAT_BIAS: u64 = FLOAT_BIAS;

    /// An immediate value, from bits that include a tag.
    #[inline(always)]
    pub(crate) const fn tagged(bits: u64) -> Self {
        debug_assert!(bits & 7 != 0);
        // SAFETY: every caller passes a tag, and no tag is zero.
        Self(unsafe { NonZeroU64::new_unchecked(bits) })
    }

    /// # Safety
    /// `object` is a live heap cell that starts with its header.
    #[inline(always)]
    pub(crate) unsafe fn from_pointer<T>(object: *const T) -> Self {
        // SAFETY: a live cell is not at address zero.
        Self(unsafe { NonZeroU64::new_unchecked(object as u64) })
    }

    /// The word itself: distinct for distinct live objects.
    #[inline(always)]
    pub const fn bits(self) -> u64 {
        self.0.get()
    }

    /// The fixnum for `n`, if it fits in 63 bits.
    #[inline(always)]
    pub const fn try_fixnum(n: i64) -> Option<Self> {
        if n << 1 >> 1 == n { Some(Self::tagged((n << 1 | 1) as u64)) } else { None }
    }

    /// The fixnum for a count or an index.
    #[inline(always)]
    pub const fn count(n: usize) -> Self {
        Self::tagged((n << 1 | 1) as u64)
    }

    #[inline(always)]
    pub const fn as_fixnum(self) -> Option<i64> {
        if self.bits() & 1 != 0 { Some(self.bits() as i64 >> 1) } else { None }
    }

    #[inline(always)]
    pub fn as_float(self) -> Option<f64> {
        if self.bits() & 3 == 2 {
            Some(untag_float(self.bits()))
        } else {
            // SAFETY: a cell of this kind is a `HeapFloat`.
            self.has_kind(Kind::Float).then(|| unsafe { (*self.pointer::<HeapFloat>()).value })
        }
    }

    #[inline(always)]
    pub const fn as_symbol(self) -> Option<Symbol> {
        if self.bits() & 0xff == Self::SYMBOL_TAG {
            Some(Symbol::from_index((self.bits() >> 32) as u32))
        } else {
            None
        }
    }

    /// This value as a `T`, if it is one already. [`Vm::convert`](crate::Vm::convert) also coerces.
    #[inline(always)]
    pub fn cast<T: Handle>(self) -> Option<T> {
        T::cast(self)
    }

    #[inline(always)]
    pub fn is<T: Handle>(self) -> bool {
        T::cast(self).is_some()
    }

    #[inline(always)]
    pub fn is_nil(self) -> bool {
        self == Self::NIL
    }

    #[inline(always)]
    pub fn is_integer(self) -> bool {
        self.as_fixnum().is_some() || self.is::<BigInt>()
    }

    #[inline(always)]
    pub fn truthy(self) -> bool {
        self != Self::NIL && self != Self::FALSE
    }

    /// `None` for nil.
    #[inline(always)]
    pub fn non_nil(self) -> Option<Self> {
        (!self.is_nil()).then_some(self)
    }

    /// `None` for the absent marker.
    #[inline(always)]
    pub fn present(self) -> Option<Self> {
        (self != Self::UNDEF).then_some(self)
    }

    #[inline(always)]
    pub const fn is_heap(self) -> bool {
        self.bits() & 7 == 0
    }

    #[inline]
    pub fn is_frozen(self) -> bool {
        self.header().is_none_or(|header| header.has(Header::FROZEN))
    }

    pub fn freeze(self) {
        if let Some(header) = self.header() {
            header.set(Header::FROZEN);
        }
        if let Some(holder) = crate::objects::variables::holder_field(self) {
            holder.get().freeze();
        }
    }

    #[inline]
    pub fn unpack(self) -> Unpacked {
        None.or_else(|| self.as_fixnum().map(Unpacked::Fixnum))
            .or_else(|| self.as_float().map(Unpacked::Float))
            .or_else(|| self.as_symbol().map(Unpacked::Symbol))
            .or_else(|| self.cast().map(Unpacked::String))
            .or_else(|| self.cast().map(Unpacked::Array))
            .or_else(|| self.cast().map(Unpacked::Hash))
            .or_else(|| self.cast().map(Unpacked::Range))
            .or_else(|| self.cast().map(Unpacked::Proc))
            .or_else(|| self.cast().map(Unpacked::Module))
            .or_else(|| self.cast().map(Unpacked::BigInt))
            .unwrap_or(match self {
                Self::NIL => Unpacked::Nil,
                Self::TRUE | Self::FALSE => Unpacked::Boolean(self == Self::TRUE),
                _ => Unpacked::Other,
            })
    }

    #[inline(always)]
    pub(crate) fn pointer<T>(self) -> *mut T {
        self.bits() as *mut T
    }

    #[inline(always)]
    pub(crate) fn header<'a>(self) -> Option<&'a Header> {
        // SAFETY: a reachable pointer value is a live cell, and every cell starts with a header.
        self.is_heap().then(|| unsafe { &*self.pointer() })
    }

    #[inline(always)]
    pub(crate) fn has_kind(self, kind: Kind) -> bool {
        self.header().is_some_and(|header| header.shape.get() == kind as u16)
    }
}

impl Default for Value {
    fn default() -> Self {
        Self::NIL
    }
}

impl From<bool> for Value {
    #[inline(always)]
    fn from(condition: bool) -> Self {
        if condition { Self::TRUE } else { Self::FALSE }
    }
}

impl From<i32> for Value {
    #[inline(always)]
    fn from(n: i32) -> Self {
        Self::tagged((i64::from(n) << 1 | 1) as u64)
    }
}

impl From<Symbol> for Value {
    #[inline(always)]
    fn from(symbol: Symbol) -> Self {
        Self::tagged(u64::from(symbol.index()) << 32 | Self::SYMBOL_TAG)
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Value({:#x})", self.bits())
    }
}

/// A value known to be of one kind. `*handle` is the value.
pub trait Handle: Copy + Deref<Target = Value> {
    fn cast(value: Value) -> Option<Self>;
}

/// Declares the handle for cells of one kind.
macro_rules! handle {
    ($(#[$doc:meta])* $visibility:vis $name:ident($body:ty) = $kind:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, std::hash::Hash)]
        #[repr(transparent)]
        $visibility struct $name($crate::Value);

        impl $name {
            #[inline(always)]
            pub(crate) fn body<'a>(self) -> &'a $body {
                // SAFETY: a handle is made only for a cell of its kind, and keeps that cell alive.
                unsafe { &*self.0.pointer() }
            }
        }

        impl $crate::Handle for $name {
            #[inline(always)]
            fn cast(value: $crate::Value) -> Option<Self> {
                value.has_kind($crate::heap::header::Kind::$kind).then_some(Self(value))
            }
        }

        impl std::ops::Deref for $name {
            type Target = $crate::Value;

            #[inline(always)]
            fn deref(&self) -> &$crate::Value {
                &self.0
            }
        }

        impl From<$name> for $crate::Value {
            #[inline(always)]
            fn from(handle: $name) -> Self {
                handle.0
            }
        }
    };
}
pub(crate) use handle;
