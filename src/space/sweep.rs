//! The first contact of a moving sphere.
//!
//! A body is stopped a skin away from a surface, but only by a surface that it would come within
//! half a skin of. So once stopped it can slide, and the seams between voxels do not catch it.

use super::Bounds;
use super::solids::Solids;
use super::surfaces::ROUNDING;
use glam::{DVec2, DVec3};

/// In voxels.
pub(super) const SKIN: f64 = 1e-5;
/// The length of path, in voxels, whose solids are gathered at once.
const STRIDE: f64 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    /// The share of the step that is clear.
    pub fraction: f64,
    /// A unit vector out of the surface, against the step.
    pub normal: DVec3,
}

/// A sphere's way, in voxels.
#[derive(Clone, Copy)]
pub(super) struct Path<'a> {
    origin: DVec3,
    direction: DVec3,
    length: f64,
    radius: f64,
    ignore: &'a [u16],
}

impl Solids {
    /// The first contact with a solid or a stopping edge. The way up to it is clear.
    pub fn sweep(&self, from: DVec3, step: DVec3, radius: f64, ignore: &[u16]) -> Option<Contact> {
        let edge = self.sweep_to_edge(from, step, radius);
        if self.is_empty() || step == DVec3::ZERO {
            return edge;
        }
        // Scaling first keeps the length of any finite step from overflowing.
        let voxel = self.world.voxel;
        let largest = step.abs().max_element();
        let scaled = step / largest;
        let whole = (scaled.length() * largest / voxel).min(f64::MAX);
        let length = whole * edge.map_or(1.0, |edge| edge.fraction);
        let path = Path {
            origin: self.world.wrap(from) / voxel,
            direction: scaled / scaled.length(),
            length: length.min(self.longest_path()),
            radius: radius / voxel,
            ignore,
        };
        let given_up = (path.length < length).then_some((path.length, -path.direction));
        let solid = self.sweep_voxels(path).or(given_up);
        solid.map(|(distance, normal)| Contact { fraction: distance / whole, normal }).or(edge)
    }

    #[inline]
    pub(super) fn sweep_to_edge(&self, from: DVec3, step: DVec3, radius: f64) -> Option<Contact> {
        let size = self.world.walls()?;
        let skin = SKIN * self.world.voxel;
        let mut first: Option<Contact> = None;
        for axis in self.world.walled_axes().filter(|axis| step[*axis] != 0.0) {
            let room = if step[axis] > 0.0 { size[axis] - from[axis] } else { from[axis] } - radius;
            let travel = step[axis].abs();
            if travel > room - 0.5 * skin {
                let fraction = (room - skin).max(0.0) / travel;
                if first.is_none_or(|first| fraction < first.fraction) {
                    let mut normal = DVec3::ZERO;
                    normal[axis] = -step[axis].signum();
                    first = Some(Contact { fraction, normal });
                }
            }
        }
        first
    }

    /// The distance to the first contact, and its normal.
    fn sweep_voxels(&self, path: Path<'_>) -> Option<(f64, DVec3)> {
        let Path { origin, direction, length, radius, ignore } = path;
        let margin = self.margin(radius + SKIN);
        let around = |start: f64, end: f64| {
            Bounds::of([start, end].map(|along| origin + along * direction)).grown(margin)
        };
        let mut start = 0.0;
        let mut end = length;
        if length <= STRIDE {
            if !self.any_in(around(start, end)) {
                return None;
            }
        } else if let Some(confines) = self.confines {
            let (enter, leave) = confines.grown(margin + 1.0).crossing(origin, direction)?;
            start = enter.max(0.0);
            end = leave.min(length);
        }

        let stops = |material| !ignore.contains(&material);
        let nearest = self.nearest_voxel(origin, radius + SKIN, stops);
        let clearance = nearest.map_or(radius + SKIN, |(offset, _)| offset.length());
        if clearance < ROUNDING {
            return self.sweep_point_on_surface(path);
        }
        // A body that starts closer than a skin may use half of the gap that it has.
        let closest_allowed = clearance.min(0.5 * (radius + clearance));

        let longest_stride = self.period.map_or(f64::MAX, |period| {
            f64::from(
                period.ends().to_array()[..self.world.axes()]
                    .iter()
                    .fold(i32::MAX, |least, side| least.min(*side)),
            )
        });
        let shortest_stride = STRIDE.max(radius).max(end * f64::EPSILON);
        let mut first = None;
        let mut stride = shortest_stride;
        while start <= end {
            let block = around(start, end.min(start + stride));
            if stride > shortest_stride && self.any_in(block) {
                stride = shortest_stride.max(0.25 * stride);
                continue;
            }
            let mut is_crowded = false;
            self.voxels_in(block, |low, material| {
                is_crowded = true;
                if stops(material) && path.first_within(low, closest_allowed).is_some() {
                    let distance = path.first_within(low, radius + SKIN).unwrap_or(0.0);
                    if first.is_none() || distance < end {
                        first = Some((distance, low));
                        end = end.min(distance);
                    }
                }
            });
            start += stride;
            stride = if is_crowded {
                stride
            } else {
                (2.0 * stride).min(longest_stride).max(shortest_stride)
            };
        }
        first.map(|(distance, low)| (distance, self.normal(path, distance, low)))
    }

