//! Opening, positioning, duplicating, polling and closing streams.

use std::fs::File;
use std::io::{IsTerminal, Seek, SeekFrom, Write};
use std::os::fd::{AsRawFd, IntoRawFd};
use std::os::unix::fs::FileExt;

use superrb_runtime::{Array, ClassId, Encoding, FromValue, OrNil, Result, Str, Value, Vm, raise, symbol};

use super::reading::{Source, byte_count, destination, drain_into};
use super::stream::{self, Io, Stream, descriptor, with_file};
use super::{OrErrno, checked, errno};
use crate::file::FilePath;
use crate::thread::{Interval, scheduler};

/// The most that one unbuffered read asks for.
const LARGEST_READ: usize = 16 << 20;

/// A stream that is open.
#[derive(Clone, Copy)]
struct Open(Io);

impl FromValue for Open {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        let io = vm.convert(value)?;
        descriptor(vm, io).map(|_| Self(io))
    }
}

impl Open {
    fn writer(self, vm: &mut Vm) -> &mut Stream {
        self.0.get(vm).writer.unwrap_or(self.0).get_mut(vm)
    }
}

pub(super) fn install(vm: &Vm) {
    vm.builtins(ClassId::IO)
        .method("fileno to_i", |vm: &mut Vm, io: Io| descriptor(vm, io))
        .method("path to_path", |vm: &mut Vm, io: Io| io.get(vm).path.cast::<Str>().map(|path| path.copy(vm)))
        .method("tty? isatty", |vm: &mut Vm, io: Io| stream::open_file(vm, io).map(File::is_terminal))
        .method("sync", |vm: &mut Vm, io: Open| io.writer(vm).sync)
        .method("sync=", set_sync)
        .method("autoclose?", |vm: &mut Vm, Open(io): Open| io.get(vm).autoclose)
        .method("autoclose=", |vm: &mut Vm, Open(io): Open, on: bool| io.get_mut(vm).autoclose = on)
        .method("lineno", |vm: &mut Vm, io: Io| io.begin_reading(vm).map(|()| io.get(vm).line_number))
        .method("lineno=", set_line_number)
        .method("flush", |vm: &mut Vm, Open(io): Open| {
            synchronize(vm, io.get(vm).writer.unwrap_or(io)).map(|()| io)
        })
        .method("fsync", |vm: &mut Vm, io: Io| with_file(vm, io, File::sync_all).map(|()| 0))
        .method("fdatasync", |vm: &mut Vm, io: Io| with_file(vm, io, File::sync_data).map(|()| 0))
        .method("pos tell", position)
        .method("seek", |vm: &mut Vm, io: Io, offset: i64, whence: Option<Value>| {
            seek(vm, io, offset, whence).map(|_| 0)
        })
        .method("sysseek", seek)
        .method("pread", read_at)
        .method("pwrite", write_at)
        .method("readpartial", read_partial)
        .method("fcntl", control)
        .private("__attach", attach)
        .private("__open?", |vm: &mut Vm, io: Io| io.get(vm).file.is_some())
        .private("__readable?", |vm: &mut Vm, io: Io| io.get(vm).readable)
        .private("__writable?", |vm: &mut Vm, io: Io| io.get(vm).writable)
        .private("__check_writable", stream::begin_writing)
        .private("__writer", |vm: &mut Vm, io: Io| io.get(vm).writer)
        .private("__write_to", |vm: &mut Vm, io: Io, writer: Value| io.get_mut(vm).writer = writer.cast())
        .private("__time_limit", |vm: &mut Vm, io: Io, OrNil(time): OrNil<Interval>| {
            io.get_mut(vm).timeout = time.map(|time| time.0)
        })
        .private("__read_as", read_as)
        .private("__convert_newlines", |vm: &mut Vm, io: Io, on: bool| io.get_mut(vm).converts_newlines = on)
        .private("__push_back", |vm: &mut Vm, io: Io, text: Str| {
            let bytes = text.bytes(vm).to_vec();
            io.get_mut(vm).push_back(&bytes)
        })
        .private("__write_some", write_some)
        .private("__duplicate", duplicate)
        .private("__redirect", redirect)
        .private("__close", close)
        .on_singleton()
        .private("__open", open)
        .private("__flags", |vm: &mut Vm, _: Value, descriptor: i64| {
            fcntl(descriptor as i32, libc::F_GETFL, 0).or_errno(vm, String::new)
        })
        .private("__pipe", |vm: &mut Vm, _: Value| -> Result<Array> {
            let (reader, writer) = std::io::pipe().or_errno(vm, String::new)?;
            Ok(Array::collect(vm, [reader.into_raw_fd(), writer.into_raw_fd()]))
        })
        .private("__poll", poll);
}

fn fcntl(descriptor: i32, command: i32, argument: i32) -> std::io::Result<i32> {
    // SAFETY: callers pass only commands that take an integer.
    checked(unsafe { libc::fcntl(descriptor, command, argument) })
}

