//! What is painted over the scenery: trails, links, bodies and their shadows. Sizes are in samples.

use super::camera::{Camera, SAMPLES};
use super::colour::to_light;
use super::{Dot, Guise, Picture, Trail, scenery};
use crate::scene::Shape;
use crate::show::figures::{Triangle, figure};
use crate::show::links;
use crate::show::streaks::{self, streaks};
use crate::space::Bounds;
use crate::space::chunk::EDGE;
use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};
use std::ops::Range;

const PIXEL: f32 = SAMPLES as f32;
/// Half the length of a body's dart, among very many bodies and among few.
const DART: (f32, f32) = (0.5 * PIXEL, 8.5 * PIXEL);
/// Below this size a dart is only a dot.
const SMALLEST_DART: f32 = 1.5 * PIXEL;
/// A shorter figure is only a dart or a dot.
const SMALLEST_FIGURE: f32 = 5.0 * PIXEL;
/// A user's mesh may be far wider than it is long.
const SMALLEST_MESH: f32 = 1.5 * PIXEL;
const MOST_SHADOWS: usize = 500;
const TRAIL_HALF_WIDTH: f32 = 0.65 * PIXEL;
/// A trail is drawn in strokes of about this length, each at its own depth.
const STROKE: f32 = 4.0 * PIXEL;
/// Trails that would cover more than this share of the picture fade sooner.
const TRAIL_COVER: f32 = 0.03;
const WIND_OPACITY: f32 = 0.45;
const LINK_OPACITY: f32 = 0.4;
/// Links that would cover more than this share of the picture are fainter.
const LINK_COVER: f32 = 0.1;
/// Trails are shortened to this many strokes in all.
const MOST_STROKES: usize = 1_000_000;

pub struct Mark {
    pub depth: f32,
    centre: Vec2,
    figure: Figure,
    colour: Vec3,
    opacity: f32,
}

#[derive(Clone, Copy)]
enum Figure {
    Stroke {
        half: Vec2,
    },
    Ball {
        radius: f32,
    },
    /// An arrowhead with a notch. It is seen end on if `nose` is short.
    Dart {
        nose: Vec2,
        span: f32,
    },
    Shadow {
        radius: f32,
    },
    Square {
        half: f32,
    },
    /// Its corners are from the centre. `slope` is how its depth grows across the picture.
    Triangle {
        corners: [Vec2; 3],
        slope: Vec2,
    },
}

pub fn of(picture: &Picture, camera: &Camera) -> Vec<Mark> {
    let mut marks = Vec::new();
    add_specks(picture, camera, &mut marks);
    add_wind(picture, camera, &mut marks);
    add_trails(picture, camera, &mut marks);
    add_links(picture, camera, &mut marks);
    let room = ((camera.width * camera.height) as f32 / picture.bodies.len().max(1) as f32).sqrt();
    for body in &picture.bodies {
        add_body(body, (0.14 * room).clamp(DART.0, DART.1), picture, camera, &mut marks);
    }
    marks
}

/// From so far away that the rays miss whole solids, each chunk gets a dot.
fn add_specks(picture: &Picture, camera: &Camera, marks: &mut Vec<Mark>) {
    if camera.scale < 0.5 {
        let radius = if camera.scale < 0.01 { 2.0 * PIXEL } else { PIXEL };
        marks.extend(picture.set.voxels(picture.solids).samples().map(|(voxel, material)| {
            // It sits behind its chunk, to show only where no ray has hit.
            let at = camera.project(voxel.as_dvec3()) + DVec3::Z * f64::from(2 * EDGE);
            Mark::new(
                at.as_vec3(),
                Figure::Ball { radius },
                to_light(scenery::paint(picture, material).colour),
                1.0,
            )
        }));
    }
}

