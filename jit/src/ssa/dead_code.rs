//! Removing what no effect depends on: operations, loads, block parameters and whole blocks.

use super::{BlockId, Callee, Graph, Op, Terminator, Value};

impl Op {
    /// The block that it may leave for.
    pub fn side_target(&self) -> Option<BlockId> {
        match *self {
            Self::Checked { overflow: target, .. }
            | Self::Guard { failure: target, .. }
            | Self::CheckNativeStack { full: target } => Some(target),
            _ => None,
        }
    }
}

impl Graph {
    /// Whether control can reach each block.
    pub fn reachable(&self) -> Vec<bool> {
        let (mut reached, mut pending) = (vec![false; self.blocks.len()], vec![Self::ENTRY]);
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut reached[block.0 as usize], true) {
                pending.extend(self[block].ops.iter().filter_map(Op::side_target));
                match &self[block].terminator {
                    Terminator::Jump(target, _) => pending.push(*target),
                    Terminator::Branch(_, yes, no) => pending.extend([yes, no]),
                    Terminator::Switch(_, cases, otherwise) => {
                        pending.extend(cases.iter().map(|case| &case.1).chain([otherwise]))
                    }
                    Terminator::Open | Terminator::Return(_) => {}
                }
            }
        }
        reached
    }

    pub fn remove_dead_code(&mut self) {
        let reachable = self.reachable();
        let mut needs: Vec<Vec<Value>> = vec![Vec::new(); self.value_count()];
        let mut pending = Vec::new();
        for (block, _) in self.blocks.iter().zip(&reachable).filter(|(_, reached)| **reached) {
            for op in &block.ops {
                match op {
                    Op::Load { result, address, .. } => needs[result.0 as usize].push(address.base),
                    Op::Store { address, value } => pending.extend([address.base, *value]),
                    Op::Checked { operands, .. } => pending.extend(operands),
                    Op::Guard { condition, .. } => pending.push(*condition),
                    Op::Call { callee: Callee::Compiled(code), arguments, .. } => {
                        pending.extend(arguments.iter().chain([code]))
                    }
                    Op::Call { arguments, .. } => pending.extend(arguments),
                    Op::Compute(_) | Op::CheckNativeStack { .. } => {}
                }
            }
            match &block.terminator {
                Terminator::Jump(target, arguments) => {
                    self[*target]
                        .parameters
                        .iter()
                        .zip(arguments)
                        .for_each(|(to, &from)| needs[to.0 as usize].push(from));
                }
                Terminator::Branch(value, ..) | Terminator::Switch(value, ..) | Terminator::Return(value) => {
                    pending.push(*value)
                }
                Terminator::Open => {}
            }
        }
        let mut live = vec![false; self.value_count()];
        while let Some(value) = pending.pop() {
            if !std::mem::replace(&mut live[value.0 as usize], true) {
                pending.extend(self.node(value).operands().chain(needs[value.0 as usize].iter().copied()));
            }
        }

        let is_live = |value: &Value| live[value.0 as usize];
        let kept: Vec<Vec<bool>> =
            self.blocks.iter().map(|block| block.parameters.iter().map(is_live).collect()).collect();
        for block in &mut self.blocks {
            block.parameters.retain(is_live);
            block.ops.retain(
                |op| !matches!(op, Op::Compute(result) | Op::Load { result, .. } if !is_live(result)),
            );
            if let Terminator::Jump(target, arguments) = &mut block.terminator {
                let mut kept = kept[target.0 as usize].iter();
                arguments.retain(|_| kept.next() == Some(&true));
            }
        }
    }
}
