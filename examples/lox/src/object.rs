//! The kinds of object, and the functions and shapes that they point to, which are never collected.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use hashbrown::HashMap;
use supergen::{Code, Pc};

use crate::bytecode::{Insn, Name, Routine};
use crate::heap::{Gc, Object};
use crate::table::Table;
use crate::value::Value;

/// An interned string.
#[derive(Default)]
pub struct Text(pub RefCell<Rc<str>>);

impl Object for Text {
    const TAG: u64 = 0xfffa;

    fn trace(&self, _: &mut Vec<Value>) {}
}

/// A variable that closures capture.
#[derive(Default)]
pub struct Shared {
    pub value: Cell<Value>,
}

impl Object for Shared {
    const TAG: u64 = 0xfffb;

    fn trace(&self, pending: &mut Vec<Value>) {
        pending.push(self.value.get());
    }
}

/// A routine that is loaded and ready to run.
pub struct Function {
    pub entry: Pc,
    pub arity: u32,
    pub code: Code<Insn>,
    pub source: Routine,
}

#[derive(Default)]
pub struct Closure {
    pub function: Cell<Option<&'static Function>>,
    pub captures: Table<Value>,
}

impl Closure {
    pub fn function(&self) -> &'static Function {
        self.function.get().expect("set when the closure is allocated")
    }
}

impl Object for Closure {
    const TAG: u64 = 0xfffc;

    fn trace(&self, pending: &mut Vec<Value>) {
        pending.extend(self.captures.iter());
    }
}

#[derive(Default)]
pub struct BoundMethod {
    pub receiver: Cell<Value>,
    pub method: Cell<Value>,
}

impl Object for BoundMethod {
    const TAG: u64 = 0xfffd;

    fn trace(&self, pending: &mut Vec<Value>) {
        pending.extend([self.receiver.get(), self.method.get()]);
    }
}

#[derive(Default)]
pub struct Class {
    pub name: Cell<Value>,
    /// A closure or nil for each property name in the program, inherited methods included.
    pub methods: Table<Value>,
    pub initializer: Cell<Value>,
}

impl Class {
    pub fn define(&self, name: Name, method: Value) {
        self.methods.set(name.index(), method);
        if name == Name::INIT {
            self.initializer.set(method);
        }
    }
}

impl Object for Class {
    const TAG: u64 = 0xfffe;

    fn trace(&self, pending: &mut Vec<Value>) {
        pending.extend(self.methods.iter().filter(|&method| method != Value::NIL).chain([self.name.get()]));
    }
}

#[derive(Default)]
pub struct Instance {
    pub class: Cell<Option<Gc<Class>>>,
    pub shape: Cell<Option<&'static Shape>>,
    /// The shape says how many are in use. The next instance in this slot inherits the table.
    pub fields: Table<Value>,
}

impl Instance {
    pub fn class(&self) -> Gc<Class> {
        self.class.get().expect("set when the instance is allocated")
    }

    pub fn shape(&self) -> &'static Shape {
        self.shape.get().expect("set when the instance is allocated")
    }

    pub fn grow(&self) {
        self.fields.resize((self.fields.len() * 2).max(4), Value::NIL);
    }
}

impl Object for Instance {
    const TAG: u64 = 0xffff;

    fn trace(&self, pending: &mut Vec<Value>) {
        pending.extend(self.fields.iter().take(self.shape().fields as usize).chain([self.class().into()]));
    }
}

/// Which fields an instance has, and where. Instances that gain the same fields in the same order
/// share one, whatever their classes.
pub struct Shape {
    pub positions: Table<u32>,
    pub fields: u32,
    successors: RefCell<HashMap<Name, &'static Shape>>,
}

impl Shape {
    pub const ABSENT: u32 = u32::MAX;

    /// The shape with no fields, in a program with this many property names.
    pub fn empty(names: usize) -> Shape {
        Shape { positions: Table::filled(names, Self::ABSENT), fields: 0, successors: RefCell::default() }
    }

    pub fn position(&self, name: Name) -> Option<u32> {
        Some(self.positions.get(name.index())).filter(|&position| position != Self::ABSENT)
    }

    /// This shape with one more field at its end.
    pub fn with(&self, name: Name) -> &'static Shape {
        self.successors.borrow_mut().entry(name).or_insert_with(|| {
            let shape = Shape { fields: self.fields + 1, ..Shape::empty(self.positions.len()) };
            self.positions
                .iter()
                .enumerate()
                .for_each(|(index, position)| shape.positions.set(index, position));
            shape.positions.set(name.index(), self.fields);
            Box::leak(Box::new(shape))
        })
    }
}
