//! Running code: linked units, frames, stacks and fibers, and unwinding.

pub(crate) mod backtrace;
pub(crate) mod case_table;
pub(crate) mod env;
pub(crate) mod fiber;
pub(crate) mod frame;
pub(crate) mod iseq;
pub(crate) mod literal;
pub(crate) mod reentry;
pub(crate) mod requests;
pub(crate) mod stack;
pub(crate) mod unwind;
