//! `defined?`

use ruby_prism::{CallNode, Node};
use superrb_bytecode::{Encoding, Insn, Literal, RESCUE, sym};

use crate::arguments::argument_nodes;
use crate::code::Landing;
use crate::compiler::{Compiler, intern};
use crate::literals::{parenthesized, sole_statement};
use crate::places::Place;

/// `node` without the parentheses or plain `begin` around it.
fn unwrapped<'pr>(node: &Node<'pr>) -> Option<Node<'pr>> {
    let inner = |node: &Node<'pr>| {
        match_node!(node, {
            as_begin_node(begin) => {
                let is_plain = begin.rescue_clause().is_none() && begin.ensure_clause().is_none();
                sole_statement(&begin.statements().filter(|_| is_plain)?.as_node())
            },
            as_implicit_node(node) => Some(node.value()),
            as_match_write_node(node) => Some(node.call().as_node()),
            as_shareable_constant_node(node) => Some(node.write()),
            _ => parenthesized(node),
        })
    };
    std::iter::successors(inner(node), inner).last()
}

/// A call that counts as a method's. With a literal block it is just an expression.
fn method_call<'pr>(node: &Node<'pr>) -> Option<CallNode<'pr>> {
    node.as_call_node().filter(|call| !matches!(call.block(), Some(Node::BlockNode { .. })))
}

/// What `defined?` says of a node that is defined.
fn description(node: &Node) -> &'static str {
    use Node::*;
    match node {
        NilNode { .. } => "nil",
        SelfNode { .. } => "self",
        TrueNode { .. } => "true",
        FalseNode { .. } => "false",
        ParenthesesNode { .. } if node.as_parentheses_node().is_some_and(|it| it.body().is_none()) => "nil",
        BeginNode { .. }
            if node.as_begin_node().is_some_and(|it| {
                it.statements().is_none() && it.rescue_clause().is_none() && it.ensure_clause().is_none()
            }) =>
        {
            "nil"
        }
        LocalVariableReadNode { .. } | ItLocalVariableReadNode { .. } => "local-variable",
        InstanceVariableReadNode { .. } => "instance-variable",
        ClassVariableReadNode { .. } => "class variable",
        GlobalVariableReadNode { .. } | BackReferenceReadNode { .. } | NumberedReferenceReadNode { .. } => {
            "global-variable"
        }
        ConstantReadNode { .. } | ConstantPathNode { .. } => "constant",
        YieldNode { .. } => "yield",
        SuperNode { .. } | ForwardingSuperNode { .. } => "super",
        CallNode { .. } if method_call(node).is_some() => "method",
        LocalVariableWriteNode { .. }
        | LocalVariableOperatorWriteNode { .. }
        | LocalVariableAndWriteNode { .. }
        | LocalVariableOrWriteNode { .. }
        | InstanceVariableWriteNode { .. }
        | InstanceVariableOperatorWriteNode { .. }
        | InstanceVariableAndWriteNode { .. }
        | InstanceVariableOrWriteNode { .. }
        | ClassVariableWriteNode { .. }
        | ClassVariableOperatorWriteNode { .. }
        | ClassVariableAndWriteNode { .. }
        | ClassVariableOrWriteNode { .. }
        | GlobalVariableWriteNode { .. }
        | GlobalVariableOperatorWriteNode { .. }
        | GlobalVariableAndWriteNode { .. }
        | GlobalVariableOrWriteNode { .. }
        | ConstantWriteNode { .. }
        | ConstantOperatorWriteNode { .. }
        | ConstantAndWriteNode { .. }
        | ConstantOrWriteNode { .. }
        | ConstantPathWriteNode { .. }
        | ConstantPathOperatorWriteNode { .. }
        | ConstantPathAndWriteNode { .. }
        | ConstantPathOrWriteNode { .. }
        | CallOperatorWriteNode { .. }
        | CallAndWriteNode { .. }
        | CallOrWriteNode { .. }
        | IndexOperatorWriteNode { .. }
        | IndexAndWriteNode { .. }
        | IndexOrWriteNode { .. }
        | MultiWriteNode { .. } => "assignment",
        _ => "expression",
    }
}

