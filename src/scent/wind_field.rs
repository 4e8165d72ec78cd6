//! A wind that differs from place to place: a grid of velocities, stretched over the world.

use super::kernel::{Layer, value_mut};
use crate::space::World;
use crate::space::chunk::{self, EDGE};
use glam::{DVec3, IVec3, Vec3};

#[derive(Debug)]
pub struct WindField {
    cells: IVec3,
    /// In m/s, at the centres of the cells. x runs fastest.
    velocities: Vec<Vec3>,
    /// The greatest speed along each axis.
    pub(super) fastest: DVec3,
}

/// For each side, the velocity along its axis at that face of each voxel of a chunk.
pub type FaceWinds = [Vec<Layer>; 6];

impl WindField {
    /// There must be a cell on each axis, and each velocity must be finite.
    pub fn new(cells: IVec3, velocity_of: impl Fn(IVec3) -> Vec3) -> Self {
        let velocities: Vec<_> =
            chunk::coordinates(IVec3::ZERO, cells - 1).map(velocity_of).collect();
        let fastest = velocities.iter().fold(Vec3::ZERO, |most, each| most.max(each.abs()));
        Self { cells, velocities, fastest: fastest.as_dvec3() }
    }

    /// Linear between the centres of cells. Past the last centre it stays the same, or wraps.
    pub(super) fn at(&self, world: &World, position: DVec3) -> DVec3 {
        let size = world.size.expect("only a world with a size has a wind field");
        let mut place = position / size * self.cells.as_dvec3() - 0.5;
        if world.planar {
            place.z = 0.0;
        }
        let first = place.floor().as_ivec3();
        let share = place - place.floor();
        let fit = |cell: IVec3| match world.period() {
            Some(_) => cell.rem_euclid(self.cells),
            None => cell.clamp(IVec3::ZERO, self.cells - 1),
        };
        let low = fit(first);
        let high = fit(first.saturating_add(IVec3::ONE));
        let cell = |x, y, z| {
            self.velocities[((z * self.cells.y + y) * self.cells.x + x) as usize].as_dvec3()
        };
        let mix = |from: DVec3, to: DVec3, share: f64| from + (to - from) * share;
        let row = |y, z| mix(cell(low.x, y, z), cell(high.x, y, z), share.x);
        let layer = |z| mix(row(low.y, z), row(high.y, z), share.y);
        mix(layer(low.z), layer(high.z), share.z)
    }

    pub(super) fn on_faces(&self, world: &World, coordinate: IVec3, depth: usize) -> FaceWinds {
        std::array::from_fn(|side| {
            let axis = side / 2;
            let mut layers = vec![Layer::EMPTY; depth];
            let face = DVec3::splat(0.5) + DVec3::AXES[axis] * ((side % 2) as f64 - 0.5);
            if axis < world.axes() {
                world.voxels_of_chunk(coordinate).for_each(|index| {
                    let voxel = coordinate * EDGE + chunk::offset_of(index);
                    let centre = (voxel.as_dvec3() + face) * world.voxel;
                    *value_mut(&mut layers, index) = self.at(world, centre)[axis] as f32;
                });
            }
            layers
        })
    }
}
