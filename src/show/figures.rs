//! The shapes of actors, as triangles. Pictures, exports and the viewer all draw these.
//!
//! A figure is 1 long (a walker, 1 tall) about the origin, with x ahead, y to the left and z up.

use crate::scene::{Look, OwnMesh, Shape};
use crate::space::Bounds;
use glam::{DVec3, Quat, Vec3, vec3};
use std::f32::consts::TAU;

/// Of a figure that has no beat of its own, in a second of a film.
pub const BEATS_A_SECOND: f64 = 3.3;

/// Spreads the actors' ids evenly over a beat, so that they do not all flap together.
pub fn first_phase(id: u32) -> f64 {
    (0.618_034 * f64::from(id)).fract()
}

#[derive(Clone, Copy)]
pub struct Triangle {
    pub corners: [Vec3; 3],
    /// The share of the kind's colour that it has.
    pub shade: f32,
    /// That of a user's mesh, which it has in place of the kind's.
    pub colour: Option<[u8; 3]>,
}

/// A kind's own mesh, which is rigid, or else its shape at a phase.
pub fn figure_of(look: &Look, phase: f32) -> Vec<Triangle> {
    let (Some(mesh), Some(length)) = (&look.mesh, own_length(look)) else {
        return figure(look.shape, phase);
    };
    let middle = turned_bounds(mesh).centre();
    let triangle = |number| {
        let (corners, colour) = mesh.triangles.face(number);
        Triangle {
            corners: corners.map(|corner| ((mesh.turn * corner - middle) / length).as_vec3()),
            shade: 1.0,
            colour: colour.filter(|_| !mesh.is_painted),
        }
    };
    (0..mesh.triangles.count()).map(triangle).collect()
}

/// The length that a kind's own mesh has in its file, or for a walker its height.
pub fn own_length(look: &Look) -> Option<f64> {
    let size = turned_bounds(look.mesh.as_ref()?).size();
    let length = size.dot(if look.shape == Shape::Walker { DVec3::Z } else { DVec3::X });
    // A card that is flat that way goes by its longest side.
    Some(if length > 1e-3 * size.max_element() { length } else { size.max_element() })
}

fn turned_bounds(mesh: &OwnMesh) -> Bounds {
    mesh.triangles.bounds().mapped(mesh.turn)
}

/// `phase` is the share of a wing beat, a tail beat or a pair of steps. The triangles always come
/// in the same order.
pub fn figure(shape: Shape, phase: f32) -> Vec<Triangle> {
    let mut mesh = Mesh::default();
    let angle = TAU * phase;
    match shape {
        Shape::Dart => dart(&mut mesh),
        Shape::Ball => mesh.ball(Vec3::ZERO, 0.5, 6, 1.0),
        Shape::Cube => cube(&mut mesh),
        Shape::Butterfly => butterfly(&mut mesh, 0.5 + 0.65 * libm::sinf(angle)),
        Shape::Fish => fish(&mut mesh, angle),
        Shape::Bird => bird(&mut mesh, 0.12 + 0.45 * libm::sinf(angle)),
        Shape::Walker => walker(&mut mesh, 0.5 * libm::sinf(angle)),
    }
    mesh.0
}

fn dart(mesh: &mut Mesh) {
    let nose = vec3(0.5, 0.0, 0.0);
    let back = vec3(-0.2, 0.0, 0.14);
    let belly = vec3(-0.2, 0.0, -0.14);
    for side in [1.0, -1.0] {
        let tip = vec3(-0.5, 0.34 * side, 0.0);
        mesh.fan([nose, back, tip, belly], 1.0);
        mesh.fan([tip, back, belly], 0.6);
    }
}

/// Seen from outside, the corners of each face run anticlockwise.
fn cube(mesh: &mut Mesh) {
    for (axis, shade) in [0.35, 0.6, 1.0].into_iter().enumerate() {
        for side in [0.5, -0.5] {
            let out = Vec3::AXES[axis] * side;
            let across = Vec3::AXES[(axis + 1) % 3] * side;
            let up = Vec3::AXES[(axis + 2) % 3] * 0.5;
            mesh.fan(
                [-across - up, across - up, across + up, up - across].map(|it| out + it),
                shade,
            );
        }
    }
}

fn butterfly(mesh: &mut Mesh, raised: f32) {
    mesh.body(&[[0.3, 0.0, 0.0], [0.18, 0.045, 0.045], [-0.35, 0.0, 0.0]], 0.3);
    let fore = [[0.12, 0.0], [0.45, 0.3], [0.5, 0.66], [0.14, 0.62], [0.0, 0.36], [-0.02, 0.0]];
    let hind =
        [[-0.02, 0.0], [0.0, 0.36], [-0.14, 0.52], [-0.42, 0.42], [-0.46, 0.18], [-0.2, 0.0]];
    mesh.wings(&fore, |_| raised, 1.0);
    mesh.wings(&hind, |_| raised, 0.68);
}

