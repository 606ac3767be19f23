//! The description of an interpreter's handlers, which `interpreter!` writes and the engine reads.

/// The address of a handler. Only generated code knows its signature, and calls it.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Handler(pub *const ());

// SAFETY: it points to a function.
unsafe impl Sync for Handler {}

/// Refills the copy of a site's cache, and returns the number of the first arm that applies.
pub type Probe = unsafe fn(pc: *mut u8, sp: *mut u8, fp: *mut u8, vm: *mut u8, cache: *mut u8) -> u16;

/// Everything that the engine knows of an interpreter.
#[derive(Debug)]
pub struct Tables {
    /// By opcode.
    pub instructions: &'static [InstructionEntry],
    /// The arms of each instruction in turn. Where there are several, the general handler follows `else`.
    pub arms: &'static [ArmEntry],
    /// The superinstructions.
    pub tiles: &'static [TileEntry],
    /// Runs what `Services::quicken` returns.
    pub quicken: Handler,
    /// Runs what `Services::intercept` returns.
    pub intercept: Handler,
    /// The handler of a closed gate, which now and then tells a compiler that it has run.
    pub sample: Handler,
    /// The handler of an open gate, which asks a compiler before it runs.
    pub gate: Handler,
    /// What a compiler needs to know of the guest's Rust.
    pub bindings: crate::jit::Bindings,
    /// Continues where `Services::count` says.
    pub count: Handler,
    /// Whether handlers end in tail calls.
    pub tail_calls: bool,
    /// The size of a value on the stack.
    pub value_size: usize,
}

/// One instruction.
#[derive(Debug)]
pub struct InstructionEntry {
    /// The size of a site.
    pub size: usize,
    /// Where the cache starts; it takes the rest of the site.
    pub cache_offset: usize,
    /// The index of its first arm in [`Tables::arms`].
    pub first_arm: u16,
    /// How many arms it has, `else` included.
    pub arms: u16,
    /// Absent when there is nothing to choose and no cache to fill.
    pub probe: Option<Probe>,
    /// Runs it on constants; absent if no arm can be. Gives zero if none applies, and otherwise one more than the
    /// arm's number, plus, from bit 16, one more than the number of the label operand that it takes.
    pub fold: Option<unsafe fn(pc: *mut u8, sp: *mut u8) -> u32>,
}

impl InstructionEntry {
    /// The index of the `else` arm.
    pub(crate) fn last_arm(&self) -> u16 {
        self.first_arm + self.arms - 1
    }

    /// The index of the handler that is right for any inputs, and counts nothing.
    pub(crate) fn general(&self) -> u16 {
        self.last_arm() + u16::from(self.arms > 1)
    }

    pub(crate) fn has_cache(&self) -> bool {
        self.size > self.cache_offset
    }
}

/// One arm, or a general handler.
#[derive(Debug)]
pub struct ArmEntry {
    /// The instruction that it belongs to.
    pub opcode: usize,
    /// Absent when it is the instruction's only arm.
    pub name: Option<&'static str>,
    /// What a site in this arm runs.
    pub handler: Handler,
    /// The numbers of the assumptions that it relies on.
    pub assumptions: &'static [u8],
}

/// One superinstruction.
#[derive(Debug)]
pub struct TileEntry {
    /// Its name in the set.
    pub name: &'static str,
    /// What the first site that it covers runs.
    pub handler: Handler,
    /// Whether the last step must lead back to the first.
    pub loops: bool,
    /// Each step's index in [`Tables::arms`], and whether the next step is at its label.
    pub steps: &'static [(u16, bool)],
    /// A step, one of its operands, and what that must be.
    pub constraints: &'static [(usize, usize, Constraint)],
}

/// What a superinstruction requires of an operand.
#[derive(Clone, Copy, Debug)]
pub enum Constraint {
    /// This value.
    Fixed(i64),
    /// A variable's number and family. Within a family, operands are equal exactly when their numbers are.
    Variable(usize, usize),
}
