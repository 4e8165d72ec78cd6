//! Sweeps: many runs of one scene, and a table of their results.

mod design;
mod journal;
#[cfg(feature = "mpi")]
pub mod ranks;
mod results;
mod runner;

pub use design::Design;
pub use results::Tally;

use super::bodies::Part;
use super::disk::Claim;
use super::folder::Folder;
use super::inputs::Inputs;
use super::manifest::{MANIFEST, Manifest, Work};
use super::table::Sort;
use crate::diagnostic::{Error, Sources};
use crate::limits;
use crate::model::Model;
use crate::runtime::Options;
use journal::{Entry, Journal, Journals};
use runner::{Job, Runner};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

pub const RESULTS_PARQUET: &str = "results.parquet";
const RESULTS_CSV: &str = "results.csv";
/// If none of this many points is a valid scene, it is the command that is wrong.
const POINTS_TRIED: u64 = 64;

/// What a sweep is to do, as the command line says it.
pub struct Plan<'a> {
    pub scene: &'a Path,
    pub options: Options,
    pub vary: &'a [String],
    pub sample: &'a [String],
    pub samples: u64,
    pub replicates: u64,
    pub shard: Option<Shard>,
    pub folder: &'a Path,
    pub force: bool,
}

/// The runs whose number leaves `index` when divided by `count`.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    pub index: u64,
    pub count: u64,
}

pub struct Sweep {
    folder: Folder,
    runner: Runner,
    replicates: u64,
    /// The columns that the metrics and probes have at the first point.
    measures: Vec<Part>,
    journals: Journals,
    options: Options,
    /// The runs that this command has to do.
    pub to_do: u64,
    desk: Mutex<Desk>,
}

/// Where workers get runs and hand in results.
struct Desk {
    waiting: Box<dyn Iterator<Item = u64> + Send>,
    journal: Journal,
    error: Option<Error>,
}

/// All that a sweep writes besides its manifest and inputs.
pub fn files(folder: &Path) -> Vec<PathBuf> {
    [journal::files(folder), vec![folder.join(RESULTS_CSV), folder.join(RESULTS_PARQUET)]].concat()
}

impl Plan<'_> {
    fn model(&self, changes: &[String]) -> Result<Model, Error> {
        let mut sources = Sources::default();
        let file = sources.open(self.scene)?;
        changes.iter().fold(self.options.clone(), Options::vary).model(sources, file)
    }

    fn design(&self, seed: u64) -> Result<Design, Error> {
        let design = Design::new(self.vary, self.sample, self.samples, seed)?;
        if design.points().saturating_mul(self.replicates) > limits::SWEEP_RUNS {
            let message = format!("a sweep has at most {} runs", limits::SWEEP_RUNS);
            return Err(Error::input(message, "vary fewer values, or use --sample"));
        }
        Ok(design)
    }

    /// The first valid point's model, then one for each value that may name another file.
    fn variants(&self, design: &Design) -> Result<Vec<Model>, Error> {
        let mut points = (0..design.points().min(POINTS_TRIED)).map(|point| design.changes(point));
        let valid = points.find(|changes| self.model(changes).is_ok()).unwrap_or(design.changes(0));
        let mut models = vec![self.model(&valid)?];
        for (index, axis) in design.axes().enumerate() {
            for value in axis.values.iter().filter(|value| value.parse::<f64>().is_err()) {
                let mut changes = valid.clone();
                changes[index] = format!("{}={value}", axis.key);
                models.extend(self.model(&changes));
            }
        }
        Ok(models)
    }

    /// Takes the folder, and makes it this sweep's unless it is already.
    fn folder(
        &self,
        manifest: &Manifest,
        contents: &super::inputs::Contents,
    ) -> Result<Folder, Error> {
        let has_manifest = || self.folder.join(MANIFEST).exists();
        if !self.force {
            // Another shard may write the manifest at any moment, and it is the first thing written.
            Folder::expect_empty(self.folder)
                .or_else(|error| has_manifest().then_some(()).ok_or(error))?;
        }
        let folder = Folder::take(
            self.folder,
            if self.shard.is_some() { Claim::Shared } else { Claim::Sole },
        )?;
        let _turn = folder.turn()?;
        if self.force || !has_manifest() {
            folder.begin(manifest, contents)?;
            return Ok(folder);
        }
        let old = Manifest::read(self.folder)?;
        if old.fingerprint() != manifest.fingerprint() || old.sillage != manifest.sillage {
            let message = format!(
                "{} holds results of other inputs or values, or of another version",
                self.folder.display()
            );
            return Err(Error::input(message, "choose another folder, or add --force"));
        }
        if manifest.inputs.read(self.folder).is_err() {
            manifest.inputs.write(contents, self.folder)?;
        }
        Ok(folder)
    }
}

