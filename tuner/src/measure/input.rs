//! Gives every run of a program the same standard input.
//!
//! The input is recorded as programs take it, not in advance: a pipe that is never closed, or never ends,
//! must not hold up a program that does not read it to the end.

use std::io::{self, Read, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

const CHUNK: usize = 64 * 1024;

/// A stream that can be read from its start any number of times.
#[derive(Clone)]
pub struct Replay {
    /// `None` once it has ended.
    source: Arc<Mutex<Option<Box<dyn Read + Send>>>>,
    /// Locked apart from `source`, so that a run can replay while an earlier run's thread waits for more.
    chunks: Arc<Mutex<Vec<Arc<[u8]>>>>,
}

impl Replay {
    pub fn new(source: impl Read + Send + 'static) -> Self {
        Self { source: Arc::new(Mutex::new(Some(Box::new(source)))), chunks: Arc::default() }
    }

    /// Copies the stream to `sink` in the background, until either ends.
    pub fn feed(&self, mut sink: impl Write + Send + 'static) {
        let replay = self.clone();
        std::thread::spawn(move || {
            (0..).map_while(|index| replay.chunk(index)).try_for_each(|chunk| sink.write_all(&chunk))
        });
    }

    fn chunk(&self, index: usize) -> Option<Arc<[u8]>> {
        let recorded = || lock(&self.chunks).get(index).cloned();
        recorded().or_else(|| {
            let mut source = lock(&self.source);
            while recorded().is_none() {
                let mut buffer = vec![0; CHUNK];
                match source.as_mut()?.read(&mut buffer) {
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    Ok(0) | Err(_) => *source = None,
                    Ok(length) => lock(&self.chunks).push(buffer[..length].into()),
                }
            }
            recorded()
        })
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
