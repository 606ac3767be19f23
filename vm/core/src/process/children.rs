//! Starting child processes, and waiting for them.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use superrb_runtime::{Array, Builtins, FromValue, Hash, Result, Value, Vm, symbol};

use crate::file::FilePath;
use crate::io::{OrErrno, checked, flush_all};
use crate::thread::scheduler;

/// How often a thread looks for its child's end, while other threads run.
const WAIT_INTERVAL: Duration = Duration::from_millis(2);
/// Descriptors are moved to here and above first, so that one redirection does not spoil another.
const SPARE_DESCRIPTORS: i32 = 200;

pub(super) fn install(process: Builtins) {
    process
        .on_singleton()
        .private("__start", |vm: &mut Vm, _: Value, Plan(mut command): Plan| {
            command
                .spawn()
                .map(|child| child.id())
                .or_errno(vm, || command.get_program().display().to_string())
        })
        .private("__become", |vm: &mut Vm, _: Value, Plan(mut command): Plan| {
            Err::<(), _>(command.exec()).or_errno(vm, || command.get_program().display().to_string())
        })
        .private("__wait", wait)
        .method("_fork", fork);
}

/// A command, from the hash that `Process.__plan` makes. Making one writes all buffered output.
struct Plan(Command);

fn word(vm: &mut Vm, value: Value) -> Result<OsString> {
    vm.convert::<FilePath>(value).map(|word| word.0.into_os_string())
}

impl FromValue for Plan {
    fn from_value(vm: &mut Vm, plan: Value) -> Result<Self> {
        let plan = superrb_runtime::Keywords(Some(vm.convert(plan)?));
        let [program, words, environment, isolated, directory, group, mask, redirections] = plan
            .only(
                vm,
                [
                    "program",
                    "words",
                    "environment",
                    "unsetenv_others",
                    "chdir",
                    "pgroup",
                    "umask",
                    "redirections",
                ],
            )?
            .map(Option::unwrap_or_default);
        let mut command = Command::new(word(vm, program)?);
        for (index, argument) in vm.convert::<Array>(words)?.iter().enumerate() {
            let argument = word(vm, argument)?;
            if index == 0 {
                command.arg0(argument)
            } else {
                command.arg(argument)
            };
        }
        if isolated.truthy() {
            command.env_clear();
        }
        for (name, value) in vm.convert::<Hash>(environment)?.iter() {
            let name = word(vm, name)?;
            if value.is_nil() {
                command.env_remove(name)
            } else {
                command.env(name, word(vm, value)?)
            };
        }
        if directory.truthy() {
            command.current_dir(word(vm, directory)?);
        }
        if group.truthy() {
            command.process_group(if group == Value::TRUE { 0 } else { vm.convert::<i64>(group)? as i32 });
        }
        let mask = mask.non_nil().map(|mask| vm.convert::<i64>(mask)).transpose()?;
        let mut moves = Vec::new();
        for (target, source) in vm.convert::<Hash>(redirections)?.iter() {
            let source = if source == symbol!("close").into() {
                None
            } else {
                Some(vm.convert::<i64>(source)? as i32)
            };
            moves.push((vm.convert::<i64>(target)? as i32, source));
        }
        if mask.is_some() || !moves.is_empty() {
            // SAFETY: the closure makes only calls that are safe between `fork` and `exec`.
            unsafe { command.pre_exec(move || prepare_child(mask, &mut moves)) };
        }
        flush_all(vm)?;
        Ok(Self(command))
    }
}

/// Points each descriptor of `moves` at its source, or closes it.
fn prepare_child(mask: Option<i64>, moves: &mut [(i32, Option<i32>)]) -> std::io::Result<()> {
    // SAFETY: these calls touch no memory, and the process is about to be replaced.
    unsafe {
        if let Some(mask) = mask {
            libc::umask(mask as libc::mode_t);
        }
        for source in moves.iter_mut().filter_map(|(_, source)| source.as_mut()) {
            *source = checked(libc::fcntl(*source, libc::F_DUPFD_CLOEXEC, SPARE_DESCRIPTORS))?;
        }
        for &mut (target, source) in moves {
            match source {
                Some(source) => checked(libc::dup2(source, target))?,
                None => libc::close(target),
            };
        }
    }
    Ok(())
}

fn fork(vm: &mut Vm, _: Value) -> Result<i32> {
    flush_all(vm)?;
    // SAFETY: the process has one thread, so the child holds no lock that it cannot release.
    let child = checked(unsafe { libc::fork() }).or_errno(vm, || "fork(2)".into())?;
    if child == 0 {
        scheduler::abandon_other_threads(vm);
    }
    Ok(child)
}

/// The child that changed and its status, or nil if `flags` say not to wait for one.
fn wait(vm: &mut Vm, _: Value, child: i64, flags: i64) -> Result<Option<Array>> {
    loop {
        let (mut status, flags) = (0, flags as i32);
        let polling = if scheduler::has_other_threads(vm) { libc::WNOHANG } else { 0 };
        // SAFETY: `status` has room for the result.
        match checked(unsafe { libc::waitpid(child as i32, &raw mut status, flags | polling) }) {
            Ok(0) if flags & libc::WNOHANG != 0 => return Ok(None),
            Ok(0) => drop(scheduler::sleep(vm, Some(WAIT_INTERVAL))?),
            Err(cause) if cause.kind() == std::io::ErrorKind::Interrupted => vm.poll()?,
            outcome => {
                return outcome
                    .or_errno(vm, String::new)
                    .map(|child| Some(Array::collect(vm, [child, status])));
            }
        }
    }
}
