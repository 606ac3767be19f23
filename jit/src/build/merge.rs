//! Where paths meet: plain joins, and the headers of loops.

use hashbrown::HashMap;
use supergen_codegen::ir::ReprId;

use super::Builder;
use super::position::Position;
use super::state::{Cell, Flow, Region};
use crate::exits::Reason;
use crate::ssa::{BlockId, Location, Node, Terminator, Value, WORD};

/// How a value crosses into a block, from the best way to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Passing {
    /// It is the same on every path.
    Same,
    Unboxed(ReprId),
    Boxed,
    Memory,
}

/// What a loop changes. It starts out as nothing, and grows until it covers the back edges.
#[derive(Default)]
pub(super) struct LoopEffects {
    /// With whether memory may be out of date.
    cells: HashMap<Location, (Passing, bool)>,
    regions: Vec<Region>,
}

/// The block that a loop goes back to, and what is known at its start.
pub(super) struct Header {
    flow: Flow,
    parameters: Vec<(Location, Passing)>,
}

impl Builder<'_> {
    /// The best way to pass one value from each flow.
    fn passing(&mut self, flows: &mut [Flow], values: &[Value]) -> Passing {
        if values.iter().all(|&value| value == values[0]) {
            return Passing::Same;
        }
        let candidate = flows.iter().zip(values).find_map(|(flow, &value)| self.typed(flow, value));
        candidate
            .filter(|&(repr, _)| {
                flows.iter_mut().zip(values).all(|(flow, &value)| self.payload(flow, value, repr).is_some())
            })
            .map_or(Passing::Boxed, |(repr, _)| Passing::Unboxed(repr))
    }

    fn argument(&mut self, flow: &mut Flow, value: Value, passing: Passing) -> Value {
        // Once in a register, an address could reach the virtual stack unseen.
        self.escaped |= self.graph.as_location(value).is_some();
        match passing {
            Passing::Unboxed(repr) => self.payload(flow, value, repr).expect("the passing was chosen to fit"),
            _ => self.materialize(flow, value),
        }
    }

    fn parameter(&mut self, block: BlockId, passing: Passing, argument: Value) -> Value {
        let parameter = self.graph.parameter(block, self.graph.scalar(argument));
        if let Passing::Unboxed(repr) = passing { self.boxed(repr, parameter) } else { parameter }
    }

    /// An unboxed parameter is boxed afresh. Where the same value lives on elsewhere, the two boxes
    /// must be one object, so the path leaves unless the value boxes without allocating.
    fn keep_identities(
        &mut self,
        flow: &mut Flow,
        parameters: &[(Location, Passing)],
        position: Option<&Position>,
    ) {
        let Some(position) = position else { return };
        for &(at, passing) in parameters {
            let (Passing::Unboxed(repr), Some(cell)) = (passing, flow.cells.get(at)) else { continue };
            let is_shared = !matches!(self.graph.node(cell.value), Node::Boxed(..))
                || flow.cells.0.iter().any(|&(other, held)| other != at && held.value == cell.value);
            if self.may_allocate(repr) && is_shared {
                let bits = self.materialize(flow, cell.value);
                let test = self.apply(flow, self.definitions[repr].test, bits);
                self.fail_to_exit(flow, position, Reason::Identity);
                self.guard(flow, test, true);
            }
        }
    }

    /// Whether unboxing at `position` has been found to lose identities.
    fn must_box(&self, passing: Passing, position: Option<&Position>) -> bool {
        matches!(passing, Passing::Unboxed(repr) if self.may_allocate(repr))
            && position.is_some_and(|position| self.lessons.boxed_at.contains(&position.current.pc))
    }

    /// Joins `flows`, which are at `position` unless they are inside an instruction.
    pub(super) fn join(&mut self, mut flows: Vec<Flow>, position: Option<&Position>) -> Option<Flow> {
        if flows.len() < 2 {
            return flows.pop();
        }
        self.escaped |= flows.iter().any(|flow| (flow.sp, flow.fp) != (flows[0].sp, flows[0].fp));
        let (mut kept, mut parameters, mut values) = (Vec::new(), Vec::new(), Vec::new());
        for (at, first) in flows[0].cells.0.clone() {
            let cells = || flows.iter().filter_map(|flow| flow.cells.get(at));
            let dirty = cells().any(|cell| cell.dirty);
            values.clear();
            values.extend(cells().map(|cell| cell.value));
            let passing =
                if values.len() < flows.len() { Passing::Memory } else { self.passing(&mut flows, &values) };
            match if self.must_box(passing, position) { Passing::Boxed } else { passing } {
                Passing::Memory => continue,
                Passing::Same => {}
                passing => parameters.push((at, passing)),
            }
            kept.push((at, Cell { dirty, ..first }));
        }
        let mut temporaries = Vec::new();
        for index in 0..flows[0].temporaries.len() {
            let values: Option<Vec<Value>> = flows.iter().map(|flow| flow.temporaries[index]).collect();
            temporaries.push(values.map(|values| self.passing(&mut flows, &values)));
        }

        let mut all_arguments = Vec::new();
        for flow in &mut flows {
            self.flush(flow, |at| kept.binary_search_by_key(&at, |&(held, _)| held).is_err());
            let mut arguments = self.cell_arguments(flow, &parameters, position);
            for (index, passing) in temporaries.iter().enumerate() {
                if let (Some(passing), Some(value)) =
                    (passing.filter(|&passing| passing != Passing::Same), flow.temporaries[index])
                {
                    arguments.push(self.argument(flow, value, passing));
                }
            }
            all_arguments.push(arguments);
        }
        let dominator =
            flows.iter().fold(flows[0].block, |above, flow| self.graph.common_dominator(above, flow.block));
        let block = self.graph.block(dominator, flows.iter().all(|flow| self.graph[flow.block].cold));

        let mut joined = Flow { block, ..flows[0].clone() };
        joined.cells.0 = kept;
        let mut samples = all_arguments[0].clone().into_iter();
        self.bind_parameters(&mut joined, &parameters, &mut samples);
        for (slot, passing) in joined.temporaries.iter_mut().zip(temporaries) {
            if passing != Some(Passing::Same) {
                *slot = passing.and_then(|passing| Some(self.parameter(block, passing, samples.next()?)));
            }
        }
        for (flow, arguments) in flows.iter().zip(all_arguments) {
            self.graph[flow.block].terminator = Terminator::Jump(block, arguments);
            joined.expected = joined.expected.or(flow.expected.clone());
        }
        let changed: Vec<Region> =
            flows[1..].iter().flat_map(|flow| flow.versions.differences(&flows[0].versions)).collect();
        changed.into_iter().for_each(|region| self.change(&mut joined, region));
        Some(joined)
    }

    fn cell_arguments(
        &mut self,
        flow: &mut Flow,
        parameters: &[(Location, Passing)],
        position: Option<&Position>,
    ) -> Vec<Value> {
        self.keep_identities(flow, parameters, position);
        let mut arguments = Vec::new();
        for &(at, passing) in parameters {
            let value = flow.cells.get(at).expect("the passing was chosen to fit").value;
            arguments.push(self.argument(flow, value, passing));
        }
        arguments
    }

    fn bind_parameters(
        &mut self,
        flow: &mut Flow,
        parameters: &[(Location, Passing)],
        samples: &mut impl Iterator<Item = Value>,
    ) {
        for (&(at, passing), sample) in parameters.iter().zip(samples) {
            let cell = flow.cells.get(at).expect("a parameter's cell is kept");
            let value = self.parameter(flow.block, passing, sample);
            flow.cells.set(at, Cell { value, ..cell });
        }
    }

    /// Widens `effects` until `after` can continue as `before` began. Says whether they sufficed.
    fn cover(&mut self, effects: &mut LoopEffects, before: &Flow, after: &mut Flow, settled: bool) -> bool {
        let mut sufficed = true;
        for &(at, first) in &before.cells.0 {
            let known = effects.cells.get(&at).copied().unwrap_or((Passing::Same, false));
            let needed = match after.cells.get(at) {
                None if settled => (Passing::Memory, false),
                None => continue,
                Some(last) => {
                    let repr = self
                        .typed(before, first.value)
                        .filter(|_| settled)
                        .or(self.typed(after, last.value))
                        .map(|(repr, _)| repr);
                    let unboxed = repr
                        .filter(|&repr| self.payload(after, last.value, repr).is_some())
                        .map(Passing::Unboxed);
                    let passing = match known.0 {
                        Passing::Same if last.value == first.value => Passing::Same,
                        Passing::Same => unboxed.unwrap_or(Passing::Boxed),
                        Passing::Unboxed(_) if unboxed == Some(known.0) => known.0,
                        _ => Passing::Boxed,
                    };
                    (
                        passing,
                        known.1
                            || last.dirty
                                && !(settled && first.dirty)
                                && (settled || passing != Passing::Same),
                    )
                }
            };
            sufficed &= needed == known;
            effects.cells.insert(at, needed);
        }
        for region in before.versions.differences(&after.versions) {
            if !effects.regions.contains(&region) && !effects.regions.contains(&Region::Everything) {
                effects.regions.push(region);
                sufficed = false;
            }
        }
        sufficed
    }

    /// Begins the steady laps of a loop. `first_lap` is how its peeled iteration began, if it had one.
    pub(super) fn open_loop(&mut self, mut flow: Flow, position: &Position, first_lap: Option<Flow>) -> Flow {
        let key = position.key();
        let mut effects = self.findings.loops.remove(&key).unwrap_or_else(|| {
            // What the first lap changed is a good guess at what every lap will.
            let mut guess = LoopEffects::default();
            if let Some(mut before) = first_lap {
                for &(at, cell) in flow.cells.0.iter().filter(|(_, cell)| cell.dirty) {
                    let absent = Cell { value: self.graph.defined(WORD), ..cell };
                    before.cells.set(at, before.cells.get(at).unwrap_or(absent));
                }
                self.cover(&mut guess, &before, &mut flow, false);
            }
            guess
        });
        let mut parameters = Vec::new();
        for (at, cell) in flow.cells.0.clone() {
            let Some((passing, _)) = effects.cells.get_mut(&at) else { continue };
            if matches!(*passing, Passing::Unboxed(repr) if self.payload(&mut flow, cell.value, repr).is_none())
                || self.must_box(*passing, Some(position))
            {
                *passing = Passing::Boxed;
            }
            if matches!(passing, Passing::Unboxed(_) | Passing::Boxed) {
                parameters.push((at, *passing));
            }
        }
        self.spill(&mut flow, |at| {
            effects.cells.get(&at).is_some_and(|&(passing, _)| passing == Passing::Memory)
        });
        let arguments = self.cell_arguments(&mut flow, &parameters, Some(position));
        let entry = flow.block;
        flow.block = self.graph.block(entry, false);
        self.bind_parameters(&mut flow, &parameters, &mut arguments.iter().copied());
        self.graph[entry].terminator = Terminator::Jump(flow.block, arguments);
        for (at, cell) in &mut flow.cells.0 {
            cell.dirty |= effects.cells.get(at).is_some_and(|&(_, dirty)| dirty);
        }
        effects.regions.iter().for_each(|&region| self.change(&mut flow, region));
        self.findings.loops.insert(key.clone(), effects);
        self.headers.insert(key, Header { flow: flow.clone(), parameters });
        flow
    }

    /// Takes `flow` back to the header at `position`, if it is one that has been opened.
    pub(super) fn close_loop(&mut self, flow: &mut Flow, position: &Position) -> bool {
        let key = position.key();
        let Some(header) = self.headers.remove(&key) else { return false };
        let mut effects = self.findings.loops.remove(&key).unwrap_or_default();
        if self.cover(&mut effects, &header.flow, flow, true) {
            self.flush(flow, |at| header.flow.cells.get(at).is_none());
            let arguments = self.cell_arguments(flow, &header.parameters, Some(position));
            self.graph[flow.block].terminator = Terminator::Jump(header.flow.block, arguments);
        } else {
            self.must_retry = true;
        }
        self.findings.loops.insert(key.clone(), effects);
        self.headers.insert(key, header);
        true
    }
}
