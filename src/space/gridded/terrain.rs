//! Ground, and all that is under it.
//!
//! Each height stands at the centre of its cell. The square between four centres is two triangles,
//! which meet along the diagonal from south-west to north-east. The outer half of each cell at
//! an edge carries that edge's heights on, so the ground covers its cells exactly.

use super::cells::{Cells, legs};
use super::{Gridded, Hit, Visit, clip};
use crate::space::{Bounds, Triangle};
use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};
use std::ops::ControlFlow;
use std::sync::Arc;

/// A ray is followed triangle by triangle for so many cells, before it tries to leap again.
const SHORTEST_LEAP: f64 = 4.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Terrain {
    pub heights: Arc<Cells<f64>>,
    /// The sides of a cell.
    pub cell: DVec2,
    /// The z of its underside, which is below every height.
    pub bottom: f64,
}

/// The plane of one triangle. Places across the ground are in cells, from the first one's centre.
struct Facet {
    corner: DVec2,
    height: f64,
    rise: DVec2,
}

impl Facet {
    fn clearance(&self, point: DVec3) -> f64 {
        point.z - self.height - self.rise.dot(point.xy() - self.corner)
    }
}

/// A ray in the units of a [`Facet`], from where it enters the terrain's box.
struct Tracer<'a> {
    terrain: &'a Terrain,
    origin: DVec3,
    direction: DVec3,
    /// How far the ray had come by then.
    before: f64,
    is_inside: bool,
}

impl Terrain {
    /// The ground, and the sides that go down from its edges.
    pub fn triangles(&self) -> Vec<Triangle> {
        let size = self.heights.size();
        let point = |x: i32, y: i32| {
            let place = (IVec2::new(x, y).as_dvec2() + 0.5).clamp(DVec2::ZERO, size.as_dvec2());
            (place * self.cell).extend(self.heights.get(IVec2::new(x, y)))
        };
        let squares = (-1..size.y).flat_map(|y| (-1..size.x).map(move |x| (x, y)));
        let ground = squares
            .map(|(x, y)| [point(x, y), point(x + 1, y), point(x + 1, y + 1), point(x, y + 1)]);
        let along_x = (-1..size.x).flat_map(|x| {
            [[point(x + 1, -1), point(x, -1)], [point(x, size.y), point(x + 1, size.y)]]
        });
        let along_y = (-1..size.y).flat_map(|y| {
            [[point(-1, y), point(-1, y + 1)], [point(size.x, y + 1), point(size.x, y)]]
        });
        let sides = along_x
            .chain(along_y)
            .map(|[from, to]| [from, to, to.with_z(self.bottom), from.with_z(self.bottom)]);
        ground.chain(sides).flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect()
    }

    fn on_the_grid(&self, point: DVec3) -> DVec3 {
        (point.xy() / self.cell - 0.5).extend(point.z)
    }

    /// That of a square's two triangles which is nearer to a point.
    fn facet(&self, square: IVec2, point: DVec2) -> Facet {
        let at = |x, y| self.heights.get(square + IVec2::new(x, y));
        let (corner, height, opposite) = (square.as_dvec2(), at(0, 0), at(1, 1));
        let rise = if point.x - corner.x >= point.y - corner.y {
            DVec2::new(at(1, 0) - height, opposite - at(1, 0))
        } else {
            DVec2::new(opposite - at(0, 1), at(0, 1) - height)
        };
        Facet { corner, height, rise }
    }

    /// The ground stays between these two heights, from one place on the grid to another.
    fn heights_between(&self, one: DVec3, other: DVec3) -> [f64; 2] {
        self.heights.range(one.min(other).xy(), one.max(other).xy() + 1.0)
    }

    fn heights_under(&self, block: Bounds) -> [f64; 2] {
        self.heights_between(self.on_the_grid(block.low), self.on_the_grid(block.high))
    }
}

impl Gridded for Terrain {
    fn is_terrain(&self) -> bool {
        true
    }

    fn bounds(&self) -> Bounds {
        let size = self.heights.size().as_dvec2() * self.cell;
        Bounds { low: DVec3::Z * self.bottom, high: size.extend(self.heights.extremes()[1]) }
    }

