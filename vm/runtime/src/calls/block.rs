//! Blocks, and calling them.

use super::binder::Callee;
use super::dispatch::Access;
use super::{Arguments, CallShape};
use crate::execution::frame::Frame;
use crate::{FrameRef, Iseq, Proc, Result, Value, Vm, raise, symbol};

/// The block of a call, if it has one: a `Proc`, or a literal that has not needed to become one.
///
/// A literal is only the address of the frame that wrote it, so a `Block` must not outlive the call
/// that it was given to. To keep one, use [`to_proc`](Self::to_proc).
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Block(pub(crate) Value);

impl From<Proc> for Block {
    fn from(block: Proc) -> Self {
        Self(*block)
    }
}

impl Block {
    pub const NONE: Self = Self(Value::NIL);

    #[inline(always)]
    pub fn is_given(self) -> bool {
        !self.0.is_nil()
    }

    /// The `Proc`, if the block was passed as one.
    pub fn as_proc(self) -> Option<Proc> {
        self.0.cast()
    }

    /// The frame that wrote this block, if it is a literal.
    #[inline(always)]
    pub(crate) fn literal_source<'vm>(self) -> Option<FrameRef<'vm>> {
        // SAFETY: that frame is making the call that the block was given to.
        (self.0.bits() & 1 != 0).then(|| unsafe { FrameRef::new((self.0.bits() - 1) as *mut Frame) })
    }

    /// The frame whose variables the block sees.
    #[inline]
    pub(crate) fn frame<'vm>(self) -> Option<FrameRef<'vm>> {
        self.literal_source().or_else(|| Some(self.as_proc()?.body().env?.frame()))
    }

    /// Its `self` and code.
    #[inline(always)]
    fn parts(self) -> Option<(Value, Iseq)> {
        match self.literal_source() {
            // SAFETY: a frame's address serves as a block only once `putblock` has set its code.
            Some(source) => Some((source.this(), unsafe { source.header().block_code.assume_init() })),
            None => self.as_proc().map(|block| (block.this(), block.iseq())),
        }
    }

    pub fn iseq(self) -> Option<Iseq> {
        self.parts().map(|(_, iseq)| iseq)
    }

    /// The block as an object that can be kept.
    pub fn to_proc(self, vm: &Vm) -> Option<Proc> {
        self.literal_source()
            .map(|source| source.block_as_proc(vm, source.capture(vm)))
            .or_else(|| self.as_proc())
    }

    /// Yields. Without a block, that raises `LocalJumpError`.
    #[inline]
    pub fn call(self, vm: &mut Vm, arguments: &[Value]) -> Result {
        self.call_with(vm, arguments.into(), Self::NONE)
    }

    /// Yields, with keywords or a block of its own.
    pub fn call_with(self, vm: &mut Vm, arguments: Arguments, block: Self) -> Result {
        vm.reenter(self.0, arguments, |vm, call| vm.invoke_block(call, self, block))
    }
}

impl Proc {
    pub fn call(self, vm: &mut Vm, arguments: &[Value]) -> Result {
        Block::from(self).call(vm, arguments)
    }
}

impl Vm {
    /// Starts a call of `target`, which gets `block` as its own.
    #[inline]
    pub(crate) fn invoke_block(&mut self, mut call: CallShape, target: Block, block: Block) -> Result<()> {
        let Some((this, iseq)) = target.parts() else {
            return Err(self.local_jump_error("no block given (yield)", symbol!("noreason"), Value::NIL));
        };
        if !block.is_given() && self.enter_directly(call, iseq, this, *iseq, target) {
            return Ok(());
        }
        let symbol = target.as_proc().and_then(|target| target.origin().as_symbol());
        if let Some(name) = symbol.filter(|_| call.count != 1 || block.is_given()) {
            if call.positional_count() == 0 {
                raise!(self, ARGUMENT_ERROR, "no receiver given");
            }
            call.set_receiver(call.arguments()[0]);
            call.drop_first(self);
            return self.send(call, name, Access::Public, block);
        }
        let lenient = !target.as_proc().is_some_and(Proc::is_lambda);
        self.enter(call, iseq, Callee { this, routine: *iseq, link: target, lenient }, block)
    }

    /// The block that `&value` passes.
    pub fn to_block(&mut self, value: Value) -> Result<Block> {
        if value.is_nil() || value.is::<Proc>() {
            return Ok(Block(value));
        }
        let to_proc = symbol!("to_proc");
        if let Some(name) = value.as_symbol()
            && self.find_method(value, to_proc).is_none_or(|method| method.is_core())
        {
            return Ok(Proc::for_symbol(self, name).into());
        }
        match self.try_coerce::<Proc>(value, "Proc", to_proc)? {
            Some(converted) => Ok(converted.into()),
            None => {
                raise!(self, TYPE_ERROR, "no implicit conversion of {} into Proc", self.class_name_of(value))
            }
        }
    }
}
