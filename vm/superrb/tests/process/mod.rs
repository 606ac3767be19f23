//! Running the built command from a test.

use std::io::{Read, Seek, Write};
use std::process::{Command, ExitStatus};
use std::time::Duration;

use wait_timeout::ChildExt;

/// Only a program that hangs takes this long.
const LIMIT: Duration = Duration::from_secs(300);

pub struct Output {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

/// The command, unaffected by the Ruby settings of whoever runs the tests.
pub fn superrb() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_superrb"));
    command.env_remove("RUBYOPT").env_remove("RUBYLIB");
    command
}

pub fn run(command: &mut Command, input: &str) -> std::io::Result<Output> {
    let (mut stdin, stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    let mut child = command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
    if child.wait_timeout(LIMIT)?.is_none() {
        child.kill()?;
    }
    let text = |mut file: std::fs::File| {
        let mut bytes = Vec::new();
        file.rewind()
            .and_then(|()| file.read_to_end(&mut bytes))
            .map(|_| String::from_utf8_lossy(&bytes).into_owned())
    };
    Ok(Output { status: child.wait()?, stdout: text(stdout)?, stderr: text(stderr)? })
}
