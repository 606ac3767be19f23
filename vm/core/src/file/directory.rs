//! `Dir`'s calls on the system, and the home directories of users.

use std::ffi::CStr;
use std::fs;
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use bstr::ByteSlice;
use superrb_runtime::{Array, ClassId, IntoValue, OrNil, Result, Str, Value, Vm};

use super::pattern::Alternatives;
use super::{FilePath, Mode, glob};
use crate::io::OrErrno;

pub(super) fn install(vm: &Vm) {
    let object = vm.class(ClassId::OBJECT);
    vm.builtins_of(vm.define_class(object, "Dir", object))
        .include(ClassId::ENUMERABLE)
        .on_singleton()
        .method("pwd getwd", |vm: &mut Vm, _: Value| {
            std::env::current_dir().map(FilePath::found).or_errno(vm, || "getcwd".into())
        })
        .method("mkdir", |vm: &mut Vm, _: Value, path: FilePath, mode: Option<Mode>| {
            let made = fs::DirBuilder::new().mode(mode.map_or(0o777, |mode| mode.0)).create(&path);
            made.map(|()| 0).or_errno(vm, || path.context("dir_s_mkdir"))
        })
        .method("rmdir delete unlink", |vm: &mut Vm, _: Value, path: FilePath| {
            fs::remove_dir(&path).map(|()| 0).or_errno(vm, || path.context("dir_s_rmdir"))
        })
        .private("__enter", |vm: &mut Vm, _: Value, path: FilePath| {
            std::env::set_current_dir(&path).map(|()| 0).or_errno(vm, || path.context("dir_chdir0"))
        })
        .private("__children", children)
        .private("__glob", find)
        .private("__account", account);
}

fn children(vm: &mut Vm, _: Value, path: FilePath) -> Result<Array> {
    let names = fs::read_dir(&path)
        .and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect::<std::io::Result<Vec<_>>>());
    let names = names.or_errno(vm, || path.context("dir_initialize"))?;
    Ok(Array::collect(vm, names.into_iter().map(|name| FilePath::found(name).into_value(vm))))
}

fn find(vm: &mut Vm, _: Value, pattern: FilePath, flags: i64, OrNil(base): OrNil<FilePath>) -> Result<Array> {
    let base = base.as_ref().filter(|base| !base.bytes().is_empty()).map_or(Path::new("."), FilePath::as_ref);
    let encoding = if pattern.1 == superrb_runtime::Encoding::UsAscii {
        superrb_runtime::Encoding::Utf8
    } else {
        pattern.1
    };
    let mut paths = Vec::new();
    for pattern in Alternatives::of(pattern.bytes(), flags) {
        paths.extend(glob::find(&pattern, base, flags));
        vm.poll()?;
    }
    // Braces below a `**/` choose among the files of one walk, rather than each making a walk.
    if pattern.bytes().split_once_str("{").is_some_and(|(before, _)| before.contains_str("**/")) {
        paths.sort_by(|one, other| one.split_str("/").cmp(other.split_str("/")));
        paths.dedup();
    }
    Ok(Array::collect(vm, paths.iter().map(|path| Str::encoded(vm, path, encoding))))
}

/// The fields of the password entry for a user's name or number.
fn account(vm: &mut Vm, _: Value, user: Value) -> Result<Option<Array>> {
    let name = if user.is_integer() { None } else { Some(vm.convert::<FilePath>(user)?.to_c_string()) };
    // SAFETY: the name ends in a zero byte. The entry and its strings last until the next such call.
    unsafe {
        let entry = match name {
            Some(name) => libc::getpwnam(name.as_ptr()),
            None => libc::getpwuid(vm.convert::<i64>(user)? as libc::uid_t),
        };
        let text = |text: *mut libc::c_char| {
            *Str::new(vm, if text.is_null() { c"" } else { CStr::from_ptr(text) }.to_bytes())
        };
        Ok(entry.as_ref().map(|entry| {
            let (user, group) = (entry.pw_uid.into_value(vm), entry.pw_gid.into_value(vm));
            let [name, password, about, home, shell] =
                [entry.pw_name, entry.pw_passwd, entry.pw_gecos, entry.pw_dir, entry.pw_shell].map(text);
            Array::from_slice(vm, &[name, password, user, group, about, home, shell])
        }))
    }
}
