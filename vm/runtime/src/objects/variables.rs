//! Plain objects and instance variables.
//!
//! A plain object keeps its variables in its own cell, as far as they fit. The rest, and those of
//! other kinds of object, are in a side table. Modules and native objects use a plain object.
//! A variable whose name does not start with `@` is hidden from Ruby code.

use std::cell::Cell;

use super::shape::MAX_SLOTS;
use crate::heap::header::{Header, Kind};
use crate::heap::usable_size;
use crate::{ClassId, Module, Result, Symbol, Value, Vm};

/// The header's detail is how many slots there is room for; its shape says how many are set.
#[repr(C)]
pub struct ObjectBody {
    pub header: Header,
    pub slots: [Cell<Value>; 0],
}

/// The header and size of a plain object with room for at least `slots` variables.
pub(crate) fn object_layout(class: ClassId, slots: usize) -> (Header, usize) {
    let size = usable_size(8 + 8 * slots.min(MAX_SLOTS));
    (Header::with(0, (size / 8 - 1).min(MAX_SLOTS) as u8, Header::FIRST_SHAPE, class), size)
}

/// How many instance variables a module or a native object keeps outside the side table.
const HELD_VARIABLES: usize = 15;

/// The field of a module or a native object for the plain object that holds its variables, or nil.
#[inline]
pub(crate) fn holder_field<'a>(object: Value) -> Option<&'a Cell<Value>> {
    // SAFETY: the bodies of both kinds have that field just after the header.
    (object.has_kind(Kind::Module) || object.has_kind(Kind::Native))
        .then(|| unsafe { &*object.pointer::<Cell<Value>>().add(1) })
}

/// The object whose cell or side table holds the variables of `object`.
#[inline]
pub(crate) fn holder_of(object: Value) -> Value {
    holder_field(object).map_or(object, Cell::get)
}

/// The header of `object`, if it is a plain one.
#[inline]
pub(crate) fn plain_header<'a>(object: Value) -> Option<&'a Header> {
    object.header().filter(|header| header.kind().is_none())
}

/// Gives a plain object the `slot` and `shape` that [`Vm::next_slot`] just found for it.
#[inline]
fn append_slot(object: Value, slot: u8, shape: u16, value: Value) {
    // SAFETY: `next_slot` checked that the cell has room.
    unsafe { object.pointer::<Value>().add(1 + usize::from(slot)).write(value) };
    plain_header(object).inspect(|header| header.shape.set(shape));
}

impl Vm {
    /// A plain object of `class`, not initialised.
    #[inline]
    pub fn new_object(&self, class: Module) -> Value {
        self.object_with_room(class.id(), class.expected_variables(self))
    }

    /// A plain object of `class` with these distinct instance variables.
    #[inline]
    pub fn new_object_with(&self, class: Module, variables: &[(Symbol, Value)]) -> Value {
        let object = self.new_object(class);
        for &(name, value) in variables {
            match self.next_slot(object, name) {
                Some((slot, shape)) => append_slot(object, slot, shape, value),
                None => self.init_ivar(object, name, value),
            }
        }
        object
    }

    #[inline]
    pub(crate) fn object_with_room(&self, class: ClassId, slots: usize) -> Value {
        let (header, size) = object_layout(class, slots);
        // SAFETY: with the empty shape, a header is a whole object.
        unsafe { Value::from_pointer(self.allocate::<Header>(size, header).as_ptr()) }
    }

    /// The variables that a plain object keeps in its own cell, in the order that it got them.
    #[inline]
    pub(crate) fn slots(&self, object: Value) -> &[Cell<Value>] {
        let Some(header) = plain_header(object) else { return &[] };
        let count = self.shapes.borrow().count(header.shape.get());
        // SAFETY: a shape's slots are all set.
        unsafe { std::slice::from_raw_parts(object.pointer::<Cell<Value>>().add(1), count.into()) }
    }

    #[inline]
    pub(crate) fn slot_of(&self, object: Value, name: Symbol) -> Option<u8> {
        self.shapes.borrow_mut().slot(plain_header(object)?.shape.get(), name)
    }

    /// The instance variable `name`, if it is set.
    pub fn ivar(&self, object: Value, name: Symbol) -> Option<Value> {
        let holder = holder_of(object);
        if let Some(slot) = self.slot_of(holder, name) {
            return Some(self.slots(holder)[usize::from(slot)].get());
        }
        holder.header().filter(|header| header.has(Header::SIDE_VARIABLES))?;
        self.side_variables.borrow()[&holder].get(&name).copied()
    }

