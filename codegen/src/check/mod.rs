//! The checker: resolves names, types every expression, and enforces the rules of arms.
//!
//! An expression with a mistake gets [`Type::Unknown`], which fits everywhere, so checking goes on
//! and one mistake is reported once.

mod calls;
mod declarations;
mod expressions;
mod flow;
mod heights;
mod instructions;
mod rules;
mod scope;
mod statements;

use std::collections::BTreeMap;

use crate::diagnostic::Diagnostic;
use crate::ir::*;
use crate::source::Span;
use crate::syntax::tree::{self, Item, Name};

pub fn check(items: &[Item]) -> Result<Definitions, Vec<Diagnostic>> {
    let mut checker = Checker::default();
    checker.declare(items);
    // Until the functions are known to be free of cycles, nothing can look through a call.
    if checker.summarise_functions() {
        checker.restrict_functions();
        checker.instructions(items);
        checker.rules(items);
    }
    if checker.errors.is_empty() { Ok(checker.definitions) } else { Err(checker.errors) }
}

/// What a name outside any function stands for, other than a type.
#[derive(Clone)]
enum Global {
    /// A `const`, as a function without parameters.
    Constant(FunctionId),
    ExternConstant(ConstantId),
    Function(FunctionId),
    Extern(ExternId),
    Repr(ReprId),
    Slots(SlotsId),
}

/// Names of one kind, each with the place of its declaration.
struct Namespace<T>(BTreeMap<String, (T, Span)>);

impl<T> Default for Namespace<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T: Clone> Namespace<T> {
    fn define(&mut self, name: &Name, meaning: T, errors: &mut Vec<Diagnostic>) {
        match self.0.get(&name.text) {
            Some(&(_, first)) => errors.push(
                Diagnostic::new(name.span, format!("`{}` is defined twice", name.text))
                    .related(first, "first defined here")
                    .help("rename one of them"),
            ),
            None => drop(self.0.insert(name.text.clone(), (meaning, name.span))),
        }
    }

    fn get(&self, name: &str) -> Option<T> {
        self.0.get(name).map(|(meaning, _)| meaning.clone())
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }
}

#[derive(Default)]
struct Checker {
    definitions: Definitions,
    types: Namespace<Type>,
    globals: Namespace<Global>,
    assumptions: Namespace<AssumptionId>,
    errors: Vec<Diagnostic>,
}

fn built_in_types() -> impl Iterator<Item = (&'static str, Type)> {
    let others = [
        ("bool", Type::Bool),
        ("f64", Type::Float),
        ("Pc", Type::Pc),
        ("Site", Type::Site),
        ("Label", Type::Label),
    ];
    Int::ALL.into_iter().map(|int| (int.name, Type::Int(int))).chain(others)
}

impl Checker {
    fn report(&mut self, error: Diagnostic) {
        self.errors.push(error);
    }

    /// Resolves a type of any kind.
    fn any_type(&mut self, ty: &tree::Type) -> Type {
        let name = ty.name.text.as_str();
        let built_in = built_in_types().find(|(candidate, _)| *candidate == name).map(|(_, ty)| ty);
        match built_in.or_else(|| self.types.get(name)) {
            Some(Type::Unknown) => Type::Unknown,
            Some(base) => (0..ty.pointers).fold(base, |ty, _| ty.pointer()),
            None => {
                let error = Diagnostic::new(ty.name.span, format!("unknown type `{name}`"))
                    .help(format!("declare it, as in `type {name}: u32;` or `struct {name} {{ ... }}`"))
                    .suggest(
                        name,
                        self.types.names().chain(built_in_types().map(|(name, _)| -> &str { name })),
                    );
                self.report(error);
                Type::Unknown
            }
        }
    }

    /// Resolves the type of something that is held in a register.
    fn value_type(&mut self, ty: &tree::Type) -> Type {
        let error = match self.any_type(ty) {
            Type::Struct(_) => Diagnostic::new(ty.span, "a struct cannot be passed by value")
                .help(format!("use a pointer: `*{}`", ty.name.text)),
            Type::Label => Diagnostic::new(ty.span, "only an operand can be a `Label`")
                .help("use `goto` in the arm itself, or pass a `Pc`"),
            resolved => return resolved,
        };
        self.report(error);
        Type::Unknown
    }

    /// Reports names that appear twice in one list.
    fn distinct<'n>(&mut self, names: impl IntoIterator<Item = &'n Name>) {
        let mut seen = Namespace::default();
        names.into_iter().for_each(|name| seen.define(name, (), &mut self.errors));
    }

    /// Reports a name that generated code could not use as it stands.
    fn usable_in_rust(&mut self, name: &Name, spelling: &str) {
        if syn::parse_str::<syn::Ident>(spelling).is_err() {
            let error = Diagnostic::new(name.span, format!("`{spelling}` cannot be a name in Rust"));
            self.report(error.help("generated code uses this name; choose another"));
        }
    }
}
