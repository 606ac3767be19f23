//! Types calls: of functions, externs, reprs and the built-in methods.

use super::scope::{Binding, Scope, unknown};
use super::*;
use tree::ExprKind as Tree;

#[derive(Clone, Copy)]
enum Method {
    Unary(Unary),
    Binary(Binary),
    Checked(Binary),
    IsNull,
}

const METHODS: [(&str, Method); 13] = [
    ("abs", Method::Unary(Unary::Abs)),
    ("ceil", Method::Unary(Unary::Ceil)),
    ("checked_add", Method::Checked(Binary::Add)),
    ("checked_mul", Method::Checked(Binary::Multiply)),
    ("checked_sub", Method::Checked(Binary::Subtract)),
    ("floor", Method::Unary(Unary::Floor)),
    ("is_null", Method::IsNull),
    ("max", Method::Binary(Binary::Max)),
    ("min", Method::Binary(Binary::Min)),
    ("rotate_left", Method::Binary(Binary::RotateLeft)),
    ("rotate_right", Method::Binary(Binary::RotateRight)),
    ("sqrt", Method::Unary(Unary::Sqrt)),
    ("to_bits", Method::Unary(Unary::ToBits)),
];

fn find_method(name: &Name) -> Option<Method> {
    METHODS.iter().find(|(candidate, _)| *candidate == name.text).map(|&(_, method)| method)
}

