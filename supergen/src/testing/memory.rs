//! The oracle's memory. A location gets its contents when it is first read, and the promises that
//! definitions make about aliasing are checked, since made-up pointers can break them.

use rustc_hash::FxHashMap;
use supergen_codegen::ir::SlotsId;

/// Bits, with the inputs that they depend on: input `n` is bit `n % 64`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tracked {
    pub bits: u64,
    pub inputs: u64,
}

impl From<u64> for Tracked {
    fn from(bits: u64) -> Self {
        Self { bits, inputs: 0 }
    }
}

/// How a location is reached.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Route {
    Stack,
    Slot(SlotsId),
    Final,
    Other,
}

/// Eight aligned bytes. The masks cover whole bytes.
#[derive(Clone, Copy, Default)]
struct Word {
    initial: u64,
    current: Tracked,
    defined: u64,
    /// Popped, so a superinstruction may never have stored it.
    dead: u64,
    frozen: u64,
    /// The slots that it was first reached through, or `Some(None)` if it was reached otherwise.
    owner: Option<Option<SlotsId>>,
}

/// An address, the bits of the word there that matter, and what they must be.
pub(super) type Expectation = (u64, u64, u64);

#[derive(Default)]
pub(super) struct Memory {
    words: FxHashMap<u64, Word>,
}

/// The word that holds a location, the location's shift within it, and its mask.
fn locate(address: u64, size: usize) -> (u64, u64, u64) {
    let byte = if cfg!(target_endian = "big") { 8 - size as u64 - address % 8 } else { address % 8 };
    (address & !7, 8 * byte, u64::MAX >> (64 - 8 * size) << (8 * byte))
}

impl Memory {
    pub fn is_defined(&self, address: u64, size: usize) -> bool {
        let (word, _, mask) = locate(address, size);
        self.words.get(&word).is_some_and(|word| word.defined & mask == mask)
    }

    /// Gives the bytes of a location that nothing has touched their initial contents.
    pub fn define(&mut self, address: u64, size: usize, value: Tracked) {
        let (word, shift, mask) = locate(address, size);
        let word = self.words.entry(word).or_default();
        let bits = value.bits << shift & mask & !word.defined;
        word.initial |= bits;
        word.current = Tracked { bits: word.current.bits | bits, inputs: word.current.inputs | value.inputs };
        word.defined |= mask;
    }

    fn reach(&mut self, address: u64, route: Route) -> Option<&mut Word> {
        let word = self.words.entry(address).or_default();
        let owner = if let Route::Slot(slots) = route { Some(slots) } else { None };
        (*word.owner.get_or_insert(owner) == owner).then_some(word)
    }

    /// `None` if the load breaks a promise.
    pub fn load(&mut self, address: u64, size: usize, route: Route) -> Option<Tracked> {
        let (word, shift, mask) = locate(address, size);
        let word = self.reach(word, route).filter(|word| word.dead & mask == 0)?;
        word.frozen |= if route == Route::Final { mask } else { 0 };
        Some(Tracked { bits: (word.current.bits & mask) >> shift, ..word.current })
    }

    /// `None` if the store breaks a promise.
    pub fn store(&mut self, address: u64, size: usize, route: Route, value: Tracked) -> Option<()> {
        let (word, shift, mask) = locate(address, size);
        let word = self.reach(word, route).filter(|word| word.frozen & mask == 0)?;
        let inputs = if size == 8 { value.inputs } else { value.inputs | word.current.inputs };
        word.current = Tracked { bits: word.current.bits & !mask | value.bits << shift & mask, inputs };
        word.defined |= mask;
        word.dead &= !mask;
        Some(())
    }

    pub fn kill(&mut self, address: u64, size: usize) {
        let (word, _, mask) = locate(address, size);
        self.words.entry(word).or_default().dead |= mask;
    }

    /// What every word that was touched held at the start.
    pub fn initial(&self) -> Vec<(u64, u64)> {
        self.words.iter().map(|(address, word)| (*address, word.initial)).collect()
    }

    /// What the live words for which `matters` is true hold now.
    pub fn expectations(&self, matters: impl Fn(u64) -> bool) -> Vec<Expectation> {
        let words = self.words.iter().filter(|(address, _)| matters(**address));
        words.map(|(address, word)| (*address, word.defined & !word.dead, word.current.bits)).collect()
    }
}
