//! Removes from a plan what nothing needs. The fuser loads and computes eagerly, and relies on this.

use std::mem;

use super::plan::*;
use crate::ir::Definitions;

/// Prunes `plan`, and says for each variable whether it is still there.
pub(super) fn prune(plan: &mut Plan, definitions: &Definitions) -> Vec<bool> {
    drop_idle_attempts(plan);
    let mut liveness = Liveness {
        definitions,
        variables: vec![false; plan.variables.len()],
        blocks: vec![false; plan.blocks.len()],
        changed: true,
    };
    // Only loops need a second round.
    while mem::take(&mut liveness.changed) {
        liveness.mark(plan, Plan::ENTRY);
    }
    plan.blocks
        .iter_mut()
        .for_each(|steps| steps.retain(|step| matches!(step, Step::Cold) || liveness.needs(step)));
    liveness.variables
}

/// An attempt that cannot fail takes the place of the fallback that follows it.
fn drop_idle_attempts(plan: &mut Plan) {
    let mut fails = vec![false; plan.blocks.len()];
    plan.walk(&mut |step| {
        if let Step::Guard(_, _, block) | Step::Break(block) = step {
            fails[block.0] = true;
        }
    });
    let idle = |(position, step): (usize, &Step)| match step {
        Step::Attempt(body) if !fails[body.0] => Some((position, *body)),
        _ => None,
    };
    for block in 0..plan.blocks.len() {
        while let Some((position, body)) = plan.blocks[block].iter().enumerate().find_map(idle) {
            let steps = mem::take(&mut plan.blocks[body.0]);
            plan.blocks[block].splice(position.., steps);
        }
    }
}

struct Liveness<'d> {
    definitions: &'d Definitions,
    variables: Vec<bool>,
    blocks: Vec<bool>,
    changed: bool,
}

impl Liveness<'_> {
    fn needs(&self, step: &Step) -> bool {
        match step {
            Step::Let(variable, _) | Step::Declare(variable) | Step::Assign(variable, _) => {
                self.variables[variable.0]
            }
            Step::Call(result, function, _) if self.definitions[*function].effects.is_pure() => {
                result.is_some_and(|variable| self.variables[variable.0])
            }
            Step::If(_, then, otherwise) => self.blocks[then.0] || self.blocks[otherwise.0],
            Step::Cold => false,
            _ => true,
        }
    }

    fn mark(&mut self, plan: &Plan, block: BlockId) {
        for step in plan.blocks[block.0].iter().rev() {
            step.blocks().into_iter().flatten().for_each(|inner| self.mark(plan, inner));
            if !self.needs(step) {
                continue;
            }
            self.blocks[block.0] = true;
            match step {
                Step::Let(_, operation) => {
                    operation.atoms().iter().flatten().for_each(|atom| self.read(atom))
                }
                Step::Assign(_, atom) | Step::If(atom, ..) | Step::Guard(atom, ..) | Step::Return(atom) => {
                    self.read(atom)
                }
                Step::Store(_, Address(base, offset), value) => {
                    [base, offset, value].into_iter().for_each(|atom| self.read(atom))
                }
                Step::Call(_, _, arguments) | Step::Transfer(_, arguments) => {
                    arguments.iter().for_each(|atom| self.read(atom))
                }
                Step::Save(registers) | Step::Jump(_, registers) => {
                    let Registers { pc, sp, fp, top } = registers;
                    [pc, sp, fp].into_iter().chain(top).for_each(|atom| self.read(atom));
                }
                _ => {}
            }
        }
    }

    fn read(&mut self, atom: &Atom) {
        if let Atom::Variable(variable) = atom {
            self.changed |= !mem::replace(&mut self.variables[variable.0], true);
        }
    }
}
