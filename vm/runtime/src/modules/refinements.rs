//! Method lookup under refinements.
//!
//! What `using` activates belongs to the code that follows it, and to the methods, blocks and class
//! bodies that this code goes on to reach. A site is in one piece of code, so it can cache a refined
//! method like any other.

use crate::{Array, Iseq, Method, Module, Symbol, Value, Vm, symbol};

impl Module {
    /// The class or module that this refinement refines.
    pub fn refined_target(self, vm: &Vm) -> Option<Self> {
        vm.ivar(*self, symbol!("__target"))?.cast()
    }
}

impl Iseq {
    /// The refinements that are active, the latest first.
    pub fn refinements(self) -> impl Iterator<Item = Module> {
        let groups = self.body().refinements.get().into_iter().flat_map(Array::iter);
        groups.filter_map(Value::cast).flat_map(Array::iter).filter_map(Value::cast)
    }

    /// Activates the refinements in `group`, and any that it gains later.
    pub fn activate(self, vm: &Vm, group: Array) {
        let earlier =
            self.body().refinements.get().into_iter().flat_map(Array::iter).filter(|&held| held != *group);
        self.body().refinements.set(Some(Array::collect(vm, std::iter::once(*group).chain(earlier))));
        vm.write_barrier(*self);
        vm.has_refinements.set(true);
        if self.loaded_code().is_some() {
            vm.engine.invalidate_all();
        }
    }

    /// This new code, with the refinements of the code that it is written in.
    pub fn refined_like(self, outer: Self) -> Self {
        self.body().refinements.set(outer.body().refinements.get());
        self
    }

    /// Whether an active refinement has a method of this name, for any class.
    pub fn refines(self, vm: &Vm, name: Symbol) -> bool {
        self.refinements().any(|refinement| refinement.find_method(vm, name).is_some())
    }

    /// The refined method that this code's calls of `name` reach, on instances of `class`.
    pub fn refined_method(self, vm: &Vm, class: Module, name: Symbol) -> Option<Method> {
        self.body().refinements.get()?;
        let refining = |target: Module| {
            let mut active =
                self.refinements().filter(|refinement| refinement.refined_target(vm) == Some(target));
            active.find_map(|refinement| refinement.find_method(vm, name))
        };
        // A class's refinements come before even the modules that are prepended to it.
        let mut path =
            class.superclasses().flat_map(|class| class.own_ancestors().map(move |module| (class, module)));
        path.find_map(|(class, module)| match refining(class).or_else(|| refining(module)) {
            None => module.own_method(name).map(|_| None),
            found => Some(found),
        })?
    }
}

impl Vm {
    /// The refined method that a call from the running frame reaches.
    #[cold]
    pub(crate) fn refined_method(&self, receiver: Value, name: Symbol) -> Option<Method> {
        self.frame().iseq()?.refined_method(self, self.class_of(receiver), name)
    }
}
