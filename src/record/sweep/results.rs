//! `results.csv` and `results.parquet`: a row for each finished run, in the order of the runs.

use super::journal::{self, Entry, Extent, Journals};
use super::plan::candidates;
use super::runner::Runner;
use super::{RESULTS_CSV, RESULTS_PARQUET};
use crate::base::diagnostic::Error;
use crate::base::limits;
use crate::record::disk;
use crate::record::folder::manifest::Manifest;
use crate::record::rows::{Cell, CsvWriter, Heading, ParquetWriter, Rows, Sort, add_headings};
use crate::record::tables::bodies::Part;
use serde::Serialize;
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::Path;

const ROWS_IN_A_GROUP: usize = 1 << 14;

/// What a sweep's folder holds, which is all that its table depends on.
pub struct Results {
    pub runner: Runner,
    pub journals: Journals,
    /// The columns that the metrics and probes have at the first valid point.
    declared: Vec<Part>,
}

#[derive(Debug, Default, Serialize)]
pub struct Tally {
    pub runs: u64,
    /// By this command.
    pub ran: u64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ran_by_rank: Vec<u64>,
    pub failed: u64,
    /// The runs that ended with an expectation unmet.
    pub unmet: u64,
    /// Left to other shards.
    pub missing: u64,
    #[serde(skip)]
    pub first_failure: Option<FailedRun>,
    #[serde(skip)]
    pub first_unmet: Option<FailedRun>,
    #[serde(skip)]
    pub first_warned: Option<FailedRun>,
}

/// What went wrong in a run, and what it takes to do that run again.
#[derive(Debug)]
pub struct FailedRun {
    pub run: u64,
    pub seed: u64,
    pub changes: Vec<String>,
    pub words: String,
}

impl Results {
    pub fn open(folder: &Path, manifest: &Manifest) -> Result<Self, Error> {
        let runner = Runner::new(folder, manifest)?;
        let model = candidates(&runner.design)
            .find_map(|changes| runner.model(&changes, manifest.seed).ok());
        let measures = model.iter().flat_map(|model| model.vocabulary.measures.iter());
        Ok(Self {
            declared: measures.flat_map(|(name, ty)| Part::all_of(name, *ty)).collect(),
            journals: Journals { folder: folder.into(), fingerprint: manifest.fingerprint() },
            runner,
        })
    }

    /// Tables every run that any command has done. `replicates` is how many this one asks for.
    pub fn write(&self, replicates: u64) -> Result<Tally, Error> {
        loop {
            let closed = journal::closed(&self.journals.folder);
            let tally = self.write_once(replicates)?;
            // Without locks, this table may have replaced the fuller one of a shard that just ended.
            if journal::closed(&self.journals.folder) == closed {
                return Ok(tally);
            }
        }
    }

    fn write_once(&self, asked: u64) -> Result<Tally, Error> {
        let folder = &self.journals.folder;
        let files = journal::extents(folder)?;
        let replicates = self.replicates(&files, asked)?;
        let runs = self.runner.design.points() * replicates;
        let mut tally = Tally { runs, missing: runs, ..Tally::default() };
        let measures = self.columns_of_measures(&files)?;
        let headings = self.headings(&measures);
        let mut rows = Rows::new(headings.clone());
        let mut csv_outcome = Ok(());
        let written = disk::replace(&folder.join(RESULTS_PARQUET), |out| {
            let mut parquet = ParquetWriter::new(out, &headings)?;
            csv_outcome = disk::replace(&folder.join(RESULTS_CSV), |out| {
                let mut csv = CsvWriter::new(out, headings.iter().map(|heading| &*heading.name))?;
                self.journals.in_order(
                    &files,
                    runs,
                    |entry| entry.run(replicates),
                    |run, entry| {
                        let cells = self.cells(run, &entry, &measures);
                        csv.row(cells.iter().copied())?;
                        rows.push(&cells);
                        if rows.len() == ROWS_IN_A_GROUP {
                            parquet.write(&rows)?;
                            rows.clear();
                        }
                        self.count(run, entry, &mut tally);
                        Ok(())
                    },
                )?;
                csv.finish()
            });
            csv_outcome.as_ref().map_err(|_| std::io::ErrorKind::Other)?;
            parquet.write(&rows)?;
            parquet.finish()
        });
        csv_outcome.and(written).map(|()| tally)
    }

    fn replicates(&self, files: &[Extent], asked: u64) -> Result<u64, Error> {
        let mut last = 0;
        self.journals.scan(files, |entry, _| last = last.max(entry.replicate))?;
        Ok(last.saturating_add(1).max(asked).min(limits::SWEEP_RUNS / self.runner.design.points()))
    }

