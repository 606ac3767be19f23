//! `dup` and `clone`: a blank object, the instance variables, then the class's `initialize_copy`.

use superrb_runtime::{
    Arguments, Block, ClassId, Keywords, Module, Native, Proc, Result, Symbol, Value, Vm, raise, symbol,
};

use crate::callable::method::MethodObject;
use crate::eval::binding::Binding;
use crate::module::copying::{blank_like, copy_singleton};

pub(super) fn install(vm: &Vm) {
    vm.builtins(ClassId::KERNEL)
        .method("dup", dup)
        .method("clone", clone)
        .private("initialize_copy", initialize_copy)
        .private("initialize_dup", |vm: &mut Vm, this: Value, original: Value| {
            vm.call(this, symbol!("initialize_copy"), &[original]).map(|_| this)
        })
        .private("initialize_clone", |vm: &mut Vm, this: Value, original: Value, _: Keywords| {
            vm.call(this, symbol!("initialize_copy"), &[original]).map(|_| this)
        });
}

fn is_its_own_copy(vm: &Vm, value: Value) -> bool {
    !value.is_heap()
        || matches!(
            vm.class_id_of(value),
            ClassId::INTEGER | ClassId::FLOAT | ClassId::RATIONAL | ClassId::COMPLEX
        )
}

fn uninitialized_copy(vm: &Vm, original: Value) -> Result {
    let class = vm.real_class_of(original);
    let copy = None
        .or_else(|| Some(blank_like(vm, original.cast::<Module>()?).map(Value::from)))
        .or_else(|| Some(Ok(*original.cast::<Proc>()?.copy_as(vm, class))))
        .or_else(|| Some(Ok(*original.cast::<Native<MethodObject>>()?.get(vm).wrap(vm))))
        .or_else(|| Some(Ok(*original.cast::<Native<Binding>>()?.get(vm).clone().wrap(vm))))
        .unwrap_or_else(|| class.allocate_instance(vm))?;
    vm.copy_ivars(copy, original);
    Ok(copy)
}

fn dup(vm: &mut Vm, this: Value) -> Result {
    if is_its_own_copy(vm, this) {
        return Ok(this);
    }
    let copy = uninitialized_copy(vm, this)?;
    // Kernel's own hooks only lead from one to the next, and do nothing to a fresh copy.
    let is_overridden = |&hook: &Symbol| {
        vm.find_method(copy, hook)
            .is_none_or(|method| !method.is_core() || method.owner().id() != ClassId::KERNEL)
    };
    let hook = [symbol!("initialize_dup"), symbol!("initialize_copy")].into_iter().find(is_overridden);
    hook.map_or(Ok(copy), |hook| vm.call(copy, hook, &[this]).map(|_| copy))
}

fn clone(vm: &mut Vm, this: Value, keywords: Keywords) -> Result {
    let [freeze] = keywords.only(vm, ["freeze"])?;
    let freeze = freeze.and_then(Value::non_nil);
    match freeze {
        None | Some(Value::TRUE) if is_its_own_copy(vm, this) => return Ok(this),
        Some(Value::FALSE) if is_its_own_copy(vm, this) => {
            raise!(vm, ARGUMENT_ERROR, "can't unfreeze {}", vm.class_name_of(this))
        }
        None | Some(Value::TRUE | Value::FALSE) => {}
        Some(other) => raise!(vm, ARGUMENT_ERROR, "unexpected value for freeze: {}", vm.class_name_of(other)),
    }
    let copy = uninitialized_copy(vm, this)?;
    copy_singleton(vm, copy, this)?;
    let values = [this, keywords.0.map_or(Value::NIL, Value::from)];
    let arguments =
        Arguments { values: &values[..1 + usize::from(freeze.is_some())], keywords: freeze.is_some() };
    vm.call_with(copy, symbol!("initialize_clone"), arguments, Block::NONE)?;
    if freeze.map_or(this.is_frozen(), Value::truthy) {
        copy.freeze();
    }
    Ok(copy)
}

fn initialize_copy(vm: &mut Vm, this: Value, original: Value) -> Result {
    if this != original {
        vm.check_frozen(this)?;
        if vm.real_class_of(this) != vm.real_class_of(original) {
            raise!(vm, TYPE_ERROR, "initialize_copy should take same class object");
        }
    }
    Ok(this)
}
