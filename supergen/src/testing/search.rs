//! Finds inputs for a case. It changes one input at a time, among those that stopped the last run, and
//! keeps a change that gets no less far. Every valid run on the way is compared.

use supergen_codegen::ir::Type;

use super::case::Case;
use super::native::Machine;
use super::oracle::{Choices, Oracle, Run};
use super::samples::{pick, scramble};
use super::{Report, World};

/// The search starts afresh after this many changes without getting further, and gives up after a few such starts.
const PATIENCE: usize = 400;
const STARTS: u64 = 6;
/// Once a case runs to its end, each of its inputs is changed this many times.
const VARIATIONS: usize = 12;
/// The fewest variations of a whole case, so that a short one meets pairs of edge values.
const MIN_VARIATIONS: usize = 100;

pub(super) fn explore(world: &World, machine: &Machine, case: &Case, seed: u64, report: &mut Report) {
    report.handlers += 1;
    let mut search =
        Search { world, machine, case, report, random: scramble((seed, &case.name)), furthest: 0 };
    let outcome = search.solve().and_then(|choices| search.vary(choices));
    let finished = search.furthest >= case.steps.len();
    match outcome {
        Err(failure) => report.failures.push((case.name.clone(), failure)),
        Ok(()) if !finished => report.unfinished.push(case.name.clone()),
        Ok(()) => {}
    }
}

struct Search<'a> {
    world: &'a World<'a>,
    machine: &'a Machine<'a>,
    case: &'a Case,
    report: &'a mut Report,
    random: u64,
    /// The most steps that a compared run has completed.
    furthest: usize,
}

/// What the search remembers of a run.
struct Trial {
    choices: Choices,
    valid: bool,
    progress: (usize, usize),
    culprits: u64,
    hints: Vec<u64>,
    inputs: Vec<(super::oracle::Source, Type)>,
}

impl Search<'_> {
    fn random(&mut self) -> u64 {
        self.random = self.random.wrapping_add(1);
        scramble(self.random)
    }

    fn attempt(&mut self, choices: Choices) -> Result<Trial, String> {
        let mut run = Oracle::run(self.world, self.case, &choices);
        if run.valid {
            self.report.misses += usize::from(self.machine.compare(self.case, &mut run)?);
            self.report.runs += 1;
            self.furthest = self.furthest.max(run.progress.0);
        }
        let Run { valid, progress, culprits, hints, inputs, .. } = run;
        let inputs = inputs.into_iter().map(|(source, ty)| (source, ty.clone())).collect();
        Ok(Trial { choices, valid, progress, culprits, hints, inputs })
    }

    /// Gives input `index` an edge value, or one close to something that was compared.
    fn change(&mut self, trial: &Trial, index: usize) -> Choices {
        let ((source, ty), random) = (&trial.inputs[index], self.random());
        let is_value = *ty == self.world.definitions.machine.value;
        let hinted = matches!(ty, Type::Int(_) | Type::Opaque(..)) && !trial.hints.is_empty();
        // The latest comparisons are the likeliest to have stopped the run.
        let hint = |count: usize| pick(&trial.hints[trial.hints.len().saturating_sub(count)..], random >> 8);
        let bits = match random % 8 {
            0 if hinted && is_value => hint(4) | self.world.arena.object(random >> 16 & 3),
            1..4 if hinted && !is_value => hint(2),
            4 if hinted => hint(6).wrapping_add(pick(&[0, 1, u64::MAX], random >> 16)),
            roll => self.world.samples.draw(self.world, ty, roll % 2 == 1, self.random()),
        };
        let mut choices = trial.choices.clone();
        choices.chosen.insert(*source, bits);
        choices
    }

    /// The inputs that got furthest. A loop is taken into its third round, which runs on what the second carried.
    fn solve(&mut self) -> Result<Trial, String> {
        let goal = self.case.steps.len() * if self.case.loops { 2 } else { 1 } + usize::from(self.case.loops);
        let mut best: Option<Trial> = None;
        for _ in 0..STARTS {
            let choices = Choices { seed: self.random(), ..Choices::default() };
            let (mut trial, mut patience) = (self.attempt(choices)?, PATIENCE);
            while trial.progress.0 < goal && patience > 0 && !trial.inputs.is_empty() {
                let suspects =
                    (0..trial.inputs.len()).filter(|index| trial.culprits >> (index % 64) & 1 != 0);
                let index = match suspects.collect::<Vec<_>>() {
                    suspects if suspects.is_empty() => self.random() as usize % trial.inputs.len(),
                    suspects => pick(&suspects, self.random()),
                };
                let choices = self.change(&trial, index);
                let changed = self.attempt(choices)?;
                patience = if changed.progress > trial.progress { PATIENCE } else { patience - 1 };
                if changed.progress >= trial.progress {
                    trial = changed;
                }
            }
            let solved = trial.progress.0 >= goal;
            best = best
                .filter(|best| (best.valid, best.progress) >= (trial.valid, trial.progress))
                .or(Some(trial));
            if solved {
                break;
            }
        }
        Ok(best.expect("there is at least one start"))
    }

    /// Walks among the inputs that get as far, so that changes add up and meet each other's edges.
    fn vary(&mut self, mut trial: Trial) -> Result<(), String> {
        for turn in 0..(VARIATIONS * trial.inputs.len()).max(MIN_VARIATIONS) {
            let Some(index) = turn.checked_rem(trial.inputs.len()) else { break };
            let choices = self.change(&trial, index);
            let changed = self.attempt(choices)?;
            if changed.valid && changed.progress.0 >= trial.progress.0 {
                trial = changed;
            }
        }
        Ok(())
    }
}
