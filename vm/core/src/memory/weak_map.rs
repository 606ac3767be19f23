//! `ObjectSpace::WeakMap`: an entry lasts only while both its key and its value do.

use superrb_runtime::{
    Array, Block, ClassId, Module, Native, NativeData, OrderedMap, Result, Tracer, Value, Vm,
};

#[derive(Default)]
struct WeakMap(OrderedMap<Value, Value>);

type Map = Native<WeakMap>;

impl NativeData for WeakMap {
    fn type_name() -> &'static str {
        "ObjectSpace::WeakMap"
    }

    fn trace(&self, _: &mut Tracer) {}

    fn forget_dead(&mut self, tracer: &Tracer) {
        self.0.retain(|&key, &mut value| tracer.is_alive(key) && tracer.is_alive(value));
    }
}

pub(super) fn install(vm: &Vm, object_space: Module) {
    vm.builtins_of(vm.define_class(object_space, "WeakMap", vm.class(ClassId::OBJECT)))
        .include(ClassId::ENUMERABLE)
        .allocator(|vm, class| {
            let map = Native::new(vm, class, WeakMap::default());
            map.hold_weak_references(vm);
            *map
        })
        .method("[]", |vm: &mut Vm, this: Map, key: Value| this.get(vm).0.get(&key).copied())
        .method("[]=", |vm: &mut Vm, this: Map, key: Value, value: Value| {
            this.get_mut(vm).0.insert(key, value);
            value
        })
        .method("key? include? member?", |vm: &mut Vm, this: Map, key: Value| {
            this.get(vm).0.contains_key(&key)
        })
        .method("size length", |vm: &mut Vm, this: Map| this.get(vm).0.len())
        .method("keys", |vm: &mut Vm, this: Map| Array::collect(vm, this.get(vm).0.keys().copied()))
        .method("values", |vm: &mut Vm, this: Map| Array::collect(vm, this.get(vm).0.values().copied()))
        .method("delete", delete);
}

fn delete(vm: &mut Vm, this: Map, key: Value, fallback: Block) -> Result {
    match this.get_mut(vm).0.swap_remove(&key) {
        None if fallback.is_given() => fallback.call(vm, &[key]),
        removed => Ok(removed.unwrap_or_default()),
    }
}
