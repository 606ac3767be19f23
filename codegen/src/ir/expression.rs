//! The typed expression tree that arms and functions are made of.

use super::*;

/// A typed expression. Statements are expressions of type [`Type::Unit`].
#[derive(Clone, Debug)]
pub struct Expr {
    /// What it computes.
    pub kind: ExprKind,
    /// Its type.
    pub ty: Type,
    /// Where it was written.
    pub span: Span,
}

/// The forms of [`Expr`]. Operands are evaluated from left to right.
#[derive(Clone, Debug)]
pub enum ExprKind {
    /// A constant's bits, as [`Binary::fold`] takes them.
    Literal(u64),
    /// An `extern const`, whose value only rustc knows.
    Constant(ConstantId),
    /// The size of a struct, as a `usize`.
    SizeOf(StructId),
    /// The instruction's operand of this number.
    Operand(usize),
    /// The instruction's single input of this number.
    Input(usize),
    /// The address, in stack memory, of the variadic group on this side.
    Group(Side),
    /// Something that the machine provides and that cannot be assigned.
    Context(Context),
    /// The value in a place.
    Read(Place),
    /// The address of a field or an element.
    Address(Place),
    /// Stores a value. The first assignment to a local is its `let`.
    Assign(Place, Box<Expr>),
    /// A primitive operation.
    Unary(Unary, Box<Expr>),
    /// A primitive operation.
    Binary(Binary, Box<Expr>, Box<Expr>),
    /// Integer arithmetic that guards against overflow.
    Checked(Binary, Box<Expr>, Box<Expr>),
    /// A condition, with the value that it usually has.
    Expect(bool, Box<Expr>),
    /// A call of a function, which is inlined. No function is recursive.
    Call(FunctionId, Vec<Expr>),
    /// A call of a Rust function; `vm` is not among the arguments.
    Extern(ExternId, Vec<Expr>),
    /// The value that stands for a payload. Making it may be put off, or never done.
    Box(ReprId, Box<Expr>),
    /// Guards that a value has this representation, and gives its payload.
    Unbox(ReprId, Box<Expr>),
    /// Runs each in turn; unless the block's type is [`Type::Unit`], the last gives its value.
    Block(Vec<Expr>),
    /// Condition, consequence, alternative. `&&` and `||` become this.
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    /// Condition and body. `for` becomes this.
    While(Box<Expr>, Box<Expr>),
    /// Fails the arm unless the condition holds.
    Guard(Box<Expr>),
    /// Applies the stack effect and continues at the label in the operand of this number.
    Goto(usize),
    /// Continues at a code address, with the stack as it is.
    Transfer(Box<Expr>),
    /// Saves the registers and returns from the interpreter.
    Halt,
}

/// One side of a stack effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Before the `--`.
    Inputs,
    /// After it.
    Outputs,
}

/// A read-only name that the machine provides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Context {
    /// `vm`
    Vm,
    /// `next`
    Next,
    /// `cache`
    Cache,
    /// `site`
    Site,
}

/// Something that can be read and assigned.
#[derive(Clone, Debug)]
pub enum Place {
    /// The local of this number in the enclosing [`Body`].
    Local(usize),
    /// The instruction's single output of this number.
    Output(usize),
    /// The frame pointer.
    Fp,
    /// The stack pointer.
    Sp,
    /// The field of this number in the struct that a pointer points to.
    Field(Box<Expr>, StructId, usize),
    /// A pointer, and an `isize` that counts elements from it.
    Element(Box<Expr>, Box<Expr>),
    /// A slot, and its index.
    Slot(SlotsId, Box<Expr>),
}

/// An expression with its own locals. A function's parameters are its first locals.
#[derive(Clone, Debug)]
pub struct Body {
    /// How many locals there are.
    pub locals: usize,
    /// What it computes.
    pub expr: Expr,
}

/// What evaluating an expression may involve, the functions that it calls included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traits {
    /// It may fail the arm.
    pub guards: bool,
    /// It stores, moves a register, calls an extern with effects, or leaves the arm.
    pub effects: bool,
    /// It needs the stack in memory: it uses `sp` or a group's address, or saves the registers.
    pub stack: bool,
    /// It reads or writes a slot.
    pub slots: bool,
    /// It assigns `fp` or `sp`.
    pub moves_registers: bool,
    /// It reads a field or an element.
    pub memory: bool,
    /// It reads `vm` or `fp`.
    pub machine: bool,
    /// It reads the site's cache.
    pub cache: bool,
    /// Its value may change with nothing stored: it reads `next` or a volatile field, or calls an extern.
    pub unstable: bool,
}

