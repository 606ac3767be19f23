//! Checks instructions: operands, stack effects, caches and arms.

use super::scope::{Binding, Scope};
use super::statements::unit;
use super::*;
use crate::syntax::tree::ItemKind;

impl Checker {
    pub(super) fn instructions(&mut self, items: &[Item]) {
        let mut variants = Namespace::default();
        for item in items {
            if let ItemKind::Instruction(tree) = &item.kind {
                let variant = Name { text: variant_name(&item.name.text), span: item.name.span };
                self.usable_in_rust(&item.name, &variant.text);
                variants.define(&variant, (), &mut self.errors);
                let instruction = self.instruction(item, tree);
                self.definitions.instructions.push(instruction);
            }
        }
        if let (Some(first), true) = (items.first(), self.definitions.instructions.is_empty()) {
            let error = Diagnostic::new(first.name.span, "the definitions declare no instruction");
            self.report(error.help("start with `insn stop (-- !) = { halt }`"));
        }
    }

    fn instruction(&mut self, item: &Item, tree: &tree::Instruction) -> Instruction {
        let operand_names = || tree.operands.iter().map(|operand| &operand.name);
        self.distinct(operand_names().chain(tree.inputs.iter().map(|input| &input.name)));
        let mut instruction = Instruction {
            name: item.name.text.clone(),
            docs: item.docs.clone(),
            operands: tree.operands.iter().map(|operand| self.operand(operand)).collect(),
            inputs: StackItems::default(),
            outputs: StackItems::default(),
            diverges: tree.diverges,
            effect_span: tree.effect_span,
            cache: None,
            arms: Vec::new(),
        };
        lay_out(&mut instruction.operands);
        let stack_names: Vec<_> =
            tree.inputs.iter().chain(&tree.outputs).map(|item| item.name.text.as_str()).collect();
        instruction.inputs = self.stack_items(&instruction, &tree.inputs, &stack_names);
        instruction.outputs = self.stack_items(&instruction, &tree.outputs, &stack_names);
        self.outputs(&instruction, tree);
        instruction.cache = tree.cache.as_ref().and_then(|(ty, refill)| self.cache(&instruction, ty, refill));

        self.distinct(tree.arms.iter().map(|arm| &arm.name));
        for (position, arm) in tree.arms.iter().enumerate() {
            let errors = self.errors.len();
            let mut checked = self.arm(&instruction, arm, &stack_names);
            // The paths through an arm with a mistake in it are not worth reporting on.
            if self.errors.len() == errors {
                checked.exits = flow::check(&self.definitions, &instruction, &checked, &mut self.errors);
                self.reachable(&instruction, &checked, &tree.arms[..position]);
            } else {
                checked.assumptions.push(AssumptionId(usize::MAX));
            }
            instruction.arms.push(checked);
        }
        if !tree.arms.iter().any(|arm| arm.name.text == "else") {
            let error = Diagnostic::new(item.name.span, format!("`{}` has no `else` arm", instruction.name));
            self.report(error.help("end it with `else { ... }`, which runs when no other arm applies"));
        }
        assign_roles(&mut instruction);
        instruction
    }

    fn operand(&mut self, operand: &tree::Parameter) -> Operand {
        self.usable_in_rust(&operand.name, &operand.name.text);
        let ty = match self.any_type(&operand.ty) {
            Type::Struct(_) => self.value_type(&operand.ty),
            Type::Pc | Type::Site => {
                let error =
                    Diagnostic::new(operand.ty.span, "an operand cannot be an address in loaded code");
                self.report(error.help("use a `Label`, or keep the address in a cache"));
                Type::Unknown
            }
            ty => ty,
        };
        let role = if ty == Type::Label { Role::Label } else { Role::Other };
        Operand {
            name: operand.name.text.clone(),
            scalar: ty.scalar().unwrap_or(Scalar::Bool),
            ty,
            offset: 0,
            role,
        }
    }

