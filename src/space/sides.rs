//! What lies across the sides of a voxel or a chunk. Sides are numbered −x, +x, −y, +y, −z, +z.

use super::chunk::{self, EDGE, Mask};
use super::{Period, World};
use glam::IVec3;

/// The step that leads out through a side.
#[inline]
pub fn step_across(side: usize) -> IVec3 {
    IVec3::AXES[side / 2] * outward(side)
}

/// Whether a side faces down its axis, or up it.
#[inline]
pub fn outward(side: usize) -> i32 {
    if side.is_multiple_of(2) { -1 } else { 1 }
}

impl World {
    pub fn sides(&self) -> std::ops::Range<usize> {
        0..2 * self.axes()
    }

    /// Voxels in a chunk. In a plane they are its first layer.
    pub fn chunk_volume(&self) -> usize {
        if self.planar { 64 } else { chunk::VOLUME }
    }

    /// The same chunk, within the world if that wraps.
    pub fn wrap_chunk(&self, coordinate: IVec3) -> IVec3 {
        let wrapped = |period: Period| period.coarser(chunk::holding).wrap(coordinate);
        self.voxel_period().map_or(coordinate, wrapped)
    }

    pub fn chunk_across(&self, coordinate: IVec3, side: usize) -> IVec3 {
        self.wrap_chunk(coordinate + step_across(side))
    }

    /// Which plane of a chunk's voxels faces the chunk across a side.
    pub fn border(&self, coordinate: IVec3, side: usize) -> i32 {
        let axis = side / 2;
        match self.voxel_period().filter(|_| self.wraps(axis)) {
            _ if side.is_multiple_of(2) => 0,
            Some(period) => (period.cells()[axis] - 1 - coordinate[axis] * EDGE).min(EDGE - 1),
            None => EDGE - 1,
        }
    }

    /// The voxels of a chunk that have one of a set across a side. `set` gives its part in any chunk.
    pub fn facing(&self, coordinate: IVec3, side: usize, set: impl Fn(IVec3) -> Mask) -> Mask {
        let axis = side / 2;
        let next = self.chunk_across(coordinate, side);
        let near = self.border(coordinate, side);
        let far = self.border(next, side ^ 1);
        let beyond = set(next).and(Mask::plane(axis, far)).shifted(axis, near - far);
        set(coordinate).shifted(axis, -outward(side)).or(beyond)
    }
}
