//! A scent in voxels on several ranks.
//!
//! A rank keeps copies of the chunks beside its own, and steps them along with those. That spoils the
//! copies, so they are fetched again before each sweep and each sub-step.

use super::cloud::Cloud;
use super::kernel::Layer;
use super::{Overflow, ScentField};
use crate::base::limits;
use crate::space::chunk::{self, EDGE};
use crate::space::{Copies, Owners, Solids};
use glam::IVec3;

/// A chunk's coordinate and its layers.
type SentChunk = (IVec3, Vec<[[f32; 16]; 4]>);

/// What a chunk is to this rank.
pub enum Role {
    /// With the other ranks whose steps read it.
    Own(Vec<usize>),
    Copy,
}

impl Role {
    pub fn of(coordinate: IVec3, depth: usize, owners: &Owners) -> Self {
        match owners.owns(coordinate * EDGE) {
            true => {
                Self::Own(owners.readers(coordinate * EDGE, IVec3::new(EDGE, EDGE, depth as i32)))
            }
            false => Self::Copy,
        }
    }
}

impl Cloud {
    #[inline(always)]
    pub fn is_own(&self, place: usize) -> bool {
        !matches!(self.roles.get(place), Some(Role::Copy))
    }

    #[inline]
    pub fn owns(&self, voxel: IVec3) -> bool {
        self.owners.as_ref().is_none_or(|owners| owners.owns(voxel))
    }

    /// Replaces the copies by the chunks that are beside this rank's own.
    #[inline]
    pub fn copy_borders(&mut self, solids: &Solids) -> Result<(), Overflow> {
        match &self.owners {
            Some(owners) => self.copy(owners.ranks.lists(), solids),
            None => Ok(()),
        }
    }

    /// The same, and each rank gets the chunks of its list too.
    fn copy(&mut self, mut wanted: Vec<Vec<IVec3>>, solids: &Solids) -> Result<(), Overflow> {
        for (place, role) in self.roles.iter().enumerate() {
            match role {
                Role::Own(readers) => {
                    readers
                        .iter()
                        .for_each(|rank| wanted[*rank].push(self.sites[place].coordinate));
                }
                Role::Copy if std::mem::take(&mut self.is_scented[place]) => {
                    self.layers[place * self.depth..][..self.depth].fill(Layer::EMPTY);
                }
                Role::Copy => {}
            }
        }
        let parcel = |mut chunks: Vec<IVec3>| {
            chunks.sort_unstable_by_key(|it| chunk::spatial_order(*it));
            chunks.dedup();
            let places = chunks.iter().filter_map(|it| Some(*self.directory.get(it)? as usize));
            places.filter(|place| self.is_scented[*place]).map(|place| self.sent(place)).collect()
        };
        let ranks = &self.owners.as_ref().expect("it is on several ranks").ranks;
        let received = ranks.send(wanted.into_iter().map(parcel).collect());
        received.into_iter().flatten().try_for_each(|chunk| self.receive(chunk, solids))
    }

    fn sent(&self, place: usize) -> SentChunk {
        (self.sites[place].coordinate, self.chunk(place).iter().map(|layer| layer.0).collect())
    }

    fn receive(
        &mut self,
        (coordinate, layers): SentChunk,
        solids: &Solids,
    ) -> Result<(), Overflow> {
        let place = self.reach(solids, coordinate, limits::SCENT_CHUNKS)?;
        self.is_scented[place] = true;
        self.layers[place * self.depth..].iter_mut().zip(layers).for_each(|(own, it)| own.0 = it);
        Ok(())
    }
}

impl ScentField {
    /// Sends each chunk that this rank has had as its own to its new owner.
    pub fn deal_out(&mut self, owners: &Owners, solids: &Solids) -> Result<(), Overflow> {
        let new = Cloud::new(self.whole.world, self.whole.openings.clone(), Some(owners.clone()));
        let old = std::mem::replace(&mut self.whole, new);
        let own = (0..old.len()).filter(|place| old.is_own(*place) && old.is_scented[*place]);
        let chunks = own.map(|place| old.sent(place)).collect();
        drop(old);
        let mut chunks = owners.ranks.route(chunks, |it: &SentChunk| owners.owner(it.0 * EDGE));
        chunks.sort_unstable_by_key(|it| chunk::spatial_order(it.0));
        self.copies = Copies::default();
        chunks.into_iter().try_for_each(|chunk| self.whole.receive(chunk, solids))
    }

    /// Fetches the chunks of others that this rank reads.
    pub(super) fn fetch_copies(&mut self, solids: &Solids) -> Result<(), Overflow> {
        let Some(owners) = &self.whole.owners else { return Ok(()) };
        let wanted = owners.requests(&mut self.copies);
        self.whole.copy(wanted, solids)
    }

    /// The first voxel of each chunk of this rank's own that holds scent.
    pub fn own_chunks(&self) -> impl Iterator<Item = IVec3> {
        self.whole.scented().map(|(coordinate, _)| coordinate * EDGE)
    }
}