    fn stack_items(
        &mut self,
        instruction: &Instruction,
        items: &[tree::StackItem],
        hidden: &[&str],
    ) -> StackItems {
        const RULE: &str = "a count is computed from operands and constants alone";
        let mut side = StackItems::default();
        for item in items {
            let Some(count) = &item.count else {
                side.singles.push(item.name.text.clone());
                continue;
            };
            if side.group.is_some() {
                let error = Diagnostic::new(item.name.span, "a second variadic group on one side");
                self.report(error.help("merge them into one, as in `items[a + b]`"));
            }
            let mut scope = operand_scope(self, instruction, Some((hidden, RULE)));
            let count = scope.integer_as(count, Int::ISIZE);
            let count = scope.finish(count);
            if self.definitions.traits(&count.expr) != Traits::default() {
                self.report(
                    Diagnostic::new(count.expr.span, "this count is not known when assembling").help(RULE),
                );
            }
            side.group = Some(Group { name: item.name.text.clone(), position: side.singles.len(), count });
        }
        side
    }

    /// An output may repeat the name of an input of its own kind, and no other name.
    fn outputs(&mut self, instruction: &Instruction, tree: &tree::Instruction) {
        let repeats = |output: &&tree::StackItem| {
            tree.inputs.iter().any(|input| {
                input.name.text == output.name.text && input.count.is_some() == output.count.is_some()
            })
        };
        let fresh = tree.outputs.iter().filter(|output| !repeats(output)).map(|output| &output.name);
        let operands = tree.operands.iter().map(|operand| &operand.name);
        self.distinct(operands.chain(tree.inputs.iter().map(|input| &input.name)).chain(fresh));
        if let (true, Some(before), Some(after)) =
            (instruction.keeps_group(), &instruction.inputs.group, &instruction.outputs.group)
            && (before.position != after.position || !same_expression(&before.count.expr, &after.count.expr))
        {
            let error = Diagnostic::new(
                tree.effect_span,
                format!("`{}` would have to move or change size", before.name),
            );
            self.report(
                error.help(
                    "a group that stays has the same count, and as many values beneath it, on both sides",
                ),
            );
        }
    }

    fn cache(&mut self, instruction: &Instruction, ty: &tree::Type, refill: &tree::Expr) -> Option<Cache> {
        let id = match self.any_type(ty) {
            Type::Struct(id) => id,
            other => {
                if other != Type::Unknown {
                    let error = Diagnostic::new(ty.span, "a cache must be a struct");
                    self.report(error.help("declare one with `struct`, even for a single field"));
                }
                return None;
            }
        };
        let mut scope = operand_scope(self, instruction, None);
        bind_inputs(&mut scope, instruction);
        scope.bind("cache", Binding::Context(Context::Cache), Type::Struct(id).pointer());
        scope.bind("site", Binding::Context(Context::Site), Type::Site);
        let call = scope.expect(refill, &Type::Unit);
        let refill = scope.finish(call);
        let traits = self.definitions.traits(&refill.expr);
        if traits.guards || traits.moves_registers || flow::may_leave(&self.definitions, &refill.expr) {
            let error = Diagnostic::new(refill.expr.span, "a refill must come straight back");
            self.report(
                error.help("it cannot fail, raise, transfer or run guest code; leave that to the `else` arm"),
            );
        }
        Some(Cache { ty: id, refill })
    }

