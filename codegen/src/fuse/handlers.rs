//! Strings arms together into the plan of each kind of generated function.

use super::stack::Stack;
use super::*;

const START: Position = Position { base: Atom::Parameter(Parameter::Pc), bytes: 0 };
const STACK: Position = Position { base: Atom::Parameter(Parameter::Sp), bytes: 0 };

/// The handler of one arm. When a guard fails it goes to the instruction's miss handler.
pub fn plain(definitions: &Definitions, opcode: Opcode, arm: usize, options: Options) -> Plan {
    let mut fuser = Fuser::new(definitions, options);
    fuser.arrive(&Component::plain(definitions, opcode, Some(arm)), START);
    let mut fallback = fuser.attempt();
    fuser.on(&mut fallback, |fuser| fuser.miss(Target::Miss(opcode)));
    let arm = &definitions[opcode].arms[arm];
    fuser.fix_operands(arm);
    fuser.run_to_end(arm);
    fuser.finish().0
}

/// The handler that tries, in order, every arm that does not depend on the cache. It cannot fail.
pub fn general(definitions: &Definitions, opcode: Opcode, options: Options) -> Plan {
    let mut fuser = Fuser::new(definitions, options);
    fuser.arrive(&Component::plain(definitions, opcode, None), START);
    fuser.try_arms(|_| Purpose::Handler);
    fuser.finish().0
}

/// The function that refills a copy of a site's cache, and returns the first arm that applies.
pub fn probe(definitions: &Definitions, opcode: Opcode) -> Plan {
    let mut fuser = Fuser::new(definitions, Options::default());
    fuser.arrive(&Component::plain(definitions, opcode, None), START);
    fuser.purpose = Purpose::Refill;
    if let Some(cache) = &definitions[opcode].cache {
        fuser.take_inputs();
        fuser.save_registers();
        let _ = fuser.enter(&cache.refill, &[], Fuser::evaluate);
    }
    fuser.try_arms(Purpose::Probe);
    fuser.finish().0
}

/// The code that boxes what a superinstruction left bare, on the way to a miss handler.
pub fn side_exit(definitions: &Definitions, exit: &SideExit, options: Options) -> Plan {
    let mut fuser = Fuser::new(definitions, options);
    exit.payloads.iter().for_each(|&(index, repr)| fuser.recover_payload(index, repr));
    let registers = fuser.registers(START);
    fuser.emit(Step::Jump(Target::Miss(exit.opcode), registers));
    fuser.finish().0
}

/// The function that gives the length of `group` from an instruction's operands.
pub fn count(definitions: &Definitions, opcode: Opcode, group: &Group, operands: &[Known]) -> Plan {
    let mut fuser = Fuser::new(definitions, Options::default());
    fuser.arrive(&Component { opcode, arm: None, operands: operands.into(), taken: false }, START);
    fuser.purpose = Purpose::Count;
    if let Ok(count) = fuser.enter(&group.count, &[], Fuser::atom) {
        fuser.emit(Step::Return(count));
    }
    fuser.finish().0
}

/// What a function of a peephole rule computes.
pub fn function(definitions: &Definitions, function: FunctionId, arguments: &[Atom]) -> Plan {
    let mut fuser = Fuser::new(definitions, Options::default());
    let arguments: Vec<_> = arguments.iter().copied().map(Value::Ready).collect();
    if let Ok(result) = fuser.enter(&definitions[function].body, &arguments, Fuser::atom) {
        fuser.emit(Step::Return(result));
    }
    fuser.finish().0
}

/// The function that runs an instruction on a stack of constants; `None` if no arm ever can. It returns zero if
/// none does, and otherwise one more than the arm's number, plus, from bit 16, one more than a taken label's.
pub fn fold(definitions: &Definitions, opcode: Opcode) -> Option<Plan> {
    let mut fuser = Fuser::new(definitions, Options::default());
    fuser.arrive(&Component::plain(definitions, opcode, None), START);
    fuser.try_arms(Purpose::Fold);
    // What an instruction caches is the state of a machine, whichever arm runs.
    fuser.completed.as_ref().filter(|_| definitions[opcode].cache.is_none())?;
    fuser.emit(Step::Return(Atom::Constant(Scalar::Int(Int::U32), 0)));
    Some(fuser.finish().0)
}

