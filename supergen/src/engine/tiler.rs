//! Gives every site the superinstruction that saves the most dispatches from there on.
//!
//! That is a longest path through the control-flow graph, with each edge weighed by its chance. Every
//! site gets its own answer, so jumps, returns and side exits all land on a good tile.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::routine::{Experience, Routine};
use crate::runtime::{Constraint, TileEntry};

/// Each sweep looks across one more backward branch.
const SWEEPS: usize = 2;
/// Between tiles that save the same, the one that knows more about its operands wins.
const CONSTRAINT_WORTH: f64 = 1e-3;
/// A tile that loops is worth stopping for if a round is at least this likely to lead to another.
const LIKELY_LOOP: f64 = 0.5;

/// The tiles, by their steps.
pub(super) struct Trie {
    /// From a node and a step to a node. The root is node zero.
    edges: FxHashMap<(u32, (u16, bool)), u32>,
    /// For each node, the tiles that end there.
    tiles: Vec<Vec<usize>>,
}

impl Trie {
    pub fn new(tiles: &[TileEntry]) -> Self {
        let mut trie = Self { edges: FxHashMap::default(), tiles: vec![Vec::new()] };
        for (number, tile) in tiles.iter().enumerate() {
            let end = tile.steps.iter().fold(0, |node, step| {
                *trie.edges.entry((node, *step)).or_insert_with(|| {
                    trie.tiles.push(Vec::new());
                    trie.tiles.len() as u32 - 1
                })
            });
            trie.tiles[end as usize].push(number);
        }
        trie
    }
}

/// A tile that fits, and the sites that it would cover, as a range of `Tiler::covered`.
struct Match {
    tile: usize,
    sites: Range<usize>,
}

pub(super) struct Tiler<'a> {
    trie: &'a Trie,
    tiles: &'a [TileEntry],
    routine: &'a Routine,
    experience: &'a [Experience],
    /// In order of their first sites.
    matches: Vec<Match>,
    covered: Vec<usize>,
}

impl<'a> Tiler<'a> {
    pub fn new(
        trie: &'a Trie,
        tiles: &'a [TileEntry],
        routine: &'a Routine,
        experience: &'a [Experience],
    ) -> Self {
        let mut tiler = Self { trie, tiles, routine, experience, matches: Vec::new(), covered: Vec::new() };
        let mut path = Vec::new();
        (0..experience.len()).for_each(|start| tiler.extend(0, start, &mut path));
        tiler
    }

    /// The site that follows `site` on one side.
    fn successor(&self, site: usize, taken: bool) -> Option<usize> {
        let shape = &self.routine.shapes[site];
        let next = if taken { shape.target? as usize } else { shape.falls_through.then_some(site + 1)? };
        (next < self.experience.len()).then_some(next)
    }

    fn chance(&self, site: usize, taken: bool) -> f64 {
        let shape = &self.routine.shapes[site];
        let bias = match shape.target {
            Some(_) if shape.falls_through => self.experience[site].bias.into(),
            Some(_) => 1.0,
            None => 0.0,
        };
        if taken { bias } else { 1.0 - bias }
    }

    /// Finds the tiles that cover `path`, which leads to `node`, and then `site`.
    fn extend(&mut self, node: u32, site: usize, path: &mut Vec<usize>) {
        path.push(site);
        for taken in [false, true] {
            if taken && self.routine.shapes[site].target.is_none() {
                break;
            }
            let Some(&child) = self.trie.edges.get(&(node, (self.experience[site].arm, taken))) else {
                continue;
            };
            // A tile cannot run through the counter of a profiled block, nor through a gate.
            let next = self
                .successor(site, taken)
                .filter(|next| !(self.routine.counted && self.routine.shapes[*next].leader));
            let next = next.filter(|&next| {
                !self.routine.gates.get(next).is_some_and(|gate| gate.get() != super::Gate::Absent)
            });
            for &tile in &self.trie.tiles[child as usize] {
                if (!self.tiles[tile].loops || next == Some(path[0]))
                    && self.satisfies(&self.tiles[tile], path)
                {
                    self.matches
                        .push(Match { tile, sites: self.covered.len()..self.covered.len() + path.len() });
                    self.covered.extend_from_slice(path);
                }
            }
            if let Some(next) = next {
                self.extend(child, next, path);
            }
        }
        path.pop();
    }

