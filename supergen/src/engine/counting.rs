//! Profiles a run. Profiled code is loaded with a counter before each block: a site of its own, which
//! adds one and moves on. Blocks are still tiled, so counting costs little.

use std::path::Path;
use std::{fs, io, process};

use serde::Serialize;

use super::Services;
use super::header::FRESH;
use super::routine::{Routine, Shape};
use crate::OperandKind;
use crate::profile::{self, Block, Edge, Profile, Step};
use crate::runtime::Handler;

/// The clock is read when a counter reaches a multiple of this.
const CLOCK_INTERVAL: u64 = 1 << 12;
/// What `timeout` exits with.
const TIMED_OUT: i32 = 124;

#[repr(C)]
struct Counter {
    handler: Handler,
    count: u64,
}

pub(super) const COUNTER_SIZE: usize = size_of::<Counter>();

/// A block has one counter. Before that, where its count would not tell which way the branch above it
/// went, is one that only falling through reaches.
pub(super) fn counters_before(shapes: &[Shape], index: usize) -> usize {
    let after_branch = index > 0 && shapes[index - 1].ends_block && shapes[index - 1].falls_through;
    usize::from(shapes[index].leader) + usize::from(after_branch && shapes[index].arrivals > 0)
}

/// The counter that lies `distance` counters before a site.
fn counter(routine: &Routine, index: usize, distance: usize) -> *mut Counter {
    routine.site(index).cast::<Counter>().wrapping_sub(distance)
}

impl Services {
    pub(super) fn install_counters(&self, routine: &Routine) {
        for index in (0..routine.shapes.len()).filter(|_| routine.counted) {
            for distance in 1..=counters_before(&routine.shapes, index) {
                // SAFETY: the routine was laid out with room for these counters.
                unsafe {
                    counter(routine, index, distance).write(Counter { handler: self.tables.count, count: 0 })
                };
            }
        }
    }

    /// Adds one to the counter at `pc`, and gives the address after it.
    ///
    /// # Safety
    ///
    /// `pc` must be a counter of loaded code.
    #[inline(always)]
    pub unsafe fn count(&self, pc: *mut u8) -> *mut u8 {
        // SAFETY: the caller vouches for `pc`, and nothing else refers to the counter.
        let count = unsafe { &mut (*pc.cast::<Counter>()).count };
        *count += 1;
        if count.is_multiple_of(CLOCK_INTERVAL) {
            self.check_clock();
        }
        pc.wrapping_add(COUNTER_SIZE)
    }

    #[cold]
    #[inline(never)]
    fn check_clock(&self) {
        if self.options.profile_limit.is_some_and(|limit| self.started.elapsed() >= limit) {
            let written = self.write_files().inspect_err(|error| eprintln!("error: {error}"));
            process::exit(if written.is_ok() { TIMED_OUT } else { 1 });
        }
    }

    pub(super) fn profile(&self) -> Profile {
        let mut routines = self.retired.borrow().clone();
        routines.extend(self.routines.borrow().values().filter_map(|routine| self.routine_profile(routine)));
        // The registry is in order of address, which differs from run to run.
        routines.sort_by_cached_key(|routine| {
            let blocks: Vec<_> = routine
                .blocks
                .iter()
                .map(|block| (block.steps[0].line, block.steps.len(), block.count))
                .collect();
            (routine.file.clone(), routine.name.clone(), blocks)
        });
        Profile { format: profile::FORMAT, routines }
    }

    /// Nothing, unless the routine is counted and has run.
    pub(super) fn routine_profile(&self, routine: &Routine) -> Option<profile::Routine> {
        if !routine.counted {
            return None;
        }
        let shapes = &routine.shapes;
        // SAFETY: it is only asked for counters that `counters_before` says are there.
        let read = |index, distance| unsafe { (*counter(routine, index, distance)).count };
        let leaders: Vec<_> =
            (0..shapes.len()).filter(|&index| shapes[index].leader && read(index, 1) > 0).collect();
        let edge = |to: usize, count: u64| {
            let block = leaders.binary_search(&to).ok().filter(|_| count > 0)?;
            Some(Edge { block: block as u32, count: count.min(read(to, 1)) })
        };
        let block = |&first: &usize| {
            let end = (first + 1..shapes.len()).find(|&index| shapes[index].leader).unwrap_or(shapes.len());
            let (count, last) = (read(first, 1), shapes[end - 1]);
            let onward = last.falls_through && end < shapes.len();
            let fallen = if onward { read(end, counters_before(shapes, end)).min(count) } else { 0 };
            Block {
                count,
                steps: (first..end).map(|index| self.step(routine, index)).collect(),
                taken: last.target.and_then(|target| edge(target as usize, count - fallen)),
                fallthrough: edge(end, fallen),
            }
        };
        let (name, file) = (routine.origin.name.clone(), routine.origin.file.clone());
        (!leaders.is_empty()).then(|| profile::Routine {
            name,
            file,
            blocks: leaders.iter().map(block).collect(),
        })
    }

    fn step(&self, routine: &Routine, index: usize) -> Step {
        let opcode = usize::from(routine.shapes[index].opcode);
        let (form, instruction) = (&self.forms[opcode], &self.tables.instructions[opcode]);
        let site = routine.experience.borrow()[index];
        let arm =
            [site.arm, site.last_arm].into_iter().find(|arm| *arm != FRESH).unwrap_or(instruction.general());
        let operands = form.operands.iter().enumerate().map(|(number, operand)| {
            let value = routine.source.operand(index, number) as i64;
            match operand.kind {
                OperandKind::Signed => i32::try_from(value).is_ok().then_some(value),
                OperandKind::Unsigned => u32::try_from(value).is_ok().then_some(value),
                OperandKind::Bits | OperandKind::Label => None,
            }
        });
        Step {
            instruction: form.name.into(),
            arm: self.tables.arms[usize::from(arm)].name.map(Into::into),
            operands: operands.collect(),
            line: routine.source.line(index).max(0) as u32,
            // A site in `else` counts its runs as misses, though it has no guard to fail.
            misses: if arm < instruction.last_arm() {
                site.patience.misses(routine.header(index))
            } else {
                0
            },
        }
    }

    pub(super) fn write_files(&self) -> io::Result<()> {
        self.options.profile.iter().try_for_each(|path| write_json(path, &self.profile()))?;
        self.options.stats_file.iter().try_for_each(|path| write_json(path, &self.statistics.get()))
    }
}

/// Replaces the file in one step, so that a failure leaves the old one whole.
fn write_json(path: &Path, value: &impl Serialize) -> io::Result<()> {
    let draft = path.with_added_extension(format!("{}.part", process::id()));
    fs::write(&draft, serde_json::to_vec(value)?).and_then(|()| fs::rename(&draft, path)).map_err(|cause| {
        let _ = fs::remove_file(&draft);
        io::Error::new(cause.kind(), format!("cannot write {}: {cause}", path.display()))
    })
}
