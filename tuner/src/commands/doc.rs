//! `doc`: the instruction set's reference, in Markdown, from the definitions.

use std::fmt;
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use supergen_codegen::ir;

use super::Session;
use crate::console::{self, shown, table};
use crate::files;

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// Write the reference here, not to standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

#[derive(Serialize)]
struct Reference {
    guest: String,
    instructions: Vec<Instruction>,
    assumptions: Vec<Assumption>,
}

#[derive(Serialize)]
struct Instruction {
    name: String,
    /// The name of its file, without the ending.
    family: String,
    operands: Vec<String>,
    effect: String,
    cache: Option<String>,
    docs: String,
    arms: Vec<Arm>,
}

#[derive(Serialize)]
struct Arm {
    name: String,
    inputs: Vec<String>,
    condition: Option<String>,
    assumes: Vec<String>,
    ends_superinstruction: bool,
    docs: String,
}

#[derive(Serialize)]
struct Assumption {
    name: String,
    docs: String,
}

impl Arguments {
    pub fn run(self, session: &Session) -> Result<()> {
        let ir = session.definitions()?.ir;
        let assumption = |it: &ir::Assumption| Assumption { name: it.name.clone(), docs: one_line(&it.docs) };
        let reference = Reference {
            guest: session.guest.binary.clone(),
            instructions: ir
                .instructions
                .iter()
                .map(|instruction| Instruction::of(instruction, &ir))
                .collect(),
            assumptions: ir.assumptions.iter().map(assumption).collect(),
        };
        match self.out {
            Some(path) => {
                files::write(&path, &console::render(&reference, session.json)?)?;
                console::announce("Wrote", shown(&path));
                Ok(())
            }
            None => session.print(&reference),
        }
    }
}

impl Instruction {
    fn of(instruction: &ir::Instruction, ir: &ir::Definitions) -> Self {
        let arm = |arm: &ir::Arm| {
            let typed = |&(input, repr): &(usize, ir::ReprId)| {
                format!("{}: {}", instruction.inputs.singles[input], ir[repr].name)
            };
            Arm {
                name: arm.name.clone(),
                inputs: arm.typed_inputs.iter().map(typed).collect(),
                condition: arm
                    .condition
                    .as_ref()
                    .map(|condition| one_line(ir.sources.text(condition.expr.span))),
                assumes: arm.assumptions.iter().map(|&id| ir[id].name.clone()).collect(),
                ends_superinstruction: arm.exits.ends_superinstruction(),
                docs: one_line(&arm.docs),
            }
        };
        let file = std::path::Path::new(ir.sources.locate(instruction.effect_span).0);
        Self {
            name: instruction.name.clone(),
            family: file.file_prefix().unwrap_or_default().to_string_lossy().into_owned(),
            operands: instruction
                .operands
                .iter()
                .map(|it| format!("{}: {}", it.name, ir.type_name(&it.ty)))
                .collect(),
            effect: one_line(ir.sources.text(instruction.effect_span)),
            cache: instruction.cache.as_ref().map(|cache| ir[cache.ty].name.clone()),
            docs: instruction.docs.trim().to_owned(),
            arms: instruction.arms.iter().map(arm).collect(),
        }
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "# The instructions of {}\n", self.guest)?;
        writeln!(
            f,
            "A stack effect reads `(inputs -- outputs)`, deepest first. After `!`, control never falls through."
        )?;
        for family in self.instructions.chunk_by(|a, b| a.family == b.family) {
            writeln!(f, "\n## {}", family[0].family)?;
            family.iter().try_for_each(|instruction| write!(f, "\n{instruction}"))?;
        }
        if !self.assumptions.is_empty() {
            let rows = self.assumptions.iter().map(|it| vec![code(&it.name), cell(&it.docs)]);
            writeln!(f, "\n## Assumptions\n\n{}", table(&["assumption", "meaning"], 2, rows))?;
        }
        Ok(())
    }
}

impl fmt::Display for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let operands =
            if self.operands.is_empty() { String::new() } else { format!("({})", self.operands.join(", ")) };
        let cache = self.cache.as_ref().map(|cache| format!(" cache {cache}")).unwrap_or_default();
        writeln!(f, "### {}\n\n`{0}{operands} {}{cache}`", self.name, self.effect)?;
        if !self.docs.is_empty() {
            writeln!(f, "\n{}", self.docs)?;
        }
        if self.arms.len() > 1 {
            let row = |arm: &Arm| {
                let when: Vec<_> = arm.inputs.iter().chain(&arm.condition).map(|text| code(text)).collect();
                let fuses = if arm.ends_superinstruction { "last" } else { "anywhere" };
                vec![
                    code(&arm.name),
                    when.join(", "),
                    arm.assumes.join(", "),
                    fuses.to_owned(),
                    cell(&arm.docs),
                ]
            };
            writeln!(
                f,
                "\n{}",
                table(&["arm", "when", "assumes", "fuses", "notes"], 5, self.arms.iter().map(row))
            )?;
        }
        Ok(())
    }
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn cell(text: &str) -> String {
    text.replace('|', "\\|")
}

fn code(text: &str) -> String {
    format!("`{}`", cell(text))
}