fn bird(mesh: &mut Mesh, raised: f32) {
    mesh.body(&[[0.5, 0.0, 0.0], [0.32, 0.06, 0.06], [0.05, 0.09, 0.09], [-0.32, 0.0, 0.0]], 0.9);
    let bent = |out: f32| raised * (0.7 + 0.7 * out);
    mesh.wings(&[[0.22, 0.0], [0.3, 0.36], [0.02, 0.38], [-0.1, 0.0]], bent, 1.0);
    mesh.wings(&[[0.3, 0.36], [-0.14, 0.85], [0.02, 0.38]], bent, 0.7);
    mesh.wings(&[[-0.15, 0.0], [-0.5, 0.16], [-0.43, 0.0]], |_| 0.0, 0.7);
}

/// A wave runs down the body, and grows toward the tail.
fn fish(mesh: &mut Mesh, angle: f32) {
    let rings = [[0.5, 0.0, 0.0], [0.34, 0.06, 0.1], [0.08, 0.08, 0.15], [-0.14, 0.05, 0.1]];
    mesh.body(&[&rings[..], &[[-0.32, 0.012, 0.025]]].concat(), 1.0);
    let upright = |[x, z]: [f32; 2]| vec3(x, 0.0, z);
    mesh.fan([[-0.28, 0.0], [-0.5, 0.17], [-0.44, 0.0], [-0.5, -0.17]].map(upright), 0.7);
    mesh.fan([[0.14, 0.13], [-0.06, 0.24], [-0.14, 0.09]].map(upright), 0.7);
    mesh.wings(&[[0.24, 0.05], [0.06, 0.2], [0.12, 0.05]], |_| -0.5, 0.7);
    for corner in mesh.0.iter_mut().flat_map(|triangle| &mut triangle.corners) {
        let behind = 0.5 - corner.x;
        corner.y += (0.015 + 0.13 * behind * behind) * libm::sinf(angle - 4.0 * behind);
    }
}

fn walker(mesh: &mut Mesh, swing: f32) {
    mesh.ball(vec3(0.01, 0.0, 0.425), 0.075, 4, 1.0);
    mesh.limb(vec3(0.0, 0.0, 0.34), vec3(0.06, 0.11, 0.36), 0.0, 0.9);
    for side in [1.0, -1.0] {
        mesh.limb(vec3(0.0, 0.055 * side, 0.0), vec3(0.045, 0.045, 0.5), side * swing, 0.5);
        mesh.limb(vec3(0.0, 0.14 * side, 0.32), vec3(0.03, 0.03, 0.36), -side * swing, 0.75);
    }
}

#[derive(Default)]
struct Mesh(Vec<Triangle>);

impl Mesh {
    /// Leaves out the triangles of no area, where a ring has shrunk to a point.
    fn fan(&mut self, points: impl IntoIterator<Item = Vec3>, shade: f32) {
        let points: Vec<_> = points.into_iter().collect();
        let corners = points[1..].windows(2).map(|pair| [points[0], pair[0], pair[1]]);
        let whole = corners.filter(|[a, b, c]| (b - a).cross(c - a).length() > 1e-7);
        self.0.extend(whole.map(|corners| Triangle { corners, shade, colour: None }));
    }

    /// A skin over rings that each have as many points.
    fn loft(&mut self, rings: &[Vec<Vec3>], shade: f32) {
        for pair in rings.windows(2) {
            for here in 0..pair[0].len() {
                let next = (here + 1) % pair[0].len();
                self.fan([pair[0][here], pair[1][here], pair[1][next], pair[0][next]], shade);
            }
        }
    }

    /// Each ring is its x, its half width and its half height.
    fn body(&mut self, rings: &[[f32; 3]], shade: f32) {
        let ring = |&[x, y, z]: &[f32; 3]| {
            vec![vec3(x, y, 0.0), vec3(x, 0.0, z), vec3(x, -y, 0.0), vec3(x, 0.0, -z)]
        };
        self.loft(&rings.iter().map(ring).collect::<Vec<_>>(), shade);
    }

    /// A flat outline of x and y, and its mirror image, each raised about the x axis.
    fn wings(&mut self, outline: &[[f32; 2]], raised: impl Fn(f32) -> f32, shade: f32) {
        for side in [1.0, -1.0] {
            let point = |&[x, out]: &[f32; 2]| {
                let (up, level) = libm::sincosf(raised(out));
                vec3(x, side * out * level, out * up)
            };
            self.fan(outline.iter().map(point), shade);
        }
    }

    fn ball(&mut self, centre: Vec3, radius: f32, bands: u8, shade: f32) {
        let step = 0.5 * TAU / f32::from(bands);
        let ring = |band: u8| {
            let (out, up) = libm::sincosf(step * f32::from(band));
            let point = |place: u8| {
                let (y, x) = libm::sincosf(step * f32::from(place));
                centre + radius * vec3(out * x, out * y, up)
            };
            (0..2 * bands).map(point).collect()
        };
        self.loft(&(0..=bands).map(ring).collect::<Vec<_>>(), shade);
    }

    /// A bar that hangs from a joint and swings forward. `size` is two half widths and a length.
    fn limb(&mut self, joint: Vec3, size: Vec3, swing: f32, shade: f32) {
        let turn = Quat::from_rotation_y(-swing);
        let ring = |(width, down): (f32, f32)| {
            let corner =
                |[x, y]: [f32; 2]| joint + turn * (size * vec3(width * x, width * y, -down));
            [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]].map(corner).to_vec()
        };
        self.loft(&[(0.0, 0.0), (1.0, 0.0), (0.75, 1.0), (0.0, 1.0)].map(ring), shade);
    }
}
