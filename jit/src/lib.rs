//! A just-in-time compiler for any supergen guest.
//!
//! It has no code for any instruction. It partially evaluates the guest's own definitions against
//! quickened bytecode, so a compiled routine is a very large superinstruction: the same arms, guards
//! and side exits, on the same VM stack.
//!
//! ```text
//! quickened bytecode --build--> SSA --(background thread)--> Cranelift --> machine code
//! ```
//!
//! A guest calls [`Jit::attach`] before it loads any code.

#![warn(missing_docs)]

mod abi;
mod backend;
mod build;
mod compilation;
mod entries;
mod exits;
mod host;
mod options;
mod ssa;
mod worker;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::{Duration, Instant};

use abi::{Compiled, EXIT_TAG, RESUME};
use exits::{Reason, SideExit};
use host::Host;
pub use options::{Options, Statistics};
use supergen::jit::{Bindings, Compiler, Gate, Inspector};
use supergen::{Engine, Instruction, Pc, Registers};

/// How much native stack compiled calls may use before they hand over to the interpreter.
const NATIVE_STACK_SHARE: usize = 96 << 10;
/// The background thread's results are looked for once in this many entries to compiled code.
const POLL_PERIOD: u64 = 64;
/// About how many samples of an entry add up to its threshold.
const SAMPLES_TO_COMPILE: u32 = 32;
/// A call from compiled code to code that is not counts for this many, since it costs its callers theirs.
const MISSED_CALL_WEIGHT: u32 = 8;
/// A region is compiled again only once an exit has been taken this often for each of its instructions.
const EXITS_PER_INSTRUCTION: u32 = 40;
/// Side exits are judged in batches of this many.
const EXIT_BATCH: u32 = 100;
/// A batch of failed guards that takes longer than this costs too little to compile again for.
const SLOW_BATCH: Duration = Duration::from_millis(2);

/// Compiles an engine's hot routines and loops.
pub struct Jit {
    options: Options,
    bindings: &'static Bindings,
    entries: entries::Entries,
    routines: host::Routines,
    compilation: RefCell<compilation::Compilation>,
    /// The site that a side exit has just left for. The interpreter must run it, gate or not.
    exited_to: Cell<usize>,
    statistics: Cell<Statistics>,
}

impl Jit {
    /// Has `engine` compile the code that it loads from now on. Nothing starts until some is hot.
    pub fn attach<I: Instruction>(engine: &Engine<I>, options: Options) -> Rc<Self> {
        let jit = Rc::new(Self {
            options,
            bindings: engine.interpreter().bindings(),
            entries: entries::Entries::new(),
            routines: Default::default(),
            compilation: RefCell::default(),
            exited_to: Cell::new(0),
            statistics: Cell::default(),
        });
        engine.attach(jit.clone());
        jit
    }

    /// The counts so far.
    pub fn statistics(&self) -> Statistics {
        self.statistics.get()
    }

    #[inline]
    fn count(&self, change: impl FnOnce(&mut Statistics)) {
        let mut statistics = self.statistics.get();
        change(&mut statistics);
        self.statistics.set(statistics);
    }

    fn host<'a>(&'a self, inspector: Inspector<'a>, vm: *mut u8) -> Host<'a> {
        Host { inspector, routines: &self.routines, entries: &self.entries, vm: vm as usize }
    }

    /// Counts `runs` of the entry at `pc`, which has no compiled code.
    fn warm(&self, host: Host, pc: usize, runs: u32) {
        let entry = self.entries.at(pc, || host.inspector.routine_start(pc));
        entry.arrivals.update(|arrivals| arrivals.saturating_add(runs));
        // Each compilation that was wasted doubles the wait for the next.
        if entry.arrivals.get() >= self.options.min_calls.saturating_mul(1 << entry.compilations.get()) {
            self.consider(host, pc, &entry);
        } else {
            self.collect(&mut self.compilation.borrow_mut(), host);
        }
    }

