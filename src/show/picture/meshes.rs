//! Rays among the meshes of the set.

use super::Picture;
use super::camera::Camera;
use super::colour::to_light;
use crate::show::set::PlacedMesh;
use crate::space::{Bounds, BoxTree};
use glam::{DAffine3, DVec3, Vec3};

/// A surface this many voxels outside the world is still in it.
const MARGIN: f64 = 0.01;

pub struct Meshes<'a> {
    all: &'a [PlacedMesh],
    /// For each, from voxels to its file's own frame.
    ways_in: Vec<DAffine3>,
    tree: BoxTree<2>,
    /// An overview shows only what is within this.
    room: Option<Bounds>,
}

pub struct MeshHit {
    pub depth: f64,
    /// Toward the ray, and of length 1.
    pub normal: DVec3,
    pub colour: Vec3,
    pub is_glass: bool,
}

impl<'a> Meshes<'a> {
    pub fn new(picture: &'a Picture<'_>, camera: &Camera) -> Self {
        let all = &picture.set.meshes;
        let to_voxels = DAffine3::from_scale(DVec3::splat(1.0 / picture.world.voxel));
        let placed = |number: usize| to_voxels * all[number].placed();
        let bounds = |number: usize| {
            let DAffine3 { matrix3, translation } = placed(number);
            all[number].triangles.bounds().mapped(matrix3).moved(translation)
        };
        let size = picture.world.size.filter(|_| !camera.is_aimed);
        let world = size.map(|size| Bounds { low: DVec3::ZERO, high: size / picture.world.voxel });
        Self {
            all,
            ways_in: (0..all.len()).map(|number| placed(number).inverse()).collect(),
            tree: BoxTree::new(all.len(), bounds),
            room: world.map(|world| world.grown(DVec3::splat(MARGIN))),
        }
    }

    /// The first face that a ray meets between two depths.
    pub fn first(&self, origin: DVec3, direction: DVec3, [near, far]: [f64; 2]) -> Option<MeshHit> {
        if self.all.is_empty() {
            return None;
        }
        let (enter, leave) =
            self.room.map_or(Some((near, far)), |it| it.crossing(origin, direction))?;
        let near = near.max(enter);
        let start = origin + near * direction;
        let mut first = None;
        let range = far.min(leave).min(f64::MAX) - near;
        self.tree.along_ray(start, direction, MARGIN, range, |mesh, range| {
            let way_in = self.ways_in[mesh];
            let (from, way) = (way_in.transform_point3(start), way_in.transform_vector3(direction));
            let found = self.all[mesh].triangles.first_face(from, way, range);
            first = found.map(|(distance, face)| (distance, mesh, face)).or(first);
            found.map_or(range, |(distance, _)| distance)
        });
        let (distance, mesh, face) = first?;
        let ([a, b, c], colour) = self.all[mesh].face(face);
        let normal = self.ways_in[mesh].matrix3.transpose() * (b - a).cross(c - a);
        Some(MeshHit {
            depth: near + distance,
            normal: normal.normalize_or_zero() * -normal.dot(direction).signum(),
            colour: to_light(colour),
            is_glass: self.all[mesh].material.glass,
        })
    }
}
