//! Emits all that touches the guest's own Rust: constants, layouts, and a wrapper for each extern.
//! Handlers see only these, so they compile quickly, and no name of the guest's can disturb them.

use proc_macro2::TokenStream;
use quote::quote;

use super::interpreter::Linkage;
use super::{names, rust};
use crate::fuse::plan::Symbol;
use crate::ir::*;

/// A tail call passes at most this many arguments, all in registers.
const REGISTER_ARGUMENTS: usize = 6;

pub fn guest(definitions: &Definitions, linkage: Linkage) -> TokenStream {
    let symbols = Symbol::all(definitions).map(|symbol| symbol_item(definitions, symbol));
    let externs = (0..definitions.externs.len()).map(|id| wrapper(definitions, ExternId(id), linkage));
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

/// A call of the guest's function with carriers. If it raises, the result is an `Option`.
fn guest_call(
    definitions: &Definitions,
    function: &Extern,
    arguments: &[(TokenStream, Scalar)],
) -> TokenStream {
    let vm = quote!((&mut *(vm as *mut Guest__Vm)));
    let converted = function
        .parameters
        .iter()
        .zip(arguments)
        .map(|(ty, (name, _))| rust::to_guest(definitions, ty, name.clone()));
    let converted = function.takes_vm.then(|| vm.clone()).into_iter().chain(converted);
    let callee = names::ident(&function.name);
    let pool = function.takes_pool.then(|| quote!((*(vm as *mut &mut dyn Pool)).));
    let call = quote!(#pool #callee(#(#converted),*));
    if !function.effects.raises {
        return rust::from_guest(definitions, &function.result, call);
    }
    let value = rust::from_guest(definitions, &function.result, quote!(value));
    quote! {
        match #call {
            Ok(value) => Some(#value),
            Err(error) => { #vm.unwind(error); None }
        }
    }
}

/// What takes the place of [`guest_call`] under test.
fn stand_in_call(id: ExternId, function: &Extern, arguments: &[(TokenStream, Scalar)]) -> TokenStream {
    let (number, words) = (id.0, arguments.iter().map(|(name, ty)| rust::to_word(*ty, name.clone())));
    let value = function.result.scalar().map_or(quote!(()), |ty| rust::from_word(ty, quote!(word)));
    let unwrap = (!function.effects.raises).then(|| quote!(.unwrap_or_default()));
    quote!(::supergen::testing::stand_in(#number, &[#(#words),*]).map(|word| #value) #unwrap)
}

/// Calls an extern with carriers. Unless it asks to be inlined it stays out of line, where its locals
/// cannot stop a handler from ending in a tail call.
pub fn wrapper(definitions: &Definitions, id: ExternId, linkage: Linkage) -> TokenStream {
    let (function, effects) = (&definitions[id], definitions[id].effects);
    let argument = |(index, ty)| (names::ident(&format!("argument{index}")), ty);
    let mut arguments: Vec<_> =
        function.parameters.iter().filter_map(Type::scalar).enumerate().map(argument).collect();
    let (passed, carriers): (Vec<_>, Vec<_>) =
        arguments.iter().map(|(name, ty)| (name.clone(), rust::scalar(*ty))).unzip();
    let (name, parameters) = (names::call(function), quote!(vm: *mut u8 #(, #passed: #carriers)*));
    let result = function.result.scalar().map_or(quote!(()), rust::scalar);
    let result = if effects.raises { quote!(Option<#result>) } else { result };
    let mut body = match linkage {
        // A rule calls the pool, and no handler does.
        Linkage::Guest if function.takes_pool => quote!(unreachable!()),
        Linkage::Guest | Linkage::Pool => guest_call(definitions, function, &arguments),
        Linkage::StandIns => stand_in_call(id, function, &arguments),
    };
    if effects.cold {
        arguments.splice(..0, function.takes_vm.then(|| (quote!(vm), Scalar::Pointer)));
        body = cold_call(body, &arguments, function.result.scalar());
    }
    let inlined = effects.cold || effects.inline && linkage == Linkage::Guest;
    let inlining = if inlined { quote!(always) } else { quote!(never) };
    // A handler jumps here, so it needs no frame in which to keep `vm` during the call.
    let transfer = effects.transfers.then(|| {
        let transfer = names::transfer(function);
        let inlining = if passed.len() < REGISTER_ARGUMENTS { quote!(never) } else { quote!(always) };
        quote! {
            #[inline(#inlining)]
            pub unsafe fn #transfer(#parameters) {
                #name(vm #(, #passed)*);
                super::dispatcher::resume(vm)
            }
        }
    });
    quote!(#[inline(#inlining)] pub unsafe fn #name(#parameters) -> #result { #body } #transfer)
}

/// Makes `call` by way of the stub that keeps every register, which passes only words.
fn cold_call(call: TokenStream, arguments: &[(TokenStream, Scalar)], result: Option<Scalar>) -> TokenStream {
    let names: Vec<_> = arguments.iter().map(|(name, _)| name).collect();
    let packed = arguments.iter().map(|(name, ty)| rust::to_word(*ty, name.clone()));
    let unpacked = arguments.iter().map(|(name, ty)| rust::from_word(*ty, name.clone()));
    let stub = quote!(::supergen::runtime::call_cold(out_of_line as *const (), [#(#packed),*]));
    let (inner, outer) = match result {
        Some(ty) => (rust::to_word(ty, call), rust::from_word(ty, stub)),
        None => (quote!({ let () = #call; 0 }), quote!(#stub;)),
    };
    quote! {
        unsafe extern "C" fn out_of_line(#(#names: u64),*) -> u64 {
            #(let #names = #unpacked;)*
            #inner
        }
        #outer
    }
}
