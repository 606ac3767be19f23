//! Makes new bytecode from old, keeping every label valid.

use super::*;

impl<I: Instruction> Bytecode<I> {
    /// Gives each instruction and its index to `edit`, which emits what is to stand in its place: itself,
    /// nothing, or any instructions and new labels.
    ///
    /// Labels, lines and entries carry over, and a label of a deleted instruction moves to the next one. A
    /// table is kept if its instruction is emitted again. A handler that is left covering nothing is dropped.
    pub fn rewrite(&self, mut edit: impl FnMut(usize, I, &mut Assembler<I>)) -> Result<Self, VerifyError> {
        let old = self.unit();
        let mut code = Assembler::new();
        code.unit.labels = vec![None; old.labels.len()];
        code.unit.entries.clone_from(&old.entries);
        let mut starts = Vec::with_capacity(old.insns.len() + 1);
        for (index, &insn) in old.insns.iter().enumerate() {
            let start = code.insns().len();
            starts.push(start);
            code.set_line(old.lines[index]);
            edit(index, insn, &mut code);
            if let Some(offset) = code.insns()[start..].iter().rposition(|new| new.opcode() == insn.opcode())
            {
                code.unit.tables.extend(old.table(index).map(|label| (start + offset, label)));
            }
        }
        starts.push(code.insns().len());
        code.unit.tables.sort_by_key(|(owner, _)| *owner);
        for (new, old) in code.unit.labels.iter_mut().zip(&old.labels) {
            *new = old.map(|index| starts[index]).or(*new);
        }
        let covers =
            |handler: &&Handler| starts[self.index_of(handler.start)] < starts[self.index_of(handler.end)];
        code.unit.handlers.extend(old.handlers.iter().filter(covers));
        code.finish()
    }

    /// Drops the instructions that control never reaches.
    pub fn without_unreachable(&self) -> Result<Self, VerifyError> {
        if self.0.1.before.iter().all(Option::is_some) {
            return Ok(self.clone());
        }
        self.rewrite(|index, insn, code| {
            if self.depth_before(index).is_some() {
                code.emit(insn);
            }
        })
    }
}
