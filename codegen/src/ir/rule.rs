//! Peephole rules.

use super::*;

/// One alternative of a `peephole` item.
///
/// Its functions all take the same parameters: every operand of `matched`, in order.
#[derive(Clone, Debug)]
pub struct Rule {
    /// The item's name, which its alternatives share.
    pub name: String,
    /// The item's doc comment.
    pub docs: String,
    /// How many consecutive instructions it replaces. They come first in `matched`.
    pub length: usize,
    /// Those instructions, and then the ones that their labels must lead to.
    pub matched: Vec<Opcode>,
    /// One for each parameter.
    pub operands: Vec<Requirement>,
    /// What else must hold.
    pub condition: Option<FunctionId>,
    /// The new instructions, with a function for each operand.
    pub replacement: Vec<(Opcode, Vec<FunctionId>)>,
}

/// What a rule requires of an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Requirement {
    /// Nothing.
    Any,
    /// It has the bits that this function gives for the operands before it.
    Equals(FunctionId),
    /// It is a label of the instruction after the match.
    LeadsToNext,
    /// It is a label of the instruction with this index in [`Rule::matched`].
    LeadsTo(usize),
}

impl Rule {
    /// For each parameter, the index of its instruction in `matched`, its number there, and the operand.
    pub fn parameters<'d>(
        &self,
        definitions: &'d Definitions,
    ) -> impl Iterator<Item = (usize, usize, &'d Operand)> {
        self.matched.iter().enumerate().flat_map(move |(position, opcode)| {
            definitions[*opcode]
                .operands
                .iter()
                .enumerate()
                .map(move |(number, operand)| (position, number, operand))
        })
    }
}
