//! What the compiler hands to the runtime: instructions, and the units that hold them. It is all
//! plain data, with no pointer into the Ruby heap.

mod binary;
mod encoding;
mod float_tagging;
mod immediate;
mod listing;
mod operands;
mod passes;
mod symbol;
mod unit;

pub use binary::BinaryError;
pub use encoding::{CharacterBytes, Decoded, Encoding, Form};
pub use float_tagging::{FLOAT_BIAS, HEAP_FLOATS, tag_float, untag_float};
pub use immediate::Immediate;
pub use operands::{Call, CaseId, ChildId, LiteralId, Local, Outer, Throw};
pub use passes::{Pass, Passes};
pub use symbol::{Symbol, sym};
pub use unit::*;

supergen::bytecode!();
