//! The solids as they are shown: imported meshes and terrain as their own triangles, and the rest
//! as voxels. Pictures, exports and the viewer all draw these.

use super::moment::Moment;
use crate::base::limits;
use crate::scene::{Material, Scene};
use crate::space::{Node, Shape, Solids, Triangle, Triangles};
use glam::DAffine3;
use std::sync::Arc;

/// A height map with more cells is left as voxels.
const TERRAIN_CELLS: i32 = 1 << 19;

/// What does not change in a run.
#[derive(Default)]
pub struct Set {
    /// Each is placed in the frame of its entry in `[[solids]]`.
    meshes: Vec<PlacedMesh>,
    /// Each of those entries without its meshes.
    rest: Vec<Arc<Node>>,
    /// The voxels of the rest that stays put, unless there is no mesh.
    fixed: Option<Arc<Solids>>,
}

/// The set at one tick.
#[derive(Default)]
pub struct Standing {
    /// They are the same at each tick but for their places, unless those that move are not known.
    pub meshes: Vec<PlacedMesh>,
    voxels: Option<Arc<Solids>>,
}

#[derive(Clone)]
pub struct PlacedMesh {
    pub triangles: Arc<Triangles>,
    /// The transform of its entry in `[[solids]]`, which changes if that moves.
    pub outer: DAffine3,
    /// From the file to the frame of that entry.
    pub inner: DAffine3,
    pub material: Material,
}

impl PlacedMesh {
    /// From the file to the world, in metres.
    pub fn placed(&self) -> DAffine3 {
        self.outer * self.inner
    }

    /// A triangle as the file has it, and the colour that it is shown in.
    pub fn face(&self, number: usize) -> (Triangle, [u8; 3]) {
        let (triangle, own) = self.triangles.face(number);
        (triangle, own.filter(|_| !self.material.is_painted).unwrap_or(self.material.colour))
    }

    /// All of those, under a transform such as [`Self::placed`]. Either side of one may be seen.
    pub fn faces(&self, placed: DAffine3) -> impl Iterator<Item = (Triangle, [u8; 3])> {
        let faces = (0..self.triangles.count()).map(|number| self.face(number));
        faces.map(move |(corners, colour)| (corners.map(|it| placed.transform_point3(it)), colour))
    }
}

impl Standing {
    /// The voxels that are drawn beside the meshes, of `all` that the moment has.
    pub fn voxels<'a>(&'a self, all: &'a Solids) -> &'a Solids {
        self.voxels.as_deref().unwrap_or(all)
    }
}

impl Set {
    /// A plane takes only a slice of each mesh, so there all is voxels.
    pub fn of(moment: &Moment<'_>) -> Self {
        let scene = &moment.model.scene;
        let mut meshes = Vec::new();
        let roots = scene.solids.iter().filter(|_| !scene.world.planar);
        let rest: Vec<_> = roots
            .map(|root| without_meshes(root, DAffine3::IDENTITY, scene, &mut meshes))
            .collect();
        let count: usize = meshes.iter().map(|mesh| mesh.triangles.count()).sum();
        if count == 0 || count > limits::TRIANGLES {
            return Self::default();
        }
        let stays = |solid: &usize| scene.tracks.iter().all(|track| track.solid != *solid);
        let fixed: Vec<_> =
            (0..rest.len()).filter(stays).map(|solid| rest[solid].clone()).collect();
        let fixed = Solids::build(scene.world, &fixed, moment.pool);
        Self {
            meshes,
            rest,
            fixed: Some(fixed.expect("the whole was built, and this is less").into()),
        }
    }

    /// The voxels that are drawn of the solids that stay put, or more.
    pub fn fixed_voxels<'a>(&'a self, all: &'a Solids) -> &'a Solids {
        self.fixed.as_deref().unwrap_or(all)
    }

    pub fn at(&self, moment: &Moment<'_>) -> Standing {
        let Some(fixed) = &self.fixed else { return Standing::default() };
        let scene = &moment.model.scene;
        let mut transforms: Vec<_> = scene.solids.iter().map(|root| Some(root.transform)).collect();
        let mut movers = Vec::new();
        for (index, track) in scene.tracks.iter().enumerate() {
            let stage = match moment.simulation {
                Some(simulation) => Some(simulation.view().stages()[index]),
                None => moment.solids.has_movers().then(|| moment.tick * u64::from(track.stages)),
            };
            transforms[track.solid] = stage.map(|stage| track.transform(stage));
            movers.extend(transforms[track.solid].and_then(|transform| {
                let node = Node { transform, ..(*self.rest[track.solid]).clone() };
                Solids::build_moving(scene.world, node, moment.pool).ok()
            }));
        }
        let placed = |mesh: &PlacedMesh| {
            Some(PlacedMesh { outer: transforms[mesh.material.solid as usize]?, ..mesh.clone() })
        };
        let voxels = if movers.is_empty() { fixed.clone() } else { fixed.overlaid(&movers).into() };
        Standing { meshes: self.meshes.iter().filter_map(placed).collect(), voxels: Some(voxels) }
    }
}

/// A mesh that a cut applies to stays, since only its voxels show the cut.
fn without_meshes(
    node: &Node,
    frame: DAffine3,
    scene: &Scene,
    meshes: &mut Vec<PlacedMesh>,
) -> Arc<Node> {
    let mut rest = node.clone();
    let last_cut = node.children.iter().rposition(|child| child.cut);
    if last_cut.is_none()
        && let Some((triangles, upright)) = triangles_of(&node.shape)
    {
        let material = scene.materials[usize::from(node.material)].clone();
        meshes.push(PlacedMesh {
            triangles,
            outer: DAffine3::IDENTITY,
            inner: frame * upright,
            material,
        });
        rest.shape = Shape::Group;
    }
    for child in &mut rest.children[last_cut.map_or(0, |cut| cut + 1)..] {
        *child = without_meshes(child, frame * child.transform, scene, meshes);
    }
    Arc::new(rest)
}

fn triangles_of(shape: &Shape) -> Option<(Arc<Triangles>, DAffine3)> {
    match shape {
        Shape::Mesh { triangles, up, .. } => Some((Arc::clone(triangles), up.upright())),
        Shape::Terrain(terrain) if terrain.heights.size().element_product() <= TERRAIN_CELLS => {
            Some((Triangles::new("terrain".into(), terrain.triangles()).into(), DAffine3::IDENTITY))
        }
        _ => None,
    }
}
