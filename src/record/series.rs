//! A table on disk: a folder of Parquet files, of which all but the last are full and never change.
//!
//! A checkpoint holds the last file's rows. So files are cut by their rows alone, and a run that
//! was broken off leaves the same bytes as one that was not.

use super::disk;
use super::table::{Cell, Heading, ParquetWriter, Rows};
use crate::diagnostic::Error;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

pub const EXTENSION: &str = "parquet";

pub struct Series {
    folder: PathBuf,
    rows_per_file: usize,
    pub progress: Progress,
    /// The rows that the last file has on disk.
    written: Option<usize>,
}

#[derive(Serialize, Deserialize)]
pub struct Progress {
    full_files: u64,
    pub rows: Rows,
    /// The last tick that was recorded.
    pub tick: Option<u64>,
}

impl Series {
    pub fn new(folder: PathBuf, headings: Vec<Heading>, rows_per_file: usize) -> Self {
        let progress = Progress { full_files: 0, rows: Rows::new(headings), tick: None };
        Self { folder, rows_per_file, progress, written: None }
    }

    pub fn push(&mut self, cells: &[Cell<'_>]) -> Result<(), Error> {
        self.progress.rows.push(cells);
        if self.progress.rows.len() >= self.rows_per_file {
            self.write_last()?;
            self.progress.rows.clear();
            self.progress.full_files += 1;
            self.written = None;
        }
        Ok(())
    }

    /// Puts every row so far on disk. A table with no row gets a file too, which has its columns.
    pub fn flush(&mut self) -> Result<(), Error> {
        if self.has_last_file() && self.written != Some(self.progress.rows.len()) {
            self.write_last()?;
        }
        Ok(())
    }

    /// Removes what was written after `progress`, and gives a file that should be there and is not.
    pub fn cut_back(&mut self) -> Result<Option<PathBuf>, Error> {
        let files = self.progress.full_files + u64::from(self.has_last_file());
        disk::prune(&self.folder, EXTENSION, |number| number < files)?;
        self.flush()?;
        Ok((0..files).map(|number| file(&self.folder, number)).find(|path| !path.exists()))
    }

    fn has_last_file(&self) -> bool {
        self.progress.rows.len() > 0 || self.progress.full_files == 0
    }

    fn write_last(&mut self) -> Result<(), Error> {
        let Progress { full_files, rows, .. } = &self.progress;
        disk::make_folder(&self.folder)?;
        disk::replace(&file(&self.folder, *full_files), |out| {
            let mut writer = ParquetWriter::new(out, &rows.headings)?;
            writer.write(rows)?;
            writer.finish()
        })?;
        self.written = Some(rows.len());
        Ok(())
    }
}

fn file(folder: &Path, number: u64) -> PathBuf {
    disk::number_in(folder, number, EXTENSION)
}
