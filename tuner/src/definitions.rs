//! The tuner's view of a guest's definitions: the catalog of arms, and the fuser's verdicts.

use std::path::Path;

use supergen_codegen::ir::{self, Expr, ExprKind, Place, ReprId, Type};
use supergen_codegen::pattern::Pattern;
use supergen_codegen::{LoadError, fuse};

use crate::select::catalog::{Arm, Catalog, Repr, Role};

/// Checked definitions.
pub struct Definitions {
    /// The generator's own form.
    pub ir: ir::Definitions,
    /// What selection needs of it.
    pub catalog: Catalog,
}

impl Definitions {
    /// Reads and checks the definitions in `folder`.
    pub fn load(folder: &Path) -> Result<Self, LoadError> {
        supergen_codegen::load(folder).map(Self::new)
    }

    /// Catalogs checked definitions.
    pub fn new(ir: ir::Definitions) -> Self {
        let catalog = ir.instructions.iter().flat_map(|instruction| arms(&ir, instruction)).collect();
        Self { ir, catalog }
    }

    /// Whether the generator can make a superinstruction of `pattern`.
    pub fn fuses(&self, pattern: &Pattern, loops: bool) -> bool {
        fuse::analyse(&self.ir, pattern, loops).is_ok()
    }
}

fn arms(ir: &ir::Definitions, instruction: &ir::Instruction) -> Vec<Arm> {
    let mut arms: Vec<_> = instruction.arms.iter().map(|arm| describe(ir, instruction, arm)).collect();
    if arms.len() > 1 {
        let general = instruction.arms.iter().zip(&arms).filter(|(arm, _)| !arm.cached);
        arms.push(Arm {
            instruction: instruction.name.clone(),
            name: Some(fuse::GENERAL.to_owned()),
            operands: vec![Role::Ignored; instruction.operands.len()],
            inputs: vec![None; instruction.inputs.singles.len()],
            outputs: vec![None; instruction.outputs.singles.len()],
            ends: true,
            bytes: general.map(|(_, arm)| arm.bytes).sum(),
        });
    }
    arms
}

fn describe(ir: &ir::Definitions, instruction: &ir::Instruction, arm: &ir::Arm) -> Arm {
    let repr = |id: ReprId| Some(Repr { id: id.0, float: ir[id].payload == Type::Float });
    let mut inputs = vec![None; instruction.inputs.singles.len()];
    for &(input, id) in &arm.typed_inputs {
        inputs[input] = repr(id);
    }
    let mut outputs = vec![None; instruction.outputs.singles.len()];
    let mut read = vec![false; instruction.operands.len()];
    let mut stored = read.clone();
    arm.body.expr.walk(&mut |expr| match &expr.kind {
        ExprKind::Operand(operand) => read[*operand] = true,
        ExprKind::Assign(Place::Output(output), value) => {
            if let ExprKind::Box(id, _) = value.kind {
                outputs[*output] = repr(id);
            }
        }
        ExprKind::Assign(Place::Slot(_, index), _) => {
            if let ExprKind::Operand(operand) = index.kind {
                stored[operand] = true;
            }
        }
        _ => {}
    });
    let role = |(index, operand): (usize, &ir::Operand)| match operand.role {
        ir::Role::Slot(slots) if stored[index] => Role::Store(slots.0),
        ir::Role::Slot(slots) => Role::Load(slots.0),
        ir::Role::Count => Role::Count,
        // An opaque operand is a handle, such as a symbol's number, which the next version of the VM may change.
        ir::Role::Other if read[index] && matches!(operand.ty, Type::Int(_) | Type::Bool) => Role::Literal,
        ir::Role::Other | ir::Role::Label => Role::Ignored,
    };
    Arm {
        instruction: instruction.name.clone(),
        name: (instruction.arms.len() > 1).then(|| arm.name.clone()),
        operands: instruction.operands.iter().enumerate().map(role).collect(),
        inputs,
        outputs,
        ends: arm.exits.ends_superinstruction(),
        bytes: bytes(ir, &arm.body.expr).max(1),
    }
}

/// Roughly the x86-64 code for `expr` inside a superinstruction, where most boxing and unboxing has gone.
fn bytes(ir: &ir::Definitions, expr: &Expr) -> u32 {
    let mut total = 0;
    expr.walk(&mut |expr| {
        total += match &expr.kind {
            ExprKind::Call(function, _) => bytes(ir, &ir[*function].body.expr),
            ExprKind::Extern(..) => 32,
            ExprKind::Guard(_) | ExprKind::Checked(..) | ExprKind::Unbox(..) | ExprKind::Goto(_) => 16,
            ExprKind::Box(..) | ExprKind::If(..) | ExprKind::While(..) => 8,
            ExprKind::Read(place) | ExprKind::Assign(place, _) => match place {
                Place::Slot(..) => 8,
                Place::Field(..) | Place::Element(..) => 4,
                _ => 0,
            },
            ExprKind::Binary(..) | ExprKind::Operand(_) => 3,
            _ => 0,
        };
    });
    total
}
