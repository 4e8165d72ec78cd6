//! A chunk's place in the world: its neighbours, and the faces that scent can cross.
//!
//! Sides are numbered −x, +x, −y, +y, −z, +z.

use super::kernel::OpenFaces;
use super::wind_field::FaceWinds;
use crate::space::chunk::{self, EDGE, Mask};
use crate::space::{Solids, World};
use glam::IVec3;
use std::sync::OnceLock;

pub struct Site {
    pub coordinate: IVec3,
    pub air: Mask,
    pub open: OpenFaces,
    /// For each side, the voxels whose open face leads out of the world.
    pub exits: Option<Box<[Mask; 6]>>,
    /// A bit for each side across which there is air to reach.
    pub doors: u8,
    /// Whether it is beside a seam of a wrapped world that falls within a chunk.
    pub is_at_seam: bool,
    /// The wind field here, once it has been needed.
    pub winds: OnceLock<Box<FaceWinds>>,
}

impl Site {
    pub fn new(world: &World, open_sides: [bool; 6], solids: &Solids, coordinate: IVec3) -> Self {
        let air = solids.air_in(coordinate);
        let outside = |coordinate| Mask::FULL.without(world.voxels_of_chunk(coordinate));
        let mut open = [Mask::EMPTY; 6];
        let mut exits = [Mask::EMPTY; 6];
        let mut doors = 0;
        let mut is_at_seam = false;
        for side in 0..2 * world.axes() {
            let axis = side / 2;
            let next = neighbour(world, coordinate, side);
            let near = border(world, coordinate, side);
            let far = border(world, next, side ^ 1);
            let step_back = if side % 2 == 0 { 1 } else { -1 };
            let across = |theirs: Mask| {
                air.and(theirs.and(Mask::plane(axis, far)).shifted(axis, near - far))
            };
            let onward = across(solids.air_in(next));
            if open_sides[side] {
                exits[side] =
                    air.and(outside(coordinate).shifted(axis, step_back)).or(across(outside(next)));
            }
            open[side] = air.and(air.shifted(axis, step_back)).or(onward).or(exits[side]);
            doors |= u8::from(!onward.is_empty()) << side;
            is_at_seam |= near.max(far) != EDGE - 1;
        }
        let exits = (exits != [Mask::EMPTY; 6]).then(|| Box::new(exits));
        let open = std::array::from_fn(|strip| {
            open.map(|mask| ((mask.0[strip / 4] >> (strip % 4 * 16)) as u16).to_le_bytes())
        });
        Self { coordinate, air, open, exits, doors, is_at_seam, winds: OnceLock::new() }
    }

    pub fn is_open(&self, index: usize, side: usize) -> bool {
        self.open[index / 16][side][index / 8 % 2] >> (index % 8) & 1 != 0
    }
}

/// The coordinate of the chunk on a side.
pub fn neighbour(world: &World, coordinate: IVec3, side: usize) -> IVec3 {
    let next = coordinate + IVec3::AXES[side / 2] * if side.is_multiple_of(2) { -1 } else { 1 };
    world.voxel_period().map_or(next, |period| next.rem_euclid(chunk::holding(period - 1) + 1))
}

/// Which plane of a chunk's voxels faces the chunk on a side.
pub fn border(world: &World, coordinate: IVec3, side: usize) -> i32 {
    let axis = side / 2;
    match world.voxel_period() {
        _ if side.is_multiple_of(2) => 0,
        Some(period) => (period[axis] - 1 - coordinate[axis] * EDGE).min(EDGE - 1),
        None => EDGE - 1,
    }
}
