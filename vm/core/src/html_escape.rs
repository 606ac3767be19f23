//! `erb/escape`, which ERB uses where it is present.

use superrb_runtime::{ClassId, Result, Str, Value, Vm};

fn entity(byte: u8) -> Option<&'static str> {
    Some(match byte {
        b'&' => "&amp;",
        b'<' => "&lt;",
        b'>' => "&gt;",
        b'"' => "&quot;",
        b'\'' => "&#39;",
        _ => return None,
    })
}

/// Text that needs no escaping is returned as it is.
fn html_escape(vm: &mut Vm, _: Value, value: Value) -> Result<Str> {
    let text = vm.to_s(value)?;
    if text.bytes(vm).iter().all(|&byte| entity(byte).is_none()) {
        return Ok(text);
    }
    let mut escaped = Vec::with_capacity(2 * text.len());
    for byte in text.bytes(vm) {
        escaped.extend_from_slice(entity(*byte).map_or(std::slice::from_ref(byte), str::as_bytes));
    }
    Ok(Str::encoded(vm, &escaped, text.encoding()))
}

pub(crate) fn install(vm: &mut Vm) -> Result<()> {
    let object = vm.class(ClassId::OBJECT);
    let escape = vm.define_module(vm.define_class(object, "ERB", object), "Escape");
    vm.builtins_of(escape).function("html_escape", html_escape);
    Ok(())
}
