//! Blocks: aligned pieces of memory, each holding cells of one size and their marks.

use std::cell::Cell;
use std::ops::Range;

pub(super) const BLOCK_SIZE: usize = 32 << 10;
/// No cell is smaller, so each has a mark byte of its own.
const GRANULE: usize = 16;

/// The start of a block. A cell's mark is zero until it survives a collection; it then holds the
/// epoch of the last full collection, and so stays marked through the minor ones.
#[repr(C)]
pub(super) struct Block {
    marks: [Cell<u8>; BLOCK_SIZE / GRANULE],
    pub cell_size: usize,
    pub size_class: usize,
    /// How many cells are marked.
    pub live: Cell<usize>,
    /// Unmarked cells below this address were allocated since the last collection.
    pub allocated_to: Cell<usize>,
}

impl Block {
    /// # Safety
    /// `address` is an aligned block of memory that nothing else uses and that is never freed.
    pub unsafe fn format(address: usize, size_class: usize, cell_size: usize) -> &'static Self {
        let block = address as *mut Self;
        // SAFETY: the caller's promise.
        unsafe {
            block.write_bytes(0, 1);
            (*block).cell_size = cell_size;
            (*block).size_class = size_class;
            &*block
        }
    }

    /// # Safety
    /// `address` lies in a formatted block.
    #[inline(always)]
    pub unsafe fn containing(address: usize) -> &'static Self {
        // SAFETY: the caller's promise.
        unsafe { &*((address & !(BLOCK_SIZE - 1)) as *const Self) }
    }

    pub fn address(&self) -> usize {
        self as *const Self as usize
    }

    pub fn capacity(&self) -> usize {
        (BLOCK_SIZE - size_of::<Self>()) / self.cell_size
    }

    fn cells(&self) -> Range<usize> {
        let first = self.address() + size_of::<Self>();
        first..first + self.capacity() * self.cell_size
    }

    #[inline(always)]
    pub fn mark(&self, cell: usize) -> &Cell<u8> {
        &self.marks[cell % BLOCK_SIZE / GRANULE]
    }

    /// The next stretch of free cells that the allocator has not yet been given.
    pub fn next_run(&self) -> Option<Range<usize>> {
        let cells = self.cells();
        let mut start = self.allocated_to.get().max(cells.start);
        let mut end = cells.end;
        if self.live.get() != 0 {
            while start < cells.end && self.mark(start).get() != 0 {
                start += self.cell_size;
            }
            end = start;
            while end < cells.end && self.mark(end).get() == 0 {
                end += self.cell_size;
            }
        }
        self.allocated_to.set(end);
        (start < end).then_some(start..end)
    }

    /// The object that `address` points into, if that cell holds one.
    pub fn object_at(&self, address: usize) -> Option<usize> {
        let cells = self.cells();
        let cell = address - address.checked_sub(cells.start)? % self.cell_size;
        (cell < cells.end && (self.mark(cell).get() != 0 || cell < self.allocated_to.get())).then_some(cell)
    }

    /// Frees the cells that a full collection did not reach.
    pub fn drop_marks_before(&self, epoch: u8) {
        for mark in &self.marks {
            mark.set(if mark.get() == epoch { epoch } else { 0 });
        }
    }
}
