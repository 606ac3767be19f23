//! Sets our measurements beside the paper's claims, as tables and charts.

use std::fmt;

use cargo_supergen::chart::{self, Series};
use cargo_supergen::console::table;
use cargo_supergen::measure::geometric_mean;
use serde::Serialize;

use super::{Build, NUMERIC, PAIR_COUNTS, REORDERED};

const MANDELBROT: &str = NUMERIC[0];
const FLOAT_BUILDS: [Build; 4] =
    [Build::FloatPairs, Build::Sequences, Build::TaggedPlain, Build::TaggedSequences];

#[derive(Serialize)]
pub(super) struct Results {
    runs: u16,
    branch_misses_are_simulated: bool,
    pub measurements: Vec<Measurement>,
}

/// One program on one build.
#[derive(Serialize)]
pub(super) struct Measurement {
    pub program: String,
    pub build: Build,
    pub seconds: f64,
    pub branch_misses: Option<u64>,
    pub float_boxes: Option<u64>,
}

type Metric = fn(&Measurement) -> Option<f64>;

const TIME: Metric = |measurement| Some(measurement.seconds);
const MISSES: Metric = |measurement| Some(measurement.branch_misses? as f64);
const BOXES: Metric = |measurement| Some(measurement.float_boxes? as f64);

impl Results {
    pub fn new(runs: u16, simulated: bool) -> Self {
        Self { runs, branch_misses_are_simulated: simulated, measurements: Vec::new() }
    }

    /// Each chart's file name, title and SVG.
    pub fn charts(&self) -> [(&'static str, &'static str, String); 2] {
        let sweep = NUMERIC.map(|program| {
            let point =
                |count: usize| Some((count as f64, self.ratio(TIME, program, Build::NaivePairs(count))?));
            let points = [(0.0, 1.0)].into_iter().chain(PAIR_COUNTS.into_iter().filter_map(point)).collect();
            Series { name: program.to_owned(), points }
        });
        let names = FLOAT_BUILDS.map(|build| build.to_string());
        let group = |program: &str| {
            (
                program.to_owned(),
                FLOAT_BUILDS.iter().filter_map(|&build| self.ratio(TIME, program, build)).collect(),
            )
        };
        let groups: Vec<_> = NUMERIC.into_iter().chain([REORDERED]).map(group).collect();
        let title = "time relative to plain heap floats";
        [
            (
                "paper-pairs.svg",
                "Time against the number of pairs",
                chart::lines("most frequent pairs", title, &sweep).into(),
            ),
            (
                "paper-floats.svg",
                "Time on each build",
                chart::bars(title, &names.each_ref().map(String::as_str), &groups).into(),
            ),
        ]
    }

    fn value(&self, metric: Metric, program: &str, build: Build) -> Option<f64> {
        metric(self.measurements.iter().find(|it| it.program == program && it.build == build)?)
    }

    /// Relative to the plain build.
    fn ratio(&self, metric: Metric, program: &str, build: Build) -> Option<f64> {
        divide(self.value(metric, program, build)?, self.value(metric, program, Build::Plain)?)
    }

    /// The least and the greatest change among the numeric benchmarks.
    fn range(&self, metric: Metric, build: Build) -> String {
        let ratios = || NUMERIC.iter().filter_map(|program| self.ratio(metric, program, build));
        format!("{} to {}", change(ratios().reduce(f64::max)), change(ratios().reduce(f64::min)))
    }

    /// What reordering mandelbrot's operands changes on one build.
    fn reordering(&self, build: Build) -> String {
        let effect = |metric| {
            change(
                self.value(metric, REORDERED, build)
                    .zip(self.value(metric, MANDELBROT, build))
                    .and_then(|(a, b)| divide(a, b)),
            )
        };
        format!("time {}, floats {}", effect(TIME), effect(BOXES))
    }

