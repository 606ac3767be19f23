//! Builds operations, folding constants and reusing earlier results, and boxes values on demand.

use super::*;

pub(super) const ISIZE: Scalar = Scalar::Int(Int::ISIZE);

pub(super) fn bytes(count: i64) -> Atom {
    Atom::Constant(ISIZE, count as u64)
}

pub(super) fn boolean(value: bool) -> Atom {
    Atom::Constant(Scalar::Bool, value.into())
}

/// The machine type of an expression that the checker says has a value.
pub(super) fn scalar_of(ty: &Type) -> Scalar {
    ty.scalar().expect("the checker gives operands and places a type with values")
}

impl Position {
    pub(super) fn plus(self, bytes: i64) -> Position {
        Position { bytes: self.bytes.wrapping_add(bytes), ..self }
    }

    pub(super) fn address(self) -> Address {
        Address(self.base, bytes(self.bytes))
    }
}

impl Fuser<'_> {
    pub(super) fn emit(&mut self, step: Step) {
        self.plan.blocks[self.state.block.0].push(step);
    }

    pub(super) fn new_block(&mut self) -> BlockId {
        self.plan.blocks.push(Vec::new());
        BlockId(self.plan.blocks.len() - 1)
    }

    pub(super) fn new_variable(&mut self, ty: Scalar) -> Variable {
        self.plan.variables.push(ty);
        Variable(self.plan.variables.len() - 1)
    }

    /// Notes that memory may have changed.
    pub(super) fn new_epoch(&mut self) {
        self.serial += 1;
        self.state.epoch = Epoch(self.serial);
    }

    pub(super) fn value_scalar(&self) -> Scalar {
        scalar_of(&self.definitions.machine.value)
    }

    pub(super) fn scalar(&self, atom: Atom) -> Scalar {
        match atom {
            Atom::Variable(variable) => self.plan.variables[variable.0],
            Atom::Constant(ty, _) | Atom::Parameter(Parameter::Operand(_, ty)) => ty,
            Atom::Symbol(Symbol::Constant(constant)) => scalar_of(&self.definitions[constant].ty),
            Atom::Symbol(_) => ISIZE,
            Atom::Parameter(Parameter::Top) => self.value_scalar(),
            Atom::Parameter(_) => Scalar::Pointer,
        }
    }

    pub(super) fn known(&self, fact: Fact) -> Option<Atom> {
        match self.state.facts.get(&fact) {
            Some(Value::Ready(atom)) => Some(*atom),
            _ => None,
        }
    }

    pub(super) fn learn(&mut self, fact: Fact, answer: Atom) {
        self.state.facts.insert(fact, Value::Ready(answer));
    }

    /// Emits an operation, whatever has been computed before.
    pub(super) fn define(&mut self, ty: Scalar, operation: Operation) -> Variable {
        let variable = self.new_variable(ty);
        self.emit(Step::Let(variable, operation));
        variable
    }

    /// Emits an operation unless this path has made it already in `epoch`.
    pub(super) fn compute(&mut self, ty: Scalar, operation: Operation, epoch: Epoch) -> Atom {
        let fact = Fact::Result(operation, epoch);
        self.known(fact).unwrap_or_else(|| {
            let result = Atom::Variable(self.define(ty, operation));
            self.learn(fact, result);
            result
        })
    }

    pub(super) fn unary(&mut self, operator: Unary, operand: Atom) -> Atom {
        let ty = self.scalar(operand);
        match operand {
            _ if operator == Unary::Cast(ty) => operand,
            Atom::Constant(_, bits) => Atom::Constant(operator.result(ty), operator.fold(ty, bits)),
            _ => self.compute(operator.result(ty), Operation::Unary(operator, ty, operand), Epoch::ALWAYS),
        }
    }

    pub(super) fn binary(&mut self, operator: Binary, a: Atom, b: Atom) -> Atom {
        let ty = self.scalar(a);
        let result = if operator.compares() { Scalar::Bool } else { ty };
        if let (Atom::Constant(_, x), Atom::Constant(_, y)) = (a, b)
            && let Some(bits) = operator.fold(ty, x, y)
        {
            return Atom::Constant(result, bits);
        }
        self.compute(result, Operation::Binary(operator, ty, a, b), Epoch::ALWAYS)
    }

    /// Guards that arithmetic does not overflow, and gives its result.
    pub(super) fn checked(&mut self, operator: Binary, int: Int, a: Atom, b: Atom) -> Flow<Atom> {
        let overflows = match (a, b) {
            (Atom::Constant(_, x), Atom::Constant(_, y)) => boolean(operator.overflows(int, x, y)),
            _ => self.compute(Scalar::Bool, Operation::Overflows(operator, int, a, b), Epoch::ALWAYS),
        };
        self.guard(overflows, false)?;
        Ok(self.binary(operator, a, b))
    }

    pub(super) fn pointer(&mut self, address: Address) -> Atom {
        if address.1 == bytes(0) {
            return address.0;
        }
        self.compute(Scalar::Pointer, Operation::Offset(address), Epoch::ALWAYS)
    }

    /// `position`, moved by a number of bytes that may not be known.
    pub(super) fn advance(&mut self, position: Position, distance: Atom) -> Position {
        match distance {
            Atom::Constant(_, bytes) => position.plus(bytes as i64),
            _ => Position { base: self.pointer(Address(position.base, distance)), ..position },
        }
    }

    /// The value that stands for `payload`. It is made only if something needs its bits.
    pub(super) fn defer(&mut self, repr: ReprId, payload: Atom) -> Value {
        self.serial += 1;
        let value = Value::Deferred { repr, payload, identity: self.serial };
        if self.options.unbox { value } else { Value::Ready(self.force(value)) }
    }

    /// Whether `value` would have to be made before it could be stored.
    pub(super) fn is_unmade(&self, value: Value) -> bool {
        matches!(value, Value::Deferred { identity, .. } if self.known(Fact::Boxed(identity)).is_none())
    }

    pub(super) fn allocates(&self, repr: ReprId) -> bool {
        self.definitions[self.definitions[repr].make].traits.effects
    }

    /// The bits of `value`, which is made now if this path has not made it yet.
    pub(super) fn force(&mut self, value: Value) -> Atom {
        let (repr, payload, identity) = match value {
            Value::Ready(atom) => return atom,
            Value::Deferred { repr, payload, identity } => (repr, payload, identity),
            Value::Unit => unreachable!("the checker lets nothing use the value of a statement"),
        };
        if let Some(made) = self.known(Fact::Boxed(identity)) {
            return made;
        }
        // Boxing is no effect: a probe runs through it, and it changes no memory that arms read.
        let (purpose, epoch) = (self.purpose, self.state.epoch);
        if !self.is_folding() {
            self.purpose = Purpose::Handler;
        }
        self.new_epoch();
        let made = match self.call(self.definitions[repr].make, &[Value::Ready(payload)]) {
            Ok(made) => self.force(made),
            // Only a fold fails here. It has returned, so what follows is never reached.
            Err(Diverged) => Atom::Constant(self.value_scalar(), 0),
        };
        (self.purpose, self.state.epoch) = (purpose, epoch);
        self.learn(Fact::Boxed(identity), made);
        if self.options.unbox {
            self.learn(Fact::Payload(repr, made), payload);
        }
        if !matches!(made, Atom::Constant(..)) {
            self.state.tally.counts.boxings += 1;
            self.state.tally.counts.allocating_boxings += usize::from(self.allocates(repr));
        }
        made
    }

    /// The payload of `value`, if this path knows that it has `repr`.
    pub(super) fn payload(&self, repr: ReprId, value: Value) -> Option<Atom> {
        match value {
            Value::Deferred { repr: own, payload, .. } => (own == repr).then_some(payload),
            Value::Ready(atom) => self.known(Fact::Payload(repr, atom)),
            Value::Unit => None,
        }
    }

    /// Guards that `value` has `repr`, and gives its payload.
    pub(super) fn unbox(&mut self, repr: ReprId, value: Value) -> Flow<Atom> {
        if let Some(payload) = self.payload(repr, value) {
            return Ok(payload);
        }
        let bits = self.force(value);
        self.require_call(self.definitions[repr].test, &[Value::Ready(bits)])?;
        let payload = self.call(self.definitions[repr].unbox, &[Value::Ready(bits)])?;
        let payload = self.force(payload);
        self.learn(Fact::Payload(repr, bits), payload);
        self.state.tally.counts.unboxings += usize::from(!matches!(payload, Atom::Constant(..)));
        Ok(payload)
    }
}
