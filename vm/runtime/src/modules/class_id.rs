//! Class numbers: those of the core classes, which are constants, and the table of all.

use super::{Module, ModuleKind};
use crate::{Symbol, Tracer, Value, Vm};

/// A module's number, which an object's header holds in place of a pointer to its class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct ClassId(pub(crate) u32);

macro_rules! core_modules {
    ($($id:ident $name:literal $(< $parent:ident)?),* $(,)?) => {
        /// Zero is no class, so that an empty cache matches nothing.
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { _None, $($id),* }

        impl ClassId {
            $(
                #[doc = concat!("`", $name, "`")]
                pub const $id: Self = Self(Position::$id as u32);
            )*
        }

        /// Each core module's name and, for a class, its superclass.
        const CORE: &[(&str, &[ClassId])] = &[$(($name, &[$(ClassId::$parent)?])),*];
    };
}

core_modules! {
    BASIC_OBJECT "BasicObject", OBJECT "Object" < BASIC_OBJECT, MODULE "Module" < OBJECT, CLASS "Class" < MODULE,
    KERNEL "Kernel", COMPARABLE "Comparable", ENUMERABLE "Enumerable", MATH "Math",
    NIL "NilClass" < OBJECT, TRUE "TrueClass" < OBJECT, FALSE "FalseClass" < OBJECT,
    NUMERIC "Numeric" < OBJECT, INTEGER "Integer" < NUMERIC, FLOAT "Float" < NUMERIC,
    RATIONAL "Rational" < NUMERIC, COMPLEX "Complex" < NUMERIC,
    STRING "String" < OBJECT, SYMBOL "Symbol" < OBJECT, ENCODING "Encoding" < OBJECT,
    REGEXP "Regexp" < OBJECT, MATCH_DATA "MatchData" < OBJECT,
    ARRAY "Array" < OBJECT, HASH "Hash" < OBJECT, RANGE "Range" < OBJECT, STRUCT "Struct" < OBJECT,
    PROC "Proc" < OBJECT, METHOD "Method" < OBJECT, UNBOUND_METHOD "UnboundMethod" < OBJECT,
    BINDING "Binding" < OBJECT, FIBER "Fiber" < OBJECT, ENUMERATOR "Enumerator" < OBJECT,
    IO "IO" < OBJECT, FILE "File" < IO, TIME "Time" < OBJECT,

    EXCEPTION "Exception" < OBJECT,
    NO_MEMORY_ERROR "NoMemoryError" < EXCEPTION, SECURITY_ERROR "SecurityError" < EXCEPTION,
    SYSTEM_EXIT "SystemExit" < EXCEPTION, SYSTEM_STACK_ERROR "SystemStackError" < EXCEPTION,
    SIGNAL_EXCEPTION "SignalException" < EXCEPTION, INTERRUPT "Interrupt" < SIGNAL_EXCEPTION,
    SCRIPT_ERROR "ScriptError" < EXCEPTION, LOAD_ERROR "LoadError" < SCRIPT_ERROR,
    NOT_IMPLEMENTED_ERROR "NotImplementedError" < SCRIPT_ERROR, SYNTAX_ERROR "SyntaxError" < SCRIPT_ERROR,
    STANDARD_ERROR "StandardError" < EXCEPTION,
    ARGUMENT_ERROR "ArgumentError" < STANDARD_ERROR, UNCAUGHT_THROW_ERROR "UncaughtThrowError" < ARGUMENT_ERROR,
    ENCODING_ERROR "EncodingError" < STANDARD_ERROR,
    COMPATIBILITY_ERROR "Encoding::CompatibilityError" < ENCODING_ERROR,
    FIBER_ERROR "FiberError" < STANDARD_ERROR, THREAD_ERROR "ThreadError" < STANDARD_ERROR,
    IO_ERROR "IOError" < STANDARD_ERROR, EOF_ERROR "EOFError" < IO_ERROR,
    INDEX_ERROR "IndexError" < STANDARD_ERROR, KEY_ERROR "KeyError" < INDEX_ERROR,
    STOP_ITERATION "StopIteration" < INDEX_ERROR, LOCAL_JUMP_ERROR "LocalJumpError" < STANDARD_ERROR,
    NAME_ERROR "NameError" < STANDARD_ERROR, NO_METHOD_ERROR "NoMethodError" < NAME_ERROR,
    NO_MATCHING_PATTERN_ERROR "NoMatchingPatternError" < STANDARD_ERROR,
    NO_MATCHING_PATTERN_KEY_ERROR "NoMatchingPatternKeyError" < NO_MATCHING_PATTERN_ERROR,
    RANGE_ERROR "RangeError" < STANDARD_ERROR, FLOAT_DOMAIN_ERROR "FloatDomainError" < RANGE_ERROR,
    REGEXP_ERROR "RegexpError" < STANDARD_ERROR, RUNTIME_ERROR "RuntimeError" < STANDARD_ERROR,
    FROZEN_ERROR "FrozenError" < RUNTIME_ERROR, SYSTEM_CALL_ERROR "SystemCallError" < STANDARD_ERROR,
    TYPE_ERROR "TypeError" < STANDARD_ERROR, ZERO_DIVISION_ERROR "ZeroDivisionError" < STANDARD_ERROR,
    DOMAIN_ERROR "Math::DomainError" < ARGUMENT_ERROR,
    CORE "",
}

