//! Dominance, known as blocks are made, and tables of what holds under a block.

use std::hash::Hash;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::{BlockId, Graph};

/// A block's place in the dominator tree. `skip` leads further up than `parent`, by skew-binary
/// distances, so any ancestor is a logarithmic number of steps away.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ancestry {
    parent: BlockId,
    skip: BlockId,
    depth: u32,
}

impl Ancestry {
    pub const ROOT: Self = Self { parent: Graph::ENTRY, skip: Graph::ENTRY, depth: 0 };
}

impl Graph {
    pub(super) fn ancestry_under(&self, parent: BlockId) -> Ancestry {
        let first = self[parent].ancestry;
        let second = self[first.skip].ancestry;
        let doubles = first.depth - second.depth == second.depth - self[second.skip].ancestry.depth;
        Ancestry { parent, skip: if doubles { second.skip } else { parent }, depth: first.depth + 1 }
    }

    pub fn dominates(&self, above: BlockId, mut block: BlockId) -> bool {
        let depth = self[above].ancestry.depth;
        while self[block].ancestry.depth > depth {
            let Ancestry { parent, skip, .. } = self[block].ancestry;
            block = if self[skip].ancestry.depth >= depth { skip } else { parent };
        }
        block == above
    }

    /// The nearest block that dominates both.
    pub fn common_dominator(&self, mut a: BlockId, b: BlockId) -> BlockId {
        while !self.dominates(a, b) {
            a = self[a].ancestry.parent;
        }
        a
    }
}

/// A map whose entries hold only where the block that made them dominates.
pub(crate) struct Scoped<K, V>(HashMap<K, SmallVec<[(BlockId, V); 1]>>);

impl<K, V> Default for Scoped<K, V> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<K: Hash + Eq, V: Copy> Scoped<K, V> {
    pub fn insert(&mut self, block: BlockId, key: K, value: V) {
        self.0.entry(key).or_default().push((block, value));
    }

    pub fn get(&self, graph: &Graph, block: BlockId, key: &K) -> Option<V> {
        self.0
            .get(key)?
            .iter()
            .rev()
            .find(|(made_in, _)| graph.dominates(*made_in, block))
            .map(|&(_, value)| value)
    }
}
