//! The frozen strings that literals and `String#-@` share. The table does not keep them alive.

use hashbrown::HashTable;

use crate::{NativeData, Str, Tracer, Vm};

/// Each string with its hash code.
#[derive(Default)]
struct Interned(HashTable<(u64, Str)>);

impl NativeData for Interned {
    fn type_name() -> &'static str {
        "interned strings"
    }

    fn trace(&self, _: &mut Tracer) {}

    fn forget_dead(&mut self, tracer: &Tracer) {
        self.0.retain(|(_, string)| tracer.is_alive(**string));
    }
}

impl Str {
    /// The one shared string with these bytes and this encoding. If there is none yet, this one is
    /// frozen and becomes it, so it must be a plain `String` with no instance variables.
    pub fn intern(self, vm: &mut Vm) -> Self {
        let (table, code) = (vm.state::<Interned>(), vm.hash_bytes(self.bytes(vm)));
        let same =
            |(_, other): &(u64, Self)| other.encoding() == self.encoding() && other.same_text(vm, self);
        if let Some((_, shared)) = table.get(vm).0.find(code, same) {
            return *shared;
        }
        if table.get(vm).0.allocation_size() == 0 {
            table.hold_weak_references(vm);
        }
        self.freeze();
        table.get_mut(vm).0.insert_unique(code, (code, self), |(code, _)| *code);
        self
    }
}
