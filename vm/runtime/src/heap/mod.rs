//! The heap: allocation and the write barrier.
//!
//! The collector does not move objects, and is generational by sticky marks: an object that survives
//! a collection stays marked, so a minor collection traces only what is new. Allocation bumps a
//! pointer through a run of unmarked cells, and a dead cell is never visited.

mod block;
mod collect;
pub(crate) mod header;
mod space;
mod trace;

use std::cell::{Cell, RefCell};
use std::ptr::NonNull;

use header::{Header, Kind};
pub(crate) use space::SIZE_CLASSES;
use space::{LARGEST_CELL, Space, cell_size, size_class};
pub use trace::Tracer;

use crate::{Value, Vm};

/// The free cells of one size that the allocator is handing out.
#[repr(C)]
pub struct Run {
    pub cursor: Cell<usize>,
    pub limit: Cell<usize>,
    pub size: usize,
}

impl Run {
    pub(crate) fn all() -> [Self; SIZE_CLASSES] {
        std::array::from_fn(|class| Self {
            cursor: Cell::new(0),
            limit: Cell::new(0),
            size: cell_size(class),
        })
    }

    fn unused_cells(&self) -> u64 {
        (self.limit.get() - self.cursor.get()).checked_div(self.size).unwrap_or(0) as u64
    }
}

/// What the heap has done so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct HeapStatistics {
    /// Cells allocated, buffers included.
    pub allocations: u64,
    pub float_boxes: u64,
    pub minor_collections: u64,
    pub full_collections: u64,
    /// Bytes of objects that have survived a collection, and may since have died.
    pub old_bytes: usize,
}

pub(crate) struct Heap {
    space: RefCell<Space>,
    /// Old objects that may point to young ones.
    remembered: RefCell<Vec<Value>>,
    /// Objects that need work when they die; those from `old_finalized` on are young.
    finalized: RefCell<Vec<Value>>,
    old_finalized: usize,
    /// Objects that hold weak references.
    pub weak: RefCell<Vec<Value>>,
    /// Bytes left to allocate before a collection is requested.
    budget: Cell<isize>,
    /// The size of the old generation at which a collection is a full one.
    full_threshold: usize,
    epoch: u8,
    pub stress: bool,
    pub disabled: bool,
    pub statistics: RefCell<HeapStatistics>,
}

impl Heap {
    pub fn new(stress: bool) -> Self {
        Self {
            space: RefCell::new(Space::new()),
            remembered: RefCell::default(),
            finalized: RefCell::default(),
            old_finalized: 0,
            weak: RefCell::default(),
            budget: Cell::new(if stress { 0 } else { collect::SMALLEST_BUDGET as isize }),
            full_threshold: collect::SMALLEST_FULL_THRESHOLD,
            epoch: 1,
            stress,
            disabled: false,
            statistics: RefCell::default(),
        }
    }

    pub fn wants_collection(&self) -> bool {
        self.budget.get() < 0 && !self.disabled
    }
}

/// The memory that a request for `bytes` really gets.
#[inline(always)]
pub(crate) const fn usable_size(bytes: usize) -> usize {
    if bytes <= LARGEST_CELL { cell_size(size_class(bytes)) } else { bytes }
}

impl Vm {
    /// The run that cells of `bytes` come from, which must be a small size.
    #[inline(always)]
    pub(crate) fn run_for(&self, bytes: usize) -> &Run {
        &self.runs[size_class(bytes)]
    }

    /// A cell of at least `bytes`, with only its header written, or `None` if memory has run out.
    #[inline(always)]
    pub(crate) fn try_allocate<T>(&self, bytes: usize, header: Header) -> Option<NonNull<T>> {
        let address = if bytes <= LARGEST_CELL {
            let run = self.run_for(bytes);
            let cell = if run.cursor.get() < run.limit.get() { run.cursor.get() } else { self.refill(run) };
            run.cursor.set(cell + run.size);
            cell
        } else {
            header.set(Header::LARGE);
            self.allocate_large(bytes)?
        };
        // SAFETY: the cell is fresh, aligned, larger than a header and not at address zero.
        unsafe {
            (address as *mut Header).write(header);
            Some(NonNull::new_unchecked(address as *mut T))
        }
    }