impl Sweep {
    pub fn open(plan: &Plan<'_>) -> Result<Self, Error> {
        plan.options.thread_count()?;
        // The samples depend on the seed, and it may take their values to make the scene valid.
        let seed = plan.variants(&plan.design(0)?)?[0].scene.run.seed;
        let design = plan.design(seed)?;
        let models = plan.variants(&design)?;
        let (inputs, contents) =
            Inputs::gather(&models.iter().map(|model| &model.scene).collect::<Vec<_>>())?;
        let manifest =
            Manifest::new(seed, plan.options.changes(), inputs, Work::Sweep(design.clone()));
        let folder = plan.folder(&manifest, &contents)?;

        let journals = Journals { folder: plan.folder.into(), fingerprint: manifest.fingerprint() };
        let Shard { index, count } = plan.shard.unwrap_or(Shard { index: 0, count: 1 });
        let journal = journals.open(&format!("{index}-of-{count}"))?;
        let measures = models[0].vocabulary.measures.iter();
        let mut sweep = Self {
            folder,
            runner: Runner::new(plan.folder, &manifest, design)?,
            replicates: plan.replicates,
            measures: measures
                .flat_map(|(name, ty)| Part::all_of(name, *ty, Sort::Double))
                .collect(),
            journals,
            options: plan.options.clone(),
            to_do: 0,
            desk: Mutex::new(Desk { waiting: Box::new(std::iter::empty()), journal, error: None }),
        };
        let mut done = vec![0u8; sweep.runs().div_ceil(8) as usize];
        sweep.journals.scan(&journal::extents(plan.folder)?, |entry, _| {
            sweep
                .run_of(&entry)
                .into_iter()
                .for_each(|run| done[run as usize / 8] |= 1 << (run % 8));
        })?;
        let is_missing = move |run: &u64| done[*run as usize / 8] >> (run % 8) & 1 == 0;
        let own = (index..sweep.runs()).step_by(count as usize);
        sweep.to_do = own.clone().filter(&is_missing).count() as u64;
        sweep.desk().waiting = Box::new(own.filter(is_missing));
        Ok(sweep)
    }

    fn runs(&self) -> u64 {
        self.runner.design.points() * self.replicates
    }

    /// `None` for a replicate that an earlier command asked for and this one does not.
    fn run_of(&self, entry: &Entry) -> Option<u64> {
        let is_asked_for =
            entry.point < self.runner.design.points() && entry.replicate < self.replicates;
        is_asked_for.then(|| entry.point * self.replicates + entry.replicate)
    }

    fn desk(&self) -> MutexGuard<'_, Desk> {
        self.desk.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes a worker's last result and gives it its next run. Once a write has failed there is none.
    fn exchange(&self, result: Option<Entry>, progress: &impl Fn()) -> Option<Job> {
        let mut desk = self.desk();
        if let Some(entry) = result.filter(|_| desk.error.is_none()) {
            desk.error = desk.journal.add(&entry).err();
            progress();
        }
        let run = desk.waiting.next().filter(|_| desk.error.is_none())?;
        Some((run / self.replicates, run % self.replicates))
    }

    /// Does runs until none is waiting, and calls `progress` after each.
    pub fn work(&self, progress: &(impl Fn() + Sync)) -> Result<(), Error> {
        // With fewer runs than threads, each run gets several.
        let threads = self.options.thread_count()?;
        let workers = threads.min(self.to_do.max(1) as usize);
        work(&self.runner, workers, threads / workers, |result| self.exchange(result, progress))
    }

    /// Writes the table of all that is done, by this process or any other.
    pub fn finish(self) -> Result<Tally, Error> {
        let error = self.desk().error.take();
        error.map_or_else(|| self.desk().journal.sync(), Err)?;
        let _turn = self.folder.turn()?;
        Ok(Tally { ran: self.to_do, ..self.write_results()? })
    }
}

fn work(
    runner: &Runner,
    workers: usize,
    threads_each: usize,
    exchange: impl Fn(Option<Entry>) -> Option<Job> + Sync,
) -> Result<(), Error> {
    crate::pool::Pool::new(workers)?.map(0..workers, |_| {
        let mut result = None;
        while let Some(job) = exchange(result.take()) {
            result = Some(runner.run(job, threads_each));
        }
    });
    Ok(())
}
