//! Global variables.

use std::cell::Cell;
use std::rc::Rc;

use crate::modules::lookup::Dependency;
use crate::{OrderedMap, Result, Symbol, Tracer, Value, Vm};

/// Computes a special variable, given what is stored for it.
pub type GlobalGetter = fn(&mut Vm, Value) -> Result<Value>;
/// Checks or acts on an assignment under some name, and gives what to store.
pub type GlobalSetter = fn(&mut Vm, Symbol, Value) -> Result<Value>;

/// A variable, which its aliases share.
#[derive(Default)]
pub(crate) struct Global {
    value: Cell<Value>,
    assigned: Cell<bool>,
    traced: Cell<bool>,
    getter: Option<GlobalGetter>,
    setter: Option<GlobalSetter>,
}

pub(crate) type Globals = OrderedMap<Symbol, Rc<Global>>;

impl Vm {
    fn global_entry(&self, name: Symbol) -> Rc<Global> {
        self.globals.borrow_mut().entry(name).or_default().clone()
    }

    fn bind_global(&self, name: Symbol, global: Rc<Global>) {
        self.engine.invalidate(Dependency::Global(name).key());
        self.globals.borrow_mut().insert(name, global);
    }

    /// Defines a variable, which is special if it has a getter or a setter.
    pub fn define_global(
        &self,
        name: &str,
        value: Value,
        getter: Option<GlobalGetter>,
        setter: Option<GlobalSetter>,
    ) {
        self.bind_global(
            Symbol::new(name),
            Rc::new(Global {
                value: value.into(),
                assigned: true.into(),
                getter,
                setter,
                traced: false.into(),
            }),
        );
    }

    pub fn alias_global(&self, new: Symbol, old: Symbol) {
        self.bind_global(new, self.global_entry(old));
    }

    pub fn global(&mut self, name: Symbol) -> Result<Value> {
        let global = self.global_entry(name);
        global.getter.map_or(Ok(global.value.get()), |getter| getter(self, global.value.get()))
    }

    pub fn set_global(&mut self, name: Symbol, value: Value) -> Result<()> {
        let global = self.global_entry(name);
        global.value.set(global.setter.map_or(Ok(value), |setter| setter(self, name, value))?);
        global.assigned.set(true);
        if global.traced.get() {
            self.call(self.core, crate::symbol!("global_assigned"), &[name.into(), value])?;
        }
        Ok(())
    }

    /// Sets whether each assignment to a variable calls the core object's `global_assigned`.
    pub fn trace_global(&self, name: Symbol, traced: bool) {
        self.global_entry(name).traced.set(traced);
        self.engine.invalidate(Dependency::Global(name).key());
    }

    /// What is stored for a variable, whatever its getter would say.
    pub fn stored_global(&self, name: Symbol) -> Value {
        self.globals.borrow().get(&name).map_or(Value::NIL, |global| global.value.get())
    }

    /// Stores a value without asking the variable's setter.
    pub fn store_global(&self, name: Symbol, value: Value) {
        self.global_entry(name).value.set(value);
    }

    pub fn is_global_defined(&self, name: Symbol) -> bool {
        self.globals.borrow().get(&name).is_some_and(|global| global.assigned.get())
    }

    pub fn global_names(&self) -> Vec<Symbol> {
        self.globals.borrow().keys().copied().collect()
    }

    /// The storage of a variable that is about to be read or written, unless that takes a call.
    pub(crate) fn global_cell(&self, name: Symbol, writing: bool) -> Option<*mut Value> {
        let global = self.global_entry(name);
        global.assigned.update(|assigned| assigned || writing);
        (if writing { global.setter.is_none() && !global.traced.get() } else { global.getter.is_none() })
            .then(|| global.value.as_ptr())
    }

    pub(crate) fn mark_globals(&self, tracer: &mut Tracer) {
        tracer.mark_all(self.globals.borrow().values().map(|global| global.value.get()));
    }
}
