//! The names that one body can see, and the places that they lead to.

use super::*;

/// What a name inside a body stands for.
#[derive(Clone)]
pub(super) enum Binding {
    Local {
        index: usize,
        mutable: bool,
    },
    /// A typed input: it reads as its payload, and leaves an output of the same name assignable.
    Payload(usize),
    Operand(usize),
    Input(usize),
    Output(usize),
    Group(Side),
    Context(Context),
    /// `pool`, in a peephole rule.
    Pool,
}

/// Checks one body.
pub(super) struct Scope<'c> {
    pub checker: &'c mut Checker,
    /// Innermost last.
    pub bindings: Vec<(String, Binding, Type)>,
    /// Says why a name of the instruction is out of reach here.
    hidden: Option<(&'c [&'c str], &'static str)>,
    locals: usize,
}

impl<'c> Scope<'c> {
    pub fn new(checker: &'c mut Checker, hidden: Option<(&'c [&'c str], &'static str)>) -> Self {
        let vm = Type::Struct(checker.definitions.machine.vm).pointer();
        let mut scope = Self { checker, bindings: Vec::new(), hidden, locals: 0 };
        scope.bind("vm", Binding::Context(Context::Vm), vm);
        scope.bind("next", Binding::Context(Context::Next), Type::Pc);
        scope
    }

    pub fn finish(self, expr: Expr) -> Body {
        Body { locals: self.locals, expr }
    }

    pub fn definitions(&self) -> &Definitions {
        &self.checker.definitions
    }

    pub fn bind(&mut self, name: &str, binding: Binding, ty: Type) {
        self.bindings.push((name.to_owned(), binding, ty));
    }

    pub fn temporary(&mut self) -> usize {
        self.locals += 1;
        self.locals - 1
    }

    pub fn local(&mut self, name: &Name, ty: Type, mutable: bool) -> usize {
        let index = self.temporary();
        self.bind(&name.text, Binding::Local { index, mutable }, ty);
        index
    }

    pub fn lookup(&self, name: &str) -> Option<(Binding, Type)> {
        let found = self.bindings.iter().rev().find(|(candidate, ..)| candidate == name);
        found.map(|(_, binding, ty)| (binding.clone(), ty.clone()))
    }

    /// Reports `error`, and gives an expression that fits anywhere.
    pub fn fail(&mut self, span: Span, error: Diagnostic) -> Expr {
        self.checker.report(error);
        unknown(span)
    }

    pub fn show(&self, ty: &Type) -> String {
        format!("`{}`", self.definitions().type_name(ty))
    }

    fn register(&self, name: &str) -> Option<(Place, Type)> {
        let machine = &self.definitions().machine;
        match name {
            "fp" => Some((Place::Fp, machine.frame.clone().pointer())),
            "sp" => Some((Place::Sp, machine.value.clone().pointer())),
            _ => None,
        }
    }

    pub fn name(&mut self, name: &Name, hint: Option<&Type>) -> Expr {
        let (text, span) = (name.text.as_str(), name.span);
        let (kind, ty) = if let Some((binding, ty)) = self.lookup(text) {
            let kind = match binding {
                Binding::Local { index, .. } | Binding::Payload(index) => ExprKind::Read(Place::Local(index)),
                Binding::Operand(_) if ty == Type::Label => {
                    let error = Diagnostic::new(span, "a label is not a value");
                    return self.fail(span, error.help(format!("all that it is good for is `goto {text}`")));
                }
                Binding::Pool => {
                    let error = Diagnostic::new(span, "`pool` is not a value");
                    return self.fail(span, error.help("pass it first to an extern that takes it"));
                }
                Binding::Operand(index) => ExprKind::Operand(index),
                Binding::Input(index) => ExprKind::Input(index),
                Binding::Output(index) => ExprKind::Read(Place::Output(index)),
                Binding::Group(side) => ExprKind::Group(side),
                Binding::Context(context) => ExprKind::Context(context),
            };
            (kind, ty)
        } else if let Some((place, ty)) = self.register(text) {
            (ExprKind::Read(place), ty)
        } else {
            match (text, self.checker.globals.get(text), hint) {
                ("true" | "false", ..) => (ExprKind::Literal((text == "true").into()), Type::Bool),
                ("null", _, Some(ty @ (Type::Pointer(_) | Type::Pc | Type::Unknown))) => {
                    (ExprKind::Literal(0), ty.clone())
                }
                ("null", ..) => {
                    let error = Diagnostic::new(span, "`null` needs a pointer type from its context");
                    return self.fail(span, error.help("say which, as in `null as *u8`"));
                }
                (_, Some(Global::Constant(id)), _) => {
                    (ExprKind::Call(id, Vec::new()), self.definitions()[id].body.expr.ty.clone())
                }
                (_, Some(Global::ExternConstant(id)), _) => {
                    (ExprKind::Constant(id), self.definitions()[id].ty.clone())
                }
                (_, Some(global), _) => {
                    let usage = if matches!(global, Global::Slots(_)) { "[index]" } else { "(...)" };
                    let error = Diagnostic::new(span, format!("`{text}` is not a value"));
                    return self.fail(span, error.help(format!("write `{text}{usage}`")));
                }
                (_, None, _) => return self.unknown_name(name),
            }
        };
        Expr { kind, ty, span }
    }

