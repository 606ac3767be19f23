//! Runs a case's instructions one at a time, straight from the IR, on a stack that is always in memory.

use std::mem;

use rustc_hash::FxHashMap;
use supergen_codegen::ir::*;

use super::World;
use super::case::{Case, Step};
use super::memory::{Expectation, Memory, Route, Tracked};

/// A loop that has not ended after this many rounds cannot be run natively.
const MAX_ROUNDS: usize = 8;
const MAX_COUNT: u64 = 1 << 10;
pub(super) const FUEL: u32 = 2_000;

/// Something that the search is free to choose.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Source {
    /// What lies at this distance into the arena.
    Memory(u64),
    /// The result of the extern call with this hash.
    Result(u64),
    /// Whether that call raises.
    Raises(u64),
}

#[derive(Clone, Default)]
pub(super) struct Choices {
    pub seed: u64,
    pub chosen: FxHashMap<Source, u64>,
}

/// A call of an extern that has effects.
pub(super) struct Event {
    pub function: ExternId,
    pub arguments: Vec<u64>,
    /// `pc`, `sp` and `fp`, if they must have been saved.
    pub registers: Option<[u64; 3]>,
    pub memory: Vec<Expectation>,
}

/// A state in which the handler may stop.
pub(super) struct Ending {
    pub registers: [u64; 3],
    pub missed: bool,
    pub events: usize,
    pub memory: Vec<Expectation>,
}

/// What the oracle found.
#[derive(Default)]
pub(super) struct Run<'w> {
    /// Whether the handler can be run on these inputs. If not, they lead outside the arena or the DSL's rules.
    pub valid: bool,
    /// The steps completed, and the conditions met in the one after them.
    pub progress: (usize, usize),
    /// The inputs that stopped it there.
    pub culprits: u64,
    /// The values that were compared in its last step.
    pub hints: Vec<u64>,
    pub inputs: Vec<(Source, &'w Type)>,
    pub initial: Vec<(u64, u64)>,
    /// The result of each extern call; `None` if it raises.
    pub results: FxHashMap<(ExternId, Vec<u64>), Option<u64>>,
    pub events: Vec<Event>,
    pub endings: Vec<Ending>,
}

/// Why evaluation stopped.
pub(super) enum Stop {
    /// A guard failed because of these inputs.
    Failed(u64),
    /// The run cannot go on because of these inputs.
    Invalid(u64),
    /// A `goto` of the label in this operand.
    Goto(usize),
    /// Control left for this address, with the stack as it is.
    Left(u64),
}

pub(super) struct Oracle<'w> {
    pub world: &'w World<'w>,
    pub choices: &'w Choices,
    pub run: Run<'w>,
    pub memory: Memory,
    pub sp: u64,
    pub fp: u64,
    pub site: Option<&'w Step>,
    pub inputs: Vec<Tracked>,
    pub outputs: Vec<Tracked>,
    /// The address of the deepest input.
    pub bottom: u64,
    /// Whether the arm has been given an address in the stack.
    pub exposed: bool,
    /// The inputs on which the arm's branches have depended.
    pub conditions: u64,
    /// The payload of each value that has been boxed.
    pub payloads: FxHashMap<(ReprId, u64), u64>,
    /// The address of each slot that has been used since `fp` last changed.
    pub slots: Vec<(SlotsId, u64, u64)>,
    pub boxing: bool,
    pub fuel: u32,
}

impl<'w> Oracle<'w> {
    fn new(world: &'w World, choices: &'w Choices) -> Self {
        Self {
            world,
            choices,
            run: Run::default(),
            memory: Memory::default(),
            sp: world.arena.sp(),
            fp: world.arena.fp,
            site: None,
            inputs: Vec::new(),
            outputs: Vec::new(),
            bottom: 0,
            exposed: false,
            conditions: 0,
            payloads: FxHashMap::default(),
            slots: Vec::new(),
            boxing: false,
            fuel: FUEL,
        }
    }

    /// The value that stands for `payload`.
    pub fn boxed(world: &World, repr: ReprId, payload: u64) -> Option<u64> {
        Oracle::new(world, &Choices::default()).make(repr, payload.into()).ok().map(|value| value.bits)
    }

    pub fn run(world: &'w World, case: &'w Case, choices: &'w Choices) -> Run<'w> {
        let mut oracle = Oracle::new(world, choices);
        let outcome = oracle.sequence(case);
        let mut run = oracle.run;
        (run.valid, run.culprits) = (outcome.is_ok(), outcome.unwrap_or_else(|culprits| culprits));
        run.initial = oracle.memory.initial();
        run
    }

    /// Gives the inputs that decided where it stopped: as an error, if the run is not valid.
    fn sequence(&mut self, case: &'w Case) -> Result<u64, u64> {
        let length = case.steps.len();
        for position in 0..length * MAX_ROUNDS {
            let step = &case.steps[position % length];
            let successor = case.steps.get(if case.loops { (position + 1) % length } else { position + 1 });
            self.run.progress = (position, 0);
            self.run.hints.clear();
            self.prepare(step, successor);
            let pc = match self.step(step) {
                Ok(pc) => pc,
                Err(Stop::Failed(culprits)) => {
                    self.may_end(step.pc, true);
                    return Ok(culprits);
                }
                Err(Stop::Invalid(culprits)) => return Err(culprits),
                Err(Stop::Left(pc)) if case.sites(self.world).any(|site| site == pc) => {
                    self.run.progress.0 += usize::from(successor.is_none());
                    self.may_end(pc, false);
                    return Ok(u64::MAX);
                }
                Err(Stop::Left(_) | Stop::Goto(_)) => return Err(u64::MAX),
            };
            if successor.is_none_or(|successor| successor.pc != pc) {
                self.run.progress.0 += usize::from(successor.is_none());
                self.may_end(pc, false);
                return Ok(self.conditions);
            }
            // A loop may give up between rounds.
            if pc == case.steps[0].pc {
                self.may_end(pc, false);
            }
        }
        self.run.progress = (length, 0);
        Err(u64::MAX)
    }

    pub fn may_end(&mut self, pc: u64, missed: bool) {
        let (registers, events) = ([pc, self.sp, self.fp], self.run.events.len());
        self.run.endings.push(Ending {
            registers,
            missed,
            events,
            memory: self.memory.expectations(|_| true),
        });
    }

    pub fn site(&self) -> &'w Step {
        self.site.expect("only an arm refers to its site")
    }

