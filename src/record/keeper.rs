//! All that a run writes to its folder as it goes.

use super::bodies::write_final_state;
use super::checkpoint::{Checkpoint, HASH_TRAIL, PICTURE_TRAILS, TABLES};
use super::ending::Ending;
use super::folder::{FINAL_STATE, Folder};
use super::manifest::Manifest;
use super::recorder::Recorder;
use super::trail::Trail;
use crate::diagnostic::Error;
use crate::runtime::Simulation;
use std::time::Instant;

pub struct Keeper {
    /// Before the folder, so that it is dropped while the lock is still held.
    recorder: Recorder,
    pub folder: Folder,
    pub manifest: Manifest,
    trail: Trail,
    /// The last whole tick.
    reached: u64,
    /// The tick of the last checkpoint.
    saved: Option<u64>,
    /// When that was written, or the session began.
    since: Instant,
}

impl Keeper {
    pub fn new(folder: Folder, manifest: Manifest, recorder: Recorder, trail: Trail) -> Self {
        Self { recorder, folder, manifest, trail, reached: 0, saved: None, since: Instant::now() }
    }

    /// Records the first tick of a new folder.
    pub fn begin(&mut self, simulation: &Simulation) -> Result<(), Error> {
        self.reached = simulation.now();
        self.recorder.record(simulation, true)?;
        self.trail.add(simulation);
        self.trail.write(&self.folder.path)
    }

    /// Goes on from a checkpoint, which has the rows of its tick.
    pub fn go_on(&mut self, simulation: &Simulation) -> Result<(), Error> {
        self.reached = simulation.now();
        self.saved = Some(simulation.now());
        self.trail.write(&self.folder.path)
    }

    /// To be called after each tick.
    pub fn record(&mut self, simulation: &Simulation) -> Result<(), Error> {
        self.reached = simulation.now();
        let frame = self.recorder.record(simulation, false)?;
        self.trail.add_if_due(simulation, frame);
        Ok(())
    }

    pub fn is_checkpoint_due(&self, simulation: &Simulation) -> bool {
        let run = &simulation.model.scene.run;
        simulation.outgrown.is_some()
            || run.checkpoint_every.is_some_and(|every| simulation.now().is_multiple_of(every))
            || self.since.elapsed().as_secs_f64() >= run.checkpoint_seconds
    }

    /// The tables are brought up to date too, for whoever reads them while the run goes on.
    pub fn checkpoint(&mut self, simulation: &Simulation, keepsake: &[u8]) -> Result<(), Error> {
        self.save(simulation, keepsake)?;
        self.flush()
    }

    /// Ends a run that has finished, or has been stopped between two ticks.
    pub fn close(&mut self, simulation: &Simulation, keepsake: &[u8]) -> Result<(), Error> {
        // The last tick's extra rows come after the checkpoint, as a longer run would not have them.
        self.save(simulation, keepsake)?;
        let is_over = simulation.ticks_left() == 0;
        self.recorder.record(simulation, is_over)?;
        self.trail.add(simulation);
        self.flush()?;
        if !is_over {
            return self.mark(Ending::Stopped { tick: simulation.now() });
        }
        write_final_state(simulation, &self.folder.path.join(FINAL_STATE))?;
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

    fn save(&mut self, simulation: &Simulation, keepsake: &[u8]) -> Result<(), Error> {
        let now = simulation.now();
        if self.saved == Some(now) {
            return Ok(());
        }
        let progress = self.recorder.progress()?;
        Checkpoint::write(&self.folder.path, now, self.manifest.fingerprint(), |saver| {
            saver.section(TABLES, 1, |saver| saver.put(&progress));
            saver.section(HASH_TRAIL, 1, |saver| saver.put(&self.trail));
            saver.section(PICTURE_TRAILS, 1, |saver| saver.put(&keepsake));
            simulation.save(saver);
        })?;
        self.saved = Some(now);
        self.since = Instant::now();
        Ok(())
    }

    fn flush(&mut self) -> Result<(), Error> {
        self.recorder.flush()?;
        self.trail.write(&self.folder.path)
    }

    fn mark(&mut self, ending: Ending) -> Result<(), Error> {
        self.manifest.ending = Some(ending);
        self.manifest.write(&self.folder.path)
    }
}
