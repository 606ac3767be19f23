//! `nil`, `true` and `false`.

use superrb_runtime::{Array, ClassId, Hash, Value, Vm, symbol};

use crate::encoding::{ascii, frozen_ascii};

pub(super) fn install(vm: &Vm) {
    for (class, text) in [(ClassId::NIL, ""), (ClassId::TRUE, "true"), (ClassId::FALSE, "false")] {
        vm.init_ivar(*vm.class(class), symbol!("__text"), *frozen_ascii(vm, text));
        vm.builtins(class)
            .without_new()
            .method("&", |_: &mut Vm, this: bool, other: bool| this & other)
            .method("===", |_: &mut Vm, this: Value, other: Value| this == other)
            .method(
                if class == ClassId::NIL { "to_s" } else { "to_s inspect" },
                |vm: &mut Vm, this: Value| vm.ivar(*vm.class_of(this), symbol!("__text")),
            )
            .method(
                if class == ClassId::TRUE { "^" } else { "^ |" },
                |_: &mut Vm, this: bool, other: bool| this ^ other,
            );
    }
    vm.builtins(ClassId::TRUE).method("|", |_: &mut Vm, _: Value, _: Value| true);
    vm.builtins(ClassId::NIL)
        .method("nil?", |_: &mut Vm, _: Value| true)
        .method("inspect", |vm: &mut Vm, _: Value| ascii(vm, "nil"))
        .method("to_a", |vm: &mut Vm, _: Value| Array::new(vm))
        .method("to_h", |vm: &mut Vm, _: Value| Hash::new(vm))
        .method("to_i", |_: &mut Vm, _: Value| 0)
        .method("to_f", |_: &mut Vm, _: Value| 0.0)
        .method("=~", |_: &mut Vm, _: Value, _: Value| ());
}
