//! Whether a triangle meets a box: it does unless some axis separates them.

use super::Triangle;
use crate::space::Bounds;
use glam::{DVec2, DVec3, Vec3Swizzles};

pub fn meets(triangle: Triangle, block: Bounds) -> bool {
    if !Bounds::of(triangle).meets(block) {
        return false;
    }
    let corners = triangle.map(|corner| corner - block.centre());
    let half = 0.5 * block.size();
    let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
    normal.dot(corners[0]).abs() <= normal.abs().dot(half)
        && [DVec3::xy, DVec3::yz, DVec3::zx]
            .into_iter()
            .all(|view| !an_edge_separates(corners.map(view), view(half)))
}

/// For a flat triangle, and a rectangle around the origin.
pub fn an_edge_separates(corners: [DVec2; 3], half: DVec2) -> bool {
    (0..3).any(|first| {
        let across = (corners[(first + 1) % 3] - corners[first]).perp();
        let edge = across.dot(corners[first]);
        let apex = across.dot(corners[(first + 2) % 3]);
        let reach = across.abs().dot(half);
        edge.min(apex) > reach || edge.max(apex) < -reach
    })
}
