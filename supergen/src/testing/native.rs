//! Runs a handler's machine code on the oracle's inputs, and compares what it does.

use std::cell::{Cell, RefCell};
use std::hint::black_box;
use std::{mem, ptr};

use rustc_hash::{FxHashMap, FxHashSet};
use supergen_codegen::ir::{ExprKind, ExternId};

use super::case::Case;
use super::memory::Expectation;
use super::oracle::{Ending, Event, Run};
use super::{Subject, World};
use crate::runtime::Handler;
use crate::{Pc, Registers};

/// What the stand-ins for externs work from.
#[derive(Default)]
struct Script {
    results: FxHashMap<(ExternId, Vec<u64>), Option<u64>>,
    events: Vec<Event>,
    /// The externs whose calls are events: those with effects, but for the ones that boxing may skip.
    ordered: FxHashSet<ExternId>,
    names: Vec<String>,
    seen: usize,
    registers: *mut Registers,
    landing: Pc,
    failure: Option<String>,
}

thread_local! {
    static SCRIPT: RefCell<Script> = RefCell::default();
    static MISSED: Cell<bool> = const { Cell::new(false) };
    /// Where the native stack stood when `stop` ran, and whether the cached top of the stack was right.
    static ARRIVAL: Cell<Option<(usize, bool)>> = const { Cell::new(None) };
}

/// Called by a miss handler.
#[inline(never)]
pub fn miss() {
    MISSED.set(true);
}

/// Called by `stop`.
#[inline(never)]
pub fn arrive(top_is_right: bool) {
    let marker = 0u8;
    ARRIVAL.set(Some((ptr::from_ref(black_box(&marker)).addr(), top_is_right)));
}

/// Takes the place of every extern. `None` means that it raised or transferred.
pub fn stand_in(function: usize, arguments: &[u64]) -> Option<u64> {
    SCRIPT.with_borrow_mut(|script| {
        let (function, name) = (ExternId(function), &script.names[function]);
        // SAFETY: the engine in the arena outlives every run.
        let registers = unsafe { &mut *script.registers };
        let result = script.results.get(&(function, arguments.to_vec())).copied();
        let mut failure = result.is_none().then(|| format!("calls `{name}` with {arguments:x?}"));
        if script.ordered.contains(&function) {
            let wrong = match script.events.get(script.seen) {
                Some(event) if event.function == function && event.arguments == arguments => {
                    let unsaved = event.registers.is_some_and(|expected| expected != words(registers));
                    difference(&event.memory).or(unsaved.then(|| "has saved the wrong registers".into()))
                }
                _ => Some("is out of turn".into()),
            };
            failure = failure.or(wrong.map(|wrong| format!("{wrong} when it calls `{name}`")));
            script.seen += 1;
        }
        script.failure = script.failure.take().or(failure);
        result.flatten().or_else(|| {
            registers.pc = script.landing;
            None
        })
    })
}

fn words(registers: &Registers) -> [u64; 3] {
    [registers.pc.as_ptr(), registers.sp, registers.fp].map(|pointer| pointer.addr() as u64)
}

fn difference(memory: &[Expectation]) -> Option<String> {
    memory.iter().find_map(|&(address, mask, expected)| {
        // SAFETY: the oracle touches only aligned words of the arena, whose provenance is exposed.
        let found = unsafe { *ptr::with_exposed_provenance::<u64>(address as usize) } & mask;
        (found != expected & mask)
            .then(|| format!("leaves {found:#x} at {address:#x}, not {:#x}", expected & mask))
    })
}

pub(super) struct Machine<'a> {
    world: &'a World<'a>,
    subject: &'a Subject,
    tail_calls: bool,
}

