//! From a name to a method, and from a method to what it does.

use superrb_bytecode::{Call, Insn, Pass};

use super::binder::Callee;
use super::missing::Missing;
use super::{Block, CallShape};
use crate::{Definition, Invocation, Method, Proc, Result, Symbol, UnitKind, Value, Visibility, Vm, raise};

/// Which methods a call may reach.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Any,
    /// Any, by a bare name that might have been a variable.
    BareName,
    /// Public ones, and protected ones that the caller's `self` may call.
    Explicit,
    Public,
}

impl Access {
    #[inline(always)]
    pub fn of(call: Call) -> Self {
        match (call.has(Call::ON_SELF), call.has(Call::BARE_NAME)) {
            (false, _) => Self::Explicit,
            (true, false) => Self::Any,
            (true, true) => Self::BareName,
        }
    }
}

/// All that a method does, where that is too little to need a frame.
#[derive(Clone, Copy)]
pub(crate) enum Shortcut {
    Reader(Symbol),
    Writer(Symbol),
    /// Takes this many arguments, and returns an immediate value.
    Constant(u16, Value),
    /// Returns its only argument.
    Argument,
}

impl Method {
    pub(crate) fn shortcut(self) -> Option<Shortcut> {
        let unit = match self.stored_definition() {
            Definition::Reader(variable) => return Some(Shortcut::Reader(variable)),
            Definition::Writer(variable) => return Some(Shortcut::Writer(variable)),
            Definition::Bytecode(iseq) if iseq.unit().passes.has(Pass::Inline) => iseq.unit(),
            _ => return None,
        };
        let required = unit.parameters.required;
        let [body @ .., Insn::Leave { .. }] = unit.bytecode.insns() else { return None };
        let constant = |value| Shortcut::Constant(required, value);
        Some(match (body, required) {
            _ if unit.locals.len() != usize::from(required) => return None,
            ([Insn::Getinstancevariable { name }], 0) => Shortcut::Reader(*name),
            ([Insn::Getlocal { .. }, Insn::Dup, Insn::Setinstancevariable { name }], 1) => {
                Shortcut::Writer(*name)
            }
            ([Insn::Getlocal { .. }], 1) => Shortcut::Argument,
            ([Insn::Putnil], _) => constant(Value::NIL),
            ([Insn::Puttrue], _) => constant(Value::TRUE),
            ([Insn::Putfalse], _) => constant(Value::FALSE),
            ([Insn::Putinteger { n }], _) => constant((*n).into()),
            ([Insn::Putsymbol { name }], _) => constant((*name).into()),
            _ => return None,
        })
    }
}

impl Vm {
    /// Starts a call of the method `name`.
    #[inline(always)]
    pub(crate) fn send(&mut self, call: CallShape, name: Symbol, access: Access, block: Block) -> Result<()> {
        match self.accessible_method(call.receiver(), name, access) {
            Ok(method) => self.invoke(call, method, block),
            Err(reason) => self.send_missing(call, name, reason, block),
        }
    }

    #[inline(always)]
    pub(crate) fn accessible_method(
        &self,
        receiver: Value,
        name: Symbol,
        access: Access,
    ) -> std::result::Result<Method, Missing> {
        if self.has_refinements.get()
            && let Some(method) = self.refined_method(receiver, name)
        {
            let is_allowed = method.visibility() != Visibility::Private
                || matches!(access, Access::Any | Access::BareName);
            return if is_allowed { Ok(method) } else { Err(Missing::Private) };
        }
        let absent = if access == Access::BareName { Missing::BareName } else { Missing::Undefined };
        if let Some(entry) =
            self.recent_call(receiver, name, matches!(access, Access::Any | Access::BareName))
        {
            return entry.method.get().ok_or(absent);
        }
        let method = self.find_method(receiver, name).ok_or(absent)?;
        match method.visibility() {
            Visibility::Protected
                if access == Access::Explicit && self.is_kind_of(self.frame().this(), method.owner()) =>
            {
                Ok(method)
            }
            Visibility::Protected => Err(Missing::Protected),
            _ => Err(Missing::Private),
        }
    }

