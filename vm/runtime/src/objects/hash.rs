//! Hashes: entries in insertion order, and above a few entries an open-addressed index to them.
//! Methods that change one do not check whether it is frozen.

use std::cell::Cell;
use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use crate::heap::header::{Header, Kind};
use crate::value::handle;
use crate::{Array, ClassId, Module, Result, Str, Tracer, Unpacked, Value, Vm, raise, sym};

/// Up to this capacity there is no index: a lookup compares each entry's hash code.
const LINEAR_CAPACITY: usize = 8;

const BY_IDENTITY: u8 = 1;
const DEFAULT_IS_PROC: u8 = 1 << 1;
const KEYWORDS: u8 = 1 << 2;

/// A deleted entry keeps its place, with the absent marker for a key.
#[derive(Clone, Copy)]
struct Entry {
    code: u64,
    key: Value,
    value: Value,
}

#[repr(C)]
pub(crate) struct HashBody {
    header: Header,
    /// `capacity` entries, then twice as many index slots: an entry's position plus one, or zero.
    buffer: Cell<Option<Value>>,
    default: Cell<Value>,
    capacity: Cell<u32>,
    count: Cell<u32>,
    /// The live entries are among `first..used`.
    first: Cell<u32>,
    used: Cell<u32>,
    iterations: Cell<u32>,
}

handle! {
    /// A Ruby hash.
    pub Hash(HashBody) = Hash
}

impl HashBody {
    pub(crate) fn buffer(&self) -> Option<Value> {
        self.buffer.get()
    }

    #[inline(always)]
    fn storage(&self) -> *mut Entry {
        (self.buffer.get().map_or(0, Value::bits) as usize + size_of::<Header>()) as *mut Entry
    }

    #[inline(always)]
    fn entries(&self) -> &[Cell<Entry>] {
        // SAFETY: the first `used` entries are initialised; with no buffer there are none.
        unsafe { std::slice::from_raw_parts(self.storage().cast(), self.used.get() as usize) }
    }

    #[inline(always)]
    fn index(&self) -> &[Cell<u32>] {
        let capacity = self.capacity.get() as usize;
        // SAFETY: the index follows the entries, and is zeroed with the buffer.
        unsafe { std::slice::from_raw_parts(self.storage().add(capacity).cast(), index_size(capacity)) }
    }

    pub(crate) fn trace(&self, tracer: &mut Tracer) {
        self.buffer.get().map(|buffer| tracer.set_mark(buffer));
        tracer.mark(self.default.get());
        tracer.mark_all(self.entries().iter().flat_map(|entry| [entry.get().key, entry.get().value]));
    }

    /// The position of the first entry with this code whose key `matches`.
    #[inline(always)]
    fn probe(&self, code: u64, mut matches: impl FnMut(Value) -> bool) -> Option<usize> {
        let (entries, index) = (self.entries(), self.index());
        let mut hit = |entry: &Cell<Entry>| entry.get().code == code && matches(entry.get().key);
        if index.is_empty() {
            return entries.iter().position(hit);
        }
        let mut slot = home_slot(code);
        loop {
            let position = (index[slot & (index.len() - 1)].get() as usize).checked_sub(1)?;
            if hit(&entries[position]) {
                return Some(position);
            }
            slot = slot.wrapping_add(1);
        }
    }

    /// Adds an entry, for which there is room.
    #[inline(always)]
    fn add(&self, entry: Entry) {
        let position = self.used.get();
        assert!(position < self.capacity.get());
        // SAFETY: just checked.
        unsafe { self.storage().add(position as usize).write(entry) };
        self.used.set(position + 1);
        self.count.update(|count| count + 1);
        let index = self.index();
        if !index.is_empty() {
            let mut slot = home_slot(entry.code) & (index.len() - 1);
            while index[slot].get() != 0 {
                slot = (slot + 1) & (index.len() - 1);
            }
            index[slot].set(position + 1);
        }
    }

