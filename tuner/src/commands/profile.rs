//! `profile`: counts what programs execute, and reads the hardware counters of a second, uncounted run.

use std::ffi::OsString;
use std::fmt;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use super::{Session, TimeLimit, with_remedy};
use crate::console::{self, counted, grouped, percent, shown, table};
use crate::guest::{Guest, Name};
use crate::measure::{Counters, Event, Run, Runner};
use crate::profile::{Pair, Profile, Program};
use crate::workload::Workload;
use crate::{cargo, files};

/// The status with which a VM exits when `SUPERGEN_PROFILE_SECONDS` is up.
const OUT_OF_TIME: i32 = 124;

/// How long a VM that is out of time gets to write its profile.
const GRACE: Duration = Duration::from_secs(10);

const SHOWN_PAIRS: usize = 15;

#[derive(Debug, clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    subject: Subject,
    /// Add to the profile's programs, instead of replacing them
    #[arg(long)]
    append: bool,
    /// How much these programs count beside others
    #[arg(long, default_value_t = 1.0)]
    weight: f64,
}

/// What to profile, and how.
#[derive(Debug, clap::Args)]
pub(super) struct Subject {
    /// The profile's and the set's name [default: the program's, or `default` with no ARGS]
    #[arg(long)]
    name: Option<Name>,
    #[command(flatten)]
    pub limit: TimeLimit,
    /// Take instructions and mispredictions from Cachegrind, not from the processor
    #[arg(long)]
    pub simulate: bool,
    /// What you would pass to the VM [default: each training workload in turn]
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
}

#[derive(Serialize)]
struct Outcome {
    profile: String,
    programs: Vec<Summary>,
    pairs: Vec<Pair>,
    #[serde(skip)]
    next: String,
}

#[derive(Serialize)]
struct Summary {
    name: String,
    partial: bool,
    instructions: u64,
    machine_instructions_each: Option<f64>,
    misses_per_dispatch: Option<f64>,
    counters: Counters,
}

impl Arguments {
    pub fn run(self, session: &Session) -> Result<()> {
        ensure!(self.weight > 0.0 && self.weight <= 1e9, "--weight must be above 0 and at most 1e9");
        let (name, workloads) = self.subject.resolve(session)?;
        let path = session.guest.profile_path(&name);
        let mut programs =
            if self.append && path.exists() { session.read_profile(&name)?.programs } else { Vec::new() };
        announce_runs(&workloads, "twice");
        let vm = cargo::build_release(&session.guest)?;
        let runner = self.subject.limit.runner();
        let bar = console::progress(workloads.len());
        for workload in bar.wrap_iter(workloads.iter()) {
            bar.set_message(workload.name.clone());
            let (mut program, _) = count_run(&session.guest, &vm, workload, &runner)?;
            if !program.partial {
                let plain = workload.on(&vm).unfused();
                program.counters =
                    if self.subject.simulate { runner.simulate(&plain)? } else { runner.count(&plain)?.1 };
            }
            programs.push(Program { weight: self.weight, ..program });
        }
        drop(bar);
        let profile = Profile::merged(programs);
        profile.write(&path)?;
        session.print(&Outcome {
            profile: shown(&path),
            programs: profile.programs.iter().map(Summary::of).collect(),
            pairs: profile.pairs().into_iter().take(SHOWN_PAIRS).collect(),
            next: session.command_for("gen-supers", &name),
        })
    }
}

impl Subject {
    /// The name to store under, and the programs to run.
    pub fn resolve(&self, session: &Session) -> Result<(Name, Vec<Workload>)> {
        ensure!(
            !self.name.as_ref().is_some_and(Name::is_none),
            "`none` is the empty set; choose another --name"
        );
        if self.arguments.is_empty() {
            let workloads =
                Workload::in_folder(&session.guest.training, &session.guest).map_err(|error| {
                    with_remedy(error, "put training programs there, or give a program after `--`")
                })?;
            return Ok((self.name.clone().unwrap_or_default(), workloads));
        }
        let workload = Workload::from_arguments(&self.arguments);
        let mut name = Name::resembling(&workload.name);
        // A file that happens to be called `default` must not replace the training profile.
        if name == Name::default() || name.is_none() {
            name = Name::resembling(&format!("{name}-program"));
        }
        Ok((self.name.clone().unwrap_or(name), vec![workload]))
    }
}

