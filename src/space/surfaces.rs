//! What is near a point: the closest surface, and whether a body fits.

use super::Bounds;
use super::solids::{Solids, floor};
use glam::DVec3;

/// A body that overlaps by this many voxels only touches: the rest is rounding.
pub(super) const ROUNDING: f64 = 1e-9;
/// A radius has 32 bits, and may have been rounded up. Bodies overlap only within this share of it.
pub const SURE_SHARE_OF_RADIUS: f64 = 1.0 - f32::EPSILON as f64;
/// The first reach of a search, in voxels. It doubles until something is found.
const FIRST_REACH: f64 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Surface {
    /// To the closest point. It is zero from inside a solid.
    pub offset: DVec3,
    /// `None` is the world's edge.
    pub material: Option<u16>,
}

impl Solids {
    /// Whether a sphere is inside the world and in no solid. It may touch either.
    pub fn is_clear(&self, centre: DVec3, radius: f64) -> bool {
        let overlap = radius * SURE_SHARE_OF_RADIUS / self.world.voxel - ROUNDING;
        let least = (overlap * self.world.voxel).max(0.0);
        let is_inside = self.world.walls().is_none_or(|size| {
            self.world.walled_axes().all(|axis| (least..size[axis] - least).contains(&centre[axis]))
        });
        let point = self.world.wrap(centre) / self.world.voxel;
        is_inside
            && (self.is_empty() || self.material_at(floor(point)).is_none())
            && (overlap <= 0.0 || self.nearest_voxel(point, overlap, |_| true).is_none())
    }

    /// The closest surface within `range`. Stopping edges count unless `only` names materials.
    pub fn nearest_surface(
        &self,
        point: DVec3,
        range: f64,
        only: Option<&[u16]>,
    ) -> Option<Surface> {
        let edge =
            self.nearest_edge(point).filter(|offset| only.is_none() && offset.length() <= range);
        let voxel = self.world.voxel;
        let range = edge.map_or(range, DVec3::length);
        let counts = |material| only.is_none_or(|only| only.contains(&material));
        match self.nearest_voxel(self.world.wrap(point) / voxel, range / voxel, counts) {
            Some((offset, material)) => {
                Some(Surface { offset: offset * voxel, material: Some(material) })
            }
            None => edge.map(|offset| Surface { offset, material: None }),
        }
    }

    fn nearest_edge(&self, point: DVec3) -> Option<DVec3> {
        let size = self.world.walls()?;
        // Indexing the vectors by axis here crashes the optimiser of Rust 1.95.
        let gaps = DVec3::select((2.0 * point).cmple(size), -point, size - point).to_array();
        let axes = self.world.walled_axes();
        let nearest = axes.min_by(|one, other| gaps[*one].abs().total_cmp(&gaps[*other].abs()))?;
        Some(DVec3::from_array(
            [0, 1, 2].map(|axis| if axis == nearest { gaps[axis] } else { 0.0 }),
        ))
    }

    /// The offset to the closest voxel that counts, and its material. All is in voxels.
    pub(super) fn nearest_voxel(
        &self,
        point: DVec3,
        range: f64,
        counts: impl Fn(u16) -> bool,
    ) -> Option<(DVec3, u16)> {
        if self.is_empty() {
            return None;
        }
        let direct = (point - self.extent.low).abs().max((point - self.extent.high).abs());
        let farthest = self.period.map_or(direct, |period| {
            DVec3::select(period.wrapping(), period.cells().as_dvec3(), direct)
        });
        let range = range.min(farthest.length());
        let mut reach = range.min(FIRST_REACH);
        loop {
            let mut nearest = None;
            let mut least = reach * reach;
            self.voxels_in(
                Bounds::around(point, self.margin(reach + ROUNDING)),
                |low, material| {
                    let offset = Bounds { low, high: low + 1.0 }.nearest(point) - point;
                    if offset.length_squared() <= least && counts(material) {
                        nearest = Some((offset, material));
                        least = offset.length_squared();
                    }
                },
            );
            if nearest.is_some() || reach >= range {
                return nearest;
            }
            reach = range.min(2.0 * reach);
        }
    }

    /// How far to look along each axis for what is within `reach`. Past half a period, every
    /// voxel has a nearer copy.
    #[inline]
    pub(super) fn margin(&self, reach: f64) -> DVec3 {
        let margin = DVec3::new(reach, reach, if self.world.planar { 0.0 } else { reach });
        self.period.map_or(margin, |period| {
            DVec3::select(
                period.wrapping(),
                margin.min(0.5 * period.cells().as_dvec3() + 1.0),
                margin,
            )
        })
    }
}
