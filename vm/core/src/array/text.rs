//! An array as text: `inspect` and `join`.

use superrb_runtime::{Array, ClassId, Encoding, OrNil, Result, Str, Value, Vm, raise, symbol};

use crate::enumerable::structure::Inspection;

pub(super) fn install(vm: &mut Vm) {
    vm.builtins(ClassId::ARRAY).method("inspect to_s", inspect).method("join", join);
}

fn inspect(vm: &mut Vm, this: Array) -> Result<Str> {
    if this.is_empty() {
        return Ok(Str::encoded(vm, b"[]", Encoding::UsAscii));
    }
    Inspection::of(vm, *this, "[...]", |vm, text| {
        text.literal(vm, "[");
        for (index, element) in this.iter().enumerate() {
            text.separate(vm, index);
            text.value(vm, element)?;
        }
        text.literal(vm, "]");
        Ok(())
    })
}

fn join(vm: &mut Vm, this: Array, OrNil(separator): OrNil<Value>) -> Result<Str> {
    let default = if separator.is_none() { vm.global(symbol!("$,"))?.non_nil() } else { None };
    if default.is_some() {
        crate::warning::warn_deprecated(vm, "$, is set to non-nil value")?;
    }
    let separator = separator.or(default).filter(|_| !this.is_empty());
    let separator = separator.map(|separator| vm.convert(separator)).transpose()?;
    join_with(vm, this, separator)
}

pub(super) fn join_with(vm: &mut Vm, array: Array, separator: Option<Str>) -> Result<Str> {
    let each = separator.map_or(0, Str::len);
    let guess = array.iter().map(|element| each + element.cast().map_or(2, Str::len)).sum::<usize>();
    let text = Str::with_capacity(vm, guess.min(1 << 24), Encoding::UsAscii);
    Joiner { text, separator, started: false }.elements(vm, array)?;
    Ok(text)
}

struct Joiner {
    text: Str,
    separator: Option<Str>,
    /// Whether an element has been written. The first one sets the encoding.
    started: bool,
}

impl Joiner {
    fn elements(&mut self, vm: &mut Vm, array: Array) -> Result<()> {
        for (index, element) in array.iter().enumerate() {
            if let Some(separator) = self.separator.filter(|_| index > 0) {
                self.text.append(vm, separator)?;
            }
            self.element(vm, element)?;
        }
        Ok(())
    }

    fn element(&mut self, vm: &mut Vm, element: Value) -> Result<()> {
        if let Some(n) = element.as_fixnum() {
            self.started = true;
            self.text.push_bytes(vm, itoa::Buffer::new().format(n));
            return Ok(());
        }
        if element.is_heap() {
            if !element.is::<Array>()
                && let Some(string) = vm.try_string(element)?
            {
                return self.string(vm, string);
            }
            if let Some(nested) = vm.try_array(element)? {
                return match vm
                    .guard_recursion(symbol!("join"), element, Value::NIL, |vm| self.elements(vm, nested))?
                {
                    Some(()) => Ok(()),
                    None => raise!(vm, ARGUMENT_ERROR, "recursive array join"),
                };
            }
        }
        let string = vm.to_s(element)?;
        self.string(vm, string)
    }

    fn string(&mut self, vm: &mut Vm, string: Str) -> Result<()> {
        if !std::mem::replace(&mut self.started, true) && self.text.is_ascii(vm) {
            self.text.set_encoding(string.encoding());
        }
        self.text.append(vm, string)
    }
}
