//! `autoload`. A pending constant holds the absent marker, and its module has a hidden table of files.

use superrb_runtime::{ClassId, Constant, Hash, Module, Result, Str, Symbol, Value, Vm, raise, symbol};

use super::Status;
use crate::module::{constants, names, scope};

pub(super) fn install(vm: &Vm) {
    vm.builtins(ClassId::MODULE).method("autoload", register).method("autoload?", pending_file);
    vm.builtins(ClassId::KERNEL)
        .function("autoload", |vm: &mut Vm, _: Value, name: Symbol, file: Value| {
            register(vm, caller_module(vm)?, name, file)
        })
        .function("autoload?", |vm: &mut Vm, _: Value, name: Symbol, inherit: Option<bool>| {
            pending_file(vm, caller_module(vm)?, name, inherit)
        });
    vm.builtins(ClassId::CORE)
        .method("autoload_constant", |vm: &mut Vm, _: Value, module: Module, name: Symbol| {
            load(vm, module, name)
        });
}

fn caller_module(vm: &Vm) -> Result<Module> {
    let module = scope::definee(vm)?;
    Ok(module.superclasses().find(|class| class.attached().is_none()).unwrap_or(module))
}

fn files(vm: &Vm, module: Module) -> Option<Hash> {
    vm.ivar(*module, symbol!("__autoloads"))?.cast()
}

pub(super) fn register(vm: &mut Vm, module: Module, name: Symbol, file: Value) -> Result<()> {
    let file = super::to_path(vm, file)?;
    names::checked(vm, *module, name.into(), names::is_constant, |name| {
        format!("autoload must be constant name: {name}")
    })?;
    if file.as_os_str().is_empty() {
        raise!(vm, ARGUMENT_ERROR, "empty file name");
    }
    vm.check_frozen(*module)?;
    if module.own_constant(name).is_some() && file_to_load(vm, module, name)?.is_none() {
        return Ok(());
    }
    let (table, file) = (files(vm, module).unwrap_or_else(|| Hash::new(vm)), super::path_string(vm, &file));
    file.freeze();
    table.insert(vm, name.into(), *file)?;
    vm.init_ivar(*module, symbol!("__autoloads"), *table);
    module.put_constant(vm, name, Constant { location: vm.caller_location(), ..Constant::new(Value::UNDEF) });
    constants::announce(vm, module, name)
}

fn is_pending(module: Module, name: Symbol) -> bool {
    module.own_constant(name).is_some_and(|constant| constant.value == Value::UNDEF)
}

/// The file that is to define a pending constant, unless it is already loaded or on its way.
fn file_to_load(vm: &mut Vm, module: Module, name: Symbol) -> Result<Option<Str>> {
    let registered = || files(vm, module)?.get_simple(vm, name.into())??.cast::<Str>();
    let Some(file) = is_pending(module, name).then(registered).flatten() else { return Ok(None) };
    let status = super::status(vm, &super::string_path(vm, file))?;
    Ok(matches!(status, Status::Ready(..) | Status::Elsewhere | Status::Missing).then_some(file))
}

/// Whether `module` itself has the constant, or can still load it.
pub(crate) fn is_defined(vm: &mut Vm, module: Module, name: Symbol) -> bool {
    module.own_constant(name).is_some()
        && (!is_pending(module, name) || matches!(file_to_load(vm, module, name), Ok(Some(_))))
}

fn pending_file(vm: &mut Vm, this: Module, name: Symbol, inherit: Option<bool>) -> Result<Option<Str>> {
    let mut owners = std::iter::once(this).chain(this.ancestors().filter(|_| inherit != Some(false)));
    owners
        .find(|owner| owner.own_constant(name).is_some())
        .map_or(Ok(None), |owner| file_to_load(vm, owner, name))
}

/// Requires the file of a pending constant. If that does not define it, the constant is gone.
pub(crate) fn load(vm: &mut Vm, module: Module, name: Symbol) -> Result<()> {
    let Some(file) = file_to_load(vm, module, name)? else { return Ok(()) };
    let require = |vm: &mut Vm| vm.call(vm.main, symbol!("require"), &[*file]);
    let thread = super::current_thread(vm)?;
    if vm.guard_recursion(name, *module, thread, require)?.is_some() && is_pending(module, name) {
        module.remove_constant(vm, name);
        let expected =
            format!("Expected {} to define {}::{name} but it didn't", file.lossy(vm), module.display(vm));
        crate::warning::warn_verbose(vm, &expected)?;
    }
    Ok(())
}
