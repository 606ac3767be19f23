//! The slow paths of calls and yields. Each leaves the registers at a new frame, after the call, or
//! at a handler.

use superrb_bytecode::{Call, ChildId};

use super::{ClassTraits, IseqBody, ValueCache, cache_of, instantiated_class};
use crate::calls::CallShape;
use crate::calls::dispatch::Access;
use crate::{Array, Block, ClassId, Iseq, Method, Result, Symbol, Value, Vm, sym};

/// Starts the call that an instruction makes.
#[inline(always)]
fn start(vm: &mut Vm, argc: u16, call: Call, begin: impl FnOnce(&mut Vm, CallShape) -> Result<()>) {
    let outcome = CallShape::of_instruction(vm, argc, call).and_then(|shape| begin(vm, shape));
    vm.unwind_on_error(outcome);
}

#[inline(always)]
fn cached(method: Value) -> Method {
    // SAFETY: a cache of a kind that calls its method holds one, and a handle is its value.
    unsafe { std::mem::transmute::<Value, Method>(method) }
}

pub fn call_builtin(vm: &mut Vm, method: Value, argc: u16, block: Value) {
    start(vm, argc, Call::default(), |vm, shape| vm.invoke_builtin(shape, cached(method), Block(block)));
}

pub fn call_method(vm: &mut Vm, method: Value, argc: u16, call: Call, block: Value) {
    start(vm, argc, call, |vm, shape| vm.invoke(shape, cached(method), Block(block)));
}

pub fn call_by_name(vm: &mut Vm, name: Symbol, argc: u16, call: Call, block: Value) {
    start(vm, argc, call, |vm, shape| vm.send(shape, name, Access::of(call), Block(block)));
}

pub fn call_operator(vm: &mut Vm, name: Symbol, argc: u16) {
    start(vm, argc, Call::default(), |vm, shape| vm.send(shape, name, Access::Explicit, Block::NONE));
}

pub fn call_equality(vm: &mut Vm, name: Symbol) {
    let receiver = CallShape::positional(vm, 1).receiver();
    let equal = vm.recent_call(receiver, sym::EQUAL, false).and_then(|entry| entry.method.get());
    let traits = match equal
        .filter(|method| method.is_core() && method.original_name() == sym::EQUAL)
        .map(|method| method.home().id())
    {
        Some(ClassId::BASIC_OBJECT | ClassId::MODULE | ClassId::SYMBOL) => {
            ClassTraits::EQUAL_IS_IDENTITY | ClassTraits::UNEQUAL_TO_SPECIALS
        }
        Some(
            ClassId::INTEGER
            | ClassId::FLOAT
            | ClassId::STRING
            | ClassId::ARRAY
            | ClassId::HASH
            | ClassId::STRUCT,
        ) => ClassTraits::UNEQUAL_TO_SPECIALS,
        _ => 0,
    };
    let class = vm.class_id_of(receiver);
    vm.classes.get_mut().traits[class.0 as usize] = traits;
    call_operator(vm, name, 1);
}

pub fn call_super(vm: &mut Vm, argc: u16, call: Call, block: Value) {
    start(vm, argc, call, |vm, shape| vm.send_super(shape, call.has(Call::IMPLICIT_SUPER), Block(block)));
}

pub fn call_new(vm: &mut Vm, argc: u16, call: Call) {
    start(vm, argc, call, |vm, shape| {
        let Some(class) = instantiated_class(vm, shape.receiver(), call) else {
            return vm.send(shape, sym::NEW, Access::of(call), Block::NONE);
        };
        let object = class.allocate_instance(vm)?;
        shape.set_receiver(object);
        // SAFETY: `opt_new` has an input under its receiver, to keep the object in.
        unsafe { shape.base.sub(1).write(object) };
        vm.send(shape, sym::INITIALIZE, Access::Any, Block::NONE)
    });
}

pub fn call_block(vm: &mut Vm, argc: u16, call: Call) {
    start(vm, argc, call, |vm, shape| match Block(shape.receiver()) {
        block if !block.is_given() && call.has(Call::BLOCK_CALL) => {
            vm.send(shape, sym::CALL, Access::Explicit, block)
        }
        block => vm.invoke_block(shape, block, Block::NONE),
    });
}

pub fn resolve_block(vm: &mut Vm, cache: *mut ValueCache, child: ChildId) {
    cache_of(cache).value = Some(*vm.running_iseq().child(vm, child));
}

pub fn block_code(vm: &mut Vm, child: ChildId) -> Result<*mut IseqBody> {
    Ok(vm.running_iseq().child(vm, child).pointer())
}

pub fn convert_to_block(vm: &mut Vm, value: Value) -> Result {
    vm.to_block(value).map(|block| block.0)
}

pub fn reify_block(vm: &mut Vm) -> Result {
    let frame = vm.frame().home();
    let block = frame.link().to_proc(vm).map_or(Value::NIL, Value::from);
    frame.header().link.set(block);
    Ok(block)
}

pub fn enter_class_body(vm: &mut Vm, child: ChildId) {
    start(vm, 0, Call::default(), |vm, shape| {
        let (outer, module) = (vm.running_iseq(), shape.receiver());
        let nesting = Array::collect(vm, std::iter::once(module).chain(outer.nesting().iter()));
        let body =
            Iseq::new(vm, outer.unit().children[child.0 as usize].clone(), nesting).refined_like(outer);
        vm.enter_body(shape, body, module, Block::NONE)
    });
}