    fn satisfies(&self, tile: &TileEntry, path: &[usize]) -> bool {
        // Variables are numbered in order of their first use.
        let mut bound: Vec<(usize, u64)> = Vec::new();
        tile.constraints.iter().all(|&(step, operand, constraint)| {
            let value = self.routine.source.operand(path[step], operand);
            match constraint {
                Constraint::Fixed(fixed) => value == fixed as u64,
                Constraint::Variable(number, _) if number < bound.len() => bound[number].1 == value,
                Constraint::Variable(_, family) => {
                    let distinct = !bound.contains(&(family, value));
                    bound.push((family, value));
                    distinct
                }
            }
        })
    }

    fn sites(&self, found: &Match) -> &[usize] {
        &self.covered[found.sites.clone()]
    }

    /// The chance that a tile, once entered, runs to its end.
    fn completion(&self, found: &Match) -> f64 {
        let steps = self.tiles[found.tile].steps;
        self.sites(found).iter().zip(steps).map(|(site, (_, taken))| self.chance(*site, *taken)).product()
    }

    /// For each site, the number of its tile.
    pub fn solve(mut self) -> Vec<Option<usize>> {
        self.respect_loops();
        let count = self.experience.len();
        let (mut best, mut savings, mut earlier) = (vec![None; count], vec![0.0; count], vec![0.0; count]);
        for _ in 0..SWEEPS {
            std::mem::swap(&mut savings, &mut earlier);
            let mut matches = self.matches.iter().rev().peekable();
            for site in (0..count).rev() {
                let horizon = Horizon { savings: &savings, earlier: &earlier };
                let mut choice = (self.worth(&[site], None, horizon), None);
                while let Some(found) = matches.next_if(|found| self.sites(found)[0] == site) {
                    let worth = self.worth(self.sites(found), Some(&self.tiles[found.tile]), horizon);
                    if worth > choice.0 || worth == choice.0 && choice.1.is_none_or(|tile| found.tile < tile)
                    {
                        choice = (worth, Some(found.tile));
                    }
                }
                (savings[site], best[site]) = choice;
            }
        }
        best
    }

    /// A tile that loops must be entered at its head, so nothing else may start at one or run through it.
    fn respect_loops(&mut self) {
        let mut heads = vec![false; self.experience.len()];
        for found in self.matches.iter().filter(|found| self.tiles[found.tile].loops) {
            heads[self.sites(found)[0]] |= self.completion(found) >= LIKELY_LOOP;
        }
        let mut matches = std::mem::take(&mut self.matches);
        matches.retain(|found| {
            self.tiles[found.tile].loops || !self.sites(found).iter().any(|site| heads[*site])
        });
        self.matches = matches;
    }

    /// The dispatches that are saved, on average, by running `sites` as one and the best tiles after.
    fn worth(&self, sites: &[usize], tile: Option<&TileEntry>, horizon: Horizon) -> f64 {
        let loops = tile.is_some_and(|tile| tile.loops);
        let mut worth = tile.map_or(0.0, |tile| CONSTRAINT_WORTH * tile.constraints.len() as f64);
        let (mut reach, mut crossed) = (1.0, false);
        for (position, &site) in sites.iter().enumerate() {
            let onward =
                tile.filter(|_| loops || position + 1 < sites.len()).map(|tile| tile.steps[position].1);
            for taken in [false, true].into_iter().filter(|taken| onward != Some(*taken)) {
                if let Some(next) = self.successor(site, taken) {
                    worth += reach * self.chance(site, taken) * horizon.from(next, crossed || next <= site);
                }
            }
            if let Some(taken) = onward {
                reach *= self.chance(site, taken);
                crossed |= self.successor(site, taken).is_some_and(|next| next <= site);
                worth += reach;
            }
        }
        if loops { worth + reach * horizon.from(sites[0], true) } else { worth }
    }
}

/// What is saved from each site on: in this sweep, for the sites after the current one, and in the last.
#[derive(Clone, Copy)]
struct Horizon<'a> {
    savings: &'a [f64],
    earlier: &'a [f64],
}

impl Horizon<'_> {
    fn from(self, site: usize, across_backward_branch: bool) -> f64 {
        if across_backward_branch { self.earlier[site] } else { self.savings[site] }
    }
}
