//! What generated code calls and fills in. A guest has no use for it.

mod cold_call;
mod tables;

pub use cold_call::call_cold;
pub use tables::{ArmEntry, Constraint, Handler, InstructionEntry, Probe, Tables, TileEntry};

pub use crate::engine::{Services, note_miss, services};

/// Adds a number of bytes to an address.
#[inline(always)]
pub fn at(base: *mut u8, offset: isize) -> *mut u8 {
    base.wrapping_offset(offset)
}

/// Emits nothing, and is opaque to the optimizer. A loop that holds it is not unrolled or vectorised:
/// loops in handlers mostly run a few times. A branch that holds it does not become a conditional
/// move, which would leave the guess to the indirect jump after it.
#[inline(always)]
pub fn barrier() {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    // SAFETY: there are no instructions.
    unsafe {
        std::arch::asm!("", options(nostack, preserves_flags));
    }
}

/// The size of the field that a function selects.
pub const fn field_size<Owner, Field>(_select: fn(&Owner) -> &Field) -> usize {
    size_of::<Field>()
}

/// Whether a site is aligned well enough to hold this cache.
pub const fn fits_in_site<Cache: Copy>() -> bool {
    align_of::<Cache>() <= align_of::<u64>()
}
