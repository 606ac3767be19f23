//! Runs expressions symbolically: what is known is folded away, and the rest goes into the plan.

use std::mem;

use super::values::{ISIZE, boolean, bytes, scalar_of};
use super::*;

impl Fuser<'_> {
    /// Runs `run` with fresh locals, of which the first hold `arguments`.
    pub(super) fn enter<T>(
        &mut self,
        body: &Body,
        arguments: &[Value],
        run: impl FnOnce(&mut Self, &Expr) -> Flow<T>,
    ) -> Flow<T> {
        let start = self.state.locals.len();
        let outer = mem::replace(&mut self.frame, start);
        self.state.locals.extend(arguments.iter().copied().map(Some));
        self.state.locals.resize(start + body.locals, None);
        let result = run(self, &body.expr);
        self.state.locals.truncate(start);
        self.frame = outer;
        result
    }

    /// The fact under which a call's result can be kept, if calling again would give the same.
    fn call_fact(&self, function: FunctionId, arguments: &[Value]) -> Option<Fact> {
        let traits = self.definitions[function].traits;
        let mut key = [Value::Unit; 3];
        key.get_mut(..arguments.len())?.copy_from_slice(arguments);
        let epoch = if traits.memory { self.state.epoch } else { Epoch::ALWAYS };
        let repeatable = !(traits.effects || traits.stack || traits.slots || traits.unstable);
        repeatable.then_some(Fact::Call(function, key, self.state.fp, epoch))
    }

    pub(super) fn call(&mut self, function: FunctionId, arguments: &[Value]) -> Flow<Value> {
        let fact = self.call_fact(function, arguments);
        if let Some(result) = fact.and_then(|fact| self.state.facts.get(&fact)) {
            return Ok(*result);
        }
        let result = self.enter(&self.definitions[function].body, arguments, Self::evaluate)?;
        // Each call that boxes makes an object of its own.
        if let (Some(fact), Value::Ready(_) | Value::Unit) = (fact, result) {
            self.state.facts.insert(fact, result);
        }
        Ok(result)
    }

    /// Guards that a function gives true.
    pub(super) fn require_call(&mut self, function: FunctionId, arguments: &[Value]) -> Flow<()> {
        let fact = self.call_fact(function, arguments);
        if let Some(result) = fact.and_then(|fact| self.known(fact)) {
            return self.guard(result, true);
        }
        self.enter(&self.definitions[function].body, arguments, Self::require)?;
        fact.into_iter().for_each(|fact| self.learn(fact, boolean(true)));
        Ok(())
    }

    /// Guards each part of a conjunction on its own, so that later code knows every one.
    pub(super) fn require(&mut self, condition: &Expr) -> Flow<()> {
        match &condition.kind {
            _ if let Some((a, b)) = condition.as_conjunction() => {
                self.require(a).and_then(|()| self.require(b))
            }
            ExprKind::Expect(_, inner) => self.require(inner),
            ExprKind::Call(function, arguments) => {
                let arguments = self.evaluate_all(arguments)?;
                self.require_call(*function, &arguments)
            }
            ExprKind::Block(all) if let Some((last, before)) = all.split_last() => {
                self.evaluate_all(before)?;
                self.require(last)
            }
            _ => self.atom(condition).and_then(|condition| self.guard(condition, true)),
        }
    }

    fn evaluate_all(&mut self, all: &[Expr]) -> Flow<Vec<Value>> {
        all.iter().map(|expr| self.evaluate(expr)).collect()
    }

    pub(super) fn atom(&mut self, expr: &Expr) -> Flow<Atom> {
        self.evaluate(expr).map(|value| self.force(value))
    }

    pub(super) fn is_folding(&self) -> bool {
        matches!(self.purpose, Purpose::Fold(_))
    }

    /// Whether this very node needs more than operands, inputs and constants.
    fn needs_machine(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Read(place) | ExprKind::Assign(place, _) => {
                !matches!(place, Place::Local(_) | Place::Output(_))
            }
            ExprKind::Extern(function, _) => {
                let function = &self.definitions[*function];
                let numeric = function
                    .parameters
                    .iter()
                    .all(|ty| matches!(ty, Type::Bool | Type::Int(_) | Type::Float));
                function.takes_vm || !function.effects.is_pure() || !numeric
            }
            ExprKind::Group(_) | ExprKind::Context(_) | ExprKind::Transfer(_) | ExprKind::Halt => true,
            _ => false,
        }
    }

    pub(super) fn evaluate(&mut self, expr: &Expr) -> Flow<Value> {
        if self.is_folding() && self.needs_machine(expr) {
            self.emit(Step::Return(Atom::Constant(Scalar::Int(Int::U32), 0)));
            return Err(Diverged);
        }
        let atom = match &expr.kind {
            ExprKind::Literal(bits) => Atom::Constant(scalar_of(&expr.ty), *bits),
            ExprKind::Constant(constant) => Atom::Symbol(Symbol::Constant(*constant)),
            ExprKind::SizeOf(id) => {
                self.unary(Unary::Cast(scalar_of(&expr.ty)), Atom::Symbol(Symbol::SizeOf(*id)))
            }
            ExprKind::Operand(index) => self.operand(*index),
            ExprKind::Input(index) => return Ok(self.site.inputs[*index]),
            ExprKind::Group(side) => self.group_address(*side),
            ExprKind::Context(context) => self.context(*context),
            ExprKind::Read(place) => return self.read(place, &expr.ty),
            ExprKind::Address(place) => self.address(place).map(|address| self.pointer(address))?,
            ExprKind::Assign(place, value) => return self.assign(place, value).map(|()| Value::Unit),
            ExprKind::Unary(operator, operand) => {
                self.atom(operand).map(|operand| self.unary(*operator, operand))?
            }
            ExprKind::Binary(operator, a, b) => {
                let (a, b) = (self.atom(a)?, self.atom(b)?);
                self.binary(*operator, a, b)
            }
            ExprKind::Checked(operator, a, b) => {
                let (a, b) = (self.atom(a)?, self.atom(b)?);
                let Scalar::Int(int) = self.scalar(a) else { unreachable!("only integers are checked") };
                self.checked(*operator, int, a, b)?
            }
            ExprKind::Expect(_, condition) => return self.evaluate(condition),
            ExprKind::Call(function, arguments) => {
                let arguments = self.evaluate_all(arguments)?;
                return self.call(*function, &arguments);
            }
            ExprKind::Extern(function, arguments) => return self.call_extern(*function, arguments),
            ExprKind::Box(repr, payload) => {
                return self.atom(payload).map(|payload| self.defer(*repr, payload));
            }
            ExprKind::Unbox(repr, value) => {
                self.evaluate(value).and_then(|value| self.unbox(*repr, value))?
            }
            ExprKind::Block(all) => {
                let last = all.iter().try_fold(Value::Unit, |_, expr| self.evaluate(expr))?;
                return Ok(if expr.ty == Type::Unit { Value::Unit } else { last });
            }
            ExprKind::If(condition, then, otherwise) => return self.branch(condition, then, otherwise),
            ExprKind::While(condition, body) => {
                return self.repeat(expr, condition, body).map(|()| Value::Unit);
            }
            ExprKind::Guard(condition) => return self.require(condition).map(|()| Value::Unit),
            ExprKind::Goto(operand) => return Err(self.goto(*operand)),
            ExprKind::Transfer(target) => {
                let base = self.atom(target)?;
                self.effect()?;
                return Err(self.dispatch(Position { base, bytes: 0 }));
            }
            ExprKind::Halt => {
                self.effect()?;
                self.save_registers();
                return Err(self.end(Step::Halt));
            }
        };
        Ok(Value::Ready(atom))
    }

    /// Each site reads its own operands, even where a pattern says that two are equal: a load is
    /// cheaper than keeping a register busy.
    pub(super) fn operand(&mut self, index: usize) -> Atom {
        let operand = &self.instruction().operands[index];
        match self.site.operands[index] {
            Known::Fixed(value) => Atom::Constant(operand.scalar, value as u64),
            _ if self.purpose == Purpose::Count => Atom::Parameter(Parameter::Operand(index, operand.scalar)),
            known => {
                let load =
                    Operation::Load(operand.scalar, self.site.pc.plus(operand.offset as i64).address());
                let value = self.compute(operand.scalar, load, Epoch::ALWAYS);
                if let Known::Variable { number, .. } = known {
                    self.pattern_variables.insert(value, (number, &operand.ty));
                }
                value
            }
        }
    }

    /// The site after this one.
    pub(super) fn next(&mut self) -> Position {
        let size = match self.instruction().cache {
            Some(_) => Atom::Symbol(Symbol::SiteSize(self.site.opcode)),
            None => bytes(self.instruction().cache_offset() as i64),
        };
        self.advance(self.site.pc, size)
    }

    fn context(&mut self, context: Context) -> Atom {
        let position = match context {
            Context::Vm => return Atom::Parameter(Parameter::Vm),
            Context::Cache if matches!(self.purpose, Purpose::Refill | Purpose::Probe(_)) => {
                return Atom::Parameter(Parameter::Cache);
            }
            Context::Cache => self.site.pc.plus(self.instruction().cache_offset() as i64),
            Context::Next => self.next(),
            Context::Site => self.site.pc,
        };
        self.pointer(position.address())
    }

    fn address(&mut self, place: &Place) -> Flow<Address> {
        match place {
            Place::Field(base, id, field) => {
                Ok(Address(self.atom(base)?, Atom::Symbol(Symbol::FieldOffset(*id, *field))))
            }
            Place::Element(pointer, index) => {
                let (base, index) = (self.atom(pointer)?, self.atom(index)?);
                Ok(self.element(base, &pointer.ty, index))
            }
            _ => unreachable!("only fields and elements have addresses"),
        }
    }

    fn element(&mut self, base: Atom, pointer: &Type, index: Atom) -> Address {
        let Type::Pointer(target) = pointer else { unreachable!("only pointers have elements") };
        let size = match **target {
            Type::Struct(id) => Atom::Symbol(Symbol::SizeOf(id)),
            ref other => Atom::Constant(ISIZE, scalar_of(other).size() as u64),
        };
        Address(base, self.binary(Binary::Multiply, index, size))
    }

    fn read(&mut self, place: &Place, ty: &Type) -> Flow<Value> {
        const ASSIGNED: &str = "the checker sees to it that variables are assigned first";
        let (address, stability) = match place {
            Place::Local(index) => return Ok(self.state.locals[self.frame + index].expect(ASSIGNED)),
            Place::Output(index) => return Ok(self.state.outputs[*index].expect(ASSIGNED)),
            Place::Fp => return Ok(Value::Ready(self.state.fp)),
            Place::Sp => return Ok(Value::Ready(self.expose_stack())),
            Place::Slot(slots, index) => {
                return self.atom(index).and_then(|index| self.read_slot(*slots, index, ty));
            }
            Place::Element(group, index) if matches!(group.kind, ExprKind::Group(Side::Inputs)) => {
                let index = self.atom(index)?;
                if let Some(value) = self.group_element(index) {
                    return Ok(value);
                }
                let base = self.group_address(Side::Inputs);
                (self.element(base, &group.ty, index), Stability::Mutable)
            }
            Place::Element(..) => (self.address(place)?, Stability::Mutable),
            Place::Field(_, id, field) => {
                (self.address(place)?, self.definitions[*id].fields[*field].stability)
            }
        };
        let ty = scalar_of(ty);
        Ok(Value::Ready(match stability {
            Stability::Final => self.compute(ty, Operation::Load(ty, address), Epoch::ALWAYS),
            Stability::Mutable => self.compute(ty, Operation::Load(ty, address), self.state.epoch),
            Stability::Volatile => Atom::Variable(self.define(ty, Operation::LoadVolatile(ty, address))),
        }))
    }

    fn assign(&mut self, place: &Place, value: &Expr) -> Flow<()> {
        let value = self.evaluate(value)?;
        match place {
            Place::Local(index) => self.state.locals[self.frame + index] = Some(value),
            Place::Output(index) => self.state.outputs[*index] = Some(value),
            Place::Fp => {
                self.effect()?;
                self.state.fp = self.force(value);
                self.state.slots.clear();
            }
            Place::Sp => {
                self.effect()?;
                let pointer = self.force(value);
                self.move_stack(pointer);
            }
            Place::Slot(slots, index) => {
                let index = self.atom(index)?;
                self.effect()?;
                self.write_slot(*slots, index, value)?;
            }
            Place::Field(..) | Place::Element(..) => {
                let address = self.address(place)?;
                self.effect()?;
                self.store(address, value);
                self.new_epoch();
            }
        }
        Ok(())
    }

    pub(super) fn store(&mut self, address: Address, value: Value) {
        let bits = self.force(value);
        self.emit(Step::Store(self.scalar(bits), address, bits));
    }

    fn call_extern(&mut self, id: ExternId, arguments: &[Expr]) -> Flow<Value> {
        let function = &self.definitions[id];
        let arguments = self.evaluate_all(arguments)?;
        if !function.effects.is_pure() {
            self.effect()?;
            self.new_epoch();
        }
        let arguments = arguments.into_iter().map(|argument| self.force(argument)).collect();
        if function.effects.saves_registers() {
            self.save_registers();
        }
        if function.effects.transfers {
            return Err(self.end(Step::Transfer(id, arguments)));
        }
        if function.effects.reenters {
            self.state.slots.clear();
        }
        let result = function.result.scalar().map(|ty| self.new_variable(ty));
        self.emit(Step::Call(result, id, arguments));
        Ok(result.map_or(Value::Unit, |result| Value::Ready(Atom::Variable(result))))
    }

    pub(super) fn save_registers(&mut self) {
        let (next, sp) = (self.next(), self.expose_stack());
        let pc = self.pointer(next.address());
        self.emit(Step::Save(Registers { pc, sp, fp: self.state.fp, top: None }));
    }

    /// Comes before every effect. A probe that gets this far has passed all of its arm's guards.
    pub(super) fn effect(&mut self) -> Flow<()> {
        match self.purpose {
            Purpose::Probe(arm) => {
                Err(self.end(Step::Return(Atom::Constant(Scalar::Int(Int::U16), arm as u64))))
            }
            _ => Ok(()),
        }
    }
}