    /// A metric's type can depend on the values that are varied, so the results have the last word.
    fn columns_of_measures(&self, files: &[Extent]) -> Result<Vec<(String, Sort)>, Error> {
        let mut found: BTreeMap<String, Sort> = BTreeMap::new();
        self.journals.scan(files, |entry, _| {
            for (name, value) in &entry.measures {
                if let Some(sort) = sort_of(cell(value)) {
                    found
                        .entry(name.clone())
                        .and_modify(|known| *known = known.join(sort))
                        .or_insert(sort);
                }
            }
        })?;
        let declared = self
            .declared
            .iter()
            .map(|part| found.remove_entry(&part.heading()).unwrap_or((part.heading(), part.sort)));
        let declared: Vec<_> = declared.collect();
        Ok(declared.into_iter().chain(found).collect())
    }

    fn count(&self, run: u64, entry: Entry, tally: &mut Tally) {
        tally.missing -= 1;
        tally.failed += u64::from(entry.error.is_some());
        tally.unmet += u64::from(entry.expectations_met == Some(false));
        let setback = |words| FailedRun {
            run,
            seed: self.runner.seed(entry.replicate),
            changes: self.runner.design.changes(entry.point),
            words,
        };
        tally.first_failure = tally.first_failure.take().or_else(|| entry.error.map(setback));
        tally.first_unmet = tally.first_unmet.take().or_else(|| entry.unmet.map(setback));
        tally.first_warned = tally.first_warned.take().or_else(|| entry.warning.map(setback));
    }

    fn headings(&self, measures: &[(String, Sort)]) -> Vec<Heading> {
        let mut headings = vec![
            Heading::always("run", Sort::Integer),
            Heading::always("replicate", Sort::Integer),
            Heading::always("seed", Sort::Unsigned),
            Heading::always("status", Sort::Text),
            Heading::optional("state_hash", Sort::Text),
            Heading::always("ticks", Sort::Integer),
            Heading::optional("actors", Sort::Integer),
            Heading::optional("expectations_met", Sort::Truth),
            Heading::optional("error", Sort::Text),
        ];
        let varied = self.runner.design.axes().map(|axis| {
            let sorts = axis.values.iter().filter_map(|value| sort_of(given(value)));
            (axis.key.clone(), sorts.reduce(Sort::join).unwrap_or(Sort::Text))
        });
        add_headings(&mut headings, "varied", varied);
        add_headings(&mut headings, "metrics", measures.iter().cloned());
        // The error is long and mostly empty, so it goes last.
        headings[8..].rotate_left(1);
        headings
    }

    fn cells<'a>(
        &'a self,
        run: u64,
        entry: &'a Entry,
        measures: &[(String, Sort)],
    ) -> Vec<Cell<'a>> {
        let text = |text: &'a Option<String>| text.as_deref().map_or(Cell::Missing, Cell::Text);
        let mut cells = vec![
            Cell::Integer(run as i64),
            Cell::Integer(entry.replicate as i64),
            Cell::Unsigned(self.runner.seed(entry.replicate)),
            Cell::Text(if entry.error.is_some() { "failed" } else { "ok" }),
            text(&entry.state_hash),
            Cell::Integer(entry.ticks as i64),
            entry.actors.map_or(Cell::Missing, |count| Cell::Integer(count.into())),
            entry.expectations_met.map_or(Cell::Missing, Cell::Truth),
        ];
        cells.extend(self.runner.design.values(entry.point).into_iter().map(given));
        cells.extend(
            measures.iter().map(|(name, _)| entry.measures.get(name).map_or(Cell::Missing, cell)),
        );
        cells.push(text(&entry.error));
        cells
    }
}

/// A value as it was typed.
fn given(text: &str) -> Cell<'_> {
    let number = text.parse().ok().filter(|number: &f64| number.is_finite());
    let plain = text.parse().ok().map(Cell::Integer).or(number.map(Cell::Double));
    plain.or(text.parse().ok().map(Cell::Truth)).unwrap_or(Cell::Text(text))
}

fn cell(value: &Value) -> Cell<'_> {
    match value {
        Value::Number(number) => number
            .as_i64()
            .map(Cell::Integer)
            .or(number.as_f64().map(Cell::Double))
            .unwrap_or(Cell::Missing),
        Value::Bool(truth) => Cell::Truth(*truth),
        Value::String(text) => Cell::Text(text),
        _ => Cell::Missing,
    }
}

fn sort_of(cell: Cell<'_>) -> Option<Sort> {
    match cell {
        Cell::Missing => None,
        Cell::Integer(_) => Some(Sort::Integer),
        Cell::Unsigned(_) => Some(Sort::Unsigned),
        Cell::Single(_) => Some(Sort::Single),
        Cell::Double(_) => Some(Sort::Double),
        Cell::Truth(_) => Some(Sort::Truth),
        Cell::Text(_) => Some(Sort::Text),
    }
}