    /// As `try_allocate`, for a size that the program does not choose.
    #[inline(always)]
    pub(crate) fn allocate<T>(&self, bytes: usize, header: Header) -> NonNull<T> {
        self.try_allocate(bytes, header).expect("out of memory")
    }

    /// Moves `body` to the heap.
    ///
    /// # Safety
    /// `T` is `repr(C)`, starts with a header, and is the type that the header's kind stands for.
    #[inline(always)]
    pub(crate) unsafe fn allocate_body<T>(&self, body: T) -> Value {
        const { assert!(size_of::<T>() <= LARGEST_CELL && align_of::<T>() <= 8) };
        let cell = self.allocate::<T>(size_of::<T>(), Header::internal(Kind::Buffer));
        // SAFETY: the cell has room for a `T`, which the caller promises is an object.
        let object = unsafe {
            cell.write(body);
            Value::from_pointer(cell.as_ptr())
        };
        if std::mem::needs_drop::<T>() {
            self.finalize_later(object);
        }
        object
    }

    /// A buffer with room for `bytes` after its header.
    #[inline]
    pub(crate) fn try_allocate_buffer(&self, bytes: usize) -> Option<Value> {
        let cell =
            self.try_allocate::<Header>(bytes + size_of::<Header>(), Header::internal(Kind::Buffer))?;
        // SAFETY: a buffer is no more than its header, as far as the collector knows.
        Some(unsafe { Value::from_pointer(cell.as_ptr()) })
    }

    /// Points `run` at new cells, and gives the first.
    #[cold]
    pub(crate) fn refill(&self, run: &Run) -> usize {
        let cells = self.heap.space.borrow_mut().next_run(size_class(run.size));
        self.heap.statistics.borrow_mut().allocations += (cells.len() / run.size) as u64;
        self.account(cells.len());
        run.cursor.set(cells.start);
        run.limit.set(cells.end);
        cells.start
    }

    #[cold]
    fn allocate_large(&self, bytes: usize) -> Option<usize> {
        self.heap.statistics.borrow_mut().allocations += 1;
        self.account(bytes);
        self.heap.space.borrow_mut().allocate_large(bytes)
    }

    /// Counts memory that an object holds outside the heap toward the next collection.
    #[inline]
    pub fn account(&self, bytes: usize) {
        self.heap.budget.set(self.heap.budget.get().saturating_sub_unsigned(bytes));
        if self.heap.wants_collection() {
            self.request_attention();
        }
    }

    /// Has the collector drop `object`'s body and side variables when it dies.
    pub(crate) fn finalize_later(&self, object: Value) {
        if let Some(header) = object.header().filter(|header| !header.has(Header::FINALIZED)) {
            header.set(Header::FINALIZED);
            self.heap.finalized.borrow_mut().push(object);
        }
    }

    /// Follows any change that may have stored a pointer in `object`.
    #[inline(always)]
    pub(crate) fn write_barrier(&self, object: Value) {
        if object.header().is_some_and(|header| header.has(Header::WATCHED)) {
            self.remember(object);
        }
    }

    #[cold]
    pub(crate) fn remember(&self, object: Value) {
        object.header().inspect(|header| header.clear(Header::WATCHED));
        self.heap.remembered.borrow_mut().push(object);
    }

    pub fn heap_statistics(&self) -> HeapStatistics {
        let mut statistics = *self.heap.statistics.borrow();
        statistics.allocations -= self.runs.iter().map(Run::unused_cells).sum::<u64>();
        statistics
    }

    /// The bytes that `object` takes on the heap, with its buffer.
    pub fn size_of(&self, object: Value) -> usize {
        let own = |cell: Value| cell.header().map_or(0, |header| trace::allocated_size(cell, header));
        own(object) + trace::buffer_of(object).map_or(0, own)
    }
}
