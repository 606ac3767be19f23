//! Method calls, operators, `super` and `yield`.

use ruby_prism::{ArgumentsNode, CallNode, ForwardingSuperNode, Node, SuperNode, YieldNode};
use superrb_bytecode::{Call, Insn, Pass, Symbol, UnitKind, sym};

use crate::arguments::{Shape, argument_nodes};
use crate::compiler::{Compiler, Want, intern};

/// The instruction of its own that a call has, if any.
fn operator(name: Symbol, argc: u16) -> Option<Insn> {
    Some(match (name, argc) {
        (sym::PLUS, 1) => Insn::OptPlus,
        (sym::MINUS, 1) => Insn::OptMinus,
        (sym::MULTIPLY, 1) => Insn::OptMult,
        (sym::DIVIDE, 1) => Insn::OptDiv,
        (sym::MODULO, 1) => Insn::OptMod,
        (sym::AND, 1) => Insn::OptAnd,
        (sym::OR, 1) => Insn::OptOr,
        (sym::XOR, 1) => Insn::OptXor,
        (sym::SHIFT_LEFT, 1) => Insn::OptLtlt,
        (sym::SHIFT_RIGHT, 1) => Insn::OptGtgt,
        (sym::LESS, 1) => Insn::OptLt,
        (sym::LESS_EQUAL, 1) => Insn::OptLe,
        (sym::GREATER, 1) => Insn::OptGt,
        (sym::GREATER_EQUAL, 1) => Insn::OptGe,
        (sym::EQUAL, 1) => Insn::OptEq,
        (sym::NOT_EQUAL, 1) => Insn::OptNeq,
        (sym::NOT, 0) => Insn::OptNot,
        (sym::IS_NIL, 0) => Insn::OptNilP,
        (sym::INDEX, 1) => Insn::OptAref,
        (sym::INDEX_SET, 2) => Insn::OptAset,
        _ => return None,
    })
}

fn forwards_all(arguments: Option<ArgumentsNode>) -> bool {
    matches!(arguments.and_then(|list| list.arguments().last()), Some(Node::ForwardingArgumentsNode { .. }))
}

fn passes_block(node: &CallNode) -> bool {
    node.block().is_some() || forwards_all(node.arguments())
}

/// Whether a call has neither arguments nor a block.
pub(crate) fn is_bare(node: &CallNode) -> bool {
    node.arguments().is_none() && node.block().is_none()
}

