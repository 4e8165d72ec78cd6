//! Taking a folder to write to, without harm to anything in it that Sillage did not write.

pub mod checkpoint;
pub mod design;
pub mod edit_log;
pub mod ending;
pub mod guard;
pub mod hash_trail;
pub mod inputs;
pub mod manifest;
pub mod names;

use super::disk::draft::is_draft;
use super::disk::{self, Claim};
use super::tables::series;
use crate::base::diagnostic::Error;
use crate::scene::Topic;
use checkpoint::CHECKPOINTS;
use ending::Ending;
use guard::Guard;
use hash_trail::HASHES;
use inputs::{Contents, INPUTS};
use manifest::{MANIFEST, Manifest, Work};
use names::{FINAL_STATE, LOCK, PICTURE, TURN};
use std::fs::{self, File, Permissions, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

const RUNS: &str = "runs";

/// While it lives, no other process can take the folder, unless both share it.
pub struct Folder {
    pub path: PathBuf,
    /// Of the last results, which are removed when a run goes on and written again at its end.
    modes: Vec<(&'static str, Permissions)>,
    /// Only the leader of several ranks has it.
    lock: Option<File>,
}

impl Folder {
    /// Makes the next free `runs/SCENE-N`.
    pub fn fresh(scene: &Path) -> Result<PathBuf, Error> {
        let stem = scene.file_stem().unwrap_or_default().to_string_lossy();
        disk::make_folder(Path::new(RUNS))?;
        let mut number = 1u64;
        loop {
            let path = Path::new(RUNS).join(format!("{stem}-{number}"));
            match fs::create_dir(&path) {
                Ok(()) => return Ok(path),
                Err(cause) if cause.kind() == ErrorKind::AlreadyExists => number += 1,
                Err(cause) => return Err(Error::unwritable(&path, cause)),
            }
        }
    }

    pub fn take(path: &Path, claim: Claim) -> Result<Self, Error> {
        disk::make_folder(path)?;
        let lock = disk::lock(&path.join(LOCK), claim)?;
        let mode = |name| {
            let file = path.join(name).symlink_metadata().ok().filter(fs::Metadata::is_file)?;
            Some((name, file.permissions()))
        };
        let modes = [FINAL_STATE, PICTURE].into_iter().filter_map(mode).collect();
        Ok(Self { path: path.into(), modes, lock: Some(lock) })
    }

    /// For a rank that is not the leader, and so writes nothing.
    pub fn of_the_leader() -> Self {
        Self { path: PathBuf::new(), modes: Vec::new(), lock: None }
    }

    /// Does what changes the folder, unless that is the leader's to do.
    pub fn write(&self, write: impl FnOnce(&Path) -> Result<(), Error>) -> Result<(), Error> {
        if self.lock.is_some() { write(&self.path) } else { Ok(()) }
    }

    /// Removes the drafts that a crash left. The folder must not be shared.
    pub fn remove_drafts(&self) -> Result<(), Error> {
        disk::entries(&self.path).filter(|path| is_draft(path)).try_for_each(|it| disk::remove(&it))
    }

    /// Has `final.csv` or the picture written, with the mode that the one before it had.
    pub fn write_again(
        &self,
        name: &str,
        write: impl FnOnce(&Path) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let path = self.path.join(name);
        write(&path)?;
        if let Some((_, mode)) = self.modes.iter().find(|(known, _)| *known == name) {
            // A file system without modes refuses this, and had none to keep.
            let _ = fs::set_permissions(&path, mode.clone());
        }
        Ok(())
    }

    /// How the run in a folder ended, or that it has not.
    pub fn ending(path: &Path, manifest: &Manifest) -> Ending {
        match &manifest.ending {
            // The manifest of format 1 does not say.
            None if path.join(FINAL_STATE).exists() => Ending::Finished,
            None => Ending::Unfinished,
            Some(Ending::Unfinished) => match Self::is_taken(path) {
                Some(true) => Ending::Running,
                Some(false) => Ending::Killed,
                None => Ending::Unfinished,
            },
            Some(ending) => ending.clone(),
        }
    }

    /// Whether some process has taken it alone. `None` where locks do not tell.
    fn is_taken(path: &Path) -> Option<bool> {
        match File::open(path.join(LOCK)).map(|file| file.try_lock_shared()) {
            Ok(Ok(())) => Some(false),
            Ok(Err(TryLockError::WouldBlock)) => Some(true),
            Ok(Err(TryLockError::Error(_))) | Err(_) => None,
        }
    }

    /// Waits until no other process that shares the folder has its turn.
    pub fn turn(&self) -> Result<File, Error> {
        disk::lock(&self.path.join(TURN), Claim::InTurn)
    }

    /// Refuses a folder with anything in it.
    pub fn expect_empty(path: &Path) -> Result<(), Error> {
        let leftovers = [path.join(LOCK), path.join(TURN)];
        if disk::entries(path).all(|entry| leftovers.contains(&entry) || is_draft(&entry)) {
            return Ok(());
        }
        let what =
            if path.join(MANIFEST).exists() { "holds results already" } else { "is not empty" };
        Err(Error::input(
            format!("{} {what}", path.display()),
            "choose another folder, or add --force",
        ))
    }

    /// Removes earlier results, if any, and writes the manifest and the inputs.
    pub fn begin(&self, manifest: &Manifest, contents: &Contents) -> Result<(), Error> {
        let old =
            self.path.join(MANIFEST).exists().then(|| Manifest::read(&self.path)).transpose()?;
        let ours = old.as_ref().map(|old| self.files_of(old)).transpose()?.unwrap_or_default();
        if let Some(theirs) =
            self.files_of(manifest)?.iter().find(|path| ours.binary_search(path).is_err())
        {
            let message =
                format!("{} is in the way, and Sillage did not write it", theirs.display());
            return Err(Error::input(message, "move it, or choose another folder"));
        }
        let guard = Guard::of_originals(&manifest.inputs);
        ours.iter().try_for_each(|path| guard.spare_inputs(path))?;
        // Sorted, the checkpoints go first: if this is cut short, none is left without its tables.
        for path in &ours {
            disk::remove(path)?;
            let above = path.ancestors().skip(1).take_while(|folder| *folder != self.path);
            above.for_each(|folder| _ = fs::remove_dir(folder));
        }
        manifest.write(&self.path)?;
        manifest.inputs.write(contents, &self.path)
    }

    /// What is there now of all that the work of this manifest writes, sorted.
    fn files_of(&self, manifest: &Manifest) -> Result<Vec<PathBuf>, Error> {
        let numbered = |name: &str, extension| {
            disk::numbered(&self.path.join(name), extension).into_iter().map(|file| file.1)
        };
        let mut files = manifest.inputs.copies(&self.path)?;
        // A link in the copy would lead to someone's own files.
        let mut ways = files.iter().flat_map(|file| file.ancestors().skip(1));
        if let Some(link) =
            ways.find(|way| way.starts_with(self.path.join(INPUTS)) && way.is_symlink())
        {
            let message = format!("{} is a link, which Sillage did not make", link.display());
            return Err(Error::input(message, "remove it, or choose another folder"));
        }
        match &manifest.work {
            Work::Run(run) => {
                let names = Topic::ALL.map(Topic::name).into_iter();
                let tables = names.filter(|name| run.tables.contains_key(*name));
                files.extend(tables.flat_map(|name| numbered(name, series::EXTENSION)));
                files.extend(numbered(CHECKPOINTS, checkpoint::EXTENSION));
                files.push(self.path.join(FINAL_STATE));
                files.push(self.path.join(HASHES));
                files.push(self.path.join(edit_log::EDITS));
                files.extend(names::link_files(&self.path, run));
                files.extend(run.picture.then(|| self.path.join(PICTURE)));
            }
            Work::Sweep(_) => files.extend(names::sweep_files(&self.path)),
        }
        files.retain(|path| path.symlink_metadata().is_ok());
        files.sort_unstable();
        Ok(files)
    }
}
