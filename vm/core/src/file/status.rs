//! `File::Stat`, and the questions about a file that it, `File` and `FileTest` all answer.

use std::fs::{self, Metadata};
use std::os::unix::fs::{FileTypeExt, MetadataExt};

use superrb_runtime::{
    ClassId, FromValue, Module, Native, NativeData, Result, Tracer, Value, Vm, error, symbol,
};

use super::FilePath;
use crate::io::OrErrno;
use crate::io::stream::{self, Io};

struct Status(Option<Metadata>);

impl NativeData for Status {
    fn type_name() -> &'static str {
        "File::Stat"
    }

    fn trace(&self, _: &mut Tracer) {}
}

/// A `File::Stat`'s contents.
struct Known(Metadata);

impl FromValue for Known {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        let status: Native<Status> = vm.convert(value)?;
        status.get(vm).0.clone().map(Self).ok_or_else(|| error!(vm, TYPE_ERROR, "uninitialized File::Stat"))
    }
}

/// The status of a path or a stream, if the file exists.
struct Subject(Option<Metadata>);

impl FromValue for Subject {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        let io = if value.is::<superrb_runtime::Str>() {
            None
        } else {
            vm.try_coerce::<Io>(value, "IO", symbol!("to_io"))?
        };
        Ok(Self(match io {
            Some(io) => Some(stream::with_file(vm, io, fs::File::metadata)?),
            None => fs::metadata(vm.convert::<FilePath>(value)?).ok(),
        }))
    }
}

/// Whose permissions count.
#[derive(Clone, Copy)]
enum Identity {
    Real,
    Effective,
}

impl Identity {
    fn user_and_group(self) -> (u32, u32) {
        // SAFETY: these calls take nothing and cannot fail.
        unsafe {
            if matches!(self, Self::Real) {
                (libc::getuid(), libc::getgid())
            } else {
                (libc::geteuid(), libc::getegid())
            }
        }
    }

    fn is_in_group(self, group: u32) -> bool {
        let mut groups = [0; 256];
        // SAFETY: the count is the array's length.
        let count = unsafe { libc::getgroups(groups.len() as i32, groups.as_mut_ptr()) };
        group == self.user_and_group().1 || groups[..count.max(0) as usize].contains(&group)
    }

    /// Whether the mode bits grant `access`, which is one of `R_OK`, `W_OK` and `X_OK`.
    fn is_granted(self, status: &Metadata, access: i32) -> bool {
        let shift = match self.user_and_group().0 {
            0 => return access != libc::X_OK || status.mode() & 0o111 != 0,
            user if user == status.uid() => 6,
            _ if self.is_in_group(status.gid()) => 3,
            _ => 0,
        };
        status.mode() >> shift & access as u32 != 0
    }

    fn may_access(self, path: &FilePath, access: i32) -> bool {
        let flags = if matches!(self, Self::Real) { 0 } else { libc::AT_EACCESS };
        // SAFETY: the name ends in a zero byte.
        unsafe { libc::faccessat(libc::AT_FDCWD, path.to_c_string().as_ptr(), access, flags) == 0 }
    }
}

fn stat_class(vm: &Vm) -> Module {
    vm.define_class(vm.class(ClassId::FILE), "Stat", vm.class(ClassId::OBJECT))
}

fn wrap(vm: &Vm, metadata: Metadata) -> Native<Status> {
    Native::new(vm, stat_class(vm), Status(Some(metadata)))
}

fn status_of(vm: &mut Vm, path: &FilePath) -> Result<Metadata> {
    fs::metadata(path).or_errno(vm, || path.context("rb_file_s_stat"))
}

