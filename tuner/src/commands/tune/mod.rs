//! `tune`: profiles, selects and builds, then times the VM before and after and checks that its output is the same.

mod agreement;

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use self::agreement::Baseline;
use super::profile::{Subject, announce_runs, count_run};
use super::{Session, build, gen_supers, with_remedy};
use crate::console::{self, counted, grouped, shown, table};
use crate::guest::{Guest, Name};
use crate::measure::{Counters, Event, Invocation, Run, Runner, geometric_mean, median};
use crate::profile::Profile;
use crate::select::Options;
use crate::workload::Workload;
use crate::{cargo, files};

/// The builds that are compared, in the order of [`Comparison::builds`].
pub(super) const BUILDS: [&str; 3] = ["no superinstructions", "default set", "tuned set"];

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// Time each build this often
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u16).range(2..))]
    runs: u16,
    /// Stop once the VM is built: run the program only once, and neither time nor check the result
    #[arg(long)]
    no_compare: bool,
    #[command(flatten)]
    subject: Subject,
    #[command(flatten)]
    selection: Options,
}

#[derive(Serialize)]
struct Outcome {
    selection: gen_supers::Outcome,
    build: build::Outcome,
    comparisons: Vec<Comparison>,
    /// The programs that the time limit stopped, which could be neither timed nor checked.
    partial: Vec<String>,
}

/// One program on each of [`BUILDS`].
#[derive(Serialize, Deserialize)]
pub(super) struct Comparison {
    pub program: String,
    pub builds: [Timing; 3],
    lines_compared: usize,
    lines_varying: usize,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Timing {
    /// The median.
    pub seconds: f64,
    pub counters: Counters,
}

/// The runs of one build so far.
#[derive(Default)]
struct Series(Vec<(f64, Counters)>);

impl Arguments {
    pub fn run(self, session: &Session) -> Result<()> {
        let guest = &session.guest;
        let (name, workloads) = self.subject.resolve(session)?;
        let set_path = guest.set_path(&name);
        let previous = gen_supers::previous_set(session, &set_path, &name)?;
        let times = 1 + BUILDS.len() * (usize::from(self.runs) + usize::from(self.subject.simulate));
        announce_runs(
            &workloads,
            &if self.no_compare { "once".to_owned() } else { format!("{times} times") },
        );
        let vm = cargo::build_release(guest)?;
        let runner = self.subject.limit.runner();

        let (mut programs, mut baselines) = (Vec::new(), Vec::new());
        for workload in &workloads {
            console::announce("Profiling", workload.command_line());
            let (mut program, run) = count_run(guest, &vm, workload, &runner)?;
            let (mut baseline, mut plain) = (Baseline::default(), Series::default());
            if !program.partial && !self.no_compare {
                // Counting is slow, so this run's timings differ even where two plain runs' happen to agree.
                baseline.add(&run.stdout()?);
                let unfused = workload.on(&vm).unfused();
                baseline.add(&plain.run(&runner, &unfused)?.stdout()?);
                program.counters =
                    if self.subject.simulate { runner.simulate(&unfused)? } else { plain.0[0].1.clone() };
                baselines.push((workload, baseline, plain, program.counters.clone()));
            }
            programs.push(program);
        }
        let profile = Profile::merged(programs);
        profile.write(&guest.profile_path(&name))?;
        let selection = gen_supers::generate(session, &profile, &self.selection, &previous, &set_path, None)?;
        let build = build::build(session, &name)?;

        let mut comparisons = Vec::new();
        for (workload, baseline, plain, counters) in baselines {
            let mut comparison =
                self.compare(workload, [&vm, &build.executable], &runner, baseline, plain)?;
            if self.subject.simulate {
                let [default, tuned] = [&vm, &build.executable].map(|vm| runner.simulate(&workload.on(vm)));
                for (timing, counters) in comparison.builds.iter_mut().zip([counters, default?, tuned?]) {
                    timing.counters = counters;
                }
            }
            comparisons.push(comparison);
        }
        files::write_json(&comparisons_path(guest, &name), &comparisons)?;
        let partial = profile
            .programs
            .into_iter()
            .filter(|program| program.partial)
            .map(|program| program.name)
            .collect();
        session.print(&Outcome { selection, build, comparisons, partial })
    }

