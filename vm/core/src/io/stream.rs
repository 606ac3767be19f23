//! A descriptor with its two buffers. Every read and write that may block lets other threads run.

use std::fs::File;
use std::io::{ErrorKind, Read, Seek, Write};
use std::os::fd::{AsRawFd, FromRawFd, IntoRawFd, RawFd};
use std::time::Duration;

use superrb_runtime::{
    Encoding, Error, Native, NativeData, Result, Str, Tracer, Value, Vm, error, raise, symbol,
};

use super::reading::Source;
use crate::exception::errno::os_error;
use crate::thread::scheduler;

pub(crate) type Io = Native<Stream>;

/// Output is written once this much has gathered.
const OUTPUT_CAPACITY: usize = 32 << 10;
/// The first read asks for the least; each that is filled doubles the next.
const READ_SIZES: std::ops::RangeInclusive<usize> = 8 << 10..=128 << 10;

#[derive(Default)]
pub(crate) struct Stream {
    pub file: Option<File>,
    pub initialized: bool,
    pub readable: bool,
    pub writable: bool,
    pub sync: bool,
    pub is_terminal: bool,
    pub autoclose: bool,
    pub path: Value,
    pub line_number: i64,
    /// What text is read as, if not UTF-8.
    pub encoding: Option<Encoding>,
    /// Whether text that is read goes through `__decode`.
    pub decodes: bool,
    /// Whether text in another encoding is written through `__encode`.
    pub encodes: bool,
    /// Whether all text goes through `__decode` and `__encode`.
    pub converts_newlines: bool,
    pub timeout: Option<Duration>,
    /// Where writes go, for a child process that is both read and written.
    pub writer: Option<Io>,
    /// Bytes read ahead, from `consumed` on.
    input: Vec<u8>,
    consumed: usize,
    output: Vec<u8>,
    /// Whether [`Unflushed`] has it.
    listed: bool,
}

impl NativeData for Stream {
    fn type_name() -> &'static str {
        "IO"
    }

    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark(self.path);
        tracer.mark_all(self.writer);
        tracer.count_external(self.input.capacity() + self.output.capacity());
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        if !self.autoclose {
            let _ = self.file.take().map(File::into_raw_fd);
        }
    }
}

impl Stream {
    /// Takes over `descriptor`, which is open with the `access` of `open`'s flags.
    pub fn attach(&mut self, descriptor: RawFd, access: i32, path: Value) {
        // SAFETY: the descriptor is open. Ruby lets a program close one twice, so `close` never drops a `File`.
        let previous = self.file.replace(unsafe { File::from_raw_fd(descriptor) });
        let _ = previous.map(File::into_raw_fd);
        self.set_access(access);
        (self.initialized, self.autoclose, self.path) = (true, true, path);
    }

    pub fn set_access(&mut self, flags: i32) {
        self.readable = flags & libc::O_ACCMODE != libc::O_WRONLY;
        self.writable = flags & libc::O_ACCMODE != libc::O_RDONLY;
    }

    pub fn unread(&self) -> &[u8] {
        &self.input[self.consumed..]
    }

    pub fn has_unwritten(&self) -> bool {
        !self.output.is_empty()
    }

    pub fn push_back(&mut self, bytes: &[u8]) {
        let start = self.consumed.saturating_sub(bytes.len());
        self.input.splice(start..self.consumed, bytes.iter().copied());
        self.consumed = start;
    }

    pub fn discard_input(&mut self) {
        self.input.clear();
        self.consumed = 0;
    }

    /// Moves the descriptor back over what was read ahead, where it can seek.
    pub fn give_back_input(&mut self) {
        let ahead = self.unread().len() as i64;
        if ahead > 0 && self.file.as_mut().is_some_and(|file| file.seek_relative(-ahead).is_ok()) {
            self.discard_input();
        }
    }

    /// Closes the descriptor, and drops both buffers.
    pub fn close(&mut self) -> std::io::Result<()> {
        (self.input, self.consumed, self.output) = (Vec::new(), 0, Vec::new());
        match self.file.take().map(File::into_raw_fd) {
            Some(descriptor) if self.autoclose && descriptor > libc::STDERR_FILENO => {
                // SAFETY: the stream owned the descriptor, and has let go of it.
                super::checked(unsafe { libc::close(descriptor) }).map(drop)
            }
            _ => Ok(()),
        }
    }
}

/// The streams that may hold output. Being listed keeps one from being collected before it is written.
#[derive(Default)]
struct Unflushed(Vec<Io>);

impl NativeData for Unflushed {
    fn type_name() -> &'static str {
        "streams"
    }

    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark_all(self.0.iter().copied());
    }
}

