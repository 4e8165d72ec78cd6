//! All the frames of an animation, for the formats that lay them out by actor or by attribute.

use super::drivers::{Channels, Drivers, Earlier, phase};
use super::surface::{Paint, Surface};
use super::{FEWER, Request, Written};
use crate::base::diagnostic::Error;
use crate::base::limits;
use crate::scene::{Kind, Material, Scene};
use crate::show::Playhead;
use crate::show::figures::figure_of;
use crate::show::frames::Frames;
use crate::show::moment::Moment;
use crate::show::poses::{Pose, Stage, facets_of};
use crate::show::rig::{Lens, Rig, run_up};
use crate::show::set::PlacedMesh;
use crate::space::{Solids, World};
use glam::{DAffine3, DVec3, Mat3, Quat, Vec3};

/// Unless an interval is asked for, there are about this many poses at most, and frames.
const USUAL_POSES: usize = 1_000_000;
const USUAL_FRAMES: u64 = 2000;
/// A camera's width over its height.
pub const ASPECT: f64 = 16.0 / 9.0;

pub struct Animation {
    pub world: World,
    pub frames: Frames,
    pub fps: f64,
    /// Seconds of the run in a second of the animation.
    pub pace: f64,
    /// By frame, each in the order of the ids.
    pub poses: Vec<Vec<Pose>>,
    /// Likewise.
    pub drivers: Vec<Vec<Drivers>>,
    pub channels: Channels,
    /// By material.
    pub solids: Vec<Solid>,
    /// The imported meshes, and the water.
    pub props: Vec<Prop>,
    pub kinds: Vec<Appearance>,
    pub cameras: Vec<Shot>,
}

pub struct Solid {
    pub paint: Paint,
    /// Four corners to a rectangle, each time with the frame from which they stand.
    pub shapes: Vec<(usize, Vec<Vec3>)>,
}

pub struct Prop {
    pub name: String,
    pub surface: Surface,
    /// Its place and its turn in each frame. One that stays put has none, and is in the world's frame.
    pub motion: Vec<(Vec3, Quat)>,
}

pub struct Appearance {
    pub name: String,
    pub surface: Surface,
}

pub struct Shot {
    pub name: String,
    /// By frame.
    pub lenses: Vec<Lens>,
    /// The nearest and the farthest that it shows, in metres.
    pub range: [f32; 2],
}

/// What has been gathered so far.
struct Take {
    stage: Stage,
    /// Each with its transform in each frame, if it moves.
    meshes: Vec<(PlacedMesh, Vec<DAffine3>)>,
    fingerprint: Option<u64>,
    poses: usize,
    values: usize,
    facets: usize,
}

impl Animation {
    pub fn of(playhead: &mut Playhead, request: &Request) -> Result<Self, Error> {
        let channels = Channels::of(playhead.model());
        let usual_poses = USUAL_POSES.min(limits::EXPORTED_VALUES / 4 / channels.widest().max(1));
        let frames = request.frames(playhead, usual_poses, USUAL_FRAMES)?;
        let mut rigs = Rig::all(playhead.model());
        run_up(&mut rigs, playhead, frames.first())?;
        playhead.seek(frames.first())?;
        let mut take = Take::new(&playhead.moment());
        let mut animation = Self::empty(&playhead.model().scene, frames.clone(), request, channels);
        let mut lenses = vec![Vec::new(); rigs.len()];
        frames.walk(playhead, |moment, frame| {
            rigs.iter_mut().for_each(|rig| rig.watch(moment));
            let Some(frame) = frame else { return Ok(()) };
            for (rig, lenses) in rigs.iter().zip(&mut lenses) {
                lenses.push(rig.lens(moment, take.stage.bounds.centre()));
            }
            // Counted before they are read, since one frame alone may be too large to hold.
            take.count_actors(moment, request.one_in, &animation.channels);
            take.check_size()?;
            animation.add_actors(moment, frame, request.one_in, &take);
            animation.add_solids(moment, frame, &mut take)?;
            take.check_size()
        })?;
        let scene = &playhead.model().scene;
        let bounds = take.stage.bounds;
        let start = frames.first() as f64 * scene.dt;
        let water = scene.water.map(|water| Prop {
            name: "water".into(),
            surface: Surface::of_water(&water, bounds, start),
            motion: Vec::new(),
        });
        animation.props = take.meshes.iter().enumerate().map(Prop::of_mesh).chain(water).collect();
        animation.kinds =
            scene.kinds.iter().enumerate().map(|it| animation.appearance(it)).collect();
        let shots = scene.cameras.iter().zip(lenses);
        animation.cameras =
            shots.map(|(it, lenses)| Shot::new(&it.name, lenses, bounds.size())).collect();
        Ok(animation)
    }

