//! From quickened bytecode to SSA, by partial evaluation of the instructions' own definitions.
//!
//! A region starts at a routine's entry or at a loop, and runs to the end of either. Guard
//! removal, unboxing, constant folding, load sharing and inlining all happen as it is built. Loops
//! are built on the hope that nothing changes in them; where a back edge proves that wrong, the
//! region is built again, knowing better.

mod boxing;
mod calls;
mod control;
mod expressions;
mod instructions;
mod memory;
mod merge;
mod position;
mod state;

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::rc::Rc;

use hashbrown::{HashMap, HashSet};
use position::{Activation, Key, Lap, Position};
use state::Flow;
use supergen::jit::Bindings;
use supergen_codegen::ir::{Binary, Definitions, ReprId};

use crate::abi::EXIT_TAG;
use crate::exits::{Fix, Reason, SideExit};
use crate::host::{Host, Loop, Routine};
use crate::ssa::{BlockId, Graph, Location, Node, Root, Scoped, Terminator, Value, WORD};

/// How many instructions a region takes in from the routines that it calls.
const INLINING_BUDGET: usize = 700;
/// A region that has not settled after this many builds is tried without inlining.
const MOST_BUILDS: usize = 16;
/// A loop longer than this many bytes of code is not peeled.
const LONGEST_PEELED: usize = 3000;

/// A loop is unrolled if it ends within this many laps, and about this many instructions.
const MOST_UNROLLED: u8 = 5;
const UNROLLING_BUDGET: usize = 120;

/// What earlier compilations got wrong, by site.
#[derive(Default)]
pub(crate) struct Lessons {
    /// It has been given one more chance, in the arm that it had since changed to.
    pub changed: HashSet<usize>,
    /// Its arm kept failing, so the other arms are compiled too.
    pub general: HashSet<usize>,
    pub not_inlined: HashSet<usize>,
    /// Values that would allocate keep their boxes when paths meet here.
    pub boxed_at: HashSet<usize>,
}

/// What one build of a region passes on to the next.
#[derive(Default)]
struct Findings {
    loops: HashMap<Key, merge::LoopEffects>,
    not_peeled: HashSet<usize>,
    not_unrolled: HashSet<usize>,
}

/// What every build needs.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub definitions: &'a Definitions,
    pub bindings: &'a Bindings,
    pub host: Host<'a>,
    pub lessons: &'a Lessons,
    pub forced_exits: Option<NonZeroU32>,
}

/// A region in SSA form.
pub(crate) struct Region {
    pub graph: Graph,
    /// Compiled code holds their addresses.
    #[expect(clippy::vec_box)]
    pub exits: Vec<Box<SideExit>>,
    /// The routines that it was made from, its root first.
    pub routines: Vec<Rc<Routine>>,
    pub instructions: usize,
    pub builds: usize,
}

struct Builder<'a> {
    definitions: &'a Definitions,
    bindings: &'a Bindings,
    host: Host<'a>,
    lessons: &'a Lessons,
    forced_exits: Option<NonZeroU32>,
    findings: Findings,
    entry: usize,
    /// The address of the region's record, which starts with whether it may still run.
    validity: usize,
    inlining: bool,
    is_loop: bool,

    graph: Graph,
    #[expect(clippy::vec_box)]
    exits: Vec<Box<SideExit>>,
    /// The block that every side exit ends in.
    exit_block: Option<BlockId>,
    pending: BTreeMap<Key, (Position, Vec<Flow>)>,
    current: Key,
    headers: HashMap<Key, merge::Header>,
    first_laps: HashMap<Key, Flow>,
    inlined: Vec<Rc<Routine>>,
    root_length: usize,
    inlined_instructions: usize,
    compiled_instructions: usize,
    /// `compiled_instructions` when the loop being peeled began.
    peeling_since: usize,
    must_retry: bool,
    /// Whether the stack stopped being fully known, which makes the build unusable.
    escaped: bool,

    step: Option<instructions::Step<'a>>,
    failure: Option<instructions::Failure>,
    /// Where the locals of the function being evaluated start among the temporaries.
    locals: usize,

    clock: u32,
    loads: Scoped<memory::LoadKey, Value>,
    first_words: Scoped<Value, (u64, u32)>,
    inline_arrays: HashSet<Value>,
    sums: Scoped<(Binary, [Value; 2]), Value>,
    /// The bits of each boxing that has been made, and the reverse.
    boxes: Scoped<Value, Value>,
    unboxed: Scoped<Value, Value>,
}

