//! Small scenes for the tests of this part and of those built on it.

pub mod meshes;
mod motion;
mod shapes;
mod sight;

use super::{Boundary, Node, Shape, Solids, World, chunk, placement};
use crate::base::math::{Key, Stream};
use crate::base::pool::Pool;
use glam::{DVec3, IVec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::sync::Arc;

pub const UNBOUNDED: World =
    World { planar: false, size: None, boundary: [Boundary::Wall; 3], voxel: 1.0 };
pub const PLANE: World = World { planar: true, ..UNBOUNDED };

pub fn cases(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

/// A plane, if the size has no z.
pub fn sized(voxels: [i32; 3], boundary: Boundary, voxel: f64) -> World {
    World {
        planar: voxels[2] == 0,
        size: Some(IVec3::from(voxels).as_dvec3() * voxel),
        boundary: [boundary; 3],
        voxel,
    }
}

/// Half are the same along every axis.
pub fn boundaries() -> impl Strategy<Value = [Boundary; 3]> {
    let any = || proptest::sample::select(&[Boundary::Wall, Boundary::Open, Boundary::Wrap][..]);
    prop_oneof![any().prop_map(|all| [all; 3]), [any(), any(), any()]]
}

pub fn node(shape: Shape, at: impl Into<DVec3>, degrees: impl Into<DVec3>) -> Node {
    let transform = placement(at.into(), degrees.into(), DVec3::ONE);
    Node { shape, wall: None, transform, cut: false, material: 0, children: Vec::new() }
}

pub fn block(size: impl Into<DVec3>, at: impl Into<DVec3>) -> Node {
    node(Shape::Box { size: size.into() }, at, DVec3::ZERO)
}

pub fn build(world: World, roots: impl IntoIterator<Item = Node>) -> Solids {
    let roots: Vec<_> = roots.into_iter().map(Arc::new).collect();
    Solids::build(world, &roots, &Pool::serial()).unwrap()
}

/// Random voxels of materials 0 and 1, in a box whose lowest corner is `low`.
pub fn rubble(world: World, low: DVec3, size: DVec3, share: f64, seed: u64) -> [Node; 2] {
    [0, 1].map(|material| {
        let shape = Shape::Scatter { size, share: 0.5 * share, seed: seed ^ u64::from(material) };
        let centre = low + 0.5 * size;
        Node {
            material,
            ..node(shape, centre.with_z(if world.planar { 0.0 } else { centre.z }), DVec3::ZERO)
        }
    })
}

/// Rubble, with a plain list of its voxels for brute force to search.
struct Yard {
    world: World,
    solids: Solids,
    low: DVec3,
    size: DVec3,
    /// Each voxel's lowest corner in metres, with its copies next door if the world wraps.
    voxels: Vec<(DVec3, u16)>,
}

#[derive(Clone, Copy, Debug)]
struct YardPlan {
    planar: bool,
    /// `None` is without bounds, and far from the origin.
    boundary: Option<[Boundary; 3]>,
    voxel: f64,
    share: f64,
    seed: u64,
}

fn yard_plans() -> impl Strategy<Value = YardPlan> {
    use proptest::sample::select;
    (
        any::<bool>(),
        proptest::option::weighted(0.85, boundaries()),
        select(vec![1.0, 0.5, 0.3]),
        select(vec![0.002, 0.02, 0.2]),
        any::<u64>(),
    )
        .prop_map(|(planar, boundary, voxel, share, seed)| YardPlan {
            planar,
            boundary,
            voxel,
            share,
            seed,
        })
}

impl Yard {
    fn new(plan: YardPlan) -> Self {
        let YardPlan { planar, boundary, voxel, share, seed } = plan;
        let counts = IVec3::new(19, 13, if planar { 0 } else { 11 });
        let size = counts.as_dvec3() * voxel;
        let (world, first) = match boundary {
            Some(boundary) => {
                (sized(counts.into(), Boundary::Wall, voxel).bounded_by(boundary), IVec3::ZERO)
            }
            None => (
                World { planar, voxel, ..UNBOUNDED },
                IVec3::new(-3_000_005, 2_000_003, if planar { 0 } else { -5 }),
            ),
        };
        let low = first.as_dvec3() * voxel;
        // A block at the origin makes the directory of a far yard a hashed one.
        let outlier = boundary.is_none().then(|| block([1.0; 3], DVec3::ZERO));
        let solids = build(world, rubble(world, low, size, share, seed).into_iter().chain(outlier));
        let copies = IVec3::select(world.wrapping(), counts, IVec3::ZERO);
        let voxels =
            chunk::coordinates(first - copies, first + (counts - 1).max(IVec3::ZERO) + copies)
                .filter_map(|place| Some((place.as_dvec3() * voxel, solids.material_at(place)?)))
                .collect();
        Self { world, solids, low, size, voxels }
    }

    fn point(&self, key: Key) -> DVec3 {
        self.low + self.size * DVec3::from_array([0, 1, 2].map(|axis| key.with(axis).fine_unit()))
    }

    /// The distance to the nearest voxel that counts, by brute force.
    fn clearance(&self, point: DVec3, counts: impl Fn(u16) -> bool) -> f64 {
        let voxels = self.voxels.iter().filter(|(_, material)| counts(*material));
        let distances =
            voxels.map(|(low, _)| point.distance(point.clamp(*low, low + self.world.voxel)));
        distances.fold(f64::INFINITY, f64::min)
    }

    fn edge_clearance(&self, point: DVec3) -> f64 {
        let Some(size) = self.world.walls() else { return f64::INFINITY };
        (0..self.world.axes())
            .filter(|axis| self.world.boundary[*axis] != Boundary::Wrap)
            .map(|axis| point[axis].min(size[axis] - point[axis]))
            .fold(f64::INFINITY, f64::min)
    }
}

fn keys(seed: u64, count: u64) -> impl Iterator<Item = Key> {
    (0..count).map(move |index| Key::new(seed, Stream::Placement).with(index))
}