    /// Runs compiled code, and leaves the engine's registers where the interpreter is to go on.
    ///
    /// # Safety
    /// `code` was compiled for the site that `sp` and `fp` are the registers at.
    unsafe fn run(&self, host: Host, code: usize, sp: *mut u8, fp: *mut u8) {
        let (vm, here) = (host.vm as *mut u8, 0u8);
        let registers = vm.wrapping_add(self.bindings.registers).cast::<Registers>();
        // SAFETY: the caller's promise. Compiled code has set the registers as its outcome says.
        unsafe {
            let outcome = std::mem::transmute::<usize, Compiled>(code)(
                sp,
                fp,
                vm,
                &raw const here as usize - NATIVE_STACK_SHARE,
            );
            if outcome as u64 & EXIT_TAG != 0 {
                let exit = &*((outcome - EXIT_TAG as usize) as *const SideExit);
                let (sp, fp) = exit.rebuild((*registers).sp, (*registers).fp, |repr, mut payload| {
                    let boxer = self.compilation.borrow().boxers[repr.0].address();
                    std::mem::transmute::<usize, Compiled>(boxer)((&raw mut payload).cast(), fp, vm, 0) as u64
                });
                *registers = Registers { pc: Pc::from_ptr(exit.pc as *mut u8), sp, fp };
                self.judge(host, exit);
            } else if outcome as u64 != RESUME {
                (*registers).pc = Pc::from_ptr(outcome as *mut u8);
            } else if host.inspector.gate((*registers).pc.as_ptr() as usize) == Gate::Closed {
                self.warm(host, (*registers).pc.as_ptr() as usize, MISSED_CALL_WEIGHT);
            }
        }
    }

    /// Counts a side exit. If it keeps being taken, learns from it and has its region replaced.
    fn judge(&self, host: Host, exit: &SideExit) {
        self.count(|statistics| statistics.side_exits += 1);
        // SAFETY: no region is ever dropped.
        let region = unsafe { &*(exit.region as *const entries::Region) };
        // SAFETY: the code that the exit leads to is running.
        self.exited_to.set(if unsafe { host.inspector.gate(exit.pc) } == Gate::Open { exit.pc } else { 0 });
        let taken = exit.taken.get().wrapping_add(1);
        exit.taken.set(taken);
        if !taken.is_multiple_of(EXIT_BATCH) || !region.is_valid.get() || exit.reason == Reason::Boundary {
            return;
        }
        let is_frequent =
            exit.since.replace(Some(Instant::now())).is_some_and(|since| since.elapsed() < SLOW_BATCH);
        let is_frequent = is_frequent || self.options.wait;
        if taken < EXITS_PER_INSTRUCTION * region.instructions.get() && !self.options.wait {
            return;
        }
        {
            let lessons = &mut self.compilation.borrow_mut().lessons;
            match &exit.reason {
                Reason::Unreached => {}
                Reason::Guard(then)
                    if *then != host.inspector.fingerprint(exit.pc) && lessons.changed.insert(exit.pc) => {}
                Reason::Guard(_) if is_frequent => drop(lessons.general.insert(exit.pc)),
                Reason::Captured(sites) if is_frequent => lessons.not_inlined.extend(sites),
                Reason::Identity if is_frequent => drop(lessons.boxed_at.insert(exit.pc)),
                _ => return,
            }
        }
        if let Some(entry) = self.entries.existing(region.entry).filter(|entry| !entry.is_compiling.get()) {
            if self.options.verbose > 1 && !entry.is_outdated.get() {
                let (from, to) = (host.inspector.describe(region.entry), host.inspector.describe(exit.pc));
                eprintln!("jit: {from} keeps leaving at {to}: {}", exit.reason);
            }
            entry.is_outdated.set(true);
            self.consider(host, region.entry, &entry);
        }
    }
}

impl Compiler for Jit {
    fn sampling_period(&self) -> u32 {
        (self.options.min_calls / SAMPLES_TO_COMPILE).max(1)
    }

    fn sampled(&self, inspector: Inspector, pc: usize, vm: *mut u8) {
        self.warm(self.host(inspector, vm), pc, self.sampling_period());
    }

    unsafe fn arrive(&self, inspector: Inspector, at: Registers, vm: *mut u8) -> bool {
        let (host, pc) = (self.host(inspector, vm), at.pc.as_ptr() as usize);
        if self.exited_to.take() == pc {
            return false;
        }
        let Some(code) = self.entries.code(pc) else {
            inspector.set_gate(pc, Gate::Closed);
            return false;
        };
        self.count(|statistics| statistics.entries += 1);
        // SAFETY: it was compiled for this site, and the caller vouches for the registers.
        unsafe { self.run(host, code, at.sp, at.fp) };
        if self.statistics.get().entries.is_multiple_of(POLL_PERIOD) {
            self.collect(&mut self.compilation.borrow_mut(), host);
        }
        true
    }

    fn code_changed(&self, inspector: Inspector, routine_start: Option<usize>) {
        self.withdraw(inspector, routine_start);
    }

    fn unloaded(&self, inspector: Inspector, routine_start: usize) {
        self.withdraw(inspector, Some(routine_start));
        self.entries.forget(routine_start);
        self.routines.forget(routine_start);
    }
}
