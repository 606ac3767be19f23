//! Numbers. `Integer`, `Float` and `Math` are here; `Numeric`, `Rational` and `Complex` are in Ruby.

mod bits;
mod float;
mod integer;
mod math;
mod operands;
mod rounding;
mod text;

use superrb_runtime::{Array, Block, ClassId, Module, Rest, Result, Symbol, Value, Vm, symbol};
pub(crate) use text::{float_to_string, parse_float, parse_integer};

/// A frozen instance of `class` with two hidden parts.
fn pair(vm: &Vm, class: Module, parts: [(Symbol, Value); 2]) -> Value {
    let number = vm.new_object_with(class, &parts);
    number.freeze();
    number
}

fn rational(vm: &Vm, [numerator, denominator]: [Value; 2]) -> Value {
    pair(
        vm,
        vm.class(ClassId::RATIONAL),
        [(symbol!("__numerator"), numerator), (symbol!("__denominator"), denominator)],
    )
}

fn reduced(vm: &mut Vm, _: Value, numerator: Value, denominator: Value) -> Result {
    integer::lowest_terms(vm, numerator, denominator).map(|parts| rational(vm, parts))
}

fn complex(vm: &Vm, real: Value, imaginary: Value) -> Value {
    pair(vm, vm.class(ClassId::COMPLEX), [(symbol!("__real"), real), (symbol!("__imaginary"), imaginary)])
}

/// Leaves `Rational()` or `Complex()` to the class, for arguments that must be converted.
fn convert(vm: &mut Vm, class: ClassId, arguments: Rest) -> Result {
    vm.call_with(*vm.class(class), symbol!("__from"), arguments.forwarded(), Block::NONE)
}

fn to_rational(vm: &mut Vm, this: Value, arguments: Rest) -> Result {
    match *arguments {
        [numerator, denominator] if numerator.is_integer() && denominator.is_integer() => {
            reduced(vm, this, numerator, denominator)
        }
        _ => convert(vm, ClassId::RATIONAL, arguments),
    }
}

fn to_complex(vm: &mut Vm, _: Value, arguments: Rest) -> Result {
    let is_real = |part: Value| part.as_float().is_some() || part.is_integer();
    match *arguments {
        [real, imaginary] if is_real(real) && is_real(imaginary) => Ok(complex(vm, real, imaginary)),
        _ => convert(vm, ClassId::COMPLEX, arguments),
    }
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
        .private("__reduced", reduced)
        .private("__exactly", |vm: &mut Vm, _: Value, numerator: Value, denominator: Value| {
            rational(vm, [numerator, denominator])
        });
    vm.builtins(ClassId::COMPLEX)
        .on_singleton()
        .private("__exactly", |vm: &mut Vm, _: Value, real: Value, imaginary: Value| {
            complex(vm, real, imaginary)
        });
    vm.builtins(ClassId::KERNEL).function("Rational", to_rational).function("Complex", to_complex);
    vm.builtins(ClassId::COMPLEX).undefine("% < <= > >= between? clamp div divmod floor ceil modulo remainder round step truncate i positive? negative?");
    vm.builtins(ClassId::COMPLEX).constant("I", complex(vm, 0.into(), 1.into()));
    vm.builtins(ClassId::CORE)
        .method("rational_literal", reduced)
        .method("imaginary_literal", |vm: &mut Vm, _: Value, part: Value| vm.call(part, symbol!("i"), &[]));
    operands::install(vm);
    integer::install(vm);
    bits::install(vm);
    float::install(vm);
    rounding::install(vm);
    text::install(vm);
    math::install(vm);
}
