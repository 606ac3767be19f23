//! A profile's hot sites, each linked to its likely successor.
//!
//! A superinstruction follows only the likely side of a branch, so whatever takes the other side, enters a
//! routine or returns from a call is dispatched however the code is tiled. With those flows as constants,
//! and one backward edge of each loop set aside, the sites form a forest whose edges lead to the roots.
//! On a forest the best tiling is exact and cheap to update.

use std::collections::BTreeSet;

use supergen::profile::{Block, Routine, Step};

use super::catalog::{ArmId, Catalog};
use crate::profile::{Profile, label};

/// At most this many sites are modelled, hottest first, which bounds selection on any profile.
const MOST_SITES: usize = 40_000;

/// A site below this share of its program's instructions cannot repay any code.
const LEAST_SHARE: f64 = 1e-6;

/// Straight-line code is cut this often, because updating a tiling takes time in proportion to a path.
const LONGEST_PATH: usize = 600;

/// The forest of likely paths.
pub struct Paths<'p> {
    /// Grouped by program, and in preorder: a site comes after its successor and before its predecessors.
    pub sites: Vec<Site<'p>>,
    /// The arms that the profile names and the definitions do not.
    pub unknown_arms: BTreeSet<String>,
}

/// One instruction of a profiled program. Frequencies are shares of all the instructions executed.
#[derive(Clone)]
pub struct Site<'p> {
    pub arm: ArmId,
    pub step: &'p Step,
    pub routine: &'p Routine,
    pub program: usize,
    /// How often it runs.
    pub frequency: f64,
    /// How often it is reached other than along a [`Link::To`].
    pub entries: f64,
    /// Whether it is the first of its block.
    pub leads: bool,
    pub next: Link,
    /// The probability of going on to `next`.
    pub onward: f64,
    /// Whether `next` is a branch's target.
    pub taken: bool,
    /// The sites from this one up to `upstream_end` are those whose paths pass through it.
    pub upstream_end: usize,
}

/// Where a superinstruction can go after a site.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    /// On to this site.
    To(usize),
    /// Round a loop to this site, but only if the superinstruction began there.
    Back(usize),
    /// Nowhere.
    End,
}

impl<'p> Paths<'p> {
    pub fn new(profile: &'p Profile, catalog: &Catalog) -> Self {
        let mut paths = Self { sites: Vec::new(), unknown_arms: BTreeSet::new() };
        for blocks in hot_blocks(profile).chunk_by(|a, b| std::ptr::eq(a.routine, b.routine)) {
            paths.add_routine(blocks, catalog);
        }
        paths.cut_loops();
        paths.sort_into_preorder();
        paths.count_entries();
        paths
    }

    /// The sites on the likely path from `start`, each with the probability of getting that far.
    pub fn walk(&self, start: usize) -> impl Iterator<Item = (&Site<'p>, f64)> {
        std::iter::successors(Some((&self.sites[start], 1.0)), |&(site, reach)| match site.next {
            Link::To(next) => Some((&self.sites[next], reach * site.onward)),
            Link::Back(_) | Link::End => None,
        })
    }

