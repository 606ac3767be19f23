//! Loads and stores: virtual on the stack, and shared or forwarded elsewhere.

use supergen_codegen::ir::{Binary, Int, Scalar, Stability, StructId, Type};

use super::Builder;
use super::state::{Cell, ElementType, Flow, Nature, Region};
use crate::ssa::{Address, Location, Node, Op, Value, WORD, is_word};

/// What a load or a store touches.
#[derive(Clone, Copy)]
pub(super) struct Access {
    pub pointer: Value,
    pub scalar: Scalar,
    pub stability: Stability,
    pub kind: AccessKind,
}

#[derive(Clone, Copy)]
pub(super) enum AccessKind {
    Field(StructId, usize),
    /// With whether it is at a constant place in an array that is inline in its object.
    Element(ElementType, bool),
}

impl ElementType {
    pub fn of(ty: &Type, scalar: Scalar) -> Self {
        if let Type::Opaque(id, _) = ty { Self::Opaque(id.0) } else { Self::Plain(scalar) }
    }
}

impl Access {
    fn nature(self) -> Nature {
        match (self.kind, self.stability) {
            (AccessKind::Element(..), _) => Nature::Value,
            (_, Stability::Final) => Nature::Final,
            _ => Nature::Field,
        }
    }
}

/// A load's address and width, and the version of the memory that it reads.
pub(super) type LoadKey = (Address, usize, u32);

