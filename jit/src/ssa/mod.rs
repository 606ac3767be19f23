//! The SSA form of a compiled region.
//!
//! Blocks are extended: a guard leaves one in the middle. Constants, stack addresses and boxings
//! belong to no block; they are only descriptions until something needs their bits.

mod dead_code;
mod display;
mod dominance;
mod simplify;

pub(crate) use dominance::Scoped;
use hashbrown::HashMap;
use supergen_codegen::ir::{Binary, ExternId, Int, ReprId, Scalar, Unary};

pub(crate) const WORD: Scalar = Scalar::Int(Int::U64);

/// Whether a general register holds this scalar with no bits to spare.
pub(crate) fn is_word(scalar: Scalar) -> bool {
    scalar != Scalar::Float && scalar.size() == 8
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Value(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BlockId(pub u32);

/// One of the two registers that a region is entered with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Root {
    Fp,
    Sp,
}

/// An address in the VM's stack, as a number of bytes from a root.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Location {
    pub root: Root,
    pub offset: i32,
}

impl Location {
    pub fn plus(self, bytes: i32) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }
}

/// What a value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    Constant(u64),
    Stack(Location),
    Vm,
    /// The value that would box this payload.
    Boxed(ReprId, Value),
    Unary(Unary, Scalar, Value),
    Binary(Binary, Scalar, Value, Value),
    Select(Value, Value, Value),
    /// A block's parameter, or the result of an [`Op`].
    Defined,
}

/// A memory operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Address {
    pub base: Value,
    pub offset: i32,
}

/// What a call calls.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Callee {
    /// Gives its result, if it has one, and then whether it raised, if it may.
    Extern(ExternId),
    /// Compiled code at this address, given `sp` and `fp`. It gives an [`Outcome`](crate::abi).
    Compiled(Value),
}

#[derive(Clone, Debug)]
pub(crate) enum Op {
    /// Computes a unary, binary or select node.
    Compute(Value),
    Load {
        result: Value,
        address: Address,
        volatile: bool,
    },
    Store {
        address: Address,
        value: Value,
    },
    /// Goes to `overflow` if the result does not fit.
    Checked {
        result: Value,
        operator: Binary,
        int: Int,
        operands: [Value; 2],
        overflow: BlockId,
    },
    /// Goes to `failure` unless `condition` is `expected`.
    Guard {
        condition: Value,
        expected: bool,
        failure: BlockId,
    },
    /// Goes to `full` if compiled code has used its share of the native stack.
    CheckNativeStack {
        full: BlockId,
    },
    Call {
        callee: Callee,
        arguments: Vec<Value>,
        results: Vec<Value>,
    },
}

#[derive(Clone, Debug)]
pub(crate) enum Terminator {
    /// Only while the block is being built, or if it turned out to be unreachable.
    Open,
    Jump(BlockId, Vec<Value>),
    Branch(Value, BlockId, BlockId),
    /// Goes to the block for the value, or else to the last.
    Switch(Value, Vec<(u64, BlockId)>, BlockId),
    Return(Value),
}

#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub parameters: Vec<Value>,
    pub ops: Vec<Op>,
    pub terminator: Terminator,
    pub cold: bool,
    ancestry: dominance::Ancestry,
}

/// Blocks come after their dominators.
pub(crate) struct Graph {
    nodes: Vec<(Node, Scalar)>,
    pub blocks: Vec<Block>,
    floating: HashMap<(Node, Scalar), Value>,
    computed: Scoped<Node, Value>,
    /// Conditions that a guard or a branch has settled.
    settled: Scoped<Value, bool>,
    /// The low bits that a value is known to have: a mask, and the bits under it.
    tags: Scoped<Value, (u64, u64)>,
}

impl Graph {
    pub const ENTRY: BlockId = BlockId(0);

