//! The world cut into tiles of 512 voxels: 32 × 16 in a plane, and 8³ in a volume.

use crate::space::{Bounds, Solids, World, chunk};
use glam::IVec3;

pub const TILE: usize = 512;
/// A value of 32 bits for each voxel of a tile, x fastest.
pub type Lanes = [u32; TILE];

#[derive(Clone, Copy)]
pub struct Tiling {
    shifts: IVec3,
    /// The world's, in voxels.
    size: Option<IVec3>,
}

/// The 8 × 8 voxels at one height in a chunk, as they lie in a tile.
pub struct Square {
    pub chunk: IVec3,
    pub z: usize,
    /// The first lane of each row.
    pub rows: [usize; 8],
}

impl Tiling {
    pub fn of(world: &World) -> Self {
        Self {
            shifts: if world.planar { IVec3::new(5, 4, 0) } else { IVec3::splat(3) },
            size: world.voxels(),
        }
    }

    #[inline]
    pub fn shape(self) -> IVec3 {
        IVec3::ONE << self.shifts
    }

    /// A voxel's reach to its neighbours: 1 along each axis that the world has.
    #[inline]
    pub fn reach(self) -> IVec3 {
        self.shifts.min(IVec3::ONE)
    }

    #[inline]
    pub fn holding(self, voxel: IVec3) -> IVec3 {
        voxel >> self.shifts
    }

    #[inline]
    pub fn lane_of(self, voxel: IVec3) -> usize {
        let within = voxel & (self.shape() - 1);
        ((within.z << self.shifts.y | within.y) << self.shifts.x | within.x) as usize
    }

    #[inline]
    pub fn voxel(self, tile: IVec3, lane: usize) -> IVec3 {
        let below = IVec3::new(0, self.shifts.x, self.shifts.x + self.shifts.y);
        tile << self.shifts | (IVec3::splat(lane as i32) >> below) & (self.shape() - 1)
    }

    /// Every tile, unless the world has no bounds or more than `most`.
    pub fn all(self, most: usize) -> Option<Vec<IVec3>> {
        let last = self.holding(self.size? - 1);
        let fits = (last + 1).as_dvec3().element_product() <= most as f64;
        fits.then(|| chunk::coordinates(IVec3::ZERO, last).collect())
    }

    /// A tile, and those that touch it.
    pub fn around(self, tile: IVec3, solids: &Solids) -> impl Iterator<Item = IVec3> {
        let first = self.voxel(tile, 0);
        let past = (first + self.shape()).min(self.size.unwrap_or(IVec3::MAX));
        let beside = chunk::coordinates(-self.reach(), self.reach()).map(move |step| {
            solids.wrap(IVec3::select(step.cmpgt(IVec3::ZERO), past, first + step))
        });
        beside.filter(move |voxel| self.contains(*voxel)).map(move |voxel| self.holding(voxel))
    }

    #[inline]
    pub fn contains(self, voxel: IVec3) -> bool {
        self.size.is_none_or(|size| voxel.as_uvec3().cmplt(size.as_uvec3()).all())
    }

    /// From a voxel that is in the world, how many more there are along an axis in its tile.
    #[inline]
    pub fn room(self, voxel: IVec3, axis: usize) -> i32 {
        let past = (voxel[axis] | (self.shape()[axis] - 1)) + 1;
        self.size.map_or(past, |size| past.min(size[axis])) - voxel[axis]
    }

    /// Whether a box of voxels meets a solid.
    #[inline]
    pub fn meets_a_solid(solids: &Solids, first: IVec3, last: IVec3) -> bool {
        !solids.is_empty() && solids.any_in(Bounds::of([first, last].map(|it| it.as_dvec3() + 0.5)))
    }

    /// All ones for each voxel that is in the world and not solid.
    pub fn air(self, tile: IVec3, solids: &Solids) -> Lanes {
        let [first, last] = [0, TILE - 1].map(|lane| self.voxel(tile, lane));
        let has_solids = Self::meets_a_solid(solids, first, last);
        if self.contains(last) && !has_solids {
            return [u32::MAX; TILE];
        }
        std::array::from_fn(|lane| {
            let voxel = self.voxel(tile, lane);
            if self.contains(voxel) && (!has_solids || solids.is_air(voxel)) { u32::MAX } else { 0 }
        })
    }

    #[inline(always)]
    pub fn squares(self, tile: IVec3) -> [Square; 8] {
        let first = self.voxel(tile, 0);
        [0, 1, 2, 3, 4, 5, 6, 7].map(|at| {
            let corner = first
                + if self.shifts.z == 0 {
                    IVec3::new(at % 4 * 8, at / 4 * 8, 0)
                } else {
                    IVec3::Z * at
                };
            let lane = self.lane_of(corner);
            let rows = std::array::from_fn(|row| lane + (row << self.shifts.x));
            Square { chunk: chunk::holding(corner), z: (corner.z & 7) as usize, rows }
        })
    }
}
