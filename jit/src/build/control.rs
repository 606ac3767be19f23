//! Control flow inside an instruction: guards, `if` and `for`.

use supergen_codegen::ir::{Binary, Expr, ExprKind, Int, Place, Scalar, Unary};

use super::Builder;
use super::state::{Flow, Region};
use crate::ssa::{Node, Op, Terminator, Value};

/// A loop with a constant count is unrolled up to this many times.
const UNROLLED: usize = 300;

impl Builder<'_> {
    pub(super) fn checked(
        &mut self,
        flow: &mut Flow,
        operator: Binary,
        int: Int,
        operands: [Value; 2],
    ) -> Option<Value> {
        let scalar = Scalar::Int(int);
        if let [Some(a), Some(b)] = operands.map(|operand| self.graph.as_constant(operand)) {
            let overflows = self.graph.constant(Scalar::Bool, operator.overflows(int, a, b).into());
            self.guard(flow, overflows, false)?;
            return Some(self.graph.binary(flow.block, operator, scalar, operands[0], operands[1]));
        }
        Some(self.sums.get(&self.graph, flow.block, &(operator, operands)).unwrap_or_else(|| {
            let (result, overflow) = (self.graph.defined(scalar), self.failure(false));
            self.graph[flow.block].ops.push(Op::Checked { result, operator, int, operands, overflow });
            self.sums.insert(flow.block, (operator, operands), result);
            result
        }))
    }

    pub(super) fn require(&mut self, flow: &mut Flow, condition: &Expr) -> Option<Value> {
        match (&condition.kind, condition.as_conjunction()) {
            (_, Some((first, second))) => self.require(flow, first).and_then(|_| self.require(flow, second)),
            (ExprKind::Expect(_, inner), _) => self.require(flow, inner),
            (ExprKind::Call(function, arguments), _) if self.definitions[*function].traits.memory => {
                // Through the call, so that each of its conditions becomes a guard of its own.
                let arguments = arguments
                    .iter()
                    .map(|argument| self.evaluate(flow, argument))
                    .collect::<Option<Vec<_>>>()?;
                self.within(flow, &self.definitions[*function].body, &arguments, Self::require)
            }
            (ExprKind::Block(all), _) if !all.is_empty() => {
                all[..all.len() - 1]
                    .iter()
                    .try_for_each(|statement| self.evaluate(flow, statement).map(drop))?;
                self.require(flow, &all[all.len() - 1])
            }
            _ => {
                let truth = self.evaluate(flow, condition)?;
                let is_request = self.definitions.traits(condition).unstable;
                self.guard_as(flow, truth, true, is_request).map(|()| self.unit())
            }
        }
    }

    /// Fails the arm unless `condition` is `expected`.
    pub(super) fn guard(&mut self, flow: &mut Flow, condition: Value, expected: bool) -> Option<()> {
        self.guard_as(flow, condition, expected, false)
    }

    /// A guard is a request if it reads something that another thread may set.
    fn guard_as(
        &mut self,
        flow: &mut Flow,
        condition: Value,
        expected: bool,
        is_request: bool,
    ) -> Option<()> {
        if let Node::Unary(Unary::Not, _, inner) = self.graph.node(condition) {
            return self.guard_as(flow, inner, !expected, is_request);
        }
        match self.graph.truth(flow.block, condition) {
            Some(truth) if truth == expected => {}
            Some(_) => {
                self.graph[flow.block].terminator = Terminator::Jump(self.failure(false), Vec::new());
                return None;
            }
            None => {
                let failure = self.failure(is_request);
                self.graph[flow.block].ops.push(Op::Guard { condition, expected, failure });
                self.graph.settle(flow.block, condition, expected);
            }
        }
        Some(())
    }

    /// Splits `flow` into those in which `condition` is true and those in which it is false.
    fn split(&mut self, mut flow: Flow, condition: &Expr, likely: Option<bool>) -> [Vec<Flow>; 2] {
        if let ExprKind::Expect(likely, inner) = &condition.kind {
            return self.split(flow, inner, Some(*likely));
        }
        if let Some((first, second)) = condition.as_conjunction() {
            let [passed, mut failed] = self.split(flow, first, likely.filter(|&likely| likely));
            let [passed, more] =
                self.join(passed, None).map(|flow| self.split(flow, second, likely)).unwrap_or_default();
            failed.extend(more);
            return [passed, failed];
        }
        match self.evaluate(&mut flow, condition) {
            Some(truth) => self.branch(flow, truth, likely).map(Vec::from_iter),
            None => Default::default(),
        }
    }

    /// The flow in which `condition` is true and the one in which it is false, where they can be.
    pub(super) fn branch(&mut self, flow: Flow, condition: Value, likely: Option<bool>) -> [Option<Flow>; 2] {
        if let Node::Unary(Unary::Not, _, inner) = self.graph.node(condition) {
            let [yes, no] = self.branch(flow, inner, likely.map(|likely| !likely));
            return [no, yes];
        }
        match self.graph.truth(flow.block, condition) {
            Some(true) => [Some(flow), None],
            Some(false) => [None, Some(flow)],
            None => {
                let [yes, no] = [true, false].map(|truth| {
                    let block =
                        self.graph.block(flow.block, self.graph[flow.block].cold || likely == Some(!truth));
                    self.graph.settle(block, condition, truth);
                    block
                });
                self.graph[flow.block].terminator = Terminator::Branch(condition, yes, no);
                [Some(Flow { block: yes, ..flow.clone() }), Some(Flow { block: no, ..flow })]
            }
        }
    }

    pub(super) fn choose(&mut self, flow: &mut Flow, condition: &Expr, choices: [&Expr; 2]) -> Option<Value> {
        if choices.into_iter().all(|choice| choice.ty.scalar().is_some() && is_constant(choice)) {
            let (truth, yes, no) = (
                self.evaluate(flow, condition)?,
                self.evaluate(flow, choices[0])?,
                self.evaluate(flow, choices[1])?,
            );
            return Some(self.graph.select(flow.block, truth, yes, no));
        }
        let mut finished = Vec::new();
        for (flows, choice) in self.split(flow.take(), condition, None).into_iter().zip(choices) {
            if let Some(mut flow) = self.join(flows, None)
                && let Some(value) = self.evaluate(&mut flow, choice)
            {
                flow.temporaries.push(Some(value));
                finished.push(flow);
            }
        }
        *flow = self.join(finished, None)?;
        flow.temporaries.pop()?
    }

    pub(super) fn repeat(&mut self, flow: &mut Flow, condition: &Expr, body: &Expr) -> Option<Value> {
        for _ in 0..UNROLLED {
            let truth = self.evaluate(flow, condition)?;
            match self.graph.as_constant(truth) {
                Some(0) => return Some(self.unit()),
                Some(_) => self.evaluate(flow, body)?,
                None => break,
            };
        }
        // The body may use the stack only through memory, and may change only its own counters.
        self.flush(flow, |_| true);
        let mut counters = Vec::new();
        body.walk(&mut |part| {
            if let ExprKind::Assign(Place::Local(index), _) = part.kind {
                counters
                    .extend(flow.temporaries[self.locals + index].map(|start| (self.locals + index, start)));
            }
        });
        let header = self.graph.block(flow.block, self.graph[flow.block].cold);
        self.graph[flow.block].terminator =
            Terminator::Jump(header, counters.iter().map(|&(_, start)| start).collect());
        flow.block = header;
        self.change(flow, Region::Everything);
        for &(index, start) in &counters {
            flow.temporaries[index] = Some(self.graph.parameter(header, self.graph.scalar(start)));
        }
        let truth = self.evaluate(flow, condition)?;
        let [inside, after] = self.branch(flow.take(), truth, None);
        *flow = after?;
        if let Some(mut inside) = inside
            && self.evaluate(&mut inside, body).is_some()
        {
            self.escaped |= inside.cells.0.iter().any(|(_, cell)| cell.dirty);
            flow.cells.retain(|at, _| inside.cells.get(at).is_some());
            let arguments = counters.iter().filter_map(|&(index, _)| inside.temporaries[index]).collect();
            self.graph[inside.block].terminator = Terminator::Jump(header, arguments);
        }
        Some(self.unit())
    }
}

fn is_constant(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Literal(_) | ExprKind::Constant(_) | ExprKind::Block(_))
        && expr.children().into_iter().all(is_constant)
}
