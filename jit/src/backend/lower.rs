//! From SSA to Cranelift's IR, which leaves instruction selection and register allocation to do.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{self, AbiParam, BlockArg, InstBuilder, MemFlagsData, Signature, types};
use cranelift_codegen::isa::{CallConv, TargetIsa};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Switch};
use supergen_codegen::ir::{Binary, Scalar, Unary};

use super::Externs;
use crate::ssa::{Address, BlockId, Callee, Graph, Node, Op, Root, Terminator, Value};

const TRUSTED: MemFlagsData = MemFlagsData::trusted();

fn type_of(scalar: Scalar) -> ir::Type {
    match scalar {
        Scalar::Float => types::F64,
        _ => ir::Type::int_with_byte_size(scalar.size() as u16).expect("a machine integer"),
    }
}

fn is_signed(scalar: Scalar) -> bool {
    matches!(scalar, Scalar::Int(int) if int.signed)
}

/// A signature of words.
pub(super) fn signature(convention: CallConv, parameters: usize, results: usize) -> Signature {
    let words = |count| vec![AbiParam::new(types::I64); count];
    Signature { params: words(parameters), returns: words(results), call_conv: convention }
}

struct Lowering<'a> {
    graph: &'a Graph,
    externs: &'a Externs,
    convention: CallConv,
    builder: FunctionBuilder<'a>,
    /// The parameters of [`Compiled`](crate::abi::Compiled).
    entry: [ir::Value; 4],
    values: Vec<Option<ir::Value>>,
    blocks: Vec<ir::Block>,
    is_cold: bool,
}

pub(super) fn lower(graph: &Graph, externs: &Externs, isa: &dyn TargetIsa) -> ir::Function {
    let convention = isa.default_call_conv();
    let mut function = ir::Function::with_name_signature(Default::default(), signature(convention, 4, 1));
    let mut context = FunctionBuilderContext::new();
    let mut builder = FunctionBuilder::new(&mut function, &mut context);
    let blocks: Vec<ir::Block> = graph.blocks.iter().map(|_| builder.create_block()).collect();
    builder.append_block_params_for_function_params(blocks[0]);
    let entry = std::array::from_fn(|index| builder.block_params(blocks[0])[index]);
    let mut lowering = Lowering {
        graph,
        externs,
        convention,
        builder,
        entry,
        values: vec![None; graph.value_count()],
        blocks,
        is_cold: false,
    };
    let reachable: Vec<BlockId> = (0..)
        .zip(graph.reachable())
        .filter(|&(_, reached)| reached)
        .map(|(index, _)| BlockId(index))
        .collect();
    for &block in &reachable {
        for &parameter in &graph[block].parameters {
            let value = lowering
                .builder
                .append_block_param(lowering.blocks[block.0 as usize], type_of(graph.scalar(parameter)));
            lowering.define(parameter, value);
        }
    }
    reachable.into_iter().for_each(|block| lowering.block(block));
    lowering.builder.seal_all_blocks();
    lowering.builder.finalize(isa.frontend_config());
    function
}

