//! Modules and classes. Nothing here calls a Ruby hook such as `inherited` or checks for freezing.

pub(crate) mod ancestry;
pub(crate) mod assumptions;
pub(crate) mod class_id;
pub(crate) mod constants;
pub(crate) mod lookup;
pub(crate) mod method;
mod refinements;

use std::cell::{Cell, RefCell};

use superrb_bytecode::Assumption;

use crate::heap::header::{Header, Kind};
use crate::value::handle;
use crate::{ClassId, Constant, Method, OrderedMap, Result, Symbol, Tracer, Value, Vm, raise};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ModuleKind {
    Module,
    Class,
    /// The singleton class of this object.
    Singleton(Value),
}

/// How `allocate` makes an instance. A subclass inherits it.
#[derive(Clone, Copy)]
pub enum Allocator {
    Plain,
    Custom(fn(&Vm, Module) -> Value),
    Undefined,
}

#[repr(C)]
pub struct ModuleBody {
    header: Header,
    /// The plain object that holds the module's instance variables, or nil.
    pub variables: Cell<Value>,
    pub id: ClassId,
    kind: ModuleKind,
    superclass: Cell<Option<Module>>,
    allocator: Cell<Allocator>,
    /// The full name, and whether it is final: a name under an anonymous module is not.
    name: Cell<Option<(Symbol, bool)>>,
    /// The prepended modules, this one, then the included ones. Empty while it is only this one.
    chain: RefCell<Vec<Module>>,
    methods: RefCell<OrderedMap<Symbol, Method>>,
    constants: RefCell<OrderedMap<Symbol, Constant>>,
    /// Methods that a lookup made up, each after the two entries that it was made from.
    hosted: RefCell<Vec<[Method; 3]>>,
    /// Whether a method lookup has passed through. Until then, no cache depends on it.
    observed: Cell<bool>,
    mixed_in: Cell<bool>,
    expected_variables: Cell<Option<u8>>,
}

impl ModuleBody {
    pub(crate) fn trace(&self, tracer: &mut Tracer) {
        tracer.mark(self.variables.get());
        if let ModuleKind::Singleton(attached) = self.kind {
            tracer.mark(attached);
        }
        tracer.mark_all(self.superclass.get());
        tracer.mark_all(self.chain.borrow().iter().copied());
        tracer.mark_all(self.methods.borrow().values().chain(self.hosted.borrow().as_flattened()).copied());
        tracer.mark_all(self.constants.borrow().values().map(|constant| constant.value));
    }
}

handle! {
    /// A module, a class or a singleton class.
    pub Module(ModuleBody) = Module
}

impl Module {
    fn allocate(vm: &Vm, class: ClassId, kind: ModuleKind, superclass: Option<Self>) -> Self {
        vm.register_module(|id| {
            let body = ModuleBody {
                header: Header::new(Kind::Module, class),
                variables: Cell::default(),
                id,
                kind,
                superclass: Cell::new(superclass),
                allocator: Cell::new(superclass.map_or(Allocator::Plain, Self::allocator)),
                name: Cell::new(None),
                chain: RefCell::default(),
                methods: RefCell::default(),
                constants: RefCell::default(),
                hosted: RefCell::default(),
                observed: Cell::new(false),
                mixed_in: Cell::new(false),
                expected_variables: Cell::new(None),
            };
            // SAFETY: this is the body of that kind.
            Self(unsafe { vm.allocate_body(body) })
        })
    }

    /// An anonymous module that is an instance of `class`: `Module` or a subclass of it.
    pub fn new_module(vm: &Vm, class: Self) -> Self {
        Self::allocate(vm, class.id(), ModuleKind::Module, None)
    }

    /// An anonymous class.
    pub fn new_class(vm: &Vm, superclass: Self) -> Self {
        let class = Self::allocate(vm, ClassId::CLASS, ModuleKind::Class, Some(superclass));
        class.create_metaclass(vm);
        class
    }

