//! Emits what `tests!` expands to: the interpreter again, with a stand-in for each extern, and a test
//! that hands it to supergen's harness.

use proc_macro2::TokenStream;
use quote::quote;

use super::dispatcher::Signature;
use super::interpreter::{Linkage, items};
use super::{Options, lints, names, rust};
use crate::fuse::plan::Symbol;
use crate::ir::{Definitions, Int, Scalar};
use crate::set::Set;

/// A function `check_handlers(seed) -> Report`, over the handlers of the definitions and of `set`.
pub fn check_handlers(definitions: &Definitions, set: &Set, options: Options) -> TokenStream {
    let (lints, items) = (lints(), items(definitions, set, options, Linkage::StandIns));
    let Signature { parameters, arguments, load_top } = Signature::new(definitions, options);
    let symbols = Symbol::all(definitions).map(|symbol| {
        let ty = if let Symbol::Constant(id) = symbol { definitions[id].ty.scalar() } else { None };
        rust::to_word(ty.unwrap_or(Scalar::Int(Int::ISIZE)), names::symbol(definitions, symbol))
    });
    let top_is_right = match definitions.machine.value.scalar().filter(|_| options.fuser.cache_top) {
        Some(ty) => {
            let top = rust::to_word(ty, quote!(top));
            quote!(#top == { #load_top #top })
        }
        None => quote!(true),
    };
    quote! {
        use generated_tests::check_handlers;

        #lints
        mod generated_tests {
            #items

            #[inline(never)]
            unsafe fn stop(#parameters) {
                save(vm, pc, sp, fp);
                ::supergen::testing::arrive(#top_is_right);
            }

            unsafe fn launch(handler: Handler, vm: *mut u8) {
                let ::supergen::Registers { pc, sp, fp } = (*(vm as *mut Guest__Vm)).engine.registers;
                let pc = pc.as_ptr();
                #load_top
                enter(handler, #arguments)
            }

            pub fn check_handlers(seed: u64) -> ::supergen::testing::Report {
                static TESTED: ::supergen::Interpreter<Guest__Insn> = INTERPRETER;
                let subject = ::supergen::testing::Subject {
                    symbols: vec![#(#symbols),*],
                    launch,
                    stop: Handler(stop as *const ()),
                };
                unsafe { ::supergen::testing::check(&TESTED, &subject, seed) }
            }
        }
    }
}

/// [`check_handlers`], and a `#[test]` that calls it.
pub fn tests(definitions: &Definitions, set: &Set, options: Options) -> TokenStream {
    let check = check_handlers(definitions, set, options);
    quote! {
        #check

        #[test]
        fn every_handler_does_what_its_definitions_say() {
            let report = check_handlers(1);
            println!("{report}");
            assert!(report.failures.is_empty(), "{} handlers are wrong", report.failures.len());
        }
    }
}
