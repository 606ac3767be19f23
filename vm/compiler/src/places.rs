//! Places: whatever can be assigned, and how each is read and written.

use ruby_prism::{ConstantId, Node};
use superrb_bytecode::{Call, Insn, Symbol, sym};

use crate::arguments::{Shape, argument_nodes};
use crate::code::Slot;
use crate::compiler::{Compiler, intern};
use crate::multiple_assignment::Parts;
use crate::scopes::Variable;

/// Something to assign. The operands that say which one it is lie on the stack.
pub(crate) enum Place {
    Local(Variable),
    Instance(Symbol),
    Global(Symbol),
    ClassVariable(Symbol),
    Constant(Symbol),
    /// `namespace::Name`. Its operands are the hidden object and the namespace.
    Scoped(Slot, Symbol),
    Member(Member),
    /// `(a, b)`
    Parts(Box<Parts>),
    /// A bare `*`.
    Nowhere,
}

/// An attribute or an element. Its operands are the receiver and any index.
pub(crate) struct Member {
    receiver: Slot,
    index: Shape,
    reader: Symbol,
    writer: Symbol,
    safe_navigation: bool,
}

impl Place {
    /// The first operand and how many there are, if there are any.
    pub fn operands(&self) -> Option<(Slot, usize)> {
        match self {
            Self::Scoped(first, _) => Some((*first, 2)),
            Self::Member(member) => Some((member.receiver, 1 + usize::from(member.index.argc))),
            _ => None,
        }
    }

    /// The receiver of a `&.`, which cancels the assignment by being nil.
    pub fn optional_receiver(&self) -> Option<Slot> {
        match self {
            Self::Member(member) if member.safe_navigation => Some(member.receiver),
            _ => None,
        }
    }
}

