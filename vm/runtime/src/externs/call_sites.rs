//! Filling the caches of call sites.

use supergen::{Pc, Site};
use superrb_bytecode::Call;

use super::{Run, cache_of, intrinsic};
use crate::calls::CallShape;
use crate::calls::dispatch::{Access, Shortcut};
use crate::modules::lookup::Dependency;
use crate::objects::variables::{object_layout, plain_header};
use crate::{
    Allocator, Array, ClassId, Definition, Method, Module, ModuleKind, Symbol, Value, Visibility, Vm, sym,
};

/// What a call does for the class in its cache. Each kind has an arm of `send`, but for the first two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum CallKind {
    Unknown,
    Polymorphic,
    PolymorphicReader,
    Method,
    ImmediateMethod,
    Bind,
    Builtin,
    Reader,
    Writer,
    Constant,
    Argument,
    ProcCall,
    BlockGiven,
    Identical,
    InstanceTest,
    IsA,
    Sqrt,
    Math,
    Negate,
    Abs,
    ToFloat,
    Truncate,
    Floor,
    LowBits,
    IsZero,
    Length,
    IsEmpty,
    First,
    Last,
    Pop,
    Push,
    GetByte,
    CharacterCount,
    Ordinal,
    Power,
    RangeFirst,
    RangeStop,
    HashEntry,
    Splat,
    FilledArray,
}

/// No cache keeps its method alive: removing a method resets the sites that call it, and a class's
/// number is not reused while a cache may hold it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CallCache {
    pub class: ClassId,
    pub kind: CallKind,
    pub slot: u8,
    pub shape: u16,
    /// For a constant method, the constant.
    pub method: Option<Value>,
    pub entry: Pc,
    pub locals: u16,
}

/// Where `method` starts and how many variables it has, if this call needs no binding.
fn direct_entry(vm: &Vm, method: Method, argc: u16, call: Call) -> Option<(Pc, u16)> {
    let Definition::Bytecode(iseq) = method.definition(vm) else { return None };
    let keywords = call.keywords().map_or(&[][..], |list| &vm.running_iseq().unit().keyword_lists[list]);
    let entry = iseq
        .direct_entry(vm, argc.into(), keywords)
        .filter(|_| !call.has(Call::SPLAT | Call::KEYWORD_SPLAT))?;
    Some((entry, iseq.body().locals.get()))
}

/// For a call whose arguments are one splat: how long it is now, and `direct_entry` for that many.
fn splat_entry(vm: &Vm, method: Method, argc: u16, call: Call) -> Option<(u16, (Pc, u16))> {
    let is_lone_splat = call.0 & Call::NEEDS_BINDING == Call::SPLAT;
    let array = CallShape::positional(vm, argc).last().filter(|_| is_lone_splat)?.cast::<Array>()?;
    let count = u16::try_from(array.len()).ok().filter(|&count| count > 0)?;
    Some((count, direct_entry(vm, method, count, Call::default())?))
}

/// The method that this call will find for every receiver of this class.
fn cacheable_method(vm: &Vm, receiver: Value, name: Symbol, call: Call) -> Option<Method> {
    let method = vm.accessible_method(receiver, name, Access::of(call)).ok()?;
    let always_allowed = call.has(Call::ON_SELF)
        || method.visibility() == Visibility::Public
        || vm.frame().own_method().is_some_and(|caller| caller.owner().inherits(method.owner()));
    always_allowed.then_some(method)
}

