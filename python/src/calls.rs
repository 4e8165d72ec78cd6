//! Calling the library without the GIL, with stack enough, and so that Ctrl-C is heard.

use crate::errors::{raised, refusal};
use pyo3::prelude::*;
use sillage::{Error, Interrupt, STACK_BYTES};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Mutex, MutexGuard, TryLockError};
use std::time::Duration;

/// How long work goes on before Python may handle its signals.
pub const SLICE: Duration = Duration::from_millis(50);
/// How long interrupted work is waited for. Past that, it ends by itself in the background.
const GRACE: Duration = Duration::from_secs(2);
/// A main thread has more than this left, and the command runs on one.
const LEAST_STACK_BYTES: usize = 6 << 20;

/// Specs recurse as deep as the limits on nesting, and a Python thread may have a small stack.
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(LEAST_STACK_BYTES, STACK_BYTES, work)
}

/// Does work that may be long on another thread, while this one waits for it or for a signal.
pub fn in_background<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> PyResult<T> {
    let interrupt = Interrupt::default();
    let watched = interrupt.clone();
    let (sender, mut receiver) = channel();
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        watched.watch();
        _ = sender.send(work());
    })?;
    let mut wait = |time| {
        let receiver = &mut receiver;
        py.detach(move || receiver.recv_timeout(time))
    };
    loop {
        match wait(SLICE) {
            Ok(result) => return result.map_err(|error| raised(py, &error)),
            Err(RecvTimeoutError::Disconnected) => {
                std::panic::resume_unwind(thread.join().expect_err("it sends unless it panics"))
            }
            Err(RecvTimeoutError::Timeout) => py.check_signals().inspect_err(|_| {
                interrupt.raise();
                _ = wait(GRACE);
            })?,
        }
    }
}

/// What one Python thread at a time may use. Another is refused, since after a `fork` it would wait for ever.
pub struct Exclusive<T>(Mutex<T>);

impl<T: Send> Exclusive<T> {
    pub fn new(inner: T) -> Self {
        Self(Mutex::new(inner))
    }

    pub fn hold(&self, py: Python<'_>) -> PyResult<MutexGuard<'_, T>> {
        match self.0.try_lock() {
            Ok(held) => Ok(held),
            Err(TryLockError::Poisoned(held)) => Ok(held.into_inner()),
            Err(TryLockError::WouldBlock) => Err(refusal(
                py,
                "another thread is using this simulation",
                "give each thread a copy, or take turns with a lock",
            )),
        }
    }

    /// Does work on this thread, while other Python threads run.
    pub fn detached<R: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut T) -> Result<R, Error> + Send,
    ) -> PyResult<R> {
        let inner = &mut *self.hold(py)?;
        py.detach(|| with_stack(|| work(inner))).map_err(|error| raised(py, &error))
    }

    /// The same for work that is too brief to give the GIL up for.
    pub fn briefly<R>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut T) -> Result<R, Error>,
    ) -> PyResult<R> {
        let inner = &mut *self.hold(py)?;
        with_stack(|| work(inner)).map_err(|error| raised(py, &error))
    }
}
