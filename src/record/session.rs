//! A run that is being recorded: begun, resumed or forked, and then run to its end.

use super::bodies::write_final_state;
use super::checkpoint::{self, Checkpoint, PICTURE_TRAILS, TABLES, Unusable};
use super::disk::{self, Claim};
use super::folder::{FINAL_STATE, Folder, PICTURE};
use super::inputs::{Contents, Inputs};
use super::manifest::{Branching, Manifest, Run, Work};
use super::recorder::Recorder;
use super::schedule::schedule;
use super::series::Progress;
use crate::archive::Misfit;
use crate::diagnostic::{Error, Problem};
use crate::model::Model;
use crate::runtime::{Options, Simulation};
use std::path::{Path, PathBuf};
use std::time::Instant;

pub struct Session {
    pub simulation: Simulation,
    /// What the onlooker had put in the checkpoint.
    pub keepsake: Vec<u8>,
    pub warnings: Vec<Problem>,
    has_picture: bool,
    keeper: Keeper,
}

/// Where a new run goes.
pub struct Destination {
    /// `None` for a new folder under `runs/`.
    pub folder: Option<PathBuf>,
    pub force: bool,
    pub picture: bool,
}

pub struct Fork<'a> {
    /// A run's folder, or one of its checkpoints.
    pub from: &'a Path,
    pub seed: Option<u64>,
    pub ticks: Option<u64>,
    pub changes: &'a [String],
}

pub trait Onlooker: Send {
    /// Called after each tick. It says whether to go on.
    fn watch(&mut self, simulation: &Simulation) -> bool;
    /// What it wants back if the run is resumed from here.
    fn keepsake(&self) -> Vec<u8>;
}

/// All of a session that writes.
struct Keeper {
    /// Before the folder, so that it is dropped while the lock is still held.
    recorder: Recorder,
    folder: Folder,
    fingerprint: u64,
    /// The tick of the last checkpoint, and when that was written or the session began.
    saved: (Option<u64>, Instant),
}

/// A run as its folder has it.
struct Stored {
    simulation: Simulation,
    /// `None` if it had no checkpoint yet.
    tables: Option<Vec<Progress>>,
    keepsake: Vec<u8>,
}

impl Session {
    pub fn begin(scene: &Path, options: &Options, to: &Destination) -> Result<Self, Error> {
        to.check()?;
        let simulation = Simulation::load(scene, options)?;
        let inputs = Inputs::gather(&[&simulation.model.scene])?;
        Self::create(simulation, options.changes(), inputs, Vec::new(), to)
    }

    /// `means` has no change to the scene. `ticks` is a new total.
    pub fn resume(path: &Path, ticks: Option<u64>, means: &Options) -> Result<Self, Error> {
        read_run(path)?;
        let folder = Folder::take(path, Claim::Sole)?;
        let ((mut manifest, run), mut warnings) = (read_run(path)?, Vec::new());
        manifest.inputs.read(path)?;
        let fingerprint = manifest.fingerprint();
        let checkpoint = Checkpoint::latest(path, fingerprint, &mut warnings)?;
        if checkpoint.is_none() && !run.forks.is_empty() {
            return Err(no_checkpoint(path, "fork it again, with --force"));
        }
        set_total(&mut manifest.overrides, ticks);
        let Stored { simulation, tables, keepsake } = load(path, &manifest, checkpoint, means)?;
        let (now, is_saved) = (simulation.now(), tables.is_some());
        let mut recorder = Recorder::new(&simulation.model, &run.tables, path)?;
        tables.map(|tables| recorder.restore(tables)).transpose()?;

        ticks.map(|_| manifest.write(path)).transpose()?;
        checkpoint::remove_after(path, now)?;
        disk::remove(&path.join(FINAL_STATE))?;
        run.picture.then(|| disk::remove(&path.join(PICTURE))).transpose()?;
        warnings.extend(recorder.cut_back()?.iter().map(|file| Problem {
            message: format!("{} is missing, so its table has a gap", file.display()),
            hint: "the run goes on all the same".into(),
            location: None,
        }));
        if !is_saved {
            recorder.record(&simulation, true)?;
        }
        let keeper = Keeper {
            folder,
            recorder,
            fingerprint,
            saved: (is_saved.then_some(now), Instant::now()),
        };
        Ok(Self { simulation, keepsake, warnings, has_picture: run.picture, keeper })
    }