    fn arm(&mut self, instruction: &Instruction, arm: &tree::Arm, stack_names: &[&str]) -> Arm {
        let name = arm.name.text.as_str();
        if name == "any" {
            let error = Diagnostic::new(arm.name.span, "an arm cannot be called `any`");
            self.report(error.help("patterns and profiles use that name for the general handler"));
        }
        if name == "else" && (!arm.assumptions.is_empty() || arm.condition.is_some()) {
            let error = Diagnostic::new(arm.name.span, "the `else` arm always applies");
            self.report(error.help("give this arm a name, and add an `else` after it"));
        }
        let assumptions = arm.assumptions.iter().filter_map(|name| self.assumption_named(name)).collect();
        let condition =
            arm.condition.as_ref().map(|condition| self.condition(instruction, condition, stack_names));
        let cached =
            condition.as_ref().is_some_and(|condition| self.definitions.traits(&condition.expr).cache);

        let mut scope = operand_scope(self, instruction, None);
        bind_inputs(&mut scope, instruction);
        bind_outputs(&mut scope, instruction);
        let (typed_inputs, mut statements): (Vec<_>, Vec<_>) =
            arm.typed_inputs.iter().filter_map(|input| typed_input(&mut scope, instruction, input)).unzip();
        statements.push(scope.expect(&arm.body, &Type::Unit));
        let body = scope.finish(unit(ExprKind::Block(statements), arm.body.span));
        let (name, docs, span) = (name.to_owned(), arm.docs.clone(), arm.name.span);
        Arm { name, docs, span, typed_inputs, assumptions, condition, cached, body, exits: Exits::default() }
    }

    fn assumption_named(&mut self, name: &Name) -> Option<AssumptionId> {
        let found = self.assumptions.get(&name.text);
        if found.is_none() {
            let error = Diagnostic::new(name.span, format!("unknown assumption `{}`", name.text))
                .help(format!("declare it: `assumption {};`", name.text))
                .suggest(&name.text, self.assumptions.names());
            self.report(error);
        }
        found
    }

    fn condition(&mut self, instruction: &Instruction, condition: &tree::Expr, hidden: &[&str]) -> Body {
        const RULE: &str =
            "an arm's `if` is tested once, and reads only operands and the cache; use `guard` in the body";
        let mut scope = operand_scope(self, instruction, Some((hidden, RULE)));
        let condition = scope.expect(condition, &Type::Bool);
        let condition = scope.finish(condition);
        let traits = self.definitions.traits(&condition.expr);
        if traits
            != (Traits { cache: traits.cache, memory: traits.cache && traits.memory, ..Traits::default() })
        {
            self.report(
                Diagnostic::new(condition.expr.span, "this can change while the site stays the same")
                    .help(RULE),
            );
        }
        condition
    }

    /// Reports an arm that an earlier one always takes the place of.
    fn reachable(&mut self, instruction: &Instruction, arm: &Arm, earlier: &[tree::Arm]) {
        let shadows = |first: &Arm| {
            let guards_in_body =
                first.body.expr.children().last().is_some_and(|body| self.definitions.traits(body).guards);
            first.condition.is_none()
                && !guards_in_body
                && first.assumptions.iter().all(|assumption| arm.assumptions.contains(assumption))
                && first.typed_inputs.iter().all(|input| arm.typed_inputs.contains(input))
        };
        if let Some(position) = instruction.arms.iter().position(shadows) {
            let error = Diagnostic::new(arm.span, format!("the arm `{}` is never selected", arm.name))
                .related(earlier[position].name.span, "this arm applies whenever it does")
                .help("arms are tried in order: put the more specific one first, and `else` last");
            self.report(error);
        }
    }
}

fn same_expression(a: &Expr, b: &Expr) -> bool {
    use ExprKind as E;
    let same_node = match (&a.kind, &b.kind) {
        (E::Literal(x), E::Literal(y)) => x == y,
        (E::Operand(x), E::Operand(y)) => x == y,
        (E::Constant(x), E::Constant(y)) => x == y,
        (E::Unary(x, _), E::Unary(y, _)) => x == y,
        (E::Binary(x, ..), E::Binary(y, ..)) => x == y,
        (E::Call(x, _), E::Call(y, _)) => x == y,
        _ => false,
    };
    same_node && a.children().into_iter().zip(b.children()).all(|(a, b)| same_expression(a, b))
}

