//! Definitions as they were written: nothing is resolved or typed yet.

use crate::ir::{Binary, Stability};
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

pub struct Item {
    pub docs: String,
    pub name: Name,
    pub kind: ItemKind,
}

pub enum ItemKind {
    Machine(Vec<Parameter>),
    Opaque(Type),
    Constant(Type, Expr),
    ExternConstant(Type, String),
    Struct(Vec<Field>),
    Repr(Type, Vec<ReprPart>),
    Slots(Parameter, Expr),
    Assumption,
    Function(Signature, Expr),
    Extern(Signature, Vec<Name>),
    Instruction(Instruction),
    Rule(Rule),
}

/// A named type behind zero or more `*`.
#[derive(Clone)]
pub struct Type {
    pub pointers: usize,
    pub name: Name,
    pub span: Span,
}

pub struct Parameter {
    pub name: Name,
    pub ty: Type,
}

pub struct Field {
    pub name: Name,
    pub ty: Type,
    pub array: bool,
    pub stability: Stability,
}

/// One of `test(v) = ...`, `unbox(v) = ...` and `box(x) = ...`.
pub struct ReprPart {
    pub name: Name,
    pub parameter: Name,
    pub body: Expr,
}

pub struct Signature {
    /// The leading `vm` or `pool`, if there is one.
    pub receiver: Option<Name>,
    pub parameters: Vec<Parameter>,
    pub result: Returns,
}

pub enum Returns {
    Nothing,
    Never,
    Value(Type),
}

pub struct Instruction {
    pub operands: Vec<Parameter>,
    pub inputs: Vec<StackItem>,
    pub outputs: Vec<StackItem>,
    pub diverges: bool,
    pub effect_span: Span,
    pub cache: Option<(Type, Expr)>,
    pub arms: Vec<Arm>,
}

pub struct StackItem {
    pub name: Name,
    pub count: Option<Expr>,
}

pub struct Arm {
    pub docs: String,
    /// `else` for the body after `=`.
    pub name: Name,
    pub typed_inputs: Vec<Parameter>,
    pub assumptions: Vec<Name>,
    pub condition: Option<Expr>,
    pub body: Expr,
}

pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

pub enum ExprKind {
    /// The value, and the type's name if it is written as a suffix.
    Integer(u64, Option<Type>),
    Float(f64),
    Name(Name),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Binary(Binary, Box<Expr>, Box<Expr>),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    Cast(Box<Expr>, Type),
    SizeOf(Type),
    Call(Name, Vec<Expr>),
    Method(Box<Expr>, Name, Vec<Expr>),
    Try(Box<Expr>),
    Field(Box<Expr>, Name),
    Index(Box<Expr>, Box<Expr>),
    /// Statements, then the expression that has no `;`.
    Block(Vec<Expr>, Option<Box<Expr>>),
    If(Box<Expr>, Box<Expr>, Option<Box<Expr>>),
    While(Box<Expr>, Box<Expr>),
    For {
        counter: Name,
        start: Box<Expr>,
        end: Box<Expr>,
        body: Box<Expr>,
    },
    Let {
        name: Name,
        mutable: bool,
        ty: Option<Type>,
        value: Box<Expr>,
    },
    Assign(Box<Expr>, Box<Expr>),
    Guard(Box<Expr>),
    Goto(Name),
    Transfer(Box<Expr>),
    Halt,
}

pub struct Rule {
    /// For each instruction, its alternatives.
    pub pattern: Vec<Vec<Mention>>,
    pub condition: Option<Expr>,
    pub replacement: Vec<Mention>,
}

/// An instruction in a rule.
pub struct Mention {
    pub name: Name,
    pub operands: Option<Vec<RuleOperand>>,
}

pub struct RuleOperand {
    pub value: Expr,
    /// What follows `->`.
    pub destination: Option<Destination>,
}

pub enum Destination {
    Next,
    Instruction(Mention),
}
