//! Pattern matching. A pattern tests the value in a slot: it falls through with the stack as it found
//! it, or goes to a landing that drops its temporaries.

use ruby_prism::{
    ArrayPatternNode, CaseMatchNode, FindPatternNode, HashPatternNode, MatchPredicateNode, MatchRequiredNode,
    Node, StatementsNode,
};
use superrb_bytecode::{Insn, Literal, Symbol, Throw, sym};

use crate::arguments::Shape;
use crate::code::{Landing, Slot, Target};
use crate::compiler::{Compiler, Want};

/// A value being matched.
#[derive(Clone, Copy)]
struct Subject {
    value: Slot,
    /// Where the clauses of a `case` share the result of `deconstruct`: nil until it is called.
    deconstructed: Option<Slot>,
    /// Where a lone pattern leaves the reason for its failure, for the error's message.
    reason: Option<Slot>,
}

impl Subject {
    fn part(self, value: Slot) -> Self {
        Self { value, deconstructed: None, ..self }
    }
}

/// The target of a `*name` or `**name`.
fn rest_target<'pr>(rest: &Node<'pr>) -> Option<Node<'pr>> {
    match_node!(rest, {
        as_splat_node(node) => node.expression(),
        as_assoc_splat_node(node) => node.value(),
        _ => None,
    })
}