    /// Takes a new buffer with room for `wanted` entries, and fills it with the live ones of `entries`.
    fn rebuild(&self, vm: &Vm, wanted: usize, entries: &[Cell<Entry>]) {
        let capacity = if wanted <= LINEAR_CAPACITY { wanted } else { wanted.next_power_of_two() };
        let bytes = capacity * size_of::<Entry>() + index_size(capacity) * size_of::<u32>();
        self.buffer.set((capacity > 0).then(|| vm.try_allocate_buffer(bytes).expect("out of memory")));
        self.capacity.set(u32::try_from(capacity).expect("out of memory"));
        // SAFETY: the index lies within the new buffer.
        unsafe { self.storage().add(capacity).cast::<u32>().write_bytes(0, index_size(capacity)) };
        [&self.count, &self.first, &self.used].into_iter().for_each(|field| field.set(0));
        entries
            .iter()
            .map(Cell::get)
            .filter(|entry| entry.key != Value::UNDEF)
            .for_each(|entry| self.add(entry));
    }
}

#[inline(always)]
fn index_size(capacity: usize) -> usize {
    if capacity > LINEAR_CAPACITY { capacity * 2 } else { 0 }
}

/// A hash code. It is the word of the fixnum that `hash` returns, so an object whose `hash` is another
/// value's finds that value's entry.
#[inline(always)]
fn mix(contents: impl std::hash::Hash) -> u64 {
    FixedState::default().hash_one(contents) | 1
}

/// Where probing for `code` starts. A program's own `hash` may give codes that are far from random.
#[inline(always)]
fn home_slot(code: u64) -> usize {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    ((code ^ code >> 32).wrapping_mul(GOLDEN_RATIO) >> 32) as usize
}

/// Whether `key` is `eql?` only to itself, and immediate. A float is not: the two zeros are `eql?`.
#[inline(always)]
fn is_unique(key: Value) -> bool {
    !key.is_heap() && key.bits() & 3 != 2
}

impl Vm {
    /// The hash code of a value whose `hash` and `eql?` need no call: a number, a symbol, a plain
    /// string, or a plain array of those.
    #[inline(always)]
    pub fn simple_hash_code(&self, key: Value) -> Option<u64> {
        self.scalar_hash_code(key).or_else(|| self.array_hash_code(key))
    }

    fn array_hash_code(&self, key: Value) -> Option<u64> {
        let array = key.cast::<Array>().filter(|_| self.class_id_of(key) == ClassId::ARRAY)?;
        let combine = |code, &element| Some(Self::combine_hash_codes(code, self.scalar_hash_code(element)?));
        array.as_slice(self).iter().try_fold(Array::HASH_SEED, combine)
    }

    /// The hash code of a sequence, from that of its start and that of its next part.
    #[inline(always)]
    pub fn combine_hash_codes(start: u64, next: u64) -> u64 {
        mix((start, next))
    }

    #[inline(always)]
    fn scalar_hash_code(&self, key: Value) -> Option<u64> {
        if is_unique(key) {
            return Some(mix(key.bits()));
        }
        match key.cast::<Str>() {
            Some(string) if self.class_id_of(key) == ClassId::STRING => {
                Some(self.hash_bytes(string.bytes(self)))
            }
            _ => self.number_hash_code(key),
        }
    }

    fn number_hash_code(&self, key: Value) -> Option<u64> {
        match key.unpack() {
            Unpacked::Float(x) => Some(mix((x + 0.0).to_bits())),
            Unpacked::BigInt(n) => Some(mix(n.get(self))),
            _ => None,
        }
    }

    /// The hash code of a string of these bytes.
    #[inline]
    pub fn hash_bytes(&self, bytes: &[u8]) -> u64 {
        mix(bytes)
    }

    /// What `hash` returns for a value with this code.
    pub fn hash_code_value(&self, code: u64) -> Value {
        Value::tagged(code | 1)
    }

