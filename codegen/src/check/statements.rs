//! Types blocks, assignments and control flow.

use super::expressions::is_flexible;
use super::scope::{Binding, Scope, unknown};
use super::*;
use tree::ExprKind as Tree;

pub(super) fn unit(kind: ExprKind, span: Span) -> Expr {
    Expr { kind, ty: Type::Unit, span }
}

impl Scope<'_> {
    pub(super) fn statement(&mut self, expr: &tree::Expr, hint: Option<&Type>) -> Expr {
        let span = expr.span;
        let (kind, ty) = match &expr.kind {
            Tree::Block(statements, tail) => return self.block(statements, tail.as_deref(), hint, span),
            Tree::If(condition, then, None) => {
                let nothing = unit(ExprKind::Block(Vec::new()), span).into();
                (
                    ExprKind::If(self.condition(condition), self.expect(then, &Type::Unit).into(), nothing),
                    Type::Unit,
                )
            }
            Tree::If(condition, then, Some(otherwise)) => {
                let condition = self.condition(condition);
                let (then, otherwise) = self.alike(then, otherwise, hint);
                let ty = if then.ty == Type::Never { otherwise.ty.clone() } else { then.ty.clone() };
                (ExprKind::If(condition, then.into(), otherwise.into()), ty)
            }
            Tree::While(condition, body) => (
                ExprKind::While(self.condition(condition), self.expect(body, &Type::Unit).into()),
                Type::Unit,
            ),
            Tree::For { counter, start, end, body } => {
                return self.counted_loop(counter, start, end, body, span);
            }
            Tree::Let { name, mutable, ty, value } => {
                let declared = ty.as_ref().map(|ty| self.checker.value_type(ty));
                let mut value = match &declared {
                    Some(ty) => self.expect(value, ty),
                    None => self.infer(value, None),
                };
                if value.ty == Type::Unit {
                    value = self.fail(value.span, Diagnostic::new(value.span, "this gives no value"));
                }
                let index = self.local(name, declared.unwrap_or_else(|| value.ty.clone()), *mutable);
                (ExprKind::Assign(Place::Local(index), value.into()), Type::Unit)
            }
            Tree::Assign(target, value) => match self.assignable(target) {
                Some((place, ty)) => (ExprKind::Assign(place, self.expect(value, &ty).into()), Type::Unit),
                None => (
                    ExprKind::Block(vec![self.infer(value, Some(&Type::Unknown)), unknown(span)]),
                    Type::Unit,
                ),
            },
            Tree::Guard(condition) => (ExprKind::Guard(self.condition(condition)), Type::Unit),
            Tree::Goto(label) => match self.lookup(&label.text) {
                Some((Binding::Operand(index), Type::Label | Type::Unknown)) => {
                    (ExprKind::Goto(index), Type::Never)
                }
                _ => {
                    let error =
                        Diagnostic::new(label.span, format!("`{}` is not a label operand", label.text));
                    return self.fail(
                        span,
                        error.help("`goto` takes an operand of type `Label`; `transfer` takes a `Pc`"),
                    );
                }
            },
            Tree::Transfer(target) => match &target.kind {
                Tree::Call(name, arguments)
                    if let Some(Global::Extern(id)) = self.checker.globals.get(&name.text)
                        && self.definitions()[id].effects.transfers =>
                {
                    return self.extern_call(id, name, arguments, span);
                }
                _ => (ExprKind::Transfer(self.expect(target, &Type::Pc).into()), Type::Never),
            },
            _ => (ExprKind::Halt, Type::Never),
        };
        Expr { kind, ty, span }
    }

    fn block(
        &mut self,
        statements: &[tree::Expr],
        tail: Option<&tree::Expr>,
        hint: Option<&Type>,
        span: Span,
    ) -> Expr {
        let outer = self.bindings.len();
        let mut all: Vec<_> = statements.iter().map(|statement| self.infer(statement, None)).collect();
        all.extend(tail.map(|tail| self.infer(tail, hint)));
        self.bindings.truncate(outer);
        let ty = match all.iter().position(|expr| expr.ty == Type::Never) {
            Some(last) => {
                if let Some(dead) = all.get(last + 1) {
                    let error = Diagnostic::new(dead.span, "this is never reached");
                    self.checker.report(error.related(all[last].span, "control leaves the arm here"));
                }
                Type::Never
            }
            None => all.last().filter(|_| tail.is_some()).map_or(Type::Unit, |last| last.ty.clone()),
        };
        Expr { kind: ExprKind::Block(all), ty, span }
    }

    /// `for counter in start..end`, as a `while` over two locals.
    fn counted_loop(
        &mut self,
        counter: &Name,
        start: &tree::Expr,
        end: &tree::Expr,
        body: &tree::Expr,
        span: Span,
    ) -> Expr {
        let hint = Type::Int(Int::USIZE);
        let (start, end) = self.alike(start, end, (is_flexible(start) && is_flexible(end)).then_some(&hint));
        let ty = match start.ty.clone() {
            ty @ (Type::Int(_) | Type::Unknown) => ty,
            other => self.inapplicable(&other, start.span).ty,
        };
        let (limit, index) = (self.temporary(), self.local(counter, ty.clone(), false));
        let body = self.expect(body, &Type::Unit);
        self.bindings.pop();

        let typed = |kind| Box::new(Expr { kind, ty: ty.clone(), span });
        let read = |local| typed(ExprKind::Read(Place::Local(local)));
        let assign = |local, value| unit(ExprKind::Assign(Place::Local(local), value), span);
        let more =
            Expr { kind: ExprKind::Binary(Binary::Less, read(index), read(limit)), ty: Type::Bool, span };
        let step =
            assign(index, typed(ExprKind::Binary(Binary::Add, read(index), typed(ExprKind::Literal(1)))));
        let repeat = ExprKind::While(more.into(), unit(ExprKind::Block(vec![body, step]), span).into());
        unit(
            ExprKind::Block(vec![assign(index, start.into()), assign(limit, end.into()), unit(repeat, span)]),
            span,
        )
    }
}
