//! The 8³ chunk: how voxels are numbered within one, and a bit for each.

use glam::IVec3;

/// Voxels along a chunk's edge.
pub const EDGE: i32 = 8;
/// Voxels in a chunk.
pub const VOLUME: usize = 512;

/// The coordinate of the chunk that holds a voxel.
#[inline(always)]
pub fn holding(voxel: IVec3) -> IVec3 {
    voxel >> 3
}

/// A voxel's number within its chunk: x runs fastest, then y, then z.
#[inline(always)]
pub fn index_of(voxel: IVec3) -> usize {
    ((voxel.x & 7) | (voxel.y & 7) << 3 | (voxel.z & 7) << 6) as usize
}

/// Where a voxel is within its chunk.
#[inline(always)]
pub fn offset_of(index: usize) -> IVec3 {
    IVec3::new(index as i32 & 7, (index as i32 >> 3) & 7, index as i32 >> 6)
}

/// The order in which pools keep their chunks.
#[inline]
pub fn spatial_order(coordinate: IVec3) -> [i32; 3] {
    [coordinate.z, coordinate.y, coordinate.x]
}

/// Every coordinate from `low` to `high`, both included, in spatial order.
pub fn coordinates(low: IVec3, high: IVec3) -> impl Iterator<Item = IVec3> {
    (low.z..=high.z).flat_map(move |z| {
        (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| IVec3::new(x, y, z)))
    })
}

/// A bit for each voxel of a chunk, a word for each layer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mask(pub [u64; 8]);

impl Mask {
    pub const EMPTY: Self = Self([0; 8]);
    /// The voxels of a layer whose x is 0.
    const FIRST_COLUMN: u64 = 0x0101_0101_0101_0101;

    /// The voxels from `low` to `high`, both included. Either may lie outside the chunk.
    #[inline]
    pub fn between(low: IVec3, high: IVec3) -> Self {
        let low = low.max(IVec3::ZERO);
        let high = high.min(IVec3::splat(EDGE - 1));
        if low.cmpgt(high).any() {
            return Self::EMPTY;
        }
        let bits = |first: i32, last: i32| (u64::MAX << first) & (u64::MAX >> (63 - last));
        let layer = (bits(low.x, high.x) * Self::FIRST_COLUMN) & bits(8 * low.y, 8 * high.y + 7);
        Self(std::array::from_fn(
            |z| if (low.z..=high.z).contains(&(z as i32)) { layer } else { 0 },
        ))
    }

    /// The voxels that have one coordinate on an axis.
    pub fn plane(axis: usize, coordinate: i32) -> Self {
        let mut low = IVec3::ZERO;
        let mut high = IVec3::splat(EDGE - 1);
        low[axis] = coordinate;
        high[axis] = coordinate;
        Self::between(low, high)
    }

    /// Moved less than a chunk along an axis. What leaves the chunk is lost.
    pub fn shifted(self, axis: usize, steps: i32) -> Self {
        let by = IVec3::AXES[axis] * steps;
        let moved = Self(std::array::from_fn(|z| {
            let layer = self.0.get((z as i32 - by.z) as usize).copied().unwrap_or(0);
            layer.rotate_left((by.x + 8 * by.y).rem_euclid(64) as u32)
        }));
        moved.and(Self::between(by, by + (EDGE - 1)))
    }

    #[inline(always)]
    pub fn has(&self, index: usize) -> bool {
        self.0[index >> 6] >> (index & 63) & 1 != 0
    }

    #[inline]
    pub fn insert(&mut self, index: usize) {
        self.0[index >> 6] |= 1 << (index & 63);
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, layer| any | layer) == 0
    }

    pub fn count(&self) -> u32 {
        self.0.iter().map(|layer| layer.count_ones()).sum()
    }

    #[inline]
    pub fn and(self, other: Self) -> Self {
        Self(std::array::from_fn(|z| self.0[z] & other.0[z]))
    }

    #[inline]
    pub fn or(self, other: Self) -> Self {
        Self(std::array::from_fn(|z| self.0[z] | other.0[z]))
    }

    #[inline]
    pub fn without(self, other: Self) -> Self {
        Self(std::array::from_fn(|z| self.0[z] & !other.0[z]))
    }

    /// Visits the numbers of the voxels that are set, from the lowest.
    #[inline]
    pub fn for_each(self, mut visit: impl FnMut(usize)) {
        for (z, mut layer) in self.0.into_iter().enumerate() {
            while layer != 0 {
                visit(z << 6 | layer.trailing_zeros() as usize);
                layer &= layer - 1;
            }
        }
    }
}
