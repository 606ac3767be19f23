//! Checks peephole rules, and turns their expressions into functions of the matched operands.

use super::scope::{Binding, Scope};
use super::*;
use crate::syntax::tree::{Destination, ItemKind, Mention, RuleOperand};

/// A rule becomes one matcher for each combination of its alternatives.
const MAX_COMBINATIONS: usize = 256;

/// The parameters of a rule's functions, with the variables that name them.
type Parameters<'t> = Vec<(Option<&'t Name>, Type)>;

impl Checker {
    pub(super) fn rules(&mut self, items: &[Item]) {
        // Heights are worked out by evaluation, which needs sound instructions.
        let sound = self.errors.is_empty();
        let mut names = Namespace::default();
        for item in items {
            let ItemKind::Rule(tree) = &item.kind else { continue };
            names.define(&item.name, (), &mut self.errors);
            let count =
                tree.pattern.iter().fold(1usize, |count, choices| count.saturating_mul(choices.len()));
            if count > MAX_COMBINATIONS {
                let error =
                    Diagnostic::new(item.name.span, format!("more than {MAX_COMBINATIONS} combinations"));
                self.report(error.help("split the rule, or use fewer `|`"));
                continue;
            }
            if let Some(extra) = tree.replacement.get(tree.pattern.len()) {
                let error = Diagnostic::new(extra.name.span, "the replacement is longer than the pattern");
                self.report(error.help("rules are applied again and again, so none may make code grow"));
            }
            for mut combination in 0..count {
                let pattern = tree.pattern.iter().map(|choices| {
                    let rest = combination / choices.len();
                    &choices[std::mem::replace(&mut combination, rest) % choices.len()]
                });
                let errors = self.errors.len();
                if let Some(rule) =
                    self.rule(item, tree, pattern.collect()).filter(|_| sound && self.errors.len() == errors)
                {
                    self.errors.extend(heights::check(&self.definitions, &rule, item.name.span));
                    self.definitions.rules.push(rule);
                }
            }
        }
    }

