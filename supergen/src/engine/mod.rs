//! The engine: it loads bytecode, and rewrites the handlers of its sites while it runs.
//!
//! A site starts *fresh*. Its first run *quickens* it to an arm. Once its routine is *warm*, it gets
//! the best *tile* that starts there. Only handler slots ever change, so code can be rewritten while
//! it runs, and a jump can land anywhere.

mod code;
mod counting;
mod folding;
mod header;
mod inspector;
mod invalidation;
mod options;
mod quickening;
mod routine;
mod services;
mod tiler;
mod warming;

use std::marker::PhantomData;
use std::rc::Rc;
use std::{io, ptr};

use serde::{Deserialize, Serialize};

use crate::profile::Profile;
use crate::runtime::Tables;
use crate::{Bytecode, Instruction};
pub use code::{Code, Origin};
pub use folding::Folded;
pub use header::note_miss;
pub use inspector::{Gate, Inspector, RoutineFacts, SiteArm, SiteFacts};
pub use options::Options;
pub use services::Services;

/// An address in loaded [`Code`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Pc(*mut u8);

impl Pc {
    /// No address. It is all zeros, as a fresh cache is.
    pub const NULL: Pc = Pc(ptr::null_mut());

    /// Wraps an address.
    #[inline(always)]
    pub const fn from_ptr(address: *mut u8) -> Self {
        Self(address)
    }

    /// The address.
    #[inline(always)]
    pub const fn as_ptr(self) -> *mut u8 {
        self.0
    }

    /// Whether this is [`Pc::NULL`].
    #[inline(always)]
    pub const fn is_null(self) -> bool {
        self.0.is_null()
    }
}

impl Default for Pc {
    fn default() -> Self {
        Self::NULL
    }
}

/// The site whose cache is being refilled, for [`Engine::watch`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Site(*mut u8);

/// Where the interpreter stands. These are current before `run`, after it, and during a call of an
/// extern that raises, reenters or transfers; otherwise they live in machine registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Registers {
    /// The instruction that runs next.
    pub pc: Pc,
    /// One past the top of the stack.
    pub sp: *mut u8,
    /// The frame pointer.
    pub fp: *mut u8,
}

/// What `interpreter!` generates.
#[derive(Debug)]
pub struct Interpreter<I> {
    /// Runs from the engine's registers until an instruction halts. It may be called again from an extern.
    ///
    /// # Safety
    ///
    /// The argument must point to the guest's VM, whose engine was made from this interpreter. `pc` must be
    /// in code that this engine loaded, and that stays loaded while it runs. `sp` must have as many values
    /// beneath it as the verifier found there, and room for the code's `max_depth`.
    pub run: unsafe fn(*mut ()),
    pub(crate) tables: &'static Tables,
    instructions: PhantomData<fn(I)>,
}

impl<I> Interpreter<I> {
    /// # Safety
    ///
    /// Both must have been generated from the same definitions as `I`.
    #[doc(hidden)]
    pub const unsafe fn new(run: unsafe fn(*mut ()), tables: &'static Tables) -> Self {
        Self { run, tables, instructions: PhantomData }
    }

    /// Whether this build dispatches by tail calls, and not from a loop.
    pub fn uses_tail_calls(&self) -> bool {
        self.tables.tail_calls
    }

    /// What a just-in-time compiler needs to know of the guest's Rust.
    pub fn bindings(&self) -> &'static crate::jit::Bindings {
        &self.tables.bindings
    }

    /// The names of its superinstructions.
    pub fn superinstructions(&self) -> impl ExactSizeIterator<Item = &'static str> + use<I> {
        self.tables.tiles.iter().map(|tile| tile.name)
    }
}

/// How a run has gone. Dispatches are counted only with [`Options::stats`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Statistics {
    /// Handlers that were reached through a site.
    pub dispatches: u64,
    /// Those of them that were superinstructions.
    pub fused_dispatches: u64,
    /// Times that a superinstruction was left because a guard failed.
    pub side_exits: u64,
    /// Times that a piece of code was tiled.
    pub tilings: u64,
}

