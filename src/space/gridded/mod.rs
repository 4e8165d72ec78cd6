//! Shapes that are read from a grid of cells: floor plans and terrain. The origin of each is its
//! south-west corner.

mod cells;
mod floor_plan;
mod terrain;
#[cfg(test)]
mod tests;

pub use cells::Cells;
pub use floor_plan::FloorPlan;
pub use terrain::Terrain;

use super::Bounds;
use glam::DVec3;
use std::ops::ControlFlow;

/// Where a ray goes through a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// In lengths of the ray's direction.
    pub distance: f64,
    /// Out of the shape, and of length 1. It is zero where the ray starts or ends inside.
    pub normal: DVec3,
}

/// Takes the hits of a ray in order. They lead in and out by turns.
pub type Visit<'a> = &'a mut dyn FnMut(Hit) -> ControlFlow<()>;

/// All is in the shape's own frame.
pub trait Gridded: Send + Sync {
    fn bounds(&self) -> Bounds;

    /// False only if the block is clear of the shape.
    fn meets(&self, block: Bounds) -> bool;

    /// True only if the whole block is inside the shape.
    fn swallows(&self, block: Bounds) -> bool;

    /// Whether it is the ground itself.
    fn is_terrain(&self) -> bool {
        false
    }

    /// The shape has no detail narrower than this.
    fn grain(&self) -> f64;

    /// Visits the hits of the ray from `origin` to `origin + length * direction`.
    fn hits(
        &self,
        origin: DVec3,
        direction: DVec3,
        length: f64,
        visit: Visit<'_>,
    ) -> ControlFlow<()>;

    /// Where that ray first enters the shape.
    fn first_hit(&self, origin: DVec3, direction: DVec3, length: f64) -> Option<Hit> {
        let mut first = None;
        let _ = self.hits(origin, direction, length, &mut |hit| {
            first = Some(hit);
            ControlFlow::Break(())
        });
        first
    }
}

/// Where a ray enters a box and where it leaves, as far as its length reaches.
fn clip(bounds: Bounds, origin: DVec3, direction: DVec3, length: f64) -> Option<[Hit; 2]> {
    let (enter, leave) = bounds.crossing(origin, direction)?;
    let is_sound = origin.is_finite() && direction.is_finite() && leave.min(length).is_finite();
    if !is_sound || leave <= 0.0 || enter > length {
        return None;
    }
    let face = |distance: f64, way: DVec3| {
        let ahead = DVec3::select(way.cmpgt(DVec3::ZERO), bounds.high, bounds.low);
        let misses = ((ahead - origin) / direction - distance).abs();
        let axis = DVec3::select(way.cmpeq(DVec3::ZERO), DVec3::INFINITY, misses).min_position();
        Hit { distance, normal: DVec3::AXES[axis] * way[axis].signum() }
    };
    let inside = |distance| Hit { distance, normal: DVec3::ZERO };
    Some([
        if enter >= 0.0 { face(enter, -direction) } else { inside(0.0) },
        if leave <= length { face(leave, direction) } else { inside(length) },
    ])
}
