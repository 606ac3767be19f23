//! Types literals, operators and casts. A literal takes the type that its context asks for.

use super::scope::{Scope, unknown};
use super::*;
use tree::ExprKind as Tree;

/// Whether the type of `expr` comes from its context alone.
pub(super) fn is_flexible(expr: &tree::Expr) -> bool {
    match &expr.kind {
        Tree::Integer(_, suffix) => suffix.is_none(),
        Tree::Name(name) => name.text == "null",
        Tree::Negate(inner) | Tree::Not(inner) | Tree::Block(_, Some(inner)) => is_flexible(inner),
        Tree::Binary(operator, a, b) => {
            !operator.compares() && is_flexible(a) && (operator.shifts() || is_flexible(b))
        }
        Tree::If(_, a, Some(b)) => is_flexible(a) && is_flexible(b),
        _ => false,
    }
}

/// Whether `ty` is the result of a mistake that has been reported.
fn is_unknown(ty: &Type) -> bool {
    match ty {
        Type::Pointer(target) => is_unknown(target),
        _ => *ty == Type::Unknown,
    }
}

pub(super) fn cast(expr: Expr, ty: Type, span: Span) -> Expr {
    match ty.scalar() {
        Some(scalar) => Expr { kind: ExprKind::Unary(Unary::Cast(scalar), expr.into()), ty, span },
        None => unknown(span),
    }
}

fn can_cast(from: &Type, to: &Type) -> bool {
    let is_address = |ty: &Type| match ty {
        Type::Int(int) => int.bits == 64 && !int.signed,
        _ => matches!(ty, Type::Pointer(_) | Type::Pc),
    };
    match (from, to) {
        (Type::Int(_) | Type::Float, Type::Int(_) | Type::Float) | (Type::Bool, Type::Int(_)) => true,
        (Type::Opaque(_, carrier), Type::Int(int)) | (Type::Int(int), Type::Opaque(_, carrier)) => {
            int == carrier
        }
        _ => from == to || is_address(from) && is_address(to),
    }
}

fn applies(operator: Binary, ty: &Type) -> bool {
    use Binary::*;
    match ty {
        Type::Int(_) | Type::Unknown => true,
        Type::Float => !operator.shifts() && !matches!(operator, And | Or | Xor),
        Type::Bool => matches!(operator, And | Or | Xor | Equal | NotEqual),
        Type::Pointer(_) | Type::Pc => operator.compares(),
        Type::Opaque(..) => matches!(operator, Equal | NotEqual),
        _ => false,
    }
}

