//! `test`: every test, and then the Ruby programs again on the other dispatcher.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

/// A development build dispatches from a loop. Tail calls need these settings, in one crate only.
const TAIL_CALLS: [&str; 4] = [
    "--config=profile.dev.package.superrb-interpreter.opt-level=2",
    "--config=profile.dev.package.superrb-interpreter.debug-assertions=false",
    "--config=profile.dev.package.superrb-interpreter.overflow-checks=false",
    "--test=programs",
];

pub fn run(manifest: &Path) -> Result<()> {
    for (dispatcher, options) in [("loop", &[][..]), ("tail calls", &TAIL_CALLS)] {
        let mut command = Command::new(env!("CARGO"));
        command.args(["test", "--locked", "--workspace", "--manifest-path"]).arg(manifest).args(options);
        let status = command.env("SUPERRB_EXPECTED_DISPATCHER", dispatcher).status()?;
        ensure!(status.success(), "the tests failed with the dispatcher that uses {dispatcher}");
    }
    Ok(())
}
