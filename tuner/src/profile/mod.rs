//! The stored profile: counted runs of one or more programs, with their hardware counters.

mod encoding;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use supergen::profile::{FORMAT, Routine, Step};

use crate::files;
use crate::measure::{Counters, Event};

/// A routine below this share of its program's instructions is not stored.
const LEAST_STORED_SHARE: f64 = 1e-5;

/// How many opcode pairs a stored profile lists for its readers.
const LISTED_PAIRS: usize = 100;

/// Counted runs, in a canonical order.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Profile {
    /// The runs. Those with the same name are one program, and share its weight.
    pub programs: Vec<Program>,
}

/// One counted run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Program {
    /// The arguments that the VM was given, quoted as for a shell.
    pub name: String,
    /// Where it ran, if not in the workspace's root.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub directory: Option<PathBuf>,
    /// How much the program counts, relative to the others.
    pub weight: f64,
    /// Whether a time limit stopped it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    /// The VM instructions that it executed.
    pub instructions: u64,
    /// The counters of another run, with neither counting nor superinstructions.
    pub counters: Counters,
    /// All but its coldest routines.
    #[serde(with = "encoding")]
    pub routines: Vec<Routine>,
}

/// Two instructions that run in a row.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Pair {
    /// The earlier instruction.
    pub first: String,
    /// The later instruction.
    pub second: String,
    /// How often, in all the programs together.
    pub count: u64,
    /// How often per instruction executed, with the programs weighted.
    pub share: f64,
}

/// Why a profile could not be read.
#[derive(Debug, thiserror::Error)]
pub enum ProfileError {
    /// The file is missing or unreadable.
    #[error("cannot read the profile {path}: {1}", path = .0.display())]
    Unreadable(PathBuf, io::Error),
    /// The file is not a profile.
    #[error("the profile {path} is damaged: {1}", path = .0.display())]
    Damaged(PathBuf, serde_json::Error),
    /// Another version of supergen wrote the file.
    #[error("the profile {path} has format {1}, and this supergen reads format {FORMAT}", path = .0.display())]
    Format(PathBuf, u32),
}

impl Profile {
    /// Gathers runs. Neither their order nor repeats matter, so neither does the order of merging.
    pub fn merged(programs: impl IntoIterator<Item = Program>) -> Self {
        let mut programs: Vec<_> = programs.into_iter().collect();
        programs.sort_by(|a, b| {
            let content = |program| serde_json::to_string(program).ok();
            a.name.cmp(&b.name).then_with(|| content(a).cmp(&content(b)))
        });
        programs.dedup();
        Self { programs }
    }

    /// Reads a stored profile.
    pub fn read(path: &Path) -> Result<Self, ProfileError> {
        let profile: Self = read_versioned(path)?;
        match profile.programs.iter().find(|program| !(0.0..=1e9).contains(&program.weight)) {
            Some(program) => {
                let problem = format!("the weight of `{}` is not between 0 and 1e9", program.name);
                Err(ProfileError::Damaged(path.into(), serde::de::Error::custom(problem)))
            }
            None => Ok(Self::merged(profile.programs)),
        }
    }

    /// Stores the profile, whole or not at all.
    pub fn write(&self, path: &Path) -> Result<(), files::WriteError> {
        #[derive(Serialize)]
        struct Stored<'a> {
            format: u32,
            pairs: Vec<String>,
            programs: &'a [Program],
        }

