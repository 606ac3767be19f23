//! Resolves a pattern's names against the definitions, or says why its arms cannot be fused.

use crate::ir::*;
use crate::pattern::{self, Pattern};

/// The name by which patterns and profiles call an instruction's general handler.
pub const GENERAL: &str = "any";

/// A pattern whose names are resolved.
#[derive(Clone, Debug)]
pub struct Sequence {
    /// At least one.
    pub components: Vec<Component>,
    /// Whether control is at the first component again after the last.
    pub loops: bool,
}

/// One site of a [`Sequence`].
#[derive(Clone, Debug)]
pub struct Component {
    /// The instruction.
    pub opcode: Opcode,
    /// The number of the arm, or `None` for the general handler.
    pub arm: Option<usize>,
    /// One entry per operand.
    pub operands: Vec<Known>,
    /// Whether the sequence continues at the label.
    pub taken: bool,
}

/// What is known of an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Known {
    /// Nothing.
    Nothing,
    /// Its value.
    Fixed(i64),
    /// It equals the operands with the same number, and differs from the other variables of its family.
    Variable {
        /// Which variable this is, counted over the whole sequence.
        number: usize,
        /// Variables of one type share a family.
        family: usize,
    },
}

/// Why a pattern cannot become a superinstruction. Each case quotes the component at fault.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotViable {
    /// The pattern has no component.
    #[error("the sequence is empty")]
    Empty,
    /// No instruction has this name.
    #[error("`{0}` names no instruction")]
    UnknownInstruction(String),
    /// The arm is gone, or was not given; the second field lists those that there are.
    #[error("`{0}` names none of the instruction's arms: {1}")]
    UnknownArm(String, String),
    /// The number of operands is not the instruction's, which is the second field.
    #[error("`{0}` should have {1} operands")]
    OperandCount(String, usize),
    /// An operand cannot have the value given, or is of a type that patterns cannot constrain.
    #[error("`{0}` constrains `{1}` in a way that its type does not allow")]
    Operand(String, String),
    /// The operands contradict the arm's `if`.
    #[error("the operands of `{0}` contradict the condition of its arm")]
    Contradiction(String),
    /// Something follows an arm that never continues within the same code.
    #[error("`{0}` leaves the code, so it can only come last")]
    Transfers(String),
    /// Something follows an arm that runs guest code.
    #[error("`{0}` runs guest code, which may rewrite what follows, so it can only come last")]
    Reenters(String),
    /// Something follows a general handler.
    #[error("`{0}` runs whichever arm applies, so it can only come last")]
    General(String),
    /// A `!` on an arm without `goto`.
    #[error("`{0}` never branches, so it takes no `!`")]
    NeverBranches(String),
    /// No `!` on an arm that always branches.
    #[error("`{0}` always branches, so it needs a `!`")]
    AlwaysBranches(String),
    /// What comes before decides a guard or a branch against the sequence.
    #[error("after what comes before it, `{0}` can never go the way that the sequence needs")]
    Impossible(String),
    /// A loop would end with the stack at another depth than it began.
    #[error("each round of the loop would change the depth of the stack")]
    Unbalanced,
}

impl Sequence {
    /// Looks up the names of `pattern`, and checks that each component can be followed by the next.
    pub fn resolve(definitions: &Definitions, pattern: &Pattern, loops: bool) -> Result<Self, NotViable> {
        if pattern.components.is_empty() {
            return Err(NotViable::Empty);
        }
        let mut variables = Vec::new();
        let mut components = Vec::new();
        for (position, written) in pattern.components.iter().enumerate() {
            let mut component = resolve_component(definitions, written, &mut variables)?;
            if loops || position + 1 < pattern.components.len() {
                can_continue(definitions, &component).map_err(|reason| reason(written.to_string()))?;
            } else {
                component.taken = false;
            }
            components.push(component);
        }
        Ok(Self { components, loops })
    }
}

impl Component {
    /// An arm on its own, with nothing known of its operands.
    pub fn plain(definitions: &Definitions, opcode: Opcode, arm: Option<usize>) -> Self {
        Self { opcode, arm, operands: vec![Known::Nothing; definitions[opcode].operands.len()], taken: false }
    }

    /// The instruction's name and the arm's, as a pattern spells them.
    pub fn name(&self, definitions: &Definitions) -> String {
        let instruction = &definitions[self.opcode];
        match self.arm {
            _ if instruction.arms.len() == 1 => instruction.name.clone(),
            Some(arm) => format!("{}.{}", instruction.name, instruction.arms[arm].name),
            None => format!("{}.{GENERAL}", instruction.name),
        }
    }
}

fn resolve_component<'a>(
    definitions: &'a Definitions,
    written: &'a pattern::Component,
    variables: &mut Vec<(&'a str, &'a Type)>,
) -> Result<Component, NotViable> {
    let text = || written.to_string();
    let opcode =
        definitions.opcode(&written.instruction).ok_or_else(|| NotViable::UnknownInstruction(text()))?;
    let instruction = &definitions[opcode];
    let names = || instruction.arms.iter().map(|arm| arm.name.as_str());
    let arm = match (written.arm.as_deref(), instruction.arms.len()) {
        (None, 1) => Some(0),
        (Some(GENERAL), 2..) => None,
        (wanted, _) => Some(
            names()
                .position(|name| Some(name) == wanted)
                .ok_or_else(|| NotViable::UnknownArm(text(), names().collect::<Vec<_>>().join(", ")))?,
        ),
    };
    if !written.operands.is_empty() && written.operands.len() != instruction.operands.len() {
        return Err(NotViable::OperandCount(text(), instruction.operands.len()));
    }
    let known = |(index, operand): (usize, &'a Operand)| match (written.operand(index), &operand.ty) {
        (pattern::Operand::Any, _) => Ok(Known::Nothing),
        (&pattern::Operand::Fixed(value @ 0..=1), Type::Bool) => Ok(Known::Fixed(value)),
        (&pattern::Operand::Fixed(value), Type::Int(int) | Type::Opaque(_, int))
            if int.holds(value.into()) =>
        {
            Ok(Known::Fixed(value))
        }
        (pattern::Operand::Variable(name), ty) if *ty != Type::Label => {
            let variable = (name.as_str(), ty);
            let number = variables.iter().position(|other| *other == variable).unwrap_or(variables.len());
            if number == variables.len() {
                variables.push(variable);
            }
            let family = variables.iter().position(|(_, other)| *other == ty).unwrap_or(number);
            Ok(Known::Variable { number, family })
        }
        _ => Err(NotViable::Operand(text(), operand.name.clone())),
    };
    let operands = instruction.operands.iter().enumerate().map(known).collect::<Result<_, _>>()?;
    Ok(Component { opcode, arm, operands, taken: written.taken })
}

fn can_continue(definitions: &Definitions, component: &Component) -> Result<(), fn(String) -> NotViable> {
    let Some(arm) = component.arm else { return Err(NotViable::General) };
    match definitions[component.opcode].arms[arm].exits {
        Exits { reenters: true, .. } => Err(NotViable::Reenters),
        Exits { falls_through: false, branches: false, .. } => Err(NotViable::Transfers),
        Exits { branches: false, .. } if component.taken => Err(NotViable::NeverBranches),
        Exits { falls_through: false, .. } if !component.taken => Err(NotViable::AlwaysBranches),
        _ => Ok(()),
    }
}
