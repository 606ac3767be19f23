//! Syntax that opens a scope or changes a class: methods, blocks, classes, `alias` and `undef`.

use ruby_prism::{
    AliasGlobalVariableNode, AliasMethodNode, BlockNode, ClassNode, ConstantList, DefNode, ForNode,
    LambdaNode, Location, ModuleNode, Node, PostExecutionNode, SingletonClassNode, UndefNode,
};
use superrb_bytecode::{Call, Insn, Literal, Symbol, UnitKind, sym};

use crate::compiler::{Compiler, Header, Want, intern};
use crate::parameters::Signature;
use crate::scopes::Role;

impl Compiler<'_> {
    pub fn method_definition(&mut self, node: &DefNode) {
        let header = Header {
            kind: UnitKind::Method,
            role: Role::Plain,
            label: intern(node.name()),
            location: node.location(),
            locals: Some(node.locals()),
            signature: Signature::of_method(node.parameters()),
        };
        let method = if node.receiver().is_some() { "define_singleton_method" } else { "define_method" };
        self.core(method, |this| {
            node.receiver().inspect(|receiver| this.value(receiver));
            let unit = this.unit(&header, |this| this.optional(node.body(), Want::Return));
            let child = this.code.child(unit);
            this.emit(Insn::Putsymbol { name: header.label });
            this.put_count(child.0 as usize);
        });
    }

    /// Compiles a block's scope and pushes the block. The call that takes it must come next.
    fn put_block<'pr>(
        &mut self,
        role: Role,
        location: Location<'pr>,
        locals: Option<ConstantList<'pr>>,
        signature: Signature<'pr>,
        body: impl Fn(&mut Self),
    ) {
        let home = self.home();
        let label = match self.scopes[home..].iter().filter(|scope| scope.kind == UnitKind::Block).count() {
            0 => "block in ".to_owned(),
            enclosing => format!("block ({} levels) in ", enclosing + 1),
        };
        let label = Symbol::new([label.as_bytes(), self.scopes[home].label.bytes()].concat());
        let unit =
            self.unit(&Header { kind: UnitKind::Block, role, label, location, locals, signature }, body);
        let child = self.code.child(unit);
        self.emit(Insn::Putblock { child });
    }

    fn send_with_block(&mut self, name: Symbol) {
        self.emit(Insn::Sendblock { name, argc: 0, call: Call::default() });
    }

    pub fn block(&mut self, node: &BlockNode) {
        let signature = Signature::of_block(node.parameters());
        self.put_block(Role::Plain, node.location(), Some(node.locals()), signature, |this| {
            this.optional(node.body(), Want::Return);
        });
    }

    pub fn lambda(&mut self, node: &LambdaNode) {
        self.emit(Insn::Putcore);
        let signature = Signature::of_block(node.parameters());
        self.put_block(Role::Lambda, node.location(), Some(node.locals()), signature, |this| {
            this.optional(node.body(), Want::Return);
        });
        self.send_with_block(Symbol::new("lambda"));
    }

    pub fn for_loop(&mut self, node: &ForNode) {
        self.value(&node.collection());
        self.at(&node.location());
        self.put_block(Role::Transparent, node.location(), None, Signature::Loop(node.index()), |this| {
            this.statements(node.statements(), Want::Return);
        });
        self.send_with_block(sym::EACH);
    }

    /// Calls a method of the hidden object with a block that has no variables of its own.
    pub fn core_with_hidden_block(&mut self, method: &str, location: Location, body: impl Fn(&mut Self)) {
        self.emit(Insn::Putcore);
        self.put_block(Role::Transparent, location, None, Signature::None, body);
        self.send_with_block(Symbol::new(method));
    }

    /// `END { }`
    pub fn end_block(&mut self, node: &PostExecutionNode) {
        self.core_with_hidden_block("at_exit_once", node.location(), |this| {
            this.statements(node.statements(), Want::Return);
        });
    }

    pub fn class_definition(&mut self, node: &ClassNode) {
        let name = intern(node.name());
        self.core("open_class", |this| {
            this.module_name(&node.constant_path(), name);
            node.superclass().inspect(|superclass| this.value(superclass));
        });
        self.class_body(&format!("<class:{name}>"), node.location(), node.locals(), || node.body());
    }

    pub fn module_definition(&mut self, node: &ModuleNode) {
        let name = intern(node.name());
        self.core("open_module", |this| this.module_name(&node.constant_path(), name));
        self.class_body(&format!("<module:{name}>"), node.location(), node.locals(), || node.body());
    }

    pub fn singleton_class(&mut self, node: &SingletonClassNode) {
        self.core("open_singleton_class", |this| this.value(&node.expression()));
        self.class_body("singleton class", node.location(), node.locals(), || node.body());
    }

    /// Pushes a module's namespace, whether the source spells that out, and its name.
    fn module_name(&mut self, path: &Node, name: Symbol) {
        let path = path.as_constant_path_node();
        match &path {
            Some(path) => self.namespace(path.parent()),
            None => self.emit(Insn::Putnil),
        }
        self.put(Literal::Boolean(path.is_some()));
        self.emit(Insn::Putsymbol { name });
    }

    fn class_body<'pr>(
        &mut self,
        label: &str,
        location: Location<'pr>,
        locals: ConstantList<'pr>,
        body: impl Fn() -> Option<Node<'pr>>,
    ) {
        let (kind, label, locals) = (UnitKind::Class, Symbol::new(label), Some(locals));
        let header = Header { kind, role: Role::Plain, label, location, locals, signature: Signature::None };
        let unit = self.unit(&header, |this| this.optional(body(), Want::Return));
        let child = self.code.child(unit);
        self.emit(Insn::Defineclass { child });
    }

    pub fn alias(&mut self, node: &AliasMethodNode) {
        self.core("alias_method", |this| {
            this.value(&node.new_name());
            this.value(&node.old_name());
        });
    }

    pub fn alias_global(&mut self, node: &AliasGlobalVariableNode) {
        self.core("alias_global", |this| {
            for variable in [node.new_name(), node.old_name()] {
                this.emit(Insn::Putsymbol { name: Symbol::new(variable.location().as_slice()) });
            }
        });
    }

    pub fn undef(&mut self, node: &UndefNode) {
        for name in &node.names() {
            self.core("undefine_method", |this| this.value(&name));
            self.emit(Insn::Pop);
        }
        self.emit(Insn::Putnil);
    }
}
