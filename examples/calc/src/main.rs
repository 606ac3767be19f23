//! `calc FILE` runs a program. With the feature `jit`, `calc --jit FILE` compiles its loops.

mod compiler;
mod vm;

use std::error::Error;
use std::process::ExitCode;
use std::{env, fs};

use supergen::Engine;

#[cfg(feature = "jit")]
fn attach_jit(engine: &Engine<vm::Insn>) -> std::rc::Rc<supergen_jit::Jit> {
    supergen_jit::Jit::attach(engine, supergen_jit::Options { wait: true, ..Default::default() })
}

fn run(file: &str, prepare: fn(&Engine<vm::Insn>)) -> Result<(), Box<dyn Error>> {
    Ok(vm::run(&compiler::compile(&fs::read_to_string(file)?)?, file, prepare)?)
}

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    let (file, outcome) = match &arguments[..] {
        [file] => (file, run(file, |_| {})),
        #[cfg(feature = "jit")]
        [flag, file] if flag == "--jit" => (file, run(file, |engine| drop(attach_jit(engine)))),
        _ => {
            eprintln!("usage: {} FILE, or --jit FILE with the feature `jit`", env!("CARGO_PKG_NAME"));
            return ExitCode::FAILURE;
        }
    };
    outcome
        .inspect_err(|error| eprintln!("{file}: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

#[cfg(feature = "jit")]
#[test]
fn a_hot_loop_is_compiled_and_entered() {
    let (program, mut jit) = (compiler::compile("0 =i while i 10000 < do i 1 + =i end").unwrap(), None);
    vm::run(&program, "loop.calc", |engine| jit = Some(attach_jit(engine))).unwrap();
    let statistics = jit.unwrap().statistics();
    assert!(statistics.regions > 0 && statistics.entries > 0, "{statistics:?}");
}