impl std::ops::BitOrAssign for Traits {
    fn bitor_assign(&mut self, other: Self) {
        self.guards |= other.guards;
        self.effects |= other.effects;
        self.stack |= other.stack;
        self.slots |= other.slots;
        self.moves_registers |= other.moves_registers;
        self.memory |= other.memory;
        self.machine |= other.machine;
        self.cache |= other.cache;
        self.unstable |= other.unstable;
    }
}

impl Place {
    /// The expressions that locate it, in the order of their evaluation.
    pub fn children(&self) -> Vec<&Expr> {
        match self {
            Place::Local(_) | Place::Output(_) | Place::Fp | Place::Sp => Vec::new(),
            Place::Field(child, ..) | Place::Slot(_, child) => vec![child],
            Place::Element(pointer, index) => vec![pointer, index],
        }
    }
}

impl Expr {
    /// The expressions directly inside this one, in the order of their evaluation.
    pub fn children(&self) -> Vec<&Expr> {
        use ExprKind as E;
        match &self.kind {
            E::Literal(_) | E::Constant(_) | E::SizeOf(_) | E::Operand(_) | E::Input(_) => Vec::new(),
            E::Group(_) | E::Context(_) | E::Goto(_) | E::Halt => Vec::new(),
            E::Read(place) | E::Address(place) => place.children(),
            E::Assign(place, value) => [vec![&**value], place.children()].concat(),
            E::Unary(_, a) | E::Expect(_, a) | E::Box(_, a) | E::Unbox(_, a) => vec![a],
            E::Guard(a) | E::Transfer(a) => vec![a],
            E::Binary(_, a, b) | E::Checked(_, a, b) | E::While(a, b) => vec![a, b],
            E::If(a, b, c) => vec![a, b, c],
            E::Call(_, all) | E::Extern(_, all) | E::Block(all) => all.iter().collect(),
        }
    }

    /// Visits this expression and everything inside it, without following calls.
    pub fn walk<'e>(&'e self, visit: &mut impl FnMut(&'e Expr)) {
        visit(self);
        self.children().into_iter().for_each(|child| child.walk(visit));
    }

    /// The two sides, if this is `a && b`.
    pub fn as_conjunction(&self) -> Option<(&Expr, &Expr)> {
        match &self.kind {
            ExprKind::If(a, b, c) if c.ty == Type::Bool && matches!(c.kind, ExprKind::Literal(0)) => {
                Some((a, b))
            }
            _ => None,
        }
    }
}

impl Definitions {
    /// Visits everything inside `expr`, and inside the functions that it calls.
    pub fn walk_through_calls(&self, expr: &Expr, visit: &mut dyn FnMut(&Expr)) {
        expr.walk(&mut |expr| {
            visit(expr);
            if let ExprKind::Call(function, _) = expr.kind {
                self.walk_through_calls(&self[function].body.expr, visit);
            }
        });
    }

    /// What evaluating `expr` may involve. Boxing counts for nothing: it is not observable.
    pub fn traits(&self, expr: &Expr) -> Traits {
        let mut traits = Traits::default();
        expr.walk(&mut |expr| match &expr.kind {
            ExprKind::Call(function, _) => traits |= self[*function].traits,
            ExprKind::Extern(function, _) => {
                let effects = self[*function].effects;
                traits.unstable = true;
                traits.effects |= !effects.is_pure();
                traits.stack |= effects.saves_registers();
                traits.slots |= effects.reenters;
            }
            ExprKind::Guard(_) | ExprKind::Checked(..) => traits.guards = true,
            ExprKind::Unbox(repr, _) => {
                traits.guards = true;
                traits |= self[self[*repr].test].traits;
                traits |= self[self[*repr].unbox].traits;
            }
            ExprKind::Goto(_) | ExprKind::Transfer(_) | ExprKind::Halt => traits.effects = true,
            ExprKind::Group(_) | ExprKind::Read(Place::Sp) => traits.stack = true,
            ExprKind::Context(Context::Vm) | ExprKind::Read(Place::Fp) => traits.machine = true,
            ExprKind::Context(Context::Cache) => traits.cache = true,
            ExprKind::Context(Context::Next | Context::Site) => traits.unstable = true,
            ExprKind::Read(Place::Slot(..)) => traits.slots = true,
            ExprKind::Read(Place::Element(..)) => traits.memory = true,
            ExprKind::Read(Place::Field(_, structure, field)) => {
                traits.memory = true;
                traits.unstable |= self[*structure].fields[*field].stability == Stability::Volatile;
            }
            ExprKind::Assign(Place::Local(_) | Place::Output(_), _) => {}
            ExprKind::Assign(place, _) => {
                traits.effects = true;
                traits.slots |= matches!(place, Place::Slot(..));
                traits.moves_registers |= matches!(place, Place::Fp | Place::Sp);
            }
            _ => {}
        });
        traits
    }
}
