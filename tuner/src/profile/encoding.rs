//! Stores each block as one line of text, which keeps a checked-in profile small and its diffs readable.
//!
//! ```text
//! 1200 taken=3:1100 next=4:100 | @12 load(3) push(1) add.integer~5 @13 branch
//! ```
//!
//! That is the count, each edge's block and count, and the steps. `@` sets the line and `~` gives misses.

use std::fmt::Write;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use supergen::profile::{Block, Edge, Routine, Step};
use supergen_codegen::pattern::{Component, Operand};

#[derive(Serialize, Deserialize)]
struct Stored {
    name: String,
    file: String,
    blocks: Vec<String>,
}

pub fn serialize<S: Serializer>(routines: &[Routine], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(routines.iter().map(|routine| Stored {
        name: routine.name.clone(),
        file: routine.file.clone(),
        blocks: routine.blocks.iter().map(print_block).collect(),
    }))
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Routine>, D::Error> {
    let block = |text: &String| {
        parse_block(text).ok_or_else(|| serde::de::Error::custom(format!("`{text:.60}` is not a block")))
    };
    let routine = |Stored { name, file, blocks }| {
        Ok(Routine { name, file, blocks: blocks.iter().map(block).collect::<Result<_, _>>()? })
    };
    Vec::<Stored>::deserialize(deserializer)?.into_iter().map(routine).collect()
}

fn print_block(block: &Block) -> String {
    // Writing to a string cannot fail.
    let mut text = block.count.to_string();
    for (kind, edge) in [("taken", block.taken), ("next", block.fallthrough)] {
        if let Some(Edge { block, count }) = edge {
            _ = write!(text, " {kind}={block}:{count}");
        }
    }
    text.push_str(" |");
    let mut line = 0;
    for step in &block.steps {
        if std::mem::replace(&mut line, step.line) != step.line {
            _ = write!(text, " @{line}");
        }
        let operands = step.operands.iter().map(|operand| operand.map_or(Operand::Any, Operand::Fixed));
        let component = Component {
            instruction: step.instruction.clone(),
            arm: step.arm.clone(),
            operands: if step.operands.iter().any(Option::is_some) { operands.collect() } else { Vec::new() },
            taken: false,
        };
        _ = write!(text, " {component}");
        if step.misses > 0 {
            _ = write!(text, "~{}", step.misses);
        }
    }
    text
}

fn parse_block(text: &str) -> Option<Block> {
    let (head, body) = text.split_once('|')?;
    let mut head = head.split_ascii_whitespace();
    let mut block =
        Block { count: head.next()?.parse().ok()?, steps: Vec::new(), taken: None, fallthrough: None };
    for word in head {
        let (kind, edge) = word.split_once('=')?;
        let (target, count) = edge.split_once(':')?;
        let edge = Some(Edge { block: target.parse().ok()?, count: count.parse().ok()? });
        match kind {
            "taken" => block.taken = edge,
            "next" => block.fallthrough = edge,
            _ => return None,
        }
    }
    let mut line = 0;
    for word in body.split_ascii_whitespace() {
        if let Some(number) = word.strip_prefix('@') {
            line = number.parse().ok()?;
            continue;
        }
        let (component, misses) = word.split_once('~').unwrap_or((word, "0"));
        let Component { instruction, arm, operands, .. } = component.parse().ok()?;
        let value = |operand| if let Operand::Fixed(value) = operand { Some(value) } else { None };
        let operands = operands.into_iter().map(value).collect();
        block.steps.push(Step { instruction, arm, operands, line, misses: misses.parse().ok()? });
    }
    Some(block)
}
