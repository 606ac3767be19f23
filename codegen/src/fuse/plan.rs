//! What is left of some arms once the fuser has run them: machine operations in nested blocks.
//! A plan knows nothing of stack effects, reprs, slots or functions.

use crate::ir::*;

/// A value that a plan computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variable(pub usize);

/// An index into [`Plan::blocks`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlockId(pub usize);

/// An operand of an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Atom {
    /// Computed earlier.
    Variable(Variable),
    /// Known to the generator.
    Constant(Scalar, u64),
    /// Known to rustc.
    Symbol(Symbol),
    /// Given to the plan.
    Parameter(Parameter),
}

/// A constant that only rustc can work out. All but the first are `isize`s.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// An `extern const`.
    Constant(ConstantId),
    /// Where a field lies in its struct.
    FieldOffset(StructId, usize),
    /// The size of a struct.
    SizeOf(StructId),
    /// The size of a site that has a cache.
    SiteSize(Opcode),
}

/// What a plan starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Parameter {
    /// The address of the first site.
    Pc,
    /// One past the top of the stack.
    Sp,
    /// The frame pointer.
    Fp,
    /// The VM.
    Vm,
    /// A copy of the top of the stack, where that is cached.
    Top,
    /// The copy of the cache that a probe works on.
    Cache,
    /// An operand, in a plan that computes a count or a part of a peephole rule.
    Operand(usize, Scalar),
}

/// A pointer, and an `isize` of bytes to add to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address(pub Atom, pub Atom);

/// A computation without effects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// The present value of a declared variable.
    Copy(Atom),
    /// A primitive on an operand of this type.
    Unary(Unary, Scalar, Atom),
    /// A primitive on operands of this type.
    Binary(Binary, Scalar, Atom, Atom),
    /// Whether the arithmetic overflows.
    Overflows(Binary, Int, Atom, Atom),
    /// The address itself.
    Offset(Address),
    /// A load.
    Load(Scalar, Address),
    /// A load that must be made every time.
    LoadVolatile(Scalar, Address),
    /// Whether an assumption holds for the site at this address.
    Holds(AssumptionId, Atom),
}

/// The state that one handler passes to the next.
#[derive(Clone, Copy, Debug)]
pub struct Registers {
    /// The site to run.
    pub pc: Atom,
    /// One past the top of the stack, all of which is in memory.
    pub sp: Atom,
    /// The frame pointer.
    pub fp: Atom,
    /// The top of the stack, where that is cached.
    pub top: Option<Atom>,
}

/// A way out of a superinstruction when a guard fails. Many handlers share each one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SideExit {
    /// The instruction whose guard failed.
    pub opcode: Opcode,
    /// Stack positions, counted from `sp`, that hold a bare payload which is still to be boxed.
    pub payloads: Vec<(i64, ReprId)>,
}

/// The handler that runs next.
#[derive(Clone, Debug)]
pub enum Target {
    /// The one in the site at `pc`.
    Dispatch,
    /// This instruction's miss handler.
    Miss(Opcode),
    /// A side exit, which leads to a miss handler.
    SideExit(SideExit),
}

/// One statement of a plan.
#[derive(Clone, Debug)]
pub enum Step {
    /// Defines a variable.
    Let(Variable, Operation),
    /// Introduces a variable that several paths assign.
    Declare(Variable),
    /// Sets a declared variable.
    Assign(Variable, Atom),
    /// Stores a value of this type.
    Store(Scalar, Address, Atom),
    /// Calls Rust. If the extern raises, the plan ends there.
    Call(Option<Variable>, ExternId, Vec<Atom>),
    /// Gives the engine the registers.
    Save(Registers),
    /// Runs the first block if the condition holds, and otherwise the second.
    If(Atom, BlockId, BlockId),
    /// Marks the enclosing block as seldom run.
    Cold,
    /// Runs a block that control only comes out of by [`Step::Guard`] or [`Step::Break`].
    Attempt(BlockId),
    /// Breaks out of the block unless the atom has this value.
    Guard(Atom, bool, BlockId),
    /// Repeats a block.
    Loop(BlockId),
    /// Stops the optimizer from unrolling the enclosing loop, or making the enclosing branch a select.
    Barrier,
    /// Leaves an attempt or a loop.
    Break(BlockId),
    /// Starts the next round of a loop.
    Continue(BlockId),
    /// Ends the plan by running another handler.
    Jump(Target, Registers),
    /// Ends the plan by calling an extern that transfers.
    Transfer(ExternId, Vec<Atom>),
    /// Ends the plan by returning from the interpreter.
    Halt,
    /// Ends a plan that is not a handler, with its result.
    Return(Atom),
}

/// The body of one generated function.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// The first block is the body; steps lead to the others.
    pub blocks: Vec<Vec<Step>>,
    /// The type of each variable.
    pub variables: Vec<Scalar>,
}

impl Symbol {
    /// Every symbol of some definitions.
    pub fn all(definitions: &Definitions) -> impl Iterator<Item = Symbol> {
        let constants = (0..definitions.constants.len()).map(|id| Symbol::Constant(ConstantId(id)));
        let structs = (0..definitions.structs.len()).map(StructId).flat_map(|id| {
            let fields = (0..definitions[id].fields.len()).map(move |field| Symbol::FieldOffset(id, field));
            fields.chain([Symbol::SizeOf(id)])
        });
        constants.chain(structs).chain(definitions.opcodes().map(Symbol::SiteSize))
    }
}

impl Operation {
    /// What it reads.
    pub fn atoms(self) -> [Option<Atom>; 2] {
        match self {
            Operation::Copy(a) | Operation::Unary(_, _, a) | Operation::Holds(_, a) => [Some(a), None],
            Operation::Binary(_, _, a, b)
            | Operation::Overflows(_, _, a, b)
            | Operation::Offset(Address(a, b))
            | Operation::Load(_, Address(a, b))
            | Operation::LoadVolatile(_, Address(a, b)) => [Some(a), Some(b)],
        }
    }
}

impl Step {
    /// The blocks directly inside it.
    pub fn blocks(&self) -> [Option<BlockId>; 2] {
        match *self {
            Step::If(_, then, otherwise) => [Some(then), Some(otherwise)],
            Step::Attempt(block) | Step::Loop(block) => [Some(block), None],
            _ => [None, None],
        }
    }
}

impl Plan {
    /// The body.
    pub const ENTRY: BlockId = BlockId(0);

    /// The result of a plan that is not a handler, if the generator knows it.
    pub fn constant(&self) -> Option<u64> {
        match self.blocks[Self::ENTRY.0].last()? {
            Step::Return(Atom::Constant(_, bits)) => Some(*bits),
            _ => None,
        }
    }

    /// Visits every step, in the order in which they are written.
    pub fn walk<'p>(&'p self, visit: &mut impl FnMut(&'p Step)) {
        self.walk_block(Self::ENTRY, visit);
    }

    fn walk_block<'p>(&'p self, block: BlockId, visit: &mut impl FnMut(&'p Step)) {
        for step in &self.blocks[block.0] {
            visit(step);
            step.blocks().into_iter().flatten().for_each(|inner| self.walk_block(inner, visit));
        }
    }
}
