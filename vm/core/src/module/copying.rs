//! Copying what one module holds into another, for `dup` and `clone`.

use superrb_runtime::{ClassId, Module, Result, Value, Vm, raise};

pub(super) fn install(vm: &Vm) {
    vm.builtins(ClassId::MODULE).private("initialize_copy", |vm: &mut Vm, this: Module, original: Module| {
        if this.name().is_some() {
            raise!(
                vm,
                TYPE_ERROR,
                "already initialized {}",
                if this.is_class() { "class" } else { "module" }
            );
        }
        copy_contents(vm, this, original);
        copy_singleton(vm, *this, *original).map(|()| this)
    });
}

/// An empty module of the same kind as `original`.
pub(crate) fn blank_like(vm: &Vm, original: Module) -> Result<Module> {
    match original.superclass() {
        _ if original.attached().is_some() => raise!(vm, TYPE_ERROR, "can't copy singleton class"),
        None if original.is_class() => raise!(vm, TYPE_ERROR, "can't copy the root class"),
        None => Ok(Module::new_module(vm, vm.real_class_of(*original))),
        Some(superclass) => {
            let class = Module::new_class(vm, superclass);
            class.set_allocator(original.allocator());
            Ok(class)
        }
    }
}

/// Gives `copy` the singleton methods of `original`.
pub(crate) fn copy_singleton(vm: &Vm, copy: Value, original: Value) -> Result<()> {
    if let Some(source) = vm.existing_singleton_class(original) {
        let singleton = vm.singleton_class(copy)?;
        vm.copy_ivars(*singleton, *source);
        copy_contents(vm, singleton, source);
    }
    Ok(())
}

fn copy_contents(vm: &Vm, copy: Module, original: Module) {
    for method in original.own_methods() {
        copy.add_method(vm, super::methods::transplant(vm, method, copy, method.visibility()));
    }
    original.constants().into_iter().for_each(|(name, constant)| copy.put_constant(vm, name, constant));
    let mut chain: Vec<Module> = original.own_ancestors().collect();
    let mut prepended = false;
    while let Some(module) = chain.pop() {
        match module {
            _ if module == original => prepended = true,
            _ if module.inherits(copy) => {}
            _ if prepended => copy.prepend(vm, module),
            _ => copy.include(vm, module),
        }
    }
}
