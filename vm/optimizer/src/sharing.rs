//! Which variables are assigned from outside their own frame.

use superrb_bytecode::{Insn, Local, Unit, UnitKind};

/// Visits each assignment in `unit` and its blocks to a variable of `unit` or of a frame around it,
/// with how many frames out from `unit` the variable is.
fn outward_assignments(unit: &Unit, mut visit: impl FnMut(Local, usize)) {
    let mut pending = vec![(unit, 0)];
    while let Some((unit, nesting)) = pending.pop() {
        for insn in unit.bytecode.insns() {
            let (index, depth) = match *insn {
                Insn::Setouter { index } => (index, 1),
                Insn::Setdistant { index, depth } => (index, usize::from(depth)),
                _ => continue,
            };
            if let Some(distance) = depth.checked_sub(nesting) {
                visit(Local(index.0), distance);
            }
        }
        let blocks = unit.children.iter().filter(|child| child.kind == UnitKind::Block);
        pending.extend(blocks.map(|block| (&**block, nesting + 1)));
    }
}

/// The variables of `unit` that its blocks assign, which any call may therefore change.
pub(crate) fn assigned_by_blocks(unit: &Unit) -> Vec<Local> {
    let mut assigned = Vec::new();
    outward_assignments(unit, |variable, distance| assigned.extend((distance == 0).then_some(variable)));
    assigned
}

/// Whether evaluated code may assign a variable of the scope that it is evaluated in.
pub fn assigns_enclosing_variables(unit: &Unit) -> bool {
    let mut assigns = false;
    outward_assignments(unit, |_, distance| assigns |= distance > 0);
    assigns
}
