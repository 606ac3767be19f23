//! Procs: a block's code and `self`, with the frame that it was written in.

use std::cell::Cell;

use crate::execution::env::Env;
use crate::heap::header::{Header, Kind};
use crate::value::handle;
use crate::{ClassId, FrameRef, Iseq, Module, Symbol, Tracer, Value, Vm};

/// Where `def` puts a method, in a block that `class_eval` or `instance_eval` runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Definee {
    Module(Module),
    SingletonOf(Value),
}

/// `this` and `block_code` lie where a frame has them. The header's detail says whether it is a lambda.
#[repr(C)]
pub struct ProcBody {
    header: Header,
    this: Value,
    block_code: Iseq,
    /// Absent only for a symbol's proc, whose code reads no outer variable.
    pub env: Option<Env>,
    definee: Option<Definee>,
    /// The symbol or `Method` that it was made from, or nil.
    origin: Cell<Value>,
}

impl ProcBody {
    pub(crate) fn trace(&self, tracer: &mut Tracer) {
        tracer.mark_all([self.this, *self.block_code, self.origin.get()]);
        tracer.mark_all(self.env);
        tracer.mark_all(self.definee.map(|definee| match definee {
            Definee::Module(module) => *module,
            Definee::SingletonOf(object) => object,
        }));
    }
}

handle! {
    /// A Ruby `Proc`. It also serves as the scope of a binding.
    pub Proc(ProcBody) = Proc
}

impl Proc {
    #[inline]
    pub(crate) fn new(vm: &Vm, this: Value, block_code: Iseq, env: Option<Env>) -> Self {
        let header = Header::new(Kind::Proc, ClassId::PROC);
        // SAFETY: this is the body of that kind.
        Self(unsafe {
            vm.allocate_body(ProcBody {
                header,
                this,
                block_code,
                env,
                definee: None,
                origin: Cell::default(),
            })
        })
    }

    /// The lambda that calls `name` on its first argument; the same one each time.
    pub fn for_symbol(vm: &Vm, name: Symbol) -> Self {
        *vm.symbol_procs.borrow_mut().entry(name).or_insert_with(|| Self::calling(vm, name))
    }

    /// A new lambda that calls `name` on its first argument, with code of its own.
    pub fn calling(vm: &Vm, name: Symbol) -> Self {
        let made = Self::new(vm, Value::NIL, Iseq::calling(vm, name), None);
        made.body().header.detail.set(1);
        made.set_origin(vm, name.into());
        made
    }

    fn copy_with(self, vm: &Vm, class: ClassId, this: Value, lambda: bool, definee: Option<Definee>) -> Self {
        let (body, header) = (self.body(), Header::with(0, lambda.into(), Kind::Proc as u16, class));
        let copy = ProcBody { header, this, definee, origin: body.origin.clone(), ..*body };
        // SAFETY: this is the body of that kind.
        Self(unsafe { vm.allocate_body(copy) })
    }

    /// A copy that is an instance of `class`.
    pub fn copy_as(self, vm: &Vm, class: Module) -> Self {
        self.copy_with(vm, class.id(), self.this(), self.is_lambda(), self.definee())
    }

    /// A copy that is a lambda.
    pub fn to_lambda(self, vm: &Vm) -> Self {
        self.copy_with(vm, ClassId::PROC, self.this(), true, self.definee())
    }

    /// A copy that runs with another `self`, as `instance_eval` and `class_eval` need.
    pub fn rebind(self, vm: &Vm, this: Value, definee: Definee) -> Self {
        self.copy_with(vm, ClassId::PROC, this, self.is_lambda(), Some(definee))
    }

    #[inline]
    pub fn this(self) -> Value {
        self.body().this
    }

    #[inline]
    pub fn iseq(self) -> Iseq {
        self.body().block_code
    }

    #[inline]
    pub fn is_lambda(self) -> bool {
        self.body().header.detail.get() != 0
    }

    pub fn definee(self) -> Option<Definee> {
        self.body().definee
    }

    /// The symbol or `Method` that it was made from, or nil.
    #[inline]
    pub fn origin(self) -> Value {
        self.body().origin.get()
    }

    pub fn set_origin(self, vm: &Vm, origin: Value) {
        self.body().origin.set(origin);
        vm.write_barrier(*self);
    }

    /// The frame that it was written in, running or not.
    #[inline]
    pub fn frame(self, _vm: &Vm) -> Option<FrameRef<'_>> {
        self.body().env.map(Env::frame)
    }
}
