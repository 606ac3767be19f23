//! The compiler's state, and how a scope of the source becomes a unit.

use std::fmt::Display;
use std::mem;
use std::rc::Rc;

use hashbrown::HashMap;
use ruby_prism::{CommandLineFlag, ConstantId, ConstantList, Location, Node, ProgramNode};
use superrb_bytecode::{Call, Encoding, Insn, Symbol, Unit, UnitKind};

use crate::code::Code;
use crate::jumps::Control;
use crate::parameters::Signature;
use crate::scopes::{Findings, Role, Scope};
use crate::{ErrorKind, Kind, Options, SyntaxError, Warning};

/// How deep a syntax tree may be. Only chains such as `a + b + c` get past Prism's own limit.
const MAX_NESTING: usize = 200_000;

/// What the code around an expression does with its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Want {
    /// Takes it from the stack.
    Value,
    /// Nothing.
    Effect,
    /// Leaves the frame with it. No `ensure` stands in the way.
    Return,
}

impl Want {
    /// Whether the value has to be computed.
    pub fn is_used(self) -> bool {
        self != Self::Effect
    }

    /// How many values the expression adds to the stack.
    pub fn pushes(self) -> usize {
        usize::from(self == Self::Value)
    }

    /// What to ask of an expression when more code must run after it.
    pub fn deferred(self) -> Self {
        if self.is_used() { Self::Value } else { Self::Effect }
    }
}

/// What is known of a scope before its body is compiled.
pub(crate) struct Header<'pr> {
    pub kind: UnitKind,
    pub role: Role,
    pub label: Symbol,
    pub location: Location<'pr>,
    pub locals: Option<ConstantList<'pr>>,
    pub signature: Signature<'pr>,
}

pub(crate) struct Compiler<'a> {
    pub options: &'a Options,
    pub encoding: Encoding,
    /// Whether refinements may be active here.
    pub refined: bool,
    /// Whether the stack is known to be deep enough for the whole text.
    pub has_room: bool,
    /// The enclosing scopes, with the one being compiled last.
    pub scopes: Vec<Scope>,
    pub code: Code,
    /// The loops and protected regions around this point of the unit, innermost last.
    pub controls: Vec<Control>,
    /// By the scope's depth and where it starts.
    pub findings: HashMap<(usize, u32), Findings>,
    /// How many `ensure` clauses enclose this point.
    pub ensure_nesting: usize,
    nesting: usize,
    line: i32,
    error: Option<SyntaxError>,
    warnings: &'a mut Vec<Warning>,
}

/// The symbol for a name in the tree.
pub(crate) fn intern(name: ConstantId) -> Symbol {
    Symbol::new(name.as_slice())
}

impl<'a> Compiler<'a> {
    pub fn new(options: &'a Options, encoding: Encoding, warnings: &'a mut Vec<Warning>) -> Self {
        Self {
            options,
            encoding,
            refined: options.refined,
            scopes: Vec::new(),
            code: Code::default(),
            controls: Vec::new(),
            findings: HashMap::new(),
            ensure_nesting: 0,
            nesting: 0,
            has_room: false,
            line: options.line,
            error: None,
            warnings,
        }
    }

    pub fn program(mut self, root: &ProgramNode) -> Result<Rc<Unit>, SyntaxError> {
        let (kind, label) = match &self.options.kind {
            Kind::Main => (UnitKind::Top, Symbol::new("<main>")),
            Kind::Required => (UnitKind::Top, Symbol::new("<top (required)>")),
            Kind::Eval { scopes } => {
                self.scopes.extend(scopes.iter().rev().map(|unit| Scope::of_running(unit)));
                (UnitKind::Eval, scopes.first().map_or_else(|| Symbol::new("<main>"), |unit| unit.label))
            }
        };
        let (location, locals) = (root.location(), Some(root.locals()));
        let header = Header { kind, role: Role::Plain, label, location, locals, signature: Signature::None };
        let statements = root.statements();
        let unit = self.unit(&header, |this| {
            this.begin_blocks(&statements.as_node());
            this.statements(Some(root.statements()), Want::Return);
        });
        self.error.map_or_else(|| Ok(unit.expect("a unit is missing only after an error")), Err)
    }

    /// Compiles the `BEGIN` blocks among `statements`, which `-n` and `-p` have put in a loop.
    fn begin_blocks(&mut self, statements: &Node) {
        let looped = [CommandLineFlag::N, CommandLineFlag::P]
            .iter()
            .any(|flag| self.options.command_line.contains(flag));
        for statement in statements.as_statements_node().iter().flat_map(|node| node.body().iter()) {
            if let Some(block) = statement.as_pre_execution_node() {
                block.statements().inspect(|body| self.begin_blocks(&body.as_node()));
                self.statements(block.statements(), Want::Effect);
            } else if let Some(body) =
                statement.as_while_node().filter(|_| looped).and_then(|node| node.statements())
            {
                self.begin_blocks(&body.as_node());
            }
        }
    }

