//! One loaded piece of code: the stream of sites that handlers run, and what the engine knows of each.

use std::cell::{Cell, RefCell, UnsafeCell};
use std::{iter, ptr};

use rustc_hash::FxHashSet;

use super::counting::COUNTER_SIZE;
use super::header::{FRESH, Header};
use super::quickening::Patience;
use super::warming::Phase;
use super::{Gate, Origin, Services};
use crate::{Bytecode, Instruction, OperandKind};

/// Bytecode, whatever its instruction set.
pub(super) trait Source {
    fn line(&self, index: usize) -> i32;
    fn text(&self, index: usize) -> String;
    fn operand(&self, index: usize, operand: usize) -> u64;
    fn table(&self, index: usize) -> Vec<usize>;
}

impl<I: Instruction> Source for Bytecode<I> {
    fn line(&self, index: usize) -> i32 {
        self.line_at(index)
    }

    fn text(&self, index: usize) -> String {
        self.insns()[index].to_string()
    }

    fn operand(&self, index: usize, operand: usize) -> u64 {
        self.insns()[index].operand(operand)
    }

    fn table(&self, index: usize) -> Vec<usize> {
        Bytecode::table(self, index).map(|label| self.index_of(label)).collect()
    }
}

/// What never changes about a site.
#[derive(Clone, Copy, Default)]
pub(super) struct Shape {
    /// Where it lies in the stream.
    pub offset: u32,
    /// The index that its first label leads to.
    pub target: Option<u32>,
    pub opcode: u16,
    pub falls_through: bool,
    /// Whether it has a label or a table, or does not fall through.
    pub ends_block: bool,
    /// Whether a call may start at it.
    pub is_entry: bool,
    /// Whether it starts a block.
    pub leader: bool,
    /// In how many ways, up to 255, control can arrive other than by falling through.
    pub arrivals: u8,
}

/// What the engine has learnt about a site.
#[derive(Clone, Copy)]
pub(super) struct Experience {
    /// An index into the table of arms, or [`FRESH`]. The header holds a tile's instead, while there is one.
    pub arm: u16,
    /// The arm that it had before it was last made fresh.
    pub last_arm: u16,
    pub patience: Patience,
    /// How often the block that it leads has run since the routine last began to warm.
    pub runs: u32,
    /// The chance that its branch is taken.
    pub bias: f32,
}

pub(super) struct Routine {
    pub origin: Origin,
    pub source: Box<dyn Source>,
    pub shapes: Vec<Shape>,
    pub experience: RefCell<Vec<Experience>>,
    pub phase: Cell<Phase>,
    /// How often it has been tiled.
    pub tilings: Cell<u32>,
    /// Each key that its sites watch, with the site's address.
    pub watched: RefCell<FxHashSet<(u64, usize)>>,
    /// Whether a counter lies before each block.
    pub counted: bool,
    /// Each site's gate. Empty if no compiler is attached.
    pub gates: Box<[Cell<Gate>]>,
    stream: Box<[UnsafeCell<u64>]>,
}

fn shapes<I: Instruction>(bytecode: &Bytecode<I>) -> Vec<Shape> {
    let shape = |(index, insn): (usize, &I)| {
        let target = insn.labels().next().map(|label| bytecode.index_of(label) as u32);
        let falls_through = insn.form().falls_through;
        let ends_block = !falls_through || target.is_some() || bytecode.table(index).next().is_some();
        Shape { target, opcode: insn.opcode() as u16, falls_through, ends_block, ..Shape::default() }
    };
    let mut shapes: Vec<_> = bytecode.insns().iter().enumerate().map(shape).collect();
    for index in iter::once(0).chain(bytecode.targets().map(|label| bytecode.index_of(label))) {
        // Unreachable code may refer to a label at the very end.
        if let Some(shape) = shapes.get_mut(index) {
            shape.arrivals = shape.arrivals.saturating_add(1);
        }
    }
    for index in 0..shapes.len() {
        shapes[index].leader = shapes[index].arrivals > 0 || shapes[index - 1].ends_block;
    }
    for index in iter::once(0).chain(bytecode.entries().iter().map(|&label| bytecode.index_of(label))) {
        shapes[index].is_entry = true;
    }
    shapes
}

/// The entries, and the targets of backward branches.
fn gates(shapes: &[Shape]) -> Box<[Cell<Gate>]> {
    let gates: Box<[_]> = shapes
        .iter()
        .map(|shape| Cell::new(if shape.is_entry { Gate::Closed } else { Gate::Absent }))
        .collect();
    for (index, shape) in shapes.iter().enumerate() {
        shape
            .target
            .filter(|&target| target as usize <= index)
            .inspect(|&target| gates[target as usize].set(Gate::Closed));
    }
    gates
}

