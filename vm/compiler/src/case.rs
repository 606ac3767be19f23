//! `case` with `when` clauses.

use ruby_prism::{CaseNode, Node, WhenNode};
use superrb_bytecode::{Insn, Literal, sym};

use crate::arguments::Shape;
use crate::code::Target;
use crate::compiler::{Compiler, Want};

impl Compiler<'_> {
    pub fn case(&mut self, node: &CaseNode, want: Want) {
        let clauses = node.conditions().iter().filter_map(|clause| clause.as_when_node());
        let clauses: Vec<_> = clauses.map(|clause| (clause, self.code.target())).collect();
        let (otherwise, done, depth) = (self.code.target(), self.code.target(), self.code.depth());
        match node.predicate() {
            Some(subject) => self.compare_with_clauses(&subject, &clauses, otherwise),
            None => self.test_clauses(&clauses),
        }
        self.code.jump(otherwise);

        let fallback = (node.else_clause().and_then(|clause| clause.statements()), otherwise);
        let bodies = clauses.iter().map(|(clause, target)| (clause.statements(), *target));
        for (body, target) in [fallback].into_iter().chain(bodies) {
            self.code.bind(target);
            self.code.drop_to(depth);
            self.statements(body, want);
            self.code.jump(done);
        }
        self.code.bind(done);
    }

    /// The table for clauses that hold only literals of the kinds that can be looked up.
    fn case_table(&self, clauses: &[(WhenNode, Target)]) -> Option<Vec<(Literal, Target)>> {
        let mut table = Vec::new();
        for (clause, target) in clauses {
            for condition in &clause.conditions() {
                match self.read_only(&condition)? {
                    key @ (Literal::Integer(_) | Literal::Symbol(_) | Literal::String(..)) => {
                        table.push((key, *target))
                    }
                    key @ (Literal::Nil | Literal::Boolean(_)) => table.push((key, *target)),
                    _ => return None,
                }
            }
        }
        (!self.refined).then_some(table)
    }

    /// Jumps to the first clause that matches. The subject may be left on the stack.
    fn compare_with_clauses(&mut self, subject: &Node, clauses: &[(WhenNode, Target)], otherwise: Target) {
        let table = self.case_table(clauses);
        // Literals do not assign variables, so one can be read again rather than kept.
        let is_kept = table.is_none() || subject.as_local_variable_read_node().is_none();
        let kept = is_kept.then(|| {
            self.value(subject);
            self.code.top()
        });
        let push_subject = |this: &mut Self| match kept {
            Some(slot) => this.code.copy(slot),
            None => this.value(subject),
        };
        if let Some(table) = table {
            push_subject(self);
            self.code.dispatch(table, otherwise);
        }
        for (clause, target) in clauses {
            for condition in &clause.conditions() {
                self.at(&condition.location());
                if condition.as_splat_node().is_some() {
                    self.core("any_case_equal", |this| {
                        this.list(&[condition], false);
                        push_subject(this);
                    });
                } else {
                    self.read_only_value(&condition);
                    push_subject(self);
                    self.at(&condition.location());
                    self.case_equal();
                }
                self.code.branch(true, *target);
            }
        }
    }

    /// Calls `===`, which may be private, on a pattern and a subject.
    pub fn case_equal(&mut self) {
        self.invoke(sym::CASE_EQUAL, Shape::plain(1).on_self(true));
    }

    /// Jumps to the first clause that has a true condition.
    fn test_clauses(&mut self, clauses: &[(WhenNode, Target)]) {
        for (clause, target) in clauses {
            for condition in &clause.conditions() {
                if condition.as_splat_node().is_some() {
                    self.emit(Insn::Putcore);
                    self.list(&[condition], false);
                    self.send_core("any_truthy", 1);
                    self.code.branch(true, *target);
                } else {
                    self.branch(&condition, true, *target);
                }
            }
        }
    }
}
