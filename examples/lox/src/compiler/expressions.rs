//! Compiles expressions for their values.

use super::{Compiler, Place};
use crate::bytecode::{Insn, Register};
use crate::syntax::{Arithmetic, Expression, Literal, Variable};

impl Compiler<'_> {
    /// Evaluates into a new register.
    pub(super) fn push(&mut self, expression: &Expression) -> Register {
        let to = self.top;
        self.evaluate(expression, to);
        self.reserve(to)
    }

    /// Evaluates into any register: a variable is used where it is.
    pub(super) fn operand(&mut self, expression: &Expression) -> Register {
        match expression {
            Expression::Variable(variable) if let Place::Register(register) = self.place(*variable) => {
                register
            }
            Expression::Assign(variable, value) => self.assign(*variable, value),
            Expression::Set(object, name, value) => {
                let ((object, from), field) = (self.operands(object, value), self.name(name.text));
                self.emit_at(name.line, Insn::SetField { object, name: field, from });
                from
            }
            _ => self.push(expression),
        }
    }

    /// In `a + (a = 1)`, the left operand must be a copy. A call cannot change a variable that is in a
    /// register, because those that closures capture are on the heap.
    pub(super) fn operands(&mut self, left: &Expression, right: &Expression) -> (Register, Register) {
        (if right.assigns() { self.push(left) } else { self.operand(left) }, self.operand(right))
    }

    pub(super) fn assign(&mut self, variable: Variable, value: &Expression) -> Register {
        if let Place::Register(to) = self.place(variable) {
            self.evaluate(value, to);
            return to;
        }
        let from = self.operand(value);
        let store = match self.place(variable) {
            Place::Register(to) => Insn::Copy { to, from },
            Place::Shared(variable) => Insn::SetShared { variable, from },
            Place::Captured(index) => Insn::SetCaptured { index, from },
            Place::Global(global) => Insn::SetGlobal { global, from },
        };
        self.code.emit(store);
        from
    }

    /// Evaluates into `to`. Unless it is free, it is written last, so the expression may read it.
    fn evaluate(&mut self, expression: &Expression, to: Register) {
        let top = self.top;
        let copy = |from| Insn::Copy { to, from };
        let last = match expression {
            Expression::Literal(literal) => Insn::Load { to, constant: self.constant(*literal) },
            Expression::Variable(variable) => match self.place(*variable) {
                Place::Register(from) => copy(from),
                Place::Shared(variable) => Insn::GetShared { to, variable },
                Place::Captured(index) => Insn::GetCaptured { to, index },
                Place::Global(global) => Insn::GetGlobal { to, global },
            },
            Expression::Assign(..) | Expression::Set(..) => copy(self.operand(expression)),
            Expression::Not(a) => Insn::Not { to, a: self.operand(a) },
            Expression::Negate(a, line) => {
                let a = self.operand(a);
                self.code.set_line(*line as i32);
                Insn::Negate { to, a }
            }
            Expression::Arithmetic(operator, left, right, line) => {
                let insn = self.arithmetic(*operator, left, right, to);
                self.code.set_line(*line as i32);
                insn
            }
            Expression::Equal(left, right) => {
                let (a, b) = self.operands(left, right);
                Insn::Equal { to, a, b }
            }
            Expression::Compare(..) => return self.truth(expression, to),
            Expression::Logical { stops_at, left, right } => {
                let (end, result) = (self.code.label(), self.push(left));
                self.jump_on(result, *stops_at, end);
                self.top = result;
                self.push(right);
                self.code.bind(end);
                copy(result)
            }
            Expression::Call(callee, arguments, line) => copy(self.call(callee, arguments, *line)),
            Expression::Get(object, name) => {
                let object = self.operand(object);
                self.code.set_line(name.line as i32);
                Insn::GetProperty { to, object, name: self.name(name.text) }
            }
            Expression::Super { .. } => {
                let method = self.callee(expression);
                Insn::Bind { to, method, receiver: method.this() }
            }
            Expression::Function(function) => return self.closure(function, to),
            Expression::Class(class) => copy(self.class(class)),
        };
        if last != copy(to) {
            self.code.emit(last);
        }
        self.top = top;
    }

    fn arithmetic(
        &mut self,
        operator: Arithmetic,
        left: &Expression,
        right: &Expression,
        to: Register,
    ) -> Insn {
        use Arithmetic::*;
        match (operator, left, right) {
            (_, a, &Expression::Literal(Literal::Number(b)))
            | (Add | Multiply, &Expression::Literal(Literal::Number(b)), a) => {
                let a = self.operand(a);
                match operator {
                    Add => Insn::AddConstant { to, a, b },
                    Subtract => Insn::SubtractConstant { to, a, b },
                    Multiply => Insn::MultiplyConstant { to, a, b },
                    Divide => Insn::DivideConstant { to, a, b },
                }
            }
            _ => {
                let (a, b) = self.operands(left, right);
                match operator {
                    Add => Insn::Add { to, a, b },
                    Subtract => Insn::Subtract { to, a, b },
                    Multiply => Insn::Multiply { to, a, b },
                    Divide => Insn::Divide { to, a, b },
                }
            }
        }
    }

    fn call(&mut self, callee: &Expression, arguments: &[Expression], line: u32) -> Register {
        let base = self.callee(callee);
        arguments.iter().for_each(|argument| _ = self.push(argument));
        self.emit_at(line, Insn::Call { base, count: arguments.len() as u32 });
        base
    }

    /// Starts a frame with what is to be called and, for a method, its receiver.
    fn callee(&mut self, callee: &Expression) -> Register {
        let base = self.top;
        match callee {
            Expression::Get(object, method) => {
                let (object, name) = (self.operand(object), self.name(method.text));
                self.emit_at(method.line, Insn::GetMethod { to: base, this: base.this(), object, name });
            }
            Expression::Super { class, this, name: method } => {
                let (superclass, name) = (self.operand(class), self.name(method.text));
                self.emit_at(method.line, Insn::GetSuper { to: base, superclass, name });
                self.evaluate(this, base.this());
            }
            _ => self.evaluate(callee, base),
        }
        self.reserve(base.this());
        base
    }
}