impl ClassId {
    /// Whether this is one of the modules above, which are never collected.
    #[inline(always)]
    pub(crate) fn is_core(self) -> bool {
        self.0 as usize <= CORE.len()
    }

    /// The class of an immediate value, by its low six bits.
    pub(crate) fn of_immediates() -> [Self; 64] {
        std::array::from_fn(|bits| match bits as u64 {
            bits if bits & 1 != 0 => Self::INTEGER,
            bits if bits & 2 != 0 => Self::FLOAT,
            bits if bits == Value::TRUE.bits() => Self::TRUE,
            bits if bits == Value::FALSE.bits() => Self::FALSE,
            Value::SYMBOL_TAG => Self::SYMBOL,
            _ => Self::NIL,
        })
    }
}

/// What is known of a class's `==`. No bits are set until a call has found out.
pub struct ClassTraits;

impl ClassTraits {
    pub const EQUAL_IS_IDENTITY: u8 = 1;
    /// An instance is not `==` to nil, a boolean or a symbol, other than to itself.
    pub const UNEQUAL_TO_SPECIALS: u8 = 2;
}

/// Retired numbers are reused this many at a time, since every cache is emptied first.
const REUSE_BATCH: usize = 4096;

/// Every module by number. The table does not keep them alive.
pub(crate) struct ClassTable {
    modules: Vec<Option<Module>>,
    pub traits: Vec<u8>,
    /// The numbers of dead modules, which caches may still hold.
    retired: Vec<ClassId>,
    free: Vec<ClassId>,
}

impl ClassTable {
    pub fn new() -> Self {
        Self { modules: vec![None], traits: vec![0], retired: Vec::new(), free: Vec::new() }
    }

    pub fn mark_core(&self, tracer: &mut Tracer) {
        tracer.mark_all(self.modules[..=CORE.len()].iter().flatten().copied());
    }
}

impl Vm {
    /// The module with this number.
    #[inline]
    pub fn class(&self, id: ClassId) -> Module {
        self.classes.borrow().modules[id.0 as usize].expect("a class lives as long as its instances")
    }

    /// Every module and class that has not been collected.
    pub fn modules(&self) -> Vec<Module> {
        self.classes.borrow().modules.iter().flatten().copied().collect()
    }

    pub(super) fn register_module(&self, make: impl FnOnce(ClassId) -> Module) -> Module {
        let mut table = self.classes.borrow_mut();
        let id = table.free.pop().unwrap_or_else(|| {
            table.modules.push(None);
            table.traits.push(0);
            ClassId(table.modules.len() as u32 - 1)
        });
        self.class_traits.set(table.traits.as_ptr());
        *table.modules[id.0 as usize].insert(make(id))
    }

    pub(crate) fn retire_class_id(&self, id: ClassId) {
        let mut table = self.classes.borrow_mut();
        table.modules[id.0 as usize] = None;
        table.traits[id.0 as usize] = 0;
        table.retired.push(id);
    }

    pub(crate) fn reuse_class_ids(&mut self) {
        let table = self.classes.get_mut();
        if table.retired.len() >= REUSE_BATCH {
            table.free.append(&mut table.retired);
            self.forget_every_lookup();
        }
    }

    pub(crate) fn create_core_modules(&self) {
        for (index, (_, parent)) in CORE.iter().enumerate() {
            let is_class = index == 0 || !parent.is_empty();
            let kind = if is_class { ModuleKind::Class } else { ModuleKind::Module };
            Module::allocate(self, ClassId::MODULE, kind, parent.first().map(|&id| self.class(id)));
        }
        for (module, (path, _)) in self.modules().into_iter().zip(CORE) {
            if module.is_class() {
                module.create_metaclass(self);
            }
            let (outer, name) = path.split_once("::").unwrap_or(("Object", path));
            let outer = CORE.iter().position(|(name, _)| *name == outer).expect("a core module");
            if !name.is_empty() {
                self.class(ClassId(outer as u32 + 1)).set_constant(self, Symbol::new(name), *module);
            }
        }
        let basic_object = self.class(ClassId::BASIC_OBJECT);
        basic_object.set_constant(self, Symbol::new("BasicObject"), *basic_object);
        self.class(ClassId::OBJECT).include(self, self.class(ClassId::KERNEL));
    }
}
