//! `rescue` and `ensure`. Entering a protected region costs no instruction.

use ruby_prism::{BeginNode, EnsureNode, Node, RescueModifierNode, RescueNode};
use superrb_bytecode::{ENSURE, Insn, RESCUE, Throw};

use crate::code::{Slot, Target};
use crate::compiler::{Compiler, Want};
use crate::jumps::Exit;

/// An `ensure` clause is compiled once for each way out, so one within another multiplies the code.
const MAX_ENSURE_NESTING: usize = 12;

impl Compiler<'_> {
    pub fn begin(&mut self, node: &BeginNode, want: Want) {
        let Some(clause) = node.ensure_clause() else { return self.begin_without_ensure(node, want) };
        let done = self.code.target();
        let (handler, stubs) =
            self.protect(ENSURE, None, |this| this.begin_without_ensure(node, want.deferred()));
        self.ensure_clause(&clause);
        if want == Want::Return {
            self.deliver(want);
        }
        self.code.jump(done);
        self.place_stubs(stubs, |this| this.ensure_clause(&clause));
        self.handle(handler, None, |this, _| this.ensure_clause(&clause));
        self.code.bind(done);
    }

    fn ensure_clause(&mut self, clause: &EnsureNode) {
        if self.ensure_nesting == MAX_ENSURE_NESTING {
            return self.refuse(format_args!(
                "more than {MAX_ENSURE_NESTING} ensure clauses lie within one another"
            ));
        }
        self.ensure_nesting += 1;
        self.statements(clause.statements(), Want::Effect);
        self.ensure_nesting -= 1;
    }

    fn begin_without_ensure(&mut self, node: &BeginNode, want: Want) {
        let body = node.statements().map(|body| body.as_node());
        let Some(first) = node.rescue_clause() else { return self.optional(body, want) };
        self.rescue(body, node.else_clause().map(|clause| clause.as_node()), want, |this, error, finish| {
            for clause in std::iter::successors(Some(first), RescueNode::subsequent) {
                this.at(&clause.location());
                let next = this.match_error(clause.exceptions().iter().collect(), error);
                clause.reference().inspect(|target| this.assign_target(target, |this| this.code.copy(error)));
                this.statements(clause.statements(), want.deferred());
                this.exit(finish);
                this.code.bind(next);
            }
        });
    }

    pub fn rescue_modifier(&mut self, node: &RescueModifierNode, want: Want) {
        self.rescue(Some(node.expression()), None, want, |this, error, finish| {
            let next = this.match_error(Vec::new(), error);
            this.expression(&node.rescue_expression(), want.deferred());
            this.exit(finish);
            this.code.bind(next);
        });
    }

    /// Compiles `body`, then `afterwards` if nothing was raised. `clauses` gets the error, and either
    /// takes the exit that it is given or falls through to pass the error on.
    fn rescue(
        &mut self,
        body: Option<Node>,
        afterwards: Option<Node>,
        want: Want,
        clauses: impl FnOnce(&mut Self, Slot, Exit),
    ) {
        let (start, done) = (self.code.head_here(), self.code.target());
        let retry = self.exit_to(start, false);
        let finish = if want == Want::Return { Exit::Leave } else { self.exit_to(done, want.is_used()) };
        let body_want = if afterwards.is_some() { Want::Effect } else { want };
        let (handler, stubs) = self.protect(RESCUE, None, |this| this.optional(body, body_want));
        afterwards.inspect(|clause| self.expression(clause, want));
        self.code.jump(done);
        self.place_stubs(stubs, |_| {});
        self.handle(handler, Some(retry), |this, error| clauses(this, error, finish));
        self.code.bind(done);
    }

    /// Places a handler. While `body` runs, `$!` is what was thrown; if it falls through, that goes on.
    fn handle(&mut self, handler: Target, retry: Option<Exit>, body: impl FnOnce(&mut Self, Slot)) {
        self.code.bind(handler);
        let thrown = self.code.top();
        self.emit(Insn::Geterrinfo);
        let previous = self.code.top();
        self.code.copy(thrown);
        self.emit(Insn::Seterrinfo);
        let restore = |this: &mut Self| {
            this.code.copy(previous);
            this.emit(Insn::Seterrinfo);
        };
        let (rethrow, stubs) = self.protect(ENSURE, retry, |this| body(this, thrown));
        self.code.copy(thrown);
        self.code.bind(rethrow);
        restore(self);
        self.emit(Insn::Throw { kind: Throw::Resume });
        self.place_stubs(stubs, restore);
    }

    /// Falls through if `error` is of one of `classes`, and gives the target to which it jumps if not.
    fn match_error(&mut self, classes: Vec<Node>, error: Slot) -> Target {
        let (matched, unmatched) = (self.code.target(), self.code.target());
        if classes.is_empty() {
            self.core("is_standard_error", |this| this.code.copy(error));
            self.code.branch(false, unmatched);
        }
        let count = classes.len();
        for (position, class) in (1..).zip(classes) {
            let is_splat = class.as_splat_node().is_some();
            self.core(if is_splat { "any_rescues" } else { "rescues" }, |this| {
                if is_splat {
                    this.list(&[class], false)
                } else {
                    this.value(&class)
                }
                this.code.copy(error);
            });
            if position == count {
                self.code.branch(false, unmatched)
            } else {
                self.code.branch(true, matched)
            }
        }
        self.code.bind(matched);
        unmatched
    }
}
