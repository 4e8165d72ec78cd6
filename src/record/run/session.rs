//! A run that is being recorded: begun, resumed or forked, and then run to its end.

use super::writer::{EmergencyStop, RunWriter, WallTime};
use crate::base::archive::{CorruptState, SEMANTICS};
use crate::base::diagnostic::{Error, Problem};
use crate::base::ranks::Ranks;
use crate::model::Model;
use crate::record::disk;
use crate::record::disk::Claim;
use crate::record::folder::Folder;
use crate::record::folder::checkpoint;
use crate::record::folder::checkpoint::{
    Checkpoint, HASH_TRAIL, PICTURE_TRAILS, SECONDS, TABLES, THINNED, Unusable,
};
use crate::record::folder::edit_log::EditLog;
use crate::record::folder::ending::Ending;
use crate::record::folder::guard::Guard;
use crate::record::folder::hash_trail::HashTrail;
use crate::record::folder::inputs::{Contents, INPUTS, Inputs};
use crate::record::folder::manifest::{Branching, Manifest, Run, Work};
use crate::record::folder::names::{FINAL_STATE, PICTURE, link_files};
use crate::record::tables::recorder::Recorder;
use crate::record::tables::schedule::schedule;
use crate::record::tables::series::Progress;
use crate::record::tables::thinning::{SavedThinned, Thinned};
use crate::runtime::{Options, Simulation};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub struct Session {
    pub simulation: Simulation,
    /// What the observer had put in the checkpoint.
    pub extra_state: Vec<u8>,
    pub warnings: Vec<Problem>,
    pub has_picture: bool,
    folder: PathBuf,
    pub(super) writer: Arc<Mutex<RunWriter>>,
}

/// Where a new run goes.
pub struct Destination {
    /// `None` for a new folder under `runs/`.
    pub folder: Option<PathBuf>,
    pub force: bool,
    pub picture: bool,
}

pub struct ForkRequest<'a> {
    /// A run's folder, or one of its checkpoints.
    pub from: &'a Path,
    pub seed: Option<u64>,
    pub ticks: Option<u64>,
    pub changes: &'a [String],
}

pub trait RunObserver: Send {
    /// Called after each tick.
    fn watch(&mut self, simulation: &Simulation);
    /// What it wants back if the run is resumed from here.
    fn extra_state(&self) -> Vec<u8>;
}

/// A run as its folder has it.
struct Stored {
    simulation: Simulation,
    /// `None` if it had no checkpoint yet.
    tables: Option<Vec<Progress>>,
    thinned: SavedThinned,
    trail: HashTrail,
    extra_state: Vec<u8>,
    seconds: f64,
}

impl Session {
    pub fn begin(scene: &Path, options: &Options, to: &Destination) -> Result<Self, Error> {
        let wall_time = WallTime::start();
        to.check(&options.ranks)?;
        let simulation = Simulation::load(scene, options)?;
        let (manifest, contents) = to.manifest(&simulation, options.changes())?;
        let writer =
            to.create(&simulation, manifest, &contents, HashTrail::default(), wall_time, None)?;
        Ok(Self::new(simulation, writer, to))
    }

