//! The door through which a just-in-time compiler, such as `supergen-jit`, works with an engine.
//!
//! While one is attached, each routine's entries and each loop's first site are *gates*, and no
//! superinstruction runs through them. A closed gate is only sampled; an open one asks the compiler
//! every time before it runs.

use crate::Registers;
pub use crate::engine::{Gate, Inspector, RoutineFacts, SiteArm, SiteFacts};
use crate::runtime::Handler;

/// What an engine tells a compiler. Addresses are those of sites.
pub trait Compiler {
    /// One in about this many passes through closed gates is reported.
    fn sampling_period(&self) -> u32;

    /// Control is passing through the closed gate at `pc`.
    fn sampled(&self, inspector: Inspector, pc: usize, vm: *mut u8);

    /// Control has reached an open gate. If this runs compiled code it says so, having left the engine's
    /// registers where the interpreter is to go on.
    ///
    /// # Safety
    ///
    /// The arguments must be those with which the gate's handler was called.
    unsafe fn arrive(&self, inspector: Inspector, at: Registers, vm: *mut u8) -> bool;

    /// Something that the routine with this first site relied on is no longer true; or with `None`,
    /// something that any routine may have relied on.
    fn code_changed(&self, inspector: Inspector, routine_start: Option<usize>);

    /// The routine with this first site is being dropped.
    fn unloaded(&self, inspector: Inspector, routine_start: usize);
}

/// The definitions' text, and what rustc made of each thing that they name, in their order.
#[derive(Debug)]
pub struct Bindings {
    /// The text of each file.
    pub sources: &'static [&'static str],
    /// The bits of each `extern const`.
    pub constants: &'static [u64],
    /// The layout of each `struct`.
    pub structs: &'static [Layout],
    /// For each `extern fn`, a C function of the VM and its arguments, as words, that gives [`Returned`].
    pub externs: &'static [Handler],
    /// Where the engine's registers lie in the VM.
    pub registers: usize,
}

/// Where a struct's declared fields lie.
#[derive(Debug)]
pub struct Layout {
    /// The size of the whole struct.
    pub size: usize,
    /// The offset of each declared field.
    pub offsets: &'static [usize],
}

/// What an extern gives compiled code, in two registers.
#[repr(C)]
pub struct Returned {
    /// The bits of its result.
    pub value: u64,
    /// Nonzero if it raised, in which case the VM has already unwound.
    pub raised: u64,
}
