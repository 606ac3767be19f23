//! Compiles calc's language, in which words take their arguments from the stack: `1 2 + =x  x print`.

use std::collections::HashMap;
use std::error::Error;

use supergen::{Assembler, Label};

use crate::vm::{Insn, Program};

/// A `while ... do ... end` or an `if ... end` that is still open.
struct Block {
    repeat: Option<Label>,
    end: Label,
}

#[derive(Default)]
struct Compiler<'s> {
    code: Assembler<Insn>,
    variables: HashMap<&'s str, u16>,
    blocks: Vec<Block>,
}

pub fn compile(source: &str) -> Result<Program, Box<dyn Error>> {
    let mut compiler = Compiler::default();
    for (line, text) in (1..).zip(source.trim_start_matches('\u{feff}').lines()) {
        compiler.code.set_line(line);
        for word in text.split_whitespace().take_while(|word| !word.starts_with('#')) {
            compiler.word(word).map_err(|problem| format!("line {line}: `{word}` {problem}"))?;
        }
    }
    let Compiler { mut code, variables, blocks } = compiler;
    if !blocks.is_empty() {
        return Err("an `end` is missing".into());
    }
    let end = code.label();
    code.bind(end);
    code.emit(Insn::Stop);
    Ok(Program { bytecode: code.finish()?, variables: variables.len(), end })
}

impl<'s> Compiler<'s> {
    fn word(&mut self, word: &'s str) -> Result<(), &'static str> {
        let insn = match word {
            "+" => Insn::Add,
            "-" => Insn::Subtract,
            "*" => Insn::Multiply,
            "/" => Insn::Divide,
            "<" => Insn::Less,
            "print" => Insn::Print,
            "while" => {
                let (start, end) = (self.code.label(), self.code.label());
                self.code.bind(start);
                self.blocks.push(Block { repeat: Some(start), end });
                return Ok(());
            }
            "do" => Insn::JumpIfZero { target: self.blocks.last().ok_or("needs a `while`")?.end },
            "if" => {
                let end = self.code.label();
                self.blocks.push(Block { repeat: None, end });
                Insn::JumpIfZero { target: end }
            }
            "end" => {
                let Block { repeat, end } = self.blocks.pop().ok_or("has nothing to close")?;
                repeat.into_iter().for_each(|target| self.code.emit(Insn::Jump { target }));
                self.code.bind(end);
                return Ok(());
            }
            _ if let Ok(n) = word.parse() => Insn::Int { n },
            _ if let Ok(x) = word.parse() => Insn::Float { x },
            _ if let Some(name) = word.strip_prefix('=') => {
                let unused = self.variables.len().try_into().map_err(|_| "is one variable too many")?;
                Insn::Store { index: *self.variables.entry(name).or_insert(unused) }
            }
            _ => Insn::Load { index: *self.variables.get(word).ok_or("is not defined")? },
        };
        self.code.emit(insn);
        Ok(())
    }
}
