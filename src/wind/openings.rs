//! Where air and scent can come into the world or leave it: its faces, inlets and outlets.

use crate::space::chunk::{self, EDGE};
use crate::space::{Bounds, Solids, World, outward, step_across};
use glam::{DVec3, IVec3};
use std::sync::Arc;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Openings {
    /// Whether each of the world's faces is open.
    pub sides: [bool; 6],
    /// Where two overlap, the first counts.
    pub vents: Arc<[Vent]>,
}

/// An inlet or an outlet.
#[derive(Clone, Debug, PartialEq)]
pub struct Vent {
    pub patch: Patch,
    pub draught: Draught,
}

/// Some of the faces between air and a solid, or between air and the world's edge.
#[derive(Clone, Debug, PartialEq)]
pub enum Patch {
    /// Those of the voxels that have one of these materials.
    Solid(Vec<u16>),
    /// Those in a box, which is in voxels.
    Box(Bounds),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Draught {
    /// It is open to clean air, and lets through whatever comes.
    Free,
    /// In m/s, straight out of the surface. One that sucks is negative.
    Speed(f64),
    /// Out of the faces that it points away from.
    Velocity(DVec3),
}

impl Openings {
    pub fn of_sides(sides: [bool; 6]) -> Self {
        Self { sides, vents: Arc::default() }
    }

    /// The same without the vents that blow or suck.
    pub fn without_fans(&self) -> Self {
        let free = self.vents.iter().filter(|vent| vent.draught == Draught::Free);
        Self { sides: self.sides, vents: free.cloned().collect() }
    }

    /// In m/s.
    pub fn fastest_fan(&self) -> f64 {
        let speed = |vent: &Vent| match vent.draught {
            Draught::Free => 0.0,
            Draught::Speed(speed) => speed.abs(),
            Draught::Velocity(velocity) => velocity.length(),
        };
        self.vents.iter().map(speed).fold(0.0, f64::max)
    }

    /// That on one side of a voxel of air, which has no air across that side.
    pub(super) fn vent_at(&self, solids: &Solids, voxel: IVec3, side: usize) -> Option<&Vent> {
        self.vents.iter().find(|vent| vent.patch.covers(solids, voxel, side))
    }

    /// Whether there is clean air across such a side, for scent to spread into.
    pub fn is_open(&self, solids: &Solids, voxel: IVec3, side: usize) -> bool {
        match self.vent_at(solids, voxel, side) {
            Some(vent) => vent.draught == Draught::Free,
            None => self.sides[side] && solids.material_at(voxel + step_across(side)).is_none(),
        }
    }

