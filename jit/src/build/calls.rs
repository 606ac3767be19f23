//! Calls and returns. A `transfer` to a known place in a new frame is inlined simply by following it.

use std::mem::offset_of;

use supergen::Registers;
use supergen_codegen::ir::{Binary, ExternId, Scalar};

use super::state::{Flow, Nature, Region};
use super::{Builder, INLINING_BUDGET};
use crate::abi::{CallTarget, RESUME};
use crate::exits::Reason;
use crate::ssa::{BlockId, Callee, Location, Node, Op, Terminator, Value, WORD};

/// The most instructions in an inlined routine that a cache named, which other sites may call too.
const LARGEST_SHARED_CALLEE: usize = 120;
/// The same for one with a loop, which pays for its call unless it is a mere iterator.
const LARGEST_LOOPING_CALLEE: usize = 64;
/// The same for one that was passed along to its call, as a block is.
const LARGEST_PASSED_CALLEE: usize = 800;
const DEEPEST_INLINING: usize = 10;

const PC: usize = offset_of!(Registers, pc);
const SP: usize = offset_of!(Registers, sp);
const FP: usize = offset_of!(Registers, fp);

impl Builder<'_> {
    fn register(&mut self, flow: &Flow, register: usize) -> Value {
        let vm = self.graph.floating(Node::Vm, WORD);
        self.offset(flow, vm, self.bindings.registers + register)
    }

    fn load_register(&mut self, flow: &Flow, register: usize) -> Value {
        let pointer = self.register(flow, register);
        self.emit_load(flow, pointer, WORD, false)
    }

    pub(super) fn save_registers(&mut self, flow: &Flow, pc: Option<Value>, sp: Value, fp: Value) {
        for (register, value) in [(SP, sp), (FP, fp)].into_iter().chain(pc.map(|pc| (PC, pc))) {
            let pointer = self.register(flow, register);
            self.emit_store(flow, pointer, value);
        }
    }

    /// A cold block that returns `outcome`, or else to the interpreter: at `pc` if there is one,
    /// and otherwise where the engine's registers say. The stack must be up to date.
    fn bail_out(&mut self, flow: &Flow, pc: Option<Value>, outcome: Option<Value>) -> BlockId {
        let block = self.graph.block(flow.block, true);
        if pc.is_some() {
            self.save_registers(&Flow { block, ..flow.clone() }, pc, flow.sp, flow.fp);
        }
        self.graph[block].terminator = Terminator::Return(outcome.unwrap_or_else(|| self.graph.word(RESUME)));
        block
    }

    fn guard_equal(&mut self, flow: &Flow, a: Value, b: Value, expected: bool, failure: BlockId) {
        let condition = self.graph.binary(flow.block, Binary::Equal, WORD, a, b);
        self.graph[flow.block].ops.push(Op::Guard { condition, expected, failure });
    }

    pub(super) fn call_extern(
        &mut self,
        flow: &mut Flow,
        id: ExternId,
        mut arguments: Vec<Value>,
    ) -> Option<Value> {
        let function = &self.definitions[id];
        let effects = function.effects;
        if effects.saves_registers()
            || arguments.iter().any(|&argument| self.graph.as_location(argument).is_some())
        {
            self.flush(flow, |_| true);
        }
        if effects.saves_registers() {
            let next = self.graph.word(self.step().next as u64);
            self.save_registers(flow, Some(next), flow.sp, flow.fp);
        }
        arguments.insert(0, self.graph.floating(Node::Vm, WORD));
        let results =
            vec![self.graph.defined(function.result.scalar().unwrap_or(WORD)), self.graph.defined(WORD)];
        let [result, raised] = [results[0], results[1]];
        self.graph[flow.block].ops.push(Op::Call { callee: Callee::Extern(id), arguments, results });
        if effects.raises {
            let (no, failure) = (self.graph.word(0), self.bail_out(flow, None, None));
            self.guard_equal(flow, raised, no, true, failure);
        }
        if effects.transfers {
            return self.follow_registers(flow);
        } else if effects.reenters {
            self.forget(flow);
        } else if effects.writes || effects.raises {
            self.change(flow, Region::Everything);
        }
        Some(result)
    }

    /// Carries on after an extern that has finished the instruction, pushed a frame, or unwound.
    fn follow_registers(&mut self, flow: &mut Flow) -> Option<Value> {
        if self.step().instruction.diverges {
            self.graph[flow.block].terminator = Terminator::Return(self.graph.word(RESUME));
            return None;
        }
        let (pc, next) = (self.load_register(flow, PC), self.graph.word(self.step().next as u64));
        let is_done = self.graph.binary(flow.block, Binary::Equal, WORD, pc, next);
        let [done, called] = self.branch(flow.take(), is_done, None);
        if let Some(mut done) = done {
            // Unwinding may have come to the same site in another frame.
            let (fp, failure) = (self.load_register(&done, FP), self.bail_out(&done, None, None));
            self.guard_equal(&done, fp, done.fp, true, failure);
            self.returned(&mut done);
        }
        let mut called = called?;
        (called.sp, called.fp) = (self.load_register(&called, SP), self.load_register(&called, FP));
        self.call_compiled(&mut called, pc)
    }

    pub(super) fn transfer(&mut self, flow: &mut Flow, target: Value) -> Option<Value> {
        let mut position = self.step().position.clone();
        let (known, fp) =
            (self.graph.as_constant(target).map(|pc| pc as usize), self.graph.as_location(flow.fp));
        match (known, fp) {
            (Some(pc), Some(fp)) if fp == position.current.fp || position.pop(fp) => {
                self.go_to(flow.take(), position, pc)
            }
            (None, Some(fp)) if fp == position.current.fp => self.switch(flow, target),
            _ if self.step().instruction.diverges => {
                // The region's own frame returns. What lies above the new top of the stack is dead.
                self.escaped |= !position.callers.is_empty();
                let top = self.graph.as_location(flow.sp);
                self.flush(flow, |at| top.is_none_or(|top| at < top));
                self.save_registers(flow, None, flow.sp, flow.fp);
                self.graph[flow.block].terminator = Terminator::Return(target);
            }
            (Some(pc), Some(fp)) if self.inlines(pc) => {
                let callee = self.host.routine(pc);
                self.inlined.push(callee.clone());
                self.inlined_instructions += callee.length;
                self.stop_peeling_around(&callee);
                position.push(callee, fp);
                self.go_to(flow.take(), position, pc);
            }
            _ => {
                let top = self.graph.as_location(flow.sp);
                self.flush(flow, |at| top.is_none_or(|top| at < top));
                self.call_compiled(flow, target);
            }
        }
        None
    }

    fn inlines(&self, target: usize) -> bool {
        let (step, callee) = (self.step(), self.host.routine(target));
        let activations: Vec<_> = step.position.activations().collect();
        let is_recursive =
            activations.windows(2).any(|pair| pair[0].pc == step.pc && pair[1].routine.start == callee.start);
        let (largest, budget) = match step.instruction.cache {
            Some(_) if !callee.loops.is_empty() => (LARGEST_LOOPING_CALLEE, INLINING_BUDGET),
            Some(_) => (LARGEST_SHARED_CALLEE, INLINING_BUDGET),
            None => (LARGEST_PASSED_CALLEE, 2 * INLINING_BUDGET),
        };
        let in_loop = activations.iter().any(|activation| !activation.laps.is_empty());
        let budget = if in_loop { budget } else { budget / 2 };
        self.inlining
            && !is_recursive
            && !self.lessons.not_inlined.contains(&step.pc)
            && activations.len() <= DEEPEST_INLINING
            && callee.length <= largest
            && self.inlined_instructions + callee.length <= budget
    }

    /// Only innermost loops are peeled; a loop around a callee with a loop is not one.
    fn stop_peeling_around(&mut self, callee: &crate::host::Routine) {
        let position = self.step().position.clone();
        for &(start, _) in position
            .activations()
            .flat_map(|activation| &activation.laps)
            .filter(|_| !callee.loops.is_empty())
        {
            self.must_retry |= self.findings.not_peeled.insert(start);
        }
    }

    /// Goes to whichever of the site's listed targets `target` is.
    fn switch(&mut self, flow: &mut Flow, target: Value) {
        let (position, next) = (self.step().position.clone(), self.step().next);
        let mut targets = self.host.inspector.table(self.step().pc);
        targets.push(next);
        targets.sort_unstable();
        targets.dedup();
        let start = self.graph.word(position.current.routine.start as u64);
        let offset = self.graph.binary(flow.block, Binary::Subtract, WORD, target, start);
        let mut cases = Vec::new();
        for pc in targets {
            let block = self.graph.block(flow.block, false);
            cases.push(((pc - position.current.routine.start) as u64, block));
            self.go_to(Flow { block, ..flow.clone() }, position.clone(), pc);
        }
        let (_, otherwise) = cases.pop().expect("the next site is one");
        self.graph[flow.block].terminator = Terminator::Switch(offset, cases, otherwise);
    }

    /// Calls the compiled code for the frame that has been pushed, or leaves it to the interpreter.
    fn call_compiled(&mut self, flow: &mut Flow, target: Value) -> Option<Value> {
        let interpret = self.bail_out(flow, Some(target), None);
        let code = match self.graph.as_constant(target) {
            Some(pc) => {
                let slot =
                    self.graph
                        .word(self.host.entries.code_slot(pc as usize, self.host.routine(pc as usize).start)
                            as u64);
                let (code, none) = (self.emit_load(flow, slot, WORD, false), self.graph.word(0));
                self.guard_equal(flow, code, none, false, interpret);
                code
            }
            None => {
                let (table, mask) = (
                    self.graph.word(self.host.entries.call_targets() as u64),
                    self.graph.word(CallTarget::OFFSET_MASK as u64),
                );
                let offset = self.graph.binary(flow.block, Binary::And, WORD, target, mask);
                let entry = self.graph.binary(flow.block, Binary::Add, WORD, offset, table);
                let held = self.emit_load(flow, entry, WORD, false);
                self.guard_equal(flow, held, target, true, interpret);
                let slot = self.offset(flow, entry, offset_of!(CallTarget, code));
                self.emit_load(flow, slot, WORD, false)
            }
        };
        let outcome = self.graph.defined(WORD);
        let call = Op::Call {
            callee: Callee::Compiled(code),
            arguments: vec![flow.sp, flow.fp],
            results: vec![outcome],
        };
        self.graph[flow.block].ops.extend([Op::CheckNativeStack { full: interpret }, call]);
        let (next, abnormal) =
            (self.graph.word(self.step().next as u64), self.bail_out(flow, None, Some(outcome)));
        self.guard_equal(flow, outcome, next, true, abnormal);
        self.returned(flow);
        None
    }

    /// Carries on after a call that has left the instruction's outputs on the stack.
    fn returned(&mut self, flow: &mut Flow) {
        let (position, base, top) = (self.step().position.clone(), self.step().base, self.step().top());
        flow.cells.retain(|at, _| at < base);
        self.forget(flow);
        (flow.sp, flow.fp) = (self.graph.stack(top), self.graph.stack(position.current.fp));
        self.go_to(flow.take(), position, self.step().next);
    }

    /// Forgets what guest code may have changed. The stack is up to date.
    fn forget(&mut self, flow: &mut Flow) {
        self.change(flow, Region::Everything);
        let mut expected = Vec::new();
        flow.cells.retain(|at, cell| {
            let is_address = match self.graph.node(cell.value) {
                Node::Stack(_) => true,
                Node::Constant(bits) => bits >= 4096,
                _ => false,
            };
            // An address of a frame must stay known, or the frame could be reached unseen.
            if is_address && cell.nature == Nature::Field {
                expected.push((at, cell.value));
            }
            cell.nature == Nature::Final
                || self.graph.as_location(cell.value).is_some() && cell.nature == Nature::Value
        });
        flow.expected = Some(expected);
    }

    /// After guest code has run, checks that the region is still valid and its inlined frames are
    /// still linked as they were.
    pub(super) fn revalidate(
        &mut self,
        flow: &mut Flow,
        position: &super::position::Position,
        expected: Vec<(Location, Value)>,
    ) -> Option<()> {
        let flag = self.graph.word(self.validity as u64);
        let valid = self.emit_load(flow, flag, Scalar::Bool, false);
        let mut sites: Vec<usize> = position.activations().map(|activation| activation.pc).collect();
        sites.pop();
        let outer = self.failure.take();
        self.fail_to_exit(flow, position, Reason::Captured(sites));
        let mut passed = self.guard(flow, valid, true);
        for (at, value) in expected.into_iter().filter(|_| !position.callers.is_empty()) {
            let found = self.read_cell(flow, at, Nature::Field);
            let is_same = self.graph.binary(flow.block, Binary::Equal, WORD, found, value);
            passed = passed.and_then(|()| self.guard(flow, is_same, true));
            flow.cells.set(at, super::state::Cell { value, dirty: false, nature: Nature::Field });
        }
        self.failure = outer;
        passed
    }
}