/// Stores the low `size` bytes of `bits`.
///
/// # Safety
///
/// `place` must have room for them.
pub(super) unsafe fn write_bits(place: *mut u8, size: usize, bits: u64) {
    let bytes = bits.to_ne_bytes();
    let low = if cfg!(target_endian = "big") { &bytes[8 - size..] } else { &bytes[..size] };
    // SAFETY: the caller vouches for `place`.
    unsafe { ptr::copy_nonoverlapping(low.as_ptr(), place, size) };
}

impl Routine {
    pub fn new<I: Instruction>(services: &Services, bytecode: &Bytecode<I>, origin: Origin) -> Self {
        let (mut shapes, counted) = (shapes(bytecode), services.options.profile.is_some());
        let mut size = 0;
        for index in 0..shapes.len() {
            size += if counted { COUNTER_SIZE * super::counting::counters_before(&shapes, index) } else { 0 };
            shapes[index].offset = size as u32;
            size += services.tables.instructions[usize::from(shapes[index].opcode)].size;
        }
        assert!(i32::try_from(size).is_ok(), "loaded code is limited to 2 GiB, the reach of a label");
        let experience = |shape: &Shape| {
            let instruction = &services.tables.instructions[usize::from(shape.opcode)];
            let arm = if instruction.probe.is_some() { FRESH } else { instruction.first_arm };
            Experience { arm, last_arm: arm, patience: Patience::default(), runs: 0, bias: 0.5 }
        };
        let routine = Self {
            origin,
            source: Box::new(bytecode.clone()),
            experience: RefCell::new(shapes.iter().map(experience).collect()),
            gates: services.compiler.get().map(|_| gates(&shapes)).unwrap_or_default(),
            shapes,
            phase: Cell::new(Phase::Plain),
            tilings: Cell::new(0),
            watched: RefCell::default(),
            counted,
            stream: iter::repeat_with(UnsafeCell::default).take(size / size_of::<u64>()).collect(),
        };
        routine.write_operands(bytecode);
        routine
    }

    fn write_operands<I: Instruction>(&self, bytecode: &Bytecode<I>) {
        for (index, insn) in bytecode.insns().iter().enumerate() {
            for (number, form) in insn.form().operands.iter().enumerate() {
                let mut bits = insn.operand(number);
                if form.kind == OperandKind::Label {
                    let target = self.entrance(bytecode.index_of(crate::Label(bits as u32)));
                    bits = target.addr().wrapping_sub(self.site(index).addr()) as u64;
                }
                // SAFETY: the generator lays every operand within its site.
                unsafe { write_bits(self.site(index).add(form.offset), form.size, bits) };
            }
        }
    }

    pub fn start(&self) -> *mut u8 {
        UnsafeCell::raw_get(self.stream.as_ptr()).cast()
    }

    pub fn size(&self) -> usize {
        size_of_val(&*self.stream)
    }

    pub fn site(&self, index: usize) -> *mut u8 {
        self.start().wrapping_add(self.shapes[index].offset as usize)
    }

    /// Where a jump to the instruction at `index` lands: on its block's counter, if it has one.
    pub fn entrance(&self, index: usize) -> *mut u8 {
        match self.shapes.get(index) {
            Some(shape) if self.counted && shape.leader => self.site(index).wrapping_sub(COUNTER_SIZE),
            Some(_) => self.site(index),
            None => self.start().wrapping_add(self.size()),
        }
    }

    pub fn header(&self, index: usize) -> Header {
        // SAFETY: that is a site, and the engine keeps no header beyond its use of the routine.
        unsafe { Header::at(self.site(index)) }
    }

    /// The last site that starts before `offset`, or the first if there is none.
    pub fn index_before(&self, offset: usize) -> usize {
        self.shapes.partition_point(|shape| (shape.offset as usize) < offset).saturating_sub(1)
    }

    /// The site's cache, which is empty for most instructions.
    pub fn cache(&self, services: &Services, index: usize) -> &[Cell<u64>] {
        let instruction = &services.tables.instructions[usize::from(self.shapes[index].opcode)];
        let start = self.shapes[index].offset as usize;
        let words = &self.stream[(start + instruction.cache_offset) / 8..(start + instruction.size) / 8];
        // SAFETY: a `Cell` is an `UnsafeCell`, and nothing holds a plain reference into a site.
        unsafe { &*(ptr::from_ref(words) as *const [Cell<u64>]) }
    }
}
