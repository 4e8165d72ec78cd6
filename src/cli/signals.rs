//! Ctrl-C, SIGTERM and SIGHUP.

use super::output::Status;
use crate::record::discard_drafts;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};
use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

/// How often a thread that waits for a signal looks.
pub const GLANCE: Duration = Duration::from_millis(50);

/// The signals that ask a process to stop, once they are caught.
#[derive(Clone, Default)]
pub struct Signals {
    pub has_come: Arc<AtomicBool>,
    last: Arc<AtomicUsize>,
    is_impatient: Arc<AtomicBool>,
}

impl Signals {
    pub fn catch() -> Self {
        let signals = Self::default();
        flag::register_conditional_default(SIGINT, signals.is_impatient.clone())
            .expect("it can be caught");
        for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up()) {
            flag::register_usize(signal, signals.last.clone(), signal as usize)
                .and_then(|_| flag::register(signal, signals.has_come.clone()))
                .expect("these can be caught");
        }
        signals
    }

    /// Does `then` on a thread of its own after the first signal. From then on, Ctrl-C ends the
    /// process at once.
    pub fn on_first(&self, then: impl FnOnce(Status) + Send + 'static) {
        let signals = self.clone();
        std::thread::spawn(move || {
            let status = loop {
                let status = signals.status();
                // Also after it has come: `timeout` and other wrappers deliver one signal twice.
                std::thread::sleep(GLANCE);
                if let Some(status) = status {
                    break status;
                }
            };
            signals.is_impatient.store(true, SeqCst);
            then(status);
        });
    }

    /// What the process is to end with, if a signal has come.
    pub fn status(&self) -> Option<Status> {
        match self.last.load(SeqCst) as c_int {
            0 => None,
            SIGINT => Some(Status::Interrupted),
            SIGTERM => Some(Status::Terminated),
            _ => Some(Status::HungUp),
        }
    }
}

/// For a command that has nothing to save: a signal ends it, and leaves no half-written file.
pub fn end_tidily() {
    Signals::catch().on_first(|status| discard_drafts(|| exit(status)));
}

pub fn exit(status: Status) -> ! {
    if cfg!(unix) && status == Status::Interrupted {
        // A shell leaves its loop only if the command died of the signal.
        let _ = low_level::emulate_default_handler(SIGINT);
    }
    std::process::exit(status as i32)
}

/// Must be called before a folder is taken. The child that it starts has a copy of each open file for
/// a moment, and would keep the folder locked if this process were killed then.
pub fn prepare() {
    hang_up();
}

/// SIGHUP, unless this process was told to ignore it, as by `nohup`.
#[cfg(unix)]
fn hang_up() -> Option<c_int> {
    // Safe Rust cannot ask, but a child inherits the answer.
    static IS_IGNORED: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
        let child = std::process::Command::new("/bin/sh").args(["-c", "kill -s HUP $$"]).status();
        child.is_ok_and(|status| status.success())
    });
    (!*IS_IGNORED).then_some(signal_hook::consts::SIGHUP)
}

#[cfg(not(unix))]
fn hang_up() -> Option<c_int> {
    None
}
