//! How far a point gets among the solids.

use crate::space::{Hull, Solids};
use glam::DVec3;

/// Surfaces that a point may slide along in one tick.
const SLIDES: usize = 4;

/// Where a point ends up, and the way that it has made.
pub fn slide(solids: &Solids, hull: Hull, mut position: DVec3, mut step: DVec3) -> (DVec3, DVec3) {
    let mut moved = DVec3::ZERO;
    for _ in 0..SLIDES {
        let (way, contact) = solids.advance(hull, position, step);
        position = solids.world().wrap(position + way);
        moved += way;
        let Some(contact) = contact else { break };
        step = along(step * (1.0 - contact.fraction), contact.normal);
    }
    (position, moved)
}

/// Takes away the part of `vector` that runs against `normal`.
pub fn along(vector: DVec3, normal: DVec3) -> DVec3 {
    vector + normal * (-vector.dot(normal)).max(0.0)
}
