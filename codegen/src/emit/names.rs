//! The names of generated items. They are what a profiler shows, and a prefix for each kind keeps
//! them apart from one another and from the guest's.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};

use crate::fuse::plan::{SideExit, Symbol};
use crate::ir::*;

pub fn ident(name: &str) -> TokenStream {
    TokenTree::from(Ident::new(name, Span::call_site())).into()
}

pub fn symbol(definitions: &Definitions, symbol: Symbol) -> TokenStream {
    ident(&match symbol {
        Symbol::Constant(id) => format!("CONST__{}", definitions[id].name),
        Symbol::FieldOffset(id, field) => {
            format!("{}__{}", definitions[id].name, definitions[id].fields[field].name)
        }
        Symbol::SizeOf(id) => format!("SIZE__{}", definitions[id].name),
        Symbol::SiteSize(opcode) => format!("SITE__{}", definitions[opcode].name),
    })
}

pub fn call(function: &Extern) -> TokenStream {
    ident(&format!("call__{}", function.name))
}

pub fn transfer(function: &Extern) -> TokenStream {
    ident(&format!("transfer__{}", function.name))
}

pub fn plain(instruction: &Instruction, arm: usize) -> TokenStream {
    match &instruction.arms[..] {
        [_] => ident(&format!("insn__{}", instruction.name)),
        arms => ident(&format!("insn__{}__{}", instruction.name, arms[arm].name)),
    }
}

pub fn general(instruction: &Instruction) -> TokenStream {
    ident(&format!("insn__{}__any", instruction.name))
}

pub fn miss(instruction: &Instruction) -> TokenStream {
    ident(&format!("miss__{}", instruction.name))
}

pub fn probe(instruction: &Instruction) -> TokenStream {
    ident(&format!("probe__{}", instruction.name))
}

pub fn side_exit(definitions: &Definitions, exit: &SideExit) -> TokenStream {
    let payloads =
        exit.payloads.iter().map(|&(index, repr)| format!("__{}{}", definitions[repr].name, -index));
    ident(&format!("exit__{}{}", definitions[exit.opcode].name, payloads.collect::<String>()))
}

/// A set may be edited by hand, so an entry's name can be any text, and need not be unique.
pub fn superinstruction(number: usize, name: &str) -> TokenStream {
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    ident(&format!("fused{number}__{name}"))
}
