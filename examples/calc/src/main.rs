//! `calc FILE` runs a program.

mod compiler;
mod vm;

use std::error::Error;
use std::process::ExitCode;
use std::{env, fs};

fn run(file: &str) -> Result<(), Box<dyn Error>> {
    Ok(vm::run(&compiler::compile(&fs::read_to_string(file)?)?, file)?)
}

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    match &arguments[..] {
        [file] => match run(file) {
            Ok(()) => return ExitCode::SUCCESS,
            Err(error) => eprintln!("{file}: {error}"),
        },
        _ => eprintln!("usage: {} FILE", env!("CARGO_PKG_NAME")),
    }
    ExitCode::FAILURE
}