    fn meets(&self, block: Bounds) -> bool {
        self.bounds().meets(block) && block.low.z <= self.heights_under(block)[1]
    }

    fn swallows(&self, block: Bounds) -> bool {
        self.bounds().intersection(block) == block && block.high.z < self.heights_under(block)[0]
    }

    fn grain(&self) -> f64 {
        self.cell.min_element()
    }

    fn hits(
        &self,
        origin: DVec3,
        direction: DVec3,
        length: f64,
        visit: Visit<'_>,
    ) -> ControlFlow<()> {
        // With room above the highest point, the box's lid is never taken for the ground.
        let mut bounds = self.bounds();
        bounds.high.z += self.grain();
        let Some([first, last]) = clip(bounds, origin, direction, length) else {
            return ControlFlow::Continue(());
        };
        let origin = self.on_the_grid(origin + first.distance * direction);
        let below = self.facet(crate::space::floor(origin).xy(), origin.xy());
        let mut tracer = Tracer {
            terrain: self,
            origin,
            direction: (direction.xy() / self.cell).extend(direction.z),
            before: first.distance,
            is_inside: below.clearance(origin) < 0.0,
        };
        if tracer.is_inside {
            visit(first)?;
        }
        tracer.follow(last.distance - first.distance, visit)?;
        if tracer.is_inside { visit(last) } else { ControlFlow::Continue(()) }
    }
}

impl Tracer<'_> {
    fn at(&self, distance: f64) -> DVec3 {
        self.origin + distance * self.direction
    }

    /// Leaps over what is well above the ground or well under it, further each time.
    fn follow(&mut self, length: f64, visit: Visit<'_>) -> ControlFlow<()> {
        let shortest = SHORTEST_LEAP / self.direction.xy().abs().max_element();
        if length <= shortest {
            return self.walk(0.0, length, visit);
        }
        let mut leap = shortest;
        let mut done = 0.0;
        while done < length {
            let end = length.min(done + leap);
            if self.keeps_to_its_side(self.at(done), self.at(end)) {
                leap *= 2.0;
            } else if leap > shortest {
                leap /= 2.0;
                continue;
            } else {
                self.walk(done, end, visit)?;
            }
            done = end;
        }
        ControlFlow::Continue(())
    }

    fn keeps_to_its_side(&self, from: DVec3, to: DVec3) -> bool {
        let [lowest, highest] = self.terrain.heights_between(from, to);
        if self.is_inside { from.z.max(to.z) < lowest } else { from.z.min(to.z) >= highest }
    }

    fn walk(&mut self, from: f64, to: f64, visit: Visit<'_>) -> ControlFlow<()> {
        for leg in legs(self.at(from).xy(), self.direction.xy(), to - from) {
            let (start, end) = (from + leg.start, to.min(from + leg.end));
            let within = self.origin.xy() - leg.square.as_dvec2();
            let diagonal = (within.y - within.x) / (self.direction.x - self.direction.y);
            if start < diagonal && diagonal < end {
                self.cross(leg.square, start, diagonal, visit)?;
                self.cross(leg.square, diagonal, end, visit)?;
            } else {
                self.cross(leg.square, start, end, visit)?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Over one triangle. Only the side on which it ends decides, so no ray slips between two.
    fn cross(&mut self, square: IVec2, start: f64, end: f64, visit: Visit<'_>) -> ControlFlow<()> {
        let facet = self.terrain.facet(square, self.at(0.5 * (start + end)).xy());
        let after = facet.clearance(self.at(end));
        if (after < 0.0) == self.is_inside {
            return ControlFlow::Continue(());
        }
        self.is_inside = !self.is_inside;
        let before = facet.clearance(self.at(start));
        let share =
            if before * after <= 0.0 && before != after { before / (before - after) } else { 0.0 };
        visit(Hit {
            distance: self.before + start + share * (end - start),
            normal: (-facet.rise / self.terrain.cell).extend(1.0).normalize(),
        })
    }
}
