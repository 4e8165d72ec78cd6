//! A scent as Gaussian puffs that the wind carries, after Farrell, Murlis, Long, Li and Cardé (2002).

mod index;
mod motion;
mod profile;
mod raster;
#[cfg(test)]
mod tests;

use super::displace::Change;
use super::{Ledger, Overflow, Physics, ScentField};
use crate::base::archive::{CorruptState, Restorer, Saver, fits};
use crate::base::limits;
use crate::base::math::{ExactSum, Key};
use crate::base::pool::Pool;
use crate::space::Solids;
use crate::wind::{Flow, Openings};
use glam::DVec3;
use index::Index;
use motion::Drift;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::sync::OnceLock;
use xxhash_rust::xxh3::xxh3_64_with_seed;

const FILAMENTS_PER_TASK: usize = 512;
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
}

impl Filaments {
    pub fn new(openings: Openings, is_tracked: bool) -> Self {
        Self {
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

    /// One that is given off in a solid, or outside the world, is counted as pruned.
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

    fn index(&self, solids: &Solids) -> &Index {
        self.index.get_or_init(|| Index::new(&self.all, solids))
    }

    /// In mol/m³.
    pub fn concentration(&self, solids: &Solids, point: DVec3) -> f32 {
        let mut sum = ExactSum::default();
        self.index(solids).each_at(solids, point, |_, concentration| sum.add(concentration));
        sum.single().min(f32::MAX)
    }

    pub fn contributors(&self, solids: &Solids, point: DVec3) -> Vec<u32> {
        let mut ids = Vec::new();
        if self.is_tracked {
            self.index(solids).each_at(solids, point, |at, _| ids.extend(self.all[at].contributor));
        }
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    /// Each claim is a point and the moles that are asked for there. It gets at most a voxel of the
    /// air at that point, from each filament by its share of that. Returns what each got.
    pub fn absorb(&mut self, solids: &Solids, claims: &[(DVec3, f64)]) -> Vec<f64> {
        let voxel = solids.world().voxel;
        let mut demands = FxHashMap::<usize, f64>::default();
        let mut takings = Vec::new();
        for (claim, &(point, asked)) in claims.iter().enumerate() {
            let first = takings.len();
            self.index(solids).each_at(solids, point, |at, concentration| {
                takings.push((
                    claim,
                    at,
                    (concentration * voxel * voxel * voxel).min(self.all[at].moles),
                ));
            });
            // The index gives them in an order that depends on filaments far away.
            takings[first..].sort_unstable_by_key(|taking| taking.1);
            let in_reach: f64 = takings[first..].iter().map(|taking| taking.2).sum();
            for (_, at, moles) in &mut takings[first..] {
                *moles *= (asked / in_reach).min(1.0);
                *demands.entry(*at).or_default() += *moles;
            }
        }
        demands
            .iter_mut()
            .for_each(|(at, demand)| *demand = (self.all[*at].moles / *demand).min(1.0));
        let mut got = vec![0.0; claims.len()];
        for (claim, at, moles) in takings {
            let moles = (moles * demands[&at]).min(self.all[at].moles);
            self.all[at].moles -= moles;
            self.ledger.absorbed += moles;
            got[claim] += moles;
        }
        self.note_change();
        got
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
        self.voxels.get_or_init(|| Box::new(raster::spread(&self.all, solids)))
    }

    pub fn ledger(&self) -> Ledger {
        let mut sum = ExactSum::default();
        self.all.iter().for_each(|filament| sum.add(filament.moles));
        Ledger { present: sum.double(), ..self.ledger }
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

    pub fn save(&self, saver: &mut Saver) {
        let Self { openings: _, is_tracked: _, index: _, voxels: _, all, ledger, released, steps } =
            self;
        let Ledger { present: _, reacted: _, emitted, decayed, escaped, pruned, absorbed } = ledger;
        saver.put(&(released, steps, emitted, decayed, escaped, pruned, absorbed));
        saver.put(all);
    }

    pub fn restore(
        &mut self,
        restorer: &mut Restorer<'_>,
        solids: &Solids,
    ) -> Result<(), CorruptState> {
        let Ledger { present: _, reacted: _, emitted, decayed, escaped, pruned, absorbed } =
            &mut self.ledger;
        (self.released, self.steps, *emitted, *decayed, *escaped, *pruned, *absorbed) =
            restorer.take()?;
        self.all = restorer.take()?;
        self.note_change();
        let world = solids.world();
        let is_sound = |filament: &Filament| {
            motion::check_distance(world, filament.position).is_ok()
                && solids.is_air(world.voxel_at(filament.position))
                && filament.variance.is_normal()
                && filament.delay == 0.0
                && (0.0..f64::MAX).contains(&filament.peak(world))
        };
        fits(self.all.iter().all(is_sound) && self.released.max(self.steps) < 1 << 62)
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
