//! Improves a unit's bytecode just before it first runs, so code that never runs costs nothing.
//!
//! Every pass keeps the unit's labels, variables and nested units, and only adds to its literals.

mod constants;
mod dead_code;
mod folding;
mod peephole;
mod sharing;

use std::rc::Rc;

pub use peephole::apply_rules;
pub use sharing::assigns_enclosing_variables;
use supergen::Engine;
use superrb_bytecode::{Insn, Pass, Unit};

/// Optimizes for one engine, whose handlers it folds with and whose assumptions it relies on.
#[derive(Clone, Copy)]
pub struct Optimizer<'e>(pub &'e Engine<Insn>);

impl Optimizer<'_> {
    /// `unit` after its [`passes`](Unit::passes). Nested units are left as they are.
    pub fn optimize(self, unit: &Rc<Unit>) -> Rc<Unit> {
        self.optimize_observing(unit, |_, _, _| {})
    }

    /// As [`optimize`](Self::optimize). `observe` sees the unit before and after each pass that changes it.
    pub fn optimize_observing(
        self,
        unit: &Rc<Unit>,
        mut observe: impl FnMut(Pass, &Unit, &Unit),
    ) -> Rc<Unit> {
        let passes = Pass::ALL.into_iter().filter(|&pass| unit.passes.has(pass));
        passes.fold(unit.clone(), |before, pass| {
            let after = match pass {
                Pass::DeadCode => dead_code::remove(&before),
                Pass::Peephole => apply_rules(&before, |_| {}),
                Pass::Fold => folding::fold(&before, self.0),
                // The compiler and the call sites do these.
                Pass::OptNew | Pass::Inline => None,
            };
            // A frame's room is reckoned from the unit as compiled.
            let after = after.filter(|after| after.bytecode.max_depth() <= before.bytecode.max_depth());
            let Some(after) = after else { return before };
            observe(pass, &before, &after);
            Rc::new(after)
        })
    }

    /// `unit` and all that is nested in it, optimized, for a listing.
    pub fn optimize_all(self, unit: &Rc<Unit>) -> Rc<Unit> {
        unit.fold(|unit, children| Rc::new(Unit { children, ..Rc::unwrap_or_clone(self.optimize(unit)) }))
    }
}
