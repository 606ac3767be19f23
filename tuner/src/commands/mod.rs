//! The commands, one per file, and what they share: the guest, its stored files, and errors that name a remedy.

mod bench;
mod build;
mod check;
mod doc;
mod expand;
mod explain;
mod gen_supers;
mod new;
mod profile;
mod report;
mod tune;

use std::ffi::OsString;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, anyhow};
use supergen_codegen::LoadError;
use supergen_codegen::set::Set;

pub use self::profile::count_run;
use crate::console;
use crate::definitions::Definitions;
use crate::guest::{Guest, Name};
use crate::measure::Runner;
use crate::profile::Profile;

/// The options that every command takes.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Common options")]
pub struct Global {
    /// The guest's package, in a workspace with several
    #[arg(long, short, global = true, value_name = "NAME")]
    pub package: Option<String>,
    /// The guest's or its workspace's Cargo.toml
    #[arg(long, global = true, value_name = "FILE")]
    pub manifest_path: Option<PathBuf>,
    /// Keep profiles and sets here, not where the manifest says
    #[arg(long, global = true, value_name = "FOLDER")]
    pub profiles: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub json: bool,
}

impl Global {
    /// `program` with the options that choose the guest and its files, for messages that say what to run.
    pub fn spelled_after(&self, program: &str) -> String {
        let options = [
            ("-p", self.package.as_ref().map(OsString::from)),
            ("--manifest-path", self.manifest_path.as_ref().map(OsString::from)),
            ("--profiles", self.profiles.as_ref().map(OsString::from)),
        ];
        let given = options
            .into_iter()
            .filter_map(|(option, value)| Some(format!(" {option} {}", console::quoted(&[value?]))));
        format!("{program}{}", given.collect::<String>())
    }
}

/// What the tuner can do.
#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Start a small working VM in a new folder
    New(new::Arguments),
    /// Check the definitions and the default set
    Check(check::Arguments),
    /// Print the Rust that the definitions generate
    Expand(expand::Arguments),
    /// Write the instruction set's reference
    Doc(doc::Arguments),
    /// Count what a program executes, and read the hardware counters
    Profile(profile::Arguments),
    /// Select superinstructions for a profile
    GenSupers(gen_supers::Arguments),
    /// Build the VM with a set
    Build(build::Arguments),
    /// Profile, select and build, then compare before and after
    Tune(tune::Arguments),
    /// Show what a superinstruction does, or why a sequence is not one
    Explain(explain::Arguments),
    /// Write a profile and its set as one HTML page
    Report(report::Arguments),
    /// Time programs on our builds and on other implementations
    Bench(bench::Arguments),
}

/// A guest, and how the user is talking to us.
pub struct Session {
    /// The VM being worked on.
    pub guest: Guest,
    /// How the user spells this command, for messages that say what to run.
    command: String,
    json: bool,
}

/// How long the user's program may run.
#[derive(Clone, Copy, Debug, clap::Args)]
struct TimeLimit {
    /// Stop each run after this long; a counted run keeps its partial profile
    #[arg(long = "time-limit", value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    seconds: Option<u32>,
}

impl Command {
    /// Carries the command out. `command` is what the user types before it.
    pub fn run(self, global: &Global, command: &str) -> Result<()> {
        let session = || Session::open(global, command);
        match self {
            Self::New(arguments) => Ok(console::print(&arguments.run()?, global.json)?),
            Self::Check(arguments) => arguments.run(&session()?),
            Self::Expand(arguments) => arguments.run(&session()?),
            Self::Doc(arguments) => arguments.run(&session()?),
            Self::Profile(arguments) => arguments.run(&session()?),
            Self::GenSupers(arguments) => arguments.run(&session()?),
            Self::Build(arguments) => arguments.run(&session()?),
            Self::Tune(arguments) => arguments.run(&session()?),
            Self::Explain(arguments) => arguments.run(&session()?),
            Self::Report(arguments) => arguments.run(&session()?),
            Self::Bench(arguments) => arguments.run(&session()?),
        }
    }
}

/// Prints a command's error, if it had one, and gives the status to exit with.
pub fn exit_code(result: Result<()>) -> ExitCode {
    result.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

impl Session {
    /// Finds the guest that `global` asks for.
    pub fn open(global: &Global, command: &str) -> Result<Self> {
        let mut guest = Guest::find(global.manifest_path.as_deref(), global.package.as_deref())?;
        if let Some(profiles) = &global.profiles {
            guest.profiles = std::path::absolute(profiles)?;
        }
        Ok(Self { guest, command: command.to_owned(), json: global.json })
    }

    /// Prints a command's result in the form that the user asked for.
    pub fn print(&self, result: &(impl Display + serde::Serialize)) -> Result<()> {
        Ok(console::print(result, self.json)?)
    }

    /// Reads and checks the guest's definitions.
    pub fn definitions(&self) -> Result<Definitions> {
        Definitions::load(&self.guest.definitions).map_err(|error| match error {
            LoadError::Invalid(diagnostics) => {
                eprintln!("{diagnostics}\n");
                anyhow!("the definitions have {}", console::counted(diagnostics.count(), "mistake"))
            }
            other => with_remedy(other, "`definitions` in [package.metadata.supergen] names the folder"),
        })
    }

    /// The command line that does `verb` for `name`.
    fn command_for(&self, verb: &str, name: &Name) -> String {
        let option = if *name == Name::default() { String::new() } else { format!(" --name {name}") };
        format!("{} {verb}{option}", self.command)
    }

    fn read_profile(&self, name: &Name) -> Result<Profile> {
        let arguments = if *name == Name::default() { "" } else { " -- ARGS" };
        let remedy = format!("record it with `{}{arguments}`", self.command_for("profile", name));
        Profile::read(&self.guest.profile_path(name)).map_err(|error| with_remedy(error, remedy))
    }

    fn read_set(&self, name: &Name) -> Result<Set> {
        if name.is_none() { Ok(Set::default()) } else { self.read_set_at(&self.guest.set_path(name), name) }
    }

    fn read_set_at(&self, path: &Path, name: &Name) -> Result<Set> {
        let first = if path.exists() { "mend it, or delete it and " } else { "" };
        let remedy = format!("{first}select it with `{}`", self.command_for("gen-supers", name));
        Set::read(path).map_err(|error| with_remedy(error, remedy))
    }
}

impl TimeLimit {
    fn runner(self) -> Runner {
        Runner::replaying_stdin(self.seconds.map(|seconds| Duration::from_secs(seconds.into())))
    }
}

fn with_remedy(error: impl Display, remedy: impl Display) -> anyhow::Error {
    anyhow!("{error}\n help: {remedy}")
}
