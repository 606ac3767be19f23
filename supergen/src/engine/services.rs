//! The state that an engine shares with its code, and the registry that leads from a site to its routine.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::rc::Rc;
use std::time::Instant;

use rustc_hash::{FxHashMap, FxHashSet};

use super::header::{FRESH, Header};
use super::routine::Routine;
use super::tiler::Trie;
use super::{Gate, Options, Statistics};
use crate::runtime::{Handler, Tables, TileEntry};
use crate::{Form, profile};

/// The part of an engine that generated code calls.
pub struct Services {
    /// Tells the dispatch loop to stop.
    pub halted: Cell<bool>,
    pub(super) statistics: Cell<Statistics>,
    pub(super) broken: [Cell<bool>; 256],
    pub(super) tables: &'static Tables,
    pub(super) forms: &'static [Form],
    pub(super) options: Options,
    /// Whether every dispatch is intercepted.
    pub(super) observed: bool,
    pub(super) trie: OnceCell<Trie>,
    /// By the address of their streams.
    pub(super) routines: RefCell<BTreeMap<usize, Rc<Routine>>>,
    /// The addresses of the sites that watch each key.
    pub(super) watchers: RefCell<FxHashMap<u64, FxHashSet<usize>>>,
    /// The profiles of code that has been dropped.
    pub(super) retired: RefCell<Vec<profile::Routine>>,
    pub(super) started: Instant,
    /// Passes through closed gates before one is reported, and how many have been.
    pub(super) until_sample: Cell<u32>,
    pub(super) samples: Cell<u32>,
    pub(super) compiler: OnceCell<Rc<dyn crate::jit::Compiler>>,
}

impl Services {
    pub(super) fn new(tables: &'static Tables, forms: &'static [Form], options: Options) -> Self {
        assert!(tables.arms.len() + tables.tiles.len() < usize::from(FRESH), "too many handlers to number");
        Self {
            halted: Cell::new(false),
            statistics: Cell::default(),
            broken: [const { Cell::new(false) }; 256],
            tables,
            forms,
            observed: options.stats || options.stats_file.is_some() || options.trace,
            options,
            trie: OnceCell::new(),
            routines: RefCell::default(),
            watchers: RefCell::default(),
            retired: RefCell::default(),
            started: Instant::now(),
            compiler: OnceCell::new(),
            until_sample: Cell::new(1),
            samples: Cell::new(0),
        }
    }

    /// The routine that holds the site at `address`, and the site's index.
    pub(super) fn find(&self, address: usize) -> (Rc<Routine>, usize) {
        let routines = self.routines.borrow();
        let (start, routine) = routines.range(..=address).next_back().expect("a site lies in loaded code");
        (routine.clone(), routine.index_before(address - start + 1))
    }

    #[inline]
    pub(super) fn tile_of(&self, entry: u16) -> Option<&'static TileEntry> {
        self.tables.tiles.get(usize::from(entry).checked_sub(self.tables.arms.len())?)
    }

    #[inline]
    pub(super) fn handler(&self, entry: u16) -> Handler {
        match self.tables.arms.get(usize::from(entry)) {
            Some(arm) => arm.handler,
            None => self.tile_of(entry).map_or(self.tables.quicken, |tile| tile.handler),
        }
    }

    /// Makes a site run `entry`, by way of `intercept` if it is being counted.
    pub(super) fn install(&self, routine: &Routine, index: usize, entry: u16) {
        let header = routine.header(index);
        let handler =
            if self.observed || header.heat() != 0 { self.tables.intercept } else { self.handler(entry) };
        let handler = match routine.gates.get(index).map(Cell::get) {
            Some(Gate::Open) => self.tables.gate,
            Some(Gate::Closed) => self.tables.sample,
            Some(Gate::Absent) | None => handler,
        };
        header.install(handler, entry, routine.origin.sealed);
    }

    #[inline(always)]
    pub(super) fn tally(&self, change: impl FnOnce(&mut Statistics)) {
        let mut statistics = self.statistics.get();
        change(&mut statistics);
        self.statistics.set(statistics);
    }

    /// Counts a failed guard in a superinstruction.
    #[inline(always)]
    pub fn note_side_exit(&self) {
        self.tally(|statistics| statistics.side_exits += 1);
    }

    /// Whether the site at `pc` may rely on the assumption of this number.
    ///
    /// # Safety
    ///
    /// `pc` must be a site of loaded code.
    #[inline(always)]
    pub unsafe fn holds_at(&self, pc: *mut u8, assumption: usize) -> bool {
        // SAFETY: the caller vouches for `pc`.
        !self.broken[assumption].get() || unsafe { Header::at(pc) }.is_sealed()
    }

    /// Warms, counts or traces the site at `pc`, and gives the handler that it is to run.
    ///
    /// # Safety
    ///
    /// `pc` must be a site of code that this engine loaded.
    #[inline(never)]
    pub unsafe fn intercept(&self, pc: *mut u8) -> Handler {
        // SAFETY: the caller vouches for `pc`.
        let header = unsafe { Header::at(pc) };
        match header.heat() {
            0 => {}
            1 => self.report_heat(pc.addr()),
            heat => header.set_heat(heat - 1),
        }
        if self.observed {
            self.observe(pc.addr(), header.entry());
        }
        self.handler(header.entry())
    }

    fn observe(&self, address: usize, entry: u16) {
        self.tally(|statistics| {
            statistics.dispatches += 1;
            statistics.fused_dispatches += u64::from(self.tile_of(entry).is_some());
        });
        if self.options.trace {
            let (routine, index) = self.find(address);
            let (origin, source) = (&routine.origin, &routine.source);
            let line = format!(
                "{}:{} {} {index:04} {}\n",
                origin.file,
                source.line(index),
                origin.name,
                source.text(index)
            );
            // A closed pipe ends the trace, not the program.
            let _ = io::stderr().write_all(line.as_bytes());
        }
    }
}