#[expect(clippy::too_many_arguments, reason = "the instruction's operands")]
pub fn resolve_send(
    vm: &mut Vm,
    cache: *mut CallCache,
    site: Site,
    name: Symbol,
    argc: u16,
    call: Call,
    receiver: Value,
    with_block: bool,
) {
    let (cache, class) = (cache_of(cache), vm.class_id_of(receiver));
    let Some(method) = cacheable_method(vm, receiver, name, call) else { return };
    vm.engine.watch(site, Dependency::Method(name).key());
    let shape = plain_header(receiver).map_or(0, |header| header.shape.get());
    let varies = match cache.kind {
        CallKind::Unknown => false,
        CallKind::Polymorphic | CallKind::PolymorphicReader => true,
        CallKind::Reader => cache.class != class || cache.shape != shape,
        _ => cache.class != class,
    };
    let has_varied_length = matches!(cache.kind, CallKind::Splat | CallKind::Bind);
    if varies && vm.has_refinements.get() && vm.running_iseq().refines(vm, name) {
        // The polymorphic arms read the table of recent calls, which knows nothing of refinements.
        return;
    }
    let plain = !with_block && !call.has(Call::NEEDS_BINDING);
    let direct = direct_entry(vm, method, argc, call);
    if !varies
        && !with_block
        && !has_varied_length
        && let Some((count, (entry, locals))) = splat_entry(vm, method, argc, call)
    {
        *cache = CallCache {
            class,
            kind: CallKind::Splat,
            slot: 0,
            shape: count,
            method: Some(*method),
            entry,
            locals,
        };
        return;
    }
    let slot_of = |variable| vm.slot_of(receiver, variable);
    let arguments = if plain { CallShape::positional(vm, argc).arguments() } else { &mut [] };
    let special = match (method.shortcut(), method.definition(vm)) {
        _ if !plain => None,
        (Some(Shortcut::Reader(variable)), _) if argc == 0 => {
            slot_of(variable).map(|slot| (CallKind::Reader, slot))
        }
        (Some(Shortcut::Writer(variable)), _) if argc == 1 => {
            slot_of(variable).map(|slot| (CallKind::Writer, slot))
        }
        (Some(Shortcut::Constant(arity, _)), _) if argc == arity => Some((CallKind::Constant, 0)),
        (Some(Shortcut::Argument), _) if argc == 1 => Some((CallKind::Argument, 0)),
        (_, Definition::CallProc) => Some((CallKind::ProcCall, 0)),
        _ if method.is_core() => intrinsic(vm, method, receiver, arguments),
        _ => None,
    };
    let (kind, slot) = match special {
        Some((CallKind::IsA, _)) => (CallKind::IsA, 0),
        Some((CallKind::Reader, _)) if varies && cache.kind != CallKind::Polymorphic => {
            (CallKind::PolymorphicReader, 0)
        }
        _ if varies => (CallKind::Polymorphic, 0),
        Some(special) => special,
        None if direct.is_some() && receiver.is_heap() => (CallKind::Method, 0),
        None if direct.is_some() => (CallKind::ImmediateMethod, 0),
        None if plain && matches!(method.definition(vm), Definition::Builtin { .. }) => {
            (CallKind::Builtin, 0)
        }
        None => (CallKind::Bind, 0),
    };
    let method = match method.shortcut() {
        Some(Shortcut::Constant(_, value)) if kind == CallKind::Constant => value,
        _ => *method,
    };
    let (entry, locals) = direct.unwrap_or_default();
    *cache = CallCache { class, kind, slot, shape, method: Some(method), entry, locals };
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct SuperCache {
    pub class: ClassId,
    pub locals: u16,
    pub caller: Option<Method>,
    pub method: Option<Method>,
    pub entry: Pc,
}

pub fn resolve_super(
    vm: &mut Vm,
    cache: *mut SuperCache,
    site: Site,
    argc: u16,
    call: Call,
    receiver: Value,
) {
    let Some(caller) =
        vm.frame().own_method().filter(|caller| matches!(caller.definition(vm), Definition::Bytecode(_)))
    else {
        return;
    };
    let Some(method) = vm.class_of(receiver).find_super_method(vm, caller) else { return };
    let Some((entry, locals)) = direct_entry(vm, method, argc, call) else { return };
    vm.engine.watch(site, Dependency::Method(caller.original_name()).key());
    vm.running_iseq().retain(vm, *caller);
    let class = if caller.home().is_class() { ClassId(0) } else { vm.class_id_of(receiver) };
    *cache_of(cache) = SuperCache { class, locals, caller: Some(caller), method: Some(method), entry };
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct NewCache {
    pub class: ClassId,
    pub kind: CallKind,
    pub locals: u16,
    pub method: Option<Method>,
    pub entry: Pc,
    pub run: *const Run,
    pub header: u64,
}

/// The class that `receiver.new` would allocate an instance of, if that is the core `Class#new`.
#[inline]
pub(super) fn instantiated_class(vm: &Vm, receiver: Value, call: Call) -> Option<Module> {
    let new = vm.recent_call(receiver, sym::NEW, call.has(Call::ON_SELF))?.method.get()?;
    let is_default = new.owner().id() == ClassId::CLASS && new.is_core() && new.original_name() == sym::NEW;
    receiver.cast::<Module>().filter(|class| is_default && class.kind() == ModuleKind::Class)
}

pub fn resolve_new(vm: &mut Vm, cache: *mut NewCache, site: Site, argc: u16, call: Call, receiver: Value) {
    let Some(class) = instantiated_class(vm, receiver, call) else {
        return;
    };
    let Some(method) = class.find_method(vm, sym::INITIALIZE) else { return };
    for dependency in
        [Dependency::Method(sym::NEW), Dependency::Method(sym::INITIALIZE), Dependency::Layout(class.id())]
    {
        vm.engine.watch(site, dependency.key());
    }
    if class.id() == ClassId::ARRAY && method.is_core() && !call.has(Call::NEEDS_BINDING) {
        (cache_of(cache).class, cache_of(cache).kind) = (vm.class_id_of(receiver), CallKind::FilledArray);
    }
    if !matches!(class.allocator(), Allocator::Plain) {
        return;
    }
    let (entry, locals) = direct_entry(vm, method, argc, call).unwrap_or_default();
    let (header, size) = object_layout(class.id(), class.expected_variables(vm));
    *cache_of(cache) = NewCache {
        class: vm.class_id_of(receiver),
        kind: if !entry.is_null() { CallKind::Method } else { CallKind::Bind },
        locals,
        method: Some(method),
        entry,
        run: vm.run_for(size),
        header: header.to_word(),
    };
}
