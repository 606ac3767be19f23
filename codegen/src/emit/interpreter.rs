//! Emits what `interpreter!` expands to: every handler, and the tables that the engine reads.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::dispatcher::{Signature, dispatcher};
use super::{Options, guest, lints, names, rust};
use crate::fuse::plan::{Plan, SideExit, Step, Symbol, Target};
use crate::fuse::{self, Component, Known, NotViable, Sequence};
use crate::ir::*;
use crate::set::{Set, Superinstruction};

/// rustc compiles modules in parallel, so handlers are spread over many.
const HANDLERS_PER_MODULE: usize = 32;

/// What generated code calls.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Linkage {
    /// The guest's externs, and the engine.
    Guest,
    /// The test harness, in place of every extern and every miss handler.
    StandIns,
    /// The `Pool` that peephole rules are given.
    Pool,
}

/// The interpreter with the superinstructions of `set`. Entries that are not viable are left out.
pub fn interpreter(definitions: &Definitions, set: &Set, options: Options) -> TokenStream {
    let (lints, items) = (lints(), items(definitions, set, options, Linkage::Guest));
    quote! {
        /// The generated interpreter, for `supergen::Engine::new`.
        pub static INTERPRETER: ::supergen::Interpreter<Insn> = generated::INTERPRETER;

        #lints
        mod generated { #items }
    }
}

/// The contents of a module whose parent has the guest's names in scope.
pub(super) fn items(definitions: &Definitions, set: &Set, options: Options, linkage: Linkage) -> TokenStream {
    let emitter = Emitter::new(definitions, options);
    let mut functions: Vec<_> =
        definitions.opcodes().flat_map(|opcode| emitter.plain_handlers(opcode, linkage)).collect();
    let (mut tiles, mut exits) = (Vec::new(), BTreeSet::new());
    for (number, entry) in set.superinstructions.iter().enumerate() {
        let Ok((sequence, plan)) = emitter.fuse(entry) else { continue };
        plan.walk(&mut |step| {
            if let Step::Jump(Target::SideExit(exit), _) = step {
                exits.insert(exit.clone());
            }
        });
        let name = names::superinstruction(number, &entry.name);
        tiles.push(emitter.tile(&entry.name, &name, &sequence));
        functions.push(emitter.handler(&name, &plan));
    }
    functions.extend(exits.iter().map(|exit| emitter.side_exit(exit)));
    let modules = functions.chunks(HANDLERS_PER_MODULE).enumerate().map(|(number, functions)| {
        let name = format_ident!("handlers{number}");
        quote!(mod #name { use super::*; #(#functions)* } use #name::*;)
    });
    let instructions = definitions.opcodes().map(|opcode| emitter.instruction_entry(opcode));
    let arms = definitions.opcodes().flat_map(|opcode| emitter.arm_entries(opcode));
    let (guest, dispatcher) = (guest::guest(definitions, linkage), dispatcher(definitions, options));
    let bindings = super::bindings::bindings(definitions);
    let value_size = definitions.machine.value.scalar().map_or(0, Scalar::size);
    quote! {
        use ::supergen::runtime::{ArmEntry, Constraint, InstructionEntry, Tables, TileEntry};

        mod guest { use super::super::*; #guest }
        use guest::*;
        mod dispatcher { use super::guest::*; #dispatcher }
        use dispatcher::*;
        #(#modules)*

        static TABLES: Tables = Tables {
            instructions: &[#(#instructions),*],
            arms: &[#(#arms),*],
            tiles: &[#(#tiles),*],
            quicken: Handler(quicken as *const ()),
            intercept: Handler(intercept as *const ()),
            sample: Handler(sample as *const ()),
            gate: Handler(gate as *const ()),
            bindings: #bindings,
            count: Handler(count as *const ()),
            tail_calls: TAIL_CALLS,
            value_size: #value_size,
        };

        pub const INTERPRETER: ::supergen::Interpreter<Guest__Insn> =
            unsafe { ::supergen::Interpreter::new(run, &TABLES) };
    }
}

/// The handler of one entry of a set, as formatted Rust.
pub fn superinstruction(definitions: &Definitions, entry: &Superinstruction) -> Result<String, NotViable> {
    let emitter = Emitter::new(definitions, Options::default());
    let (_, plan) = emitter.fuse(entry)?;
    Ok(super::format(emitter.handler(&names::superinstruction(0, &entry.name), &plan)))
}

struct Emitter<'d> {
    definitions: &'d Definitions,
    options: fuse::Options,
    signature: Signature,
    /// For each opcode, where its entries start in the table of arms.
    first_arms: Vec<usize>,
}

/// An instruction with a choice of arms has one more entry, for its general handler.
fn entry_count(instruction: &Instruction) -> usize {
    instruction.arms.len() + usize::from(instruction.arms.len() > 1)
}

impl<'d> Emitter<'d> {
    fn new(definitions: &'d Definitions, options: Options) -> Self {
        let starts = definitions
            .instructions
            .iter()
            .scan(0, |next, instruction| Some(std::mem::replace(next, *next + entry_count(instruction))));
        let signature = Signature::new(definitions, options);
        Self { definitions, options: options.fuser, signature, first_arms: starts.collect() }
    }

    fn fuse(&self, entry: &Superinstruction) -> Result<(Sequence, Plan), NotViable> {
        let sequence = Sequence::resolve(self.definitions, &entry.sequence, entry.loops)?;
        let (plan, _) = fuse::superinstruction(self.definitions, &sequence, self.options)?;
        Ok((sequence, plan))
    }

    fn handler(&self, name: &TokenStream, plan: &Plan) -> TokenStream {
        self.function(name, rust::body(self.definitions, plan))
    }

    fn function(&self, name: &TokenStream, body: TokenStream) -> TokenStream {
        let parameters = &self.signature.parameters;
        quote!(#[inline(never)] pub unsafe fn #name(#parameters) { #body })
    }

    fn side_exit(&self, exit: &SideExit) -> TokenStream {
        let body = rust::body(self.definitions, &fuse::side_exit(self.definitions, exit, self.options));
        self.function(&names::side_exit(self.definitions, exit), quote!(services(vm).note_side_exit(); #body))
    }

    fn plain_handlers(&self, opcode: Opcode, linkage: Linkage) -> Vec<TokenStream> {
        let (definitions, instruction) = (self.definitions, &self.definitions[opcode]);
        // A site in `else` runs the miss handler, so that it is reconsidered now and then.
        let with_handlers = (instruction.arms.len() - 1).max(1);
        let plain = |arm| {
            self.handler(
                &names::plain(instruction, arm),
                &fuse::plain(definitions, opcode, arm, self.options),
            )
        };
        let mut functions: Vec<_> = (0..with_handlers).map(plain).collect();
        if instruction.arms.len() > 1 {
            let (general, arguments) = (names::general(instruction), &self.signature.arguments);
            functions.push(self.handler(&general, &fuse::general(definitions, opcode, self.options)));
            let miss = match linkage {
                Linkage::Guest | Linkage::Pool => quote! {
                    if ::supergen::runtime::note_miss(pc) { cold_path(); return quicken(#arguments); }
                    #general(#arguments)
                },
                Linkage::StandIns => quote!(::supergen::testing::miss(); stop(#arguments)),
            };
            functions.push(self.function(&names::miss(instruction), miss));
        }
        if instruction.quickens() {
            let (name, body) =
                (names::probe(instruction), rust::body(definitions, &fuse::probe(definitions, opcode)));
            functions.push(quote! {
                pub unsafe fn #name(pc: *mut u8, sp: *mut u8, fp: *mut u8, vm: *mut u8, cache: *mut u8) -> u16 { #body }
            });
        }
        functions
    }

    fn instruction_entry(&self, opcode: Opcode) -> TokenStream {
        let instruction = &self.definitions[opcode];
        let (size, cache_offset) =
            (names::symbol(self.definitions, Symbol::SiteSize(opcode)), instruction.cache_offset());
        let (first_arm, arms) = (self.first_arms[opcode.0] as u16, instruction.arms.len() as u16);
        let probe = names::probe(instruction);
        let probe = if instruction.quickens() { quote!(Some(#probe)) } else { quote!(None) };
        let fold = fuse::fold(self.definitions, opcode).map_or(quote!(None), |plan| {
            let body = rust::body(self.definitions, &plan);
            quote!(Some({
                unsafe fn fold(pc: *mut u8, sp: *mut u8) -> u32 { let vm: *mut u8 = ::core::ptr::null_mut(); #body }
                fold
            }))
        });
        quote!(InstructionEntry { size: #size as usize, cache_offset: #cache_offset, first_arm: #first_arm, arms: #arms, probe: #probe, fold: #fold })
    }

    fn arm_entries(&self, opcode: Opcode) -> Vec<TokenStream> {
        let (instruction, number) = (&self.definitions[opcode], opcode.0);
        let entry = |index: usize| {
            let arm = instruction.arms.get(index);
            let name = arm.map_or(fuse::GENERAL, |arm| &arm.name);
            let name = if instruction.arms.len() > 1 { quote!(Some(#name)) } else { quote!(None) };
            let handler = match arm {
                None => names::general(instruction),
                Some(_) if index > 0 && index + 1 == instruction.arms.len() => names::miss(instruction),
                Some(_) => names::plain(instruction, index),
            };
            let assumptions =
                arm.into_iter().flat_map(|arm| &arm.assumptions).map(|assumption| assumption.0 as u8);
            quote! {
                ArmEntry {
                    opcode: #number, name: #name, handler: Handler(#handler as *const ()),
                    assumptions: &[#(#assumptions),*],
                }
            }
        };
        (0..entry_count(instruction)).map(entry).collect()
    }

    fn tile(&self, name: &str, handler: &TokenStream, sequence: &Sequence) -> TokenStream {
        let step = |component: &Component| {
            let arm = component.arm.unwrap_or(self.definitions[component.opcode].arms.len());
            let (arm, taken) = ((self.first_arms[component.opcode.0] + arm) as u16, component.taken);
            quote!((#arm, #taken))
        };
        let constraints = sequence.components.iter().enumerate().flat_map(|(step, component)| {
            component.operands.iter().enumerate().filter_map(move |(operand, known)| match known {
                Known::Nothing => None,
                Known::Fixed(value) => Some(quote!((#step, #operand, Constraint::Fixed(#value)))),
                Known::Variable { number, family } => {
                    Some(quote!((#step, #operand, Constraint::Variable(#number, #family))))
                }
            })
        });
        let (steps, loops) = (sequence.components.iter().map(step), sequence.loops);
        quote! {
            TileEntry {
                name: #name, handler: Handler(#handler as *const ()), loops: #loops,
                steps: &[#(#steps),*], constraints: &[#(#constraints),*],
            }
        }
    }
}
