//! The memory of the heap: blocks by size class, and large objects.

use std::alloc::{Layout, alloc, dealloc, handle_alloc_error};
use std::collections::BTreeMap;
use std::ops::Range;

use hashbrown::HashSet;

use super::block::{BLOCK_SIZE, Block};

/// Up to this many words, a size class is its number of words.
const EXACT_WORDS: usize = 16;
pub(super) const LARGEST_CELL: usize = 4096;
pub(crate) const SIZE_CLASSES: usize = size_class(LARGEST_CELL) + 1;
const BLOCKS_PER_CHUNK: usize = 14;

/// Past the exact sizes there are four classes to each doubling.
#[inline(always)]
pub(super) const fn size_class(bytes: usize) -> usize {
    let words = bytes.div_ceil(8);
    if words <= EXACT_WORDS {
        return if words < 2 { 2 } else { words };
    }
    let doubling = (words - 1).ilog2() as usize;
    EXACT_WORDS + 4 * (doubling - 4) + ((words - 1) >> (doubling - 2)) - 3
}

pub(super) const fn cell_size(class: usize) -> usize {
    match class.checked_sub(EXACT_WORDS + 1) {
        None => class * 8,
        Some(step) => (5 + step % 4) << (5 + step / 4),
    }
}

/// What precedes a large object.
#[repr(C)]
pub(super) struct LargePrefix {
    pub size: usize,
    pub mark: u8,
}

impl LargePrefix {
    pub fn of(object: usize) -> *mut Self {
        (object - size_of::<Self>()) as *mut Self
    }

    fn layout(size: usize) -> Option<Layout> {
        Layout::from_size_align(size.checked_add(size_of::<Self>())?, 8).ok()
    }
}

pub(super) struct Space {
    /// Blocks with room, by size class. The last is the one being allocated from.
    available: [Vec<&'static Block>; SIZE_CLASSES],
    /// Blocks that the allocator has used up since the last collection.
    exhausted: Vec<&'static Block>,
    formatted: HashSet<usize>,
    /// Empty blocks. The last is the likeliest to be in the processor's cache.
    empty: Vec<usize>,
    large: BTreeMap<usize, usize>,
    young_large: Vec<usize>,
}

impl Space {
    pub fn new() -> Self {
        Self {
            available: std::array::from_fn(|_| Vec::new()),
            exhausted: Vec::new(),
            formatted: HashSet::new(),
            empty: Vec::new(),
            large: BTreeMap::new(),
            young_large: Vec::new(),
        }
    }

    pub fn next_run(&mut self, class: usize) -> Range<usize> {
        loop {
            match self.available[class].last().map(|block| block.next_run()) {
                Some(Some(run)) => return run,
                Some(None) => self.exhausted.extend(self.available[class].pop()),
                None => self.add_block(class),
            }
        }
    }

    fn add_block(&mut self, class: usize) {
        let address = self.empty.pop().unwrap_or_else(|| self.add_chunk());
        self.formatted.insert(address);
        // SAFETY: an empty block is ours alone, and chunks are never freed.
        self.available[class].push(unsafe { Block::format(address, class, cell_size(class)) });
    }

    /// Adds a chunk's blocks to the empty ones, but for the first, which it returns.
    fn add_chunk(&mut self) -> usize {
        // From the allocator, so that the memory of dead large objects comes back as blocks.
        let layout =
            Layout::from_size_align(BLOCK_SIZE * BLOCKS_PER_CHUNK, BLOCK_SIZE).expect("a valid layout");
        // SAFETY: the layout is not empty.
        let chunk = unsafe { alloc(layout) } as usize;
        if chunk == 0 {
            handle_alloc_error(layout);
        }
        self.empty.extend((1..BLOCKS_PER_CHUNK).rev().map(|index| chunk + index * BLOCK_SIZE));
        chunk
    }

    pub fn allocate_large(&mut self, size: usize) -> Option<usize> {
        // SAFETY: the layout is not empty.
        let prefix =
            std::ptr::NonNull::new(unsafe { alloc(LargePrefix::layout(size)?) })?.cast::<LargePrefix>();
        // SAFETY: the allocation starts with room for the prefix.
        unsafe { prefix.write(LargePrefix { size, mark: 0 }) };
        let object = prefix.as_ptr() as usize + size_of::<LargePrefix>();
        self.large.insert(object, size);
        self.young_large.push(object);
        Some(object)
    }

    /// The object that `address` points into, if any.
    pub fn object_at(&self, address: usize) -> Option<usize> {
        if self.formatted.contains(&(address & !(BLOCK_SIZE - 1))) {
            // SAFETY: just checked.
            return unsafe { Block::containing(address) }.object_at(address);
        }
        let (&object, &size) = self.large.range(..=address).next_back()?;
        (address < object + size).then_some(object)
    }

    fn blocks(&self) -> impl Iterator<Item = &'static Block> {
        // SAFETY: these are the formatted blocks.
        self.formatted.iter().map(|&address| unsafe { Block::containing(address) })
    }

    pub fn begin_full_collection(&mut self) {
        self.blocks().for_each(|block| block.live.set(0));
    }

    /// Makes the memory of unmarked objects available again.
    pub fn sweep(&mut self, full: bool, epoch: u8) {
        let mut blocks = std::mem::take(&mut self.exhausted);
        let mut large = std::mem::take(&mut self.young_large);
        if full {
            self.available.iter_mut().for_each(Vec::clear);
            blocks = self.blocks().inspect(|block| block.drop_marks_before(epoch)).collect();
            blocks.sort_unstable_by_key(|block| std::cmp::Reverse(block.address()));
            large = self.large.keys().copied().collect();
        } else {
            blocks.extend(self.available.iter_mut().filter_map(Vec::pop));
        }
        for block in blocks {
            block.allocated_to.set(0);
            if block.live.get() == 0 {
                self.formatted.remove(&block.address());
                self.empty.push(block.address());
            } else if block.live.get() * 4 <= block.capacity() * 3 {
                // A fuller block has runs too short to be worth finding at every cycle.
                self.available[block.size_class].push(block);
            }
        }
        for object in large {
            let prefix = LargePrefix::of(object);
            // SAFETY: `object` is a large object, allocated with this layout; unmarked, it is garbage.
            unsafe {
                if (*prefix).mark != epoch {
                    self.large.remove(&object);
                    dealloc(prefix.cast(), LargePrefix::layout((*prefix).size).expect("it was allocated"));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_size_gets_the_smallest_class_that_holds_it() {
        for bytes in 16..=LARGEST_CELL {
            let class = size_class(bytes);
            assert!(
                cell_size(class) >= bytes && cell_size(class - 1) < bytes,
                "{bytes} bytes in class {class}"
            );
        }
    }
}
