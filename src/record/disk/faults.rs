//! A disk that fails when a test says so. It serves one thread and those that it starts.

use std::cell::RefCell;
use std::io::{self, ErrorKind};
use std::sync::{Arc, Mutex};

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

struct Disk {
    fault: Fault,
    calls: u64,
    bytes: u64,
}

thread_local! {
    static DISK: RefCell<Arc<Mutex<Disk>>> = RefCell::new(disk(Fault::None));
}

fn disk(fault: Fault) -> Arc<Mutex<Disk>> {
    Arc::new(Mutex::new(Disk { fault, calls: 0, bytes: 0 }))
}

fn using<T>(work: impl FnOnce(&mut Disk) -> T) -> T {
    DISK.with_borrow(|disk| work(&mut disk.lock().unwrap()))
}

/// Gives what `work` gives, and the calls and bytes that it used.
pub fn with<T>(fault: Fault, work: impl FnOnce() -> T) -> (T, (u64, u64)) {
    DISK.set(disk(fault));
    let outcome = (work(), using(|disk| (disk.calls, disk.bytes)));
    DISK.set(disk(Fault::None));
    outcome
}

/// For work that another thread will do.
pub fn on_this_disk<T>(work: impl FnOnce() -> T + Send) -> impl FnOnce() -> T + Send {
    let disk = DISK.with_borrow(Arc::clone);
    move || {
        DISK.set(disk);
        work()
    }
}

/// Comes before each create, write, sync, rename and removal.
pub fn call() -> io::Result<()> {
    let fails = using(|disk| {
        disk.calls += 1;
        match disk.fault {
            Fault::Once(failing) => disk.calls == failing + 1,
            Fault::From(failing) => disk.calls > failing,
            _ => false,
        }
    });
    if fails { Err(io::Error::other("the disk failed")) } else { Ok(()) }
}

/// How many of these bytes the disk takes.
pub fn room_for(wanted: usize) -> io::Result<usize> {
    using(|disk| {
        let room = if let Fault::Full(size) = disk.fault { size - disk.bytes } else { u64::MAX };
        let taken = room.min(wanted as u64);
        disk.bytes += taken;
        if room == 0 { Err(ErrorKind::StorageFull.into()) } else { Ok(taken as usize) }
    })
}
