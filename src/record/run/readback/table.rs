//! A recorded table, read a tick at a time. It holds one of its files in memory.

use super::file::{Column, damaged, read_columns};
use crate::base::diagnostic::{Error, Problem};
use crate::base::limits;
use crate::record::disk;
use crate::record::tables::series;
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};

pub struct Table {
    /// Those of which it has all the rows, in order.
    pub ticks: Vec<u64>,
    /// Each with the ticks of its first row and its last.
    files: Vec<(RangeInclusive<u64>, PathBuf)>,
    has_gap: bool,
    /// The place among `files` of the one that was read last, and its columns.
    open: Option<(usize, Vec<Column>)>,
}

/// Those rows of one tick that lie in one file.
pub struct Rows<'a> {
    pub range: Range<usize>,
    columns: &'a [Column],
    path: &'a Path,
}

impl Table {
    /// `None` if the folder has no file. A file with `full` rows may end in the middle of a tick.
    pub fn open(
        folder: &Path,
        full: usize,
        warnings: &mut Vec<Problem>,
    ) -> Result<Option<Self>, Error> {
        let found = disk::numbered(folder, series::EXTENSION);
        let is_there = |number: u64| found.binary_search_by_key(&number, |file| file.0).is_ok();
        let mut table = Self { ticks: Vec::new(), files: Vec::new(), has_gap: false, open: None };
        let mut partial = Vec::new();
        for (number, path) in &found {
            let cells = read_columns(path, 1)?.remove(0).cells;
            let Some((first, last)) = cells.first().zip(cells.last()) else { continue };
            let span = *first as u64..=*last as u64;
            if *number > 0 && !is_there(number - 1) {
                warnings.push(gap(folder, number - 1));
                table.has_gap = true;
                partial.push(*span.start());
            }
            if cells.len() >= full && !is_there(number + 1) {
                partial.push(*span.end());
            }
            table.ticks.extend(cells.chunk_by(f64::eq).map(|same| same[0] as u64));
            table.files.push((span, path.clone()));
        }
        if !table.ticks.is_sorted() {
            return Err(damaged(folder, "its files are not in order of `tick`"));
        }
        table.ticks.dedup();
        table.ticks.retain(|tick| !partial.contains(tick));
        Ok((!found.is_empty()).then_some(table))
    }

    /// Adds the ticks at which it was due and had no row, as when nobody is alive. `end` is the
    /// run's last tick, if all its rows are known to be on disk.
    pub fn add_empty_ticks(&mut self, first: u64, every: u64, end: Option<u64>) {
        let written = self.files.last().map(|file| *file.0.end());
        let is_cut_short = written != self.ticks.last().copied();
        let Some(last) = end.filter(|_| !is_cut_short).max(self.ticks.last().copied()) else {
            return;
        };
        if self.has_gap {
            return;
        }
        let multiples = (first.next_multiple_of(every)..=last).step_by(every as usize);
        let due = [first].into_iter().chain(multiples);
        let empty = due.filter(|tick| !self.has(*tick)).take(limits::FRAMES as usize);
        self.ticks.extend(empty.collect::<Vec<_>>());
        self.ticks.sort_unstable();
        self.ticks.dedup();
    }

    pub fn has(&self, tick: u64) -> bool {
        self.ticks.binary_search(&tick).is_ok()
    }

    /// Visits the rows of a tick, in their order.
    pub fn visit(
        &mut self,
        tick: u64,
        mut visit: impl FnMut(&Rows<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let first = self.files.partition_point(|file| *file.0.end() < tick);
        let files = self.files.iter().enumerate().skip(first);
        for (place, (_, path)) in files.take_while(|(_, file)| file.0.contains(&tick)) {
            let columns = match self.open.take().filter(|open| open.0 == place) {
                Some((_, columns)) => columns,
                None => read_columns(path, usize::MAX)?,
            };
            let columns = &self.open.insert((place, columns)).1;
            let before = |tick: u64| columns[0].cells.partition_point(|cell| *cell < tick as f64);
            visit(&Rows { range: before(tick)..before(tick + 1), columns, path })?;
        }
        Ok(())
    }
}

impl Rows<'_> {
    /// One of those that every such table has. They come before any that a user has named.
    pub fn column(&self, name: &str) -> Result<&Column, Error> {
        let found = self.columns.iter().find(|column| column.name == name);
        found.ok_or_else(|| self.damaged(&format!("it has no column `{name}`")))
    }

    pub fn vector(&self, [x, y, z]: [&str; 3]) -> Result<impl Fn(usize) -> [f64; 3], Error> {
        let columns = [self.column(x)?, self.column(y)?, self.column(z)?];
        Ok(move |row: usize| columns.map(|column| column.cells[row]))
    }

    /// The last `count` columns, which a user has named, and those before them. They go by their
    /// order, since a name that clashes is changed, and not by every version alike.
    pub fn split(&self, count: usize) -> Result<(&[Column], &[Column]), Error> {
        let start = self.columns.len().checked_sub(count).filter(|start| *start >= 2);
        let start = start.ok_or_else(|| self.damaged("it has too few columns"))?;
        Ok(self.columns.split_at(start))
    }

    pub fn damaged(&self, why: &str) -> Error {
        damaged(self.path, why)
    }
}

fn gap(folder: &Path, number: u64) -> Problem {
    let missing = disk::number_in(folder, number, series::EXTENSION);
    Problem {
        message: format!("{} is missing, so its table has a gap", missing.display()),
        hint: "put it back to see those ticks".into(),
        location: None,
    }
}
