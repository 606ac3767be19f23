//! `File` and `Dir`: paths, and the calls on the file system that take one.

mod directory;
mod glob;
mod names;
mod pattern;
mod status;

use std::ffi::{CString, OsStr};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use superrb_runtime::{
    ClassId, Encoding, FromValue, IntoValue, OrNil, Rest, Result, Str, Value, Vm, raise, symbol,
};

use crate::io::stream::{self, Io};
use crate::io::{OrErrno, checked};

/// An argument that names a file, as the string that it was given as. It has no zero byte.
#[derive(Clone, Copy)]
pub(crate) struct PathText(pub Str);

impl FromValue for PathText {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        let path = if value.is::<Str>() { None } else { vm.call_if_defined(value, symbol!("to_path"), &[])? };
        let text: Str = vm.convert(path.unwrap_or(value))?;
        if !text.encoding().is_ascii_compatible() {
            raise!(vm, COMPATIBILITY_ERROR, "incompatible character encoding: {}", text.encoding().name());
        }
        if text.bytes(vm).contains(&0) {
            raise!(vm, ARGUMENT_ERROR, "path name contains null byte");
        }
        Ok(Self(text))
    }
}

/// An argument that names a file, and the encoding that it was given in. It has no zero byte.
pub(crate) struct FilePath(pub PathBuf, Encoding);

impl FromValue for FilePath {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        let PathText(text) = vm.convert(value)?;
        Ok(Self(path_of(text.bytes(vm)).into(), text.encoding()))
    }
}

impl IntoValue for FilePath {
    fn into_value(self, vm: &Vm) -> Value {
        *Str::encoded(vm, self.bytes(), self.1)
    }
}

impl AsRef<Path> for FilePath {
    fn as_ref(&self) -> &Path {
        &self.0
    }
}

