//! Compiles expressions for their truth, so that a comparison and its branch are one instruction.

use supergen::Label;

use super::Compiler;
use crate::bytecode::{Insn, Register};
use crate::syntax::{Expression, Literal, Order};
use crate::value::Value;

impl Compiler<'_> {
    /// Jumps to `target` if the truth of `condition` is `when`, and falls through otherwise.
    pub(super) fn branch(&mut self, condition: &Expression, when: bool, target: Label) {
        let top = self.top;
        match condition {
            Expression::Literal(Literal::Boolean(truth)) if *truth != when => {}
            Expression::Not(inner) => self.branch(inner, !when, target),
            Expression::Logical { stops_at, left, right } => {
                let skip = self.code.label();
                self.branch(left, *stops_at, if *stops_at == when { target } else { skip });
                self.branch(right, when, target);
                self.code.bind(skip);
            }
            Expression::Equal(left, right) => {
                let insn = self.equality(left, right, when, target);
                self.code.emit(insn);
            }
            // `a < b` is not the opposite of `a >= b` when one is NaN.
            Expression::Compare(..) if when => {
                let skip = self.code.label();
                self.branch(condition, false, skip);
                self.code.emit(Insn::Jump { target });
                self.code.bind(skip);
            }
            Expression::Compare(order, left, right, line) => {
                let insn = self.unless_ordered(*order, left, right, target);
                self.emit_at(*line, insn);
            }
            _ => {
                let value = self.operand(condition);
                self.jump_on(value, when, target);
            }
        }
        self.top = top;
    }

    pub(super) fn jump_on(&mut self, a: Register, when: bool, target: Label) {
        self.code.emit(if when { Insn::JumpIf { a, target } } else { Insn::JumpUnless { a, target } });
    }

    /// Evaluates a condition to `true` or `false`.
    pub(super) fn truth(&mut self, condition: &Expression, to: Register) {
        let (no, end) = (self.code.label(), self.code.label());
        self.branch(condition, false, no);
        self.code.emit(Insn::Load { to, constant: Value::TRUE });
        self.code.emit(Insn::Jump { target: end });
        self.code.bind(no);
        self.code.emit(Insn::Load { to, constant: Value::FALSE });
        self.code.bind(end);
    }

    fn equality(&mut self, left: &Expression, right: &Expression, when: bool, target: Label) -> Insn {
        if let (a, Expression::Literal(b)) | (Expression::Literal(b), a) = (left, right) {
            let (a, b) = (self.operand(a), self.constant(*b));
            if when {
                Insn::IfEqualConstant { a, b, target }
            } else {
                Insn::UnlessEqualConstant { a, b, target }
            }
        } else {
            let (a, b) = self.operands(left, right);
            if when { Insn::IfEqual { a, b, target } } else { Insn::UnlessEqual { a, b, target } }
        }
    }

    fn unless_ordered(&mut self, order: Order, left: &Expression, right: &Expression, target: Label) -> Insn {
        if let &Expression::Literal(Literal::Number(b)) = right {
            let a = self.operand(left);
            match order {
                Order::Less => Insn::UnlessLessConstant { a, b, target },
                Order::LessEqual => Insn::UnlessLessEqualConstant { a, b, target },
                Order::Greater => Insn::UnlessGreaterConstant { a, b, target },
                Order::GreaterEqual => Insn::UnlessGreaterEqualConstant { a, b, target },
            }
        } else {
            let (a, b) = self.operands(left, right);
            match order {
                Order::Less => Insn::UnlessLess { a, b, target },
                Order::LessEqual => Insn::UnlessLessEqual { a, b, target },
                Order::Greater => Insn::UnlessLess { a: b, b: a, target },
                Order::GreaterEqual => Insn::UnlessLessEqual { a: b, b: a, target },
            }
        }
    }
}