    /// Compiles a scope. `body` must leave the frame. The result is `None` only after an error.
    ///
    /// The body is compiled on the guess that it has no flip-flop and never needs its block as an
    /// object. When that proves wrong it is compiled once more, which is cheaper than a survey of
    /// every scope and cannot disagree with the code that is emitted.
    pub fn unit(&mut self, header: &Header, body: impl Fn(&mut Self)) -> Option<Rc<Unit>> {
        let (outer_code, outer_controls) = (mem::take(&mut self.code), mem::take(&mut self.controls));
        let (outer_line, refined) = (self.line, self.refined);
        let is_whole_text = matches!(header.kind, UnitKind::Top | UnitKind::Eval);
        let line = if is_whole_text { self.options.line } else { header.location.start_line() };
        let scope = loop {
            self.set_line(line);
            self.open_scope(header);
            let start = self.code.head_here();
            self.prologue(&header.signature);
            body(self);
            self.set_line(line);
            self.spread_entry(start);
            let scope = self.scopes.pop().expect("the scope was opened above");
            if !scope.stale || self.error.is_some() {
                break scope;
            }
            (self.code, self.refined) = (Code::default(), refined);
        };
        let code = mem::replace(&mut self.code, outer_code);
        self.controls = outer_controls;
        self.set_line(line);
        let unit = self.assemble(scope, code, line);
        self.set_line(outer_line);
        unit
    }

    fn assemble(&mut self, scope: Scope, mut code: Code, line: i32) -> Option<Rc<Unit>> {
        if code.overflowed || scope.locals.len() >= usize::from(u16::MAX) {
            self.refuse(format_args!("{} has more than 65,534 variables or pending values", scope.label));
        }
        if self.error.is_some() {
            return None;
        }
        let assembled = code.take_assembler().finish();
        let bytecode =
            assembled.map_err(|error| self.refuse(format_args!("cannot compile {}: {error}", scope.label)));
        Some(Rc::new(Unit {
            kind: scope.kind,
            label: scope.label,
            file: self.options.file.clone(),
            line,
            sealed: self.options.sealed,
            passes: self.options.passes,
            locals: scope.locals.into(),
            parameters: scope.parameters,
            bytecode: bytecode.ok()?,
            literals: code.literals.into(),
            keyword_lists: code.keyword_lists.into(),
            case_tables: code.case_tables.into(),
            children: code.children.into(),
        }))
    }

    /// Fails the compilation at the current line. The first reason is the one reported.
    pub fn refuse(&mut self, reason: impl Display) {
        let message = format!("{}:{}: {reason}", self.options.file, self.line);
        self.error.get_or_insert(SyntaxError { kind: ErrorKind::Syntax, message });
        self.code.overflowed = true;
    }

    /// Warns about the current line, once however often it is compiled.
    pub fn warn(&mut self, message: &str) {
        let warning = Warning { line: self.line, message: message.into(), verbose: false };
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// Goes one level down the tree, on a larger native stack if need be.
    pub fn descend(&mut self, compile: impl FnOnce(&mut Self)) {
        if self.nesting == MAX_NESTING {
            self.refuse("expression is nested too deeply");
        }
        if self.error.is_some() {
            self.code.overflowed = true;
            return;
        }
        self.nesting += 1;
        if self.has_room {
            compile(self);
        } else {
            stacker::maybe_grow(256 << 10, 16 << 20, || compile(self));
        }
        self.nesting -= 1;
    }

    /// Attributes the instructions that follow to the line on which `location` starts.
    pub fn at(&mut self, location: &Location) {
        self.set_line(location.start_line());
    }

    fn set_line(&mut self, line: i32) {
        self.line = line;
        self.code.assembler.set_line(line);
    }

    pub fn emit(&mut self, insn: Insn) {
        self.code.emit(insn);
    }

    /// Does what is wanted with the value on top of the stack.
    pub fn deliver(&mut self, want: Want) {
        match want {
            Want::Value => {}
            Want::Effect => self.emit(Insn::Pop),
            Want::Return => self.emit(Insn::Leave { below: self.scope().locals.len() as u32 + 1 }),
        }
    }

    /// Delivers the value of an instruction that has no effect.
    pub fn deliver_pure(&mut self, insn: Insn, want: Want) {
        if want.is_used() {
            self.emit(insn);
            self.deliver(want);
        }
    }

    /// Pushes the result of a method of the hidden object, given what `arguments` pushes.
    pub fn core(&mut self, method: &str, arguments: impl FnOnce(&mut Self)) {
        self.emit(Insn::Putcore);
        let (depth, line) = (self.code.depth(), self.line);
        arguments(self);
        self.set_line(line);
        self.send_core(method, self.code.depth().saturating_sub(depth));
    }

    /// [`core`](Self::core) for a method that takes one name.
    pub fn core_with_name(&mut self, method: &str, name: Symbol) {
        self.core(method, |this| this.emit(Insn::Putsymbol { name }));
    }

    /// Calls a method of the hidden object, which lies under `argc` arguments.
    pub fn send_core(&mut self, method: &str, argc: usize) {
        let argc = self.code.count(argc);
        self.emit(Insn::Send { name: Symbol::new(method), argc, call: Call::default() });
    }
}
