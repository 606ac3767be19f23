//! Enumerates the sequences worth weighing, each with an optimistic estimate of its gain.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::catalog::{Catalog, Role};
use super::cost::{self, Costs, FIXED_OPERAND, Meter, SLOT_REUSE};
use super::paths::{Link, Paths};
use super::sequence::{Detail, Sequence, Value};

/// Every stretch up to this long is a candidate. Longer ones begin and end between statements.
const SHORT: usize = 8;

/// A sequence is not extended once execution is less likely than this to get so far.
const LEAST_REACH: f64 = 0.05;

/// The sequence that can be read at one site. It is spelled out only when the search gets to it.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    start: u32,
    length: u16,
    loops: bool,
    detail: Detail,
    /// Where it may match, as an index into [`Candidates::starts`].
    family: u32,
    pub bytes: u32,
    /// What it would gain if nothing overlapped it.
    pub estimate: f32,
    /// Whether more than one program has it.
    pub shared: bool,
}

pub struct Candidates<'a> {
    paths: &'a Paths<'a>,
    catalog: &'a Catalog,
    pub all: Vec<Candidate>,
    /// Lists of sites, in ascending order. An exact candidate has its own. The others also match sites
    /// that read differently, so they share the list of all sites with the same arms and counts.
    starts: Vec<Vec<u32>>,
}

/// Finds equal sequences by hash. A collision loses a candidate and nothing else, since tiles are matched in full.
#[derive(Default)]
struct Index {
    families: FxHashMap<u64, u32>,
    candidates: FxHashMap<u64, u32>,
}

/// A path's prefix at one level of detail.
#[derive(Clone, Copy, Default)]
struct Prefix {
    hash: u64,
    saving: f64,
}

impl Candidate {
    /// Whether it is two arms that take nothing for granted but argument counts.
    pub fn is_bare_pair(&self) -> bool {
        self.length == 2 && self.detail == Detail::Counts
    }
}

impl<'a> Candidates<'a> {
    pub fn enumerate(
        paths: &'a Paths<'a>,
        catalog: &'a Catalog,
        costs: Costs,
        max_length: u16,
        finest: Detail,
    ) -> Self {
        let mut candidates = Self { paths, catalog, all: Vec::new(), starts: Vec::new() };
        let mut index = Index::default();
        for (start, begins_statement) in statement_starts(paths, catalog).into_iter().enumerate() {
            let longest = usize::from(max_length).min(if begins_statement { usize::MAX } else { SHORT });
            candidates.add_prefixes(start, longest, costs, finest, &mut index);
        }
        candidates
    }

    pub fn sequence(&self, candidate: usize) -> Sequence {
        let Candidate { start, length, loops, detail, .. } = self.all[candidate];
        Sequence::read(self.paths, self.catalog, start as usize, length.into(), loops, detail)
    }

    /// The sites at which the candidate may match.
    pub fn starts(&self, candidate: usize) -> impl Iterator<Item = usize> {
        self.starts[self.all[candidate].family as usize].iter().map(|&start| start as usize)
    }

    /// Remembers where the candidate does match, so that weighing it again tries no other site.
    pub fn narrow(&mut self, candidate: usize, starts: impl ExactSizeIterator<Item = usize>) {
        let family = &mut self.all[candidate].family;
        if starts.len() < self.starts[*family as usize].len() {
            *family = self.starts.len() as u32;
            self.starts.push(starts.map(|start| start as u32).collect());
        }
    }

