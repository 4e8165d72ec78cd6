//! A chunk's place in the world: the faces that scent can cross.

use super::kernel::OpenFaces;
use crate::space::chunk::{self, EDGE, Mask};
use crate::space::{Solids, World};
use crate::wind::Openings;
use glam::IVec3;

pub struct Site {
    pub coordinate: IVec3,
    pub air: Mask,
    pub open: OpenFaces,
    /// For each side, the voxels whose open face leads to clean air: out of the world, or an outlet.
    pub exits: Option<Box<[Mask; 6]>>,
    /// A bit for each side across which there is air to reach.
    pub doors: u8,
    /// Whether it is beside a seam of a wrapped world that falls within a chunk.
    pub is_at_seam: bool,
}

impl Site {
    pub fn new(world: &World, openings: &Openings, solids: &Solids, coordinate: IVec3) -> Self {
        let air = solids.air_in(coordinate);
        let mut open = [Mask::EMPTY; 6];
        let mut exits = [Mask::EMPTY; 6];
        let mut doors = 0;
        let mut is_at_seam = false;
        for side in world.sides() {
            let near = world.border(coordinate, side);
            let far = world.border(world.chunk_across(coordinate, side), side ^ 1);
            let inner = air.and(world.facing(coordinate, side, |it| solids.air_in(it)));
            if openings.sides[side] || !openings.vents.is_empty() {
                air.without(inner).for_each(|index| {
                    if openings.is_open(solids, coordinate * EDGE + chunk::offset_of(index), side) {
                        exits[side].insert(index);
                    }
                });
            }
            open[side] = inner.or(exits[side]);
            doors |= u8::from(!inner.and(Mask::plane(side / 2, near)).is_empty()) << side;
            is_at_seam |= near.max(far) != EDGE - 1;
        }
        let exits = (exits != [Mask::EMPTY; 6]).then(|| Box::new(exits));
        let open = std::array::from_fn(|strip| open.map(|mask| bits(&mask, strip).to_le_bytes()));
        Self { coordinate, air, open, exits, doors, is_at_seam }
    }

    pub fn is_open(&self, index: usize, side: usize) -> bool {
        self.open[index / 16][side][index / 8 % 2] >> (index % 8) & 1 != 0
    }

    /// A bit for each voxel of a strip that has air across a side.
    #[inline(always)]
    pub fn inner(&self, strip: usize, side: usize) -> [u8; 2] {
        let exits = self.exits.as_ref().map_or(0, |exits| bits(&exits[side], strip));
        (u16::from_le_bytes(self.open[strip][side]) & !exits).to_le_bytes()
    }

    #[inline(always)]
    pub fn air_bits(&self, strip: usize) -> [u8; 2] {
        bits(&self.air, strip).to_le_bytes()
    }
}

#[inline(always)]
fn bits(mask: &Mask, strip: usize) -> u16 {
    (mask.0[strip / 4] >> (strip % 4 * 16)) as u16
}
