//! Ranges.

use std::cell::Cell;

use crate::heap::header::{Header, Kind};
use crate::value::handle;
use crate::{Module, Result, Tracer, Value, Vm, raise, sym};

/// The flags of the header's detail. A range that is born frozen needs only the first.
const EXCLUSIVE: u8 = 1;
const INITIALIZED: u8 = 1 << 1;

#[repr(C)]
pub struct RangeBody {
    header: Header,
    pub first: Cell<Value>,
    pub last: Cell<Value>,
}

impl RangeBody {
    pub(crate) fn trace(&self, tracer: &mut Tracer) {
        tracer.mark_all([self.first.get(), self.last.get()]);
    }
}

handle! {
    /// A Ruby range. A missing end is nil.
    pub Range(RangeBody) = Range
}

impl Range {
    /// A frozen range, of ends that are known to compare.
    #[inline]
    pub fn new(vm: &Vm, first: Value, last: Value, exclusive: bool) -> Self {
        let body = RangeBody { header: Header::range(exclusive), first: first.into(), last: last.into() };
        // SAFETY: this is the body of that kind.
        Self(unsafe { vm.allocate_body(body) })
    }

    /// An instance of `class` that is not yet initialised, nor frozen.
    pub fn allocate(vm: &Vm, class: Module) -> Self {
        let header = Header::new(Kind::Range, class.id());
        // SAFETY: this is the body of that kind.
        Self(unsafe { vm.allocate_body(RangeBody { header, first: Cell::default(), last: Cell::default() }) })
    }

    /// Raises unless the two can be the ends of a range.
    pub fn check_ends(vm: &mut Vm, first: Value, last: Value) -> Result<()> {
        if !first.is_nil() && !last.is_nil() && vm.call(first, sym::COMPARE, &[last])?.is_nil() {
            raise!(vm, ARGUMENT_ERROR, "bad value for range");
        }
        Ok(())
    }

    pub fn initialize(self, vm: &Vm, first: Value, last: Value, exclusive: bool) {
        self.body().first.set(first);
        self.body().last.set(last);
        self.body().header.detail.set(INITIALIZED | if exclusive { EXCLUSIVE } else { 0 });
        vm.write_barrier(*self);
    }

    #[inline]
    pub fn first(self) -> Value {
        self.body().first.get()
    }

    #[inline]
    pub fn last(self) -> Value {
        self.body().last.get()
    }

    #[inline]
    pub fn is_exclusive(self) -> bool {
        self.body().header.detail.get() & EXCLUSIVE != 0
    }

    pub fn is_initialized(self) -> bool {
        self.is_frozen() || self.body().header.detail.get() & INITIALIZED != 0
    }
}