/// Warns, before anything runs, that programs with side effects will have them more than once.
pub(super) fn announce_runs(workloads: &[Workload], times: &str) {
    let what = match workloads {
        [only] => format!("`{}`", only.command_line()),
        _ => format!("each of {}", counted(workloads.len(), "program")),
    };
    console::announce(
        "Note",
        format_args!("{what} will run {times}, with its output hidden and piped input replayed"),
    );
}

/// Runs `workload` on `vm` with counting on. The program that it returns has no hardware counters.
pub fn count_run(guest: &Guest, vm: &Path, workload: &Workload, runner: &Runner) -> Result<(Program, Run)> {
    let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
    let counts = scratch.path().join("run.json");
    let mut invocation = workload.on(vm).with("SUPERGEN_PROFILE", &counts);
    let mut patient = runner.clone();
    if let Some(limit) = runner.limit {
        invocation = invocation.with("SUPERGEN_PROFILE_SECONDS", limit.as_secs().to_string());
        patient.limit = Some(limit + GRACE);
    }
    let mut run = patient.run_to_any_end(&invocation)?;
    let partial = run.status.code() == Some(OUT_OF_TIME)
        && runner.limit.is_some_and(|limit| run.seconds >= limit.as_secs_f64());
    if !partial {
        let remedy = "run that command to see why; no profile or set was changed";
        run = run.successful(&invocation).map_err(|error| with_remedy(error, remedy))?;
    }
    if !counts.exists() {
        bail!("`{invocation}` wrote no profile; the VM must call `Engine::finish` before it exits");
    }

    let mut program = Program::read_run(workload.command_line(), &counts)?;
    let directory = workload.directory.clone().map_or_else(std::env::current_dir, Ok)?;
    for routine in &mut program.routines {
        if let Some(file) = directory.join(&routine.file).canonicalize().ok().filter(|file| file.is_file()) {
            routine.file = files::relative(&file, &guest.root).display().to_string();
        }
    }
    program.directory =
        (directory != guest.root).then(|| files::relative(&directory, &guest.root).to_owned());
    program.partial = partial;
    program.counters = Counters::absent(if partial {
        "no counters: the time limit stopped the program"
    } else {
        "no counters: not asked for"
    });
    Ok((program, run))
}

impl Summary {
    fn of(program: &Program) -> Self {
        Self {
            name: program.name.clone(),
            partial: program.partial,
            instructions: program.instructions,
            machine_instructions_each: program.machine_instructions_each(),
            misses_per_dispatch: program.misses_per_dispatch(),
            counters: program.counters.clone(),
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let figure = |value: Option<f64>, decimals: usize| {
            value.map_or("-".to_owned(), |value| format!("{value:.decimals$}"))
        };
        let row = |program: &Summary| {
            let notes = [(program.partial, " (partial)"), (program.counters.simulated, " (simulated)")];
            let notes: String = notes.iter().filter(|(applies, _)| *applies).map(|(_, note)| *note).collect();
            vec![
                format!("{}{notes}", program.name),
                grouped(Some(&program.instructions)),
                figure(program.counters.values.get(&Event::TaskClock).map(|&clock| clock as f64 / 1e9), 3),
                figure(program.machine_instructions_each, 1),
                figure(program.misses_per_dispatch, 3),
            ]
        };
        let header = [
            "program",
            "VM instructions",
            "CPU s, unfused",
            "machine instructions each",
            "misses per dispatch",
        ];
        writeln!(f, "{}", table(&header, 1, self.programs.iter().map(row)))?;
        let reasons = self.programs.iter().flat_map(|program| &program.counters.unavailable);
        for reason in reasons.collect::<std::collections::BTreeSet<_>>() {
            writeln!(f, "{reason}")?;
        }
        let row = |pair: &Pair| {
            vec![format!("{} {}", pair.first, pair.second), grouped(Some(&pair.count)), percent(pair.share)]
        };
        writeln!(f, "\n{}\n", table(&["hottest pairs", "count", "share"], 1, self.pairs.iter().map(row)))?;
        write!(f, "Wrote {}. Next: {}", self.profile, self.next)
    }
}
