//! `bench`: times programs on the guest's builds and on other implementations, taking turns.

mod features;
mod results;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use self::features::{Comparison, Samples};
use self::results::{Cell, Results, Row};
use super::profile::announce_runs;
use super::{Session, TimeLimit, build};
use crate::console::{self, counted};
use crate::guest::{Guest, Name};
use crate::measure::{Invocation, Runner, median};
use crate::workload::Workload;
use crate::{cargo, files};

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// Programs, or folders of them [default: the guest's workloads]
    #[arg(value_name = "PATH", conflicts_with = "list")]
    paths: Vec<PathBuf>,
    /// A list of programs, with the columns name, group, repository, iterations, arguments
    #[arg(long, value_name = "FILE")]
    list: Option<PathBuf>,
    /// The folder that holds the list's repositories [default: the list's folder]
    #[arg(long, value_name = "FOLDER", requires = "list")]
    root: Option<PathBuf>,
    /// Arguments to put before those of one repository's programs
    #[arg(long, value_name = "REPOSITORY=ARGS", value_parser = Labelled::parse, requires = "list")]
    with: Vec<Labelled>,
    /// Only the programs with these names or in these groups; with --features, that program's arguments
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    only: Vec<String>,
    /// Another implementation; of several commands with one name, the fastest counts for each program
    #[arg(long, value_name = "NAME=COMMAND", value_parser = Labelled::parse)]
    peer: Vec<Labelled>,
    /// Also time the default build with these arguments first
    #[arg(long, value_name = "NAME=ARGS", value_parser = Labelled::parse)]
    variant: Vec<Labelled>,
    /// Also build and time this set
    #[arg(long, value_name = "NAME")]
    set: Vec<Name>,
    /// Also tune a VM for each program
    #[arg(long)]
    tune: bool,
    /// Keep the VMs that an earlier --tune built
    #[arg(long, requires = "tune")]
    reuse: bool,
    /// Leave out these columns, such as `plain` or `default`
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    without: Vec<String>,
    /// The column that ratios refer to [default: the first]
    #[arg(long, value_name = "COLUMN")]
    baseline: Option<String>,
    /// Draw each program's speeds as an SVG chart
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// Run the guest's program that times single features, and judge the last column against the baseline
    #[arg(long, conflicts_with_all = ["paths", "list", "tune", "chart"])]
    features: bool,
    /// Time each program this often in each column
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    #[command(flatten)]
    limit: TimeLimit,
}

/// `LABEL=WORDS`, with the words split as a shell would, but never expanded.
#[derive(Clone, Debug)]
struct Labelled {
    label: String,
    words: Vec<String>,
}

/// One way to run a program.
struct Contender {
    column: String,
    /// `None` for the VM tuned for that program.
    command: Option<Invocation>,
}

impl Arguments {
    pub fn run(self, session: &Session) -> Result<()> {
        let workloads = self.workloads(&session.guest)?;
        let contenders = self.contenders(session)?;
        let mut columns = Vec::new();
        for contender in &contenders {
            if !columns.contains(&contender.column) {
                columns.push(contender.column.clone());
            }
        }
        ensure!(!columns.is_empty(), "--without leaves nothing to time");
        let baseline =
            self.baseline.as_ref().map_or(Some(0), |name| columns.iter().position(|column| column == name));
        let baseline =
            baseline.with_context(|| format!("--baseline must be one of {}", columns.join(", ")))?;
        let times = contenders.len() * usize::from(self.runs) + usize::from(self.tune);
        announce_runs(&workloads, &format!("up to {}", counted(times, "time")));
        if self.tune {
            workloads.iter().try_for_each(|workload| self.tune_for(workload, &session.guest))?;
        }

        let runner = self.limit.runner();
        if self.features {
            let samples = self.time_features(&workloads[0], &contenders, &runner)?;
            return session.print(&Comparison::new(columns, baseline, &samples)?);
        }
        let bar = console::progress(workloads.len());
        let mut rows = Vec::new();
        for workload in bar.wrap_iter(workloads.iter()) {
            bar.set_message(workload.name.clone());
            let tuned = session.guest.executable(&tuned_name(workload));
            let invocation = |contender: &Contender| match &contender.command {
                Some(command) => workload.after(command.clone()),
                None => workload.on(&tuned),
            };
            let invocations: Vec<_> = contenders.iter().map(invocation).collect();
            let cells = time(&runner, &invocations, self.runs, |error| bar.suspend(|| console::warn(error)));
            let best = |column: &String| {
                let own = contenders.iter().zip(&cells).filter(|(contender, _)| contender.column == *column);
                own.filter_map(|(_, cell)| cell.clone()).min_by(|a, b| a.seconds.total_cmp(&b.seconds))
            };
            rows.push(Row {
                name: workload.name.clone(),
                group: workload.group.clone(),
                cells: columns.iter().map(best).collect(),
            });
        }
        drop(bar);
        let failures = rows.iter().filter(|row| !row.is_complete()).count();
        let results = Results::new(self.runs, columns, baseline, rows);
        session.print(&results)?;
        if let Some(path) = &self.chart {
            files::write(path, &results.chart())?;
        }
        ensure!(
            failures == 0,
            "{} failed; the warnings above give the commands",
            counted(failures, "program")
        );
        Ok(())
    }

