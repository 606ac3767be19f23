//! Applies the rules of `peephole.vm.rs`, and answers their questions about the unit's literals.

use std::borrow::Cow;

use superrb_bytecode::{Literal, LiteralId, Pool, Unit};

struct Literals<'u>(Cow<'u, [Literal]>);

impl Literals<'_> {
    fn get(&self, id: LiteralId) -> &Literal {
        &self.0[id.0 as usize]
    }
}

impl Pool for Literals<'_> {
    fn is_string(&mut self, literal: LiteralId) -> bool {
        matches!(self.get(literal), Literal::String(..))
    }

    fn is_array(&mut self, literal: LiteralId) -> bool {
        matches!(self.get(literal), Literal::Array(_))
    }

    fn literal_range(&mut self, first: LiteralId, last: LiteralId, exclusive: bool) -> LiteralId {
        let ends = Box::new((self.get(first).clone(), self.get(last).clone()));
        self.0.to_mut().push(Literal::Range(ends, exclusive));
        LiteralId(self.0.len() as u32 - 1)
    }
}

/// `unit` after the rules, unless none applies. `fired` is told each rule's name as it is applied.
pub fn apply_rules(unit: &Unit, mut fired: impl FnMut(&'static str)) -> Option<Unit> {
    let (mut literals, mut changed) = (Literals(Cow::Borrowed(&unit.literals)), false);
    let note = |rule| {
        changed = true;
        fired(rule);
    };
    let bytecode = unit.bytecode.peephole(&mut literals, note).ok()?;
    let mut rewritten = changed.then(|| Unit { bytecode, ..unit.clone() })?;
    if let Cow::Owned(extended) = literals.0 {
        rewritten.literals = extended.into();
    }
    Some(rewritten)
}