impl Compiler<'_> {
    pub fn defined(&mut self, node: &Node) {
        let inner = unwrapped(node);
        let node = inner.as_ref().unwrap_or(node);
        let (mut undefined, done) = (self.code.landing(), self.code.target());
        // Receivers are evaluated, and whatever they raise means "undefined".
        let (handler, stubs) = self.protect(RESCUE, None, |this| this.require_defined(node, &mut undefined));
        self.put(Literal::String(description(node).as_bytes().into(), Encoding::UsAscii));
        self.code.jump(done);
        self.place_stubs(stubs, |_| {});
        self.code.bind(handler);
        self.code.give_up(&mut undefined);
        self.code.land(undefined);
        self.emit(Insn::Putnil);
        self.code.bind(done);
    }

    /// Pushes whether a place exists, if it is of a kind that raises when read before then.
    pub fn test_defined(&mut self, place: &Place) -> bool {
        match *place {
            Place::ClassVariable(name) => self.core_with_name("has_class_variable", name),
            Place::Constant(name) => self.core_with_name("has_constant", name),
            Place::Scoped(first, name) => {
                self.code.copy_all(first, 2);
                self.emit(Insn::Putsymbol { name });
                self.send_core("has_scoped_constant", 2);
            }
            _ => return false,
        }
        true
    }

    /// Goes to `undefined` unless `node` is defined.
    fn require_defined(&mut self, node: &Node, undefined: &mut Landing) {
        self.descend(|this| {
            let depth = this.code.depth();
            this.check(unwrapped(node).as_ref().unwrap_or(node), undefined);
            this.code.drop_to(depth);
        });
    }

    /// [`require_defined`](Self::require_defined), but it leaves a call's receiver or a constant's
    /// operands on the stack.
    fn check(&mut self, node: &Node, undefined: &mut Landing) {
        if let Some(call) = method_call(node) {
            return self.check_call(&call, undefined);
        }
        let mut require_all = |this: &mut Self, nodes: &mut dyn Iterator<Item = Node>| {
            nodes.for_each(|node| this.require_defined(&node, undefined));
        };
        match_node!(node, {
            as_array_node(node) => return require_all(self, &mut node.elements().iter()),
            as_hash_node(node) => return require_all(self, &mut node.elements().iter()),
            as_keyword_hash_node(node) => return require_all(self, &mut node.elements().iter()),
            as_assoc_node(node) => return require_all(self, &mut [node.key(), node.value()].into_iter()),
            as_assoc_splat_node(node) => return require_all(self, &mut node.value().into_iter()),
            as_splat_node(node) => return require_all(self, &mut node.expression().into_iter()),
            as_instance_variable_read_node(node) => {
                self.core_with_name("has_instance_variable", self.instance_name(node.name()))
            },
            as_global_variable_read_node(node) => self.core_with_name("has_global", intern(node.name())),
            as_class_variable_read_node(node) => {
                self.core_with_name("has_class_variable", intern(node.name()))
            },
            as_constant_read_node(node) => self.core_with_name("has_constant", intern(node.name())),
            as_constant_path_node(path) => {
                self.emit(Insn::Putcore);
                let first = self.code.top();
                match path.parent() {
                    Some(parent) => self.defined_value(&parent, undefined),
                    None => self.namespace(None),
                }
                self.test_defined(&Place::Scoped(first, path.name().map_or(sym::EMPTY, intern)));
            },
            as_back_reference_read_node(_) => self.value(node),
            as_numbered_reference_read_node(_) => self.value(node),
            as_yield_node(_) => self.get_block(),
            as_super_node(_) => self.core("has_super", |_| {}),
            as_forwarding_super_node(_) => self.core("has_super", |_| {}),
            _ => return,
        });
        self.code.require(undefined);
    }

    fn check_call(&mut self, call: &CallNode, undefined: &mut Landing) {
        for argument in argument_nodes(call.arguments()) {
            self.require_defined(&argument, undefined);
        }
        match call.receiver() {
            Some(receiver) => self.defined_value(&receiver, undefined),
            None => self.emit(Insn::Putself),
        }
        let receiver = self.code.top();
        self.core("has_method", |this| {
            this.code.copy(receiver);
            this.emit(Insn::Putsymbol { name: intern(call.name()) });
            this.put(Literal::Boolean(call.receiver().is_none()));
        });
        self.code.require(undefined);
    }

    /// Pushes the value of `node` if it is defined. Each link of a chain is evaluated once.
    fn defined_value(&mut self, node: &Node, undefined: &mut Landing) {
        self.descend(|this| {
            if let Some(call) = method_call(node).filter(|call| !call.is_attribute_write()) {
                this.check_call(&call, undefined);
                this.call_on_receiver(&call);
            } else if let Some(name) = node.as_constant_path_node().and_then(|path| path.name()) {
                this.check(node, undefined);
                this.scoped_constant(intern(name));
            } else {
                this.require_defined(node, undefined);
                this.value(node);
            }
        });
    }
}
