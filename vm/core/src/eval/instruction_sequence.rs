//! `RubyVM`: compiled code as an object, and whether the JIT is on.

use std::rc::Rc;

use supergen::{Instruction, OperandKind};
use superrb_bytecode::{Immediate, Insn, Pass, Passes};
use superrb_compiler::{Kind, Options};
use superrb_runtime::{
    Array, ClassId, Hash, Iseq, Module, Native, NativeData, OrNil, Proc, Result, Str, Symbol, Tracer, Unit,
    UnitKind, Value, Vm, error, raise, symbol,
};

use crate::callable::method::{self, MethodObject};
use crate::callable::proc;
use crate::file::FilePath;
use crate::loading;

/// A binary stands alone: unlike a cache entry, it is not tied to a source text.
const BINARY_KEY: u64 = 0;

struct Sequence(Rc<Unit>);

impl NativeData for Sequence {
    fn type_name() -> &'static str {
        "iseq"
    }

    fn trace(&self, _: &mut Tracer) {}
}

type This = Native<Sequence>;

pub(super) fn install(vm: &Vm) {
    let object = vm.class(ClassId::OBJECT);
    let ruby_vm = vm.define_class(object, "RubyVM", object);
    vm.builtins_of(ruby_vm).without_new();
    vm.builtins_of(vm.define_module(ruby_vm, "JIT"))
        .singleton("enabled?", |vm: &mut Vm, _: Value| vm.engine.has_compiler());
    vm.builtins_of(vm.define_class(ruby_vm, "InstructionSequence", object))
        .without_new()
        .singleton("compile new", compile)
        .singleton("compile_file", compile_file)
        .singleton("of", |vm: &mut Vm, class: Module, body: Value| {
            unit_of(vm, body).map(|unit| Native::new(vm, class, Sequence(unit)))
        })
        .singleton("disasm disassemble", |vm: &mut Vm, _: Value, body: Value| {
            unit_of(vm, body).map(|unit| disassembly(vm, &unit))
        })
        .singleton("load_from_binary", load_from_binary)
        .singleton("compile_option", compile_option)
        .singleton("compile_option=", |vm: &mut Vm, _: Value, option: Value| {
            vm.passes = passes(vm, Some(option))?;
            Ok(option)
        })
        .method("disasm disassemble", |vm: &mut Vm, this: This| disassembly(vm, &this.get(vm).0))
        .method("eval", eval)
        .method("to_a", |vm: &mut Vm, this: This| to_array(vm, &this.get(vm).0.clone()))
        .method("to_binary", |vm: &mut Vm, this: This| {
            Str::encoded(vm, &this.get(vm).0.to_binary(BINARY_KEY, ()), superrb_runtime::Encoding::Binary)
        })
        .method("label", |vm: &mut Vm, this: This| Str::new(vm, this.get(vm).0.label.bytes()))
        .method("path", |vm: &mut Vm, this: This| Str::new(vm, &*this.get(vm).0.file))
        .method("first_lineno", |vm: &mut Vm, this: This| this.get(vm).0.line)
        .method("inspect", |vm: &mut Vm, this: This| {
            let Unit { label, file, line, .. } = &*this.get(vm).0;
            Str::new(vm, format!("<RubyVM::InstructionSequence:{label}@{file}:{line}>"))
        });
}

/// The key of a pass in `compile_option`.
fn option_key(pass: Pass) -> Value {
    match pass {
        Pass::Peephole => symbol!("peephole_optimization").into(),
        _ => Symbol::new(pass.name().replace('-', "_")).into(),
    }
}

/// The current passes, changed as `option` says. As in CRuby, unknown keys are ignored.
fn passes(vm: &mut Vm, option: Option<Value>) -> Result<Passes> {
    let Some(option) = option.and_then(Value::non_nil) else { return Ok(vm.passes) };
    match option.cast::<Hash>() {
        Some(hash) => Pass::ALL.into_iter().try_fold(vm.passes, |passes, pass| {
            Ok(hash.get(vm, option_key(pass))?.map_or(passes, |enabled| passes.with(pass, enabled.truthy())))
        }),
        None if option == Value::TRUE => Ok(Passes::ALL),
        None if option == Value::FALSE => Ok(Passes::NONE),
        None => raise!(vm, TYPE_ERROR, "wrong compile option type {}", vm.describe_type(option)),
    }
}

fn compile_option(vm: &mut Vm, _: Value) -> Result<Hash> {
    let hash = Hash::new(vm);
    for pass in Pass::ALL {
        hash.insert(vm, option_key(pass), vm.passes.has(pass).into())?;
    }
    Ok(hash)
}

