//! A handler to test, and a layout of sites that it fits.

use supergen_codegen::ir::Opcode;

use super::World;
use super::samples::{LANDING_SIZE, LANDINGS};
use crate::runtime::{Constraint, Handler, Tables};

pub(super) struct Case {
    pub name: String,
    pub handler: Handler,
    pub steps: Vec<Step>,
    pub loops: bool,
}

pub(super) struct Step {
    pub opcode: Opcode,
    /// `None` for the general handler.
    pub arm: Option<usize>,
    /// Whether the next step is at the label.
    pub taken: bool,
    /// The operands that the handler requires a value of.
    pub fixed: Vec<(usize, u64)>,
    pub pc: u64,
    pub size: u64,
}

impl Case {
    pub fn all(world: &World, tables: &Tables) -> Vec<Case> {
        let step = |&(entry, taken): &(u16, bool)| {
            let opcode = tables.arms[usize::from(entry)].opcode;
            let instruction = &tables.instructions[opcode];
            let arm = (entry <= instruction.last_arm()).then(|| usize::from(entry - instruction.first_arm));
            Step {
                opcode: Opcode(opcode),
                arm,
                taken,
                fixed: Vec::new(),
                pc: 0,
                size: instruction.size as u64,
            }
        };
        let mut cases = Vec::new();
        for (entry, arm) in (0..).zip(tables.arms) {
            // Where there is a choice, `else` is part of the general handler and has none of its own.
            if arm.name != Some("else") {
                let instruction = &world.definitions.instructions[arm.opcode].name;
                let name = arm.name.map_or(instruction.clone(), |arm| format!("{instruction}.{arm}"));
                cases.push(Case {
                    name,
                    handler: arm.handler,
                    steps: vec![step(&(entry, false))],
                    loops: false,
                });
            }
        }
        for tile in tables.tiles {
            let mut steps: Vec<_> = tile.steps.iter().map(step).collect();
            for &(step, operand, constraint) in tile.constraints {
                let value = match constraint {
                    Constraint::Fixed(value) => value as u64,
                    Constraint::Variable(number, _) => number as u64 + 1,
                };
                steps[step].fixed.push((operand, value));
            }
            cases.push(Case { name: tile.name.into(), handler: tile.handler, steps, loops: tile.loops });
        }
        cases.iter_mut().for_each(|case| case.lay_out(world.arena.code.start + LANDINGS * LANDING_SIZE));
        cases
    }

    /// Leaves room for a landing after each taken branch, and after the last site.
    fn lay_out(&mut self, mut pc: u64) {
        // In a loop, whatever follows the last taken branch falls through into the first step.
        let last_taken = self.steps.iter().rposition(|step| step.taken).filter(|_| self.loops);
        let (front, back) = self.steps.split_at_mut(last_taken.map_or(0, |last| last + 1));
        for step in back.iter_mut().chain(front) {
            step.pc = pc;
            pc += step.size + if step.taken { LANDING_SIZE } else { 0 };
        }
    }

    /// Every address at which a run may end.
    pub fn sites(&self, world: &World) -> impl Iterator<Item = u64> {
        let landings = (0..LANDINGS).map(|number| world.arena.landing(number));
        landings.chain(self.steps.iter().flat_map(|step| [step.pc, step.pc + step.size]))
    }
}
