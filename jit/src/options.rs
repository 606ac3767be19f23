//! How the JIT behaves, and what it has done.

use std::path::PathBuf;

/// The settings of a [`Jit`](crate::Jit).
#[derive(Clone, Debug)]
pub struct Options {
    /// How many calls of a routine, or iterations of a loop, make it worth compiling.
    pub min_calls: u32,
    /// The most regions that are ever compiled. Machine code is not freed, so this bounds its memory.
    pub max_cache: usize,
    /// Whether the program waits for each compilation, which makes a run repeatable.
    pub wait: bool,
    /// From 1, each compilation is reported on standard error; from 2, each invalidation and its cause.
    pub verbose: u8,
    /// Whether a compilation that fails is reported.
    pub warnings: bool,
    /// Whether Cranelift verifies its input, and `perf` gets a map of the compiled code.
    pub debug: bool,
    /// Whether each region's SSA form is printed, before and after dead code is removed.
    pub dump_ssa: bool,
    /// A folder for each region's SSA form, Cranelift IR, instructions and machine code.
    pub save_temps: Option<PathBuf>,
    /// For testing: every region leaves at one in this many of its instructions.
    pub forced_exits: Option<std::num::NonZeroU32>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            min_calls: 20_000,
            max_cache: 4000,
            wait: false,
            verbose: 0,
            warnings: false,
            debug: false,
            dump_ssa: false,
            save_temps: None,
            forced_exits: None,
        }
    }
}

/// What a [`Jit`](crate::Jit) has done so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct Statistics {
    /// Regions that were compiled and installed.
    pub regions: usize,
    /// The size of their machine code.
    pub code_bytes: usize,
    /// Times that the interpreter entered compiled code.
    pub entries: u64,
    /// Times that compiled code left by a side exit.
    pub side_exits: u64,
    /// Regions that were withdrawn because the code that they came from changed.
    pub invalidations: usize,
}