    fn add_prefixes(
        &mut self,
        start: usize,
        longest: usize,
        costs: Costs,
        finest: Detail,
        index: &mut Index,
    ) {
        let (paths, catalog) = (self.paths, self.catalog);
        let mut meter = Meter::new(costs);
        let mut prefixes = [Prefix::default(); Detail::ALL.len()];
        let mut slots = Vec::new();
        let mut bytes = cost::HANDLER_BYTES;
        let mut taken = false;
        let likely = paths.walk(start).take(longest).take_while(|&(_, reach)| reach >= LEAST_REACH);
        for (length, (site, reach)) in (1..).zip(likely) {
            let arm = &catalog[site.arm];
            bytes += arm.bytes;
            let mut count = None;
            for (operand, &role) in arm.operands.iter().enumerate() {
                let Some(value) = site.operand(operand) else { continue };
                count = if role == Role::Count { Some(value) } else { count };
                let reused = cost::is_reuse(role, value, &mut slots);
                for (prefix, detail) in prefixes.iter_mut().zip(Detail::ALL) {
                    let Some(required) = detail.require(role, value, &mut slots) else { continue };
                    let fixed = role != Role::Count && matches!(required, Value::Fixed(_));
                    prefix.hash = FxBuildHasher.hash_one((prefix.hash, length, operand, required));
                    prefix.saving +=
                        reach * (f64::from(reused) * SLOT_REUSE + f64::from(fixed) * FIXED_OPERAND);
                }
            }
            let saving = reach * meter.follow(arm, count);
            for prefix in &mut prefixes {
                prefix.hash = FxBuildHasher.hash_one((prefix.hash, length, taken, site.arm));
                prefix.saving += saving;
            }
            taken = site.taken;

            let mut candidate = Candidate {
                start: start as u32,
                length,
                loops: false,
                detail: Detail::Counts,
                family: 0,
                bytes,
                estimate: 0.0,
                shared: false,
            };
            let ends_statement = arm.outputs.is_empty() || site.next.forward().is_none();
            if length >= 2 && (usize::from(length) <= SHORT || ends_statement) {
                self.record(candidate, &prefixes[..=finest as usize], index);
            }
            if length >= 2 && site.next == Link::Back(start) {
                for (prefix, detail) in prefixes.iter_mut().zip(Detail::ALL) {
                    let carried = if detail == Detail::Counts { 0 } else { slots.len() };
                    prefix.hash = FxBuildHasher.hash_one((prefix.hash, taken));
                    prefix.saving += reach * site.onward * costs.closing_a_loop(carried);
                }
                candidate.loops = true;
                self.record(candidate, &prefixes[..=finest as usize], index);
            }
        }
    }

    /// Counts one occurrence at each level of detail that saves more than the level before.
    fn record(&mut self, mut candidate: Candidate, prefixes: &[Prefix], index: &mut Index) {
        let site = &self.paths.sites[candidate.start as usize];
        let mut coarser = -1.0;
        for (prefix, detail) in prefixes.iter().zip(Detail::ALL) {
            if prefix.saving > std::mem::replace(&mut coarser, prefix.saving) {
                if matches!(detail, Detail::Counts | Detail::Exact) {
                    candidate.family = *index.families.entry(prefix.hash).or_insert_with(|| {
                        self.starts.push(Vec::new());
                        self.starts.len() as u32 - 1
                    });
                    self.starts[candidate.family as usize].push(candidate.start);
                }
                let id = *index.candidates.entry(prefix.hash).or_insert_with(|| {
                    self.all.push(Candidate { detail, ..candidate });
                    self.all.len() as u32 - 1
                });
                let known = &mut self.all[id as usize];
                known.estimate += (site.frequency * prefix.saving) as f32;
                known.shared |= self.paths.sites[known.start as usize].program != site.program;
            }
        }
    }
}

/// For each site, whether it leads a block or follows something that leaves no value or ends a sequence.
fn statement_starts(paths: &Paths, catalog: &Catalog) -> Vec<bool> {
    let mut starts: Vec<_> =
        paths.sites.iter().map(|site| site.leads || site.entries > site.frequency / 8.0).collect();
    for site in &paths.sites {
        if let Link::To(next) = site.next {
            starts[next] |= catalog[site.arm].outputs.is_empty();
        }
    }
    starts
}
