//! The instructions and tables of the unit being compiled. It follows the operand stack's depth, and
//! drops instructions that control cannot reach.

use std::rc::Rc;

use supergen::{Assembler, Handler, Instruction, Label, StackEffect};
use superrb_bytecode::{CaseId, CaseTable, ChildId, Insn, Literal, LiteralId, Symbol, Unit};

/// A place in the code that may be jumped to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Target(usize);

#[derive(Default)]
struct TargetState {
    /// Made by the first reachable jump.
    label: Option<Label>,
    /// Noted by any jump, so that unreachable code keeps count too.
    depth: Option<usize>,
}

/// A temporary: a position on the operand stack, counted from the bottom.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Slot(pub usize);

/// The start of a range of instructions that a handler will cover.
pub(crate) struct RangeStart {
    label: Option<Label>,
    length: usize,
    depth: usize,
}

/// A target that can be jumped to from any depth at or above its own.
pub(crate) struct Landing {
    depth: usize,
    entries: Vec<(usize, Target)>,
}

#[derive(Default)]
pub(crate) struct Code {
    pub assembler: Assembler<Insn>,
    pub literals: Vec<Literal>,
    pub keyword_lists: Vec<Box<[Symbol]>>,
    pub case_tables: Vec<CaseTable>,
    pub children: Vec<Rc<Unit>>,
    /// Whether the unit is given up, because a count did not fit its operand or the text is refused.
    pub overflowed: bool,
    targets: Vec<TargetState>,
    /// A jump that is held back in case its target comes next.
    pending_jump: Option<Label>,
    unreachable: bool,
    length: usize,
    depth: usize,
}

impl Code {
    pub fn emit(&mut self, insn: Insn) {
        if self.overflowed {
            return;
        }
        let StackEffect { pops, pushes } = insn.stack_effect();
        self.depth = self.depth.saturating_add_signed(pushes - pops);
        if !self.unreachable {
            self.flush();
            self.assembler.emit(insn);
            self.length += 1;
            self.unreachable = !insn.form().falls_through;
        }
    }

    fn flush(&mut self) {
        if let Some(target) = self.pending_jump.take() {
            self.assembler.emit(Insn::Jump { target });
        }
    }

    /// `count` as an operand. If it does not fit, the unit is refused.
    pub fn count(&mut self, count: usize) -> u16 {
        u16::try_from(count).unwrap_or_else(|_| {
            self.overflowed = true;
            0
        })
    }

    pub fn literal(&mut self, literal: Literal) -> LiteralId {
        self.literals.push(literal);
        LiteralId(self.literals.len() as u32 - 1)
    }

    pub fn child(&mut self, unit: Option<Rc<Unit>>) -> ChildId {
        let id = ChildId(self.children.len() as u32);
        self.children.extend(unit);
        id
    }

    pub fn depth(&self) -> usize {
        self.depth
    }

    /// Says how deep the stack would be here, after an instruction that control does not pass.
    pub fn assume_depth(&mut self, depth: usize) {
        self.depth = depth;
    }

    pub fn top(&self) -> Slot {
        Slot(self.depth.saturating_sub(1))
    }

    /// Pushes the value in `slot`.
    pub fn copy(&mut self, slot: Slot) {
        match self.count(self.depth.saturating_sub(slot.0 + 1)) {
            0 => self.emit(Insn::Dup),
            n => self.emit(Insn::Topn { n }),
        }
    }

    /// Pushes the values in `count` slots from `first` up.
    pub fn copy_all(&mut self, first: Slot, count: usize) {
        if count == 2 && first.0 + 2 == self.depth {
            return self.emit(Insn::Duppair);
        }
        (first.0..first.0 + count).for_each(|slot| self.copy(Slot(slot)));
    }

    /// Writes the top value to `slot`, and keeps it on top too.
    pub fn store(&mut self, slot: Slot) {
        let n = self.count(self.depth.saturating_sub(slot.0 + 2));
        self.emit(Insn::Setn { n });
    }

    /// Pops values until `depth` are left.
    pub fn drop_to(&mut self, depth: usize) {
        match self.count(self.depth.saturating_sub(depth)) {
            0 => {}
            1 => self.emit(Insn::Pop),
            n => self.emit(Insn::Adjuststack { n }),
        }
    }

    /// Removes what lies between the lowest `depth` values and the top one.
    pub fn slide_to(&mut self, depth: usize) {
        if self.depth > depth + 1 {
            self.store(Slot(depth));
            self.drop_to(depth + 1);
        }
    }

    pub fn target(&mut self) -> Target {
        self.targets.push(TargetState::default());
        Target(self.targets.len() - 1)
    }

    fn label(&mut self, target: Target) -> Label {
        *self.targets[target.0].label.get_or_insert_with(|| self.assembler.label())
    }

    /// Notes that the stack at `target` is as deep as it is here.
    pub fn level_with(&mut self, target: Target) {
        self.targets[target.0].depth = Some(self.depth);
    }

