//! All that a run writes to its folder as it goes.

use super::session::RunObserver;
use crate::base::archive::Saver;
use crate::base::diagnostic::Error;
use crate::record::folder::Folder;
use crate::record::folder::checkpoint::{
    Checkpoint, HASH_TRAIL, PICTURE_TRAILS, SECONDS, TABLES, THINNED,
};
use crate::record::folder::edit_log::EditLog;
use crate::record::folder::ending::Ending;
use crate::record::folder::hash_trail::HashTrail;
use crate::record::folder::manifest::Manifest;
use crate::record::folder::names::{FINAL_STATE, LINKS};
use crate::record::tables::bodies::write_final_state;
use crate::record::tables::links::write_links;
use crate::record::tables::recorder::Recorder;
use crate::record::tables::thinning::{SavedThinned, Thinned};
use crate::runtime::Simulation;
use std::sync::{Mutex, Weak};
use std::time::{Duration, Instant};

/// A tick that takes longer is long: whoever stops the run does not want to wait for its end.
const LONG_TICK: Duration = Duration::from_secs(2);
/// The checkpoints that follow long ticks take at most one part in this many of the time.
const SAVING_SHARE: u32 = 100;
/// Nanoseconds to save an actor, and a voxel of scent.
const SAVING_AN_ACTOR: u64 = 200;
const SAVING_A_VOXEL: u64 = 10;

pub struct RunWriter {
    /// Before the folder, so that it is dropped while the lock is still held.
    recorder: Recorder,
    pub folder: Folder,
    manifest: Manifest,
    trail: HashTrail,
    pub edits: EditLog,
    pub wall_time: WallTime,
    /// The last whole tick.
    reached: u64,
    reached_at: Instant,
    /// What it took.
    tick_time: Duration,
    /// The tick of the last checkpoint.
    saved: Option<u64>,
    /// The edits that it has had.
    saved_edits: u64,
    /// When that was written, or the session began.
    saved_at: Instant,
    /// What it took.
    saving_time: Duration,
    /// As far as the manifest on disk tells.
    ways_thinned: usize,
}

/// The wall time of a run, with all its work.
#[derive(Clone, Copy)]
pub struct WallTime {
    /// Up to the checkpoint that this command went on from.
    pub earlier_seconds: f64,
    pub began: Instant,
}

/// A way for another thread to end a run whose tick goes on and on.
pub struct EmergencyStop(pub Weak<Mutex<RunWriter>>);

impl WallTime {
    pub fn start() -> Self {
        Self { earlier_seconds: 0.0, began: Instant::now() }
    }

    pub fn seconds(&self) -> f64 {
        self.earlier_seconds + self.began.elapsed().as_secs_f64()
    }
}

impl EmergencyStop {
    /// Marks the run as stopped if doing the unsaved ticks again would take less time than has been
    /// `waited`. `end` gets the tick that `resume` goes on from, and must end the process.
    pub fn give_up(&self, waited: Duration, end: impl FnOnce(u64)) {
        let Some(writer) = self.0.upgrade() else { return };
        let Ok(mut writer) = writer.try_lock() else { return };
        let unsaved = writer.reached_at.saturating_duration_since(writer.saved_at);
        if writer.manifest.ending == Some(Ending::Unfinished) && waited >= unsaved.max(LONG_TICK) {
            let tick = writer.reached;
            // The checkpoint is sound whether or not these are written.
            let _ = writer.flush().and_then(|()| writer.mark(Ending::Stopped { tick }));
            end(writer.saved.unwrap_or(0));
        }
    }
}

impl RunWriter {
    pub fn new(
        folder: Folder,
        manifest: Manifest,
        recorder: Recorder,
        trail: HashTrail,
        edits: EditLog,
        wall_time: WallTime,
    ) -> Self {
        Self {
            recorder,
            folder,
            manifest,
            trail,
            edits,
            wall_time,
            reached: 0,
            reached_at: Instant::now(),
            tick_time: Duration::ZERO,
            saved: None,
            saved_edits: 0,
            saved_at: Instant::now(),
            saving_time: Duration::ZERO,
            ways_thinned: 0,
        }
    }

    /// Records the first tick of a new folder.
    pub fn begin(&mut self, simulation: &Simulation) -> Result<(), Error> {
        self.reached = simulation.now();
        self.recorder.record(simulation, true)?;
        self.note_thinning()?;
        self.trail.add(simulation);
        self.folder.write(|path| self.trail.write(path))
    }

    /// Goes on from a checkpoint. If that was of a run's end, it may lack a row of its tick.
    pub fn go_on(&mut self, simulation: &Simulation) -> Result<(), Error> {
        self.recorder.record(simulation, false)?;
        self.reached = simulation.now();
        self.saved = Some(simulation.now());
        self.saved_edits = simulation.edits_made();
        self.folder.write(|path| self.trail.write(path))
    }

    pub fn expect_no_end(&mut self) {
        self.recorder.expect_no_end();
    }

    /// It is written with the next change of the manifest.
    pub fn set_total(&mut self, ticks: u64) {
        self.manifest.set_total(ticks);
    }

    pub fn measures_due(&self, now: u64) -> Vec<usize> {
        self.recorder.measures_due(now)
    }

    pub fn after_tick(
        &mut self,
        simulation: &Simulation,
        observer: &mut impl RunObserver,
    ) -> Result<(), Error> {
        self.record(simulation)?;
        observer.watch(simulation);
        if simulation.ranks().any(self.is_checkpoint_due(simulation)) {
            self.checkpoint(simulation, &observer.extra_state())?;
        }
        Ok(())
    }

