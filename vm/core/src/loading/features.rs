//! The libraries that are built in. `require` finds them before anything on the load path.

use superrb_runtime::{Result, Vm};

#[derive(Clone, Copy)]
pub(crate) enum Feature {
    /// It is part of the core library, so there is nothing to load.
    Core,
    Native(fn(&mut Vm) -> Result<()>),
    Ruby(&'static str),
}

/// One row to a line, since this file merges by union.
#[rustfmt::skip]
pub(super) const FEATURES: &[(&str, Feature)] = &[
    ("complex", Feature::Core),
    ("enumerator", Feature::Core),
    ("fiber", Feature::Core),
    ("rational", Feature::Core),
    ("ruby2_keywords", Feature::Core),
    ("set", Feature::Core),
    ("thread", Feature::Core),
    ("strscan", Feature::Native(crate::string_scanner::install)),
    ("objspace", Feature::Native(crate::memory::install_objspace)),
];
