//! The one unwinder: it takes an exception to its handler, and a jump to the frame that it ends.

use superrb_bytecode::{ENSURE, Insn, Throw};

use super::frame::Frame;
use crate::heap::header::{Header, Kind};
use crate::{Error, FrameRef, Proc, Result, UnitKind, Value, Vm, symbol};

/// A jump makes `target` return `value`.
#[repr(C)]
pub(crate) struct JumpBody {
    header: Header,
    pub target: *mut Frame,
    pub value: Value,
}

impl Error {
    #[inline]
    pub(crate) fn jump<'a>(self) -> Option<&'a JumpBody> {
        // SAFETY: a cell of this kind is a `JumpBody`.
        self.0.has_kind(Kind::Jump).then(|| unsafe { &*self.0.pointer() })
    }
}

/// A way to make a running built-in method return at once, as `throw` does to `catch`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exit(pub(super) *mut Frame);

impl Vm {
    /// The way out of the built-in method that is running.
    pub fn exit(&self) -> Exit {
        Exit(self.fp())
    }

    /// Whether `exit` is on the running fiber's stack, supposing that its method has not returned.
    pub fn can_take(&self, exit: Exit) -> bool {
        (self.bounds.base..=self.fp() as usize).contains(&(exit.0 as usize))
    }

    /// The error that unwinds to `exit`, running `ensure` clauses, and has its method return `value`.
    pub fn take_exit(&self, exit: Exit, value: Value) -> Error {
        // SAFETY: this is the body of that kind.
        Error(unsafe {
            self.allocate_body(JumpBody { header: Header::internal(Kind::Jump), target: exit.0, value })
        })
    }

    /// Moves the registers to where `error` is handled: in bytecode, or by the Rust code below it.
    pub fn unwind(&mut self, error: Error) {
        while let Some(iseq) = self.frame().iseq() {
            let (frame, bytecode) = (self.fp(), &iseq.optimized(self).bytecode);
            if !bytecode.handlers().is_empty() {
                let code = iseq.code(self);
                let index = code.index_before(self.engine.registers.pc);
                let handler = bytecode.handlers().iter().find(|handler| {
                    (handler.kind == ENSURE || error.jump().is_none())
                        && (bytecode.index_of(handler.start)..bytecode.index_of(handler.end)).contains(&index)
                });
                if let Some(handler) = handler {
                    let depth =
                        bytecode.depth_at(handler.target).expect("a reached range has a reachable handler");
                    self.engine.registers.pc = code.pc_of(handler.target);
                    // SAFETY: the verifier gave the handler this depth, the error included.
                    return unsafe {
                        self.complete(frame.add(1).cast::<Value>().add(depth as usize - 1), error.0)
                    };
                }
            }
            self.pop_frame();
            if let Some(jump) = error.jump().filter(|jump| jump.target == frame) {
                // SAFETY: a frame's receiver lies below its variables.
                return unsafe {
                    self.complete(frame.cast::<Value>().sub(iseq.unit().locals.len() + 1), jump.value)
                };
            }
        }
        self.pending_error = Some(error);
    }

    /// Unwinds if a step of an instruction failed.
    #[inline(always)]
    pub(crate) fn unwind_on_error(&mut self, outcome: Result<()>) {
        if let Err(error) = outcome {
            self.unwind(error);
        }
    }

    /// The error that a `throw` instruction unwinds with.
    pub(crate) fn thrown(&self, kind: Throw, value: Value) -> Error {
        let frame = self.frame();
        let (target, message, reason) = match kind {
            Throw::Resume => return Error(value),
            Throw::Break if returns_like_a_method(frame) => (Some(frame), "", symbol!("break")),
            Throw::Break => (self.broken_call(frame), "break from proc-closure", symbol!("break")),
            Throw::Return => (self.returning_frame(frame), "unexpected return", symbol!("return")),
        };
        target.map_or_else(
            || self.local_jump_error(message, reason, value),
            |target| self.take_exit(Exit(target.0), value),
        )
    }

    /// The frame that a `return` in `frame` ends, if it is still running.
    fn returning_frame<'vm>(&'vm self, frame: FrameRef<'vm>) -> Option<FrameRef<'vm>> {
        let target = frame.scopes().find(|&scope| returns_like_a_method(scope));
        if target.is_none() && frame.parent().is_none() {
            // The body of a `class <<` returns from the code that it is written in.
            return self.returning_frame(self.frames().find(|outer| outer.0 == frame.header().caller)?);
        }
        target.filter(|target| self.can_take(Exit(target.0)))
    }

    /// The frame of the call that the block of `frame` was written for, if that call is still running.
    fn broken_call<'vm>(&'vm self, frame: FrameRef<'vm>) -> Option<FrameRef<'vm>> {
        let parent = frame.parent()?;
        let callee = self.frames().find(|callee| callee.header().caller == parent.0)?;
        if frame.running_proc().is_none() {
            return Some(callee);
        }
        let source = parent.iseq()?;
        let index = source.code(self).index_before(callee.header().return_pc);
        match source.optimized(self).bytecode.insns().get(index.checked_sub(1)?)? {
            Insn::Putblock { child } if Some(source.child(self, *child)) == frame.iseq() => Some(callee),
            _ => None,
        }
    }
}

/// Whether `return` ends this frame.
fn returns_like_a_method(frame: FrameRef) -> bool {
    match frame.iseq().map(|iseq| iseq.unit().kind) {
        Some(UnitKind::Method | UnitKind::Top) => true,
        Some(UnitKind::Block) => frame.running_proc().is_some_and(Proc::is_lambda),
        _ => false,
    }
}
