//! Method entries: a name, an owner, a visibility and what the method does.

use std::cell::Cell;

use hashbrown::HashSet;
use superrb_bytecode::Insn;

use crate::calls::builtin::BuiltinFunction;
use crate::heap::header::{Header, Kind};
use crate::value::handle;
use crate::{Array, Iseq, Module, Proc, Result, Symbol, Tracer, Unit, Value, Vm};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    Public,
    Protected,
    Private,
}

/// A method of the core library that is written in Ruby. It is compiled when first needed.
#[derive(Debug)]
pub struct LibraryMethod {
    pub file: &'static str,
    pub line: i32,
    /// The whole `def`.
    pub source: &'static str,
}

/// What a method does.
#[derive(Clone, Copy)]
pub enum Definition {
    Bytecode(Iseq),
    /// [`Method::definition`] compiles it, and so never gives this.
    Library(&'static LibraryMethod),
    /// A Rust function, and the least and most arguments that it takes.
    Builtin {
        function: BuiltinFunction,
        least: u8,
        most: Option<u8>,
    },
    /// Reads this instance variable.
    Reader(Symbol),
    /// Writes this instance variable.
    Writer(Symbol),
    /// Runs a lambda, as `define_method` arranges.
    Block(Proc),
    /// `__send__`: calls the method that the first argument names, with no frame of its own.
    Send {
        public_only: bool,
    },
    /// `Proc#call`: runs the receiver, with no frame of its own.
    CallProc,
    /// `Method#call`: calls the method that this function finds in the receiver, on the object that
    /// it finds there, with no frame of its own.
    Redirect(fn(&mut Vm, Value) -> Result<(Value, Method)>),
    /// Only changes the visibility of an inherited method.
    Inherited,
    /// Hides an inherited method, as `undef` does.
    Undefined,
}

#[derive(Clone)]
#[repr(C)]
pub(crate) struct MethodBody {
    header: Header,
    definition: Cell<Definition>,
    owner: Module,
    /// Where `super` carries on from: the owner, or for an alias the owner of the original.
    home: Module,
    /// The class whose own ancestors it was found in, if its home comes up more than once.
    pub(super) host: Option<Module>,
    name: Symbol,
    original_name: Symbol,
    visibility: Visibility,
}

impl MethodBody {
    pub(crate) fn trace(&self, tracer: &mut Tracer) {
        tracer.mark_all([self.owner, self.home].into_iter().chain(self.host));
        match self.definition.get() {
            Definition::Bytecode(iseq) => tracer.mark(iseq),
            Definition::Block(block) => tracer.mark(block),
            _ => {}
        }
    }
}

handle! {
    /// An entry of a method table. It is not a Ruby object, but may be held and traced like one.
    pub Method(MethodBody) = Method
}

impl Method {
    pub fn new(vm: &Vm, owner: Module, name: Symbol, visibility: Visibility, definition: Definition) -> Self {
        let (header, definition) = (Header::internal(Kind::Method), Cell::new(definition));
        let body = MethodBody {
            header,
            definition,
            owner,
            home: owner,
            host: None,
            name,
            original_name: name,
            visibility,
        };
        Self::allocate(vm, body)
    }

    fn allocate(vm: &Vm, body: MethodBody) -> Self {
        // SAFETY: this is the body of that kind.
        Self(unsafe { vm.allocate_body(MethodBody { header: Header::internal(Kind::Method), ..body }) })
    }

    /// This method under another name, owner or visibility. Its `super` is still the original's.
    pub fn alias(self, vm: &Vm, owner: Module, name: Symbol, visibility: Visibility) -> Self {
        Self::allocate(vm, MethodBody { owner, name, visibility, ..self.body().clone() })
    }

    /// This method as if `owner` had defined it, as `module_function` and `Module#dup` need.
    pub fn copy_to(self, vm: &Vm, owner: Module, visibility: Visibility) -> Self {
        Self::allocate(vm, MethodBody { owner, home: owner, host: None, visibility, ..self.body().clone() })
    }

    /// This method with the owner and visibility of `entry`, as found among the own ancestors of `host`.
    pub(super) fn standing_for(self, vm: &Vm, entry: Self, host: Option<Module>) -> Self {
        Self::allocate(
            vm,
            MethodBody { owner: entry.owner(), visibility: entry.visibility(), host, ..self.body().clone() },
        )
    }

    #[inline]
    pub fn name(self) -> Symbol {
        self.body().name
    }

    /// The name that it was defined with, before any alias.
    #[inline]
    pub fn original_name(self) -> Symbol {
        self.body().original_name
    }

    #[inline]
    pub fn owner(self) -> Module {
        self.body().owner
    }

    /// The module that defined it, before any alias.
    pub fn home(self) -> Module {
        self.body().home
    }

    #[inline]
    pub fn visibility(self) -> Visibility {
        self.body().visibility
    }

    #[inline(always)]
    pub(crate) fn stored_definition(self) -> Definition {
        self.body().definition.get()
    }

    #[inline(always)]
    pub fn definition(self, vm: &Vm) -> Definition {
        if let Definition::Library(source) = self.stored_definition() {
            self.compile(vm, source);
        }
        self.stored_definition()
    }

    #[cold]
    fn compile(self, vm: &Vm, source: &'static LibraryMethod) {
        let home = self.body().home;
        let scope = home.attached().and_then(|object| object.cast::<Module>()).unwrap_or(home);
        let iseq = Iseq::new(
            vm,
            (vm.options.compile_library)(vm, source, vm.options.passes),
            Array::from_slice(vm, &[*scope]),
        );
        self.body().definition.set(Definition::Bytecode(iseq));
        vm.write_barrier(*self);
        vm.forget_calls_of(self.name());
    }

    pub fn is_undefined(self) -> bool {
        matches!(self.stored_definition(), Definition::Undefined)
    }

    pub(super) fn is_inherited(self) -> bool {
        matches!(self.stored_definition(), Definition::Inherited)
    }

    /// Whether the core library defined it, in Rust or in Ruby.
    pub fn is_core(self) -> bool {
        match self.stored_definition() {
            Definition::Builtin { .. }
            | Definition::Library(_)
            | Definition::Send { .. }
            | Definition::Redirect(_)
            | Definition::CallProc => true,
            Definition::Bytecode(iseq) => iseq.unit().sealed,
            _ => false,
        }
    }

    pub(super) fn list_variables(self, names: &mut HashSet<Symbol>) {
        fn list(unit: &Unit, names: &mut HashSet<Symbol>) {
            for insn in unit.bytecode.insns() {
                if let Insn::Setinstancevariable { name } | Insn::Getinstancevariable { name } = insn {
                    names.insert(*name);
                }
            }
            unit.children.iter().for_each(|child| list(child, names));
        }
        match self.stored_definition() {
            Definition::Bytecode(iseq) => list(iseq.unit(), names),
            Definition::Reader(name) | Definition::Writer(name) => names.extend([name]),
            _ => {}
        }
    }
}