impl Context<'_> {
    /// Builds the region that starts at `entry`, unless its stack cannot be kept track of.
    pub fn region(self, entry: usize, validity: usize) -> Option<Region> {
        [true, false].into_iter().find_map(|inlining| {
            let mut findings = Findings::default();
            for builds in 1..=MOST_BUILDS {
                let mut builder = Builder { findings, entry, validity, inlining, ..Builder::new(self) };
                builder.run();
                if builder.escaped {
                    break;
                } else if !builder.must_retry {
                    let Builder {
                        graph, exits, inlined: routines, compiled_instructions: instructions, ..
                    } = builder;
                    return Some(Region { graph, exits, routines, instructions, builds });
                }
                findings = builder.findings;
            }
            None
        })
    }

    /// A function that boxes the payload at `sp`, for side exits to use.
    pub fn boxer(self, repr: ReprId) -> Graph {
        let mut builder = Builder::new(self);
        let mut flow = builder.first_flow();
        let scalar = self.definitions[repr].payload.scalar().unwrap_or(WORD);
        let payload = builder.emit_load(&flow, flow.sp, scalar, false);
        let boxed = builder.boxed(repr, payload);
        let bits = builder.materialize(&mut flow, boxed);
        builder.graph[flow.block].terminator = Terminator::Return(bits);
        builder.graph
    }
}

impl<'a> Builder<'a> {
    fn new(Context { definitions, bindings, host, lessons, forced_exits }: Context<'a>) -> Self {
        Self {
            definitions,
            bindings,
            host,
            lessons,
            forced_exits,
            findings: Findings::default(),
            entry: 0,
            validity: 0,
            inlining: false,
            is_loop: false,
            graph: Graph::new(),
            exits: Vec::new(),
            exit_block: None,
            pending: BTreeMap::new(),
            current: Key::new(),
            headers: HashMap::new(),
            first_laps: HashMap::new(),
            inlined: Vec::new(),
            root_length: 0,
            inlined_instructions: 0,
            compiled_instructions: 0,
            peeling_since: 0,
            must_retry: false,
            escaped: false,
            step: None,
            failure: None,
            locals: 0,
            clock: 0,
            loads: Scoped::default(),
            first_words: Scoped::default(),
            inline_arrays: HashSet::new(),
            sums: Scoped::default(),
            boxes: Scoped::default(),
            unboxed: Scoped::default(),
        }
    }

    fn first_flow(&mut self) -> Flow {
        let [sp, fp] = [Root::Sp, Root::Fp].map(|root| self.graph.stack(Location { root, offset: 0 }));
        Flow {
            block: Graph::ENTRY,
            sp,
            fp,
            cells: Default::default(),
            versions: Default::default(),
            temporaries: Vec::new(),
            expected: None,
        }
    }

    fn run(&mut self) {
        let routine = self.host.routine(self.entry);
        self.is_loop = !self.host.inspector.is_call_entry(self.entry);
        self.root_length = 4 * routine.length;
        self.inlined.push(routine.clone());
        let current = Activation {
            routine,
            fp: Location { root: Root::Fp, offset: 0 },
            laps: Default::default(),
            pc: 0,
        };
        let flow = self.first_flow();
        self.go_to(flow, Position { callers: Rc::default(), current }, self.entry);
        while let Some((key, (position, flows))) = self.pending.pop_first().filter(|_| !self.escaped) {
            let Some(mut flow) = self.join(flows, Some(&position)) else { continue };
            match position.beginning_lap() {
                Some(Lap::Steady) => {
                    let first_lap = self.first_laps.remove(&key);
                    flow = self.open_loop(flow, &position, first_lap);
                }
                Some(_) => drop(self.first_laps.insert(position.key_in(Lap::Steady), flow.clone())),
                None => {}
            }
            self.current = key;
            self.instruction(flow, position);
        }
    }

    /// An innermost loop's first lap is peeled. A short one whose test is constant is unrolled.
    fn next_lap(&mut self, span: &Loop, lap: Lap, is_decided: bool) -> Lap {
        let (start, length) = (span.sites.start, span.sites.len());
        match lap {
            Lap::Entering if length <= LONGEST_PEELED && !self.findings.not_peeled.contains(&start) => {
                self.peeling_since = self.compiled_instructions;
                Lap::Peeled(1)
            }
            Lap::Peeled(laps) if is_decided && !self.findings.not_unrolled.contains(&start) => {
                if laps < MOST_UNROLLED && self.compiled_instructions - self.peeling_since < UNROLLING_BUDGET
                {
                    return Lap::Peeled(laps + 1);
                }
                self.findings.not_unrolled.insert(start);
                self.must_retry |= laps > 1;
                Lap::Steady
            }
            _ => Lap::Steady,
        }
    }

