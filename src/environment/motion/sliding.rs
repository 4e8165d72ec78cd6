//! How far one body gets among the solids, whether it flies or walks.

use crate::scene::Gait;
use crate::space::{Contact, Solids};
use glam::DVec3;

/// Surfaces that a point may slide along in one tick.
const SLIDES: usize = 4;

/// One straight try: the way that is made, and what cuts it short.
pub fn attempt(
    solids: &Solids,
    gait: Gait,
    from: DVec3,
    step: DVec3,
    radius: f64,
) -> (DVec3, Option<Contact>) {
    if let Some(step_height) = gait.step_height {
        return solids.walk(from, step, radius, step_height);
    }
    let contact = solids.sweep(from, step, radius, &[]);
    (contact.map_or(step, |contact| step * contact.fraction), contact)
}

/// Where a point ends up, and its velocity less the part that ran into a surface.
pub fn slide(
    solids: &Solids,
    gait: Gait,
    mut position: DVec3,
    mut step: DVec3,
    mut velocity: DVec3,
) -> (DVec3, DVec3) {
    for _ in 0..SLIDES {
        let (way, contact) = attempt(solids, gait, position, step, 0.0);
        position = solids.world().wrap(position + way);
        let Some(contact) = contact else { break };
        step = along(step * (1.0 - contact.fraction), contact.normal, 0.0);
        velocity = along(velocity, contact.normal, 0.0);
    }
    (position, velocity)
}

/// Cuts the part of `vector` that runs against `normal` down to `allowed`.
pub fn along(vector: DVec3, normal: DVec3, allowed: f64) -> DVec3 {
    vector + normal * (-vector.dot(normal) - allowed).max(0.0)
}
