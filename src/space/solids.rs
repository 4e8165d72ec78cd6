//! The solid voxels of a world, read without a lock.

use super::chunk::{self, EDGE, Mask, VOLUME};
use super::scan::{self, Shapes};
use super::solid_chunks::{ChunkSet, SolidChunk};
use super::{Bounds, Node, Period, Refusal, World};
use crate::base::pool::Pool;
use dashmap::DashMap;
use glam::{DVec3, IVec3};
use rustc_hash::FxBuildHasher;
use std::sync::atomic::{AtomicU64, Ordering};
use std::{ops::ControlFlow, sync::Arc};

pub struct Solids {
    pub(super) world: World,
    /// In voxels, if any axis wraps.
    pub(super) period: Option<Period>,
    /// Its size in voxels, if it has edges.
    walls: Option<IVec3>,
    /// The tightest box around the solid voxels, in voxels.
    pub(super) extent: Bounds,
    /// The same around all their copies, unless every axis wraps.
    pub(super) confines: Option<Bounds>,
    fixed: Arc<ChunkSet>,
    /// The chunks that hold a solid which moves, with all else that is in them. They stand in for those
    /// of `fixed`, so that a move costs only what it touches.
    moved: Option<ChunkSet>,
    /// Of the solids that stay put. One that moves is just its voxels.
    pub(super) shapes: Arc<Shapes>,
    /// For each floor that has been asked about, how far the true ground is above its voxel's base.
    pub(super) rises: Arc<DashMap<IVec3, f64, FxBuildHasher>>,
    edition: u64,
}

impl Solids {
    pub fn build(world: World, roots: &[Arc<Node>], pool: &Pool) -> Result<Self, Refusal> {
        let (chunks, shapes) = scan::convert(world, roots, true, pool)?;
        Ok(Self { shapes: Arc::new(shapes), ..Self::of(world, chunks) })
    }

    pub fn none(world: World) -> Self {
        Self::of(world, Vec::new())
    }

    /// For a solid on its way, which may take no voxel for a time.
    pub fn build_moving(world: World, root: Node, pool: &Pool) -> Result<Self, Refusal> {
        Ok(Self::of(world, scan::convert(world, &[Arc::new(root)], false, pool)?.0))
    }

    /// These solids, of which none moves, with others laid over them.
    pub fn overlaid(&self, others: &[Self]) -> Self {
        let over = || others.iter().flat_map(Self::chunks);
        let under = over().filter_map(|chunk| self.fixed.find(chunk.coordinate));
        let mut chunks: Vec<_> = under.chain(over()).cloned().collect();
        chunks.sort_by_key(|chunk| chunk::spatial_order(chunk.coordinate));
        chunks.dedup_by(|over, under| {
            let is_shared = over.coordinate == under.coordinate;
            if is_shared {
                under.cover(over);
            }
            is_shared
        });
        Self {
            shapes: Arc::clone(&self.shapes),
            rises: Arc::clone(&self.rises),
            ..Self::of_sets(self.world, Arc::clone(&self.fixed), Some(ChunkSet::new(chunks)))
        }
    }

    pub fn has_same_voxels(&self, other: &Self) -> bool {
        self.chunks().eq(other.chunks())
    }

    /// False only if a chunk is the same in both.
    #[inline]
    pub fn may_differ(&self, other: &Self, coordinate: IVec3) -> bool {
        let has_moved =
            |it: &Self| it.moved.as_ref().is_some_and(|set| set.find(coordinate).is_some());
        !Arc::ptr_eq(&self.fixed, &other.fixed) || has_moved(self) || has_moved(other)
    }

    fn of(world: World, chunks: Vec<SolidChunk>) -> Self {
        Self::of_sets(world, Arc::new(ChunkSet::new(chunks)), None)
    }

    fn of_sets(world: World, fixed: Arc<ChunkSet>, moved: Option<ChunkSet>) -> Self {
        static EDITIONS: AtomicU64 = AtomicU64::new(0);
        let extent = moved.as_ref().map_or(fixed.extent, |moved| moved.extent.union(fixed.extent));
        Self {
            world,
            period: world.voxel_period(),
            walls: world.walls().and(world.voxels()),
            extent,
            confines: (!world.wrapping().all()).then(|| world.with_copies(extent)),
            fixed,
            moved,
            shapes: Arc::new(Shapes::none(world)),
            rises: Arc::default(),
            edition: EDITIONS.fetch_add(1, Ordering::Relaxed),
        }
    }