    fn add_routine(&mut self, blocks: &[HotBlock<'p>], catalog: &Catalog) {
        let mut spans = Vec::new();
        for hot in blocks {
            let (mut first, mut previous) = (None, None::<usize>);
            for (position, step) in hot.block.steps.iter().enumerate() {
                let Some(arm) = catalog.find(&step.instruction, step.arm.as_deref()) else {
                    self.unknown_arms.insert(label(step));
                    previous = None;
                    continue;
                };
                let index = self.sites.len();
                self.sites.push(Site {
                    arm,
                    step,
                    routine: hot.routine,
                    program: hot.program,
                    frequency: hot.frequency,
                    entries: hot.frequency,
                    leads: position == 0,
                    next: Link::End,
                    onward: (1.0 - step.misses as f64 / hot.block.count as f64).max(0.0),
                    taken: false,
                    upstream_end: 0,
                });
                if position == 0 {
                    first = Some(index);
                }
                if let Some(previous) = previous {
                    self.sites[previous].next = Link::To(index);
                }
                previous = (!catalog[arm].ends).then_some(index);
            }
            spans.push((first, previous));
        }
        for (hot, &(_, last)) in blocks.iter().zip(&spans) {
            let edges = [(hot.block.taken, true), (hot.block.fallthrough, false)];
            let likely = edges.into_iter().filter_map(|(edge, taken)| Some((edge?, taken)));
            if let Some(last) = last
                && let Some((edge, taken)) = likely.max_by_key(|(edge, _)| edge.count)
                && let Ok(target) = blocks.binary_search_by_key(&(edge.block as usize), |hot| hot.index)
                && let (Some(first), _) = spans[target]
            {
                let site = &mut self.sites[last];
                site.onward *= (edge.count as f64 / hot.block.count as f64).min(1.0);
                (site.next, site.taken) = (Link::To(first), taken);
            }
        }
    }

    /// Opens each cycle at the edge into its earliest site, which is the head of the loop. Other paths stop
    /// short of the head, because the tiler lets nothing run through the start of a looping tile.
    fn cut_loops(&mut self) {
        let mut is_head = vec![false; self.sites.len()];
        let mut visitor = vec![None; self.sites.len()];
        for start in 0..self.sites.len() {
            let mut path = Vec::new();
            let mut link = Link::To(start);
            while let Link::To(index) = link {
                match visitor[index] {
                    None => {
                        visitor[index] = Some(start);
                        path.push(index);
                        link = self.sites[index].next;
                    }
                    Some(earlier) if earlier == start => {
                        let cycle = path.iter().copied().skip_while(|&site| site != index);
                        let edges = cycle.filter_map(|site| Some((self.sites[site].next.forward()?, site)));
                        if let Some((head, last)) = edges.min() {
                            self.sites[last].next = Link::Back(head);
                            is_head[head] = true;
                        }
                        break;
                    }
                    Some(_) => break,
                }
            }
        }
        for site in &mut self.sites {
            if site.next.forward().is_some_and(|next| is_head[next]) {
                site.next = Link::End;
            }
        }
    }

    fn sort_into_preorder(&mut self) {
        let mut predecessors = vec![Vec::new(); self.sites.len()];
        let mut roots = Vec::new();
        for (index, site) in self.sites.iter().enumerate().rev() {
            site.next.forward().map_or(&mut roots, |next| &mut predecessors[next]).push(index);
        }
        let mut order = Vec::with_capacity(self.sites.len());
        while let Some(root) = roots.pop() {
            let mut pending = vec![(root, 0)];
            while let Some((index, depth)) = pending.pop() {
                if depth == LONGEST_PATH {
                    self.sites[index].next = Link::End;
                    roots.push(index);
                } else {
                    order.push(index);
                    pending.extend(predecessors[index].iter().map(|&earlier| (earlier, depth + 1)));
                }
            }
        }
        let mut moved_to = vec![0; order.len()];
        for (new, &old) in order.iter().enumerate() {
            moved_to[old] = new;
        }
        self.sites = order.iter().map(|&old| self.sites[old].clone()).collect();
        for (index, site) in self.sites.iter_mut().enumerate() {
            site.upstream_end = index + 1;
            if let Link::To(target) | Link::Back(target) = &mut site.next {
                *target = moved_to[*target];
            }
        }
    }

    fn count_entries(&mut self) {
        for index in (0..self.sites.len()).rev() {
            let Site { next, frequency, onward, upstream_end, .. } = self.sites[index];
            if let Link::To(next) = next {
                let next = &mut self.sites[next];
                next.entries = (next.entries - frequency * onward).max(0.0);
                next.upstream_end = next.upstream_end.max(upstream_end);
            }
        }
    }
}

impl Site<'_> {
    /// The value of operand number `index`, if the profile kept it.
    pub fn operand(&self, index: usize) -> Option<i64> {
        self.step.operands.get(index).copied().flatten()
    }
}

impl Link {
    /// The successor within the forest.
    pub fn forward(self) -> Option<usize> {
        if let Self::To(next) = self { Some(next) } else { None }
    }
}

struct HotBlock<'p> {
    program: usize,
    routine: &'p Routine,
    index: usize,
    block: &'p Block,
    frequency: f64,
}

/// The blocks worth modelling, in the profile's order.
fn hot_blocks(profile: &Profile) -> Vec<HotBlock<'_>> {
    let mut blocks = Vec::new();
    for (program, (recorded, weight)) in profile.programs.iter().zip(profile.weights()).enumerate() {
        for routine in &recorded.routines {
            for (index, block) in routine.blocks.iter().enumerate() {
                let share = block.count as f64 / recorded.instructions.max(1) as f64;
                if share >= LEAST_SHARE && weight > 0.0 {
                    blocks.push((
                        blocks.len(),
                        HotBlock { program, routine, index, block, frequency: share * weight },
                    ));
                }
            }
        }
    }
    blocks.sort_by(|(_, a), (_, b)| b.frequency.total_cmp(&a.frequency));
    let mut sites = 0;
    blocks.retain(|(_, hot)| {
        let room = sites < MOST_SITES;
        sites += hot.block.steps.len();
        room
    });
    blocks.sort_by_key(|&(position, _)| position);
    blocks.into_iter().map(|(_, hot)| hot).collect()
}
