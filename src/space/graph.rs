//! The scene graph: shapes under nested transforms.

use super::{Bounds, FloorPlan, Gridded, Terrain, Triangles};
use glam::{DAffine3, DMat3, DVec3};
use std::sync::Arc;

/// A shape in its own frame: centred on the origin, with z for its axis.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// Nothing but its children.
    Group,
    /// In a plane, a box of no height is a rectangle.
    Box {
        size: DVec3,
    },
    Sphere {
        radius: f64,
    },
    Cylinder {
        radius: f64,
        height: f64,
    },
    /// Its point is at the top.
    Cone {
        radius: f64,
        height: f64,
    },
    /// A flat disc in xy.
    Circle {
        radius: f64,
    },
    /// Straight lines from each point to the next.
    Line {
        points: Vec<DVec3>,
    },
    /// It may be concave.
    Polygon {
        points: Vec<DVec3>,
    },
    /// Filled. Each face lists indices into `points`, which must be in range.
    Polyhedron {
        points: Vec<DVec3>,
        faces: Vec<Vec<usize>>,
    },
    /// An imported surface, about its file's origin.
    Mesh {
        triangles: Arc<Triangles>,
        up: Up,
        filled: bool,
    },
    /// These two start at their south-west corners.
    Plan(FloorPlan),
    Terrain(Terrain),
    /// A box in which each voxel is solid with a chance of `share`.
    Scatter {
        size: DVec3,
        share: f64,
        seed: u64,
    },
}

/// The axis of a mesh file that points up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Up {
    Y,
    Z,
}

impl Up {
    /// The turn about x that brings it to z.
    pub fn upright(self) -> DAffine3 {
        match self {
            Self::Y => DAffine3::from_cols(DVec3::X, DVec3::Z, DVec3::NEG_Y, DVec3::ZERO),
            Self::Z => DAffine3::IDENTITY,
        }
    }

    /// A box after that turn, with no rounding.
    pub fn upright_bounds(self, bounds: Bounds) -> Bounds {
        Bounds::of([bounds.low, bounds.high].map(|corner| self.upright().transform_point3(corner)))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub shape: Shape,
    /// Hollow, with walls this thick inside the outer surface, before any scaling.
    pub wall: Option<f64>,
    /// From this node's frame to its parent's. It must have an inverse.
    pub transform: DAffine3,
    /// Taken out of the parent and the parent's earlier children.
    pub cut: bool,
    /// Where solids overlap, the later one's material stands.
    pub material: u16,
    pub children: Vec<Arc<Node>>,
}

impl Node {
    /// No point of it is further than this from its own origin, before its transform.
    pub fn reach(&self) -> f64 {
        let farthest = |points: &[DVec3]| points.iter().map(|it| it.length()).fold(0.0, f64::max);
        let corner = |bounds: Bounds| bounds.low.abs().max(bounds.high.abs()).length();
        let own = match &self.shape {
            Shape::Group => 0.0,
            Shape::Box { size } | Shape::Scatter { size, .. } => 0.5 * size.length(),
            Shape::Sphere { radius } | Shape::Circle { radius } => *radius,
            Shape::Cylinder { radius, height } | Shape::Cone { radius, height } => {
                libm::hypot(*radius, 0.5 * height)
            }
            Shape::Line { points } | Shape::Polygon { points } => farthest(points),
            Shape::Polyhedron { points, .. } => farthest(points),
            Shape::Mesh { triangles, .. } => corner(triangles.bounds()),
            Shape::Plan(plan) => corner(plan.bounds()),
            Shape::Terrain(terrain) => corner(terrain.bounds()),
        };
        let of_child = |child: &Arc<Self>| {
            let DMat3 { x_axis, y_axis, z_axis } = child.transform.matrix3;
            child.transform.translation.length()
                + child.reach() * farthest(&[x_axis, y_axis, z_axis])
        };
        self.children.iter().filter(|child| !child.cut).map(of_child).fold(own, f64::max)
    }
}

/// Scales, turns about x, then y, then z, and moves to `at`.
pub fn placement(at: DVec3, degrees: DVec3, scale: DVec3) -> DAffine3 {
    let turn = |axis: usize| {
        let (sin, cos) = sin_cos_degrees(degrees[axis]);
        let first = (axis + 1) % 3;
        let second = (axis + 2) % 3;
        let mut columns = DVec3::AXES;
        columns[first] = cos * DVec3::AXES[first] + sin * DVec3::AXES[second];
        columns[second] = cos * DVec3::AXES[second] - sin * DVec3::AXES[first];
        DMat3::from_cols(columns[0], columns[1], columns[2])
    };
    DAffine3::from_mat3_translation(turn(2) * turn(1) * turn(0) * DMat3::from_diagonal(scale), at)
}

/// Exact for quarter turns, so that a turned box stays on the grid.
fn sin_cos_degrees(degrees: f64) -> (f64, f64) {
    match degrees.rem_euclid(360.0) {
        90.0 => (1.0, 0.0),
        180.0 => (0.0, -1.0),
        270.0 => (-1.0, 0.0),
        other => libm::sincos(other.to_radians()),
    }
}
