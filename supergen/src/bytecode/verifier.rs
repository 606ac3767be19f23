//! Proves that bytecode stays within its stack and its code, which lets handlers check neither.

use super::*;

/// Keeps the distance between any two loaded sites within a label operand's 32 bits.
const MAX_INSTRUCTIONS: usize = 1 << 22;

/// Why instructions are not valid bytecode.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum VerifyError {
    /// A label is used and never bound.
    #[error("the label {0} is used and never bound")]
    Unbound(Label),
    /// A label is bound twice, or belongs to another assembler.
    #[error("the label {0} is bound twice, or belongs to another assembler")]
    Rebound(Label),
    /// A table was added before any instruction.
    #[error("a table needs an instruction before it")]
    TableWithoutInstruction,
    /// There are this many instructions, which is too many.
    #[error("there are {0} instructions, and the limit is {MAX_INSTRUCTIONS}")]
    TooLong(usize),
    /// Control can pass the last instruction.
    #[error("control runs off the end of the code")]
    RunsOffEnd,
    /// An instruction's operands give it a negative or absurd number of inputs or outputs.
    #[error("instruction {index}, `{insn}`, has an impossible number of inputs or outputs")]
    Count {
        /// Where it is.
        index: usize,
        /// Its disassembly.
        insn: String,
    },
    /// An instruction takes more than the stack holds.
    #[error("instruction {index}, `{insn}`, takes more values than the {depth} on the stack")]
    Underflow {
        /// Where it is.
        index: usize,
        /// Its disassembly.
        insn: String,
        /// What the stack holds.
        depth: u32,
    },
    /// Two paths reach an instruction with different numbers of values on the stack.
    #[error("instruction {index}, `{insn}`, is reached with both {} and {} values on the stack", depths[0], depths[1])]
    Mismatch {
        /// Where it is.
        index: usize,
        /// Its disassembly.
        insn: String,
        /// The two numbers.
        depths: [u32; 2],
    },
    /// A handler's range ends before it starts.
    #[error("the handler that starts at {0} ends before it")]
    BackwardRange(Label),
}

#[derive(Clone, Debug)]
pub(super) struct Depths {
    /// The depth before each instruction that control can reach.
    pub before: Vec<Option<u32>>,
    pub max: u32,
}

struct Verifier<'u, I> {
    unit: &'u Unit<I>,
    depths: Depths,
    pending: Vec<(usize, u32)>,
}

pub(super) fn verify<I: Instruction>(mut unit: Unit<I>) -> Result<Bytecode<I>, VerifyError> {
    loop {
        let depths = trace(&unit)?;
        // A handler is traced from its start, so one that is entered only further in must start there.
        let mut moved = false;
        for handler in &mut unit.handlers {
            let [start, end] =
                [handler.start, handler.end].map(|label| unit.labels[label.0 as usize].unwrap_or(0));
            if let Some(first) =
                (start..end).find(|&index| depths.before[index].is_some()).filter(|first| *first > start)
            {
                handler.start = Label(unit.labels.len() as u32);
                unit.labels.push(Some(first));
                moved = true;
            }
        }
        if !moved {
            return Ok(Bytecode(Arc::new((unit, depths))));
        }
    }
}

fn trace<I: Instruction>(unit: &Unit<I>) -> Result<Depths, VerifyError> {
    if unit.insns.len() > MAX_INSTRUCTIONS {
        return Err(VerifyError::TooLong(unit.insns.len()));
    }
    let mut verifier = Verifier {
        unit,
        depths: Depths { before: vec![None; unit.insns.len()], max: 0 },
        pending: Vec::new(),
    };
    // Unreachable instructions are loaded too, so their labels must lead somewhere.
    for label in
        unit.insns.iter().flat_map(Instruction::labels).chain(unit.tables.iter().map(|(_, label)| *label))
    {
        verifier.index_of(label)?;
    }
    let mut handlers = Vec::new();
    for handler in &unit.handlers {
        let (start, end) = (verifier.index_of(handler.start)?, verifier.index_of(handler.end)?);
        if end < start {
            return Err(VerifyError::BackwardRange(handler.start));
        }
        handlers.push((start, verifier.index_of(handler.target)?));
    }
    handlers.sort_unstable();

    verifier.reach(0, 0)?;
    for &entry in &unit.entries {
        verifier.reach(verifier.index_of(entry)?, 0)?;
    }
    while let Some((index, depth)) = verifier.pending.pop() {
        let starting_here = &handlers[handlers.partition_point(|(start, _)| *start < index)..];
        for &(_, target) in starting_here.iter().take_while(|(start, _)| *start == index) {
            verifier.reach(target, depth + 1)?;
        }
        verifier.step(index, depth)?;
    }
    Ok(verifier.depths)
}

impl<I: Instruction> Verifier<'_, I> {
    fn index_of(&self, label: Label) -> Result<usize, VerifyError> {
        self.unit.labels.get(label.0 as usize).copied().flatten().ok_or(VerifyError::Unbound(label))
    }

    fn reach(&mut self, index: usize, depth: u32) -> Result<(), VerifyError> {
        match self.depths.before.get_mut(index).ok_or(VerifyError::RunsOffEnd)?.replace(depth) {
            None => self.pending.push((index, depth)),
            Some(known) if known == depth => {}
            Some(known) => {
                return Err(VerifyError::Mismatch {
                    index,
                    insn: self.unit.insns[index].to_string(),
                    depths: [known, depth],
                });
            }
        }
        self.depths.max = self.depths.max.max(depth);
        Ok(())
    }

    fn step(&mut self, index: usize, depth: u32) -> Result<(), VerifyError> {
        let (unit, insn) = (self.unit, self.unit.insns[index]);
        let StackEffect { pops, pushes } = insn.stack_effect();
        let absurd = || VerifyError::Count { index, insn: insn.to_string() };
        let [pops, pushes] = [pops, pushes].map(|count| u32::try_from(count).map_err(|_| absurd()));
        let kept = depth.checked_sub(pops?).ok_or_else(|| VerifyError::Underflow {
            index,
            insn: insn.to_string(),
            depth,
        })?;
        // A handler's target needs room for one more.
        let after = kept.checked_add(pushes?).filter(|after| *after < u32::MAX).ok_or_else(absurd)?;
        for label in insn.labels().chain(unit.table(index)) {
            self.reach(self.index_of(label)?, after)?;
        }
        if insn.form().falls_through { self.reach(index + 1, after) } else { Ok(()) }
    }
}
