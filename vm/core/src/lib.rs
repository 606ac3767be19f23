//! Ruby's core library. `README.md` beside this crate's manifest says how to add to it.

mod array;
mod callable;
mod digest;
mod encoding;
mod enumerable;
mod enumerator;
mod eval;
mod exception;
mod file;
mod format;
mod hash;
mod io;
mod json;
mod kernel;
mod library;
mod loading;
mod marshal;
mod memory;
mod module;
mod numeric;
mod pack;
mod process;
pub mod program;
mod random;
mod range;
mod record;
mod regexp;
mod set;
mod string;
mod string_scanner;
mod symbol;
mod syntax;
mod thread;
mod time;
mod warning;

pub use exception::errno::describe as describe_os_error;
pub use library::compile_library;
use superrb_runtime::Vm;

/// Defines every core class and method.
pub fn install(vm: &mut Vm) {
    kernel::install(vm);
    module::install(vm);
    callable::install(vm);
    eval::install(vm);
    exception::install(vm);
    warning::install(vm);
    loading::install(vm);
    memory::install(vm);
    program::install(vm);
    syntax::install(vm);
    numeric::install(vm);
    random::install(vm);
    encoding::install(vm);
    string::install(vm);
    symbol::install(vm);
    regexp::install(vm);
    format::install(vm);
    pack::install(vm);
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
    marshal::install(vm);
    library::install(vm);
    loading::register_preloaded(vm);
    vm.finish_boot();
}
