//! Instructions, their arms, and the layout of their sites.

use super::*;

/// A site starts with its handler, and four bytes that belong to the engine.
const HEADER_SIZE: usize = 12;

/// An `insn`.
#[derive(Clone, Debug)]
pub struct Instruction {
    /// Its name.
    pub name: String,
    /// Its doc comment.
    pub docs: String,
    /// What a site holds, in the order written.
    pub operands: Vec<Operand>,
    /// What it takes from the stack.
    pub inputs: StackItems,
    /// What it leaves there.
    pub outputs: StackItems,
    /// Whether control never reaches the next instruction: `-- !`.
    pub diverges: bool,
    /// Where the stack effect is written, parentheses included.
    pub effect_span: Span,
    /// Its inline cache.
    pub cache: Option<Cache>,
    /// Its arms in order of preference. The last is `else`, which cannot fail.
    pub arms: Vec<Arm>,
}

/// A value that is fixed when an instruction is assembled.
#[derive(Clone, Debug)]
pub struct Operand {
    /// Its name.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// The machine type that carries it.
    pub scalar: Scalar,
    /// Where it lies in a site.
    pub offset: usize,
    /// What knowing it is good for.
    pub role: Role,
}

/// What an operand is used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It is a branch target.
    Label,
    /// It indexes these slots, so a variable in a pattern lets their values be forwarded.
    Slot(SlotsId),
    /// It sizes a variadic group, so a constant in a pattern keeps the stack symbolic.
    Count,
    /// Anything else.
    Other,
}

/// One side of a stack effect, deepest first.
#[derive(Clone, Debug, Default)]
pub struct StackItems {
    /// The names of the single values.
    pub singles: Vec<String>,
    /// The variadic group among them.
    pub group: Option<Group>,
}

/// A run of stack values whose length depends on operands.
#[derive(Clone, Debug)]
pub struct Group {
    /// Its name.
    pub name: String,
    /// How many single values lie beneath it.
    pub position: usize,
    /// Its length, as an `isize`.
    pub count: Body,
}

/// A struct that each site of an instruction holds.
#[derive(Clone, Debug)]
pub struct Cache {
    /// Its type.
    pub ty: StructId,
    /// The call that fills it in before an arm is selected.
    pub refill: Body,
}

/// One case of an instruction.
#[derive(Clone, Debug)]
pub struct Arm {
    /// Its name; the last arm's is `else`.
    pub name: String,
    /// Its doc comment.
    pub docs: String,
    /// Where its name is written.
    pub span: Span,
    /// The single inputs that it unboxes. The body starts by doing so.
    pub typed_inputs: Vec<(usize, ReprId)>,
    /// What must hold for it to be selected.
    pub assumptions: Vec<AssumptionId>,
    /// What the operands and the cache must satisfy for it to be selected.
    pub condition: Option<Body>,
    /// Whether the condition reads the cache, which keeps the arm out of the general handler.
    pub cached: bool,
    /// What it does.
    pub body: Body,
    /// How control leaves it.
    pub exits: Exits,
}

/// The ways in which control can leave an arm.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Exits {
    /// A guard may fail.
    pub fails: bool,
    /// It may reach the next instruction.
    pub falls_through: bool,
    /// It may `goto` a label.
    pub branches: bool,
    /// It may run guest code and then fall through or branch.
    pub reenters: bool,
}

impl Exits {
    /// Whether nothing can follow the arm in a superinstruction.
    pub fn ends_superinstruction(self) -> bool {
        self.reenters || !(self.falls_through || self.branches)
    }
}

impl Instruction {
    /// Whether a site must run once before its arm is known.
    pub fn quickens(&self) -> bool {
        self.arms.len() > 1 || self.cache.is_some()
    }

    /// The number of the first label operand, which is the one that `!` in a pattern follows.
    pub fn label(&self) -> Option<usize> {
        self.operands.iter().position(|operand| operand.role == Role::Label)
    }

    /// The size of a site without its cache, which starts there.
    pub fn cache_offset(&self) -> usize {
        let ends = self.operands.iter().map(|operand| operand.offset + operand.scalar.size());
        ends.max().unwrap_or(HEADER_SIZE).next_multiple_of(8)
    }

    /// The single input that output number `output` is named after, and so starts as.
    pub fn source_of(&self, output: usize) -> Option<usize> {
        self.inputs.singles.iter().position(|name| *name == self.outputs.singles[output])
    }

    /// Whether the variadic outputs are the variadic inputs, left in place.
    pub fn keeps_group(&self) -> bool {
        matches!((&self.inputs.group, &self.outputs.group), (Some(a), Some(b)) if a.name == b.name)
    }

    /// Whether it takes anything from the stack or leaves anything there.
    pub fn uses_stack(&self) -> bool {
        [&self.inputs, &self.outputs].iter().any(|side| !side.singles.is_empty() || side.group.is_some())
    }
}

/// Gives each operand the first aligned place that is free, so small ones fill the header's gap.
pub(crate) fn lay_out(operands: &mut [Operand]) {
    let mut taken: Vec<std::ops::Range<usize>> = Vec::new();
    for operand in operands {
        let size = operand.scalar.size();
        operand.offset = HEADER_SIZE.next_multiple_of(size);
        while taken.iter().any(|range| range.start < operand.offset + size && operand.offset < range.end) {
            operand.offset += size;
        }
        taken.push(operand.offset..operand.offset + size);
    }
}
