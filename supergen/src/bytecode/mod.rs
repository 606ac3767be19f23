//! Bytecode as plain data: assembled, verified and disassembled, but not yet loaded.

mod assembler;
mod editing;
mod encoding;
mod instruction;
mod peephole;
mod verifier;

use std::fmt;
use std::sync::Arc;

pub use assembler::Assembler;
pub use encoding::DecodeError;
pub use instruction::{Form, Instruction, Label, OperandForm, OperandKind, StackEffect};
pub use peephole::{Rewrite, Window};
pub use verifier::VerifyError;

/// A range of instructions, and where control goes when one of them raises. The guest's unwinder gives
/// it meaning; supergen verifies it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handler {
    /// The first instruction covered. If control reaches only later ones, the verifier moves it to the first of those.
    pub start: Label,
    /// The first instruction not covered.
    pub end: Label,
    /// Runs with the stack as it is at `start`, plus one value.
    pub target: Label,
    /// For the guest's own use.
    pub kind: u8,
}

/// What an assembler collects.
#[derive(Clone, Debug)]
struct Unit<I> {
    insns: Vec<I>,
    lines: Vec<i32>,
    /// For each label, the index of the instruction that follows it.
    labels: Vec<Option<usize>>,
    entries: Vec<Label>,
    /// An instruction's index with a label that it may transfer to, in order of index.
    tables: Vec<(usize, Label)>,
    handlers: Vec<Handler>,
}

impl<I> Unit<I> {
    fn table(&self, index: usize) -> impl Iterator<Item = Label> {
        let rest = &self.tables[self.tables.partition_point(|(owner, _)| *owner < index)..];
        rest.iter().take_while(move |(owner, _)| *owner == index).map(|(_, label)| *label)
    }
}

/// Verified instructions. On every path, each finds its inputs on the stack and is reached at one
/// depth, and control never runs off the end. Cloning is cheap; `Display` gives the disassembly.
#[derive(Clone, Debug)]
pub struct Bytecode<I>(Arc<(Unit<I>, verifier::Depths)>);

impl<I: Instruction> Bytecode<I> {
    fn unit(&self) -> &Unit<I> {
        &self.0.0
    }

    /// The instructions.
    pub fn insns(&self) -> &[I] {
        &self.unit().insns
    }

    /// The most values that are ever on the stack.
    pub fn max_depth(&self) -> u32 {
        self.0.1.max
    }

    /// The handlers, in the order in which they were added.
    pub fn handlers(&self) -> &[Handler] {
        &self.unit().handlers
    }

    /// The extra entries, in the order in which they were added.
    pub fn entries(&self) -> &[Label] {
        &self.unit().entries
    }

    /// The labels that the instruction at `index` may transfer to.
    pub fn table(&self, index: usize) -> impl Iterator<Item = Label> {
        self.unit().table(index)
    }

    /// The index of the instruction that follows `label`, or the length for a label at the end.
    ///
    /// # Panics
    ///
    /// If the label was never bound in this bytecode.
    pub fn index_of(&self, label: Label) -> usize {
        self.unit().labels[label.0 as usize].expect("the label is bound")
    }

    /// The label with this number, if it is bound.
    pub fn label(&self, number: u32) -> Option<Label> {
        self.unit().labels.get(number as usize)?.map(|_| Label(number))
    }

    /// The source line of the instruction at `index`, or zero if there is no such instruction.
    pub fn line_at(&self, index: usize) -> i32 {
        self.unit().lines.get(index).copied().unwrap_or(0)
    }

    /// How many values are on the stack at `label`; `None` if control never gets there.
    pub fn depth_at(&self, label: Label) -> Option<u32> {
        self.depth_before(self.index_of(label))
    }

    /// How many values are on the stack before the instruction at `index`; `None` if it never runs.
    pub fn depth_before(&self, index: usize) -> Option<u32> {
        self.0.1.before.get(index).copied().flatten()
    }

    /// The labels at which control can arrive other than by falling through.
    pub fn targets(&self) -> impl Iterator<Item = Label> {
        let unit = self.unit();
        let operands = unit.insns.iter().flat_map(Instruction::labels);
        let tables = unit.tables.iter().map(|(_, label)| *label);
        operands
            .chain(tables)
            .chain(unit.entries.iter().copied())
            .chain(unit.handlers.iter().map(|handler| handler.target))
    }

    /// The targets, and the edges of handlers' ranges.
    fn marks(&self) -> impl Iterator<Item = Label> {
        self.targets().chain(self.handlers().iter().flat_map(|handler| [handler.start, handler.end]))
    }

    /// Writes the disassembly, with `note` after each instruction.
    pub fn list(&self, f: &mut dyn fmt::Write, note: &dyn Fn(usize) -> String) -> fmt::Result {
        let mut labels: Vec<_> = self.marks().map(|label| (self.index_of(label), label)).collect();
        labels.sort_unstable();
        labels.dedup();
        let mut labels = labels.into_iter().peekable();
        let mut last_line = 0;
        for index in 0..=self.insns().len() {
            while let Some((_, label)) = labels.next_if(|(position, _)| *position == index) {
                writeln!(f, "{label}:{}", if self.entries().contains(&label) { " (entry)" } else { "" })?;
            }
            let Some(insn) = self.insns().get(index) else { break };
            let table: String = self.table(index).map(|label| format!(" {label}")).collect();
            let text = if table.is_empty() { insn.to_string() } else { format!("{insn} ->{table}") };
            let line = self.line_at(index);
            let place = if line == last_line { String::new() } else { format!("line {line}") };
            last_line = line;
            writeln!(f, "{}", format!("  {index:04} {text:<40} {place:<10} {}", note(index)).trim_end())?;
        }
        for Handler { start, end, target, kind } in self.handlers() {
            writeln!(f, "handler {start}..{end} -> {target}, kind {kind}")?;
        }
        Ok(())
    }
}

impl<I: Instruction> fmt::Display for Bytecode<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.list(f, &|_| String::new())
    }
}
