//! `report`: gathers a profile, its set and `tune`'s measurements, and writes them as one page.

mod page;
mod shortening;

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use supergen_codegen::set::Set;

use super::Session;
use super::tune::{Comparison, comparisons_path};
use crate::console::shown;
use crate::files;
use crate::guest::{Guest, Name};
use crate::profile::Profile;
use crate::select::{Line, LineUsage, Model, Prediction};

const HOT_LINES: usize = 30;

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// The profile's and the set's name
    #[arg(long, default_value_t)]
    name: Name,
    /// Write the page here [default: target/sets/NAME/report.html]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

/// Everything that the page shows.
struct Report<'a> {
    title: String,
    profile: &'a Profile,
    set: &'a Set,
    prediction: &'a Prediction,
    /// The hottest lines, each with its text if its file is at hand.
    lines: Vec<(&'a Line, &'a LineUsage, Option<String>)>,
    candidates: Vec<shortening::Candidate>,
    /// Empty unless `tune` has compared this very set.
    comparisons: Vec<Comparison>,
    tune_command: String,
}

#[derive(Serialize)]
struct Outcome<'a> {
    report: String,
    prediction: &'a Prediction,
}

impl Arguments {
    pub fn run(self, session: &Session) -> Result<()> {
        let guest = &session.guest;
        let (profile, set) = (session.read_profile(&self.name)?, session.read_set(&self.name)?);
        let definitions = session.definitions()?;
        let prediction = Model::new(&profile, &definitions.catalog).predict(&set);
        let page = page::render(&Report {
            title: format!("{}: {}", guest.binary, self.name),
            profile: &profile,
            set: &set,
            prediction: &prediction,
            lines: hot_lines(&prediction, guest),
            candidates: shortening::candidates(&profile, &definitions),
            comparisons: current_comparisons(guest, &self.name).unwrap_or_default(),
            tune_command: session.command_for("tune", &self.name),
        });
        let path = self.out.unwrap_or_else(|| guest.output_folder(&self.name).join("report.html"));
        files::write(&path, &page.into_string())?;
        session.print(&Outcome { report: shown(&path), prediction: &prediction })
    }
}

fn hot_lines<'a>(
    prediction: &'a Prediction,
    guest: &Guest,
) -> Vec<(&'a Line, &'a LineUsage, Option<String>)> {
    let mut lines: Vec<_> = prediction.lines.iter().collect();
    lines.sort_by(|a, b| b.1.instructions.total_cmp(&a.1.instructions));
    let mut sources = BTreeMap::new();
    let with_text = |(line, usage): (&'a Line, &'a LineUsage)| {
        let source = sources.entry(&line.file).or_insert_with(|| {
            let path = Some(guest.root.join(&line.file)).filter(|path| path.is_file())?;
            Some(String::from_utf8_lossy(&std::fs::read(path).ok()?).into_owned())
        });
        let text =
            source.as_ref().and_then(|source| source.lines().nth((line.number as usize).checked_sub(1)?));
        (line, usage, text.map(|text| format!("{:.200}", text.trim_start_matches('\u{feff}').trim())))
    };
    lines.into_iter().take(HOT_LINES).map(with_text).collect()
}

/// `tune`'s measurements, unless the set has changed since.
fn current_comparisons(guest: &Guest, name: &Name) -> Option<Vec<Comparison>> {
    let path = comparisons_path(guest, name);
    let modified = |path: &PathBuf| path.metadata().and_then(|file| file.modified()).ok();
    (modified(&path)? >= modified(&guest.set_path(name))?).then_some(())?;
    serde_json::from_str(&files::read_text(&path).ok()?).ok()
}

impl fmt::Display for Outcome<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Wrote {}.", self.report)
    }
}
