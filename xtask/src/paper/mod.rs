//! `paper`: builds the VMs that the paper's experiments need, and measures the benchmarks on them.

mod results;

use std::fmt;
use std::path::PathBuf;

use anyhow::{Context, Result};
use cargo_supergen::cargo::{self, Variant};
use cargo_supergen::commands::{Session, count_run};
use cargo_supergen::guest::Name;
use cargo_supergen::measure::{Event, Runner, median};
use cargo_supergen::profile::Profile;
use cargo_supergen::select::{Aim, Model, Options, Strategy};
use cargo_supergen::workload::Workload;
use cargo_supergen::{console, files};
use serde::Serialize;
use supergen_codegen::set::Set;

use self::results::{Measurement, Results};

/// The paper's four numeric benchmarks.
const NUMERIC: [&str; 4] = ["mandelbrot", "spectral_norm", "nbody", "partial_sums"];

/// Mandelbrot with its operands in the order that suits pairs.
const REORDERED: &str = "mandelbrot_reordered";

const PAIR_COUNTS: [usize; 6] = [2, 4, 8, 16, 32, 64];

/// `--update-docs` replaces what lies between these lines of docs/paper.md.
const MARKERS: [&str; 2] = ["<!-- results -->\n", "<!-- end of results -->"];

#[derive(clap::Args)]
pub struct Arguments {
    /// Take the median of this many runs
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// Take branch misses from Cachegrind, not from the processor
    #[arg(long)]
    simulate: bool,
    /// Put the tables and charts into docs/paper.md
    #[arg(long)]
    update_docs: bool,
}

/// One VM. Unless its name says that they are tagged, every float is on the heap, as in Ruby 1.9.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Build {
    Plain,
    /// This many of the most frequent pairs, with every intermediate value boxed.
    NaivePairs(usize),
    FloatPairs,
    Sequences,
    TaggedPlain,
    TaggedSequences,
}

impl Arguments {
    pub fn run(self, session: &Session) -> Result<()> {
        let guest = &session.guest;
        let benchmark = |name| Workload::from_file(&guest.workloads.join(format!("{name}.rb")), guest);
        let numeric: Vec<_> = NUMERIC.into_iter().chain([REORDERED]).map(benchmark).collect();
        let others = Workload::in_folder(&guest.training, guest)?;
        let runner = Runner::new(std::io::empty(), None);

        // Float literals compile differently when floats are on the heap, so each kind has its own profile.
        let on_heap =
            PAIR_COUNTS.map(Build::NaivePairs).into_iter().chain([Build::FloatPairs, Build::Sequences]);
        let kinds = [(Build::Plain, on_heap.collect()), (Build::TaggedPlain, vec![Build::TaggedSequences])];
        let definitions = session.definitions()?;
        let fuses = |pattern: &_, loops| definitions.fuses(pattern, loops);
        let mut vms = Vec::new();
        for (plain, fused) in kinds {
            let vm = plain.compile(session, &Set::default())?;
            let count = |workload| Ok(count_run(guest, &vm, workload, &runner)?.0);
            let profile = Profile::merged(numeric.iter().map(count).collect::<Result<Vec<_>>>()?);
            let model = Model::new(&profile, &definitions.catalog);
            vms.push((plain, vm));
            for build in fused {
                let set = model.select(&build.options(), &Set::default(), &fuses).set;
                vms.push((build, build.compile(session, &set)?));
            }
        }

        let mut results = Results::new(self.runs, self.simulate);
        let bar = console::progress(numeric.len() + others.len());
        for workload in bar.wrap_iter(numeric.iter().chain(&others)) {
            bar.set_message(workload.name.clone());
            let takes_part = |build: Build| match build {
                Build::Plain | Build::FloatPairs => true,
                Build::NaivePairs(_) => NUMERIC.contains(&workload.name.as_str()),
                _ => numeric.contains(workload),
            };
            let vms: Vec<_> = vms.iter().filter(|(build, _)| takes_part(*build)).collect();
            results.measurements.extend(self.measure(workload, &vms, &runner)?);
        }
        drop(bar);
        session.print(&results)?;
        if self.update_docs { update_docs(session, &results) } else { Ok(()) }
    }

