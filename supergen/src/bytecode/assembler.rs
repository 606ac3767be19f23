//! Collects instructions, labels and handlers.

use super::*;

/// Builds one piece of [`Bytecode`]. Mistakes are reported by [`finish`](Self::finish).
#[derive(Clone, Debug)]
pub struct Assembler<I> {
    pub(super) unit: Unit<I>,
    line: i32,
    mistake: Option<VerifyError>,
}

impl<I: Instruction> Default for Assembler<I> {
    fn default() -> Self {
        Self::new()
    }
}

impl<I: Instruction> Assembler<I> {
    /// Starts with no instructions.
    pub fn new() -> Self {
        let unit = Unit {
            insns: Vec::new(),
            lines: Vec::new(),
            labels: Vec::new(),
            entries: Vec::new(),
            tables: Vec::new(),
            handlers: Vec::new(),
        };
        Self { unit, line: 0, mistake: None }
    }

    /// Makes a label, which can be used before it is bound.
    pub fn label(&mut self) -> Label {
        self.unit.labels.push(None);
        Label(self.unit.labels.len() as u32 - 1)
    }

    /// Puts `label` before the next instruction.
    pub fn bind(&mut self, label: Label) {
        match self.unit.labels.get_mut(label.0 as usize) {
            Some(position @ None) => *position = Some(self.unit.insns.len()),
            _ => self.mistake = self.mistake.take().or(Some(VerifyError::Rebound(label))),
        }
    }

    /// Gives the instructions that follow this source line.
    pub fn set_line(&mut self, line: i32) {
        self.line = line;
    }

    /// The line that the next instruction would get.
    pub fn line(&self) -> i32 {
        self.line
    }

    /// Adds an instruction.
    pub fn emit(&mut self, insn: I) {
        self.unit.insns.push(insn);
        self.unit.lines.push(self.line);
    }

    /// The instructions so far.
    pub fn insns(&self) -> &[I] {
        &self.unit.insns
    }

    /// Lets control start at `label`, with an empty stack, as it can at the first instruction.
    pub fn entry(&mut self, label: Label) {
        self.unit.entries.push(label);
    }

    /// Lets the last instruction `transfer` to these labels, with its stack effect applied.
    pub fn table(&mut self, labels: &[Label]) {
        match self.unit.insns.len().checked_sub(1) {
            Some(last) => self.unit.tables.extend(labels.iter().map(|label| (last, *label))),
            None => self.mistake = self.mistake.take().or(Some(VerifyError::TableWithoutInstruction)),
        }
    }

    /// Adds a handler. Of two that cover the same instruction, the inner one comes first.
    pub fn handler(&mut self, handler: Handler) {
        self.unit.handlers.push(handler);
    }

    /// Verifies what was assembled. Instructions that control never reaches are allowed.
    pub fn finish(self) -> Result<Bytecode<I>, VerifyError> {
        self.mistake.map_or(Ok(()), Err)?;
        verifier::verify(self.unit)
    }
}
