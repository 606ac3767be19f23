//! What generated code calls and fills in. A guest has no use for it.

mod cold_call;
mod tables;

use std::sync::atomic::{Ordering, compiler_fence};

pub use cold_call::call_cold;
pub use tables::{ArmEntry, Constraint, Handler, InstructionEntry, Probe, Tables, TileEntry};

pub use crate::engine::{Services, note_miss, services};

/// Adds a number of bytes to an address.
#[inline(always)]
pub fn at(base: *mut u8, offset: isize) -> *mut u8 {
    base.wrapping_offset(offset)
}

/// Stops a loop from being vectorised or turned into a library call. Loops in handlers mostly run a
/// few times, and either would make every handler around them larger and slower.
#[inline(always)]
pub fn keep_rolled() {
    compiler_fence(Ordering::SeqCst);
}

/// The size of the field that a function selects.
pub const fn field_size<Owner, Field>(_select: fn(&Owner) -> &Field) -> usize {
    size_of::<Field>()
}

/// Whether a site is aligned well enough to hold this cache.
pub const fn fits_in_site<Cache: Copy>() -> bool {
    align_of::<Cache>() <= align_of::<u64>()
}
