//! The generator behind supergen.

pub mod pattern;
pub mod set;
