//! Requests for the VM's attention: a collection, or a signal. Making one zeroes the stack limit, so
//! the next call or loop iteration takes its slow path, and a running program pays for no other test.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use crate::{Result, Vm, symbol};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Asks the VM to call the core object's `handle_interrupt` soon.
#[derive(Clone, Copy)]
pub struct Interrupter(&'static AtomicUsize);

impl Interrupter {
    /// May be called from a signal handler or another thread.
    pub fn interrupt(self) {
        INTERRUPTED.store(true, Ordering::SeqCst);
        self.0.store(0, Ordering::SeqCst);
    }
}

impl Vm {
    pub fn interrupter(&self) -> Interrupter {
        // SAFETY: a VM is never moved or dropped.
        Interrupter(unsafe { &*std::ptr::from_ref(&self.limit) })
    }

    pub(crate) fn request_attention(&self) {
        self.limit.store(0, Ordering::Relaxed);
    }

    /// Serves any request. A built-in method that loops for long without making calls uses it.
    #[inline(always)]
    pub fn poll(&mut self) -> Result<()> {
        if self.limit.load(Ordering::Relaxed) == 0 { self.serve_requests() } else { Ok(()) }
    }

    #[cold]
    fn serve_requests(&mut self) -> Result<()> {
        self.limit.store(self.bounds.limit, Ordering::SeqCst);
        if self.heap.wants_collection() {
            self.collect_as_needed();
        }
        if INTERRUPTED.swap(false, Ordering::SeqCst) {
            self.call(self.core, symbol!("handle_interrupt"), &[])?;
        }
        Ok(())
    }
}
