//! A boxed slice whose address and length the instruction definitions can read.

use std::cell::Cell;
use std::ptr::{self, NonNull};

/// Owns `length` items at `items`. No reference to them is lent out, so a shared table can be resized.
pub struct Table<T: Copy> {
    pub items: Cell<*mut T>,
    pub length: Cell<usize>,
}

impl<T: Copy> Table<T> {
    pub fn len(&self) -> usize {
        self.length.get()
    }

    pub fn get(&self, index: usize) -> T {
        assert!(index < self.len());
        // SAFETY: the index is in bounds, and every item is initialised.
        unsafe { self.items.get().add(index).read() }
    }

    pub fn set(&self, index: usize, item: T) {
        assert!(index < self.len());
        // SAFETY: the index is in bounds, and nothing borrows the items.
        unsafe { self.items.get().add(index).write(item) }
    }

    pub fn iter(&self) -> impl Iterator<Item = T> {
        (0..self.len()).map(|index| self.get(index))
    }

    pub fn resize(&self, length: usize, filler: T) {
        if length != self.len() {
            let mut items = self.take();
            items.resize(length, filler);
            self.items.set(Box::into_raw(items.into_boxed_slice()).cast());
            self.length.set(length);
        }
    }

    fn take(&self) -> Vec<T> {
        let items = self.items.replace(NonNull::dangling().as_ptr());
        // SAFETY: these are the parts of a box, or of an empty slice, and the table has given them up.
        unsafe { Box::from_raw(ptr::slice_from_raw_parts_mut(items, self.length.take())) }.into_vec()
    }

    pub fn filled(length: usize, filler: T) -> Self {
        let table = Self::default();
        table.resize(length, filler);
        table
    }
}

impl<T: Copy> Default for Table<T> {
    fn default() -> Self {
        Table { items: Cell::new(NonNull::dangling().as_ptr()), length: Cell::new(0) }
    }
}

impl<T: Copy> Drop for Table<T> {
    fn drop(&mut self) {
        self.take();
    }
}
