//! The macros that supergen re-exports. All their work is done by `supergen-codegen`.

use proc_macro::TokenStream;
use proc_macro2::Span;
use supergen_codegen::Output;

/// Defines `Insn` and `Assumption` from the definitions that the build script names.
///
/// The types of operands must be in scope, and be `Copy`, `Debug`, `Display` and `PartialEq`.
#[proc_macro]
pub fn bytecode(input: TokenStream) -> TokenStream {
    expand(input, Output::Bytecode)
}

/// Defines `static INTERPRETER`, with the superinstructions of the set that the build script names.
///
/// `Insn` must be in scope in the enclosing module, as must every Rust type, constant and function
/// that the definitions declare.
#[proc_macro]
pub fn interpreter(input: TokenStream) -> TokenStream {
    expand(input, Output::Interpreter)
}

/// Defines a `#[test]` that runs every handler, plain and fused, against the definitions.
///
/// It needs supergen's `testing` feature, and in scope the types and constants that `interpreter!`
/// needs. It calls none of the guest's functions. In a build that uses tail calls, it also checks that no
/// handler leaves anything on the native stack.
#[proc_macro]
pub fn tests(input: TokenStream) -> TokenStream {
    expand(input, Output::Tests)
}

fn expand(input: TokenStream, output: Output) -> TokenStream {
    let expansion = syn::parse::<syn::parse::Nothing>(input).and_then(|_| {
        supergen_codegen::expand(output).map_err(|error| syn::Error::new(Span::call_site(), error))
    });
    expansion.unwrap_or_else(syn::Error::into_compile_error).into()
}