    /// The hash code of an object that is `eql?` only to itself.
    #[inline]
    pub fn identity_hash_code(&self, key: Value) -> u64 {
        mix(key.bits())
    }

    /// The hash code of any value.
    #[inline]
    pub fn hash_code(&mut self, key: Value) -> Result<u64> {
        self.simple_hash_code(key).map_or_else(|| self.hash_code_by_method(key), Ok)
    }

    fn hash_code_by_method(&mut self, key: Value) -> Result<u64> {
        let method = self
            .find_method(key, sym::HASH)
            .filter(|method| method.is_core() && method.original_name() == sym::HASH);
        if method.is_some_and(|method| method.owner().id() == ClassId::KERNEL) {
            return Ok(self.identity_hash_code(key));
        }
        let answer = self.call(key, sym::HASH, &[])?;
        let integer = self.to_integer(answer)?;
        Ok(self.number_hash_code(integer).unwrap_or(integer.bits()))
    }

    /// `eql?` for a value that has a simple hash code.
    #[inline(always)]
    fn simple_eql(&self, key: Value, other: Value) -> bool {
        key == other
            || !is_unique(key)
                && match (key.cast::<Str>(), other.cast::<Str>()) {
                    (Some(key), Some(other)) => key.same_text(self, other),
                    _ => self.contents_eql(key, other),
                }
    }

    fn contents_eql(&self, key: Value, other: Value) -> bool {
        if let (Some(key), Some(other)) = (key.cast::<Array>(), other.cast::<Array>()) {
            return key.len() == other.len()
                && key.iter().zip(other.iter()).all(|(a, b)| self.simple_eql(a, b));
        }
        match (key.unpack(), other.unpack()) {
            (Unpacked::Float(key), Unpacked::Float(other)) => key == other,
            (Unpacked::BigInt(key), Unpacked::BigInt(other)) => key.get(self) == other.get(self),
            _ => false,
        }
    }

    /// Whether the two are one object, or `eql?`.
    #[inline]
    pub fn eql(&mut self, a: Value, b: Value) -> Result<bool> {
        if !a.is_heap() || self.class_id_of(a) == ClassId::STRING {
            return Ok(self.simple_eql(a, b));
        }
        Ok(a == b || self.call(a, sym::EQL, &[b])?.truthy())
    }
}

impl Hash {
    #[inline]
    pub fn new(vm: &Vm) -> Self {
        Self::allocate(vm, vm.class(ClassId::HASH))
    }

    /// An empty instance of `class`.
    #[inline]
    pub fn allocate(vm: &Vm, class: Module) -> Self {
        let zero = || Cell::new(0);
        let body = HashBody {
            header: Header::new(Kind::Hash, class.id()),
            buffer: Cell::new(None),
            default: Cell::default(),
            capacity: zero(),
            count: zero(),
            first: zero(),
            used: zero(),
            iterations: zero(),
        };
        // SAFETY: this is the body of that kind.
        Self(unsafe { vm.allocate_body(body) })
    }

    pub fn with_capacity(vm: &Vm, capacity: usize) -> Self {
        let hash = Self::new(vm);
        hash.body().rebuild(vm, capacity, &[]);
        hash
    }

    /// A new `Hash` with the same entries and way of comparing keys, and no default.
    pub fn copy(self, vm: &Vm) -> Self {
        let copy = Self::new(vm);
        copy.replace(vm, self);
        copy
    }

    /// Takes the entries of `other` and its way of comparing keys.
    pub fn replace(self, vm: &Vm, other: Self) {
        self.body().rebuild(vm, other.len(), other.body().entries());
        self.set_flag(BY_IDENTITY, other.compares_by_identity());
        vm.write_barrier(*self);
    }

