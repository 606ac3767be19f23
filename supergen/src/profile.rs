//! What one counted run writes: the blocks that ran, the edges between them and the arms taken.
//! Everything is keyed by name, so a profile outlives changes to the instruction set.

use serde::{Deserialize, Serialize};

/// The version of the file format.
pub const FORMAT: u32 = 1;

/// The counts of one run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    /// Always [`FORMAT`].
    pub format: u32,
    /// Every routine that ran.
    pub routines: Vec<Routine>,
}

/// One loaded piece of code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Routine {
    /// The guest's name for it.
    pub name: String,
    /// The source file that it came from.
    pub file: String,
    /// The blocks that ran, in code order.
    pub blocks: Vec<Block>,
}

/// Instructions that control enters only at the first, and of which only the last may branch.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Block {
    /// How often it was entered.
    pub count: u64,
    /// Its instructions.
    pub steps: Vec<Step>,
    /// The edge to the label of the last instruction.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub taken: Option<Edge>,
    /// The edge to the instruction after the last, which includes returning from a call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fallthrough: Option<Edge>,
}

/// A way out of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edge {
    /// Where it leads, as an index into [`Routine::blocks`].
    pub block: u32,
    /// How often it was followed.
    pub count: u64,
}

/// One site, as it stood when the run ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    /// The instruction's name.
    pub instruction: String,
    /// The arm's name, spelled as in a pattern; `None` for an instruction that has only one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub arm: Option<String>,
    /// One entry per operand: the value that a pattern would match, or `None` for a label or a wide value.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub operands: Vec<Option<i64>>,
    /// The source line.
    pub line: u32,
    /// How often the arm's guards failed.
    #[serde(default)]
    pub misses: u64,
}