impl Compiler<'_> {
    pub fn call(&mut self, node: &CallNode, want: Want) {
        if node.is_attribute_write() {
            return self.attribute_assignment(node, want);
        }
        self.notice(node);
        let receiver = node.receiver();
        let name = node.name().as_slice();
        if self.options.sealed && receiver.is_none() && self.intrinsic(node) {
        } else if name == b"new" && self.inlines_new(node) {
            self.instantiate(node);
        } else if name == b"call"
            && !passes_block(node)
            && receiver.as_ref().is_some_and(|it| self.is_lazy_block(it))
        {
            self.get_block();
            self.unless_nil(node.is_safe_navigation(), |this| {
                let Shape { argc, call } = this.call_arguments(node).with(Call::BLOCK_CALL);
                this.emit(Insn::Invokeblock { argc, call });
            });
        } else {
            match receiver {
                Some(text) if matches!(name, b"freeze" | b"-@") && is_bare(node) => {
                    self.read_only_value(&text)
                }
                _ => self.receiver(receiver),
            }
            self.call_on_receiver(node);
        }
        self.deliver(want);
    }

    /// Takes note of a call that changes how the code around it must be compiled.
    fn notice(&mut self, node: &CallNode) {
        match node.name().as_slice() {
            b"using" | b"refine" if node.receiver().is_none() || node.is_ignore_visibility() => {
                self.refined |= !self.options.sealed;
            }
            b"binding" | b"eval" => self.expose_block(),
            b"instance_eval" | b"class_eval" | b"module_eval" if node.arguments().is_some() => {
                self.expose_block()
            }
            _ => {}
        }
    }

    /// Compiles a call that means an instruction in the core library, if `node` is one.
    fn intrinsic(&mut self, node: &CallNode) -> bool {
        let arguments = argument_nodes(node.arguments());
        let insn = match (node.name().as_slice(), arguments.len()) {
            (b"__length", 1) => Insn::Arraylength,
            (b"__at", 2) => Insn::Arrayat,
            (b"block_given?", 0) => {
                self.truth_of(&node.as_node());
                return true;
            }
            _ => return false,
        };
        arguments.iter().for_each(|argument| self.value(argument));
        self.emit(insn);
        true
    }

    fn inlines_new(&self, node: &CallNode) -> bool {
        let is_plain = !passes_block(node) && !node.is_safe_navigation() && !self.refined;
        is_plain && self.options.passes.has(Pass::OptNew)
    }

    fn instantiate(&mut self, node: &CallNode) {
        self.emit(Insn::Putundef);
        self.receiver(node.receiver());
        let Shape { argc, call } = self.call_arguments(node).with(self.call_flags(node));
        self.emit(Insn::OptNew { argc, call });
        self.emit(Insn::OptNewResult);
    }

    pub fn receiver(&mut self, receiver: Option<Node>) {
        match receiver {
            Some(receiver) => self.value(&receiver),
            None => self.emit(Insn::Putself),
        }
    }

    /// Compiles `call`, which replaces the top value. With `&.`, nil stays as it is.
    fn unless_nil(&mut self, safe_navigation: bool, call: impl FnOnce(&mut Self)) {
        if !safe_navigation {
            return call(self);
        }
        let skip = self.code.target();
        self.emit(Insn::Dup);
        self.code.branch_nil(skip);
        call(self);
        self.code.bind(skip);
    }

    /// Compiles the rest of a call whose receiver is on the stack.
    pub fn call_on_receiver(&mut self, node: &CallNode) {
        self.unless_nil(node.is_safe_navigation(), |this| {
            let name = intern(node.name());
            let shape = this.call_arguments(node).with(this.call_flags(node));
            if passes_block(node) {
                this.block_argument(node.block());
                this.at_message(node);
                this.emit(Insn::Sendblock { name, argc: shape.argc, call: shape.call });
            } else {
                this.invoke(name, shape);
            }
        });
    }

    fn call_arguments(&mut self, node: &CallNode) -> Shape {
        let shape = self.arguments(&argument_nodes(node.arguments()), self.is_disturbing(node.block()));
        self.at_message(node);
        shape
    }

    fn at_message(&mut self, node: &CallNode) {
        self.at(&node.message_loc().or_else(|| node.opening_loc()).unwrap_or_else(|| node.location()));
    }

    fn call_flags(&self, node: &CallNode) -> u32 {
        let internal = self.options.sealed && node.name().as_slice().starts_with(b"__");
        let on_self = node.receiver().is_none() || node.is_ignore_visibility() || internal;
        (if on_self { Call::ON_SELF } else { 0 })
            | (if node.is_variable_call() { Call::BARE_NAME } else { 0 })
    }

    /// Calls a method, without a block, on a receiver and arguments that are on the stack.
    pub fn invoke(&mut self, name: Symbol, Shape { argc, call }: Shape) {
        let operator = operator(name, argc).filter(|_| call == Call::default() && !self.refined);
        self.emit(operator.unwrap_or(Insn::Send { name, argc, call }));
    }

    /// Whether evaluating a block argument may change the arguments before it.
    fn is_disturbing(&self, block: Option<Node>) -> bool {
        let operand = block.and_then(|block| block.as_block_argument_node()?.expression());
        operand.is_some_and(|operand| !self.is_inert(&operand))
    }

    /// Pushes a call's block. Where the source names none, it is the enclosing method's.
    fn block_argument(&mut self, block: Option<Node>) {
        if let Some(literal) = block.as_ref().and_then(Node::as_block_node) {
            return self.block(&literal);
        }
        match block.and_then(|block| block.as_block_argument_node()?.expression()) {
            Some(operand) if !self.is_lazy_block(&operand) => {
                if self.refined {
                    self.core("refined_block", |this| this.value(&operand));
                } else {
                    self.value(&operand);
                }
                self.emit(Insn::Toblock);
            }
            _ => self.get_block(),
        }
    }

    pub fn yield_to_block(&mut self, node: &YieldNode) {
        if self.scopes[self.home()].kind != UnitKind::Method {
            return self.refuse("Invalid yield");
        }
        self.get_block();
        let Shape { argc, call } = self.arguments(&argument_nodes(node.arguments()), false);
        self.at(&node.location());
        self.emit(Insn::Invokeblock { argc, call });
    }

    pub fn explicit_super(&mut self, node: &SuperNode) {
        self.emit(Insn::Putself);
        let shape = self.arguments(&argument_nodes(node.arguments()), self.is_disturbing(node.block()));
        self.invoke_super(&node.as_node(), shape, node.block());
    }

    pub fn implicit_super(&mut self, node: &ForwardingSuperNode) {
        self.emit(Insn::Putself);
        let shape = self.own_arguments().with(Call::IMPLICIT_SUPER);
        self.invoke_super(&node.as_node(), shape, node.block().map(|block| block.as_node()));
    }

    fn invoke_super(&mut self, node: &Node, shape: Shape, block: Option<Node>) {
        self.block_argument(block);
        self.at(&node.location());
        let Shape { argc, call } = shape.on_self(true);
        self.emit(Insn::Invokesuper { argc, call });
    }
}