    /// Sets an instance variable, or raises if `object` is frozen.
    pub fn set_ivar(&mut self, object: Value, name: Symbol, value: Value) -> Result<()> {
        self.check_frozen(object)?;
        self.init_ivar(object, name, value);
        Ok(())
    }

    /// Sets an instance variable of a heap object, frozen or not.
    pub fn init_ivar(&self, object: Value, name: Symbol, value: Value) {
        if let Some(field) = holder_field(object).filter(|field| field.get().is_nil()) {
            field.set(self.object_with_room(ClassId::CORE, HELD_VARIABLES));
            self.write_barrier(object);
            if object.is_frozen() {
                field.get().freeze();
            }
        }
        let holder = holder_of(object);
        let Some(header) = holder.header() else { return };
        self.write_barrier(holder);
        if let Some(slot) = self.slot_of(holder, name) {
            self.slots(holder)[usize::from(slot)].set(value);
        } else if let Some((slot, shape)) = self.next_slot(holder, name) {
            append_slot(holder, slot, shape, value);
        } else {
            if header.kind().is_none() {
                self.real_class_of(holder).expect_more_variables(self, header.detail.get().into());
            }
            // With a shape of its own, the object escapes the caches that say a variable is unset.
            if header.kind().is_none() && !header.has(Header::SIDE_VARIABLES) {
                header.shape.set(self.shapes.borrow_mut().overflowed(header.shape.get()));
            }
            header.set(Header::SIDE_VARIABLES);
            self.finalize_later(holder);
            self.side_variables.borrow_mut().entry(holder).or_default().insert(name, value);
        }
    }

    /// The slot and the shape that `object` would have with the new variable `name`, if it has room.
    pub(crate) fn next_slot(&self, object: Value, name: Symbol) -> Option<(u8, u16)> {
        let header = plain_header(object).filter(|header| !header.has(Header::SIDE_VARIABLES))?;
        let mut shapes = self.shapes.borrow_mut();
        let slot = Some(shapes.count(header.shape.get())).filter(|&slot| slot < header.detail.get())?;
        Some((slot, shapes.extend(header.shape.get(), name)?))
    }

    /// Every instance variable, hidden ones too, in the order that they were first set.
    pub fn ivars(&self, object: Value) -> Vec<(Symbol, Value)> {
        let holder = holder_of(object);
        let Some(header) = holder.header() else { return Vec::new() };
        let mut names: Vec<Symbol> = self.shapes.borrow().names(header.shape.get()).collect();
        names.reverse();
        let mut all: Vec<_> = names.into_iter().zip(self.slots(holder).iter().map(Cell::get)).collect();
        all.extend(
            self.side_variables
                .borrow()
                .get(&holder)
                .into_iter()
                .flatten()
                .map(|(&name, &value)| (name, value)),
        );
        all
    }

    /// Gives `copy`, a new object, every instance variable of `original`.
    pub fn copy_ivars(&self, copy: Value, original: Value) {
        let slots = self.slots(original);
        match (plain_header(copy), plain_header(original)) {
            (Some(to), Some(from))
                if to.shape.get() == Header::FIRST_SHAPE
                    && !from.has(Header::SIDE_VARIABLES)
                    && slots.len() <= to.detail.get().into() =>
            {
                // SAFETY: the cell has room for that many slots, as its detail says.
                unsafe {
                    copy.pointer::<Cell<Value>>().add(1).copy_from_nonoverlapping(slots.as_ptr(), slots.len())
                };
                to.shape.set(from.shape.get());
                self.write_barrier(copy);
            }
            (_, None)
                if holder_of(original)
                    .header()
                    .is_some_and(|from| from.kind().is_some() && !from.has(Header::SIDE_VARIABLES)) => {}
            _ => self.ivars(original).into_iter().for_each(|(name, value)| self.init_ivar(copy, name, value)),
        }
    }

    /// Removes an instance variable, and gives its value.
    pub fn remove_ivar(&self, object: Value, name: Symbol) -> Option<Value> {
        let removed = self.ivar(object, name)?;
        let (kept, holder) = (self.ivars(object), holder_of(object));
        plain_header(holder).inspect(|header| header.shape.set(Header::FIRST_SHAPE));
        holder.header().inspect(|header| header.clear(Header::SIDE_VARIABLES));
        self.side_variables.borrow_mut().remove(&holder);
        for (other, value) in kept.into_iter().filter(|&(other, _)| other != name) {
            self.init_ivar(object, other, value);
        }
        Some(removed)
    }
}
