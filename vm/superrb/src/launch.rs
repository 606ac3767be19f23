//! Carrying the settings into a new VM, and running the program there.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use superrb_core::program;
use superrb_runtime::{Array, ClassId, Iseq, Result, Str, Symbol, Value, Vm, sym, symbol};

use crate::arguments::{LineSwitches, Request, Settings, Verbosity};
use crate::script::Script;

pub struct Launched {
    /// The main program, if it compiled.
    pub code: Option<Iseq>,
    pub outcome: Result<()>,
}

pub fn launch(vm: &mut Vm, settings: &Settings, script: &Script, borrowed: Option<&[PathBuf]>) -> Launched {
    let code = prepare(vm, settings, script, borrowed).and_then(|()| {
        program::compile(vm, &script.source, script.path.as_deref(), &script.compiler_options(settings))
    });
    let outcome =
        code.and_then(|code| if settings.request == Request::Run { program::run(vm, code) } else { Ok(()) });
    Launched { code: code.ok(), outcome }
}

fn text(vm: &Vm, text: impl AsRef<OsStr>) -> Value {
    *Str::new(vm, text.as_ref().as_bytes())
}

fn append(vm: &mut Vm, variable: Symbol, items: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<()> {
    let list = vm.convert::<Array>(vm.stored_global(variable))?;
    items.into_iter().for_each(|item| list.push(vm, text(vm, item)));
    Ok(())
}

fn prepare(vm: &mut Vm, settings: &Settings, script: &Script, borrowed: Option<&[PathBuf]>) -> Result<()> {
    vm.store_global(symbol!("$0"), text(vm, &script.name));
    vm.store_global(symbol!("$DEBUG"), settings.debug.into());
    append(vm, symbol!("$*"), &settings.operands)?;
    append(vm, symbol!("$LOAD_PATH"), settings.load_path.iter().chain(borrowed.unwrap_or_default()))?;
    if borrowed.is_some() {
        append(vm, symbol!("$LOADED_FEATURES"), crate::borrowing::PROVIDED)?;
    }
    if settings.frozen_string_literals {
        program::freeze_string_literals(vm);
    }
    if let Some(folder) = &settings.cache {
        program::use_cache(vm, superrb_compiler::Cache::new(folder.clone()));
    }
    set_line_switches(vm, &settings.lines)?;
    set_warnings(vm, settings)?;
    settings
        .libraries
        .iter()
        .try_for_each(|library| vm.call(vm.main, symbol!("require"), &[text(vm, library)]).map(drop))
}

fn set_line_switches(vm: &mut Vm, lines: &LineSwitches) -> Result<()> {
    for (variable, given) in [("$-a", lines.split), ("$-l", lines.chomp), ("$-p", lines.print)] {
        vm.store_global(Symbol::new(variable), given.into());
    }
    if lines.each_line || lines.print {
        program::define_line_editors(vm);
    }
    if let Some(code) = lines.separator {
        let separator = match u8::try_from(code) {
            Ok(byte) => *Str::new(vm, [byte]),
            Err(_) if code == u32::MAX => *Str::new(vm, ""),
            Err(_) => Value::NIL,
        };
        vm.set_global(symbol!("$/"), separator)?;
    }
    if lines.chomp {
        let separator = vm.global(symbol!("$/"))?;
        vm.set_global(symbol!("$\\"), separator)?;
    }
    if let Some(pattern) = &lines.field_pattern {
        let pattern = vm.instantiate(vm.class(ClassId::REGEXP), &[text(vm, pattern)])?;
        vm.set_global(symbol!("$;"), pattern)?;
    }
    Ok(())
}

fn set_warnings(vm: &mut Vm, settings: &Settings) -> Result<()> {
    let is_verbose = settings.verbosity == Verbosity::Verbose;
    vm.store_global(
        symbol!("$VERBOSE"),
        if settings.verbosity == Verbosity::Silent { Value::NIL } else { is_verbose.into() },
    );
    let chosen = settings.warning_categories.iter().map(|(category, enabled)| (category.as_str(), *enabled));
    for (category, enabled) in is_verbose.then_some(("deprecated", true)).into_iter().chain(chosen) {
        let warning = vm.constant_at("Warning")?;
        vm.call(warning, sym::INDEX_SET, &[Symbol::new(category).into(), enabled.into()])?;
    }
    Ok(())
}
