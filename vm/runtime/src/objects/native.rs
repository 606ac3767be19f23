//! Objects whose state is a Rust value.

use std::any::Any;
use std::cell::{Cell, UnsafeCell};
use std::marker::PhantomData;
use std::ops::Deref;

use crate::heap::header::{Header, Kind};
use crate::value::handle;
use crate::{Handle, Module, Tracer, Value, Vm};

/// The state of a [`Native`] object. It is dropped when the object dies.
pub trait NativeData: Any {
    /// The Ruby name of the type, for a `TypeError`.
    fn type_name() -> &'static str
    where
        Self: Sized;

    /// Marks every value that the state holds.
    fn trace(&self, tracer: &mut Tracer);

    /// Drops weak references to dead objects. Called only after [`Native::hold_weak_references`].
    fn forget_dead(&mut self, _tracer: &Tracer) {}
}

#[repr(C)]
pub(crate) struct NativeBody {
    header: Header,
    /// The plain object that holds its instance variables, or nil.
    variables: Cell<Value>,
    data: Box<UnsafeCell<dyn NativeData>>,
}

impl NativeBody {
    pub(crate) fn trace(&self, tracer: &mut Tracer) {
        tracer.mark(self.variables.get());
        self.data().trace(tracer);
    }

    fn data(&self) -> &dyn NativeData {
        // SAFETY: the data is changed only under `&mut Vm`, which no caller lends out meanwhile.
        unsafe { &*self.data.get() }
    }

    /// # Safety
    /// No other borrow of the data is live.
    #[expect(clippy::mut_from_ref)]
    pub(crate) unsafe fn data_mut(&self) -> &mut dyn NativeData {
        // SAFETY: the caller's promise.
        unsafe { &mut *self.data.get() }
    }
}

handle! { pub(crate) AnyNative(NativeBody) = Native }

/// A Ruby object that owns a `T`.
#[repr(transparent)]
pub struct Native<T>(AnyNative, PhantomData<T>);

impl<T: NativeData> Native<T> {
    pub fn new(vm: &Vm, class: Module, data: T) -> Self {
        vm.account(size_of::<T>());
        let body = NativeBody {
            header: Header::new(Kind::Native, class.id()),
            variables: Cell::default(),
            data: Box::new(UnsafeCell::new(data)),
        };
        // SAFETY: this is the body of that kind.
        Self(AnyNative(unsafe { vm.allocate_body(body) }), PhantomData)
    }

    #[inline]
    pub(crate) fn as_ptr(self) -> *mut T {
        self.0.body().data.get().cast()
    }

    #[inline]
    pub fn get(self, _vm: &Vm) -> &T {
        // SAFETY: the data is a `T`, and changing or freeing it takes `&mut Vm`.
        unsafe { &*self.as_ptr() }
    }

    /// The state, to change. Values may be stored in it.
    #[inline]
    pub fn get_mut(self, vm: &mut Vm) -> &mut T {
        vm.write_barrier(*self);
        // SAFETY: the data is a `T`, and `&mut Vm` excludes other borrows.
        unsafe { &mut *self.as_ptr() }
    }

    /// Has every collection call [`NativeData::forget_dead`].
    pub fn hold_weak_references(self, vm: &Vm) {
        vm.heap.weak.borrow_mut().push(*self);
    }
}

impl<T: NativeData> Handle for Native<T> {
    #[inline]
    fn cast(value: Value) -> Option<Self> {
        let native = value.cast::<AnyNative>()?;
        (native.body().data() as &dyn Any).is::<T>().then_some(Self(native, PhantomData))
    }
}

impl<T> Clone for Native<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Native<T> {}

impl<T> PartialEq for Native<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Deref for Native<T> {
    type Target = Value;

    fn deref(&self) -> &Value {
        &self.0
    }
}

impl<T> From<Native<T>> for Value {
    fn from(native: Native<T>) -> Self {
        *native
    }
}
