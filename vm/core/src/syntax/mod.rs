//! The methods of the hidden core object, which the compiler calls for syntax that has no
//! instruction of its own. Each acts on behalf of the frame that calls it.

mod blocks;
mod classes;
mod literals;
mod matching;
mod methods;
mod patterns;
mod variables;

use superrb_runtime::{ClassId, FrameRef, Vm};

pub(crate) fn install(vm: &Vm) {
    let core = vm.builtins(ClassId::CORE);
    blocks::install(core);
    classes::install(core);
    literals::install(core);
    matching::install(core);
    methods::install(core);
    patterns::install(core);
    variables::install(core);
}

/// The frame whose syntax is being carried out.
fn site(vm: &Vm) -> FrameRef<'_> {
    vm.bytecode_frame().expect("only bytecode can name the core object")
}
