//! A region's life: built when its entry is hot, installed when its code is ready, and withdrawn
//! when what it was made from changes.

use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use hashbrown::HashMap;
use supergen::jit::{Bindings, Gate, Inspector};
use supergen_codegen::ir::{Definitions, ReprId};

use crate::Jit;
use crate::backend::{Failure, MachineCode};
use crate::build::{Context, Lessons};
use crate::entries::{Entry, Region};
use crate::host::Host;
use crate::ssa::Graph;
use crate::worker::{Job, Reply, Worker};

/// One job is compiled while the next waits. Building more would only use older knowledge.
const JOBS_IN_FLIGHT: usize = 2;
/// An entry is compiled at most this often.
const MOST_COMPILATIONS: u32 = 12;
/// With this many hot routines waiting, the profile is flat, and counting more would only cost time.
const MOST_WAITING: usize = 256;

/// The interpreter runs a shorter routine faster than it can enter compiled code and come back.
const SMALLEST_ENTERED: usize = 48;

enum Awaited {
    Boxer,
    Region { region: Rc<Region>, name: String, instructions: usize, began: Instant },
}

/// What compiling needs, all made on first use.
#[derive(Default)]
pub(crate) struct Compilation {
    worker: Option<Worker>,
    definitions: Option<Arc<Definitions>>,
    /// For each representation, the code that boxes a payload.
    pub boxers: Vec<MachineCode>,
    awaited: VecDeque<Awaited>,
    /// Every region ever started. Its code may still be on a native stack, so none is dropped.
    regions: Vec<Rc<Region>>,
    /// The regions that were made from each routine.
    dependents: HashMap<usize, Vec<Rc<Region>>>,
    pub lessons: Lessons,
    waiting: usize,
}

impl Jit {
    /// Compiles the hot entry at `pc`, if the background thread can take it now.
    #[cold]
    pub(crate) fn consider(&self, host: Host, pc: usize, entry: &Entry) {
        let compilation = &mut *self.compilation.borrow_mut();
        if compilation.worker.as_ref().is_none_or(|worker| worker.process != std::process::id()) {
            self.start_worker(compilation);
        }
        self.collect(compilation, host);
        let has_code = entry.code.get() != 0;
        if entry.is_compiling.get() || has_code && !entry.is_outdated.get() {
            return;
        }
        let is_busy = compilation.definitions.is_none() || compilation.awaited.len() >= JOBS_IN_FLIGHT;
        compilation.waiting =
            compilation.waiting + usize::from(is_busy) - usize::from(entry.is_waiting.replace(is_busy));
        let is_flat = is_busy && compilation.waiting > MOST_WAITING && host.inspector.is_call_entry(pc);
        let is_exhausted = entry.compilations.get() >= MOST_COMPILATIONS
            || compilation.regions.len() >= self.options.max_cache;
        if is_flat || is_exhausted || !is_busy && !self.begin(compilation, host, pc, entry) {
            compilation.waiting -= usize::from(entry.is_waiting.take());
            entry.is_outdated.set(false);
            if !has_code {
                host.inspector.set_gate(pc, Gate::Absent);
            }
        }
        self.collect(compilation, host);
    }

    /// Starts the background thread: the first, or another in a forked child, which has none.
    fn start_worker(&self, compilation: &mut Compilation) {
        // The parent's channels may have been in use at the fork, so they are not touched again.
        std::mem::forget(compilation.worker.take());
        for awaited in compilation.awaited.drain(..) {
            if let Awaited::Region { region, .. } = awaited {
                self.entries.existing(region.entry).inspect(|entry| entry.is_compiling.set(false));
            }
        }
        compilation.definitions = None;
        compilation.worker = Worker::start(self.bindings, self.options.clone()).ok();
    }