fn add_body(
    body: &Dot,
    least_size: f32,
    picture: &Picture,
    camera: &Camera,
    marks: &mut Vec<Mark>,
) {
    let position = body.position / picture.world.voxel;
    let colour = to_light(body.colour);
    let at = project(camera, position);
    if f64::from(at.z) < camera.nearest() {
        return;
    }
    let samples = |metres: f32, depth: f32| {
        (f64::from(metres) / picture.world.voxel * camera.scale_at(depth.into())) as f32
    };
    let radius = samples(body.radius, at.z);
    let length = samples(body.guise.length, at.z);
    let size = if length > 0.0 { (0.5 * length).max(DART.0) } else { least_size.max(0.9 * radius) };
    let own = body.guise.figure.map(|kind| &picture.figures[usize::from(kind)]);
    if body.guise.shape == Shape::Cube && own.is_none() {
        if camera.planar || length < SMALLEST_FIGURE {
            return marks.push(Mark::new(at, Figure::Square { half: size }, colour, 1.0));
        }
        return add_cube(body.guise, position, colour, picture, camera, marks);
    }
    let below = camera.project(position.with_z(camera.stage.low.z));
    if !camera.planar && picture.bodies.len() <= MOST_SHADOWS && below.z > camera.nearest() {
        let radius = 0.7 * size * samples(1.0, below.z as f32) / samples(1.0, at.z);
        let behind_all = below.as_vec3().with_z(f32::MAX);
        marks.push(Mark::new(behind_all, Figure::Shadow { radius }, Vec3::ZERO, 0.5));
    }
    if let Some(triangles) = own.filter(|_| length >= SMALLEST_MESH) {
        return add_figure(body.guise, triangles, position, colour, picture, camera, marks);
    }
    if body.guise.shape == Shape::Ball && size >= SMALLEST_DART {
        return marks.push(Mark::new(at, Figure::Ball { radius: size }, colour, 1.0));
    }
    if body.guise.shape != Shape::Dart && length >= SMALLEST_FIGURE {
        let triangles = figure(body.guise.shape, body.guise.phase);
        return add_figure(body.guise, &triangles, position, colour, picture, camera, marks);
    }
    if size < SMALLEST_DART || body.heading == Vec3::ZERO {
        // In a crowd, dimming the far ones is all that shows depth.
        let beyond = (at.z / camera.half_depth() as f32).clamp(-1.0, 1.0);
        let far = if camera.planar { 0.0 } else { 0.5 + 0.5 * beyond };
        marks.push(Mark::new(
            at,
            Figure::Ball { radius: radius.max(0.5 * size) },
            colour * (1.0 - 0.8 * far),
            1.0,
        ));
        return;
    }
    let reach = f64::from(size) / camera.scale_at(at.z.into());
    let tip = position + body.heading.as_dvec3().normalize() * reach;
    let seen = (project(camera, tip) - at).xy();
    let nose = seen.normalize_or(Vec2::NEG_Y) * seen.length().max(0.6 * size);
    marks.push(Mark::new(at, Figure::Dart { nose, span: 0.7 * size }, colour, 1.0));
}

fn add_figure(
    guise: Guise,
    triangles: &[Triangle],
    position: DVec3,
    colour: Vec3,
    picture: &Picture,
    camera: &Camera,
    marks: &mut Vec<Mark>,
) {
    let length = f64::from(guise.length) / picture.world.voxel;
    let lifted = if camera.planar { position.with_z(2.0 + length) } else { position };
    for triangle in triangles {
        let [a, b, c] = triangle.corners.map(|corner| guise.rotation * corner);
        let facing = (b - a).cross(c - a).normalize_or_zero().dot(scenery::TOWARD_SUN.as_vec3());
        let corners = [a, b, c].map(|it| camera.project(lifted + it.as_dvec3() * length));
        if corners.iter().all(|corner| corner.z > camera.nearest()) && may_cover(corners, camera) {
            let centre = corners.iter().sum::<DVec3>() / 3.0;
            let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
            let figure = Figure::Triangle {
                corners: corners.map(|corner| (corner - centre).xy().as_vec2()),
                slope: (-normal.xy() / normal.z).as_vec2(),
            };
            let colour = triangle.colour.map_or(colour, to_light);
            let light = triangle.shade * (0.5 + 0.6 * facing.abs());
            marks.push(Mark::new(centre.as_vec3(), figure, colour * light, 1.0));
        }
    }
}

/// Whether the box round a triangle holds a sample. Most triangles of a fine mesh fall between them.
fn may_cover(corners: [DVec3; 3], camera: &Camera) -> bool {
    let Bounds { low, high } = Bounds::of(corners);
    let last = DVec2::new(camera.width as f64, camera.height as f64) - 1.0;
    let first = (low.xy() - 0.5).ceil().max(DVec2::ZERO);
    first.cmple((high.xy() - 0.5).min(last)).all()
}

