//! Chooses a set of superinstructions for a profile. The same inputs always give the same set.

mod candidates;
pub mod catalog;
mod cost;
mod marginal;
mod pairs;
mod paths;
mod prediction;
mod sequence;
mod tiling;

use std::collections::BTreeSet;

use supergen_codegen::pattern::{Component, Operand, Pattern};
use supergen_codegen::set::{Set, Superinstruction};

pub use self::prediction::{Line, LineUsage, Model, Prediction, Prospect, Usage, ranked};
pub use self::sequence::Detail;
use self::sequence::Sequence;
use crate::console::{counted, percent};

/// The limits and the method of a selection.
#[derive(Clone, Debug, clap::Args)]
#[group(id = "selection")]
#[command(next_help_heading = "Selection")]
pub struct Options {
    /// How to choose
    #[arg(long, value_enum, default_value_t = Self::default().strategy)]
    pub strategy: Strategy,
    /// At most this many superinstructions
    #[arg(long, value_name = "N", default_value_t = Self::default().count)]
    pub count: usize,
    /// At most this many instructions in each
    #[arg(long, value_name = "N", default_value_t = Self::default().max_length)]
    #[arg(value_parser = clap::value_parser!(u16).range(2..=250))]
    pub max_length: u16,
    /// At most this much machine code, as estimated
    #[arg(long, value_name = "KIB", default_value_t = Self::default().budget)]
    pub budget: u32,
    /// The most that an entry may take for granted about operands
    #[arg(long, value_enum, default_value_t = Self::default().operands)]
    pub operands: Detail,
    /// Which programs the set is for [default: profiled for up to three programs, else unseen]
    #[arg(long, value_enum)]
    pub aim: Option<Aim>,
}

/// A method of selection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Strategy {
    /// The most frequent pairs.
    Pairs,
    /// Every pair of float operations.
    FloatPairs,
    /// Sequences of any length, by what each adds to the others.
    Marginal,
}

/// Which programs a set should make fast.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Aim {
    /// Those in the profile.
    Profiled,
    /// Others like them: favours what several programs share.
    Unseen,
}

/// A set, and what came up in choosing it.
#[derive(Debug)]
pub struct Selection {
    /// The new set.
    pub set: Set,
    /// What it should do for the profile.
    pub prediction: Prediction,
    /// What was left out because the definitions have changed.
    pub warnings: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            strategy: Strategy::Marginal,
            count: 1000,
            max_length: 100,
            budget: 256,
            operands: Detail::Exact,
            aim: None,
        }
    }
}

impl Options {
    fn budget_bytes(&self) -> u64 {
        u64::from(self.budget) * 1024
    }
}

