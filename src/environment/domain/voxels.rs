//! Scents and layers on several ranks: who owns which voxels, and the copies of others' that are read.

use super::{Balance, MEMORY, unevenness};
use crate::base::diagnostic::Error;
use crate::base::ranks::Ranks;
use crate::environment::layers::Tiling;
use crate::environment::{Environment, View};
use crate::scent::{Airborne, Overflow};
use crate::space::{Copies, Owners, Partition, World, chunk};
use glam::IVec3;

/// Ticks between two looks at how evenly the voxels are shared.
const BALANCE_EVERY: i64 = 8;

pub(super) fn owners(ranks: &Ranks, partition: Partition, world: &World) -> Owners {
    let tile = Tiling::of(world).shape().max(IVec3::splat(chunk::EDGE));
    Owners::new(ranks, partition, tile, *world)
}

impl Environment {
    /// What `read` makes of the world. It may read any voxel, but no other actor, and makes no exchange.
    pub fn reading_voxels<T>(&mut self, mut read: impl FnMut(View<'_>) -> T) -> Result<T, Error> {
        loop {
            let found = read(self.view());
            if !self.ranks.has_any_missed() {
                return Ok(found);
            }
            self.fetch_voxels()?;
        }
    }

    /// Brings the copies up to date, with those that have been missed.
    pub fn fetch_voxels(&mut self) -> Result<(), Error> {
        if self.domain.is_none() {
            return Ok(());
        }
        self.layers.iter_mut().for_each(|layer| layer.fetch_copies());
        for scent in 0..self.air.scents.len() {
            let fetched = self.air.scents[scent].fetch_copies(&self.solids);
            fetched.map_err(|overflow| self.too_much(scent, overflow))?;
        }
        Ok(())
    }

    /// Must follow each phase that may change a voxel.
    #[inline]
    pub fn outdate_voxels(&mut self) {
        if self.domain.is_some() {
            self.copies().for_each(Copies::outdate);
        }
    }

    fn copies(&mut self) -> impl Iterator<Item = &mut Copies> {
        let of_layers = self.layers.iter_mut().map(|layer| &mut layer.copies);
        of_layers.chain(self.air.scents.iter_mut().map(Airborne::copies))
    }

    /// Now and then, it drops the copies and moves the voxels' regions if their shares are uneven.
    pub fn balance_voxels(&mut self, tick: i64) -> Result<(), Error> {
        if self.domain.is_none() || tick % BALANCE_EVERY != 0 {
            return Ok(());
        }
        if tick % MEMORY as i64 == 0 {
            self.copies().for_each(Copies::forget);
        }
        let uneven = self.voxel_unevenness();
        match self.domain.as_ref().is_some_and(|it| it.voxels.is_due(uneven, tick)) {
            true => self.deal_out_voxels(tick),
            false => Ok(()),
        }
    }

    /// Cuts the world anew, and sends what each rank has as its own to where it now belongs.
    pub fn deal_out_voxels(&mut self, tick: i64) -> Result<(), Error> {
        let Some(domain) = &self.domain else { return Ok(()) };
        let own = self.own_voxels();
        let owners = match self.ranks.sum(own.len() as u64) {
            0 => domain.voxel_owners.clone(),
            total => {
                let points = own.iter().map(|voxel| voxel.as_dvec3());
                owners(&self.ranks, Partition::balanced(&self.ranks, total, points), &self.world)
            }
        };
        self.layers.iter_mut().for_each(|layer| layer.deal_out(&owners));
        for scent in 0..self.air.scents.len() {
            if let Airborne::Voxels(field) = &mut self.air.scents[scent] {
                field.deal_out(&owners, &self.solids).map_err(|it| self.too_much(scent, it))?;
            }
        }
        let voxels = Balance { achieved: self.voxel_unevenness(), tick };
        if let Some(domain) = &mut self.domain {
            (domain.voxel_owners, domain.voxels) = (owners, voxels);
        }
        Ok(())
    }

    /// The first voxel of each of this rank's chunks and tiles.
    fn own_voxels(&self) -> Vec<IVec3> {
        let mut voxels = Vec::new();
        for layer in &self.layers {
            voxels.extend(layer.own_tiles().map(|tile| layer.tiling.voxel(tile, 0)));
        }
        for scent in &self.air.scents {
            if let Airborne::Voxels(field) = scent {
                voxels.extend(field.own_chunks());
            }
        }
        voxels
    }

    fn voxel_unevenness(&self) -> f64 {
        unevenness(&self.ranks.gather(self.own_voxels().len() as u64))
    }

    fn too_much(&self, scent: usize, overflow: Overflow) -> Error {
        let name = &self.vocabulary.scents[scent];
        Error::fault(format!("scent `{name}` at tick {}: {overflow}", self.now), overflow.hint())
    }
}

impl<'a> View<'a> {
    /// One process has none.
    #[inline]
    pub fn voxel_owners(self) -> Option<&'a Owners> {
        self.0.domain.as_ref().map(|domain| &domain.voxel_owners)
    }

    #[inline]
    pub fn owner_of_voxel(self, voxel: IVec3) -> usize {
        self.voxel_owners().map_or(0, |owners| owners.owner(voxel))
    }

    #[inline]
    pub fn owns_voxel(self, voxel: IVec3) -> bool {
        self.voxel_owners().is_none_or(|owners| owners.owns(voxel))
    }
}
