//! The order of a module's ancestors, and `include` and `prepend`, which change it.

use super::Module;
use crate::{ClassId, Value, Vm};

impl Module {
    /// This class, then each superclass.
    #[inline]
    pub fn superclasses(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |class| class.superclass())
    }

    /// The prepended modules, this one, then the included ones.
    #[inline]
    pub fn own_ancestors(self) -> impl Iterator<Item = Self> {
        (0..).map_while(move |index| {
            self.body().chain.borrow().get(index).copied().or((index == 0).then_some(self))
        })
    }

    #[inline]
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        self.superclasses().flat_map(Self::own_ancestors)
    }

    /// Whether `other` is among the ancestors.
    #[inline]
    pub fn inherits(self, other: Self) -> bool {
        if other.is_class() {
            self.superclasses().any(|class| class == other)
        } else {
            self == other || self.superclasses().any(|class| class.body().chain.borrow().contains(&other))
        }
    }

    /// Includes `module`, which must not have this one among its ancestors.
    pub fn include(self, vm: &Vm, module: Self) {
        self.mix_in(vm, module, false);
    }

    /// Prepends `module`, which must not have this one among its ancestors.
    pub fn prepend(self, vm: &Vm, module: Self) {
        self.mix_in(vm, module, true);
    }

    fn mix_in(self, vm: &Vm, module: Self, before: bool) {
        let first = self.own_ancestors().next().unwrap_or(self);
        let mut hosts = if self.body().mixed_in.get() { vm.modules() } else { vec![self] };
        hosts.retain(|host| host.own_ancestors().any(|held| held == self));
        for host in hosts {
            host.insert_ancestors(vm, module, if before { first } else { self }, before);
        }
    }

    /// Puts `module` and its ancestors just before or after `anchor`, but for those already there.
    fn insert_ancestors(self, vm: &Vm, module: Self, anchor: Self, before: bool) {
        let mut chain: Vec<Self> = self.own_ancestors().collect();
        let position_of = |chain: &[Self], wanted| chain.iter().position(|&held| held == wanted);
        let mut next = position_of(&chain, anchor).map_or(0, |position| position + usize::from(!before));
        let mut added = Vec::new();
        for incoming in module.own_ancestors() {
            // A module may be both prepended and included, and prepended at several levels.
            let own = position_of(&chain, self).unwrap_or(0);
            let searched = if before && next <= own { &chain[..own] } else { &chain[..] };
            match position_of(searched, incoming) {
                Some(position) => next = next.max(position + 1),
                None if !before && self.superclass().is_some_and(|parent| parent.inherits(incoming)) => {}
                None => {
                    chain.insert(next, incoming);
                    added.push(incoming);
                    next += 1;
                }
            }
        }
        *self.body().chain.borrow_mut() = chain;
        vm.write_barrier(*self);
        for incoming in added {
            incoming.body().mixed_in.set(true);
            // Lookups that went past this place will now go through the newcomer.
            incoming.body().observed.update(|observed| observed || self.body().observed.get());
            self.methods_changed(vm, incoming);
            incoming.constants().into_iter().for_each(|(name, _)| vm.constant_changed(name));
        }
    }
}

impl Vm {
    #[inline]
    pub fn is_kind_of(&self, value: Value, module: Module) -> bool {
        self.class_id_of(value) == module.id() || self.class_of(value).inherits(module)
    }

    /// Whether `value` is a kind of the core class `id`.
    #[inline]
    pub fn is_a(&self, value: Value, id: ClassId) -> bool {
        self.is_kind_of(value, self.class(id))
    }
}