    /// In spatial order.
    pub(super) fn chunks(&self) -> impl Iterator<Item = &SolidChunk> {
        let mut fixed = self.fixed.chunks.iter().peekable();
        let mut moved = self.moved.iter().flat_map(|set| &set.chunks).peekable();
        std::iter::from_fn(move || {
            let Some(over) = moved.peek() else { return fixed.next() };
            let turn = chunk::spatial_order(over.coordinate);
            fixed.next_if(|under| chunk::spatial_order(under.coordinate) < turn).or_else(|| {
                fixed.next_if(|under| chunk::spatial_order(under.coordinate) == turn);
                moved.next()
            })
        })
    }

    /// One that a moving solid shares with another counts twice.
    #[inline]
    fn chunk_count(&self) -> usize {
        self.fixed.chunks.len() + self.moved.as_ref().map_or(0, |moved| moved.chunks.len())
    }

    pub fn has_movers(&self) -> bool {
        self.moved.is_some()
    }

    /// Around a missing chunk, the aligned cube of two to this power chunks is empty too.
    #[inline(always)]
    pub(super) fn empty_level(&self, coordinate: IVec3) -> u32 {
        let level = |set: &ChunkSet| match set.chunks.is_empty() {
            true => u32::MAX,
            false => set.directory.empty_level(coordinate),
        };
        level(&self.fixed).min(self.moved.as_ref().map_or(u32::MAX, level))
    }

