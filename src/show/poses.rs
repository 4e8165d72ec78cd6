//! Where the actors and the solids are, and how large the actors are drawn. Lengths are in metres.

use super::figures::own_length;
use super::layer_cells;
use super::moment::{Group, Moment};
use super::set::Set;
use crate::base::diagnostic::Error;
use crate::base::limits;
use crate::scene::{Followed, Shape};
use crate::space::{Bounds, Facet, Solids};
use glam::{DVec3, Mat3, Quat, Vec3};
use std::f32::consts::TAU;

/// A figure's usual length is at most this share of the stage's diagonal, and of the gap between actors.
const SHARE_OF_STAGE: f64 = 1.0 / 50.0;
const SHARE_OF_GAP: f64 = 0.45;
/// A world is shown whole if it is at most this many voxels across, or times what is in it.
const SMALL_WORLD: f64 = 512.0;
const ROOMY_WORLD: f64 = 5.0;

pub struct Stage {
    pub bounds: Bounds,
    /// It has edges or solids, so the actors cannot stray far from it.
    pub is_anchored: bool,
    pub set: Set,
    is_planar: bool,
    /// By kind.
    appearances: Vec<Appearance>,
}

#[derive(Clone, Copy)]
struct Appearance {
    shape: Shape,
    length: f32,
    /// The scene gives the length, so a body's radius does not change it.
    is_given: bool,
    /// A cube keeps to the grid, whichever way it heads.
    is_square: bool,
}

#[derive(Clone, Copy)]
pub struct Pose {
    pub id: u32,
    pub kind: u8,
    pub position: DVec3,
    pub velocity: Vec3,
    pub heading: Vec3,
    /// About the heading, in radians. Positive lowers the right side.
    pub bank: f32,
    /// The share of a beat that its tail is through, if it swims.
    pub tail: Option<f32>,
    pub length: f32,
    /// How far above its position the figure's middle is, so that a walker stands where its body rests.
    pub lift: f32,
}

impl Stage {
    pub fn of(moment: &Moment<'_>) -> Self {
        let world = moment.world();
        let voxel = world.voxel;
        let bodies = moment.groups.iter().flat_map(|group| group.positions());
        let solids = moment.solids.extent();
        let solids = Bounds { low: solids.low * voxel, high: solids.high * voxel };
        let layers = moment.layers().map(layer_cells::extent);
        let layers = layers.map(|it| Bounds { low: it.low * voxel, high: it.high * voxel });
        let content = layers.fold(Bounds::of(bodies).union(solids), Bounds::union);
        let content = Some(content).filter(|content| !content.is_empty());
        let content = content.unwrap_or(Bounds::around(DVec3::ZERO, DVec3::ZERO));
        let widest = content.size().max_element();
        let whole = world
            .size
            .filter(|size| size.max_element() <= (SMALL_WORLD * voxel).max(ROOMY_WORLD * widest));
        let mut bounds = match whole {
            Some(size) => Bounds { low: DVec3::ZERO, high: size },
            None => content.grown(DVec3::splat((0.25 * widest).max(5.0 * voxel))),
        };
        if !solids.is_empty() && whole.is_none() {
            bounds.low.z = content.low.z;
        }
        if world.planar {
            bounds.low.z = 0.0;
            bounds.high.z = 0.0;
        }
        let size = bounds.size();
        let area = (size * DVec3::new(size.y, size.z, size.x)).max_element();
        let appearances = moment.model.scene.kinds.iter().map(|kind| {
            let count = if kind.count > 0 { kind.count } else { moment.living().max(1) };
            let usual =
                (SHARE_OF_STAGE * size.length()).min(SHARE_OF_GAP * (area / count as f64).sqrt());
            let shape = kind.look.shape;
            let natural = match shape {
                Shape::Cube if kind.is_on_lattice => Some(voxel),
                Shape::Walker if kind.gait.height > 0.0 => Some(kind.gait.height),
                _ => None,
            };
            let given = kind.look.length.or(natural).or(own_length(&kind.look));
            let is_square = shape == Shape::Cube && kind.look.mesh.is_none();
            Appearance {
                shape,
                length: given.unwrap_or(usual) as f32,
                is_given: given.is_some(),
                is_square,
            }
        });
        let is_anchored = whole.is_some() || !solids.is_empty();
        Self {
            bounds,
            is_anchored,
            set: Set::of(moment),
            is_planar: world.planar,
            appearances: appearances.collect(),
        }
    }

