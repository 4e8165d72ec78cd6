//! A recorded table as one CSV file.

use super::folder::ending::Ending;
use super::folder::guard::Guard;
use super::folder::manifest::{Manifest, Work};
use super::rows::{CsvWriter, ParquetReader};
use super::tables::series;
use super::tables::thinning::Thinning;
use super::{disk, sweep};
use crate::base::diagnostic::{Error, suggest_or_list};
use crate::record::folder::Folder;
use crate::scene::Topic;
use serde::Serialize;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

#[derive(Serialize)]
pub struct Exported {
    pub table: &'static str,
    pub rows: u64,
    pub thinned: Option<Thinning>,
    /// `None` for a sweep.
    pub ending: Option<Ending>,
}

/// By default it takes the folder's first table.
pub fn export_csv(folder: &Path, table: Option<&str>, to: &Path) -> Result<Exported, Error> {
    let manifest = Manifest::read(folder)?;
    Guard::of_folder(folder)?.admit(to)?;
    let ending = matches!(manifest.work, Work::Run(_)).then(|| Folder::ending(folder, &manifest));
    let (name, files) = files_of(folder, &manifest, table)?;
    let unreadable = |path: &Path, cause: io::Error| {
        let message = format!("cannot read {}: {cause}", path.display());
        Error::input(message, "the file is damaged; make it again from the folder's inputs")
    };
    let names =
        ParquetReader::open(&files[0]).map_err(|cause| unreadable(&files[0], cause))?.names();
    let mut rows = 0;
    let mut bad_input = None;
    let written = disk::replace_file(to, |out| {
        let mut csv = CsvWriter::new(out, names.iter().map(String::as_str))?;
        for path in &files {
            let copy = || {
                let reader = ParquetReader::open(path)?;
                if reader.names() != names {
                    return Err(io::Error::other("its columns are not those of the first file"));
                }
                reader.for_each(|cells| csv.row(cells.iter().copied()).map(|()| rows += 1))
            };
            // The Parquet crate meets some sorts of damage with a panic.
            let copied = catch_unwind(AssertUnwindSafe(copy));
            copied.unwrap_or_else(|_| Err(io::ErrorKind::InvalidData.into())).map_err(
                |cause| {
                    bad_input = Some(unreadable(path, cause));
                    io::ErrorKind::InvalidData
                },
            )??;
        }
        csv.finish()
    });
    bad_input.map_or(written, Err)?;
    Ok(Exported { table: name, rows, thinned: manifest.thinning(name), ending })
}

fn files_of(
    folder: &Path,
    manifest: &Manifest,
    table: Option<&str>,
) -> Result<(&'static str, Vec<PathBuf>), Error> {
    let mut tables: Vec<(_, Vec<_>)> = match manifest.work {
        Work::Sweep(_) => vec![("results", vec![(0, sweep::table(folder, manifest)?)])],
        Work::Run(_) => Topic::ALL
            .map(|topic| {
                (topic.name(), disk::numbered(&folder.join(topic.name()), series::EXTENSION))
            })
            .into(),
    };
    tables.retain(|(_, files)| !files.is_empty());
    let Some((name, files)) =
        tables.iter().find(|(name, _)| table.is_none_or(|table| table == *name))
    else {
        let (what, hint) = match table.filter(|_| !tables.is_empty()) {
            Some(table) => {
                (format!(" `{table}`"), suggest_or_list(table, tables.iter().map(|table| table.0)))
            }
            None => (String::new(), "see `[record]` in its scene, or resume the run".into()),
        };
        let mut message = format!("{} has no table{what}", folder.display());
        if manifest.ending.as_ref().is_some_and(|ending| *ending != Ending::Finished) {
            message += &format!("; its run {}", Folder::ending(folder, manifest));
        }
        return Err(Error::input(message, hint));
    };
    if let Some((gap, _)) = (0..).zip(files).find(|(expected, file)| file.0 != *expected) {
        let missing = disk::number_in(&folder.join(name), gap, series::EXTENSION);
        return Err(Error::input(format!("{} is missing", missing.display()), "put it back"));
    }
    Ok((name, files.iter().map(|file| file.1.clone()).collect()))
}
