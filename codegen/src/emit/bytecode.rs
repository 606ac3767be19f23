//! Emits what `bytecode!` expands to: the `Insn` enum, from which supergen's assembler, verifier and
//! disassembler learn the instruction set, and the `Assumption` enum.

use std::hash::BuildHasher;

use proc_macro2::TokenStream;
use quote::quote;
use rustc_hash::FxBuildHasher;

use super::{lints, names, peephole, rust};
use crate::fuse::plan::{Plan, Symbol};
use crate::fuse::{self, Known};
use crate::ir::*;

/// The items that describe the instruction set. They do not depend on any set of superinstructions.
pub fn bytecode(definitions: &Definitions) -> TokenStream {
    let lints = lints();
    let variants = definitions.instructions.iter().map(|instruction| variant(definitions, instruction));
    let assumptions = definitions.assumptions.iter().map(|Assumption { name, docs }| {
        let name = names::ident(name);
        quote!(#[doc = #docs] #name)
    });
    let assumption_names = definitions.assumptions.iter().map(|assumption| names::ident(&assumption.name));
    let fingerprint =
        FxBuildHasher.hash_one(definitions.sources.files.iter().map(|file| &file.text).collect::<Vec<_>>());
    let (pool, matcher) = (peephole::pool(definitions), peephole::matcher(definitions));
    let forms = definitions.instructions.iter().map(|instruction| form(definitions, instruction));
    let each = |arm: fn(&Definitions, Opcode) -> TokenStream| {
        definitions.opcodes().map(move |opcode| arm(definitions, opcode))
    };
    let (opcodes, operands, builders) = (each(opcode_arm), each(operand_arms), each(builder_arm));
    let (effects, displays) = (each(effect_arm), each(display_arm));
    quote! {
        /// An instruction with its operands.
        #[derive(Clone, Copy, Debug, PartialEq)]
        #lints
        pub enum Insn { #(#variants,)* }

        /// A fact that arms rely on until it is broken.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #lints
        pub enum Assumption { #(#assumptions,)* }

        #pool

        #lints
        unsafe impl ::supergen::Instruction for Insn {
            type Assumption = Assumption;

            const FORMS: &'static [::supergen::Form] = &[#(#forms),*];

            const ASSUMPTIONS: &'static [Assumption] = &[#(Assumption::#assumption_names),*];
            const FINGERPRINT: u64 = #fingerprint;

            #matcher

            fn assumption_number(assumption: Assumption) -> usize {
                assumption as usize
            }

            fn opcode(&self) -> usize {
                match self { #(#opcodes)* }
            }

            fn operand(&self, index: usize) -> u64 {
                unsafe { match (*self, index) { #(#operands)* _ => 0 } }
            }

            unsafe fn from_parts(opcode: usize, operands: &[u64]) -> Option<Self> {
                unsafe { match (opcode, operands) { #(#builders)* _ => None } }
            }

            fn stack_effect(&self) -> ::supergen::StackEffect {
                use ::core::hint::cold_path;
                use ::supergen::runtime::barrier;
                let operand = |index: usize| self.operand(index);
                let (pops, pushes): (isize, isize) = unsafe { match self { #(#effects)* } };
                ::supergen::StackEffect { pops, pushes }
            }
        }

        #lints
        impl ::core::fmt::Display for Insn {
            fn fmt(&self, formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                match *self { #(#displays)* }
            }
        }
    }
}

fn variant(definitions: &Definitions, instruction: &Instruction) -> TokenStream {
    let effect = definitions.sources.text(instruction.effect_span);
    let docs = format!("`{} {effect}`\n\n{}", instruction.name, instruction.docs);
    let name = names::ident(&variant_name(&instruction.name));
    let fields = instruction.operands.iter().map(|operand| {
        let (name, ty) = (names::ident(&operand.name), rust::guest_type(definitions, &operand.ty));
        quote!(#name: #ty)
    });
    let fields = (!instruction.operands.is_empty()).then(|| quote!({ #(#fields),* }));
    quote!(#[doc = #docs] #name #fields)
}

fn form(definitions: &Definitions, instruction: &Instruction) -> TokenStream {
    let operands = instruction.operands.iter().map(|operand| {
        let (name, offset, size) = (&operand.name, operand.offset, operand.scalar.size());
        let ty = definitions.type_name(&operand.ty);
        let kind = match operand.scalar {
            _ if operand.role == Role::Label => quote!(Label),
            Scalar::Int(Int { signed: true, .. }) => quote!(Signed),
            Scalar::Int(_) | Scalar::Bool => quote!(Unsigned),
            Scalar::Float | Scalar::Pointer => quote!(Bits),
        };
        quote!(::supergen::OperandForm { name: #name, ty: #ty, kind: ::supergen::OperandKind::#kind, offset: #offset, size: #size })
    });
    let (name, falls_through) = (&instruction.name, !instruction.diverges);
    quote!(::supergen::Form { name: #name, operands: &[#(#operands),*], falls_through: #falls_through })
}

/// The variant as a pattern or an expression, with `field` for each operand.
fn spelled(instruction: &Instruction, field: impl Fn(usize, &Operand) -> TokenStream) -> TokenStream {
    let variant = names::ident(&variant_name(&instruction.name));
    let fields = instruction.operands.iter().enumerate().map(|(index, operand)| {
        let (name, value) = (names::ident(&operand.name), field(index, operand));
        quote!(#name: #value)
    });
    quote!(Insn::#variant { #(#fields),* })
}

fn binding(index: usize) -> TokenStream {
    names::ident(&format!("operand{index}"))
}

fn pattern(instruction: &Instruction) -> TokenStream {
    spelled(instruction, |index, _| binding(index))
}

fn opcode_arm(definitions: &Definitions, opcode: Opcode) -> TokenStream {
    let (pattern, number) = (pattern(&definitions[opcode]), opcode.0);
    quote!(#pattern => #number,)
}

fn operand_arms(definitions: &Definitions, opcode: Opcode) -> TokenStream {
    let pattern = pattern(&definitions[opcode]);
    let arm = |(index, operand): (usize, &Operand)| {
        let word = rust::to_word(operand.scalar, rust::from_guest(definitions, &operand.ty, binding(index)));
        quote!((#pattern, #index) => #word,)
    };
    definitions[opcode].operands.iter().enumerate().map(arm).collect()
}

fn builder_arm(definitions: &Definitions, opcode: Opcode) -> TokenStream {
    let (instruction, number) = (&definitions[opcode], opcode.0);
    let words = (0..instruction.operands.len()).map(binding);
    let built = spelled(instruction, |index, operand| {
        rust::to_guest(definitions, &operand.ty, rust::from_word(operand.scalar, binding(index)))
    });
    quote!((#number, &[#(#words),*]) => Some(#built),)
}

fn effect_arm(definitions: &Definitions, opcode: Opcode) -> TokenStream {
    let instruction = &definitions[opcode];
    let [pops, pushes] = [&instruction.inputs, &instruction.outputs].map(|side| {
        let singles = side.singles.len() as isize;
        let Some(group) = &side.group else { return quote!(#singles) };
        let plan = fuse::count(definitions, opcode, group, &vec![Known::Nothing; instruction.operands.len()]);
        let count = computation(definitions, &group.count.expr, &plan, Scalar::Int(Int::ISIZE));
        // A negative count must not pass for a smaller number of singles.
        quote!(match #count { count @ ..0 => count, count => count.saturating_add(#singles) })
    });
    let pattern = pattern(instruction);
    quote!(#pattern => (#pops, #pushes),)
}

/// The plan of `expr` as a Rust expression, which reads operands through a function `operand`. It defines the
/// constants that it uses, since `bytecode!` must not ask for any other to be in scope.
pub fn computation(definitions: &Definitions, expr: &Expr, plan: &Plan, result: Scalar) -> TokenStream {
    let mut symbols = Vec::new();
    definitions.walk_through_calls(expr, &mut |expr| {
        let symbol = match expr.kind {
            ExprKind::Constant(id) => Some(Symbol::Constant(id)),
            ExprKind::SizeOf(id) => Some(Symbol::SizeOf(id)),
            _ => None,
        };
        symbols.extend(symbol.filter(|symbol| !symbols.contains(symbol)));
    });
    let constants = symbols.into_iter().map(|symbol| super::guest::symbol_item(definitions, symbol));
    let (result, body) = (rust::scalar(result), rust::body(definitions, plan));
    quote!((|| -> #result { #(#constants)* #body })())
}

fn display_arm(definitions: &Definitions, opcode: Opcode) -> TokenStream {
    let instruction = &definitions[opcode];
    let placeholders = instruction.operands.iter().map(|operand| match operand.scalar {
        Scalar::Pointer => " {:p}",
        Scalar::Float => " {:?}",
        _ => " {}",
    });
    let format = instruction.name.clone() + &placeholders.collect::<Vec<_>>().join(",");
    let (pattern, operands) = (pattern(instruction), (0..instruction.operands.len()).map(binding));
    quote!(#pattern => write!(formatter, #format #(, #operands)*),)
}
