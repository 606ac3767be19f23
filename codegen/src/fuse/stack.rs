//! The symbolic stack. A value is stored only when control leaves, or when an arm takes an address.

use std::collections::BTreeMap;

use super::values::bytes;
use super::*;

/// A count above this is treated as unknown.
const MAX_SYMBOLIC_COUNT: u64 = 1 << 16;

#[derive(Clone)]
pub(super) struct Stack {
    /// One past the top.
    top: Position,
    /// What is known to be on the stack, by distance in bytes from `top.base`.
    cells: BTreeMap<i64, Cell>,
    /// Whether the current arm has been given an address in the stack. It may have stored anything,
    /// so every cell is in memory, and none is believed.
    pub exposed: bool,
}

#[derive(Clone, Copy)]
struct Cell {
    value: Value,
    /// Whether memory does not hold the value yet.
    dirty: bool,
}

impl Stack {
    pub fn at(top: Position) -> Self {
        Self { top, cells: BTreeMap::new(), exposed: false }
    }

    pub fn top(&self) -> Position {
        self.top
    }

    /// Keeps what this and `other`, which has the same top, both know.
    pub fn intersect(&mut self, other: &Stack) {
        self.cells.retain(|offset, cell| {
            let twin = other.cells.get(offset).filter(|twin| twin.value == cell.value);
            twin.inspect(|twin| cell.dirty |= twin.dirty).is_some()
        });
    }
}

