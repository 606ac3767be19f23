//! `build`: compiles the VM with a named set.

use std::fmt;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use serde::Serialize;

use super::Session;
use crate::cargo::{self, Variant};
use crate::console::{counted, shown};
use crate::guest::Name;

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// The set's name, or `none`
    #[arg(long, visible_alias = "name", value_name = "NAME", default_value_t)]
    set: Name,
}

#[derive(Serialize)]
pub(super) struct Outcome {
    pub executable: PathBuf,
    superinstructions: usize,
    seconds: f64,
}

impl Arguments {
    pub fn run(self, session: &Session) -> Result<()> {
        session.print(&build(session, &self.set)?)
    }
}

pub(super) fn build(session: &Session, name: &Name) -> Result<Outcome> {
    let superinstructions = session.read_set(name)?.superinstructions.len();
    let set = if name.is_none() { name.to_string().into() } else { session.guest.set_path(name) };
    let started = Instant::now();
    let executable = cargo::build_variant(&session.guest, name, &Variant { set, ..Variant::default() })?;
    Ok(Outcome { executable, superinstructions, seconds: started.elapsed().as_secs_f64() })
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let size = counted(self.superinstructions, "superinstruction");
        write!(f, "Built {} with {size} in {:.1} s.", shown(&self.executable), self.seconds)
    }
}
