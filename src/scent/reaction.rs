//! Reading and changing a scent in squares of 8 × 8 voxels, as a reaction does.

use super::{Overflow, ScentField};
use crate::base::limits;
use crate::space::Solids;
use glam::IVec3;

impl ScentField {
    /// The coordinates of the chunks that hold scent, in no order.
    pub fn chunks(&self) -> impl Iterator<Item = IVec3> {
        let sites = self.whole.sites.iter().zip(&self.whole.is_scented);
        sites.filter(|(_, is_scented)| **is_scented).map(|(site, _)| site.coordinate)
    }

    /// The place of a chunk, if it is kept. Finding several before any is read lets the waits overlap.
    #[inline]
    pub fn place_of(&self, chunk: IVec3) -> Option<usize> {
        self.whole.directory.get(&chunk).map(|place| *place as usize)
    }

    /// The same, for a chunk that is to be added to.
    pub fn make_place(&mut self, solids: &Solids, chunk: IVec3) -> Result<usize, Overflow> {
        self.whole.reach(solids, chunk, limits::SCENT_CHUNKS)
    }

    /// The concentrations at one height in a chunk, row by row.
    #[inline]
    pub fn square(&self, place: usize, z: usize) -> &[f32] {
        self.whole.chunk(place)[z].0.as_flattened()
    }

    /// Adds to each of those, leaving none below zero. A voxel that is not air must be given zero.
    #[inline(always)]
    pub fn react(
        &mut self,
        place: usize,
        z: usize,
        changes: &[[f32; 8]; 8],
    ) -> Result<(), Overflow> {
        let volume = self.voxel_volume();
        let cloud = &mut self.whole;
        let values = cloud.layers[place * cloud.depth + z].0.as_flattened_mut();
        let mut made = [0.0; 8];
        let mut held = [0; 8];
        let mut unsound = [0; 8];
        for (values, changes) in values.as_chunks_mut::<8>().0.iter_mut().zip(changes) {
            for x in 0..8 {
                let sum = values[x] + changes[x];
                let new = if sum > 0.0 { sum } else { 0.0 };
                made[x] += new - std::mem::replace(&mut values[x], new);
                held[x] |= new.to_bits();
                unsound[x] |= u32::from(sum <= limits::CONCENTRATION) ^ 1;
            }
        }
        let holds_any = held != [0; 8];
        cloud.is_scented[place] = holds_any || cloud.chunk(place).iter().any(|it| it.holds_any());
        self.ledger.reacted += made.into_iter().map(f64::from).sum::<f64>() * volume;
        if unsound == [0; 8] { Ok(()) } else { Err(Overflow::Concentration) }
    }

    /// In moles, on all ranks.
    pub fn reacted(&self) -> f64 {
        self.ranks().reduce(self.ledger.reacted, |all, more| all + more)
    }

    pub fn restore_reacted(&mut self, moles: f64) {
        self.ledger.reacted = moles;
    }
}