fn operand_scope<'c>(
    checker: &'c mut Checker,
    instruction: &Instruction,
    hidden: Option<(&'c [&'c str], &'static str)>,
) -> Scope<'c> {
    let mut scope = Scope::new(checker, hidden);
    if let Some(cache) = &instruction.cache {
        scope.bind("cache", Binding::Context(Context::Cache), Type::Struct(cache.ty).pointer());
    }
    for (index, operand) in instruction.operands.iter().enumerate() {
        scope.bind(&operand.name, Binding::Operand(index), operand.ty.clone());
    }
    scope
}

fn bind_inputs(scope: &mut Scope, instruction: &Instruction) {
    let value = scope.definitions().machine.value.clone();
    for (index, name) in instruction.inputs.singles.iter().enumerate() {
        scope.bind(name, Binding::Input(index), value.clone());
    }
    if let Some(group) = &instruction.inputs.group {
        scope.bind(&group.name, Binding::Group(Side::Inputs), value.pointer());
    }
}

fn bind_outputs(scope: &mut Scope, instruction: &Instruction) {
    let value = scope.definitions().machine.value.clone();
    for (index, name) in instruction.outputs.singles.iter().enumerate() {
        scope.bind(name, Binding::Output(index), value.clone());
    }
    if let Some(group) = instruction.outputs.group.as_ref().filter(|_| !instruction.keeps_group()) {
        scope.bind(&group.name, Binding::Group(Side::Outputs), value.pointer());
    }
}

/// Turns `name: Repr` into `let name = Repr(name)?`.
fn typed_input(
    scope: &mut Scope,
    instruction: &Instruction,
    input: &tree::Parameter,
) -> Option<((usize, ReprId), Expr)> {
    let (name, span) = (input.name.text.as_str(), input.name.span.to(input.ty.span));
    let singles = &instruction.inputs.singles;
    let error = match (
        singles.iter().position(|single| single == name),
        scope.checker.globals.get(&input.ty.name.text),
    ) {
        (Some(index), Some(Global::Repr(repr))) if input.ty.pointers == 0 => {
            let (value, ty) =
                (scope.definitions().machine.value.clone(), scope.definitions()[repr].payload.clone());
            let local = scope.temporary();
            scope.bind(name, Binding::Payload(local), ty.clone());
            let boxed = Expr { kind: ExprKind::Input(index), ty: value, span };
            let payload = Expr { kind: ExprKind::Unbox(repr, boxed.into()), ty, span };
            return Some(((index, repr), unit(ExprKind::Assign(Place::Local(local), payload.into()), span)));
        }
        (Some(_), _) => Diagnostic::new(input.ty.span, format!("`{}` is not a repr", input.ty.name.text))
            .help("the type of an input is the name of a `repr`")
            .suggest(&input.ty.name.text, scope.definitions().reprs.iter().map(|repr| repr.name.as_str())),
        (None, _) => Diagnostic::new(input.name.span, format!("`{name}` is not a single input"))
            .related(instruction.effect_span, "the stack effect")
            .help("an arm gives types to inputs that the stack effect names"),
    };
    scope.checker.report(error);
    let local = scope.temporary();
    scope.bind(name, Binding::Payload(local), Type::Unknown);
    None
}

fn assign_roles(instruction: &mut Instruction) {
    let operands = &mut instruction.operands;
    for group in instruction.inputs.group.iter().chain(&instruction.outputs.group) {
        group.count.expr.walk(&mut |expr| {
            if let ExprKind::Operand(index) = expr.kind {
                operands[index].role = Role::Count;
            }
        });
    }
    for arm in &instruction.arms {
        arm.body.expr.walk(&mut |expr| {
            if let ExprKind::Read(Place::Slot(slots, index)) | ExprKind::Assign(Place::Slot(slots, index), _) = &expr.kind
                && let ExprKind::Operand(index) = index.kind
            {
                operands[index].role = Role::Slot(*slots);
            }
        });
    }
}
