//! The background thread: it reads the definitions, then turns SSA into machine code.

use std::io::Write;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use supergen::jit::Bindings;
use supergen_codegen::Sources;
use supergen_codegen::ir::Definitions;

use crate::Options;
use crate::backend::{Backend, Failure, MachineCode};
use crate::ssa::{Graph, is_word};

/// Cranelift and the checker recurse as deep as their input nests.
const STACK_SIZE: usize = 32 << 20;

pub(crate) struct Job {
    pub number: usize,
    pub name: String,
    pub graph: Graph,
}

pub(crate) enum Reply {
    Ready(Arc<Definitions>),
    /// The answer to the oldest job that has none.
    Compiled(Result<MachineCode, Failure>),
}

pub(crate) struct Worker {
    pub jobs: Sender<Job>,
    pub replies: Receiver<Reply>,
    /// The process that has the thread.
    pub process: u32,
}

impl Worker {
    pub fn start(bindings: &'static Bindings, options: Options) -> std::io::Result<Self> {
        let ((jobs, inbox), (outbox, replies)) = (channel(), channel());
        std::thread::Builder::new().name("jit".into()).stack_size(STACK_SIZE).spawn(move || {
            if let Err(failure) = serve(bindings, &options, &inbox, &outbox)
                && options.warnings
            {
                eprintln!("jit: stopped: {failure}");
            }
        })?;
        Ok(Self { jobs, replies, process: std::process::id() })
    }
}

fn serve(
    bindings: &Bindings,
    options: &Options,
    jobs: &Receiver<Job>,
    replies: &Sender<Reply>,
) -> Result<(), Failure> {
    let sources =
        bindings.sources.iter().fold(Sources::default(), |sources, text| sources.with("definitions", text));
    let definitions = Arc::new(supergen_codegen::compile(sources).map_err(|errors| errors.to_string())?);
    if !definitions.machine.value.scalar().is_some_and(is_word) {
        return Err("the guest's values are not 64-bit integers".into());
    }
    let externs: Vec<usize> = bindings.externs.iter().map(|function| function.0 as usize).collect();
    let mut backend = Backend::new(&definitions, &externs, options.debug, options.save_temps.is_some())?;
    let _ = replies.send(Reply::Ready(definitions.clone()));
    for mut job in jobs {
        let before = options.dump_ssa.then(|| job.graph.listing(&definitions));
        job.graph.remove_dead_code();
        if let Some(before) = before {
            println!(
                "== ssa: {}, as built\n{before}== ssa: {}, without dead code\n{}",
                job.name,
                job.name,
                job.graph.listing(&definitions)
            );
        }
        let code = backend
            .compile(&job.graph)
            .and_then(|code| record(options, &job, &definitions, &code).map(|()| code));
        let _ = replies.send(Reply::Compiled(code));
    }
    Ok(())
}

/// Writes the files that the options ask for.
fn record(
    options: &Options,
    job: &Job,
    definitions: &Definitions,
    code: &MachineCode,
) -> Result<(), Failure> {
    if let Some(folder) = &options.save_temps {
        let path = |extension| folder.join(format!("region{}.{extension}", job.number));
        std::fs::write(path("ssa"), format!("{}\n{}", job.name, job.graph.listing(definitions)))?;
        std::fs::write(path("clif"), code.listing.as_deref().unwrap_or_default())?;
        std::fs::write(path("bin"), code.bytes())?;
    }
    if options.debug {
        // `perf` looks for exactly this name.
        let mut map = std::fs::File::options()
            .append(true)
            .create(true)
            .open(format!("/tmp/perf-{}.map", std::process::id()))?;
        writeln!(map, "{:x} {:x} jit {} {}", code.address(), code.bytes().len(), job.number, job.name)?;
    }
    Ok(())
}