/// Writes every stream's buffered output. It tries them all, and gives the first failure.
pub(crate) fn flush_all(vm: &mut Vm) -> Result<()> {
    let (unflushed, mut outcome) = (vm.state::<Unflushed>(), Ok(()));
    while let Some(io) = unflushed.get_mut(vm).0.pop() {
        io.get_mut(vm).listed = false;
        outcome = outcome.and(flush(vm, io));
    }
    outcome
}

pub(crate) fn open_file(vm: &Vm, io: Io) -> Result<&File> {
    let stream = io.get(vm);
    let state = if stream.initialized { "closed" } else { "uninitialized" };
    stream.file.as_ref().ok_or_else(|| error!(vm, IO_ERROR, "{state} stream"))
}

pub(crate) fn descriptor(vm: &Vm, io: Io) -> Result<RawFd> {
    open_file(vm, io).map(File::as_raw_fd)
}

/// The `Errno` exception for a call on `io`. A closed pipe on standard output ends the program quietly.
pub(crate) fn failure(vm: &mut Vm, io: Io, cause: &std::io::Error) -> Error {
    let path = io.get(vm).path.cast::<Str>().map(|path| path.lossy(vm).into_owned());
    let error = os_error(vm, cause, &path.unwrap_or_default());
    let is_standard = matches!(descriptor(vm, io), Ok(libc::STDOUT_FILENO | libc::STDERR_FILENO));
    if is_standard && cause.kind() == ErrorKind::BrokenPipe {
        error.with(vm, symbol!("__signo"), libc::SIGPIPE)
    } else {
        error
    }
}

/// Makes a system call on the open file, after writing what is buffered.
pub(crate) fn with_file<T>(vm: &mut Vm, io: Io, call: impl FnOnce(&File) -> std::io::Result<T>) -> Result<T> {
    flush(vm, io)?;
    call(open_file(vm, io)?).map_err(|cause| failure(vm, io, &cause))
}

/// Repeats `attempt` until the descriptor has the `events` that it needs. It is told whether it must not block.
fn when_ready(
    vm: &mut Vm,
    io: Io,
    events: i16,
    attempt: impl Fn(&mut Stream, bool) -> std::io::Result<usize>,
) -> Result<usize> {
    let timeout = io.get(vm).timeout;
    let mut must_wait = timeout.is_some() || scheduler::has_other_threads(vm);
    loop {
        let descriptor = descriptor(vm, io)?;
        if must_wait && !scheduler::wait_for(vm, descriptor, events, timeout)? {
            let class = vm.constant_at("IO::TimeoutError").and_then(|class| vm.convert(class))?;
            return Err(vm.error(class, "Blocking operation timed out!"));
        }
        if io.get(vm).file.is_none() {
            raise!(vm, IO_ERROR, "stream closed in another thread");
        }
        match attempt(io.get_mut(vm), must_wait) {
            Ok(count) => return Ok(count),
            Err(cause) if cause.kind() == ErrorKind::Interrupted => vm.poll()?,
            Err(cause) if cause.kind() == ErrorKind::WouldBlock => must_wait = true,
            Err(cause) => return Err(failure(vm, io, &cause)),
        }
    }
}

/// Reads up to `size` more bytes into the buffer, and says whether there were any.
pub(crate) fn read_ahead(vm: &mut Vm, io: Io, size: usize) -> Result<bool> {
    let count = when_ready(vm, io, libc::POLLIN, |stream, _| {
        stream.input.drain(..std::mem::take(&mut stream.consumed));
        let length = stream.input.len();
        stream.input.try_reserve(size).map_err(|_| std::io::Error::from_raw_os_error(libc::ENOMEM))?;
        stream.input.resize(length + size, 0);
        let outcome = stream.file.as_ref().map_or(Ok(0), |mut file| file.read(&mut stream.input[length..]));
        stream.input.truncate(length + outcome.as_ref().map_or(0, |&count| count));
        outcome
    })?;
    Ok(count > 0)
}

pub(crate) fn flush(vm: &mut Vm, io: Io) -> Result<()> {
    while io.get(vm).has_unwritten() {
        when_ready(vm, io, libc::POLLOUT, |stream, gently| {
            // A pipe that polls as writable takes this much without blocking.
            let length = if gently { stream.output.len().min(libc::PIPE_BUF) } else { stream.output.len() };
            let outcome =
                stream.file.as_ref().map_or(Ok(length), |mut file| file.write(&stream.output[..length]));
            match &outcome {
                Ok(count) => drop(stream.output.drain(..count)),
                Err(cause) if matches!(cause.kind(), ErrorKind::Interrupted | ErrorKind::WouldBlock) => {}
                Err(_) => stream.output.clear(),
            }
            outcome
        })?;
        if io.get(vm).has_unwritten() {
            vm.poll()?;
        }
    }
    Ok(())
}

