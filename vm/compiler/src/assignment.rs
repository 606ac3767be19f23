//! Assignment to one place: `=`, `+=` and its kin, `&&=` and `||=`.

use ruby_prism::{CallNode, Location, Node};
use superrb_bytecode::{Insn, Symbol};

use crate::arguments::{Shape, argument_nodes};
use crate::code::Slot;
use crate::compiler::{Compiler, Want, intern};
use crate::places::Place;

/// How the new value depends on the old.
#[derive(Clone, Copy)]
enum Update {
    Replace,
    Operator(Symbol),
    /// `||=` keeps an old value whose truth is true, and `&&=` one whose truth is false.
    KeepIf(bool),
}

/// An assignment, apart from its place.
struct Assignment<'pr> {
    update: Update,
    value: Node<'pr>,
    location: Location<'pr>,
    want: Want,
}

/// Tries a node against each row: the casts for `=` if it has a node of its own, then for `+=`, `&&=`
/// and `||=`, then what to do with the node and its assignment. Returns true from the first that fits.
macro_rules! assignments {
    ($node:ident, $want:ident, $assignment:ident;
     $($([$replace:ident])? $operator:ident $and:ident $or:ident => $compile:expr;)*) => {$(
        assignments!(@replace $node, $want, $assignment, $($replace)?, $compile);
        assignments!(@one $node, $want, $assignment, $operator,
            Update::Operator(intern($node.binary_operator())), $compile);
        assignments!(@one $node, $want, $assignment, $and, Update::KeepIf(false), $compile);
        assignments!(@one $node, $want, $assignment, $or, Update::KeepIf(true), $compile);
    )*};
    (@replace $node:ident, $want:ident, $assignment:ident, , $compile:expr) => {};
    (@replace $node:ident, $want:ident, $assignment:ident, $cast:ident, $compile:expr) => {
        assignments!(@one $node, $want, $assignment, $cast, Update::Replace, $compile);
    };
    (@one $node:ident, $want:ident, $assignment:ident, $cast:ident, $update:expr, $compile:expr) => {
        if let Some($node) = $node.$cast() {
            let (value, location) = ($node.value(), $node.location());
            let $assignment = Assignment { update: $update, value, location, want: $want };
            $compile;
            return true;
        }
    };
}

impl Compiler<'_> {
    /// Compiles `node` if it is an assignment to one place, and says whether it was.
    pub fn assignment(&mut self, node: &Node, want: Want) -> bool {
        assignments! { node, want, it;
            [as_local_variable_write_node] as_local_variable_operator_write_node
            as_local_variable_and_write_node as_local_variable_or_write_node => {
                let place = self.local_place(node.name(), node.depth());
                self.assign(&place, None, &it)
            };
            [as_instance_variable_write_node] as_instance_variable_operator_write_node
            as_instance_variable_and_write_node as_instance_variable_or_write_node =>
                self.assign(&Place::Instance(self.instance_name(node.name())), None, &it);
            as_index_operator_write_node as_index_and_write_node as_index_or_write_node =>
                self.assign_with_operands(&it, |this| {
                    this.element_place(node.receiver(), &argument_nodes(node.arguments()))
                });
            as_call_operator_write_node as_call_and_write_node as_call_or_write_node =>
                self.assign_with_operands(&it, |this| {
                    this.attribute_place(node.receiver(), node.write_name(), node.is_safe_navigation())
                });
            [as_global_variable_write_node] as_global_variable_operator_write_node
            as_global_variable_and_write_node as_global_variable_or_write_node =>
                self.assign(&Place::Global(intern(node.name())), None, &it);
            [as_class_variable_write_node] as_class_variable_operator_write_node
            as_class_variable_and_write_node as_class_variable_or_write_node =>
                self.assign(&Place::ClassVariable(intern(node.name())), None, &it);
            [as_constant_write_node] as_constant_operator_write_node
            as_constant_and_write_node as_constant_or_write_node =>
                self.assign(&Place::Constant(intern(node.name())), None, &it);
            [as_constant_path_write_node] as_constant_path_operator_write_node
            as_constant_path_and_write_node as_constant_path_or_write_node =>
                self.assign_with_operands(&it, |this| {
                    this.scoped_place(node.target().parent(), node.target().name())
                });
        }
        false
    }

    /// `receiver.name = value` or `receiver[index] = value`
    pub fn attribute_assignment(&mut self, node: &CallNode, want: Want) {
        let mut index = argument_nodes(node.arguments());
        let Some(value) = index.pop() else { return self.refuse("an assignment has no value") };
        let location = node.message_loc().unwrap_or_else(|| node.location());
        self.assign_with_operands(&Assignment { update: Update::Replace, value, location, want }, |this| {
            match node.name().as_slice() {
                b"[]=" => this.element_place(node.receiver(), &index),
                _ => this.attribute_place(node.receiver(), node.name(), node.is_safe_navigation()),
            }
        });
    }

    fn assign_with_operands(&mut self, assignment: &Assignment, place: impl FnOnce(&mut Self) -> Place) {
        let result = assignment.want.is_used().then(|| {
            self.emit(Insn::Putnil);
            self.code.top()
        });
        let place = place(self);
        self.assign(&place, result, assignment);
    }

    /// Assigns `place`. If it has operands and the value is used, `result` is the slot under them.
    fn assign(&mut self, place: &Place, result: Option<Slot>, assignment: &Assignment) {
        let Assignment { update, value, location, want } = assignment;
        let keep = |this: &mut Self| match result {
            Some(slot) => this.code.store(slot),
            None if want.is_used() => this.emit(Insn::Dup),
            None => {}
        };
        let (unchanged, done) = (self.code.target(), self.code.target());
        if let Some(receiver) = place.optional_receiver() {
            self.code.copy(receiver);
            self.code.branch_nil(unchanged);
        }
        self.at(location);
        match *update {
            Update::Replace => self.value(value),
            Update::Operator(name) => {
                self.read_place(place);
                self.value(value);
                self.at(location);
                self.invoke(name, Shape::plain(1));
            }
            Update::KeepIf(truth) => {
                let undefined = self.code.target();
                if truth && self.test_defined(place) {
                    self.code.branch(false, undefined);
                }
                self.read_place(place);
                keep(self);
                self.code.branch(truth, unchanged);
                if want.is_used() && result.is_none() {
                    self.emit(Insn::Pop);
                }
                self.code.bind(undefined);
                self.value(value);
            }
        }
        keep(self);
        self.at(location);
        self.write_place(place);

        self.code.jump(done);
        self.code.bind(unchanged);
        if let Some((first, _)) = place.operands() {
            self.code.drop_to(first.0);
        }
        self.code.bind(done);
        if *want == Want::Return {
            self.deliver(*want);
        }
    }
}
