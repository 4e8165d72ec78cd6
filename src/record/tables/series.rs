//! A table on disk: a folder of Parquet files, of which all but the last are full and never change.
//!
//! A checkpoint holds the last file's rows. So files are cut by their rows alone, and a run that
//! was broken off leaves the same bytes as one that was not.

use crate::base::diagnostic::Error;
use crate::base::limits;
use crate::record::disk;
use crate::record::rows::{Cell, Heading, ParquetWriter, Rows};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

pub const EXTENSION: &str = "parquet";

pub struct Series {
    /// `None` on a rank that leaves the writing to the leader.
    folder: Option<PathBuf>,
    rows_per_file: usize,
    pub progress: Progress,
    /// The rows that the last file has on disk.
    written: Option<usize>,
    /// A full file on its way to the disk while the run goes on. It gives its rows back for reuse.
    writing: Option<JoinHandle<Result<Rows, Error>>>,
}

#[derive(Serialize, Deserialize)]
pub struct Progress {
    full_files: u64,
    pub rows: Rows,
    /// The last tick that was recorded.
    pub tick: Option<u64>,
}

impl Series {
    pub fn new(folder: Option<PathBuf>, headings: Vec<Heading>, rows_per_file: usize) -> Self {
        let rows_per_file = rows_per_file.min(limits::CELLS_IN_A_FILE / headings.len());
        let progress = Progress { full_files: 0, rows: Rows::new(headings), tick: None };
        Self { folder, rows_per_file, progress, written: None, writing: None }
    }

    pub fn push(&mut self, cells: &[Cell<'_>]) -> Result<(), Error> {
        if self.folder.is_none() {
            return Ok(());
        }
        self.progress.rows.push(cells);
        if self.progress.rows.len() >= self.rows_per_file
            && let Some(folder) = &self.folder.clone()
        {
            let spare =
                self.wait()?.unwrap_or_else(|| Rows::new(self.progress.rows.headings.clone()));
            let mut rows = std::mem::replace(&mut self.progress.rows, spare);
            let path = file(folder, self.progress.full_files);
            disk::make_folder(folder)?;
            let writing = disk::in_background(move || {
                write(&path, &rows)?;
                rows.clear();
                Ok(rows)
            });
            self.writing = Some(writing.map_err(|cause| Error::unwritable(folder, cause))?);
            self.progress.full_files += 1;
            self.written = None;
        }
        Ok(())
    }

    /// Returns once every full file is on disk.
    pub fn wait(&mut self) -> Result<Option<Rows>, Error> {
        let joined = self.writing.take().map(JoinHandle::join);
        joined.map(|it| it.unwrap_or_else(|panic| std::panic::resume_unwind(panic))).transpose()
    }

    /// Puts every row so far on disk. A table with no row gets a file too, which has its columns.
    pub fn flush(&mut self) -> Result<(), Error> {
        self.wait()?;
        let Some(folder) = &self.folder else { return Ok(()) };
        let Progress { full_files, rows, .. } = &self.progress;
        if self.has_last_file() && self.written != Some(rows.len()) {
            disk::make_folder(folder)?;
            write(&file(folder, *full_files), rows)?;
            self.written = Some(rows.len());
        }
        Ok(())
    }

    /// Removes what was written after `progress`, and gives a file that should be there and is not.
    pub fn cut_back(&mut self) -> Result<Option<PathBuf>, Error> {
        let Some(folder) = &self.folder.clone() else { return Ok(None) };
        let files = self.progress.full_files + u64::from(self.has_last_file());
        disk::prune(folder, EXTENSION, |number| number < files)?;
        self.flush()?;
        Ok((0..files).map(|number| file(folder, number)).find(|path| !path.exists()))
    }

    fn has_last_file(&self) -> bool {
        self.progress.rows.len() > 0 || self.progress.full_files == 0
    }
}

/// Nothing may be written after the folder's lock is given up.
impl Drop for Series {
    fn drop(&mut self) {
        _ = self.writing.take().map(JoinHandle::join);
    }
}

fn write(path: &Path, rows: &Rows) -> Result<(), Error> {
    // polars takes every file in a table's folder for a part of it, so the draft lies one folder up.
    disk::replace_from(&path.with_file_name(".."), path, |out| {
        let mut writer = ParquetWriter::new(out, &rows.headings)?;
        writer.write(rows)?;
        writer.finish()
    })
}

fn file(folder: &Path, number: u64) -> PathBuf {
    disk::number_in(folder, number, EXTENSION)
}
