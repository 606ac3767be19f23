//! `expand`: prints what `bytecode!` and `interpreter!` generate.

use anyhow::Result;
use supergen_codegen::emit;

use super::Session;
use crate::guest::Name;

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// Only this macro's output
    #[arg(value_enum, value_name = "MACRO")]
    only: Option<Macro>,
    /// The set to fuse, or `none`
    #[arg(long, value_name = "NAME", default_value_t)]
    set: Name,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Macro {
    Bytecode,
    Interpreter,
}

impl Arguments {
    pub fn run(self, session: &Session) -> Result<()> {
        let ir = session.definitions()?.ir;
        let mut text = String::new();
        for which in self.only.map_or(vec![Macro::Bytecode, Macro::Interpreter], |only| vec![only]) {
            text += &emit::format(match which {
                Macro::Bytecode => emit::bytecode(&ir),
                Macro::Interpreter => {
                    let as_in_release = emit::Options { tail_calls: true, ..emit::Options::default() };
                    emit::interpreter(&ir, &session.read_set(&self.set)?, as_in_release)
                }
            });
        }
        session.print(&text)
    }
}
