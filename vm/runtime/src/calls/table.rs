//! The table of recent calls: a direct-mapped cache of method lookups, by class and name.
//! `recent_call` in the instruction definitions reads it too.

use std::cell::Cell;

use supergen::Pc;

use super::dispatch::Shortcut;
use crate::execution::iseq::INDIRECT;
use crate::objects::variables::plain_header;
use crate::{Definition, Method, Symbol, Value, Visibility, Vm};

/// The shape of an entry that does not read a slot. No object has it.
const NO_SHAPE: u16 = u16::MAX;

#[repr(C)]
pub struct CallEntry {
    /// The class, the name, and whether private methods count. Zero matches no call.
    pub key: Cell<u64>,
    /// `None` says that there is no such method.
    pub method: Cell<Option<Method>>,
    pub entry: Cell<Pc>,
    pub arity: Cell<u16>,
    pub locals: Cell<u16>,
    /// For a reader: where objects of one shape keep its variable.
    pub shape: Cell<u16>,
    pub slot: Cell<u8>,
}

impl CallEntry {
    pub(crate) const COUNT: usize = 2048;
    pub const MASK: u32 = Self::COUNT as u32 - 1;
    pub const HASH_FACTOR: u32 = 0x9e37;

    pub(crate) const fn empty() -> Self {
        // SAFETY: every field is an integer or an optional pointer.
        unsafe { std::mem::zeroed() }
    }

    /// Points the entry of a reader of `variable` at where `receiver` keeps it.
    pub(crate) fn learn_slot(&self, vm: &Vm, receiver: Value, variable: Symbol) {
        if let (Some(header), Some(slot)) = (plain_header(receiver), vm.slot_of(receiver, variable)) {
            self.shape.set(header.shape.get());
            self.slot.set(slot);
        }
    }
}

impl Vm {
    /// The entry for a call, filled if need be. `None` if the method is one that not all may call.
    #[inline(always)]
    pub(crate) fn recent_call(&self, receiver: Value, name: Symbol, on_self: bool) -> Option<&CallEntry> {
        let class = self.class_id_of(receiver).0;
        let selector = name.index() << 1 | u32::from(on_self);
        let key = u64::from(class) << 32 | u64::from(selector);
        let entry = &self.call_table
            [((class.wrapping_mul(CallEntry::HASH_FACTOR) ^ selector) & CallEntry::MASK) as usize];
        (entry.key.get() == key || self.fill_call_entry(entry, key, receiver, name, on_self)).then_some(entry)
    }

    #[inline(never)]
    fn fill_call_entry(
        &self,
        entry: &CallEntry,
        key: u64,
        receiver: Value,
        name: Symbol,
        on_self: bool,
    ) -> bool {
        let method = self.class_of(receiver).find_method(self, name);
        if method.is_some_and(|method| !on_self && method.visibility() != Visibility::Public) {
            return false;
        }
        self.called_names.borrow_mut().insert(name);
        entry.key.set(key);
        entry.method.set(method);
        entry.arity.set(INDIRECT);
        entry.shape.set(NO_SHAPE);
        if let Some(Definition::Bytecode(iseq)) = method.map(Method::stored_definition) {
            entry.entry.set(iseq.code(self).entry());
            entry.arity.set(iseq.body().arity.get());
            entry.locals.set(iseq.body().locals.get());
        }
        if let Some(Shortcut::Reader(variable)) = method.and_then(Method::shortcut) {
            entry.learn_slot(self, receiver, variable);
        }
        true
    }

    pub(crate) fn forget_calls_of(&self, name: Symbol) {
        if self.called_names.borrow_mut().remove(&name) {
            let stale = self.call_table.iter().filter(|entry| entry.key.get() as u32 >> 1 == name.index());
            stale.for_each(|entry| entry.key.set(0));
        }
    }
}
