//! `object_id` and the default `hash`.

use superrb_runtime::{ClassId, NativeData, OrderedMap, Tracer, Value, Vm};

/// The numbers given out so far. An address would not do, since it is reused once its object dies.
#[derive(Default)]
struct ObjectIds {
    of_live_objects: OrderedMap<Value, u64>,
    last: u64,
}

impl NativeData for ObjectIds {
    fn type_name() -> &'static str {
        "object ids"
    }

    fn trace(&self, _: &mut Tracer) {}

    fn forget_dead(&mut self, tracer: &Tracer) {
        self.of_live_objects.retain(|&object, _| tracer.is_alive(object));
    }
}

pub(super) fn install(vm: &Vm) {
    vm.builtins(ClassId::BASIC_OBJECT).method("__id__", object_id);
    vm.builtins(ClassId::KERNEL).method("object_id", object_id).method("hash", |vm: &mut Vm, this: Value| {
        vm.hash_code_value(vm.simple_hash_code(this).unwrap_or_else(|| vm.identity_hash_code(this)))
    });
}

/// Heap objects get multiples of 8, which no immediate value's bits are.
fn object_id(vm: &mut Vm, this: Value) -> i64 {
    match this {
        Value::FALSE => return 0,
        Value::NIL => return 8,
        _ if !this.is_heap() => return this.bits() as i64,
        _ => {}
    }
    let state = vm.state::<ObjectIds>();
    if state.get(vm).last == 0 {
        state.hold_weak_references(vm);
    }
    let ObjectIds { of_live_objects, last } = state.get_mut(vm);
    let number = *of_live_objects.entry(this).or_insert_with(|| {
        *last += 1;
        *last
    });
    (8 + 8 * number) as i64
}