/// The faces that are turned to the eye. They share one depth, so that cubes that touch do not mingle.
fn add_cube(
    guise: Guise,
    position: DVec3,
    colour: Vec3,
    picture: &Picture,
    camera: &Camera,
    marks: &mut Vec<Mark>,
) {
    let length = f64::from(guise.length) / picture.world.voxel;
    let centre = if picture.world.planar { position.with_z(0.5 * length) } else { position };
    let at = camera.project(centre);
    for triangle in figure(Shape::Cube, 0.0) {
        let corners = triangle.corners.map(|it| camera.project(centre + it.as_dvec3() * length));
        let [a, b, c] = corners.map(|corner| (corner - at).xy().as_vec2());
        if (b - a).perp_dot(c - a) < 0.0 && corners.iter().all(|it| it.z > camera.nearest()) {
            marks.push(Mark::new(
                at.as_vec3(),
                Figure::Triangle { corners: [a, b, c], slope: Vec2::ZERO },
                colour * triangle.shade,
                1.0,
            ));
        }
    }
}

fn add_links(picture: &Picture, camera: &Camera, marks: &mut Vec<Mark>) {
    let ends =
        picture.links.iter().map(|ends| ends.map(|end| project(camera, end / picture.world.voxel)));
    let lines: Vec<_> =
        ends.filter(|ends| ends.iter().all(|end| f64::from(end.z) > camera.nearest())).collect();
    let length = |[from, to]: &[Vec3; 2]| from.xy().distance(to.xy());
    let total: f32 = lines.iter().map(length).sum();
    let stroke = STROKE.max(total / MOST_STROKES as f32);
    let room = LINK_COVER * (camera.width * camera.height) as f32;
    let opacity = LINK_OPACITY * (room / (total * 2.0 * TRAIL_HALF_WIDTH)).min(1.0);
    for line @ [from, to] in &lines {
        let count = (length(line) / stroke).ceil();
        let figure = Figure::Stroke { half: 0.5 * (to - from).xy() / count };
        marks.extend((0..count as usize).map(|step| {
            let middle = from + (to - from) * ((step as f32 + 0.5) / count);
            Mark::new(middle, figure, to_light(links::COLOUR), opacity)
        }));
    }
}

/// Each streak grows brighter downwind.
fn add_wind(picture: &Picture, camera: &Camera, marks: &mut Vec<Mark>) {
    let Some(flow) = picture.wind else { return };
    let voxel = picture.world.voxel;
    let stage = Bounds { low: camera.stage.low * voxel, high: camera.stage.high * voxel };
    for points in streaks(flow, picture.solids, stage) {
        let path =
            strokes(&Trail { points, colour: streaks::COLOUR }, MOST_STROKES, picture, camera);
        for (age, (from, to)) in path.iter().enumerate() {
            let opacity = WIND_OPACITY * (1.0 - age as f32 / path.len() as f32);
            let figure = Figure::Stroke { half: 0.5 * (to - from).xy() };
            marks.push(Mark::new(from.midpoint(*to), figure, to_light(streaks::COLOUR), opacity));
        }
    }
}

fn add_trails(picture: &Picture, camera: &Camera, marks: &mut Vec<Mark>) {
    let most = MOST_STROKES / picture.trails.len().max(1);
    let paths: Vec<_> =
        picture.trails.iter().map(|trail| strokes(trail, most, picture, camera)).collect();
    let ink = paths.iter().map(Vec::len).sum::<usize>() as f32 * STROKE * 2.0 * TRAIL_HALF_WIDTH;
    let excess = (ink / (TRAIL_COVER * (camera.width * camera.height) as f32)).max(1.0);
    for (trail, path) in picture.trails.iter().zip(&paths) {
        for (age, (from, to)) in path.iter().enumerate() {
            let fading = 1.0 + 5.0 * excess * age as f32 / path.len() as f32;
            let opacity = 0.7 / (fading * fading) + 0.02 / excess;
            let figure = Figure::Stroke { half: 0.5 * (to - from).xy() };
            marks.push(Mark::new(from.midpoint(*to), figure, to_light(trail.colour), opacity));
        }
    }
}

