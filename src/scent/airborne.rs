//! A scent in either of its forms.

use super::{Filaments, Ledger, Overflow, ScentField};
use crate::base::archive::{CorruptState, Restorer, Saver};
use crate::space::Solids;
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

    pub fn restore(
        &mut self,
        restorer: &mut Restorer<'_>,
        solids: &Solids,
    ) -> Result<(), CorruptState> {
        match self {
            Self::Voxels(field) => field.restore(restorer, solids),
            Self::Filaments(filaments) => filaments.restore(restorer, solids),
        }
    }
}
