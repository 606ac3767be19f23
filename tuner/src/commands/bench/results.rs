//! What `bench` measured: medians, ratios to a baseline, means by group, and peak memory.

use std::fmt;

use serde::Serialize;

use crate::chart;
use crate::console::table;
use crate::measure::geometric_mean;

#[derive(Serialize)]
pub struct Results {
    pub runs: u16,
    pub columns: Vec<String>,
    /// The index of the column that the others are compared with.
    pub baseline: usize,
    pub programs: Vec<Row>,
    pub means: Vec<Mean>,
}

#[derive(Serialize)]
pub struct Row {
    pub name: String,
    pub group: String,
    /// One per column; `None` where the program failed.
    pub cells: Vec<Option<Cell>>,
}

#[derive(Clone, Serialize)]
pub struct Cell {
    /// The median of `samples`.
    pub seconds: f64,
    pub samples: Vec<f64>,
    pub peak_bytes: u64,
}

/// Geometric means over the programs of a group that ran in every column.
#[derive(Serialize)]
pub struct Mean {
    group: String,
    programs: usize,
    speed_ups: Vec<f64>,
}

impl Results {
    pub fn new(runs: u16, columns: Vec<String>, baseline: usize, programs: Vec<Row>) -> Self {
        let mean = |group: &str, belongs: &dyn Fn(&Row) -> bool| {
            let rows: Vec<_> = programs.iter().filter(|row| belongs(row) && row.is_complete()).collect();
            let speed_up =
                |column| geometric_mean(rows.iter().filter_map(|row| row.speed_up(column, baseline)));
            let speed_ups = (0..columns.len()).map(speed_up).collect::<Option<_>>()?;
            Some(Mean { group: group.to_owned(), programs: rows.len(), speed_ups })
        };
        let mut groups: Vec<_> = programs.iter().map(|row| row.group.as_str()).collect();
        groups.sort_unstable();
        groups.dedup();
        if groups.len() == 1 {
            groups.clear();
        }
        let by_group = groups.iter().filter_map(|&group| mean(group, &|row| row.group == group));
        let means = by_group.chain(mean("all", &|_| true)).collect();
        Self { runs, columns, baseline, programs, means }
    }

    /// Bars for the means and for each program that ran in every column, as SVG.
    pub fn chart(&self) -> String {
        let means = self.means.iter().map(|mean| (format!("mean, {}", mean.group), mean.speed_ups.clone()));
        let programs = self.programs.iter().filter_map(|row| {
            let speed_ups = (0..self.columns.len()).map(|column| row.speed_up(column, self.baseline));
            Some((row.name.clone(), speed_ups.collect::<Option<_>>()?))
        });
        let names: Vec<_> = self.columns.iter().map(String::as_str).collect();
        let title = format!("speed relative to {}", names[self.baseline]);
        chart::bars(&title, &names, &means.chain(programs).collect::<Vec<_>>()).into()
    }
}

impl Row {
    pub fn is_complete(&self) -> bool {
        self.cells.iter().all(Option::is_some)
    }

    fn speed_up(&self, column: usize, baseline: usize) -> Option<f64> {
        Some(self.cells[baseline].as_ref()?.seconds / self.cells[column].as_ref()?.seconds)
    }

    fn line(&self, text: impl Fn(usize, &Cell) -> String) -> Vec<String> {
        let cell = |(column, cell): (usize, &Option<Cell>)| {
            cell.as_ref().map_or("failed".to_owned(), |cell| text(column, cell))
        };
        [self.name.clone()].into_iter().chain(self.cells.iter().enumerate().map(cell)).collect()
    }
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let header: Vec<_> = ["program"].into_iter().chain(self.columns.iter().map(String::as_str)).collect();
        let times = self.programs.iter().map(|row| {
            row.line(|column, cell| {
                match row.speed_up(column, self.baseline).filter(|_| column != self.baseline) {
                    Some(ratio) => format!("{:.3} {ratio:5.2}x", cell.seconds),
                    None => format!("{:.3}", cell.seconds),
                }
            })
        });
        let means = self.means.iter().map(|mean| {
            let title = format!("geometric mean, {} ({})", mean.group, mean.programs);
            [title].into_iter().chain(mean.speed_ups.iter().map(|ratio| format!("{ratio:.2}x"))).collect()
        });
        writeln!(
            f,
            "Seconds (median of {}), and speed relative to {}:\n",
            self.runs, self.columns[self.baseline]
        )?;
        writeln!(f, "{}\n", table(&header, 1, times.chain(means)))?;
        let memory = self
            .programs
            .iter()
            .map(|row| row.line(|_, cell| format!("{:.1}", cell.peak_bytes as f64 / 1_048_576.0)));
        write!(f, "Peak memory in MiB:\n\n{}", table(&header, 1, memory))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_that_failed_anywhere_counts_in_no_mean() {
        let cell =
            |seconds: Option<f64>| Some(Cell { seconds: seconds?, samples: Vec::new(), peak_bytes: 0 });
        let row = |group: &str, seconds: [Option<f64>; 2]| Row {
            name: String::new(),
            group: group.into(),
            cells: seconds.map(cell).into(),
        };
        let rows = vec![
            row("a", [Some(2.0), Some(1.0)]),
            row("b", [Some(8.0), Some(1.0)]),
            row("b", [Some(1.0), None]),
        ];
        let results = Results::new(1, vec!["old".into(), "new".into()], 0, rows);
        let means: Vec<_> = results
            .means
            .iter()
            .map(|mean| (&*mean.group, mean.programs, mean.speed_ups[1].round()))
            .collect();
        assert_eq!(means, [("a", 1, 2.0), ("b", 1, 8.0), ("all", 2, 4.0)]);
    }
}
