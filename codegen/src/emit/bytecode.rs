//! Emits what `bytecode!` expands to: the `Insn` enum, from which supergen's assembler, verifier and
//! disassembler learn the instruction set, and the `Assumption` enum.

use proc_macro2::TokenStream;
use quote::quote;

use super::{lints, names, rust};
use crate::fuse;
use crate::fuse::plan::Symbol;
use crate::ir::*;

/// The items that describe the instruction set. They do not depend on any set of superinstructions.
pub fn bytecode(definitions: &Definitions) -> TokenStream {
    let lints = lints();
    let variants = definitions.instructions.iter().map(|instruction| variant(definitions, instruction));
    let assumptions = definitions.assumptions.iter().map(|Assumption { name, docs }| {
        let name = names::ident(name);
        quote!(#[doc = #docs] #name)
    });
    let assumption_numbers = definitions.assumptions.iter().enumerate().map(|(number, assumption)| {
        let name = names::ident(&assumption.name);
        quote!(Assumption::#name => #number)
    });
    let forms = definitions.instructions.iter().map(form);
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

        #lints
        unsafe impl ::supergen::Instruction for Insn {
            type Assumption = Assumption;

            const FORMS: &'static [::supergen::Form] = &[#(#forms),*];

            fn assumption_number(assumption: Assumption) -> usize {
                match assumption { #(#assumption_numbers,)* }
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

fn form(instruction: &Instruction) -> TokenStream {
    let operands = instruction.operands.iter().map(|operand| {
        let (name, offset, size) = (&operand.name, operand.offset, operand.scalar.size());
        let kind = match operand.scalar {
            _ if operand.role == Role::Label => quote!(Label),
            Scalar::Int(Int { signed: true, .. }) => quote!(Signed),
            Scalar::Int(_) | Scalar::Bool => quote!(Unsigned),
            Scalar::Float | Scalar::Pointer => quote!(Bits),
        };
        quote!(::supergen::OperandForm { name: #name, kind: ::supergen::OperandKind::#kind, offset: #offset, size: #size })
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
        let constants = constants_of(definitions, &group.count.expr).into_iter();
        let constants = constants.map(|symbol| super::guest::symbol_item(definitions, symbol));
        let count = rust::body(definitions, &fuse::count(definitions, opcode, group));
        // A negative count must not pass for a smaller number of singles.
        quote!(match (|| -> isize { #(#constants)* #count })() { count @ ..0 => count, count => count.saturating_add(#singles) })
    });
    let pattern = pattern(instruction);
    quote!(#pattern => (#pops, #pushes),)
}

/// The constants from Rust that a count needs. `bytecode!` must not ask for any other to be in scope.
fn constants_of(definitions: &Definitions, expr: &Expr) -> Vec<Symbol> {
    let mut all = Vec::new();
    expr.walk(&mut |expr| {
        let found = match expr.kind {
            ExprKind::Constant(id) => vec![Symbol::Constant(id)],
            ExprKind::SizeOf(id) => vec![Symbol::SizeOf(id)],
            ExprKind::Call(function, _) => constants_of(definitions, &definitions[function].body.expr),
            _ => Vec::new(),
        };
        for symbol in found {
            if !all.contains(&symbol) {
                all.push(symbol);
            }
        }
    });
    all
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
