//! The life of the main program: what it is told at the start, running it, and how it ends.

use std::path::Path;

use superrb_compiler::{Cache, Options};
use superrb_runtime::{
    Array, Block, ClassId, Iseq, Method, Module, Native, Rest, Result, Str, Symbol, Value, Vm, raise, sym,
    symbol,
};

use crate::encoding::frozen_ascii;
use crate::eval::binding::Binding;
use crate::exception::report::report;
use crate::kernel::at_exit;
use crate::loading::{self, Loader};

/// The version of Ruby that superrb implements.
pub const RUBY_VERSION: &str = "4.0.0";

fn platform() -> String {
    format!("{}-{}", std::env::consts::ARCH, std::env::consts::OS.replace("macos", "darwin"))
}

/// What `--version` prints.
pub fn description() -> String {
    format!("superrb {} (ruby {RUBY_VERSION}) [{}]", env!("CARGO_PKG_VERSION"), platform())
}

pub(crate) fn install(vm: &Vm) {
    let object = vm.class(ClassId::OBJECT);
    let ruby = vm.define_module(object, "Ruby");
    let text = |text: &str| *frozen_ascii(vm, text);
    for (name, value) in [
        ("VERSION", text(RUBY_VERSION)),
        ("ENGINE", text("superrb")),
        ("ENGINE_VERSION", text(env!("CARGO_PKG_VERSION"))),
        ("PLATFORM", text(&platform())),
        ("DESCRIPTION", text(&description())),
        ("COPYRIGHT", text("superrb - Copyright (C) the supergen authors")),
        ("RELEASE_DATE", text("2025-12-25")),
        ("REVISION", text(env!("CARGO_PKG_VERSION"))),
        ("PATCHLEVEL", 0.into()),
    ] {
        ruby.set_constant(vm, Symbol::new(name), value);
        object.set_constant(vm, Symbol::new(format!("RUBY_{name}")), value);
    }
    let arguments = Array::new(vm);
    object.set_constant(vm, symbol!("ARGV"), *arguments);
    vm.define_global("$*", *arguments, None, Some(read_only));
    vm.define_global(
        "$0",
        Value::NIL,
        None,
        Some(|vm, _, name| vm.convert::<Str>(name).map(|name| *name.copy(vm))),
    );
    vm.alias_global(symbol!("$PROGRAM_NAME"), symbol!("$0"));
    vm.define_global("$DEBUG", Value::FALSE, None, None);
    vm.alias_global(symbol!("$-d"), symbol!("$DEBUG"));
    for switch in ["$-a", "$-l", "$-p"] {
        vm.define_global(switch, Value::FALSE, None, Some(read_only));
    }
}

/// The setter of a global variable that cannot be assigned.
pub(crate) fn read_only(vm: &mut Vm, name: Symbol, _: Value) -> Result {
    Err(vm.name_error(ClassId::NAME_ERROR, &format!("{name} is a read-only variable"), Value::NIL, name))
}

/// Freezes string literals in every file that is loaded from now on and does not say otherwise.
pub fn freeze_string_literals(vm: &mut Vm) {
    vm.state::<Loader>().get_mut(vm).frozen_string_literals = true;
}

/// Takes the bytecode of every file that is loaded from now on from `cache`.
pub fn use_cache(vm: &mut Vm, cache: Cache) {
    vm.state::<Loader>().get_mut(vm).cache = Some(cache);
}

/// Compiles the main program, which was read from `path` if it has one, and defines `DATA`.
pub fn compile(vm: &mut Vm, source: &[u8], path: Option<&Path>, options: &Options) -> Result<Iseq> {
    let program = loading::compile(vm, source, options)?;
    if let Some(path) = path {
        loading::note_real_path(vm, options.file.clone(), path);
    }
    if let Some(offset) = program.data_offset {
        let data = match path.filter(|path| path.is_file()) {
            Some(path) => vm.instantiate(vm.class(ClassId::FILE), &[*loading::path_string(vm, path)])?,
            None => {
                vm.call(vm.main, symbol!("require"), &[*Str::new(vm, "stringio")])?;
                let class = vm.constant_at("StringIO")?;
                vm.call(class, sym::NEW, &[*Str::new(vm, source)])?
            }
        };
        vm.call(data, symbol!("seek"), &[Value::count(offset)])?;
        vm.class(ClassId::OBJECT).set_constant(vm, symbol!("DATA"), data);
    }
    Ok(Iseq::new(vm, program.unit, vm.top_nesting()))
}