    /// Every class has a metaclass from the start, so its number identifies the class to a cache.
    fn create_metaclass(self, vm: &Vm) -> Self {
        let parent = self.superclass().map_or(vm.class(ClassId::CLASS), |superclass| {
            vm.existing_singleton_class(*superclass).unwrap_or_else(|| superclass.create_metaclass(vm))
        });
        vm.attach_singleton(*self, parent)
    }

    #[inline(always)]
    pub fn id(self) -> ClassId {
        self.body().id
    }

    #[inline]
    pub fn kind(self) -> ModuleKind {
        self.body().kind
    }

    #[inline]
    pub fn is_class(self) -> bool {
        self.kind() != ModuleKind::Module
    }

    /// The object that this is the singleton class of.
    #[inline]
    pub fn attached(self) -> Option<Value> {
        if let ModuleKind::Singleton(object) = self.kind() { Some(object) } else { None }
    }

    #[inline]
    pub fn superclass(self) -> Option<Self> {
        self.body().superclass.get()
    }

    pub fn name(self) -> Option<Symbol> {
        self.body().name.get().map(|(name, _)| name)
    }

    /// Whether a path of constants from `Object` named it.
    pub fn has_permanent_name(self) -> bool {
        self.body().name.get().is_some_and(|(_, permanent)| permanent)
    }

    pub fn set_temporary_name(self, name: Option<Symbol>) {
        self.body().name.set(name.map(|name| (name, false)));
    }

    /// What `Module#to_s` gives.
    pub fn display(self, vm: &Vm) -> String {
        match (self.name(), self.attached()) {
            (_, Some(object)) => {
                let inner = object
                    .cast::<Self>()
                    .map_or_else(|| vm.default_to_s(object), |module| module.display(vm));
                format!("#<Class:{inner}>")
            }
            (Some(name), None) => name.to_string(),
            (None, None) => vm.default_to_s(*self),
        }
    }

    #[inline]
    pub fn allocator(self) -> Allocator {
        self.body().allocator.get()
    }

    /// Sets the allocator, for this class and for subclasses made later.
    pub fn set_allocator(self, allocator: Allocator) {
        self.body().allocator.set(allocator);
    }

    /// What `Class#allocate` does.
    #[inline]
    pub fn allocate_instance(self, vm: &Vm) -> Result<Value> {
        match self.allocator() {
            _ if self.attached().is_some() => {
                raise!(vm, TYPE_ERROR, "can't create instance of singleton class")
            }
            Allocator::Plain => Ok(vm.new_object(self)),
            Allocator::Custom(allocate) => Ok(allocate(vm, self)),
            Allocator::Undefined => raise!(vm, TYPE_ERROR, "allocator undefined for {}", self.display(vm)),
        }
    }

    /// How many instance variables to leave room for: at first, as many as the methods name.
    #[inline]
    pub(crate) fn expected_variables(self, vm: &Vm) -> usize {
        self.body().expected_variables.get().map_or_else(|| self.count_variables(vm), usize::from)
    }

    fn count_variables(self, vm: &Vm) -> usize {
        let mut names = hashbrown::HashSet::new();
        for module in self.ancestors().take_while(|module| module.id() != ClassId::OBJECT) {
            module.body().methods.borrow().values().for_each(|method| method.list_variables(&mut names));
        }
        // An exception has a message, a backtrace and a cause.
        let hidden = if self.inherits(vm.class(ClassId::EXCEPTION)) { 5 } else { 0 };
        if self.is_class() && !self.inherits(vm.class(ClassId::KERNEL)) {
            // Its instances do not answer `nil?`.
            vm.engine.break_assumption(Assumption::DefaultNilTest);
        }
        self.reserve_variables(vm, names.len() + hidden);
        names.len() + hidden
    }

