//! Runs one child process: captures its output, limits its time, and takes its time, memory and counters.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, IsTerminal, Read, Seek};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{fmt, mem, thread};

use super::cachegrind;
use super::counters::Counters;
use super::input::Replay;
use crate::console::{quoted, shown};

/// Settings of the user's shell that would change what a measurement means.
const CLEARED_VARIABLES: [&str; 5] =
    ["SUPERGEN_PROFILE", "SUPERGEN_PROFILE_SECONDS", "SUPERGEN_STATS", "SUPERGEN_SUPERS", "SUPERGEN_TRACE"];

/// How many of a failed program's last lines its error shows.
const SHOWN_LINES: usize = 12;

/// A program with its arguments and extra environment. No shell is involved.
#[derive(Clone, Debug, Default)]
pub struct Invocation {
    /// The executable.
    pub program: PathBuf,
    /// Its arguments.
    pub arguments: Vec<OsString>,
    /// What is added to its environment.
    pub variables: Vec<(String, OsString)>,
    /// Where it runs, if not where the user stands.
    pub directory: Option<PathBuf>,
}

/// Runs invocations under the same conditions.
#[derive(Clone)]
pub struct Runner {
    input: Replay,
    /// How long one run may take.
    pub limit: Option<Duration>,
}

/// A finished process.
#[derive(Debug)]
pub struct Run {
    /// How it ended.
    pub status: ExitStatus,
    /// Wall-clock time.
    pub seconds: f64,
    /// Its largest resident size.
    pub peak_bytes: u64,
    stdout: File,
    stderr: File,
}

/// Why a run gave no result.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    /// The system could not start or watch it.
    #[error("cannot run `{0}`: {1}")]
    System(String, io::Error),
    /// It ended with an error.
    #[error("`{command}` failed ({status}){last_lines}")]
    Failed {
        /// What was run.
        command: String,
        /// How it ended.
        status: ExitStatus,
        /// The end of what it printed, each line after a line break.
        last_lines: String,
    },
    /// It was killed at the time limit.
    #[error("`{}` was stopped after {} s; raise --time-limit", .0, .1.as_secs())]
    TimedOut(String, Duration),
}

impl Invocation {
    /// Runs `program` with `arguments`.
    pub fn new(program: impl Into<PathBuf>, arguments: impl IntoIterator<Item: Into<OsString>>) -> Self {
        Self {
            program: program.into(),
            arguments: arguments.into_iter().map(Into::into).collect(),
            ..Self::default()
        }
    }

    /// Runs `program` with no arguments.
    pub fn of(program: impl Into<PathBuf>) -> Self {
        Self { program: program.into(), ..Self::default() }
    }

    /// Adds a variable to the environment.
    #[must_use]
    pub fn with(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.variables.push((name.to_owned(), value.into()));
        self
    }

    /// Turns a generated VM's superinstructions off.
    #[must_use]
    pub fn unfused(self) -> Self {
        self.with("SUPERGEN_SUPERS", "off")
    }
}

impl fmt::Display for Invocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", shown(&self.program), quoted(&self.arguments))
    }
}

impl Runner {
    /// Gives every run the same `input`.
    pub fn new(input: impl Read + Send + 'static, limit: Option<Duration>) -> Self {
        Self { input: Replay::new(input), limit }
    }

    /// Gives every run this process's standard input, unless that is a terminal: the runs' prompts are hidden.
    pub fn replaying_stdin(limit: Option<Duration>) -> Self {
        if io::stdin().is_terminal() { Self::new(io::empty(), limit) } else { Self::new(io::stdin(), limit) }
    }

    /// Runs to a successful end.
    pub fn run(&self, invocation: &Invocation) -> Result<Run, RunError> {
        self.run_to_any_end(invocation)?.successful(invocation)
    }

    /// The seconds of `rounds` runs of each invocation. They take turns, so that a slow spell hits all alike.
    pub fn interleave(&self, invocations: &[Invocation], rounds: usize) -> Result<Vec<Vec<f64>>, RunError> {
        let mut seconds = vec![Vec::new(); invocations.len()];
        for _ in 0..rounds {
            for (seconds, invocation) in seconds.iter_mut().zip(invocations) {
                seconds.push(self.run(invocation)?.seconds);
            }
        }
        Ok(seconds)
    }

    /// Runs to the end, whatever the exit status.
    pub fn run_to_any_end(&self, invocation: &Invocation) -> Result<Run, RunError> {
        match self.spawn_and_wait(invocation) {
            Ok(Ok(run)) => Ok(run),
            Ok(Err(limit)) => Err(RunError::TimedOut(invocation.to_string(), limit)),
            Err(cause) => Err(RunError::System(invocation.to_string(), cause)),
        }
    }

