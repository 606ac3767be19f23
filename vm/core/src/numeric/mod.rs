//! Numbers. `Integer`, `Float` and `Math` are here; `Numeric`, `Rational` and `Complex` are in Ruby.

mod bits;
mod float;
mod integer;
mod math;
mod operands;
mod rounding;
mod text;

use superrb_runtime::{Array, ClassId, Module, Symbol, Value, Vm, symbol};
pub(crate) use text::{float_to_string, parse_float, parse_integer};

/// A frozen instance of `class` with two hidden parts.
fn pair(vm: &Vm, class: Module, parts: [(Symbol, Value); 2]) -> Value {
    let number = vm.new_object(class);
    parts.into_iter().for_each(|(name, part)| vm.init_ivar(number, name, part));
    number.freeze();
    number
}

pub(crate) fn install(vm: &mut Vm) {
    vm.builtins(ClassId::NUMERIC)
        .include(ClassId::COMPARABLE)
        .private("__coerced", operands::coerced_call)
        .private("__compare_coerced", operands::coerced_comparison);
    for id in [ClassId::INTEGER, ClassId::FLOAT, ClassId::RATIONAL, ClassId::COMPLEX] {
        vm.builtins(id).without_new();
    }
    for id in [ClassId::RATIONAL, ClassId::COMPLEX] {
        vm.class(id).reserve_variables(vm, 2);
        vm.builtins(id).on_singleton().undefine("allocate");
    }
    vm.builtins(ClassId::RATIONAL)
        .on_singleton()
        .private("__ask", |vm: &mut Vm, _: Value, value: Value, name: Symbol| {
            Ok(vm.call_if_defined(value, name, &[])?.map(|answer| Array::from_slice(vm, &[answer])))
        })
        .private("__class_name", |vm: &mut Vm, _: Value, value: Value| vm.class_name_of(value))
        .private("__exactly", |vm: &mut Vm, class: Module, numerator: Value, denominator: Value| {
            pair(vm, class, [(symbol!("__numerator"), numerator), (symbol!("__denominator"), denominator)])
        });
    vm.builtins(ClassId::COMPLEX).on_singleton().private(
        "__exactly",
        |vm: &mut Vm, class: Module, real: Value, imaginary: Value| {
            pair(vm, class, [(symbol!("__real"), real), (symbol!("__imaginary"), imaginary)])
        },
    );
    let complex = vm.builtins(ClassId::COMPLEX).undefine("% < <= > >= between? clamp div divmod floor ceil modulo remainder round step truncate i positive? negative?");
    complex.constant(
        "I",
        pair(vm, complex.module, [(symbol!("__real"), 0.into()), (symbol!("__imaginary"), 1.into())]),
    );
    vm.builtins(ClassId::CORE)
        .method("rational_literal", |vm: &mut Vm, _: Value, numerator: Value, denominator: Value| {
            vm.call(*vm.class(ClassId::RATIONAL), symbol!("__reduced"), &[numerator, denominator])
        })
        .method("imaginary_literal", |vm: &mut Vm, _: Value, part: Value| vm.call(part, symbol!("i"), &[]));
    operands::install(vm);
    integer::install(vm);
    bits::install(vm);
    float::install(vm);
    rounding::install(vm);
    text::install(vm);
    math::install(vm);
}
