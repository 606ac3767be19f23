//! Method tables, lookup in them, and the one hook through which every change to them passes.

use super::Module;
use crate::{ClassId, Definition, Method, Symbol, Value, Visibility, Vm, sym};

/// What a cache at a site rests on.
#[derive(Clone, Copy)]
pub(crate) enum Dependency {
    Method(Symbol),
    Constant(Symbol),
    Global(Symbol),
    /// The size of this class's new instances.
    Layout(ClassId),
}

impl Dependency {
    pub fn key(self) -> u64 {
        let (kind, index) = match self {
            Self::Method(name) => (0, name.index()),
            Self::Constant(name) => (1, name.index()),
            Self::Global(name) => (2, name.index()),
            Self::Layout(class) => (3, class.0),
        };
        u64::from(index) << 2 | kind
    }
}

impl Module {
    /// The entry in this module's own table, even an undefined one.
    pub fn own_method(self, name: Symbol) -> Option<Method> {
        self.body().methods.borrow().get(&name).copied()
    }

    pub fn own_methods(self) -> Vec<Method> {
        self.body().methods.borrow().values().copied().collect()
    }

    pub fn define(self, vm: &Vm, name: Symbol, visibility: Visibility, definition: Definition) {
        self.add_method(vm, Method::new(vm, self, name, visibility, definition));
    }

    pub fn add_method(self, vm: &Vm, method: Method) {
        self.body().methods.borrow_mut().insert(method.name(), method);
        vm.write_barrier(*self);
        self.method_changed(vm, method.name());
    }

    pub fn remove_method(self, vm: &Vm, name: Symbol) -> Option<Method> {
        let removed = self.body().methods.borrow_mut().shift_remove(&name)?;
        self.method_changed(vm, name);
        Some(removed)
    }

    /// Notes that this module has gained the methods of `source`.
    pub(super) fn methods_changed(self, vm: &Vm, source: Self) {
        if vm.is_booted() {
            source.own_methods().into_iter().for_each(|method| self.method_changed(vm, method.name()));
        }
    }

    fn method_changed(self, vm: &Vm, name: Symbol) {
        if self.body().observed.get() {
            vm.engine.invalidate(Dependency::Method(name).key());
            vm.forget_calls_of(name);
            if name == sym::EQUAL {
                vm.classes.borrow_mut().traits.fill(0);
            }
        }
        if vm.is_booted() {
            vm.review_assumptions(self, name);
        }
    }

    /// The method that instances answer `name` with.
    pub fn find_method(self, vm: &Vm, name: Symbol) -> Option<Method> {
        self.search(vm, name, self.lookup_path())
    }

    /// The method that `super` calls in `method`, for an instance of this class.
    pub fn find_super_method(self, vm: &Vm, method: Method) -> Option<Method> {
        let (home, host) = (method.home(), method.body().host);
        let is_start =
            |&(class, module): &(Self, Self)| module == home && host.is_none_or(|host| host == class);
        // A module's method can be bound to any object; `super` then starts from the object's class.
        let passed = self.lookup_path().position(|step| is_start(&step)).map_or(0, |position| position + 1);
        self.search(vm, method.original_name(), self.lookup_path().skip(passed))
    }

    /// Each ancestor, with the class that has it among its own.
    fn lookup_path(self) -> impl Iterator<Item = (Self, Self)> {
        self.superclasses()
            .flat_map(|class| class.own_ancestors().map(move |module| (class, module)))
            .inspect(|(class, module)| {
                [class, module].into_iter().for_each(|seen| seen.body().observed.set(true))
            })
    }

    /// The one method that stands for `entry` among this class's own ancestors, and does what `real` does.
    fn host(self, vm: &Vm, entry: Method, real: Method) -> Method {
        let mut hosted = self.body().hosted.borrow_mut();
        let known = hosted.iter().find(|held| held[..2] == [entry, real]).map(|held| held[2]);
        known.unwrap_or_else(|| {
            let method = real.standing_for(vm, entry, (entry == real).then_some(self));
            hosted.push([entry, real, method]);
            vm.write_barrier(*self);
            method
        })
    }

    fn search(self, vm: &Vm, name: Symbol, path: impl Iterator<Item = (Self, Self)>) -> Option<Method> {
        let mut entries = path.filter_map(|(class, module)| Some((class, module.own_method(name)?)));
        let (class, first) = entries.next()?;
        if first.is_inherited() {
            let (_, real) =
                entries.find(|(_, entry)| !entry.is_inherited()).filter(|(_, real)| !real.is_undefined())?;
            return Some(class.host(vm, first, real));
        }
        let repeated = !first.owner().is_class()
            && self
                .lookup_path()
                .find(|&(_, module)| module == first.owner())
                .is_some_and(|(host, _)| host != class);
        Some(if repeated { class.host(vm, first, first) } else { first })
            .filter(|found| !found.is_undefined())
    }
}

impl Vm {
    /// The method that `receiver` answers `name` with, of any visibility.
    #[inline]
    pub fn find_method(&self, receiver: Value, name: Symbol) -> Option<Method> {
        self.recent_call(receiver, name, true).and_then(|entry| entry.method.get())
    }

    /// Empties every cache of methods and constants.
    pub fn forget_every_lookup(&self) {
        self.engine.invalidate_all();
        self.call_table.iter().for_each(|entry| entry.key.set(0));
    }
}