    /// `means` has no change to the scene. `ticks` is a new total.
    pub fn resume(path: &Path, ticks: Option<u64>, means: &Options) -> Result<Self, Error> {
        let mut wall_time = WallTime::start();
        read_run(path)?;
        let ranks = &means.ranks;
        let folder = if ranks.is_leader() {
            Folder::take(path, Claim::Sole)?
        } else {
            Folder::of_the_leader()
        };
        let (mut manifest, run) = read_run(path)?;
        let mut warnings = Vec::new();
        manifest.inputs.read(path)?;
        let checkpoint = Checkpoint::latest(path, manifest.fingerprint(), ranks, &mut warnings)?;
        if checkpoint.is_none() && !run.forks.is_empty() {
            return Err(no_checkpoint(path, "fork it again, with --force"));
        }
        if checkpoint.is_none() && !manifest.is_repeatable() {
            return Err(cannot_start_again(path, &manifest));
        }
        let semantics = checkpoint.as_ref().map_or(SEMANTICS, |saved| saved.semantics);
        ticks.into_iter().for_each(|ticks| manifest.set_total(ticks));
        let Stored { simulation, tables, thinned, trail, extra_state, seconds } =
            load(path, &manifest, checkpoint, means)?;
        wall_time.earlier_seconds = seconds;
        let edits = EditLog::open(path)?;
        edits.expect_past_of(&simulation)?;
        if !ranks.is_alone() && edits.next_tick(&simulation).is_some() {
            let message =
                "a program's edits after the last checkpoint cannot be made again on several ranks";
            return Err(Error::input(
                message,
                "resume it without `mpirun` until it has a later checkpoint",
            ));
        }
        let is_saved = tables.is_some();
        let mut recorder =
            Recorder::new(simulation.model(), &run.tables, ranks.is_leader().then_some(path))?;
        tables.map(|tables| recorder.restore(tables, thinned)).transpose()?;

        warnings.extend(manifest.go_on_from(simulation.now(), semantics));
        manifest.ending = Some(Ending::Unfinished);
        folder.write(|path| {
            manifest.write(path)?;
            folder.remove_drafts()?;
            checkpoint::remove_after(path, simulation.now())?;
            disk::remove(&path.join(FINAL_STATE))?;
            link_files(path, &run).try_for_each(|file| disk::remove(&file))?;
            if run.picture { disk::remove(&path.join(PICTURE)) } else { Ok(()) }
        })?;
        warnings.extend(recorder.cut_back()?.iter().map(|file| Problem {
            message: format!("{} is missing, so its table has a gap", file.display()),
            hint: "the run goes on all the same".into(),
            location: None,
        }));
        let mut writer = RunWriter::new(folder, manifest, recorder, trail, edits, wall_time);
        if is_saved {
            writer.go_on(&simulation)?;
        } else {
            writer.begin(&simulation)?;
        }
        Ok(Self {
            simulation,
            extra_state,
            warnings,
            has_picture: run.picture,
            folder: path.into(),
            writer: Arc::new(writer.into()),
        })
    }

    /// A new run that goes on from another's checkpoint, and leaves that one as it is.
    pub fn fork(fork: &ForkRequest<'_>, means: &Options, to: &Destination) -> Result<Self, Error> {
        let mut wall_time = WallTime::start();
        let is_file = fork.from.is_file();
        let parent = if is_file { fork.from.with_file_name("..") } else { fork.from.into() };
        if to
            .folder
            .as_ref()
            .is_some_and(|to| same_file::is_same_file(to, &parent).unwrap_or(false))
        {
            return Err(Error::input(
                format!("the fork would replace {}, which it comes from", parent.display()),
                "choose another folder, or use `sillage resume` to go on in this one",
            ));
        }
        to.check(&means.ranks)?;
        let (mut old, Run { mut forks, .. }) = read_run(&parent)?;
        let contents = old.inputs.read(&parent)?;
        let mut warnings = Vec::from_iter(Folder::ending(&parent, &old).warning(&parent));
        let checkpoint = if is_file {
            Checkpoint::read(fork.from, old.fingerprint(), &means.ranks).map_err(
                |why| match why {
                    Unusable::Damaged(why) => Error::input(why, "fork from another checkpoint"),
                    Unusable::Refused(error) => error,
                },
            )?
        } else {
            Checkpoint::latest(&parent, old.fingerprint(), &means.ranks, &mut warnings)?
                .ok_or_else(|| no_checkpoint(&parent, "resume it first"))?
        };
        let semantics = checkpoint.semantics;
        let (of_run, changes): (Vec<_>, Vec<_>) =
            fork.changes.iter().cloned().partition(|change| {
                ["record", "run.ticks", "run.until", "run.checkpoint_", "run.max_"]
                    .iter()
                    .any(|key| change.starts_with(key))
            });
        old.overrides.extend(of_run);
        fork.ticks.into_iter().for_each(|ticks| old.set_total(ticks));
        let Stored { mut simulation, mut trail, seconds, .. } =
            load(&parent, &old, Some(checkpoint), means)?;
        wall_time.earlier_seconds = seconds;
        let log = EditLog::open(&parent)?;
        log.expect_past_of(&simulation)?;
        simulation.fork(fork.seed, &changes)?;

        let tick = simulation.now();
        trail.cut(tick);
        let from = fork.from.display().to_string();
        forks.push(Branching {
            from,
            tick,
            edits: simulation.edits_made(),
            seed: fork.seed,
            changes,
        });
        let run = to.run(&simulation, forks);
        let mut manifest = old.forked(simulation.view().seed(), run);
        warnings.extend(manifest.go_on_from(tick, semantics));
        let mut writer =
            to.create(&simulation, manifest, &contents, trail, wall_time, Some(&log))?;
        // It cannot be started again from its inputs.
        writer.checkpoint(&simulation, &[])?;
        Ok(Self { warnings, ..Self::new(simulation, writer, to) })
    }

