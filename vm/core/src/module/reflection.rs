//! Listing and testing for the methods of a module or an object.

use std::collections::HashSet;

use superrb_runtime::Visibility::{self, Private, Protected, Public};
use superrb_runtime::{Array, ClassId, Method, Module, Symbol, Value, Vm};

const CALLABLE: &[Visibility] = &[Public, Protected];

pub(super) fn install(vm: &Vm) {
    macro_rules! by_visibility {
        ($($prefix:literal => $wanted:expr,)*) => {$(
            vm.builtins(ClassId::MODULE)
                .method(concat!($prefix, "instance_methods"), |vm: &mut Vm, this: Module, inherit: Option<bool>| {
                    list(vm, this.ancestors().filter(|&module| module == this || inherit != Some(false)), $wanted)
                })
                .method(concat!($prefix, "method_defined?"), |vm: &mut Vm, this: Module, name: Symbol, inherit: Option<bool>| {
                    is_defined(vm, this, name, inherit != Some(false), $wanted)
                });
            vm.builtins(ClassId::KERNEL).method(concat!($prefix, "methods"), |vm: &mut Vm, this: Value, all: Option<bool>| {
                of_object(vm, this, all != Some(false), $wanted)
            });
        )*};
    }
    by_visibility! { "" => CALLABLE, "public_" => &[Public], "protected_" => &[Protected], "private_" => &[Private], }
    vm.builtins(ClassId::MODULE).method("undefined_instance_methods", |vm: &mut Vm, this: Module| {
        Array::collect(
            vm,
            this.own_methods().into_iter().filter(|method| method.is_undefined()).map(Method::name),
        )
    });
    vm.builtins(ClassId::KERNEL)
        .method("singleton_methods", |vm: &mut Vm, this: Value, all: Option<bool>| {
            singleton_methods(vm, this, all != Some(false))
        });
}

/// Whether it is one of the core library's private helpers.
fn is_internal(method: Method) -> bool {
    method.visibility() == Private
        && method.is_core()
        && method.name().bytes().starts_with(b"__")
        && !method.name().bytes().ends_with(b"__")
}

fn list(vm: &Vm, owners: impl Iterator<Item = Module>, wanted: &[Visibility]) -> Array {
    let mut seen = HashSet::new();
    let first_entries = owners.flat_map(Module::own_methods).filter(|method| seen.insert(method.name()));
    let shown = |method: &Method| {
        !method.is_undefined() && wanted.contains(&method.visibility()) && !is_internal(*method)
    };
    Array::collect(vm, first_entries.filter(shown).map(Method::name))
}

fn is_defined(vm: &Vm, module: Module, name: Symbol, inherit: bool, wanted: &[Visibility]) -> bool {
    let method = if inherit { module.find_method(vm, name) } else { module.own_method(name) };
    method.is_some_and(|method| !method.is_undefined() && wanted.contains(&method.visibility()))
}

fn of_object(vm: &Vm, object: Value, all: bool, wanted: &[Visibility]) -> Array {
    let (class, real_class) = (vm.class_of(object), vm.real_class_of(object));
    match wanted {
        _ if all => list(vm, class.ancestors(), wanted),
        CALLABLE => singleton_methods(vm, object, false),
        _ => {
            list(vm, class.ancestors().take_while(|&module| module != real_class).chain([real_class]), wanted)
        }
    }
}

fn singleton_methods(vm: &Vm, object: Value, all: bool) -> Array {
    let singletons = vm.class_of(object).superclasses().take_while(|class| class.attached().is_some());
    match all {
        true => list(vm, singletons.flat_map(Module::own_ancestors), CALLABLE),
        false => list(vm, vm.existing_singleton_class(object).into_iter(), CALLABLE),
    }
}
