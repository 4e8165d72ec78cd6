//! The world's extent, and what happens at its edges.

use super::chunk::{EDGE, Mask};
use crate::base::limits;
use glam::{DVec3, IVec3};

/// What the edges of a world with a size do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Boundary {
    /// They stop bodies, sight and scent.
    Wall,
    /// They stop bodies and sight, and scent escapes through them.
    Open,
    /// Each leads to the opposite one.
    Wrap,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct World {
    /// In a plane every z is 0, and there is one layer of voxels.
    pub planar: bool,
    /// Metres from the origin; a plane's z is 0. `None` is a world without bounds.
    pub size: Option<DVec3>,
    pub boundary: Boundary,
    /// The edge of a voxel, in metres.
    pub voxel: f64,
}

impl World {
    pub fn axes(&self) -> usize {
        if self.planar { 2 } else { 3 }
    }

    /// The size, if the world wraps.
    #[inline]
    pub fn period(&self) -> Option<DVec3> {
        self.size.filter(|_| self.boundary == Boundary::Wrap)
    }

    /// The size, if the edges stop bodies.
    #[inline]
    pub fn walls(&self) -> Option<DVec3> {
        self.size.filter(|_| self.boundary != Boundary::Wrap)
    }

    /// Whether a point is within the edges, if there are any.
    #[inline]
    pub fn holds(&self, point: DVec3) -> bool {
        let is_within =
            |size: DVec3| (0..self.axes()).all(|it| (0.0..size[it]).contains(&point[it]));
        self.walls().is_none_or(is_within)
    }

    /// The same place with each coordinate in [0, size), if the world wraps.
    #[inline]
    pub fn wrap(&self, mut point: DVec3) -> DVec3 {
        if let Some(period) = self.period() {
            for axis in 0..self.axes() {
                point[axis] = wrap(point[axis], period[axis]);
            }
        }
        point
    }

    /// The shortest way between two wrapped points.
    #[inline]
    pub fn offset(&self, from: DVec3, to: DVec3) -> DVec3 {
        match self.period() {
            Some(period) => DVec3::from_array(
                [0, 1, 2].map(|axis| shortest(from[axis], to[axis], period[axis])),
            ),
            None => to - from,
        }
    }

    /// The voxel that holds a wrapped point.
    #[inline]
    pub fn voxel_at(&self, point: DVec3) -> IVec3 {
        (point / self.voxel).floor().as_ivec3()
    }

    /// The size, rounded up to whole voxels. It stops a little past the farthest voxel allowed.
    pub fn voxels(&self) -> Option<IVec3> {
        // 0.3 / 0.1 is three voxels, whichever way the division rounds.
        let exact = self.size? / self.voxel;
        let whole = if self.boundary == Boundary::Wrap {
            exact.round()
        } else {
            (exact * (1.0 - 1e-12)).ceil()
        };
        Some(whole.as_ivec3().clamp(IVec3::ONE, IVec3::splat(limits::VOXEL_COORDINATE + 2 * EDGE)))
    }

    /// The size in voxels, if the world wraps.
    pub fn voxel_period(&self) -> Option<IVec3> {
        self.period().and(self.voxels())
    }

    /// The voxels of a chunk that are in the world.
    pub fn voxels_of_chunk(&self, coordinate: IVec3) -> Mask {
        let (mut low, mut high) =
            self.voxels().map_or((IVec3::MIN, IVec3::MAX), |size| (IVec3::ZERO, size - 1));
        if self.planar {
            low.z = 0;
            high.z = 0;
        }
        Mask::between(low.saturating_sub(coordinate * EDGE), high.saturating_sub(coordinate * EDGE))
    }
}

#[inline]
fn wrap(coordinate: f64, period: f64) -> f64 {
    if coordinate > 0.0 && coordinate < period {
        return coordinate;
    }
    // A tiny negative number rounds up to the period itself, and adding zero turns -0 into 0.
    let wrapped = coordinate.rem_euclid(period);
    if wrapped < period { wrapped + 0.0 } else { 0.0 }
}

/// Across the seam, the period comes off the higher coordinate first. That is exact, so the way is
/// rounded only once.
#[inline(always)]
fn shortest(from: f64, to: f64, period: f64) -> f64 {
    let beside = |own: f64, other: f64| own - if own - other > 0.5 * period { period } else { 0.0 };
    beside(to, from) - beside(from, to)
}
