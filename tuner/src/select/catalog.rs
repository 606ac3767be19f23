//! The few facts about each arm that selection needs, looked up by the names in profiles and sets.

use rustc_hash::FxHashMap;

/// Every arm of a guest that can be part of a superinstruction.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    arms: Vec<Arm>,
    by_instruction: FxHashMap<String, Vec<ArmId>>,
}

/// An arm's place in its [`Catalog`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ArmId(u32);

/// What selection knows about one arm.
#[derive(Clone, Debug, Default)]
pub struct Arm {
    /// The instruction's name.
    pub instruction: String,
    /// The arm's name; `None` for an instruction that has only one.
    pub name: Option<String>,
    /// What each operand is for.
    pub operands: Vec<Role>,
    /// The stack inputs, deepest first and without a variadic group: the representation that each is guarded to.
    pub inputs: Vec<Option<Repr>>,
    /// The stack outputs, likewise: the representation that each is made from.
    pub outputs: Vec<Option<Repr>>,
    /// Whether nothing can follow it in a superinstruction.
    pub ends: bool,
    /// An estimate of its machine code.
    pub bytes: u32,
}

/// What an arm does with an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It indexes a slot of this kind, which the arm only reads.
    Load(SlotKind),
    /// It indexes a slot of this kind, which the arm writes.
    Store(SlotKind),
    /// It counts stack values, which stay in registers only when it is fixed.
    Count,
    /// The arm computes with it, so fixing it folds a constant.
    Literal,
    /// Fixing it gains nothing.
    Ignored,
}

/// The type of a slot's index. Indexes of different types are never compared.
pub type SlotKind = usize;

/// An unboxed representation of values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Repr {
    /// Tells it from the guest's other representations.
    pub id: usize,
    /// Whether it is carried in a floating-point register.
    pub float: bool,
}

impl Role {
    /// The kind of slot that the operand indexes, if it does.
    pub fn slot(self) -> Option<SlotKind> {
        if let Self::Load(kind) | Self::Store(kind) = self { Some(kind) } else { None }
    }
}

impl Catalog {
    /// Finds an arm by the names that a pattern gives it.
    pub fn find(&self, instruction: &str, arm: Option<&str>) -> Option<ArmId> {
        self.by_instruction.get(instruction)?.iter().copied().find(|&id| self[id].name.as_deref() == arm)
    }

    /// Every arm, in the order of the definitions.
    pub fn ids(&self) -> impl Iterator<Item = ArmId> + use<> {
        (0..self.arms.len() as u32).map(ArmId)
    }
}

impl FromIterator<Arm> for Catalog {
    fn from_iter<I: IntoIterator<Item = Arm>>(arms: I) -> Self {
        let mut catalog = Self { arms: arms.into_iter().collect(), ..Self::default() };
        for (id, arm) in catalog.ids().zip(&catalog.arms) {
            catalog.by_instruction.entry(arm.instruction.clone()).or_default().push(id);
        }
        catalog
    }
}

impl std::ops::Index<ArmId> for Catalog {
    type Output = Arm;

    fn index(&self, id: ArmId) -> &Arm {
        &self.arms[id.0 as usize]
    }
}
