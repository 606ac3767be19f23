//! The grammar of expressions, by precedence climbing.

use super::Parser;
use crate::scanner::{Kind, Token};
use crate::syntax::{Arithmetic, Expression, Literal, Order};

/// The binary operators, loosest first.
const LEVELS: [&[&str]; 6] =
    [&["or"], &["and"], &["==", "!="], &["<", "<=", ">", ">="], &["+", "-"], &["*", "/"]];

impl<'s> Parser<'s> {
    pub(super) fn expression(&mut self) -> Expression<'s> {
        let target = self.binary(0);
        // Parentheses leave no trace in the tree, but `(a) = 1` is not an assignment.
        let named = self.previous.kind == Kind::Identifier;
        if !self.accept("=") {
            return target;
        }
        match target {
            Expression::Variable(variable) if named => {
                Expression::Assign(variable, self.nested(Self::expression).into())
            }
            Expression::Get(object, name) if named => {
                Expression::Set(object, name, self.nested(Self::expression).into())
            }
            _ => {
                self.error(self.previous, "Invalid assignment target.");
                target
            }
        }
    }

    fn binary(&mut self, loosest: usize) -> Expression<'s> {
        self.nested(|parser| {
            let mut left = parser.unary();
            while let Some(level) =
                (loosest..LEVELS.len()).find(|&n| LEVELS[n].contains(&parser.current.text))
            {
                let operator = parser.advance();
                parser.chain();
                left = combine(operator, left.into(), parser.binary(level + 1).into());
            }
            left
        })
    }

    fn unary(&mut self) -> Expression<'s> {
        let line = self.current.line;
        if self.accept("!") {
            Expression::Not(self.nested(Self::unary).into())
        } else if self.accept("-") {
            match self.nested(Self::unary) {
                Expression::Literal(Literal::Number(number)) => Expression::Literal(Literal::Number(-number)),
                operand => Expression::Negate(operand.into(), line),
            }
        } else {
            self.postfix()
        }
    }

    fn postfix(&mut self) -> Expression<'s> {
        let mut expression = self.primary();
        loop {
            expression = if self.accept("(") {
                Expression::Call(
                    expression.into(),
                    self.list("arguments", Self::expression),
                    self.previous.line,
                )
            } else if self.accept(".") {
                Expression::Get(expression.into(), self.identifier("property name after '.'"))
            } else {
                return expression;
            };
            self.chain();
        }
    }

    fn primary(&mut self) -> Expression<'s> {
        let token = self.advance();
        Expression::Literal(match (token.kind, token.text) {
            (Kind::Number, text) if let Ok(number) = text.parse() => Literal::Number(number),
            (Kind::String, text) => Literal::String(text.trim_matches('"')),
            (Kind::Identifier, _) => return Expression::Variable(self.resolve(token)),
            (_, "true") => Literal::Boolean(true),
            (_, "false") => Literal::Boolean(false),
            (_, "nil") => Literal::Nil,
            (_, "super") => return self.super_method(),
            (_, "this") => {
                if self.inherits.is_none() {
                    self.error(token, "Can't use 'this' outside of a class.");
                }
                return self.keyword("this");
            }
            (_, "(") => {
                let inner = self.expression();
                self.expect(")", "after expression");
                return inner;
            }
            _ => {
                self.error(token, "Expect expression.");
                Literal::Nil
            }
        })
    }

    fn super_method(&mut self) -> Expression<'s> {
        match self.inherits {
            None => self.error(self.previous, "Can't use 'super' outside of a class."),
            Some(false) => self.error(self.previous, "Can't use 'super' in a class with no superclass."),
            Some(true) => {}
        }
        self.expect(".", "after 'super'");
        let name = self.identifier("superclass method name");
        Expression::Super { class: self.keyword("super").into(), this: self.keyword("this").into(), name }
    }

    /// Reads `this` or `super`, which are variables like any other.
    pub(super) fn keyword(&mut self, text: &'static str) -> Expression<'s> {
        Expression::Variable(self.resolve(Token { text, ..self.previous }))
    }
}

fn combine<'s>(operator: Token, left: Box<Expression<'s>>, right: Box<Expression<'s>>) -> Expression<'s> {
    let line = operator.line;
    match operator.text {
        "+" => Expression::Arithmetic(Arithmetic::Add, left, right, line),
        "-" => Expression::Arithmetic(Arithmetic::Subtract, left, right, line),
        "*" => Expression::Arithmetic(Arithmetic::Multiply, left, right, line),
        "/" => Expression::Arithmetic(Arithmetic::Divide, left, right, line),
        "<" => Expression::Compare(Order::Less, left, right, line),
        "<=" => Expression::Compare(Order::LessEqual, left, right, line),
        ">" => Expression::Compare(Order::Greater, left, right, line),
        ">=" => Expression::Compare(Order::GreaterEqual, left, right, line),
        "==" => Expression::Equal(left, right),
        "!=" => Expression::Not(Expression::Equal(left, right).into()),
        word => Expression::Logical { stops_at: word == "or", left, right },
    }
}
