//! Side exits. Compiled code stores only the bits that it has computed; a table says the rest, so
//! leaving costs little code however many frames were inlined.

use std::cell::Cell;
use std::time::Instant;

use supergen_codegen::ir::ReprId;

use crate::ssa::{Location, Root};

/// Why compiled code leaves, which says how to compile it next time if it keeps doing so.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Reason {
    /// A guard of the site failed. The site's arm and cache had this fingerprint.
    Guard(u64),
    /// The site had never run.
    Unreached,
    /// The VM wants attention.
    Request,
    /// A call moved the frames of these inlined call sites to the heap.
    Captured(Vec<usize>),
    /// A copy of an unboxed value needed a box with an identity.
    Identity,
    /// The region ends here.
    Boundary,
}

/// What a stack cell must come to hold.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Fix {
    Constant(u64),
    Address(Location),
    /// The box for the payload that compiled code left in it, or for this constant one.
    Box(ReprId, Option<u64>),
    /// The same as a cell that is fixed before it.
    Copy(Location),
}

pub(crate) struct SideExit {
    /// The address of the region that it leaves.
    pub region: usize,
    pub pc: usize,
    pub sp: Location,
    pub fp: Location,
    pub fixes: Vec<(Location, Fix)>,
    pub reason: Reason,
    pub taken: Cell<u32>,
    /// When the current batch of departures began.
    pub since: Cell<Option<Instant>>,
}

impl SideExit {
    /// Completes the stack, and gives the interpreter's `sp` and `fp`.
    ///
    /// # Safety
    /// Compiled code has just taken this exit, having been entered with `sp` and `fp`.
    pub unsafe fn rebuild(
        &self,
        sp: *mut u8,
        fp: *mut u8,
        mut make_box: impl FnMut(ReprId, u64) -> u64,
    ) -> (*mut u8, *mut u8) {
        let address =
            |at: Location| if at.root == Root::Sp { sp } else { fp }.wrapping_offset(at.offset as isize);
        for &(cell, fix) in &self.fixes {
            let cell = address(cell).cast::<u64>();
            // SAFETY: these cells are in the frames that the region was running.
            unsafe {
                *cell = match fix {
                    Fix::Constant(bits) => bits,
                    Fix::Address(at) => address(at) as u64,
                    Fix::Box(repr, payload) => make_box(repr, payload.unwrap_or(*cell)),
                    Fix::Copy(source) => *address(source).cast::<u64>(),
                };
            }
        }
        (address(self.sp), address(self.fp))
    }
}

impl std::fmt::Display for Reason {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Guard(_) => "a guard fails",
            Self::Unreached => "it had never run",
            Self::Request => "the VM wants attention",
            Self::Captured(_) => "a call captures an inlined frame",
            Self::Identity => "a shared value needs its box",
            Self::Boundary => "the region ends",
        })
    }
}
