//! `BasicObject`, and the part of `Kernel` that concerns objects and control flow.

pub(crate) mod at_exit;
mod comparable;
mod control;
mod conversion;
mod copying;
mod identity;
pub(crate) mod object;
mod specials;
mod tracing;
mod variables;

use superrb_runtime::Vm;

pub(crate) fn install(vm: &Vm) {
    at_exit::install(vm);
    comparable::install(vm);
    control::install(vm);
    conversion::install(vm);
    copying::install(vm);
    identity::install(vm);
    object::install(vm);
    specials::install(vm);
    tracing::install(vm);
    variables::install(vm);
}