    /// A point that lies on a surface has no gap to measure, so the voxels that it enters decide.
    fn sweep_point_on_surface(&self, path: Path<'_>) -> Option<(f64, DVec3)> {
        self.trace(path.origin, path.direction, path.length + SKIN, |entry| {
            let normal = entry
                .axis
                .map_or(-path.direction, |axis| -path.direction[axis].signum() * DVec3::AXES[axis]);
            let distance = entry.distance + SKIN / normal.dot(path.direction);
            (!path.ignore.contains(&entry.material))
                .then_some((distance.clamp(0.0, path.length), normal))
        })
    }

    /// The normal at a contact with the voxel at `low`. A seam within a flat surface is no edge.
    fn normal(&self, path: Path<'_>, distance: f64, low: DVec3) -> DVec3 {
        let point = path.origin + distance * path.direction;
        let outward = point - Bounds { low, high: low + 1.0 }.nearest(point);
        let mut exposed = outward;
        for axis in (0..3).filter(|axis| outward[*axis] != 0.0) {
            let beside = low + outward[axis].signum() * DVec3::AXES[axis];
            if self
                .material_at(beside.as_ivec3())
                .is_some_and(|material| !path.ignore.contains(&material))
            {
                exposed[axis] = 0.0;
            }
        }
        let opposed =
            [exposed, outward].into_iter().find(|normal| normal.dot(path.direction) < 0.0);
        // Dividing keeps the normal of a face exact.
        opposed.map_or(-path.direction, |normal| normal / normal.length())
    }
}

impl Path<'_> {
    /// Through the middle of the voxels whose z is 0.
    pub fn level(origin: DVec2, direction: DVec2, length: f64) -> Self {
        let direction = direction.extend(0.0);
        Self { origin: origin.extend(0.5), direction, length, radius: 0.0, ignore: &[] }
    }

    /// The first distance at which the centre is closer than `reach` to the voxel at `low`.
    pub fn first_within(&self, low: DVec3, reach: f64) -> Option<f64> {
        let voxel = Bounds { low, high: low + 1.0 }.moved(-self.origin);
        let direction = self.direction;
        let (enter, leave) = voxel.grown(DVec3::splat(reach)).crossing(DVec3::ZERO, direction)?;
        let mut start = enter.max(0.0);
        let last = leave.min(self.length);
        // Between the planes of the voxel's faces, the offset from it changes at a steady rate.
        let planes = [voxel.low / direction, voxel.high / direction].map(|each| each.to_array());
        while start <= last {
            let end = planes
                .as_flattened()
                .iter()
                .filter(|plane| **plane > start)
                .fold(last, |end, plane| end.min(*plane));
            let middle = 0.5 * (start + end) * direction;
            let anchor = voxel.nearest(middle);
            let is_outside = anchor.cmpne(middle);
            let offset = DVec3::select(is_outside, start * direction - anchor, DVec3::ZERO);
            let rate = DVec3::select(is_outside, direction, DVec3::ZERO);
            if offset.length() < reach {
                return Some(start);
            }
            let closest = -offset.dot(rate) / rate.length_squared();
            if closest > 0.0 && (offset + closest.min(end - start) * rate).length() < reach {
                let spare = (reach * reach - (offset + closest * rate).length_squared()).max(0.0);
                return Some(
                    (start + closest - (spare / rate.length_squared()).sqrt()).clamp(start, end),
                );
            }
            if end >= last {
                break;
            }
            start = end;
        }
        None
    }
}
