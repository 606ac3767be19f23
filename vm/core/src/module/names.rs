//! Which names suit a constant and each kind of variable.

use bstr::ByteSlice;
use superrb_runtime::{ClassId, Result, Symbol, Value, Vm};

pub(crate) fn is_identifier(name: &[u8]) -> bool {
    name.first().is_some_and(|first| !first.is_ascii_digit())
        && name.iter().all(|&byte| byte == b'_' || byte.is_ascii_alphanumeric() || !byte.is_ascii())
}

pub(crate) fn is_constant(name: &[u8]) -> bool {
    is_identifier(name) && name.chars().next().is_some_and(char::is_uppercase)
}

pub(crate) fn is_local_variable(name: &[u8]) -> bool {
    is_identifier(name) && !is_constant(name)
}

pub(crate) fn is_instance_variable(name: &[u8]) -> bool {
    name.strip_prefix(b"@").is_some_and(is_identifier)
}

pub(crate) fn is_class_variable(name: &[u8]) -> bool {
    name.strip_prefix(b"@@").is_some_and(is_identifier)
}

/// The name that a reflective method of `receiver` was given, or a `NameError` that `complaint` words.
pub(crate) fn checked(
    vm: &mut Vm,
    receiver: Value,
    given: Value,
    suits: fn(&[u8]) -> bool,
    complaint: fn(Symbol) -> String,
) -> Result<Symbol> {
    let name = vm.convert::<Symbol>(given)?;
    if suits(name.bytes()) {
        return Ok(name);
    }
    let error = vm.name_error(ClassId::NAME_ERROR, &complaint(name), receiver, name);
    Err(error.with(vm, superrb_runtime::symbol!("__name"), given))
}
