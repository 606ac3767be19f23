//! A unit linked into one lexical scope: its executable code and the objects that the code refers to.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use supergen::{Assembler, Code, Origin, Pc};
use superrb_bytecode::{Call, ChildId, Insn, KeywordRest, Local, Parameters, Passes};

use super::case_table::CaseTargets;
use super::frame::FRAME_WORDS;
use super::stack::SMALL_FRAME;
use crate::heap::header::{Header, Kind};
use crate::value::handle;
use crate::{Array, Symbol, Tracer, Unit, UnitKind, Value, Vm};

/// The arity of code whose arguments must always be bound.
pub(crate) const INDIRECT: u16 = u16::MAX;
/// What loaded code takes per instruction, roughly, to count toward a collection.
const BYTES_PER_INSTRUCTION: usize = 48;

/// The five fields after the header are set when the code is loaded.
#[repr(C)]
pub struct IseqBody {
    header: Header,
    pub entry: Cell<Pc>,
    pub spread_entry: Cell<Pc>,
    pub arity: Cell<u16>,
    pub locals: Cell<u16>,
    pub spreads: Cell<bool>,
    ruby2_keywords: Cell<bool>,
    unit: Rc<Unit>,
    nesting: Array,
    /// An array of refinements for each `using` or `refine` that applies, the latest first.
    pub(crate) refinements: Cell<Option<Array>>,
    loaded: OnceCell<Box<Loaded>>,
}

pub(super) struct Loaded {
    /// What `code` was made from.
    optimized: Rc<Unit>,
    code: Code<Insn>,
    pub literals: Box<[Cell<Option<Value>>]>,
    children: Box<[Cell<Option<Iseq>>]>,
    pub case_tables: Box<[OnceCell<CaseTargets>]>,
    retained: RefCell<Vec<Value>>,
}

impl IseqBody {
    pub(crate) fn trace(&self, tracer: &mut Tracer) {
        tracer.mark(self.nesting);
        tracer.mark_all(self.refinements.get());
        if let Some(loaded) = self.loaded.get() {
            tracer.count_external(self.unit.bytecode.insns().len() * BYTES_PER_INSTRUCTION);
            tracer.mark_all(loaded.literals.iter().filter_map(Cell::get));
            tracer.mark_all(loaded.children.iter().filter_map(Cell::get));
            tracer.mark_all(loaded.retained.borrow().iter().copied());
        }
    }
}

handle! {
    /// Code that can run. It is not a Ruby object, but may be held and traced like one.
    pub Iseq(IseqBody) = Iseq
}

impl Iseq {
    /// `unit`, as written inside the modules of `nesting`, innermost first.
    pub fn new(vm: &Vm, unit: Rc<Unit>, nesting: Array) -> Self {
        let body = IseqBody {
            header: Header::internal(Kind::Iseq),
            entry: Cell::new(vm.finish.entry()),
            spread_entry: Cell::new(vm.finish.entry()),
            arity: Cell::new(INDIRECT),
            locals: Cell::new(0),
            spreads: Cell::new(false),
            ruby2_keywords: Cell::new(false),
            unit,
            nesting,
            refinements: Cell::new(None),
            loaded: OnceCell::new(),
        };
        // SAFETY: this is the body of that kind.
        Self(unsafe { vm.allocate_body(body) })
    }

    /// The block `{ |receiver| receiver.name }`, which is the common use of a symbol's proc.
    pub(crate) fn calling(vm: &Vm, name: Symbol) -> Self {
        let mut code = Assembler::new();
        code.emit(Insn::Getlocal { index: Local(1) });
        code.emit(Insn::Send { name, argc: 0, call: Call::default() });
        code.emit(Insn::Leave { below: 2 });
        let unit = Unit {
            kind: UnitKind::Block,
            label: crate::sym::EMPTY,
            file: "<internal:symbol>".into(),
            line: 0,
            sealed: true,
            passes: Passes::NONE,
            locals: [Symbol::new("%receiver")].into(),
            parameters: Parameters { required: 1, ..Parameters::default() },
            bytecode: code.finish().expect("it verifies"),
            literals: Box::default(),
            keyword_lists: Box::default(),
            case_tables: Box::default(),
            children: Box::default(),
        };
        Self::new(vm, Rc::new(unit), Array::new(vm))
    }

