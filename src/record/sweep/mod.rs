//! Sweeps: many runs of one scene, and a table of their results.

mod adoption;

mod journal;
mod plan;
mod points;
#[cfg(feature = "mpi")]
pub mod ranks;
mod results;
mod runner;
#[cfg(test)]
mod tests;

pub use plan::{Plan, Shard};
pub use results::{FailedRun, Tally};

use super::folder::Folder;
use super::folder::inputs::Inputs;
use super::folder::manifest::{Manifest, Work};
use super::folder::names::{RESULTS_CSV, RESULTS_PARQUET};
use crate::base::diagnostic::{Error, Problem};
use crate::runtime::Options;
use journal::{Entry, Journal, Journals};
use plan::Checked;
use results::Results;
use runner::{Job, Runner};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

pub struct Sweep {
    folder: Folder,
    results: Results,
    replicates: u64,
    options: Options,
    /// Of the scene and its specs, with any of the values.
    pub warnings: Vec<Problem>,
    /// The runs that this command has to do.
    pub to_do: u64,
    queue: Mutex<Queue>,
}

/// Where workers get runs and hand in results.
struct Queue {
    waiting: Box<dyn Iterator<Item = u64> + Send>,
    journal: Journal,
    error: Option<Error>,
}

/// The Parquet file of a sweep's results. One that was killed has more in its journals than in its
/// table, which is then brought up to date.
pub fn table(folder: &Path, manifest: &Manifest) -> Result<PathBuf, Error> {
    let path = folder.join(RESULTS_PARQUET);
    let rows = csv::Reader::from_path(folder.join(RESULTS_CSV)).map(|mut it| it.records().count());
    let journals = Journals { folder: folder.into(), fingerprint: manifest.fingerprint() };
    if !path.exists() || rows.unwrap_or(0) < journals.runs_done()? {
        Results::open(folder, manifest)?.write(1)?;
    }
    Ok(path)
}

impl Sweep {
    pub fn open(plan: &Plan<'_>) -> Result<Self, Error> {
        let Checked { design, models, warnings } = plan.check()?;
        let scenes: Vec<_> = models.iter().map(|model| &*model.scene).collect();
        let (inputs, contents) = Inputs::gather(&scenes)?;
        let seed = scenes[0].run.seed;
        let runs = design.points() * plan.replicates;
        let asked = Manifest::new(seed, plan.options.changes(), inputs, Work::Sweep(design));
        let (folder, manifest) = adoption::adopt(plan, &asked, &contents)?;
        let results = Results::open(plan.folder, &manifest)?;

        let shard = plan.shard.unwrap_or(Shard { index: 0, count: 1 });
        let journal = results.journals.claim(shard)?;
        let mut done = vec![0u8; runs.div_ceil(8) as usize];
        results.journals.scan(&journal::extents(plan.folder)?, |entry, _| {
            if let Some(run) = entry.run(plan.replicates).filter(|run| *run < runs) {
                done[run as usize / 8] |= 1 << (run % 8);
            }
        })?;
        let is_missing = move |run: &u64| done[*run as usize / 8] >> (run % 8) & 1 == 0;
        let own = (shard.index..runs).step_by(shard.count as usize);
        let to_do = own.clone().filter(&is_missing).count() as u64;
        let queue = Queue { waiting: Box::new(own.filter(is_missing)), journal, error: None };
        Ok(Self {
            folder,
            results,
            replicates: plan.replicates,
            options: plan.options.clone(),
            warnings,
            to_do,
            queue: Mutex::new(queue),
        })
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes a worker's last result and gives it its next run. After an error there is none.
    fn exchange(&self, result: Option<Entry>, progress: &impl Fn()) -> Option<Job> {
        let mut queue = self.queue();
        // A run that was interrupted has no result.
        queue.error = queue.error.take().or(self.options.interrupt.check().err());
        if let Some(entry) = result.filter(|_| queue.error.is_none()) {
            queue.error = queue.journal.add(&entry).err();
            progress();
        }
        let run = queue.waiting.next().filter(|_| queue.error.is_none())?;
        Some(Job { point: run / self.replicates, replicate: run % self.replicates })
    }

    /// Does runs until none is waiting, and calls `progress` after each.
    pub fn work(&self, progress: &(impl Fn() + Sync)) -> Result<(), Error> {
        // With fewer runs than threads, each run gets several.
        let threads = self.options.thread_count()?;
        let workers = threads.min(self.to_do.max(1) as usize);
        let exchange = |result| self.exchange(result, progress);
        work(&self.results.runner, workers, threads / workers, exchange)
    }

    /// Writes the table of all that is done, by this process or any other.
    pub fn finish(self) -> Result<Tally, Error> {
        let error = self.queue().error.take();
        error.map_or_else(|| self.queue().journal.close(), Err)?;
        let _turn = self.folder.turn()?;
        Ok(Tally { ran: self.to_do, ..self.results.write(self.replicates)? })
    }
}

fn work(
    runner: &Runner,
    workers: usize,
    threads_each: usize,
    exchange: impl Fn(Option<Entry>) -> Option<Job> + Sync,
) -> Result<(), Error> {
    crate::base::pool::Pool::new(workers)?.map(0..workers, |_| {
        let mut result = None;
        while let Some(job) = exchange(result.take()) {
            result = Some(runner.run(job, threads_each));
        }
    });
    Ok(())
}
