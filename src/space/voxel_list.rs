//! The solid voxels round a point as a list, where they are few.

use super::chunk::{self, EDGE, Mask, VOLUME};
use super::{Bounds, Solids};
use glam::{DVec3, Vec3};
use std::ops::ControlFlow;

/// It keeps its memory from one point to the next.
#[derive(Default)]
pub struct VoxelList {
    /// For each chunk, the offset to the centre of its first voxel, in voxels.
    firsts: Vec<Vec3>,
    /// Each is its chunk's place among those times [`VOLUME`], plus its number there.
    voxels: Vec<u32>,
}

impl VoxelList {
    /// The offsets from a point to the centres of the solid voxels that meet a box, which is measured
    /// from that point too. It gives up if there are over `most` of them or of the chunks to look in.
    #[inline]
    pub fn of(
        &mut self,
        solids: &Solids,
        point: DVec3,
        around: Bounds,
        most: usize,
    ) -> Option<impl Iterator<Item = Vec3>> {
        let voxel = solids.world.voxel;
        let place = point / voxel;
        let axes = DVec3::new(1.0, 1.0, f64::from(!solids.world.planar));
        let block = Bounds { low: place + around.low / voxel, high: place + around.high / voxel };
        let block = block.grown(1e-3 * axes);
        let chunks = (block.size() / f64::from(EDGE) + 1.0).element_product();
        let most = most.min(u32::MAX as usize / VOLUME / 2);
        if !solids.is_empty() && chunks > most as f64 {
            return None;
        }
        let Self { firsts, voxels } = self;
        firsts.clear();
        let mut count = 0;
        let outcome = solids.chunks_in(block, &mut |_, solid, corner| {
            if voxels.len() <= count + VOLUME {
                voxels.resize(count + VOLUME + 1, 0);
            }
            let first = (firsts.len() * VOLUME) as u32;
            firsts.push((corner + 0.5 * axes - place).as_vec3());
            count += numbers(solid, first, &mut voxels[count..=count + VOLUME]);
            if count > most { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        let centre = move |entry: &u32| {
            let entry = *entry as usize;
            (firsts[entry / VOLUME] + chunk::offset_of(entry % VOLUME).as_vec3()) * voxel as f32
        };
        outcome.is_continue().then(|| voxels[..count].iter().map(centre))
    }
}

/// Writes the number of each voxel plus `first`, in no order, and counts them. It needs a place to spare.
#[inline(always)]
fn numbers(mut voxels: Mask, first: u32, to: &mut [u32]) -> usize {
    let mut count = 0;
    // A pass takes one voxel from each layer that has any, with no branch to guess wrongly.
    while !voxels.is_empty() {
        for (z, layer) in (0..).zip(&mut voxels.0) {
            to[count] = first + 64 * z + (*layer | 1 << 63).trailing_zeros();
            count += usize::from(*layer != 0);
            *layer &= layer.wrapping_sub(1);
        }
    }
    count
}
