//! Where lines cross the surface, and what that says of its inside.

use super::{Triangle, Triangles, overlap};
use crate::base::math::{Key, Stream};
use crate::space::{Bounds, solids::floor};
use glam::{DAffine3, DMat3, DVec2, DVec3, Vec3Swizzles};

/// Room for rounding in the tree's boxes, as a share of the gap between two lines.
const SLACK: f64 = 1e-4;
/// Lines that measure how open a surface is.
const TRIAL_LINES: u32 = 1024;
/// Along no axis or diagonal, so unlikely to lie in a face.
const SLANTS: [DVec3; 3] = [
    DVec3::new(0.8317, 0.4523, 0.3221),
    DVec3::new(-0.3719, 0.8713, 0.3203),
    DVec3::new(0.2903, -0.4111, 0.8641),
];

/// The number of a line, and how far along it the surface is.
pub type Crossing = (usize, f64);

impl Triangles {
    /// Where the placed surface crosses a square of lines, `side` by `side`, in order. They run
    /// along z through whole x and y from 0, and x counts fastest. Crossings outside `depths` may
    /// be left out.
    pub fn cross_square(&self, placed: DAffine3, side: i32, depths: (f64, f64)) -> Vec<Crossing> {
        let last = f64::from(side - 1);
        let beam = Bounds {
            low: DVec3::new(-SLACK, -SLACK, depths.0),
            high: DVec3::new(last + SLACK, last + SLACK, depths.1),
        };
        let mut crossings = Vec::new();
        self.any_near(placed, beam, |triangle| {
            let near = Bounds::of(triangle).intersection(beam);
            if near.is_empty() {
                return false;
            }
            let low = -floor(-near.low.with_z(0.0));
            let high = floor(near.high);
            // A long sliver's box holds many lines that it does not come near.
            let is_wide = (high.x - low.x).min(high.y - low.y) > 2;
            let centred = || triangle.map(|corner| (corner - near.centre()).xy());
            if is_wide && overlap::an_edge_separates(centred(), 0.5 * near.size().xy() + SLACK) {
                return false;
            }
            for y in low.y..=high.y {
                for x in low.x..=high.x {
                    let depth = depth_at(triangle, DVec2::new(x.into(), y.into()));
                    crossings.extend(depth.map(|depth| ((y * side + x) as usize, depth)));
                }
            }
            false
        });
        crossings.sort_unstable_by(|first, second| {
            first.0.cmp(&second.0).then(first.1.total_cmp(&second.1))
        });
        crossings
    }

    /// Where `origin + t * direction`, in the surface's own frame, crosses it.
    pub fn cross_line(&self, origin: DVec3, direction: DVec3, depths: (f64, f64)) -> Vec<Crossing> {
        let turn = looking_along(direction);
        self.cross_square(DAffine3::from_mat3_translation(turn, -(turn * origin)), 1, depths)
    }

    /// The first `t` from 0 to `range` at which that line crosses the surface.
    pub fn first_crossing(&self, origin: DVec3, direction: DVec3, range: f64) -> Option<f64> {
        self.first_face(origin, direction, range).map(|(depth, _)| depth)
    }

    /// The same, with the number of the triangle.
    #[inline]
    pub fn first_face(&self, origin: DVec3, direction: DVec3, range: f64) -> Option<(f64, usize)> {
        let turn = looking_along(direction);
        let mut first = None;
        self.tree.along_ray(
            origin,
            direction,
            SLACK * direction.length(),
            range,
            |number, range| {
                let depth = depth_at(self.all[number].map(|it| turn * (it - origin)), DVec2::ZERO);
                let depth = depth.filter(|depth| (0.0..=range).contains(depth));
                first = depth.map(|depth| (depth, number)).or(first);
                depth.unwrap_or(range)
            },
        );
        first
    }

    /// Whether a point is inside. `None` if every line tried finds a hole. `scale` is a length
    /// that is small in the surface's frame, such as a voxel.
    pub fn holds(&self, point: DVec3, scale: f64) -> Option<bool> {
        SLANTS.into_iter().find_map(|slant| {
            let crossings = self.cross_line(point, slant * scale, (f64::MIN, f64::MAX));
            let behind = crossings.iter().filter(|(_, depth)| *depth < 0.0).count();
            crossings.len().is_multiple_of(2).then_some(behind % 2 == 1)
        })
    }

    /// Of lines through points spread evenly over the surface, the share that go in and do not
    /// come out. Unlike a count of unshared edges, it ignores seams and weighs holes by size.
    pub fn openness(&self) -> f64 {
        *self.openness.get_or_init(|| {
            let area =
                |[first, second, third]: &Triangle| (second - first).cross(third - first).length();
            let spacing = self.all.iter().map(area).sum::<f64>() / f64::from(TRIAL_LINES);
            let mut covered = 0.0;
            let mut tried = 0;
            let mut open = 0;
            for triangle in &self.all {
                covered += area(triangle);
                while tried < TRIAL_LINES && (f64::from(tried) + 0.5) * spacing < covered {
                    let key = Key::new(0, Stream::Scene).with(tried.into());
                    let [along, out] = [1, 2].map(|draw| key.with(draw).fine_unit());
                    let point = triangle[0].lerp(triangle[1].lerp(triangle[2], along), out.sqrt());
                    let direction = key.direction(false) * spacing.sqrt();
                    open += self.cross_line(point, direction, (f64::MIN, f64::MAX)).len() % 2;
                    tried += 1;
                }
            }
            open as f64 / f64::from(TRIAL_LINES)
        })
    }
}

/// Takes a direction to a step of 1 along z.
fn looking_along(direction: DVec3) -> DMat3 {
    let along = direction.normalize_or(DVec3::Z);
    let (across, up) = along.any_orthonormal_pair();
    DMat3::from_cols(across, up, along).transpose() / direction.length()
}

/// The z at which a line along z passes through a triangle.
///
/// Two triangles that share an edge compute its weight from the same products, with opposite signs,
/// and a tie goes by the edge's direction. So a line that crosses there is in exactly one of them.
#[inline]
fn depth_at(triangle: Triangle, line: DVec2) -> Option<f64> {
    let edge = |from: usize, to: usize| {
        let from = triangle[from].xy() - line;
        let to = triangle[to].xy() - line;
        let weight = from.perp_dot(to);
        (weight, if weight == 0.0 { (from.y, from.x) < (to.y, to.x) } else { weight > 0.0 })
    };
    let edges = [edge(1, 2), edge(2, 0), edge(0, 1)];
    let weights = DVec3::new(edges[0].0, edges[1].0, edges[2].0);
    let depths = DVec3::new(triangle[0].z, triangle[1].z, triangle[2].z);
    (edges[0].1 == edges[1].1 && edges[1].1 == edges[2].1)
        .then(|| weights.dot(depths) / weights.element_sum())
        .filter(|depth| depth.is_finite())
}
