//! The `cargo supergen` command.

use std::process::ExitCode;

use cargo_supergen::commands::{self, Command, Global};
use clap::Parser;

/// Generates a fast interpreter from instruction definitions, and tunes it for your programs
#[derive(Parser)]
#[command(name = "cargo-supergen", bin_name = "cargo supergen", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: Global,
}

fn main() -> ExitCode {
    // Cargo passes the subcommand's name on as the first argument.
    let words = std::env::args_os().enumerate().filter(|(index, word)| *index != 1 || word != "supergen");
    let Arguments { command, global } = Arguments::parse_from(words.map(|(_, word)| word));
    commands::exit_code(command.run(&global, &global.spelled_after("cargo supergen")))
}