    /// The unit as it was compiled.
    #[inline(always)]
    pub fn unit<'a>(self) -> &'a Rc<Unit> {
        &self.body().unit
    }

    /// The unit as it runs. Positions in the loaded code, and its literals' indices, refer to this.
    #[inline]
    pub fn optimized<'a>(self, vm: &Vm) -> &'a Unit {
        &self.loaded(vm).optimized
    }

    /// The modules that the code is written in, innermost first. The array must not be changed.
    #[inline]
    pub fn nesting(self) -> Array {
        self.body().nesting
    }

    /// Whether keywords that land in the rest parameter stay marked as keywords.
    pub fn is_ruby2_keywords(self) -> bool {
        self.body().ruby2_keywords.get()
    }

    pub fn set_ruby2_keywords(self) {
        self.body().ruby2_keywords.set(true);
    }

    #[inline(always)]
    pub(super) fn loaded<'a>(self, vm: &Vm) -> &'a Loaded {
        self.body().loaded.get_or_init(|| self.load(vm))
    }

    /// The executable code, loaded on first use.
    #[inline(always)]
    pub fn code<'a>(self, vm: &Vm) -> &'a Code<Insn> {
        &self.loaded(vm).code
    }

    /// The executable code, if it has ever been needed.
    pub fn loaded_code<'a>(self) -> Option<&'a Code<Insn>> {
        self.body().loaded.get().map(|loaded| &loaded.code)
    }

    #[cold]
    fn load(self, vm: &Vm) -> Box<Loaded> {
        let (body, unit) = (self.body(), vm.optimizer().optimize(self.unit()));
        let origin = Origin { name: unit.label.to_string(), file: (*unit.file).into(), sealed: unit.sealed };
        let code = vm.engine.load(&unit.bytecode, origin);
        vm.account(unit.bytecode.insns().len() * BYTES_PER_INSTRUCTION);
        body.entry.set(code.entry());
        if self.is_small() {
            body.locals.set(unit.locals.len() as u16);
            let parameters = &unit.parameters;
            let only_required = parameters.positional() == usize::from(parameters.required)
                && parameters.keywords.is_empty()
                && parameters.keyword_rest == KeywordRest::Absent;
            let bound_as_block = parameters.block || parameters.spreads_array && parameters.required < 2;
            if only_required && !(unit.kind == UnitKind::Block && bound_as_block) {
                body.arity.set(parameters.required);
                if let Some(label) = parameters.spread_entry {
                    body.spread_entry.set(code.pc_of(label));
                    body.spreads.set(true);
                }
            }
        }
        Box::new(Loaded {
            code,
            literals: unit.literals.iter().map(|_| Cell::new(None)).collect(),
            children: unit.children.iter().map(|_| Cell::new(None)).collect(),
            case_tables: unit.case_tables.iter().map(|_| OnceCell::new()).collect(),
            retained: RefCell::default(),
            optimized: unit,
        })
    }

    /// How many words of the VM stack a frame can come to use.
    #[inline]
    pub(crate) fn frame_words(self) -> usize {
        self.unit().locals.len() + FRAME_WORDS + self.unit().bytecode.max_depth() as usize
    }

    pub(crate) fn is_small(self) -> bool {
        self.frame_words() <= SMALL_FRAME
    }

    /// A method or block written in this code.
    pub fn child(self, vm: &Vm, child: ChildId) -> Self {
        let slot = &self.loaded(vm).children[child.0 as usize];
        slot.get().unwrap_or_else(|| {
            let made = Self::new(vm, self.unit().children[child.0 as usize].clone(), self.nesting())
                .refined_like(self);
            slot.set(Some(made));
            vm.write_barrier(*self);
            made
        })
    }

    /// The methods and blocks written in this code that have been reached so far.
    pub fn reached_children(self) -> impl Iterator<Item = Self> {
        self.body().loaded.get().into_iter().flat_map(|loaded| loaded.children.iter().filter_map(Cell::get))
    }

    /// Keeps `value` alive for as long as this code, since a cache compares its address.
    pub(crate) fn retain(self, vm: &Vm, value: Value) {
        let mut retained = self.loaded(vm).retained.borrow_mut();
        if !retained.contains(&value) {
            retained.push(value);
            vm.write_barrier(*self);
        }
    }
}
