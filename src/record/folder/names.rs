//! What a run or a sweep calls the files in its folder.

use super::checkpoint::CHECKPOINTS;
use super::edit_log::EDITS;
use super::hash_trail::HASHES;
use super::inputs::INPUTS;
use super::manifest::{MANIFEST, Manifest, Run, Work};
use crate::record::disk;
use std::path::{Path, PathBuf};

pub const FINAL_STATE: &str = "final.csv";
pub const LINKS: &str = "links";
pub const PICTURE: &str = "picture.png";
pub const RESULTS_PARQUET: &str = "results.parquet";
pub const RESULTS_CSV: &str = "results.csv";
pub const LOCK: &str = ".lock";
pub const TURN: &str = ".turn";

/// A sweep's journals are in this folder, with these extensions.
pub const JOURNALS: &str = "journals";
pub const JOURNAL: &str = "journal";
/// An empty file beside a journal that is complete.
pub const JOURNAL_CLOSED: &str = "closed";
pub const JOURNAL_LOCK: &str = "lock";

/// The files and folders that belong to the work of this manifest, within its folder.
pub fn own_names(manifest: &Manifest) -> Vec<&str> {
    let mut names = vec![MANIFEST, INPUTS, LOCK, TURN];
    match &manifest.work {
        Work::Run(run) => {
            names.extend([CHECKPOINTS, EDITS, FINAL_STATE, HASHES]);
            names.extend(run.tables.keys().map(String::as_str));
            names.extend(run.picture.then_some(PICTURE));
            names.extend((!run.links.is_empty()).then_some(LINKS));
        }
        Work::Sweep(_) => names.extend([JOURNALS, RESULTS_CSV, RESULTS_PARQUET]),
    }
    names
}

/// The files of links that a run has written.
pub fn link_files(folder: &Path, run: &Run) -> impl Iterator<Item = PathBuf> {
    disk::entries(&folder.join(LINKS)).filter(|path| {
        run.links.iter().any(|name| path.file_name() == Some(format!("{name}.csv").as_ref()))
    })
}

/// The files among a sweep's journals that have this extension.
pub fn journal_files(
    folder: &Path,
    extension: &'static str,
) -> impl Iterator<Item = PathBuf> + use<> {
    disk::entries(&folder.join(JOURNALS))
        .filter(|path| path.extension() == Some(extension.as_ref()))
}

/// All that a sweep writes besides its manifest and inputs.
pub fn sweep_files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let extensions = [JOURNAL, JOURNAL_CLOSED, JOURNAL_LOCK].into_iter();
    let journals = extensions.flat_map(|extension| journal_files(folder, extension));
    journals.chain([RESULTS_CSV, RESULTS_PARQUET].map(|name| folder.join(name)))
}
