//! Emits how one handler reaches the next, and the few handlers that belong to the engine.
//!
//! A handler ends in `return dispatch(...)`. With tail calls that runs the next handler; without, it
//! saves the registers and returns to the loop in `run`. Nothing else differs between the two.

use proc_macro2::TokenStream;
use quote::quote;

use super::{Options, rust};
use crate::ir::Definitions;

/// The parameters of every handler, and the arguments that pass them on unchanged.
pub struct Signature {
    pub parameters: TokenStream,
    pub arguments: TokenStream,
    /// Where the top of the stack is cached, the statement that loads `top`.
    pub load_top: Option<TokenStream>,
}

impl Signature {
    pub fn new(definitions: &Definitions, options: Options) -> Self {
        let value = definitions.machine.value.scalar().filter(|_| options.fuser.cache_top).map(rust::scalar);
        let load_top = value.as_ref().map(|value| quote!(let top = *(sp as *mut #value).sub(1);));
        let (parameter, argument) = value.map(|value| (quote!(, top: #value), quote!(, top))).unzip();
        Self {
            parameters: quote!(pc: *mut u8, sp: *mut u8, fp: *mut u8, vm: *mut u8 #parameter),
            arguments: quote!(pc, sp, fp, vm #argument),
            load_top,
        }
    }
}

pub fn dispatcher(definitions: &Definitions, options: Options) -> TokenStream {
    let Signature { parameters, arguments, load_top } = Signature::new(definitions, options);
    let tail_calls = options.tail_calls;
    let load_registers = quote! {
        let ::supergen::Registers { pc, sp, fp } = (*engine(vm)).registers;
        let pc = pc.as_ptr();
        #load_top
    };
    quote! {
        pub use ::core::hint::cold_path;
        pub use ::supergen::runtime::{Handler, at, barrier};

        // Debug assertions add checks that take the addresses of locals, which defeats tail calls.
        pub const TAIL_CALLS: bool = #tail_calls && !cfg!(debug_assertions);

        #[inline(always)]
        unsafe fn engine(vm: *mut u8) -> *mut ::supergen::Engine<Guest__Insn> {
            &raw mut (*(vm as *mut Guest__Vm)).engine
        }

        #[inline(always)]
        pub unsafe fn services<'a>(vm: *mut u8) -> &'a ::supergen::runtime::Services {
            ::supergen::runtime::services(engine(vm))
        }

        #[inline(always)]
        pub unsafe fn save(vm: *mut u8, pc: *mut u8, sp: *mut u8, fp: *mut u8) {
            (*engine(vm)).registers = ::supergen::Registers { pc: ::supergen::Pc::from_ptr(pc), sp, fp };
        }

        #[inline(always)]
        pub unsafe fn enter(handler: Handler, #parameters) {
            ::core::mem::transmute::<Handler, unsafe fn(#parameters)>(handler)(#arguments)
        }

        #[inline(always)]
        pub unsafe fn dispatch(#parameters) {
            if TAIL_CALLS { enter(*(pc as *mut Handler), #arguments) } else { save(vm, pc, sp, fp) }
        }

        #[inline(always)]
        unsafe fn step(vm: *mut u8) {
            #load_registers
            enter(*(pc as *mut Handler), #arguments)
        }

        #[inline(always)]
        pub unsafe fn resume(vm: *mut u8) {
            if TAIL_CALLS { step(vm) }
        }

        #[inline(always)]
        pub unsafe fn halt(vm: *mut u8) {
            if !TAIL_CALLS { services(vm).halted.set(true) }
        }

        pub unsafe fn run(vm: *mut ()) {
            let vm = vm as *mut u8;
            step(vm);
            while !TAIL_CALLS && !services(vm).halted.replace(false) {
                step(vm);
            }
        }

        #[inline(never)]
        pub unsafe fn quicken(#parameters) {
            enter(services(vm).quicken(pc, sp, fp, vm), #arguments)
        }

        pub unsafe fn intercept(#parameters) {
            enter(services(vm).intercept(pc), #arguments)
        }

        pub unsafe fn sample(#parameters) {
            enter(services(vm).sample(pc, vm), #arguments)
        }

        pub unsafe fn gate(#parameters) {
            if services(vm).pass_gate(pc, sp, fp, vm) { resume(vm) } else { intercept(#arguments) }
        }

        pub unsafe fn count(#parameters) {
            let pc = services(vm).count(pc);
            dispatch(#arguments)
        }
    }
}
