//! A disk that fails when a test says so. It is this thread's alone.

use std::cell::Cell;
use std::io::{self, ErrorKind};

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    None,
    /// The call after this many fails, and those after it work.
    Once(u64),
    /// Every call after this many fails, as if the machine had been lost.
    From(u64),
    /// The disk has room for this many bytes.
    Full(u64),
}

thread_local! {
    static FAULT: Cell<Fault> = const { Cell::new(Fault::None) };
    /// Calls and bytes so far.
    static USED: Cell<(u64, u64)> = const { Cell::new((0, 0)) };
}

/// Gives what `work` gives, and the calls and bytes that it used.
pub fn with<T>(fault: Fault, work: impl FnOnce() -> T) -> (T, (u64, u64)) {
    FAULT.set(fault);
    USED.set((0, 0));
    let outcome = work();
    FAULT.set(Fault::None);
    (outcome, USED.get())
}

/// Comes before each create, write, sync, rename and removal.
pub fn call() -> io::Result<()> {
    let (calls, bytes) = USED.get();
    USED.set((calls + 1, bytes));
    match FAULT.get() {
        Fault::Once(failing) if calls == failing => Err(io::Error::other("the disk failed")),
        Fault::From(failing) if calls >= failing => Err(io::Error::other("the disk failed")),
        _ => Ok(()),
    }
}

/// How many of these bytes the disk takes.
pub fn room_for(wanted: usize) -> io::Result<usize> {
    let (calls, bytes) = USED.get();
    let room = if let Fault::Full(size) = FAULT.get() { size - bytes } else { u64::MAX };
    let taken = room.min(wanted as u64);
    USED.set((calls, bytes + taken));
    if room == 0 { Err(ErrorKind::StorageFull.into()) } else { Ok(taken as usize) }
}
