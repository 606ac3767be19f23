//! How compiled code is called, and what it shares with the code that calls it.
//!
//! Compiled code works on the VM's own stack, and whenever it calls, that stack holds everything.
//! So a compiled frame on the native stack may always be dropped: if a callee comes back with
//! anything but a plain return, its caller returns the same, and the interpreter carries on.

use std::cell::Cell;

/// A compiled region. Its result is an address to return to, [`RESUME`], or a tagged side exit.
pub(crate) type Compiled =
    unsafe extern "C" fn(sp: *mut u8, fp: *mut u8, vm: *mut u8, native_limit: usize) -> usize;

/// The engine's registers say where to carry on.
pub(crate) const RESUME: u64 = 1;
/// Added to the address of a [`SideExit`](crate::exits::SideExit). The engine's `sp` and `fp` then
/// hold the values that the region was entered with.
pub(crate) const EXIT_TAG: u64 = 2;

/// An entry of the direct-mapped table that finds compiled code for a call whose target varies.
#[derive(Default)]
#[repr(C)]
pub(crate) struct CallTarget {
    pub pc: Cell<usize>,
    pub code: Cell<usize>,
}

impl CallTarget {
    pub const COUNT: usize = 1 << 14;
    /// Masks a `pc` to its entry's offset in the table.
    pub const OFFSET_MASK: usize = (Self::COUNT - 1) * size_of::<Self>();
}
