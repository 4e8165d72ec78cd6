//! The folder of a run that a program steps, for as many ticks as it likes.

use super::session::{self, Destination, RunObserver, Session};
use super::writer::{RunWriter, WallTime};
use crate::base::diagnostic::{Error, Problem};
use crate::record::folder::hash_trail::HashTrail;
use crate::record::folder::names::PICTURE;
use crate::runtime::{Closing, Edit, Options, Simulation};
use std::path::Path;

pub struct LiveRun {
    writer: RunWriter,
    pub has_picture: bool,
    /// What the observer had put in the checkpoint.
    pub extra_state: Vec<u8>,
}

impl LiveRun {
    /// The simulation must be as it was loaded or reset.
    pub fn begin(simulation: &Simulation, to: &Destination) -> Result<Self, Error> {
        to.check(simulation.ranks())?;
        let (manifest, contents) = to.manifest(simulation, simulation.overrides()?)?;
        let trail = HashTrail::default();
        let writer = to.create(simulation, manifest, &contents, trail, WallTime::start(), None)?;
        Ok(Self::new(writer, to.picture, Vec::new()))
    }

    /// At the last checkpoint. [`Self::catch_up`] must follow.
    pub fn resume(
        folder: &Path,
        means: &Options,
    ) -> Result<(Simulation, Self, Vec<Problem>), Error> {
        let Session { simulation, extra_state, warnings, has_picture, writer, .. } =
            Session::resume(folder, None, means)?;
        Ok((simulation, Self::new(session::release(writer), has_picture, extra_state), warnings))
    }

    fn new(mut writer: RunWriter, has_picture: bool, extra_state: Vec<u8>) -> Self {
        writer.expect_no_end();
        Self { writer, has_picture, extra_state }
    }

    /// Runs again what was lost after the checkpoint, up to the last edit of the log.
    pub fn catch_up(
        &mut self,
        simulation: &mut Simulation,
        observer: &mut impl RunObserver,
    ) -> Result<(), Error> {
        self.writer.make_logged_edits(simulation)?;
        while self.writer.edits.next_tick(simulation) > Some(simulation.now()) {
            let stepped = simulation.step().and_then(|()| self.ticked(simulation, observer));
            stepped.inspect_err(|error| self.writer.fail(simulation, error))?;
            self.writer.make_logged_edits(simulation)?;
        }
        Ok(())
    }

    pub fn ticked(
        &mut self,
        simulation: &Simulation,
        observer: &mut impl RunObserver,
    ) -> Result<(), Error> {
        self.writer.after_tick(simulation, observer)
    }

    pub fn edited(&mut self, simulation: &Simulation, edit: &Edit) -> Result<(), Error> {
        self.writer.edits.add(simulation.now(), edit)?;
        self.writer.after_edit(simulation)
    }

    /// `draw` gets the path of the picture, if the run is over and has one.
    pub fn close(
        mut self,
        simulation: &Simulation,
        how: &Closing<'_>,
        extra_state: &[u8],
        draw: impl FnOnce(&Path) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let is_over = match how {
            Closing::Failed(error) => {
                self.writer.fail(simulation, error);
                return Ok(());
            }
            Closing::Finished => true,
            Closing::Stopped => simulation.ticks_left() == 0,
        };
        if is_over && !simulation.has_ended() {
            self.writer.set_total(simulation.now());
        }
        let closed = self.writer.close(simulation, extra_state, is_over);
        closed.inspect_err(|error| self.writer.fail(simulation, error))?;
        if is_over && self.has_picture {
            self.writer.folder.write_again(PICTURE, draw)
        } else {
            Ok(())
        }
    }
}
