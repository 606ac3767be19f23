//! Conditional constant propagation: which variables and operands hold one value on every path that
//! can be taken. What an instruction makes of constants comes from running its own arm.
//!
//! Every fact here rests on all the assumptions that the caller permits.

use std::collections::{BTreeMap, BTreeSet};

use supergen::{Folded, Instruction, Interpreter};
use superrb_bytecode::{Assumption, Insn, Local, Unit};

use crate::sharing::assigned_by_blocks;

/// Bounds the size of a state, and how often a block can be revisited.
const MAX_KNOWN_VARIABLES: usize = 32;

/// What is known at one point.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct State {
    variables: Vec<(Local, u64)>,
    stack: Vec<Option<u64>>,
}

impl State {
    fn unknown(depth: u32) -> Self {
        Self { variables: Vec::new(), stack: vec![None; depth as usize] }
    }

    /// Keeps what `other` agrees with, and says whether that lost anything.
    fn meet(&mut self, other: &Self) -> bool {
        let count = self.variables.len();
        self.variables.retain(|fact| other.variables.contains(fact));
        let mut changed = self.variables.len() < count;
        for (mine, theirs) in self.stack.iter_mut().zip(&other.stack) {
            changed |= mine.take_if(|mine| Some(*mine) != *theirs).is_some();
        }
        changed
    }
}

pub(crate) struct Propagation<'a> {
    unit: &'a Unit,
    interpreter: &'a Interpreter<Insn>,
    permitted: &'a [Assumption],
    shared: Vec<Local>,
    /// Whether control can arrive at each instruction from elsewhere than the one before.
    is_target: Vec<bool>,
    /// The state at the start of each block that can be reached.
    pub blocks: BTreeMap<usize, State>,
}

impl<'a> Propagation<'a> {
    pub fn solve(unit: &'a Unit, interpreter: &'a Interpreter<Insn>, permitted: &'a [Assumption]) -> Self {
        let bytecode = &unit.bytecode;
        let mut is_target = vec![false; bytecode.insns().len() + 1];
        bytecode.targets().for_each(|label| is_target[bytecode.index_of(label)] = true);
        // A handler can be entered from anywhere in its range, so it starts with no knowledge.
        let handlers = bytecode.handlers().iter().map(|handler| handler.target);
        let roots = bytecode.entries().iter().copied().chain(handlers).map(|label| bytecode.index_of(label));
        let root = |index| Some((index, State::unknown(bytecode.depth_before(index)?)));
        let blocks: BTreeMap<_, _> = roots.chain([0]).filter_map(root).collect();

        let mut pending: BTreeSet<usize> = blocks.keys().copied().collect();
        let mut this =
            Self { unit, interpreter, permitted, shared: assigned_by_blocks(unit), is_target, blocks };
        while let Some(start) = pending.pop_first() {
            for (successor, state) in this.run(start, |_, _| {}) {
                let changed = match this.blocks.get_mut(&successor) {
                    Some(known) => known.meet(&state),
                    None => this.blocks.insert(successor, state).is_none(),
                };
                pending.extend(changed.then_some(successor));
            }
        }
        this
    }

    /// Follows the block at `start`, and gives the blocks that it can lead to, with the state on arrival.
    /// `visit` is told what each instruction does, where that is known.
    pub fn run(
        &self,
        start: usize,
        mut visit: impl FnMut(usize, Option<&Folded<Assumption>>),
    ) -> Vec<(usize, State)> {
        let bytecode = &self.unit.bytecode;
        let (mut state, mut successors) = (self.blocks[&start].clone(), Vec::new());
        for (index, &insn) in bytecode.insns().iter().enumerate().skip(start) {
            if index > start && self.is_target[index] {
                successors.push((index, state));
                break;
            }
            let folded = self.step(insn, &mut state);
            visit(index, folded.as_ref());
            let decided = folded.map(|folded| folded.branch);
            let taken = insn.labels().filter(|&label| decided.is_none_or(|branch| branch == Some(label)));
            successors.extend(
                taken.chain(bytecode.table(index)).map(|label| (bytecode.index_of(label), state.clone())),
            );
            if !insn.form().falls_through || decided.flatten().is_some() {
                break;
            }
        }
        successors
    }

    fn step(&self, insn: Insn, state: &mut State) -> Option<Folded<Assumption>> {
        let effect = insn.stack_effect();
        let base = state.stack.len() - effect.pops as usize;
        let folded = match insn {
            Insn::Getlocal { index } => {
                let fact = state.variables.iter().find(|(variable, _)| *variable == index);
                fact.map(|&(_, value)| Folded {
                    outputs: vec![value],
                    branch: None,
                    assumptions: vec![Assumption::PrivateLocals],
                })
            }
            Insn::Setlocal { index } => {
                state.variables.retain(|(variable, _)| *variable != index);
                let value = state.stack[base].filter(|_| state.variables.len() < MAX_KNOWN_VARIABLES);
                state
                    .variables
                    .extend(value.filter(|_| !self.shared.contains(&index)).map(|value| (index, value)));
                None
            }
            // Where a table leads is not among what the instruction's arms can tell.
            Insn::OptCaseDispatch { .. } => None,
            _ => self.evaluate(insn, &state.stack[base..]),
        };
        state.stack.truncate(base);
        state.stack.extend(folded.iter().flat_map(|folded| &folded.outputs).copied().map(Some));
        state.stack.resize(base + effect.pushes as usize, None);
        folded
    }

    fn evaluate(&self, insn: Insn, inputs: &[Option<u64>]) -> Option<Folded<Assumption>> {
        let inputs: Vec<u64> = inputs.iter().copied().collect::<Option<_>>()?;
        let folded = self.interpreter.fold(insn, &inputs)?;
        folded.assumptions.iter().all(|assumption| self.permitted.contains(assumption)).then_some(folded)
    }
}
