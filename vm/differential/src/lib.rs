//! Differential testing: a seed makes a Ruby program, and every way of running it must print the same.

mod generator;
mod program;

use std::io;
use std::path::PathBuf;
use std::process::Command;

pub use generator::generate;
pub use program::Program;

/// superrb's modes. The first is the reference: nothing fused, optimized or compiled.
const MODES: [&[&str]; 3] = [&["--no-supers"], &[], &["--gc-stress"]];
const JIT_MODES: [&[&str]; 2] =
    [&["--jit-wait", "--jit-min-calls=3"], &["--jit-wait", "--jit-min-calls=20", "--gc-stress"]];

/// The commands that must agree.
pub struct Runners {
    pub superrb: PathBuf,
    pub has_jit: bool,
    pub cruby: Option<PathBuf>,
}

/// A command that printed something else than the reference did, or that failed.
#[derive(Debug)]
pub struct Disagreement {
    pub command: String,
    pub expected: String,
    pub found: String,
}

impl Runners {
    /// The first disagreement about `program`, if there is one.
    pub fn compare(&self, program: &Program) -> io::Result<Option<Disagreement>> {
        let file = tempfile::Builder::new().suffix(".rb").tempfile()?;
        std::fs::write(&file, program.to_string())?;
        let modes = MODES.iter().chain(JIT_MODES.iter().filter(|_| self.has_jit));
        let commands = modes
            .map(|&mode| (&self.superrb, mode))
            .chain(self.cruby.iter().map(|ruby| (ruby, &["--disable-gems"][..])));
        let mut reference: Option<String> = None;
        for (executable, options) in commands {
            let output = Command::new(executable)
                .args(options)
                .args(["-W0".as_ref(), file.path()])
                .env("SUPERGEN_WARMUP", "2")
                .output()?;
            let printed = String::from_utf8_lossy(&output.stdout);
            let expected = reference.get_or_insert_with(|| printed.to_string());
            let difference = if output.status.success() {
                let lines = expected.lines().chain(["(the end)"]).zip(printed.lines().chain(["(the end)"]));
                lines
                    .map(|(expected, found)| (expected.to_owned(), found.to_owned()))
                    .find(|(expected, found)| expected != found)
            } else {
                Some((
                    "success".into(),
                    format!("{}: {}", output.status, String::from_utf8_lossy(&output.stderr)),
                ))
            };
            if let Some((expected, found)) = difference {
                return Ok(Some(Disagreement {
                    command: format!("{} {}", executable.display(), options.join(" ")),
                    expected,
                    found,
                }));
            }
        }
        Ok(None)
    }

    /// Removes statements from `program` for as long as the same command still disagrees.
    pub fn shrink(
        &self,
        mut program: Program,
        mut disagreement: Disagreement,
    ) -> io::Result<(Program, Disagreement)> {
        let mut index = 0;
        while let Some(smaller) = program.without(index) {
            match self.compare(&smaller)?.filter(|still| still.command == disagreement.command) {
                Some(still) => (program, disagreement) = (smaller, still),
                None => index += 1,
            }
        }
        Ok((program, disagreement))
    }
}
