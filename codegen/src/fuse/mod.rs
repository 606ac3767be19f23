//! The fuser: a partial evaluator that runs arms over a symbolic stack and leaves a [`Plan`].
//!
//! Every handler comes from here. A plain handler is a sequence of one arm, so it cannot disagree
//! with a superinstruction about what the arm means. The fuser puts off boxing, forwards slots,
//! numbers values so that a guard is made once, and moves `pc` and `sp` only where control leaves.

mod control;
mod evaluate;
mod handlers;
pub mod plan;
mod prune;
mod sequence;
mod slots;
mod stack;
mod values;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::ir::*;
use crate::pattern::Pattern;
pub(crate) use handlers::{count, fold, function, general, plain, probe, side_exit};
use plan::*;
pub use sequence::{Component, GENERAL, Known, NotViable, Sequence};

/// Choices that change the handlers and not what they mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Options {
    /// Whether payloads pass from one component to the next without being boxed.
    pub unbox: bool,
    /// Whether handlers pass a copy of the top of the stack in a register.
    pub cache_top: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { unbox: true, cache_top: false }
    }
}

/// The work on the path that runs a sequence to its end; for a loop, on a round after the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Analysis {
    /// Conditions that are tested and can fail an arm.
    pub guards: usize,
    /// Values whose payload is extracted.
    pub unboxings: usize,
    /// Payloads that are made into values.
    pub boxings: usize,
    /// Those of the boxings that may allocate.
    pub allocating_boxings: usize,
    /// Loads from the stack.
    pub stack_loads: usize,
    /// Stores to the stack.
    pub stack_stores: usize,
    /// Loads from slots.
    pub slot_loads: usize,
    /// Places where the handler is left because a guard failed, on any path.
    pub side_exits: usize,
    /// Machine operations on all paths: an estimate of the code's size.
    pub size: usize,
}

/// Fuses a sequence into the plan of one handler.
pub fn superinstruction(
    definitions: &Definitions,
    sequence: &Sequence,
    options: Options,
) -> Result<(Plan, Analysis), NotViable> {
    let mut fuser = Fuser::new(definitions, options);
    fuser.superinstruction(sequence)?;
    Ok(fuser.finish())
}

/// What the handler for `pattern` does. A pattern of one component gives the figures of a plain arm.
pub fn analyse(definitions: &Definitions, pattern: &Pattern, loops: bool) -> Result<Analysis, NotViable> {
    let sequence = Sequence::resolve(definitions, pattern, loops)?;
    Ok(superinstruction(definitions, &sequence, Options::default())?.1)
}

/// Control does not come out of what was evaluated.
struct Diverged;

type Flow<T> = Result<T, Diverged>;

/// What an expression evaluates to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Value {
    Unit,
    Ready(Atom),
    /// A value that has not been made yet. Two are the same object only if their `identity` is.
    Deferred {
        repr: ReprId,
        payload: Atom,
        identity: usize,
    },
}

/// A question that has been answered on the current path.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Fact {
    /// The result of an operation; loads are told apart by the epoch in which they were made.
    Result(Operation, Epoch),
    /// The result of a function without effects, given its arguments and `fp`.
    Call(FunctionId, [Value; 3], Atom, Epoch),
    /// The value of a condition.
    Truth(Atom),
    /// The value made for the deferred one of this identity.
    Boxed(usize),
    /// The payload of a value that is known to have this repr.
    Payload(ReprId, Atom),
}

/// A stretch of a path during which memory, apart from slots and the stack, does not change.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Epoch(usize);

impl Epoch {
    /// For what never changes.
    const ALWAYS: Epoch = Epoch(0);
}

/// The work done on a path. Loads count only if pruning keeps them.
#[derive(Clone, Default)]
struct Tally {
    counts: Analysis,
    stack_loads: Vec<Variable>,
    slot_loads: Vec<Variable>,
}

/// All that is known at one point of one path.
#[derive(Clone)]
struct State {
    /// Where the path's steps go.
    block: BlockId,
    /// The locals of the arm and of every function being inlined.
    locals: Vec<Option<Value>>,
    outputs: Vec<Option<Value>>,
    stack: stack::Stack,
    fp: Atom,
    slots: Vec<slots::KnownSlot>,
    epoch: Epoch,
    facts: FxHashMap<Fact, Value>,
    tally: Tally,
}