    /// A walker whose feet are within the voxels that are drawn is raised onto them.
    pub fn visible_pose(&self, moment: &Moment<'_>, group: Group<'_>, row: usize) -> Pose {
        let pose = self.pose(group, row);
        if moment.model.scene.kinds[group.kind].gait.step_height.is_none() {
            return pose;
        }
        let feet = pose.position - DVec3::Z * f64::from(group.radius(row));
        let voxels = self.set.fixed_voxels(moment.solids);
        Pose { lift: pose.lift + (voxels.in_air(feet).z - feet.z).max(0.0) as f32, ..pose }
    }

    pub fn pose(&self, group: Group<'_>, row: usize) -> Pose {
        let appearance = self.appearances[group.kind];
        let width = 2.0 * group.radius(row);
        let length = match appearance.shape {
            _ if appearance.is_given => appearance.length,
            Shape::Ball if width > 0.0 => width,
            _ => appearance.length.max(width),
        };
        let stands = appearance.shape == Shape::Walker;
        let heading = if stands { group.heading(row).with_z(0.0) } else { group.heading(row) };
        let [bank, tail_beat, tail_phase] = group.pose(row);
        let is_square = appearance.is_square;
        Pose {
            id: group.ids()[row],
            kind: group.kind as u8,
            position: group.position(row),
            velocity: group.velocity(row),
            heading: if is_square { Vec3::X } else { heading.normalize_or(Vec3::X) },
            bank: if is_square { 0.0 } else { bank },
            tail: (tail_beat > 0.0).then_some(tail_phase / TAU),
            length,
            lift: if stands && !self.is_planar { 0.5 * (length - width) } else { 0.0 },
        }
    }
}

impl Pose {
    pub fn middle(&self) -> DVec3 {
        self.position + DVec3::Z * f64::from(self.lift)
    }

    /// Takes a figure's x to the heading, and keeps its z as near to up as the bank allows.
    pub fn rotation(&self) -> Quat {
        let left = Vec3::Z.cross(self.heading).normalize_or(Vec3::Y);
        let level = Mat3::from_cols(self.heading, left, self.heading.cross(left));
        (Quat::from_mat3(&level) * Quat::from_rotation_x(self.bank)).normalize()
    }
}

/// The mean position of what a camera follows, if any of it is alive.
pub fn whereabouts(moment: &Moment<'_>, followed: &Followed) -> Option<DVec3> {
    match followed {
        Followed::Actor(id) => moment
            .groups
            .iter()
            .find_map(|group| Some(group.position(group.ids().iter().position(|own| own == id)?))),
        Followed::Kinds(kinds) => {
            let all = kinds.iter().flat_map(|kind| moment.groups[*kind as usize].positions());
            let (sum, count) =
                all.fold((DVec3::ZERO, 0.0), |(sum, count), at| (sum + at, count + 1.0));
            (count > 0.0).then(|| sum / count)
        }
    }
}

/// The surface of some of the moment's solids, in voxels.
pub fn facets_of(solids: &Solids, moment: &Moment<'_>) -> Result<Vec<Facet>, Error> {
    let materials = &moment.model.scene.materials;
    let is_glass = |material: u16| materials[usize::from(material)].glass;
    solids.skin(is_glass, limits::FACETS).ok_or_else(|| {
        let message = format!("the surface of the solids is over {} rectangles", limits::FACETS);
        Error::input(message, "use larger voxels, or `sillage render`, which has no such limit")
    })
}
