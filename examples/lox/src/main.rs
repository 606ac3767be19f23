//! The `lox` command: compiles a script and runs it.

mod bytecode;
mod compiler;
mod error;
mod heap;
mod interpreter;
mod object;
mod parser;
mod scanner;
mod syntax;
mod table;
mod value;
mod vm;

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::{fs, thread};

use clap::Parser;

/// Runs a Lox script.
#[derive(Parser)]
struct Arguments {
    script: PathBuf,
    /// Print the bytecode instead of running it.
    #[arg(long)]
    dump: bool,
    /// Collect garbage before every allocation.
    #[arg(long)]
    gc_stress: bool,
}

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error(transparent)]
    Syntax(#[from] parser::SyntaxErrors),
    #[error(transparent)]
    Runtime(#[from] error::Failure),
    #[error("Can't read {0}: {1}.")]
    Read(String, io::Error),
    #[error("Can't write: {0}.")]
    Write(#[from] io::Error),
}

fn run(arguments: &Arguments) -> Result<(), Error> {
    let file = arguments.script.display().to_string();
    let source = fs::read_to_string(&arguments.script).map_err(|error| Error::Read(file.clone(), error))?;
    let source = source.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let mut heap = heap::Heap::default();
    let program = compiler::compile(&parser::parse(&source)?, &mut heap);

    let terminal = io::stdout().lock();
    let mut output: Box<dyn Write> =
        if terminal.is_terminal() { Box::new(terminal) } else { Box::new(BufWriter::new(terminal)) };
    if arguments.dump {
        for routine in &program.routines {
            writeln!(output, "== {}\n{}", routine.name, routine.bytecode)?;
        }
        return Ok(output.flush()?);
    }
    let mut vm = vm::Vm::new(program, heap, &file, output);
    vm.stress = arguments.gc_stress;
    let (outcome, written) = (vm.run(), vm.finish());
    outcome?;
    Ok(written?)
}

fn main() -> io::Result<ExitCode> {
    let arguments = Arguments::parse();
    let roomy = thread::Builder::new().stack_size(parser::DEEPEST * (16 << 10));
    let outcome = roomy.spawn(move || run(&arguments))?.join();
    let Err(error) = outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic)) else {
        return Ok(ExitCode::SUCCESS);
    };
    eprintln!("{error}");
    Ok(ExitCode::from(match error {
        Error::Syntax(_) => 65,
        Error::Runtime(_) => 70,
        Error::Read(..) | Error::Write(_) => 74,
    }))
}