/// A pointer with a distance from it that has not been added yet.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Position {
    base: Atom,
    bytes: i64,
}

/// The site whose arm is being run.
struct Site {
    opcode: Opcode,
    pc: Position,
    operands: Vec<Known>,
    inputs: Vec<Value>,
    /// The address of the deepest input.
    bottom: Position,
    /// The length of the variadic inputs, if it is a constant.
    count: Option<i64>,
    /// The attempt that a failing guard breaks out of.
    attempt: BlockId,
    /// Whether the first `goto` to the instruction's label continues the sequence.
    follows_label: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Handler,
    /// Fills in a copy of the cache.
    Refill,
    /// Runs the guards of the arm of this number, and returns the number at its first effect.
    Probe(usize),
    /// Computes a count from operands.
    Count,
    /// Runs the arm of this number without a machine. Needing one ends the fold.
    Fold(usize),
}

struct Fuser<'d> {
    definitions: &'d Definitions,
    options: Options,
    purpose: Purpose,
    plan: Plan,
    state: State,
    site: Site,
    /// Where the locals of the innermost body start.
    frame: usize,
    /// The path that took the site's label, and where it leads.
    taken: Option<(State, Position)>,
    /// The number and type of the pattern variable that a loaded operand stands for.
    pattern_variables: FxHashMap<Atom, (usize, &'d Type)>,
    /// Whether any arm has assigned `sp`.
    moves_stack: bool,
    /// The tally of the last path to end other than by a miss.
    completed: Option<Tally>,
    /// The source of epochs and identities.
    serial: usize,
}

impl<'d> Fuser<'d> {
    fn new(definitions: &'d Definitions, options: Options) -> Self {
        let start = |parameter| Position { base: Atom::Parameter(parameter), bytes: 0 };
        let mut fuser = Self {
            definitions,
            options,
            purpose: Purpose::Handler,
            plan: Plan { blocks: vec![Vec::new()], variables: Vec::new() },
            state: State {
                block: Plan::ENTRY,
                locals: Vec::new(),
                outputs: Vec::new(),
                stack: stack::Stack::at(start(Parameter::Sp)),
                fp: Atom::Parameter(Parameter::Fp),
                slots: Vec::new(),
                epoch: Epoch(1),
                facts: FxHashMap::default(),
                tally: Tally::default(),
            },
            site: Site {
                opcode: Opcode(0),
                pc: start(Parameter::Pc),
                operands: Vec::new(),
                inputs: Vec::new(),
                bottom: start(Parameter::Sp),
                count: None,
                attempt: Plan::ENTRY,
                follows_label: false,
            },
            frame: 0,
            taken: None,
            pattern_variables: FxHashMap::default(),
            moves_stack: false,
            completed: None,
            serial: 1,
        };
        if options.cache_top {
            fuser.receive_top();
        }
        fuser
    }

    fn instruction(&self) -> &'d Instruction {
        &self.definitions[self.site.opcode]
    }

    fn finish(mut self) -> (Plan, Analysis) {
        let live = prune::prune(&mut self.plan, self.definitions);
        let tally = self.completed.unwrap_or_default();
        let kept = |loads: &[Variable]| loads.iter().filter(|load| live[load.0]).count();
        let mut analysis = Analysis {
            stack_loads: kept(&tally.stack_loads),
            slot_loads: kept(&tally.slot_loads),
            ..tally.counts
        };
        self.plan.walk(&mut |step| match step {
            Step::Declare(_)
            | Step::Cold
            | Step::Barrier
            | Step::Attempt(_)
            | Step::Let(_, Operation::Copy(_)) => {}
            Step::Let(_, Operation::Unary(Unary::Cast(_), ..)) => {}
            _ => {
                analysis.size += 1;
                analysis.side_exits += usize::from(matches!(step, Step::Jump(Target::SideExit(_), _)));
            }
        });
        (self.plan, analysis)
    }
}