    fn empty(scene: &Scene, frames: Frames, request: &Request, channels: Channels) -> Self {
        let solid =
            |it: &Material| Solid { paint: Paint::new(it.colour, it.glass), shapes: Vec::new() };
        let seconds = scene.dt * frames.every as f64;
        Self {
            world: scene.world,
            frames,
            fps: request.fps.unwrap_or(1.0 / seconds),
            pace: request.fps.map_or(1.0, |fps| fps * seconds),
            poses: Vec::new(),
            drivers: Vec::new(),
            channels,
            solids: scene.materials.iter().map(solid).collect(),
            props: Vec::new(),
            kinds: Vec::new(),
            cameras: Vec::new(),
        }
    }

    fn add_actors(&mut self, moment: &Moment<'_>, frame: usize, one_in: u32, take: &Take) {
        let mut all = Vec::new();
        for (group, states) in moment.groups.iter().zip(moment.state_names()) {
            for row in group.rows_by_id(one_in) {
                let pose = take.stage.pose(*group, row);
                let phase = phase(moment, &pose, group.pose(row)[1], self.earlier(frame, pose.id));
                all.push((pose, self.channels.read(*group, row, &states, phase)));
            }
        }
        all.sort_by_key(|(pose, _)| pose.id);
        let (poses, drivers) = all.into_iter().unzip();
        self.poses.push(poses);
        self.drivers.push(drivers);
    }

