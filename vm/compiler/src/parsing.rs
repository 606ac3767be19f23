//! Runs Prism, and reads from its C interface what the Rust crate leaves out.

use std::ffi::{CStr, c_char, c_uint, c_void};

use ruby_prism::{Node, ParseResult, ProgramNode, ScopeForwardingFlag, Version};
use ruby_prism_sys::{self as sys, pm_error_level_t, pm_parser_t, pm_warning_level_t};
use superrb_bytecode::{Encoding, Unit};

use crate::scopes::hidden;
use crate::{ErrorKind, Kind, Options, SyntaxError, Warning};

unsafe extern "C" {
    fn pm_parser_encoding_name(parser: *const pm_parser_t) -> *const c_char;
    fn pm_errors_format(parser: *const pm_parser_t, buffer: *mut c_void, style: c_uint) -> pm_error_level_t;
    fn pm_buffer_new() -> *mut c_void;
    fn pm_buffer_value(buffer: *const c_void) -> *const u8;
    fn pm_buffer_length(buffer: *const c_void) -> usize;
    fn pm_buffer_free(buffer: *mut c_void);
}

const PLAIN_STYLE: c_uint = 1;
/// Each error is shown under its source line, which takes quadratic time for a long line full of them.
const MAX_SHOWN_ERRORS: usize = 100;

/// A text that parsed.
pub(crate) struct Tree<'a>(ParseResult<'a>);

/// Parses `source` and hands the tree to `consume`, on a stack that no text can overflow.
pub(crate) fn with_tree<T>(
    source: &[u8],
    options: &Options,
    consume: impl FnOnce(&Tree) -> Result<T, SyntaxError>,
) -> Result<T, SyntaxError> {
    if u32::try_from(source.len()).is_err() {
        let message = format!("{}: source text is larger than 4 GiB", options.file);
        return Err(SyntaxError { kind: ErrorKind::Syntax, message });
    }
    let parse = || {
        let parser_options = parser_options(options);
        let tree = Tree(ruby_prism::parse_with_options(source, &parser_options));
        if tree.0.is_failure() { Err(tree.error(&options.file)) } else { consume(&tree) }
    };
    // The caller may be a fiber, whose room `stacker` cannot know, so it is never asked to measure.
    if fits_in_place(source, options) { parse() } else { stacker::grow(stack_size(source), parse) }
}

/// Whether the caller's stack is enough to parse and compile `source`, however it nests. Each level
/// takes at least a byte of text.
pub(crate) fn fits_in_place(source: &[u8], options: &Options) -> bool {
    const BYTES_PER_LEVEL: usize = 64 << 10;
    (source.len() + 16).saturating_mul(BYTES_PER_LEVEL) <= options.stack_room
}

/// Prism recurses up to its nesting limit, and in smaller frames along chains such as `a && b && c`.
/// Pages that it does not touch cost nothing.
pub(crate) fn stack_size(source: &[u8]) -> usize {
    const NESTING_LIMIT: usize = 10_000;
    (1 << 20) + source.len().min(NESTING_LIMIT) * (8 << 10) + source.len().min(16 << 20) * 64
}

/// Gives `write` one of Prism's buffers, and returns its result with the text that it wrote.
pub(crate) fn written<T>(write: impl FnOnce(*mut c_void) -> T) -> (T, String) {
    // SAFETY: a buffer that is not empty has a value, which is copied before the buffer is freed.
    unsafe {
        let buffer = pm_buffer_new();
        let result = write(buffer);
        let text = match pm_buffer_length(buffer) {
            0 => String::new(),
            length => String::from_utf8_lossy(std::slice::from_raw_parts(pm_buffer_value(buffer), length))
                .into_owned(),
        };
        pm_buffer_free(buffer);
        (result, text)
    }
}

