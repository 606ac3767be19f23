//! Running Ruby code from Rust.

use superrb_bytecode::Assumption;
use superrb_optimizer::assigns_enclosing_variables;

use super::frame::FRAME_WORDS;
use crate::calls::CallShape;
use crate::{Arguments, Array, Block, Iseq, Proc, Result, Value, Vm};

impl Vm {
    /// Puts a receiver and arguments on the stack, over a frame that stands for the Rust caller; has
    /// `begin` start the call; and interprets any frame that it pushed until that frame returns.
    #[inline(always)]
    pub(crate) fn reenter(
        &mut self,
        receiver: Value,
        arguments: Arguments,
        begin: impl FnOnce(&mut Self, CallShape) -> Result<()>,
    ) -> Result {
        let (start, count) = (self.sp(), arguments.values.len());
        self.check_native_stack()?;
        self.check_stack(start, FRAME_WORDS + 1 + count)?;
        // SAFETY: the stack has room, as just checked.
        let base = unsafe {
            self.push_frame(start, receiver, Value::NIL, Value::NIL, self.finish.entry());
            let base = self.sp();
            base.write(receiver);
            arguments.values.iter().enumerate().for_each(|(index, &value)| base.add(1 + index).write(value));
            self.set_sp(base.add(1 + count));
            base
        };
        let boundary = self.fp();
        let mut outcome = begin(self, CallShape::from_rust(base, count, arguments.keywords));
        if outcome.is_ok() && self.fp() != boundary {
            // SAFETY: the registers are at the entry of a frame that returns to `finish`.
            unsafe { (self.options.interpreter.run)(std::ptr::from_mut(self).cast()) };
            outcome = self.pending_error.take().map_or(Ok(()), Err);
        }
        self.pop_frame();
        self.set_sp(start);
        // SAFETY: a call leaves its result in place of its receiver.
        outcome.map(|()| unsafe { *base })
    }

    /// Runs the top level of a file, with `this` as `self`.
    pub fn run_top(&mut self, iseq: Iseq, this: Value) -> Result {
        self.reenter(this, Arguments::NONE, |vm, call| vm.enter_body(call, iseq, this, Block::NONE))
    }

    /// As [`run_top`](Self::run_top). Before the code starts, `keep` gets its frame as a scope.
    pub fn run_top_keeping(&mut self, iseq: Iseq, this: Value, keep: impl FnOnce(&mut Self, Proc)) -> Result {
        self.run_keeping(iseq, this, Block::NONE, keep)
    }

    /// Runs evaluated code in `scope`, which has the frames that the code was compiled for. Before it
    /// starts, `keep` gets the code's own frame as a scope, which has its new variables too.
    pub fn evaluate(&mut self, iseq: Iseq, scope: Proc, keep: impl FnOnce(&mut Self, Proc)) -> Result {
        if self.engine.holds(Assumption::PrivateLocals) && assigns_enclosing_variables(iseq.unit()) {
            self.engine.break_assumption(Assumption::PrivateLocals);
        }
        self.run_keeping(iseq, scope.this(), scope.into(), keep)
    }

    fn run_keeping(
        &mut self,
        iseq: Iseq,
        this: Value,
        link: Block,
        keep: impl FnOnce(&mut Self, Proc),
    ) -> Result {
        self.reenter(this, Arguments::NONE, |vm, call| {
            vm.enter_body(call, iseq, this, link)?;
            let inner = vm.frame().to_scope(vm);
            keep(vm, inner);
            Ok(())
        })
    }

    /// Pushes the frame of code that takes no arguments.
    pub(crate) fn enter_body(&mut self, call: CallShape, iseq: Iseq, this: Value, link: Block) -> Result<()> {
        self.enter(
            call,
            iseq,
            crate::calls::binder::Callee { this, routine: *iseq, link, lenient: false },
            Block::NONE,
        )
    }

    /// The nesting of code at the top level.
    pub fn top_nesting(&self) -> Array {
        Array::new(self)
    }
}
