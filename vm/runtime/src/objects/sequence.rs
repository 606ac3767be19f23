//! The storage that arrays and strings share: a few items in the object's own cell, more in a
//! buffer. Slices share a buffer until one of them changes, and both ends grow in amortised
//! constant time.

use std::cell::Cell;
use std::ops::Range;

use crate::heap::header::Header;
use crate::heap::usable_size;
use crate::{Result, Tracer, Value, Vm, raise};

/// The most elements in an array, or bytes in a string.
pub const MAX_LENGTH: usize = i32::MAX as usize;
/// The most bytes of items kept in the object's own cell. A longer slice is shared, not copied.
const INLINE_LIMIT: usize = 232;
const FIXED_SIZE: usize = 24;

#[repr(C)]
pub struct Sequence<T> {
    pub header: Header,
    pub length: Cell<u32>,
    /// How many items fit from `items` on.
    pub capacity: Cell<u32>,
    pub items: Cell<*mut T>,
    /// The first word of the inline items, or the buffer once they have spilled.
    pub inline: [Cell<Value>; 1],
}

/// Copies `items` to `target`. Most copies are of a few bytes, for which calling `memcpy` is most of the cost.
///
/// # Safety
/// `target` has room for the items, and does not overlap them.
#[inline(always)]
unsafe fn copy_items<T: Copy>(items: &[T], target: *mut T) {
    let (source, target, size) = (items.as_ptr().cast::<u8>(), target.cast::<u8>(), size_of_val(items));
    // SAFETY: every move is of `width` bytes that end at or before `size`.
    let chunk = |offset: usize, width: usize| unsafe {
        target.add(offset).copy_from_nonoverlapping(source.add(offset), width)
    };
    let both_ends = |width: usize| [0, size - width].into_iter().for_each(|offset| chunk(offset, width));
    match size {
        33.. => chunk(0, size),
        16.. => both_ends(16),
        8.. => both_ends(8),
        4.. => both_ends(4),
        2.. => both_ends(2),
        1 => chunk(0, 1),
        0 => {}
    }
}

impl<T: Copy> Sequence<T> {
    /// Allocates an empty sequence with room for `capacity` items.
    #[inline(always)]
    pub(crate) fn allocate(vm: &Vm, header: Header, capacity: usize) -> Value {
        let wanted = capacity.saturating_mul(size_of::<T>());
        let size = usable_size(FIXED_SIZE + if wanted <= INLINE_LIMIT { wanted.max(8) } else { 8 });
        let cell = vm.allocate::<Self>(size, header).as_ptr();
        // SAFETY: the cell has `size` bytes, and these writes make it a valid empty sequence.
        unsafe {
            (&raw mut (*cell).length).write(Cell::new(0));
            (&raw mut (*cell).capacity).write(Cell::new(((size - FIXED_SIZE) / size_of::<T>()) as u32));
            (&raw mut (*cell).items).write(Cell::new((&raw mut (*cell).inline).cast()));
            if wanted > INLINE_LIMIT {
                (*cell).relocate(vm, 0, capacity).expect("out of memory");
            }
            Value::from_pointer(cell)
        }
    }

    /// Allocates a sequence that holds `items`, with room for `capacity` at least.
    #[inline(always)]
    pub(crate) fn allocate_copy(vm: &Vm, header: Header, items: &[T], capacity: usize) -> Value {
        let object = Self::allocate(vm, header, items.len().max(capacity));
        // SAFETY: the object is a fresh sequence with room for the items.
        unsafe {
            let sequence = &*object.pointer::<Self>();
            copy_items(items, sequence.items.get());
            sequence.length.set(items.len() as u32);
        }
        object
    }

    /// Allocates a sequence that holds `range` of this one.
    #[inline]
    pub(crate) fn allocate_slice(&self, vm: &Vm, header: Header, range: Range<usize>) -> Value {
        let items = &self.as_slice(vm)[range.clone()];
        // Sharing makes this sequence's next change copy it whole, which a small part is not worth.
        let is_worth_it = items.len() >= self.len() / 8 || self.header.has(Header::SHARED | Header::FROZEN);
        let Some(buffer) = self.buffer().filter(|_| size_of_val(items) > INLINE_LIMIT && is_worth_it) else {
            return Self::allocate_copy(vm, header, items, 0);
        };
        let object = Self::allocate(vm, header, 0);
        // SAFETY: the object is a fresh sequence.
        unsafe { &*object.pointer::<Self>() }.share(vm, self, buffer, range);
        object
    }

