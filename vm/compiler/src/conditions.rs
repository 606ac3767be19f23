//! Conditions, compiled as branches, and the `if`, `&&`, `||` and loops that are built on them.

use ruby_prism::{CallNode, FlipFlopNode, Node, StatementsNode};
use superrb_bytecode::{Insn, Literal, Symbol, sym};

use crate::arguments::Shape;
use crate::calls::is_bare;
use crate::code::Target;
use crate::compiler::{Compiler, Want};
use crate::jumps::{Control, Loop};
use crate::literals::parenthesized;

impl Compiler<'_> {
    /// Jumps to `target` if the truth of `node` is `truth`, and falls through otherwise.
    pub fn branch(&mut self, node: &Node, truth: bool, target: Target) {
        self.descend(|this| {
            match_node!(node, {
                as_and_node(node) => this.branch_on_pair(&node.left(), false, &node.right(), truth, target),
                as_or_node(node) => this.branch_on_pair(&node.left(), true, &node.right(), truth, target),
                _ => this.branch_on_term(node, truth, target),
            })
        });
    }

    /// Branches on `left && right` or `left || right`, which `left` settles by being `decisive`.
    fn branch_on_pair(&mut self, left: &Node, decisive: bool, right: &Node, truth: bool, target: Target) {
        let past = self.code.target();
        self.branch(left, decisive, if decisive == truth { target } else { past });
        self.branch(right, truth, target);
        self.code.bind(past);
    }

    fn branch_on_term(&mut self, node: &Node, truth: bool, target: Target) {
        if let Some(inner) = parenthesized(node) {
            return self.branch(&inner, truth, target);
        }
        if let Some(operand) = node.as_call_node().and_then(|call| self.negated(&call)) {
            return self.branch(&operand, !truth, target);
        }
        if let Some(known) = self.known_truth(node) {
            return if known == truth { self.code.jump(target) } else { self.code.level_with(target) };
        }
        let past = self.code.target();
        let (on_true, on_false) = if truth { (target, past) } else { (past, target) };
        match_node!(node, {
            as_flip_flop_node(node) => self.flip_flop(&node, on_true, on_false),
            as_match_predicate_node(node) => self.match_predicate(&node, on_true, on_false),
            _ => {
                if self.tests_block(node) { self.get_block() } else { self.value(node) }
                self.code.branch(truth, target);
            },
        });
        self.code.bind(past);
    }

    fn known_truth(&self, node: &Node) -> Option<bool> {
        match self.immutable(node)? {
            // Building a regular expression may raise.
            Literal::Regexp(..) => None,
            literal => Some(!matches!(literal, Literal::Nil | Literal::Boolean(false))),
        }
    }

    /// The operand of a negation that no redefinition can change.
    fn negated<'pr>(&mut self, call: &CallNode<'pr>) -> Option<Node<'pr>> {
        let operand = call.receiver().filter(|_| is_bare(call) && !call.is_safe_navigation())?;
        let negates = match call.name().as_slice() {
            b"!" => self.options.sealed || self.is_lazy_block(&operand),
            b"nil?" => self.is_lazy_block(&operand),
            _ => false,
        };
        negates.then_some(operand)
    }

    /// Whether `node` is true just when the method was given a block.
    fn tests_block(&mut self, node: &Node) -> bool {
        let asks = |call: CallNode| {
            call.receiver().is_none() && is_bare(&call) && call.name().as_slice() == b"block_given?"
        };
        self.options.sealed && node.as_call_node().is_some_and(asks) || self.is_lazy_block(node)
    }

    /// Pushes true or false for a node that is compiled only as a branch.
    pub fn truth_of(&mut self, node: &Node) {
        let (otherwise, done) = (self.code.target(), self.code.target());
        self.branch(node, false, otherwise);
        self.emit(Insn::Puttrue);
        self.code.jump(done);
        self.code.bind(otherwise);
        self.emit(Insn::Putfalse);
        self.code.bind(done);
    }

    fn flip_flop(&mut self, node: &FlipFlopNode, on_true: Target, on_false: Target) {
        let state = self.flip_flop_state(node.operator_loc().start());
        let switch = |this: &mut Self, on: bool| {
            if let Some(state) = state {
                this.put(Literal::Boolean(on));
                this.set(state);
            }
        };
        let active = self.code.target();
        if let Some(state) = state {
            self.get(state);
            self.code.branch(true, active);
        }
        self.branch_on_end(node.left(), on_false);
        switch(self, true);
        if node.is_exclude_end() {
            self.code.jump(on_true);
        }
        self.code.bind(active);
        self.branch_on_end(node.right(), on_true);
        switch(self, false);
        self.code.jump(on_true);
    }

    /// Jumps unless one end of a flip-flop holds. An integer there is compared with `$.`.
    fn branch_on_end(&mut self, end: Option<Node>, target: Target) {
        match end {
            None => self.code.jump(target),
            Some(line @ Node::IntegerNode { .. }) => {
                self.value(&line);
                self.emit(Insn::Getglobal { name: Symbol::new("$.") });
                self.invoke(sym::EQUAL, Shape::plain(1));
                self.code.branch(false, target);
            }
            Some(end) => self.branch(&end, false, target),
        }
    }

    pub fn conditional(
        &mut self,
        condition: &Node,
        consequent: Option<Node>,
        alternative: Option<Node>,
        want: Want,
    ) {
        let (truth, first, second) = match consequent {
            None => (false, alternative, None),
            Some(_) => (true, consequent, alternative),
        };
        if let Some(target) = first.as_ref().and_then(|body| self.plain_jump(body)) {
            self.branch(condition, truth, target);
            return self.optional(second, want);
        }
        let (otherwise, done) = (self.code.target(), self.code.target());
        self.branch(condition, !truth, otherwise);
        self.optional(first, want);
        if second.is_some() || want.is_used() {
            self.code.jump(done);
        }
        self.code.bind(otherwise);
        self.optional(second, want);
        self.code.bind(done);
    }

    /// `left && right` or `left || right`, which `left` settles by being `decisive`.
    pub fn short_circuit(&mut self, left: &Node, decisive: bool, right: &Node, want: Want) {
        let settled = self.code.target();
        if want.is_used() {
            self.value(left);
            self.emit(Insn::Dup);
            self.code.branch(decisive, settled);
            self.emit(Insn::Pop);
        } else {
            self.branch(left, decisive, settled);
        }
        self.expression(right, want);
        self.code.bind(settled);
        if want == Want::Return {
            self.deliver(want);
        }
    }

    /// A loop that goes on while the truth of `condition` is `truth`. The test is at the bottom.
    pub fn repeat(
        &mut self,
        condition: &Node,
        truth: bool,
        body: Option<StatementsNode>,
        body_first: bool,
        want: Want,
    ) {
        let (redo, next, done) = (self.code.head(), self.code.head(), self.code.target());
        let depth = self.code.depth();
        if !body_first && self.known_truth(condition) != Some(truth) {
            self.code.jump(next);
        }
        self.controls.push(Control::Loop(Loop { depth, redo, next, done, has_value: want.is_used() }));
        self.code.bind(redo);
        self.statements(body, Want::Effect);
        self.code.bind(next);
        self.at(&condition.location());
        self.emit(Insn::Poll);
        self.branch(condition, truth, redo);
        self.controls.pop();
        self.deliver_pure(Insn::Putnil, want.deferred());
        self.code.bind(done);
        if want == Want::Return {
            self.deliver(want);
        }
    }
}