    /// A new run that goes on from another's checkpoint, and leaves that one as it is.
    pub fn fork(fork: &Fork<'_>, means: &Options, to: &Destination) -> Result<Self, Error> {
        to.check()?;
        let (is_file, mut warnings) = (fork.from.is_file(), Vec::new());
        let parent = if is_file { fork.from.with_file_name("..") } else { fork.from.into() };
        let (mut manifest, Run { mut forks, .. }) = read_run(&parent)?;
        let contents = manifest.inputs.read(&parent)?;
        let checkpoint = if is_file {
            Checkpoint::read(fork.from, manifest.fingerprint()).map_err(|why| match why {
                Unusable::Damaged(why) => Error::input(why, "fork from another checkpoint"),
                Unusable::Refused(error) => error,
            })?
        } else {
            Checkpoint::latest(&parent, manifest.fingerprint(), &mut warnings)?
                .ok_or_else(|| no_checkpoint(&parent, "resume it first"))?
        };
        let (of_run, changes): (Vec<_>, Vec<_>) =
            fork.changes.iter().cloned().partition(|change| {
                ["record", "run.ticks", "run.until", "run.checkpoint_", "run.max_"]
                    .iter()
                    .any(|key| change.starts_with(key))
            });
        manifest.overrides.extend(of_run);
        set_total(&mut manifest.overrides, fork.ticks);
        let mut simulation = load(&parent, &manifest, Some(checkpoint), means)?.simulation;
        simulation.fork(fork.seed, &changes)?;
        let (from, tick) = (fork.from.display().to_string(), simulation.now());
        forks.push(Branching { from, tick, seed: fork.seed, changes });
        let mut session =
            Self::create(simulation, manifest.overrides, (manifest.inputs, contents), forks, to)?;
        // It cannot be started again from its inputs.
        session.keeper.checkpoint(&session.simulation, &[])?;
        Ok(Self { warnings, ..session })
    }

    fn create(
        simulation: Simulation,
        overrides: Vec<String>,
        (inputs, contents): (Inputs, Contents),
        forks: Vec<Branching>,
        to: &Destination,
    ) -> Result<Self, Error> {
        let tables = schedule(&simulation);
        // Bad input leaves no folder behind.
        Recorder::new(&simulation.model, &tables, Path::new(""))?;
        let path = to.folder.clone().map_or_else(|| Folder::fresh(Path::new(&inputs.scene)), Ok)?;
        let mut recorder = Recorder::new(&simulation.model, &tables, &path)?;
        let folder = Folder::take(&path, Claim::Sole)?;
        to.check()?;
        let run = Work::Run(Run { tables, picture: to.picture, forks });
        let manifest = Manifest::new(simulation.environment.seed, overrides, inputs, run);
        folder.begin(&manifest, &contents)?;
        recorder.record(&simulation, true)?;
        let keeper = Keeper {
            folder,
            recorder,
            fingerprint: manifest.fingerprint(),
            saved: (None, Instant::now()),
        };
        Ok(Self {
            simulation,
            keepsake: Vec::new(),
            warnings: Vec::new(),
            has_picture: to.picture,
            keeper,
        })
    }

    pub fn folder(&self) -> &Path {
        &self.keeper.folder.path
    }

    /// Where the picture goes, if the run is to have one.
    pub fn picture(&self) -> Option<PathBuf> {
        self.has_picture.then(|| self.folder().join(PICTURE))
    }

    /// Runs until the end or until the onlooker says stop, and leaves a checkpoint either way.
    pub fn run(&mut self, onlooker: &mut impl Onlooker) -> Result<(), Error> {
        let Self { simulation, keeper, .. } = self;
        let ran = simulation.run_watched(|simulation| {
            keeper.recorder.record(simulation, false)?;
            let goes_on = onlooker.watch(simulation);
            if keeper.is_due(simulation) {
                keeper.checkpoint(simulation, &onlooker.keepsake())?;
            }
            Ok(goes_on)
        });
        if ran.is_err() && simulation.ticks_begun() > simulation.now() {
            // The rows that led up to a fault help to find it. The fault is the error to show.
            let _ = keeper.recorder.flush();
        }
        ran?;
        // The last tick's extra rows come after the checkpoint, as a longer run would not have them.
        keeper.save(simulation, &onlooker.keepsake())?;
        let is_over = simulation.ticks_left() == 0;
        keeper.recorder.record(simulation, is_over)?;
        keeper.recorder.flush()?;
        if is_over {
            write_final_state(simulation, &keeper.folder.path.join(FINAL_STATE))?;
        }
        Ok(())
    }
}

