//! Compiles Ruby source to [`Unit`]s, in one pass over Prism's syntax tree.
//!
//! A frame's variables are counted before its body is compiled, so every temporary lives on the
//! operand stack. Syntax that is too rare to deserve an instruction becomes a call on the hidden
//! object that `putcore` pushes.

/// Runs the first arm whose cast, such as `as_call_node`, fits the node.
macro_rules! match_node {
    ($node:expr, { $($cast:ident($binding:pat) => $body:expr,)* _ => $otherwise:expr $(,)? }) => {
        $(if let Some($binding) = $node.$cast() { $body } else)* { $otherwise }
    };
}

mod arguments;
mod assignment;
mod cache;
mod calls;
mod case;
mod code;
mod collections;
mod compiler;
mod conditions;
mod defined;
mod definitions;
mod diagnostics;
mod exceptions;
mod expressions;
mod jumps;
mod literals;
mod multiple_assignment;
mod parameters;
mod parsing;
mod patterns;
mod places;
mod scopes;
mod strings;
mod syntax_listing;

use std::rc::Rc;

pub use cache::Cache;
pub use diagnostics::{ErrorKind, SyntaxError, Warning};
pub use ruby_prism::CommandLineFlag;
use superrb_bytecode::{Encoding, Passes, Unit};
pub use syntax_listing::{list_tokens, list_tree};

/// Where a source text comes from.
#[derive(Clone, Debug, Default)]
pub enum Kind {
    /// The program that the command line names.
    #[default]
    Main,
    /// A file that `require` or `load` reads.
    Required,
    /// Text given to `eval` or its kin.
    Eval {
        /// The unit of every enclosing frame, innermost first. The last is not a block.
        scopes: Vec<Rc<Unit>>,
    },
}

/// How to compile a source text.
#[derive(Clone, Debug)]
pub struct Options {
    /// What `__FILE__` and backtraces say.
    pub file: Rc<str>,
    /// The number of the first line.
    pub line: i32,
    pub kind: Kind,
    /// Whether this is the core library's code, which has intrinsics and ignores redefined operators.
    pub sealed: bool,
    /// Whether refinements may be active from the start, so that operators must be plain calls.
    /// Code that follows a `using` or `refine` in the text is compiled that way regardless.
    pub refined: bool,
    /// The text's encoding, unless a magic comment names another.
    pub encoding: Encoding,
    /// Whether string literals are frozen, unless a magic comment says otherwise.
    pub frozen_string_literals: bool,
    /// The switches that change how the main program is read: `-a`, `-e`, `-l`, `-n`, `-p` and `-x`.
    pub command_line: Vec<CommandLineFlag>,
    pub passes: Passes,
    /// How many bytes of the caller's stack are known to be free. A short text then needs no stack of its own.
    pub stack_room: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            file: "-".into(),
            line: 1,
            kind: Kind::Main,
            sealed: false,
            refined: false,
            encoding: Encoding::Utf8,
            frozen_string_literals: false,
            command_line: Vec::new(),
            passes: Passes::ALL,
            stack_room: 0,
        }
    }
}

/// A compiled source text.
#[derive(Debug)]
pub struct Program {
    pub unit: Rc<Unit>,
    /// Where the text after the `__END__` line starts.
    pub data_offset: Option<usize>,
    pub warnings: Vec<Warning>,
}

/// Compiles a file, or the text of an `eval`.
pub fn compile(source: &[u8], options: &Options) -> Result<Program, SyntaxError> {
    parsing::with_tree(source, options, |tree| {
        let mut warnings = tree.warnings();
        let mut compiler = compiler::Compiler::new(options, tree.encoding(), &mut warnings);
        compiler.has_room = parsing::fits_in_place(source, options);
        let unit = compiler.program(&tree.root())?;
        Ok(Program { unit, data_offset: tree.data_offset(), warnings })
    })
}
