//! Walls that stand on z = 0: a box on each cell that is marked.

use super::cells::{Cells, Leg, legs};
use super::{Gridded, Hit, Visit, clip};
use crate::space::Bounds;
use glam::{DVec2, DVec3, Vec3Swizzles};
use std::ops::ControlFlow;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub struct FloorPlan {
    pub walls: Arc<Cells<bool>>,
    /// The sides of a cell.
    pub cell: DVec2,
    pub height: f64,
}

impl FloorPlan {
    /// Whether all the cells under a block are walls, and whether any may be.
    fn walls_under(&self, block: Bounds) -> [bool; 2] {
        self.walls.range(block.low.xy() / self.cell, block.high.xy() / self.cell)
    }
}

impl Gridded for FloorPlan {
    fn bounds(&self) -> Bounds {
        let size = self.walls.size().as_dvec2() * self.cell;
        Bounds { low: DVec3::ZERO, high: size.extend(self.height) }
    }

    fn meets(&self, block: Bounds) -> bool {
        self.bounds().meets(block) && self.walls_under(block)[1]
    }

    fn swallows(&self, block: Bounds) -> bool {
        self.bounds().intersection(block) == block && self.walls_under(block)[0]
    }

    /// Two walls may touch at a corner alone.
    fn grain(&self) -> f64 {
        0.0
    }

    fn hits(
        &self,
        origin: DVec3,
        direction: DVec3,
        length: f64,
        visit: Visit<'_>,
    ) -> ControlFlow<()> {
        let Some([first, last]) = clip(self.bounds(), origin, direction, length) else {
            return ControlFlow::Continue(());
        };
        let start = (origin + first.distance * direction).xy() / self.cell;
        let way = direction.xy() / self.cell;
        let mut is_inside = false;
        // A ray that starts on a wall's face and leads away has not been in it.
        let entered = legs(start, way, last.distance - first.distance).filter(|leg| leg.end > 0.0);
        for Leg { square, start, axis, .. } in entered {
            if self.walls.get(square) == is_inside {
                continue;
            }
            is_inside = !is_inside;
            let outward = if is_inside { -direction } else { direction };
            let through_a_side = |axis: usize| Hit {
                distance: first.distance + start,
                normal: DVec3::AXES[axis] * outward[axis].signum(),
            };
            let is_on_the_outside = start == 0.0 && first.normal != DVec3::ZERO;
            visit(axis.filter(|_| !is_on_the_outside).map_or(first, through_a_side))?;
        }
        if is_inside { visit(last) } else { ControlFlow::Continue(()) }
    }
}
