//! The file that lists a VM's superinstructions: written by the tuner, edited by people, read by the build.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::pattern::Pattern;

/// The version of the file format.
pub const FORMAT: u32 = 1;

/// The path that stands for the empty set.
pub const NONE: &str = "none";

/// A selection of superinstructions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Set {
    /// Always [`FORMAT`].
    pub format: u32,
    /// The entries, most valuable first.
    pub superinstructions: Vec<Superinstruction>,
    /// Sequences that selection must not put into any entry.
    #[serde(default)]
    pub banned: Vec<Pattern>,
}

/// One entry of a [`Set`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Superinstruction {
    /// What listings and symbol tables call it. The tuner writes identifiers, unique within the set.
    pub name: String,
    /// The arms that it fuses.
    pub sequence: Pattern,
    /// Whether control is back at the first component after the last.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub loops: bool,
    /// Why it was chosen.
    #[serde(default)]
    pub reason: String,
    /// Whether it stays when the set is selected again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub pinned: bool,
}

/// Why a set could not be read.
#[derive(Debug, thiserror::Error)]
pub enum SetError {
    /// The file is missing or unreadable.
    #[error("cannot read the set {}: {cause}", path.display())]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The file is not a set.
    #[error("the set {} is damaged: {cause}", path.display())]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What is wrong, with its line and column.
        cause: serde_json::Error,
    },
    /// Another version of supergen wrote the file.
    #[error("the set {} has format {found}, and this supergen reads format {FORMAT}", path.display())]
    Format {
        /// The file.
        path: PathBuf,
        /// The version that it declares.
        found: u32,
    },
}

impl Default for Set {
    fn default() -> Self {
        Self { format: FORMAT, superinstructions: Vec::new(), banned: Vec::new() }
    }
}

impl Set {
    /// Reads the set at `path`. The path [`NONE`] gives the empty set.
    pub fn read(path: &Path) -> Result<Self, SetError> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }

        if path == Path::new(NONE) {
            return Ok(Self::default());
        }
        let text =
            fs::read_to_string(path).map_err(|cause| SetError::Unreadable { path: path.into(), cause })?;
        let text = text.trim_start_matches('\u{feff}');
        let damaged = |cause| SetError::Damaged { path: path.into(), cause };
        match serde_json::from_str::<Header>(text).map_err(damaged)?.format {
            FORMAT => serde_json::from_str(text).map_err(damaged),
            found => Err(SetError::Format { path: path.into(), found }),
        }
    }
}
