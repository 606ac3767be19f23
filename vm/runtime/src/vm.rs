//! The state of one Ruby process.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::atomic::AtomicUsize;

use hashbrown::{HashMap, HashSet};
use supergen::{Assembler, Code, Engine, Interpreter, Origin};
use superrb_bytecode::{Insn, Passes};
use superrb_optimizer::Optimizer;

use crate::calls::table::CallEntry;
use crate::execution::fiber::Fiber;
use crate::execution::stack::Bounds;
use crate::globals::Globals;
use crate::heap::{Heap, Run, SIZE_CLASSES};
use crate::modules::class_id::ClassTable;
use crate::objects::shape::Shapes;
use crate::{
    ClassId, Error, LibraryMethod, Native, NativeData, OrderedMap, Proc, Symbol, Tracer, Unit, Value,
};

/// How many instance variables the top-level object keeps outside the side table.
const MAIN_VARIABLES: usize = 63;

/// What the runtime needs from the crates above it.
pub struct VmOptions {
    pub interpreter: &'static Interpreter<Insn>,
    pub engine: supergen::Options,
    pub compile_library: fn(&Vm, &LibraryMethod, Passes) -> Rc<Unit>,
    pub passes: Passes,
    /// Collect at every chance.
    pub gc_stress: bool,
}

/// The virtual machine. Generated code reads its public fields.
#[repr(C)]
pub struct Vm {
    #[doc(hidden)]
    pub engine: Engine<Insn>,
    #[doc(hidden)]
    pub limit: AtomicUsize,
    #[doc(hidden)]
    pub class_traits: Cell<*const u8>,
    /// The hidden object whose methods carry out rare syntax. They are those of `ClassId::CORE`.
    pub core: Value,
    /// `$!`
    pub handled_error: Value,
    #[doc(hidden)]
    pub immediate_classes: [ClassId; 64],
    #[doc(hidden)]
    pub runs: [Run; SIZE_CLASSES],
    /// The top-level `self`.
    pub main: Value,
    /// The passes for the program's code that is compiled from now on.
    pub passes: Passes,
    pub(crate) options: VmOptions,
    pub(crate) heap: Heap,
    pub(crate) classes: RefCell<ClassTable>,
    pub(crate) shapes: RefCell<Shapes>,
    pub(crate) side_variables: RefCell<HashMap<Value, OrderedMap<Symbol, Value>>>,
    pub(crate) globals: RefCell<Globals>,
    pub(crate) symbol_procs: RefCell<HashMap<Symbol, Proc>>,
    pub(crate) in_progress: HashSet<(Symbol, Value, Value)>,
    /// The names that the call table may hold.
    pub(crate) called_names: RefCell<HashSet<Symbol>>,
    pub(crate) missing_reason: crate::calls::missing::Missing,
    /// Whether any code has activated a refinement.
    pub(crate) has_refinements: Cell<bool>,
    pub(crate) bounds: Bounds,
    pub(crate) running_fiber: Option<Native<Fiber>>,
    /// Where a frame that Rust code entered returns to.
    pub(crate) finish: Code<Insn>,
    /// The error with which the interpreter is returning to Rust.
    pub(crate) pending_error: Option<Error>,
    states: HashMap<std::any::TypeId, Value>,
    booted: bool,
    #[doc(hidden)]
    pub call_table: [CallEntry; CallEntry::COUNT],
}

impl Vm {
    /// Runs `program` with a new VM, which has the core classes but no methods, on a native stack of
    /// its own. The VM is never dropped: freeing its heap would only delay the process's exit.
    pub fn start<T>(options: VmOptions, program: impl FnOnce(&mut Self) -> T) -> std::io::Result<T> {
        let engine = Engine::new(options.interpreter, options.engine.clone());
        let mut finish = Assembler::new();
        finish.emit(Insn::Finish);
        let finish = finish.finish().expect("it verifies");
        let vm = Box::leak(Box::new(Self {
            finish: engine
                .load(&finish, Origin { name: "finish".into(), file: "<internal>".into(), sealed: true }),
            engine,
            limit: AtomicUsize::new(0),
            class_traits: Cell::new(std::ptr::null()),
            core: Value::NIL,
            handled_error: Value::NIL,
            immediate_classes: ClassId::of_immediates(),
            runs: Run::all(),
            main: Value::NIL,
            passes: options.passes,
            heap: Heap::new(options.gc_stress),
            options,
            classes: RefCell::new(ClassTable::new()),
            shapes: RefCell::new(Shapes::new()),
            side_variables: RefCell::default(),
            globals: RefCell::default(),
            symbol_procs: RefCell::default(),
            in_progress: HashSet::new(),
            called_names: RefCell::default(),
            missing_reason: Default::default(),
            has_refinements: Cell::new(false),
            bounds: Bounds::default(),
            running_fiber: None,
            pending_error: None,
            states: HashMap::new(),
            booted: false,
            call_table: [const { CallEntry::empty() }; CallEntry::COUNT],
        }));
        vm.create_core_modules();
        vm.core = vm.object_with_room(ClassId::CORE, 0);
        vm.main = vm.object_with_room(ClassId::OBJECT, MAIN_VARIABLES);
        vm.run_root_fiber(program)
    }

    /// Ends the definition of the core library. From here on, redefining an operator is noticed.
    pub fn finish_boot(&mut self) {
        self.booted = true;
    }

    pub fn optimizer(&self) -> Optimizer<'_> {
        Optimizer(&self.engine)
    }

    pub(crate) fn is_booted(&self) -> bool {
        self.booted
    }

    /// The VM's one `T`, made on first use and kept alive: a place for a library's global state.
    pub fn state<T: NativeData + Default>(&mut self) -> Native<T> {
        let key = std::any::TypeId::of::<T>();
        self.states.get(&key).and_then(|state| state.cast()).unwrap_or_else(|| {
            let state = Native::new(self, self.class(ClassId::BASIC_OBJECT), T::default());
            self.states.insert(key, *state);
            state
        })
    }

    pub(crate) fn mark_roots(&self, tracer: &mut Tracer, native_top: usize) {
        tracer.mark_all([self.core, self.main, self.handled_error]);
        tracer.mark_all(self.states.values().copied());
        tracer.mark_all(self.symbol_procs.borrow().values().copied());
        self.classes.borrow().mark_core(tracer);
        self.mark_globals(tracer);
        self.mark_running_fiber(tracer, native_top);
    }
}
