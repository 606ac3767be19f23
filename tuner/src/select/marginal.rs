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
use super::sequence::Sequence;
use super::tiling::{Gain, Tile, Tiling};
use super::{Aim, Options};

/// Cycles saved per instruction executed, per byte, below which an entry is not worth compiling.
const LEAST_GAIN_PER_BYTE: f64 = 4e-7;

/// How many times room is made before the set is taken as it stands.
const MOST_EVICTIONS: usize = 30;

/// Worths this close count as equal, which spares weighing near ties again and again.
const TOLERANCE: f64 = 0.95;

/// With unseen programs in mind: how far to trust the gain in the one program that gains most.
const TRUST_IN_ONE_PROGRAM: f64 = 0.1;

/// With unseen programs in mind: see [`Paths::flatten`].
const HEAT_EXPONENT: f64 = 0.5;

struct Search<'a> {
    tiling: Tiling<'a>,
    candidates: Candidates<'a>,
    /// Worth, as the bits of a positive float, which order as it does; then the candidate.
    queue: BinaryHeap<(u64, usize)>,
    chosen: Vec<Chosen>,
    room: Room,
    /// The price of an entry, in bytes, apart from its code: the count is a budget too.
    entry_price: f64,
    trust: f64,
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
    let mut paths = paths.clone();
    if aim == Aim::Unseen {
        paths.flatten(HEAT_EXPONENT);
    }
    let pinned_bytes = pinned.iter().map(|sequence| u64::from(cost::bytes(sequence.arms(catalog)))).sum();
    let mut search = Search {
        tiling: Tiling::new(&paths, catalog, costs),
        candidates: Candidates::enumerate(&paths, catalog, costs, options),
        queue: BinaryHeap::new(),
        chosen: Vec::new(),
        room: Room {
            entries: options.count.saturating_sub(pinned.len()),
            bytes: options.budget_bytes().saturating_sub(pinned_bytes),
        },
        entry_price: options.budget_bytes() as f64 / options.count.max(1) as f64,
        trust: if aim == Aim::Unseen { TRUST_IN_ONE_PROGRAM } else { 1.0 },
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
            let total = f64::from(candidate.estimate);
            let gain = Gain { total, largest_program: if candidate.shared { 0.0 } else { total } };
            self.enqueue(index, self.worth(index, gain));
        }
        let mut evictions = 0;
        while let Some((_, candidate)) = self.queue.pop() {
            let sequence = self.candidates.sequence(candidate);
            let tiles = self.tiling.lay(candidate, &sequence, self.candidates.starts(candidate));
            self.candidates.narrow(candidate, tiles.iter().map(|tile| tile.start));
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

    /// Gain for price, or zero if the gain does not repay the code.
    fn worth(&self, candidate: usize, gain: Gain) -> f64 {
        let trusted = gain.total - (1.0 - self.trust) * gain.largest_program;
        let bytes = f64::from(self.candidates.all[candidate].bytes);
        if trusted < LEAST_GAIN_PER_BYTE * bytes { 0.0 } else { trusted / (bytes + self.entry_price) }
    }

    fn enqueue(&mut self, candidate: usize, worth: f64) {
        if worth > 0.0 {
            self.queue.push((worth.to_bits(), candidate));
        }
    }

    /// Returns to the queue every entry that is now worth less than `least`, and tells whether any was.
    fn evict(&mut self, least: f64) -> bool {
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
