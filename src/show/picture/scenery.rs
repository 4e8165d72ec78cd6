//! What stands still: the backdrop, the floor, the water, and solids of stone or glass.

use super::camera::Camera;
use super::colour::to_light;
use super::layers::{Tint, over_floor};
use super::meshes::{MeshHit, Meshes};
use super::water::{Haze, Sea};
use super::{Paint, Picture};
use crate::space::{Entry, Solids};
use glam::{DVec3, IVec3, Vec2, Vec3, Vec3Swizzles};

pub const BACKDROP: Vec3 = to_light([11, 14, 26]);
const FLOOR: Vec3 = to_light([30, 38, 60]);
const SAND: Vec3 = to_light([168, 152, 116]);
const GRID: Vec3 = to_light([46, 57, 86]);
const RIM: Vec3 = to_light([84, 102, 146]);
const UNPAINTED: Paint = Paint { colour: [170, 175, 185], glass: false };
pub const TOWARD_SUN: DVec3 = DVec3::new(-0.42, -0.33, 0.85);
/// The light on a face whose normal is along x, y or z.
const FACE_LIGHT: [f32; 3] = [0.3, 0.56, 1.0];
/// The share of light that is left in shadow, behind stone and behind glass.
const SHADE: [f32; 2] = [0.5, 0.68];
/// The opacity of a face of glass, and of its edges.
const GLASS: (f32, f32) = (0.12, 0.6);
/// A ray gives up after this many voxels of glass.
const THICKEST_GLASS: u32 = 96;
/// The same in faces of a mesh.
const MOST_MESH_PANES: usize = 32;
/// The light on a face of a mesh that is turned from the sun, and what the sky and the sun add to that.
const MESH_LIGHT: (f32, f32, f32) = (0.3, 0.12, 0.62);
/// However thick the layers in front of a body are, they take no more than this share of its colour.
const LAYERS_OVER_MARKS: f32 = 0.25;
/// A ray begins and ends this far off the box around the solids, in voxels.
const CLEARANCE: f64 = 1e-3;

pub struct Scenery<'a> {
    picture: &'a Picture<'a>,
    camera: &'a Camera,
    /// Those that are drawn.
    voxels: &'a Solids,
    meshes: Meshes<'a>,
    sea: Option<Sea>,
    /// Between the floor's lines, in voxels: a round number of metres.
    spacing: f64,
}

/// What one sample sees.
pub struct Sight {
    /// Of the first opaque thing.
    colour: Vec3,
    /// Infinite for the floor, since nothing is under it.
    pub depth: f32,
    haze: Haze,
    /// The panes in front of it, the nearest first.
    panes: std::ops::Range<usize>,
}

/// A face of glass, the surface of the water, or some cells of a layer.
pub struct Pane {
    colour: Vec3,
    opacity: f32,
    depth: f32,
    is_of_layer: bool,
}

impl Sight {
    /// The colour that reaches the eye.
    #[inline]
    pub fn seen(&self, panes: &[Pane]) -> Vec3 {
        self.through(panes, self.colour, self.depth, |_| true)
    }

    /// The same for a mark in front of it, which layers never hide.
    #[inline]
    pub fn mark_seen(&self, panes: &[Pane], colour: Vec3, depth: f32) -> Vec3 {
        let clear = self.through(panes, colour, depth, |pane| !pane.is_of_layer);
        clear + LAYERS_OVER_MARKS * (self.through(panes, colour, depth, |_| true) - clear)
    }

    #[inline]
    fn through(
        &self,
        panes: &[Pane],
        colour: Vec3,
        depth: f32,
        counts: impl Fn(&Pane) -> bool,
    ) -> Vec3 {
        let panes = panes[self.panes.clone()].iter().rev();
        let in_front = panes.filter(|pane| pane.depth < depth && counts(pane));
        in_front.fold(self.haze.over(colour, depth), |colour, pane| {
            colour.lerp(self.haze.over(pane.colour, pane.depth), pane.opacity)
        })
    }
}

pub fn paint(picture: &Picture, material: u16) -> Paint {
    picture.paints.get(usize::from(material)).copied().unwrap_or(UNPAINTED)
}

impl<'a> Scenery<'a> {
    pub fn new(picture: &'a Picture<'a>, camera: &'a Camera) -> Self {
        let widest = camera.stage.size().xy().max_element() * picture.world.voxel / 12.0;
        let decade = libm::exp10(libm::log10(widest).floor());
        let round =
            [5.0, 2.0].map(|factor| factor * decade).into_iter().find(|step| *step <= widest);
        Self {
            picture,
            camera,
            voxels: picture.set.voxels(picture.solids),
            meshes: Meshes::new(picture, camera),
            sea: Sea::of(picture, camera),
            spacing: round.unwrap_or(decade) / picture.world.voxel,
        }
    }