    fn context<'a>(
        &'a self,
        definitions: &'a Definitions,
        lessons: &'a Lessons,
        host: Host<'a>,
    ) -> Context<'a> {
        let bindings: &Bindings = self.bindings;
        Context { definitions, bindings, host, lessons, forced_exits: self.options.forced_exits }
    }

    fn begin(&self, compilation: &mut Compilation, host: Host, pc: usize, entry: &Entry) -> bool {
        let (Some(definitions), began) = (compilation.definitions.clone(), Instant::now()) else {
            return false;
        };
        let (region, name) = (
            Rc::new(Region { is_valid: true.into(), entry: pc, ..Region::default() }),
            host.inspector.describe(pc),
        );
        let Some(built) =
            self.context(&definitions, &compilation.lessons, host).region(pc, Rc::as_ptr(&region) as usize)
        else {
            self.warn(&name, &"its stack could not be kept track of".into());
            return false;
        };
        for routine in &built.routines {
            let dependents = compilation.dependents.entry(routine.start).or_default();
            if dependents.last().is_none_or(|last| !Rc::ptr_eq(last, &region)) {
                dependents.push(region.clone());
            }
        }
        entry.is_compiling.set(true);
        entry.is_outdated.set(false);
        entry.compilations.update(|count| count + 1);
        region.instructions.set(built.instructions as u32);
        *region.exits.borrow_mut() = built.exits;
        compilation.regions.push(region.clone());
        let name = if self.options.verbose > 0 {
            format!("{name} (built {} times in {:.1?})", built.builds, began.elapsed())
        } else {
            name
        };
        compilation.submit(
            name.clone(),
            built.graph,
            Awaited::Region { region, name, instructions: built.instructions, began },
        );
        true
    }

    /// Takes in what the background thread has finished; when told to wait, all that it was given.
    pub(crate) fn collect(&self, compilation: &mut Compilation, host: Host) {
        while let Some(worker) = &compilation.worker {
            let is_due = compilation.definitions.is_none() || !compilation.awaited.is_empty();
            // A forked child must not read its parent's channel, which may hold half a message.
            if !is_due || worker.process != std::process::id() {
                break;
            }
            let reply =
                if self.options.wait { worker.replies.recv().ok() } else { worker.replies.try_recv().ok() };
            match reply {
                None => break,
                Some(Reply::Ready(definitions)) => {
                    for repr in (compilation.boxers.len()..definitions.reprs.len()).map(ReprId) {
                        let graph = self.context(&definitions, &compilation.lessons, host).boxer(repr);
                        compilation.submit(format!("box {}", definitions[repr].name), graph, Awaited::Boxer);
                    }
                    compilation.definitions = Some(definitions);
                }
                Some(Reply::Compiled(code)) => self.receive(compilation, host.inspector, code),
            }
        }
    }

    fn receive(
        &self,
        compilation: &mut Compilation,
        inspector: Inspector,
        code: Result<MachineCode, Failure>,
    ) {
        let Some(Awaited::Region { region, name, instructions, began }) = compilation.awaited.pop_front()
        else {
            return compilation.boxers.push(code.expect("boxing compiles wherever Cranelift runs"));
        };
        let Some(entry) = self.entries.existing(region.entry) else { return };
        entry.is_compiling.set(false);
        let code = match code {
            Ok(code) if region.is_valid.get() => code,
            Ok(_) => return,
            Err(failure) => {
                entry.compilations.set(MOST_COMPILATIONS);
                return self.warn(&name, &failure);
            }
        };
        if self.options.verbose > 0 {
            eprintln!(
                "jit: compiled {name}: {instructions} instructions, {} bytes, {:.1?}",
                code.bytes().len(),
                began.elapsed()
            );
        }
        self.count(|statistics| {
            (statistics.regions, statistics.code_bytes) =
                (statistics.regions + 1, statistics.code_bytes + code.bytes().len())
        });
        if let Some(former) = entry.installed.replace(Some(region.clone())) {
            former.is_valid.set(false);
        }
        entry.code.set(code.address());
        // Compiled callers use it either way.
        let is_worth_entering =
            instructions >= SMALLEST_ENTERED || !inspector.is_call_entry(region.entry) || self.options.wait;
        inspector.set_gate(region.entry, if is_worth_entering { Gate::Open } else { Gate::Absent });
        if inspector.is_call_entry(region.entry) {
            self.entries.publish(region.entry, code.address());
        }
        *region.code.borrow_mut() = Some(code);
    }

    fn warn(&self, name: &str, failure: &Failure) {
        if self.options.warnings {
            eprintln!("jit: cannot compile {name}: {failure}");
        }
    }

    /// Withdraws the regions that were made from the routine at `start`, or with `None`, all.
    pub(crate) fn withdraw(&self, inspector: Inspector, start: Option<usize>) {
        let dependents = &mut self.compilation.borrow_mut().dependents;
        let regions = match start {
            Some(start) => dependents.remove(&start).unwrap_or_default(),
            None => dependents.drain().flat_map(|(_, regions)| regions).collect(),
        };
        for region in regions.iter().filter(|region| region.is_valid.get()) {
            self.count(|statistics| statistics.invalidations += 1);
            self.entries.invalidate(region);
            inspector.set_gate(region.entry, Gate::Closed);
        }
    }
}

impl Compilation {
    fn submit(&mut self, name: String, graph: Graph, awaited: Awaited) {
        if self
            .worker
            .as_ref()
            .is_some_and(|worker| worker.jobs.send(Job { number: self.regions.len(), name, graph }).is_ok())
        {
            self.awaited.push_back(awaited);
        }
    }
}
