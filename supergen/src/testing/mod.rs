//! The test that `tests!` generates: every handler, plain and fused, against the definitions.
//!
//! It needs nothing from the guest but its layouts and constants. The handlers are generated again with
//! a stand-in for each extern, and run as machine code in an arena of made-up memory. An oracle, which
//! walks the IR and shares nothing with the fuser, says what they must do. A search picks edge values
//! until each guard in turn has failed and then passed.

mod case;
mod memory;
mod native;
mod oracle;
mod primitives;
mod samples;
mod search;

use std::fmt;

use rustc_hash::FxHashMap;
use supergen_codegen::fuse::plan::Symbol;
use supergen_codegen::{Definitions, Sources};

use crate::runtime::Handler;
use crate::{Engine, Instruction, Interpreter, Options};
use case::Case;
#[doc(hidden)]
pub use native::{arrive, miss, stand_in};
use samples::{Arena, Samples};

/// What `tests!` tells the harness, besides the interpreter.
#[doc(hidden)]
pub struct Subject {
    /// The value of each of `Symbol::all`.
    pub symbols: Vec<u64>,
    /// Runs one handler from the engine's registers.
    pub launch: unsafe fn(Handler, *mut u8),
    /// A handler that saves the registers and returns.
    pub stop: Handler,
}

/// How the handlers fared.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// How many were tested.
    pub handlers: usize,
    /// How many runs were compared.
    pub runs: usize,
    /// How many of those ended at a failing guard.
    pub misses: usize,
    /// The handlers for which the search found no inputs that pass every guard.
    pub unfinished: Vec<String>,
    /// Each handler that did something wrong, with the first thing that it did.
    pub failures: Vec<(String, String)>,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{} handlers, {} runs, {} of them to a failing guard",
            self.handlers, self.runs, self.misses
        )?;
        self.unfinished.iter().try_for_each(|name| writeln!(f, "never ran to its end: {name}"))?;
        self.failures.iter().try_for_each(|(name, failure)| writeln!(f, "WRONG: {name} {failure}"))
    }
}

/// What every run of one check shares.
struct World<'a> {
    definitions: &'a Definitions,
    symbols: FxHashMap<Symbol, u64>,
    arena: &'a Arena,
    samples: Samples,
}

/// Tests every handler of an interpreter that `tests!` generated.
///
/// # Safety
///
/// Both arguments must come from one expansion of `tests!`.
#[doc(hidden)]
pub unsafe fn check<I: Instruction>(
    interpreter: &'static Interpreter<I>,
    subject: &Subject,
    seed: u64,
) -> Report {
    let bindings = &interpreter.tables.bindings;
    let sources = bindings.sources.iter().fold(Sources::default(), |sources, text| sources.with("", text));
    let definitions = supergen_codegen::compile(sources).expect("the macro has checked the same text");
    let symbols: FxHashMap<_, _> = Symbol::all(&definitions).zip(subject.symbols.iter().copied()).collect();
    // An engine starts with its registers.
    let engine = bindings.registers as u64..(bindings.registers + size_of::<Engine<I>>()) as u64;
    let arena = Arena::new(symbols[&Symbol::SizeOf(definitions.machine.vm)], engine);
    let mut world = World { definitions: &definitions, symbols, arena: &arena, samples: Samples::default() };
    world.samples = Samples::new(&world);

    let engine = arena.pointer(arena.engine.start).cast::<Engine<I>>();
    // SAFETY: the arena has room for the VM, and is aligned to a page. Nothing else touches its engine.
    unsafe { engine.write(Engine::new(interpreter, Options::default())) };
    let machine = native::Machine::new(&world, subject, interpreter.tables.tail_calls);
    let mut report = Report::default();
    for case in Case::all(&world, interpreter.tables) {
        search::explore(&world, &machine, &case, seed, &mut report);
    }
    // SAFETY: it was written above, and is not used again.
    unsafe { engine.drop_in_place() };
    report
}