    pub fn new() -> Self {
        let (floating, tags) = (HashMap::new(), Scoped::default());
        let mut graph = Self {
            nodes: Vec::new(),
            blocks: Vec::new(),
            floating,
            computed: Scoped::default(),
            settled: Scoped::default(),
            tags,
        };
        graph.push_block(dominance::Ancestry::ROOT, false);
        graph
    }

    /// A block whose immediate dominator is `dominator`.
    pub fn block(&mut self, dominator: BlockId, cold: bool) -> BlockId {
        self.push_block(self.ancestry_under(dominator), cold)
    }

    fn push_block(&mut self, ancestry: dominance::Ancestry, cold: bool) -> BlockId {
        self.blocks.push(Block {
            parameters: Vec::new(),
            ops: Vec::new(),
            terminator: Terminator::Open,
            cold,
            ancestry,
        });
        BlockId(self.blocks.len() as u32 - 1)
    }

    pub fn value_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn node(&self, value: Value) -> Node {
        self.nodes[value.0 as usize].0
    }

    pub fn scalar(&self, value: Value) -> Scalar {
        self.nodes[value.0 as usize].1
    }

    fn add(&mut self, node: Node, scalar: Scalar) -> Value {
        self.nodes.push((node, scalar));
        Value(self.nodes.len() as u32 - 1)
    }

    /// The one value for a node that belongs to no block.
    pub fn floating(&mut self, node: Node, scalar: Scalar) -> Value {
        let scalar = if is_word(scalar) { WORD } else { scalar };
        self.floating.get(&(node, scalar)).copied().unwrap_or_else(|| {
            let value = self.add(node, scalar);
            self.floating.insert((node, scalar), value);
            value
        })
    }

    pub fn constant(&mut self, scalar: Scalar, bits: u64) -> Value {
        self.floating(Node::Constant(bits), scalar)
    }

    pub fn word(&mut self, bits: u64) -> Value {
        self.constant(WORD, bits)
    }

    pub fn stack(&mut self, location: Location) -> Value {
        self.floating(Node::Stack(location), WORD)
    }

    pub fn defined(&mut self, scalar: Scalar) -> Value {
        self.add(Node::Defined, scalar)
    }

    pub fn parameter(&mut self, block: BlockId, scalar: Scalar) -> Value {
        let value = self.defined(scalar);
        self[block].parameters.push(value);
        value
    }

    pub fn as_constant(&self, value: Value) -> Option<u64> {
        if let Node::Constant(bits) = self.node(value) { Some(bits) } else { None }
    }

    pub fn as_location(&self, value: Value) -> Option<Location> {
        if let Node::Stack(location) = self.node(value) { Some(location) } else { None }
    }

    /// Notes that `condition` is `truth` in `block` and the blocks that it dominates.
    pub fn settle(&mut self, block: BlockId, condition: Value, truth: bool) {
        self.settled.insert(block, condition, truth);
    }

    pub fn truth(&self, block: BlockId, condition: Value) -> Option<bool> {
        self.as_constant(condition)
            .map(|bits| bits != 0)
            .or_else(|| self.settled.get(self, block, &condition))
    }
}

impl std::ops::Index<BlockId> for Graph {
    type Output = Block;

    fn index(&self, block: BlockId) -> &Block {
        &self.blocks[block.0 as usize]
    }
}

impl std::ops::IndexMut<BlockId> for Graph {
    fn index_mut(&mut self, block: BlockId) -> &mut Block {
        &mut self.blocks[block.0 as usize]
    }
}

impl Node {
    pub fn operands(self) -> impl Iterator<Item = Value> {
        let operands = match self {
            Self::Unary(_, _, a) | Self::Boxed(_, a) => [Some(a), None, None],
            Self::Binary(_, _, a, b) => [Some(a), Some(b), None],
            Self::Select(a, b, c) => [Some(a), Some(b), Some(c)],
            Self::Constant(_) | Self::Stack(_) | Self::Vm | Self::Defined => [None; 3],
        };
        operands.into_iter().flatten()
    }
}
