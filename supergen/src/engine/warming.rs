//! Decides when a routine is tiled. Until then its blocks are counted, which tells the tiler which way
//! branches lean, and shows up the sites that no one arm suits.

use super::Services;
use super::routine::{Experience, Routine};
use super::tiler::{Tiler, Trie};

/// A counting site calls on the engine once in this many runs.
const STRIDE: u32 = 16;
/// The wait before a routine is tiled again doubles this many times.
const MAX_DOUBLINGS: u32 = 6;
/// A site may settle on the general handler after this many changes of arm.
const CHANGES_BEFORE_SETTLING: u8 = 2;
/// Fewer runs than this say nothing about a site's misses.
const SIGNIFICANT_RUNS: u32 = 8;

#[derive(Clone, Copy)]
pub(super) enum Phase {
    /// There are no superinstructions to use.
    Plain,
    /// It will be tiled after this many more blocks.
    Warming(u64),
    Tiled,
}

impl Services {
    fn stride(&self) -> u8 {
        self.options.warmup.clamp(1, STRIDE) as u8
    }

    /// Removes every tile, and starts counting blocks.
    pub(super) fn begin_warming(&self, routine: &Routine) {
        let tiles = self.options.supers && !self.options.trace && !self.tables.tiles.is_empty();
        for (index, site) in routine.experience.borrow_mut().iter_mut().enumerate() {
            let header = routine.header(index);
            site.runs = 0;
            site.patience.at_warming = Some(site.patience.misses(header));
            header.set_heat(if tiles && routine.shapes[index].leader { self.stride() } else { 0 });
            self.install(routine, index, site.arm);
        }
        if tiles {
            // Tiling takes time in proportion to length, so the wait for it does too.
            let wait =
                u64::from(self.options.warmup.saturating_sub(1)) * (1 + routine.shapes.len() as u64 / 16);
            routine.phase.set(Phase::Warming(1 + (wait << routine.tilings.get().min(MAX_DOUBLINGS))));
        }
    }

    /// Keeps the tiles right when a site's arm has changed.
    pub(super) fn retile_for(&self, routine: &Routine, index: usize, was_fresh: bool) {
        match routine.phase.get() {
            // No tile covers a fresh site, so they can stay until it proves to be more than a rarity.
            Phase::Tiled if was_fresh => routine.header(index).set_heat(self.stride()),
            Phase::Tiled => self.begin_warming(routine),
            Phase::Plain | Phase::Warming(_) => {}
        }
    }

    /// Hears from the site at `address` that it has run for another stride.
    #[cold]
    pub(super) fn report_heat(&self, address: usize) {
        let (routine, index) = self.find(address);
        let Phase::Warming(wait) = routine.phase.get() else { return self.begin_warming(&routine) };
        let stride = self.stride();
        let mut experience = routine.experience.borrow_mut();
        experience[index].runs = experience[index].runs.saturating_add(stride.into());
        routine.header(index).set_heat(stride);
        match wait.saturating_sub(stride.into()) {
            0 => self.tile(&routine, &mut experience),
            wait => routine.phase.set(Phase::Warming(wait)),
        }
    }

    fn tile(&self, routine: &Routine, experience: &mut [Experience]) {
        for (index, site) in
            experience.iter_mut().enumerate().filter(|(index, _)| routine.shapes[*index].leader)
        {
            let header = routine.header(index);
            site.runs = site.runs.saturating_add((self.stride() - header.heat()).into());
            header.set_heat(0);
        }
        let mut runs = 0;
        for index in 0..experience.len() {
            if routine.shapes[index].leader {
                runs = experience[index].runs;
            }
            if let Some(bias) = bias(routine, experience, index, runs) {
                experience[index].bias = bias;
            }
            self.judge_misses(routine, index, &mut experience[index], runs);
        }
        let trie = self.trie.get_or_init(|| Trie::new(self.tables.tiles));
        let tiles = Tiler::new(trie, self.tables.tiles, routine, experience).solve();
        for (index, tile) in tiles.into_iter().enumerate() {
            let entry = tile.map_or(experience[index].arm, |tile| (self.tables.arms.len() + tile) as u16);
            self.install(routine, index, entry);
        }
        routine.phase.set(Phase::Tiled);
        routine.tilings.set(routine.tilings.get().saturating_add(1));
        self.tally(|statistics| statistics.tilings += 1);
    }

    /// A site that nearly always misses is in the wrong arm. One that often does has no right arm, and
    /// settles on the general handler, unless that would cost it the use of its cache.
    fn judge_misses(&self, routine: &Routine, index: usize, site: &mut Experience, runs: u32) {
        let (header, instruction) =
            (routine.header(index), &self.tables.instructions[usize::from(routine.shapes[index].opcode)]);
        if runs < SIGNIFICANT_RUNS
            || site.patience.changes < CHANGES_BEFORE_SETTLING
            || site.arm >= instruction.last_arm()
        {
            return;
        }
        let Some(before) = site.patience.at_warming else { return };
        match 8 * (site.patience.misses(header) - before) / u64::from(runs) {
            2..7 if !instruction.has_cache() => site.arm = instruction.general(),
            7.. => site.patience.exhaust(header),
            _ => {}
        }
    }
}

/// The chance that the branch at `index`, which has run `runs` times, is taken.
fn bias(routine: &Routine, experience: &[Experience], index: usize, runs: u32) -> Option<f32> {
    let shapes = &routine.shapes;
    let (target, next) = (shapes[index].target? as usize, index + 1);
    if runs == 0 || !shapes[index].falls_through {
        return None;
    }
    let (runs, at_target, at_next) =
        (runs as f32, experience.get(target)?.runs as f32, experience.get(next)?.runs as f32);
    // Only blocks are counted, so an edge is known exactly when it is the one way into its block.
    let chance = if shapes[next].arrivals == 0 {
        1.0 - at_next / runs
    } else if shapes[target].arrivals == 1 && target > 0 && !shapes[target - 1].falls_through {
        at_target / runs
    } else {
        at_target.min(runs) / (at_target.min(runs) + at_next.min(runs)).max(1.0)
    };
    Some(chance.clamp(0.01, 0.99))
}
