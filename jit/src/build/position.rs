//! Where in the program a point of the region is: which inlined calls, which loops, which site.
//!
//! Positions are ordered so that every edge but a loop's back edge leads to a later one. The region
//! is built in that order, so all the ways into a position are known when it is reached.

use std::rc::Rc;

use smallvec::SmallVec;

use crate::host::{Loop, Routine};
use crate::ssa::Location;

/// How far a loop has got. Each lap is compiled separately.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Lap {
    /// Entered in the middle, and not yet at its first site.
    Entering,
    /// An iteration that is peeled off, counted from one. What it guards and loads need not be done again.
    Peeled(u8),
    Steady,
}

impl Lap {
    fn rank(self) -> usize {
        match self {
            Self::Entering => 0,
            Self::Peeled(number) => number.into(),
            Self::Steady => usize::MAX,
        }
    }
}

/// A frame of the region: its root, or an inlined call.
#[derive(Clone)]
pub(super) struct Activation {
    pub routine: Rc<Routine>,
    pub fp: Location,
    /// The loops that the site is in, outermost first, by their first sites.
    pub laps: SmallVec<[(usize, Lap); 3]>,
    pub pc: usize,
}

#[derive(Clone)]
pub(super) struct Position {
    pub callers: Rc<Vec<Activation>>,
    pub current: Activation,
}

pub(super) type Key = SmallVec<[usize; 12]>;

impl Position {
    pub fn activations(&self) -> impl DoubleEndedIterator<Item = &Activation> {
        self.callers.iter().chain([&self.current])
    }

    pub fn key(&self) -> Key {
        let mut key = Key::new();
        for activation in self.activations() {
            key.extend(activation.laps.iter().flat_map(|&(start, lap)| [start, lap.rank()]));
            key.push(activation.pc);
        }
        key
    }

    /// The lap that begins here, if this is the first site of a loop.
    pub fn beginning_lap(&self) -> Option<Lap> {
        self.current.laps.last().filter(|(start, _)| *start == self.current.pc).map(|&(_, lap)| lap)
    }

    /// The key that the first site of this loop has in `lap`.
    pub fn key_in(&self, lap: Lap) -> Key {
        let mut key = self.key();
        let last_lap = key.len() - 2;
        key[last_lap] = lap.rank();
        key
    }

    /// Moves to `target` in the same frame. `next_lap` says what follows a lap of an innermost loop.
    pub fn advance(&mut self, target: usize, mut next_lap: impl FnMut(&Loop, Lap) -> Lap) {
        let Activation { routine, laps, pc, .. } = &mut self.current;
        let before = std::mem::take(laps);
        for span in routine.loops.iter().filter(|span| span.sites.contains(&target)) {
            let start = span.sites.start;
            let lap = before.iter().find(|(held, _)| *held == start).map_or(Lap::Entering, |&(_, lap)| lap);
            laps.push(match lap {
                _ if target != start => (start, lap),
                _ if span.is_innermost => (start, next_lap(span, lap)),
                _ => (start, Lap::Steady),
            });
        }
        *pc = target;
    }

    /// Enters a call. The site to start at is for [`advance`](Self::advance) to set.
    pub fn push(&mut self, routine: Rc<Routine>, fp: Location) {
        let caller =
            std::mem::replace(&mut self.current, Activation { routine, fp, laps: SmallVec::new(), pc: 0 });
        Rc::make_mut(&mut self.callers).push(caller);
    }

    /// Goes back to the call site in the frame at `fp`, if that is the caller's.
    pub fn pop(&mut self, fp: Location) -> bool {
        let caller = Rc::make_mut(&mut self.callers).pop_if(|caller| caller.fp == fp);
        caller.map(|caller| self.current = caller).is_some()
    }
}
