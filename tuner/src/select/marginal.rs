//! Selection by marginal gain: add the candidate that saves most for its price, tile again, and repeat.
//!
//! Gains mostly shrink as the set grows, so a candidate's last known gain serves as a bound and only the head
//! of the queue is weighed again. Long entries make earlier short ones idle, so whenever the budget is
//! spent, the entries that now earn less than the next candidate give up their room.

use std::collections::BinaryHeap;

use super::candidates::Candidates;
use super::catalog::Catalog;
use super::cost::{self, Costs};
use super::paths::Paths;
use super::sequence::{Detail, Sequence};
use super::tiling::{Tile, Tiling};
use super::{Aim, Options};

/// Cycles saved per instruction executed, per byte, below which an entry is not worth compiling.
const LEAST_GAIN_PER_BYTE: f64 = 4e-7;

/// What is barely warm in the profile may be hot in an unseen program, so the bar is this much lower.
const UNSEEN_LENIENCE: f64 = 20.0;

/// How many times room is made before the set is taken as it stands.
const MOST_EVICTIONS: usize = 30;

/// Worths this close count as equal, which spares weighing near ties again and again.
const TOLERANCE: f64 = 0.95;

struct Search<'a> {
    tiling: Tiling<'a>,
    candidates: Candidates<'a>,
    /// Worth, as the bits of a positive float, which order as it does; then the candidate.
    queue: BinaryHeap<(u64, usize)>,
    chosen: Vec<Chosen>,
    room: Room,
    /// The price of an entry, in bytes, apart from its code: the count is a budget too.
    entry_price: f64,
    aim: Aim,
}

struct Chosen {
    candidate: usize,
    sequence: Sequence,
    tiles: Vec<Tile>,
}

struct Room {
    entries: usize,
    bytes: u64,
}

/// Chooses the sequences to add to `pinned`, among those that `allowed` accepts.
pub fn select(
    paths: &Paths,
    catalog: &Catalog,
    costs: Costs,
    options: &Options,
    aim: Aim,
    pinned: &[Sequence],
    allowed: &mut dyn FnMut(&Sequence) -> bool,
) -> Vec<Sequence> {
    // Two programs that use the same slot numbers in the same way do so by accident.
    let operands = if aim == Aim::Unseen { options.operands.min(Detail::Literals) } else { options.operands };
    let pinned_bytes = pinned.iter().map(|sequence| cost::bytes(sequence, catalog)).sum();
    let mut search = Search {
        tiling: Tiling::new(paths, catalog, costs),
        candidates: Candidates::enumerate(paths, catalog, costs, options.max_length, operands),
        queue: BinaryHeap::new(),
        chosen: Vec::new(),
        room: Room {
            entries: options.count.saturating_sub(pinned.len()),
            bytes: options.budget_bytes().saturating_sub(pinned_bytes),
        },
        entry_price: options.budget_bytes() as f64 / options.count.max(1) as f64,
        aim,
    };
    for (entry, sequence) in (search.candidates.all.len()..).zip(pinned) {
        let tiles = search.tiling.lay_everywhere(entry, sequence);
        search.tiling.add(&tiles);
    }
    search.run(allowed);
    search.chosen.into_iter().map(|chosen| chosen.sequence).collect()
}

impl Search<'_> {
    fn run(&mut self, allowed: &mut dyn FnMut(&Sequence) -> bool) {
        for index in 0..self.candidates.all.len() {
            let candidate = self.candidates.all[index];
            if self.aim == Aim::Profiled || candidate.shared || candidate.is_bare_pair() {
                self.enqueue(index, self.worth(index, candidate.estimate.into()));
            }
        }
        let mut evictions = 0;
        while let Some((_, candidate)) = self.queue.pop() {
            let sequence = self.candidates.sequence(candidate);
            let tiles = self.lay(candidate, &sequence);
            let gain = self.tiling.gain(&tiles);
            let worth = self.worth(candidate, gain);
            let rival = self.queue.peek().map_or(0.0, |&(bits, _)| f64::from_bits(bits));
            if worth < rival * TOLERANCE || worth == 0.0 {
                self.enqueue(candidate, worth);
                continue;
            }
            let bytes = u64::from(self.candidates.all[candidate].bytes);
            if self.room.entries == 0 || self.room.bytes < bytes {
                if evictions < MOST_EVICTIONS && self.evict(worth * TOLERANCE) {
                    evictions += 1;
                    self.enqueue(candidate, worth);
                } else if self.room.entries == 0 || !self.chosen.is_empty() {
                    break;
                }
            } else if allowed(&sequence) {
                self.tiling.add(&tiles);
                self.room.entries -= 1;
                self.room.bytes -= bytes;
                self.chosen.push(Chosen { candidate, sequence, tiles });
            }
        }
        self.evict(f64::MIN_POSITIVE);
    }

    /// The tiles by which a candidate is judged.
    ///
    /// For unseen programs, those in the program that has most of it are left out: that program suggested the
    /// candidate, and the others test it. Every program is then tiled as if the set had been trained without
    /// it. Bare pairs are exempt, since there are so few that one sighting promises more.
    fn lay(&mut self, candidate: usize, sequence: &Sequence) -> Vec<Tile> {
        let mut tiles = self.tiling.lay(candidate, sequence, self.candidates.starts(candidate));
        self.candidates.narrow(candidate, tiles.iter().map(|tile| tile.start));
        if self.aim == Aim::Unseen && !self.candidates.all[candidate].is_bare_pair() {
            let site = |tile: &Tile| &self.tiling.paths.sites[tile.start];
            let heat = |tiles: &[Tile]| tiles.iter().map(|tile| site(tile).frequency).sum::<f64>();
            let programs = tiles.chunk_by(|a, b| site(a).program == site(b).program);
            let owner =
                programs.max_by(|a, b| heat(a).total_cmp(&heat(b))).map(|tiles| site(&tiles[0]).program);
            tiles.retain(|tile| Some(site(tile).program) != owner);
        }
        tiles
    }

    /// Gain for price, or zero if the gain does not repay the code.
    fn worth(&self, candidate: usize, gain: f64) -> f64 {
        let bytes = f64::from(self.candidates.all[candidate].bytes);
        let least = match self.aim {
            Aim::Profiled => LEAST_GAIN_PER_BYTE,
            Aim::Unseen => LEAST_GAIN_PER_BYTE / UNSEEN_LENIENCE,
        };
        if gain < least * bytes { 0.0 } else { gain / (bytes + self.entry_price) }
    }

    fn enqueue(&mut self, candidate: usize, worth: f64) {
        if worth > 0.0 {
            self.queue.push((worth.to_bits(), candidate));
        }
    }

    /// Returns to the queue every entry that is now worth less than `least`, and tells whether any was.
    fn evict(&mut self, least: f64) -> bool {
        // A short entry that is idle here is what an unseen program falls back on where long ones do not match.
        if self.aim == Aim::Unseen {
            return false;
        }
        let before = self.chosen.len();
        for chosen in std::mem::take(&mut self.chosen) {
            let loss = self.tiling.loss(&chosen.tiles);
            let worth = self.worth(chosen.candidate, loss);
            if worth < least {
                self.tiling.remove(&chosen.tiles);
                self.room.entries += 1;
                self.room.bytes += u64::from(self.candidates.all[chosen.candidate].bytes);
                self.enqueue(chosen.candidate, worth);
            } else {
                self.chosen.push(chosen);
            }
        }
        self.chosen.len() < before
    }
}