fn path_of(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

impl FilePath {
    /// A path that the system gave.
    fn found(path: impl Into<PathBuf>) -> Self {
        Self(path.into(), Encoding::Utf8)
    }

    fn bytes(&self) -> &[u8] {
        self.0.as_os_str().as_bytes()
    }

    pub fn to_c_string(&self) -> CString {
        CString::new(self.bytes()).unwrap_or_default()
    }

    /// What an `Errno` message adds. CRuby's names the C `function` that failed, and programs match on it.
    pub fn context(&self, function: &str) -> String {
        format!("@ {function} - {}", self.0.display())
    }
}

const CONSTANTS: &[(&str, i32)] = &[
    ("RDONLY", libc::O_RDONLY),
    ("WRONLY", libc::O_WRONLY),
    ("RDWR", libc::O_RDWR),
    ("APPEND", libc::O_APPEND),
    ("CREAT", libc::O_CREAT),
    ("EXCL", libc::O_EXCL),
    ("TRUNC", libc::O_TRUNC),
    ("NONBLOCK", libc::O_NONBLOCK),
    ("NOCTTY", libc::O_NOCTTY),
    ("NOFOLLOW", libc::O_NOFOLLOW),
    ("SYNC", libc::O_SYNC),
    ("DSYNC", libc::O_DSYNC),
    ("BINARY", 0),
    ("SHARE_DELETE", 0),
    ("LOCK_SH", libc::LOCK_SH),
    ("LOCK_EX", libc::LOCK_EX),
    ("LOCK_NB", libc::LOCK_NB),
    ("LOCK_UN", libc::LOCK_UN),
    ("FNM_NOESCAPE", pattern::NO_ESCAPE as i32),
    ("FNM_PATHNAME", pattern::PATH_NAME as i32),
    ("FNM_DOTMATCH", pattern::DOT_MATCH as i32),
    ("FNM_CASEFOLD", pattern::CASE_FOLD as i32),
    ("FNM_EXTGLOB", pattern::BRACES as i32),
    ("FNM_SYSCASE", 0),
    ("FNM_SHORTNAME", 0),
];

pub(crate) fn install(vm: &mut Vm) {
    let frozen = |text| crate::encoding::frozen_ascii(vm, text);
    let constants = vm.builtins_of(vm.define_module(vm.class(ClassId::FILE), "Constants"));
    CONSTANTS
        .iter()
        .fold(constants, |constants, &(name, value)| constants.constant(name, value))
        .constant("NULL", frozen("/dev/null"));
    vm.class(ClassId::IO).include(vm, constants.module);
    vm.builtins(ClassId::FILE)
        .constant("SEPARATOR", frozen("/"))
        .constant("Separator", frozen("/"))
        .constant("ALT_SEPARATOR", ())
        .constant("PATH_SEPARATOR", frozen(":"))
        .method("chmod", |vm: &mut Vm, io: Io, mode: Mode| {
            stream::with_file(vm, io, |file| file.set_permissions(mode.permissions())).map(|()| 0)
        })
        .method("chown", |vm: &mut Vm, io: Io, user: Owner, group: Owner| {
            stream::with_file(vm, io, |file| std::os::unix::fs::fchown(file, user.0, group.0)).map(|()| 0)
        })
        .method("truncate", |vm: &mut Vm, io: Io, length: i64| {
            stream::begin_writing(vm, io)?;
            stream::with_file(vm, io, |file| set_length(file, length))
        })
        .private("__try_lock", try_lock)
        .on_singleton()
        .method("delete unlink", |vm: &mut Vm, _: Value, paths: Rest| {
            for_each(vm, &paths, |path| fs::remove_file(path))
        })
        .method("chmod", |vm: &mut Vm, _: Value, mode: Mode, paths: Rest| {
            for_each(vm, &paths, |path| fs::set_permissions(path, mode.permissions()))
        })
        .method("chown", |vm: &mut Vm, _: Value, user: Owner, group: Owner, paths: Rest| {
            for_each(vm, &paths, |path| std::os::unix::fs::chown(path, user.0, group.0))
        })
        .method("lchown", |vm: &mut Vm, _: Value, user: Owner, group: Owner, paths: Rest| {
            for_each(vm, &paths, |path| std::os::unix::fs::lchown(path, user.0, group.0))
        })
        .method("utime", |vm: &mut Vm, _: Value, accessed: Value, modified: Value, paths: Rest| {
            set_times(vm, [accessed, modified], &paths, 0)
        })
        .method("lutime", |vm: &mut Vm, _: Value, accessed: Value, modified: Value, paths: Rest| {
            set_times(vm, [accessed, modified], &paths, libc::AT_SYMLINK_NOFOLLOW)
        })
        .method("rename", |vm: &mut Vm, _: Value, old: FilePath, new: FilePath| {
            between(vm, fs::rename, "rename", old, new)
        })
        .method("link", |vm: &mut Vm, _: Value, old: FilePath, new: FilePath| {
            between(vm, fs::hard_link, "link", old, new)
        })
        .method("symlink", |vm: &mut Vm, _: Value, old: FilePath, new: FilePath| {
            between(vm, std::os::unix::fs::symlink, "symlink", old, new)
        })
        .method("readlink", |vm: &mut Vm, _: Value, path: FilePath| {
            fs::read_link(&path).map(FilePath::found).or_errno(vm, || path.context("rb_readlink"))
        })
        .method("truncate", |vm: &mut Vm, _: Value, path: FilePath, length: i64| {
            let file = fs::File::options().write(true).open(&path);
            file.and_then(|file| set_length(&file, length))
                .or_errno(vm, || path.context("rb_file_s_truncate"))
        })
        .method("mkfifo", |vm: &mut Vm, _: Value, path: FilePath, mode: Option<Mode>| {
            // SAFETY: the name ends in a zero byte.
            let made = unsafe {
                libc::mkfifo(path.to_c_string().as_ptr(), mode.map_or(0o666, |mode| mode.0 as libc::mode_t))
            };
            checked(made).or_errno(vm, || path.context("rb_file_s_mkfifo"))
        })
        .method("umask", creation_mask)
        .method(
            "fnmatch fnmatch?",
            |vm: &mut Vm, _: Value, pattern: Str, path: FilePath, flags: Option<i64>| {
                pattern::matches(pattern.bytes(vm), path.bytes(), flags.unwrap_or(0))
            },
        );
    names::install(vm);
    status::install(vm);
    directory::install(vm);
}

/// Permission bits.
#[derive(Clone, Copy)]
struct Mode(u32);

impl FromValue for Mode {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        let mode: i64 = vm.convert(value)?;
        let Ok(mode) = i32::try_from(mode) else {
            raise!(vm, RANGE_ERROR, "integer {mode} too big to convert to 'unsigned int'")
        };
        Ok(Self(mode as u32))
    }
}

