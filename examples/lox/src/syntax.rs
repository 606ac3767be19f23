//! The syntax tree, with every variable resolved to its declaration.

use std::collections::HashSet;

use crate::scanner::Token;

pub struct Script<'s> {
    pub main: Function<'s>,
    /// The local variables that an inner function uses.
    pub captured: HashSet<Local>,
}

/// One declaration of a local variable.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Local(pub u32);

#[derive(Clone, Copy)]
pub enum Variable<'s> {
    Local(Local),
    Global(Token<'s>),
}

pub struct Function<'s> {
    pub name: &'s str,
    pub line: u32,
    pub this: Option<Local>,
    pub parameters: Vec<Local>,
    /// Ends with a `Return`.
    pub body: Vec<Statement<'s>>,
}

pub struct Class<'s> {
    pub name: &'s str,
    /// The superclass, and the variable `super` that holds it.
    pub superclass: Option<(Expression<'s>, Local)>,
    pub methods: Vec<Function<'s>>,
    pub line: u32,
}

pub enum Statement<'s> {
    Expression(Expression<'s>),
    Print(Expression<'s>),
    Return(Expression<'s>),
    Define(Variable<'s>, Expression<'s>),
    Block(Vec<Statement<'s>>),
    If(Expression<'s>, Box<Statement<'s>>, Option<Box<Statement<'s>>>),
    While(Expression<'s>, Box<Statement<'s>>),
}

#[derive(Clone, Copy)]
pub enum Literal<'s> {
    Nil,
    Boolean(bool),
    Number(f64),
    String(&'s str),
}

#[derive(Clone, Copy)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
}

#[derive(Clone, Copy)]
pub enum Order {
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}

type Operand<'s> = Box<Expression<'s>>;

/// A `u32` is the line that an error in the operation is reported at.
pub enum Expression<'s> {
    Literal(Literal<'s>),
    Variable(Variable<'s>),
    Assign(Variable<'s>, Operand<'s>),
    Not(Operand<'s>),
    Negate(Operand<'s>, u32),
    Arithmetic(Arithmetic, Operand<'s>, Operand<'s>, u32),
    Compare(Order, Operand<'s>, Operand<'s>, u32),
    Equal(Operand<'s>, Operand<'s>),
    /// `or` stops at a true left operand, `and` at a false one.
    Logical {
        stops_at: bool,
        left: Operand<'s>,
        right: Operand<'s>,
    },
    Call(Operand<'s>, Vec<Expression<'s>>, u32),
    Get(Operand<'s>, Token<'s>),
    Set(Operand<'s>, Token<'s>, Operand<'s>),
    Super {
        class: Operand<'s>,
        this: Operand<'s>,
        name: Token<'s>,
    },
    Function(Box<Function<'s>>),
    Class(Box<Class<'s>>),
}

impl Expression<'_> {
    pub const NIL: Self = Expression::Literal(Literal::Nil);

    /// Whether this holds an assignment to a variable.
    pub fn assigns(&self) -> bool {
        use Expression::*;
        match self {
            Assign(..) => true,
            Not(a) | Negate(a, _) | Get(a, _) => a.assigns(),
            Arithmetic(_, a, b, _) | Compare(_, a, b, _) | Equal(a, b) | Set(a, _, b) => {
                a.assigns() || b.assigns()
            }
            Logical { left, right, .. } => left.assigns() || right.assigns(),
            Call(callee, arguments, _) => callee.assigns() || arguments.iter().any(Self::assigns),
            Literal(_) | Variable(_) | Super { .. } | Function(_) | Class(_) => false,
        }
    }
}