impl<'a> Machine<'a> {
    pub fn new(world: &'a World, subject: &'a Subject, tail_calls: bool) -> Self {
        let (definitions, arena) = (world.definitions, world.arena);
        let mut boxing = Vec::new();
        for repr in &definitions.reprs {
            definitions.walk_through_calls(&definitions[repr.make].body.expr, &mut |expr| {
                if let ExprKind::Extern(function, _) = expr.kind {
                    boxing.push(function);
                }
            });
        }
        let externs = (0..definitions.externs.len()).map(ExternId);
        SCRIPT.set(Script {
            ordered: externs
                .filter(|id| !definitions[*id].effects.is_pure() && !boxing.contains(id))
                .collect(),
            names: definitions.externs.iter().map(|function| function.name.clone()).collect(),
            registers: arena.pointer(arena.engine.start).cast(),
            landing: Pc::from_ptr(arena.pointer(arena.landing(0))),
            ..Script::default()
        });
        Self { world, subject, tail_calls }
    }

    /// Runs `handler` as the one at `pc`, and gives the registers after it, and what `stop` saw.
    #[inline(never)]
    fn launch(&self, handler: Handler, pc: u64) -> ([u64; 3], Option<(usize, bool)>) {
        let arena = self.world.arena;
        let registers = arena.pointer(arena.engine.start).cast::<Registers>();
        let [pc, sp, fp] = [pc, arena.sp(), arena.fp].map(|address| arena.pointer(address));
        // SAFETY: the oracle has found that these inputs keep the handler within the arena, where every
        // site that it can reach stops it. A handler that goes astray even so has failed the test.
        unsafe {
            registers.write(Registers { pc: Pc::from_ptr(pc), sp, fp });
            (self.subject.launch)(handler, arena.pointer(arena.vm));
            (words(&*registers), ARRIVAL.take())
        }
    }

    /// Gives whether a guard failed, or what the handler did wrong.
    pub fn compare(&self, case: &Case, run: &mut Run) -> Result<bool, String> {
        let (arena, stop) = (self.world.arena, self.subject.stop);
        let stops = case.sites(self.world).map(|site| (site, stop.0.expose_provenance() as u64));
        for (address, bits) in run.initial.iter().copied().chain(stops) {
            // SAFETY: `word` has checked the address.
            unsafe { arena.word(address).write(bits) };
        }
        SCRIPT.with_borrow_mut(|script| {
            run.events.retain(|event| script.ordered.contains(&event.function));
            (script.results, script.events, script.seen) =
                (mem::take(&mut run.results), mem::take(&mut run.events), 0);
        });
        let [(_, baseline), (registers, arrival)] =
            [stop, case.handler].map(|handler| self.launch(handler, case.steps[0].pc));
        let (failure, events) = SCRIPT.with_borrow_mut(|script| (script.failure.take(), script.seen));
        let missed = MISSED.take();
        failure.map_or(Ok(()), Err)?;
        match arrival.zip(baseline) {
            Some(((_, false), _)) => return Err("passes on a stale top of the stack".into()),
            // Any growth at all would overflow the native stack in a long enough run.
            Some(((depth, _), (flat, _))) if self.tail_calls && depth != flat => {
                return Err(format!(
                    "does not end in a tail call: it leaves {} bytes on the native stack",
                    flat - depth
                ));
            }
            _ => {}
        }
        let judge = |ending: &Ending| match ending {
            _ if (ending.registers, ending.missed) != (registers, missed) => Some(format!(
                "stops with [pc, sp, fp] = {registers:x?} and missed = {missed}, not {:x?} and {}",
                ending.registers, ending.missed
            )),
            _ if ending.events != events => {
                Some(format!("makes {events} calls with effects, not {}", ending.events))
            }
            _ => difference(&ending.memory),
        };
        // It is right if it matches any ending; otherwise the last is the one that it should have had.
        match run
            .endings
            .iter()
            .map(judge)
            .collect::<Option<Vec<_>>>()
            .and_then(|mut verdicts| verdicts.pop())
        {
            Some(wrong) => Err(wrong),
            None => Ok(missed),
        }
    }
}
