//! Gates, and the view of loaded code that a compiler gets.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::FxBuildHasher;

use super::header::{FRESH, Header};
use super::{Pc, Registers, Services};
use crate::runtime::Handler;

/// Whether a site involves the compiler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gate {
    /// It does not.
    Absent,
    /// It is sampled.
    Closed,
    /// It asks each time.
    Open,
}

/// What a site has been quickened to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SiteArm {
    /// It has not run.
    Fresh,
    /// Its instruction's arm of this number.
    Arm(usize),
    /// No one arm suits it.
    General,
}

/// A site as it is now.
#[derive(Clone, Copy, Debug)]
pub struct SiteFacts {
    /// The number of its instruction.
    pub opcode: usize,
    /// What it has been quickened to.
    pub arm: SiteArm,
    /// How far it is to the next site.
    pub size: usize,
}

/// What never changes about a routine.
#[derive(Clone, Debug)]
pub struct RoutineFacts {
    /// How many instructions it has.
    pub length: usize,
    /// Whether broken assumptions do not apply to it.
    pub sealed: bool,
    /// For each backward branch, the sites from its target to itself.
    pub backward_branches: Vec<Range<usize>>,
}

/// Reads loaded code. Every `pc` must be the address of a site.
#[derive(Clone, Copy)]
pub struct Inspector<'a>(pub(super) &'a Services);

impl Inspector<'_> {
    /// The site at `pc`.
    pub fn site(self, pc: usize) -> SiteFacts {
        let (routine, index) = self.0.find(pc);
        let opcode = usize::from(routine.shapes[index].opcode);
        let instruction = &self.0.tables.instructions[opcode];
        let arm = match routine.experience.borrow()[index].arm {
            FRESH => SiteArm::Fresh,
            arm if arm > instruction.last_arm() => SiteArm::General,
            arm => SiteArm::Arm((arm - instruction.first_arm).into()),
        };
        SiteFacts { opcode, arm, size: instruction.size }
    }

    /// A number that changes when the site's arm or cache does.
    pub fn fingerprint(self, pc: usize) -> u64 {
        let (routine, index) = self.0.find(pc);
        let arm = routine.experience.borrow()[index].arm;
        routine
            .cache(self.0, index)
            .iter()
            .fold(arm.into(), |so_far, word| FxBuildHasher.hash_one((so_far, word.get())))
    }

    /// The sites that the instruction at `pc` lists as places that it may transfer to.
    pub fn table(self, pc: usize) -> Vec<usize> {
        let (routine, index) = self.0.find(pc);
        routine.source.table(index).into_iter().map(|target| routine.entrance(target).addr()).collect()
    }

    /// The first site of the routine that holds `pc`.
    pub fn routine_start(self, pc: usize) -> usize {
        self.0.find(pc).0.start().addr()
    }

    /// The routine that holds `pc`.
    pub fn routine(self, pc: usize) -> RoutineFacts {
        let (routine, _) = self.0.find(pc);
        let backward_branches = routine.shapes.iter().enumerate().filter_map(|(index, shape)| {
            let target = Some(shape.target? as usize).filter(|&target| target <= index)?;
            Some(routine.site(target).addr()..routine.site(index).addr() + 1)
        });
        RoutineFacts {
            length: routine.shapes.len(),
            sealed: routine.origin.sealed,
            backward_branches: backward_branches.collect(),
        }
    }

    /// The routine's name and the site's place in the source.
    pub fn describe(self, pc: usize) -> String {
        let (routine, index) = self.0.find(pc);
        format!("{}@{index} {}:{}", routine.origin.name, routine.origin.file, routine.source.line(index))
    }

    /// Whether the assumption of this number is unbroken.
    pub fn holds(self, assumption: usize) -> bool {
        !self.0.broken[assumption].get()
    }

    /// Whether a call may start at `pc`.
    pub fn is_call_entry(self, pc: usize) -> bool {
        let (routine, index) = self.0.find(pc);
        routine.shapes[index].is_entry
    }

    /// The gate at `pc`.
    ///
    /// # Safety
    ///
    /// `pc` must be a site of loaded code.
    #[inline]
    pub unsafe fn gate(self, pc: usize) -> Gate {
        // SAFETY: the caller vouches for `pc`.
        match unsafe { Header::at(pc as *mut u8) }.handler().0 {
            handler if handler == self.0.tables.gate.0 => Gate::Open,
            handler if handler == self.0.tables.sample.0 => Gate::Closed,
            _ => Gate::Absent,
        }
    }

    /// Opens, closes or removes the gate at `pc`.
    pub fn set_gate(self, pc: usize, gate: Gate) {
        let (routine, index) = self.0.find(pc);
        routine.gates[index].set(gate);
        self.0.install(&routine, index, routine.header(index).entry());
    }
}

impl Services {
    /// Passes through a closed gate, and gives the handler that the site is to run.
    ///
    /// # Safety
    ///
    /// `pc` must be a site of code that this engine loaded.
    #[inline(always)]
    pub unsafe fn sample(&self, pc: *mut u8, vm: *mut u8) -> Handler {
        // SAFETY: the caller vouches for `pc`.
        let header = unsafe { Header::at(pc) };
        self.until_sample.update(|count| count.saturating_sub(1));
        if self.until_sample.get() != 0 && header.heat() == 0 && !self.observed {
            return self.handler(header.entry());
        }
        // SAFETY: as above.
        unsafe { self.sample_slowly(pc, vm) }
    }

    #[inline(never)]
    unsafe fn sample_slowly(&self, pc: *mut u8, vm: *mut u8) -> Handler {
        if let Some(compiler) = self.compiler.get().filter(|_| self.until_sample.get() == 0) {
            // A fixed period could fall in step with the program, and always miss one gate.
            let period = compiler.sampling_period();
            self.samples.update(|count| count.wrapping_add(1));
            self.until_sample.set(period / 2 + (self.samples.get().wrapping_mul(0x9e37_79b9) >> 16) % period);
            compiler.sampled(Inspector(self), pc.addr(), vm);
        }
        // SAFETY: the caller vouches for `pc`.
        unsafe { self.intercept(pc) }
    }

    /// Asks the compiler at a gate, and says whether compiled code has run.
    ///
    /// # Safety
    ///
    /// The arguments must be those with which the gate's handler was called.
    #[inline(never)]
    pub unsafe fn pass_gate(&self, pc: *mut u8, sp: *mut u8, fp: *mut u8, vm: *mut u8) -> bool {
        // SAFETY: the caller's promise.
        self.compiler.get().is_some_and(|compiler| unsafe {
            compiler.arrive(Inspector(self), Registers { pc: Pc(pc), sp, fp }, vm)
        })
    }

    pub(super) fn tell_compiler(&self, routine_start: Option<usize>) {
        self.compiler.get().inspect(|compiler| compiler.code_changed(Inspector(self), routine_start));
    }
}
