//! Following a line from voxel to voxel. It goes through faces alone, so it cannot slip between two
//! voxels that share only an edge.

use super::solids::floor;
use super::{Bounds, Period, World};
use glam::{DVec3, IVec3};

/// A part of a direction that is smaller than this counts as this, so that its inverse is finite.
const NEGLIGIBLE: f64 = 1e-100;

/// Huge and positive on an axis along which it does not move.
#[inline(always)]
pub fn inverse_of(direction: DVec3) -> DVec3 {
    direction.map(|part| if part.abs() < NEGLIGIBLE { 1.0 / NEGLIGIBLE } else { 1.0 / part })
}

impl World {
    /// Each voxel on the way from a point, without end: its step from the point's own voxel, and how
    /// many times `way`, which is in metres, has been gone when it is left.
    #[inline]
    pub fn voxels_along(
        &self,
        from: DVec3,
        way: DVec3,
    ) -> impl Iterator<Item = (IVec3, f64)> + use<> {
        let within = from / self.voxel - self.voxel_at(from).as_dvec3();
        // On a far face it would leave at once, even along an axis on which it does not move.
        let within = within.clamp(DVec3::ZERO, DVec3::splat(1.0 - f64::EPSILON));
        let mut walk = VoxelWalk::new(within, way / self.voxel);
        let mut ahead = walk.distances_out_of(IVec3::ZERO, IVec3::ONE);
        std::iter::repeat_with(move || {
            let voxel = walk.voxel;
            walk.step(&mut ahead);
            (voxel, walk.distance)
        })
    }
}

/// All is in voxels, and a distance is in lengths of the direction.
pub struct VoxelWalk {
    origin: DVec3,
    direction: DVec3,
    inverse: DVec3,
    pub voxel: IVec3,
    pub distance: f64,
    /// That of the face that it last came through.
    pub axis: Option<usize>,
}

impl VoxelWalk {
    #[inline(always)]
    pub fn new(origin: DVec3, direction: DVec3) -> Self {
        let inverse = inverse_of(direction);
        Self { origin, direction, inverse, voxel: IVec3::ZERO, distance: 0.0, axis: None }
    }

    /// Where the ray enters a box, but not before its origin, and where it leaves.
    #[inline(always)]
    pub fn crossing(&self, bounds: Bounds) -> (f64, f64) {
        let low = (bounds.low - self.origin) * self.inverse;
        let high = (bounds.high - self.origin) * self.inverse;
        (low.min(high).max_element().max(0.0), low.max(high).min_element())
    }

    #[inline(always)]
    pub fn wrap(&mut self, period: Period) {
        if !period.holds(self.voxel) {
            let wrapped = period.wrap(self.voxel);
            self.origin += (wrapped - self.voxel).as_dvec3();
            self.voxel = wrapped;
        }
    }

    /// For each axis, where the ray leaves the voxels from `low` up to but not including `high`.
    #[inline(always)]
    pub fn distances_out_of(&self, low: IVec3, high: IVec3) -> DVec3 {
        let faces = IVec3::select(self.inverse.cmpgt(DVec3::ZERO), high, low).as_dvec3();
        (faces - self.origin) * self.inverse
    }

    /// Goes to the next voxel. `ahead` has, for each axis, the distance at which it next crosses a face.
    #[inline(always)]
    pub fn step(&mut self, ahead: &mut DVec3) {
        // Which axis comes next cannot be predicted, so nothing here branches on it.
        let x_first = (ahead.x <= ahead.y) & (ahead.x <= ahead.z);
        let y_first = !x_first & (ahead.y <= ahead.z);
        let first = IVec3::new(x_first.into(), y_first.into(), (!x_first & !y_first).into());
        self.distance = ahead.min_element();
        self.axis = Some((first.y + 2 * first.z) as usize);
        self.voxel +=
            first * IVec3::select(self.inverse.cmpgt(DVec3::ZERO), IVec3::ONE, IVec3::NEG_ONE);
        *ahead += first.as_dvec3() * self.inverse.abs();
    }

    /// Whether it is in the voxels from `low` up to but not including `high`.
    #[inline(always)]
    pub fn is_within(&self, low: IVec3, high: IVec3) -> bool {
        ((self.voxel - low) | (high - 1 - self.voxel)).min_element() >= 0
    }

    /// Goes to the first voxel beyond an empty box.
    #[inline(always)]
    pub fn leap(&mut self, low: IVec3, high: IVec3) {
        let exits = self.distances_out_of(low, high);
        let axis = exits.min_position();
        self.distance = exits[axis].max(self.distance);
        self.axis = Some(axis);
        // Whatever the rounding, the ray leaves from a voxel of the box and never turns back.
        let forward = self.inverse.cmpgt(DVec3::ZERO);
        let least = IVec3::select(forward, self.voxel, low);
        let most = IVec3::select(forward, high - 1, self.voxel);
        let within = floor(self.origin + self.distance * self.direction).max(least).min(most);
        let beyond = IVec3::select(forward, high, low - 1);
        self.voxel =
            IVec3::select(IVec3::new(0, 1, 2).cmpeq(IVec3::splat(axis as i32)), beyond, within);
    }
}
