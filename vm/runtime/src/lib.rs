//! The Ruby runtime: values, the collector, classes, frames and calls.
//!
//! # Rooting
//!
//! Allocating takes `&Vm` and never collects. A collection happens only where Ruby code may run, and
//! everything that may run Ruby code takes `&mut Vm`. A borrow of an object's contents is tied to
//! `&Vm`, so the compiler refuses to let it live across a call.
//!
//! A [`Value`] in a Rust local is found by scanning the native stack. One on the Rust heap is not:
//! gather values in an [`Array`], never in a `Vec` that is held across a call.

mod calls;
mod convert;
mod error;
mod execution;
pub mod externs;
mod globals;
mod heap;
mod modules;
mod objects;
mod value;
mod vm;

pub use calls::builtin::{
    Builtin, Builtins, Invocation, Keywords, OrNil, Parameter, Rest, Returned, Unfrozen,
};
pub use calls::{Arguments, Block};
pub use convert::{FromValue, IntoValue};
pub use error::{Error, Result};
pub use execution::backtrace::Location;
pub use execution::fiber::Fiber;
pub use execution::frame::{FrameRef, ScopeVisibility};
pub use execution::iseq::Iseq;
pub use execution::requests::Interrupter;
pub use execution::unwind::Exit;
pub use globals::{GlobalGetter, GlobalSetter};
pub use heap::{HeapStatistics, Tracer};
pub use modules::class_id::ClassId;
pub use modules::constants::Constant;
pub use modules::method::{Definition, LibraryMethod, Method, Visibility};
pub use modules::{Allocator, Module, ModuleKind};
pub use objects::array::Array;
pub use objects::hash::Hash;
pub use objects::native::{Native, NativeData};
pub use objects::number::BigInt;
pub use objects::proc::{Definee, Proc};
pub use objects::range::Range;
pub use objects::sequence::MAX_LENGTH;
pub use objects::string::{Str, Validity};
pub use superrb_bytecode::{ChildId, Encoding, Symbol, Unit, UnitKind, sym, symbol};
pub use value::{Handle, Unpacked, Value};
pub use vm::{Vm, VmOptions};

/// An insertion-ordered map with the runtime's hasher.
pub type OrderedMap<K, V> = indexmap::IndexMap<K, V, foldhash::fast::FixedState>;
