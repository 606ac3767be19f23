//! Code as an object: `Proc`, `Method` and `UnboundMethod`.

pub(crate) mod method;
pub(crate) mod parameters;
pub(crate) mod proc;

use superrb_runtime::{Array, Str, Vm};

pub(crate) fn install(vm: &Vm) {
    method::install(vm);
    proc::install(vm);
}

/// What `source_location` gives.
pub(crate) fn location_pair(vm: &Vm, file: &str, line: i32) -> Array {
    Array::from_slice(vm, &[*Str::new(vm, file), line.into()])
}
