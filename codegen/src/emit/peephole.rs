//! Emits the peephole rules as one `match`, and the trait through which they reach the guest's tables.

use proc_macro2::TokenStream;
use quote::quote;

use super::interpreter::Linkage;
use super::{guest, lints, names, rust};
use crate::fuse;
use crate::fuse::plan::{Atom, Parameter};
use crate::ir::*;

fn pool_externs(definitions: &Definitions) -> impl Iterator<Item = ExternId> {
    (0..definitions.externs.len()).map(ExternId).filter(|id| definitions[*id].takes_pool)
}

pub fn pool(definitions: &Definitions) -> TokenStream {
    let method = |id| {
        let function: &Extern = &definitions[id];
        let (name, result) = (names::ident(&function.name), rust::guest_type(definitions, &function.result));
        let parameters = function.parameters.iter().map(|ty| rust::guest_type(definitions, ty));
        quote!(fn #name(&mut self #(, _: #parameters)*) -> #result;)
    };
    let (lints, methods) = (lints(), pool_externs(definitions).map(method));
    let needs_nothing = pool_externs(definitions).next().is_none().then(|| quote!(impl Pool for () {}));
    quote! {
        /// What peephole rules ask of the guest: the externs that take `pool`.
        #lints
        pub trait Pool { #(#methods)* }
        #needs_nothing
    }
}

/// The items of `impl Instruction` that concern rules.
pub fn matcher(definitions: &Definitions) -> TokenStream {
    let mut rules: Vec<_> = definitions.rules.iter().map(|rule| &rule.name).collect();
    rules.dedup();
    let wrappers = pool_externs(definitions).map(|id| guest::wrapper(definitions, id, Linkage::Pool));
    let arms = definitions.rules.iter().map(|rule| arm(definitions, rule));
    quote! {
        type Pool<'a> = dyn Pool + 'a;

        const RULES: &'static [&'static str] = &[#(#rules),*];

        fn find_rule(window: &::supergen::Window<'_, Self>, mut pool: &mut (dyn Pool + '_)) -> Option<::supergen::Rewrite<Self>> {
            use ::core::hint::cold_path;
            use ::supergen::runtime::barrier;
            #(#wrappers)*
            let vm = &raw mut pool as *mut u8;
            unsafe { match window.insns() { #(#arms)* _ => None } }
        }
    }
}

fn variant(definitions: &Definitions, opcode: Opcode) -> TokenStream {
    let name = names::ident(&variant_name(&definitions[opcode].name));
    quote!(Insn::#name { .. })
}

/// An expression for the bits that one of a rule's functions gives.
fn word(definitions: &Definitions, id: FunctionId) -> TokenStream {
    let function = &definitions[id];
    let scalars = function.parameters.iter().filter_map(Type::scalar);
    let arguments: Vec<_> =
        scalars.enumerate().map(|(index, ty)| Atom::Parameter(Parameter::Operand(index, ty))).collect();
    let ty = function.body.expr.ty.scalar().expect("the checker gives it an operand's type, or `bool`");
    let plan = fuse::function(definitions, id, &arguments);
    rust::to_word(ty, super::bytecode::computation(definitions, &function.body.expr, &plan, ty))
}

fn arm(definitions: &Definitions, rule: &Rule) -> TokenStream {
    let (name, length) = (&rule.name, rule.length);
    let insn = |position: usize| names::ident(&format!("insn{position}"));
    let consecutive = rule.matched[..length].iter().enumerate().map(|(position, opcode)| {
        let (insn, variant) = (insn(position), variant(definitions, *opcode));
        quote!(#insn @ #variant)
    });
    let (mut operands, mut lookups, mut tests) = (Vec::new(), Vec::new(), Vec::new());
    for (index, (position, number, _)) in rule.parameters(definitions).enumerate() {
        let owner = insn(position);
        let bits = quote!(#owner.operand(#number));
        match rule.operands[index] {
            Requirement::Any => {}
            Requirement::Equals(function) => {
                let expected = word(definitions, function);
                tests.push(quote!(#bits == #expected));
            }
            Requirement::LeadsToNext => tests.push(quote!(window.leads_past(#bits, #length))),
            Requirement::LeadsTo(position) => {
                let (insn, variant) = (insn(position), variant(definitions, rule.matched[position]));
                lookups.push(
                    quote!(let Some(#insn @ #variant) = window.destination(#bits) else { return None };),
                );
            }
        }
        operands.push(bits);
    }
    tests.extend(
        rule.condition.map(|condition| word(definitions, condition)).map(|holds| quote!(#holds != 0)),
    );
    let replacement = rule.replacement.iter().map(|(Opcode(opcode), functions)| {
        let operands = functions.iter().map(|function| word(definitions, *function));
        quote!(Self::from_parts(#opcode, &[#(#operands),*])?)
    });
    let count = operands.len();
    quote! {
        [#(#consecutive,)* ..] if let Some(rewrite) = (|| {
            #(#lookups)*
            let operands: [u64; #count] = [#(#operands),*];
            let operand = |index: usize| operands[index];
            #(if !(#tests) { return None })*
            window.rewrite(#name, #length, vec![#(#replacement),*])
        })() => Some(rewrite),
    }
}
