//! Where a body can stand, given only the point at which a tracker saw it.

use crate::base::limits;
use crate::environment::{Body, View};
use glam::DVec3;
use std::f64::consts::TAU;

/// A body is nudged by eighths of its radius, as far as its own width.
const RINGS: u32 = 16;
const SPOKES: u32 = 16;

/// The ground below a point; or, from inside a solid, the ground up to `climb` above it.
pub(super) fn ground_near(view: View<'_>, kind: usize, point: DVec3, climb: f64) -> Option<DVec3> {
    let voxel = view.world().voxel;
    let top = (view.solids().extent().high.z * voxel).min(point.z + climb);
    let rungs = ((top - point.z) / voxel).ceil().clamp(0.0, limits::REACH_VOXELS) as u32;
    let mut points = (0..=rungs + 1).map(|rung| point + DVec3::Z * voxel * f64::from(rung));
    view.footing(kind, points.find(|point| view.solids().is_clear(*point, 0.0))?, 0.0)
}

/// A body whose row has no z rests on the level where it was put, or on the ground if it walks.
pub(super) fn resting(view: View<'_>, kind: usize, body: &Body) -> DVec3 {
    let walks = view.populations()[kind].info.gait.step_height.is_some();
    let point = view.world().wrap(body.position);
    let ground = walks.then(|| ground_near(view, kind, point, f64::INFINITY)).flatten();
    // From just above, a walker is put down like any other, and so clear of the walls.
    let above = ground.map(|ground| ground + DVec3::Z * 0.01 * view.world().voxel);
    above.unwrap_or(point) + DVec3::Z * f64::from(body.radius)
}

/// Level places beside a body, from the nearest, with no solid on the way. Heads come closer to each
/// other and to walls than round bodies can.
pub(super) fn nudges(view: View<'_>, body: &Body) -> impl Iterator<Item = DVec3> {
    let point = view.in_air(view.world().wrap(body.position));
    let radius = f64::from(body.radius);
    let count = if radius > 0.0 && view.solids().is_clear(point, 0.0) { RINGS * SPOKES } else { 0 };
    let offsets = (0..count).map(move |index| {
        let (sin, cos) = libm::sincos(TAU * f64::from(index % SPOKES) / f64::from(SPOKES));
        DVec3::new(cos, sin, 0.0) * 2.0 * radius * f64::from(1 + index / SPOKES) / f64::from(RINGS)
    });
    let open =
        offsets.filter(move |offset| view.solids().sweep(point, *offset, 0.0, &[]).is_none());
    open.map(move |offset| point + offset)
}
