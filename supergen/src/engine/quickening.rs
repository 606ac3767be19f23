//! Chooses a site's arm, on its first run and again when it keeps missing.
//!
//! Each time that a site is reconsidered, it puts up with twice as many misses before the next. So a
//! rare type takes a site over only briefly, a lasting change is followed at a cost in proportion to
//! the misses so far, and a routine is tiled again only a logarithmic number of times.

use std::cell::Cell;

use super::Services;
use super::header::{FRESH, Header};
use super::routine::Routine;
use crate::runtime::Handler;

/// The account of a site's misses. The site itself counts down only the next 255.
#[derive(Clone, Copy, Default)]
pub(super) struct Patience {
    /// What `misses` will be when the site's countdown reaches zero.
    granted: u64,
    /// `misses` when the routine last began to warm, unless the site has changed its arm since.
    pub at_warming: Option<u64>,
    /// Misses to put up with once the countdown has run out.
    reserve: u32,
    /// The base 2 logarithm of the next allowance.
    doublings: u8,
    /// How often the site has gone from one arm to another.
    pub changes: u8,
}

impl Patience {
    pub fn misses(&self, header: Header) -> u64 {
        self.granted - u64::from(header.countdown())
    }

    fn grant(&mut self, header: Header, misses: u32) {
        let countdown = misses.min(u8::MAX.into());
        self.granted = self.misses(header) + u64::from(countdown);
        self.reserve = misses - countdown;
        header.set_countdown(countdown as u8);
    }

    fn renew(&mut self, header: Header) {
        self.grant(header, 1 << self.doublings);
        self.doublings = (self.doublings + 1).min(31);
    }

    /// Has the site reconsidered at its next miss.
    pub fn exhaust(&mut self, header: Header) {
        self.grant(header, 1);
    }
}

impl Services {
    /// Selects an arm for a site that is fresh or out of patience, and gives the handler to run now.
    ///
    /// # Safety
    ///
    /// The arguments must be those with which the site's handler was called.
    #[inline(never)]
    pub unsafe fn quicken(&self, pc: *mut u8, sp: *mut u8, fp: *mut u8, vm: *mut u8) -> Handler {
        let (routine, index) = self.find(pc.addr());
        let instruction = &self.tables.instructions[usize::from(routine.shapes[index].opcode)];
        let (header, general) = (routine.header(index), self.handler(instruction.general()));
        {
            let patience = &mut routine.experience.borrow_mut()[index].patience;
            if patience.reserve > 0 {
                patience.grant(header, patience.reserve);
                return general;
            }
        }
        let Some(probe) = instruction.probe else { return general };
        if !self.options.quicken {
            self.change_arm(&routine, index, instruction.general());
            return general;
        }
        let cache = routine.cache(self, index);
        let mut copy: Vec<u64> = cache.iter().map(Cell::get).collect();
        // SAFETY: the caller vouches for the registers, and the copy has the cache's size and alignment.
        // The refill may call the engine, of which nothing is borrowed now.
        let arm = instruction.first_arm + unsafe { probe(pc, sp, fp, vm, copy.as_mut_ptr().cast()) };

        let current = {
            let site = &mut routine.experience.borrow_mut()[index];
            site.patience.renew(header);
            site.arm
        };
        // What only `else` can do, such as an overflow or a poll, says nothing against the present arm.
        let only_else = arm == instruction.last_arm();
        if !only_else || current == FRESH || current == arm {
            cache.iter().zip(copy).for_each(|(word, refilled)| word.set(refilled));
            self.change_arm(&routine, index, arm);
        }
        if only_else { general } else { self.handler(arm) }
    }

    /// Puts a site in an arm, or makes it fresh.
    pub(super) fn change_arm(&self, routine: &Routine, index: usize, arm: u16) {
        let previous = {
            let site = &mut routine.experience.borrow_mut()[index];
            match (site.arm, arm) {
                _ if site.arm == arm => return,
                (FRESH, _) => {}
                (_, FRESH) => {
                    site.patience.grant(routine.header(index), 0);
                    site.patience = Patience { doublings: 0, changes: 0, ..site.patience };
                    site.last_arm = site.arm;
                }
                _ => site.patience.changes = site.patience.changes.saturating_add(1),
            }
            site.patience.at_warming = None;
            std::mem::replace(&mut site.arm, arm)
        };
        self.retile_for(routine, index, previous == FRESH);
        self.install(routine, index, arm);
    }
}