    pub fn instruction(&self) -> &'w Instruction {
        &self.world.definitions[self.site().opcode]
    }

    pub fn width(&self) -> u64 {
        self.world.definitions.machine.value.scalar().map_or(0, Scalar::size) as u64
    }

    /// Writes the operands that the search has no say in.
    fn prepare(&mut self, step: &'w Step, successor: Option<&Step>) {
        self.site = Some(step);
        let instruction = self.instruction();
        for (index, operand) in instruction.operands.iter().enumerate() {
            let followed = successor.filter(|_| step.taken && instruction.label() == Some(index));
            let target = followed.map_or(self.world.arena.landing(index as u64), |successor| successor.pc);
            let label = (operand.role == Role::Label).then_some(target.wrapping_sub(step.pc));
            let fixed = step.fixed.iter().find(|(number, _)| *number == index).map(|(_, value)| *value);
            if let Some(bits) = label.or(fixed) {
                self.memory.define(step.pc + operand.offset as u64, operand.scalar.size(), bits.into());
            }
        }
    }

    /// Runs one instruction, and gives the address of the next.
    fn step(&mut self, step: &Step) -> Result<u64, Stop> {
        let arms = &self.instruction().arms;
        (self.conditions, self.exposed, self.fuel) = (0, false, FUEL);
        if let Some(arm) = step.arm {
            // A site is never in an arm whose condition is false.
            return match self.premise(&arms[arm])? {
                Tracked { bits: 0, inputs } => Err(Stop::Invalid(inputs)),
                _ => self.arm(&arms[arm]),
            };
        }
        for arm in arms.iter().filter(|arm| !arm.cached) {
            if self.premise(arm)?.bits != 0 {
                match self.arm(arm) {
                    Err(Stop::Failed(culprits)) => self.conditions |= culprits,
                    outcome => return outcome,
                }
            }
        }
        unreachable!("`else` cannot fail")
    }

    fn premise(&mut self, arm: &'w Arm) -> Result<Tracked, Stop> {
        let holds =
            arm.condition.as_ref().map_or(Ok(1.into()), |condition| self.body(condition, Vec::new()))?;
        self.run.progress.1 += holds.bits as usize;
        Ok(holds)
    }

    /// The size of one side of the stack effect, and the offset of each of its singles.
    fn offsets(&mut self, side: &'w StackItems) -> Result<(u64, Vec<u64>), Stop> {
        let count = side.group.as_ref().map_or(Ok(0.into()), |group| self.body(&group.count, Vec::new()))?;
        if count.bits > MAX_COUNT {
            return Err(Stop::Invalid(count.inputs));
        }
        let beneath = side.group.as_ref().map_or(0, |group| group.position as u64);
        let offset = |index: u64| self.width() * if index < beneath { index } else { index + count.bits };
        let singles = side.singles.len() as u64;
        Ok((offset(singles), (0..singles).map(offset).collect()))
    }

    fn arm(&mut self, arm: &'w Arm) -> Result<u64, Stop> {
        let (instruction, value) = (self.instruction(), &self.world.definitions.machine.value);
        let (size, sources) = self.offsets(&instruction.inputs)?;
        self.bottom = self.sp.wrapping_sub(size);
        let inputs =
            sources.iter().map(|offset| self.load((self.bottom + offset).into(), value, Route::Stack));
        self.inputs = inputs.collect::<Result<_, _>>()?;
        let initial =
            |output| instruction.source_of(output).map_or(Tracked::default(), |input| self.inputs[input]);
        self.outputs = (0..instruction.outputs.singles.len()).map(initial).collect();

        let site = self.site();
        let next = match self.body(&arm.body, Vec::new()) {
            Ok(_) => site.pc + site.size,
            Err(Stop::Goto(operand)) => site.pc.wrapping_add(self.operand(operand)?.bits),
            Err(stop) => return Err(stop),
        };
        if instruction.uses_stack() {
            let (size, offsets) = self.offsets(&instruction.outputs)?;
            for (index, (offset, output)) in offsets.into_iter().zip(mem::take(&mut self.outputs)).enumerate()
            {
                let untouched =
                    |input: usize| sources[input] == offset && self.inputs[input].bits == output.bits;
                if !instruction.source_of(index).is_some_and(untouched) {
                    self.store((self.bottom + offset).into(), value, Route::Stack, output)?;
                }
            }
            self.pop_to(self.bottom + size);
        }
        Ok(next)
    }

    pub fn pop_to(&mut self, sp: u64) {
        let width = self.width() as usize;
        (sp..self.sp).step_by(width).for_each(|address| self.memory.kill(address, width));
        self.sp = sp;
    }
}