    fn earlier(&self, frame: usize, id: u32) -> Option<Earlier<'_>> {
        let frame = frame.checked_sub(1)?;
        let place = self.poses[frame].binary_search_by_key(&id, |pose| pose.id).ok()?;
        let shown = self.seconds_after(frame);
        Some(Earlier {
            pose: &self.poses[frame][place],
            phase: self.drivers[frame][place].phase,
            seconds: [shown * self.pace, shown],
        })
    }

    fn add_solids(
        &mut self,
        moment: &Moment<'_>,
        frame: usize,
        take: &mut Take,
    ) -> Result<(), Error> {
        let standing = take.stage.set.at(moment);
        let voxels = standing.voxels(moment.solids);
        let fingerprint = voxels.fingerprint();
        if take.fingerprint.replace(fingerprint) != Some(fingerprint) {
            take.facets += reshape(&mut self.solids, voxels, moment, frame)?;
        }
        let tracks = &moment.model.scene.tracks;
        for (mesh, transforms) in &mut take.meshes {
            let solid = mesh.material.solid;
            if tracks.iter().any(|track| track.solid == solid as usize) {
                let now = standing.meshes.iter().find(|it| it.material.solid == solid);
                transforms.push(now.unwrap_or(mesh).outer);
            }
        }
        Ok(())
    }

    fn appearance(&self, (index, kind): (usize, &Kind)) -> Appearance {
        let first = self.poses.iter().flatten().find(|pose| usize::from(pose.kind) == index);
        let lift = Vec3::Z * first.map_or(0.0, |pose| pose.lift / pose.length);
        let faces = figure_of(&kind.look, 0.0).into_iter().map(|triangle| {
            (triangle.corners.map(|corner| corner + lift), triangle.colour.unwrap_or(kind.colour))
        });
        Appearance { name: kind.name.text.clone(), surface: Surface::new(faces, false) }
    }

    /// Of the animation, from a frame to the next.
    pub fn seconds_after(&self, frame: usize) -> f64 {
        (self.frames.time(frame + 1) - self.frames.time(frame)) / self.fps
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

impl Take {
    fn new(first: &Moment<'_>) -> Self {
        let stage = Stage::of(first);
        let meshes =
            stage.set.at(first).meshes.into_iter().map(|mesh| (mesh, Vec::new())).collect();
        Self { stage, meshes, fingerprint: None, poses: 0, values: 0, facets: 0 }
    }

    fn count_actors(&mut self, moment: &Moment<'_>, one_in: u32, channels: &Channels) {
        for group in &moment.groups {
            let count = group.ids().iter().filter(|id| id.is_multiple_of(one_in)).count();
            self.poses += count;
            self.values += count * channels.width(group.kind);
        }
    }

    fn check_size(&self) -> Result<(), Error> {
        let counts = [
            (self.poses, limits::EXPORTED_POSES, "poses of actors"),
            (self.values, limits::EXPORTED_VALUES, "values of vars"),
            (self.facets, limits::FACETS, "rectangles of moving solids"),
        ];
        counts.iter().find(|(count, limit, _)| count > limit).map_or(Ok(()), |(_, limit, what)| {
            Err(Error::input(format!("the export would hold over {limit} {what}"), FEWER))
        })
    }
}

impl Prop {
    fn of_mesh((number, (mesh, transforms)): (usize, &(PlacedMesh, Vec<DAffine3>))) -> Self {
        let scaled =
            DAffine3::from_scale(mesh.outer.to_scale_rotation_translation().0) * mesh.inner;
        let faces = mesh.faces(if transforms.is_empty() { mesh.placed() } else { scaled });
        let faces = faces.map(|(corners, colour)| (corners.map(|it| it.as_vec3()), colour));
        let rigid = |transform: &DAffine3| {
            let (_, turn, place) = transform.to_scale_rotation_translation();
            (place.as_vec3(), turn.as_quat().normalize())
        };
        Self {
            name: format!("mesh_{number}"),
            surface: Surface::new(faces, mesh.material.glass),
            motion: transforms.iter().map(rigid).collect(),
        }
    }
}

impl Shot {
    fn new(name: &str, lenses: Vec<Lens>, stage: DVec3) -> Self {
        let distances = || lenses.iter().map(|lens| lens.at.distance(lens.towards));
        let nearest = 0.01 * distances().fold(f64::MAX, f64::min).max(0.1);
        let farthest = 10.0 * distances().fold(stage.length(), f64::max).max(100.0);
        Self { name: name.into(), range: [nearest as f32, farthest as f32], lenses }
    }

    /// Its place and its turn in each frame. In both formats a camera looks along its own -z, with y up.
    pub fn motion(&self, is_y_up: bool) -> Vec<(Vec3, Quat)> {
        let world = |it: DVec3| if is_y_up { stood_on_y(it.as_vec3()) } else { it.as_vec3() };
        let motion = self.lenses.iter().map(|lens| {
            let axes = lens.axes();
            let turn =
                Mat3::from_cols(world(axes.x_axis), -world(axes.y_axis), -world(axes.z_axis));
            (world(lens.at), Quat::from_mat3(&turn).normalize())
        });
        motion.collect()
    }
}

/// Gives each solid that has changed its new shape, and counts the rectangles of those.
fn reshape(
    solids: &mut [Solid],
    voxels: &Solids,
    moment: &Moment<'_>,
    frame: usize,
) -> Result<usize, Error> {
    let mut shapes = vec![Vec::new(); solids.len()];
    let mut count = 0;
    let place = |corner: glam::IVec3| (corner.as_dvec3() * moment.world().voxel).as_vec3();
    for facet in facets_of(voxels, moment)? {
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
pub fn turned_on_y(rotation: Quat) -> Quat {
    Quat::from_vec4(stood_on_y(rotation.xyz()).extend(rotation.w))
}