    /// Starts a call of `method`.
    #[inline(always)]
    pub(crate) fn invoke(&mut self, mut call: CallShape, mut method: Method, block: Block) -> Result<()> {
        // Methods that only stand for another are followed here, where the call is still in registers.
        loop {
            match method.stored_definition() {
                Definition::Bytecode(iseq)
                    if self.enter_directly(call, iseq, call.receiver(), *method, block) =>
                {
                    return Ok(());
                }
                Definition::Redirect(find) => {
                    let receiver;
                    (receiver, method) = find(self, call.receiver())?;
                    call.set_receiver(receiver);
                }
                Definition::Send { public_only } => {
                    if call.positional_count() == 0 {
                        raise!(self, ARGUMENT_ERROR, "no method name given");
                    }
                    let name = self.convert::<Symbol>(call.arguments()[0])?;
                    call.drop_first(self);
                    match self.accessible_method(
                        call.receiver(),
                        name,
                        if public_only { Access::Public } else { Access::Any },
                    ) {
                        Ok(named) => method = named,
                        Err(reason) => return self.send_missing(call, name, reason, block),
                    }
                }
                _ => return self.invoke_any(call, method, block),
            }
        }
    }

    #[inline(never)]
    fn invoke_any(&mut self, mut call: CallShape, method: Method, block: Block) -> Result<()> {
        let this = call.receiver();
        match method.definition(self) {
            Definition::Bytecode(iseq) => {
                self.enter(call, iseq, Callee { this, routine: *method, link: block, lenient: false }, block)
            }
            Definition::Builtin { .. } => self.invoke_builtin(call, method, block),
            Definition::Reader(variable) => {
                self.expect_arguments(&mut call, 0)?;
                let value = self.ivar(this, variable).unwrap_or(Value::NIL);
                call.complete(self, value)
            }
            Definition::Writer(variable) => {
                self.expect_arguments(&mut call, 1)?;
                let value = call.arguments()[0];
                self.set_ivar(this, variable, value)?;
                call.complete(self, value)
            }
            Definition::Block(body)
                if body.origin().as_symbol().is_none() && body.iseq().unit().kind == UnitKind::Block =>
            {
                if self.enter_directly(call, body.iseq(), this, *method, body.into()) {
                    return Ok(());
                }
                self.enter(
                    call,
                    body.iseq(),
                    Callee { this, routine: *method, link: body.into(), lenient: false },
                    block,
                )
            }
            Definition::Block(body) => self.invoke_block(call, body.into(), block),
            Definition::CallProc => {
                self.invoke_block(call, self.expect_type::<Proc>(this, "Proc")?.into(), block)
            }
            Definition::Redirect(_) | Definition::Send { .. } => unreachable!("`invoke` follows these"),
            Definition::Library(_) | Definition::Inherited | Definition::Undefined => {
                self.send_missing(call, method.name(), Missing::Undefined, block)
            }
        }
    }

    fn expect_arguments(&mut self, call: &mut CallShape, expected: usize) -> Result<()> {
        call.pack_keywords(self)?;
        if call.count == expected {
            Ok(())
        } else {
            Err(self.arity_error(call.count, expected, Some(expected)))
        }
    }

    /// Runs a built-in method, in a frame of its own over its arguments.
    #[inline(always)]
    pub(crate) fn invoke_builtin(&mut self, mut call: CallShape, method: Method, block: Block) -> Result<()> {
        let Definition::Builtin { function, .. } = method.stored_definition() else {
            unreachable!("the caller checked")
        };
        let keywords = call.pack_keywords(self)?;
        let this = call.receiver();
        // SAFETY: the arguments are the top of the stack, and its slack has room for a header.
        unsafe { self.push_frame(self.sp(), this, *method, block.0, self.engine.registers.pc) };
        let frame = self.fp();
        let outcome = function(self, &mut Invocation::new(this, call.arguments(), keywords, block));
        self.pop_frame();
        let result = outcome.or_else(|error| {
            error.jump().filter(|jump| jump.target == frame).map(|jump| jump.value).ok_or(error)
        })?;
        call.complete(self, result)
    }

    /// Starts the call that `super` makes from the running frame.
    pub(crate) fn send_super(&mut self, call: CallShape, implicit: bool, block: Block) -> Result<()> {
        let Some(current) = self.frame().method() else {
            raise!(self, RUNTIME_ERROR, "super called outside of method");
        };
        if implicit && matches!(current.stored_definition(), Definition::Block(_)) {
            raise!(
                self,
                RUNTIME_ERROR,
                "implicit argument passing of super from method defined by define_method() is not supported. \
                 Specify all arguments explicitly."
            );
        }
        let (class, owner) = (self.class_of(call.receiver()), current.owner());
        if owner.is_class() && !class.inherits(owner) {
            let (class, owner) = (self.class_name_of(call.receiver()), owner.display(self));
            raise!(
                self,
                TYPE_ERROR,
                "self has wrong type to call super in this context: {class} (expected {owner})"
            );
        }
        match class.find_super_method(self, current) {
            Some(method) => self.invoke(call, method, block),
            None => self.send_missing(call, current.original_name(), Missing::Super, block),
        }
    }
}
