//! A scent as Gaussian puffs that the wind carries, after Farrell, Murlis, Long, Li and Cardé (2002).

mod absorbing;
mod index;
mod motion;
mod profile;
mod raster;
mod sharing;
#[cfg(test)]
mod tests;

use super::displace::Change;
use super::{Ledger, Overflow, Physics, ScentField};
use crate::base::archive::{CorruptState, Restorer, Saver, fits};
use crate::base::limits;
use crate::base::math::{ExactSum, Key};
use crate::base::pool::Pool;
use crate::base::ranks::{Ranks, encode};
use crate::space::{Copies, Owners, Solids};
use crate::wind::{Flow, Openings};
use glam::DVec3;
use index::Index;
use motion::Drift;

use serde::{Deserialize, Serialize};
use std::sync::OnceLock;
use xxhash_rust::xxh3::xxh3_64_with_seed;

const FILAMENTS_PER_TASK: usize = 512;
const FILAMENTS_IN_A_BLOCK: usize = if cfg!(test) { 64 } else { 1 << 15 };
/// A filament takes about the memory of so many voxels.
const VOXELS_EACH: u64 = 16;

/// How a scent is cut into filaments.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shedding {
    /// From each source.
    pub per_second: f64,
    /// The standard deviation of a new one, in metres.
    pub width: f64,
    /// Of its variance, in m²/s.
    pub growth: f64,
}

/// A filament that is about to be given off.
pub struct Release {
    pub position: DVec3,
    pub moles: f64,
    pub width: f64,
    pub contributor: Option<u32>,
    /// Seconds into the next step at which it sets out.
    pub delay: f64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Filament {
    position: DVec3,
    moles: f64,
    /// In m².
    variance: f64,
    delay: f64,
    /// Keys its draws.
    serial: u64,
    contributor: Option<u32>,
}

/// Every call must be given the same solids, until [`Filaments::displace`] changes them.
pub struct Filaments {
    openings: Openings,
    is_tracked: bool,
    /// The oldest first.
    all: Vec<Filament>,
    /// All but `present`.
    ledger: Ledger,
    released: u64,
    steps: u64,
    /// These two are made when they are first needed after a change.
    index: OnceLock<Index>,
    voxels: OnceLock<Box<ScentField>>,
    ranks: Ranks,
    /// On several ranks: where this one smells, and the filaments that reach there.
    copies: Copies,
    copied: Vec<Filament>,
}

impl Filaments {
    pub fn new(openings: Openings, is_tracked: bool, ranks: Ranks) -> Self {
        Self {
            ranks,
            copies: Copies::default(),
            copied: Vec::new(),
            openings,
            is_tracked,
            all: Vec::new(),
            ledger: Ledger::default(),
            released: 0,
            steps: 0,
            index: OnceLock::new(),
            voxels: OnceLock::new(),
        }
    }

    fn note_change(&mut self) {
        self.index.take();
        self.voxels.take();
    }

    /// One that is given off in a solid, or outside the world, is counted as pruned. Every rank must be
    /// told of each, and one keeps it.
    pub fn release(&mut self, solids: &Solids, release: Release) -> Result<(), Overflow> {
        let Release { position, moles, width, contributor, delay } = release;
        if moles == 0.0 {
            return Ok(());
        }
        let world = solids.world();
        let position = world.wrap(position);
        let variance = width * width;
        let filament =
            Filament { position, moles, variance, delay, serial: self.released, contributor };
        if !(0.0..=f64::from(limits::CONCENTRATION)).contains(&filament.peak(world)) {
            return Err(Overflow::Concentration);
        }
        if self.all.len() == limits::FILAMENTS {
            return Err(Overflow::Filaments);
        }
        motion::check_distance(world, position)?;
        self.released += 1;
        if !self.ranks.is_dealt(filament.serial) {
            return Ok(());
        }
        self.ledger.emitted += moles;
        match solids.is_air(world.voxel_at(position)) {
            true => self.all.push(filament),
            false => self.ledger.pruned += moles,
        }
        self.note_change();
        Ok(())
    }

    /// Moves, widens and fades each for so many seconds. `key` is this scent's.
    pub fn step(&mut self, step: Step<'_>, pool: &Pool) -> Result<(), Overflow> {
        let drift = Drift::new(&step, &self.openings, step.key.with(self.steps));
        let losses = pool.map(self.all.chunks_mut(FILAMENTS_PER_TASK), |filaments| {
            let mut losses = Ledger::default();
            filaments.iter_mut().try_for_each(|it| drift.advance(it, &mut losses)).map(|()| losses)
        });
        for losses in losses {
            let Ledger { decayed, escaped, pruned, .. } = losses?;
            self.ledger.decayed += decayed;
            self.ledger.escaped += escaped;
            self.ledger.pruned += pruned;
        }
        self.all.retain(|filament| filament.moles > 0.0);
        self.steps += 1;
        self.note_change();
        Ok(())
    }

    /// Visits each filament that is smelt at a point, with its concentration there.
    #[inline]
    fn each_at(&self, solids: &Solids, point: DVec3, mut visit: impl FnMut(&Filament, f64)) {
        self.note_read(solids.world(), point);
        let filaments = self.in_reach();
        let index = self.index.get_or_init(|| Index::new(filaments, solids));
        index.each_at(solids, point, |at, concentration| visit(&filaments[at], concentration));
    }

