//! Machine code, made by Cranelift.

mod lower;

use std::sync::atomic::AtomicU64;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData, types};
use cranelift_codegen::isa::{CallConv, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use memmap2::{Mmap, MmapMut};
use supergen_codegen::ir::Definitions;

use crate::ssa::Graph;

pub(crate) type Failure = Box<dyn std::error::Error + Send + Sync>;

/// Executable memory. It is written once, and only then made executable.
pub(crate) struct MachineCode {
    memory: Mmap,
    /// Cranelift's IR and the instructions that it became, if they were asked for.
    pub listing: Option<String>,
}

impl MachineCode {
    pub fn address(&self) -> usize {
        self.memory.as_ptr() as usize
    }

    pub fn bytes(&self) -> &[u8] {
        &self.memory
    }
}

struct ExternFunction {
    address: usize,
    /// For a cold function, which is called through a stub that keeps every register: where the
    /// stub leaves the result.
    mailbox: Option<usize>,
}

/// How to call each of the guest's externs.
#[derive(Default)]
struct Externs {
    functions: Vec<ExternFunction>,
    stubs: Vec<MachineCode>,
    mailbox: Box<AtomicU64>,
}

pub(crate) struct Backend {
    isa: OwnedTargetIsa,
    context: cranelift_codegen::Context,
    externs: Externs,
    lists: bool,
}

impl Backend {
    /// With `debug`, Cranelift verifies what it is given. With `lists`, code comes with a listing.
    pub fn new(
        definitions: &Definitions,
        externs: &[usize],
        debug: bool,
        lists: bool,
    ) -> Result<Self, Failure> {
        let mut flags = settings::builder();
        flags.set("opt_level", "speed")?;
        flags.set("enable_verifier", &debug.to_string())?;
        // The SSA form has already shared its loads, knowing more about what may alias.
        flags.set("enable_alias_analysis", "false")?;
        flags.set("unwind_info", "false")?;
        let isa = cranelift_native::builder()?.finish(settings::Flags::new(flags))?;
        let mut backend =
            Self { isa, context: cranelift_codegen::Context::new(), externs: Externs::default(), lists };
        for (function, &address) in definitions.externs.iter().zip(externs) {
            let is_cold = function.effects.cold && !function.effects.saves_registers();
            let stub = is_cold
                .then(|| backend.preserving_stub(address, 1 + function.parameters.len()))
                .transpose()?;
            let mailbox = is_cold.then_some(backend.externs.mailbox.as_ptr() as usize);
            backend.externs.functions.push(ExternFunction {
                address: stub.as_ref().map_or(address, MachineCode::address),
                mailbox,
            });
            backend.externs.stubs.extend(stub);
        }
        Ok(backend)
    }

    pub fn compile(&mut self, graph: &Graph) -> Result<MachineCode, Failure> {
        self.emit(lower::lower(graph, &self.externs, &*self.isa))
    }

    /// A function that calls `target` and disturbs no register, so that a rare call spills nothing.
    fn preserving_stub(&mut self, target: usize, parameters: usize) -> Result<MachineCode, Failure> {
        let mut function = ir::Function::with_name_signature(
            Default::default(),
            lower::signature(CallConv::PreserveAll, parameters, 0),
        );
        let mut context = FunctionBuilderContext::new();
        let mut builder = FunctionBuilder::new(&mut function, &mut context);
        let block = builder.create_block();
        builder.append_block_params_for_function_params(block);
        builder.switch_to_block(block);
        let arguments = builder.block_params(block).to_vec();
        let signature =
            builder.import_signature(lower::signature(self.isa.default_call_conv(), parameters, 1));
        let [target, mailbox] = [target, self.externs.mailbox.as_ptr() as usize]
            .map(|address| builder.ins().iconst(types::I64, address as i64));
        let call = builder.ins().call_indirect(signature, target, &arguments);
        let result = builder.inst_results(call)[0];
        builder.ins().store(MemFlagsData::trusted(), result, mailbox, 0);
        builder.ins().return_(&[]);
        builder.seal_all_blocks();
        builder.finalize(self.isa.frontend_config());
        self.emit(function)
    }

    fn emit(&mut self, function: ir::Function) -> Result<MachineCode, Failure> {
        self.context.clear();
        self.context.func = function;
        self.context.set_disasm(self.lists);
        let compiled = self
            .context
            .compile(&*self.isa, &mut ControlPlane::default())
            .map_err(|error| format!("{:?}", error.inner))?;
        if !compiled.buffer.relocs().is_empty() {
            return Err("this processor lacks an instruction that the code needs".into());
        }
        let mut memory = MmapMut::map_anon(compiled.code_buffer().len())?;
        memory.copy_from_slice(compiled.code_buffer());
        let instructions = compiled.vcode.clone();
        let listing =
            instructions.map(|instructions| format!("{}\n{instructions}", self.context.func.display()));
        Ok(MachineCode { memory: memory.make_exec()?, listing })
    }
}