    /// The faces that a wind with these signs passes. It always gets through: with no open face to
    /// come in by, or nothing to leave by, it goes through the walls. It passes every seam, and one that
    /// it blows at is a way in, but what comes in by a face cannot leave by one.
    pub(super) fn passed_by(&self, world: &World, towards: IVec3) -> [bool; 6] {
        let is_blown_at = |side: usize| is_blown_at(side, towards);
        let is_seam = |side: usize| world.wraps(side / 2);
        let is_entered = |side: usize| (self.sides[side] || is_seam(side)) && is_blown_at(side);
        let has_way_in = (0..6).any(is_entered);
        let has_way_out = (0..6)
            .any(|side| self.sides[side] && !is_seam(side) && !is_blown_at(side))
            || self.vents.iter().any(|vent| vent.draught == Draught::Free);
        std::array::from_fn(|side| {
            self.sides[side]
                || is_seam(side)
                || !has_way_in && towards[side / 2] != 0
                || !has_way_out && is_entered(side ^ 1)
        })
    }
}

pub(super) fn is_blown_at(side: usize, towards: IVec3) -> bool {
    towards[side / 2] == -outward(side)
}

impl Vent {
    /// The speed into a voxel through one of its sides, if that is given. The flows through all the
    /// faces add up to that through the true surface, whatever the size of a voxel.
    pub(super) fn inflow(&self, solids: &Solids, voxel: IVec3, side: usize) -> Option<f64> {
        let across = step_across(side).as_dvec3();
        let speed = match self.draught {
            Draught::Free => return None,
            Draught::Speed(speed) => speed * squareness(solids, voxel, across),
            Draught::Velocity(velocity) => velocity.dot(-across).max(0.0),
        };
        Some(speed * self.patch.area_of(solids, voxel, side))
    }
}

/// The cosine between a way out of a voxel and the normal of the surface that it leads to. The
/// voxels of a slope have more area than the slope does.
fn squareness(solids: &Solids, voxel: IVec3, way: DVec3) -> f64 {
    let world = solids.world();
    let surface = solids.viewpoint(world.centre_of(voxel)).cast_with_normal(way, 2.0 * world.voxel);
    let normal = surface.and_then(|surface| surface.normal.try_normalize());
    normal.map_or(1.0, |normal| normal.dot(way).abs())
}

impl Patch {
    fn covers(&self, solids: &Solids, voxel: IVec3, side: usize) -> bool {
        let step = step_across(side);
        match self {
            Self::Solid(materials) => {
                solids.material_at(voxel + step).is_some_and(|it| materials.contains(&it))
            }
            Self::Box(Bounds { low, high }) => {
                let middle = voxel.as_dvec3() + 0.5 + 0.5 * step.as_dvec3();
                // A flat patch finds the nearest wall that it lies along.
                (0..solids.world().axes()).all(|axis| match axis == side / 2 {
                    true => (low[axis] - 0.5..=high[axis] + 0.5).contains(&middle[axis]),
                    false => (low[axis]..high[axis]).contains(&middle[axis]),
                })
            }
        }
    }

    /// How much of it a face that it covers stands for, in faces. One at the rim of a box takes all
    /// that lies beyond, up to that rim.
    fn area_of(&self, solids: &Solids, voxel: IVec3, side: usize) -> f64 {
        let Self::Box(Bounds { low, high }) = self else { return 1.0 };
        let has_face = |voxel| solids.is_air(voxel) && !solids.is_air(voxel + step_across(side));
        let length = |axis: usize| {
            let middle = f64::from(voxel[axis]) + 0.5;
            let reach = |to_rim: f64, is_last: bool, step: IVec3| {
                if is_last && (to_rim <= 0.5 || has_face(voxel + step)) { to_rim } else { 0.5 }
            };
            let (below, above) = (middle - low[axis], high[axis] - middle);
            reach(below, below < 1.0, -IVec3::AXES[axis])
                + reach(above, above <= 1.0, IVec3::AXES[axis])
        };
        (0..solids.world().axes()).filter(|axis| *axis != side / 2).map(length).product()
    }

    /// Chunks that hold all the air beside it, or that touch those.
    pub(super) fn chunks(&self, solids: &Solids) -> Vec<IVec3> {
        match self {
            Self::Solid(materials) => solids.chunks_with(materials).collect(),
            Self::Box(bounds) => {
                let reach = DVec3::ONE.with_z(if solids.world().planar { 0.0 } else { 1.0 });
                let Bounds { low, high } = bounds.grown(reach);
                let [low, high] = [low, high].map(|end| chunk::holding(end.floor().as_ivec3()));
                chunk::coordinates(low, high).collect()
            }
        }
    }

    /// Whether it has any face among these solids. A solid that moves may come to have one.
    pub fn may_have_a_face(&self, solids: &Solids) -> bool {
        let has_face = |voxel: IVec3| {
            let is_wall = |side: &usize| !solids.is_air(voxel + step_across(*side));
            solids.is_air(voxel)
                && solids.world().sides().filter(is_wall).any(|it| self.covers(solids, voxel, it))
        };
        let has_any = |coordinate: IVec3| {
            (0..chunk::VOLUME).any(|index| has_face(coordinate * EDGE + chunk::offset_of(index)))
        };
        matches!(self, Self::Solid(_)) || self.chunks(solids).into_iter().any(has_any)
    }
}
