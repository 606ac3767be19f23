//! `GC` and `ObjectSpace`.

mod weak_map;

use superrb_runtime::{Array, ClassId, Hash, Keywords, Module, Result, Symbol, Value, Vm, raise};

pub(crate) fn install(vm: &Vm) {
    let object = vm.class(ClassId::OBJECT);
    let collect = |vm: &mut Vm, _: Value, _: Keywords| vm.collect_garbage();
    vm.builtins_of(vm.define_module(object, "GC"))
        .singleton("start", collect)
        .method("garbage_collect", collect)
        .singleton("enable", |vm: &mut Vm, _: Value| vm.disable_collection(false))
        .singleton("disable", |vm: &mut Vm, _: Value| vm.disable_collection(true))
        .singleton("count", |vm: &mut Vm, _: Value| statistics(vm)[0].1)
        .singleton("stat", stat);
    let object_space = vm.define_module(object, "ObjectSpace");
    vm.builtins_of(object_space).function("garbage_collect", collect).function("__instances", instances);
    weak_map::install(vm, object_space);
}

pub(crate) fn install_objspace(vm: &mut Vm) -> Result<()> {
    let object_space = vm.define_module(vm.class(ClassId::OBJECT), "ObjectSpace");
    vm.builtins_of(object_space)
        .function("memsize_of", |vm: &mut Vm, _: Value, object: Value| vm.size_of(object));
    Ok(())
}

fn statistics(vm: &Vm) -> [(&'static str, u64); 4] {
    let heap = vm.heap_statistics();
    [
        ("count", heap.minor_collections + heap.full_collections),
        ("minor_gc_count", heap.minor_collections),
        ("major_gc_count", heap.full_collections),
        ("total_allocated_objects", heap.allocations),
    ]
}

fn stat(vm: &mut Vm, _: Value, wanted: Option<Value>) -> Result {
    let figures = statistics(vm).map(|(name, figure)| (Symbol::new(name), Value::count(figure as usize)));
    if let Some(key) = wanted.and_then(Value::as_symbol) {
        let Some(&(_, figure)) = figures.iter().find(|(name, _)| *name == key) else {
            raise!(vm, ARGUMENT_ERROR, "unknown key: {key}")
        };
        return Ok(figure);
    }
    let hash = match wanted.and_then(Value::non_nil).map(Value::cast::<Hash>) {
        None => Hash::new(vm),
        Some(Some(given)) => given,
        Some(None) => raise!(vm, TYPE_ERROR, "non-hash or symbol given"),
    };
    vm.check_frozen(*hash)?;
    figures.into_iter().try_for_each(|(name, figure)| hash.insert(vm, name.into(), figure).map(drop))?;
    Ok(*hash)
}

/// The heap cannot be walked, but there is a table of modules.
fn instances(vm: &mut Vm, _: Value, class: Module) -> Result<Array> {
    if !class.inherits(vm.class(ClassId::MODULE)) {
        raise!(vm, NOT_IMPLEMENTED_ERROR, "ObjectSpace.each_object lists only classes and modules");
    }
    let is_unseen_metaclass = |module: Module| {
        module.attached().is_some_and(Value::is::<Module>) && module.own_methods().is_empty()
    };
    let is_shown = |&module: &Module| {
        module.id() != ClassId::CORE && !is_unseen_metaclass(module) && vm.is_kind_of(*module, class)
    };
    Ok(Array::collect(vm, vm.modules().into_iter().filter(is_shown)))
}