impl Destination {
    fn check(&self) -> Result<(), Error> {
        self.folder.as_deref().filter(|_| !self.force).map_or(Ok(()), Folder::expect_empty)
    }
}

impl Keeper {
    fn is_due(&self, simulation: &Simulation) -> bool {
        let run = &simulation.model.scene.run;
        simulation.outgrown.is_some()
            || run.checkpoint_every.is_some_and(|every| simulation.now().is_multiple_of(every))
            || self.saved.1.elapsed().as_secs_f64() >= run.checkpoint_seconds
    }

    /// The tables are brought up to date too, for whoever reads them while the run goes on.
    fn checkpoint(&mut self, simulation: &Simulation, keepsake: &[u8]) -> Result<(), Error> {
        self.save(simulation, keepsake)?;
        self.recorder.flush()
    }

    fn save(&mut self, simulation: &Simulation, keepsake: &[u8]) -> Result<(), Error> {
        if self.saved.0 != Some(simulation.now()) {
            let progress = self.recorder.progress()?;
            Checkpoint::write(&self.folder.path, simulation.now(), self.fingerprint, |saver| {
                saver.section(TABLES, 1, |saver| saver.put(&progress));
                saver.section(PICTURE_TRAILS, 1, |saver| saver.put(&keepsake));
                simulation.save(saver);
            })?;
            self.saved = (Some(simulation.now()), Instant::now());
        }
        Ok(())
    }
}

/// A run at its last sound checkpoint, and a warning for each that is not. Nothing is written.
pub fn last_state(folder: &Path, means: &Options) -> Result<(Simulation, Vec<Problem>), Error> {
    let ((manifest, _), mut warnings) = (read_run(folder)?, Vec::new());
    manifest.inputs.read(folder)?;
    let checkpoint = Checkpoint::latest(folder, manifest.fingerprint(), &mut warnings)?
        .ok_or_else(|| no_checkpoint(folder, "resume it first"))?;
    Ok((load(folder, &manifest, Some(checkpoint), means)?.simulation, warnings))
}

pub(super) fn read_run(folder: &Path) -> Result<(Manifest, Run), Error> {
    let manifest = Manifest::read(folder)?;
    match manifest.work.clone() {
        Work::Run(run) => Ok((manifest, run)),
        Work::Sweep(_) => Err(Error::input(
            format!("{} holds a sweep", folder.display()),
            "give the same `sillage sweep` command again, and it does what is missing",
        )),
    }
}

fn set_total(overrides: &mut Vec<String>, ticks: Option<u64>) {
    if let Some(ticks) = ticks {
        overrides.retain(|change| !change.starts_with("run.ticks="));
        overrides.push(format!("run.ticks={ticks}"));
    }
}

pub(super) fn model_of(
    folder: &Path,
    manifest: &Manifest,
    means: &Options,
) -> Result<Model, Error> {
    let options = manifest.overrides.iter().fold(means.clone(), Options::set);
    let (sources, file) = manifest.inputs.open(folder)?;
    options.model(sources, file)
}

fn load(
    folder: &Path,
    manifest: &Manifest,
    checkpoint: Option<Checkpoint>,
    means: &Options,
) -> Result<Stored, Error> {
    let model = model_of(folder, manifest, means)?;
    let Some(checkpoint) = checkpoint else {
        return Ok(Stored {
            simulation: Simulation::start(model, means)?,
            tables: None,
            keepsake: Vec::new(),
        });
    };
    let sections = checkpoint.sections()?;
    let tables = sections.get(TABLES, 1)?.ok_or(Misfit)?;
    let keepsake = sections.get(PICTURE_TRAILS, 1)?.unwrap_or_default();
    let simulation = Simulation::restore(model, means, &checkpoint.body)?;
    let (now, total) = (simulation.now(), simulation.model.scene.run.ticks);
    if total < now {
        let message = format!("the checkpoint is at tick {now}, beyond a total of {total}");
        return Err(Error::input(message, "--ticks counts from tick 0; ask for more"));
    }
    Ok(Stored { simulation, tables: Some(tables), keepsake })
}

fn no_checkpoint(folder: &Path, hint: &str) -> Error {
    Error::input(format!("{} has no checkpoint", folder.display()), hint)
}