    /// Differs from that of any other `Solids`, so that what is worked out from these can be kept.
    pub fn edition(&self) -> u64 {
        self.edition
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.extent.low.x > self.extent.high.x
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    pub fn voxel_count(&self) -> u64 {
        self.chunks().map(|chunk| u64::from(chunk.solid.count())).sum()
    }

    /// What the chunks and their directory take.
    pub fn memory_bytes(&self) -> usize {
        let mixed = self.chunks().filter(|chunk| chunk.mixed.is_some()).count();
        let sets = [&*self.fixed].into_iter().chain(&self.moved);
        let own = |set: &ChunkSet| {
            set.chunks.capacity() * size_of::<SolidChunk>() + set.directory.memory_bytes()
        };
        mixed * size_of::<[u16; VOLUME]>() + sets.map(own).sum::<usize>()
    }

    /// The tightest box around the solid voxels, in voxels.
    pub fn extent(&self) -> Bounds {
        self.extent
    }

    /// The same voxel, within the world if that wraps.
    #[inline]
    pub fn wrap(&self, voxel: IVec3) -> IVec3 {
        self.period.map_or(voxel, |period| period.wrap(voxel))
    }

    /// Whether a voxel is in the world and not solid.
    #[inline]
    pub fn is_air(&self, voxel: IVec3) -> bool {
        let is_outside = |size: IVec3| !self.wrap(voxel).as_uvec3().cmplt(size.as_uvec3()).all();
        !self.walls.is_some_and(is_outside) && self.material_at(voxel).is_none()
    }

    #[inline]
    pub fn material_at(&self, voxel: IVec3) -> Option<u16> {
        let voxel = self.wrap(voxel);
        let (chunk, index) = (self.chunk(chunk::holding(voxel))?, chunk::index_of(voxel));
        chunk.solid.has(index).then(|| chunk.material(index))
    }

    /// Of the chunks that hold a solid.
    pub fn coordinates(&self) -> impl Iterator<Item = IVec3> {
        self.chunks().map(|chunk| chunk.coordinate)
    }

    /// Those in which a voxel has one of these materials.
    pub fn chunks_with(&self, materials: &[u16]) -> impl Iterator<Item = IVec3> {
        let has_any = |chunk: &&SolidChunk| match &chunk.mixed {
            Some(mixed) => {
                (0..VOLUME).any(|at| chunk.solid.has(at) && materials.contains(&mixed[at]))
            }
            None => materials.contains(&chunk.material),
        };
        self.chunks().filter(has_any).map(|chunk| chunk.coordinate)
    }

    /// One solid voxel of each chunk, with its material.
    pub fn samples(&self) -> impl Iterator<Item = (IVec3, u16)> {
        self.chunks().filter_map(|chunk| {
            let index = (0..VOLUME).find(|index| chunk.solid.has(*index))?;
            Some((chunk.coordinate * EDGE + chunk::offset_of(index), chunk.material(index)))
        })
    }

    /// The voxels of a chunk that are in the world and not solid.
    pub fn air_in(&self, coordinate: IVec3) -> Mask {
        let solid = self.chunk(coordinate).map_or(Mask::EMPTY, |chunk| chunk.solid);
        self.world.voxels_of_chunk(coordinate).without(solid)
    }

    #[inline(always)]
    pub(super) fn chunk(&self, coordinate: IVec3) -> Option<&SolidChunk> {
        if let Some(chunk) = self.moved.as_ref().and_then(|moved| moved.find(coordinate)) {
            return Some(chunk);
        }
        self.fixed.find(coordinate)
    }

    /// Whether a box, in voxels, meets a solid voxel.
    #[inline]
    pub fn any_in(&self, block: Bounds) -> bool {
        self.chunks_in(block, &mut |_, _, _| ControlFlow::Break(())).is_break()
    }

    /// Visits the lowest corner and the material of each solid voxel that meets a box. Both box
    /// and corner are in voxels, and run on past the seam of a wrapped world.
    #[inline]
    pub(super) fn voxels_in(&self, block: Bounds, mut visit: impl FnMut(DVec3, u16)) {
        let _ = self.chunks_in(block, &mut |chunk, voxels, corner| {
            voxels.for_each(|index| {
                visit(corner + chunk::offset_of(index).as_dvec3(), chunk.material(index))
            });
            ControlFlow::Continue(())
        });
    }

    #[inline]
    pub(super) fn chunks_in(
        &self,
        block: Bounds,
        visit: &mut impl ChunkVisitor,
    ) -> ControlFlow<()> {
        let Some(period) = self.period.filter(|_| !self.is_empty()) else {
            return self.chunks_in_copy(block, DVec3::ZERO, visit);
        };
        let first = floor(period.laps(block.low));
        let last = floor(period.laps(block.high));
        chunk::coordinates(first, last).try_for_each(|lap| {
            let shift = lap.as_dvec3() * period.cells().as_dvec3();
            self.chunks_in_copy(block.moved(-shift), shift, visit)
        })
    }

    #[inline]
    fn chunks_in_copy(
        &self,
        block: Bounds,
        shift: DVec3,
        visit: &mut impl ChunkVisitor,
    ) -> ControlFlow<()> {
        let block = block.intersection(self.extent);
        if block.is_empty() {
            return ControlFlow::Continue(());
        }
        let low = floor(block.low);
        let high = floor(block.high);
        let mut offer = |chunk: &SolidChunk| {
            let corner = chunk.coordinate * EDGE;
            let voxels = chunk
                .solid
                .and(Mask::between(low.saturating_sub(corner), high.saturating_sub(corner)));
            if voxels.is_empty() {
                ControlFlow::Continue(())
            } else {
                visit(chunk, voxels, corner.as_dvec3() + shift)
            }
        };
        let first = chunk::holding(low);
        let last = chunk::holding(high);
        if (last - first + 1).as_dvec3().element_product() > self.chunk_count() as f64 {
            return self.chunks().try_for_each(offer);
        }
        chunk::coordinates(first, last)
            .filter_map(|coordinate| self.chunk(coordinate))
            .try_for_each(&mut offer)
    }
}

/// Takes a chunk, those of its solid voxels that were asked for, and its lowest corner.
pub(super) trait ChunkVisitor: FnMut(&SolidChunk, Mask, DVec3) -> ControlFlow<()> {}
impl<Visit: FnMut(&SolidChunk, Mask, DVec3) -> ControlFlow<()>> ChunkVisitor for Visit {}

/// Without SSE4, which the portable build cannot assume, `f64::floor` is a call.
#[inline(always)]
pub fn floor(point: DVec3) -> IVec3 {
    IVec3::from_array(point.to_array().map(|value| {
        let whole = value as i32;
        whole.saturating_sub(i32::from(f64::from(whole) > value))
    }))
}