    fn new(simulation: Simulation, writer: RunWriter, to: &Destination) -> Self {
        Self {
            simulation,
            extra_state: Vec::new(),
            warnings: Vec::new(),
            has_picture: to.picture,
            folder: writer.folder.path.clone(),
            writer: Arc::new(writer.into()),
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Wall time since the run began, with its set-up and its recording, over all resumes.
    pub fn seconds(&self) -> f64 {
        hold(&self.writer).wall_time.seconds()
    }

    pub fn thinned(&self) -> Thinned {
        hold(&self.writer).thinned()
    }

    pub fn emergency_stop(&self) -> EmergencyStop {
        EmergencyStop(Arc::downgrade(&self.writer))
    }

    /// `draw` gets the path of the run's picture.
    pub fn keep_picture(&self, draw: impl FnOnce(&Path) -> Result<(), Error>) -> Result<(), Error> {
        hold(&self.writer).folder.write_again(PICTURE, draw)
    }

    /// Runs until the end or until it is told to stop, and leaves a checkpoint either way.
    pub fn run(&mut self, observer: &mut impl RunObserver) -> Result<(), Error> {
        let Self { simulation, writer, .. } = self;
        let ranks = simulation.ranks().clone();
        let edited = hold(writer).make_logged_edits(simulation);
        let ran = edited.and_then(|()| {
            ranks.together(|| {
                simulation.run_watched(|simulation| {
                    let writer = &mut *hold(writer);
                    simulation.work_out(|it| writer.measures_due(it.now()))?;
                    writer.after_tick(simulation, observer)?;
                    writer.make_logged_edits(simulation).map(|()| true)
                })
            })
        });
        let mut writer = hold(writer);
        let is_over = simulation.ticks_left() == 0;
        ran.and_then(|()| {
            ranks.together(|| writer.close(simulation, &observer.extra_state(), is_over))
        })
        .inspect_err(|error| writer.fail(simulation, error))
    }
}

/// That of a session that has not been run.
pub(super) fn release(writer: Arc<Mutex<RunWriter>>) -> RunWriter {
    Arc::into_inner(writer).and_then(|it| it.into_inner().ok()).expect("no other thread has had it")
}

/// A fault on another rank unwinds this one while it holds the writer, which must still note that.
fn hold(writer: &Mutex<RunWriter>) -> MutexGuard<'_, RunWriter> {
    writer.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Destination {
    /// That of a run from tick 0, with the files to copy.
    pub(super) fn manifest(
        &self,
        simulation: &Simulation,
        mut overrides: Vec<String>,
    ) -> Result<(Manifest, Contents), Error> {
        let (inputs, contents) = Inputs::gather(&[simulation.scene()])?;
        overrides.extend(simulation.scene().rounding());
        let work = Work::Run(self.run(simulation, Vec::new()));
        Ok((Manifest::new(simulation.seed(), overrides, inputs, work), contents))
    }

    /// Takes the folder, and records the first tick. A fork has the log of its parent.
    pub(super) fn create(
        &self,
        simulation: &Simulation,
        manifest: Manifest,
        contents: &Contents,
        trail: HashTrail,
        wall_time: WallTime,
        earlier_edits: Option<&EditLog>,
    ) -> Result<RunWriter, Error> {
        let Work::Run(Run { tables, .. }) = &manifest.work else { unreachable!("it is a run's") };
        // Bad input leaves no folder behind.
        let recorder = Recorder::new(simulation.model(), tables, None)?;
        let ranks = simulation.ranks();
        if ranks.any(ranks.by_leader(|| manifest.fingerprint()) != manifest.fingerprint()) {
            return Err(Error::input(
                "the ranks have read different files",
                "put the scene where all of them see the same",
            ));
        }
        if !ranks.is_leader() {
            let mut writer = RunWriter::new(
                Folder::of_the_leader(),
                manifest,
                recorder,
                trail,
                EditLog::default(),
                wall_time,
            );
            return writer.begin(simulation).map(|()| writer);
        }
        let scene = Path::new(&manifest.inputs.scene);
        let path = self.folder.clone().map_or_else(|| Folder::fresh(scene), Ok)?;
        let recorder = Recorder::new(simulation.model(), tables, Some(&path))?;
        let folder = Folder::take(&path, Claim::Sole)?;
        self.check(ranks)?;
        folder.begin(&manifest, contents)?;
        folder.remove_drafts()?;
        earlier_edits.map(|log| log.copy_past_of(simulation, &path)).transpose()?;
        let edits = EditLog::open(&path)?;
        let mut writer = RunWriter::new(folder, manifest, recorder, trail, edits, wall_time);
        writer.begin(simulation).map(|()| writer)
    }

    fn run(&self, simulation: &Simulation, forks: Vec<Branching>) -> Run {
        let links = simulation.model().vocabulary.links.clone();
        Run { tables: schedule(simulation), picture: self.picture, forks, links }
    }

    pub(super) fn check(&self, ranks: &Ranks) -> Result<(), Error> {
        let Some(folder) = self.folder.as_ref().filter(|_| ranks.is_leader()) else {
            return Ok(());
        };
        Guard::default().admit(folder)?;
        if self.force { Ok(()) } else { Folder::expect_empty(folder) }
    }
}

/// A run at its last sound checkpoint, and a warning for each that is not. Nothing is written.
pub fn last_state(folder: &Path, means: &Options) -> Result<(Simulation, Vec<Problem>), Error> {
    let (manifest, _) = read_run(folder)?;
    let mut warnings = Vec::from_iter(Folder::ending(folder, &manifest).warning(folder));
    manifest.inputs.read(folder)?;
    let checkpoint =
        Checkpoint::latest(folder, manifest.fingerprint(), &means.ranks, &mut warnings)?
            .ok_or_else(|| no_checkpoint(folder, "resume it first"))?;
    Ok((load(folder, &manifest, Some(checkpoint), means)?.simulation, warnings))
}

pub fn read_run(folder: &Path) -> Result<(Manifest, Run), Error> {
    let manifest = Manifest::read(folder)?;
    match manifest.work.clone() {
        Work::Run(run) => Ok((manifest, run)),
        Work::Sweep(_) => Err(Error::input(
            format!("{} holds a sweep", folder.display()),
            "give the same `sillage sweep` command again, and it does what is missing",
        )),
    }
}

pub fn model_of(folder: &Path, manifest: &Manifest, means: &Options) -> Result<Model, Error> {
    let (mut sources, file) = manifest.inputs.open(folder)?;
    sources.were_admitted = true;
    means.clone().after_stored(&manifest.overrides).model(sources, file)
}

fn load(
    folder: &Path,
    manifest: &Manifest,
    checkpoint: Option<Checkpoint>,
    means: &Options,
) -> Result<Stored, Error> {
    let model = model_of(folder, manifest, means)?;
    let means = &means.clone().after_stored(&manifest.overrides);
    let Some(checkpoint) = checkpoint else {
        return Ok(Stored {
            simulation: Simulation::start(model, means)?,
            tables: None,
            thinned: SavedThinned::new(),
            seconds: 0.0,
            trail: HashTrail::default(),
            extra_state: Vec::new(),
        });
    };
    let sections = checkpoint.sections()?;
    let tables = sections.get(TABLES, 1)?.ok_or(CorruptState)?;
    let trail = sections.get(HASH_TRAIL, 1)?.unwrap_or_default();
    let extra_state = sections.get(PICTURE_TRAILS, 1)?.unwrap_or_default();
    let simulation = Simulation::restore(model, means, &checkpoint.body)?;
    let now = simulation.now();
    let total = simulation.scene().run.ticks;
    if total < now {
        let message = format!("the checkpoint is at tick {now}, beyond a total of {total}");
        return Err(Error::input(message, "--ticks counts from tick 0; ask for more"));
    }
    let thinned = sections.get(THINNED, 1)?.unwrap_or_default();
    let seconds = sections.get(SECONDS, 1)?.unwrap_or(simulation.step_seconds());
    Ok(Stored { simulation, tables: Some(tables), thinned, trail, extra_state, seconds })
}

fn cannot_start_again(folder: &Path, manifest: &Manifest) -> Error {
    let message = format!(
        "{} has no checkpoint, and was run under other semantics than this Sillage's, so starting \
         it again would give another run",
        folder.display()
    );
    let scene = folder.join(INPUTS).join(&manifest.inputs.scene);
    let hint = format!(
        "run {} into a new folder, with the overrides that manifest.json lists",
        scene.display()
    );
    Error::input(message, hint)
}

fn no_checkpoint(folder: &Path, hint: &str) -> Error {
    Error::input(format!("{} has no checkpoint", folder.display()), hint)
}
