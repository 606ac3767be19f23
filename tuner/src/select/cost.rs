//! What fusing saves, in estimated cycles, and what it costs, in estimated bytes.
//!
//! The search weighs a million candidates, so this is a linear model that takes a few nanoseconds per
//! component. The fuser itself is asked only about the entries that win.

use super::catalog::{Arm, Catalog, Repr, Role, SlotKind};
use super::sequence::{Sequence, Value, number};
use crate::profile::Profile;

/// A correctly predicted dispatch, with the updates of `pc` and `sp` that go with it.
const PREDICTED_DISPATCH: f64 = 2.0;
const MISPREDICTION: f64 = 16.0;
/// Branch misses per dispatch when no counter says better.
const ASSUMED_MISS_RATE: f64 = 0.05;
/// Keeping a value in a register, not storing it on the stack and loading it again.
const STACK_ROUND_TRIP: f64 = 1.0;
/// Not boxing, testing and unboxing a value.
const INTEGER_CONVERSION: f64 = 1.0;
const FLOAT_CONVERSION: f64 = 5.0;
/// Not loading, testing and unboxing a slot that was read or written earlier.
pub const SLOT_REUSE: f64 = 1.5;
/// Not loading an operand, and folding what depends on it.
pub const FIXED_OPERAND: f64 = 0.4;
/// A handler's own dispatch and alignment.
pub const HANDLER_BYTES: u32 = 32;

/// The part of the model that depends on the machine.
#[derive(Clone, Copy, Debug)]
pub struct Costs {
    /// Cycles per dispatch.
    pub dispatch: f64,
}

impl Costs {
    /// Calibrates the cost of a dispatch by the profile's hardware counters, where it has them.
    pub fn calibrated(profile: &Profile) -> Self {
        let (mut misses, mut weights) = (0.0, 0.0);
        for (program, weight) in profile.programs.iter().zip(profile.weights()) {
            if let Some(rate) = program.misses_per_dispatch().filter(|_| !program.counters.simulated) {
                misses += weight * rate.min(1.0);
                weights += weight;
            }
        }
        let rate = if weights > 0.0 { misses / weights } else { ASSUMED_MISS_RATE };
        Self { dispatch: PREDICTED_DISPATCH + MISPREDICTION * rate }
    }

    /// What each component saves by following the ones before it, then what going round the loop saves.
    pub(super) fn savings(self, sequence: &Sequence, catalog: &Catalog) -> (Vec<f64>, f64) {
        let mut meter = Meter::new(self);
        let mut savings = Vec::with_capacity(sequence.parts.len());
        let mut slots = Vec::new();
        let mut requirements = sequence.requirements.iter().peekable();
        for (position, part) in sequence.parts.iter().enumerate() {
            let (mut saving, mut count) = (0.0, None);
            while let Some(required) = requirements.next_if(|required| required.position == position) {
                let role = sequence.role(required, catalog);
                match (role, required.value) {
                    (Role::Count, Value::Fixed(value)) => count = Some(value),
                    (_, Value::Fixed(_)) => saving += FIXED_OPERAND,
                    (_, Value::Variable(_)) => {}
                }
                if is_reuse(role, required.value, &mut slots) {
                    saving += SLOT_REUSE;
                }
            }
            savings.push(saving + meter.follow(&catalog[part.arm], count));
        }
        (savings, self.closing_a_loop(slots.len()))
    }

    /// What each further iteration saves in a loop that keeps `slots` values in registers.
    pub(super) fn closing_a_loop(self, slots: usize) -> f64 {
        self.dispatch + SLOT_REUSE * slots as f64
    }
}

/// Follows arms over a model of the stack, to see which values never leave registers.
pub(super) struct Meter {
    dispatch: f64,
    started: bool,
    /// The values that the sequence itself has pushed.
    stack: Vec<Option<Repr>>,
}

impl Meter {
    pub fn new(costs: Costs) -> Self {
        Self { dispatch: costs.dispatch, started: false, stack: Vec::new() }
    }

    /// What running `arm` next saves. `count` is its count of variadic values, if that is fixed.
    pub fn follow(&mut self, arm: &Arm, count: Option<i64>) -> f64 {
        let mut saving = if std::mem::replace(&mut self.started, true) { self.dispatch } else { 0.0 };
        if arm.operands.contains(&Role::Count) {
            let count = count.and_then(|count| usize::try_from(count).ok()).unwrap_or(usize::MAX);
            self.stack.truncate(self.stack.len().saturating_sub(count));
        }
        for &wanted in arm.inputs.iter().rev() {
            let Some(held) = self.stack.pop() else { break };
            saving += STACK_ROUND_TRIP;
            if let Some(repr) = held.filter(|_| held == wanted) {
                saving += if repr.float { FLOAT_CONVERSION } else { INTEGER_CONVERSION };
            }
        }
        self.stack.extend(&arm.outputs);
        saving
    }
}

/// Whether an operand loads one of the `slots` met so far. A new slot joins them.
pub(super) fn is_reuse<T: PartialEq>(role: Role, index: T, slots: &mut Vec<(Option<SlotKind>, T)>) -> bool {
    let known = slots.len();
    role.slot().is_some() && number(slots, (role.slot(), index)) < known && matches!(role, Role::Load(_))
}

/// The size of a sequence's handler.
pub(super) fn bytes(sequence: &Sequence, catalog: &Catalog) -> u64 {
    u64::from(HANDLER_BYTES + sequence.parts.iter().map(|part| catalog[part.arm].bytes).sum::<u32>())
}
