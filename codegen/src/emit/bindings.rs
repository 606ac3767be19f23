//! Emits the table from which a just-in-time compiler learns what only rustc knows.

use proc_macro2::TokenStream;
use quote::quote;

use super::{names, rust};
use crate::fuse::plan::Symbol;
use crate::ir::*;

/// An expression of type `supergen::jit::Bindings`.
pub fn bindings(definitions: &Definitions) -> TokenStream {
    let name = |symbol| names::symbol(definitions, symbol);
    let sources = definitions.sources.files.iter().map(|file| &file.text);
    let constants = definitions.constants.iter().enumerate().map(|(id, constant)| {
        let value = name(Symbol::Constant(ConstantId(id)));
        match constant.ty.scalar() {
            // An address has no bits until the program is loaded.
            Some(Scalar::Pointer) | None => quote!(0),
            Some(scalar) => rust::to_word(scalar, value),
        }
    });
    let structs = definitions.structs.iter().enumerate().map(|(id, structure)| {
        let offsets = (0..structure.fields.len()).map(|field| name(Symbol::FieldOffset(StructId(id), field)));
        let size = name(Symbol::SizeOf(StructId(id)));
        quote!(::supergen::jit::Layout { size: #size as usize, offsets: &[#(#offsets as usize),*] })
    });
    let externs = definitions.externs.iter().map(word_function);
    quote! {
        ::supergen::jit::Bindings {
            sources: &[#(#sources),*],
            constants: &[#(#constants),*],
            structs: &[#(#structs),*],
            externs: &[#(#externs),*],
            registers: ::core::mem::offset_of!(Guest__Vm, engine.registers),
        }
    }
}

fn word_function(function: &Extern) -> TokenStream {
    let words: Vec<_> =
        (0..function.parameters.len()).map(|index| names::ident(&format!("word{index}"))).collect();
    let scalars = function.parameters.iter().filter_map(Type::scalar);
    let arguments = scalars.zip(&words).map(|(scalar, word)| rust::from_word(scalar, word.clone()));
    let callee = names::call(function);
    let call = quote!(#callee(vm #(, #arguments)*));
    let outcome = if function.effects.raises { call } else { quote!(Some(#call)) };
    let value = function.result.scalar().map_or(quote!(0), |scalar| rust::to_word(scalar, quote!(result)));
    quote! {{
        unsafe extern "C" fn from_compiled_code(vm: *mut u8 #(, #words: u64)*) -> ::supergen::jit::Returned {
            match #outcome {
                Some(result) => ::supergen::jit::Returned { value: #value, raised: 0 },
                None => ::supergen::jit::Returned { value: 0, raised: 1 },
            }
        }
        Handler(from_compiled_code as *const ())
    }}
}
