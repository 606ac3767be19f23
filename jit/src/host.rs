//! What building a region asks of the running program.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use hashbrown::HashMap;
use supergen::jit::Inspector;

/// The sites from a loop's first to its last backward branch.
pub(crate) struct Loop {
    pub sites: Range<usize>,
    pub is_innermost: bool,
}

/// A piece of loaded code.
pub(crate) struct Routine {
    pub start: usize,
    /// How many instructions it has.
    pub length: usize,
    pub sealed: bool,
    /// Outer ones before those inside them. No two overlap unless one contains the other.
    pub loops: Vec<Loop>,
}

/// The routines that have been looked at, by their first sites.
#[derive(Default)]
pub(crate) struct Routines(RefCell<HashMap<usize, Rc<Routine>>>);

impl Routines {
    pub fn containing(&self, inspector: Inspector, pc: usize) -> Rc<Routine> {
        let start = inspector.routine_start(pc);
        let describe = || {
            let facts = inspector.routine(pc);
            Rc::new(Routine {
                start,
                length: facts.length,
                sealed: facts.sealed,
                loops: nest(facts.backward_branches),
            })
        };
        self.0.borrow_mut().entry(start).or_insert_with(describe).clone()
    }

    pub fn forget(&self, start: usize) {
        self.0.borrow_mut().remove(&start);
    }
}

/// Makes one loop of the branches to each site, and stretches each loop over any that starts in it.
fn nest(mut spans: Vec<Range<usize>>) -> Vec<Loop> {
    spans.sort_by_key(|span| (span.start, std::cmp::Reverse(span.end)));
    spans.dedup_by_key(|span| span.start);
    let mut loops: Vec<Loop> = Vec::new();
    for mut sites in spans.into_iter().rev() {
        let mut is_innermost = true;
        for later in loops.iter().rev() {
            if later.sites.start >= sites.end {
                break;
            }
            (sites.end, is_innermost) = (sites.end.max(later.sites.end), false);
        }
        loops.push(Loop { sites, is_innermost });
    }
    loops.reverse();
    loops
}

/// The running program, and the tables through which compiled code finds other compiled code.
#[derive(Clone, Copy)]
pub(crate) struct Host<'a> {
    pub inspector: Inspector<'a>,
    pub routines: &'a Routines,
    pub entries: &'a crate::entries::Entries,
    pub vm: usize,
}

impl Host<'_> {
    pub fn routine(&self, pc: usize) -> Rc<Routine> {
        self.routines.containing(self.inspector, pc)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn overlapping_loops_are_stretched_to_nest() {
        let loops = super::nest(vec![10..30, 20..40, 10..25, 50..60]);
        let loops: Vec<_> = loops.into_iter().map(|found| (found.sites, found.is_innermost)).collect();
        assert_eq!(loops, [(10..40, false), (20..40, true), (50..60, true)]);
    }
}
