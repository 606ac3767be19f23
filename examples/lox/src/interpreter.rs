//! The generated interpreter, and the Rust functions that its definitions declare `extern`.

use std::ptr;

use crate::bytecode::{Capture, Global, Insn, Name};
use crate::error::{RuntimeError, TypeError};
use crate::heap::{Gc, Heap, Object, Pool};
use crate::object::{BoundMethod, Class, Closure, Function, Instance, Shape, Shared, Text};
use crate::table::Table;
use crate::value::Value;
use crate::vm::{Frame, Vm};

supergen::interpreter!();

type Result<T> = std::result::Result<T, RuntimeError>;

// The definitions have no generics.
type Values = Table<Value>;
type Positions = Table<u32>;
type Instances = Pool<Instance>;
type FreeInstances = Table<Option<Gc<Instance>>>;

#[derive(Clone, Copy)]
struct GlobalCache {
    defined: bool,
}

#[derive(Clone, Copy, Default)]
struct FieldCache {
    shape: Option<&'static Shape>,
    successor: Option<&'static Shape>,
    position: u32,
    found: bool,
    polymorphic: bool,
}

impl FieldCache {
    fn refill(&mut self, object: Value, name: Name, adds: bool) {
        let Some(shape) = object.object::<Instance>().map(|instance| instance.shape()) else { return };
        let polymorphic = self.polymorphic || self.shape.is_some_and(|seen| !ptr::eq(seen, shape));
        *self = FieldCache { shape: Some(shape), polymorphic, ..FieldCache::default() };
        match shape.position(name) {
            Some(position) => (self.position, self.found) = (position, !polymorphic),
            None if adds => (self.position, self.successor) = (shape.fields, Some(shape.with(name))),
            None => {}
        }
    }
}

fn resolve_field(cache: *mut FieldCache, object: Value, name: Name, adds: bool) {
    // SAFETY: a refill is given a copy of the cache that nothing else refers to.
    unsafe { &mut *cache }.refill(object, name, adds);
}

fn fail(vm: &mut Vm, error: TypeError) {
    vm.unwind(error.into());
}

fn undefined_variable(vm: &mut Vm, global: Global) {
    vm.unwind(RuntimeError::UndefinedVariable(vm.program.globals[global.index()].clone()));
}

fn undefined_property(vm: &mut Vm, name: Name) {
    vm.unwind(no_property(vm, name));
}

fn no_property(vm: &Vm, name: Name) -> RuntimeError {
    RuntimeError::UndefinedProperty(vm.program.names[name.index()].clone())
}

fn print_value(vm: &mut Vm, value: Value) -> Result<()> {
    Ok(writeln!(vm.output, "{value}")?)
}

fn concatenate(vm: &mut Vm, frame: *mut Frame, a: Value, b: Value) -> Value {
    let [a, b] = [a, b].map(|text| text.object::<Text>().expect("the arm has checked"));
    let joined = [&**a.0.borrow(), &**b.0.borrow()].concat();
    if vm.stress || vm.heap.texts.available == 0 || vm.heap.text_allowance == 0 {
        vm.restock(frame, |heap| &mut heap.texts);
    }
    vm.heap.intern(&joined)
}

fn new_shared(vm: &mut Vm, frame: *mut Frame, value: Value) -> Value {
    let variable = vm.allocate(frame, |heap| &mut heap.variables);
    variable.value.set(value);
    variable.into()
}

fn new_closure(vm: &mut Vm, frame: *mut Frame, function: u32) -> Value {
    let (closure, function) =
        (vm.allocate(frame, |heap| &mut heap.closures), &vm.functions[function as usize]);
    closure.function.set(Some(function));
    closure.captures.resize(function.source.captures.len(), Value::NIL);
    for (index, capture) in function.source.captures.iter().enumerate() {
        let variable = match *capture {
            Capture::Register(register) => vm.read(frame, register),
            Capture::Captured(outer) => vm.callee(frame).captures.get(outer as usize),
        };
        closure.captures.set(index, variable);
    }
    closure.into()
}

fn seconds(vm: &mut Vm) -> f64 {
    vm.started.elapsed().as_secs_f64()
}

/// Says why no arm of `call` took the call.
fn refuse_call(vm: &mut Vm, callee: Value, given: u32) {
    let code = match callee {
        _ if let Some(class) = callee.object::<Class>() => class.initializer.get(),
        _ if let Some(bound) = callee.object::<BoundMethod>() => bound.method.get(),
        _ if callee.tag() == Closure::TAG => callee,
        Value::CLOCK => callee,
        _ => return fail(vm, TypeError::Callable),
    };
    let expected = code.object::<Closure>().map_or(0, |closure| closure.function().arity);
    vm.unwind(if expected == given {
        RuntimeError::StackOverflow
    } else {
        RuntimeError::Arity { expected, given }
    });
}

fn new_class(vm: &mut Vm, frame: *mut Frame, name: Value) -> Value {
    let class = vm.allocate(frame, |heap| &mut heap.classes);
    class.name.set(name);
    class.methods.resize(vm.program.names.len(), Value::NIL);
    (0..class.methods.len() as u32).for_each(|name| class.define(Name(name), Value::NIL));
    class.into()
}

fn copy_methods(_: &mut Vm, class: Value, superclass: Value) -> Result<()> {
    let superclass = superclass.object::<Class>().ok_or(TypeError::Superclass)?;
    (0..).zip(superclass.methods.iter()).for_each(|(name, method)| add_method(class, Name(name), method));
    Ok(())
}

fn add_method(class: Value, name: Name, method: Value) {
    class.object::<Class>().expect("the `class` instruction made it").define(name, method);
}

fn bind_method(vm: &mut Vm, frame: *mut Frame, method: Value, receiver: Value) -> Value {
    let bound = vm.allocate(frame, |heap| &mut heap.bound_methods);
    bound.method.set(method);
    bound.receiver.set(receiver);
    bound.into()
}

fn restock_instances(vm: &mut Vm, frame: *mut Frame) {
    vm.restock(frame, |heap| &mut heap.instances);
}

fn grow_fields(object: Value) {
    object.object::<Instance>().inspect(|instance| instance.grow());
}

fn read_property(vm: &mut Vm, frame: *mut Frame, object: Value, name: Name) -> Result<Value> {
    let instance = object.object::<Instance>().ok_or(TypeError::Properties)?;
    match (instance.shape().position(name), instance.class().methods.get(name.index())) {
        (Some(position), _) => Ok(instance.fields.get(position as usize)),
        (None, Value::NIL) => Err(no_property(vm, name)),
        (None, method) => Ok(bind_method(vm, frame, method, object)),
    }
}

fn write_field(_: &mut Vm, object: Value, name: Name, value: Value) -> Result<()> {
    let instance = object.object::<Instance>().ok_or(TypeError::Fields)?;
    let shape = instance.shape();
    let position = shape.position(name).unwrap_or_else(|| {
        instance.shape.set(Some(shape.with(name)));
        shape.fields
    });
    if position as usize == instance.fields.len() {
        instance.grow();
    }
    instance.fields.set(position as usize, value);
    Ok(())
}