    fn summary(&self) -> String {
        let is_other = |it: &&Measurement| it.build == Build::Plain && it.float_boxes.is_none();
        let others = || {
            self.measurements
                .iter()
                .filter(is_other)
                .filter_map(|it| self.ratio(TIME, &it.program, Build::FloatPairs))
        };
        let most_pairs = Build::NaivePairs(PAIR_COUNTS[PAIR_COUNTS.len() - 1]);
        let time_and_floats =
            |build| format!("time {}, floats {}", self.range(TIME, build), self.range(BOXES, build));
        let rows = [
            (
                "frequent pairs, no unboxing",
                "limited, erratic benefit",
                format!("time {} with {most_pairs}", self.range(TIME, most_pairs)),
            ),
            ("25 float pairs", "time down by up to 22%", time_and_floats(Build::FloatPairs)),
            (
                "the same, other programs",
                "no slowdown",
                format!(
                    "time {} (mean), {} (worst)",
                    change(geometric_mean(others())),
                    change(others().reduce(f64::max))
                ),
            ),
            (
                "mandelbrot reordered, float pairs",
                "time -20%, floats -24%",
                self.reordering(Build::FloatPairs),
            ),
            ("tagged floats", "time -28% to -35%", format!("time {}", self.range(TIME, Build::TaggedPlain))),
            ("long typed sequences", "", time_and_floats(Build::Sequences)),
            ("mandelbrot reordered, sequences", "", self.reordering(Build::Sequences)),
        ];
        table(
            &["experiment", "the paper", "superrb"],
            3,
            rows.map(|(name, paper, ours)| vec![name.into(), paper.into(), ours]),
        )
    }

    /// A row per program: its figure on the plain build, then the change on each of `builds`.
    fn changes(&self, title: &str, metric: Metric, programs: &[&str], builds: &[Build]) -> String {
        let row = |&program: &&str| {
            let plain = self.value(metric, program, Build::Plain);
            let plain =
                plain.map_or("-".to_owned(), |value| format!("{value:.0$}", if value < 1e3 { 3 } else { 0 }));
            let changes = builds.iter().map(|&build| change(self.ratio(metric, program, build)));
            [program.to_owned(), plain].into_iter().chain(changes).collect()
        };
        let columns = [Build::Plain].iter().chain(builds).map(Build::to_string);
        table(&[title.to_owned()].into_iter().chain(columns).collect::<Vec<_>>(), 1, programs.iter().map(row))
    }
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sweep = PAIR_COUNTS.map(Build::NaivePairs);
        let programs: Vec<_> = NUMERIC.into_iter().chain([REORDERED]).collect();
        writeln!(
            f,
            "Medians of {} runs. Changes are from the plain build, whose floats are on the heap.\n",
            self.runs
        )?;
        writeln!(f, "{}\n", self.summary())?;
        writeln!(f, "{}\n", self.changes("seconds", TIME, &NUMERIC, &sweep))?;
        if self.measurements.iter().any(|measurement| measurement.branch_misses.is_some()) {
            let title =
                if self.branch_misses_are_simulated { "branch misses (simulated)" } else { "branch misses" };
            writeln!(f, "{}\n", self.changes(title, MISSES, &NUMERIC, &sweep))?;
        } else {
            writeln!(
                f,
                "Branch misses could not be counted on this machine; `--simulate` takes them from Cachegrind.\n"
            )?;
        }
        writeln!(f, "{}\n", self.changes("seconds", TIME, &programs, &FLOAT_BUILDS))?;
        writeln!(f, "{}", self.changes("floats allocated", BOXES, &programs, &FLOAT_BUILDS))
    }
}

fn divide(value: f64, base: f64) -> Option<f64> {
    (base > 0.0).then(|| value / base)
}

fn change(ratio: Option<f64>) -> String {
    ratio.map_or("-".to_owned(), |ratio| format!("{:+}%", ((ratio - 1.0) * 100.0).round() as i64))
}