        let line = |pair: Pair| format!("{} {} {}", pair.count, pair.first, pair.second);
        let pairs = self.pairs().into_iter().take(LISTED_PAIRS).map(line).collect();
        files::write_json(path, &Stored { format: FORMAT, pairs, programs: &self.programs })
    }

    /// Each run's part of the whole. They add up to 1.
    pub fn weights(&self) -> Vec<f64> {
        let programs = self.programs.chunk_by(|a, b| a.name == b.name);
        let weights: Vec<_> =
            programs.flat_map(|runs| runs.iter().map(|run| run.weight / runs.len() as f64)).collect();
        let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        weights.into_iter().map(|weight| weight / total).collect()
    }

    /// Each pair of steps that ran in a row, with how often, and with its share of the whole profile.
    pub(crate) fn successions(&self) -> impl Iterator<Item = (&Step, &Step, u64, f64)> {
        self.programs.iter().zip(self.weights()).flat_map(|(program, weight)| {
            program.routines.iter().flat_map(adjacent_steps).map(move |(first, second, count)| {
                (first, second, count, weight * count as f64 / program.instructions.max(1) as f64)
            })
        })
    }

    /// Every pair of opcodes that ran in a row within a routine, hottest first.
    pub fn pairs(&self) -> Vec<Pair> {
        let mut totals = BTreeMap::<(&str, &str), (u64, f64)>::new();
        for (first, second, count, share) in self.successions() {
            let total = totals.entry((&first.instruction, &second.instruction)).or_default();
            total.0 = total.0.saturating_add(count);
            total.1 += share;
        }
        let pair = |((first, second), (count, share)): ((&str, &str), _)| Pair {
            first: first.to_owned(),
            second: second.to_owned(),
            count,
            share,
        };
        let mut pairs: Vec<_> = totals.into_iter().map(pair).collect();
        pairs.sort_by(|a, b| b.share.total_cmp(&a.share));
        pairs
    }
}

impl Program {
    /// Keeps what matters of the routines that a run counted.
    pub fn new(name: String, mut routines: Vec<Routine>) -> Self {
        let executed = |routine: &Routine| {
            routine.blocks.iter().map(|block| block.count * block.steps.len() as u64).sum::<u64>()
        };
        let instructions: u64 = routines.iter().map(executed).sum();
        // A flat profile has no cold routines to speak of, so the cut also follows the mean.
        let least = instructions as f64 * LEAST_STORED_SHARE.min(0.01 / routines.len() as f64);
        routines.retain(|routine| executed(routine) as f64 >= least);
        Self { name, weight: 1.0, instructions, routines, ..Self::default() }
    }

    /// Reads what a VM wrote to the file that `SUPERGEN_PROFILE` named.
    pub fn read_run(name: String, path: &Path) -> Result<Self, ProfileError> {
        Ok(Self::new(name, read_versioned::<supergen::profile::Profile>(path)?.routines))
    }

    /// Machine instructions per VM instruction, where they were counted.
    pub fn machine_instructions_each(&self) -> Option<f64> {
        self.per_instruction(Event::Instructions)
    }

    /// Branch misses per dispatch, where they were counted.
    pub fn misses_per_dispatch(&self) -> Option<f64> {
        self.per_instruction(Event::BranchMisses)
    }

    fn per_instruction(&self, event: Event) -> Option<f64> {
        let count = self.counters.values.get(&event).filter(|_| self.instructions > 0)?;
        Some(*count as f64 / self.instructions as f64)
    }
}

/// A step's instruction and arm, as a pattern spells them.
pub fn label(step: &Step) -> String {
    step.arm.as_ref().map_or_else(|| step.instruction.clone(), |arm| format!("{}.{arm}", step.instruction))
}

/// Each pair of steps that ran in a row, with how often.
fn adjacent_steps(routine: &Routine) -> impl Iterator<Item = (&Step, &Step, u64)> {
    routine.blocks.iter().flat_map(move |block| {
        let within = block.steps.windows(2).map(|pair| (&pair[0], &pair[1], block.count));
        let across = [block.taken, block.fallthrough].into_iter().flatten().filter_map(move |edge| {
            Some((block.steps.last()?, routine.blocks.get(edge.block as usize)?.steps.first()?, edge.count))
        });
        within.chain(across)
    })
}

fn read_versioned<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T, ProfileError> {
    #[derive(Deserialize)]
    struct Header {
        format: u32,
    }

    let text = files::read_text(path).map_err(|cause| ProfileError::Unreadable(path.into(), cause))?;
    let damaged = |cause| ProfileError::Damaged(path.into(), cause);
    match serde_json::from_str::<Header>(&text).map_err(damaged)?.format {
        FORMAT => serde_json::from_str(&text).map_err(damaged),
        found => Err(ProfileError::Format(path.into(), found)),
    }
}
