//! Checks that a rule keeps the stack effect: the replacement may leave only where the pattern could,
//! at the same height, and may dig no deeper. Counts are any expressions, so it tries small operands.

use super::*;
use crate::fuse::plan::Atom;
use crate::fuse::{self, Known};

/// A label, as the number of the parameter that holds it, or `None` for the instruction after the match.
type Exit = Option<u64>;

/// Heights are counted from where the match starts.
#[derive(Default)]
struct Heights {
    exits: Vec<(Exit, i64)>,
    lowest: i64,
}

impl Heights {
    /// Gives the height after an instruction; `None` if only rustc knows a count.
    fn pass(
        &mut self,
        definitions: &Definitions,
        opcode: Opcode,
        operands: &[Atom],
        height: i64,
    ) -> Option<i64> {
        let instruction = &definitions[opcode];
        let known = |atom: &Atom| {
            if let Atom::Constant(_, bits) = atom { Known::Fixed(*bits as i64) } else { Known::Nothing }
        };
        let known: Vec<_> = operands.iter().map(known).collect();
        let [pops, pushes] = [&instruction.inputs, &instruction.outputs].map(|side| {
            let count = side
                .group
                .as_ref()
                .map_or(Some(0), |group| fuse::count(definitions, opcode, group, &known).constant());
            Some(side.singles.len() as i64 + i64::from(i32::try_from(count? as i64).ok()?))
        });
        self.lowest = self.lowest.min(height - pops?);
        let after = height - pops? + pushes?;
        for (operand, value) in instruction.operands.iter().zip(operands) {
            if let (Role::Label, Atom::Constant(_, label)) = (operand.role, value) {
                self.exits.push((Some(*label), after));
            }
        }
        Some(after)
    }

    fn run(&mut self, definitions: &Definitions, sequence: &[(Opcode, Vec<Atom>)]) -> Option<()> {
        let end = sequence
            .iter()
            .try_fold(0, |height, (opcode, operands)| self.pass(definitions, *opcode, operands, height))?;
        if sequence.iter().all(|(opcode, _)| !definitions[*opcode].diverges) {
            self.exits.push((None, end));
        }
        Some(())
    }

    fn at(&self, exit: Exit) -> Option<i64> {
        self.exits.iter().find(|(other, _)| *other == exit).map(|(_, height)| *height)
    }
}

pub(super) fn check(definitions: &Definitions, rule: &Rule, span: Span) -> Option<Diagnostic> {
    // A sample holds two bits for each of up to three operands; further operands reuse them.
    let samples = 4_u64.pow(rule.operands.len().min(3) as u32);
    let (before, after) =
        (0..samples).filter_map(|sample| measure(definitions, rule, sample)).find(|(before, after)| {
            after.lowest < before.lowest
                || after.exits.iter().any(|(exit, height)| before.at(*exit) != Some(*height))
        })?;
    let help = match after.exits.iter().find(|(exit, height)| before.at(*exit) != Some(*height)) {
        Some(&(exit, height)) => {
            let place = if exit.is_some() { "a label" } else { "the next instruction" };
            match before.at(exit) {
                Some(old) => format!(
                    "the pattern reaches {place} with the stack changed by {old}, and the replacement by {height}"
                ),
                None => format!("the replacement reaches {place}, and the pattern does not"),
            }
        }
        None => format!(
            "the replacement needs {} on the stack, and the pattern only {}",
            -after.lowest, -before.lowest
        ),
    };
    Some(Diagnostic::new(span, format!("`{}` changes the stack effect", rule.name)).help(help))
}

/// The heights of the pattern and of the replacement, unless the rule does not apply to this sample.
fn measure(definitions: &Definitions, rule: &Rule, sample: u64) -> Option<(Heights, Heights)> {
    let value = |function: FunctionId, arguments: &[Atom], operand: &Operand| {
        let arguments = &arguments[..definitions[function].parameters.len()];
        let unknown = Atom::Parameter(fuse::plan::Parameter::Operand(0, operand.scalar));
        fuse::function(definitions, function, arguments)
            .constant()
            .map_or(unknown, |bits| Atom::Constant(operand.scalar, bits))
    };
    let mut arguments = Vec::new();
    let mut matched: Vec<_> = rule.matched.iter().map(|opcode| (*opcode, Vec::new())).collect();
    for (index, (position, _, operand)) in rule.parameters(definitions).enumerate() {
        // Every pair of neighbouring operands meets every pair of small values.
        let small = sample >> (2 * (index % 3)) & if operand.scalar == Scalar::Bool { 1 } else { 3 };
        arguments.push(match rule.operands[index] {
            Requirement::Equals(function) => value(function, &arguments, operand),
            _ => {
                Atom::Constant(operand.scalar, if operand.role == Role::Label { index as u64 } else { small })
            }
        });
        matched[position].1.push(arguments[index]);
    }
    if rule
        .condition
        .is_some_and(|condition| fuse::function(definitions, condition, &arguments).constant() == Some(0))
    {
        return None;
    }

    let mut before = Heights::default();
    before.run(definitions, &matched[..rule.length])?;
    for (index, requirement) in rule.operands.iter().enumerate() {
        match (*requirement, before.at(Some(index as u64))) {
            (Requirement::LeadsToNext, Some(height)) => before.exits.push((None, height)),
            (Requirement::LeadsTo(position), Some(height)) => {
                before.pass(definitions, matched[position].0, &matched[position].1, height)?;
            }
            _ => {}
        }
    }
    let replacement = rule.replacement.iter().map(|(opcode, functions)| {
        let operands = functions.iter().zip(&definitions[*opcode].operands);
        (*opcode, operands.map(|(function, operand)| value(*function, &arguments, operand)).collect())
    });
    let mut after = Heights::default();
    after.run(definitions, &replacement.collect::<Vec<_>>())?;
    Some((before, after))
}
