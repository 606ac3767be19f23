//! The word that every heap cell starts with.

use std::cell::Cell;

use crate::ClassId;

/// What a cell holds, where it is not a plain object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u16)]
pub enum Kind {
    /// The storage of an array, string or hash. Its owner traces it.
    Buffer,
    Array,
    String,
    Hash,
    Range,
    Float,
    BigInt,
    Proc,
    Env,
    Module,
    Method,
    Iseq,
    Native,
    Jump,
}

#[repr(C)]
#[derive(Clone)]
pub struct Header {
    pub flags: Cell<u8>,
    /// For each kind to use: a plain object's capacity, a string's encoding.
    pub detail: Cell<u8>,
    /// A [`Kind`], or from [`Header::FIRST_SHAPE`] up, the shape of a plain object.
    pub shape: Cell<u16>,
    pub class: Cell<ClassId>,
}

impl Header {
    pub const FROZEN: u8 = 1;
    /// Old, and not in the remembered set: storing a pointer in it needs the write barrier.
    pub const WATCHED: u8 = 1 << 1;
    /// Its buffer has other readers, so it is copied before a change.
    pub const SHARED: u8 = 1 << 2;
    /// Its items are in a buffer, not in its own cell.
    pub const SPILLED: u8 = 1 << 3;
    /// Allocated on its own, outside the blocks.
    pub const LARGE: u8 = 1 << 4;
    /// It has instance variables in the VM's side table.
    pub const SIDE_VARIABLES: u8 = 1 << 5;
    /// Listed for work when it dies.
    pub const FINALIZED: u8 = 1 << 6;

    /// The shape of a plain object with no instance variables.
    pub const FIRST_SHAPE: u16 = Kind::Jump as u16 + 1;

    #[inline(always)]
    pub(crate) const fn with(flags: u8, detail: u8, shape: u16, class: ClassId) -> Self {
        Self {
            flags: Cell::new(flags),
            detail: Cell::new(detail),
            shape: Cell::new(shape),
            class: Cell::new(class),
        }
    }

    #[inline(always)]
    pub const fn new(kind: Kind, class: ClassId) -> Self {
        Self::with(0, 0, kind as u16, class)
    }

    /// The header of a cell that Ruby code never sees.
    #[inline(always)]
    pub(crate) const fn internal(kind: Kind) -> Self {
        Self::new(kind, ClassId::BASIC_OBJECT)
    }

    /// The header of a new instance of `Range` itself.
    pub const fn range(exclusive: bool) -> Self {
        Self::with(Self::FROZEN, exclusive as u8, Kind::Range as u16, ClassId::RANGE)
    }

    /// The header as it lies in memory.
    pub(crate) fn to_word(&self) -> u64 {
        // SAFETY: a header is eight bytes of integers.
        unsafe { std::mem::transmute_copy(self) }
    }

    /// `None` for a plain object.
    #[inline(always)]
    pub(crate) fn kind(&self) -> Option<Kind> {
        let shape = self.shape.get();
        // SAFETY: the kinds are numbered without gaps from zero to below the first shape.
        (shape < Self::FIRST_SHAPE).then(|| unsafe { std::mem::transmute::<u16, Kind>(shape) })
    }

    #[inline(always)]
    pub(crate) fn has(&self, flags: u8) -> bool {
        self.flags.get() & flags != 0
    }

    #[inline(always)]
    pub(crate) fn set(&self, flags: u8) {
        self.flags.set(self.flags.get() | flags);
    }

    #[inline(always)]
    pub(crate) fn clear(&self, flags: u8) {
        self.flags.set(self.flags.get() & !flags);
    }
}