fn compile(
    vm: &mut Vm,
    class: Module,
    source: Str,
    OrNil(file): OrNil<Str>,
    _real_path: Option<Value>,
    OrNil(line): OrNil<i64>,
    option: Option<Value>,
) -> Result<This> {
    let options = Options {
        file: file.map_or("<compiled>".into(), |file| file.lossy(vm).into()),
        line: super::line_number(vm, line)?,
        kind: Kind::Required,
        encoding: source.encoding(),
        passes: passes(vm, option)?,
        ..Options::default()
    };
    let source = source.bytes(vm).to_vec();
    let unit = Rc::unwrap_or_clone(super::compile(vm, &source, &options)?.unit);
    Ok(Native::new(vm, class, Sequence(Rc::new(Unit { label: symbol!("<compiled>"), ..unit }))))
}

fn compile_file(vm: &mut Vm, class: Module, path: FilePath, option: Option<Value>) -> Result<This> {
    let path = path.0;
    let name = loading::path_string(vm, &path);
    let source = vm.call(*vm.class(ClassId::FILE), symbol!("binread"), &[*name])?;
    let source = vm.convert::<Str>(source)?.bytes(vm).to_vec();
    let options = Options { passes: passes(vm, option)?, ..loading::options(vm, name.lossy(vm).into()) };
    loading::note_real_path(vm, options.file.clone(), &path);
    let unit = super::compile(vm, &source, &options)?.unit;
    Ok(Native::new(vm, class, Sequence(unit)))
}

fn load_from_binary(vm: &mut Vm, class: Module, binary: Str) -> Result<This> {
    let (unit, ()) = Unit::from_binary(binary.bytes(vm), BINARY_KEY)
        .map_err(|cause| error!(vm, RUNTIME_ERROR, "{cause}"))?;
    Ok(Native::new(vm, class, Sequence(unit)))
}

/// The code of a method or a proc that the program wrote.
fn unit_of(vm: &mut Vm, body: Value) -> Option<Rc<Unit>> {
    let unit = match body.cast::<Native<MethodObject>>() {
        Some(object) => method::source_of(vm, object.get(vm).method),
        None => proc::source_of(vm, body.cast::<Proc>()?),
    };
    unit.map(|unit| Rc::new(unit.clone()))
}

fn eval(vm: &mut Vm, this: This) -> Result {
    let unit = this.get(vm).0.clone();
    if unit.kind != UnitKind::Top {
        raise!(vm, TYPE_ERROR, "attempt to evaluate the code of a method, block or class by itself");
    }
    vm.run_top(Iseq::new(vm, unit, vm.top_nesting()), vm.main)
}

fn disassembly(vm: &Vm, unit: &Rc<Unit>) -> Str {
    Str::new(vm, vm.optimizer().optimize_all(unit).to_string())
}

/// `[kind, label, path, line, variables, instructions, nested sequences]`
fn to_array(vm: &mut Vm, unit: &Rc<Unit>) -> Result<Array> {
    vm.check_native_stack()?;
    let unit = vm.optimizer().optimize(unit);
    let (instructions, nested) = (Array::new(vm), Array::new(vm));
    for insn in unit.bytecode.insns() {
        let instruction = instruction(vm, &unit, insn)?;
        instructions.push(vm, instruction);
    }
    for child in &unit.children {
        let child = to_array(vm, child)?;
        nested.push(vm, child);
    }
    let kind = Symbol::new(format!("{:?}", unit.kind).to_lowercase());
    let [label, path] = [unit.label.bytes(), unit.file.as_bytes()].map(|text| *Str::new(vm, text));
    let variables = Array::collect(vm, unit.locals.iter().copied());
    Ok(Array::from_slice(
        vm,
        &[kind.into(), label, path, unit.line.into(), *variables, *instructions, *nested],
    ))
}

/// `[name, operands...]`. A label is the index of its instruction.
fn instruction(vm: &mut Vm, unit: &Unit, insn: &Insn) -> Result<Array> {
    let array = Array::from_slice(vm, &[Symbol::new(insn.form().name).into()]);
    for (position, operand) in insn.form().operands.iter().enumerate() {
        let bits = insn.operand(position);
        let value = match (operand.kind, operand.ty, insn.labels().next()) {
            (OperandKind::Label, _, Some(label)) => Value::count(unit.bytecode.index_of(label)),
            (OperandKind::Bits, ..) => vm.float(f64::from_bits(bits)),
            (_, "bool", _) => (bits != 0).into(),
            (_, "Symbol", _) => Symbol::from_index(bits as u32).into(),
            (_, "Immediate", _) => *Str::new(vm, Immediate(bits).to_string()),
            (_, "LiteralId", _) => vm.build_literal(&unit.literals[bits as usize])?,
            _ => vm.integer(bits as i64),
        };
        array.push(vm, value);
    }
    Ok(array)
}
