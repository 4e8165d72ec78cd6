//! A layer on several ranks. Copies of others' tiles lie among this rank's own.

use super::{Column, Layer};
use crate::space::{Copies, Owners, chunk};
use glam::IVec3;

impl Layer {
    #[inline]
    pub(super) fn owns(&self, voxel: IVec3) -> bool {
        self.owners.as_ref().is_none_or(|owners| owners.owns(voxel))
    }

    /// Those of this rank's that are kept, in no order.
    pub fn own_tiles(&self) -> impl Iterator<Item = IVec3> {
        self.tiles().filter(|tile| self.owns(self.tiling.voxel(*tile, 0)))
    }

    /// Replaces the copies by the tiles that this rank reads, and those beside its own.
    pub(in crate::environment) fn fetch_copies(&mut self) {
        let Some(owners) = &self.owners else { return };
        let holding =
            |chunk: IVec3| self.tiling.holding(chunk.saturating_mul(IVec3::splat(chunk::EDGE)));
        let requests = owners.requests(&mut self.copies).into_iter();
        let mut wanted: Vec<Vec<_>> =
            requests.map(|it| it.into_iter().map(holding).collect()).collect();
        let stale = self.tiles.extract_if(|tile, _| !owners.owns(self.tiling.voxel(*tile, 0)));
        self.changed.extend(stale.map(|(tile, _)| tile));
        for tile in self.tiles.keys() {
            let readers = owners.readers(self.tiling.voxel(*tile, 0), self.tiling.shape());
            readers.into_iter().for_each(|rank| wanted[rank].push(*tile));
        }
        let parcel = |mut tiles: Vec<IVec3>| {
            tiles.sort_unstable_by_key(|tile| chunk::spatial_order(*tile));
            tiles.dedup();
            tiles
                .into_iter()
                .filter_map(|tile| Some((tile, self.tiles.get(&tile)?.clone())))
                .collect()
        };
        let received: Vec<Vec<(IVec3, Column)>> =
            owners.ranks.send(wanted.into_iter().map(parcel).collect());
        received.into_iter().flatten().for_each(|(tile, lanes)| self.write(tile, lanes));
    }

    /// Sends each tile that this rank has had as its own to its new owner.
    pub(in crate::environment) fn deal_out(&mut self, owners: &Owners) {
        let tiling = self.tiling;
        let first = |tile: IVec3| tiling.voxel(tile, 0);
        let tiles = std::mem::take(&mut self.tiles).into_iter();
        let own = tiles.filter(|(tile, _)| self.owns(first(*tile))).collect();
        self.tiles
            .extend(owners.ranks.route(own, |it: &(IVec3, Column)| owners.owner(first(it.0))));
        self.owners = Some(owners.clone());
        self.copies = Copies::default();
        self.restless = None;
    }
}
