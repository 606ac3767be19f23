//! Runs an instruction on constant inputs, with no machine, for a guest's constant folder.

use super::Interpreter;
use super::routine::write_bits;
use crate::{Instruction, Label};

/// What an instruction does with constant inputs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folded<Assumption> {
    /// The bits of the values that it leaves, deepest first.
    pub outputs: Vec<u64>,
    /// The label that it goes to, unless it falls through.
    pub branch: Option<Label>,
    /// What must hold for that to be right.
    pub assumptions: Vec<Assumption>,
}

impl<I: Instruction> Interpreter<I> {
    /// Runs the first arm that applies, on the bits of `inputs`. Gives nothing if, on
    /// these inputs, that would use memory, the VM, the frame or the cache, allocate, or have an effect.
    pub fn fold(&self, insn: I, inputs: &[u64]) -> Option<Folded<I::Assumption>> {
        let (entry, effect, width) =
            (&self.tables.instructions[insn.opcode()], insn.stack_effect(), self.tables.value_size);
        let fold = entry.fold.filter(|_| effect.pops == inputs.len() as isize)?;
        let pushes = usize::try_from(effect.pushes).ok()?;
        let (mut site, mut stack) = (vec![0u64; entry.size / 8], vec![0u64; inputs.len().max(pushes)]);
        let (pc, bottom) = (site.as_mut_ptr().cast::<u8>(), stack.as_mut_ptr().cast::<u8>());
        // SAFETY: operands lie within a site, and the stack has a word for each input and output. A folding
        // function touches nothing else.
        let (arm, label) = unsafe {
            let operands = insn.form().operands.iter().zip(insn.operands());
            operands.for_each(|(form, bits)| write_bits(pc.add(form.offset), form.size, bits));
            inputs
                .iter()
                .enumerate()
                .for_each(|(index, bits)| write_bits(bottom.add(index * width), width, *bits));
            let outcome = fold(pc, bottom.add(inputs.len() * width)).checked_sub(1)?;
            (outcome as u16, (outcome >> 16).checked_sub(1))
        };
        let bytes: Vec<u8> = stack.iter().flat_map(|word| word.to_ne_bytes()).collect();
        let value = |bytes: &[u8]| {
            let push = |bits: u64, byte: &u8| bits << 8 | u64::from(*byte);
            if cfg!(target_endian = "big") { bytes.iter().fold(0, push) } else { bytes.iter().rfold(0, push) }
        };
        let assumptions = self.tables.arms[usize::from(entry.first_arm + arm)].assumptions.iter();
        Some(Folded {
            outputs: bytes.chunks(width).take(pushes).map(value).collect(),
            branch: label.map(|operand| Label(insn.operand(operand as usize) as u32)),
            assumptions: assumptions.map(|number| I::ASSUMPTIONS[usize::from(*number)]).collect(),
        })
    }
}