pub(super) fn install(vm: &Vm) {
    let stat = vm.builtins_of(stat_class(vm));
    let file = vm.builtins(ClassId::FILE).on_singleton();
    let test = vm.builtins_of(vm.define_module(vm.class(ClassId::OBJECT), "FileTest"));
    macro_rules! of_path {
        ($names:expr, $function:expr) => {
            let function = $function;
            file.method($names, function);
            test.function($names, function);
        };
    }
    macro_rules! questions {
        (|$status:ident| $($names:literal => $answer:expr,)*) => {$(
            stat.method($names, |_: &mut Vm, Known($status): Known| $answer);
            of_path!($names, |_: &mut Vm, _: Value, Subject(subject): Subject| subject.map_or_else(Default::default, |$status| $answer));
        )*};
    }
    macro_rules! permissions {
        ($($name:literal => $identity:ident $access:ident,)*) => {$(
            stat.method($name, |_: &mut Vm, Known(status): Known| Identity::$identity.is_granted(&status, libc::$access));
            of_path!($name, |_: &mut Vm, _: Value, path: FilePath| Identity::$identity.may_access(&path, libc::$access));
        )*};
    }
    macro_rules! fields {
        ($($field:ident)*) => { stat$(.method(stringify!($field), |_: &mut Vm, Known(status): Known| status.$field()))* };
    }
    questions! { |status|
        "file?" => status.is_file(),
        "directory?" => status.is_dir(),
        "pipe?" => status.file_type().is_fifo(),
        "socket?" => status.file_type().is_socket(),
        "blockdev?" => status.file_type().is_block_device(),
        "chardev?" => status.file_type().is_char_device(),
        "zero? empty?" => status.len() == 0,
        "size?" => Some(status.len()).filter(|&size| size > 0),
        "setuid?" => status.mode() & 0o4000 != 0,
        "setgid?" => status.mode() & 0o2000 != 0,
        "sticky?" => status.mode() & 0o1000 != 0,
        "owned?" => status.uid() == Identity::Effective.user_and_group().0,
        "grpowned?" => Identity::Effective.is_in_group(status.gid()),
        "world_readable?" => Some(status.mode() & 0o777).filter(|mode| mode & 0o4 != 0),
        "world_writable?" => Some(status.mode() & 0o777).filter(|mode| mode & 0o2 != 0),
    }
    permissions! {
        "readable?" => Effective R_OK,
        "writable?" => Effective W_OK,
        "executable?" => Effective X_OK,
        "readable_real?" => Real R_OK,
        "writable_real?" => Real W_OK,
        "executable_real?" => Real X_OK,
    }
    of_path!("exist?", |_: &mut Vm, _: Value, subject: Subject| subject.0.is_some());
    of_path!("symlink?", |_: &mut Vm, _: Value, path: FilePath| path.0.is_symlink());
    of_path!("identical?", |_: &mut Vm, _: Value, one: Subject, other: Subject| {
        one.0.zip(other.0).is_some_and(|(one, other)| (one.dev(), one.ino()) == (other.dev(), other.ino()))
    });
    of_path!("size", |vm: &mut Vm, _: Value, subject: Value| match vm.convert(subject)? {
        Subject(Some(status)) => Ok(status.len()),
        Subject(None) => vm.convert(subject).and_then(|path| status_of(vm, &path)).map(|status| status.len()),
    });
    fields!(dev ino mode nlink uid gid rdev size blksize blocks)
        .allocator(|vm, class| *Native::new(vm, class, Status(None)))
        .include(ClassId::COMPARABLE)
        .private("initialize", |vm: &mut Vm, this: Native<Status>, path: FilePath| {
            status_of(vm, &path).map(|status| this.get_mut(vm).0 = Some(status))
        })
        .private("initialize_copy", |vm: &mut Vm, this: Native<Status>, Known(status): Known| {
            this.get_mut(vm).0 = Some(status)
        })
        .method("symlink?", |_: &mut Vm, Known(status): Known| status.is_symlink())
        .method("dev_major", |_: &mut Vm, Known(status): Known| libc::major(status.dev() as libc::dev_t))
        .method("dev_minor", |_: &mut Vm, Known(status): Known| libc::minor(status.dev() as libc::dev_t))
        .method("rdev_major", |_: &mut Vm, Known(status): Known| libc::major(status.rdev() as libc::dev_t))
        .method("rdev_minor", |_: &mut Vm, Known(status): Known| libc::minor(status.rdev() as libc::dev_t))
        .method("atime", |vm: &mut Vm, Known(status): Known| {
            crate::time::local_time(vm, status.atime(), status.atime_nsec())
        })
        .method("mtime", |vm: &mut Vm, Known(status): Known| {
            crate::time::local_time(vm, status.mtime(), status.mtime_nsec())
        })
        .method("ctime", |vm: &mut Vm, Known(status): Known| {
            crate::time::local_time(vm, status.ctime(), status.ctime_nsec())
        })
        .method("birthtime", |vm: &mut Vm, Known(status): Known| -> Result {
            let age =
                status.created().ok().and_then(|created| created.duration_since(std::time::UNIX_EPOCH).ok());
            let age = age.ok_or_else(|| {
                error!(vm, NOT_IMPLEMENTED_ERROR, "birthtime() is unimplemented on this filesystem")
            })?;
            Ok(crate::time::local_time(vm, age.as_secs() as i64, age.subsec_nanos().into()))
        });
    file.method("stat", |vm: &mut Vm, _: Value, path: FilePath| {
        status_of(vm, &path).map(|status| wrap(vm, status))
    });
    file.method("lstat", |vm: &mut Vm, _: Value, path: FilePath| {
        fs::symlink_metadata(&path)
            .map(|status| wrap(vm, status))
            .or_errno(vm, || path.context("rb_file_s_lstat"))
    });
    vm.builtins(ClassId::IO).method("stat", |vm: &mut Vm, io: Io| {
        stream::with_file(vm, io, fs::File::metadata).map(|status| wrap(vm, status))
    });
}
