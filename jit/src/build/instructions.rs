//! One instruction: which arms to compile, its inputs and outputs, and where a failed guard goes.

use std::rc::Rc;

use supergen::jit::SiteArm;
use supergen_codegen::ir::{Arm, Instruction, Opcode, Side, StackItems};

use super::Builder;
use super::memory::read_scalar;
use super::position::Position;
use super::state::{Flow, Nature};
use crate::exits::Reason;
use crate::ssa::{BlockId, Location, Terminator, Value};

pub(super) const CELL: i32 = 8;

/// The instruction being compiled.
pub(super) struct Step<'a> {
    pub instruction: &'a Instruction,
    pub position: Position,
    pub pc: usize,
    pub next: usize,
    /// Where its inputs, and then its outputs, begin.
    pub base: Location,
    /// The lengths of the variadic groups among the inputs and the outputs.
    groups: [i32; 2],
    /// How things stood before it, with the cells that it has read since.
    pub start: Rc<Flow>,
}

impl Step<'_> {
    fn single(&self, items: &StackItems, side: Side, index: usize) -> Location {
        let is_above = items.group.as_ref().is_some_and(|group| index >= group.position);
        self.base.plus((index as i32 + if is_above { self.groups[side as usize] } else { 0 }) * CELL)
    }

    /// The stack pointer once it has finished.
    pub fn top(&self) -> Location {
        self.base.plus(
            (self.instruction.outputs.singles.len() as i32 + self.groups[Side::Outputs as usize]) * CELL,
        )
    }
}

/// Where a failed guard goes. The block is made when a guard first needs it.
pub(super) enum Failure {
    /// To the interpreter, at a position with a state.
    Exit { position: Position, flow: Rc<Flow>, reason: Reason, blocks: [Option<BlockId>; 2] },
    /// To the next arm.
    NextArm { dominator: BlockId, block: Option<BlockId> },
}

