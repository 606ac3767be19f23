//! A source text as Prism sees it: its tokens, and its tree.

use std::ffi::{CStr, c_char, c_uint, c_void};
use std::fmt::Write;

use ruby_prism_sys::{self as sys, pm_node_t, pm_parser_t};

use crate::parsing::{stack_size, written};

/// `pm_token_t`
#[repr(C)]
struct Token {
    kind: c_uint,
    start: *const u8,
    end: *const u8,
}

type LexCallback = unsafe extern "C" fn(*mut pm_parser_t, *const Token, *mut c_void);

unsafe extern "C" {
    fn pm_parser_lex_callback_set(parser: *mut pm_parser_t, callback: LexCallback, data: *mut c_void);
    fn pm_token_type(kind: c_uint) -> *const c_char;
    fn pm_prettyprint(buffer: *mut c_void, parser: *const pm_parser_t, node: *const pm_node_t);
}

/// Parses `source`, and gives its tokens and what `inspect` makes of the parser and the root.
fn parse<T>(source: &[u8], inspect: impl FnOnce(*mut pm_parser_t, *mut pm_node_t) -> T) -> (Vec<Token>, T) {
    unsafe extern "C" fn note(_: *mut pm_parser_t, token: *const Token, tokens: *mut c_void) {
        // SAFETY: Prism passes a live token, and the vector that was registered with this function.
        unsafe { (*tokens.cast::<Vec<Token>>()).push(token.read()) }
    }

    let mut tokens = Vec::new();
    // SAFETY: the source and the vector outlive the parser, which is freed before its arena.
    let inspected = stacker::grow(stack_size(source), || unsafe {
        let arena = sys::pm_arena_new();
        let parser = sys::pm_parser_new(arena, source.as_ptr(), source.len(), std::ptr::null());
        pm_parser_lex_callback_set(parser, note, (&raw mut tokens).cast());
        let inspected = inspect(parser, sys::pm_parse(parser));
        sys::pm_parser_free(parser);
        sys::pm_arena_free(arena);
        inspected
    });
    (tokens, inspected)
}

/// Each token's line, byte column, kind and text, one to a line. The text need not be valid Ruby.
pub fn list_tokens(source: &[u8]) -> String {
    let breaks = source.iter().enumerate().filter(|&(_, &byte)| byte == b'\n').map(|(offset, _)| offset + 1);
    let line_starts: Vec<usize> = std::iter::once(0).chain(breaks).collect();
    let mut listing = String::new();
    for token in parse(source, |_, _| ()).0 {
        let [start, end] = [token.start, token.end].map(|at| at.addr().wrapping_sub(source.as_ptr().addr()));
        let line = line_starts.partition_point(|&offset| offset <= start);
        let place = format!("{line}:{}", start - line_starts[line - 1]);
        // SAFETY: every kind of token has a static name.
        let kind = unsafe { CStr::from_ptr(pm_token_type(token.kind)) }.to_string_lossy();
        let text = String::from_utf8_lossy(source.get(start..end).unwrap_or_default());
        _ = writeln!(listing, "{place:<8} {kind:<24} {text:?}");
    }
    listing
}

/// The syntax tree, in Prism's own format.
pub fn list_tree(source: &[u8]) -> String {
    // SAFETY: the root belongs to the parser, and both are alive.
    parse(source, |parser, root| written(|buffer| unsafe { pm_prettyprint(buffer, parser, root) }).1).1
}