    pub fn after_edit(&mut self, simulation: &Simulation) -> Result<(), Error> {
        self.recorder.record_edit(simulation)
    }

    /// Makes the edits that the log has for this tick, as a resumed run must.
    pub fn make_logged_edits(&mut self, simulation: &mut Simulation) -> Result<(), Error> {
        while self.edits.make_next(simulation)? {
            self.after_edit(simulation)?;
        }
        Ok(())
    }

    fn record(&mut self, simulation: &Simulation) -> Result<(), Error> {
        let frame = self.recorder.record(simulation, false)?;
        self.note_thinning()?;
        self.trail.add_if_due(simulation, frame);
        let before = std::mem::replace(&mut self.reached_at, Instant::now());
        self.tick_time = self.reached_at - before;
        self.reached = simulation.now();
        Ok(())
    }

    pub fn thinned(&self) -> Thinned {
        self.recorder.thinned()
    }

    fn is_checkpoint_due(&self, simulation: &Simulation) -> bool {
        let run = &simulation.scene().run;
        let unsaved = self.reached_at.saturating_duration_since(self.saved_at);
        simulation.outgrown().is_some()
            || run.checkpoint_every.is_some_and(|every| simulation.now().is_multiple_of(every))
            || unsaved.as_secs_f64() >= run.checkpoint_seconds
            // Then the next long tick can be given up at no loss.
            || self.tick_time >= LONG_TICK && unsaved >= self.price_of_saving(simulation) * SAVING_SHARE
    }

    fn price_of_saving(&self, simulation: &Simulation) -> Duration {
        let world = simulation.view();
        let guess = world.living() as u64 * SAVING_AN_ACTOR + world.scent_voxels() * SAVING_A_VOXEL;
        self.saving_time.max(Duration::from_nanos(guess))
    }

    /// The tables are brought up to date too, for whoever reads them while the run goes on.
    pub fn checkpoint(&mut self, simulation: &Simulation, extra_state: &[u8]) -> Result<(), Error> {
        self.save(simulation, extra_state)?;
        self.flush()
    }

    /// Ends a run that has finished, or has been stopped between two ticks.
    pub fn close(
        &mut self,
        simulation: &Simulation,
        extra_state: &[u8],
        is_over: bool,
    ) -> Result<(), Error> {
        // The last tick's extra rows come after the checkpoint, as a longer run would not have them.
        self.save(simulation, extra_state)?;
        self.recorder.record(simulation, is_over)?;
        self.trail.add(simulation);
        self.flush()?;
        if !is_over {
            return self.mark(Ending::Stopped { tick: simulation.now() });
        }
        write_links(simulation, &self.folder.path.join(LINKS))?;
        self.folder.write_again(FINAL_STATE, |path| write_final_state(simulation, path))?;
        self.mark(Ending::Finished)
    }

    /// Notes the error that ends the run. That is the one to show, so this gives none of its own.
    pub fn fail(&mut self, simulation: &Simulation, error: &Error) {
        if simulation.ticks_begun() > simulation.now() {
            // The rows that led up to a fault help to find it.
            let _ = self.flush();
        }
        let message = error.problems().first().map(|it| it.message.clone()).unwrap_or_default();
        let _ = self.mark(Ending::Fault { tick: self.reached, message });
    }

    fn save(&mut self, simulation: &Simulation, extra_state: &[u8]) -> Result<(), Error> {
        let now = simulation.now();
        if self.saved == Some(now) && self.saved_edits == simulation.edits_made() {
            return Ok(());
        }
        if now > simulation.scene().run.ticks {
            // A program has stepped past the total, and no checkpoint may lie beyond that.
            self.set_total(now);
            self.mark(Ending::Unfinished)?;
        }
        self.edits.sync()?;
        let start = Instant::now();
        let thinned = self.recorder.thinned().into_iter();
        let thinned: SavedThinned = thinned.map(|(table, how)| (table, how.saved())).collect();
        let progress = self.recorder.progress()?;
        let save = |saver: &mut Saver| {
            saver.section(TABLES, 1, |saver| saver.put(&progress));
            saver.section(THINNED, 1, |saver| saver.put(&thinned));
            saver.section(SECONDS, 1, |saver| saver.put(&self.wall_time.seconds()));
            saver.section(HASH_TRAIL, 1, |saver| saver.put(&self.trail));
            saver.section(PICTURE_TRAILS, 1, |saver| saver.put(&extra_state));
            simulation.save(saver);
        };
        match simulation.ranks().is_leader() {
            true => Checkpoint::write(&self.folder.path, now, self.manifest.fingerprint(), save)?,
            false => Saver::stream(&mut |_| {}, save),
        }
        self.saved = Some(now);
        self.saved_edits = simulation.edits_made();
        self.saved_at = Instant::now();
        self.saving_time = self.saved_at - start;
        Ok(())
    }

    fn flush(&mut self) -> Result<(), Error> {
        self.edits.sync()?;
        self.recorder.flush()?;
        self.folder.write(|path| self.trail.write(path))
    }

    /// The manifest of a run that is killed must tell that its tables are thinned.
    fn note_thinning(&mut self) -> Result<(), Error> {
        let before = std::mem::replace(&mut self.ways_thinned, self.recorder.ways_thinned());
        if before == self.ways_thinned { Ok(()) } else { self.mark(Ending::Unfinished) }
    }

    fn mark(&mut self, ending: Ending) -> Result<(), Error> {
        self.manifest.thinned = self.recorder.thinned();
        self.manifest.ending = Some(ending);
        self.folder.write(|path| self.manifest.write(path))
    }
}