    pub fn look(&self, place: Vec2, panes: &mut Vec<Pane>) -> Sight {
        let (origin, direction) = self.camera.ray(place);
        let first_pane = panes.len();
        let mut previous = None;
        let mut thickness = 0;
        let solid = self.trace(origin, direction, self.camera.nearest(), |entry, axis| {
            let Paint { colour, glass } = paint(self.picture, entry.material);
            let normal = IVec3::AXES[axis] * if direction[axis] > 0.0 { -1 } else { 1 };
            let point = origin + entry.distance * direction;
            let face = Face { voxel: entry.voxel, normal, axis, point };
            let depth = entry.distance as f32;
            let pure = to_light(colour);
            let colour = to_light(colour) * FACE_LIGHT[axis];
            if !glass {
                return Some((
                    colour * self.openness(&face) * self.sunlight(point, normal.as_dvec3()),
                    depth,
                ));
            }
            if previous.replace((entry.voxel, entry.material))
                != Some((entry.voxel + normal, entry.material))
            {
                let edge = self.edge(&face);
                let colour = colour.lerp(pure.lerp(Vec3::ONE, 0.3), edge);
                panes.push(Pane {
                    colour,
                    opacity: GLASS.0 + (GLASS.1 - GLASS.0) * edge,
                    depth,
                    is_of_layer: false,
                });
            }
            thickness += 1;
            (thickness > THICKEST_GLASS).then_some((FLOOR, depth))
        });
        let behind = solid.map_or(f64::INFINITY, |(_, depth)| f64::from(depth));
        let solid = self.look_at_meshes(origin, direction, behind, panes).or(solid);
        let floor = self.floor_depth(origin, direction);
        let (colour, depth) = solid.unwrap_or_else(|| {
            (floor.map_or(BACKDROP, |depth| self.floor(origin, direction, depth)), f32::INFINITY)
        });
        for layer in self.picture.layers.iter().filter(|_| !self.picture.world.planar) {
            layer.trace(origin, direction, [self.camera.nearest(), depth.into()], |tint| {
                let Tint { colour, opacity, depth } = tint;
                panes.push(Pane { colour, opacity, depth, is_of_layer: true });
            });
        }
        let mut haze = Haze::default();
        if let Some(sea) = &self.sea {
            haze = sea.haze(origin, direction, floor.unwrap_or(f64::INFINITY));
            let surface = sea.surface(origin, direction);
            panes.extend(surface.map(|(depth, colour, opacity)| Pane {
                colour,
                opacity,
                depth,
                is_of_layer: false,
            }));
        }
        panes[first_pane..].sort_by(|first, second| first.depth.total_cmp(&second.depth));
        Sight { colour, depth, haze, panes: first_pane..panes.len() }
    }

    /// The colour and the depth of the first face of stone before `far`. Faces of glass become panes.
    fn look_at_meshes(
        &self,
        origin: DVec3,
        direction: DVec3,
        far: f64,
        panes: &mut Vec<Pane>,
    ) -> Option<(Vec3, f32)> {
        let mut near = self.camera.nearest();
        for _ in 0..MOST_MESH_PANES {
            // A mesh that lies flat on voxels covers them.
            let MeshHit { depth, normal, colour, is_glass } =
                self.meshes.first(origin, direction, [near, far + CLEARANCE])?;
            let sky = MESH_LIGHT.1 * normal.z as f32;
            let sun = MESH_LIGHT.2 * normal.dot(TOWARD_SUN).max(0.0) as f32;
            let light = |share: f32| MESH_LIGHT.0 + sky + sun * share;
            if !is_glass {
                let share = self.sunlight(origin + depth * direction, normal);
                return Some((colour * light(share * share), depth as f32));
            }
            panes.push(Pane {
                colour: colour * light(1.0),
                opacity: GLASS.0,
                depth: depth as f32,
                is_of_layer: false,
            });
            near = depth + CLEARANCE;
        }
        None
    }

    /// Follows a ray through one copy of the solids, even in a wrapped world.
    fn trace<Answer>(
        &self,
        origin: DVec3,
        direction: DVec3,
        from: f64,
        mut stop: impl FnMut(Entry, usize) -> Option<Answer>,
    ) -> Option<Answer> {
        let solids = Some(self.voxels).filter(|solids| !solids.is_empty())?;
        let (enter, leave) = solids.extent().crossing(origin, direction)?;
        let start = (enter - CLEARANCE).max(from);
        solids.trace(origin + start * direction, direction, leave - CLEARANCE - start, |entry| {
            // A ray may begin in a solid, but not in the next copy's, just outside this one.
            let axis = entry.axis.or((start == from).then_some(2))?;
            stop(Entry { distance: start + entry.distance, ..entry }, axis)
        })
    }

