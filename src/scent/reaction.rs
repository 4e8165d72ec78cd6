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

    /// The concentrations at one height in a chunk, row by row, unless all are zero.
    #[inline]
    pub fn square(&self, chunk: IVec3, z: usize) -> Option<&[f32]> {
        let place = *self.whole.directory.get(&chunk)? as usize;
        Some(self.whole.chunk(place)[z].0.as_flattened())
    }

    /// Adds to each of those, leaving none below zero. A voxel that is not air must be given zero.
    pub fn react(
        &mut self,
        solids: &Solids,
        chunk: IVec3,
        z: usize,
        changes: &[f32; 64],
    ) -> Result<(), Overflow> {
        let volume = self.voxel_volume();
        let cloud = &mut self.whole;
        let place = cloud.reach(solids, chunk, limits::SCENT_CHUNKS)?;
        let values = cloud.layers[place * cloud.depth + z].0.as_flattened_mut();
        let (mut made, mut holds_any, mut is_sound) = ([0.0; 8], false, true);
        for (values, changes) in
            values.as_chunks_mut::<8>().0.iter_mut().zip(changes.as_chunks::<8>().0)
        {
            for x in 0..8 {
                let sum = values[x] + changes[x];
                let new = if sum > 0.0 { sum } else { 0.0 };
                made[x] += new - std::mem::replace(&mut values[x], new);
                holds_any |= new > 0.0;
                is_sound &= sum <= limits::CONCENTRATION;
            }
        }
        cloud.is_scented[place] = holds_any || cloud.chunk(place).iter().any(|it| it.holds_any());
        self.ledger.reacted += made.into_iter().map(f64::from).sum::<f64>() * volume;
        if is_sound { Ok(()) } else { Err(Overflow::Concentration) }
    }

    /// In moles.
    pub fn reacted(&self) -> f64 {
        self.ledger.reacted
    }

    pub fn restore_reacted(&mut self, moles: f64) {
        self.ledger.reacted = moles;
    }
}