    fn rule<'t>(
        &mut self,
        item: &Item,
        tree: &'t tree::Rule,
        mut mentions: Vec<&'t Mention>,
    ) -> Option<Rule> {
        let (mut matched, mut operands, mut parameters) = (Vec::new(), Vec::new(), Parameters::new());
        while let Some(&mention) = mentions.get(matched.len()) {
            let opcode = self.mentioned(mention, true)?;
            let instruction = &self.definitions[opcode];
            let calls = instruction.arms.iter().any(|arm| flow::may_call(&self.definitions, &arm.body.expr));
            if matched.len() >= tree.pattern.len() && calls {
                let error = Diagnostic::new(
                    mention.name.span,
                    "a destination cannot be an instruction that raises or calls",
                );
                self.report(error.help("a copy of it would run under other handlers, on another line"));
            }
            for (number, operand) in self.definitions[opcode].operands.clone().into_iter().enumerate() {
                let written = mention.operands.as_ref().map(|operands| &operands[number]);
                let (name, requirement) = match written {
                    Some(written) => self.requirement(written, &operand.ty, &parameters, &mut mentions),
                    None => (None, Requirement::Any),
                };
                operands.push(requirement);
                parameters.push((name, operand.ty));
            }
            matched.push(opcode);
        }
        let condition =
            tree.condition.as_ref().map(|condition| self.rule_function(condition, Type::Bool, &parameters));
        let mut replacement = Vec::new();
        for mention in &tree.replacement {
            let opcode = self.mentioned(mention, false)?;
            let types: Vec<_> =
                self.definitions[opcode].operands.iter().map(|operand| operand.ty.clone()).collect();
            let values = mention.operands.iter().flatten().zip(types).map(|(operand, ty)| {
                if operand.destination.is_some() {
                    self.report(Diagnostic::new(
                        operand.value.span,
                        "only a pattern can say where a label leads",
                    ));
                }
                self.rule_function(&operand.value, ty, &parameters)
            });
            replacement.push((opcode, values.collect()));
        }
        let (name, docs, length) = (item.name.text.clone(), item.docs.clone(), tree.pattern.len());
        Some(Rule { name, docs, length, matched, operands, condition, replacement })
    }

    /// In a pattern, the operands may be left out.
    fn mentioned(&mut self, mention: &Mention, in_pattern: bool) -> Option<Opcode> {
        let (name, span) = (mention.name.text.as_str(), mention.name.span);
        let Some(opcode) = self.definitions.opcode(name) else {
            let known = self.definitions.instructions.iter().map(|instruction| instruction.name.as_str());
            self.report(Diagnostic::new(span, format!("unknown instruction `{name}`")).suggest(name, known));
            return None;
        };
        let expected: Vec<_> =
            self.definitions[opcode].operands.iter().map(|operand| operand.name.as_str()).collect();
        if mention
            .operands
            .as_ref()
            .map_or(in_pattern || expected.is_empty(), |given| given.len() == expected.len())
        {
            return Some(opcode);
        }
        let error = Diagnostic::new(span, format!("`{name}` has another number of operands"));
        self.report(error.help(format!("it reads `{name}({})`", expected.join(", "))));
        None
    }

    /// Gives the variable that an operand of a pattern introduces, and what it requires.
    fn requirement<'t>(
        &mut self,
        written: &'t RuleOperand,
        ty: &Type,
        parameters: &Parameters,
        mentions: &mut Vec<&'t Mention>,
    ) -> (Option<&'t Name>, Requirement) {
        let is_taken = |name: &str| {
            matches!(name, "true" | "false" | "null")
                || parameters.iter().any(|(other, _)| other.is_some_and(|other| other.text == name))
                || matches!(self.globals.get(name), Some(Global::Constant(_) | Global::ExternConstant(_)))
        };
        let variable = match &written.value.kind {
            tree::ExprKind::Name(name) if !is_taken(&name.text) => Some(name),
            _ => None,
        };
        let requirement = match (&written.destination, variable) {
            (None, Some(_)) => Requirement::Any,
            (None, None) => Requirement::Equals(self.rule_function(&written.value, ty.clone(), parameters)),
            (Some(Destination::Next), Some(_)) if *ty == Type::Label => Requirement::LeadsToNext,
            (Some(Destination::Instruction(mention)), Some(_)) if *ty == Type::Label => {
                mentions.push(mention);
                Requirement::LeadsTo(mentions.len() - 1)
            }
            (Some(_), _) => {
                let error = Diagnostic::new(written.value.span, "`->` says where a label operand leads");
                self.report(error.help("write `_` or a new variable before it, in the place of a `Label`"));
                Requirement::Any
            }
        };
        (variable.filter(|name| name.text != "_"), requirement)
    }

    fn rule_function(&mut self, expr: &tree::Expr, ty: Type, parameters: &Parameters) -> FunctionId {
        let mut scope = Scope::new(self, None);
        scope.bind("pool", Binding::Pool, Type::Unknown);
        for (name, ty) in parameters {
            match name {
                Some(name) => scope.local(name, ty.clone(), false),
                None => scope.temporary(),
            };
        }
        let expr = scope.expect(expr, &ty);
        let body = scope.finish(expr);
        let definitions = &self.definitions;
        let mut runs = definitions.traits(&body.expr).guards || body.expr.ty == Type::Never;
        body.expr.walk(&mut |expr| {
            runs |= match &expr.kind {
                ExprKind::Extern(function, _) => !definitions[*function].takes_pool,
                ExprKind::Call(function, _) => definitions[*function].traits != Traits::default(),
                ExprKind::Read(place) | ExprKind::Assign(place, _) => !matches!(place, Place::Local(_)),
                ExprKind::Box(..) | ExprKind::Context(_) | ExprKind::Transfer(_) | ExprKind::Halt => true,
                _ => false,
            };
        });
        if runs {
            let error = Diagnostic::new(body.expr.span, "this needs a running machine");
            self.report(error.help("a rule computes from operands, constants, and externs that take `pool`"));
        }
        let parameters = parameters.iter().map(|(_, ty)| ty.clone()).collect();
        // Its calls of the pool must be made, whatever was asked before.
        let traits = Traits { unstable: true, ..Traits::default() };
        self.definitions.functions.push(Function { name: "peephole".into(), parameters, body, traits });
        FunctionId(self.definitions.functions.len() - 1)
    }
}
