//! Chunks of solid voxels, and sets of them.

use super::Bounds;
use super::chunk::{self, EDGE, Mask, VOLUME};
use super::directory::Directory;
use glam::{DVec3, IVec3};
use std::sync::Arc;

pub(super) struct ChunkSet {
    /// In spatial order.
    pub chunks: Vec<SolidChunk>,
    pub directory: Directory,
    /// The tightest box around the solid voxels, in voxels.
    pub extent: Bounds,
}

impl ChunkSet {
    pub fn new(mut chunks: Vec<SolidChunk>) -> Self {
        chunks.shrink_to_fit();
        let extent = chunks.iter().fold(Bounds::EMPTY, |all, chunk| all.union(chunk.extent()));
        let coordinates: Vec<_> = chunks.iter().map(|chunk| chunk.coordinate).collect();
        let low = chunk::holding(extent.low.as_ivec3());
        let high = chunk::holding(extent.high.as_ivec3());
        Self { chunks, directory: Directory::new(&coordinates, low, high), extent }
    }

    #[inline(always)]
    pub fn find(&self, coordinate: IVec3) -> Option<&SolidChunk> {
        self.directory.find(coordinate).map(|place| &self.chunks[place])
    }
}

#[derive(Clone, PartialEq)]
pub(super) struct SolidChunk {
    pub solid: Mask,
    pub coordinate: IVec3,
    /// Of every voxel, until a second one comes.
    pub material: u16,
    pub mixed: Option<Arc<[u16; VOLUME]>>,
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

    pub fn cover(&mut self, over: &Self) {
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