/// Runs the main program, whose variables `TOPLEVEL_BINDING` shares.
pub fn run(vm: &mut Vm, code: Iseq) -> Result<()> {
    let object: Module = vm.class(ClassId::OBJECT);
    let binding = object
        .own_constant(symbol!("TOPLEVEL_BINDING"))
        .and_then(|constant| constant.value.cast::<Native<Binding>>());
    let share =
        |vm: &mut Vm, scope| binding.into_iter().for_each(|binding| binding.get_mut(vm).scope = Some(scope));
    vm.run_top_keeping(code, vm.main, share).map(drop)
}

/// How the process is to end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Termination {
    Status(i32),
    Signal(i32),
}

/// How an exception that nothing rescued ends the process, and whether it is shown.
fn consequence(vm: &Vm, exception: Value) -> (Termination, bool) {
    let number = |name| vm.ivar(exception, name).and_then(Value::as_fixnum).map(|number| number as i32);
    if vm.is_a(exception, ClassId::SYSTEM_EXIT) {
        (Termination::Status(number(symbol!("__status")).unwrap_or(0)), false)
    } else if vm.is_a(exception, ClassId::SIGNAL_EXCEPTION) {
        let is_shown = vm.real_class_of(exception).id() != ClassId::SIGNAL_EXCEPTION;
        (Termination::Signal(number(symbol!("__signo")).unwrap_or(libc::SIGINT)), is_shown)
    } else if number(symbol!("__signo")) == Some(libc::SIGPIPE) {
        (Termination::Signal(libc::SIGPIPE), false)
    } else {
        (Termination::Status(1), true)
    }
}

/// Runs the `at_exit` blocks, shows an error that ended the program, and writes buffered output.
pub fn finish(vm: &mut Vm, outcome: Result<()>) -> Termination {
    let failure = outcome.err().and_then(|error| error.exception());
    let mut latest = failure;
    let show = |vm: &mut Vm, exception| {
        if consequence(vm, exception).1 {
            // The report comes after the output. If that cannot be written, the report matters more.
            _ = crate::io::flush_all(vm);
            report(vm, exception);
        }
    };
    while let Some(handler) = at_exit::next(vm) {
        vm.handled_error = latest.unwrap_or_default();
        if let Some(exception) = handler.call(vm, &[]).err().and_then(|error| error.exception()) {
            latest = Some(exception);
            show(vm, exception);
        }
    }
    // Ctrl-C gives up on threads that will not end.
    _ = crate::thread::end_others(vm);
    failure.into_iter().for_each(|exception| show(vm, exception));
    if let Some(exception) = crate::io::flush_all(vm).err().and_then(|error| error.exception()) {
        latest = Some(exception);
        show(vm, exception);
    }
    latest.map_or(Termination::Status(0), |exception| consequence(vm, exception).0)
}

/// Defines `sub`, `gsub`, `chop` and `chomp`, which edit the line in `$_` under `-n` and `-p`.
pub fn define_line_editors(vm: &Vm) {
    vm.builtins(ClassId::KERNEL).function(
        "sub gsub chop chomp",
        |vm: &mut Vm, _: Value, arguments: Rest, block: Block| {
            let name = vm.frame().own_method().map_or(sym::EMPTY, Method::original_name);
            let line = vm.global(symbol!("$_"))?;
            if !line.is::<Str>() {
                raise!(vm, TYPE_ERROR, "$_ value need to be String ({} given)", vm.describe_type(line));
            }
            let edited = vm.call_with(line, name, arguments.forwarded(), block)?;
            vm.set_global(symbol!("$_"), edited).map(|()| edited)
        },
    );
}