impl Compiler<'_> {
    /// The name of an instance variable. The core library's `@__x` is `__x`, which reflection hides.
    pub fn instance_name(&self, name: ConstantId) -> Symbol {
        let name = name.as_slice();
        Symbol::new(if self.options.sealed && name.starts_with(b"@__") { &name[1..] } else { name })
    }

    pub fn local_place(&mut self, name: ConstantId, depth: u32) -> Place {
        Place::Local(self.named_variable(name, depth))
    }

    pub fn scoped_place(&mut self, parent: Option<Node>, name: Option<ConstantId>) -> Place {
        self.emit(Insn::Putcore);
        let first = self.code.top();
        self.namespace(parent);
        Place::Scoped(first, name.map_or(sym::EMPTY, intern))
    }

    pub fn attribute_place(
        &mut self,
        receiver: Option<Node>,
        writer: ConstantId,
        safe_navigation: bool,
    ) -> Place {
        let name = writer.as_slice();
        let reader = Symbol::new(name.strip_suffix(b"=").unwrap_or(name));
        Place::Member(Member {
            reader,
            writer: intern(writer),
            safe_navigation,
            ..self.member(receiver, &[])
        })
    }

    pub fn element_place(&mut self, receiver: Option<Node>, index: &[Node]) -> Place {
        Place::Member(self.member(receiver, index))
    }

    fn member(&mut self, receiver: Option<Node>, index: &[Node]) -> Member {
        let on_self = matches!(receiver, None | Some(Node::SelfNode { .. }));
        self.receiver(receiver);
        let receiver = self.code.top();
        let index = self.arguments(index, true).on_self(on_self);
        Member { receiver, index, reader: sym::INDEX, writer: sym::INDEX_SET, safe_navigation: false }
    }

    /// Pushes the operands of a target: part of a multiple assignment, or what `for` or `rescue` assigns.
    pub fn target_place(&mut self, target: &Node) -> Place {
        match_node!(target, {
            as_local_variable_target_node(node) => self.local_place(node.name(), node.depth()),
            as_required_parameter_node(node) => self.local_place(node.name(), 0),
            as_instance_variable_target_node(node) => Place::Instance(self.instance_name(node.name())),
            as_global_variable_target_node(node) => Place::Global(intern(node.name())),
            as_class_variable_target_node(node) => Place::ClassVariable(intern(node.name())),
            as_constant_target_node(node) => Place::Constant(intern(node.name())),
            as_constant_path_target_node(node) => self.scoped_place(node.parent(), node.name()),
            as_call_target_node(node) => {
                self.attribute_place(Some(node.receiver()), node.name(), node.is_safe_navigation())
            },
            as_index_target_node(node) => {
                self.element_place(Some(node.receiver()), &argument_nodes(node.arguments()))
            },
            as_multi_target_node(node) => {
                let mut place = Place::Nowhere;
                self.descend(|this| {
                    place = Place::Parts(this.parts(&node.lefts(), node.rest(), &node.rights()).into());
                });
                place
            },
            as_splat_node(node) => {
                node.expression().map_or(Place::Nowhere, |target| self.target_place(&target))
            },
            _ => Place::Nowhere,
        })
    }

    /// Pushes what is in `place`, and leaves its operands be.
    pub fn read_place(&mut self, place: &Place) {
        if let Some((first, count)) = place.operands() {
            self.code.copy_all(first, count);
        }
        match *place {
            Place::Local(variable) => self.get(variable),
            Place::Instance(name) => self.emit(Insn::Getinstancevariable { name }),
            Place::Global(name) => self.emit(Insn::Getglobal { name }),
            Place::ClassVariable(name) => self.core_with_name("class_variable", name),
            Place::Constant(name) => self.constant(vec![name]),
            Place::Scoped(_, name) => self.scoped_constant(name),
            Place::Member(ref member) => self.invoke(member.reader, member.index),
            Place::Parts(_) | Place::Nowhere => unreachable!("no operator assigns to several places"),
        }
    }

    /// Pops a value, and the operands right under it, and writes it to `place`.
    pub fn write_place(&mut self, place: &Place) {
        match *place {
            Place::Local(variable) => self.set(variable),
            Place::Instance(name) => self.emit(Insn::Setinstancevariable { name }),
            Place::Global(name) => self.emit(Insn::Setglobal { name }),
            Place::ClassVariable(name) => self.write_through_core("set_class_variable", name),
            Place::Constant(name) => self.write_through_core("set_constant", name),
            Place::Scoped(_, name) => {
                self.emit(Insn::Putsymbol { name });
                self.send_core("set_scoped_constant", 3);
                self.emit(Insn::Pop);
            }
            Place::Member(ref member) => {
                if member.index.call.has(Call::SPLAT) {
                    self.emit(Insn::Pushtoarray { count: 1 });
                    self.invoke(member.writer, member.index);
                } else {
                    self.invoke(member.writer, member.index.and_one());
                }
                self.emit(Insn::Pop);
            }
            Place::Parts(ref parts) => self.descend(|this| this.write_parts(parts)),
            Place::Nowhere => self.emit(Insn::Pop),
        }
    }

    fn write_through_core(&mut self, method: &str, name: Symbol) {
        self.emit(Insn::Putcore);
        self.emit(Insn::Swap);
        self.emit(Insn::Putsymbol { name });
        self.send_core(method, 2);
        self.emit(Insn::Pop);
    }

    /// Writes the value that `push` pushes to a place whose operands lie anywhere, and leaves them be.
    pub fn write_distant_place(&mut self, place: &Place, push: impl FnOnce(&mut Self)) {
        let skip = self.code.target();
        if let Some(receiver) = place.optional_receiver() {
            self.code.copy(receiver);
            self.code.branch_nil(skip);
        }
        if let Some((first, count)) = place.operands() {
            self.code.copy_all(first, count);
        }
        push(self);
        self.write_place(place);
        self.code.bind(skip);
    }

    /// Evaluates a target, and writes to it the value that `push` pushes.
    pub fn assign_target(&mut self, target: &Node, push: impl FnOnce(&mut Self)) {
        let depth = self.code.depth();
        let place = self.target_place(target);
        self.write_distant_place(&place, push);
        self.code.drop_to(depth);
    }
}
