//! The generator behind supergen. It knows no guest language.
//!
//! ```text
//! source --syntax--> tree --check--> ir --fuse--> plan --emit--> Rust
//! ```
//!
//! [`load`] turns a folder of definitions into the typed [`ir`]. [`fuse`] runs arms over a symbolic
//! stack, which gives plain handlers and superinstructions alike, and [`emit`] prints the result.
//! A guest's build script needs only [`Build`].

#![warn(missing_docs)]

mod build_script;
mod check;
mod diagnostic;
pub mod emit;
pub mod fuse;
pub mod ir;
pub mod pattern;
pub mod set;
mod source;
mod syntax;

use std::io;
use std::path::{Path, PathBuf};

pub use build_script::{Build, BuildError, Output, expand};
pub use diagnostic::Diagnostics;
pub use ir::Definitions;
pub use source::{Sources, Span};

/// Why definitions could not be loaded.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// A file or the folder is missing, unreadable or not UTF-8.
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The folder holds no definitions.
    #[error("{} holds no `*.vm.rs` file", .0.display())]
    Empty(PathBuf),
    /// The definitions have mistakes.
    #[error(transparent)]
    Invalid(#[from] Diagnostics),
}

/// Reads and checks every `*.vm.rs` file of `folder`.
pub fn load(folder: &Path) -> Result<Definitions, LoadError> {
    Ok(compile(Sources::read(folder)?)?)
}

/// Parses and checks definitions that are already in memory.
pub fn compile(sources: Sources) -> Result<Definitions, Diagnostics> {
    match syntax::parse(&sources).and_then(|items| check::check(&items)) {
        Ok(definitions) => Ok(Definitions { sources, ..definitions }),
        Err(errors) => Err(Diagnostics::new(sources, errors)),
    }
}
