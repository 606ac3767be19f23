//! Interned names. There is one table for the process, and a name stays in it for good.

use std::fmt;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use bstr::ByteSlice;
use hashbrown::HashMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// An interned name: any bytes, usually UTF-8.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Symbol(u32);

struct Table {
    names: Vec<&'static [u8]>,
    symbols: HashMap<&'static [u8], Symbol>,
}

impl Table {
    fn add(&mut self, name: &'static [u8]) -> Symbol {
        let symbol = Symbol(self.names.len() as u32);
        self.names.push(name);
        self.symbols.insert(name, symbol);
        symbol
    }
}

fn table() -> MutexGuard<'static, Table> {
    static TABLE: LazyLock<Mutex<Table>> = LazyLock::new(|| {
        let mut table = Table { names: Vec::with_capacity(2048), symbols: HashMap::with_capacity(2048) };
        for name in sym::NAMES {
            table.add(name.as_bytes());
        }
        Mutex::new(table)
    });
    TABLE.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Symbol {
    /// Interns `name`.
    pub fn new(name: impl AsRef<[u8]>) -> Self {
        fn intern(name: &[u8]) -> Symbol {
            let mut table = table();
            table.symbols.get(name).copied().unwrap_or_else(|| table.add(Box::leak(name.into())))
        }
        intern(name.as_ref())
    }

    /// The symbol for `name`, if it has been interned.
    pub fn existing(name: &[u8]) -> Option<Self> {
        table().symbols.get(name).copied()
    }

    /// Every symbol so far.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..table().names.len() as u32).map(Self)
    }

    /// The symbol whose [`index`](Self::index) this is.
    #[inline]
    pub const fn from_index(index: u32) -> Self {
        Self(index)
    }

    /// The symbol's position in the table.
    #[inline]
    pub const fn index(self) -> u32 {
        self.0
    }

    /// The name.
    pub fn bytes(self) -> &'static [u8] {
        table().names[self.0 as usize]
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self.bytes().as_bstr(), f)
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, ":{self}")
    }
}

impl Serialize for Symbol {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.bytes())
    }
}

impl<'de> Deserialize<'de> for Symbol {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&[u8]>::deserialize(deserializer).map(Self::new)
    }
}

/// The symbol for a string literal, interned the first time that this expression runs.
#[macro_export]
macro_rules! symbol {
    ($name:expr) => {{
        static SYMBOL: ::std::sync::OnceLock<$crate::Symbol> = ::std::sync::OnceLock::new();
        *SYMBOL.get_or_init(|| $crate::Symbol::new($name))
    }};
}

macro_rules! well_known {
    ($($constant:ident $name:literal)*) => {
        /// The symbols that must be constants: the operators, and a few that patterns match on.
        pub mod sym {
            #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
            enum Position { $($constant),* }
            pub(super) const NAMES: &[&str] = &[$($name),*];
            $(
                #[doc = concat!("`", $name, "`")]
                pub const $constant: super::Symbol = super::Symbol(Position::$constant as u32);
            )*
        }
    };
}

well_known! {
    EMPTY "" PLUS "+" MINUS "-" MULTIPLY "*" DIVIDE "/" MODULO "%" POWER "**" AND "&" OR "|" XOR "^"
    SHIFT_LEFT "<<" SHIFT_RIGHT ">>" LESS "<" LESS_EQUAL "<=" GREATER ">" GREATER_EQUAL ">="
    EQUAL "==" NOT_EQUAL "!=" CASE_EQUAL "===" COMPARE "<=>" NOT "!" IS_NIL "nil?" INDEX "[]" INDEX_SET "[]="
    TO_S "to_s" NEW "new" INITIALIZE "initialize" CALL "call" EACH "each" HASH "hash" EQL "eql?"
    METHOD_MISSING "method_missing"
}
