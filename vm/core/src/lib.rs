//! Ruby's core library. `README.md` beside this crate's manifest says how to add to it.

mod library;
mod numeric;
mod random;

pub use library::compile_library;
use superrb_runtime::Vm;

/// Defines every core class and method.
pub fn install(vm: &mut Vm) {
    numeric::install(vm);
    random::install(vm);
    library::install(vm);
    vm.finish_boot();
}