impl Scope<'_> {
    /// Checks an expression that must have type `expected`.
    pub(super) fn expect(&mut self, expr: &tree::Expr, expected: &Type) -> Expr {
        let expr = self.infer(expr, Some(expected));
        self.conform(expr, expected)
    }

    pub(super) fn conform(&mut self, expr: Expr, expected: &Type) -> Expr {
        if expr.ty == *expected || expr.ty == Type::Never || is_unknown(&expr.ty) || is_unknown(expected) {
            return expr;
        }
        let span = match &expr.kind {
            ExprKind::Block(all) if expr.ty != Type::Unit => all.last().unwrap_or(&expr).span,
            _ => expr.span,
        };
        let error =
            Diagnostic::new(span, format!("expected {}, found {}", self.show(expected), self.show(&expr.ty)));
        let error = match self.conversion(&expr.ty, expected) {
            Some(help) => error.help(help),
            None => error,
        };
        self.fail(span, error)
    }

    /// How to get from one type to the other.
    fn conversion(&self, from: &Type, to: &Type) -> Option<String> {
        let definitions = self.definitions();
        let repr_of = |payload: &Type| definitions.reprs.iter().find(|repr| repr.payload == *payload);
        let value = &definitions.machine.value;
        Some(match (from, to) {
            _ if to == value
                && let Some(repr) = repr_of(from) =>
            {
                format!("box it: `{}(...)`", repr.name)
            }
            _ if from == value
                && let Some(repr) = repr_of(to) =>
            {
                format!("guard and unbox it: `{}(...)?`", repr.name)
            }
            (_, Type::Never) => "end every path with `transfer` or `halt`".into(),
            (_, Type::Unit) => "nothing takes this value; assign it, or end the statement with `;`".into(),
            (Type::Unit, _) => "a block gives the value of its last expression, written without `;`".into(),
            (Type::Int(_), Type::Bool) => "compare it: `... != 0`".into(),
            _ if can_cast(from, to) => format!("convert it: `... as {}`", definitions.type_name(to)),
            _ => return None,
        })
    }

    /// Checks an integer of any type, and converts it to `int`.
    pub(super) fn integer_as(&mut self, expr: &tree::Expr, int: Int) -> Expr {
        let (span, ty) = (expr.span, Type::Int(int));
        match self.infer(expr, is_flexible(expr).then_some(&ty)) {
            expr @ Expr { ty: Type::Int(_), .. } => cast(expr, ty, span),
            expr => self.conform(expr, &ty),
        }
    }

    /// Checks two expressions of one type, starting with the one that can tell it.
    pub(super) fn alike(&mut self, a: &tree::Expr, b: &tree::Expr, hint: Option<&Type>) -> (Expr, Expr) {
        if is_flexible(a) && !is_flexible(b) {
            let (b, a) = self.alike(b, a, hint);
            return (a, b);
        }
        let a = self.infer(a, hint);
        let b = if a.ty == Type::Never { self.infer(b, hint) } else { self.expect(b, &a.ty) };
        (a, b)
    }

    /// Checks an expression. `hint` only settles the type of literals.
    pub(super) fn infer(&mut self, expr: &tree::Expr, hint: Option<&Type>) -> Expr {
        let span = expr.span;
        let boolean = |bits| Box::new(Expr { kind: ExprKind::Literal(bits), ty: Type::Bool, span });
        let (kind, ty) = match &expr.kind {
            Tree::Integer(value, suffix) => {
                return self.integer((*value).into(), suffix.as_ref(), hint, span);
            }
            Tree::Negate(inner) if let Tree::Integer(value, suffix) = &inner.kind => {
                return self.integer(-i128::from(*value), suffix.as_ref(), hint, span);
            }
            Tree::Float(value) => (ExprKind::Literal(value.to_bits()), Type::Float),
            Tree::Name(name) => return self.name(name, hint),
            Tree::Negate(operand) => return self.unary(Unary::Negate, operand, hint, span),
            Tree::Not(operand) => return self.unary(Unary::Not, operand, hint, span),
            Tree::Binary(operator, a, b) => return self.binary(*operator, a, b, hint, span),
            Tree::And(a, b) => (ExprKind::If(self.condition(a), self.condition(b), boolean(0)), Type::Bool),
            Tree::Or(a, b) => (ExprKind::If(self.condition(a), boolean(1), self.condition(b)), Type::Bool),
            Tree::Cast(operand, ty) => return self.cast(operand, ty, span),
            Tree::SizeOf(ty) => match self.checker.any_type(ty) {
                Type::Struct(id) => (ExprKind::SizeOf(id), Type::Int(Int::USIZE)),
                ty => (ExprKind::Literal(ty.scalar().map_or(0, Scalar::size) as u64), Type::Int(Int::USIZE)),
            },
            Tree::Call(name, arguments) => return self.call(name, arguments, span),
            Tree::Method(receiver, name, arguments) => {
                return self.method(receiver, name, arguments, hint, span);
            }
            Tree::Try(inner) => return self.attempt(inner, hint, span),
            Tree::Field(base, name) => return self.field(base, name, span),
            Tree::Index(base, index) => return self.element(base, index, span),
            _ => return self.statement(expr, hint),
        };
        Expr { kind, ty, span }
    }

    pub(super) fn condition(&mut self, expr: &tree::Expr) -> Box<Expr> {
        self.expect(expr, &Type::Bool).into()
    }

    fn integer(&mut self, value: i128, suffix: Option<&tree::Type>, hint: Option<&Type>, span: Span) -> Expr {
        let suffix = suffix.map(|ty| self.checker.any_type(ty));
        let int = match suffix.as_ref().or(hint) {
            Some(Type::Int(int)) => *int,
            Some(Type::Unknown) => return unknown(span),
            Some(Type::Float) => {
                let error = Diagnostic::new(span, "expected `f64`, found an integer");
                return self.fail(span, error.help(format!("write `{value}.0`")));
            }
            _ => Int::I64,
        };
        if !int.holds(value) {
            let error = Diagnostic::new(span, format!("{value} does not fit in `{}`", int.name));
            return self.fail(span, error.help("a literal takes the type that its context asks for"));
        }
        Expr { kind: ExprKind::Literal(value as u64), ty: Type::Int(int), span }
    }

    pub(super) fn unary(
        &mut self,
        operator: Unary,
        operand: &tree::Expr,
        hint: Option<&Type>,
        span: Span,
    ) -> Expr {
        let operand = self.infer(operand, hint);
        let ty = match (operator, &operand.ty) {
            (_, Type::Unknown) => return unknown(span),
            (Unary::Not, Type::Bool | Type::Int(_)) => operand.ty.clone(),
            (Unary::Negate | Unary::Abs, Type::Int(Int { signed: true, .. })) => operand.ty.clone(),
            (Unary::ToBits, Type::Float) => Type::Int(Int::U64),
            (_, Type::Float) if operator != Unary::Not => Type::Float,
            (_, other) => return self.inapplicable(&other.clone(), span),
        };
        Expr { kind: ExprKind::Unary(operator, operand.into()), ty, span }
    }

    pub(super) fn inapplicable(&mut self, ty: &Type, span: Span) -> Expr {
        let error = Diagnostic::new(span, format!("this operation does not apply to {}", self.show(ty)));
        let error = match ty {
            Type::Opaque(_, carrier) if *ty == self.definitions().machine.value => {
                error.help(format!("unbox it with a repr, or take its bits with `as {}`", carrier.name))
            }
            Type::Opaque(_, carrier) => error.help(format!("take its bits with `as {}`", carrier.name)),
            _ => error.help("convert it with `as`"),
        };
        self.fail(span, error)
    }

    pub(super) fn binary(
        &mut self,
        operator: Binary,
        a: &tree::Expr,
        b: &tree::Expr,
        hint: Option<&Type>,
        span: Span,
    ) -> Expr {
        let hint = hint.filter(|_| !operator.compares());
        let (a, b) = if operator.shifts() {
            (self.infer(a, hint), self.integer_as(b, Int::U32))
        } else if is_flexible(a) {
            self.alike(a, b, hint)
        } else {
            let a = self.infer(a, hint);
            if matches!((&a.ty, operator), (Type::Pointer(_), Binary::Add | Binary::Subtract)) {
                return self.offset(a, operator, b, span);
            }
            let b = self.expect(b, &a.ty);
            (a, b)
        };
        if !applies(operator, &a.ty) {
            return self.inapplicable(&a.ty, span);
        }
        let divides = matches!(operator, Binary::Divide | Binary::Remainder);
        if divides && matches!((&b.kind, &b.ty), (ExprKind::Literal(0), Type::Int(_))) {
            return self.fail(span, Diagnostic::new(span, "this divides by zero"));
        }
        let ty = if operator.compares() { Type::Bool } else { a.ty.clone() };
        Expr { kind: ExprKind::Binary(operator, a.into(), b.into()), ty, span }
    }

    /// `pointer + count` and `pointer - count`.
    fn offset(&mut self, pointer: Expr, operator: Binary, count: &tree::Expr, span: Span) -> Expr {
        let mut count = self.integer_as(count, Int::ISIZE);
        if operator == Binary::Subtract {
            count = Expr { ty: count.ty.clone(), span, kind: ExprKind::Unary(Unary::Negate, count.into()) };
        }
        Expr {
            ty: pointer.ty.clone(),
            kind: ExprKind::Address(Place::Element(pointer.into(), count.into())),
            span,
        }
    }

    fn cast(&mut self, operand: &tree::Expr, ty: &tree::Type, span: Span) -> Expr {
        let ty = self.checker.value_type(ty);
        let hint = match (&operand.kind, &ty) {
            (Tree::Name(_), _) => Some(ty.clone()),
            (_, Type::Opaque(_, carrier)) => Some(Type::Int(*carrier)),
            (_, Type::Pointer(_) | Type::Pc) => Some(Type::Int(Int::USIZE)),
            (Tree::Integer(..), Type::Int(_)) => Some(ty.clone()),
            _ => None,
        };
        let operand = self.infer(operand, hint.as_ref().filter(|_| is_flexible(operand)));
        if is_unknown(&operand.ty) || is_unknown(&ty) || can_cast(&operand.ty, &ty) {
            return cast(operand, ty, span);
        }
        let error =
            Diagnostic::new(span, format!("{} cannot be cast to {}", self.show(&operand.ty), self.show(&ty)));
        let step = match (&operand.ty, &ty) {
            (Type::Opaque(_, carrier), _) | (_, Type::Opaque(_, carrier)) => carrier.name,
            (_, Type::Bool) => return self.fail(span, error.help("compare it: `... != 0`")),
            _ => "usize",
        };
        self.fail(span, error.help(format!("go through `{step}`")))
    }
}
