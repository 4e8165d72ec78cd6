//! How a sound fades with distance and in solids.

use crate::environment::{Handle, View};
use glam::DVec3;

/// In metres. A listener nearer than this counts as this near, so that loudness stays finite.
const NEAREST: f64 = 1e-3;

#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub struct Sound {
    /// At one metre. The faintest sound that is heard has a loudness of 1.
    pub loudness: f32,
    /// The share that each metre of solid takes.
    pub muffling: f32,
}

impl Sound {
    /// No less than the distance at which it is last heard in open air.
    pub(in crate::environment) fn range(self) -> f32 {
        self.loudness.sqrt() * 1.001
    }

    /// Its loudness at a listener, if that is enough to be heard.
    pub(in crate::environment) fn heard(
        self,
        view: View<'_>,
        sender: Handle,
        listener: Handle,
    ) -> Option<f32> {
        let way = view.offset(sender, listener);
        let mut loudness = f64::from(self.loudness) / way.length_squared().max(NEAREST * NEAREST);
        if self.muffling > 0.0 {
            let world = view.world();
            let from = view.position_on_voxels(sender);
            let way = world.offset(from, view.position_on_voxels(listener));
            let direction = way.normalize_or_zero();
            let length = way.length() / world.voxel;
            view.solids().trace(from / world.voxel, direction, length, |entry| {
                let point = world.wrap(from + direction * entry.distance * world.voxel);
                let centre = (entry.voxel.as_dvec3() + 0.5) * world.voxel;
                let chord = way_out(world.offset(centre, point) / world.voxel, direction);
                let metres = chord.min(length - entry.distance) * world.voxel;
                loudness *= libm::pow(1.0 - f64::from(self.muffling), metres);
                (loudness < 1.0).then_some(())
            });
        }
        (loudness >= 1.0).then_some((loudness as f32).min(f32::MAX))
    }
}

/// How far a ray goes before it leaves a voxel, from a point measured from the voxel's centre.
fn way_out(point: DVec3, direction: DVec3) -> f64 {
    let moving = (0..3).filter(|axis| direction[*axis] != 0.0);
    let exits =
        moving.map(|axis| (0.5f64.copysign(direction[axis]) - point[axis]) / direction[axis]);
    exits.fold(f64::INFINITY, f64::min).max(0.0)
}
