//! The first twelve bytes of a site, which belong to the engine.

use crate::runtime::Handler;

/// Set in `entry` when broken assumptions do not apply to the site.
const SEALED: u16 = 1 << 15;

/// The entry of a site whose arm is not known.
pub(crate) const FRESH: u16 = SEALED - 1;

/// Operands begin where the padding of this struct would, so it is never read or written whole.
#[repr(C)]
struct Fields {
    handler: Handler,
    /// What the site runs once it is past any interception: an arm, a tile after those, or [`FRESH`].
    entry: u16,
    /// Misses left before the engine is asked again.
    countdown: u8,
    /// Runs left before the site reports that it is warm; zero if it is not counting.
    heat: u8,
}

/// A site of loaded code.
#[derive(Clone, Copy)]
pub(crate) struct Header(*mut Fields);

macro_rules! accessors {
    ($($field:ident, $set:ident: $ty:ty;)*) => {$(
        #[inline(always)]
        pub fn $field(self) -> $ty {
            // SAFETY: `Header::at` requires a live site.
            unsafe { (*self.0).$field }
        }

        #[inline(always)]
        pub fn $set(self, value: $ty) {
            // SAFETY: as above, and nothing holds a reference into a site.
            unsafe { (*self.0).$field = value }
        }
    )*};
}

impl Header {
    /// # Safety
    ///
    /// `pc` must be a site of code that stays loaded for as long as the result is used.
    #[inline(always)]
    pub unsafe fn at(pc: *mut u8) -> Self {
        Self(pc.cast())
    }

    accessors! {
        countdown, set_countdown: u8;
        heat, set_heat: u8;
    }

    #[inline(always)]
    fn flagged_entry(self) -> u16 {
        // SAFETY: `Header::at` requires a live site.
        unsafe { (*self.0).entry }
    }

    #[inline(always)]
    pub fn handler(self) -> Handler {
        // SAFETY: `Header::at` requires a live site.
        unsafe { (*self.0).handler }
    }

    #[inline(always)]
    pub fn entry(self) -> u16 {
        self.flagged_entry() & !SEALED
    }

    #[inline(always)]
    pub fn is_sealed(self) -> bool {
        self.flagged_entry() & SEALED != 0
    }

    pub fn install(self, handler: Handler, entry: u16, sealed: bool) {
        // SAFETY: `Header::at` requires a live site, and nothing holds a reference into one.
        unsafe {
            (*self.0).handler = handler;
            (*self.0).entry = if sealed { entry | SEALED } else { entry };
        }
    }
}

/// Counts a miss, and says whether the site is due to be reconsidered.
///
/// # Safety
///
/// `pc` must be a site of loaded code.
#[inline(always)]
pub unsafe fn note_miss(pc: *mut u8) -> bool {
    // SAFETY: the caller vouches for `pc`.
    let header = unsafe { Header::at(pc) };
    header.set_countdown(header.countdown().wrapping_sub(1));
    header.countdown() == 0
}