    fn time_features<'c>(
        &self,
        workload: &Workload,
        contenders: &'c [Contender],
        runner: &Runner,
    ) -> Result<Vec<(&'c str, Samples)>> {
        let mut samples: Vec<_> =
            contenders.iter().map(|contender| (&*contender.column, Samples::default())).collect();
        let bar = console::progress(self.runs.into());
        for _ in bar.wrap_iter(0..self.runs) {
            for (contender, (_, samples)) in contenders.iter().zip(&mut samples) {
                let Some(command) = contender.command.clone() else { continue };
                let invocation = workload.after(command);
                let output = runner.run(&invocation)?.stdout()?;
                samples.add(&String::from_utf8_lossy(&output)).with_context(|| format!("`{invocation}`"))?;
            }
        }
        Ok(samples)
    }

    fn workloads(&self, guest: &Guest) -> Result<Vec<Workload>> {
        if self.features {
            let program = guest
                .features
                .as_ref()
                .context("--features needs `features` in [package.metadata.supergen]")?;
            let mut workload = Workload::from_file(program, guest);
            workload.arguments.extend(self.only.iter().map(Into::into));
            return Ok(vec![workload]);
        }
        let mut workloads = match &self.list {
            Some(list) => {
                Workload::listed(list, self.root.as_deref().or(list.parent()).unwrap_or(Path::new("")))?
            }
            None if self.paths.is_empty() => Workload::in_folder(&guest.workloads, guest)?,
            None => Vec::new(),
        };
        for path in &self.paths {
            let path = path.canonicalize().with_context(|| format!("cannot read {}", path.display()))?;
            workloads.extend(if path.is_dir() {
                Workload::in_folder(&path, guest)?
            } else {
                vec![Workload::from_file(&path, guest)]
            });
        }
        for Labelled { label, words } in self.with.iter().rev() {
            ensure!(
                workloads.iter().any(|workload| workload.repository == *label),
                "the list has no repository `{label}`"
            );
            for workload in workloads.iter_mut().filter(|workload| workload.repository == *label) {
                workload.arguments.splice(..0, words.iter().map(Into::into));
            }
        }
        let answers_to =
            |workload: &Workload, name: &String| workload.name == *name || workload.group == *name;
        if let Some(name) =
            self.only.iter().find(|name| !workloads.iter().any(|workload| answers_to(workload, name)))
        {
            bail!("no program or group is called `{name}`");
        }
        workloads.retain(|workload| {
            self.only.is_empty() || self.only.iter().any(|name| answers_to(workload, name))
        });
        let mut names = std::collections::BTreeSet::new();
        if let Some(repeated) =
            workloads.iter().find(|workload| !names.insert(tuned_name(workload).to_string()))
        {
            bail!("two programs are called `{}`", repeated.name);
        }
        Ok(workloads)
    }

    fn contenders(&self, session: &Session) -> Result<Vec<Contender>> {
        let contender = |column: &str, command| Contender { column: column.to_owned(), command };
        let mut contenders = Vec::new();
        for Labelled { label, words } in &self.peer {
            // Our own workloads run in the workspace's root, where a relative path would mean something else.
            let program = if words[0].contains('/') {
                std::path::absolute(&words[0])?
            } else {
                words[0].clone().into()
            };
            contenders.push(contender(label, Some(Invocation::new(program, &words[1..]))));
        }
        let release = Invocation::of(cargo::build_release(&session.guest)?);
        contenders.extend([
            contender("plain", Some(release.clone().unfused())),
            contender("default", Some(release.clone())),
        ]);
        for Labelled { label, words } in &self.variant {
            contenders.push(contender(label, Some(Invocation::new(&release.program, words))));
        }
        for name in &self.set {
            contenders.push(contender(
                &name.to_string(),
                Some(Invocation::of(build::build(session, name)?.executable)),
            ));
        }
        contenders.extend(self.tune.then(|| contender("tuned", None)));
        if let Some(column) =
            self.without.iter().find(|column| !contenders.iter().any(|it| it.column == **column))
        {
            bail!("--without: no column is called `{column}`");
        }
        contenders.retain(|contender| !self.without.contains(&contender.column));
        Ok(contenders)
    }

    /// Tunes in another process. Selection would swell this one, and a child's peak memory starts at its parent's.
    fn tune_for(&self, workload: &Workload, guest: &Guest) -> Result<()> {
        let name = tuned_name(workload);
        let executable = guest.executable(&name);
        if executable.exists() {
            if self.reuse {
                return Ok(());
            }
            std::fs::remove_file(&executable)?;
        }
        let mut tune = Command::new(std::env::current_exe()?);
        tune.args(["tune", "--no-compare", "--name", &name.to_string(), "--package", &guest.package]);
        tune.arg("--manifest-path")
            .arg(guest.root.join("Cargo.toml"))
            .arg("--profiles")
            .arg(guest.output_folder(&name));
        tune.args(self.limit.seconds.map(|seconds| format!("--time-limit={seconds}")));
        tune.arg("--").args(&workload.arguments).envs(workload.variables.iter().cloned());
        if let Some(directory) = &workload.directory {
            tune.current_dir(directory).env("CARGO_TARGET_DIR", &guest.target);
        }
        // A failure has been reported, and will show in the table as a VM that cannot be run.
        tune.stdin(Stdio::null())
            .stdout(std::io::stderr())
            .status()
            .context("cannot start the tuner again")?;
        Ok(())
    }
}