    /// Where a ray meets the plane of the floor, if that is ahead.
    fn floor_depth(&self, origin: DVec3, direction: DVec3) -> Option<f64> {
        let depth = (self.camera.stage.low.z - origin.z) / direction.z;
        (depth >= self.camera.nearest() && depth.is_finite()).then_some(depth)
    }

    fn floor(&self, origin: DVec3, direction: DVec3, depth: f64) -> Vec3 {
        let stage = self.camera.stage;
        let point = origin + direction * depth;
        let lit = |ground| {
            over_floor(&self.picture.layers, ground, point, self.picture.world.planar)
                * self.sunlight(point, DVec3::Z)
        };
        if self.sea.as_ref().is_some_and(|sea| sea.holds_the_eye) {
            return lit(SAND);
        }
        let scale = self.camera.scale_at(depth);
        let inside = (point - stage.low).min(stage.high - point).xy().min_element() * scale;
        if inside.is_nan() || inside < -2.0 {
            return BACKDROP;
        }
        let lines = point.xy() / self.spacing;
        let from_line = (lines - lines.round()).abs().min_element() * self.spacing * scale;
        let ground =
            if self.sea.is_some() { SAND } else { FLOOR.lerp(GRID, coverage(1.2 - from_line)) };
        BACKDROP.lerp(lit(ground), coverage(inside)).lerp(RIM, coverage(1.4 - inside.abs()))
    }

    fn sunlight(&self, point: DVec3, normal: DVec3) -> f32 {
        if normal.dot(TOWARD_SUN) <= 0.0 {
            return 1.0;
        }
        let from = point + CLEARANCE * normal;
        let is_glass = |entry: Entry, _| Some(paint(self.picture, entry.material).glass);
        let behind_mesh =
            || Some(self.meshes.first(from, TOWARD_SUN, [0.0, f64::INFINITY])?.is_glass);
        match self.trace(from, TOWARD_SUN, 0.0, is_glass).or_else(behind_mesh) {
            Some(is_glass) => SHADE[usize::from(is_glass)],
            None => self.sea.as_ref().map_or(1.0, |sea| sea.ripple(point)),
        }
    }

    /// Less than 1 near the corners where other voxels rise from the face.
    fn openness(&self, face: &Face) -> f32 {
        let [(first, first_gap), (second, second_gap)] = face.nearest_sides();
        let rises = |step: IVec3| self.is_solid(face.voxel + face.normal + step);
        let near_first = 1.0 - 2.0 * first_gap;
        let near_second = 1.0 - 2.0 * second_gap;
        let crowding = match (rises(first), rises(second)) {
            (true, true) => near_first + near_second - near_first * near_second,
            (true, false) => near_first,
            (false, true) => near_second,
            (false, false) if rises(first + second) => near_first * near_second,
            (false, false) => 0.0,
        };
        (1.0 - 0.45 * crowding * crowding) as f32 * (1.0 + 0.25 * self.edge(face))
    }

    /// 1 on a line where the surface ends or folds away, and 0 elsewhere.
    fn edge(&self, face: &Face) -> f32 {
        let sides = face.nearest_sides().map(|(step, gap)| {
            let strength = coverage(1.7f64.min(0.12 * self.camera.scale) - gap * self.camera.scale);
            if strength > 0.0 && !self.is_solid(face.voxel + step) { strength } else { 0.0 }
        });
        sides[0].max(sides[1])
    }

    fn is_solid(&self, voxel: IVec3) -> bool {
        let centre = voxel.as_dvec3() + 0.5;
        self.voxels.extent().nearest(centre) == centre && self.voxels.material_at(voxel).is_some()
    }
}

/// A point on the face of a voxel.
struct Face {
    voxel: IVec3,
    normal: IVec3,
    axis: usize,
    point: DVec3,
}

impl Face {
    /// On each axis of the face, the step to the nearer neighbour and the gap to it.
    fn nearest_sides(&self) -> [(IVec3, f64); 2] {
        [1, 2].map(|turn| {
            let axis = (self.axis + turn) % 3;
            let within = (self.point[axis] - f64::from(self.voxel[axis])).clamp(0.0, 1.0);
            if within < 0.5 {
                (-IVec3::AXES[axis], within)
            } else {
                (IVec3::AXES[axis], 1.0 - within)
            }
        })
    }
}

/// How much of a sample is covered by a shape, from this many samples inside its outline.
fn coverage(inside: f64) -> f32 {
    (inside as f32 + 0.5).clamp(0.0, 1.0)
}
