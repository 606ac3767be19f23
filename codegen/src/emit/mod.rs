//! The emitters: one for each output, all printing Rust from the IR and the fuser's plans.

mod bindings;
mod bytecode;
mod dispatcher;
mod guest;
mod interpreter;
mod names;
mod peephole;
mod rust;
mod tests;

use proc_macro2::TokenStream;
use quote::quote;
use serde::{Deserialize, Serialize};

pub use bytecode::bytecode;
pub use interpreter::{interpreter, superinstruction};
pub use tests::{check_handlers, tests};

/// How to generate an interpreter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Options {
    /// Whether handlers end in tail calls. That is safe only where the compiler makes them jumps.
    pub tail_calls: bool,
    /// How handlers are made.
    pub fuser: crate::fuse::Options,
}

/// Lays out generated items as rustfmt would.
pub fn format(items: TokenStream) -> String {
    syn::parse2(items.clone()).map_or_else(|_| items.to_string(), |file| prettyplease::unparse(&file))
}

/// Generated code is not read for style, and its safety rests on the definitions.
fn lints() -> TokenStream {
    quote! {
        #[allow(
            unused, missing_docs, nonstandard_style, unreachable_pub, unsafe_code, unsafe_op_in_unsafe_fn,
            unused_comparisons, unnecessary_transmutes, integer_to_ptr_transmutes, private_interfaces,
            clippy::all, clippy::pedantic, clippy::restriction, clippy::nursery
        )]
    }
}
