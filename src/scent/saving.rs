//! Saving a scent between two ticks.

use super::cloud::Cloud;
use super::kernel::Layer;
use super::{Ledger, ScentField};
use crate::base::archive::{CorruptState, Restorer, Saver, fits};
use crate::base::limits;
use crate::base::ranks::Ranks;
use crate::space::Solids;
use glam::IVec3;

/// Of 8 × 8 voxels.
const LAYERS_IN_A_BLOCK: usize = if cfg!(test) { 64 } else { 8192 };

impl ScentField {
    /// All but the chunks of the whole, which are in [`Self::blocks`].
    pub fn save(&self, saver: &mut Saver) {
        let Self { period: _, copies: _, whole, shares, chunks_in_shares, ledger, sub_steps } =
            self;
        // What has reacted has a section of its own.
        let Ledger { present: _, reacted: _, emitted, decayed, escaped, pruned, absorbed } =
            ledger.of_all(Default::default(), 0.0, &self.ranks());
        saver.put(&(chunks_in_shares, sub_steps, emitted, decayed, escaped, pruned, absorbed));
        whole.save(&[], saver);
        saver.put(&shares.iter().flatten().map(|(id, _)| id).collect::<Vec<_>>());
        for share in shares.iter().flat_map(|shares| shares.values()) {
            share.save(&Vec::from_iter(0..share.len()), saver);
        }
    }

    pub fn blocks(&self) -> impl Iterator<Item = Vec<u8>> {
        let cloud = &self.whole;
        let size = LAYERS_IN_A_BLOCK / cloud.depth;
        (0..cloud.len()).step_by(size).map(move |first| {
            let places = (first..cloud.len().min(first + size)).filter(|it| cloud.is_own(*it));
            let mut saver = Saver::default();
            cloud.save(&places.collect::<Vec<_>>(), &mut saver);
            saver.0
        })
    }

    /// Only the leader keeps the ledger and any chunks. On several ranks, [`Self::deal_out`] must follow.
    pub fn restore(
        &mut self,
        restorer: &mut Restorer<'_>,
        solids: &Solids,
        ranks: &Ranks,
    ) -> Result<(), CorruptState> {
        let Ledger { present: _, emitted, decayed, escaped, pruned, absorbed, .. } =
            &mut self.ledger;
        (self.chunks_in_shares, self.sub_steps, *emitted, *decayed, *escaped, *pruned, *absorbed) =
            restorer.take()?;
        self.whole = Cloud::new(self.whole.world, self.whole.openings.clone(), None);
        self.whole.add_saved(restorer, solids)?;
        if !ranks.is_leader() {
            (self.ledger, self.whole) = (Ledger::default(), self.whole.emptied());
        }
        for id in restorer.take::<Vec<u32>>()? {
            let mut share = self.whole.emptied();
            share.add_saved(restorer, solids)?;
            self.shares.as_mut().ok_or(CorruptState)?.insert(id, share);
        }
        let chunks: usize = self.shares.iter().flatten().map(|(_, share)| share.len()).sum();
        fits(chunks == self.chunks_in_shares && chunks <= limits::SCENT_CHUNKS)
    }

    pub fn add_block(
        &mut self,
        block: &mut Restorer<'_>,
        solids: &Solids,
    ) -> Result<(), CorruptState> {
        self.whole.add_saved(block, solids)
    }
}

impl Cloud {
    /// Adding the chunks again in the pool's order gives back all that is not saved.
    fn save(&self, places: &[usize], saver: &mut Saver) {
        let Self {
            world: _,
            openings: _,
            outboxes: _,
            depth: _,
            links: _,
            spare: _,
            voxels: _,
            directory: _,
            sorted: _,
            frontier: _,
            owners: _,
            roles: _,
            layers: _,
            sites,
            is_scented,
        } = self;
        saver.put(&places.iter().map(|place| sites[*place].coordinate).collect::<Vec<_>>());
        // Format 1 had the frontier in the second list.
        let is_scented: Vec<_> = places.iter().map(|place| is_scented[*place]).collect();
        saver.put(&(is_scented, Vec::<u32>::new()));
        for layer in places.iter().flat_map(|place| self.chunk(*place)) {
            saver.put(&layer.holds_any().then_some(&layer.0));
        }
    }

    fn add_saved(
        &mut self,
        restorer: &mut Restorer<'_>,
        solids: &Solids,
    ) -> Result<(), CorruptState> {
        let first = self.len();
        let (coordinates, is_scented, _): (Vec<IVec3>, Vec<bool>, Vec<u32>) = restorer.take()?;
        for coordinate in &coordinates {
            self.reach(solids, *coordinate, limits::SCENT_CHUNKS).map_err(|_| CorruptState)?;
        }
        fits(self.len() - first == coordinates.len() && is_scented.len() == coordinates.len())?;
        self.is_scented[first..].copy_from_slice(&is_scented);
        for layer in &mut self.layers[first * self.depth..] {
            *layer = restorer.take::<Option<_>>()?.map_or(Layer::EMPTY, Layer);
        }
        Ok(())
    }
}
