//! The table of frozen strings that `String#-@` shares. It does not keep them alive.

use hashbrown::HashTable;
use superrb_runtime::{NativeData, Result, Str, Tracer, Vm};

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

pub fn deduplicate(vm: &mut Vm, this: Str) -> Result {
    if !super::is_bare(vm, this) {
        let frozen = if this.is_frozen() { *this } else { super::duplicate(vm, this)? };
        frozen.freeze();
        return Ok(frozen);
    }
    let (table, code) = (vm.state::<Interned>(), vm.hash_bytes(this.bytes(vm)));
    let same = |(_, other): &(u64, Str)| other.encoding() == this.encoding() && other.same_text(vm, this);
    if let Some((_, shared)) = table.get(vm).0.find(code, same) {
        return Ok(**shared);
    }
    if table.get(vm).0.allocation_size() == 0 {
        table.hold_weak_references(vm);
    }
    let shared = super::snapshot(vm, this);
    table.get_mut(vm).0.insert_unique(code, (code, shared), |(code, _)| *code);
    Ok(*shared)
}