    /// Runs to a successful end under the processor's counters.
    #[cfg(target_os = "linux")]
    pub fn count(&self, invocation: &Invocation) -> Result<(Run, Counters), RunError> {
        let session = super::perf::Session::open();
        Ok((self.run(invocation)?, session.finish()))
    }

    /// Runs to a successful end, on a system whose counters cannot be read.
    #[cfg(not(target_os = "linux"))]
    pub fn count(&self, invocation: &Invocation) -> Result<(Run, Counters), RunError> {
        Ok((self.run(invocation)?, Counters::absent("no counters: they need Linux; pass --simulate")))
    }

    /// Runs to a successful end under Cachegrind, which is many times slower and so has no time limit.
    pub fn simulate(&self, invocation: &Invocation) -> Result<Counters, RunError> {
        let system = |cause| RunError::System("valgrind --tool=cachegrind".to_owned(), cause);
        let out = tempfile::NamedTempFile::new().map_err(system)?;
        Self { limit: None, ..self.clone() }.run(&cachegrind::wrap(invocation, out.path()))?;
        let text = std::fs::read(out.path()).map_err(system)?;
        cachegrind::parse(&String::from_utf8_lossy(&text))
            .ok_or_else(|| system(io::Error::other("it wrote no totals")))
    }

    /// The inner error is the time limit, if that was reached.
    fn spawn_and_wait(&self, invocation: &Invocation) -> io::Result<Result<Run, Duration>> {
        let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
        let mut command = Command::new(&invocation.program);
        for name in CLEARED_VARIABLES {
            command.env_remove(name);
        }
        command.args(&invocation.arguments).envs(invocation.variables.iter().cloned());
        if let Some(directory) = &invocation.directory {
            command.current_dir(directory);
        }
        command.stdin(Stdio::piped()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        // A hook makes this a real fork. A child spawned in our address space starts with our peak memory as its own.
        // SAFETY: the hook does nothing.
        unsafe { command.pre_exec(|| Ok(())) };

        let started = Instant::now();
        let mut child = command.spawn()?;
        if let Some(pipe) = child.stdin.take() {
            self.input.feed(pipe);
        }
        if let Some(limit) = self.limit
            && !ends_within(&child, limit)
        {
            child.kill()?;
            child.wait()?;
            return Ok(Err(limit));
        }
        let (status, peak_bytes) = reap(child)?;
        Ok(Ok(Run { status, seconds: started.elapsed().as_secs_f64(), peak_bytes, stdout, stderr }))
    }
}

impl Run {
    /// What it wrote to standard output.
    pub fn stdout(&self) -> io::Result<Vec<u8>> {
        contents(&self.stdout)
    }

    /// What it wrote to standard error.
    pub fn stderr(&self) -> io::Result<Vec<u8>> {
        contents(&self.stderr)
    }

    /// Turns a failure of `invocation` into an error that shows its last words.
    pub fn successful(self, invocation: &Invocation) -> Result<Self, RunError> {
        if self.status.success() {
            return Ok(self);
        }
        let output = [self.stderr(), self.stdout()].into_iter().flatten().find(|output| !output.is_empty());
        let output = String::from_utf8_lossy(output.as_deref().unwrap_or_default());
        let lines: Vec<_> = output.lines().rev().take(SHOWN_LINES).collect();
        let last_lines =
            lines.iter().rev().fold(String::new(), |text, line| format!("{text}\n    {line:.300}"));
        Err(RunError::Failed { command: invocation.to_string(), status: self.status, last_lines })
    }
}

fn contents(mut file: &File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Waits without reaping, so that the child's number stays its own until it is killed or reaped.
fn ends_within(child: &Child, limit: Duration) -> bool {
    let id = child.id();
    let (ended, wait) = mpsc::channel::<()>();
    thread::spawn(move || {
        // SAFETY: `waitid` only fills the `siginfo_t`, for which all zeros are valid.
        _ = retry(|| unsafe {
            libc::waitid(libc::P_PID, id, &mut mem::zeroed(), libc::WEXITED | libc::WNOWAIT)
        });
        drop(ended);
    });
    wait.recv_timeout(limit) != Err(RecvTimeoutError::Timeout)
}

/// Waits for the child, and returns its status and peak memory in bytes.
fn reap(child: Child) -> io::Result<(ExitStatus, u64)> {
    let mut status = 0;
    // SAFETY: all zeros are a valid `rusage`.
    let mut usage: libc::rusage = unsafe { mem::zeroed() };
    // SAFETY: both pointers are to locals, and nothing else reaps this child.
    retry(|| unsafe { libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage) })?;
    let unit = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
    Ok((ExitStatus::from_raw(status), usage.ru_maxrss as u64 * unit))
}

fn retry(mut call: impl FnMut() -> libc::c_int) -> io::Result<()> {
    while call() == -1 {
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    Ok(())
}
