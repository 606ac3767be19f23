//! `ENV`, whose methods are those of `Process::Environment`.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use superrb_runtime::{ClassId, Hash, Module, Result, Str, Value, Vm, raise};

pub(super) fn install(vm: &Vm, process: Module) {
    let methods = vm.define_module(process, "Environment");
    vm.builtins_of(methods)
        .include(ClassId::ENUMERABLE)
        .method("[]", |vm: &mut Vm, _: Value, name: Str| -> Result<Option<Str>> {
            Ok(std::env::var_os(text(vm, name, "name")?).map(|value| frozen(vm, &value)))
        })
        .method("[]= store", store)
        .method("to_hash", |vm: &mut Vm, _: Value| -> Result<Hash> {
            let hash = Hash::new(vm);
            for (name, value) in std::env::vars_os() {
                hash.insert(vm, *frozen(vm, &name), *frozen(vm, &value))?;
            }
            Ok(hash)
        });
    let environment = vm.new_object(vm.class(ClassId::OBJECT));
    vm.singleton_class(environment).expect("an object can have one").include(vm, methods);
    vm.builtins(ClassId::OBJECT).constant("ENV", environment);
}

fn frozen(vm: &Vm, text: &OsStr) -> Str {
    let string = Str::new(vm, text.as_bytes());
    string.freeze();
    string
}

fn text(vm: &Vm, string: Str, role: &str) -> Result<OsString> {
    if string.bytes(vm).contains(&0) {
        raise!(vm, ARGUMENT_ERROR, "bad environment variable {role}: contains null byte");
    }
    Ok(OsStr::from_bytes(string.bytes(vm)).into())
}

fn store(vm: &mut Vm, _: Value, name: Str, value: Value) -> Result {
    let content = value
        .non_nil()
        .map(|value| vm.convert(value).and_then(|value| text(vm, value, "value")))
        .transpose()?;
    let name = text(vm, name, "name")?;
    let is_valid = !name.is_empty() && !name.as_bytes().contains(&b'=');
    match content {
        // SAFETY: Ruby's threads all run on one thread of the process, and no other reads the environment.
        Some(content) if is_valid => unsafe { std::env::set_var(&name, content) },
        // SAFETY: as above.
        None if is_valid => unsafe { std::env::remove_var(&name) },
        Some(_) => return Err(crate::io::errno(vm, libc::EINVAL, &format!("setenv({})", name.display()))),
        None => {}
    }
    if name == "TZ" {
        crate::time::forget_local_zone(vm);
    }
    Ok(value)
}