fn parser_options(options: &Options) -> ruby_prism::ParseOptions {
    let mut parser = ruby_prism::Options::default()
        .version(Version::CRuby4_0)
        .filepath(&options.file.replace('\0', "\\0"))
        .line(options.line)
        .frozen_string_literal(options.frozen_string_literals.then_some(true))
        .command_line(options.command_line.clone());
    if options.encoding != Encoding::Utf8 {
        parser = parser.encoding(options.encoding.name());
    }
    match &options.kind {
        Kind::Main => parser.main_script(true),
        Kind::Required => parser,
        Kind::Eval { scopes } => {
            let enclosing = scopes.iter().rev().map(|unit| parser_scope(unit));
            parser.scopes(enclosing.chain([ruby_prism::Scope::default()]).collect())
        }
    }
    .build()
}

fn parser_scope(unit: &Unit) -> ruby_prism::Scope {
    let anonymous = [
        (hidden::REST, ScopeForwardingFlag::Positionals),
        (hidden::KEYWORD_REST, ScopeForwardingFlag::Keywords),
        (hidden::BLOCK, ScopeForwardingFlag::Block),
    ];
    let names: Vec<Vec<u8>> = unit.locals.iter().map(|name| name.bytes().to_vec()).collect();
    let present = anonymous.iter().filter(|(name, _)| names.iter().any(|local| local == name.as_bytes()));
    let mut forwarding: Vec<_> = present.map(|&(_, flag)| flag).collect();
    if forwarding.len() == anonymous.len() {
        forwarding.push(ScopeForwardingFlag::All);
    }
    ruby_prism::Scope::default().locals(names).forwarding(forwarding)
}

impl Tree<'_> {
    pub(crate) fn root(&self) -> ProgramNode<'_> {
        self.0.node().as_program_node().expect("Prism's root is a program")
    }

    fn parser(&self) -> *const pm_parser_t {
        let Node::ProgramNode { parser, .. } = self.0.node() else {
            unreachable!("Prism's root is a program")
        };
        parser
    }

    /// The text's encoding. One that strings cannot have is taken as binary.
    pub(crate) fn encoding(&self) -> Encoding {
        // SAFETY: the parser lives as long as `self`, and the name is a static C string.
        let name = unsafe { CStr::from_ptr(pm_parser_encoding_name(self.parser())) };
        Encoding::named(name.to_bytes()).unwrap_or(Encoding::Binary)
    }

    pub(crate) fn data_offset(&self) -> Option<usize> {
        let data = self.0.data_loc()?;
        let marker = data.as_slice().split_inclusive(|&byte| byte == b'\n').next()?;
        Some(data.start() as usize + marker.len())
    }

    pub(crate) fn warnings(&self) -> Vec<Warning> {
        // SAFETY: the parser lives as long as `self`.
        let mut raw = unsafe { sys::pm_parser_warnings_first(self.parser()) };
        let warnings = self.0.warnings().map(|warning| {
            // SAFETY: `raw` walks the list that the iterator walks, in step, so it is not null.
            let (level, next) =
                unsafe { (sys::pm_diagnostic_warning_level(raw), sys::pm_diagnostic_next(raw)) };
            raw = next;
            Warning {
                line: warning.location().start_line(),
                message: String::from_utf8_lossy(warning.message()).into_owned(),
                verbose: level == pm_warning_level_t::PM_WARNING_LEVEL_VERBOSE,
            }
        });
        warnings.collect()
    }

    fn error(&self, file: &str) -> SyntaxError {
        let mut errors = self.0.errors();
        if let (Some(first), Some(_)) = (errors.next(), errors.nth(MAX_SHOWN_ERRORS - 1)) {
            let (line, cause) = (first.location().start_line(), String::from_utf8_lossy(first.message()));
            let message = format!("{file}:{line}: syntax errors found; the first is: {cause}");
            return SyntaxError { kind: ErrorKind::Syntax, message };
        }
        // SAFETY: the parser is alive and has an error to format.
        let (level, message) =
            written(|buffer| unsafe { pm_errors_format(self.parser(), buffer, PLAIN_STYLE) });
        let kind = match level {
            pm_error_level_t::PM_ERROR_LEVEL_ARGUMENT => ErrorKind::Argument,
            pm_error_level_t::PM_ERROR_LEVEL_LOAD => ErrorKind::Load,
            _ => ErrorKind::Syntax,
        };
        SyntaxError { kind, message }
    }
}
