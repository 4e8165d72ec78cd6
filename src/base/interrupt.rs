//! Stopping long work from another thread, in a program that keeps Ctrl-C for itself.

use super::diagnostic::Error;
use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

thread_local! {
    static WATCHED: RefCell<Option<Interrupt>> = const { RefCell::new(None) };
}

/// A flag that ends the runs and the checks that were begun under it.
#[derive(Clone, Debug)]
pub struct Interrupt(pub(crate) Arc<AtomicBool>);

/// The one that this thread watches, or else a new one.
impl Default for Interrupt {
    fn default() -> Self {
        WATCHED.with_borrow(Clone::clone).unwrap_or_else(|| Self(Arc::default()))
    }
}

impl Interrupt {
    /// From now on, all that this thread begins ends early once the flag is raised.
    pub fn watch(self) {
        WATCHED.set(Some(self));
    }

    /// The results of the work mean nothing after this.
    pub fn raise(&self) {
        self.0.store(true, Relaxed);
    }

    pub(crate) fn is_raised(&self) -> bool {
        self.0.load(Relaxed)
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        if self.is_raised() { Err(Error::fault("the work was interrupted", "")) } else { Ok(()) }
    }
}
