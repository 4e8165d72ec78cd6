//! Polygons and polyhedra in their own frames: faces under a tree of boxes.

use super::probe::{Probe, Span, merge};
use crate::space::Bounds;
use crate::space::box_tree::BoxTree;
use glam::DVec3;

/// Crossings of one face that are this many voxels apart are at one place.
const COINCIDENT: f64 = 1e-6;

pub struct Mesh {
    faces: Vec<Face>,
    tree: BoxTree<1>,
    filled: bool,
}

struct Face {
    corners: Vec<DVec3>,
    bounds: Bounds,
    normal: DVec3,
    /// How far the corners stray from one plane.
    warp: f64,
}

impl Mesh {
    pub fn new(faces: impl IntoIterator<Item = Vec<DVec3>>, filled: bool) -> Self {
        let faces = faces.into_iter().filter(|corners| corners.len() >= 3);
        let faces: Vec<_> = faces.map(Face::new).collect();
        let tree = BoxTree::new(faces.len(), |number| faces[number].bounds);
        Self { faces, tree, filled }
    }

    /// A polygon drawn out by `reach` on both sides.
    pub fn prism(corners: &[DVec3], reach: DVec3) -> Self {
        let caps =
            [-reach, reach].map(|shift| corners.iter().map(|corner| corner + shift).collect());
        let sides = edges(corners)
            .map(|(from, to)| vec![from - reach, to - reach, to + reach, from + reach]);
        Self::new(sides.chain(caps), true)
    }

    pub fn bounds(&self) -> Bounds {
        self.tree.bounds()
    }

    /// False only if the block is clear of the mesh.
    pub fn meets(&self, block: Bounds, wall: Option<f64>) -> bool {
        let near = block.grown(DVec3::splat(wall.unwrap_or(0.0)));
        if self.any_face(|bounds| bounds.meets(near), |face| face.plane_meets(near)) {
            return true;
        }
        // No face is near, so the block is all inside or all outside. Any slanted line tells which.
        let direction = DVec3::new(0.8317, 0.4523, 0.3221) * block.size().length();
        let probe = Probe { origin: block.centre(), direction, length: 0 };
        self.filled
            && wall.is_none()
            && self.crossings(&probe).iter().filter(|distance| **distance < 0.0).count() % 2 == 1
    }

    pub fn spans(&self, probe: &Probe, wall: Option<f64>, spans: &mut Vec<Span>) {
        let crossings = self.crossings(probe);
        let surface = crossings.iter().map(|distance| (*distance, *distance));
        let inside = crossings.chunks_exact(2).map(|pair| (pair[0], pair[1]));
        let is_near = |distance, wall| self.is_near(probe.at(distance), wall);
        match wall {
            Some(wall) if !self.filled => {
                spans.extend(surface.filter(|span| is_near(span.0, wall)))
            }
            // A line that goes in and never comes out has found a hole: only the surface is known.
            _ if !self.filled || crossings.len() % 2 == 1 => spans.extend(surface),
            None => spans.extend(inside),
            Some(wall) => {
                // Each end is a sliver inside the surface, so that it falls in the voxel within.
                for (start, end) in inside {
                    let sliver = (end - start).min(0.01);
                    spans.extend([(start, start + sliver), (end - sliver, end)]);
                    spans.extend(probe.pieces((start, end), |middle| is_near(middle, wall)));
                }
                merge(spans);
            }
        }
    }

    /// Whether a point is within `wall` of a polyhedron's surface, or of a polygon's rim.
    fn is_near(&self, point: DVec3, wall: f64) -> bool {
        let near = Bounds::around(point, DVec3::splat(wall));
        self.any_face(
            |bounds| bounds.meets(near),
            |face| face.rim_distance(point) <= wall || (self.filled && face.is_under(point, wall)),
        )
    }

    /// Where the probe passes through a face, in order.
    fn crossings(&self, probe: &Probe) -> Vec<f64> {
        let mut crossings = Vec::new();
        let margin = DVec3::splat(1e-9 * self.bounds().size().max_element());
        let is_crossed =
            |bounds: Bounds| bounds.grown(margin).crossing(probe.origin, probe.direction).is_some();
        self.any_face(is_crossed, |face| {
            face.cross(probe, &mut crossings);
            false
        });
        crossings.sort_by(f64::total_cmp);
        crossings
    }

    fn any_face(
        &self,
        is_near: impl Fn(Bounds) -> bool,
        mut test: impl FnMut(&Face) -> bool,
    ) -> bool {
        self.tree.any(is_near, |number| test(&self.faces[number]))
    }
}

fn edges(corners: &[DVec3]) -> impl Iterator<Item = (DVec3, DVec3)> {
    corners.iter().copied().zip(corners.iter().copied().cycle().skip(1))
}

impl Face {
    fn new(corners: Vec<DVec3>) -> Self {
        let first = corners[0];
        let area: DVec3 = edges(&corners).map(|(from, to)| (from - first).cross(to - first)).sum();
        let normal = area.normalize_or_zero();
        let warp =
            corners.iter().map(|corner| (corner - first).dot(normal).abs()).fold(0.0, f64::max);
        Self { bounds: Bounds::of(corners.iter().copied()), corners, normal, warp }
    }

    fn plane_meets(&self, block: Bounds) -> bool {
        let height = (block.centre() - self.corners[0]).dot(self.normal);
        height.abs() <= 0.5 * block.size().dot(self.normal.abs()) + self.warp
    }

    /// Crosses a fan of triangles. Outside a concave face they overlap in pairs, which cancel.
    fn cross(&self, probe: &Probe, crossings: &mut Vec<f64>) {
        let start = crossings.len();
        let hub = self.corners[0];
        let side =
            |from: DVec3, to: DVec3| (from - probe.origin).cross(to - from).dot(probe.direction);
        for pair in self.corners[1..].windows(2) {
            let sides = [side(hub, pair[0]), side(pair[0], pair[1]), -side(hub, pair[1])];
            let normal = (pair[0] - hub).cross(pair[1] - hub);
            let distance = (hub - probe.origin).dot(normal) / probe.direction.dot(normal);
            let is_inside =
                sides.iter().all(|side| *side > 0.0) || sides.iter().all(|side| *side < 0.0);
            if is_inside && distance.is_finite() {
                match crossings[start..]
                    .iter()
                    .position(|other| (other - distance).abs() < COINCIDENT)
                {
                    Some(twin) => drop(crossings.swap_remove(start + twin)),
                    None => crossings.push(distance),
                }
            }
        }
    }

    fn rim_distance(&self, point: DVec3) -> f64 {
        let distances = edges(&self.corners).map(|(from, to)| {
            let along =
                (point - from).dot(to - from) / from.distance_squared(to).max(f64::MIN_POSITIVE);
            point.distance(from.lerp(to, along.clamp(0.0, 1.0)))
        });
        distances.fold(f64::INFINITY, f64::min)
    }

    /// Whether the face is straight under or over the point, within `reach`.
    fn is_under(&self, point: DVec3, reach: f64) -> bool {
        let mut crossings = Vec::new();
        self.cross(
            &Probe { origin: point, direction: self.normal * reach, length: 0 },
            &mut crossings,
        );
        crossings.iter().any(|distance| distance.abs() <= 1.0)
    }
}
