//! Which rank owns each voxel of a scent or a layer, and which of the others' a rank has copies of.

use super::{Bounds, Partition, Period, World, chunk};
use crate::base::ranks::Ranks;
use glam::{DVec3, IVec3};
use rustc_hash::FxHashSet;
use std::sync::{Arc, Mutex, PoisonError};

/// In voxels: the furthest that a step of a scent or a rule's sum reads.
const STENCIL: i32 = 2;

/// Voxels go to ranks in whole tiles, by each tile's first voxel.
#[derive(Clone)]
pub struct Owners {
    pub ranks: Ranks,
    partition: Arc<Partition>,
    region: Bounds,
    tile: IVec3,
    world: World,
    period: Option<Period>,
}

/// The chunks of others that a rank reads. It learns which those are from its misses.
#[derive(Default)]
pub struct Copies {
    chunks: FxHashSet<IVec3>,
    /// Whether they are as their owners have them.
    are_fresh: bool,
    missed: Mutex<FxHashSet<IVec3>>,
}

impl Owners {
    /// The partition is in voxels. A tile's sides are powers of two, and whole chunks.
    pub fn new(ranks: &Ranks, partition: Partition, tile: IVec3, world: World) -> Self {
        let region = partition.region(ranks.rank());
        let period = world.voxel_period();
        Self { ranks: ranks.clone(), partition: Arc::new(partition), region, tile, world, period }
    }

    #[inline]
    fn place(&self, voxel: IVec3) -> DVec3 {
        (self.wrap(voxel) & -self.tile).as_dvec3()
    }

    #[inline]
    fn wrap(&self, voxel: IVec3) -> IVec3 {
        self.period.map_or(voxel, |period| period.wrap(voxel))
    }

    pub fn owner(&self, voxel: IVec3) -> usize {
        self.partition.owner(self.place(voxel))
    }

    #[inline]
    pub fn owns(&self, voxel: IVec3) -> bool {
        self.region.has(self.place(voxel))
    }

    /// The other ranks that own a voxel beside a block of this rank's.
    pub fn readers(&self, first: IVec3, shape: IVec3) -> Vec<usize> {
        let last = (first + shape - 1).min(self.period.map_or(IVec3::MAX, Period::ends) - 1);
        let reach = IVec3::new(1, 1, i32::from(!self.world.planar));
        let beside = |steps: IVec3| IVec3::select(steps.cmpgt(IVec3::ZERO), last, first) + steps;
        // A region is a box, so the diagonal tells whether all are within it.
        if (-STENCIL..=STENCIL).all(|step| self.owns(beside(reach * step))) {
            return Vec::new();
        }
        let steps = chunk::coordinates(-STENCIL * reach, STENCIL * reach);
        let mut readers: Vec<_> = steps.map(|steps| self.owner(beside(steps))).collect();
        readers.sort_unstable();
        readers.dedup();
        readers.retain(|rank| *rank != self.ranks.rank());
        readers
    }

    /// Makes the copies count as fresh, and gives the chunks that each other rank wants of this one.
    pub fn requests(&self, copies: &mut Copies) -> Vec<Vec<IVec3>> {
        let mut lists = self.ranks.lists();
        for chunk in copies.renew(&self.world).filter(|chunk| !self.owns(first_voxel(*chunk))) {
            lists[self.owner(first_voxel(chunk))].push(chunk);
        }
        self.ranks.send(lists)
    }
}

impl Copies {
    /// A voxel that this rank does not own is being read. It must be wrapped.
    #[inline]
    pub fn note(&self, voxel: IVec3, ranks: &Ranks) {
        let chunk = chunk::holding(voxel);
        if !(self.are_fresh && self.chunks.contains(&chunk)) {
            self.missed.lock().unwrap_or_else(PoisonError::into_inner).insert(chunk);
            ranks.miss();
        }
    }

    pub fn are_fresh(&self) -> bool {
        self.are_fresh
    }

    /// To be called on every rank once any may have changed a voxel.
    pub fn outdate(&mut self) {
        self.are_fresh = false;
    }

    /// Those that are still read will be missed, and so asked for again.
    pub fn forget(&mut self) {
        self.chunks.clear();
    }

    /// Gives the chunks that must now be fetched. A reader moves on, so those round a miss come too.
    pub fn renew(&mut self, world: &World) -> impl Iterator<Item = IVec3> {
        let reach = IVec3::new(1, 1, i32::from(!world.planar));
        let mut missed =
            std::mem::take(self.missed.get_mut().unwrap_or_else(PoisonError::into_inner));
        missed.retain(|chunk| !self.chunks.contains(chunk));
        for chunk in missed {
            let around = chunk::coordinates(chunk - reach, chunk + reach);
            self.chunks.extend(around.map(|it| world.wrap_chunk(it)).chain([chunk]));
        }
        self.are_fresh = true;
        self.chunks.iter().copied()
    }
}

/// A spec may read at any distance.
fn first_voxel(chunk: IVec3) -> IVec3 {
    chunk.saturating_mul(IVec3::splat(chunk::EDGE))
}
