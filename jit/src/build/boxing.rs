//! Boxing and unboxing. A value is boxed only where its bits are needed, and then only once.

use supergen_codegen::ir::{Binary, ReprId, Scalar, Unary};

use super::Builder;
use super::state::Flow;
use crate::ssa::{Node, Value, WORD};

impl Builder<'_> {
    pub(super) fn boxed(&mut self, repr: ReprId, payload: Value) -> Value {
        self.graph.floating(Node::Boxed(repr, payload), WORD)
    }

    /// The bits of `value`.
    pub(super) fn materialize(&mut self, flow: &mut Flow, value: Value) -> Value {
        let Node::Boxed(repr, payload) = self.graph.node(value) else { return value };
        self.boxes.get(&self.graph, flow.block, &value).unwrap_or_else(|| {
            let bits = self.apply(flow, self.definitions[repr].make, payload);
            self.note_box(flow, value, bits);
            if self.may_allocate(repr) {
                // The box may be an object, so every copy must now be this one.
                flow.cells
                    .0
                    .iter_mut()
                    .filter(|(_, cell)| cell.value == value)
                    .for_each(|(_, cell)| cell.value = bits);
            } else {
                self.note_tag(flow, repr, bits);
            }
            bits
        })
    }

    fn note_box(&mut self, flow: &Flow, boxed: Value, bits: Value) {
        self.boxes.insert(flow.block, boxed, bits);
        self.unboxed.insert(flow.block, bits, boxed);
    }

    /// Whether boxing may make an object, which has an identity.
    pub(super) fn may_allocate(&self, repr: ReprId) -> bool {
        self.definitions[self.definitions[repr].make].traits.unstable
    }

    /// Where a representation's test looks at some bits, notes that `bits` has them.
    fn note_tag(&mut self, flow: &mut Flow, repr: ReprId, bits: Value) {
        let test = self.apply(flow, self.definitions[repr].test, bits);
        let (test, negated) = if let Node::Unary(Unary::Not, _, inner) = self.graph.node(test) {
            (inner, true)
        } else {
            (test, false)
        };
        if let Node::Binary(Binary::Equal, _, masked, expected) = self.graph.node(test)
            && let Node::Binary(Binary::And, _, tested, mask) = self.graph.node(masked)
            && let (Some(mask), Some(expected)) =
                (self.graph.as_constant(mask), self.graph.as_constant(expected))
            && tested == bits
            && (!negated || mask.is_power_of_two())
        {
            self.graph.note_tag(flow.block, bits, mask, if negated { expected ^ mask } else { expected });
        }
    }

    /// The representation and payload of `value`, if they are known here.
    pub(super) fn typed(&self, flow: &Flow, value: Value) -> Option<(ReprId, Value)> {
        let boxed = self.unboxed.get(&self.graph, flow.block, &value).unwrap_or(value);
        if let Node::Boxed(repr, payload) = self.graph.node(boxed) { Some((repr, payload)) } else { None }
    }

    /// The payload of `value`, if it is known without a test to be of `repr`.
    pub(super) fn payload(&mut self, flow: &mut Flow, value: Value, repr: ReprId) -> Option<Value> {
        let definition = &self.definitions[repr];
        if self.graph.as_constant(value).is_some() && !self.definitions[definition.test].traits.memory {
            let test = self.apply(flow, definition.test, value);
            return (self.graph.as_constant(test) == Some(1))
                .then(|| self.apply(flow, definition.unbox, value));
        }
        self.typed(flow, value).filter(|&(held, _)| held == repr).map(|(_, payload)| payload)
    }

    /// Guards that `value` is of `repr`, and gives its payload.
    pub(super) fn unbox(&mut self, flow: &mut Flow, repr: ReprId, value: Value) -> Option<Value> {
        if let Some(payload) = self.payload(flow, value, repr) {
            return Some(payload);
        }
        // No value has two representations.
        let test = match self.typed(flow, value) {
            Some(_) => self.graph.constant(Scalar::Bool, 0),
            None => self.apply(flow, self.definitions[repr].test, value),
        };
        self.guard(flow, test, true)?;
        let payload = self.apply(flow, self.definitions[repr].unbox, value);
        let boxed = self.boxed(repr, payload);
        self.note_box(flow, boxed, value);
        self.note_tag(flow, repr, value);
        Some(payload)
    }
}
