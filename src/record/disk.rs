//! Changing files so that a crash leaves the old one or the new, never a part of either.

use crate::diagnostic::Error;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

#[cfg(test)]
use super::tests::faults::{call, on_this_disk, room_for};

#[cfg(not(test))]
fn call() -> io::Result<()> {
    Ok(())
}

#[cfg(not(test))]
fn room_for(bytes: usize) -> io::Result<usize> {
    Ok(bytes)
}

#[cfg(not(test))]
fn on_this_disk<Work>(work: Work) -> Work {
    work
}

pub fn in_background<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<std::thread::JoinHandle<T>> {
    std::thread::Builder::new().spawn(on_this_disk(work))
}

/// A file whose calls a test can make fail.
pub struct Outlet(pub File);

impl Write for Outlet {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        call()?;
        self.0.write(&bytes[..room_for(bytes.len())?])
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Outlet {
    pub fn sync(&self) -> io::Result<()> {
        call().and_then(|()| self.0.sync_all())
    }
}

/// Where a file is written before it takes its name. Readers of a folder of tables skip it.
pub fn draft_of(path: &Path) -> PathBuf {
    path.with_file_name(format!(".{}.part", path.file_name().unwrap_or_default().display()))
}

pub fn replace(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<Outlet>) -> io::Result<()>,
) -> Result<(), Error> {
    let draft = draft_of(path);
    let write = || {
        // One that a crash left is not written through, as it may be a link.
        let _ = fs::remove_file(&draft);
        call()?;
        let mut out = BufWriter::with_capacity(1 << 16, Outlet(File::create_new(&draft)?));
        fill(&mut out)?;
        out.into_inner()?.sync()?;
        call()?;
        fs::rename(&draft, path)?;
        sync_parent(path)
    };
    write().map_err(|cause| {
        let _ = fs::remove_file(&draft);
        Error::unwritable(path, cause)
    })
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    replace(path, |out| out.write_all(bytes))
}

pub fn make_folder(path: &Path) -> Result<(), Error> {
    if path.is_dir() {
        return Ok(());
    }
    let made = call().and_then(|()| fs::create_dir_all(path)).and_then(|()| sync_parent(path));
    made.map_err(|cause| Error::unwritable(path, cause))
}

/// Removes a file, if it is there.
pub fn remove(path: &Path) -> Result<(), Error> {
    if path.symlink_metadata().is_err() {
        return Ok(());
    }
    call().and_then(|()| fs::remove_file(path)).map_err(|cause| Error::unwritable(path, cause))
}

/// A new name is safe from a power cut only once its folder is.
fn sync_parent(path: &Path) -> io::Result<()> {
    call()?;
    if !cfg!(unix) {
        return Ok(());
    }
    let parent = path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."));
    match File::open(parent).and_then(|folder| folder.sync_all()) {
        // Some network file systems cannot sync a folder.
        Err(cause) if matches!(cause.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported) => {
            Ok(())
        }
        other => other,
    }
}

/// The files of a folder that are named `NUMBER.EXTENSION`, in order.
pub fn numbered(folder: &Path, extension: &str) -> Vec<(u64, PathBuf)> {
    let number = |path: PathBuf| {
        let number = path.file_stem()?.to_str()?.parse().ok()?;
        (path == number_in(folder, number, extension)).then_some((number, path))
    };
    let mut found: Vec<_> = entries(folder).filter_map(number).collect();
    found.sort_unstable();
    found
}

pub fn number_in(folder: &Path, number: u64, extension: &str) -> PathBuf {
    folder.join(format!("{number:010}.{extension}"))
}

/// Removes the numbered files that are not to be kept, and any draft of one that a crash left.
pub fn prune(folder: &Path, extension: &str, keep: impl Fn(u64) -> bool) -> Result<(), Error> {
    let is_draft = |path: &PathBuf| {
        let number =
            path.file_name().and_then(|name| name.to_str()?.split('.').nth(1)?.parse().ok());
        number.is_some_and(|number| *path == draft_of(&number_in(folder, number, extension)))
    };
    let unwanted = numbered(folder, extension).into_iter().rev().filter(|file| !keep(file.0));
    unwanted
        .map(|file| file.1)
        .chain(entries(folder).filter(is_draft))
        .try_for_each(|path| remove(&path))
}

pub fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

#[derive(Clone, Copy)]
pub enum Claim {
    Sole,
    Shared,
    /// Sole, once whoever has it is done.
    InTurn,
}

/// Opens a file to add to, and holds it until it is dropped or the process ends, however it ends.
pub fn lock(path: &Path, claim: Claim) -> Result<File, Error> {
    let opened = File::options().read(true).append(true).create(true).open(path);
    let file = opened.map_err(|cause| Error::unwritable(path, cause))?;
    let locked = match claim {
        Claim::Sole => file.try_lock(),
        Claim::Shared => file.try_lock_shared(),
        Claim::InTurn => file.lock().map_err(TryLockError::Error),
    };
    match locked {
        Err(TryLockError::WouldBlock) => Err(Error::input(
            format!("another process is writing to {}", path.parent().unwrap_or(path).display()),
            "wait for it to end, or choose another folder",
        )),
        Err(TryLockError::Error(cause)) if cause.kind() != ErrorKind::Unsupported => {
            Err(Error::unwritable(path, cause))
        }
        _ => Ok(file),
    }
}
