//! All the frames of an animation, for the formats that lay them out by actor or by attribute.

use super::{FEWER, Request, Written};
use crate::base::diagnostic::Error;
use crate::base::limits;
use crate::scene::Material;
use crate::show::Playhead;
use crate::show::figures::figure;
use crate::show::frames::Frames;
use crate::show::moment::Moment;
use crate::show::poses::{Pose, Stage, facets};
use crate::space::World;
use glam::Vec3;

/// Unless an interval is asked for, there are about this many poses at most, and frames.
const USUAL_POSES: usize = 1_000_000;
const USUAL_FRAMES: u64 = 2000;

pub struct Animation {
    pub world: World,
    pub frames: Frames,
    pub fps: f64,
    /// Seconds of the run in a second of the animation.
    pub pace: f64,
    /// By frame, each in the order of the ids.
    pub poses: Vec<Vec<Pose>>,
    /// By material.
    pub solids: Vec<Solid>,
    pub kinds: Vec<Appearance>,
}

pub struct Solid {
    pub paint: Paint,
    /// Four corners to a rectangle, each time with the frame from which they stand.
    pub shapes: Vec<(usize, Vec<Vec3>)>,
}

pub struct Appearance {
    pub name: String,
    pub paint: Paint,
    /// Three to a triangle.
    pub corners: Vec<Vec3>,
}

#[derive(Clone, Copy)]
pub struct Paint {
    /// Linear, as both formats want it.
    pub colour: [f32; 3],
    pub opacity: f32,
}

impl Paint {
    fn new(bytes: [u8; 3], is_glass: bool) -> Self {
        let linear = |byte: u8| match f32::from(byte) / 255.0 {
            dark @ ..=0.04045 => dark / 12.92,
            level => libm::powf((level + 0.055) / 1.055, 2.4),
        };
        Self { colour: bytes.map(linear), opacity: if is_glass { 0.25 } else { 1.0 } }
    }
}

impl Animation {
    pub fn of(playhead: &mut Playhead, request: &Request) -> Result<Self, Error> {
        let frames = request.frames(playhead, USUAL_POSES, USUAL_FRAMES)?;
        let solid =
            |it: &Material| Solid { paint: Paint::new(it.colour, it.glass), shapes: Vec::new() };
        let mut solids: Vec<_> = playhead.model().scene.materials.iter().map(solid).collect();
        let mut poses = Vec::new();
        let mut stage = None;
        let mut known = None;
        let mut pose_count = 0;
        let mut facet_count = 0;
        frames.each(playhead, |moment, frame| {
            let stage = &*stage.get_or_insert_with(|| Stage::of(moment));
            let mut all: Vec<_> = (moment.groups.iter())
                .flat_map(|group| {
                    group.rows_by_id(request.one_in).into_iter().map(|row| stage.pose(*group, row))
                })
                .collect();
            all.sort_by_key(|pose| pose.id);
            pose_count += all.len();
            poses.push(all);
            let fingerprint = moment.solids.fingerprint();
            if known.replace(fingerprint) != Some(fingerprint) {
                facet_count += reshape(&mut solids, moment, frame)?;
            }
            let excess = match () {
                () if pose_count > limits::EXPORTED_POSES => {
                    (limits::EXPORTED_POSES, "poses of actors")
                }
                () if facet_count > limits::FACETS => {
                    (limits::FACETS, "rectangles of moving solids")
                }
                () => return Ok(()),
            };
            Err(Error::input(
                format!("the export would hold over {} {}", excess.0, excess.1),
                FEWER,
            ))
        })?;
        let scene = &playhead.model().scene;
        let kinds = scene.kinds.iter().enumerate().map(|(index, kind)| {
            let first = poses.iter().flatten().find(|pose| usize::from(pose.kind) == index);
            let lift = Vec3::Z * first.map_or(0.0, |pose| pose.lift / pose.length);
            let corners = figure(kind.look.shape, 0.0).into_iter().flat_map(|it| it.corners);
            Appearance {
                name: kind.name.text.clone(),
                paint: Paint::new(kind.colour, false),
                corners: corners.map(|corner| corner + lift).collect(),
            }
        });
        let seconds = scene.dt * frames.every as f64;
        Ok(Self {
            world: scene.world,
            frames,
            fps: request.fps.unwrap_or(1.0 / seconds),
            pace: request.fps.map_or(1.0, |fps| fps * seconds),
            kinds: kinds.collect(),
            poses,
            solids,
        })
    }

    pub fn written(&self) -> Written {
        Written::of(&self.frames)
    }

    /// The same actor in the frame after this one, if it is there.
    pub fn next_pose(&self, frame: usize, pose: &Pose) -> Option<&Pose> {
        let poses = self.poses.get(frame + 1)?;
        poses.binary_search_by_key(&pose.id, |next| next.id).ok().map(|place| &poses[place])
    }
}

/// Gives each solid that has changed its new shape, and counts the rectangles of those.
fn reshape(solids: &mut [Solid], moment: &Moment<'_>, frame: usize) -> Result<usize, Error> {
    let mut shapes = vec![Vec::new(); solids.len()];
    let mut count = 0;
    let place = |corner: glam::IVec3| (corner.as_dvec3() * moment.world().voxel).as_vec3();
    for facet in facets(moment)? {
        shapes[usize::from(facet.material)].extend(facet.corners.map(place));
    }
    for (solid, corners) in solids.iter_mut().zip(shapes) {
        if solid.shapes.last().is_none_or(|last| last.1 != corners) {
            count += corners.len() / 4;
            solid.shapes.push((frame, corners));
        }
    }
    Ok(count)
}

/// From z up to y up. It is a rotation, so nothing is mirrored.
pub fn stood_on_y(vector: Vec3) -> Vec3 {
    Vec3::new(vector.x, vector.z, 0.0 - vector.y)
}

/// The same rotation, between figures and a world that are both [`stood_on_y`].
pub fn turned_on_y(rotation: glam::Quat) -> glam::Quat {
    glam::Quat::from_vec4(stood_on_y(rotation.xyz()).extend(rotation.w))
}