impl Fuser<'_> {
    /// The size of one stack value.
    fn width(&self) -> i64 {
        self.value_scalar().size() as i64
    }

    pub(super) fn receive_top(&mut self) {
        let cell = Cell { value: Value::Ready(Atom::Parameter(Parameter::Top)), dirty: false };
        self.state.stack.cells.insert(-self.width(), cell);
    }

    fn read_stack(&mut self, position: Position) -> Value {
        let tracked = position.base == self.state.stack.top.base && !self.state.stack.exposed;
        if let Some(cell) = self.state.stack.cells.get(&position.bytes).filter(|_| tracked) {
            return cell.value;
        }
        let load = self.define(self.value_scalar(), Operation::Load(self.value_scalar(), position.address()));
        self.state.tally.stack_loads.push(load);
        let value = Value::Ready(Atom::Variable(load));
        if tracked {
            self.state.stack.cells.insert(position.bytes, Cell { value, dirty: false });
        }
        value
    }

    /// Stores every value that memory lacks.
    pub(super) fn flush(&mut self) {
        let dirty = self.state.stack.cells.iter_mut().filter(|(_, cell)| cell.dirty).map(|(offset, cell)| {
            cell.dirty = false;
            (*offset, cell.value)
        });
        for (offset, value) in dirty.collect::<Vec<_>>() {
            self.store(Address(self.state.stack.top.base, bytes(offset)), value);
            self.state.tally.counts.stack_stores += 1;
        }
    }

    /// Puts the whole stack in memory for an arm to do as it likes with, and gives `sp`.
    pub(super) fn expose_stack(&mut self) -> Atom {
        self.flush();
        if !self.state.stack.exposed {
            // An earlier arm may have loaded through a pointer from where stores have been made since.
            self.new_epoch();
        }
        self.state.stack.cells.clear();
        self.state.stack.exposed = true;
        self.pointer(self.state.stack.top.address())
    }

    /// `sp = pointer`
    pub(super) fn move_stack(&mut self, pointer: Atom) {
        let instruction = self.instruction();
        if instruction.diverges && instruction.inputs.group.is_none() {
            // Control is not coming back and `sp` was never read, so nothing can find the inputs.
            self.state.stack.cells.split_off(&self.site.bottom.bytes);
        }
        self.expose_stack();
        self.moves_stack = true;
        self.state.stack.top = Position { base: pointer, bytes: 0 };
    }

    /// The length of a group, in bytes.
    fn extent(&mut self, group: &Group) -> Atom {
        let Ok(count) = self.enter(&group.count, &[], Self::atom) else {
            unreachable!("a count cannot fail")
        };
        self.binary(Binary::Multiply, count, bytes(self.width()))
    }

    /// Finds the inputs of the current site, and leaves them on the stack.
    pub(super) fn take_inputs(&mut self) {
        let (instruction, width) = (self.instruction(), self.width());
        let inputs = &instruction.inputs;
        let top = self.state.stack.top;
        let without_group = top.plus(-width * inputs.singles.len() as i64);
        (self.site.bottom, self.site.count) = match inputs.group.as_ref().map(|group| self.extent(group)) {
            None => (without_group, Some(0)),
            Some(Atom::Constant(_, extent)) if extent < MAX_SYMBOLIC_COUNT => {
                (without_group.plus(-(extent as i64)), Some(extent as i64 / width))
            }
            Some(extent) => {
                self.flush();
                let back = self.unary(Unary::Negate, extent);
                (self.advance(without_group, back), None)
            }
        };
        let beneath = inputs.group.as_ref().map_or(0, |group| group.position);
        self.site.inputs = (0..inputs.singles.len())
            .map(|index| {
                let origin = if index < beneath { self.site.bottom } else { without_group };
                self.read_stack(origin.plus(width * index as i64))
            })
            .collect();
        let outputs = 0..instruction.outputs.singles.len();
        self.state.outputs =
            outputs.map(|index| instruction.source_of(index).map(|input| self.site.inputs[input])).collect();
    }

    fn group_position(&self, side: Side) -> Position {
        let instruction = self.instruction();
        let items = if side == Side::Inputs { &instruction.inputs } else { &instruction.outputs };
        self.site.bottom.plus(self.width() * items.group.as_ref().map_or(0, |group| group.position) as i64)
    }

    pub(super) fn group_address(&mut self, side: Side) -> Atom {
        self.expose_stack();
        self.pointer(self.group_position(side).address())
    }

    /// One of the variadic inputs, if it can be had without exposing the stack.
    pub(super) fn group_element(&mut self, index: Atom) -> Option<Value> {
        let Atom::Constant(_, index) = index else { return None };
        let within = index < self.site.count? as u64;
        within.then(|| self.read_stack(self.group_position(Side::Inputs).plus(self.width() * index as i64)))
    }

    /// Replaces the current site's inputs with its outputs.
    pub(super) fn give_outputs(&mut self) {
        let (instruction, width) = (self.instruction(), self.width());
        self.state.stack.exposed = false;
        if !instruction.uses_stack() {
            return;
        }
        if self.site.bottom.base != self.state.stack.top.base {
            self.state.stack.cells.clear();
        }
        self.state.stack.top = self.site.bottom;
        let groups = [&instruction.inputs.group, &instruction.outputs.group];
        let first_shifted = groups
            .into_iter()
            .flatten()
            .map(|group| group.position)
            .min()
            .filter(|_| !instruction.keeps_group());
        let singles = instruction.outputs.singles.len();
        for index in 0..=singles {
            if let Some(group) = instruction.outputs.group.as_ref().filter(|group| group.position == index) {
                self.pass_group(group);
            }
            let Some(&Some(value)) = self.state.outputs.get(index) else { break };
            let in_place = instruction.source_of(index) == Some(index)
                && value == self.site.inputs[index]
                && first_shifted.is_none_or(|first| index < first);
            let stack = &mut self.state.stack;
            if !in_place && stack.cells.get(&stack.top.bytes).is_none_or(|cell| cell.value != value) {
                stack.cells.insert(stack.top.bytes, Cell { value, dirty: true });
            }
            stack.top = stack.top.plus(width);
        }
        let stack = &mut self.state.stack;
        stack.cells.split_off(&stack.top.bytes);
    }

    /// Moves the top over variadic outputs, which are already where they belong.
    fn pass_group(&mut self, group: &Group) {
        let (start, extent) = (self.state.stack.top, self.extent(group));
        if !self.instruction().keeps_group() {
            self.state.stack.cells.split_off(&start.bytes);
        }
        if !matches!(extent, Atom::Constant(..)) {
            self.flush();
            self.state.stack.cells.clear();
        }
        self.state.stack.top = self.advance(start, extent);
    }

    /// The registers with which the site at `pc` is to run.
    pub(super) fn registers(&mut self, pc: Position) -> Registers {
        self.flush();
        let top = self.state.stack.top;
        let cached = self.options.cache_top.then(|| self.read_stack(top.plus(-self.width())));
        let cached = cached.map(|value| self.force(value));
        Registers {
            pc: self.pointer(pc.address()),
            sp: self.pointer(top.address()),
            fp: self.state.fp,
            top: cached,
        }
    }

    /// Stores bare the payloads whose boxing would take much code, for a side exit to finish.
    pub(super) fn spill_payloads(&mut self) -> Vec<(i64, ReprId)> {
        let (top, cells) = (self.state.stack.top, self.state.stack.cells.clone());
        let mut payloads = Vec::new();
        for (&offset, cell) in &cells {
            if let Value::Deferred { repr, payload, .. } = cell.value
                && self.is_unmade(cell.value)
                && self.allocates(repr)
                && self.scalar(payload).size() as i64 <= self.width()
                // Two copies of one value must come out as one object.
                && cells.values().filter(|other| other.value == cell.value).count() == 1
            {
                self.store(Address(top.base, bytes(offset)), Value::Ready(payload));
                self.state.stack.cells.remove(&offset);
                payloads.push(((offset - top.bytes) / self.width(), repr));
            }
        }
        payloads
    }

    /// Takes up what [`Self::spill_payloads`] left at `index` from the top.
    pub(super) fn recover_payload(&mut self, index: i64, repr: ReprId) {
        let position = self.state.stack.top.plus(index * self.width());
        let ty = super::values::scalar_of(&self.definitions[repr].payload);
        let payload = self.define(ty, Operation::Load(ty, position.address()));
        let value = self.defer(repr, Atom::Variable(payload));
        self.state.stack.cells.insert(position.bytes, Cell { value, dirty: true });
    }
}
