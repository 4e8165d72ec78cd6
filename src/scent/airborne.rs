//! A scent in either of its forms.

use super::{Filaments, Ledger, Overflow, ScentField};
use crate::base::archive::{CorruptState, Restorer, Saver};
use crate::base::ranks::Ranks;
use crate::space::{Copies, Solids};
use glam::DVec3;

#[expect(clippy::large_enum_variant, reason = "there is one for each scent")]
pub enum Airborne {
    Voxels(ScentField),
    Filaments(Filaments),
}

impl Airborne {
    /// In mol/m³, at a point within the world.
    pub fn concentration(&self, solids: &Solids, point: DVec3) -> f32 {
        match self {
            Self::Voxels(field) => field.concentration(solids.world().voxel_at(point)),
            Self::Filaments(filaments) => filaments.concentration(solids, point),
        }
    }

    /// The ids, in order, of those whose scent is at a point, if contributors are tracked.
    pub fn contributors(&self, solids: &Solids, point: DVec3) -> Vec<u32> {
        match self {
            Self::Voxels(field) => field.contributors(solids.world().voxel_at(point)),
            Self::Filaments(filaments) => filaments.contributors(solids, point),
        }
    }

    /// For pictures and tables. Filaments are spread over voxels the first time that it is asked for.
    pub fn voxels(&self, solids: &Solids) -> &ScentField {
        match self {
            Self::Voxels(field) => field,
            Self::Filaments(filaments) => filaments.voxels(solids),
        }
    }

    pub fn ledger(&self) -> Ledger {
        match self {
            Self::Voxels(field) => field.ledger(),
            Self::Filaments(filaments) => filaments.ledger(),
        }
    }

    /// The times that it has been moved on, in each of which rounding may add to the ledger's drift.
    pub fn steps(&self) -> u64 {
        match self {
            Self::Voxels(field) => field.sub_steps,
            Self::Filaments(filaments) => filaments.steps(),
        }
    }

    /// Its memory, in voxels.
    pub fn voxels_held(&self) -> u64 {
        match self {
            Self::Voxels(field) => field.voxels_held(),
            Self::Filaments(filaments) => filaments.voxels_held(),
        }
    }

    pub fn displace(&mut self, old: &Solids, new: &Solids) -> Result<(), Overflow> {
        match self {
            Self::Voxels(field) => return field.displace(old, new),
            Self::Filaments(filaments) => filaments.displace(old, new),
        }
        Ok(())
    }

    pub fn digest(&self) -> u64 {
        match self {
            Self::Voxels(field) => field.digest(),
            Self::Filaments(filaments) => filaments.digest(),
        }
    }

    pub fn save(&self, saver: &mut Saver) {
        match self {
            Self::Voxels(field) => field.save(saver),
            Self::Filaments(filaments) => filaments.save(saver),
        }
    }

    /// What [`Self::save`] leaves out.
    pub fn blocks(&self) -> Box<dyn Iterator<Item = Vec<u8>> + '_> {
        match self {
            Self::Voxels(field) => Box::new(field.blocks()),
            Self::Filaments(filaments) => Box::new(filaments.blocks()),
        }
    }

    pub fn restore(
        &mut self,
        restorer: &mut Restorer<'_>,
        solids: &Solids,
        ranks: &Ranks,
    ) -> Result<(), CorruptState> {
        match self {
            Self::Voxels(field) => field.restore(restorer, solids, ranks),
            Self::Filaments(filaments) => filaments.restore(restorer),
        }
    }

    pub fn add_block(
        &mut self,
        block: &mut Restorer<'_>,
        solids: &Solids,
    ) -> Result<(), CorruptState> {
        match self {
            Self::Voxels(field) => field.add_block(block, solids),
            Self::Filaments(filaments) => filaments.add_block(block, solids),
        }
    }

    /// Fetches what this rank reads of the others' scent.
    pub fn fetch_copies(&mut self, solids: &Solids) -> Result<(), Overflow> {
        match self {
            Self::Voxels(field) => return field.fetch_copies(solids),
            Self::Filaments(filaments) => filaments.fetch_copies(solids.world()),
        }
        Ok(())
    }

    pub fn copies(&mut self) -> &mut Copies {
        match self {
            Self::Voxels(field) => &mut field.copies,
            Self::Filaments(filaments) => filaments.copies(),
        }
    }
}
