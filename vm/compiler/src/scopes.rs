//! Scopes, and where their variables are.

use hashbrown::HashMap;
use ruby_prism::{ConstantId, Node};
use superrb_bytecode::{Insn, Local, Outer, Parameters, Symbol, Unit, UnitKind};

use crate::code::Target;
use crate::compiler::{Compiler, Header, intern};

/// The names of variables that a program cannot spell.
pub(crate) mod hidden {
    pub const REST: &str = "*";
    pub const KEYWORD_REST: &str = "**";
    pub const BLOCK: &str = "&";
    pub const IT: &str = "%it";
    pub const DESTRUCTURED: &str = "%destructured";
    pub const FLIP_FLOP: &str = "%flip-flop";
}

/// What sets a scope apart from others of its kind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Plain,
    /// A `->` literal: `return` and `break` leave its own frame.
    Lambda,
    /// A block that the source does not show as a scope, such as the body of a `for`.
    Transparent,
}

/// What compiling a scope's body revealed, which its frame must provide for.
#[derive(Default)]
pub(crate) struct Findings {
    /// Whether the block parameter is needed as an object.
    block_escapes: bool,
    /// Where each flip-flop starts in the source.
    flip_flops: Vec<u32>,
}

pub(crate) struct Scope {
    pub kind: UnitKind,
    pub role: Role,
    pub label: Symbol,
    pub locals: Vec<Symbol>,
    pub parameters: Parameters,
    /// The variable of a block parameter that is never made a `Proc`, and so stays nil.
    pub lazy_block: Option<usize>,
    /// Where `redo` goes in a block.
    pub restart: Option<Target>,
    /// Whether there are new findings, so that the scope must be compiled again.
    pub stale: bool,
    start: u32,
    positions: HashMap<Symbol, usize>,
}

/// A variable: its scope's place among the enclosing ones, and its position there.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Variable {
    pub scope: usize,
    pub position: usize,
}

impl Scope {
    fn new(kind: UnitKind, role: Role, label: Symbol, start: u32) -> Self {
        let (locals, parameters, positions) = Default::default();
        Self {
            kind,
            role,
            label,
            locals,
            parameters,
            lazy_block: None,
            restart: None,
            stale: false,
            start,
            positions,
        }
    }

    /// The scope of a frame that evaluated text runs in.
    pub fn of_running(unit: &Unit) -> Self {
        let mut scope = Self::new(unit.kind, Role::Plain, unit.label, 0);
        unit.locals.iter().for_each(|&name| scope.declare(name));
        scope.parameters = unit.parameters.clone();
        scope
    }

    /// Adds a variable. Of several with one name, such as `_`, the name means the first.
    pub fn declare(&mut self, name: Symbol) {
        self.positions.entry(name).or_insert(self.locals.len());
        self.locals.push(name);
    }

    fn sees_outer_variables(&self) -> bool {
        matches!(self.kind, UnitKind::Block | UnitKind::Eval)
    }
}

