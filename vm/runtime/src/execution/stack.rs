//! The two stacks of the running fiber: the VM's, through its saved registers, and the native one.

use std::sync::atomic::Ordering;

use supergen::Pc;

use super::frame::Frame;
use crate::{Result, Value, Vm, raise};

/// A frame of up to this many words is pushed after only a look at where its caller's is.
pub(crate) const SMALL_FRAME: usize = 256;
/// The words past the limit that such frames, and built-in methods' frames, may use.
pub(super) const SLACK: usize = 4 * SMALL_FRAME;

/// Where the running fiber's stacks lie.
#[derive(Clone, Copy, Default)]
pub(crate) struct Bounds {
    pub base: usize,
    pub limit: usize,
    /// The native stack grows down from its base.
    pub native_base: usize,
    pub native_limit: usize,
}

impl Vm {
    #[inline(always)]
    pub(crate) fn sp(&self) -> *mut Value {
        self.engine.registers.sp.cast()
    }

    #[inline(always)]
    pub(crate) fn set_sp(&mut self, sp: *mut Value) {
        self.engine.registers.sp = sp.cast();
    }

    #[inline(always)]
    pub(crate) fn fp(&self) -> *mut Frame {
        self.engine.registers.fp.cast()
    }

    /// Makes `frame` the running one, with an empty operand stack.
    ///
    /// # Safety
    /// `at` is on the VM stack, just above the frame's variables, with room for its operands.
    #[inline(always)]
    pub(crate) unsafe fn push_frame(
        &mut self,
        at: *mut Value,
        this: Value,
        routine: Value,
        link: Value,
        entry: Pc,
    ) {
        let frame = at.cast::<Frame>();
        // SAFETY: the caller's promise.
        unsafe {
            frame.write(Frame::new(self.engine.registers.pc, self.fp(), this, routine, link));
            self.set_sp(frame.add(1).cast());
        }
        self.engine.registers.fp = frame.cast();
        self.engine.registers.pc = entry;
    }

    /// Leaves the running frame. The stack pointer is the caller's to set.
    #[inline(always)]
    pub(crate) fn pop_frame(&mut self) {
        // SAFETY: the running frame is live.
        let frame = unsafe { &*self.fp() };
        if let Some(env) = frame.env.get() {
            env.close(self);
        }
        self.engine.registers.pc = frame.return_pc;
        self.engine.registers.fp = frame.caller.cast();
    }

    /// Ends a call whose receiver was at `receiver`, leaving `result` there.
    ///
    /// # Safety
    /// `receiver` is on the running frame's operand stack.
    #[inline(always)]
    pub(crate) unsafe fn complete(&mut self, receiver: *mut Value, result: Value) {
        // SAFETY: the caller's promise.
        unsafe {
            receiver.write(result);
            self.set_sp(receiver.add(1));
        }
    }

    /// Raises unless the VM stack has `words` from `from` on.
    #[inline(always)]
    pub(crate) fn check_stack(&self, from: *mut Value, words: usize) -> Result<()> {
        if from as usize + words * size_of::<Value>() > self.bounds.limit {
            raise!(self, SYSTEM_STACK_ERROR, "stack level too deep");
        }
        Ok(())
    }

    /// Raises `SystemStackError` if the native stack is nearly full. Rust code that recurses as deep
    /// as a Ruby structure goes calls it at each level.
    #[inline(always)]
    pub fn check_native_stack(&self) -> Result<()> {
        let here = 0u8;
        if (&raw const here as usize) < self.bounds.native_limit {
            raise!(self, SYSTEM_STACK_ERROR, "stack level too deep");
        }
        Ok(())
    }

    /// How many bytes of the native stack are free.
    pub fn native_stack_room(&self) -> usize {
        let here = 0u8;
        (&raw const here as usize).saturating_sub(self.bounds.native_limit)
    }

    /// Moves to another fiber's stacks. A request for attention stays in force.
    pub(super) fn set_bounds(&mut self, bounds: Bounds) {
        // Failure means that the limit is zero, and serving the request will set it.
        let _ = self.limit.compare_exchange(
            self.bounds.limit,
            bounds.limit,
            Ordering::Relaxed,
            Ordering::Relaxed,
        );
        self.bounds = bounds;
    }
}

/// Runs `body` with an address on the native stack. Whatever the callers hold, in memory or in
/// registers, is then at or above that address: a register that this function reuses is saved in its
/// frame on entry, and the others are copied there.
#[inline(never)]
pub(crate) fn with_registers_spilled<T>(body: impl FnOnce(usize) -> T) -> T {
    let mut saved = std::mem::MaybeUninit::<[usize; 12]>::uninit();
    let top: usize;
    // SAFETY: this writes the callee-saved registers into `saved`, which has room.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::asm!(
            "mov [rax], rbx; mov [rax + 8], rbp; mov [rax + 16], r12",
            "mov [rax + 24], r13; mov [rax + 32], r14; mov [rax + 40], r15",
            "mov rax, rsp",
            inout("rax") saved.as_mut_ptr() as usize => top,
        );
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!(
            "stp x19, x20, [x0]", "stp x21, x22, [x0, 16]", "stp x23, x24, [x0, 32]",
            "stp x25, x26, [x0, 48]", "stp x27, x28, [x0, 64]", "str x29, [x0, 80]",
            "mov x0, sp",
            inout("x0") saved.as_mut_ptr() as usize => top,
        );
    }
    let result = body(top);
    std::hint::black_box(&saved);
    result
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
compile_error!("superrb's collector reads the registers of x86-64 and AArch64 only");
