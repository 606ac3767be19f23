//! A hash as text.

use superrb_runtime::{ClassId, Encoding, Hash, Result, Str, Vm};

use crate::enumerable::structure::Inspection;
use crate::symbol::is_plain_key;

pub(super) fn install(vm: &mut Vm) {
    vm.builtins(ClassId::HASH).method("inspect to_s", inspect);
}

fn inspect(vm: &mut Vm, this: Hash) -> Result<Str> {
    if this.is_empty() {
        return Ok(Str::encoded(vm, b"{}", Encoding::UsAscii));
    }
    Inspection::of(vm, *this, "{...}", |vm, text| {
        text.literal(vm, "{");
        for (index, (key, value)) in this.iter().enumerate() {
            text.separate(vm, index);
            match key.as_symbol() {
                Some(name) if is_plain_key(name) => text.literal(vm, name.bytes()),
                Some(name) => text.value(vm, *Str::new(vm, name.bytes()))?,
                None => text.value(vm, key)?,
            }
            text.literal(vm, if key.as_symbol().is_some() { ": " } else { " => " });
            text.value(vm, value)?;
        }
        text.literal(vm, "}");
        Ok(())
    })
}