fn tuned_name(workload: &Workload) -> Name {
    // Some file systems ignore case, and lists have both an `NBody` and an `nbody`.
    Name::resembling(
        &["bench", &workload.repository, &workload.name]
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("-"),
    )
}

/// Times the invocations in turn. One that fails is reported, and not run again.
fn time(
    runner: &Runner,
    invocations: &[Invocation],
    rounds: u16,
    report: impl Fn(String),
) -> Vec<Option<Cell>> {
    let mut cells = vec![Some(Cell { seconds: 0.0, samples: Vec::new(), peak_bytes: 0 }); invocations.len()];
    for _ in 0..rounds {
        for (slot, invocation) in cells.iter_mut().zip(invocations) {
            let Some(cell) = slot else { continue };
            match runner.run(invocation) {
                Ok(run) => {
                    cell.samples.push(run.seconds);
                    cell.seconds = median(cell.samples.iter().copied()).unwrap_or(run.seconds);
                    cell.peak_bytes = cell.peak_bytes.max(run.peak_bytes);
                }
                Err(error) => {
                    report(error.to_string());
                    *slot = None;
                }
            }
        }
    }
    cells
}

impl Labelled {
    fn parse(text: &str) -> Result<Self> {
        let (label, words) =
            text.split_once('=').filter(|(label, _)| !label.is_empty()).context("expected a name and `=`")?;
        let words = shlex::split(words).context("a quote is not closed")?;
        ensure!(!words.is_empty(), "nothing follows `=`");
        Ok(Self { label: label.to_owned(), words })
    }
}
