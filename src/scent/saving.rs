//! Saving a scent between two ticks.

use super::cloud::Cloud;
use super::kernel::Layer;
use super::{Ledger, ScentField};
use crate::base::archive::{CorruptState, Restorer, Saver, fits};
use crate::base::limits;
use crate::space::Solids;

impl ScentField {
    pub fn save(&self, saver: &mut Saver) {
        let Self { period: _, whole, shares, chunks_in_shares, ledger, sub_steps } = self;
        // What has reacted has a section of its own.
        let Ledger { present: _, reacted: _, emitted, decayed, escaped, pruned, absorbed } = ledger;
        saver.put(&(chunks_in_shares, sub_steps, emitted, decayed, escaped, pruned, absorbed));
        whole.save(saver);
        saver.put(&shares.iter().flatten().map(|(id, _)| id).collect::<Vec<_>>());
        shares.iter().flatten().for_each(|(_, share)| share.save(saver));
    }

    pub fn restore(
        &mut self,
        restorer: &mut Restorer<'_>,
        solids: &Solids,
    ) -> Result<(), CorruptState> {
        let Ledger { present: _, emitted, decayed, escaped, pruned, absorbed, .. } =
            &mut self.ledger;
        (self.chunks_in_shares, self.sub_steps, *emitted, *decayed, *escaped, *pruned, *absorbed) =
            restorer.take()?;
        self.whole = self.whole.restored(restorer, solids)?;
        for id in restorer.take::<Vec<u32>>()? {
            self.shares
                .as_mut()
                .ok_or(CorruptState)?
                .insert(id, self.whole.restored(restorer, solids)?);
        }
        let chunks: usize = self.shares.iter().flatten().map(|(_, share)| share.len()).sum();
        fits(chunks == self.chunks_in_shares && chunks <= limits::SCENT_CHUNKS)
    }
}

impl Cloud {
    /// Adding the chunks again in the pool's order gives back all that is not saved.
    fn save(&self, saver: &mut Saver) {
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
            sites,
            is_scented,
            layers,
            frontier,
        } = self;
        saver.put(&sites.iter().map(|site| site.coordinate).collect::<Vec<_>>());
        saver.put(&(is_scented, frontier));
        for layer in layers {
            saver.put(&layer.holds_any().then_some(&layer.0));
        }
    }

    /// Another cloud in this one's world.
    fn restored(&self, restorer: &mut Restorer<'_>, solids: &Solids) -> Result<Self, CorruptState> {
        let mut cloud = self.emptied();
        for coordinate in restorer.take::<Vec<_>>()? {
            cloud.reach(solids, coordinate, limits::SCENT_CHUNKS).map_err(|_| CorruptState)?;
        }
        (cloud.is_scented, cloud.frontier) = restorer.take()?;
        for layer in &mut cloud.layers {
            *layer = restorer.take::<Option<_>>()?.map_or(Layer::EMPTY, Layer);
        }
        let is_sound = cloud.is_scented.len() == cloud.len()
            && cloud.frontier.iter().all(|place| (*place as usize) < cloud.len());
        fits(is_sound).map(|()| cloud)
    }
}