    /// Makes this sequence `range` of `other`, whose `buffer` the two share until one changes.
    #[inline]
    pub(crate) fn share(&self, vm: &Vm, other: &Self, buffer: Value, range: Range<usize>) {
        let items = &other.as_slice(vm)[range];
        self.adopt(vm, buffer, items.as_ptr().cast_mut(), items.len());
        self.length.set(items.len() as u32);
        self.header.set(Header::SHARED);
        other.header.set(Header::SHARED);
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.length.get() as usize
    }

    #[inline(always)]
    pub(crate) fn as_slice<'vm>(&self, _vm: &'vm Vm) -> &'vm [T] {
        // SAFETY: the items are initialised, and changing or freeing them takes `&mut Vm`.
        unsafe { std::slice::from_raw_parts(self.items.get(), self.len()) }
    }

    #[inline(always)]
    pub(crate) fn as_mut_slice<'vm>(&self, vm: &'vm mut Vm) -> &'vm mut [T] {
        self.reserve(vm, 0);
        // SAFETY: the items are initialised and no longer shared, and `&mut Vm` excludes other borrows.
        unsafe { std::slice::from_raw_parts_mut(self.items.get(), self.len()) }
    }

    #[inline(always)]
    pub(crate) fn buffer(&self) -> Option<Value> {
        self.header.has(Header::SPILLED).then(|| self.inline[0].get())
    }

    #[inline(always)]
    pub(crate) fn mark_buffer(&self, tracer: &mut Tracer) {
        self.buffer().map(|buffer| tracer.set_mark(buffer));
    }

    #[inline(always)]
    pub(crate) fn has_room(&self, additional: usize) -> bool {
        additional <= self.capacity.get() as usize - self.len() && !self.header.has(Header::SHARED)
    }

    /// Makes the items writable, with room for `additional` more.
    #[inline(always)]
    pub(crate) fn reserve(&self, vm: &Vm, additional: usize) {
        if !self.has_room(additional) {
            self.grow(vm, additional).expect("out of memory");
        }
    }

    /// As `reserve`, for a size that the program chose. `what` names the kind of object.
    #[inline(always)]
    pub(crate) fn try_reserve(&self, vm: &Vm, additional: usize, what: &str) -> Result<()> {
        if self.has_room(additional) || self.grow(vm, additional).is_some() {
            Ok(())
        } else if additional > MAX_LENGTH - self.len() {
            raise!(vm, ARGUMENT_ERROR, "{what} size too big")
        } else {
            raise!(vm, NO_MEMORY_ERROR, "failed to allocate memory")
        }
    }

    #[inline(never)]
    fn grow(&self, vm: &Vm, additional: usize) -> Option<()> {
        let needed = self.len().checked_add(additional)?;
        let headroom = match self.len() {
            _ if additional == 0 => 0,
            length if length * size_of::<T>() < 1 << 16 => length + 32 / size_of::<T>(),
            length => length / 2,
        };
        self.relocate(vm, 0, needed.max((self.len() + headroom).min(MAX_LENGTH)))
    }

    /// Moves the items to a new buffer, `front` places in, with room for `capacity` from there.
    fn relocate(&self, vm: &Vm, front: usize, capacity: usize) -> Option<()> {
        if capacity > MAX_LENGTH {
            return None;
        }
        let bytes =
            usable_size(size_of::<Header>() + (front + capacity) * size_of::<T>()) - size_of::<Header>();
        let buffer = vm.try_allocate_buffer(bytes)?;
        // SAFETY: the buffer has room for `front + capacity` items, and `capacity` covers the length.
        let items = unsafe {
            let items = buffer.pointer::<Header>().add(1).cast::<T>().add(front);
            items.copy_from_nonoverlapping(self.items.get(), self.len());
            items
        };
        self.adopt(vm, buffer, items, bytes / size_of::<T>() - front);
        self.header.clear(Header::SHARED);
        Some(())
    }

    fn adopt(&self, vm: &Vm, buffer: Value, items: *mut T, capacity: usize) {
        self.inline[0].set(buffer);
        self.items.set(items);
        self.capacity.set(capacity as u32);
        self.header.set(Header::SPILLED);
        // SAFETY: a sequence exists only as a heap cell.
        vm.write_barrier(unsafe { Value::from_pointer(self) });
    }

    /// Appends, to a sequence that nothing borrows.
    #[inline(always)]
    pub(crate) fn push(&self, vm: &Vm, item: T) {
        self.reserve(vm, 1);
        // SAFETY: there is room for one more.
        unsafe { self.items.get().add(self.len()).write(item) };
        self.length.update(|length| length + 1);
    }

    #[inline(always)]
    pub(crate) fn extend(&self, vm: &mut Vm, items: &[T]) {
        self.reserve(vm, items.len());
        // SAFETY: there is room, and `items` cannot lie in it.
        unsafe { copy_items(items, self.items.get().add(self.len())) };
        self.length.update(|length| length + items.len() as u32);
    }

    /// Appends `range` of `other`, which may be this sequence.
    #[inline(always)]
    pub(crate) fn extend_from(&self, vm: &mut Vm, other: &Self, range: Range<usize>) {
        self.reserve(vm, range.len());
        let items = std::ptr::from_ref(&other.as_slice(vm)[range]);
        // SAFETY: with the room reserved, appending moves nothing and writes only past the items.
        self.extend(vm, unsafe { &*items });
    }

    #[inline]
    pub(crate) fn resize(&self, vm: &mut Vm, length: usize, filler: T) {
        if let Some(added) = length.checked_sub(self.len()) {
            self.reserve(vm, added);
            // SAFETY: there is room for `length` items.
            (self.len()..length).for_each(|index| unsafe { self.items.get().add(index).write(filler) });
        }
        self.length.set(length as u32);
    }

    #[inline(always)]
    pub(crate) fn truncate(&self, length: usize) {
        self.length.set(self.len().min(length) as u32);
    }

    /// Drops up to `count` items from the front, in constant time.
    #[inline]
    pub(crate) fn drop_front(&self, count: usize) {
        let count = count.min(self.len());
        self.items.update(|items| items.wrapping_add(count));
        self.length.update(|length| length - count as u32);
        self.capacity.update(|capacity| capacity - count as u32);
    }

    /// Replaces `range` with `items`.
    pub(crate) fn splice(&self, vm: &mut Vm, range: Range<usize>, items: &[T]) {
        assert!(range.start <= range.end && range.end <= self.len());
        let (tail, added) = (self.len() - range.end, items.len().saturating_sub(range.len()));
        if range.start == 0 && tail > 8 {
            self.extend_front(vm, added);
            self.drop_front(range.len().saturating_sub(items.len()));
        } else {
            self.reserve(vm, added);
            let first = self.items.get();
            // SAFETY: there is room for the new length.
            unsafe { first.add(range.start + items.len()).copy_from(first.add(range.end), tail) };
            self.length.set((range.start + items.len() + tail) as u32);
        }
        if !items.is_empty() {
            self.reserve(vm, 0);
            // SAFETY: the gap is within the length, and `&mut Vm` keeps `items` from lying in it.
            unsafe {
                self.items.get().add(range.start).copy_from_nonoverlapping(items.as_ptr(), items.len())
            };
        }
    }

    /// Adds `count` uninitialised items at the front.
    fn extend_front(&self, vm: &Vm, count: usize) {
        let start = self.buffer().map_or(self.inline.as_ptr() as usize, |buffer| buffer.bits() as usize + 8);
        let room = (self.items.get() as usize - start) / size_of::<T>();
        if count > room || count > 0 && self.header.has(Header::SHARED) {
            self.relocate(vm, count + self.len() / 2, self.len() + self.len() / 4).expect("out of memory");
        }
        self.items.update(|items| items.wrapping_sub(count));
        self.length.update(|length| length + count as u32);
        self.capacity.update(|capacity| capacity + count as u32);
    }
}
