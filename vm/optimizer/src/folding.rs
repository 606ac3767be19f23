//! Overlays the instructions whose outcome is known with one that skips them.
//!
//! Nothing is deleted, so a fold is withdrawn by taking the overlay off its arm, even mid-method.

use supergen::{Assembler, Engine, Folded, Instruction, Label};
use superrb_bytecode::{Assumption, Immediate, Insn, Unit, UnitKind};

use crate::constants::Propagation;

/// The fewest instructions that an overlay replaces.
const SHORTEST: usize = 3;
/// The same where a loop reads a variable. A superinstruction does `n - 1` or `if n < 2` in one dispatch
/// along with its neighbours, and an overlay would split it.
const SHORTEST_IN_LOOP: usize = 5;

#[derive(Clone, Copy)]
enum Outcome {
    Value(u64),
    /// Nothing is left, and control goes to this label or falls through.
    Jump(Option<Label>),
}

/// Consecutive instructions that take nothing from the stack, and whose outcome is known.
#[derive(Clone, Copy)]
struct Run {
    start: usize,
    end: usize,
    outcome: Outcome,
    /// Whether it rests only on the operators of numbers.
    numeric: bool,
}

/// The assumptions that withdraw a fold, as the overlay's own arm declares them.
fn assumptions(engine: &Engine<Insn>, numeric: bool) -> Vec<Assumption> {
    let overlay = Insn::Putfolded { result: Immediate::NIL, numeric, past: Assembler::<Insn>::new().label() };
    engine.interpreter().fold(overlay, &[]).expect("an overlay touches nothing").assumptions
}

/// Whether a literal is stored or meets another, without which nothing is worth folding.
fn has_constants(insns: &[Insn]) -> bool {
    use Insn::*;
    let is_literal = |insn| {
        matches!(insn, Putnil | Puttrue | Putfalse | Putinteger { .. } | Putfloat { .. } | Putsymbol { .. })
    };
    insns.windows(2).any(|pair| {
        is_literal(pair[0]) && (is_literal(pair[1]) || matches!(pair[1], Setlocal { .. } | Dup | Jump { .. }))
    })
}

/// Adds the instruction at `index` to `runs`, joined with those that compute its inputs.
fn extend(runs: &mut Vec<Run>, index: usize, inputs: usize, folded: &Folded<Assumption>, numeric: bool) {
    let outcome = match (&*folded.outputs, folded.branch) {
        (&[value], None) => Outcome::Value(value),
        ([], branch) => Outcome::Jump(branch),
        _ => return,
    };
    let Some(first) = runs.len().checked_sub(inputs) else { return };
    let joined = runs[first..].iter().try_rfold(
        Run { start: index, end: index + 1, outcome, numeric },
        |run, input| {
            let feeds = input.end == run.start && matches!(input.outcome, Outcome::Value(_));
            feeds.then_some(Run { start: input.start, numeric: run.numeric && input.numeric, ..run })
        },
    );
    if let Some(run) = joined {
        runs.truncate(first);
        runs.push(run);
    }
}

/// Whether each instruction lies in a loop. A block counts as one.
fn loops(unit: &Unit) -> Vec<bool> {
    let bytecode = &unit.bytecode;
    let mut head = if unit.kind == UnitKind::Block { 0 } else { usize::MAX };
    let mut in_loop = vec![false; bytecode.insns().len()];
    for (index, insn) in bytecode.insns().iter().enumerate().rev() {
        head = insn.labels().map(|label| bytecode.index_of(label)).fold(head, usize::min);
        in_loop[index] = head <= index;
    }
    in_loop
}

pub(crate) fn fold(unit: &Unit, engine: &Engine<Insn>) -> Option<Unit> {
    let insns = unit.bytecode.insns();
    if !has_constants(insns) {
        return None;
    }
    let [numeric, general] = [true, false].map(|numeric| assumptions(engine, numeric));
    let propagation = Propagation::solve(unit, engine.interpreter(), &general);
    let mut runs = Vec::new();
    for &start in propagation.blocks.keys() {
        let mut in_block = Vec::new();
        propagation.run(start, |index, folded| {
            if let Some(folded) = folded {
                let is_numeric = folded.assumptions.iter().all(|assumption| numeric.contains(assumption));
                extend(&mut in_block, index, insns[index].stack_effect().pops as usize, folded, is_numeric);
            }
        });
        runs.extend(in_block.into_iter().filter(|run| run.end - run.start >= SHORTEST));
    }
    if runs.is_empty() {
        return None;
    }

    let in_loop = loops(unit);
    let [numeric_holds, general_holds] =
        [numeric, general].map(|list| list.iter().all(|&each| engine.holds(each)));
    runs.retain(|run| match run.outcome {
        Outcome::Value(_) if run.numeric => numeric_holds,
        _ => general_holds && (run.numeric || !in_loop[run.start] || run.end - run.start >= SHORTEST_IN_LOOP),
    });
    if runs.is_empty() { None } else { overlay(unit, &runs) }
}

/// Puts an overlay before each of `runs`, which are in order and apart.
fn overlay(unit: &Unit, runs: &[Run]) -> Option<Unit> {
    let (mut runs, mut open) = (runs.iter().peekable(), None);
    let bytecode = unit.bytecode.rewrite(|index, insn, code| {
        if let Some((_, past)) = open.take_if(|(end, _)| *end == index) {
            code.bind(past);
        }
        if let Some(&Run { end, outcome, numeric, .. }) = runs.next_if(|run| run.start == index) {
            let past = code.label();
            open = Some((end, past));
            match outcome {
                Outcome::Value(bits) => {
                    code.emit(Insn::Putfolded { result: Immediate(bits), numeric, past });
                    code.emit(Insn::Pop);
                }
                Outcome::Jump(target) => code.emit(Insn::Jumpfolded { target: target.unwrap_or(past) }),
            }
        }
        code.emit(insn);
    });
    Some(Unit { bytecode: bytecode.ok()?, ..unit.clone() })
}
