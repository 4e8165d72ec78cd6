//! The world's extent, and what happens at its edges.

use super::Bounds;
use super::chunk::{EDGE, Mask};
use crate::base::limits;
use glam::{BVec3, DVec3, IVec3};

/// What the two edges on one axis of a world with a size do.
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
    /// Along each axis.
    pub boundary: [Boundary; 3],
    /// The edge of a voxel, in metres.
    pub voxel: f64,
}

/// After how many cells a lattice repeats along each axis. It is 0 along one that does not wrap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period(IVec3);

impl World {
    /// With a boundary for each of its axes. A plane's z follows x and y if they agree, so that a list
    /// of one word is the same as that word.
    pub fn bounded_by(self, [x, y, z]: [Boundary; 3]) -> Self {
        let flat = if x == y { x } else { Boundary::Wall };
        Self { boundary: [x, y, if self.planar { flat } else { z }], ..self }
    }

    pub fn axes(&self) -> usize {
        if self.planar { 2 } else { 3 }
    }

    #[inline]
    pub fn wraps(&self, axis: usize) -> bool {
        self.size.is_some() && self.boundary[axis] == Boundary::Wrap
    }

    /// For each axis, whether it wraps.
    #[inline]
    pub fn wrapping(&self) -> BVec3 {
        BVec3::new(self.wraps(0), self.wraps(1), self.wraps(2))
    }

    /// The size along each axis that wraps and 0 along the others, if any does.
    #[inline]
    pub fn period(&self) -> Option<DVec3> {
        let wrapping = self.wrapping();
        self.size.filter(|_| wrapping.any()).map(|size| DVec3::select(wrapping, size, DVec3::ZERO))
    }

    /// The size, if any edges stop bodies. Those that do are on the [`Self::walled_axes`].
    #[inline]
    pub fn walls(&self) -> Option<DVec3> {
        self.size.filter(|_| self.boundary != [Boundary::Wrap; 3])
    }

    #[inline]
    pub fn walled_axes(&self) -> impl Iterator<Item = usize> {
        (0..self.axes()).filter(|axis| self.size.is_some() && !self.wraps(*axis))
    }

    /// For each face, whether scent escapes through it.
    pub fn open_sides(&self) -> [bool; 6] {
        std::array::from_fn(|side| self.boundary[side / 2] == Boundary::Open)
    }

    /// What holds a box and all its copies: it has no end along an axis that wraps.
    pub fn with_copies(&self, bounds: Bounds) -> Bounds {
        Bounds {
            low: DVec3::select(self.wrapping(), DVec3::NEG_INFINITY, bounds.low),
            high: DVec3::select(self.wrapping(), DVec3::INFINITY, bounds.high),
        }
    }

    /// Whether a point is within the edges, if there are any.
    #[inline]
    pub fn holds(&self, point: DVec3) -> bool {
        let is_within =
            |size: DVec3| self.walled_axes().all(|it| (0.0..size[it]).contains(&point[it]));
        self.walls().is_none_or(is_within)
    }

    /// The same place with its coordinate in [0, size) along each axis that wraps.
    #[inline]
    pub fn wrap(&self, mut point: DVec3) -> DVec3 {
        if let Some(size) = self.size {
            for axis in (0..self.axes()).filter(|axis| self.wraps(*axis)) {
                point[axis] = wrap(point[axis], size[axis]);
            }
        }
        point
    }

    /// The shortest way between two wrapped points.
    #[inline]
    pub fn offset(&self, from: DVec3, to: DVec3) -> DVec3 {
        self.offsets_from(from)(to)
    }

    /// The same from one point to many.
    #[inline(always)]
    pub fn offsets_from(&self, from: DVec3) -> impl Fn(DVec3) -> DVec3 + use<> {
        let period = self.period();
        move |to| match period {
            Some(period) => DVec3::new(
                shortest(from.x, to.x, period.x),
                shortest(from.y, to.y, period.y),
                shortest(from.z, to.z, period.z),
            ),
            None => to - from,
        }
    }

    /// The voxel that holds a wrapped point. One on a face is in the voxel above, though 0.3 / 0.1
    /// is a hair under 3.
    #[inline]
    pub fn voxel_at(&self, point: DVec3) -> IVec3 {
        let raised = point + point.abs() * (4.0 * f64::EPSILON);
        let stays_inside = raised.cmplt(self.size.unwrap_or(DVec3::INFINITY));
        super::floor(DVec3::select(stays_inside, raised, point) / self.voxel)
    }

    #[inline]
    pub fn centre_of(&self, voxel: IVec3) -> DVec3 {
        let centre = (voxel.as_dvec3() + 0.5) * self.voxel;
        if self.planar { centre.with_z(0.0) } else { centre }
    }

    /// The size, rounded up to whole voxels. It stops a little past the farthest voxel allowed.
    pub fn voxels(&self) -> Option<IVec3> {
        // 0.3 / 0.1 is three voxels, whichever way the division rounds.
        let exact = self.size? / self.voxel;
        let whole = DVec3::select(self.wrapping(), exact.round(), (exact * (1.0 - 1e-12)).ceil());
        Some(whole.as_ivec3().clamp(IVec3::ONE, IVec3::splat(limits::VOXEL_COORDINATE + 2 * EDGE)))
    }

    /// In voxels, if any axis wraps.
    pub fn voxel_period(&self) -> Option<Period> {
        self.period()?;
        Some(Period::new(self.wrapping(), self.voxels()?))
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

impl Period {
    /// It takes the cells of only those axes that wrap.
    pub fn new(wrapping: BVec3, cells: IVec3) -> Self {
        Self(IVec3::select(wrapping, cells, IVec3::ZERO))
    }

    #[inline(always)]
    pub fn cells(self) -> IVec3 {
        self.0
    }

    #[inline(always)]
    pub fn wrapping(self) -> BVec3 {
        self.0.cmpgt(IVec3::ZERO)
    }

    /// The first cell past each seam, or the greatest number where there is none.
    #[inline(always)]
    pub fn ends(self) -> IVec3 {
        IVec3::select(self.wrapping(), self.0, IVec3::MAX)
    }

    /// The same in larger cells, given the one that holds each of these.
    pub fn coarser(self, holding: impl Fn(IVec3) -> IVec3) -> Self {
        Self::new(self.wrapping(), holding(self.0 - 1) + 1)
    }

    /// Whether wrapping would leave a cell as it is.
    #[inline(always)]
    pub fn holds(self, cell: IVec3) -> bool {
        // Without a sign, one less than 0 is the greatest number.
        cell.as_uvec3().cmple((self.0 - 1).as_uvec3()).all()
    }

    #[inline(always)]
    pub fn wrap(self, cell: IVec3) -> IVec3 {
        if self.holds(cell) {
            return cell;
        }
        IVec3::select(self.wrapping(), cell.rem_euclid(self.ends()), cell)
    }

    /// A place in cells, as so many periods. It is 0 along an axis that does not wrap.
    #[inline]
    pub fn laps(self, place: DVec3) -> DVec3 {
        DVec3::select(self.wrapping(), place / self.0.as_dvec3(), DVec3::ZERO)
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
/// rounded only once. A period of 0 takes nothing off.
#[inline(always)]
fn shortest(from: f64, to: f64, period: f64) -> f64 {
    let beside = |own: f64, other: f64| own - if own - other > 0.5 * period { period } else { 0.0 };
    beside(to, from) - beside(from, to)
}
