//! Guards, branches and loops within an arm, and the ways in which a path ends.

use std::mem;

use super::stack::Stack;
use super::values::boolean;
use super::*;

/// A loop whose condition is known is unrolled for at most this many rounds.
const MAX_UNROLLED: usize = 16;

/// The value that a condition usually has.
fn expectation(condition: &Expr) -> Option<bool> {
    match &condition.kind {
        ExprKind::Expect(usual, _) => Some(*usual),
        ExprKind::Unary(Unary::Not, inner) => expectation(inner).map(|usual| !usual),
        _ => None,
    }
}

impl Fuser<'_> {
    pub(super) fn truth(&self, condition: Atom) -> Option<bool> {
        match self.known(Fact::Truth(condition)).unwrap_or(condition) {
            Atom::Constant(_, bits) => Some(bits != 0),
            _ => None,
        }
    }

    /// Fails the current arm unless `condition` is `wanted`.
    pub(super) fn guard(&mut self, condition: Atom, wanted: bool) -> Flow<()> {
        match self.truth(condition) {
            Some(known) if known == wanted => {}
            Some(_) => {
                self.emit(Step::Break(self.site.attempt));
                return Err(Diverged);
            }
            None => {
                self.emit(Step::Guard(condition, wanted, self.site.attempt));
                self.learn(Fact::Truth(condition), boolean(wanted));
                self.state.tally.counts.guards += 1;
            }
        }
        Ok(())
    }

    /// Moves into a block that failing guards break out of, and gives the state that they resume in.
    /// Guards come before effects, so that is the state now.
    pub(super) fn attempt(&mut self) -> State {
        self.site.attempt = self.new_block();
        self.emit(Step::Attempt(self.site.attempt));
        let fallback = self.state.clone();
        self.state.block = self.site.attempt;
        fallback
    }

    /// Runs `run` on another path.
    pub(super) fn on<T>(&mut self, path: &mut State, run: impl FnOnce(&mut Self) -> T) -> T {
        mem::swap(&mut self.state, path);
        let result = run(self);
        mem::swap(&mut self.state, path);
        result
    }

    pub(super) fn branch(&mut self, condition: &Expr, then: &Expr, otherwise: &Expr) -> Flow<Value> {
        let test = self.atom(condition)?;
        if let Some(known) = self.truth(test) {
            return self.evaluate(if known { then } else { otherwise });
        }
        let [(mut a, x), (mut b, y)] = [(then, true), (otherwise, false)].map(|(side, holds)| {
            let mut path = State { block: self.new_block(), ..self.state.clone() };
            let value = self.on(&mut path, |fuser| {
                if expectation(condition) == Some(!holds) {
                    fuser.emit(Step::Cold);
                }
                fuser.learn(Fact::Truth(test), boolean(holds));
                fuser.evaluate(side)
            });
            (path, value)
        });
        let step = Step::If(test, a.block, b.block);
        let (path, value) = match (x, y) {
            (Ok(x), Ok(y)) => {
                let value = self.join(&mut a, &mut b, x, y);
                self.emit(step);
                return Ok(value);
            }
            (Ok(value), Err(_)) => (a, value),
            (Err(_), Ok(value)) => (b, value),
            (Err(_), Err(_)) => {
                self.emit(step);
                return Err(Diverged);
            }
        };
        // Only one side goes on, so its steps follow the `if`, and all that it learnt stays known.
        self.emit(step);
        let steps = mem::take(&mut self.plan.blocks[path.block.0]);
        self.state = State { block: self.state.block, ..path };
        self.plan.blocks[self.state.block.0].extend(steps);
        Ok(value)
    }

    /// Continues from the ends of two paths that started at the current state.
    fn join(&mut self, a: &mut State, b: &mut State, x: Value, y: Value) -> Value {
        let result = self.merge(a, b, x, y);
        let mut merge_all = |fuser: &mut Self, variables: fn(&State) -> &Vec<Option<Value>>| -> Vec<_> {
            let pairs: Vec<_> = variables(a).iter().zip(variables(b)).map(|(x, y)| x.zip(*y)).collect();
            pairs.into_iter().map(|pair| pair.map(|(x, y)| fuser.merge(a, b, x, y))).collect()
        };
        self.state.locals = merge_all(self, |state| &state.locals);
        self.state.outputs = merge_all(self, |state| &state.outputs);
        self.state.fp = self.merge_atoms(a, b, a.fp, b.fp);
        if a.stack.exposed || b.stack.exposed {
            let (x, y) = (self.on(a, Self::expose_stack), self.on(b, Self::expose_stack));
            if a.stack.top() != b.stack.top() {
                a.stack = Stack::at(Position { base: self.merge_atoms(a, b, x, y), bytes: 0 });
                a.stack.exposed = true;
            }
        }
        self.state.stack = a.stack.clone();
        self.state.stack.intersect(&b.stack);
        self.state.slots = a.slots.iter().filter(|slot| b.slots.contains(slot)).copied().collect();
        if a.epoch != self.state.epoch || b.epoch != self.state.epoch {
            self.new_epoch();
        }
        let work = |path: &State| {
            path.tally.counts.guards + path.tally.counts.boxings + path.tally.counts.stack_stores
        };
        self.state.tally = if work(a) >= work(b) { a.tally.clone() } else { b.tally.clone() };
        result
    }

    fn merge(&mut self, a: &mut State, b: &mut State, x: Value, y: Value) -> Value {
        match (x, y) {
            _ if x == y => x,
            (Value::Deferred { repr, payload: p, .. }, Value::Deferred { repr: other, payload: q, .. })
                if repr == other
                    && self.on(a, |fuser| fuser.is_unmade(x))
                    && self.on(b, |fuser| fuser.is_unmade(y)) =>
            {
                let payload = self.merge_atoms(a, b, p, q);
                self.defer(repr, payload)
            }
            _ => {
                let (x, y) = (self.on(a, |fuser| fuser.force(x)), self.on(b, |fuser| fuser.force(y)));
                Value::Ready(self.merge_atoms(a, b, x, y))
            }
        }
    }

    fn merge_atoms(&mut self, a: &State, b: &State, x: Atom, y: Atom) -> Atom {
        if x == y {
            return x;
        }
        let variable = self.new_variable(self.scalar(x));
        self.emit(Step::Declare(variable));
        self.plan.blocks[a.block.0].push(Step::Assign(variable, x));
        self.plan.blocks[b.block.0].push(Step::Assign(variable, y));
        Atom::Variable(variable)
    }

    /// A variable that a loop will change, starting as `initial`.
    pub(super) fn declare_with(&mut self, initial: Atom) -> Variable {
        let variable = self.new_variable(self.scalar(initial));
        self.emit(Step::Declare(variable));
        self.emit(Step::Assign(variable, initial));
        variable
    }

    /// What such a variable holds now. Facts are only ever about values that do not change.
    pub(super) fn snapshot(&mut self, variable: Variable) -> Atom {
        Atom::Variable(
            self.define(self.plan.variables[variable.0], Operation::Copy(Atom::Variable(variable))),
        )
    }

    /// Starts a loop, and moves into its body.
    pub(super) fn open_loop(&mut self) -> BlockId {
        let body = self.new_block();
        self.emit(Step::Loop(body));
        self.state.block = body;
        body
    }

    pub(super) fn repeat(&mut self, whole: &Expr, condition: &Expr, body: &Expr) -> Flow<()> {
        // A condition is tried out only if evaluating it once too often changes nothing.
        let harmless = !self.definitions.traits(condition).effects && self.assigned_in(condition).is_empty();
        for _ in 0..if harmless { MAX_UNROLLED } else { 0 } {
            match self.atom(condition).map(|test| self.truth(test))? {
                Some(true) => self.evaluate(body)?,
                Some(false) => return Ok(()),
                None => break,
            };
        }
        // The body is run once, for any round, so it must start knowing nothing that it could change.
        let traits = self.definitions.traits(whole);
        if traits.stack {
            self.expose_stack();
        }
        if traits.effects {
            self.new_epoch();
            self.state.slots.retain(|_| !traits.slots);
        }
        let mut carried = Vec::new();
        for place in self.assigned_in(whole) {
            if let Some(value) = *self.variable(place) {
                let initial = self.force(value);
                carried.push((place, self.declare_with(initial)));
            }
        }
        let before = self.state.clone();
        let block = self.open_loop();
        let take_up = |fuser: &mut Self| {
            for &(place, variable) in &carried {
                *fuser.variable(place) = Some(Value::Ready(fuser.snapshot(variable)));
            }
        };
        let hand_on = |fuser: &mut Self| {
            for &(place, variable) in &carried {
                let bits = fuser.variable(place).map(|value| fuser.force(value));
                bits.into_iter().for_each(|bits| fuser.emit(Step::Assign(variable, bits)));
            }
        };
        take_up(self);
        let test = self.atom(condition)?;
        if !harmless {
            hand_on(self);
        }
        self.emit(Step::Guard(test, true, block));
        self.emit(Step::Barrier);
        if self.evaluate(body).is_ok() {
            hand_on(self);
        }
        self.state = before;
        take_up(self);
        if traits.effects {
            self.new_epoch();
        }
        Ok(())
    }

    /// The locals and outputs that `expr` assigns. One that is assigned twice is listed twice.
    fn assigned_in<'e>(&self, expr: &'e Expr) -> Vec<&'e Place> {
        let mut places = Vec::new();
        expr.walk(&mut |expr| {
            if let ExprKind::Assign(place @ (Place::Local(_) | Place::Output(_)), _) = &expr.kind {
                places.push(place);
            }
        });
        places
    }

    fn variable(&mut self, place: &Place) -> &mut Option<Value> {
        match place {
            Place::Local(index) => &mut self.state.locals[self.frame + index],
            Place::Output(index) => &mut self.state.outputs[*index],
            _ => unreachable!("only locals and outputs are variables"),
        }
    }

    /// Applies the stack effect, on the way to the next site or to the label in an operand.
    pub(super) fn complete(&mut self, label: Option<usize>) -> Flow<()> {
        let Purpose::Fold(arm) = self.purpose else { return self.effect().map(|()| self.give_outputs()) };
        self.give_outputs();
        self.flush();
        let outcome = arm + 1 + label.map_or(0, |operand| (operand + 1) << 16);
        Err(self.end(Step::Return(Atom::Constant(Scalar::Int(Int::U32), outcome as u64))))
    }

    pub(super) fn goto(&mut self, operand: usize) -> Diverged {
        if let Err(ended) = self.complete(Some(operand)) {
            return ended;
        }
        let distance = self.operand(operand);
        let distance = self.unary(Unary::Cast(super::values::ISIZE), distance);
        let target = self.advance(self.site.pc, distance);
        if self.site.follows_label && self.instruction().label() == Some(operand) && self.taken.is_none() {
            // The rest of the sequence will be written here, once the arm's other paths have ended.
            self.taken = Some((State { locals: Vec::new(), ..self.state.clone() }, target));
            return Diverged;
        }
        self.emit(Step::Barrier);
        self.dispatch(target)
    }

    /// Ends the path by running the site at `pc`.
    pub(super) fn dispatch(&mut self, pc: Position) -> Diverged {
        let registers = self.registers(pc);
        self.end(Step::Jump(Target::Dispatch, registers))
    }

    /// Ends a path on which no guard has failed.
    pub(super) fn end(&mut self, step: Step) -> Diverged {
        self.emit(step);
        self.completed = Some(self.state.tally.clone());
        Diverged
    }
}
