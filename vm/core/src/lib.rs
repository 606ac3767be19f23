//! Ruby's core library. `README.md` beside this crate's manifest says how to add to it.

mod array;
mod enumerable;
mod enumerator;
mod file;
mod hash;
mod io;
mod library;
mod numeric;
mod process;
mod random;
mod range;
mod record;
mod set;
mod thread;
mod time;

pub use library::compile_library;
use superrb_runtime::Vm;

/// Defines every core class and method.
pub fn install(vm: &mut Vm) {
    numeric::install(vm);
    random::install(vm);
    enumerable::install(vm);
    array::install(vm);
    hash::install(vm);
    range::install(vm);
    enumerator::install(vm);
    set::install(vm);
    record::install(vm);
    io::install(vm);
    file::install(vm);
    process::install(vm);
    thread::install(vm);
    time::install(vm);
    library::install(vm);
    vm.finish_boot();
}