fn control(vm: &mut Vm, io: Io, command: i64, OrNil(argument): OrNil<i64>) -> Result<i32> {
    let (descriptor, command) = (descriptor(vm, io)?, command as i32);
    if ![libc::F_DUPFD, libc::F_GETFD, libc::F_SETFD, libc::F_GETFL, libc::F_SETFL].contains(&command) {
        raise!(vm, NOT_IMPLEMENTED_ERROR, "fcntl command {command} is not supported");
    }
    fcntl(descriptor, command, argument.unwrap_or(0) as i32).or_errno(vm, String::new)
}

fn open(vm: &mut Vm, _: Value, path: FilePath, flags: i64, permissions: i64) -> Result<i32> {
    let (name, mut collected) = (path.to_c_string(), false);
    loop {
        // SAFETY: the name ends in a zero byte.
        match checked(unsafe {
            libc::open(name.as_ptr(), flags as i32 | libc::O_CLOEXEC, permissions as libc::c_uint)
        }) {
            Err(cause) if cause.raw_os_error() == Some(libc::EINTR) => vm.poll()?,
            Err(cause) if cause.raw_os_error() == Some(libc::EMFILE) && !collected => {
                stream::flush_all(vm)?;
                vm.collect_garbage();
                collected = true;
            }
            outcome => return outcome.or_errno(vm, || path.context("rb_sysopen")),
        }
    }
}

fn attach(vm: &mut Vm, io: Io, descriptor: i64, access: i64, path: Value) -> Result<()> {
    let descriptor = i32::try_from(descriptor).unwrap_or(-1);
    fcntl(descriptor, libc::F_GETFD, 0).or_errno(vm, String::new)?;
    let stream = io.get_mut(vm);
    stream.attach(descriptor, access as i32, path);
    stream.sync = descriptor == libc::STDERR_FILENO;
    stream.is_terminal = stream.writable && stream.file.as_ref().is_some_and(File::is_terminal);
    Ok(())
}

fn read_as(vm: &mut Vm, io: Io, encoding: Value, decodes: bool, encodes: bool) -> Result<()> {
    let encoding = Some(crate::encoding::to_encoding(vm, encoding)?);
    let stream = io.get_mut(vm);
    (stream.encoding, stream.decodes, stream.encodes) = (encoding, decodes, encodes);
    Ok(())
}

fn set_sync(vm: &mut Vm, io: Open, on: bool) -> Result<bool> {
    io.writer(vm).sync = on;
    stream::flush(vm, io.0).map(|()| on)
}

fn set_line_number(vm: &mut Vm, io: Io, number: i64) -> Result<i64> {
    io.begin_reading(vm)?;
    if i32::try_from(number).is_err() {
        raise!(vm, RANGE_ERROR, "integer {number} too big to convert to 'int'");
    }
    io.get_mut(vm).line_number = number;
    Ok(number)
}

/// Brings the descriptor to where the program takes the stream to be.
fn synchronize(vm: &mut Vm, io: Io) -> Result<()> {
    io.get_mut(vm).give_back_input();
    stream::flush(vm, io)
}

fn position(vm: &mut Vm, io: Io) -> Result<i64> {
    let position = with_file(vm, io, |mut file| file.stream_position())?;
    Ok(position as i64 - io.buffered(vm).len() as i64)
}

fn seek(vm: &mut Vm, io: Io, offset: i64, whence: Option<Value>) -> Result<u64> {
    let whence = match whence.and_then(Value::as_symbol).map(|name| name.bytes()) {
        Some(b"SET") => libc::SEEK_SET,
        Some(b"CUR") => libc::SEEK_CUR,
        Some(b"END") => libc::SEEK_END,
        _ => whence.map_or(Ok(0), |whence| vm.convert::<i64>(whence))? as i32,
    };
    let target = match whence {
        libc::SEEK_SET => SeekFrom::Start(offset as u64),
        libc::SEEK_CUR => SeekFrom::Current(offset.saturating_sub(io.buffered(vm).len() as i64)),
        libc::SEEK_END => SeekFrom::End(offset),
        _ => return Err(errno(vm, libc::EINVAL, "")),
    };
    let position = with_file(vm, io, |mut file| file.seek(target))?;
    io.get_mut(vm).discard_input();
    Ok(position)
}

fn read_partial(vm: &mut Vm, io: Io, length: i64, OrNil(buffer): OrNil<Str>) -> Result<Str> {
    let length = byte_count(vm, length)?;
    io.begin_reading(vm)?;
    let target = destination(vm, buffer)?;
    if length > 0 && io.buffered(vm).is_empty() && !stream::read_ahead(vm, io, length.min(LARGEST_READ))? {
        raise!(vm, EOF_ERROR, "end of file reached");
    }
    drain_into(vm, io, target, length).map(|()| target)
}

