//! Compiles the syntax tree to register instructions. This file has functions, statements and variables.
//!
//! Registers are allocated like a stack: the frame's header, then variables, then temporaries.

mod conditions;
mod expressions;

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use supergen::Assembler;

use crate::bytecode::{Capture, Global, Insn, Name, Program, Register, Routine};
use crate::heap::Heap;
use crate::scanner::Token;
use crate::syntax::{Class, Expression, Function, Literal, Local, Script, Statement, Variable};
use crate::value::Value;

pub fn compile(script: &Script, heap: &mut Heap) -> Program {
    let mut program = Program { names: ["init".to_owned()].into(), ..Program::default() };
    let (main, _) = Compiler::new(&mut program, heap, &script.captured).routine(&script.main);
    program.routines.push(main);
    program
}

/// Where a variable lives.
enum Place {
    Register(Register),
    /// On the heap, behind this register.
    Shared(Register),
    Captured(u32),
    Global(Global),
}

/// The compiler of one function.
struct Compiler<'c> {
    program: &'c mut Program,
    heap: &'c mut Heap,
    shared: &'c HashSet<Local>,
    code: Assembler<Insn>,
    registers: HashMap<Local, Register>,
    /// The variables of outer functions that this one uses.
    captures: IndexSet<Local>,
    /// The first free register.
    top: Register,
}

impl<'c> Compiler<'c> {
    fn new(program: &'c mut Program, heap: &'c mut Heap, shared: &'c HashSet<Local>) -> Self {
        let (registers, captures) = Default::default();
        Compiler {
            program,
            heap,
            shared,
            code: Assembler::new(),
            registers,
            captures,
            top: Register(0).this(),
        }
    }

    /// Gives the routine, and the variables that whoever makes its closures must find for it.
    fn routine(mut self, function: &Function) -> (Routine, IndexSet<Local>) {
        self.code.set_line(function.line as i32);
        let receiver = self.reserve(self.top);
        if let Some(this) = function.this {
            self.bind(this, receiver);
        }
        for &parameter in &function.parameters {
            let register = self.reserve(self.top);
            self.bind(parameter, register);
        }
        function.body.iter().for_each(|statement| self.statement(statement));
        let bytecode = self.code.finish().expect("every function ends with a return");
        let (name, arity) = (function.name.to_owned(), function.parameters.len() as u32);
        (Routine { name, arity, captures: Vec::new(), bytecode }, self.captures)
    }

    fn closure(&mut self, function: &Function, to: Register) {
        let (mut routine, wanted) = Compiler::new(self.program, self.heap, self.shared).routine(function);
        routine.captures.extend(wanted.into_iter().map(|local| match self.registers.get(&local) {
            Some(&register) => Capture::Register(register),
            None => Capture::Captured(self.captures.insert_full(local).0 as u32),
        }));
        self.code.emit(Insn::Closure { to, function: self.program.routines.len() as u32 });
        self.program.routines.push(routine);
    }

    fn class(&mut self, declaration: &Class) -> Register {
        let (class, name) = (self.reserve(self.top), self.constant(Literal::String(declaration.name)));
        self.code.emit(Insn::Class { to: class, name });
        if let Some((parent, local)) = &declaration.superclass {
            let superclass = self.push(parent);
            self.emit_at(declaration.line, Insn::Inherit { class, superclass });
            self.bind(*local, superclass);
        }
        let from = self.reserve(self.top);
        for method in &declaration.methods {
            self.closure(method, from);
            let name = self.name(method.name);
            self.code.emit(Insn::Method { class, name, from });
        }
        class
    }

    fn statement(&mut self, statement: &Statement) {
        let top = self.top;
        match statement {
            Statement::Expression(expression) => _ = self.operand(expression),
            Statement::Print(value) => {
                let from = self.operand(value);
                self.code.emit(Insn::Print { from });
            }
            Statement::Return(value) => {
                let leave = match value {
                    Expression::Literal(literal) => Insn::LeaveConstant { constant: self.constant(*literal) },
                    _ => Insn::Leave { from: self.operand(value) },
                };
                self.code.emit(leave);
            }
            Statement::Define(Variable::Local(local), value) => return self.define(*local, value),
            Statement::Define(Variable::Global(name), value) => {
                let (from, global) = (self.operand(value), self.global(*name));
                self.code.emit(Insn::DefineGlobal { global, from });
            }
            Statement::Block(statements) => statements.iter().for_each(|statement| self.statement(statement)),
            Statement::If(condition, then, otherwise) => {
                let (skip, end) = (self.code.label(), self.code.label());
                self.branch(condition, false, skip);
                self.statement(then);
                if otherwise.is_some() {
                    self.code.emit(Insn::Jump { target: end });
                }
                self.code.bind(skip);
                otherwise.iter().for_each(|statement| self.statement(statement));
                self.code.bind(end);
            }
            Statement::While(condition, body) => {
                let (start, end) = (self.code.label(), self.code.label());
                self.code.bind(start);
                self.branch(condition, false, end);
                self.statement(body);
                self.code.emit(Insn::Jump { target: start });
                self.code.bind(end);
            }
        }
        self.top = top;
    }

    fn define(&mut self, local: Local, value: &Expression) {
        // A function or class can capture its own variable, which must then exist before it does.
        let early =
            self.shared.contains(&local) && matches!(value, Expression::Function(_) | Expression::Class(_));
        let register = self.push(if early { &Expression::NIL } else { value });
        self.bind(local, register);
        if early {
            self.assign(Variable::Local(local), value);
            self.reserve(register);
        }
    }

    /// Makes the value in `register` the variable `local`.
    fn bind(&mut self, local: Local, register: Register) {
        self.registers.insert(local, register);
        if self.shared.contains(&local) {
            self.code.emit(Insn::Share { variable: register });
        }
    }

    fn place(&mut self, variable: Variable) -> Place {
        match variable {
            Variable::Global(name) => Place::Global(self.global(name)),
            Variable::Local(local) => match self.registers.get(&local) {
                Some(&register) if self.shared.contains(&local) => Place::Shared(register),
                Some(&register) => Place::Register(register),
                None => Place::Captured(self.captures.insert_full(local).0 as u32),
            },
        }
    }

    /// Makes `register` the last one in use.
    fn reserve(&mut self, register: Register) -> Register {
        self.top = Register(register.0 + 1);
        self.program.largest_frame = self.program.largest_frame.max(self.top.index());
        register
    }

    fn emit_at(&mut self, line: u32, insn: Insn) {
        self.code.set_line(line as i32);
        self.code.emit(insn);
    }

    /// Numbers a global, and moves to the line that uses it.
    fn global(&mut self, name: Token) -> Global {
        self.code.set_line(name.line as i32);
        Global(self.program.globals.insert_full(name.text.to_owned()).0 as u32)
    }

    fn name(&mut self, text: &str) -> Name {
        Name(self.program.names.insert_full(text.to_owned()).0 as u32)
    }

    fn constant(&mut self, literal: Literal) -> Value {
        match literal {
            Literal::Nil => Value::NIL,
            Literal::Boolean(true) => Value::TRUE,
            Literal::Boolean(false) => Value::FALSE,
            Literal::Number(number) => Value::number(number),
            Literal::String(text) => *self.program.constants.push_mut(self.heap.intern(text)),
        }
    }
}
