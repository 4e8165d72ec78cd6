//! Changing files so that a crash leaves the old one or the new, never a part of either.

pub mod draft;
#[cfg(test)]
pub mod faults;

use crate::base::diagnostic::Error;
use draft::{Draft, is_draft};
use std::fs::{self, File, Metadata, TryLockError};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

#[cfg(test)]
use faults::{call, on_this_disk, room_for};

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

/// Writes one of a folder's own files. It keeps the mode of the old one, and follows no link.
pub fn replace(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<Outlet>) -> io::Result<()>,
) -> Result<(), Error> {
    replace_from(parent(path), path, fill)
}

/// The same, with the draft in another folder.
pub fn replace_from(
    drafts: &Path,
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<Outlet>) -> io::Result<()>,
) -> Result<(), Error> {
    let old = path.symlink_metadata().ok().filter(Metadata::is_file);
    let written = write_draft(drafts, old.as_ref(), fill).and_then(|draft| rename(draft, path));
    written.map_err(|cause| Error::unwritable(path, cause))
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    replace(path, |out| out.write_all(bytes))
}

/// Writes a file that the user has named. It keeps the mode of the old one, and every link to it.
pub fn replace_file(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<Outlet>) -> io::Result<()>,
) -> Result<(), Error> {
    let write = || {
        let old = path.metadata().ok();
        match &old {
            Some(old) if old.permissions().readonly() => {
                return Err(io::Error::other("it is read-only"));
            }
            // A pipe or a device.
            Some(old) if !old.is_file() => {
                let mut out = BufWriter::new(Outlet(File::create(path)?));
                return fill(&mut out).and_then(|()| out.flush());
            }
            _ => {}
        }
        let real = resolve(path)?;
        let draft = write_draft(parent(&real), old.as_ref(), fill)?;
        if !old.as_ref().is_some_and(has_other_names) {
            return rename(draft, &real);
        }
        let mut file = File::create(&real)?;
        io::copy(&mut File::open(draft.path())?, &mut file)?;
        file.sync_all()
    };
    write().map_err(|cause| Error::unwritable(path, cause))
}

pub fn write_file(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    replace_file(path, |out| out.write_all(bytes))
}

fn write_draft(
    folder: &Path,
    old: Option<&Metadata>,
    fill: impl FnOnce(&mut BufWriter<Outlet>) -> io::Result<()>,
) -> io::Result<Draft> {
    call()?;
    let (draft, file) = Draft::create(folder, old)?;
    let mut out = BufWriter::with_capacity(1 << 16, Outlet(file));
    fill(&mut out)?;
    out.into_inner()?.sync()?;
    Ok(draft)
}

fn rename(draft: Draft, path: &Path) -> io::Result<()> {
    call()?;
    draft.rename(path)?;
    sync_parent(path)
}

#[cfg(unix)]
fn has_other_names(file: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(file) > 1
}

#[cfg(not(unix))]
fn has_other_names(_: &Metadata) -> bool {
    false
}

/// Where a path leads with every link followed, also if its last parts are not there yet.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    match path.canonicalize() {
        Err(cause) if cause.kind() == ErrorKind::NotFound => match path.read_link() {
            Ok(target) => resolve(&parent(path).join(target)),
            Err(_) => {
                let name = path.file_name().ok_or(cause)?;
                Ok(resolve(parent(path))?.join(name))
            }
        },
        other => other,
    }
}

fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."))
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
    match File::open(parent(path)).and_then(|folder| folder.sync_all()) {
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

/// Removes the numbered files that are not to be kept, and any draft that a crash left.
pub fn prune(folder: &Path, extension: &str, keep: impl Fn(u64) -> bool) -> Result<(), Error> {
    // The drafts in a folder of format 1 have the name of their file.
    let is_named_draft = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with('.') && name.ends_with(&format!(".{extension}.part"))
    };
    let unwanted = numbered(folder, extension).into_iter().rev().filter(|file| !keep(file.0));
    let drafts = entries(folder).filter(|path| is_draft(path) || is_named_draft(path));
    unwanted.map(|file| file.1).chain(drafts).try_for_each(|path| remove(&path))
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
        // A file system without locks says so in many ways: NFS with ENOLCK, Lustre with ENOSYS.
        _ => Ok(file),
    }
}
