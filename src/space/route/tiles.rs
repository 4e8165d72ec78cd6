//! A value for each voxel, kept in flat tiles, since a search seldom leaves the layer that it is in.

use glam::IVec3;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Tiles<T>(FxHashMap<IVec3, Box<[T; 64]>>);

impl<T: Copy + Default> Tiles<T> {
    #[inline]
    pub fn at(&mut self, voxel: IVec3) -> &mut T {
        let tile = IVec3::new(voxel.x >> 3, voxel.y >> 3, voxel.z);
        let tile = self.0.entry(tile).or_insert_with(|| Box::new([T::default(); 64]));
        &mut tile[((voxel.x & 7) | (voxel.y & 7) << 3) as usize]
    }
}
