//! A mark-and-sweep collector over one pool per kind of object.
//!
//! A slot holds a valid object of its kind for ever; collecting only lets the slot be used again. So a
//! reference is `'static`, and a stale value in a register costs at worst some garbage kept for a while:
//! calls need not clear their registers, and the compiler need not say which are live.

use std::cell::Cell;
use std::ops::Deref;
use std::rc::Rc;

use hashbrown::HashMap;

use crate::object::{BoundMethod, Class, Closure, Instance, Shared, Text};
use crate::table::Table;
use crate::value::Value;

pub trait Object: Default + 'static {
    /// The top sixteen bits of a value of this kind.
    const TAG: u64;

    /// Adds the values that this object holds.
    fn trace(&self, pending: &mut Vec<Value>);
}

pub type Gc<T> = &'static Slot<T>;

/// The object comes first, so the definitions can treat a `Gc<T>` as a `*T`.
#[derive(Default)]
#[repr(C)]
pub struct Slot<T> {
    object: T,
    marked: Cell<bool>,
}

impl<T> Deref for Slot<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.object
    }
}

#[derive(Default)]
pub struct Pool<T: Object> {
    /// The first `available` of these are free.
    pub free: Table<Option<Gc<T>>>,
    pub available: usize,
    chunks: Vec<&'static [Slot<T>]>,
}

impl<T: Object> Pool<T> {
    /// Takes a slot, which still holds its last object.
    pub fn take(&mut self) -> Gc<T> {
        if self.available == 0 {
            self.reserve(self.free.len() + 1);
        }
        self.available -= 1;
        self.free.get(self.available).expect("below `available`")
    }

    /// Grows until `wanted` slots are free.
    pub fn reserve(&mut self, wanted: usize) {
        if wanted > self.available {
            let count = (wanted - self.available).max(self.free.len() / 4);
            let chunk: &[Slot<T>] = Vec::leak(std::iter::repeat_with(Slot::default).take(count).collect());
            self.chunks.push(chunk);
            self.free.resize(self.free.len() + count, None);
            chunk.iter().rev().for_each(|slot| self.release(slot));
        }
    }

    fn release(&mut self, slot: Gc<T>) {
        self.free.set(self.available, Some(slot));
        self.available += 1;
    }

    /// Frees what is not marked, and gives the size of the pool.
    fn sweep(&mut self) -> usize {
        self.available = 0;
        for chunk in self.chunks.clone() {
            chunk.iter().rev().filter(|slot| !slot.marked.take()).for_each(|slot| self.release(slot));
        }
        self.free.len()
    }
}

/// The least that may be allocated between collections, in objects of one kind and in bytes of text.
const FEWEST_OBJECTS: usize = 2048;
const FEWEST_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Heap {
    pub texts: Pool<Text>,
    pub variables: Pool<Shared>,
    pub closures: Pool<Closure>,
    pub bound_methods: Pool<BoundMethod>,
    pub classes: Pool<Class>,
    pub instances: Pool<Instance>,
    /// How many more bytes of text may be made before a collection is due.
    pub text_allowance: usize,
    interned: HashMap<Rc<str>, Gc<Text>>,
}

impl Heap {
    /// Never collects.
    pub fn intern(&mut self, text: &str) -> Value {
        let object = self.interned.get(text).copied().unwrap_or_else(|| {
            let (object, text) = (self.texts.take(), Rc::<str>::from(text));
            self.text_allowance = self.text_allowance.saturating_sub(text.len());
            self.interned.insert(text.clone(), object);
            object.0.replace(text);
            object
        });
        object.into()
    }

    /// Frees all that `roots` do not reach, and gives how many allocations would pay for the work.
    pub fn collect(&mut self, roots: Vec<Value>) -> usize {
        let visited = mark_all(roots);
        let mut bytes = 0;
        self.interned.retain(|text, object| {
            if object.marked.get() {
                bytes += text.len();
            } else {
                object.0.take();
            }
            object.marked.get()
        });
        let slots = self.texts.sweep()
            + self.variables.sweep()
            + self.closures.sweep()
            + self.bound_methods.sweep()
            + self.classes.sweep()
            + self.instances.sweep();
        self.text_allowance = (bytes + slots * size_of::<Value>()).max(FEWEST_BYTES);
        (visited / 4).max(slots / 8).max(FEWEST_OBJECTS)
    }
}

/// Marks all that `pending` reaches, and gives how many values it looked at.
fn mark_all(mut pending: Vec<Value>) -> usize {
    let mut visited = 0;
    while let Some(value) = pending.pop() {
        visited += 1;
        match value.tag() {
            Text::TAG => mark::<Text>(value, &mut pending),
            Shared::TAG => mark::<Shared>(value, &mut pending),
            Closure::TAG => mark::<Closure>(value, &mut pending),
            BoundMethod::TAG => mark::<BoundMethod>(value, &mut pending),
            Class::TAG => mark::<Class>(value, &mut pending),
            Instance::TAG => mark::<Instance>(value, &mut pending),
            _ => {}
        }
    }
    visited
}

fn mark<T: Object>(value: Value, pending: &mut Vec<Value>) {
    if let Some(object) = value.object::<T>()
        && !object.marked.replace(true)
    {
        object.trace(pending);
    }
}
