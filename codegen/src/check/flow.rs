//! Follows every path through an arm, calls included: guards come before effects, outputs are
//! assigned before they are used, and control leaves as the stack effect says.

use super::*;

/// What has happened on some path to the current point.
#[derive(Clone)]
struct Path {
    effect: Option<Span>,
    moved_sp: Option<Span>,
    reentered: bool,
    /// For each output, whether every such path has assigned it.
    assigned: Vec<bool>,
}

fn join(a: Option<Path>, b: Option<Path>) -> Option<Path> {
    match (a, b) {
        (Some(a), Some(b)) => Some(Path {
            effect: a.effect.or(b.effect),
            moved_sp: a.moved_sp.or(b.moved_sp),
            reentered: a.reentered || b.reentered,
            assigned: a.assigned.iter().zip(b.assigned).map(|(a, b)| *a && b).collect(),
        }),
        (a, b) => a.or(b),
    }
}

struct Flow<'a> {
    definitions: &'a Definitions,
    instruction: &'a Instruction,
    arm: &'a Arm,
    /// The call in the arm through which the current function was reached.
    call: Option<Span>,
    exits: Exits,
    errors: Vec<Diagnostic>,
}

pub(super) fn check(
    definitions: &Definitions,
    instruction: &Instruction,
    arm: &Arm,
    errors: &mut Vec<Diagnostic>,
) -> Exits {
    let mut flow =
        Flow { definitions, instruction, arm, call: None, exits: Exits::default(), errors: Vec::new() };
    let assigned =
        (0..instruction.outputs.singles.len()).map(|output| instruction.source_of(output).is_some());
    let start = Path { effect: None, moved_sp: None, reentered: false, assigned: assigned.collect() };
    if let Some(end) = flow.follow(&arm.body.expr, start) {
        flow.exits.falls_through = true;
        flow.complete(&end, arm.span);
        if instruction.diverges {
            let error = Diagnostic::new(arm.span, "control can reach the next instruction")
                .related(instruction.effect_span, "the `!` says that it never does")
                .help("end every path with `goto`, `transfer` or `halt`");
            flow.errors.push(error);
        }
    }
    // One mistake tends to be seen again by everything after it.
    errors.extend(flow.errors.into_iter().take(1));
    flow.exits
}

/// Whether `expr` may raise, run guest code or leave the instruction.
pub(super) fn may_leave(definitions: &Definitions, expr: &Expr) -> bool {
    let mut leaves = may_call(definitions, expr);
    definitions.walk_through_calls(expr, &mut |expr| leaves |= expr.ty == Type::Never);
    leaves
}

/// Whether `expr` may call an extern that raises, reenters or transfers.
pub(super) fn may_call(definitions: &Definitions, expr: &Expr) -> bool {
    let mut calls = false;
    definitions.walk_through_calls(expr, &mut |expr| {
        calls |= matches!(expr.kind, ExprKind::Extern(function, _) if definitions[function].effects.saves_registers());
    });
    calls
}

impl Flow<'_> {
    /// Gives the path after `expr`, if control comes out of it.
    fn follow(&mut self, expr: &Expr, mut path: Path) -> Option<Path> {
        match &expr.kind {
            ExprKind::If(condition, then, otherwise) => {
                let path = self.follow(condition, path)?;
                return join(self.follow(then, path.clone()), self.follow(otherwise, path));
            }
            ExprKind::While(condition, body) => {
                if self.definitions.traits(expr).moves_registers {
                    let error = Diagnostic::new(expr.span, "a loop cannot assign `fp` or `sp`");
                    self.errors
                        .push(error.help("work on a `let mut` variable, and assign the register afterwards"));
                }
                // A second round sees the effects of the first.
                for _ in 0..2 {
                    let entered = self.follow(condition, path)?;
                    path = join(self.follow(body, entered.clone()), Some(entered))?;
                }
                return Some(path);
            }
            _ => {}
        }
        for child in expr.children() {
            path = self.follow(child, path)?;
        }
        let here = self.call.unwrap_or(expr.span);
        match &expr.kind {
            ExprKind::Call(function, _) => {
                let outer = self.call.replace(here);
                let after = self.follow(&self.definitions[*function].body.expr, path);
                self.call = outer;
                return after;
            }
            ExprKind::Guard(_) | ExprKind::Checked(..) | ExprKind::Unbox(..) => self.guard(expr.span, &path),
            ExprKind::Read(Place::Output(index)) if !path.assigned[*index] => {
                let name = &self.instruction.outputs.singles[*index];
                let error =
                    Diagnostic::new(expr.span, format!("the output `{name}` is read before it is assigned"));
                self.errors.push(error.help("inputs are the names before the `--`"));
            }
            ExprKind::Assign(Place::Local(_), _) => {}
            ExprKind::Assign(Place::Output(index), _) => path.assigned[*index] = true,
            ExprKind::Assign(place, _) => {
                path.effect.get_or_insert(here);
                path.moved_sp = path.moved_sp.or(matches!(place, Place::Sp).then_some(here));
            }
            ExprKind::Extern(function, _) => {
                let effects = self.definitions[*function].effects;
                path.effect = path.effect.or((!effects.is_pure()).then_some(here));
                path.reentered |= effects.reenters;
                return (!effects.transfers).then_some(path);
            }
            ExprKind::Goto(_) => {
                self.exits.branches = true;
                self.complete(&path, expr.span);
                return None;
            }
            ExprKind::Transfer(_) | ExprKind::Halt => return None,
            _ => {}
        }
        Some(path)
    }

    fn guard(&mut self, span: Span, path: &Path) {
        self.exits.fails = true;
        let here = self.call.unwrap_or(span);
        let error = if self.arm.name == "else" {
            Diagnostic::new(here, "this can fail, and no arm is left to take over")
                .help("put it in a named arm, and handle the remaining cases in `else`")
        } else if let Some(effect) = path.effect {
            Diagnostic::new(here, "a guard after an effect")
                .related(effect, "the effect")
                .help("when a guard fails the instruction starts again, so move every guard before the first effect")
        } else {
            return;
        };
        self.errors.push(if here == span { error } else { error.related(span, "the guard") });
    }

    /// Checks a path on which the stack effect is applied.
    fn complete(&mut self, path: &Path, span: Span) {
        self.exits.reenters |= path.reentered;
        let instruction = self.instruction;
        if let Some(missing) = path.assigned.iter().position(|assigned| !assigned) {
            let name = &instruction.outputs.singles[missing];
            let error = Diagnostic::new(span, format!("the output `{name}` is not assigned on every path"))
                .related(instruction.effect_span, "the stack effect promises it")
                .help(format!("write `{name} = ...`, or remove it from the stack effect"));
            self.errors.push(error);
        }
        if let Some(moved) = path.moved_sp.filter(|_| instruction.uses_stack()) {
            let error =
                Diagnostic::new(moved, "`sp` is assigned on a path where the stack effect also moves it")
                    .related(instruction.effect_span, "the stack effect")
                    .help("follow the assignment with `transfer`");
            self.errors.push(error);
        }
    }
}
