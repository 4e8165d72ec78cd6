//! Recording a simulation that a program steps, and opening a run's folder.

use crate::base::diagnostic::{Error, Problem};
use crate::record::{Destination, LiveRun, RunObserver, last_state};
use crate::runtime::{Closing, Edit, Options, Simulation, Witness};
use crate::show::RunPicture;
use std::path::Path;

struct Recording {
    run: LiveRun,
    trails: Trails,
    /// A child of `fork` has the folder open too, and must leave it alone.
    process: u32,
}

struct Trails(RunPicture);

impl RunObserver for Trails {
    fn watch(&mut self, simulation: &Simulation) {
        // Their points are spaced for the scene's total, and would grow without bound past it.
        if simulation.now() <= simulation.scene().run.ticks {
            self.0.watch(simulation);
        }
    }

    fn extra_state(&self) -> Vec<u8> {
        self.0.save()
    }
}

impl Recording {
    fn new(run: LiveRun, simulation: &Simulation) -> Self {
        let trails = Trails(RunPicture::begin(simulation, &run.extra_state));
        Self { run, trails, process: std::process::id() }
    }
}

impl Witness for Recording {
    fn admit(&self) -> Result<(), Error> {
        if self.process == std::process::id() {
            return Ok(());
        }
        Err(Error::input("another process is recording this simulation", "go on with a copy of it"))
    }

    fn ticked(&mut self, simulation: &Simulation) -> Result<(), Error> {
        self.run.ticked(simulation, &mut self.trails)
    }

    fn edited(&mut self, simulation: &Simulation, edit: &Edit) -> Result<(), Error> {
        self.run.edited(simulation, edit)
    }

    fn close(self: Box<Self>, simulation: &Simulation, how: Closing<'_>) -> Result<(), Error> {
        if self.admit().is_err() {
            // Dropping it would wait for a thread that only the parent has.
            std::mem::forget(self);
            return Ok(());
        }
        let Self { run, trails: Trails(picture), .. } = *self;
        run.close(simulation, &how, &picture.save(), |path| picture.draw(simulation, path))
    }
}

impl Simulation {
    /// From now on, writes a run folder as `sillage run` does, with a log of every input and change.
    /// The command can then view, export, resume and fork it.
    ///
    /// The simulation must be as it was loaded or reset. With `force`, an earlier run in the folder
    /// is removed.
    pub fn record(&mut self, folder: impl AsRef<Path>, force: bool) -> Result<(), Error> {
        if self.is_recording() {
            return Err(Error::input("this run is being recorded already", "close it first"));
        }
        if self.ticks_begun() > 0 || self.edits_made() > 0 {
            let hint = "record it before the first step or change, or reset it";
            return Err(Error::input("a recording starts from the scene as it was loaded", hint));
        }
        let to = Destination { folder: Some(folder.as_ref().into()), force, picture: true };
        let recording = Recording::new(LiveRun::begin(self, &to)?, self);
        self.set_witness(recording);
        Ok(())
    }

    /// Ends the recording, if there is one. The run counts as finished at this tick.
    pub fn finish_recording(&mut self) -> Result<(), Error> {
        self.close_witness(Closing::Finished)
    }

    /// Ends the recording as Ctrl-C ends the command's: with a checkpoint to resume from. Dropping
    /// the simulation does the same.
    pub fn stop_recording(&mut self) -> Result<(), Error> {
        self.close_witness(Closing::Stopped)
    }

    /// A run at its last checkpoint, with any warnings. Nothing is written to the folder. Of `means`,
    /// the changes to the scene are not used.
    pub fn open(folder: impl AsRef<Path>, means: &Options) -> Result<(Self, Vec<Problem>), Error> {
        last_state(folder.as_ref(), &means.clone().without_changes())
    }

    /// The same, to go on recording in that folder. If the run was killed, the ticks after the
    /// checkpoint are run again, up to the last input that was logged.
    pub fn resume(
        folder: impl AsRef<Path>,
        means: &Options,
    ) -> Result<(Self, Vec<Problem>), Error> {
        let (mut simulation, run, warnings) =
            LiveRun::resume(folder.as_ref(), &means.clone().without_changes())?;
        let mut recording = Recording::new(run, &simulation);
        recording.run.catch_up(&mut simulation, &mut recording.trails)?;
        simulation.set_witness(recording);
        Ok((simulation, warnings))
    }
}
