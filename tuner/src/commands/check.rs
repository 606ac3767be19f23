//! `check`: reports mistakes in the definitions and stale entries of a set, without compiling anything.

use std::fmt;

use anyhow::Result;
use serde::Serialize;
use supergen_codegen::fuse;

use super::Session;
use crate::console::{self, counted};
use crate::guest::Name;

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// The set to check too, or `none`
    #[arg(long, value_name = "NAME", default_value_t)]
    set: Name,
}

#[derive(Serialize)]
struct Outcome {
    instructions: usize,
    arms: usize,
    superinstructions: usize,
    /// The entries that a build would leave out.
    stale: Vec<String>,
}

impl Arguments {
    pub fn run(self, session: &Session) -> Result<()> {
        let ir = session.definitions()?.ir;
        let set = session.read_set(&self.set)?;
        let mut stale = Vec::new();
        for entry in &set.superinstructions {
            if let Err(reason) = fuse::analyse(&ir, &entry.sequence, entry.loops) {
                console::warn(format_args!("a build leaves out `{}`: {reason}", entry.name));
                stale.push(entry.name.clone());
            }
        }
        session.print(&Outcome {
            instructions: ir.instructions.len(),
            arms: ir.instructions.iter().map(|instruction| instruction.arms.len()).sum(),
            superinstructions: set.superinstructions.len() - stale.len(),
            stale,
        })
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (instructions, arms) = (counted(self.instructions, "instruction"), counted(self.arms, "arm"));
        write!(
            f,
            "No mistakes in {instructions} with {arms}, and {}.",
            counted(self.superinstructions, "superinstruction")
        )
    }
}
