//! Sends each kind of node to the code that compiles it.

use ruby_prism::{ConstantPathNode, Node, StatementsNode};
use superrb_bytecode::{Insn, Literal, Symbol, sym};

use crate::compiler::{Compiler, Want, intern};
use crate::scopes::hidden;

/// `base::A::B`, taken apart. Without a base, the names are as `opt_getconstant_path` reads them.
pub(crate) fn split_constant_path<'pr>(path: &ConstantPathNode<'pr>) -> (Option<Node<'pr>>, Vec<Symbol>) {
    let mut names = Vec::new();
    let mut rest = Some(path.as_node());
    while let Some(path) = rest.as_ref().and_then(Node::as_constant_path_node) {
        names.extend(path.name().map(intern));
        rest = path.parent();
    }
    match rest.as_ref().map(Node::as_constant_read_node) {
        None => names.push(sym::EMPTY),
        Some(Some(first)) => {
            names.push(intern(first.name()));
            rest = None;
        }
        Some(None) => {}
    }
    names.reverse();
    (rest, names)
}

impl Compiler<'_> {
    /// Pushes the value of `node`.
    pub fn value(&mut self, node: &Node) {
        self.expression(node, Want::Value);
    }

    pub fn expression(&mut self, node: &Node, want: Want) {
        self.descend(|this| {
            this.at(&node.location());
            // Chains of these nest without limit, so they stay clear of the larger frames below.
            match_node!(node, {
                as_call_node(node) => this.call(&node, want),
                as_and_node(node) => this.short_circuit(&node.left(), false, &node.right(), want),
                as_or_node(node) => this.short_circuit(&node.left(), true, &node.right(), want),
                _ => this.read(node, want),
            })
        });
    }

    /// Compiles an expression that is nil when left out.
    pub fn optional(&mut self, node: Option<Node>, want: Want) {
        match node {
            Some(node) => self.expression(&node, want),
            None => self.deliver_pure(Insn::Putnil, want),
        }
    }

    pub fn statements(&mut self, statements: Option<StatementsNode>, want: Want) {
        let mut last = None;
        for statement in statements.iter().flat_map(|node| node.body().iter()) {
            if let Some(previous) = last.replace(statement) {
                self.expression(&previous, Want::Effect);
            }
        }
        self.optional(last, want);
    }

    /// Whether evaluating `node` runs no code and changes nothing.
    pub fn is_inert(&self, node: &Node) -> bool {
        matches!(
            node,
            Node::LocalVariableReadNode { .. }
                | Node::InstanceVariableReadNode { .. }
                | Node::SelfNode { .. }
                | Node::StringNode { .. }
        ) || self.immutable(node).is_some()
    }

    fn read(&mut self, node: &Node, want: Want) {
        if !want.is_used() && (self.is_inert(node) || node.as_defined_node().is_some()) {
            return;
        }
        match_node!(node, {
            as_local_variable_read_node(node) => {
                let variable = self.named_variable(node.name(), node.depth());
                self.get(variable);
            },
            as_instance_variable_read_node(node) => {
                self.emit(Insn::Getinstancevariable { name: self.instance_name(node.name()) })
            },
            as_self_node(_) => self.emit(Insn::Putself),
            as_constant_read_node(node) => self.constant(vec![intern(node.name())]),
            as_constant_path_node(node) => self.constant_path(&node),
            as_it_local_variable_read_node(_) => self.get_hidden(hidden::IT),
            as_global_variable_read_node(node) => self.emit(Insn::Getglobal { name: intern(node.name()) }),
            as_back_reference_read_node(node) => self.emit(Insn::Getglobal { name: intern(node.name()) }),
            as_numbered_reference_read_node(node) => self.numbered_reference(node.number()),
            as_class_variable_read_node(node) => self.core_with_name("class_variable", intern(node.name())),
            _ => match self.immutable(node) {
                Some(literal) => self.put(literal),
                None => return self.control(node, want),
            },
        });
        self.deliver(want);
    }

    fn control(&mut self, node: &Node, want: Want) {
        match_node!(node, {
            as_statements_node(node) => self.statements(Some(node), want),
            as_parentheses_node(node) => self.optional(node.body(), want),
            as_if_node(node) => {
                let consequent = node.statements().map(|body| body.as_node());
                self.conditional(&node.predicate(), consequent, node.subsequent(), want);
            },
            as_unless_node(node) => {
                let consequent = node.else_clause().map(|clause| clause.as_node());
                let alternative = node.statements().map(|body| body.as_node());
                self.conditional(&node.predicate(), consequent, alternative, want);
            },
            as_else_node(node) => self.statements(node.statements(), want),
            as_while_node(node) => {
                self.repeat(&node.predicate(), true, node.statements(), node.is_begin_modifier(), want);
            },
            as_until_node(node) => {
                self.repeat(&node.predicate(), false, node.statements(), node.is_begin_modifier(), want);
            },
            as_case_node(node) => self.case(&node, want),
            as_case_match_node(node) => self.case_match(&node, want),
            as_match_required_node(node) => self.match_required(&node, want),
            as_begin_node(node) => self.begin(&node, want),
            as_rescue_modifier_node(node) => self.rescue_modifier(&node, want),
            as_return_node(node) => self.diverge(want, |this| this.return_with(node.arguments())),
            as_break_node(node) => self.diverge(want, |this| this.break_with(node.arguments())),
            as_next_node(node) => self.diverge(want, |this| this.next_with(node.arguments())),
            as_redo_node(_) => self.diverge(want, Self::redo),
            as_retry_node(_) => self.diverge(want, Self::retry),
            as_multi_write_node(node) => self.multiple_assignment(&node, want),
            as_implicit_node(node) => self.expression(&node.value(), want),
            as_shareable_constant_node(node) => self.expression(&node.write(), want),
            as_embedded_statements_node(node) => self.statements(node.statements(), want),
            as_embedded_variable_node(node) => self.expression(&node.variable(), want),
            as_pre_execution_node(_) => self.deliver_pure(Insn::Putnil, want),
            _ => if !self.assignment(node, want) {
                self.construct(node);
                self.deliver(want);
            },
        });
    }

    /// Pushes the value of an expression that is computed whether or not it is used.
    fn construct(&mut self, node: &Node) {
        match_node!(node, {
            as_string_node(_) => self.string(node),
            as_interpolated_string_node(_) => self.string(node),
            as_source_file_node(_) => self.string(node),
            as_array_node(node) => self.array(&node.elements()),
            as_hash_node(node) => self.hash(&node.elements()),
            as_keyword_hash_node(node) => self.hash(&node.elements()),
            as_range_node(node) => self.range(&node),
            as_yield_node(node) => self.yield_to_block(&node),
            as_def_node(node) => self.method_definition(&node),
            as_super_node(node) => self.explicit_super(&node),
            as_forwarding_super_node(node) => self.implicit_super(&node),
            as_lambda_node(node) => self.lambda(&node),
            as_for_node(node) => self.for_loop(&node),
            as_class_node(node) => self.class_definition(&node),
            as_module_node(node) => self.module_definition(&node),
            as_singleton_class_node(node) => self.singleton_class(&node),
            as_alias_method_node(node) => self.alias(&node),
            as_alias_global_variable_node(node) => self.alias_global(&node),
            as_undef_node(node) => self.undef(&node),
            as_post_execution_node(node) => self.end_block(&node),
            as_defined_node(node) => self.defined(&node.value()),
            as_interpolated_symbol_node(node) => self.core("symbol", |this| this.interpolate(&node.parts())),
            as_interpolated_regular_expression_node(_) => self.regexp(node),
            as_match_last_line_node(_) => self.match_last_line(node),
            as_interpolated_match_last_line_node(_) => self.match_last_line(node),
            as_match_write_node(node) => self.match_write(&node),
            as_x_string_node(_) => self.command(node),
            as_interpolated_x_string_node(_) => self.command(node),
            as_source_encoding_node(_) => self.source_encoding(),
            as_flip_flop_node(_) => self.truth_of(node),
            as_match_predicate_node(_) => self.truth_of(node),
            _ => self.refuse("this syntax cannot be used as an expression"),
        });
    }

    /// Pushes the constant at a path of names.
    pub fn constant(&mut self, names: Vec<Symbol>) {
        let path = self.code.literal(Literal::ConstantPath(names.into()));
        self.emit(Insn::OptGetconstantPath { path });
    }

    fn constant_path(&mut self, path: &ConstantPathNode) {
        match split_constant_path(path) {
            (None, names) => self.constant(names),
            (Some(base), names) => {
                names.iter().for_each(|_| self.emit(Insn::Putcore));
                self.value(&base);
                self.at(&path.name_loc());
                names.into_iter().for_each(|name| self.scoped_constant(name));
            }
        }
    }

    /// Replaces the hidden object and a module with the module's constant.
    pub fn scoped_constant(&mut self, name: Symbol) {
        self.emit(Insn::Putsymbol { name });
        self.send_core("scoped_constant", 2);
    }

    /// Pushes what stands left of a `::`, which is `Object` if nothing does.
    pub fn namespace(&mut self, parent: Option<Node>) {
        match parent {
            Some(parent) => self.value(&parent),
            None => self.core("top_namespace", |_| {}),
        }
    }
}
