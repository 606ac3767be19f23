//! `bench --features`: compares what a program that times single features prints in each column.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Context, Result};
use serde::Serialize;

use crate::console::{counted, table};
use crate::measure::{geometric_mean, median};

/// A feature grows faster than the baseline's if its lead shrinks this much from the smallest size to the largest.
const GROWTH: f64 = 2.0;

/// Nanoseconds by feature and size, from every run of one command.
#[derive(Default)]
pub struct Samples(BTreeMap<(String, u64), Vec<f64>>);

/// The last column against the baseline, worst feature first.
#[derive(Serialize)]
pub struct Comparison {
    columns: Vec<String>,
    baseline: usize,
    features: Vec<Feature>,
    /// Each column's speed relative to the baseline, over every feature and size.
    geometric_means: Vec<f64>,
}

#[derive(Serialize)]
struct Feature {
    name: String,
    /// In ascending order of size.
    timings: Vec<Timing>,
    slower: bool,
    grows_faster: bool,
    #[serde(skip)]
    worst: f64,
}

#[derive(Serialize)]
struct Timing {
    size: u64,
    /// One median per column.
    nanoseconds: Vec<f64>,
}

impl Samples {
    /// Takes in lines of a name, a size and nanoseconds, between tabs.
    pub fn add(&mut self, output: &str) -> Result<()> {
        for line in output.lines().filter(|line| !line.trim().is_empty()) {
            let parsed = || {
                let (name, rest) = line.split_once('\t')?;
                let (size, time) = rest.split_once('\t')?;
                let time = time.trim().parse().ok().filter(|time: &f64| time.is_finite() && *time > 0.0)?;
                Some(((name.to_owned(), size.parse().ok()?), time))
            };
            let (key, time) = parsed()
                .with_context(|| format!("expected a name, a size and nanoseconds between tabs: {line:?}"))?;
            self.0.entry(key).or_default().push(time);
        }
        Ok(())
    }
}

impl Comparison {
    /// `samples` has each command's column and results. Of a column's commands, the fastest counts.
    pub fn new(columns: Vec<String>, baseline: usize, samples: &[(&str, Samples)]) -> Result<Self> {
        let keys: std::collections::BTreeSet<_> =
            samples.iter().flat_map(|(_, samples)| samples.0.keys()).collect();
        anyhow::ensure!(!keys.is_empty(), "the program timed no feature");
        let mut by_name = BTreeMap::<&str, Vec<Timing>>::new();
        for key @ (name, size) in keys {
            let best = |column: &String| {
                let own = samples.iter().filter(|(other, _)| other == column);
                let medians = own.filter_map(|(_, samples)| median(samples.0.get(key)?.iter().copied()));
                medians
                    .reduce(f64::min)
                    .with_context(|| format!("{column} did not time `{name}` at size {size}"))
            };
            let nanoseconds = columns.iter().map(best).collect::<Result<_>>()?;
            by_name.entry(name).or_default().push(Timing { size: *size, nanoseconds });
        }
        let feature = |(name, timings): (&str, Vec<Timing>)| {
            let speeds: Vec<_> =
                timings.iter().map(|timing| timing.speed(columns.len() - 1, baseline)).collect();
            let worst = speeds.iter().copied().fold(f64::INFINITY, f64::min);
            let grows_faster = speeds[0] > GROWTH * speeds[speeds.len() - 1];
            Feature { name: name.to_owned(), timings, slower: worst < 1.0, grows_faster, worst }
        };
        let mut features: Vec<_> = by_name.into_iter().map(feature).collect();
        features.sort_by(|a, b| a.worst.total_cmp(&b.worst));
        let timings = || features.iter().flat_map(|feature| &feature.timings);
        let mean = |column| geometric_mean(timings().map(|timing| timing.speed(column, baseline)));
        let geometric_means = (0..columns.len()).filter_map(mean).collect();
        Ok(Self { columns, baseline, features, geometric_means })
    }
}

impl Timing {
    fn speed(&self, column: usize, baseline: usize) -> f64 {
        self.nanoseconds[baseline] / self.nanoseconds[column]
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (baseline, last) = (self.baseline, self.columns.len() - 1);
        let mut rows = Vec::new();
        for feature in &self.features {
            for (index, timing) in feature.timings.iter().enumerate() {
                let marks = [
                    (timing.speed(last, baseline) < 1.0).then_some("slower"),
                    (feature.grows_faster && index + 1 == feature.timings.len()).then_some("grows faster"),
                ];
                let marks = marks.into_iter().flatten().collect::<Vec<_>>().join(", ");
                let cell = |(column, time): (usize, &f64)| match column == baseline {
                    true => format!("{time:.1}"),
                    false => format!("{time:.1} {:5.2}x", timing.speed(column, baseline)),
                };
                let head = [feature.name.clone(), marks, timing.size.to_string()];
                rows.push(head.into_iter().chain(timing.nanoseconds.iter().enumerate().map(cell)).collect());
            }
        }
        let means = self.geometric_means.iter().map(|mean| format!("{mean:.2}x"));
        rows.push(["geometric mean", "", ""].map(str::to_owned).into_iter().chain(means).collect());
        let header: Vec<_> =
            ["feature", "", "size"].into_iter().chain(self.columns.iter().map(String::as_str)).collect();
        writeln!(
            f,
            "Nanoseconds, and speed relative to {}:\n\n{}\n",
            self.columns[baseline],
            table(&header, 2, rows)
        )?;
        write!(
            f,
            "Of {}, {} is slower on {} and grows faster on {}.",
            counted(self.features.len(), "feature"),
            self.columns[last],
            self.features.iter().filter(|feature| feature.slower).count(),
            self.features.iter().filter(|feature| feature.grows_faster).count(),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compare(peer: &str, ours: &str) -> Result<Comparison> {
        let mut samples = [("peer", Samples::default()), ("ours", Samples::default())];
        samples[0].1.add(peer)?;
        samples[1].1.add(ours)?;
        Comparison::new(vec!["peer".into(), "ours".into()], 0, &samples)
    }

    #[test]
    fn the_worst_feature_comes_first_and_is_marked() {
        let peer = "fine\t8\t10\nfine\t80\t100\nquadratic\t8\t10\nquadratic\t80\t100\nslow\t8\t10\n";
        let ours = "fine\t8\t5\nfine\t80\t50\nquadratic\t8\t1\nquadratic\t80\t100\nslow\t8\t30\n";
        let features = compare(peer, ours).unwrap().features;
        let marks: Vec<_> = features.iter().map(|it| (&*it.name, it.slower, it.grows_faster)).collect();
        assert_eq!(marks, [("slow", true, false), ("quadratic", false, true), ("fine", false, false)]);
    }

    #[test]
    fn a_missing_or_malformed_timing_is_an_error() {
        assert!(compare("a\t8\t1\nb\t8\t1\n", "a\t8\t1\n").is_err());
        assert!(compare("a\t8\t1\n", "a\t8\tNaN\n").is_err());
    }
}