impl Lowering<'_> {
    fn define(&mut self, value: Value, lowered: ir::Value) {
        self.values[value.0 as usize] = Some(lowered);
    }

    fn word(&mut self, bits: u64) -> ir::Value {
        self.builder.ins().iconst(types::I64, bits as i64)
    }

    fn value(&mut self, value: Value) -> ir::Value {
        let ty = type_of(self.graph.scalar(value));
        match self.graph.node(value) {
            Node::Constant(bits) if ty == types::F64 => self.builder.ins().f64const(f64::from_bits(bits)),
            Node::Constant(bits) => {
                self.builder.ins().iconst(ty, (bits & u64::MAX >> (64 - ty.bits())) as i64)
            }
            Node::Stack(at) => self
                .builder
                .ins()
                .iadd_imm_s(self.entry[usize::from(at.root == Root::Fp)], i64::from(at.offset)),
            Node::Vm => self.entry[2],
            _ => self.values[value.0 as usize].expect("a value is defined before its uses"),
        }
    }

    fn enter(&mut self, block: ir::Block) {
        self.builder.switch_to_block(block);
        if self.is_cold {
            self.builder.set_cold_block(block);
        }
    }

    fn block(&mut self, id: BlockId) {
        let block = &self.graph[id];
        self.is_cold = block.cold;
        self.enter(self.blocks[id.0 as usize]);
        block.ops.iter().for_each(|op| self.op(op));
        match &block.terminator {
            Terminator::Open => drop(self.builder.ins().trap(ir::TrapCode::unwrap_user(1))),
            Terminator::Jump(target, arguments) => {
                let arguments: Vec<BlockArg> =
                    arguments.iter().map(|&argument| self.value(argument).into()).collect();
                self.builder.ins().jump(self.blocks[target.0 as usize], &arguments);
            }
            Terminator::Branch(condition, yes, no) => {
                let condition = self.value(*condition);
                self.builder.ins().brif(
                    condition,
                    self.blocks[yes.0 as usize],
                    &[],
                    self.blocks[no.0 as usize],
                    &[],
                );
            }
            Terminator::Switch(value, cases, otherwise) => {
                let (mut switch, value) = (Switch::new(), self.value(*value));
                cases
                    .iter()
                    .for_each(|&(key, target)| switch.set_entry(key.into(), self.blocks[target.0 as usize]));
                switch.emit(&mut self.builder, value, self.blocks[otherwise.0 as usize]);
            }
            Terminator::Return(value) => {
                let value = self.value(*value);
                self.builder.ins().return_(&[value]);
            }
        }
    }

    fn leave_unless(&mut self, condition: ir::Value, expected: bool, target: BlockId) {
        let (rest, target) = (self.builder.create_block(), self.blocks[target.0 as usize]);
        let (yes, no) = if expected { (rest, target) } else { (target, rest) };
        self.builder.ins().brif(condition, yes, &[], no, &[]);
        self.enter(rest);
    }

    fn op(&mut self, op: &Op) {
        match *op {
            Op::Compute(value) => {
                let lowered = match self.graph.node(value) {
                    Node::Unary(operator, scalar, a) => self.unary(operator, scalar, a),
                    Node::Binary(operator, scalar, a, b) => self.binary(operator, scalar, a, b),
                    Node::Select(condition, yes, no) => {
                        let [condition, yes, no] = [condition, yes, no].map(|operand| self.value(operand));
                        self.builder.ins().select(condition, yes, no)
                    }
                    _ => unreachable!("it belongs to no block"),
                };
                self.define(value, lowered);
            }
            Op::Load { result, address: Address { base, offset }, volatile } => {
                let (base, ty) = (self.value(base), type_of(self.graph.scalar(result)));
                let loaded = if volatile && ty.is_int() {
                    let address = self.builder.ins().iadd_imm_s(base, i64::from(offset));
                    self.builder.ins().atomic_load(ty, TRUSTED, address)
                } else {
                    self.builder.ins().load(ty, TRUSTED, base, offset)
                };
                self.define(result, loaded);
            }
            Op::Store { address: Address { base, offset }, value } => {
                let (base, value) = (self.value(base), self.value(value));
                self.builder.ins().store(TRUSTED, value, base, offset);
            }
            Op::Checked { result, operator, int, operands, overflow } => {
                let [a, b] = operands.map(|operand| self.value(operand));
                let ins = self.builder.ins();
                let (value, overflowed) = match (operator, int.signed) {
                    (Binary::Add, true) => ins.sadd_overflow(a, b),
                    (Binary::Add, false) => ins.uadd_overflow(a, b),
                    (Binary::Subtract, true) => ins.ssub_overflow(a, b),
                    (Binary::Subtract, false) => ins.usub_overflow(a, b),
                    (_, true) => ins.smul_overflow(a, b),
                    (_, false) => ins.umul_overflow(a, b),
                };
                self.define(result, value);
                self.leave_unless(overflowed, false, overflow);
            }
            Op::Guard { condition, expected, failure } => {
                let condition = self.value(condition);
                self.leave_unless(condition, expected, failure);
            }
            Op::CheckNativeStack { full } => {
                let top = self.builder.ins().get_stack_pointer(types::I64);
                let has_room = self.builder.ins().icmp(IntCC::UnsignedGreaterThan, top, self.entry[3]);
                self.leave_unless(has_room, true, full);
            }
            Op::Call { callee, ref arguments, ref results } => self.call(callee, arguments, results),
        }
    }

    /// Every argument and result of a call travels as a word.
    fn call(&mut self, callee: Callee, arguments: &[Value], results: &[Value]) {
        let mut words = Vec::new();
        for &argument in arguments {
            let value = self.value(argument);
            words.push(match type_of(self.graph.scalar(argument)) {
                types::I64 => value,
                types::F64 => self.builder.ins().bitcast(types::I64, MemFlagsData::new(), value),
                _ => self.builder.ins().uextend(types::I64, value),
            });
        }
        let (code, mailbox) = match callee {
            Callee::Compiled(code) => {
                words.extend(&self.entry[2..]);
                (self.value(code), None)
            }
            Callee::Extern(id) => {
                (self.word(self.externs.functions[id.0].address as u64), self.externs.functions[id.0].mailbox)
            }
        };
        let signature = match mailbox {
            Some(_) => signature(CallConv::PreserveAll, words.len(), 0),
            None => signature(self.convention, words.len(), results.len()),
        };
        let signature = self.builder.import_signature(signature);
        let call = self.builder.ins().call_indirect(signature, code, &words);
        let mut returned = self.builder.inst_results(call).to_vec();
        if let Some(mailbox) = mailbox {
            let mailbox = self.word(mailbox as u64);
            returned.push(self.builder.ins().load(types::I64, TRUSTED, mailbox, 0));
        }
        for (&result, word) in results.iter().zip(returned) {
            let value = match type_of(self.graph.scalar(result)) {
                types::I64 => word,
                types::F64 => self.builder.ins().bitcast(types::F64, MemFlagsData::new(), word),
                narrow => self.builder.ins().ireduce(narrow, word),
            };
            self.define(result, value);
        }
    }

    fn unary(&mut self, operator: Unary, scalar: Scalar, a: Value) -> ir::Value {
        let (a, from, to) = (self.value(a), type_of(scalar), type_of(operator.result(scalar)));
        let ins = self.builder.ins();
        match operator {
            Unary::Negate if from.is_float() => ins.fneg(a),
            Unary::Negate => ins.ineg(a),
            Unary::Not if scalar == Scalar::Bool => ins.icmp_imm_u(IntCC::Equal, a, 0),
            Unary::Not => ins.bnot(a),
            Unary::Abs if from.is_float() => ins.fabs(a),
            Unary::Abs => ins.iabs(a),
            Unary::Sqrt => ins.sqrt(a),
            Unary::Floor => ins.floor(a),
            Unary::Ceil => ins.ceil(a),
            Unary::ToBits | Unary::FromBits => ins.bitcast(to, MemFlagsData::new(), a),
            Unary::Cast(_) if from == to => a,
            Unary::Cast(target) if from.is_float() => {
                if is_signed(target) {
                    ins.fcvt_to_sint_sat(to, a)
                } else {
                    ins.fcvt_to_uint_sat(to, a)
                }
            }
            Unary::Cast(_) if to.is_float() => {
                if is_signed(scalar) {
                    ins.fcvt_from_sint(to, a)
                } else {
                    ins.fcvt_from_uint(to, a)
                }
            }
            Unary::Cast(_) if to.bits() < from.bits() => ins.ireduce(to, a),
            Unary::Cast(_) if is_signed(scalar) => ins.sextend(to, a),
            Unary::Cast(_) => ins.uextend(to, a),
        }
    }

    fn binary(&mut self, operator: Binary, scalar: Scalar, a: Value, b: Value) -> ir::Value {
        use Binary::*;
        let (a, b, signed) = (self.value(a), self.value(b), is_signed(scalar));
        if scalar == Scalar::Float {
            return self.float_binary(operator, a, b);
        }
        let ordered = |condition: IntCC| if signed { condition } else { condition.unsigned() };
        let ins = self.builder.ins();
        match operator {
            Add => ins.iadd(a, b),
            Subtract => ins.isub(a, b),
            Multiply => ins.imul(a, b),
            Divide if signed => ins.sdiv(a, b),
            Divide => ins.udiv(a, b),
            Remainder if signed => ins.srem(a, b),
            Remainder => ins.urem(a, b),
            And => ins.band(a, b),
            Or => ins.bor(a, b),
            Xor => ins.bxor(a, b),
            ShiftLeft => ins.ishl(a, b),
            ShiftRight if signed => ins.sshr(a, b),
            ShiftRight => ins.ushr(a, b),
            RotateLeft => ins.rotl(a, b),
            RotateRight => ins.rotr(a, b),
            Min if signed => ins.smin(a, b),
            Min => ins.umin(a, b),
            Max if signed => ins.smax(a, b),
            Max => ins.umax(a, b),
            Equal => ins.icmp(IntCC::Equal, a, b),
            NotEqual => ins.icmp(IntCC::NotEqual, a, b),
            Less => ins.icmp(ordered(IntCC::SignedLessThan), a, b),
            LessEqual => ins.icmp(ordered(IntCC::SignedLessThanOrEqual), a, b),
            Greater => ins.icmp(ordered(IntCC::SignedGreaterThan), a, b),
            GreaterEqual => ins.icmp(ordered(IntCC::SignedGreaterThanOrEqual), a, b),
        }
    }

    fn float_binary(&mut self, operator: Binary, a: ir::Value, b: ir::Value) -> ir::Value {
        use Binary::*;
        /// Rust's meaning of the operations that the processor lacks, or has with another meaning.
        extern "C" fn slowly(operator: u64, a: u64, b: u64) -> u64 {
            [Remainder, Min, Max][operator as usize].fold(Scalar::Float, a, b).unwrap_or_default()
        }
        let ins = self.builder.ins();
        match operator {
            Add => ins.fadd(a, b),
            Subtract => ins.fsub(a, b),
            Multiply => ins.fmul(a, b),
            Divide => ins.fdiv(a, b),
            Equal => ins.fcmp(FloatCC::Equal, a, b),
            NotEqual => ins.fcmp(FloatCC::NotEqual, a, b),
            Less => ins.fcmp(FloatCC::LessThan, a, b),
            LessEqual => ins.fcmp(FloatCC::LessThanOrEqual, a, b),
            Greater => ins.fcmp(FloatCC::GreaterThan, a, b),
            GreaterEqual => ins.fcmp(FloatCC::GreaterThanOrEqual, a, b),
            _ => {
                let [a, b] = [a, b]
                    .map(|operand| self.builder.ins().bitcast(types::I64, MemFlagsData::new(), operand));
                let which =
                    [Remainder, Min, Max].iter().position(|&slow| slow == operator).unwrap_or_default();
                let (which, code) = (self.word(which as u64), self.word(slowly as *const () as u64));
                let signature = self.builder.import_signature(signature(self.convention, 3, 1));
                let call = self.builder.ins().call_indirect(signature, code, &[which, a, b]);
                let bits = self.builder.inst_results(call)[0];
                self.builder.ins().bitcast(types::F64, MemFlagsData::new(), bits)
            }
        }
    }
}
