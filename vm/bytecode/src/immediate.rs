//! The words of values that are not on the heap.

use std::fmt;

use crate::{Symbol, untag_float};

/// A fixnum, a tagged float, a symbol, nil or a boolean, as the VM holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Immediate(pub u64);

impl Immediate {
    pub const NIL: Self = Self(0x04);
    pub const FALSE: Self = Self(0x0c);
    pub const TRUE: Self = Self(0x14);
    /// The low byte of a symbol, whose index is the upper half.
    pub const SYMBOL_TAG: u64 = 0x24;
}

impl fmt::Display for Immediate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::NIL => f.write_str("nil"),
            Self::FALSE => f.write_str("false"),
            Self::TRUE => f.write_str("true"),
            Self(bits) if bits & 1 == 1 => write!(f, "{}", bits as i64 >> 1),
            Self(bits) if bits & 3 == 2 => write!(f, "{:?}", untag_float(bits)),
            Self(bits) if bits & 0xff == Self::SYMBOL_TAG => {
                write!(f, "{:?}", Symbol::from_index((bits >> 32) as u32))
            }
            Self(bits) => write!(f, "{bits:#x}"),
        }
    }
}
