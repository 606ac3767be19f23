//! What a set is expected to do for a profile: which entries run where, and how many dispatches remain.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use supergen_codegen::pattern::Pattern;
use supergen_codegen::set::Set;

use super::catalog::Catalog;
use super::cost::{self, Costs};
use super::paths::{Link, Paths};
use super::sequence::Sequence;
use super::tiling::{Tile, Tiling};
use crate::profile::Profile;

/// A profile tiled by a set. Shares are of all the instructions that the profile executed.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Prediction {
    /// The share of instructions that need no dispatch any more.
    pub dispatches_saved: f64,
    /// The share of instructions that run inside a superinstruction.
    pub fused: f64,
    /// Estimated cycles saved per instruction.
    pub cycles_saved: f64,
    /// The set's estimated machine code.
    pub bytes: u64,
    /// One item per entry of the set, in its order.
    #[serde(skip)]
    pub entries: Vec<Usage>,
    /// The hot source lines.
    #[serde(skip)]
    pub lines: BTreeMap<Line, LineUsage>,
}

/// What one sequence does for a profile.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    /// The share of instructions that it runs.
    pub instructions: f64,
    /// The share of instructions whose dispatch it saves.
    pub dispatches_saved: f64,
    /// Estimated cycles saved per instruction, beyond what the entries before it save.
    pub cycles_added: f64,
    /// The number of sites at which it starts.
    pub sites: usize,
    /// The programs that use it, as indexes into the profile.
    pub programs: BTreeSet<usize>,
    /// The lines on which it starts, each with its part of `instructions`.
    pub lines: BTreeMap<Line, f64>,
}

/// A line of the guest's source.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Line {
    /// The file, as the profile names it.
    pub file: String,
    /// Counted from 1.
    pub number: u32,
}

/// What runs on one source line.
#[derive(Clone, Debug, Default)]
pub struct LineUsage {
    /// Its share of instructions.
    pub instructions: f64,
    /// How often a tile is left early here, by a failed guard or the unlikely side of a branch.
    pub side_exits: f64,
    /// The entries that cover it, each with its part of `instructions`.
    pub entries: BTreeMap<usize, f64>,
}

/// A profile made ready for questions about sets.
pub struct Model<'a> {
    pub(super) paths: Paths<'a>,
    pub(super) catalog: &'a Catalog,
    pub(super) costs: Costs,
}

/// How a sequence outside a set would fare.
#[derive(Clone, Debug, Default)]
pub struct Prospect {
    /// The number of hot sites at which it matches.
    pub sites: usize,
    /// Estimated cycles per instruction that it would save alone.
    pub alone: f64,
    /// The same, on top of the set.
    pub added: f64,
    /// The entries that now run its first instruction, each with a share of instructions.
    pub rivals: BTreeMap<usize, f64>,
}

impl<'a> Model<'a> {
    /// Finds the likely paths of `profile`.
    pub fn new(profile: &'a Profile, catalog: &'a Catalog) -> Self {
        Self { paths: Paths::new(profile, catalog), catalog, costs: Costs::calibrated(profile) }
    }

    /// Tiles the profile by `set`. An entry that names an arm that is gone does nothing.
    pub fn predict(&self, set: &Set) -> Prediction {
        let (tiling, mut prediction) = self.tile(set);
        for (tile, starts) in tiling.uses() {
            let usage = &mut prediction.entries[tile.entry];
            let mut instructions = 0.0;
            for (length, (site, reach)) in (1..=tile.length).zip(self.paths.walk(tile.start)) {
                let frequency = starts * reach;
                let line = prediction.lines.entry(Line::of(site)).or_default();
                *line.entries.entry(tile.entry).or_default() += frequency;
                instructions += frequency;
                if length < tile.length || tile.loops {
                    line.side_exits += frequency * (1.0 - site.onward);
                    usage.dispatches_saved += frequency * site.onward;
                }
            }
            let first = &self.paths.sites[tile.start];
            usage.instructions += instructions;
            usage.sites += 1;
            usage.programs.insert(first.program);
            *usage.lines.entry(Line::of(first)).or_default() += instructions;
        }
        for site in &self.paths.sites {
            prediction.lines.entry(Line::of(site)).or_default().instructions += site.frequency;
        }
        for usage in &prediction.entries {
            prediction.dispatches_saved += usage.dispatches_saved;
            prediction.fused += usage.instructions;
            prediction.cycles_saved += usage.cycles_added;
        }
        prediction
    }

