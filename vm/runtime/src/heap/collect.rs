//! A collection from start to end, and the policy for when the next is due.

use super::block::Block;
use super::trace::{Tracer, finalize};
use crate::Vm;
use crate::execution::stack::with_registers_spilled;
use crate::objects::native::AnyNative;

pub(super) const SMALLEST_BUDGET: usize = 1 << 20;
const LARGEST_BUDGET: usize = 64 << 20;
pub(super) const SMALLEST_FULL_THRESHOLD: usize = 2 << 20;
/// Under stress, one collection in this many is a full one.
const STRESS_FULL_PERIOD: u64 = 64;
/// Under stress, a collection that scans more words than this delays the next, so that deep
/// recursion does not take quadratic time.
const STRESS_SCAN_LIMIT: usize = 8 << 10;

impl Vm {
    /// Frees every unreachable object.
    pub fn collect_garbage(&mut self) {
        with_registers_spilled(|native_top| self.collect(true, native_top));
    }

    /// Turns automatic collection off or on, and says whether it was off.
    pub fn disable_collection(&mut self, disabled: bool) -> bool {
        std::mem::replace(&mut self.heap.disabled, disabled)
    }

    pub(crate) fn collect_as_needed(&mut self) {
        let done = *self.heap.statistics.borrow();
        let count = done.minor_collections + done.full_collections;
        let full = done.old_bytes > self.heap.full_threshold
            || self.heap.stress && count.is_multiple_of(STRESS_FULL_PERIOD);
        with_registers_spilled(|native_top| self.collect(full, native_top));
    }

    #[inline(never)]
    fn collect(&mut self, full: bool, native_top: usize) {
        self.give_up_runs();
        let mut remembered = self.heap.remembered.take();
        if full {
            remembered.clear();
            self.heap.epoch = 3 - self.heap.epoch;
            self.heap.old_finalized = 0;
            self.heap.space.get_mut().begin_full_collection();
        }

        let mut tracer = Tracer::new(self, remembered);
        self.mark_roots(&mut tracer, native_top);
        tracer.finish();
        self.forget_dead(&tracer);
        let (marked_bytes, scanned_words) = (tracer.marked_bytes, tracer.scanned_words);

        let heap = &mut self.heap;
        heap.old_finalized = heap.finalized.get_mut().len();
        heap.space.get_mut().sweep(full, heap.epoch);
        let statistics = heap.statistics.get_mut();
        let budget = if full {
            statistics.full_collections += 1;
            statistics.old_bytes = marked_bytes;
            heap.full_threshold = (marked_bytes + marked_bytes / 2).max(SMALLEST_FULL_THRESHOLD);
            marked_bytes / 8
        } else {
            statistics.minor_collections += 1;
            statistics.old_bytes += marked_bytes;
            // The more a collection had to do, the longer the next one waits; but the young
            // generation stays in proportion to the old.
            (4 * marked_bytes + 16 * scanned_words).min(statistics.old_bytes / 4 + 8 * scanned_words)
        };
        heap.budget.set(match heap.stress {
            true if full => 0,
            true => scanned_words.saturating_sub(STRESS_SCAN_LIMIT) as isize,
            false => budget.clamp(SMALLEST_BUDGET, LARGEST_BUDGET) as isize,
        });
        self.reuse_class_ids();
    }

    /// Returns the cells that the allocator was given and has not used.
    fn give_up_runs(&mut self) {
        for run in self.runs.iter().filter(|run| run.limit.get() != 0) {
            self.heap.statistics.get_mut().allocations -= run.unused_cells();
            // SAFETY: a run lies in a block.
            unsafe { Block::containing(run.limit.get() - 1) }.allocated_to.set(run.cursor.get());
            run.cursor.set(0);
            run.limit.set(0);
        }
    }

    fn forget_dead(&self, tracer: &Tracer) {
        self.heap.weak.borrow_mut().retain(|&holder| {
            let alive = holder.cast::<AnyNative>().filter(|_| tracer.is_alive(holder));
            // SAFETY: a collection has the VM to itself, so no borrow of the data is live.
            alive.inspect(|holder| unsafe { holder.body().data_mut() }.forget_dead(tracer)).is_some()
        });
        let mut finalized = self.heap.finalized.borrow_mut();
        for dead in finalized.extract_if(self.heap.old_finalized.., |object| !tracer.is_alive(*object)) {
            // SAFETY: it is dead, the sweep comes later, and it was listed once.
            unsafe { finalize(self, dead) };
        }
    }
}
