//! Compiling text at run time: `eval`, and the `*_eval` and `*_exec` methods.

pub(crate) mod binding;
mod instruction_sequence;

use superrb_compiler::{Cache, ErrorKind, Kind, Options, Program};
use superrb_runtime::{
    Arguments, Array, Block, ClassId, Definee, Iseq, Module, Native, OrNil, Proc, Rest, Result, Str, Value,
    Vm, raise, symbol,
};

use crate::warning;
use binding::Binding;

pub(crate) fn install(vm: &Vm) {
    vm.builtins(ClassId::KERNEL).function("eval", eval);
    vm.builtins(ClassId::BASIC_OBJECT)
        .method("instance_eval", |vm: &mut Vm, this: Value, arguments: Rest, block: Block| {
            eval_under(vm, this, Definee::SingletonOf(this), &arguments, block)
        })
        .method("instance_exec", |vm: &mut Vm, this: Value, arguments: Rest, block: Block| {
            exec_under(vm, this, Definee::SingletonOf(this), arguments.forwarded(), block)
        });
    vm.builtins(ClassId::MODULE)
        .method("class_eval module_eval", |vm: &mut Vm, this: Module, arguments: Rest, block: Block| {
            eval_under(vm, *this, Definee::Module(this), &arguments, block)
        })
        .method("class_exec module_exec", |vm: &mut Vm, this: Module, arguments: Rest, block: Block| {
            exec_under(vm, *this, Definee::Module(this), arguments.forwarded(), block)
        });
    binding::install(vm);
    instruction_sequence::install(vm);
}

/// Compiles `source`, and issues its warnings or raises its error.
pub(crate) fn compile(vm: &mut Vm, source: &[u8], options: &Options) -> Result<Program> {
    compile_through(vm, None, source, options)
}

/// As [`compile`], with the cache if one is given.
pub(crate) fn compile_through(
    vm: &mut Vm,
    cache: Option<&Cache>,
    source: &[u8],
    options: &Options,
) -> Result<Program> {
    let options = &Options { stack_room: vm.native_stack_room(), ..options.clone() };
    let compiled = match cache {
        Some(cache) => cache.compile(source, options),
        None => superrb_compiler::compile(source, options),
    };
    let program = compiled.map_err(|error| {
        let class = match error.kind {
            ErrorKind::Syntax => ClassId::SYNTAX_ERROR,
            ErrorKind::Argument => ClassId::ARGUMENT_ERROR,
            ErrorKind::Load => ClassId::LOAD_ERROR,
        };
        vm.error(vm.class(class), error.message).with(vm, symbol!("__path"), Str::new(vm, &*options.file))
    })?;
    for warning in &program.warnings {
        if !warning.verbose || warning::is_verbose(vm) {
            warning::warn_at(vm, &options.file, warning.line, &warning.message)?;
        }
    }
    Ok(program)
}

fn line_number(vm: &Vm, line: Option<i64>) -> Result<i32> {
    let Ok(line) = i32::try_from(line.unwrap_or(1)) else { raise!(vm, RANGE_ERROR, "line number too big") };
    Ok(line)
}

/// Text to evaluate, and where it claims to come from.
#[derive(Clone, Copy)]
struct Text {
    source: Str,
    file: Option<Str>,
    line: Option<i64>,
}

impl Text {
    /// The code of this text, as if it were written in `scope` inside the modules of `nesting`.
    fn link(self, vm: &mut Vm, scope: Proc, nesting: Array) -> Result<Iseq> {
        let file = match (self.file, vm.caller_location()) {
            (Some(file), _) => file.lossy(vm).into(),
            (None, Some((file, line))) => format!("(eval at {file}:{line})").into(),
            (None, None) => "(eval)".into(),
        };
        let line = line_number(vm, self.line)?;
        let frames = scope.frame(vm).into_iter().flat_map(|frame| frame.scopes());
        let scopes = frames.filter_map(|frame| Some(frame.iseq()?.unit().clone())).collect();
        let options = Options {
            file,
            line,
            kind: Kind::Eval { scopes },
            refined: scope.iseq().refinements().next().is_some(),
            encoding: self.source.encoding(),
            passes: vm.passes,
            ..Options::default()
        };
        let source = self.source.bytes(vm).to_vec();
        let unit = compile(vm, &source, &options)?.unit;
        Ok(Iseq::new(vm, unit, nesting).refined_like(scope.iseq()))
    }
}

fn eval(
    vm: &mut Vm,
    _: Value,
    source: Str,
    OrNil(binding): OrNil<Native<Binding>>,
    OrNil(file): OrNil<Str>,
    OrNil(line): OrNil<i64>,
) -> Result {
    let binding = binding.unwrap_or_else(|| Binding::of_caller(vm));
    binding::evaluate(vm, binding, Text { source, file, line })
}

fn exec_under(vm: &mut Vm, this: Value, definee: Definee, arguments: Arguments, block: Block) -> Result {
    let body = block.to_proc(vm).map_or(Block::NONE, |body| body.rebind(vm, this, definee).into());
    body.call_with(vm, arguments, Block::NONE)
}

fn eval_under(vm: &mut Vm, this: Value, definee: Definee, arguments: &[Value], block: Block) -> Result {
    let (least, most) = if block.is_given() { (0, 0) } else { (1, 3) };
    if !(least..=most).contains(&arguments.len()) {
        return Err(vm.arity_error(arguments.len(), least, Some(most)));
    }
    let Some(&source) = arguments.first() else {
        return exec_under(vm, this, definee, [this][..].into(), block);
    };
    let text = Text {
        source: vm.convert(source)?,
        file: arguments.get(1).and_then(|file| file.non_nil()).map(|file| vm.convert(file)).transpose()?,
        line: arguments.get(2).map(|&line| vm.convert(line)).transpose()?,
    };
    let innermost = match definee {
        Definee::Module(module) => module,
        Definee::SingletonOf(object) => vm.singleton_class(object).unwrap_or_else(|_| vm.class_of(object)),
    };
    let caller = Binding::of_caller(vm);
    let scope = binding::scope_of(vm, caller)?.rebind(vm, this, definee);
    let nesting = Array::collect(vm, std::iter::once(*innermost).chain(scope.iseq().nesting().iter()));
    let code = text.link(vm, scope, nesting)?;
    vm.evaluate(code, scope, |_, _| {})
}
