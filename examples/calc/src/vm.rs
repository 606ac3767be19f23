//! The machine that the definitions describe, and the Rust functions that they call.

use std::io::{self, Write};

use supergen::{Bytecode, Engine, Label, Options, Origin, Pc, Registers};

supergen::bytecode!();
supergen::interpreter!();

type Value = u64;

/// A compiled program.
pub struct Program {
    pub bytecode: Bytecode<Insn>,
    pub variables: usize,
    /// The label of its `stop`.
    pub end: Label,
}

struct Vm {
    engine: Engine<Insn>,
    end: Pc,
    outcome: io::Result<()>,
}

impl Vm {
    /// Called when an extern raises. It says where the interpreter goes on.
    fn unwind(&mut self, error: io::Error) {
        self.outcome = Err(error);
        self.engine.registers.pc = self.end;
    }
}

fn print_int(n: i32) -> io::Result<()> {
    writeln!(io::stdout(), "{n}")
}

fn print_float(x: f64) -> io::Result<()> {
    writeln!(io::stdout(), "{x:?}")
}

/// `prepare` sees the engine before any code is loaded.
pub fn run(program: &Program, file: &str, prepare: impl FnOnce(&Engine<Insn>)) -> io::Result<()> {
    let mut engine = Engine::new(&INTERPRETER, Options::from_env());
    prepare(&engine);
    let code =
        engine.load(&program.bytecode, Origin { name: "main".into(), file: file.into(), sealed: false });
    // The variables, a spare word, and then the stack.
    let bottom = program.variables + 1;
    let mut memory: Vec<Value> = vec![0; bottom + program.bytecode.max_depth() as usize];
    let fp = memory.as_mut_ptr();
    engine.registers = Registers { pc: code.entry(), fp: fp.cast(), sp: fp.wrapping_add(bottom).cast() };
    let mut vm = Vm { engine, end: code.pc_of(program.end), outcome: Ok(()) };
    // SAFETY: the code is loaded, and `memory` has room for its variables and its deepest stack.
    unsafe { (INTERPRETER.run)((&raw mut vm).cast()) };
    vm.outcome.and(vm.engine.finish())
}
