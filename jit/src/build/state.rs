//! What is known of the machine at one point of a region.
//!
//! The VM's stack is virtual: a store to it only notes the value, and memory is brought up to date
//! at a call or an exit. That one rule keeps variables in registers, unboxed, and makes an inlined
//! frame cost nothing.

use smallvec::SmallVec;
use supergen_codegen::ir::{Scalar, StructId};

use crate::ssa::{BlockId, Location, Value};

/// What may change a cell during a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Nature {
    /// A variable or an operand.
    Value,
    /// A field of a frame.
    Field,
    /// A field of a frame that nothing changes.
    Final,
}

/// A word of the stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Cell {
    pub value: Value,
    /// Whether memory does not hold it yet.
    pub dirty: bool,
    pub nature: Nature,
}

/// The cells that are known, in order. The others are in memory.
#[derive(Clone, Default)]
pub(super) struct Cells(pub Vec<(Location, Cell)>);

impl Cells {
    fn search(&self, at: Location) -> Result<usize, usize> {
        self.0.binary_search_by_key(&at, |&(held, _)| held)
    }

    pub fn get(&self, at: Location) -> Option<Cell> {
        self.search(at).ok().map(|index| self.0[index].1)
    }

    pub fn set(&mut self, at: Location, cell: Cell) {
        match self.search(at) {
            Ok(index) => self.0[index].1 = cell,
            Err(index) => self.0.insert(index, (at, cell)),
        }
    }

    pub fn retain(&mut self, mut keep: impl FnMut(Location, Cell) -> bool) {
        self.0.retain(|&(at, cell)| keep(at, cell));
    }
}

/// Memory outside the stack that no other region of it overlaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Region {
    /// All memory.
    Everything,
    Field(StructId, usize),
    /// Any element of this type.
    Elements(ElementType),
    /// Elements of this type whose place in their object is not known.
    Scattered(ElementType),
    /// Elements of this type at this offset in their object.
    Inline(ElementType, i32),
}

/// Elements of different opaque types, or of different sizes, are never the same memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum ElementType {
    Opaque(usize),
    Plain(Scalar),
}

/// For each region of memory, a number that changes whenever its contents may have.
#[derive(Clone, Default)]
pub(super) struct Versions(pub SmallVec<[(Region, u32); 8]>);

impl Versions {
    /// Numbers only grow, so the latest change to the region or to everything is the greatest.
    pub fn of(&self, region: Region) -> u32 {
        self.0
            .iter()
            .filter(|(held, _)| [region, Region::Everything].contains(held))
            .map(|&(_, version)| version)
            .max()
            .unwrap_or(0)
    }

    pub fn set(&mut self, region: Region, version: u32) {
        self.0.retain(|(held, _)| *held != region && region != Region::Everything);
        self.0.push((region, version));
    }

    /// The regions in which the two differ.
    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Region> + 'a {
        self.0
            .iter()
            .chain(&other.0)
            .map(|&(region, _)| region)
            .filter(|&region| self.of(region) != other.of(region))
    }
}

/// A path through the region that is still being built.
#[derive(Clone)]
pub(super) struct Flow {
    pub block: BlockId,
    pub sp: Value,
    pub fp: Value,
    pub cells: Cells,
    pub versions: Versions,
    /// The instruction's outputs, its inputs, then the locals of its arm and of inlined functions.
    pub temporaries: Vec<Option<Value>>,
    /// Frame fields as they were before a call that may have changed them, to check afterwards.
    pub expected: Option<Vec<(Location, Value)>>,
}

impl Flow {
    /// Moves the flow out, leaving one that must not be used.
    pub fn take(&mut self) -> Self {
        let husk = Self {
            cells: Cells::default(),
            versions: Versions::default(),
            temporaries: Vec::new(),
            expected: None,
            ..*self
        };
        std::mem::replace(self, husk)
    }
}