impl Mode {
    fn permissions(self) -> fs::Permissions {
        fs::Permissions::from_mode(self.0)
    }
}

/// A user's or a group's number, absent for nil and -1.
struct Owner(Option<u32>);

impl FromValue for Owner {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        let number = value.non_nil().map(|number| vm.convert::<i64>(number)).transpose()?;
        Ok(Self(number.and_then(|number| number.try_into().ok())))
    }
}

fn set_length(file: &fs::File, length: i64) -> std::io::Result<i32> {
    let length = length.try_into().map_err(|_| std::io::Error::from_raw_os_error(libc::EINVAL))?;
    file.set_len(length).map(|()| 0)
}

fn for_each(
    vm: &mut Vm,
    paths: &[Value],
    action: impl Fn(&FilePath) -> std::io::Result<()>,
) -> Result<usize> {
    for &path in paths {
        let path: FilePath = vm.convert(path)?;
        action(&path).or_errno(vm, || path.context("apply2files"))?;
    }
    Ok(paths.len())
}

fn between(
    vm: &mut Vm,
    action: fn(PathBuf, PathBuf) -> std::io::Result<()>,
    name: &str,
    old: FilePath,
    new: FilePath,
) -> Result<i32> {
    let context = format!("@ rb_file_s_{name} - ({}, {})", old.0.display(), new.0.display());
    action(old.0, new.0).or_errno(vm, || context).map(|()| 0)
}

fn set_times(vm: &mut Vm, times: [Value; 2], paths: &[Value], flags: i32) -> Result<usize> {
    let mut converted = [libc::timespec { tv_sec: 0, tv_nsec: libc::UTIME_NOW }; 2];
    for (slot, time) in converted.iter_mut().zip(times).filter(|(_, time)| !time.is_nil()) {
        let time = vm.call(*vm.class(ClassId::TIME), symbol!("at"), &[time])?;
        slot.tv_sec = vm.call(time, symbol!("to_i"), &[]).and_then(|seconds| vm.convert(seconds))?;
        slot.tv_nsec = vm.call(time, symbol!("nsec"), &[]).and_then(|nanoseconds| vm.convert(nanoseconds))?;
    }
    for_each(vm, paths, |path| {
        // SAFETY: the name ends in a zero byte, and there are two times.
        checked(unsafe {
            libc::utimensat(libc::AT_FDCWD, path.to_c_string().as_ptr(), converted.as_ptr(), flags)
        })
        .map(drop)
    })
}

fn creation_mask(_: &mut Vm, _: Value, OrNil(mask): OrNil<Mode>) -> libc::mode_t {
    // SAFETY: `umask` touches no memory.
    let set = |mask| unsafe { libc::umask(mask) };
    let previous = set(0o077);
    set(mask.map_or(previous, |mask| mask.0 as libc::mode_t));
    previous
}

/// Whether the lock was free.
fn try_lock(vm: &mut Vm, io: Io, operation: i64) -> Result<bool> {
    let descriptor = stream::descriptor(vm, io)?;
    stream::with_file(vm, io, |_| {
        // SAFETY: `flock` touches no memory.
        match checked(unsafe { libc::flock(descriptor, operation as i32 | libc::LOCK_NB) }) {
            Err(cause) if cause.kind() == std::io::ErrorKind::WouldBlock => Ok(false),
            outcome => outcome.map(|_| true),
        }
    })
}