fn read_at(vm: &mut Vm, io: Io, length: i64, offset: i64, OrNil(buffer): OrNil<Str>) -> Result<Str> {
    let Ok(length) = usize::try_from(length) else {
        raise!(vm, ARGUMENT_ERROR, "negative string size (or size too big)")
    };
    if length == 0 {
        return Ok(buffer.unwrap_or_else(|| Str::with_capacity(vm, 0, Encoding::Binary)));
    }
    io.begin_reading(vm)?;
    let size = with_file(vm, io, File::metadata)?.len() as usize;
    let mut bytes = vec![0; length.min(size.max(LARGEST_READ))];
    let count = with_file(vm, io, |file| file.read_at(&mut bytes, offset as u64))?;
    if count == 0 {
        raise!(vm, EOF_ERROR, "end of file reached");
    }
    let target = destination(vm, buffer)?;
    target.push_bytes(vm, &bytes[..count]);
    Ok(target)
}

fn write_at(vm: &mut Vm, io: Io, value: Value, offset: i64) -> Result<usize> {
    let text = vm.to_s(value)?;
    let (io, bytes) = (stream::begin_writing(vm, io)?, text.bytes(vm).to_vec());
    with_file(vm, io, |file| file.write_at(&bytes, offset as u64))
}

/// Writes what the descriptor takes without blocking, or gives nil if that is nothing.
fn write_some(vm: &mut Vm, io: Io, text: Str) -> Result<Option<usize>> {
    let (io, bytes) = (stream::begin_writing(vm, io)?, text.bytes(vm).to_vec());
    with_file(vm, io, |mut file| {
        fcntl(
            file.as_raw_fd(),
            libc::F_SETFL,
            fcntl(file.as_raw_fd(), libc::F_GETFL, 0)? | libc::O_NONBLOCK,
        )?;
        match file.write(&bytes) {
            Err(cause) if cause.kind() == std::io::ErrorKind::WouldBlock => Ok(None),
            outcome => outcome.map(Some),
        }
    })
}

fn copy_settings(vm: &mut Vm, io: Io, other: Io) {
    let &Stream { readable, writable, sync, is_terminal, path, line_number, encoding, .. } = other.get(vm);
    let stream = io.get_mut(vm);
    (stream.readable, stream.writable, stream.sync, stream.is_terminal) =
        (readable, writable, sync, is_terminal);
    (stream.path, stream.line_number, stream.encoding) = (path, line_number, encoding);
}

fn duplicate(vm: &mut Vm, io: Io, Open(other): Open) -> Result<()> {
    synchronize(vm, other)?;
    let descriptor = with_file(vm, other, File::try_clone)?.into_raw_fd();
    io.get_mut(vm).attach(descriptor, 0, Value::NIL);
    copy_settings(vm, io, other);
    Ok(())
}

/// Makes the descriptor of `io` refer to what that of `other` does.
fn redirect(vm: &mut Vm, Open(io): Open, Open(other): Open) -> Result<()> {
    synchronize(vm, io)?;
    synchronize(vm, other)?;
    let (source, target) = (descriptor(vm, other)?, descriptor(vm, io)?);
    // SAFETY: both descriptors are open, and the target stays so.
    checked(unsafe { libc::dup2(source, target) }).or_errno(vm, String::new)?;
    if target > libc::STDERR_FILENO {
        fcntl(target, libc::F_SETFD, libc::FD_CLOEXEC).or_errno(vm, String::new)?;
    }
    copy_settings(vm, io, other);
    let stream = io.get_mut(vm);
    stream.discard_input();
    stream.sync |= target == libc::STDERR_FILENO;
    Ok(())
}

fn close(vm: &mut Vm, io: Io) -> Result<()> {
    let flushed = stream::flush(vm, io);
    let closed = io.get_mut(vm).close();
    if scheduler::has_other_threads(vm) {
        // A thread that waits on the descriptor must see it closed before its number is used again.
        scheduler::pass(vm)?;
    }
    flushed.and(closed.or_errno(vm, String::new))
}

/// For each stream, which of its `events` it has within the `timeout`.
fn poll(
    vm: &mut Vm,
    _: Value,
    streams: Array,
    events: Array,
    OrNil(timeout): OrNil<Interval>,
) -> Result<Array> {
    let (mut descriptors, mut ready) = (Vec::new(), Vec::new());
    for (stream, events) in streams.iter().zip(events.iter()) {
        let (io, events): (Io, i16) =
            (vm.coerce(stream, "IO", symbol!("to_io"))?, vm.convert::<i64>(events)? as i16);
        let io = io.get(vm).writer.filter(|_| events == libc::POLLOUT).unwrap_or(io);
        descriptors.push(libc::pollfd { fd: descriptor(vm, io)?, events, revents: 0 });
        ready.push(if io.buffered(vm).is_empty() { 0 } else { events & libc::POLLIN });
    }
    let timeout = if ready.iter().any(|&events| events != 0) {
        Some(Default::default())
    } else {
        timeout.map(|time| time.0)
    };
    scheduler::wait_for_any(vm, &mut descriptors, timeout)?;
    Ok(Array::collect(
        vm,
        descriptors.iter().zip(ready).map(|(polled, ready)| {
            let ended = if polled.revents & !polled.events == 0 { 0 } else { libc::POLLIN | libc::POLLOUT };
            i32::from((ready | polled.revents | ended) & polled.events)
        }),
    ))
}
