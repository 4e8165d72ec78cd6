//! Rays: a DDA that steps voxel by voxel through chunks of solid, and leaps over the rest.

use super::chunk::{self, EDGE};
use super::solids::{Solids, floor};
use super::voxel_walk::VoxelWalk;
use super::{Bounds, Period};
use crate::base::limits;
use glam::{DVec3, IVec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub distance: f64,
    /// `None` is the world's edge.
    pub material: Option<u16>,
}

/// A ray's entry into a solid voxel.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    /// In voxels.
    pub distance: f64,
    pub voxel: IVec3,
    pub material: u16,
    /// The axis of the face that it came through, unless it began here.
    pub axis: Option<usize>,
}

impl Solids {
    /// The first solid or stopping edge within `range` along a unit direction.
    pub fn cast(&self, from: DVec3, direction: DVec3, range: f64, ignore: &[u16]) -> Option<Hit> {
        self.cast_at(from, direction, range, |material| !ignore.contains(&material))
    }

    #[inline]
    pub(super) fn cast_at(
        &self,
        from: DVec3,
        direction: DVec3,
        range: f64,
        stops: impl Fn(u16) -> bool,
    ) -> Option<Hit> {
        let voxel = self.world.voxel;
        let edge = self.edge_hit(from, direction, range);
        let range = edge.map_or(range, |edge| edge.distance);
        let solid = self.trace(from / voxel, direction, range / voxel, |entry| {
            let hit = Hit { distance: entry.distance * voxel, material: Some(entry.material) };
            stops(entry.material).then_some(hit)
        });
        solid.or(edge)
    }

    #[inline]
    pub(super) fn edge_hit(&self, from: DVec3, direction: DVec3, range: f64) -> Option<Hit> {
        let distance = self.distance_to_edge(from, direction, range);
        (distance <= range && distance.is_finite()).then_some(Hit { distance, material: None })
    }

    /// Whether no solid lies on the way from a point to one at an offset, though that may touch one.
    #[inline]
    pub fn is_in_sight(&self, from: DVec3, offset: DVec3) -> bool {
        let range = (1.0 - 1e-6) * offset.length() / self.world.voxel;
        let direction = offset.normalize_or_zero();
        self.trace(from / self.world.voxel, direction, range, |_| Some(())).is_none()
    }

    /// It may be infinite if it is beyond `range`.
    #[inline]
    fn distance_to_edge(&self, from: DVec3, direction: DVec3, range: f64) -> f64 {
        let end = from + range * direction;
        let ends_inside = |size: &DVec3| (end.cmpgt(DVec3::ZERO) & end.cmplt(*size)).all();
        let Some(size) = self.world.walls().filter(|size| !ends_inside(size)) else {
            return f64::INFINITY;
        };
        let moving = self.world.walled_axes().filter(|axis| direction[*axis] != 0.0);
        let distances = moving.map(|axis| {
            let edge = if direction[axis] > 0.0 { size[axis] } else { 0.0 };
            (edge - from[axis]) / direction[axis]
        });
        distances.fold(f64::INFINITY, f64::min).max(0.0)
    }

    /// How far a ray or a sweep is followed, in voxels.
    #[inline]
    pub(super) fn longest_path(&self) -> f64 {
        self.period.map_or(f64::INFINITY, |period| {
            // However short the laps are, there is enough left to get from wall to wall.
            let size = self.world.size.unwrap_or_default();
            let across: f64 = self.world.walled_axes().map(|it| size[it] / self.world.voxel).sum();
            f64::from(period.cells().max_element()) * f64::from(limits::LAPS) + across
        })
    }

    /// Offers each solid voxel on a ray in turn, until `stop` has an answer. All is in voxels.
    #[inline]
    pub fn trace<Answer>(
        &self,
        origin: DVec3,
        direction: DVec3,
        range: f64,
        mut stop: impl FnMut(Entry) -> Option<Answer>,
    ) -> Option<Answer> {
        if self.is_empty() || direction == DVec3::ZERO {
            return None;
        }
        let mut end = range.min(self.longest_path());
        let mut walk = VoxelWalk::new(origin, direction);
        if let Some(confines) = self.confines {
            // The margin starts the ray in the air, so that it enters its first solid by a face.
            let (enter, leave) = walk.crossing(confines.grown(DVec3::splat(0.5)));
            walk.distance = enter;
            end = end.min(leave);
            if enter > end {
                return None;
            }
        }
        walk.voxel = floor(origin + walk.distance * direction);
        if let Some(Bounds { low, high }) = self.confines.filter(|_| walk.distance > 0.0) {
            // From very far away, rounding could start the ray anywhere.
            walk.voxel = walk.voxel.clamp((low - 1.0).as_ivec3(), high.as_ivec3());
        }
        let ends = self.period.map_or(IVec3::MAX, Period::ends);
        while walk.distance <= end {
            if let Some(period) = self.period {
                walk.wrap(period);
            }
            let coordinate = chunk::holding(walk.voxel);
            let found = self.chunk(coordinate);
            let level = if found.is_some() { 0 } else { self.empty_level(coordinate) };
            let low = (coordinate >> level << level) * EDGE;
            let high = (low + (EDGE << level)).min(ends);
            if low.abs().max_element() > limits::VOXEL_COORDINATE + (EDGE << level) {
                return None;
            }
            let Some(found) = found else {
                walk.leap(low, high);
                continue;
            };
            let mut ahead = walk.distances_out_of(walk.voxel, walk.voxel + 1);
            loop {
                let index = chunk::index_of(walk.voxel);
                if found.solid.has(index) {
                    let VoxelWalk { distance, voxel, axis, .. } = walk;
                    let answer =
                        stop(Entry { distance, voxel, material: found.material(index), axis });
                    if answer.is_some() {
                        return answer;
                    }
                }
                walk.step(&mut ahead);
                if !walk.is_within(low, high) || walk.distance > end {
                    break;
                }
            }
        }
        None
    }
}