    fn measure(
        &self,
        workload: &Workload,
        vms: &[&(Build, PathBuf)],
        runner: &Runner,
    ) -> Result<Vec<Measurement>> {
        let invocations: Vec<_> = vms.iter().map(|(_, vm)| workload.on(vm)).collect();
        let seconds = runner.interleave(&invocations, self.runs.into())?;
        let mut measurements = Vec::new();
        for ((&&(build, _), mut invocation), seconds) in vms.iter().zip(invocations).zip(seconds) {
            let mut measurement = Measurement {
                program: workload.name.clone(),
                build,
                seconds: median(seconds).unwrap_or_default(),
                branch_misses: None,
                float_boxes: None,
            };
            let is_numeric = NUMERIC.contains(&workload.name.as_str());
            if is_numeric && matches!(build, Build::Plain | Build::NaivePairs(_)) {
                let counters =
                    if self.simulate { runner.simulate(&invocation)? } else { runner.count(&invocation)?.1 };
                measurement.branch_misses = counters.values.get(&Event::BranchMisses).copied();
            }
            if (is_numeric || workload.name == REORDERED) && !matches!(build, Build::NaivePairs(_)) {
                invocation.arguments.insert(0, "--stats".into());
                let statistics = String::from_utf8_lossy(&runner.run(&invocation)?.stderr()?).into_owned();
                let boxes = statistics
                    .lines()
                    .find_map(|line| line.strip_prefix("float boxes:")?.trim().parse().ok());
                measurement.float_boxes =
                    Some(boxes.with_context(|| format!("`{invocation}` counted no float boxes"))?);
            }
            measurements.push(measurement);
        }
        Ok(measurements)
    }
}

impl Build {
    fn options(self) -> Options {
        let defaults = Options { aim: Some(Aim::Profiled), ..Options::default() };
        match self {
            Self::NaivePairs(count) => Options { strategy: Strategy::Pairs, count, ..defaults },
            Self::FloatPairs => Options { strategy: Strategy::FloatPairs, ..defaults },
            _ => defaults,
        }
    }

    fn compile(self, session: &Session, set: &Set) -> Result<PathBuf> {
        console::announce("Building", self);
        let name = Name::resembling(&format!("paper {self}"));
        let mut variant = Variant::with_set(&session.guest, &name, set)?;
        if !matches!(self, Self::TaggedPlain | Self::TaggedSequences) {
            variant.features.push("heap-floats".to_owned());
        }
        if let Self::NaivePairs(_) = self {
            variant.variables.push(("SUPERGEN_UNBOX".to_owned(), "off".to_owned()));
        }
        Ok(cargo::build_variant(&session.guest, &name, &variant)?)
    }
}

impl fmt::Display for Build {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Plain => f.write_str("plain"),
            Self::NaivePairs(count) => write!(f, "{count} pairs"),
            Self::FloatPairs => f.write_str("float pairs"),
            Self::Sequences => f.write_str("sequences"),
            Self::TaggedPlain => f.write_str("tagged"),
            Self::TaggedSequences => f.write_str("tagged sequences"),
        }
    }
}

fn update_docs(session: &Session, results: &Results) -> Result<()> {
    let docs = session.guest.root.join("docs");
    let path = docs.join("paper.md");
    let page = files::read_text(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let page = page.replace("\r\n", "\n");
    let around =
        page.split_once(MARKERS[0]).and_then(|(before, rest)| Some((before, rest.split_once(MARKERS[1])?.1)));
    let (before, after) =
        around.with_context(|| format!("{} has lost its markers, {MARKERS:?}", path.display()))?;
    let mut body = results.to_string();
    for (name, title, chart) in results.charts() {
        files::write(&docs.join("charts").join(name), &chart)?;
        body += &format!("\n![{title}](charts/{name})\n");
    }
    Ok(files::write(&path, &[before, MARKERS[0], &body, MARKERS[1], after].concat())?)
}