    /// Has new instances leave room for `count` instance variables.
    pub fn reserve_variables(self, vm: &Vm, count: usize) {
        if self.body().expected_variables.replace(Some(count.min(255) as u8)).is_some() {
            vm.engine.invalidate(lookup::Dependency::Layout(self.id()).key());
        }
    }

    /// Notes that an instance with room for `capacity` variables needed more.
    pub(crate) fn expect_more_variables(self, vm: &Vm, capacity: usize) {
        if self.expected_variables(vm) <= capacity && capacity < crate::objects::shape::MAX_SLOTS {
            self.reserve_variables(vm, capacity + 1 + capacity / 4);
        }
    }
}

impl Vm {
    #[inline(always)]
    pub fn class_id_of(&self, value: Value) -> ClassId {
        value
            .header()
            .map_or_else(|| self.immediate_classes[value.bits() as usize & 63], |header| header.class.get())
    }

    /// The class where method lookup starts, which may be a singleton class.
    #[inline]
    pub fn class_of(&self, value: Value) -> Module {
        self.class(self.class_id_of(value))
    }

    /// What `Kernel#class` gives.
    #[inline]
    pub fn real_class_of(&self, value: Value) -> Module {
        let class = self.class_of(value);
        class.superclasses().find(|class| class.attached().is_none()).unwrap_or(class)
    }

    /// The name of the class of `value`, for a message.
    pub fn class_name_of(&self, value: Value) -> String {
        self.real_class_of(value).display(self)
    }

    /// What `Kernel#to_s` gives.
    pub fn default_to_s(&self, value: Value) -> String {
        format!("#<{}:{:#018x}>", self.class_name_of(value), value.bits())
    }

    pub fn existing_singleton_class(&self, value: Value) -> Option<Module> {
        Some(self.class_of(value)).filter(|class| class.attached() == Some(value))
    }

    /// The singleton class of `value`, made if need be.
    pub fn singleton_class(&self, value: Value) -> Result<Module> {
        if value.is_integer() || value.as_float().is_some() || value.as_symbol().is_some() {
            raise!(self, TYPE_ERROR, "can't define singleton");
        }
        if !value.is_heap() {
            return Ok(self.class_of(value));
        }
        Ok(self.existing_singleton_class(value).unwrap_or_else(|| match value.cast::<Module>() {
            Some(class) if class.is_class() => class.create_metaclass(self),
            _ => self.attach_singleton(value, self.class_of(value)),
        }))
    }

    /// The singleton class of `value`, for Ruby code to hold. It gets a metaclass, so that it answers
    /// the class methods of its superclass.
    pub fn exposed_singleton_class(&self, value: Value) -> Result<Module> {
        let singleton = self.singleton_class(value)?;
        self.singleton_class(*singleton).map(|_| singleton)
    }

    fn attach_singleton(&self, object: Value, superclass: Module) -> Module {
        let singleton =
            Module::allocate(self, ClassId::CLASS, ModuleKind::Singleton(object), Some(superclass));
        object.header().inspect(|header| header.class.set(singleton.id()));
        self.write_barrier(object);
        if object.is_frozen() {
            singleton.freeze();
        }
        singleton
    }

    /// The class `name` in `outer`, made under `superclass` if it is not there.
    pub fn define_class(&self, outer: Module, name: &str, superclass: Module) -> Module {
        self.define_in(outer, name, || Module::new_class(self, superclass))
    }

    /// The module `name` in `outer`, made if it is not there.
    pub fn define_module(&self, outer: Module, name: &str) -> Module {
        self.define_in(outer, name, || Module::new_module(self, self.class(ClassId::MODULE)))
    }

    fn define_in(&self, outer: Module, name: &str, make: impl FnOnce() -> Module) -> Module {
        let name = Symbol::new(name);
        outer.own_constant(name).and_then(|constant| constant.value.cast()).unwrap_or_else(|| {
            let module = make();
            outer.set_constant(self, name, *module);
            module
        })
    }
}
