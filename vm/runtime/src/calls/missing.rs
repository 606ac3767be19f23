//! Calls that find no method: `method_missing`, and optional calls that may find none.

use super::{Block, CallShape};
use crate::{Array, ClassId, Error, Method, Result, Symbol, Value, Vm, sym, symbol};

/// Why a call found no method.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Missing {
    #[default]
    Undefined,
    BareName,
    Private,
    Protected,
    Super,
}

impl Vm {
    /// The method `name` of `receiver`, if the program has defined its own.
    fn overridden(&self, receiver: Value, name: Symbol) -> Option<Method> {
        let is_default = |method: &Method| {
            method.is_core() && matches!(method.owner().id(), ClassId::BASIC_OBJECT | ClassId::KERNEL)
        };
        self.find_method(receiver, name).filter(|method| !is_default(method))
    }

    #[cold]
    pub(super) fn send_missing(
        &mut self,
        mut call: CallShape,
        name: Symbol,
        reason: Missing,
        block: Block,
    ) -> Result<()> {
        self.check_native_stack()?;
        self.missing_reason = reason;
        let Some(handler) = self.overridden(call.receiver(), sym::METHOD_MISSING) else {
            call.pack_keywords(self)?;
            return Err(self.no_method_error(call.receiver(), name, call.arguments()));
        };
        call.reshape_front(self, 0, 1)?;
        call.arguments()[0] = name.into();
        self.invoke(call, handler, block)
    }

    /// The error of `BasicObject#method_missing`, for the call that last found no method.
    pub fn no_method_error(&mut self, receiver: Value, name: Symbol, arguments: &[Value]) -> Error {
        let (reason, target) = (std::mem::take(&mut self.missing_reason), self.describe_receiver(receiver));
        let message = match reason {
            Missing::Undefined => format!("undefined method '{name}' for {target}"),
            Missing::BareName => format!("undefined local variable or method '{name}' for {target}"),
            Missing::Private => format!("private method '{name}' called for {target}"),
            Missing::Protected => format!("protected method '{name}' called for {target}"),
            Missing::Super => format!("super: no superclass method '{name}' for {target}"),
        };
        let class = if reason == Missing::BareName { ClassId::NAME_ERROR } else { ClassId::NO_METHOD_ERROR };
        self.name_error(class, &message, receiver, name).with(
            self,
            symbol!("__args"),
            Array::from_slice(self, arguments),
        )
    }

    /// Calls `name` if `receiver` answers it, directly or through `method_missing`, as implicit
    /// conversions do. The receiver's own `respond_to?` and `respond_to_missing?` are asked first.
    pub fn call_if_defined(
        &mut self,
        receiver: Value,
        name: Symbol,
        arguments: &[Value],
    ) -> Result<Option<Value>> {
        let respond_to = symbol!("respond_to?");
        if let Some(asked) = self.overridden(receiver, respond_to).filter(|_| name != respond_to) {
            let takes_one = asked.iseq().is_some_and(|iseq| {
                iseq.unit().parameters.positional() == 1 && iseq.unit().parameters.required == 1
            });
            if !self
                .call(receiver, respond_to, &[name.into(), Value::TRUE][..if takes_one { 1 } else { 2 }])?
                .truthy()
            {
                return Ok(None);
            }
        }
        if let Some(method) = self.find_method(receiver, name) {
            return self.call_method(receiver, method, arguments.into(), Block::NONE).map(Some);
        }
        if self.overridden(receiver, sym::METHOD_MISSING).is_none() {
            return Ok(None);
        }
        let promised = self.overridden(receiver, symbol!("respond_to_missing?")).is_some();
        if promised
            && !self.call(receiver, symbol!("respond_to_missing?"), &[name.into(), Value::TRUE])?.truthy()
        {
            return Ok(None);
        }
        match self.call(receiver, name, arguments) {
            Err(error)
                if !promised
                    && error.is_a(self, ClassId::NO_METHOD_ERROR)
                    && self.ivar(error.0, symbol!("__name")) == Some(name.into()) =>
            {
                Ok(None)
            }
            outcome => outcome.map(Some),
        }
    }
}
