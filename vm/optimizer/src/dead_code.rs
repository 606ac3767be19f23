//! Removes instructions that control cannot reach, and stores that nothing can see.

use supergen::Bytecode;
use superrb_bytecode::{Insn, Local, Unit};

/// How many instructions are followed from a store, which keeps the pass linear.
const HORIZON: usize = 16;

/// Whether every path from `index` assigns `variable` before anything could read it. Any call could,
/// through a block or a `Binding`, and so could a handler: only instructions known to be inert are passed.
fn is_overwritten(bytecode: &Bytecode<Insn>, variable: Local, mut index: usize, budget: &mut usize) -> bool {
    use Insn::*;
    while let Some(left) = budget.checked_sub(1) {
        *budget = left;
        index = match bytecode.insns()[index] {
            Setlocal { index: assigned } if assigned == variable => return true,
            Getlocal { index: read } if read == variable => return false,
            Jump { target } => bytecode.index_of(target),
            Branchif { target } | Branchunless { target } | Branchnil { target }
                if is_overwritten(bytecode, variable, bytecode.index_of(target), budget) =>
            {
                index + 1
            }
            Putnil
            | Puttrue
            | Putfalse
            | Putself
            | Putinteger { .. }
            | Putfloat { .. }
            | Putsymbol { .. }
            | Getlocal { .. }
            | Setlocal { .. }
            | Dup
            | Pop => index + 1,
            _ => return false,
        };
    }
    false
}

pub(crate) fn remove(unit: &Unit) -> Option<Unit> {
    let live = unit.bytecode.without_unreachable().ok()?;
    let is_dead_store = |(index, insn): (usize, &Insn)| matches!(*insn, Insn::Setlocal { index: variable } if is_overwritten(&live, variable, index + 1, &mut { HORIZON }));
    let bytecode = if live.insns().iter().enumerate().any(is_dead_store) {
        live.rewrite(|index, insn, code| {
            code.emit(if is_dead_store((index, &insn)) { Insn::Pop } else { insn })
        })
        .ok()?
    } else if live.insns().len() < unit.bytecode.insns().len() {
        live
    } else {
        return None;
    };
    Some(Unit { bytecode, ..unit.clone() })
}
