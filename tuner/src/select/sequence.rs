//! A pattern resolved against the catalog: read off a path, matched against others, and turned into text.

use supergen_codegen::pattern::{Component, Operand, Pattern};

use super::catalog::{ArmId, Catalog, Role, SlotKind};
use super::paths::{Link, Paths};

/// The operands that variables stand for, in order of first use.
pub type Bindings = Vec<(Option<SlotKind>, i64)>;

/// Arms in a row, and what they require of their operands.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sequence {
    pub parts: Vec<Part>,
    /// In order of position. Variables are numbered by first use.
    pub requirements: Vec<Requirement>,
    pub loops: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Part {
    pub arm: ArmId,
    pub taken: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Requirement {
    pub position: usize,
    pub operand: usize,
    pub value: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    Fixed(i64),
    Variable(usize),
}

/// How much of its operands a superinstruction takes for granted. Each level includes those before it,
/// runs faster, and matches fewer sites.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Detail {
    /// Only argument counts.
    Counts,
    /// Which slots are the same, so that their values stay in registers.
    Linked,
    /// The values of literals.
    Literals,
    /// The slots' numbers.
    Exact,
}

impl Sequence {
    /// The first `length` sites of the path from `start`.
    pub fn read(
        paths: &Paths,
        catalog: &Catalog,
        start: usize,
        length: usize,
        loops: bool,
        detail: Detail,
    ) -> Self {
        let mut sequence = Self { parts: Vec::with_capacity(length), requirements: Vec::new(), loops };
        let mut slots = Vec::new();
        for (position, (site, _)) in paths.walk(start).take(length).enumerate() {
            sequence
                .parts
                .push(Part { arm: site.arm, taken: site.taken && (loops || position + 1 < length) });
            for (operand, &role) in catalog[site.arm].operands.iter().enumerate() {
                if let Some(value) =
                    site.operand(operand).and_then(|value| detail.require(role, value, &mut slots))
                {
                    sequence.requirements.push(Requirement { position, operand, value });
                }
            }
        }
        if !loops && !slots.is_empty() {
            sequence.free_idle_variables(catalog, slots.len());
        }
        sequence
    }

    /// Resolves a pattern, or names the first component that the catalog lacks.
    pub fn resolve<'a>(pattern: &'a Pattern, loops: bool, catalog: &Catalog) -> Result<Self, &'a Component> {
        let mut sequence = Self { loops, ..Self::default() };
        let mut names = Vec::new();
        for (position, component) in pattern.components.iter().enumerate() {
            let arm = catalog.find(&component.instruction, component.arm.as_deref());
            let arm = arm
                .filter(|&arm| component.operands.len() <= catalog[arm].operands.len())
                .ok_or(component)?;
            sequence.parts.push(Part { arm, taken: component.taken });
            for (operand, required) in component.operands.iter().enumerate() {
                let value = match required {
                    Operand::Any => continue,
                    Operand::Fixed(value) => Value::Fixed(*value),
                    Operand::Variable(name) => Value::Variable(number(&mut names, name)),
                };
                sequence.requirements.push(Requirement { position, operand, value });
            }
        }
        Ok(sequence)
    }

    pub fn to_pattern(&self, catalog: &Catalog) -> Pattern {
        let component = |part: &Part| Component {
            instruction: catalog[part.arm].instruction.clone(),
            arm: catalog[part.arm].name.clone(),
            operands: Vec::new(),
            taken: part.taken,
        };
        let mut components: Vec<_> = self.parts.iter().map(component).collect();
        for &Requirement { position, operand, value } in &self.requirements {
            let operands = &mut components[position].operands;
            operands.resize(catalog[self.parts[position].arm].operands.len(), Operand::Any);
            operands[operand] = match value {
                Value::Fixed(value) => Operand::Fixed(value),
                Value::Variable(number @ 0..26) => Operand::Variable(char::from(b'a' + number as u8).into()),
                Value::Variable(number) => Operand::Variable(format!("v{number}")),
            };
        }
        Pattern { components }
    }

    /// Whether the path from `start` begins with this sequence. `bound` is scratch space.
    pub fn matches(&self, paths: &Paths, catalog: &Catalog, start: usize, bound: &mut Bindings) -> bool {
        bound.clear();
        let mut requirements = self.requirements.iter().peekable();
        for (position, (part, (site, _))) in self.parts.iter().zip(paths.walk(start)).enumerate() {
            if site.arm != part.arm {
                return false;
            }
            while let Some(required) = requirements.next_if(|required| required.position == position) {
                let met = site.operand(required.operand).is_some_and(|actual| match required.value {
                    Value::Fixed(value) => actual == value,
                    Value::Variable(variable) => {
                        number(bound, (self.role(required, catalog).slot(), actual)) == variable
                    }
                });
                if !met {
                    return false;
                }
            }
            if position + 1 == self.parts.len() {
                return !self.loops || (site.next == Link::Back(start) && site.taken == part.taken);
            }
            if site.taken != part.taken {
                return false;
            }
        }
        false
    }

    pub fn role(&self, required: &Requirement, catalog: &Catalog) -> Role {
        catalog[self.parts[required.position].arm].operands[required.operand]
    }

    /// Frees each slot that is used once, so that more sites match. A store between two uses of another
    /// variable keeps its name: a store to an unknown slot would make the fuser forget that variable.
    fn free_idle_variables(&mut self, catalog: &Catalog, variables: usize) {
        // An instruction loads before it stores, whatever the order of its operands.
        let time = |required: &Requirement| {
            (required.position, matches!(self.role(required, catalog), Role::Store(_)))
        };
        let mut uses = vec![Vec::new(); variables];
        for required in &self.requirements {
            if let Value::Variable(variable) = required.value {
                uses[variable].push(time(required));
            }
        }
        uses.iter_mut().for_each(|times| times.sort_unstable());
        let is_spanned =
            |time| uses.iter().any(|times| times.first() < Some(&time) && Some(&time) < times.last());
        let mut names = Vec::new();
        let mut kept = Vec::with_capacity(self.requirements.len());
        for mut required in self.requirements.iter().copied() {
            if let Value::Variable(variable) = required.value {
                if matches!(uses[variable][..], [time @ (_, stores)] if !(stores && is_spanned(time))) {
                    continue;
                }
                required.value = Value::Variable(number(&mut names, variable));
            }
            kept.push(required);
        }
        self.requirements = kept;
    }
}

impl Detail {
    pub(super) const ALL: [Self; 4] = [Self::Counts, Self::Linked, Self::Literals, Self::Exact];

    /// What this level requires of an operand. `slots` holds the slots met so far.
    pub(super) fn require(self, role: Role, value: i64, slots: &mut Bindings) -> Option<Value> {
        match role {
            Role::Count => Some(Value::Fixed(value)),
            Role::Literal if self >= Self::Literals => Some(Value::Fixed(value)),
            Role::Load(_) | Role::Store(_) if self == Self::Exact => Some(Value::Fixed(value)),
            Role::Load(_) | Role::Store(_) if self >= Self::Linked => {
                Some(Value::Variable(number(slots, (role.slot(), value))))
            }
            _ => None,
        }
    }
}

/// Numbers items by first appearance.
pub fn number<T: PartialEq>(seen: &mut Vec<T>, item: T) -> usize {
    seen.iter().position(|earlier| *earlier == item).unwrap_or_else(|| {
        seen.push(item);
        seen.len() - 1
    })
}
