//! Marking: what each kind of cell refers to, and what it must release when it dies.

use std::ops::Range;

use super::block::Block;
use super::header::{Header, Kind};
use super::space::LargePrefix;
use crate::execution::env::EnvBody;
use crate::execution::iseq::IseqBody;
use crate::execution::unwind::JumpBody;
use crate::modules::ModuleBody;
use crate::modules::method::MethodBody;
use crate::objects::array::ArrayBody;
use crate::objects::hash::HashBody;
use crate::objects::native::NativeBody;
use crate::objects::number::BigIntBody;
use crate::objects::proc::ProcBody;
use crate::objects::range::RangeBody;
use crate::objects::string::StringBody;
use crate::{Array, Hash, Str, Value, Vm};

/// Marks the objects that a collection must keep.
pub struct Tracer<'vm> {
    vm: &'vm Vm,
    epoch: u8,
    /// Marked objects whose references are not yet marked.
    pending: Vec<Value>,
    pub(super) marked_bytes: usize,
    /// How many words were looked at, in old objects and stacks too.
    pub(super) scanned_words: usize,
}

impl<'vm> Tracer<'vm> {
    pub(super) fn new(vm: &'vm Vm, remembered: Vec<Value>) -> Self {
        Self { vm, epoch: vm.heap.epoch, pending: remembered, marked_bytes: 0, scanned_words: 0 }
    }

    /// Keeps `value` alive.
    #[inline]
    pub fn mark(&mut self, value: impl Into<Value>) {
        let value = value.into();
        if self.set_mark(value) {
            self.pending.push(value);
        }
    }

    pub fn mark_all<T: Into<Value>>(&mut self, values: impl IntoIterator<Item = T>) {
        for value in values {
            self.scanned_words += 1;
            self.mark(value);
        }
    }

    /// Whether `value` survives. Meaningful once marking is over.
    pub fn is_alive(&self, value: Value) -> bool {
        // SAFETY: no cell is reused before the sweep, so a dead object's header and mark still stand.
        value.header().is_none_or(|header| unsafe { *mark_of(value, header) } == self.epoch)
    }

    /// Counts memory that the object being traced holds outside the heap.
    pub fn count_external(&mut self, bytes: usize) {
        self.marked_bytes += bytes;
    }

    /// Marks `value` without visiting what it refers to, and says whether the mark is new.
    #[inline(always)]
    pub(crate) fn set_mark(&mut self, value: Value) -> bool {
        let Some(header) = value.header() else { return false };
        // SAFETY: `value` is a live object; it is in a block unless it is large.
        unsafe {
            let mark = mark_of(value, header);
            if *mark == self.epoch {
                return false;
            }
            *mark = self.epoch;
            if !header.has(Header::LARGE) {
                Block::containing(value.bits() as usize).live.update(|live| live + 1);
            }
        }
        self.marked_bytes += allocated_size(value, header);
        true
    }

    /// Keeps alive every object that a word of `memory` may point into.
    ///
    /// # Safety
    /// `memory` is readable and aligned.
    pub(crate) unsafe fn mark_conservatively(&mut self, memory: Range<usize>) {
        let space = self.vm.heap.space.borrow();
        self.scanned_words += memory.len() / 2;
        for address in memory.step_by(8) {
            // SAFETY: the caller's promise. The read is volatile since the word may be uninitialised.
            let word = unsafe { (address as *const usize).read_volatile() };
            if let Some(object) = space.object_at(word) {
                // SAFETY: the space vouches for the cell.
                self.mark(unsafe { Value::from_pointer(object as *const Header) });
            }
        }
    }

    pub(super) fn finish(&mut self) {
        while let Some(object) = self.pending.pop() {
            self.visit(object);
        }
    }

    #[inline(always)]
    fn visit(&mut self, object: Value) {
        let Some(header) = object.header() else { return };
        header.set(Header::WATCHED);
        if !header.class.get().is_core() {
            self.mark(self.vm.class(header.class.get()));
        }
        if header.has(Header::SIDE_VARIABLES) {
            self.mark_all(self.vm.side_variables.borrow()[&object].values().copied());
        }
        // SAFETY: a header's kind says which body follows it.
        unsafe {
            match header.kind() {
                None => self.mark_all(self.vm.slots(object).iter().map(std::cell::Cell::get)),
                Some(Kind::Buffer | Kind::Float) => {}
                Some(Kind::BigInt) => self.count_external((*object.pointer::<BigIntBody>()).external_size()),
                Some(Kind::Array) => (*object.pointer::<ArrayBody>()).trace(self),
                Some(Kind::String) => (*object.pointer::<StringBody>()).mark_buffer(self),
                Some(Kind::Hash) => (*object.pointer::<HashBody>()).trace(self),
                Some(Kind::Range) => (*object.pointer::<RangeBody>()).trace(self),
                Some(Kind::Proc) => (*object.pointer::<ProcBody>()).trace(self),
                Some(Kind::Env) => (*object.pointer::<EnvBody>()).trace(self),
                Some(Kind::Module) => (*object.pointer::<ModuleBody>()).trace(self),
                Some(Kind::Method) => (*object.pointer::<MethodBody>()).trace(self),
                Some(Kind::Iseq) => (*object.pointer::<IseqBody>()).trace(self),
                Some(Kind::Native) => (*object.pointer::<NativeBody>()).trace(self),
                Some(Kind::Jump) => self.mark((*object.pointer::<JumpBody>()).value),
            }
        }
    }
}

#[inline(always)]
fn mark_of(object: Value, header: &Header) -> *mut u8 {
    let address = object.bits() as usize;
    // SAFETY: an object has a prefix if it is large, and is in a block if not.
    unsafe {
        if header.has(Header::LARGE) {
            &raw mut (*LargePrefix::of(address)).mark
        } else {
            Block::containing(address).mark(address).as_ptr()
        }
    }
}

#[inline(always)]
pub(super) fn allocated_size(object: Value, header: &Header) -> usize {
    let address = object.bits() as usize;
    // SAFETY: an object has a prefix if it is large, and is in a block if not.
    unsafe {
        if header.has(Header::LARGE) {
            (*LargePrefix::of(address)).size
        } else {
            Block::containing(address).cell_size
        }
    }
}

pub(super) fn buffer_of(object: Value) -> Option<Value> {
    None.or_else(|| object.cast::<Array>()?.body().buffer())
        .or_else(|| object.cast::<Str>()?.body().buffer())
        .or_else(|| object.cast::<Hash>()?.body().buffer())
}

/// Releases what a dead object holds outside the heap.
///
/// # Safety
/// `object` is dead, not yet swept, and has not been finalized before.
pub(super) unsafe fn finalize(vm: &Vm, object: Value) {
    let Some(header) = object.header() else { return };
    if header.has(Header::SIDE_VARIABLES) {
        vm.side_variables.borrow_mut().remove(&object);
    }
    // SAFETY: a header's kind says which body follows it, and nothing reads a dead one again.
    unsafe {
        match header.kind() {
            Some(Kind::BigInt) => object.pointer::<BigIntBody>().drop_in_place(),
            Some(Kind::Iseq) => object.pointer::<IseqBody>().drop_in_place(),
            Some(Kind::Native) => object.pointer::<NativeBody>().drop_in_place(),
            Some(Kind::Module) => {
                vm.retire_class_id((*object.pointer::<ModuleBody>()).id);
                object.pointer::<ModuleBody>().drop_in_place();
            }
            _ => {}
        }
    }
}