    /// Fills in the arms and branch directions that `pattern` leaves out, from its hottest occurrence.
    pub fn complete(&self, pattern: &Pattern) -> Option<Pattern> {
        let occurs = |&start: &usize| {
            let agreeing =
                pattern.components.iter().zip(self.paths.walk(start)).filter(|(component, (site, _))| {
                    component.instruction == site.step.instruction
                        && (component.arm.is_none() || component.arm == site.step.arm)
                        && (site.taken || !component.taken)
                });
            agreeing.count() == pattern.components.len()
        };
        let frequency = |start: &usize| self.paths.sites[*start].frequency;
        let hottest = (0..self.paths.sites.len())
            .filter(occurs)
            .max_by(|a, b| frequency(a).total_cmp(&frequency(b)))?;
        let mut completed = pattern.clone();
        for (component, (site, _)) in completed.components.iter_mut().zip(self.paths.walk(hottest)) {
            (component.arm, component.taken) = (site.step.arm.clone(), site.taken);
        }
        completed.components.last_mut()?.taken = false;
        Some(completed)
    }

    /// Weighs adding `pattern` to `set`; `None` if it names an arm that cannot be fused.
    pub fn prospect(&self, set: &Set, pattern: &Pattern) -> Option<Prospect> {
        let sequence = Sequence::resolve(pattern, false, self.catalog).ok()?;
        let (mut tiling, _) = self.tile(set);
        let tiles = tiling.lay_everywhere(set.superinstructions.len(), &sequence);
        let mut rivals = BTreeMap::new();
        for (Tile { entry, start, length, .. }, starts) in tiling.uses() {
            let mut link = Link::To(start);
            for (site, reach) in self.paths.walk(start).take(length) {
                if tiles.binary_search_by_key(&link.forward(), |tile| Some(tile.start)).is_ok() {
                    *rivals.entry(entry).or_default() += starts * reach;
                }
                link = site.next;
            }
        }
        let alone = self.empty_tiling().gain(&tiles);
        Some(Prospect { sites: tiles.len(), alone, added: tiling.gain(&tiles), rivals })
    }

    fn empty_tiling(&self) -> Tiling<'_> {
        Tiling::new(&self.paths, self.catalog, self.costs)
    }

    fn tile(&self, set: &Set) -> (Tiling<'_>, Prediction) {
        let mut tiling = self.empty_tiling();
        let mut prediction = Prediction::default();
        for (index, entry) in set.superinstructions.iter().enumerate() {
            let mut usage = Usage::default();
            if let Ok(sequence) = Sequence::resolve(&entry.sequence, entry.loops, self.catalog) {
                usage.cycles_added = tiling.add(&tiling.lay_everywhere(index, &sequence));
                prediction.bytes += cost::bytes(&sequence, self.catalog);
            }
            prediction.entries.push(usage);
        }
        (tiling, prediction)
    }
}

impl Line {
    fn of(site: &super::paths::Site) -> Self {
        Self { file: site.routine.file.clone(), number: site.step.line }
    }
}

impl std::fmt::Display for Line {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.file, self.number)
    }
}

/// The keys of `shares`, largest share first.
pub fn ranked<K>(shares: &BTreeMap<K, f64>) -> Vec<(&K, f64)> {
    let mut ranked: Vec<_> = shares.iter().map(|(key, &share)| (key, share)).collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    ranked
}