impl Fuser<'_> {
    fn arrive(&mut self, component: &Component, pc: Position) {
        self.site.opcode = component.opcode;
        self.site.pc = pc;
        self.site.operands.clone_from(&component.operands);
        self.site.follows_label = component.taken;
    }

    /// Takes each `operand == constant` of an arm's condition as known.
    fn fix_operands(&mut self, arm: &Arm) {
        let mut parts: Vec<_> = arm.condition.iter().map(|condition| &condition.expr).collect();
        while let Some(part) = parts.pop() {
            if let Some((a, b)) = part.as_conjunction() {
                parts.extend([a, b]);
            } else if let ExprKind::Binary(Binary::Equal, a, b) = &part.kind
                && let (&ExprKind::Operand(index), &ExprKind::Literal(bits)) = (&a.kind, &b.kind)
                && a.ty != Type::Float
                && !matches!(self.site.operands[index], Known::Fixed(_))
            {
                self.site.operands[index] = Known::Fixed(bits as i64);
            }
        }
    }

    /// Runs an arm, and gives the address of the next site if a path reaches it.
    fn run(&mut self, arm: &Arm) -> Flow<Position> {
        self.take_inputs();
        self.enter(&arm.body, &[], Self::evaluate)?;
        self.complete(None)?;
        Ok(self.next())
    }

    fn run_to_end(&mut self, arm: &Arm) {
        if let Ok(next) = self.run(arm) {
            self.dispatch(next);
        }
    }

    /// Runs the first arm that applies. Only a probe has a cache to test conditions on.
    fn try_arms(&mut self, purpose: fn(usize) -> Purpose) {
        let operands = self.site.operands.clone();
        for (number, arm) in self.instruction().arms.iter().enumerate() {
            self.purpose = purpose(number);
            if arm.cached && self.purpose != Purpose::Probe(number) {
                continue;
            }
            let fallback = self.attempt();
            if self.require_premises(arm).is_ok() {
                self.fix_operands(arm);
                self.run_to_end(arm);
            }
            self.state = fallback;
            self.site.operands.clone_from(&operands);
        }
    }

    /// Guards what a quickened site takes for granted.
    fn require_premises(&mut self, arm: &Arm) -> Flow<()> {
        // A fold reports its assumptions instead.
        let assumptions = if self.is_folding() { &[][..] } else { &arm.assumptions };
        for &assumption in assumptions {
            let site = self.pointer(self.site.pc.address());
            let holds = self.compute(Scalar::Bool, Operation::Holds(assumption, site), self.state.epoch);
            self.guard(holds, true)?;
        }
        arm.condition.iter().try_for_each(|condition| self.enter(condition, &[], Self::require))
    }

    /// Leaves with the stack as it was before the current site.
    fn miss(&mut self, target: Target) {
        self.emit(Step::Cold);
        let registers = self.registers(self.site.pc);
        self.emit(Step::Jump(target, registers));
    }

    pub(super) fn superinstruction(&mut self, sequence: &Sequence) -> Result<(), NotViable> {
        self.round(sequence)?;
        if !sequence.loops {
            return Ok(());
        }
        // That round was peeled: it found out the types that the others start from.
        if !self.close_round()? {
            return Ok(());
        }
        let carried = self.carry_slots();
        let body = self.open_loop();
        self.state.facts.clear();
        self.state.tally = Tally::default();
        self.receive_slots(&carried);
        self.round(sequence)?;
        if self.close_round()? {
            match self.hand_on_slots(&carried) {
                Some(assignments) => {
                    assignments.into_iter().for_each(|step| self.emit(step));
                    self.end(Step::Continue(body))
                }
                None => self.dispatch(START),
            };
        }
        Ok(())
    }

    /// Brings the registers back to where the loop began. If the frame has changed, ends the path.
    fn close_round(&mut self) -> Result<bool, NotViable> {
        let top = self.state.stack.top();
        if top.base == STACK.base && top != STACK {
            return Err(NotViable::Unbalanced);
        }
        if self.state.fp != Atom::Parameter(Parameter::Fp) || top != STACK && self.moves_stack {
            self.dispatch(START);
            return Ok(false);
        }
        // The verifier has seen to it that a site is always reached at the same depth.
        self.flush();
        self.state.stack = Stack::at(STACK);
        Ok(true)
    }

    /// Runs every component. Unless the sequence loops, every path has ended afterwards.
    fn round(&mut self, sequence: &Sequence) -> Result<(), NotViable> {
        let mut pc = START;
        for (position, component) in sequence.components.iter().enumerate() {
            let definitions = self.definitions;
            let impossible = || NotViable::Impossible(component.name(definitions));
            self.arrive(component, pc);
            let Some(arm) = component.arm.map(|arm| &definitions[component.opcode].arms[arm]) else {
                self.try_arms(|_| Purpose::Handler);
                break;
            };
            self.fix_operands(arm);
            if let Some(condition) = &arm.condition
                && self.enter(condition, &[], Self::atom).is_ok_and(|holds| self.truth(holds) == Some(false))
            {
                return Err(NotViable::Contradiction(component.name(definitions)));
            }
            if arm.exits.fails {
                let mut fallback = self.attempt();
                self.on(&mut fallback, |fuser| {
                    let payloads = fuser.spill_payloads();
                    fuser.miss(Target::SideExit(SideExit { opcode: component.opcode, payloads }));
                });
            }
            if component.taken {
                self.run_to_end(arm);
                (self.state, pc) = self.taken.take().ok_or_else(impossible)?;
            } else if sequence.loops || position + 1 < sequence.components.len() {
                pc = self.run(arm).map_err(|_| impossible())?;
            } else {
                self.completed = None;
                self.run_to_end(arm);
                self.completed.as_ref().ok_or_else(impossible)?;
            }
        }
        Ok(())
    }
}
