//! Local, instance and global variables, and constants.

slots local(index: Local) = (fp as *Value)[-(index as u32 as isize)];

insn getlocal(index: Local) (-- value) = { value = local[index] }
insn setlocal(index: Local) (value --) = { local[index] = value }

/// Whether the caller left out the optional keyword that `index` holds.
insn checkkeyword(index: Local) (-- missing) = { missing = boolean(local[index] == UNDEF) }

/// The frame in which the block that runs in `frame` was written. A variable stays in its frame for
/// as long as the frame runs; an `Env` says where the frame went afterwards.
fn parent(frame: *Frame) -> *Frame {
    let link = frame.link;
    if likely(!is_heap(link)) { (link as u64 - 1) as *Frame } else { (link as u64 as *ProcBody).env.frame }
}

/// The write barrier for a variable of `parent(frame)`.
fn outer_barrier(frame: *Frame, stored: Value) {
    let link = frame.link;
    if unlikely(is_heap(link)) { write_barrier((link as u64 as *ProcBody).env as u64 as Value, stored) }
}

extern fn ancestor(frame: *Frame, depth: u16) -> *Frame [cold];

slots outer(index: Outer) = (parent(fp) as *Value)[-(index as u32 as isize)];

fn variable(frame: *Frame, index: Outer) -> *Value { frame as *Value - index as u32 }

/// Reads a variable of the frame that encloses this block.
insn getouter(index: Outer) (-- value) = { value = outer[index] }
insn setouter(index: Outer) (value --) = { outer[index] = value; outer_barrier(fp, value) }

/// Reads a variable `depth` frames out, where `depth` is at least 2.
insn getdistant(index: Outer, depth: u16) (-- value) {
    second if depth == 2 { value = variable(parent(parent(fp)), index)[0] }
    third if depth == 3 { value = variable(parent(parent(parent(fp))), index)[0] }
    else { value = variable(ancestor(fp, depth), index)[0] }
}

fn store_in_parent(frame: *Frame, index: Outer, value: Value) {
    variable(parent(frame), index)[0] = value;
    outer_barrier(frame, value)
}

insn setdistant(index: Outer, depth: u16) (value --) {
    second if depth == 2 { store_in_parent(parent(fp), index, value) }
    else { store_in_parent(ancestor(fp, depth - 1), index, value) }
}

/// Where objects of one shape keep an instance variable. A site that meets several shapes gets
/// `slot_by_shape` instead, whose entries are a slot plus one, or zero for unknown.
struct IvarCache { kind: u8, slot: u8, shape: u16, next_shape: u16, slot_by_shape: *u8 }
/// A native object has `variables` in the same place.
struct ModuleBody { variables: Value, final id: u32 }

extern const IVAR_PRESENT: u8 = IvarAccess::Present;
extern const IVAR_ABSENT: u8 = IvarAccess::Absent;
extern const IVAR_POLYMORPHIC: u8 = IvarAccess::Polymorphic;
extern const IVAR_HELD: u8 = IvarAccess::Held;

extern fn resolve_ivar(vm, cache: *IvarCache, name: Symbol, writing: bool) [writes];
extern fn get_ivar(vm, object: Value, name: Symbol) -> Value;
extern fn set_ivar(vm, object: Value, name: Symbol, value: Value) [raises];

fn slots_of(object: Value) -> *Slot { (object as u64 as *ObjectBody).slots }
fn slot_value(object: Value, slot: u8) -> Value { slots_of(object)[slot] as u64 as Value }

/// Guards that `object` has `shape`, and reads a slot.
fn read_slot(object: Value, shape: u16, slot: u8) -> Value {
    guard has_shape(object, shape);
    slot_value(object, slot)
}

/// Guards that `object` is not frozen, and writes a slot.
fn write_slot(object: Value, slot: u8, value: Value) {
    guard header(object).flags & FROZEN == 0;
    slots_of(object)[slot] = value as u64 as Slot;
    write_barrier(object, value)
}

/// Guards that `slot_by_shape` knows the shape of `object`.
fn slot_for(object: Value, slot_by_shape: *u8) -> u8 {
    guard is_heap(object);
    let entry = slot_by_shape[header(object).shape];
    guard entry != 0;
    entry - 1
}

/// Guards that `owner` is a module or a native object, and gives the plain object with its variables.
fn variables_of(owner: Value) -> Value {
    guard is_heap(owner) && (header(owner).shape == MODULE_SHAPE || header(owner).shape == NATIVE_SHAPE);
    (owner as u64 as *ModuleBody).variables
}

insn getinstancevariable(name: Symbol) (-- value)
    cache IvarCache = resolve_ivar(vm, cache, name, false)
{
    shape if cache.kind == IVAR_PRESENT { value = read_slot(fp.this, cache.shape, cache.slot) }
    unset if cache.kind == IVAR_ABSENT { guard has_shape(fp.this, cache.shape); value = NIL }
    polymorphic if cache.kind == IVAR_POLYMORPHIC {
        value = slot_value(fp.this, slot_for(fp.this, cache.slot_by_shape))
    }
    held if cache.kind == IVAR_HELD {
        let holder = variables_of(fp.this);
        value = slot_value(holder, slot_for(holder, cache.slot_by_shape))
    }
    else { value = get_ivar(vm, fp.this, name) }
}

insn setinstancevariable(name: Symbol) (value --)
    cache IvarCache = resolve_ivar(vm, cache, name, true)
{
    shape if cache.kind == IVAR_PRESENT {
        let this = fp.this;
        guard has_shape(this, cache.shape);
        write_slot(this, cache.slot, value)
    }
    add if cache.kind == IVAR_ABSENT {
        let this = fp.this;
        guard has_shape(this, cache.shape) && cache.slot < header(this).detail;
        write_slot(this, cache.slot, value);
        header(this).shape = cache.next_shape
    }
    polymorphic if cache.kind == IVAR_POLYMORPHIC {
        write_slot(fp.this, slot_for(fp.this, cache.slot_by_shape), value)
    }
    held if cache.kind == IVAR_HELD {
        let holder = variables_of(fp.this);
        write_slot(holder, slot_for(holder, cache.slot_by_shape), value)
    }
    else { set_ivar(vm, fp.this, name, value) }
}

/// The storage of a global variable that has no special behaviour.
struct GlobalCache { cell: *Value }

extern fn resolve_global(vm, cache: *GlobalCache, site: Site, name: Symbol, writing: bool) [writes];
extern fn get_global(vm, name: Symbol) -> Value [raises, reenters];
extern fn set_global(vm, name: Symbol, value: Value) [raises, reenters];

insn getglobal(name: Symbol) (-- value)
    cache GlobalCache = resolve_global(vm, cache, site, name, false)
{
    plain if !cache.cell.is_null() { value = cache.cell[0] }
    else { value = get_global(vm, name) }
}

insn setglobal(name: Symbol) (value --)
    cache GlobalCache = resolve_global(vm, cache, site, name, true)
{
    plain if !cache.cell.is_null() { cache.cell[0] = value }
    else { set_global(vm, name, value) }
}

extern fn resolve_constant(vm, cache: *ValueCache, site: Site, path: LiteralId) [writes];
extern fn get_constant(vm, path: LiteralId) -> Value [raises, reenters];

/// Reads `A`, `A::B` or `::A`. Code belongs to one lexical scope, so the cache needs no guard:
/// assigning any constant on the path resets the site.
insn opt_getconstant_path(path: LiteralId) (-- value)
    cache ValueCache = resolve_constant(vm, cache, site, path)
{
    cached if is_filled(cache.value) { value = cache.value }
    else { value = get_constant(vm, path) }
}
