//! The slow paths and caches of literals, variables and constants.

use supergen::Site;
use superrb_bytecode::{Literal, LiteralId};

use super::{Frame, Header, cache_of};
use crate::modules::lookup::Dependency;
use crate::objects::variables::{holder_of, plain_header};
use crate::{Array, FrameRef, Hash, Iseq, Result, Str, Symbol, Value, Vm};

#[derive(Clone, Copy)]
#[repr(C)]
pub struct ValueCache {
    pub value: Option<Value>,
}

pub fn resolve_literal(vm: &mut Vm, cache: *mut ValueCache, literal: LiteralId) {
    let iseq = vm.running_iseq();
    // A string is built at once; what may need a call waits for the instruction's last arm.
    cache_of(cache).value = match iseq.optimized(vm).literals[literal.0 as usize] {
        Literal::String(..) | Literal::Float(_) | Literal::Integer(_) => iseq.literal(vm, literal).ok(),
        _ => iseq.built_literal(vm, literal),
    };
}

/// For a string of up to eight bytes, all of a copy: `header` is zero for any other literal.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct CopyCache {
    pub template: ValueCache,
    pub header: u64,
    pub text: [u8; 8],
    pub length: u32,
}

pub fn resolve_copy(vm: &mut Vm, cache: *mut CopyCache, literal: LiteralId) {
    let cache = cache_of(cache);
    resolve_literal(vm, &raw mut cache.template, literal);
    if let Some(string) = cache.template.value.and_then(Value::cast::<Str>).filter(|string| string.len() <= 8)
    {
        cache.text[..string.len()].copy_from_slice(string.bytes(vm));
        cache.length = string.len() as u32;
        cache.header = Header { flags: 0.into(), ..string.body().header.clone() }.to_word();
    }
}

pub fn literal_value(vm: &mut Vm, literal: LiteralId) -> Result {
    vm.running_iseq().literal(vm, literal)
}

pub fn copy_literal(vm: &mut Vm, template: Value) -> Value {
    None.or_else(|| Some(*template.cast::<Str>()?.copy(vm)))
        .or_else(|| Some(*template.cast::<Array>()?.copy(vm)))
        .or_else(|| Some(*template.cast::<Hash>()?.copy(vm)))
        .unwrap_or(template)
}

pub fn ancestor(frame: *mut Frame, depth: u16) -> *mut Frame {
    // SAFETY: it is the running frame.
    let frame = unsafe { FrameRef::new(frame) };
    (0..depth).fold(frame, |frame, _| frame.link().frame().expect("the compiler counted the scopes")).0
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum IvarAccess {
    Unknown,
    Present,
    Absent,
    Polymorphic,
    Held,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct IvarCache {
    pub kind: IvarAccess,
    pub slot: u8,
    pub shape: u16,
    pub next_shape: u16,
    pub slot_by_shape: *const u8,
}

pub fn resolve_ivar(vm: &mut Vm, cache: *mut IvarCache, name: Symbol, writing: bool) {
    let (cache, this) = (cache_of(cache), vm.frame().this());
    let slot = vm.slot_of(holder_of(this), name);
    let Some(header) = plain_header(holder_of(this)) else { return };
    let (shape, is_held) = (header.shape.get(), holder_of(this) != this);
    // A variable that was unset at first, as with `||=`, is no sign that shapes will go on varying.
    let varies = match cache.kind {
        IvarAccess::Unknown | IvarAccess::Absent => false,
        IvarAccess::Present => cache.shape != shape,
        IvarAccess::Polymorphic | IvarAccess::Held => true,
    };
    if is_held || varies && slot.is_some() {
        cache.kind = if is_held { IvarAccess::Held } else { IvarAccess::Polymorphic };
        cache.slot_by_shape = vm.shapes.get_mut().slot_table(name);
    } else if let Some(slot) = slot {
        *cache = IvarCache { kind: IvarAccess::Present, slot, shape, ..*cache };
    } else if !varies && !header.has(Header::SIDE_VARIABLES) {
        let added = if writing { vm.next_slot(this, name) } else { Some((0, shape)) };
        if let Some((slot, next_shape)) = added {
            *cache = IvarCache { kind: IvarAccess::Absent, slot, shape, next_shape, ..*cache };
        }
    }
}

pub fn get_ivar(vm: &mut Vm, object: Value, name: Symbol) -> Value {
    vm.ivar(object, name).unwrap_or(Value::NIL)
}

pub fn set_ivar(vm: &mut Vm, object: Value, name: Symbol, value: Value) -> Result<()> {
    vm.set_ivar(object, name, value)
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct GlobalCache {
    pub cell: *mut Value,
}

pub fn resolve_global(vm: &mut Vm, cache: *mut GlobalCache, site: Site, name: Symbol, writing: bool) {
    vm.engine.watch(site, Dependency::Global(name).key());
    cache_of(cache).cell = vm.global_cell(name, writing).unwrap_or_default();
}

pub fn get_global(vm: &mut Vm, name: Symbol) -> Result {
    vm.global(name)
}

pub fn set_global(vm: &mut Vm, name: Symbol, value: Value) -> Result<()> {
    vm.set_global(name, value)
}

fn constant_path<'a>(iseq: Iseq, path: LiteralId) -> &'a [Symbol] {
    let Literal::ConstantPath(names) = &iseq.unit().literals[path.0 as usize] else {
        unreachable!("the compiler passes a path")
    };
    names
}

pub fn resolve_constant(vm: &mut Vm, cache: *mut ValueCache, site: Site, path: LiteralId) {
    let iseq = vm.running_iseq();
    let names = constant_path(iseq, path);
    names.iter().for_each(|&name| vm.engine.watch(site, Dependency::Constant(name).key()));
    cache_of(cache).value = vm.settled_constant_path(iseq.nesting(), names);
}

pub fn get_constant(vm: &mut Vm, path: LiteralId) -> Result {
    let iseq = vm.running_iseq();
    vm.read_constant_path(iseq.nesting(), constant_path(iseq, path))
}
