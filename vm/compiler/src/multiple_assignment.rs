//! `a, b = values`. The targets' operands are evaluated first, then the values, and then each target
//! is assigned from left to right.

use hashbrown::HashSet;
use ruby_prism::{MultiWriteNode, Node, NodeList};
use superrb_bytecode::Insn;

use crate::arguments::CHUNK;
use crate::code::Slot;
use crate::collections::is_splat;
use crate::compiler::{Compiler, Want};
use crate::places::Place;

/// The places among which a value is divided.
pub(crate) struct Parts {
    places: Vec<Place>,
    /// Which of them takes the rest.
    splat: Option<usize>,
}

impl Parts {
    pub fn of(places: impl Iterator<Item = Place>) -> Self {
        Self { places: places.collect(), splat: None }
    }

    /// Whether nothing can tell in what order the places are assigned.
    fn is_unordered(&self) -> bool {
        let mut seen = HashSet::new();
        self.places.iter().all(|place| matches!(place, Place::Local(variable) if seen.insert(*variable)))
    }
}

impl Compiler<'_> {
    pub fn parts(&mut self, lefts: &NodeList, rest: Option<Node>, rights: &NodeList) -> Parts {
        let rest = rest.filter(|rest| rest.as_splat_node().is_some());
        let splat = rest.is_some().then_some(lefts.len());
        Parts {
            places: lefts.iter().chain(rest).chain(rights).map(|target| self.target_place(&target)).collect(),
            splat,
        }
    }

    pub fn multiple_assignment(&mut self, node: &MultiWriteNode, want: Want) {
        let depth = self.code.depth();
        let parts = self.parts(&node.lefts(), node.rest(), &node.rights());
        let listed = node.value().as_array_node().map(|array| array.elements()).filter(|values| {
            let pairs_up = parts.splat.is_none() && values.len() == parts.places.len();
            pairs_up && values.len() <= CHUNK.into() && !values.iter().any(|value| is_splat(&value))
        });
        if let Some(values) = listed {
            values.iter().for_each(|value| self.value(&value));
            self.at(&node.location());
            self.write_in_parallel(&parts, want);
        } else {
            self.value(&node.value());
            if want.is_used() {
                self.emit(Insn::Dup);
            }
            self.at(&node.location());
            self.write_parts(&parts);
        }
        if want.is_used() {
            self.code.slide_to(depth);
            self.deliver(want);
        } else {
            self.code.drop_to(depth);
        }
    }

    /// Assigns one value from the stack to each place. They become an array only if that is used.
    fn write_in_parallel(&mut self, parts: &Parts, want: Want) {
        let places = &parts.places;
        if !want.is_used() && parts.is_unordered() {
            return places.iter().rev().for_each(|place| self.write_place(place));
        }
        let first = self.code.depth().saturating_sub(places.len());
        for (slot, place) in (first..).zip(places) {
            self.write_distant_place(place, |this| this.code.copy(Slot(slot)));
        }
        if want.is_used() {
            self.emit(Insn::Newarray { count: places.len() as u16 });
        }
    }

    /// Pops a value and divides it among `parts`.
    pub fn write_parts(&mut self, parts: &Parts) {
        let count = parts.places.len();
        let insn = match parts.splat {
            None if count == 2 => Insn::Expandpair,
            None => Insn::Expandarray { before: self.code.count(count), rest: false, after: 0 },
            Some(at) => Insn::Expandarray {
                before: self.code.count(at),
                rest: true,
                after: self.code.count(count - at - 1),
            },
        };
        self.emit(insn);
        for place in &parts.places {
            if place.operands().is_some() {
                let part = self.code.top();
                self.write_distant_place(place, |this| this.code.copy(part));
                self.emit(Insn::Pop);
            } else {
                self.write_place(place);
            }
        }
    }
}
