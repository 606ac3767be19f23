//! Finds hot pairs of instructions that a peephole rule might shorten, from their shapes alone.

use std::collections::BTreeMap;

use supergen::profile::Step;

use crate::definitions::Definitions;
use crate::profile::Profile;
use crate::select::catalog::{Arm, Role};
use crate::select::ranked;

/// A pair that seems to do more than it needs to.
pub(super) struct Candidate {
    pub sequence: String,
    pub reason: &'static str,
    /// How often it runs, per instruction executed.
    pub share: f64,
}

/// Whether the arm takes one value and does nothing with it.
fn discards(arm: &Arm) -> bool {
    arm.inputs.len() == 1 && arm.outputs.is_empty() && arm.operands.is_empty() && arm.bytes <= 1
}

fn reason(definitions: &Definitions, first: &Step, second: &Step) -> Option<&'static str> {
    let Definitions { ir, catalog } = definitions;
    let arm = |step: &Step| catalog.find(&step.instruction, step.arm.as_deref()).map(|id| &catalog[id]);
    let is_jump = |step: &Step| {
        ir.opcode(&step.instruction).is_some_and(|opcode| ir[opcode].diverges && ir[opcode].label().is_some())
    };
    let (earlier, later) = (arm(first)?, arm(second)?);
    let same_operands = first.operands == second.operands && !first.operands.contains(&None);
    Some(match (&*earlier.operands, &*later.operands) {
        _ if !earlier.ends && !earlier.outputs.is_empty() && discards(later) => {
            "a value is computed and dropped"
        }
        _ if is_jump(first) && is_jump(second) => "a jump leads to a jump",
        ([Role::Load(from)], [Role::Store(to)]) if from == to && same_operands => {
            "a variable is assigned to itself"
        }
        ([Role::Store(to)], [Role::Load(from)]) if from == to && same_operands => {
            "a variable is read just after it is assigned"
        }
        _ => return None,
    })
}

/// The candidates, hottest first.
pub(super) fn candidates(profile: &Profile, definitions: &Definitions) -> Vec<Candidate> {
    let mut shares = BTreeMap::new();
    for (first, second, _, share) in profile.successions() {
        if let Some(reason) = reason(definitions, first, second) {
            *shares.entry((&first.instruction, &second.instruction, reason)).or_default() += share;
        }
    }
    let hottest = ranked(&shares).into_iter();
    hottest
        .map(|(&(first, second, reason), share)| Candidate {
            sequence: format!("{first} {second}"),
            reason,
            share,
        })
        .collect()
}