    /// Continues `flow` at `target`, in the frame of `position`.
    fn go_to(&mut self, mut flow: Flow, mut position: Position, target: usize) {
        // A conditional branch that made no new block was decided now.
        let is_decided = self
            .step
            .as_ref()
            .is_some_and(|step| !step.instruction.diverges && step.start.block == flow.block);
        position.advance(target, |span, lap| self.next_lap(span, lap, is_decided));
        let Some(top) = self.graph.as_location(flow.sp) else { return self.escaped = true };
        flow.cells.retain(|at, _| at < top);
        flow.temporaries.clear();
        if let Some(expected) = flow.expected.take()
            && self.revalidate(&mut flow, &position, expected).is_none()
        {
            return;
        }
        // A region that was entered at a loop is only that loop: what lies around it gets its own.
        if self.is_loop
            && position.callers.is_empty()
            && position.current.laps.iter().all(|&(start, _)| start != self.entry)
        {
            return self.exit(&flow, &position, Reason::Boundary);
        }
        let key = position.key();
        if key > self.current {
            self.pending.entry(key).or_insert_with(|| (position, Vec::new())).1.push(flow);
        } else {
            let outer = self.failure.take();
            if !self.close_loop(&mut flow, &position) {
                self.exit(&flow, &position, Reason::Boundary);
            }
            self.failure = outer;
        }
    }

    fn exit(&mut self, flow: &Flow, position: &Position, reason: Reason) {
        self.graph[flow.block].terminator =
            Terminator::Jump(self.side_exit(flow, position, reason), Vec::new());
    }

    /// A block that leaves for the interpreter at `position`, with things as they stand in `flow`.
    fn side_exit(&mut self, flow: &Flow, position: &Position, reason: Reason) -> BlockId {
        let cold = Flow { block: self.graph.block(flow.block, true), ..self.first_flow() };
        let mut fixes = Vec::new();
        let dirty = || flow.cells.0.iter().filter(|(_, cell)| cell.dirty);
        for &(at, cell) in dirty() {
            let value = cell.value;
            let twin =
                dirty().take_while(|(other, _)| *other != at).find(|(_, other)| other.value == cell.value);
            let (fix, stored) = match (self.graph.node(value), twin) {
                (Node::Constant(bits), _) => (Some(Fix::Constant(bits)), None),
                (Node::Stack(location), _) => (Some(Fix::Address(location)), None),
                (_, Some(&(source, _))) => (Some(Fix::Copy(source)), None),
                (Node::Boxed(repr, payload), _) => {
                    let constant = self.graph.as_constant(payload);
                    (Some(Fix::Box(repr, constant)), constant.is_none().then_some(payload))
                }
                _ => (None, Some(value)),
            };
            fixes.extend(fix.map(|fix| (at, fix)));
            if let Some(stored) = stored {
                let pointer = self.graph.stack(at);
                self.emit_store(&cold, pointer, stored);
            }
        }
        let sp = self.graph.as_location(flow.sp).expect("the stack's depth is known between instructions");
        let Activation { pc, fp, .. } = position.current;
        let exit = Box::new(SideExit {
            region: self.validity,
            pc,
            sp,
            fp,
            fixes,
            reason,
            taken: 0.into(),
            since: None.into(),
        });
        let outcome = self.graph.word(&raw const *exit as u64 | EXIT_TAG);
        self.exits.push(exit);
        self.graph[cold.block].terminator = Terminator::Jump(self.exit_block(), vec![outcome]);
        cold.block
    }

    fn exit_block(&mut self) -> BlockId {
        self.exit_block.unwrap_or_else(|| {
            let flow = Flow { block: self.graph.block(Graph::ENTRY, true), ..self.first_flow() };
            self.save_registers(&flow, None, flow.sp, flow.fp);
            self.graph[flow.block].terminator = Terminator::Return(self.graph.parameter(flow.block, WORD));
            *self.exit_block.insert(flow.block)
        })
    }
}