    /// Places a target to which every jump has been emitted.
    pub fn bind(&mut self, target: Target) {
        let TargetState { label, depth } = self.targets[target.0];
        self.depth = depth.unwrap_or(self.depth);
        if let Some(label) = label {
            self.pending_jump.take_if(|pending| *pending == label);
            self.flush();
            self.assembler.bind(label);
            self.unreachable = false;
        }
    }

    /// Makes a target for backward jumps. It counts as reachable if this point is.
    pub fn head(&mut self) -> Target {
        let target = self.target();
        self.level_with(target);
        if !self.unreachable {
            self.label(target);
        }
        target
    }

    /// Makes a target for backward jumps, and places it here.
    pub fn head_here(&mut self) -> Target {
        let target = self.head();
        self.bind(target);
        target
    }

    /// Places a label at which a call may start.
    pub fn bind_entry(&mut self, label: Label) {
        self.flush();
        self.assembler.bind(label);
        self.assembler.entry(label);
        (self.unreachable, self.depth) = (false, 0);
    }

    pub fn jump(&mut self, target: Target) {
        self.level_with(target);
        if !self.unreachable {
            self.pending_jump = Some(self.label(target));
            self.unreachable = true;
        }
    }

    /// Pops a value, and jumps if its truth is `truth`.
    pub fn branch(&mut self, truth: bool, target: Target) {
        self.conditional(target, |target| {
            if truth { Insn::Branchif { target } } else { Insn::Branchunless { target } }
        });
    }

    /// Pops a value, and jumps if it is nil.
    pub fn branch_nil(&mut self, target: Target) {
        self.conditional(target, |target| Insn::Branchnil { target });
    }

    fn conditional(&mut self, target: Target, branch: impl FnOnce(Label) -> Insn) {
        if self.unreachable {
            self.emit(Insn::Pop);
        } else {
            let label = self.label(target);
            self.emit(branch(label));
        }
        self.level_with(target);
    }

    /// Pops a key, and jumps to its clause where a table can tell which that is.
    pub fn dispatch(&mut self, clauses: Vec<(Literal, Target)>, otherwise: Target) {
        if self.unreachable {
            return self.emit(Insn::Pop);
        }
        let clauses: Box<[_]> = clauses.into_iter().map(|(key, target)| (key, self.label(target))).collect();
        let otherwise = self.label(otherwise);
        let labels: Vec<_> = clauses.iter().map(|&(_, label)| label).chain([otherwise]).collect();
        self.emit(Insn::OptCaseDispatch { table: CaseId(self.case_tables.len() as u32) });
        self.assembler.table(&labels);
        self.case_tables.push(CaseTable { clauses, otherwise });
    }

    fn mark(&mut self) -> Label {
        self.flush();
        let label = self.assembler.label();
        self.assembler.bind(label);
        label
    }

    pub fn start_range(&mut self) -> RangeStart {
        RangeStart { label: (!self.unreachable).then(|| self.mark()), length: self.length, depth: self.depth }
    }

    /// Ends a range, and gives the target of its handler, where one more value is on the stack.
    pub fn end_range(&mut self, range: RangeStart, kind: u8) -> Target {
        let handler = self.target();
        self.targets[handler.0].depth = Some(range.depth + 1);
        if let Some(start) = range.label.filter(|_| self.length > range.length) {
            let (end, target) = (self.mark(), self.label(handler));
            self.assembler.handler(Handler { start, end, target, kind });
        }
        handler
    }

    /// A landing at which the stack will be as it is now.
    pub fn landing(&self) -> Landing {
        Landing { depth: self.depth, entries: Vec::new() }
    }

    /// Pops a value, and goes to `landing` unless it is truthy.
    pub fn require(&mut self, landing: &mut Landing) {
        let entry = self.entry(landing, self.depth.saturating_sub(1));
        self.branch(false, entry);
    }

    /// Goes to `landing`.
    pub fn give_up(&mut self, landing: &mut Landing) {
        let entry = self.entry(landing, self.depth);
        self.jump(entry);
    }

    /// The target that leads to `landing` from a stack of `depth` values.
    pub fn entry(&mut self, landing: &mut Landing, depth: usize) -> Target {
        let position = landing.entries.binary_search_by_key(&depth, |&(depth, _)| depth);
        let position = position.unwrap_or_else(|position| {
            landing.entries.insert(position, (depth, self.target()));
            position
        });
        landing.entries[position].1
    }

    /// Places a landing, as a ladder of pops. Control must not fall into it.
    pub fn land(&mut self, landing: Landing) {
        for (depth, entry) in landing.entries.into_iter().rev() {
            self.drop_to(depth);
            self.depth = depth;
            self.bind(entry);
        }
        self.drop_to(landing.depth);
        self.depth = landing.depth;
    }

    /// The assembler, with every instruction in it.
    pub fn take_assembler(&mut self) -> Assembler<Insn> {
        self.flush();
        std::mem::take(&mut self.assembler)
    }
}
