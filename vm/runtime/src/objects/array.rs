//! Arrays. Methods that change one do not check whether it is frozen.

use std::ops::Range;

use super::sequence::Sequence;
use crate::heap::header::{Header, Kind};
use crate::value::handle;
use crate::{ClassId, Module, Result, Tracer, Value, Vm};

pub type ArrayBody = Sequence<Value>;

handle! {
    /// A Ruby array, and the place to gather values while Ruby code runs.
    pub Array(ArrayBody) = Array
}

impl ArrayBody {
    #[inline]
    pub(crate) fn trace(&self, tracer: &mut Tracer) {
        self.mark_buffer(tracer);
        // SAFETY: the items are initialised, and nothing changes them during a collection.
        tracer.mark_all(unsafe { std::slice::from_raw_parts(self.items.get(), self.len()) }.iter().copied());
    }
}

const fn header() -> Header {
    Header::new(Kind::Array, ClassId::ARRAY)
}

impl Array {
    /// What the hash codes of an array's elements are combined with.
    pub const HASH_SEED: u64 = 3;

    #[inline]
    pub fn new(vm: &Vm) -> Self {
        Self::with_capacity(vm, 3)
    }

    /// For a capacity that the program chose, use [`try_reserve`](Self::try_reserve).
    #[inline]
    pub fn with_capacity(vm: &Vm, capacity: usize) -> Self {
        Self(ArrayBody::allocate(vm, header(), capacity))
    }

    /// An empty instance of a subclass.
    pub fn allocate(vm: &Vm, class: Module) -> Self {
        Self(ArrayBody::allocate(vm, Header::new(Kind::Array, class.id()), 5))
    }

    #[inline]
    pub fn from_slice(vm: &Vm, values: &[Value]) -> Self {
        Self(ArrayBody::allocate_copy(vm, header(), values, 0))
    }

    #[inline]
    pub fn collect<T: Into<Value>>(vm: &Vm, values: impl IntoIterator<Item = T>) -> Self {
        let values = values.into_iter();
        let array = Self::with_capacity(vm, values.size_hint().0);
        values.for_each(|value| array.body().push(vm, value.into()));
        array
    }

    /// A new `Array` of the elements in `range`, in constant time.
    #[inline]
    pub fn slice(self, vm: &Vm, range: Range<usize>) -> Self {
        Self(self.body().allocate_slice(vm, header(), range))
    }

    /// A new `Array` of the same elements.
    #[inline]
    pub fn copy(self, vm: &Vm) -> Self {
        self.slice(vm, 0..self.len())
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.body().len()
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Option<Value> {
        // SAFETY: items below the length are initialised.
        (index < self.len()).then(|| unsafe { *self.body().items.get().add(index) })
    }

    /// The elements, each read when it is reached, so the array may change meanwhile.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Value> {
        (0..).map_while(move |index| self.get(index))
    }

    #[inline(always)]
    pub fn as_slice(self, vm: &Vm) -> &[Value] {
        self.body().as_slice(vm)
    }

    #[inline(always)]
    pub fn as_mut_slice(self, vm: &mut Vm) -> &mut [Value] {
        vm.write_barrier(*self);
        self.body().as_mut_slice(vm)
    }

    /// Makes room for `additional` more elements, or raises if that is too many.
    #[inline]
    pub fn try_reserve(self, vm: &mut Vm, additional: usize) -> Result<()> {
        self.body().try_reserve(vm, additional, "array")
    }

    #[inline(always)]
    pub fn push(self, vm: &mut Vm, value: impl Into<Value>) {
        let value = value.into();
        self.body().push(vm, value);
        if value.is_heap() {
            vm.write_barrier(*self);
        }
    }

    #[inline]
    pub fn pop(self, _vm: &mut Vm) -> Option<Value> {
        let last = self.get(self.len().checked_sub(1)?);
        self.body().truncate(self.len() - 1);
        last
    }

    #[inline]
    pub fn extend(self, vm: &mut Vm, values: &[Value]) {
        self.body().extend(vm, values);
        vm.write_barrier(*self);
    }

    /// Appends `range` of `other`, which may be this array.
    #[inline]
    pub fn extend_from(self, vm: &mut Vm, other: Self, range: Range<usize>) {
        self.body().extend_from(vm, other.body(), range);
        vm.write_barrier(*self);
    }

    #[inline]
    pub fn resize(self, vm: &mut Vm, length: usize, filler: Value) {
        self.body().resize(vm, length, filler);
        vm.write_barrier(*self);
    }

    #[inline]
    pub fn truncate(self, _vm: &mut Vm, length: usize) {
        self.body().truncate(length);
    }

    /// Drops up to `count` elements from the front, in constant time.
    #[inline]
    pub fn drop_front(self, _vm: &mut Vm, count: usize) {
        self.body().drop_front(count);
    }

    /// Takes the elements of `other`, in constant time if they are many.
    #[inline]
    pub fn replace(self, vm: &mut Vm, other: Self) {
        /// Fewer are copied: that is quick, and spares both arrays a slow first write.
        const SHARED_LENGTH: usize = 256;
        match other.body().buffer().filter(|_| other.len() >= SHARED_LENGTH) {
            _ if self == other => {}
            Some(buffer) => self.body().share(vm, other.body(), buffer, 0..other.len()),
            None => {
                self.body().truncate(0);
                self.extend_from(vm, other, 0..other.len());
            }
        }
    }

    /// Replaces `range` with `values`. At either end, the time does not grow with the array.
    pub fn splice(self, vm: &mut Vm, range: Range<usize>, values: &[Value]) {
        self.body().splice(vm, range, values);
        vm.write_barrier(*self);
    }

    /// Replaces `range` with the elements of `other`, which may be this array.
    pub fn splice_from(self, vm: &mut Vm, range: Range<usize>, other: Self) {
        let source = if other == self { other.copy(vm) } else { other };
        let values = std::ptr::from_ref(source.as_slice(vm));
        // SAFETY: `source` is another array; if the two share a buffer, this one leaves it before writing.
        self.splice(vm, range, unsafe { &*values });
    }
}
