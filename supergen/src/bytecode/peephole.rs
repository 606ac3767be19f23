//! Applies the definitions' peephole rules.

use super::*;

/// Rules can undo one another, and jumps can form a ring, so passes are counted.
const MAX_PASSES: usize = 32;

/// Consecutive instructions that control can enter only at the first, for the generated matcher.
#[doc(hidden)]
pub struct Window<'b, I> {
    bytecode: &'b Bytecode<I>,
    start: usize,
    end: usize,
}

/// A rule that applies at the start of a [`Window`].
#[doc(hidden)]
pub struct Rewrite<I> {
    rule: &'static str,
    length: usize,
    replacement: Vec<I>,
}

impl<I: Instruction> Window<'_, I> {
    pub fn insns(&self) -> &[I] {
        &self.bytecode.insns()[self.start..self.end]
    }

    /// Whether a label leads to the instruction after the first `length`.
    pub fn leads_past(&self, label: u64, length: usize) -> bool {
        self.bytecode.index_of(Label(label as u32)) == self.start + length
    }

    pub fn destination(&self, label: u64) -> Option<&I> {
        let index = self.bytecode.index_of(Label(label as u32));
        self.bytecode.insns().get(index).filter(|_| self.bytecode.table(index).next().is_none())
    }

    /// Nothing, if the replacement is what is there already.
    pub fn rewrite(&self, rule: &'static str, length: usize, replacement: Vec<I>) -> Option<Rewrite<I>> {
        let parts = |insn: &I| (insn.opcode(), insn.operands().collect::<Vec<_>>());
        let same = self.insns()[..length].iter().map(parts).eq(replacement.iter().map(parts));
        (!same).then_some(Rewrite { rule, length, replacement })
    }
}

impl<I: Instruction> Bytecode<I> {
    /// Applies the rules, and drops unreachable code, until nothing changes or for 32 passes. `fired` is told
    /// the name of a rule each time that it is applied.
    ///
    /// No match spans a jump target or the edge of a handler's range, or holds an instruction with a table.
    /// Labels stay valid as [`rewrite`](Self::rewrite) says. It fails only if a rule breaks the stack's depth
    /// for operands that the checker did not try.
    pub fn peephole(
        &self,
        pool: &mut I::Pool<'_>,
        mut fired: impl FnMut(&'static str),
    ) -> Result<Self, VerifyError> {
        let mut bytecode = self.without_unreachable()?;
        for _ in 0..MAX_PASSES {
            let rewrites = bytecode.find_rewrites(pool);
            if rewrites.is_empty() {
                break;
            }
            rewrites.iter().for_each(|(_, rewrite)| fired(rewrite.rule));
            bytecode = bytecode.apply(rewrites)?.without_unreachable()?;
        }
        Ok(bytecode)
    }

    /// Matches that do not overlap, each with its index.
    fn find_rewrites(&self, pool: &mut I::Pool<'_>) -> Vec<(usize, Rewrite<I>)> {
        let length = self.insns().len();
        let mut fences = vec![false; length + 1];
        self.marks().for_each(|label| fences[self.index_of(label)] = true);
        for &(owner, _) in &self.unit().tables {
            fences[owner..=owner + 1].fill(true);
        }
        let (mut rewrites, mut start, mut end) = (Vec::new(), 0, 0);
        while start < length {
            if end <= start {
                end = (start + 1..length).find(|&index| fences[index]).unwrap_or(length);
            }
            let has_table = self.table(start).next().is_some();
            let found =
                if has_table { None } else { I::find_rule(&Window { bytecode: self, start, end }, pool) };
            let step = found.as_ref().map_or(1, |rewrite| rewrite.length);
            rewrites.extend(found.map(|rewrite| (start, rewrite)));
            start += step;
        }
        rewrites
    }

    fn apply(&self, rewrites: Vec<(usize, Rewrite<I>)>) -> Result<Self, VerifyError> {
        let (mut rewrites, mut resume) = (rewrites.into_iter().peekable(), 0);
        self.rewrite(|index, insn, code| {
            if let Some((_, rewrite)) = rewrites.next_if(|(start, _)| *start == index) {
                resume = index + rewrite.length;
                for new in rewrite.replacement {
                    // An instruction that survives keeps its line, which its errors will name.
                    let twin = (index..resume).find(|&old| self.insns()[old].opcode() == new.opcode());
                    code.set_line(self.line_at(twin.unwrap_or(index)));
                    code.emit(new);
                }
            } else if index >= resume {
                code.emit(insn);
            }
        })
    }
}
