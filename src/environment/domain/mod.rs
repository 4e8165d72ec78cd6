//! One rank's part of the world.
//!
//! A rank owns the actors in its region, and has *ghosts*: copies of those that its own can sense or
//! refer to. Voxels have regions of their own, since scent need not be where the actors are.
//!
//! Nothing is worked out in advance about what a spec will read. A read of what this rank lacks is a
//! *miss*: it is noted, the work is thrown away, and it is done again once that has been fetched.

mod ghosts;
mod migration;
mod voxels;

use super::{Handle, View};
use crate::base::ranks::Ranks;
use crate::space::{Bounds, Owners, Partition, World};
use glam::DVec3;
use rustc_hash::FxHashSet;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

/// After so many ticks, halos and copies of voxels shrink to what is still read.
const MEMORY: u64 = 32;
/// Covers the rounding of a distance that is worked out in 32 bits.
const ROUNDING: f64 = 1.0001;

pub struct Domain {
    partition: Partition,
    /// This rank's.
    region: Bounds,
    /// By kind: the living within this distance of a rank's region are among its ghosts.
    halos: Vec<f64>,
    /// By kind, the bits of the widest halo that any search has needed of late.
    needed: Vec<AtomicU64>,
    /// The ids of actors that have been read beyond those, since the last sort.
    missed: Mutex<FxHashSet<u32>>,
    actors: Balance,
    /// The most actors that any rank has had, against an even share.
    pub most_uneven: f64,
    pub(super) voxel_owners: Owners,
    voxels: Balance,
}

/// When to cut the world anew.
#[derive(Default)]
struct Balance {
    /// What the last cut came to, and its tick. A heap of actors at one point cannot be shared out.
    achieved: f64,
    tick: i64,
}

impl Balance {
    const TOLERATED: f64 = 1.1;

    fn is_due(&self, unevenness: f64, tick: i64) -> bool {
        let is_new =
            unevenness > Self::TOLERATED * self.achieved || tick - self.tick >= MEMORY as i64;
        unevenness > Self::TOLERATED && is_new
    }
}

/// The greatest load against an even share of whole things.
fn unevenness(loads: &[u64]) -> f64 {
    let share = loads.iter().sum::<u64>().div_ceil(loads.len() as u64).max(1);
    loads.iter().copied().max().unwrap_or(0) as f64 / share as f64
}

impl Domain {
    /// One process has none.
    pub(super) fn new(ranks: &Ranks, world: &World, kinds: usize) -> Option<Box<Self>> {
        if ranks.is_alone() {
            return None;
        }
        let bounds = match world.size {
            Some(size) => Bounds { low: DVec3::ZERO, high: size },
            None => Bounds::around(DVec3::ZERO, DVec3::new(1.0, 1.0, f64::from(!world.planar))),
        };
        let partition = Partition::even(ranks.count(), bounds);
        let in_voxels = Bounds { low: bounds.low / world.voxel, high: bounds.high / world.voxel };
        Some(Box::new(Self {
            region: partition.region(ranks.rank()),
            partition,
            halos: vec![0.0; kinds],
            needed: (0..kinds).map(|_| AtomicU64::new(0)).collect(),
            missed: Mutex::default(),
            actors: Balance::default(),
            most_uneven: 0.0,
            voxel_owners: voxels::owners(ranks, Partition::even(ranks.count(), in_voxels), world),
            voxels: Balance::default(),
        }))
    }

    pub(super) fn partition(&self) -> &Partition {
        &self.partition
    }

    fn needed(&self) -> Vec<f64> {
        self.needed.iter().map(|bits| f64::from_bits(bits.load(Relaxed))).collect()
    }
}

impl View<'_> {
    /// Whether this rank has all of a kind that are within a radius of any point of a box. If not,
    /// that is a miss.
    pub(super) fn covers(self, kind: usize, centres: Bounds, radius: f32) -> bool {
        let Some(domain) = &self.0.domain else { return true };
        let beyond =
            [centres.low, centres.high].map(|it| self.world().gap(domain.region, Bounds::at(it)));
        let reach =
            (beyond[0].max(beyond[1]) + f64::from(radius.max(f32::MIN_POSITIVE))) * ROUNDING;
        if domain.needed[kind].load(Relaxed) < reach.to_bits() {
            domain.needed[kind].fetch_max(reach.to_bits(), Relaxed);
        }
        if reach > domain.halos[kind] {
            self.ranks().miss();
        }
        reach <= domain.halos[kind]
    }

    /// Whether searches from within a box could find anybody of another rank's region.
    pub(super) fn may_leave_the_region(self, centres: Bounds, radius: f32) -> bool {
        self.0.domain.as_ref().is_some_and(|domain| {
            let reach = f64::from(radius) * ROUNDING;
            let interior = domain.partition.interior(self.ranks().rank(), reach, self.world());
            !(interior.has(centres.low) && interior.has(centres.high))
        })
    }

    /// To be told of each actor that is read, if it may be one of which this rank has only the id.
    #[inline]
    pub fn note_read(self, actor: Handle) {
        if let Some(id) = self.0.distant.id(actor) {
            self.miss_actor(id);
        }
    }

    /// Whether any handle stands for such an actor.
    #[inline]
    pub fn has_distant(self) -> bool {
        !self.0.distant.is_empty()
    }

    /// The actor with this id, which some rank has. If this one does not, that is a miss.
    pub fn find(self, id: u32) -> Handle {
        self.handles_of(&FxHashSet::from_iter([id])).remove(&id).unwrap_or_else(|| {
            self.miss_actor(id);
            Handle::NOBODY
        })
    }

    #[cold]
    fn miss_actor(self, id: u32) {
        if let Some(domain) = &self.0.domain {
            domain.missed.lock().unwrap_or_else(PoisonError::into_inner).insert(id);
            self.ranks().miss();
        }
    }
}
