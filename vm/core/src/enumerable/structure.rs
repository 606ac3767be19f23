//! Comparing, hashing and showing collections, which may contain themselves.

use std::cell::Cell;

use superrb_runtime::{ClassId, Encoding, Result, Str, Symbol, Value, Vm, sym, symbol};

/// One of Ruby's two tests of equal value.
#[derive(Clone, Copy)]
pub(crate) enum Equality {
    /// `==`
    Loose,
    /// `eql?`
    Strict,
}

impl Equality {
    pub fn name(self) -> Symbol {
        match self {
            Self::Loose => sym::EQUAL,
            Self::Strict => sym::EQL,
        }
    }

    #[inline]
    pub fn holds(self, vm: &mut Vm, a: Value, b: Value) -> Result<bool> {
        match self {
            Self::Loose => vm.equal(a, b),
            Self::Strict => vm.eql(a, b),
        }
    }

    /// Whether it holds for all `pairs`, which are the parts of the two `wholes`. A comparison that
    /// comes back to the same two counts as holding.
    #[inline]
    pub fn holds_for_parts(
        self,
        vm: &mut Vm,
        wholes: (Value, Value),
        pairs: impl Iterator<Item = (Value, Value)>,
    ) -> Result<bool> {
        for (a, b) in pairs {
            if !self.holds_for_part(vm, wholes, a, b)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    #[inline]
    pub fn holds_for_part(self, vm: &mut Vm, wholes: (Value, Value), a: Value, b: Value) -> Result<bool> {
        if a == b || is_leaf(vm, a) && is_leaf(vm, b) {
            return self.holds(vm, a, b);
        }
        Ok(vm.guard_recursion(self.name(), wholes.0, wholes.1, |vm| self.holds(vm, a, b))?.unwrap_or(true))
    }
}

/// Whether `value` is known to contain no other.
#[inline]
pub(crate) fn is_leaf(vm: &Vm, value: Value) -> bool {
    !value.is_heap() || vm.class_id_of(value) == ClassId::STRING
}

thread_local! {
    /// Whether the outermost `hash` that is running has met a structure that contains itself.
    static MET_CYCLE: Cell<bool> = const { Cell::new(false) };
}

/// The `hash` of `whole`, whose code `compute` gives. Structures with a cycle are `eql?` however far
/// they are unrolled, so they all hash alike.
pub(crate) fn hash_of_structure(
    vm: &mut Vm,
    whole: Value,
    compute: impl Fn(&mut Vm) -> Result<u64>,
) -> Result {
    let guarded = |vm: &mut Vm| {
        let code = vm.guard_recursion(sym::HASH, whole, Value::NIL, &compute)?;
        MET_CYCLE.set(MET_CYCLE.get() || code.is_none());
        Ok(code.unwrap_or(0))
    };
    let outermost = vm.guard_recursion(symbol!("outermost hash"), Value::NIL, Value::NIL, |vm| {
        MET_CYCLE.set(false);
        guarded(vm).map(|code| if MET_CYCLE.get() { 0 } else { code })
    })?;
    let code = outermost.map_or_else(|| guarded(vm), Ok)?;
    Ok(vm.hash_code_value(code))
}

/// The `hash` of `whole`, which is made of `parts` in order. `seed` tells kinds of whole apart.
pub(crate) fn hash_of_parts<Parts: Iterator<Item = Value>>(
    vm: &mut Vm,
    whole: Value,
    seed: u64,
    parts: impl Fn() -> Parts,
) -> Result {
    if let Some(code) =
        parts().try_fold(seed, |code, part| Some(Vm::combine_hash_codes(code, vm.simple_hash_code(part)?)))
    {
        return Ok(vm.hash_code_value(code));
    }
    hash_of_structure(vm, whole, |vm| {
        parts().try_fold(seed, |code, part| Ok(Vm::combine_hash_codes(code, vm.hash_code(part)?)))
    })
}

/// The text of an `inspect`, as it is built.
#[derive(Clone, Copy)]
pub(crate) struct Inspection(Str);

impl Inspection {
    /// What `write` writes, or `if_recursive` if `whole` is already being inspected.
    pub fn of(
        vm: &mut Vm,
        whole: Value,
        if_recursive: &str,
        write: impl FnOnce(&mut Vm, Self) -> Result<()>,
    ) -> Result<Str> {
        let text = Self(Str::with_capacity(vm, 40, Encoding::Utf8));
        if vm.guard_recursion(symbol!("inspect"), whole, Value::NIL, |vm| write(vm, text))?.is_none() {
            text.literal(vm, if_recursive);
        }
        Ok(text.0)
    }

    pub fn literal(self, vm: &mut Vm, text: impl AsRef<[u8]>) {
        self.0.push_bytes(vm, text);
    }

    /// Writes a comma before every part but the first.
    pub fn separate(self, vm: &mut Vm, index: usize) {
        if index > 0 {
            self.literal(vm, ", ");
        }
    }

    pub fn value(self, vm: &mut Vm, value: Value) -> Result<()> {
        let shown = vm.inspect_string(value)?;
        if shown.encoding() == Encoding::Utf8 || shown.is_ascii(vm) {
            return self.0.append(vm, shown);
        }
        // Text in another encoding is escaped, as that string's own `inspect` would.
        let quoted = vm.inspect_string(*shown)?.lossy(vm).replace("\\\"", "\"");
        self.literal(vm, quoted.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(&quoted));
        Ok(())
    }
}

/// Whether `name` is an identifier or a constant's name.
pub(crate) fn is_identifier(name: &[u8]) -> bool {
    crate::module::names::is_identifier(name) && std::str::from_utf8(name).is_ok()
}