impl Model<'_> {
    /// Selects a set that keeps the pins and bans of `previous`. `fuses` is the generator's verdict on a
    /// pattern, which loops or not.
    pub fn select(
        &self,
        options: &Options,
        previous: &Set,
        fuses: &dyn Fn(&Pattern, bool) -> bool,
    ) -> Selection {
        let gone =
            |arm| format!("the profile counts `{arm}`, which the definitions no longer have; profile again");
        let mut warnings: Vec<_> = self.paths.unknown_arms.iter().map(gone).collect();
        let mut set = Set { banned: previous.banned.clone(), ..Set::default() };
        let mut pinned = Vec::new();
        for entry in previous.superinstructions.iter().filter(|entry| entry.pinned) {
            match Sequence::resolve(&entry.sequence, entry.loops, self.catalog) {
                Ok(sequence) => {
                    pinned.push(sequence);
                    set.superinstructions.push(entry.clone());
                }
                Err(component) => warnings.push(format!(
                    "dropped the pinned `{}`: the definitions have no `{component}`",
                    entry.name
                )),
            }
        }

        let mut allowed = |sequence: &Sequence| {
            let pattern = sequence.to_pattern(self.catalog);
            !pinned.contains(sequence)
                && ban_on(&pattern, previous).is_none()
                && fuses(&pattern, sequence.loops)
        };
        let chosen = match options.strategy {
            Strategy::Pairs => {
                self.take(pairs::by_frequency(&self.paths, self.catalog), options, &pinned, allowed)
            }
            Strategy::FloatPairs => self.take(pairs::of_floats(self.catalog), options, &pinned, allowed),
            Strategy::Marginal => {
                let programs = self.paths.sites.chunk_by(|a, b| a.program == b.program).count();
                let aim = options.aim.unwrap_or(if programs > 3 { Aim::Unseen } else { Aim::Profiled });
                marginal::select(&self.paths, self.catalog, self.costs, options, aim, &pinned, &mut allowed)
            }
        };
        set.superinstructions.extend(chosen.iter().map(|sequence| Superinstruction {
            name: String::new(),
            sequence: sequence.to_pattern(self.catalog),
            loops: sequence.loops,
            reason: String::new(),
            pinned: false,
        }));
        self.rank_and_describe(&mut set);
        Selection { prediction: self.predict(&set), set, warnings }
    }

    /// The first of `ranked` that fit beside `pinned`.
    fn take(
        &self,
        ranked: Vec<Sequence>,
        options: &Options,
        pinned: &[Sequence],
        allowed: impl FnMut(&Sequence) -> bool,
    ) -> Vec<Sequence> {
        let size = |sequence: &Sequence| cost::bytes(sequence, self.catalog);
        let mut bytes: u64 = pinned.iter().map(size).sum();
        let fits = |sequence: &Sequence| {
            bytes += size(sequence);
            bytes <= options.budget_bytes()
        };
        ranked
            .into_iter()
            .filter(allowed)
            .take(options.count.saturating_sub(pinned.len()))
            .take_while(fits)
            .collect()
    }

    /// Puts the busiest entries first, and gives each new one a name and a reason.
    fn rank_and_describe(&self, set: &mut Set) {
        let usages = self.predict(set).entries;
        let mut entries: Vec<_> = set.superinstructions.drain(..).zip(usages).collect();
        entries.sort_by(|(_, a), (_, b)| b.dispatches_saved.total_cmp(&a.dispatches_saved));
        let mut names: BTreeSet<_> = entries.iter().map(|(entry, _)| entry.name.clone()).collect();
        for (mut entry, usage) in entries {
            if entry.name.is_empty() {
                let stem = name_stem(&entry);
                entry.name.clone_from(&stem);
                for serial in 2.. {
                    if names.insert(entry.name.clone()) {
                        break;
                    }
                    entry.name = format!("{stem}_{serial}");
                }
            }
            if entry.reason.is_empty() {
                entry.reason = reason(&usage);
            }
            set.superinstructions.push(entry);
        }
    }
}

/// The banned sequence that `pattern` contains, if any. A ban that names no arm covers every arm.
pub fn ban_on<'a>(pattern: &Pattern, set: &'a Set) -> Option<&'a Pattern> {
    set.banned.iter().find(|banned| contains(pattern, banned))
}

/// Whether `part` occurs in `whole`, taking an arm or operand that `part` does not fix as matching any.
pub fn contains(whole: &Pattern, part: &Pattern) -> bool {
    let covers = |(general, specific): (&Component, &Component)| {
        let agrees = |(index, operand): (usize, &Operand)| {
            !matches!(operand, Operand::Fixed(_)) || operand == specific.operand(index)
        };
        general.instruction == specific.instruction
            && (general.arm.is_none() || general.arm == specific.arm)
            && general.operands.iter().enumerate().all(agrees)
    };
    whole
        .components
        .windows(part.components.len())
        .any(|window| part.components.iter().zip(window).all(covers))
}

fn name_stem(entry: &Superinstruction) -> String {
    let prefix = if entry.loops { "loop_" } else { "" };
    match &entry.sequence.components[..] {
        [first, second, middle @ .., last] if middle.len() > 1 => {
            format!(
                "{prefix}{}_{}_{}more_{}",
                first.instruction,
                second.instruction,
                middle.len(),
                last.instruction
            )
        }
        _ => format!("{prefix}{}", entry.sequence.joined_names()),
    }
}

fn reason(usage: &Usage) -> String {
    match ranked(&usage.lines).first() {
        Some((line, _)) => format!(
            "saves {} of dispatches at {} in {}, most at {line}",
            percent(usage.dispatches_saved),
            counted(usage.sites, "site"),
            counted(usage.programs.len(), "program"),
        ),
        None => "saves nothing on the profile's likely paths".to_owned(),
    }
}
