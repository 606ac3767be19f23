//! The types of instructions' operands.

use std::fmt;

macro_rules! indices {
    ($($(#[$doc:meta])* $name:ident $prefix:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub struct $name(pub u32);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}{}", $prefix, self.0)
            }
        }
    )*};
}

indices! {
    /// A variable of the running frame: of `n` variables, number `i` is `Local(n - i)`.
    Local "@";
    /// A variable of an enclosing frame, numbered like a [`Local`] of that frame.
    Outer "@";
    /// An index into [`Unit::literals`](crate::Unit::literals).
    LiteralId "literal#";
    /// An index into [`Unit::children`](crate::Unit::children).
    ChildId "child#";
    /// An index into [`Unit::case_tables`](crate::Unit::case_tables).
    CaseId "case#";
}

/// How a call passes its arguments.
///
/// On the stack come the positional arguments (with `SPLAT`, one array of them all), then either
/// one value per listed keyword or, with `KEYWORD_SPLAT`, one hash. `argc` counts all of these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Call(pub u32);

impl Call {
    /// The receiver is implicit or a literal `self`, so private methods may be called.
    pub const ON_SELF: u32 = 1;
    /// A bare name, which could have been a variable: a missing method is a `NameError`.
    pub const BARE_NAME: u32 = 1 << 1;
    /// `super` without an argument list.
    pub const IMPLICIT_SUPER: u32 = 1 << 2;
    /// A yield that the source spells `block.call`: with no block, it is a call on nil.
    pub const BLOCK_CALL: u32 = 1 << 3;
    /// The positional arguments are one array, which the call does not change.
    pub const SPLAT: u32 = 1 << 4;
    /// The last argument is a hash of keywords, or nil, which the call does not change.
    pub const KEYWORD_SPLAT: u32 = 1 << 5;
    /// The bits that are set unless every argument is a plain positional one.
    pub const NEEDS_BINDING: u32 = !0 << 4;
    const KEYWORD_SHIFT: u32 = 8;

    /// Whether any of `flags` is set.
    #[inline]
    pub const fn has(self, flags: u32) -> bool {
        self.0 & flags != 0
    }

    /// This call, passing the keywords at `index` of [`Unit::keyword_lists`](crate::Unit::keyword_lists).
    pub const fn with_keywords(self, index: usize) -> Self {
        Self(self.0 | (index as u32 + 1) << Self::KEYWORD_SHIFT)
    }

    /// The index that [`with_keywords`](Self::with_keywords) was given.
    #[inline]
    pub const fn keywords(self) -> Option<usize> {
        ((self.0 >> Self::KEYWORD_SHIFT) as usize).checked_sub(1)
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = ["self", "bare", "implicit", "call", "splat", "keyword_splat"];
        let flags = names.iter().enumerate().filter(|(bit, _)| self.has(1 << bit));
        let mut parts: Vec<String> = flags.map(|(_, name)| name.to_string()).collect();
        parts.extend(self.keywords().map(|index| format!("keywords#{index}")));
        write!(f, "<{}>", parts.join("|"))
    }
}

/// Why `throw` leaves its frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Throw {
    /// Carries on with the error or jump that a handler received.
    Resume,
    /// `break` in a block.
    Break,
    /// `return` in a block or in evaluated code.
    Return,
}

impl fmt::Display for Throw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}