    /// In mol/m³.
    pub fn concentration(&self, solids: &Solids, point: DVec3) -> f32 {
        let mut sum = ExactSum::default();
        self.each_at(solids, point, |_, concentration| sum.add(concentration));
        sum.single().min(f32::MAX)
    }

    pub fn contributors(&self, solids: &Solids, point: DVec3) -> Vec<u32> {
        let mut ids = Vec::new();
        if self.is_tracked {
            self.each_at(solids, point, |filament, _| ids.extend(filament.contributor));
        }
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    /// Goes on among the `new` solids. A filament that they cover is squeezed to the nearest air.
    pub fn displace(&mut self, old: &Solids, new: &Solids) {
        let world = *new.world();
        let voxels = self.all.iter().map(|filament| world.voxel_at(filament.position));
        let mut buried: Vec<_> = voxels.filter(|voxel| !new.is_air(*voxel)).collect();
        buried.sort_unstable_by_key(|voxel| voxel.to_array());
        buried.dedup();
        let change = Change { world, old, new };
        let ways = change.ways_out(buried.into_iter());
        self.all.retain_mut(|filament| {
            let voxel = world.voxel_at(filament.position);
            let Some(air) =
                (new.is_air(voxel).then_some(voxel)).or_else(|| change.way_out(&ways, voxel))
            else {
                self.ledger.pruned += filament.moles;
                return false;
            };
            if air != voxel {
                let within = filament.position / world.voxel - voxel.as_dvec3();
                filament.position = motion::point_in(&world, air, within);
            }
            true
        });
        self.note_change();
    }

    pub fn voxels(&self, solids: &Solids) -> &ScentField {
        self.voxels.get_or_init(|| Box::new(self.spread(solids, None)))
    }

    /// The same, made anew. With `owners`, each rank gets its own voxels of all ranks' filaments.
    pub fn spread(&self, solids: &Solids, owners: Option<Owners>) -> ScentField {
        raster::spread(&self.all, solids, &self.ranks, owners)
    }

    pub fn ledger(&self) -> Ledger {
        let mut sum = ExactSum::default();
        self.all.iter().for_each(|filament| sum.add(filament.moles));
        self.ledger.of_all(sum, 1.0, &self.ranks)
    }

    pub fn steps(&self) -> u64 {
        self.steps
    }

    pub fn voxels_held(&self) -> u64 {
        VOXELS_EACH * self.all.len() as u64
    }

    pub fn digest(&self) -> u64 {
        let hash = |&Filament { position, moles, variance, serial, .. }: &Filament| {
            let numbers = [position.x, position.y, position.z, moles, variance];
            xxh3_64_with_seed(numbers.map(f64::to_le_bytes).as_flattened(), serial)
        };
        self.all.iter().map(hash).fold(0, u64::wrapping_add)
    }

    /// All but the filaments, which are in [`Self::blocks`].
    pub fn save(&self, saver: &mut Saver) {
        let Self {
            openings: _,
            is_tracked: _,
            index: _,
            voxels: _,
            ranks: _,
            copies: _,
            copied: _,
            all: _,
            ledger: _,
            released,
            steps,
        } = self;
        let Ledger { present: _, reacted: _, emitted, decayed, escaped, pruned, absorbed } =
            self.ledger();
        saver.put(&(released, steps, emitted, decayed, escaped, pruned, absorbed));
    }

    pub fn blocks(&self) -> impl Iterator<Item = Vec<u8>> {
        self.all.chunks(FILAMENTS_IN_A_BLOCK).map(encode)
    }

    /// Only the leader keeps the ledger. After the blocks, [`Self::deal_out`] must follow.
    pub fn restore(&mut self, restorer: &mut Restorer<'_>) -> Result<(), CorruptState> {
        let Ledger { present: _, reacted: _, emitted, decayed, escaped, pruned, absorbed } =
            &mut self.ledger;
        (self.released, self.steps, *emitted, *decayed, *escaped, *pruned, *absorbed) =
            restorer.take()?;
        if !self.ranks.is_leader() {
            self.ledger = Ledger::default();
        }
        fits(self.released.max(self.steps) < 1 << 62)
    }

    pub fn add_block(
        &mut self,
        block: &mut Restorer<'_>,
        solids: &Solids,
    ) -> Result<(), CorruptState> {
        let filaments: Vec<Filament> = block.take()?;
        let world = solids.world();
        let is_sound = |filament: &Filament| {
            motion::check_distance(world, filament.position).is_ok()
                && solids.is_air(world.voxel_at(filament.position))
                && filament.variance.is_normal()
                && filament.delay == 0.0
                && filament.serial < self.released
                && (0.0..f64::MAX).contains(&filament.peak(world))
        };
        fits(filaments.iter().all(is_sound))?;
        self.all.extend(filaments);
        self.note_change();
        Ok(())
    }
}

/// Some seconds of steady wind.
pub struct Step<'a> {
    pub physics: &'a Physics,
    pub growth: f64,
    pub flow: &'a Flow,
    pub solids: &'a Solids,
    pub seconds: f64,
    pub key: Key,
}
