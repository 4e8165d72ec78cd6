//! The solid voxels of a world, read without a lock.

use super::chunk::{self, EDGE, Mask, VOLUME};
use super::directory::Directory;
use super::scan::{self, Shapes};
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
    /// In spatial order.
    pub(super) chunks: Vec<SolidChunk>,
    pub(super) directory: Directory,
    /// Of the solids that stay put. One that moves is just its voxels.
    pub(super) shapes: Arc<Shapes>,
    pub(super) has_movers: bool,
    /// For each floor that has been asked about, how far the true ground is above its voxel's base.
    pub(super) rises: Arc<DashMap<IVec3, f64, FxBuildHasher>>,
    edition: u64,
}

#[derive(Clone, PartialEq)]
pub(super) struct SolidChunk {
    pub solid: Mask,
    pub coordinate: IVec3,
    /// Of every voxel, until a second one comes.
    material: u16,
    mixed: Option<Arc<[u16; VOLUME]>>,
}

impl SolidChunk {
    pub fn new(coordinate: IVec3) -> Self {
        Self { solid: Mask::EMPTY, coordinate, material: 0, mixed: None }
    }

    pub fn add(&mut self, voxels: Mask, material: u16) {
        if self.solid.is_empty() {
            self.material = material;
        } else if material != self.material && !voxels.is_empty() {
            let mixed = self.mixed.get_or_insert_with(|| Arc::new([self.material; VOLUME]));
            let mixed = Arc::make_mut(mixed);
            voxels.for_each(|index| mixed[index] = material);
        }
        self.solid = self.solid.or(voxels);
    }

    fn cover(&mut self, over: &Self) {
        let mut materials: [u16; VOLUME] = std::array::from_fn(|index| self.material(index));
        over.solid.for_each(|index| materials[index] = over.material(index));
        self.solid = self.solid.or(over.solid);
        self.mixed = Some(Arc::new(materials));
    }

    #[inline]
    pub fn material(&self, index: usize) -> u16 {
        self.mixed.as_ref().map_or(self.material, |mixed| mixed[index])
    }

    fn extent(&self) -> Bounds {
        let layers = self.solid.0;
        let plan = layers.iter().fold(0, |all, layer| all | layer);
        let used = [
            plan.to_le_bytes().iter().fold(0, |all, row| all | row),
            (plan.to_le_bytes().iter().rev()).fold(0, |all, row| all << 1 | u8::from(*row != 0)),
            layers.iter().rev().fold(0, |all, layer| all << 1 | u8::from(*layer != 0)),
        ];
        let corner = (self.coordinate * EDGE).as_dvec3();
        Bounds {
            low: corner + DVec3::from_array(used.map(|bits| f64::from(bits.trailing_zeros()))),
            high: corner + DVec3::from_array(used.map(|bits| f64::from(8 - bits.leading_zeros()))),
        }
    }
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

    /// These solids with others laid over them.
    pub fn overlaid(&self, others: &[Self]) -> Self {
        let layers = [self].into_iter().chain(others);
        let mut chunks: Vec<_> = layers.flat_map(|layer| layer.chunks.iter().cloned()).collect();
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
            has_movers: true,
            rises: Arc::clone(&self.rises),
            ..Self::of(self.world, chunks)
        }
    }

    pub fn has_same_voxels(&self, other: &Self) -> bool {
        self.chunks == other.chunks
    }

    fn of(world: World, mut chunks: Vec<SolidChunk>) -> Self {
        chunks.shrink_to_fit();
        let extent = chunks.iter().fold(Bounds::EMPTY, |all, chunk| all.union(chunk.extent()));
        let coordinates: Vec<_> = chunks.iter().map(|chunk| chunk.coordinate).collect();
        let low = chunk::holding(extent.low.as_ivec3());
        let high = chunk::holding(extent.high.as_ivec3());
        let directory = Directory::new(&coordinates, low, high);
        let walls = world.walls().and(world.voxels());
        let confines = (!world.wrapping().all()).then(|| world.with_copies(extent));
        static EDITIONS: AtomicU64 = AtomicU64::new(0);
        Self {
            world,
            period: world.voxel_period(),
            walls,
            extent,
            confines,
            chunks,
            directory,
            shapes: Arc::new(Shapes::none(world)),
            has_movers: false,
            rises: Arc::default(),
            edition: EDITIONS.fetch_add(1, Ordering::Relaxed),
        }
    }

    /// Differs from that of any other `Solids`, so that what is worked out from these can be kept.
    pub fn edition(&self) -> u64 {
        self.edition
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.chunks.is_empty()
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    pub fn voxel_count(&self) -> u64 {
        self.chunks.iter().map(|chunk| u64::from(chunk.solid.count())).sum()
    }

    /// What the chunks and their directory take.
    pub fn memory_bytes(&self) -> usize {
        let mixed = self.chunks.iter().filter(|chunk| chunk.mixed.is_some()).count();
        self.chunks.capacity() * size_of::<SolidChunk>()
            + mixed * size_of::<[u16; VOLUME]>()
            + self.directory.memory_bytes()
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
        self.chunks.iter().map(|chunk| chunk.coordinate)
    }

    /// Those in which a voxel has one of these materials.
    pub fn chunks_with(&self, materials: &[u16]) -> impl Iterator<Item = IVec3> {
        let has_any = |chunk: &&SolidChunk| match &chunk.mixed {
            Some(mixed) => {
                (0..VOLUME).any(|at| chunk.solid.has(at) && materials.contains(&mixed[at]))
            }
            None => materials.contains(&chunk.material),
        };
        self.chunks.iter().filter(has_any).map(|chunk| chunk.coordinate)
    }

    /// One solid voxel of each chunk, with its material.
    pub fn samples(&self) -> impl Iterator<Item = (IVec3, u16)> {
        self.chunks.iter().filter_map(|chunk| {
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
        self.directory.find(coordinate).map(|place| &self.chunks[place])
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
    fn chunks_in(&self, block: Bounds, visit: &mut impl ChunkVisitor) -> ControlFlow<()> {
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
        if (last - first + 1).as_dvec3().element_product() > self.chunks.len() as f64 {
            return self.chunks.iter().try_for_each(offer);
        }
        chunk::coordinates(first, last)
            .filter_map(|coordinate| self.chunk(coordinate))
            .try_for_each(&mut offer)
    }
}

/// Takes a chunk, those of its solid voxels that were asked for, and its lowest corner.
trait ChunkVisitor: FnMut(&SolidChunk, Mask, DVec3) -> ControlFlow<()> {}
impl<Visit: FnMut(&SolidChunk, Mask, DVec3) -> ControlFlow<()>> ChunkVisitor for Visit {}

/// Without SSE4, which the portable build cannot assume, `f64::floor` is a call.
#[inline(always)]
pub fn floor(point: DVec3) -> IVec3 {
    IVec3::from_array(point.to_array().map(|value| {
        let whole = value as i32;
        whole.saturating_sub(i32::from(f64::from(whole) > value))
    }))
}