/// The stream that takes what is written to `io`, checked and ready.
#[inline]
pub(crate) fn begin_writing(vm: &mut Vm, io: Io) -> Result<Io> {
    let io = io.get(vm).writer.unwrap_or(io);
    open_file(vm, io)?;
    let stream = io.get_mut(vm);
    if !stream.writable {
        raise!(vm, IO_ERROR, "not opened for writing");
    }
    stream.give_back_input();
    if !std::mem::replace(&mut stream.listed, true) {
        let mut listed = std::mem::take(&mut vm.state::<Unflushed>().get_mut(vm).0);
        if listed.len() == listed.capacity() {
            listed.retain(|other| other.get(vm).file.is_some());
        }
        listed.push(io);
        vm.state::<Unflushed>().get_mut(vm).0 = listed;
    }
    Ok(io)
}

/// Adds `text` to the buffer of a stream that [`begin_writing`] gave, and counts the bytes.
#[inline]
pub(crate) fn buffer(vm: &mut Vm, io: Io, mut text: Str) -> Result<usize> {
    if io.get(vm).converts_newlines || io.get(vm).encodes && text.encoding() != io.encoding(vm) {
        text = vm.call(*io, symbol!("__encode"), &[*text]).and_then(|text| vm.convert(text))?;
    }
    let mut start = 0;
    loop {
        let mut output = std::mem::take(&mut io.get_mut(vm).output);
        let rest = text.bytes(vm).get(start..).unwrap_or_default();
        let piece = &rest[..rest.len().min(4 * OUTPUT_CAPACITY)];
        output.extend_from_slice(piece);
        start += piece.len();
        let is_full = output.len() >= OUTPUT_CAPACITY;
        io.get_mut(vm).output = output;
        if !is_full {
            return Ok(start);
        }
        flush(vm, io)?;
    }
}

pub(crate) fn buffer_newline(vm: &mut Vm, io: Io) -> Result<()> {
    let stream = io.get_mut(vm);
    if stream.encodes || stream.converts_newlines {
        return buffer(vm, io, Str::new(vm, "\n")).map(drop);
    }
    stream.output.push(b'\n');
    Ok(())
}

#[inline]
pub(crate) fn end_writing(vm: &mut Vm, io: Io) -> Result<()> {
    let stream = io.get(vm);
    if stream.sync || stream.is_terminal || stream.output.len() >= OUTPUT_CAPACITY {
        flush(vm, io)
    } else {
        Ok(())
    }
}

impl Source for Io {
    fn begin_reading(self, vm: &mut Vm) -> Result<()> {
        open_file(vm, self)?;
        if !self.get(vm).readable {
            raise!(vm, IO_ERROR, "not opened for reading");
        }
        flush(vm, self)
    }

    fn buffered(self, vm: &Vm) -> &[u8] {
        self.get(vm).unread()
    }

    fn fill(self, vm: &mut Vm) -> Result<bool> {
        if descriptor(vm, self)? == libc::STDIN_FILENO {
            // Whoever writes the input may be waiting for a prompt.
            flush_all(vm)?;
        }
        let size = (2 * self.get(vm).input.len()).clamp(*READ_SIZES.start(), *READ_SIZES.end());
        read_ahead(vm, self, size)
    }

    fn expected(self, vm: &Vm) -> usize {
        let remaining = |mut file: &File| {
            file.metadata()
                .ok()
                .filter(|status| status.is_file())?
                .len()
                .checked_sub(file.stream_position().ok()?)
        };
        self.get(vm).file.as_ref().and_then(remaining).unwrap_or(0) as usize
    }

    fn consume(self, vm: &mut Vm, count: usize) {
        self.get_mut(vm).consumed += count;
    }

    fn encoding(self, vm: &Vm) -> Encoding {
        self.get(vm).encoding.unwrap_or(Encoding::Utf8)
    }

    fn decode(self, vm: &mut Vm, text: Str) -> Result<Str> {
        if !self.get(vm).decodes && !self.get(vm).converts_newlines {
            return Ok(text);
        }
        vm.call(*self, symbol!("__decode"), &[*text]).and_then(|text| vm.convert(text))
    }

    fn count_line(self, vm: &mut Vm, is_whole: bool) {
        let stream = self.get_mut(vm);
        stream.line_number += i64::from(is_whole);
        let number = stream.line_number;
        vm.store_global(symbol!("$."), vm.integer(number));
    }
}