    #[inline]
    pub fn len(self) -> usize {
        self.body().count.get() as usize
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    fn flag(self, flag: u8) -> bool {
        self.body().header.detail.get() & flag != 0
    }

    fn set_flag(self, flag: u8, on: bool) {
        self.body().header.detail.update(|flags| if on { flags | flag } else { flags & !flag });
    }

    #[inline(always)]
    pub fn compares_by_identity(self) -> bool {
        self.flag(BY_IDENTITY)
    }

    pub fn compare_by_identity(self, vm: &mut Vm) -> Result<()> {
        self.set_flag(BY_IDENTITY, true);
        self.rehash(vm)
    }

    /// Whether `ruby2_keywords` marked it, so that a splat passes it as keywords.
    pub fn is_keywords(self) -> bool {
        self.flag(KEYWORDS)
    }

    pub fn mark_as_keywords(self) {
        self.set_flag(KEYWORDS, true);
    }

    /// The default value, or the default proc.
    #[inline]
    pub fn default(self) -> Value {
        self.body().default.get()
    }

    #[inline]
    pub fn has_default_proc(self) -> bool {
        self.flag(DEFAULT_IS_PROC)
    }

    pub fn set_default(self, vm: &Vm, default: Value, is_proc: bool) {
        self.body().default.set(default);
        self.set_flag(DEFAULT_IS_PROC, is_proc);
        vm.write_barrier(*self);
    }

    /// The code and position of `key`, or `None` if finding them takes a call.
    #[inline(always)]
    fn find_simple(self, vm: &Vm, key: Value) -> Option<(u64, Option<usize>)> {
        if is_unique(key) || self.compares_by_identity() {
            let code = mix(key.bits());
            return Some((code, self.body().probe(code, |held| held == key)));
        }
        let code = vm.simple_hash_code(key)?;
        Some((code, self.body().probe(code, |held| vm.simple_eql(key, held))))
    }

    #[inline(always)]
    fn find(self, vm: &mut Vm, key: Value) -> Result<(u64, Option<usize>)> {
        self.find_simple(vm, key).map_or_else(|| self.find_by_calls(vm, key), Ok)
    }

    /// `eql?` may change the hash, so each candidate is found by a fresh probe.
    fn find_by_calls(self, vm: &mut Vm, key: Value) -> Result<(u64, Option<usize>)> {
        let code = vm.hash_code(key)?;
        for rejected in 0.. {
            let mut seen = 0..;
            let is_next = |held| held != Value::UNDEF && seen.next() == Some(rejected);
            let Some(position) = self.body().probe(code, is_next) else { break };
            let held = self.body().entries()[position].get().key;
            if held == key {
                return Ok((code, Some(position)));
            }
            if vm.eql(key, held)? {
                return Ok((code, self.body().probe(code, |other| other == held)));
            }
        }
        Ok((code, None))
    }

    #[inline(always)]
    fn value_at(self, position: usize) -> Value {
        self.body().entries()[position].get().value
    }

    /// The entry for `key` if no call is needed to find it; the outer `None` says that one is.
    #[inline(always)]
    pub fn get_simple(self, vm: &Vm, key: Value) -> Option<Option<Value>> {
        Some(self.find_simple(vm, key)?.1.map(|position| self.value_at(position)))
    }

    /// The entry for `key`, without regard to the default.
    #[inline]
    pub fn get(self, vm: &mut Vm, key: Value) -> Result<Option<Value>> {
        Ok(self.find(vm, key)?.1.map(|position| self.value_at(position)))
    }

    /// Stores `value`, and gives the one that it replaces. A new string key is copied and frozen.
    #[inline]
    pub fn insert(self, vm: &mut Vm, key: Value, value: Value) -> Result<Option<Value>> {
        self.store(vm, key, value, !self.compares_by_identity())
    }

    /// As [`insert`](Self::insert), for a hash that is dropped before a key can change.
    pub fn insert_as_is(self, vm: &mut Vm, key: Value, value: Value) -> Result<Option<Value>> {
        self.store(vm, key, value, false)
    }

    #[inline(always)]
    fn store(self, vm: &mut Vm, mut key: Value, value: Value, copy_string: bool) -> Result<Option<Value>> {
        let (code, position) = self.find(vm, key)?;
        let body = self.body();
        vm.write_barrier(*self);
        if let Some(entry) = position.map(|position| &body.entries()[position]) {
            return Ok(Some(entry.replace(Entry { value, ..entry.get() }).value));
        }
        if self.is_iterating() {
            raise!(vm, RUNTIME_ERROR, "can't add a new key into hash during iteration");
        }
        if let Some(string) = key.cast::<Str>()
            && (copy_string && !key.is_frozen() && vm.real_class_of(key).id() == ClassId::STRING)
        {
            key = *string.copy(vm);
            key.freeze();
        }
        if body.used == body.capacity {
            body.rebuild(vm, (self.len() * 2).max(4), body.entries());
        }
        body.add(Entry { code, key, value });
        Ok(None)
    }

    /// Where the entry for `key` is. A position holds until a key is added.
    #[inline]
    pub fn position_of(self, vm: &mut Vm, key: Value) -> Result<Option<usize>> {
        Ok(self.find(vm, key)?.1)
    }

    /// Changes the value of the entry at `position`, if it is still there.
    pub fn set_at(self, vm: &Vm, position: usize, value: Value) {
        if let Some(entry) =
            self.body().entries().get(position).filter(|entry| entry.get().key != Value::UNDEF)
        {
            entry.set(Entry { value, ..entry.get() });
            vm.write_barrier(*self);
        }
    }

    /// Removes the entry for `key`, and gives its value.
    pub fn remove(self, vm: &mut Vm, key: Value) -> Result<Option<Value>> {
        Ok(self.find(vm, key)?.1.map(|position| self.remove_at(position)))
    }

    /// Removes the entry that [`entry_from`](Self::entry_from) found, and gives its value.
    pub fn remove_at(self, position: usize) -> Value {
        let (body, entries) = (self.body(), self.body().entries());
        let Some(entry) = entries.get(position).filter(|entry| entry.get().key != Value::UNDEF) else {
            return Value::NIL;
        };
        let removed = entry.replace(Entry { key: Value::UNDEF, value: Value::NIL, ..entry.get() });
        body.count.update(|count| count - 1);
        body.first.set(self.entry_from(0).map_or(entries.len(), |(first, ..)| first) as u32);
        removed.value
    }

    pub fn clear(self, vm: &Vm) {
        self.body().rebuild(vm, 0, &[]);
    }

    /// Computes every key's hash code again.
    pub fn rehash(self, vm: &mut Vm) -> Result<()> {
        let fresh = Self::with_capacity(vm, self.len());
        fresh.set_flag(BY_IDENTITY, self.compares_by_identity());
        for (key, value) in self.iter() {
            fresh.insert(vm, key, value)?;
        }
        self.replace(vm, fresh);
        Ok(())
    }

    /// The first entry at or after `position`: its position, key and value.
    #[inline]
    pub fn entry_from(self, position: usize) -> Option<(usize, Value, Value)> {
        let entries = self.body().entries();
        (position.max(self.body().first.get() as usize)..entries.len())
            .map(|position| (position, entries[position].get()))
            .find(|(_, entry)| entry.key != Value::UNDEF)
            .map(|(position, entry)| (position, entry.key, entry.value))
    }

    /// The keys and values, each read when it is reached, so the hash may change meanwhile.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = (Value, Value)> {
        let mut next = 0;
        std::iter::from_fn(move || {
            let (position, key, value) = self.entry_from(next)?;
            next = position + 1;
            Some((key, value))
        })
    }

    pub fn is_iterating(self) -> bool {
        self.body().iterations.get() != 0
    }

    /// Until the matching [`end_iteration`](Self::end_iteration), adding a key raises.
    pub fn begin_iteration(self) {
        self.body().iterations.update(|count| count + 1);
    }

    pub fn end_iteration(self) {
        self.body().iterations.update(|count| count.saturating_sub(1));
    }
}
