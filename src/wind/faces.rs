//! The wind on the faces of one chunk's voxels.

use crate::space::{World, outward};
use glam::DVec3;

/// For each side and each voxel, the velocity along that side's axis. Two voxels that share a face
/// hold the same bits for it.
#[derive(Clone)]
pub(super) struct Faces {
    velocities: Box<[f32]>,
    volume: usize,
}

impl Faces {
    /// `velocity` is given a voxel's number and a side.
    pub fn new(world: &World, velocity: impl Fn(usize, usize) -> f64) -> Self {
        let volume = world.chunk_volume();
        let mut velocities = Vec::with_capacity(volume * world.sides().len());
        for side in world.sides() {
            velocities.extend((0..volume).map(|index| velocity(index, side) as f32));
        }
        Self { velocities: velocities.into(), volume }
    }

    fn sides(&self) -> usize {
        self.velocities.len() / self.volume
    }

    #[inline]
    pub fn side(&self, side: usize) -> &[f32] {
        &self.velocities[side * self.volume..][..self.volume]
    }

    #[inline]
    pub fn outflow(&self, index: usize, side: usize) -> f64 {
        f64::from(self.velocities[side * self.volume + index]) * f64::from(outward(side))
    }

    #[inline]
    pub fn set_outflow(&mut self, index: usize, side: usize, speed: f64) {
        self.velocities[side * self.volume + index] = (speed * f64::from(outward(side))) as f32;
    }

    /// The velocity at a point of a voxel, which is `within` it from 0 to 1, and the greatest speed on
    /// its faces. Each part is linear between its two faces, so no air is gained anywhere in it.
    #[inline]
    pub fn within(&self, index: usize, within: DVec3) -> (DVec3, f64) {
        let mut velocity = DVec3::ZERO;
        let mut fastest = 0f64;
        for axis in 0..self.sides() / 2 {
            let [low, high] = [0, 1].map(|end| f64::from(self.side(2 * axis + end)[index]));
            velocity[axis] = low + (high - low) * within[axis];
            fastest = fastest.max(low.abs()).max(high.abs());
        }
        (velocity, fastest)
    }

    /// The most that leaves any voxel, through all its faces together.
    pub fn greatest_outflow(&self) -> f64 {
        let total = |index| (0..self.sides()).map(|side| self.outflow(index, side).max(0.0)).sum();
        (0..self.volume).map(total).fold(0.0, f64::max)
    }

    pub fn all(&self) -> impl Iterator<Item = f64> {
        self.velocities.iter().copied().map(f64::from)
    }
}
