//! The `superrb` command: it reads the command line, starts a VM, and ends as the program did.

mod arguments;
mod borrowing;
mod dump;
mod jit;
mod launch;
mod script;
mod statistics;

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, Result};
use superrb_core::program::{self, Termination};
use superrb_runtime::{Vm, VmOptions};

use arguments::{Request, Settings};
use script::Script;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    match run() {
        Ok(Termination::Status(status)) => ExitCode::from(status as u8),
        Ok(Termination::Signal(signal)) => {
            // The parent learns of the signal only if it is what ends the process.
            _ = signal_hook::low_level::emulate_default_handler(signal);
            ExitCode::from((128 + signal) as u8)
        }
        Err(error) => {
            _ = writeln!(std::io::stderr(), "superrb: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// Prints `text`. A reader that has gone away is no error.
fn print(text: &str) -> Result<()> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(error).context("cannot write the output")
        }
        _ => Ok(()),
    }
}

fn run() -> Result<Termination> {
    let mut settings = Settings::from_process()?;
    match settings.request {
        Request::Help => return print(arguments::HELP).map(|()| Termination::Status(0)),
        Request::Version => return print(&program::description()).map(|()| Termination::Status(0)),
        _ => {}
    }
    if settings.announce_version {
        print(&program::description())?;
    }
    let script = Script::read(&mut settings)?;
    if settings.request == Request::DumpTokens {
        let listing = superrb_compiler::list_tokens(&script.source);
        return print(listing.trim_end()).map(|()| Termination::Status(0));
    }
    let borrowed = settings.borrowed.as_ref().map(borrowing::load_path).transpose()?;

    let defaults = supergen::Options::from_env();
    let options = VmOptions {
        interpreter: &superrb_interpreter::INTERPRETER,
        engine: supergen::Options {
            supers: defaults.supers && !settings.no_supers,
            stats: defaults.stats || settings.statistics,
            ..defaults
        },
        compile_library: superrb_core::compile_library,
        passes: settings.passes,
        gc_stress: settings.gc_stress,
    };
    Vm::start(options, |vm| {
        let jit_report = settings.jit.attach(vm);
        superrb_core::install(vm);
        let launched = launch::launch(vm, &settings, &script, borrowed.as_deref());
        let termination = program::finish(vm, launched.outcome);
        if settings.statistics {
            _ = std::io::stderr().write_all(statistics::report(vm).as_bytes());
            _ = jit_report.map(|report| std::io::stderr().write_all(report().as_bytes()));
        }
        vm.engine.finish().context("cannot write the profile or statistics")?;
        match (launched.code, settings.request) {
            (Some(_), Request::Check) => print("Syntax OK")?,
            (Some(code), Request::DumpBytecode) => {
                print(&vm.optimizer().optimize_all(code.unit()).to_string())?
            }
            (Some(code), Request::DumpPasses) => print(&dump::passes(vm, code.unit()))?,
            (Some(_), Request::DumpTree) => print(superrb_compiler::list_tree(&script.source).trim_end())?,
            (Some(code), _) if settings.dump_instructions => print(&dump::executed(vm, code))?,
            _ => {}
        }
        Ok(termination)
    })
    .context("cannot allocate the stack")?
}
