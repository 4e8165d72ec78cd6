//! Solids that move along their tracks, a stage at a time.

use super::displacement;
use crate::base::archive::{CorruptState, Restorer, Saver, fits};
use crate::base::diagnostic::Error;
use crate::base::pool::Pool;
use crate::environment::Environment;
use crate::environment::air::overflowed;
use crate::scene::{Scene, Track};
use crate::space::Solids;

#[derive(Default)]
pub struct MovingSolids {
    /// The solids that stay put, if any other moves.
    fixed: Option<Solids>,
    /// For each track, the stages gone through. One that was held up is behind the clock.
    pub(in crate::environment) stages: Vec<u64>,
    voxels: Vec<Solids>,
    /// The times that a body with nowhere to go has held a solid up for the rest of a tick.
    pub held_up: u64,
}

impl MovingSolids {
    /// The movers at their start, and all the solids together.
    pub(in crate::environment) fn new(scene: &Scene, pool: &Pool) -> Result<(Self, Solids), Error> {
        let fixed = scene.scan_solids(pool)?;
        if scene.tracks.is_empty() {
            return Ok((Self::default(), fixed));
        }
        let stages = vec![0; scene.tracks.len()];
        let mut moving_solids = Self { fixed: Some(fixed), stages, ..Self::default() };
        moving_solids.scan(scene, pool)?;
        let all = moving_solids.together();
        Ok((moving_solids, all))
    }

    fn scan(&mut self, scene: &Scene, pool: &Pool) -> Result<(), Error> {
        let scan = |(track, stage): (&Track, &u64)| scene.scan_mover(track, *stage, pool);
        self.voxels = scene.tracks.iter().zip(&self.stages).map(scan).collect::<Result<_, _>>()?;
        Ok(())
    }

    fn together(&self) -> Solids {
        self.fixed.as_ref().expect("something moves").overlaid(&self.voxels)
    }

    pub(in crate::environment) fn digest(&self, hasher: &mut xxhash_rust::xxh3::Xxh3) {
        self.stages.iter().for_each(|stage| hasher.update(&stage.to_le_bytes()));
    }

    pub(in crate::environment) fn save(&self, saver: &mut Saver) {
        saver.put(&(&self.stages, self.held_up));
    }
}

impl Environment {
    /// Does some work as if no solid that moves were there.
    pub fn among_fixed_solids<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let Some(fixed) = self.moving_solids.fixed.take() else { return work(self) };
        let all = std::mem::replace(&mut self.solids, fixed);
        let outcome = work(self);
        self.moving_solids.fixed = Some(std::mem::replace(&mut self.solids, all));
        outcome
    }

    pub(in crate::environment) fn restore_moving_solids(
        &mut self,
        scene: &Scene,
        restorer: &mut Restorer<'_>,
    ) -> Result<(), CorruptState> {
        (self.moving_solids.stages, self.moving_solids.held_up) = restorer.take()?;
        fits(self.moving_solids.stages.len() == scene.tracks.len())?;
        if !scene.tracks.is_empty() {
            fits(self.moving_solids.scan(scene, &Pool::serial()).is_ok())?;
            self.solids = self.moving_solids.together();
        }
        Ok(())
    }

    /// Takes each moving solid a tick further, unless a body holds it up. A sort must follow.
    pub fn move_solids(&mut self, scene: &Scene, pool: &Pool) -> Result<(), Error> {
        for (index, track) in scene.tracks.iter().enumerate() {
            for _ in 0..track.stages {
                if !self.advance_mover(scene, index, pool)? {
                    self.moving_solids.held_up += 1;
                    break;
                }
                self.moving_solids.stages[index] += 1;
            }
        }
        Ok(())
    }

    /// Whether the solid can go through its next stage. If not, nothing has changed.
    fn advance_mover(&mut self, scene: &Scene, index: usize, pool: &Pool) -> Result<bool, Error> {
        let track = &scene.tracks[index];
        let stage = self.moving_solids.stages[index];
        if track.transform(stage) == track.transform(stage + 1) {
            return Ok(true);
        }
        let next =
            scene.scan_mover(track, stage + 1, pool).map_err(|it| it.during_run(self.now))?;
        if next.has_same_voxels(&self.moving_solids.voxels[index]) {
            return Ok(true);
        }
        let before = std::mem::replace(&mut self.moving_solids.voxels[index], next);
        let all = self.moving_solids.together();
        let Some(displacements) =
            displacement::plan(self.view(), &all, [&before, &self.moving_solids.voxels[index]])
        else {
            self.moving_solids.voxels[index] = before;
            return Ok(false);
        };
        for (body, position) in displacements {
            self.populations[body.kind()].place(body.row(), position);
        }
        for (scent, field) in self.air.scents.iter_mut().enumerate() {
            field
                .displace(&self.solids, &all)
                .map_err(|overflow| overflowed(scene, scent, self.now, overflow))?;
        }
        self.solids = all;
        self.air.winds.notice_moved_solids();
        Ok(true)
    }
}
