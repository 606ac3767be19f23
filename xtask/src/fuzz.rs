//! `fuzz`: runs random programs in every mode, and shrinks the first on which they disagree.

use std::path::PathBuf;

use anyhow::{Result, bail};
use cargo_supergen::cargo;
use cargo_supergen::commands::Session;
use superrb_differential::{Runners, generate};

#[derive(clap::Args)]
pub struct Arguments {
    /// How many programs to run
    #[arg(long, default_value_t = 1000)]
    count: u64,
    /// The seed of the first
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Compare with this CRuby too
    #[arg(long, value_name = "RUBY")]
    reference: Option<PathBuf>,
    /// Run this executable, and do not build the release
    #[arg(long, value_name = "FILE")]
    executable: Option<PathBuf>,
}

impl Arguments {
    pub fn run(self, session: &Session) -> Result<()> {
        let superrb = self.executable.map_or_else(|| cargo::build_release(&session.guest), Ok)?;
        let runners = Runners { superrb, has_jit: true, cruby: self.reference };
        for seed in (self.seed..).take(self.count as usize) {
            let program = generate(seed);
            if let Some(disagreement) = runners.compare(&program)? {
                let (program, found) = runners.shrink(program, disagreement)?;
                println!("{program}");
                bail!(
                    "seed {seed}, shrunk above: `{}` printed\n  {}\nand not\n  {}",
                    found.command.trim(),
                    found.found,
                    found.expected
                );
            }
        }
        println!("{} programs agree in every mode", self.count);
        Ok(())
    }
}
