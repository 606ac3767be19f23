//! The generated `Insn`, the types of its operands, and a compiled program.

use std::fmt;

use indexmap::IndexSet;
use supergen::Bytecode;

use crate::value::Value;

supergen::bytecode!();

macro_rules! operand {
    ($name:ident, $prefix:literal) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                write!(f, "{}{}", $prefix, self.0)
            }
        }
    };
}

operand!(Register, "r");
operand!(Global, "g");
operand!(Name, "n");

impl Register {
    /// Where a frame that starts at this register has its receiver. Its arguments follow.
    pub const fn this(self) -> Register {
        Register(self.0 + 3)
    }
}

impl Name {
    /// Every program's first property name.
    pub const INIT: Name = Name(0);
}

/// Where a new closure finds a variable that it captures, in the function that makes it.
#[derive(Clone, Copy)]
pub enum Capture {
    Register(Register),
    Captured(u32),
}

pub struct Routine {
    pub name: String,
    pub arity: u32,
    pub captures: Vec<Capture>,
    pub bytecode: Bytecode<Insn>,
}

#[derive(Default)]
pub struct Program {
    /// The script is the last.
    pub routines: Vec<Routine>,
    pub globals: IndexSet<String>,
    pub names: IndexSet<String>,
    /// The strings that instructions hold.
    pub constants: Vec<Value>,
    /// The most registers that any routine uses.
    pub largest_frame: usize,
}
