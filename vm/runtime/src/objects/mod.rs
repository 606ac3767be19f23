//! The kinds of object whose layout the runtime knows.

pub(crate) mod array;
pub(crate) mod hash;
mod interning;
pub(crate) mod native;
pub(crate) mod number;
pub(crate) mod proc;
pub(crate) mod range;
pub(crate) mod sequence;
pub(crate) mod shape;
pub(crate) mod string;
pub(crate) mod variables;
