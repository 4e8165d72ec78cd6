//! All the tables of one run.

use super::schedule::{Rate, Schedule};
use super::series::{Progress, Series};
use super::thinning::{SavedThinned, Thinned, Thinning};
use super::topics::TableContents;
use crate::base::archive::{CorruptState, fits};
use crate::base::diagnostic::Error;
use crate::model::Model;
use crate::runtime::Simulation;
use std::path::{Path, PathBuf};

pub struct Recorder(Vec<Table>);

struct Table {
    name: &'static str,
    contents: TableContents,
    rate: Rate,
    thinning: Thinning,
    series: Series,
    /// Whether the run is known to end where its scene says.
    has_end: bool,
}

impl Table {
    fn is_due(&mut self, simulation: &Simulation) -> bool {
        let now = simulation.now();
        if !now.is_multiple_of(self.rate.every) {
            return false;
        }
        // The last row has every metric, however dear. A longer run's would not, so it waits for the end.
        if self.has_end && simulation.ticks_left() == 0 && !self.rate.metrics.is_empty() {
            return false;
        }
        let TableContents::Trajectories(bodies) = &self.contents else { return true };
        let interval = self.rate.interval(bodies.subset.size(simulation));
        self.thinning.widest = self.thinning.widest.max(interval);
        now.is_multiple_of(interval)
    }
}

impl Recorder {
    /// Writes nothing yet. A rank that is not the leader has no folder.
    pub fn new(model: &Model, schedule: &Schedule, folder: Option<&Path>) -> Result<Self, Error> {
        let recording = &model.scene.recording;
        let mut tables = Vec::new();
        for wanted in &recording.tables {
            let name = wanted.topic.name();
            let Some(rate) = schedule.get(name).cloned() else { continue };
            let Some(contents) = TableContents::new(model, wanted, &rate)? else { continue };
            let headings = contents.headings(wanted.topic);
            let series =
                Series::new(folder.map(|it| it.join(name)), headings, recording.rows_per_file);
            tables.push(Table {
                name,
                contents,
                thinning: Thinning::of(&rate),
                rate,
                series,
                has_end: true,
            });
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
        let now = Some(simulation.now());
        let mut frame = None;
        for table in &mut self.0 {
            if table.series.progress.tick == now || !(is_at_an_end || table.is_due(simulation)) {
                continue;
            }
            table.series.progress.tick = now;
            if let Some(shares) =
                table.contents.record(simulation, is_at_an_end, &mut table.series)?
            {
                frame = Some(shares.iter().map(|share| share.recorded).sum());
                for (kind, share) in simulation.scene().kinds.iter().zip(shares) {
                    table.thinning.note(&kind.name.text, share);
                }
            }
        }
        Ok(frame)
    }

    /// The metrics and probes that a row is due to have at this tick.
    pub fn measures_due(&self, now: u64) -> Vec<usize> {
        let tables = self.0.iter().filter(|table| now.is_multiple_of(table.rate.every));
        tables.flat_map(|table| table.contents.measures_due(now)).collect()
    }

    /// For a run that goes on for as long as a program steps it.
    pub fn expect_no_end(&mut self) {
        self.0.iter_mut().for_each(|table| table.has_end = false);
    }

    /// Adds the births of an edit, which come after the other rows of its tick.
    pub fn record_edit(&mut self, simulation: &Simulation) -> Result<(), Error> {
        let mut events =
            self.0.iter_mut().filter(|it| matches!(it.contents, TableContents::Events(_)));
        events.try_for_each(|it| it.contents.record(simulation, false, &mut it.series).map(drop))
    }

    pub fn thinned(&self) -> Thinned {
        let thinned = self.0.iter().filter(|table| table.thinning.leaves_out_anything());
        thinned.map(|table| (table.name.into(), table.thinning.clone())).collect()
    }

    /// It goes up whenever a table is thinned in a new way.
    pub fn ways_thinned(&self) -> usize {
        let ways = |it: &Thinning| it.kinds.len() + usize::from(it.widest > it.every);
        self.0.iter().map(|table| ways(&table.thinning)).sum()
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
    pub fn restore(
        &mut self,
        saved: Vec<Progress>,
        mut thinned: SavedThinned,
    ) -> Result<(), CorruptState> {
        fits(saved.len() == self.0.len())?;
        for (table, progress) in self.0.iter_mut().zip(saved) {
            fits(progress.rows.can_take(&table.series.progress.rows.headings))?;
            table.series.progress = progress;
            table.thinning = Thinning::of(&table.rate);
            if let Some(saved) = thinned.remove(table.name) {
                table.thinning.restore(saved);
            }
        }
        Ok(())
    }

    /// Makes the files agree with what was restored, and gives any that have gone missing.
    pub fn cut_back(&mut self) -> Result<Vec<PathBuf>, Error> {
        self.0.iter_mut().filter_map(|table| table.series.cut_back().transpose()).collect()
    }
}