    pub fn unknown_name(&mut self, name: &Name) -> Expr {
        let text = name.text.as_str();
        let error = Diagnostic::new(name.span, format!("unknown name `{text}`"));
        let error = match self.hidden {
            Some((names, reason)) if names.contains(&text) => {
                Diagnostic::new(name.span, format!("`{text}` is not available here")).help(reason)
            }
            _ if text == "cache" => {
                error.help("only an instruction that declares `cache T = refill(...)` has one")
            }
            _ if text == "_" => error.help("`_` stands for any operand, and only in a pattern"),
            _ if text == "site" => error.help("only the refill call of a cache is given its site"),
            _ => {
                let visible = self.bindings.iter().map(|(name, ..)| name.as_str());
                let error =
                    error.help("to use a name from Rust, declare it with `extern const` or `extern fn`");
                error.suggest(text, visible.chain(self.checker.globals.names()))
            }
        };
        self.fail(name.span, error)
    }

    /// `base.field`. A struct or an array that lies inline is used through its address.
    pub fn field(&mut self, base: &tree::Expr, name: &Name, span: Span) -> Expr {
        let base = self.infer(base, None);
        let id = match &base.ty {
            Type::Unknown => return unknown(span),
            Type::Pointer(target) if **target == Type::Unknown => return unknown(span),
            Type::Pointer(target) if let Type::Struct(id) = **target => id,
            other => {
                let error = Diagnostic::new(name.span, format!("{} has no fields", self.show(other)));
                return self
                    .fail(span, error.help("fields are reached through a pointer to a declared `struct`"));
            }
        };
        let structure = &self.definitions()[id];
        let Some(index) = structure.fields.iter().position(|field| field.name == name.text) else {
            let error =
                Diagnostic::new(name.span, format!("`{}` has no field `{}`", structure.name, name.text))
                    .help(format!("list it in `struct {} {{ ... }}`", structure.name))
                    .suggest(&name.text, structure.fields.iter().map(|field| field.name.as_str()));
            return self.fail(span, error);
        };
        let field = &structure.fields[index];
        use_place(Place::Field(base.into(), id, index), field.ty.clone(), field.array, span)
    }

    /// `base[index]`, for a slot or through a pointer.
    pub fn element(&mut self, base: &tree::Expr, index: &tree::Expr, span: Span) -> Expr {
        if let tree::ExprKind::Name(name) = &base.kind
            && self.lookup(&name.text).is_none()
            && let Some(Global::Slots(id)) = self.checker.globals.get(&name.text)
        {
            let address = &self.definitions()[self.definitions()[id].address];
            let (parameter, pointer) = (address.parameters[0].clone(), address.body.expr.ty.clone());
            let place = Place::Slot(id, self.expect(index, &parameter).into());
            let ty = if let Type::Pointer(target) = pointer { *target } else { Type::Unknown };
            return Expr { kind: ExprKind::Read(place), ty, span };
        }
        let (base, index) = (self.infer(base, None), self.integer_as(index, Int::ISIZE));
        match base.ty.clone() {
            Type::Pointer(target) => {
                use_place(Place::Element(base.into(), index.into()), *target, false, span)
            }
            Type::Unknown => unknown(span),
            other => {
                let error = Diagnostic::new(base.span, format!("{} cannot be indexed", self.show(&other)));
                self.fail(span, error.help("only pointers, variadic groups and slots can"))
            }
        }
    }

    /// The right side of `slots`.
    pub fn slot_address(&mut self, place: &tree::Expr) -> Expr {
        match self.infer(place, None) {
            Expr { kind: ExprKind::Read(place @ (Place::Field(..) | Place::Element(..))), ty, span } => {
                Expr { kind: ExprKind::Address(place), ty: ty.pointer(), span }
            }
            Expr { ty: Type::Unknown, span, .. } => unknown(span),
            Expr { span, .. } => {
                let error = Diagnostic::new(span, "a slot must be a place in memory");
                self.fail(span, error.help("write an element, as in `fp[index]`"))
            }
        }
    }

    /// The left side of an assignment.
    pub fn assignable(&mut self, target: &tree::Expr) -> Option<(Place, Type)> {
        let help = if let tree::ExprKind::Name(name) = &target.kind {
            let mut named = self.bindings.iter().rev().filter(|(candidate, ..)| *candidate == name.text);
            let found = named.find(|(_, binding, _)| !matches!(binding, Binding::Payload(_)));
            match found.map(|(_, binding, ty)| (binding.clone(), ty.clone())) {
                Some((Binding::Output(index), ty)) => return Some((Place::Output(index), ty)),
                Some((Binding::Local { index, mutable: true }, ty)) => {
                    return Some((Place::Local(index), ty));
                }
                Some((Binding::Local { .. }, _)) => "only a variable declared with `let mut` can change",
                Some((Binding::Input(_), _)) => {
                    "it is an input; name an output after the `--` and assign that"
                }
                Some(_) => {
                    "outputs, `let mut` variables, fields, elements, slots, `fp` and `sp` can be assigned"
                }
                None if self.name(name, None).ty == Type::Unknown => return None,
                None if self.register(&name.text).is_some() => return self.register(&name.text),
                None => "it is a constant",
            }
        } else {
            match self.infer(target, None) {
                Expr { kind: ExprKind::Read(place), ty, .. } => return Some((place, ty)),
                Expr { ty: Type::Unknown, .. } => return None,
                _ => "outputs, `let mut` variables, fields, elements, slots, `fp` and `sp` can be assigned",
            }
        };
        self.checker.report(Diagnostic::new(target.span, "this cannot be assigned").help(help));
        None
    }
}

fn use_place(place: Place, ty: Type, array: bool, span: Span) -> Expr {
    if array || matches!(ty, Type::Struct(_)) {
        Expr { kind: ExprKind::Address(place), ty: ty.pointer(), span }
    } else {
        Expr { kind: ExprKind::Read(place), ty, span }
    }
}

pub(super) fn unknown(span: Span) -> Expr {
    Expr { kind: ExprKind::Literal(0), ty: Type::Unknown, span }
}
