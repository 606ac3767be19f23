//! The optimizations that can be switched off.

use serde::{Deserialize, Serialize};

/// One optimization.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// `new` allocates and calls `initialize` in place.
    OptNew,
    /// Removal of unreachable instructions, and of stores that nothing can see.
    DeadCode,
    /// The rules of `peephole.vm.rs`.
    Peephole,
    /// Constant propagation and folding.
    Fold,
    /// Calls of trivial methods push no frame.
    Inline,
}

impl Pass {
    /// In the order in which they are applied.
    pub const ALL: [Self; 5] = [Self::OptNew, Self::DeadCode, Self::Peephole, Self::Fold, Self::Inline];

    /// What the command line calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Peephole => "peephole",
            Self::Fold => "fold",
            Self::DeadCode => "dead-code",
            Self::Inline => "inline",
            Self::OptNew => "opt-new",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|pass| pass.name() == name)
    }
}

/// A set of passes. The default has them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Passes(u8);

impl Passes {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self((1 << Pass::ALL.len()) - 1);

    #[inline]
    pub fn has(self, pass: Pass) -> bool {
        self.0 & 1 << pass as u8 != 0
    }

    /// This set, with `pass` in it or not.
    pub fn with(self, pass: Pass, enabled: bool) -> Self {
        Self(self.0 & !(1 << pass as u8) | u8::from(enabled) << pass as u8)
    }
}

impl Default for Passes {
    fn default() -> Self {
        Self::ALL
    }
}