impl Scope<'_> {
    pub(super) fn call(&mut self, name: &Name, arguments: &[tree::Expr], span: Span) -> Expr {
        let (kind, ty) = match (self.checker.globals.get(&name.text), name.text.as_str()) {
            (Some(Global::Function(id)), _) => {
                let function = &self.definitions()[id];
                let (parameters, result) = (function.parameters.clone(), function.body.expr.ty.clone());
                (ExprKind::Call(id, self.arguments(name, arguments, &parameters)), result)
            }
            (Some(Global::Extern(id)), _) if self.definitions()[id].effects.transfers => {
                let error = Diagnostic::new(
                    span,
                    format!("`{}` transfers, so control does not come back", name.text),
                );
                self.checker.report(error.help(format!("write `transfer {}(...)`", name.text)));
                return self.extern_call(id, name, arguments, span);
            }
            (Some(Global::Extern(id)), _) => return self.extern_call(id, name, arguments, span),
            (Some(Global::Repr(id)), _) => {
                let payload = self.only_argument(name, arguments, self.definitions()[id].payload.clone());
                (ExprKind::Box(id, payload), self.definitions().machine.value.clone())
            }
            (Some(_), text) => {
                return self.fail(span, Diagnostic::new(name.span, format!("`{text}` is not a function")));
            }
            (None, text @ ("likely" | "unlikely")) => (
                ExprKind::Expect(text == "likely", self.only_argument(name, arguments, Type::Bool)),
                Type::Bool,
            ),
            (None, "f64::from_bits") => {
                let bits = self.only_argument(name, arguments, Type::Int(Int::U64));
                (ExprKind::Unary(Unary::FromBits, bits), Type::Float)
            }
            (None, _) => return self.unknown_name(name),
        };
        Expr { kind, ty, span }
    }

    pub(super) fn extern_call(
        &mut self,
        id: ExternId,
        name: &Name,
        mut arguments: &[tree::Expr],
        span: Span,
    ) -> Expr {
        let function = self.definitions()[id].clone();
        if function.takes_vm || function.takes_pool {
            let first = match arguments.first().map(|first| &first.kind) {
                Some(Tree::Name(first)) => self.lookup(&first.text).map(|(binding, _)| binding),
                _ => None,
            };
            let missing = match (first, function.takes_vm) {
                (Some(Binding::Context(Context::Vm)), true) | (Some(Binding::Pool), false) => None,
                (_, true) => Some(("vm", format!("write `{}(vm, ...)`", name.text))),
                (_, false) => Some(("pool", "only a peephole rule has one".into())),
            };
            if let Some((receiver, help)) = missing {
                return self.fail(
                    span,
                    Diagnostic::new(span, format!("`{}` takes `{receiver}` first", name.text)).help(help),
                );
            }
            arguments = &arguments[1..];
        }
        let kind = ExprKind::Extern(id, self.arguments(name, arguments, &function.parameters));
        Expr { kind, ty: if function.effects.transfers { Type::Never } else { function.result }, span }
    }

    fn arguments(&mut self, name: &Name, arguments: &[tree::Expr], parameters: &[Type]) -> Vec<Expr> {
        if arguments.len() != parameters.len() {
            let types: Vec<_> = parameters.iter().map(|ty| self.definitions().type_name(ty)).collect();
            self.wrong_count(name, parameters.len(), arguments.len(), &types.join(", "));
            return parameters.iter().map(|_| unknown(name.span)).collect();
        }
        arguments.iter().zip(parameters).map(|(argument, ty)| self.expect(argument, ty)).collect()
    }

    fn wrong_count(&mut self, name: &Name, expected: usize, given: usize, list: &str) -> Expr {
        let plural = if expected == 1 { "" } else { "s" };
        let message = format!("`{}` takes {expected} argument{plural}, not {given}", name.text);
        self.fail(name.span, Diagnostic::new(name.span, message).help(format!("it takes `({list})`")))
    }

    fn only_argument(&mut self, name: &Name, arguments: &[tree::Expr], parameter: Type) -> Box<Expr> {
        self.arguments(name, arguments, &[parameter]).remove(0).into()
    }

    pub(super) fn method(
        &mut self,
        receiver: &tree::Expr,
        name: &Name,
        arguments: &[tree::Expr],
        hint: Option<&Type>,
        span: Span,
    ) -> Expr {
        match (find_method(name), arguments) {
            (Some(Method::Unary(operator)), []) => self.unary(operator, receiver, None, span),
            (Some(Method::Binary(operator)), [other]) => self.binary(operator, receiver, other, hint, span),
            (Some(Method::IsNull), []) => match self.infer(receiver, None) {
                pointer @ Expr { ty: Type::Pointer(_) | Type::Pc | Type::Unknown, .. } => {
                    let null = Expr { kind: ExprKind::Literal(0), ty: pointer.ty.clone(), span };
                    Expr {
                        kind: ExprKind::Binary(Binary::Equal, pointer.into(), null.into()),
                        ty: Type::Bool,
                        span,
                    }
                }
                other => self.inapplicable(&other.ty, span),
            },
            (Some(Method::Checked(_)), [_]) => {
                let error = Diagnostic::new(span, format!("`{}` must be followed by `?`", name.text));
                self.fail(span, error.help("the `?` is the guard that fails the arm on overflow"))
            }
            (Some(Method::Unary(_) | Method::IsNull), _) => self.wrong_count(name, 0, arguments.len(), ""),
            (Some(_), _) => self.wrong_count(name, 1, arguments.len(), "other"),
            (None, _) => {
                let names = METHODS.map(|(name, _)| name);
                let error = Diagnostic::new(name.span, format!("unknown method `{}`", name.text));
                self.fail(
                    span,
                    error.help(format!("there are `{}`", names.join("`, `"))).suggest(&name.text, names),
                )
            }
        }
    }

    /// `inner?`
    pub(super) fn attempt(&mut self, inner: &tree::Expr, hint: Option<&Type>, span: Span) -> Expr {
        match &inner.kind {
            Tree::Call(name, arguments)
                if let Some(Global::Repr(id)) = self.checker.globals.get(&name.text) =>
            {
                let value = self.only_argument(name, arguments, self.definitions().machine.value.clone());
                Expr { kind: ExprKind::Unbox(id, value), ty: self.definitions()[id].payload.clone(), span }
            }
            Tree::Method(receiver, name, arguments)
                if let (Some(Method::Checked(operator)), [other]) = (find_method(name), &arguments[..]) =>
            {
                let (a, b) = self.alike(receiver, other, hint);
                match a.ty.clone() {
                    ty @ (Type::Int(_) | Type::Unknown) => {
                        Expr { kind: ExprKind::Checked(operator, a.into(), b.into()), ty, span }
                    }
                    other => self.inapplicable(&other, span),
                }
            }
            _ if self.infer(inner, hint).ty == Type::Unknown => unknown(span),
            _ => {
                let error = Diagnostic::new(span, "this cannot fail, so it takes no `?`");
                self.fail(
                    span,
                    error.help(
                        "`?` follows `Repr(value)` and checked arithmetic; an extern raises without it",
                    ),
                )
            }
        }
    }
}
