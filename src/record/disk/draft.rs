//! A file that is being written, before it takes its name.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use tempfile::TempPath;

/// Hidden, and with the ending of no table or picture.
const PREFIX: &str = ".sillage-";
const SUFFIX: &str = ".part";

/// Those of this process.
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// It is removed when it is dropped, unless it has taken its name.
pub struct Draft {
    path: TempPath,
    _entry: Entry,
}

/// A place in [`DRAFTS`].
struct Entry(PathBuf);

impl Draft {
    /// One that is to replace `old` is open to nobody that `old` is closed to.
    pub fn create(folder: &Path, old: Option<&fs::Metadata>) -> io::Result<(Self, File)> {
        let mut drafts = DRAFTS.lock().unwrap_or_else(PoisonError::into_inner);
        let mut names = tempfile::Builder::new();
        names.prefix(PREFIX).suffix(SUFFIX).rand_bytes(12);
        let (file, path) = names.make_in(folder, |path| create_like(path, old))?.into_parts();
        drafts.push(path.to_path_buf());
        Ok((Self { _entry: Entry(path.to_path_buf()), path }, file))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn rename(self, to: &Path) -> io::Result<()> {
        Ok(self.path.persist(to)?)
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        DRAFTS.lock().unwrap_or_else(PoisonError::into_inner).retain(|path| *path != self.0);
    }
}

#[cfg(unix)]
fn create_like(path: &Path, old: Option<&fs::Metadata>) -> io::Result<File> {
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
    let Some(old) = old else { return File::create_new(path) };
    let file = File::options().write(true).create_new(true).mode(0o600).open(path)?;
    // Only root may give a file away, and only a member may give it to a group.
    let _ = fchown(&file, Some(old.uid()), None);
    let has_group = fchown(&file, None, Some(old.gid())).is_ok();
    let mode = old.mode() & if has_group { 0o777 } else { 0o707 };
    // A file system without modes refuses this, and had none to keep.
    let _ = file.set_permissions(fs::Permissions::from_mode(mode));
    Ok(file)
}

#[cfg(not(unix))]
fn create_like(path: &Path, _: Option<&fs::Metadata>) -> io::Result<File> {
    File::create_new(path)
}

pub fn is_draft(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with(PREFIX) && name.ends_with(SUFFIX)
}

/// Removes this process's drafts, and lets it begin no other while `end` ends it.
pub fn discard_drafts(end: impl FnOnce()) {
    let drafts = DRAFTS.lock().unwrap_or_else(PoisonError::into_inner);
    drafts.iter().for_each(|path| _ = fs::remove_file(path));
    end();
}
