//! Generates fast interpreters, with superinstructions, from instruction definitions.
//!
//! A guest describes its instructions in `*.vm.rs` files, and calls `Build` from its build script.
//! [`bytecode!`] then defines its `Insn` enum, which an [`Assembler`] turns into verified [`Bytecode`].

#![warn(missing_docs)]

mod bytecode;
pub mod profile;

pub use bytecode::{
    Assembler, Bytecode, Form, Handler, Instruction, Label, OperandForm, OperandKind, StackEffect,
    VerifyError,
};
#[cfg(feature = "build")]
pub use supergen_codegen::Build;
pub use supergen_macros::{bytecode, interpreter};
