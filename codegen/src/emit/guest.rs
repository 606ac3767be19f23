//! Emits all that touches the guest's own Rust: constants, layouts, and a wrapper for each extern.
//! Handlers see only these, so they compile quickly, and no name of the guest's can disturb them.

use proc_macro2::TokenStream;
use quote::quote;

use super::{names, rust};
use crate::fuse::plan::Symbol;
use crate::ir::*;

/// A tail call passes at most this many arguments, all in registers.
const REGISTER_ARGUMENTS: usize = 6;

pub fn guest(definitions: &Definitions) -> TokenStream {
    let constants = (0..definitions.constants.len()).map(|id| Symbol::Constant(ConstantId(id)));
    let structs = (0..definitions.structs.len()).map(StructId).flat_map(|id| {
        let fields = (0..definitions[id].fields.len()).map(move |field| Symbol::FieldOffset(id, field));
        fields.chain([Symbol::SizeOf(id)])
    });
    let sites = definitions.opcodes().map(Symbol::SiteSize);
    let symbols = constants.chain(structs).chain(sites).map(|symbol| symbol_item(definitions, symbol));
    let externs = definitions.externs.iter().map(|function| wrapper(definitions, function));
    let vm = names::ident(&definitions[definitions.machine.vm].name);
    quote! {
        pub type Guest__Vm = #vm;
        pub type Guest__Insn = Insn;
        #(#symbols)*
        #(#externs)*
    }
}

/// The `const` item for a symbol. It fails to compile where Rust and the definitions disagree.
pub fn symbol_item(definitions: &Definitions, symbol: Symbol) -> TokenStream {
    let size = |id: StructId| {
        let name = names::ident(&definitions[id].name);
        quote!(::core::mem::size_of::<#name>())
    };
    let (value, check) = match symbol {
        Symbol::Constant(id) => return rust::constant_item(definitions, id),
        Symbol::SizeOf(id) => (size(id), None),
        Symbol::FieldOffset(id, index) => {
            let field = &definitions[id].fields[index];
            let (owner, name) = (names::ident(&definitions[id].name), names::ident(&field.name));
            let check = (!field.array).then(|| {
                let ty = rust::guest_type(definitions, &field.ty);
                let message = format!(
                    "`{owner}.{name}` does not have the size of `{}`",
                    definitions.type_name(&field.ty)
                );
                let actual = quote!(::supergen::runtime::field_size(|owner: &#owner| &owner.#name));
                quote!(assert!(#actual == ::core::mem::size_of::<#ty>(), #message))
            });
            (quote!(::core::mem::offset_of!(#owner, #name)), check)
        }
        Symbol::SiteSize(opcode) => {
            let (instruction, fixed) = (&definitions[opcode], definitions[opcode].cache_offset());
            match instruction
                .cache
                .as_ref()
                .map(|cache| (size(cache.ty), names::ident(&definitions[cache.ty].name)))
            {
                Some((size, name)) => {
                    let message = format!("the cache `{name}` needs more than eight bytes of alignment");
                    let check = quote!(assert!(::supergen::runtime::fits_in_site::<#name>(), #message));
                    (quote!((#fixed + #size.next_multiple_of(8))), Some(check))
                }
                None => (quote!(#fixed), None),
            }
        }
    };
    let (name, check) = (names::symbol(definitions, symbol), check.into_iter());
    quote! {
        pub const #name: isize = #value as isize;
        #(const _: () = #check;)*
    }
}

/// Calls an extern with carriers. Unless it asks to be inlined it stays out of line, where its locals
/// cannot stop a handler from ending in a tail call.
fn wrapper(definitions: &Definitions, function: &Extern) -> TokenStream {
    let arguments: Vec<_> =
        (0..function.parameters.len()).map(|index| names::ident(&format!("argument{index}"))).collect();
    let scalars: Vec<_> = function.parameters.iter().filter_map(Type::scalar).collect();
    let carriers = scalars.iter().copied().map(rust::scalar);
    let parameters = quote!(vm: *mut u8 #(, #arguments: #carriers)*);
    let result = function.result.scalar().map_or(quote!(()), rust::scalar);

    let vm = quote!((&mut *(vm as *mut Guest__Vm)));
    let converted = function
        .parameters
        .iter()
        .zip(&arguments)
        .map(|(ty, name)| rust::to_guest(definitions, ty, name.clone()));
    let converted = function.takes_vm.then(|| vm.clone()).into_iter().chain(converted);
    let (name, callee) = (names::call(function), names::ident(&function.name));
    let call = quote!(#callee(#(#converted),*));
    let carry = |value| rust::from_guest(definitions, &function.result, value);

    let effects = function.effects;
    let wrapper = if effects.raises {
        let value = carry(quote!(value));
        quote! {
            #[inline(never)]
            pub unsafe fn #name(#parameters) -> Option<#result> {
                match #call {
                    Ok(value) => Some(#value),
                    Err(error) => { #vm.unwind(error); None }
                }
            }
        }
    } else if effects.cold {
        let mut words: Vec<_> = arguments.iter().cloned().zip(scalars).collect();
        words.splice(..0, function.takes_vm.then(|| (quote!(vm), Scalar::Pointer)));
        let names: Vec<_> = words.iter().map(|(name, _)| name).collect();
        let packed = words.iter().map(|(name, ty)| rust::to_word(*ty, name.clone()));
        let unpacked = words.iter().map(|(name, ty)| rust::from_word(*ty, name.clone()));
        let stub = quote!(::supergen::runtime::call_cold(out_of_line as *const (), [#(#packed),*]));
        let (inner, outer) = match function.result.scalar() {
            Some(ty) => (rust::to_word(ty, carry(call)), rust::from_word(ty, stub)),
            None => (quote!({ let () = #call; 0 }), quote!(#stub;)),
        };
        quote! {
            #[inline(always)]
            pub unsafe fn #name(#parameters) -> #result {
                unsafe extern "C" fn out_of_line(#(#names: u64),*) -> u64 {
                    #(let #names = #unpacked;)*
                    #inner
                }
                #outer
            }
        }
    } else {
        let (inlining, value) = (if effects.inline { quote!(always) } else { quote!(never) }, carry(call));
        quote!(#[inline(#inlining)] pub unsafe fn #name(#parameters) -> #result { #value })
    };
    // A handler jumps here, so it needs no frame in which to keep `vm` during the call.
    let transfer = effects.transfers.then(|| {
        let transfer = names::transfer(function);
        let inlining = if arguments.len() < REGISTER_ARGUMENTS { quote!(never) } else { quote!(always) };
        quote! {
            #[inline(#inlining)]
            pub unsafe fn #transfer(#parameters) {
                #name(vm #(, #arguments)*);
                super::dispatcher::resume(vm)
            }
        }
    });
    quote!(#wrapper #transfer)
}
