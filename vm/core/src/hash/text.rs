//! A hash as text.

use superrb_runtime::{ClassId, Encoding, Hash, Result, Str, Symbol, Vm};

use crate::enumerable::structure::{Inspection, is_identifier};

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
            match key.as_symbol().map(Symbol::bytes) {
                Some(name) if is_label(name) => text.literal(vm, name),
                Some(name) => text.value(vm, *Str::new(vm, name))?,
                None => text.value(vm, key)?,
            }
            text.literal(vm, if key.as_symbol().is_some() { ": " } else { " => " });
            text.value(vm, value)?;
        }
        text.literal(vm, "}");
        Ok(())
    })
}

/// Whether `name` can be written before a colon without quotes.
fn is_label(name: &[u8]) -> bool {
    is_identifier(name.strip_suffix(b"?").or_else(|| name.strip_suffix(b"!")).unwrap_or(name))
}