impl Builder<'_> {
    pub(super) fn address(&mut self, pointer: Value) -> Address {
        let split = match self.graph.node(pointer) {
            Node::Stack(at) => Some((self.graph.stack(Location { offset: 0, ..at }), at.offset)),
            Node::Binary(Binary::Add, _, base, addend) => self
                .graph
                .as_constant(addend)
                .and_then(|offset| i32::try_from(offset as i64).ok())
                .map(|offset| (base, offset)),
            _ => None,
        };
        let (base, offset) = split.unwrap_or((pointer, 0));
        Address { base, offset }
    }

    pub(super) fn offset(&mut self, flow: &Flow, pointer: Value, bytes: usize) -> Value {
        let bytes = self.graph.word(bytes as u64);
        self.graph.binary(flow.block, Binary::Add, WORD, pointer, bytes)
    }

    pub(super) fn emit_load(&mut self, flow: &Flow, pointer: Value, scalar: Scalar, volatile: bool) -> Value {
        let (address, result) = (self.address(pointer), self.graph.defined(scalar));
        self.graph[flow.block].ops.push(Op::Load { result, address, volatile });
        result
    }

    pub(super) fn emit_store(&mut self, flow: &Flow, pointer: Value, value: Value) {
        let address = self.address(pointer);
        self.graph[flow.block].ops.push(Op::Store { address, value });
    }

    pub(super) fn read_cell(&mut self, flow: &mut Flow, at: Location, nature: Nature) -> Value {
        flow.cells.get(at).map(|cell| cell.value).unwrap_or_else(|| {
            let pointer = self.graph.stack(at);
            let value = self.emit_load(flow, pointer, WORD, false);
            flow.cells.set(at, Cell { value, dirty: false, nature });
            value
        })
    }

    pub(super) fn write_cell(&mut self, flow: &mut Flow, at: Location, value: Value, nature: Nature) {
        let dirty = flow.cells.get(at).is_none_or(|cell| cell.dirty || cell.value != value);
        flow.cells.set(at, Cell { value, dirty, nature });
    }

    /// Brings memory up to date for the cells that `chosen` picks.
    pub(super) fn flush(&mut self, flow: &mut Flow, chosen: impl Fn(Location) -> bool) {
        for index in 0..flow.cells.0.len() {
            let (at, cell) = flow.cells.0[index];
            if cell.dirty && chosen(at) {
                let (value, pointer) = (self.materialize(flow, cell.value), self.graph.stack(at));
                self.emit_store(flow, pointer, value);
                flow.cells.0[index].1.dirty = false;
            }
        }
    }

    /// Leaves the cells that `chosen` picks to memory alone.
    pub(super) fn spill(&mut self, flow: &mut Flow, chosen: impl Fn(Location) -> bool) {
        self.flush(flow, &chosen);
        flow.cells.retain(|at, _| !chosen(at));
    }

    /// The virtual cell that an access is to. One that is narrower than a cell goes to memory.
    fn cell_for(&mut self, flow: &mut Flow, access: Access) -> Option<Location> {
        let at = self.graph.as_location(access.pointer)?;
        let fills_cell = is_word(access.scalar);
        if !fills_cell {
            self.spill(flow, |cell| cell.root == at.root && cell.offset == at.offset & !7);
        }
        fills_cell.then_some(at)
    }

    fn version(&mut self, flow: &Flow, access: Access) -> u32 {
        match access.kind {
            _ if access.stability == Stability::Final => 0,
            AccessKind::Field(structure, field) => flow.versions.of(Region::Field(structure, field)),
            AccessKind::Element(ty, false) => flow.versions.of(Region::Elements(ty)),
            AccessKind::Element(ty, true) => {
                let offset = self.address(access.pointer).offset;
                flow.versions.of(Region::Inline(ty, offset)).max(flow.versions.of(Region::Scattered(ty)))
            }
        }
    }

    pub(super) fn change(&mut self, flow: &mut Flow, region: Region) {
        self.clock += 1;
        flow.versions.set(region, self.clock);
    }

    pub(super) fn load(&mut self, flow: &mut Flow, access: Access) -> Value {
        if let Some(at) = self.cell_for(flow, access) {
            return self.read_cell(flow, at, access.nature());
        }
        if access.stability == Stability::Volatile || self.graph.as_location(access.pointer).is_some() {
            return self.emit_load(flow, access.pointer, access.scalar, true);
        }
        if let Some(address) = self.fixed_address(access) {
            // SAFETY: the guest promises that a pointer which the program holds as a constant is valid.
            return self.graph.constant(access.scalar, unsafe { read_scalar(address, access.scalar) });
        }
        let key = (self.address(access.pointer), access.scalar.size(), self.version(flow, access));
        let known = self
            .loads
            .get(&self.graph, flow.block, &key)
            .or_else(|| self.part_of_first_word(flow, key, access));
        known.unwrap_or_else(|| {
            let value = self.emit_load(flow, access.pointer, access.scalar, false);
            self.loads.insert(flow.block, key, value);
            value
        })
    }

    /// The address of a field that will never change, if it is known now.
    fn fixed_address(&mut self, access: Access) -> Option<usize> {
        let Address { base, offset } = self.address(access.pointer);
        let base = if self.graph.node(base) == Node::Vm {
            self.host.vm
        } else {
            self.graph.as_constant(base)? as usize
        };
        (access.stability == Stability::Final).then(|| base.wrapping_add_signed(offset as isize))
    }

    /// A field of an object whose header was just written as one constant word.
    fn part_of_first_word(
        &mut self,
        flow: &Flow,
        (address, size, version): LoadKey,
        access: Access,
    ) -> Option<Value> {
        let (bits, written) = self.first_words.get(&self.graph, flow.block, &address.base)?;
        let Scalar::Int(int) = access.scalar else { return None };
        let is_within =
            address.offset >= 0 && address.offset as usize + size <= 8 && cfg!(target_endian = "little");
        (is_within && version < written)
            .then(|| self.graph.constant(access.scalar, int.wrap(bits >> (8 * address.offset))))
    }

    pub(super) fn store(&mut self, flow: &mut Flow, access: Access, value: Value) {
        if let Some(at) = self.cell_for(flow, access) {
            return self.write_cell(flow, at, value, access.nature());
        }
        let (bits, address) = (self.materialize(flow, value), self.address(access.pointer));
        self.emit_store(flow, access.pointer, bits);
        match access.kind {
            AccessKind::Field(structure, field) => self.change(flow, Region::Field(structure, field)),
            AccessKind::Element(ty, inline) => {
                self.change(flow, Region::Elements(ty));
                self.change(
                    flow,
                    if inline { Region::Inline(ty, address.offset) } else { Region::Scattered(ty) },
                );
            }
        }
        if let (AccessKind::Element(ElementType::Plain(Scalar::Int(Int::U64)), _), 0, Some(word)) =
            (access.kind, address.offset, self.graph.as_constant(bits))
        {
            self.first_words.insert(flow.block, address.base, (word, self.clock));
        }
        let key = (address, access.scalar.size(), self.version(flow, access));
        self.loads.insert(flow.block, key, value);
    }
}

/// A scalar in memory, as a constant's bits.
///
/// # Safety
/// `address` is readable and aligned for it.
pub(super) unsafe fn read_scalar(address: usize, scalar: Scalar) -> u64 {
    // SAFETY: the caller's promise.
    let bits = unsafe {
        match scalar.size() {
            1 => (*(address as *const u8)).into(),
            2 => (*(address as *const u16)).into(),
            4 => (*(address as *const u32)).into(),
            _ => *(address as *const u64),
        }
    };
    if let Scalar::Int(int) = scalar { int.wrap(bits) } else { bits }
}
