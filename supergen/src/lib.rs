//! Generates fast interpreters, with superinstructions, from instruction definitions.
//!
//! A guest describes its instructions in `*.vm.rs` files, and calls `Build` from its build script.
//!
//! 1. [`bytecode!`] defines its `Insn` enum, which an [`Assembler`] turns into verified [`Bytecode`].
//! 2. [`interpreter!`] defines its [`Interpreter`], with the superinstructions of the selected set.
//! 3. An [`Engine`] loads bytecode as [`Code`]. While that runs, the engine picks an arm for each site,
//!    and covers warm code with superinstructions.

#![warn(missing_docs)]

mod bytecode;
mod engine;
pub mod jit;
pub mod profile;
#[doc(hidden)]
pub mod runtime;
#[cfg(feature = "testing")]
pub mod testing;

pub use bytecode::{
    Assembler, Bytecode, DecodeError, Form, Handler, Instruction, Label, OperandForm, OperandKind,
    StackEffect, VerifyError,
};
#[doc(hidden)]
pub use bytecode::{Rewrite, Window};
pub use engine::{Code, Engine, Folded, Interpreter, Options, Origin, Pc, Registers, Site, Statistics};
#[cfg(feature = "build")]
pub use supergen_codegen::Build;
#[cfg(feature = "testing")]
pub use supergen_macros::tests;
pub use supergen_macros::{bytecode, interpreter};