    /// Times the builds in turn. The first plain run was made before selection, which wanted its counters.
    fn compare(
        &self,
        workload: &Workload,
        [default_vm, tuned_vm]: [&Path; 2],
        runner: &Runner,
        mut baseline: Baseline,
        mut plain: Series,
    ) -> Result<Comparison> {
        console::announce("Comparing", workload.command_line());
        let (mut default, mut tuned) = (Series::default(), Series::default());
        let mut tuned_run = None;
        let unsafe_to_use = |error: anyhow::Error| {
            let remedy = format!(
                "do not use {}; unless the program is erratic, this is a fault in the VM",
                shown(tuned_vm)
            );
            with_remedy(format_args!("{error:#}"), remedy)
        };
        let bar = console::progress(self.runs.into());
        for round in bar.wrap_iter(0..self.runs) {
            if round > 0 {
                baseline.add(&plain.run(runner, &workload.on(default_vm).unfused())?.stdout()?);
            }
            default.run(runner, &workload.on(default_vm))?;
            tuned_run = Some(tuned.run(runner, &workload.on(tuned_vm)).map_err(unsafe_to_use)?);
        }
        if let Some(run) = tuned_run {
            baseline
                .check(&run.stdout()?)
                .context("the tuned VM's output is not the plain VM's")
                .map_err(unsafe_to_use)?;
        }
        let (lines_compared, lines_varying) = baseline.census();
        let builds = [plain, default, tuned].map(Series::summarise);
        Ok(Comparison { program: workload.command_line(), builds, lines_compared, lines_varying })
    }
}

/// Where `tune` leaves its measurements for `report`.
pub(super) fn comparisons_path(guest: &Guest, name: &Name) -> PathBuf {
    guest.output_folder(name).join(format!("{}.tune.json", guest.binary))
}

impl Series {
    fn run(&mut self, runner: &Runner, invocation: &Invocation) -> Result<Run> {
        let (run, counters) = runner.count(invocation)?;
        self.0.push((run.seconds, counters));
        Ok(run)
    }

    fn summarise(mut self) -> Timing {
        self.0.sort_by(|a, b| a.0.total_cmp(&b.0));
        let seconds = median(self.0.iter().map(|run| run.0)).unwrap_or_default();
        Timing { seconds, counters: self.0.swap_remove(self.0.len() / 2).1 }
    }
}

impl Comparison {
    /// A row for the time, one for the speed-up, and one for each counter: a title, then a cell per build.
    pub fn rows(&self) -> Vec<Vec<String>> {
        let row = |title: String, cell: &dyn Fn(&Timing) -> String| {
            [title].into_iter().chain(self.builds.iter().map(cell)).collect()
        };
        let mut rows = vec![
            row("seconds".to_owned(), &|timing| format!("{:.3}", timing.seconds)),
            row("speed-up".to_owned(), &|timing| format!("{:.2}x", self.builds[0].seconds / timing.seconds)),
        ];
        let counters = &self.builds[0].counters;
        for event in counters.values.keys().filter(|&&event| event != Event::TaskClock) {
            let title = format!("{}{}", event.title(), if counters.simulated { " (simulated)" } else { "" });
            rows.push(row(title, &|timing| grouped(timing.counters.values.get(event))));
        }
        rows
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}.", self.selection.summary())?;
        for comparison in &self.comparisons {
            let header: Vec<_> = [comparison.program.as_str()].into_iter().chain(BUILDS).collect();
            writeln!(f, "\n{}\n", table(&header, 1, comparison.rows()))?;
            write!(f, "Same exit status, and same output on {}", counted(comparison.lines_compared, "line"))?;
            match comparison.lines_varying {
                0 => writeln!(f, ".")?,
                varying => writeln!(f, "; {} changed from run to run already.", counted(varying, "other"))?,
            }
        }
        for program in &self.partial {
            writeln!(
                f,
                "The time limit stopped `{program}`: its partial profile was used, and nothing was timed or checked."
            )?;
        }
        writeln!(f, "{}", self.build)?;
        let over = |build: usize| {
            geometric_mean(self.comparisons.iter().map(|it| it.builds[build].seconds / it.builds[2].seconds))
        };
        if let (Some(plain), Some(default)) = (over(0), over(1)) {
            write!(
                f,
                "It runs {plain:.2}x as fast as with no superinstructions, and {default:.2}x as fast as with the default set."
            )?;
        }
        Ok(())
    }
}
