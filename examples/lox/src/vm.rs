//! The state of a running program: how it starts, finds its roots, and stops at an error.

use std::io::{self, Write};
use std::time::Instant;

use supergen::{Assembler, Code, Engine, Options, Origin, Pc};

use crate::bytecode::{Insn, Program, Register};
use crate::error::{Failure, RuntimeError};
use crate::heap::{Gc, Heap, Object, Pool};
use crate::interpreter::INTERPRETER;
use crate::object::{Closure, Function, Shape};
use crate::table::Table;
use crate::value::Value;

const STACK_WORDS: usize = 1 << 20;
const LONGEST_TRACE: usize = 20;

/// The first registers of a call. The collector reads them as values, and takes addresses for numbers.
#[repr(C)]
pub struct Frame {
    pub callee: Value,
    pub return_pc: Pc,
    pub caller: *mut Frame,
    pub this: Value,
}

const _: () = assert!(size_of::<Frame>() == (Register(0).this().0 as usize + 1) * size_of::<Value>());

pub struct Vm {
    pub engine: Engine<Insn>,
    /// A frame at or past this address cannot call.
    pub stack_limit: *mut Frame,
    pub globals: Table<Value>,
    pub empty_shape: &'static Shape,
    pub heap: Heap,
    pub functions: &'static [Function],
    pub program: Program,
    pub output: Box<dyn Write>,
    pub started: Instant,
    /// Whether to collect before every allocation.
    pub stress: bool,
    stack: *mut Value,
    exit: Code<Insn>,
    failure: Option<Failure>,
}

impl Vm {
    pub fn new(mut program: Program, heap: Heap, file: &str, output: Box<dyn Write>) -> Vm {
        let engine = Engine::new(&INTERPRETER, Options::from_env());
        let load = |name: &str, bytecode: &_| {
            engine.load(bytecode, Origin { name: name.into(), file: file.into(), sealed: false })
        };
        let functions = program.routines.drain(..).map(|source| {
            let code = load(&source.name, &source.bytecode);
            Function { entry: code.entry(), arity: source.arity, code, source }
        });
        let functions = Vec::leak(functions.collect());

        let mut exit = Assembler::new();
        exit.emit(Insn::Stop);
        let exit = load("exit", &exit.finish().expect("`stop` never falls through"));

        let globals = Table::filled(program.globals.len(), Value::UNDEFINED);
        if let Some(clock) = program.globals.get_index_of("clock") {
            globals.set(clock, Value::CLOCK);
        }
        // Past the limit there is room for the last caller's frame and its callee's.
        let stack =
            Vec::leak(vec![0u64; STACK_WORDS + 2 * program.largest_frame]).as_mut_ptr().cast::<Value>();
        Vm {
            stack_limit: stack.wrapping_add(STACK_WORDS).cast(),
            empty_shape: Box::leak(Box::new(Shape::empty(program.names.len()))),
            started: Instant::now(),
            stress: false,
            failure: None,
            engine,
            globals,
            heap,
            functions,
            program,
            output,
            stack,
            exit,
        }
    }

    pub fn run(&mut self) -> Result<(), Failure> {
        let (script, frame) = (self.heap.closures.take(), self.stack.cast::<Frame>());
        script.function.set(self.functions.last());
        let header =
            Frame { callee: script.into(), return_pc: self.exit.entry(), caller: frame, this: Value::NIL };
        self.engine.registers.pc = script.function().entry;
        self.engine.registers.fp = frame.cast();
        let run = self.engine.interpreter().run;
        // SAFETY: the stack has room for the largest frame, and the compiler's operands name only
        // registers of that frame and entries of this program's tables.
        unsafe {
            frame.write(header);
            run(std::ptr::from_mut(self).cast());
        }
        self.failure.take().map_or(Ok(()), Err)
    }

    pub fn finish(&mut self) -> io::Result<()> {
        self.output.flush().and(self.engine.finish())
    }

    /// Reads a register of a frame that the interpreter gave.
    pub fn read(&self, frame: *mut Frame, register: Register) -> Value {
        // SAFETY: the frame and its registers are within the stack, all of which is initialised.
        unsafe { self.stack.add(self.depth(frame) + register.index()).read() }
    }

    /// The closure that runs in `frame`.
    pub fn callee(&self, frame: *mut Frame) -> Gc<Closure> {
        self.read(frame, Register(0)).object().expect("a frame starts with its closure")
    }

    fn depth(&self, frame: *mut Frame) -> usize {
        (frame.addr() - self.stack.addr()) / size_of::<Value>()
    }

    /// May collect, so all that is still needed must be in a register of `frame` or of a caller.
    pub fn allocate<T: Object>(&mut self, frame: *mut Frame, pool: fn(&mut Heap) -> &mut Pool<T>) -> Gc<T> {
        if self.stress || pool(&mut self.heap).available == 0 {
            self.restock(frame, pool);
        }
        pool(&mut self.heap).take()
    }

    /// Collects, and leaves free slots in `pool`.
    #[cold]
    pub fn restock<T: Object>(&mut self, frame: *mut Frame, pool: fn(&mut Heap) -> &mut Pool<T>) {
        let words = self.depth(frame) + self.program.largest_frame;
        let stack = (0..words as u32).map(|word| self.read(self.stack.cast(), Register(word)));
        let roots = stack.chain(self.globals.iter()).chain(self.program.constants.iter().copied()).collect();
        let wanted = self.heap.collect(roots);
        let pool = pool(&mut self.heap);
        pool.reserve(if self.stress { 1 } else { wanted });
        if self.stress {
            // Instructions take instances without asking, until none is left.
            pool.available = 1;
        }
    }

    /// Records `error` and sends the interpreter to `stop`. Generated code calls this when an extern raises.
    pub fn unwind(&mut self, error: RuntimeError) {
        let (mut pc, mut frame) = (self.engine.registers.pc, self.engine.registers.fp.cast::<Frame>());
        let mut trace = Vec::new();
        while pc != self.exit.entry() {
            if trace.len() == LONGEST_TRACE {
                trace.push("...".to_owned());
                break;
            }
            let Function { code, source, .. } = self.callee(frame).function();
            trace.push(format!(
                "[line {}] in {}",
                source.bytecode.line_at(code.index_before(pc)),
                source.name
            ));
            // SAFETY: every call fills in the header of its frame, as `run` does for the first.
            (pc, frame) = unsafe { ((*frame).return_pc, (*frame).caller) };
        }
        self.failure = Some(Failure { error, trace });
        self.engine.registers.pc = self.exit.entry();
    }
}
