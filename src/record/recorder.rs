//! All the tables of one run.

use super::schedule::{Rate, Schedule};
use super::series::{Progress, Series};
use super::topics::Subject;
use crate::archive::{Misfit, fits};
use crate::diagnostic::Error;
use crate::model::Model;
use crate::runtime::Simulation;
use std::path::{Path, PathBuf};

pub struct Recorder(Vec<Table>);

struct Table {
    subject: Subject,
    every: u64,
    series: Series,
}

impl Recorder {
    /// Writes nothing yet.
    pub fn new(model: &Model, schedule: &Schedule, folder: &Path) -> Result<Self, Error> {
        let (recording, mut tables) = (&model.scene.recording, Vec::new());
        for wanted in &recording.tables {
            let name = wanted.topic.name();
            let Some(&Rate { every, one_in }) = schedule.get(name) else { continue };
            let Some(subject) = Subject::new(model, wanted, one_in)? else { continue };
            let headings = subject.headings(wanted.topic);
            let series = Series::new(folder.join(name), headings, recording.rows_per_file);
            tables.push(Table { subject, every, series });
        }
        Ok(Self(tables))
    }

    /// Adds the rows that are due. At a run's first and last tick, all are. If the trajectories get a
    /// frame, it gives the number of actors in that.
    pub fn record(
        &mut self,
        simulation: &Simulation,
        is_at_an_end: bool,
    ) -> Result<Option<usize>, Error> {
        let now = simulation.now();
        let mut frame = None;
        for Table { subject, every, series } in &mut self.0 {
            if (is_at_an_end || now.is_multiple_of(*every)) && series.progress.tick != Some(now) {
                series.progress.tick = Some(now);
                let before = series.pushed;
                subject.record(simulation, series)?;
                if matches!(subject, Subject::Trajectories(_)) {
                    frame = Some(series.pushed - before);
                }
            }
        }
        Ok(frame)
    }

    pub fn flush(&mut self) -> Result<(), Error> {
        self.0.iter_mut().try_for_each(|table| table.series.flush())
    }

    /// What a checkpoint must hold. The files that it counts as full are on disk by then.
    pub fn progress(&mut self) -> Result<Vec<&Progress>, Error> {
        self.0.iter_mut().try_for_each(|table| table.series.wait().map(drop))?;
        Ok(self.0.iter().map(|table| &table.series.progress).collect())
    }

    /// A table keeps the columns that it began with, so that all its files can be read as one.
    pub fn restore(&mut self, saved: Vec<Progress>) -> Result<(), Misfit> {
        fits(saved.len() == self.0.len())?;
        for (table, progress) in self.0.iter_mut().zip(saved) {
            fits(progress.rows.can_take(&table.series.progress.rows.headings))?;
            table.series.progress = progress;
        }
        Ok(())
    }

    /// Makes the files agree with what was restored, and gives any that have gone missing.
    pub fn cut_back(&mut self) -> Result<Vec<PathBuf>, Error> {
        self.0.iter_mut().filter_map(|table| table.series.cut_back().transpose()).collect()
    }
}