impl Compiler<'_> {
    /// `case value in pattern ... end`
    pub fn case_match(&mut self, node: &CaseMatchNode, want: Want) {
        let clauses: Vec<_> = node.conditions().iter().filter_map(|clause| clause.as_in_node()).collect();
        let (depth, done) = (self.code.depth(), self.code.target());
        let is_alone = clauses.len() == 1;
        let subject = self.subject(node.predicate(), !is_alone, is_alone && node.else_clause().is_none());
        let body = |this: &mut Self, statements: Option<StatementsNode>| {
            this.code.drop_to(depth);
            this.statements(statements, want);
            this.code.jump(done);
        };
        for clause in clauses {
            let mut mismatch = self.code.landing();
            self.pattern(&clause.pattern(), subject, &mut mismatch);
            body(self, clause.statements());
            self.code.land(mismatch);
        }
        match node.else_clause() {
            Some(clause) => body(self, clause.statements()),
            None => self.no_match(&node.as_node(), subject),
        }
        self.code.bind(done);
    }

    /// `value => pattern`
    pub fn match_required(&mut self, node: &MatchRequiredNode, want: Want) {
        let (depth, done) = (self.code.depth(), self.code.target());
        let subject = self.subject(Some(node.value()), false, true);
        let mut mismatch = self.code.landing();
        self.pattern(&node.pattern(), subject, &mut mismatch);
        self.code.drop_to(depth);
        self.code.jump(done);
        self.code.land(mismatch);
        self.no_match(&node.as_node(), subject);
        self.code.bind(done);
        self.deliver_pure(Insn::Putnil, want);
    }

    /// `value in pattern`
    pub fn match_predicate(&mut self, node: &MatchPredicateNode, on_true: Target, on_false: Target) {
        let (depth, mut mismatch) = (self.code.depth(), self.code.landing());
        let subject = self.subject(Some(node.value()), false, false);
        self.pattern(&node.pattern(), subject, &mut mismatch);
        self.code.drop_to(depth);
        self.code.jump(on_true);
        self.code.land(mismatch);
        self.code.jump(on_false);
    }

    fn subject(&mut self, value: Option<Node>, is_shared: bool, explains: bool) -> Subject {
        self.optional(value, Want::Value);
        let value = self.code.top();
        let mut reserve = || {
            self.emit(Insn::Putnil);
            self.code.top()
        };
        Subject { value, deconstructed: is_shared.then(&mut reserve), reason: explains.then(&mut reserve) }
    }

    fn no_match(&mut self, node: &Node, subject: Subject) {
        self.at(&node.location());
        self.core("no_matching_pattern", |this| {
            this.code.copy(subject.value);
            subject.reason.inspect(|&reason| this.code.copy(reason));
        });
        self.emit(Insn::Throw { kind: Throw::Resume });
    }

    /// Pops the outcome of a test. On a failure that must be explained, it records `reason` and the
    /// values that `details` pushes.
    fn expect(
        &mut self,
        subject: Subject,
        mismatch: &mut Landing,
        reason: &str,
        details: impl FnOnce(&mut Self),
    ) {
        let Some(slot) = subject.reason else { return self.code.require(mismatch) };
        let passed = self.code.target();
        self.code.branch(true, passed);
        let depth = self.code.depth();
        self.emit(Insn::Putsymbol { name: Symbol::new(reason) });
        details(self);
        self.emit(Insn::Newarray { count: self.code.depth().saturating_sub(depth) as u16 });
        self.code.store(slot);
        self.code.give_up(mismatch);
        self.code.bind(passed);
    }

    fn pattern(&mut self, pattern: &Node, subject: Subject, mismatch: &mut Landing) {
        self.descend(|this| {
            let depth = this.code.depth();
            this.at(&pattern.location());
            this.match_kind(pattern, subject, mismatch);
            this.code.drop_to(depth);
        });
    }

    fn match_kind(&mut self, pattern: &Node, subject: Subject, mismatch: &mut Landing) {
        match_node!(pattern, {
            as_local_variable_target_node(_) => {
                self.assign_target(pattern, |this| this.code.copy(subject.value))
            },
            as_array_pattern_node(node) => self.array_pattern(&node, subject, mismatch),
            as_hash_pattern_node(node) => self.hash_pattern(&node, subject, mismatch),
            as_find_pattern_node(node) => self.find_pattern(&node, subject, mismatch),
            as_capture_pattern_node(node) => {
                self.pattern(&node.value(), subject, mismatch);
                self.pattern(&node.target().as_node(), subject, mismatch);
            },
            as_alternation_pattern_node(node) => {
                let (matched, mut other) = (self.code.target(), self.code.landing());
                self.pattern(&node.left(), subject, &mut other);
                self.code.jump(matched);
                self.code.land(other);
                self.pattern(&node.right(), subject, mismatch);
                self.code.bind(matched);
            },
            as_if_node(node) => self.guarded(node.statements(), &node.predicate(), true, subject, mismatch),
            as_unless_node(node) => {
                self.guarded(node.statements(), &node.predicate(), false, subject, mismatch)
            },
            as_implicit_node(node) => self.pattern(&node.value(), subject, mismatch),
            as_parentheses_node(node) => {
                node.body().iter().for_each(|inner| self.pattern(inner, subject, mismatch))
            },
            as_statements_node(node) => {
                node.body().iter().for_each(|inner| self.pattern(&inner, subject, mismatch))
            },
            as_pinned_variable_node(node) => self.value_pattern(&node.variable(), subject, mismatch),
            as_pinned_expression_node(node) => self.value_pattern(&node.expression(), subject, mismatch),
            _ => self.value_pattern(pattern, subject, mismatch),
        });
    }

    /// Matches the value that `push` pushes, a part of `whole`.
    fn match_part(
        &mut self,
        pattern: &Node,
        whole: Subject,
        mismatch: &mut Landing,
        push: impl FnOnce(&mut Self),
    ) {
        if pattern.as_local_variable_target_node().is_some() {
            return self.assign_target(pattern, push);
        }
        push(self);
        self.pattern(pattern, whole.part(self.code.top()), mismatch);
        self.emit(Insn::Pop);
    }

    fn guarded(
        &mut self,
        pattern: Option<StatementsNode>,
        guard: &Node,
        truth: bool,
        subject: Subject,
        mismatch: &mut Landing,
    ) {
        pattern.inspect(|pattern| self.pattern(&pattern.as_node(), subject, mismatch));
        let passed = self.code.target();
        if subject.reason.is_some() {
            self.branch(guard, truth, passed);
            self.emit(Insn::Putfalse);
            self.expect(subject, mismatch, "guard", |_| {});
        } else {
            let failed = self.code.entry(mismatch, self.code.depth());
            self.branch(guard, !truth, failed);
        }
        self.code.bind(passed);
    }

    fn value_pattern(&mut self, pattern: &Node, subject: Subject, mismatch: &mut Landing) {
        self.read_only_value(pattern);
        let expected = self.code.top();
        if subject.reason.is_some() {
            self.emit(Insn::Dup);
        }
        self.code.copy(subject.value);
        self.case_equal();
        self.expect(subject, mismatch, "case_equal", |this| {
            this.code.copy(expected);
            this.code.copy(subject.value);
        });
    }

    /// Checks a pattern's constant, then pushes the subject as an array of `length` or more elements.
    fn deconstruct(
        &mut self,
        constant: Option<Node>,
        length: usize,
        exact: bool,
        subject: Subject,
        mismatch: &mut Landing,
    ) -> Slot {
        constant.inspect(|constant| self.pattern(constant, subject, mismatch));
        self.core("deconstruct", |this| {
            this.code.copy(subject.value);
            subject.deconstructed.inspect(|&known| this.code.copy(known));
        });
        subject.deconstructed.inspect(|&known| self.code.store(known));
        let array = self.code.top();
        self.emit(Insn::Dup);
        self.expect(subject, mismatch, "deconstruct", |this| this.code.copy(subject.value));
        self.length_less(array, 0);
        self.put_count(length);
        self.emit(if exact { Insn::OptEq } else { Insn::OptGe });
        self.expect(subject, mismatch, if exact { "length" } else { "minimum_length" }, |this| {
            this.code.copy(array);
            this.put_count(length);
        });
        array
    }

    /// Pushes the length of `array` less `count`.
    fn length_less(&mut self, array: Slot, count: usize) {
        self.code.copy(array);
        self.emit(Insn::Arraylength);
        self.offset(count, Insn::OptMinus);
    }

    fn offset(&mut self, count: usize, operator: Insn) {
        if count != 0 {
            self.put_count(count);
            self.emit(operator);
        }
    }

    /// Matches the element of `array` at the index that `index` pushes.
    fn match_element(
        &mut self,
        pattern: &Node,
        array: Subject,
        mismatch: &mut Landing,
        index: impl FnOnce(&mut Self),
    ) {
        self.match_part(pattern, array, mismatch, |this| {
            this.code.copy(array.value);
            index(this);
            this.emit(Insn::Arrayat);
        });
    }

    /// Binds a `*name` to the elements between the two indices that `bounds` pushes.
    fn bind_slice(&mut self, splat: &Node, array: Slot, bounds: impl FnOnce(&mut Self)) {
        let Some(target) = rest_target(splat) else { return };
        self.assign_target(&target, |this| {
            this.core("slice", |this| {
                this.code.copy(array);
                bounds(this);
            });
        });
    }

    fn array_pattern(&mut self, node: &ArrayPatternNode, subject: Subject, mismatch: &mut Landing) {
        let (before, after) = (node.requireds().len(), node.posts().len());
        let array =
            self.deconstruct(node.constant(), before + after, node.rest().is_none(), subject, mismatch);
        for (index, pattern) in node.requireds().iter().enumerate() {
            self.match_element(&pattern, subject.part(array), mismatch, |this| this.put_count(index));
        }
        if let Some(rest) = node.rest() {
            self.bind_slice(&rest, array, |this| {
                this.put_count(before);
                this.length_less(array, after);
            });
        }
        for (index, pattern) in node.posts().iter().enumerate() {
            self.match_element(&pattern, subject.part(array), mismatch, |this| {
                this.length_less(array, after - index)
            });
        }
    }

    fn find_pattern(&mut self, node: &FindPatternNode, subject: Subject, mismatch: &mut Landing) {
        let width = node.requireds().len();
        let array = self.deconstruct(node.constant(), width, false, subject, mismatch);
        self.put_count(0);
        let start = self.code.top();
        let past_start = |this: &mut Self, count| {
            this.code.copy(start);
            this.offset(count, Insn::OptPlus);
        };

        let (attempt, found, mut moved_on) = (self.code.head_here(), self.code.target(), self.code.landing());
        self.emit(Insn::Dup);
        self.length_less(array, width);
        self.emit(Insn::OptLe);
        self.expect(subject, mismatch, "find", |this| this.code.copy(array));
        for (index, pattern) in node.requireds().iter().enumerate() {
            self.match_element(&pattern, subject.part(array), &mut moved_on, |this| past_start(this, index));
        }
        self.code.jump(found);
        self.code.land(moved_on);
        self.offset(1, Insn::OptPlus);
        self.emit(Insn::Poll);
        self.code.jump(attempt);

        self.code.bind(found);
        self.bind_slice(&node.left().as_node(), array, |this| {
            this.put_count(0);
            past_start(this, 0);
        });
        self.bind_slice(&node.right().as_node(), array, |this| {
            past_start(this, width);
            this.length_less(array, 0);
        });
    }

    fn hash_pattern(&mut self, node: &HashPatternNode, subject: Subject, mismatch: &mut Landing) {
        let pairs: Vec<_> = node.elements().iter().filter_map(|pair| pair.as_assoc_node()).collect();
        let keys: Option<Box<[_]>> = pairs.iter().map(|pair| self.immutable(&pair.key())).collect();
        let Some(keys) = keys else { return self.refuse("a pattern's key must be a plain symbol") };
        let rest = node.rest();
        let rest_target = rest.as_ref().and_then(rest_target);

        node.constant().inspect(|constant| self.pattern(constant, subject, mismatch));
        self.core("deconstruct_keys", |this| {
            this.code.copy(subject.value);
            if keys.is_empty() || rest_target.is_some() {
                this.emit(Insn::Putnil);
            } else {
                this.put(Literal::Array(keys.clone()));
            }
        });
        let hash = self.code.top();
        self.emit(Insn::Dup);
        self.expect(subject, mismatch, "deconstruct_keys", |this| this.code.copy(subject.value));

        for (pair, key) in pairs.iter().zip(&keys) {
            let hash_and_key = |this: &mut Self| {
                this.code.copy(hash);
                this.put(key.clone());
            };
            hash_and_key(self);
            self.invoke(Symbol::new("key?"), Shape::plain(1));
            self.expect(subject, mismatch, "key", hash_and_key);
            let value = pair.value();
            self.match_part(
                &value.as_implicit_node().map_or(value, |it| it.value()),
                subject,
                mismatch,
                |this| {
                    hash_and_key(this);
                    this.invoke(sym::INDEX, Shape::plain(1));
                },
            );
        }

        let others = |this: &mut Self| {
            this.core("without_keys", |this| {
                this.code.copy(hash);
                this.put(Literal::Array(keys.clone()));
            });
        };
        if let Some(target) = rest_target {
            self.assign_target(&target, others);
        } else if rest.map_or(keys.is_empty(), |rest| rest.as_no_keywords_parameter_node().is_some()) {
            others(self);
            self.invoke(Symbol::new("empty?"), Shape::plain(0));
            self.expect(subject, mismatch, if keys.is_empty() { "empty" } else { "rest" }, others);
        }
    }
}
