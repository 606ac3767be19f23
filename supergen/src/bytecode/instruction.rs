//! What `bytecode!` tells the rest of supergen about an instruction set.

use std::fmt;

use super::{Rewrite, Window};

/// A position in a piece of bytecode, made by [`Assembler::label`](crate::Assembler::label).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
#[repr(transparent)]
pub struct Label(pub(crate) u32);

impl Label {
    /// Its number, which edits and encoding keep. [`Bytecode::label`](crate::Bytecode::label) is the inverse.
    pub fn number(self) -> u32 {
        self.0
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "L{}", self.0)
    }
}

/// An instruction with its operands. `bytecode!` implements this for `Insn`.
///
/// # Safety
///
/// The verifier and the engine believe what it says, so it must describe the same definitions as the
/// interpreter that runs it.
pub unsafe trait Instruction: Copy + fmt::Debug + fmt::Display + 'static {
    /// The enum of the definitions' assumptions.
    type Assumption: Copy;

    /// The generated trait `Pool`, through which peephole rules reach the guest's own tables.
    type Pool<'a>: ?Sized;

    /// The form of each instruction, by opcode.
    const FORMS: &'static [Form];

    /// Each assumption, by number.
    const ASSUMPTIONS: &'static [Self::Assumption];

    /// The names of the peephole rules.
    const RULES: &'static [&'static str];

    /// A hash of the definitions' text, and of nothing else.
    const FINGERPRINT: u64;

    /// The first peephole rule that applies at the start of `window`.
    #[doc(hidden)]
    fn find_rule(window: &Window<'_, Self>, pool: &mut Self::Pool<'_>) -> Option<Rewrite<Self>>;

    /// Numbers assumptions from zero.
    fn assumption_number(assumption: Self::Assumption) -> usize;

    /// Numbers instructions from zero, in the order of their definitions.
    fn opcode(&self) -> usize;

    /// The bits of an operand, with a signed integer's extended; zero past the last operand.
    fn operand(&self, index: usize) -> u64;

    /// The inverse of [`opcode`](Self::opcode) and [`operand`](Self::operand); `None` if there is no such
    /// opcode, or it has another number of operands.
    ///
    /// # Safety
    ///
    /// The bits of each operand must be valid for its Rust type.
    unsafe fn from_parts(opcode: usize, operands: &[u64]) -> Option<Self>;

    /// What it does to the depth of the stack.
    fn stack_effect(&self) -> StackEffect;

    /// Its form.
    fn form(&self) -> &'static Form {
        &Self::FORMS[self.opcode()]
    }

    /// The bits of each operand.
    fn operands(&self) -> impl Iterator<Item = u64> {
        (0..self.form().operands.len()).map(|index| self.operand(index))
    }

    /// The labels among its operands.
    fn labels(&self) -> impl Iterator<Item = Label> {
        let operands = self.form().operands.iter().enumerate();
        operands
            .filter(|(_, form)| form.kind == OperandKind::Label)
            .map(|(index, _)| Label(self.operand(index) as u32))
    }
}

/// How many values an instruction takes from the stack and leaves there. A count that the operands
/// make negative is refused by the verifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StackEffect {
    /// Its inputs.
    pub pops: isize,
    /// Its outputs.
    pub pushes: isize,
}

/// What all instructions of one opcode have in common.
#[derive(Debug)]
pub struct Form {
    /// The name in the definitions.
    pub name: &'static str,
    /// The operands, in order.
    pub operands: &'static [OperandForm],
    /// Whether control can reach the next instruction.
    pub falls_through: bool,
}

/// One operand of a [`Form`].
#[derive(Debug)]
pub struct OperandForm {
    /// The name in the definitions.
    pub name: &'static str,
    /// Its type, as the definitions spell it.
    pub ty: &'static str,
    /// How to read its bits.
    pub kind: OperandKind,
    /// Where it lies in a loaded site.
    pub offset: usize,
    /// How many bytes it takes there.
    pub size: usize,
}

/// How to read the bits of an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandKind {
    /// A signed integer, or a type that one carries.
    Signed,
    /// A `bool`, an unsigned integer, or a type that one carries.
    Unsigned,
    /// A float or a pointer.
    Bits,
    /// A [`Label`].
    Label,
}