impl<'a> Builder<'a> {
    pub(super) fn step(&self) -> &Step<'a> {
        self.step.as_ref().expect("only an instruction's definition names its parts")
    }

    pub(super) fn operand(&self, index: usize) -> u64 {
        let operand = &self.step().instruction.operands[index];
        // SAFETY: the site is one of this instruction.
        unsafe { read_scalar(self.step().pc + operand.offset, operand.scalar) }
    }

    pub(super) fn cache_address(&self) -> usize {
        self.step().pc + self.step().instruction.cache_offset()
    }

    pub(super) fn input(&mut self, flow: &mut Flow, index: usize) -> Value {
        // Inputs are read before the arm runs, since it may overwrite their cells.
        flow.temporaries[self.step().instruction.outputs.singles.len() + index]
            .expect("inputs are read first")
    }

    pub(super) fn output(&mut self, flow: &mut Flow, index: usize) -> Value {
        flow.temporaries[index].unwrap_or_else(|| {
            let source = self.step().instruction.source_of(index).expect("the checker saw it assigned");
            self.input(flow, source)
        })
    }

    pub(super) fn group_address(&mut self, side: Side) -> Value {
        let Step { instruction, base, .. } = *self.step();
        let items = if side == Side::Inputs { &instruction.inputs } else { &instruction.outputs };
        self.graph.stack(base.plus(items.group.as_ref().map_or(0, |group| group.position as i32) * CELL))
    }

    /// The block that a failed guard goes to. One that only notices a request is nobody's fault.
    pub(super) fn failure(&mut self, is_request: bool) -> BlockId {
        let mut failure = self.failure.take().expect("guards are inside instructions");
        let block = match &mut failure {
            Failure::NextArm { dominator, block } => {
                *block.get_or_insert_with(|| self.graph.block(*dominator, false))
            }
            Failure::Exit { position, flow, reason, blocks } => *blocks[usize::from(is_request)]
                .get_or_insert_with(|| {
                    self.side_exit(flow, position, if is_request { Reason::Request } else { reason.clone() })
                }),
        };
        self.failure = Some(failure);
        block
    }

    /// Has the guards that follow leave for the interpreter, as things stand now.
    pub(super) fn fail_to_exit(&mut self, flow: &Flow, position: &Position, reason: Reason) {
        self.failure = Some(Failure::Exit {
            position: position.clone(),
            flow: Rc::new(flow.clone()),
            reason,
            blocks: [None; 2],
        });
    }

    /// Ends the flow with an exit to the instruction being compiled, which has had no effect yet.
    pub(super) fn leave_to_interpreter(&mut self, flow: &Flow) -> Option<Value> {
        let (start, position) = (self.step().start.clone(), self.step().position.clone());
        self.graph[flow.block].terminator =
            Terminator::Jump(self.side_exit(&start, &position, Reason::Boundary), Vec::new());
        None
    }

    /// The arms to try in turn. If the last can fail, the region is left.
    fn arms(&mut self, flow: &mut Flow, chosen: SiteArm) -> Vec<&'a Arm> {
        let (instruction, pc) = (self.step().instruction, self.step().pc);
        let own = if let SiteArm::Arm(index) = chosen { Some(&instruction.arms[index]) } else { None };
        let mut arms = Vec::from_iter(own);
        if own.is_none_or(|own| own.exits.fails && self.lessons.general.contains(&pc)) {
            let sealed = self.step().position.current.routine.sealed;
            for arm in instruction
                .arms
                .iter()
                .filter(|&arm| !arm.cached && own.is_none_or(|own| !std::ptr::eq(own, arm)))
            {
                let applies = arm.condition.as_ref().is_none_or(|condition| {
                    self.evaluate_body(flow, condition, &[]).and_then(|truth| self.graph.as_constant(truth))
                        == Some(1)
                });
                if applies
                    && (sealed
                        || arm.assumptions.iter().all(|&assumption| self.host.inspector.holds(assumption.0)))
                {
                    arms.push(arm);
                }
            }
        }
        arms
    }

    pub(super) fn instruction(&mut self, mut flow: Flow, position: Position) {
        let (pc, site) = (position.current.pc, self.host.inspector.site(position.current.pc));
        let sp = self.graph.as_location(flow.sp).expect("the stack's depth is known between instructions");
        let is_forced =
            self.forced_exits.is_some_and(|period| (self.compiled_instructions as u32 + 1) % period == 0);
        let ends = is_forced || self.compiled_instructions > 4 * super::INLINING_BUDGET + self.root_length;
        self.compiled_instructions += 1;
        if site.arm == SiteArm::Fresh || ends {
            return self.exit(&flow, &position, if ends { Reason::Boundary } else { Reason::Unreached });
        }
        let instruction = &self.definitions[Opcode(site.opcode)];
        let start = Rc::new(flow.clone());
        self.step = Some(Step {
            instruction,
            position: position.clone(),
            pc,
            next: pc + site.size,
            base: sp,
            groups: [0; 2],
            start: start.clone(),
        });
        let groups = [&instruction.inputs, &instruction.outputs].map(|items| {
            let count =
                items.group.as_ref().and_then(|group| self.evaluate_body(&mut flow, &group.count, &[]));
            count.and_then(|count| self.graph.as_constant(count)).unwrap_or(0) as i32
        });
        let step = self.step.as_mut().expect("just set");
        (step.groups, step.base) =
            (groups, sp.plus(-(instruction.inputs.singles.len() as i32 + groups[0]) * CELL));
        flow.temporaries = vec![None; instruction.outputs.singles.len()];
        for index in 0..instruction.inputs.singles.len() {
            let value = self.read_cell(
                &mut flow,
                self.step().single(&instruction.inputs, Side::Inputs, index),
                Nature::Value,
            );
            flow.temporaries.push(Some(value));
        }

        let mut arms = self.arms(&mut flow, site.arm).into_iter().peekable();
        while let Some(arm) = arms.next() {
            let mut retry = None;
            self.failure = Some(if arms.peek().is_some() {
                // The next arm must not rely on what this one learns before it fails.
                let dominator = flow.block;
                flow.block = self.graph.block(dominator, self.graph[dominator].cold);
                self.graph[dominator].terminator = Terminator::Jump(flow.block, Vec::new());
                retry = Some(flow.clone());
                Failure::NextArm { dominator, block: None }
            } else {
                let reason =
                    Reason::Guard(if arm.exits.fails { self.host.inspector.fingerprint(pc) } else { 0 });
                Failure::Exit { position: position.clone(), flow: start.clone(), reason, blocks: [None; 2] }
            });
            if self.evaluate_body(&mut flow, &arm.body, &[]).is_some() {
                self.complete(&mut flow, pc + site.size);
            }
            let (Some(Failure::NextArm { block: Some(block), .. }), Some(retry)) =
                (self.failure.take(), retry)
            else {
                break;
            };
            flow = Flow { block, ..retry };
        }
    }

    /// Applies the stack effect, and goes on at `target`.
    pub(super) fn complete(&mut self, flow: &mut Flow, target: usize) -> Option<Value> {
        let outputs = &self.step().instruction.outputs;
        for index in 0..outputs.singles.len() {
            let (at, value) = (self.step().single(outputs, Side::Outputs, index), self.output(flow, index));
            self.write_cell(flow, at, value, Nature::Value);
        }
        flow.sp = self.graph.stack(self.step().top());
        self.go_to(flow.take(), self.step().position.clone(), target);
        None
    }
}