impl Statistics {
    /// The part of the dispatches, from zero to one, that ran a superinstruction.
    pub fn fused_share(&self) -> f64 {
        self.fused_dispatches as f64 / self.dispatches.max(1) as f64
    }
}

/// Loads code and looks after it. The guest's VM has one in a field called `engine`.
#[repr(C)]
pub struct Engine<I: 'static> {
    /// Where the interpreter stands.
    pub registers: Registers,
    /// Apart from the VM, so that it can be borrowed while an extern borrows the VM.
    services: Rc<Services>,
    interpreter: &'static Interpreter<I>,
}

impl<I: Instruction> Engine<I> {
    /// Makes an engine with no code.
    pub fn new(interpreter: &'static Interpreter<I>, options: Options) -> Self {
        let services = Rc::new(Services::new(interpreter.tables, I::FORMS, options));
        Self { registers: Registers::default(), services, interpreter }
    }

    /// The interpreter that runs its code.
    #[inline]
    pub fn interpreter(&self) -> &'static Interpreter<I> {
        self.interpreter
    }

    /// Its settings.
    pub fn options(&self) -> &Options {
        &self.services.options
    }

    /// Puts gates in the code that is loaded from now on. Only the first compiler counts, and none
    /// does while the engine profiles or traces.
    pub fn attach(&self, compiler: Rc<dyn crate::jit::Compiler>) {
        if self.options().profile.is_none() && !self.options().trace {
            self.services.compiler.get_or_init(|| compiler);
        }
    }

    /// Whether a compiler is attached.
    pub fn has_compiler(&self) -> bool {
        self.services.compiler.get().is_some()
    }

    /// Makes bytecode runnable, for as long as the result is kept.
    pub fn load(&self, bytecode: &Bytecode<I>, origin: Origin) -> Code<I> {
        Code::load(&self.services, bytecode, origin)
    }

    /// Whether an assumption is still unbroken.
    #[inline]
    pub fn holds(&self, assumption: I::Assumption) -> bool {
        !self.services.broken[I::assumption_number(assumption)].get()
    }

    /// Takes every site that relies on an assumption off its arm, for good, unless its code is sealed.
    ///
    /// This applies to running code from its next dispatch, so an extern that calls it must be declared
    /// `reenters` or `transfers`. The same goes for [`invalidate`](Self::invalidate).
    pub fn break_assumption(&self, assumption: I::Assumption) {
        self.services.break_assumption(I::assumption_number(assumption));
    }

    /// Notes, from a refill, that what the site caches depends on `key`. The guest chooses its keys.
    pub fn watch(&self, site: Site, key: u64) {
        self.services.watch(site.0, key);
    }

    /// Makes every site that watches `key` fresh, with a zeroed cache.
    pub fn invalidate(&self, key: u64) {
        self.services.invalidate(key);
    }

    /// Invalidates every key.
    pub fn invalidate_all(&self) {
        self.services.invalidate_all();
    }

    /// The counts so far.
    pub fn statistics(&self) -> Statistics {
        self.services.statistics.get()
    }

    /// The profile so far, which is empty without [`Options::profile`].
    pub fn profile(&self) -> Profile {
        self.services.profile()
    }

    /// Writes the profile and the statistics, if the options name files for them. Call it before exiting.
    pub fn finish(&self) -> io::Result<()> {
        self.services.write_files()
    }
}

/// # Safety
///
/// `engine` must outlive `'a`.
#[inline(always)]
pub unsafe fn services<'a, I>(engine: *const Engine<I>) -> &'a Services {
    // SAFETY: the engine keeps the allocation alive, and only shared references to it are ever made.
    unsafe { &*Rc::as_ptr(&(*engine).services) }
}
