//! The best tiling of the likely paths by some sequences, kept up to date as sequences come and go.

use super::catalog::Catalog;
use super::cost::Costs;
use super::paths::{Link, Paths};
use super::sequence::Sequence;

/// A sequence laid on the path from one site.
#[derive(Clone, Copy, Debug)]
pub struct Tile {
    /// The caller's number for the sequence.
    pub entry: usize,
    pub start: usize,
    pub length: usize,
    pub loops: bool,
    /// The site after the last component, and the probability of getting there.
    exit: Option<(usize, f64)>,
    /// The cycles that one dispatch to it is expected to save.
    saving: f64,
}

/// Tiles, and for each site the most that they can save from there to the end of its path.
pub struct Tiling<'a> {
    pub paths: &'a Paths<'a>,
    catalog: &'a Catalog,
    costs: Costs,
    tiles: Vec<Vec<Tile>>,
    values: Vec<f64>,
    /// The values that the last change replaced.
    undo: Vec<(usize, f64)>,
}

impl<'a> Tiling<'a> {
    pub fn new(paths: &'a Paths<'a>, catalog: &'a Catalog, costs: Costs) -> Self {
        let sites = paths.sites.len();
        Self {
            paths,
            catalog,
            costs,
            tiles: vec![Vec::new(); sites],
            values: vec![0.0; sites],
            undo: Vec::new(),
        }
    }

    /// The tiles of `sequence` at those of `starts`, in ascending order, where it matches.
    pub fn lay(&self, entry: usize, sequence: &Sequence, starts: impl Iterator<Item = usize>) -> Vec<Tile> {
        let (savings, closing) = self.costs.savings(sequence, self.catalog);
        let mut bound = Vec::new();
        let tile = |start| {
            let mut tile =
                Tile { entry, start, length: savings.len(), loops: sequence.loops, exit: None, saving: 0.0 };
            let mut last = (Link::End, 0.0);
            for (saving, (site, reach)) in savings.iter().zip(self.paths.walk(start)) {
                tile.saving += saving * reach;
                last = (site.next, reach * site.onward);
            }
            match last {
                (Link::To(next), reach) => tile.exit = Some((next, reach)),
                (Link::Back(_), reach) if sequence.loops => tile.saving += closing * reach,
                _ => {}
            }
            tile
        };
        starts
            .filter(|&start| sequence.matches(self.paths, self.catalog, start, &mut bound))
            .map(tile)
            .collect()
    }

    /// The tiles of `sequence` wherever it matches.
    pub fn lay_everywhere(&self, entry: usize, sequence: &Sequence) -> Vec<Tile> {
        let first = sequence.parts.first().map(|part| part.arm);
        let sites = self.paths.sites.iter().enumerate();
        self.lay(entry, sequence, sites.filter(|(_, site)| Some(site.arm) == first).map(|(start, _)| start))
    }

    /// Returns the gain, in cycles saved per instruction executed.
    pub fn add(&mut self, tiles: &[Tile]) -> f64 {
        self.attach(tiles);
        self.settle(tiles)
    }

    /// Returns what is lost, as a positive gain.
    pub fn remove(&mut self, tiles: &[Tile]) -> f64 {
        self.detach(tiles);
        self.settle(tiles)
    }

    /// What adding `tiles` would gain.
    pub fn gain(&mut self, tiles: &[Tile]) -> f64 {
        let gain = self.add(tiles);
        self.detach(tiles);
        self.roll_back();
        gain
    }

    /// What removing `tiles` would lose.
    pub fn loss(&mut self, tiles: &[Tile]) -> f64 {
        let loss = self.remove(tiles);
        self.attach(tiles);
        self.roll_back();
        loss
    }

    /// The tiles that execution meets in the best tiling, each with how often control starts there.
    /// Each turn of a looping tile counts.
    pub fn uses(&self) -> Vec<(Tile, f64)> {
        let mut arrivals: Vec<_> = self.paths.sites.iter().map(|site| site.entries).collect();
        let mut uses = Vec::new();
        for (index, site) in self.paths.sites.iter().enumerate().rev() {
            let frequency = arrivals[index];
            // Subtracting flows leaves rounding errors where nothing arrives.
            if frequency > site.frequency * 1e-9 {
                let tile = self.best(index).1.copied();
                let exit = tile.map_or(site.next.forward().map(|next| (next, site.onward)), |tile| tile.exit);
                if let Some((next, reach)) = exit {
                    arrivals[next] += frequency * reach;
                }
                uses.extend(tile.map(|tile| (tile, frequency)));
            }
        }
        uses
    }

    fn attach(&mut self, tiles: &[Tile]) {
        for tile in tiles {
            self.tiles[tile.start].push(*tile);
        }
    }

    fn detach(&mut self, tiles: &[Tile]) {
        for tile in tiles {
            self.tiles[tile.start].retain(|other| other.entry != tile.entry);
        }
    }

    fn roll_back(&mut self) {
        for &(site, value) in &self.undo {
            self.values[site] = value;
        }
    }

    fn best(&self, index: usize) -> (f64, Option<&Tile>) {
        let site = &self.paths.sites[index];
        let mut best = (site.next.forward().map_or(0.0, |next| site.onward * self.values[next]), None);
        for tile in &self.tiles[index] {
            let value = tile.saving + tile.exit.map_or(0.0, |(next, reach)| reach * self.values[next]);
            if value > best.0 {
                best = (value, Some(tile));
            }
        }
        best
    }

    /// Recomputes the values upstream of each changed site, and returns the size of the change.
    fn settle(&mut self, changed: &[Tile]) -> f64 {
        self.undo.clear();
        let sites = &self.paths.sites;
        let (mut change, mut settled) = (0.0, 0);
        for &Tile { start, .. } in changed {
            if start < settled || self.best(start).0 == self.values[start] {
                continue;
            }
            settled = sites[start].upstream_end;
            for (index, site) in (start..).zip(&sites[start..settled]) {
                let value = self.best(index).0;
                let old = std::mem::replace(&mut self.values[index], value);
                self.undo.push((index, old));
                change += site.entries * (value - old).abs();
            }
        }
        change
    }
}
