//! `gen-supers`: selects a set from a profile, by prediction or by building and timing a few sizes.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, ensure};
use serde::Serialize;
use supergen_codegen::set::{Set, Superinstruction};

use super::profile::announce_runs;
use super::{Session, TimeLimit};
use crate::cargo::{self, Variant};
use crate::console::{self, counted, percent, shown, table};
use crate::files;
use crate::guest::Name;
use crate::measure::{Runner, geometric_mean, median};
use crate::profile::Profile;
use crate::select::{Model, Options, Prediction, Selection};
use crate::workload::Workload;

/// `--measure` tries the set at full size and at these fractions of it.
const SHRINKINGS: [usize; 2] = [2, 4];

const MEASURED_RUNS: usize = 3;
const SHOWN_ENTRIES: usize = 8;

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// The profile's and the set's name
    #[arg(long, default_value_t)]
    name: Name,
    /// Select from these profiles, merged, instead of the named one
    #[arg(long, value_name = "FILE", num_args = 1..)]
    from: Vec<PathBuf>,
    /// Write the set here
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Build a few sizes, time the profile's programs on each, and keep the fastest
    #[arg(long)]
    measure: bool,
    #[command(flatten)]
    limit: TimeLimit,
    #[command(flatten)]
    selection: Options,
}

#[derive(Serialize)]
pub(super) struct Outcome {
    set: String,
    superinstructions: usize,
    prediction: Prediction,
    selection_seconds: f64,
    busiest: Vec<Superinstruction>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    trials: Vec<Trial>,
}

#[derive(Serialize)]
struct Trial {
    superinstructions: usize,
    seconds: f64,
}

impl Arguments {
    pub fn run(self, session: &Session) -> Result<()> {
        ensure!(!self.name.is_none(), "`none` is the empty set; choose another --name");
        let profile = if self.from.is_empty() {
            session.read_profile(&self.name)?
        } else {
            let profiles = self.from.iter().map(|path| Profile::read(path)).collect::<Result<Vec<_>, _>>()?;
            Profile::merged(profiles.into_iter().flat_map(|profile| profile.programs))
        };
        let path = self.out.unwrap_or_else(|| session.guest.set_path(&self.name));
        let previous = previous_set(session, &path, &self.name)?;
        let runner = self.measure.then(|| self.limit.runner());
        session.print(&generate(session, &profile, &self.selection, &previous, &path, runner.as_ref())?)
    }
}

/// The set at `path`, whose pins and bans must survive. A damaged one is an error, since it may hold some.
pub(super) fn previous_set(session: &Session, path: &Path, name: &Name) -> Result<Set> {
    let has_content = path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
    if has_content { session.read_set_at(path, name) } else { Ok(Set::default()) }
}

/// Selects a set and writes it to `path`. With a `runner`, the size is chosen by measurement.
pub(super) fn generate(
    session: &Session,
    profile: &Profile,
    options: &Options,
    previous: &Set,
    path: &Path,
    runner: Option<&Runner>,
) -> Result<Outcome> {
    let definitions = session.definitions()?;
    console::announce(
        "Selecting",
        format_args!("superinstructions for {}", counted(profile.programs.len(), "program")),
    );
    let started = Instant::now();
    let model = Model::new(profile, &definitions.catalog);
    let select = |options: &Options| {
        model.select(options, previous, &|pattern, loops| definitions.fuses(pattern, loops))
    };
    let mut selection = select(options);
    let selection_seconds = started.elapsed().as_secs_f64();
    selection.warnings.iter().for_each(console::warn);

    let mut trials = Vec::new();
    if let Some(runner) = runner {
        let full = selection.set.superinstructions.len();
        let smaller =
            SHRINKINGS.map(|divisor| select(&Options { count: full.div_ceil(divisor), ..options.clone() }));
        let mut sizes: Vec<_> = [selection].into_iter().chain(smaller).collect();
        sizes.dedup_by(|a, b| a.set == b.set);
        trials = time(session, profile, &sizes, runner)?;
        let fastest = (0..sizes.len()).min_by(|&a, &b| trials[a].seconds.total_cmp(&trials[b].seconds));
        selection = sizes.swap_remove(fastest.unwrap_or(0));
    }
    let Selection { set, prediction, .. } = selection;
    files::write_json(path, &set)?;
    Ok(Outcome {
        set: shown(path),
        superinstructions: set.superinstructions.len(),
        prediction,
        selection_seconds,
        busiest: set.superinstructions.into_iter().take(SHOWN_ENTRIES).collect(),
        trials,
    })
}

/// Builds each selection, and times the profile's programs on them in turn.
fn time(session: &Session, profile: &Profile, sizes: &[Selection], runner: &Runner) -> Result<Vec<Trial>> {
    ensure!(
        !profile.programs.iter().any(|program| program.partial),
        "--measure needs programs that run to their end"
    );
    let mut workloads: Vec<_> =
        profile.programs.iter().map(|run| Workload::from_program(run, &session.guest)).collect();
    workloads.dedup_by(|a, b| a.name == b.name);
    announce_runs(&workloads, &format!("{} times", sizes.len() * MEASURED_RUNS));
    let mut executables = Vec::new();
    for (index, selection) in sizes.iter().enumerate() {
        let name = Name::resembling(&format!("trial-{index}"));
        let variant = Variant::with_set(&session.guest, &name, &selection.set)?;
        executables.push(cargo::build_variant(&session.guest, &name, &variant)?);
    }
    let mut medians = vec![Vec::new(); sizes.len()];
    let bar = console::progress(workloads.len());
    for workload in bar.wrap_iter(workloads.iter()) {
        let invocations: Vec<_> = executables.iter().map(|vm| workload.on(vm)).collect();
        for (medians, runs) in medians.iter_mut().zip(runner.interleave(&invocations, MEASURED_RUNS)?) {
            medians.extend(median(runs));
        }
    }
    let trial = |(selection, medians): (&Selection, Vec<f64>)| Trial {
        superinstructions: selection.set.superinstructions.len(),
        seconds: geometric_mean(medians).unwrap_or_default(),
    };
    Ok(sizes.iter().zip(medians).map(trial).collect())
}

impl Outcome {
    /// The set in a sentence.
    pub fn summary(&self) -> String {
        format!(
            "{} ({} KiB, estimated) should save {} of dispatches",
            counted(self.superinstructions, "superinstruction"),
            self.prediction.bytes.div_ceil(1024),
            percent(self.prediction.dispatches_saved),
        )
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for entry in &self.busiest {
            writeln!(f, "{}\n    {}", entry.name, entry.reason)?;
        }
        if !self.trials.is_empty() {
            let row =
                |trial: &Trial| vec![trial.superinstructions.to_string(), format!("{:.3}", trial.seconds)];
            writeln!(f, "\n{}", table(&["superinstructions", "seconds"], 0, self.trials.iter().map(row)))?;
        }
        write!(f, "\nWrote {}: {}.", self.set, self.summary())
    }
}
