//! Classes, instances, and the lookup of fields and methods.

/// `methods` holds a closure or nil for each name.
struct Class { methods: Values, initializer: Value }
struct Instance { class: *Class, shape: *Shape, fields: Values }
/// `positions` holds, for each name, where instances of this shape keep that field, or `ABSENT`.
struct Shape { final positions: Positions }
struct Positions { items: *u32 }

extern const ABSENT: u32 = Shape::ABSENT;

fn position_of(instance: *Instance, name: Name) -> u32 { instance.shape.positions.items[name as u32] }

fn class_in(v: Value) -> *Class {
    guard tag(v) == CLASS;
    address(v) as *Class
}

struct Instances { free: FreeInstances, available: usize }
struct FreeInstances { items: **Instance }

extern fn restock_instances(vm, frame: *Frame) [writes, cold];

fn instantiate(class: *Class) -> Value {
    if unlikely(vm.heap.instances.available == 0) { restock_instances(vm, fp) }
    let index = vm.heap.instances.available - 1;
    vm.heap.instances.available = index;
    let instance = vm.heap.instances.free.items[index];
    instance.class = class;
    instance.shape = vm.empty_shape;
    Object(instance)
}

extern fn new_class(vm, frame: *Frame, name: Value) -> Value [allocates];
extern fn copy_methods(vm, class: Value, superclass: Value) [raises];
extern fn add_method(class: Value, name: Name, method: Value) [writes];

insn class(to: Register, name: Value) (--) = { r[to] = new_class(vm, fp, name) }
insn inherit(class: Register, superclass: Register) (--) = { copy_methods(vm, r[class], r[superclass]) }
insn method(class: Register, name: Name, from: Register) (--) = { add_method(r[class], name, r[from]) }

/// The last shape that a site met. `found` says that it has the field and is the only one met, and
/// `successor` is what it becomes by gaining the field.
struct FieldCache { shape: *Shape, successor: *Shape, position: u32, found: bool }

extern fn resolve_field(cache: *FieldCache, object: Value, name: Name, adds: bool) [writes];
extern fn read_property(vm, frame: *Frame, object: Value, name: Name) -> Value [allocates, raises];
extern fn write_field(vm, object: Value, name: Name, value: Value) [raises];
extern fn grow_fields(object: Value) [writes, cold];

fn shaped(v: Value, shape: *Shape) -> *Instance {
    let instance = Object(v)?;
    guard instance.shape == shape;
    instance
}

/// Guards that `v` has the field, whatever its shape.
fn field(v: Value, name: Name) -> *Value {
    let instance = Object(v)?;
    let position = position_of(instance, name);
    guard position != ABSENT;
    instance.fields.items + position
}

/// Reads a field, or binds a method.
insn get_property(to: Register, object: Register, name: Name) (--)
    cache FieldCache = resolve_field(cache, r[object], name, false)
{
    cached if cache.found { r[to] = shaped(r[object], cache.shape).fields.items[cache.position] }
    polymorphic { r[to] = field(r[object], name)[0] }
    else { r[to] = read_property(vm, fp, r[object], name) }
}

insn set_field(object: Register, name: Name, from: Register) (--)
    cache FieldCache = resolve_field(cache, r[object], name, true)
{
    cached if cache.found { shaped(r[object], cache.shape).fields.items[cache.position] = r[from] }
    added if !cache.successor.is_null() {
        let instance = shaped(r[object], cache.shape);
        if unlikely(cache.position as usize == instance.fields.length) { grow_fields(r[object]) }
        instance.fields.items[cache.position] = r[from];
        instance.shape = cache.successor
    }
    polymorphic { field(r[object], name)[0] = r[from] }
    else { write_field(vm, r[object], name, r[from]) }
}

/// Prepares the call `object.name(...)` without binding the method. Fused with that `call`, it is an
/// "invoke" instruction.
insn get_method(to: Register, this: Register, object: Register, name: Name) (--) {
    method {
        let instance = Object(r[object])?;
        let method = Callable(instance.class.methods.items[name as u32])?;
        guard position_of(instance, name) == ABSENT;
        r[this] = r[object];
        r[to] = Callable(method)
    }
    field { r[to] = field(r[object], name)[0] }
    else { r[to] = read_property(vm, fp, r[object], name) }
}

extern fn undefined_property(vm, name: Name) [transfers];
extern fn bind_method(vm, frame: *Frame, method: Value, receiver: Value) -> Value [allocates];

/// Finds a method of `superclass`, which `inherit` has checked to be a class.
insn get_super(to: Register, superclass: Register, name: Name) (--) = {
    let method = (address(r[superclass]) as *Class).methods.items[name as u32];
    if unlikely(method == NIL) { transfer undefined_property(vm, name) }
    r[to] = method
}

insn bind(to: Register, method: Register, receiver: Register) (--) = {
    r[to] = bind_method(vm, fp, r[method], r[receiver])
}
