//! `spec`: runs ruby/spec under the unmodified mspec, one process to a file, and counts what passes.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use cargo_supergen::commands::Session;
use cargo_supergen::measure::{Invocation, RunError, Runner};
use cargo_supergen::{cargo, console, files};
use serde::Serialize;

/// The folders of `core/` that are run unless others are named.
const CORE: [&str; 22] = [
    "array",
    "hash",
    "string",
    "symbol",
    "integer",
    "float",
    "range",
    "struct",
    "data",
    "comparable",
    "enumerable",
    "enumerator",
    "proc",
    "method",
    "module",
    "exception",
    "regexp",
    "matchdata",
    "math",
    "set",
    "rational",
    "fiber",
];

#[derive(clap::Args)]
pub struct Arguments {
    /// A checkout of ruby/spec, with ruby/mspec beside it
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// Folders to run, such as core/kernel [default: language, and the main folders of core]
    #[arg(value_name = "FOLDER")]
    folders: Vec<PathBuf>,
    /// A checkout of ruby/mspec, if it is elsewhere
    #[arg(long, value_name = "DIR")]
    mspec: Option<PathBuf>,
    /// Run this executable, and do not build the release
    #[arg(long, value_name = "FILE")]
    executable: Option<PathBuf>,
    /// Have this CRuby count each file's examples; without it, a file that does not finish counts its `it` lines
    #[arg(long, value_name = "RUBY")]
    reference: Option<PathBuf>,
    /// Stop a file after this long, and count it as failed
    #[arg(long, value_name = "SECONDS", default_value_t = 30)]
    time_limit: u64,
    /// List each file that has failures
    #[arg(long)]
    failures: bool,
}

#[derive(Serialize)]
struct Score {
    name: String,
    passed: usize,
    examples: usize,
}

impl Score {
    fn sum<'a>(name: &str, parts: impl Iterator<Item = &'a Self> + Clone) -> Self {
        Self {
            name: name.into(),
            passed: parts.clone().map(|part| part.passed).sum(),
            examples: parts.map(|part| part.examples).sum(),
        }
    }
}

#[derive(Serialize)]
struct Table {
    folders: Vec<Score>,
    failing_files: Vec<Score>,
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let core = self.folders.iter().filter(|folder| folder.name.starts_with("core/"));
        let total = (core.clone().count() > 1).then(|| Score::sum("core, in all", core));
        let rows = self.failing_files.iter().chain(&self.folders).chain(&total).map(|score| {
            let share = 100.0 * score.passed as f64 / score.examples.max(1) as f64;
            vec![
                score.name.clone(),
                score.passed.to_string(),
                score.examples.to_string(),
                format!("{share:.1}%"),
            ]
        });
        f.write_str(&console::table(&["specs", "passed", "examples", "share"], 1, rows))
    }
}

/// The examples and the failures in mspec's output, unless the file did not load or did not finish.
fn tally(output: &str) -> Option<(usize, usize)> {
    let summary = output.lines().rfind(|line| line.contains(" expectation"))?;
    let count = |noun: &str| {
        summary
            .split(", ")
            .find_map(|part| part.trim_end_matches('s').strip_suffix(noun)?.trim().parse::<usize>().ok())
    };
    let counts = (count("example")?, count("failure")? + count("error")?);
    (!output.contains("An exception occurred during: loading")).then_some(counts)
}

fn spec_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let path = entry.with_context(|| format!("cannot read {}", folder.display()))?.into_path();
        if path.to_string_lossy().ends_with("_spec.rb") {
            found.push(path);
        }
    }
    Ok(found)
}

struct Suite {
    root: PathBuf,
    mspec_run: PathBuf,
    runner: Runner,
}

impl Suite {
    fn run(&self, ruby: &Path, file: &Path) -> Result<Option<(usize, usize)>> {
        let mut invocation = Invocation::new(ruby, [&self.mspec_run, file]).with("RUBY_EXE", ruby);
        invocation.directory = Some(self.root.clone());
        match self.runner.run_to_any_end(&invocation) {
            Err(RunError::TimedOut(..)) => Ok(None),
            run => Ok(tally(&String::from_utf8_lossy(&run?.stdout()?))),
        }
    }

    fn score(&self, ruby: &Path, reference: Option<&Path>, file: &Path) -> Result<Score> {
        let ours = self.run(ruby, file)?;
        let expected = reference.map(|reference| self.run(reference, file)).transpose()?.flatten().or(ours);
        let examples = match expected {
            Some((examples, _)) => examples,
            None => std::fs::read(file)?
                .split(|&byte| byte == b'\n')
                .filter(|line| line.trim_ascii().starts_with(b"it "))
                .count(),
        };
        let passed = ours.map_or(0, |(run, failed)| run.saturating_sub(failed).min(examples));
        Ok(Score { name: files::relative(file, &self.root).display().to_string(), passed, examples })
    }
}

/// A command as it is found from any directory: a bare name stays one, for `PATH` to resolve.
fn command(path: &Path) -> std::io::Result<PathBuf> {
    if path.components().count() > 1 { std::path::absolute(path) } else { Ok(path.into()) }
}

impl Arguments {
    pub fn run(mut self, session: &Session) -> Result<()> {
        let root = self
            .directory
            .canonicalize()
            .with_context(|| format!("cannot open {}", self.directory.display()))?;
        let mspec_run = std::path::absolute(
            self.mspec.unwrap_or_else(|| root.with_file_name("mspec")).join("bin/mspec-run"),
        )?;
        ensure!(
            mspec_run.is_file(),
            "there is no {}: name a checkout of ruby/mspec with --mspec",
            mspec_run.display()
        );
        if self.folders.is_empty() {
            self.folders = std::iter::once("language".into())
                .chain(CORE.map(|name| Path::new("core").join(name)))
                .collect();
        }
        let listed =
            self.folders.iter().map(|folder| spec_files(&root.join(folder))).collect::<Result<Vec<_>>>()?;
        let ruby = match &self.executable {
            Some(executable) => command(executable)?,
            None => cargo::build_release(&session.guest)?,
        };
        let reference = self.reference.as_deref().map(command).transpose()?;
        let suite = Suite {
            root,
            mspec_run,
            runner: Runner::new(std::io::empty(), Some(Duration::from_secs(self.time_limit))),
        };

        let progress = console::progress(listed.iter().map(Vec::len).sum());
        let mut table = Table { folders: Vec::new(), failing_files: Vec::new() };
        for (folder, files) in self.folders.iter().zip(listed) {
            let scores = files
                .iter()
                .map(|file| suite.score(&ruby, reference.as_deref(), file))
                .inspect(|_| progress.inc(1));
            let scores = scores.collect::<Result<Vec<_>>>()?;
            table.folders.push(Score::sum(&folder.display().to_string(), scores.iter()));
            table
                .failing_files
                .extend(scores.into_iter().filter(|score| self.failures && score.passed < score.examples));
        }
        drop(progress);
        session.print(&table)
    }
}

#[cfg(test)]
mod tests {
    use super::tally;

    #[test]
    fn failures_and_errors_both_count() {
        assert_eq!(
            tally("..FE\n1 file, 12 examples, 30 expectations, 1 failure, 2 errors, 0 tagged\n"),
            Some((12, 3))
        );
    }

    #[test]
    fn a_file_that_does_not_load_or_finish_has_no_tally() {
        let summary = "1 file, 3 examples, 3 expectations, 0 failures, 1 error, 0 tagged";
        assert_eq!(tally(&format!("An exception occurred during: loading a_spec.rb\n{summary}")), None);
        assert_eq!(tally("....."), None);
    }
}
