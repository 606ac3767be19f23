//! Allocating sets. A set is a plain object whose `__members` hash maps each member to true, and
//! has false as its default. Its methods are in `ruby/set`.

use superrb_runtime::{ClassId, Hash, Module, Value, Vm, symbol};

pub(crate) fn install(vm: &mut Vm) {
    let object = vm.class(ClassId::OBJECT);
    let class = vm.define_class(object, "Set", object);
    vm.builtins_of(class).include(ClassId::ENUMERABLE).allocator(allocate);
    class.reserve_variables(vm, 1);
}

fn allocate(vm: &Vm, class: Module) -> Value {
    let (set, members) = (vm.new_object(class), Hash::new(vm));
    members.set_default(vm, Value::FALSE, false);
    vm.init_ivar(set, symbol!("__members"), *members);
    set
}
