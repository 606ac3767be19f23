//! What the compiler has to say about a source text.

use std::fmt;

/// The exception that Ruby raises for a text that does not compile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// `SyntaxError`
    Syntax,
    /// `ArgumentError`, for a magic comment that names an unknown encoding.
    Argument,
    /// `LoadError`, for a text in which `-x` finds no script.
    Load,
}

/// Why a source text does not compile.
#[derive(Clone, Debug)]
pub struct SyntaxError {
    pub kind: ErrorKind,
    /// The file, line and cause, with the source lines at fault where the parser found it.
    pub message: String,
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for SyntaxError {}

/// Something legal but suspect.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Warning {
    pub line: i32,
    pub message: String,
    /// Whether it is shown only when `$VERBOSE` is true.
    pub verbose: bool,
}
