//! What `etc` and `rbconfig` ask the system.

use std::os::unix::ffi::OsStrExt;

use superrb_runtime::{Array, ClassId, Result, Str, Value, Vm};

use crate::io::{OrErrno, checked};

pub(crate) fn install(vm: &mut Vm) -> Result<()> {
    vm.builtins_of(vm.define_module(vm.class(ClassId::OBJECT), "Etc"))
        .function("nprocessors", |_: &mut Vm, _: Value| {
            std::thread::available_parallelism().map_or(1, usize::from)
        })
        .on_singleton()
        .private("system_names", system_names)
        .private("executable", |vm: &mut Vm, _: Value| {
            std::env::current_exe()
                .or_errno(vm, String::new)
                .map(|path| Str::new(vm, path.as_os_str().as_bytes()))
        });
    Ok(())
}

fn system_names(vm: &mut Vm, _: Value) -> Result<Array> {
    // SAFETY: zeroes are a valid `utsname`, which the call fills.
    let names = unsafe {
        let mut names: libc::utsname = std::mem::zeroed();
        checked(libc::uname(&raw mut names)).or_errno(vm, || "uname".into())?;
        [names.sysname, names.nodename, names.release, names.version, names.machine]
    };
    let text = |name: &[libc::c_char]| {
        name.iter().take_while(|&&byte| byte != 0).map(|byte| byte.to_ne_bytes()[0]).collect::<Vec<_>>()
    };
    Ok(Array::collect(vm, names.map(|name| Str::new(vm, text(&name)))))
}