/// The ends of a trail's strokes, the newest first. None joins the two sides of a seam.
fn strokes(trail: &Trail, most: usize, picture: &Picture, camera: &Camera) -> Vec<(Vec3, Vec3)> {
    let world = picture.world;
    let mut strokes = Vec::new();
    let mut pen = None;
    for pair in trail.points.windows(2).rev() {
        let is_behind = |point: &DVec3| camera.project(point / world.voxel).z < camera.nearest();
        if world.offset(pair[1], pair[0]) != pair[0] - pair[1] || pair.iter().any(is_behind) {
            pen = None;
            continue;
        }
        let from = *pen.get_or_insert_with(|| project(camera, pair[1] / world.voxel));
        let to = project(camera, pair[0] / world.voxel);
        let count = ((from.xy().distance(to.xy()) / STROKE) as usize).min(most - strokes.len());
        let along = |step: usize| from.lerp(to, step as f32 / count as f32);
        strokes.extend((0..count).map(|step| (along(step), along(step + 1))));
        pen = Some(if count > 0 { to } else { from });
    }
    strokes
}

/// What moves in a plane is drawn over the solids.
fn project(camera: &Camera, point: DVec3) -> Vec3 {
    camera.project(if camera.planar { point.with_z(2.0) } else { point }).as_vec3()
}

impl Mark {
    fn new(at: Vec3, figure: Figure, colour: Vec3, opacity: f32) -> Self {
        Self { depth: at.z, centre: at.xy(), figure, colour, opacity }
    }

    pub fn is_a_face(&self) -> bool {
        matches!(self.figure, Figure::Triangle { .. })
    }

    #[inline]
    pub fn depth_at(&self, place: Vec2) -> f32 {
        match self.figure {
            Figure::Triangle { slope, .. } => self.depth + slope.dot(place - self.centre),
            _ => self.depth,
        }
    }

    /// The columns (axis 0) or rows (axis 1) of `within` that it may touch.
    pub fn extent(&self, axis: usize, within: Range<usize>) -> Range<usize> {
        let reach = 0.5
            + match self.figure {
                Figure::Stroke { half } => half[axis].abs() + TRAIL_HALF_WIDTH,
                Figure::Ball { radius } | Figure::Shadow { radius } => radius,
                Figure::Square { half } => half,
                Figure::Dart { nose, span } => nose[axis].abs() + span,
                Figure::Triangle { corners, .. } => {
                    corners.iter().fold(0f32, |most, it| most.max(it[axis].abs()))
                }
            };
        let [start, end] = [0.5 - reach, 0.5 + reach]
            .map(|side| ((self.centre[axis] + side) as usize).clamp(within.start, within.end));
        start..end.max(start)
    }

    /// Its colour and opacity at a place.
    #[inline]
    pub fn ink(&self, place: Vec2) -> (Vec3, f32) {
        let offset = place - self.centre;
        let coverage = |inside: f32| (inside + 0.5).clamp(0.0, 1.0);
        let (light, covered) = match self.figure {
            // Square ends let strokes meet without overlapping.
            Figure::Stroke { half } if offset.dot(half).abs() > half.length_squared() => (1.0, 0.0),
            Figure::Stroke { half } => {
                (1.0, coverage(TRAIL_HALF_WIDTH - offset.perp_dot(half).abs() / half.length()))
            }
            Figure::Ball { radius } => {
                let from_highlight = (offset / radius + 0.35).length_squared();
                ((1.1 - 0.35 * from_highlight).max(0.3), coverage(radius - offset.length()))
            }
            Figure::Shadow { radius } => {
                (1.0, (1.0 - (offset * Vec2::new(1.0, 2.2) / radius).length_squared()).max(0.0))
            }
            Figure::Square { half } => (1.0, f32::from(offset.abs().max_element() <= half)),
            Figure::Triangle { corners: [a, b, c], .. } => {
                let sides =
                    [(a, b), (b, c), (c, a)].map(|(from, to)| (to - from).perp_dot(offset - from));
                let is_inside =
                    sides.iter().all(|it| *it >= 0.0) || sides.iter().all(|it| *it <= 0.0);
                (1.0, f32::from(is_inside))
            }
            Figure::Dart { nose, span } => {
                let length = nose.length();
                let along = offset.dot(nose) / length;
                let aside = offset.perp_dot(nose) / length;
                let wing = Vec2::new(-0.8 * length, span);
                let point = Vec2::new(along, aside.abs());
                let outside =
                    |from: Vec2, to: Vec2| (point - from).perp_dot(to - from) / from.distance(to);
                let inside =
                    -outside(Vec2::X * length, wing).max(outside(wing, Vec2::X * (-0.3 * length)));
                // The upper wing catches the light.
                (if aside * nose.x > 0.0 { 1.15 } else { 0.55 }, coverage(inside))
            }
        };
        (self.colour * light, covered * self.opacity)
    }
}
