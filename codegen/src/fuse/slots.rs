//! Forwards slots. A store is made at once, and its value also goes, unboxed, to later loads.

use super::values::scalar_of;
use super::*;

/// What is known of a slot's index.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Index {
    Constant(u64),
    /// The pattern variable of this number.
    Variable(usize),
    Computed(Atom),
}

impl Index {
    fn may_equal(self, other: Index) -> bool {
        match (self, other) {
            (Index::Constant(_), Index::Constant(_)) | (Index::Variable(_), Index::Variable(_)) => {
                self == other
            }
            _ => true,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Content {
    Value(Value),
    /// Only the payload is at hand; the value itself is in memory.
    Payload(ReprId, Atom),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct KnownSlot {
    slots: SlotsId,
    index: Index,
    content: Content,
}

/// A slot whose payload stays in a variable from one round of a loop to the next.
pub(super) struct CarriedSlot {
    slots: SlotsId,
    index: Index,
    repr: ReprId,
    variable: Variable,
}

impl Fuser<'_> {
    fn slot_index(&self, slots: SlotsId, index: Atom) -> Index {
        // Variables of different types may be equal, so only those of the index's own type count.
        let ty = &self.definitions[self.definitions[slots].address].parameters[0];
        match (index, self.pattern_variables.get(&index)) {
            (Atom::Constant(_, bits), _) => Index::Constant(bits),
            (_, Some((number, own))) if *own == ty => Index::Variable(*number),
            _ => Index::Computed(index),
        }
    }

    fn slot_address(&mut self, slots: SlotsId, index: Atom) -> Flow<Address> {
        let pointer = self.call(self.definitions[slots].address, &[Value::Ready(index)])?;
        Ok(Position { base: self.force(pointer), bytes: 0 }.address())
    }

    fn content(&self, slots: SlotsId, index: Index) -> Option<Content> {
        self.state
            .slots
            .iter()
            .find(|slot| (slot.slots, slot.index) == (slots, index))
            .map(|slot| slot.content)
    }

    pub(super) fn read_slot(&mut self, slots: SlotsId, atom: Atom, ty: &Type) -> Flow<Value> {
        let index = self.slot_index(slots, atom);
        let content = self.content(slots, index);
        if let Some(Content::Value(value)) = content {
            return Ok(value);
        }
        let address = self.slot_address(slots, atom)?;
        let load = self.define(scalar_of(ty), Operation::Load(scalar_of(ty), address));
        self.state.tally.slot_loads.push(load);
        if let Some(Content::Payload(repr, payload)) = content {
            self.learn(Fact::Payload(repr, Atom::Variable(load)), payload);
        }
        let value = Value::Ready(Atom::Variable(load));
        self.state.slots.retain(|slot| (slot.slots, slot.index) != (slots, index));
        self.state.slots.push(KnownSlot { slots, index, content: Content::Value(value) });
        Ok(value)
    }

    pub(super) fn write_slot(&mut self, slots: SlotsId, atom: Atom, value: Value) -> Flow<()> {
        self.force(value);
        let (index, address) = (self.slot_index(slots, atom), self.slot_address(slots, atom)?);
        self.store(address, value);
        self.state.slots.retain(|slot| slot.slots != slots || !slot.index.may_equal(index));
        self.state.slots.push(KnownSlot { slots, index, content: Content::Value(value) });
        Ok(())
    }

    fn slot_payload(&self, content: Content, repr: ReprId) -> Option<Atom> {
        match content {
            Content::Value(value) => self.payload(repr, value),
            Content::Payload(own, payload) => (own == repr).then_some(payload),
        }
    }

    /// Before a loop: puts the payload of every slot that has a known one into a variable.
    pub(super) fn carry_slots(&mut self) -> Vec<CarriedSlot> {
        let mut carried = Vec::new();
        for KnownSlot { slots, index, content } in std::mem::take(&mut self.state.slots) {
            let mut reprs = (0..self.definitions.reprs.len()).map(ReprId);
            let known = reprs.find_map(|repr| Some((repr, self.slot_payload(content, repr)?)));
            if let (Some((repr, payload)), Index::Constant(_) | Index::Variable(_)) = (known, index) {
                carried.push(CarriedSlot { slots, index, repr, variable: self.declare_with(payload) });
            }
        }
        carried
    }

    /// At the head of the loop: knows the carried payloads.
    pub(super) fn receive_slots(&mut self, carried: &[CarriedSlot]) {
        for &CarriedSlot { slots, index, repr, variable } in carried {
            let content = Content::Payload(repr, self.snapshot(variable));
            self.state.slots.push(KnownSlot { slots, index, content });
        }
    }

    /// At the end of a round: the assignments that hand the payloads on, if all are still known.
    pub(super) fn hand_on_slots(&self, carried: &[CarriedSlot]) -> Option<Vec<Step>> {
        let assignment = |slot: &CarriedSlot| {
            Some(Step::Assign(
                slot.variable,
                self.slot_payload(self.content(slot.slots, slot.index)?, slot.repr)?,
            ))
        };
        carried.iter().map(assignment).collect()
    }
}
