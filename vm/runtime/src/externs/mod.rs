//! Everything that the instruction definitions name: layouts, constants and external functions.
//!
//! Only generated code calls these, with the registers saved as their declared effects require, and
//! with pointers into the stack or the code that are valid for the call.

#![expect(clippy::not_unsafe_ptr_arg_deref, reason = "only generated code calls these")]

mod call_sites;
mod calls;
mod collections;
mod control;
mod intrinsics;
mod variables;

pub use call_sites::*;
pub use calls::*;
pub use collections::*;
pub use control::*;
pub use intrinsics::*;
pub use superrb_bytecode::{
    Assumption, Call, CaseId, ChildId, HEAP_FLOATS, Immediate, Insn, LiteralId, Local, Outer, Symbol, Throw,
    sym,
};
pub use variables::*;

pub use crate::calls::table::CallEntry;
pub use crate::execution::env::EnvBody;
pub use crate::execution::frame::Frame;
pub use crate::execution::iseq::IseqBody;
pub use crate::heap::Run;
pub use crate::heap::header::{Header, Kind};
pub use crate::modules::ModuleBody;
pub use crate::modules::class_id::ClassTraits;
pub use crate::objects::array::ArrayBody;
pub use crate::objects::number::HeapFloat;
pub use crate::objects::proc::ProcBody;
pub use crate::objects::range::RangeBody;
pub use crate::objects::string::StringBody;
pub use crate::objects::variables::ObjectBody;
pub use crate::{ClassId, MAX_LENGTH, Validity, Value, Vm};

/// An instance variable in a plain object's own cell.
pub type Slot = Value;

/// The copy of a site's cache that a refill is given.
fn cache_of<'a, T>(cache: *mut T) -> &'a mut T {
    // SAFETY: generated code passes a pointer to a copy of its own, for the length of the refill.
    unsafe { &mut *cache }
}

/// The operands that an instruction passes as a group.
fn operands<'a>(first: *mut Value, count: u16) -> &'a [Value] {
    // SAFETY: they are on the operand stack until the instruction ends.
    unsafe { std::slice::from_raw_parts(first, count.into()) }
}
