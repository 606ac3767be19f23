//! Calls: finding the method, binding arguments, and entering what it does.
//!
//! Every call starts with its receiver and arguments on the VM stack. It ends either with a frame
//! pushed, for the interpreter to run, or with the result in place of the receiver.

pub(crate) mod binder;
pub(crate) mod block;
pub(crate) mod builtin;
pub(crate) mod dispatch;
pub(crate) mod missing;
mod shape;
pub(crate) mod table;

pub use block::Block;
pub(crate) use shape::{CallShape, Passed};

use crate::{Method, Module, Result, Symbol, Value, Vm, sym, symbol};

/// The arguments of a call from Rust.
#[derive(Clone, Copy)]
pub struct Arguments<'a> {
    pub values: &'a [Value],
    /// Whether the last value is a hash that is passed as keywords.
    pub keywords: bool,
}

impl Arguments<'_> {
    pub const NONE: Self = Self { values: &[], keywords: false };
}

impl<'a> From<&'a [Value]> for Arguments<'a> {
    fn from(values: &'a [Value]) -> Self {
        Self { values, keywords: false }
    }
}

impl Vm {
    /// Calls a method of any visibility.
    #[inline]
    pub fn call(&mut self, receiver: Value, name: Symbol, arguments: &[Value]) -> Result {
        self.call_with(receiver, name, arguments.into(), Block::NONE)
    }

    /// Calls a method of any visibility, with keywords or a block.
    pub fn call_with(&mut self, receiver: Value, name: Symbol, arguments: Arguments, block: Block) -> Result {
        self.reenter(receiver, arguments, |vm, call| vm.send(call, name, dispatch::Access::Any, block))
    }

    /// Calls a public method.
    pub fn call_public(
        &mut self,
        receiver: Value,
        name: Symbol,
        arguments: Arguments,
        block: Block,
    ) -> Result {
        self.reenter(receiver, arguments, |vm, call| vm.send(call, name, dispatch::Access::Public, block))
    }

    /// Calls `method`, which `receiver` must be fit for: a kind of its owner, unless that is a module.
    pub fn call_method(
        &mut self,
        receiver: Value,
        method: Method,
        arguments: Arguments,
        block: Block,
    ) -> Result {
        self.reenter(receiver, arguments, |vm, call| vm.invoke(call, method, block))
    }

    /// Calls `new`.
    pub fn instantiate(&mut self, class: Module, arguments: &[Value]) -> Result {
        self.call(*class, sym::NEW, arguments)
    }

    /// Calls `respond_to?`, as the core library does before an optional call.
    pub fn responds_to(&mut self, receiver: Value, name: Symbol) -> Result<bool> {
        let asked = self.call_if_defined(receiver, symbol!("respond_to?"), &[name.into()])?;
        Ok(asked.map_or_else(|| self.find_method(receiver, name).is_some(), Value::truthy))
    }
}