impl Compiler<'_> {
    pub fn scope(&self) -> &Scope {
        &self.scopes[self.scopes.len() - 1]
    }

    pub fn scope_mut(&mut self) -> &mut Scope {
        self.scopes.last_mut().expect("code is compiled within a scope")
    }

    /// Enters a scope, with all its variables declared.
    pub fn open_scope(&mut self, header: &Header) {
        let start = header.location.start();
        let mut scope = Scope::new(header.kind, header.role, header.label, start);
        header.signature.declare(&mut scope, &mut self.code);
        let findings = self.findings.get(&(self.scopes.len(), start));
        if scope.kind == UnitKind::Method
            && scope.parameters.block
            && !findings.is_some_and(|f| f.block_escapes)
        {
            scope.lazy_block = Some(scope.parameters.block_position());
            scope.parameters.block_is_lazy = true;
        }
        for name in header.locals.iter().flatten().map(intern) {
            if !scope.positions.contains_key(&name) {
                scope.declare(name);
            }
        }
        for _ in findings.iter().flat_map(|findings| &findings.flip_flops) {
            scope.declare(Symbol::new(hidden::FLIP_FLOP));
        }
        self.scopes.push(scope);
    }

    /// The method, class body or file that the blocks around this point belong to.
    pub fn home(&self) -> usize {
        self.scopes.iter().rposition(|scope| !scope.sees_outer_variables()).unwrap_or(0)
    }

    /// How many frames out `scope` runs.
    pub fn distance(&mut self, scope: usize) -> u16 {
        self.code.count(self.scopes.len() - 1 - scope)
    }

    /// The variable called `name`, `depth` scopes out as the source shows them.
    pub fn variable(&mut self, name: Symbol, depth: u32) -> Variable {
        let visible =
            self.scopes.iter().enumerate().rev().filter(|(_, scope)| scope.role != Role::Transparent);
        let mut candidates = visible.skip(depth as usize);
        let found =
            candidates.find_map(|(scope, it)| Some(Variable { scope, position: *it.positions.get(&name)? }));
        found.unwrap_or_else(|| {
            self.refuse(format_args!("no variable {name} is in scope"));
            Variable { scope: self.scopes.len() - 1, position: 0 }
        })
    }

    /// The variable that a node of the tree names.
    pub fn named_variable(&mut self, name: ConstantId, depth: u32) -> Variable {
        self.variable(intern(name), depth)
    }

    /// The variable at `position` in the scope being compiled.
    pub fn own_variable(&self, position: usize) -> Variable {
        Variable { scope: self.scopes.len() - 1, position }
    }

    /// Pushes a parameter that has no name, such as `*`.
    pub fn get_hidden(&mut self, name: &str) {
        let variable = self.variable(Symbol::new(name), 0);
        self.get(variable);
    }

    pub fn get(&mut self, variable: Variable) {
        let insn = match self.locate(variable) {
            (index, 0) => Insn::Getlocal { index: Local(index) },
            (index, 1) => Insn::Getouter { index: Outer(index) },
            (index, depth) => Insn::Getdistant { index: Outer(index), depth },
        };
        self.emit(insn);
    }

    pub fn set(&mut self, variable: Variable) {
        let insn = match self.locate(variable) {
            (index, 0) => Insn::Setlocal { index: Local(index) },
            (index, 1) => Insn::Setouter { index: Outer(index) },
            (index, depth) => Insn::Setdistant { index: Outer(index), depth },
        };
        self.emit(insn);
    }

    /// A variable's distance below its frame's header, and how many frames out that is.
    pub fn locate(&mut self, Variable { scope, position }: Variable) -> (u32, u16) {
        if self.scopes[scope].lazy_block == Some(position) {
            self.expose_block();
        }
        ((self.scopes[scope].locals.len() - position) as u32, self.distance(scope))
    }

    /// Notes that the enclosing method's block parameter has to be a real variable.
    pub fn expose_block(&mut self) {
        let home = self.home();
        if self.scopes[home].lazy_block.take().is_some() {
            self.revise(home).block_escapes = true;
        }
    }

    fn revise(&mut self, scope: usize) -> &mut Findings {
        self.scopes[scope].stale = true;
        self.findings.entry((scope, self.scopes[scope].start)).or_default()
    }

    /// Whether `node` reads a block parameter that exists only as the frame's block.
    pub fn is_lazy_block(&mut self, node: &Node) -> bool {
        let Some(read) = node.as_local_variable_read_node() else { return false };
        let scope = self.home();
        let Some(position) = self.scopes[scope].lazy_block else { return false };
        self.named_variable(read.name(), read.depth()) == Variable { scope, position }
    }

    /// Pushes the enclosing method's block, or nil outside a method.
    pub fn get_block(&mut self) {
        let home = self.home();
        let depth = self.distance(home);
        let in_method = self.scopes[home].kind == UnitKind::Method;
        self.emit(if in_method { Insn::Getblockhandler { depth } } else { Insn::Putnil });
    }

    /// The variable that holds the state of the flip-flop at `start`. Blocks share their home's.
    /// It is `None` when the frame has no room for it yet, and will be compiled again.
    pub fn flip_flop_state(&mut self, start: u32) -> Option<Variable> {
        let scope = self.scopes.iter().rposition(|scope| scope.kind != UnitKind::Block).unwrap_or(0);
        let Scope { stale, ref locals, start: scope_start, .. } = self.scopes[scope];
        let known = self.findings.get(&(scope, scope_start)).map_or(&[][..], |findings| &findings.flip_flops);
        match known.iter().position(|&known| known == start) {
            Some(_) if stale => None,
            Some(index) => Some(Variable { scope, position: locals.len() - 1 - index }),
            None => {
                self.revise(scope).flip_flops.push(start);
                None
            }
        }
    }
}
