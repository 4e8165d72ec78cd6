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
    /// In m/s, straight out of each face. One that sucks is negative.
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

    /// That of the vent on one side of a voxel of air, which has no air across that side.
    pub fn draught(&self, solids: &Solids, voxel: IVec3, side: usize) -> Option<Draught> {
        let vent = self.vents.iter().find(|vent| vent.patch.covers(solids, voxel, side));
        vent.map(|vent| vent.draught)
    }

    /// Whether there is clean air across such a side, for scent to spread into.
    pub fn is_open(&self, solids: &Solids, voxel: IVec3, side: usize) -> bool {
        match self.draught(solids, voxel, side) {
            Some(draught) => draught == Draught::Free,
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

impl Draught {
    /// The speed into a voxel through one of its sides, if that is given.
    pub(super) fn inflow(self, side: usize) -> Option<f64> {
        match self {
            Self::Free => None,
            Self::Speed(speed) => Some(speed),
            Self::Velocity(velocity) => Some(velocity.dot(-step_across(side).as_dvec3()).max(0.0)),
        }
    }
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
