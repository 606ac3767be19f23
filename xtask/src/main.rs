//! `cargo xtask`: the commands of `cargo supergen`, aimed at superrb, and the repository's own chores.

mod fuzz;
mod paper;
mod spec;
mod test;

use std::path::Path;
use std::process::ExitCode;

use cargo_supergen::commands::{self, Command, Global, Session};
use clap::{Parser, Subcommand};

/// Tunes superrb for Ruby programs, and measures it
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
struct Arguments {
    #[command(subcommand)]
    task: Task,
    #[command(flatten)]
    global: Global,
}

#[derive(Subcommand)]
enum Task {
    #[command(flatten)]
    Tuner(Box<Command>),
    /// Rerun the experiments of "How to select superinstructions for Ruby"
    Paper(paper::Arguments),
    /// Run ruby/spec, and print how much of it passes
    Spec(spec::Arguments),
    /// Run random Ruby programs in every mode, and shrink one on which they disagree
    Fuzz(fuzz::Arguments),
    /// Run every test, and the Ruby programs on both dispatchers
    Test,
}

fn main() -> ExitCode {
    let Arguments { task, mut global } = Arguments::parse();
    let command = global.spelled_after("cargo xtask");
    global.package.get_or_insert_with(|| "superrb".to_owned());
    let manifest = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("Cargo.toml");
    global.manifest_path.get_or_insert_with(|| manifest.clone());
    commands::exit_code(match task {
        Task::Tuner(task) => task.run(&global, &command),
        Task::Paper(task) => Session::open(&global, &command).and_then(|session| task.run(&session)),
        Task::Fuzz(task) => Session::open(&global, &command).and_then(|session| task.run(&session)),
        Task::Test => test::run(&manifest),
        Task::Spec(task) => Session::open(&global, &command).and_then(|session| task.run(&session)),
    })
}
