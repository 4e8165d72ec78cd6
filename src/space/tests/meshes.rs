use super::shapes::{angles, cut, leaks, with_children};
use super::*;
use crate::space::{Cause, Triangle, Triangles, Up};
use rustc_hash::FxHashSet;

/// The twelve triangles of a box. They face every which way.
pub fn box_faces(centre: impl Into<DVec3>, size: impl Into<DVec3>) -> Vec<Triangle> {
    let centre = centre.into();
    let half = 0.5 * size.into();
    let face = |(axis, side): (usize, f64)| {
        let [out, next, last] = [0, 1, 2].map(|turn| DVec3::AXES[(axis + turn) % 3] * half);
        let corners = [-next - last, next - last, next + last, last - next]
            .map(|corner| centre + side * out + corner);
        [[corners[0], corners[1], corners[2]], [corners[0], corners[2], corners[3]]]
    };
    (0..3).flat_map(|axis| [(axis, -1.0), (axis, 1.0)]).flat_map(face).collect()
}

/// A box around the origin with each triangle quartered `times` over, pushed out to a lumpy ball.
fn ball(radius: f64, times: usize) -> Vec<Triangle> {
    let quarter = |[first, second, third]: Triangle| {
        let middles = [first + second, second + third, third + first].map(|sum| 0.5 * sum);
        [
            [first, middles[0], middles[2]],
            [second, middles[1], middles[0]],
            [third, middles[2], middles[1]],
            middles,
        ]
    };
    let fine = (0..times)
        .fold(box_faces([0.0; 3], [2.0; 3]), |all, _| all.into_iter().flat_map(quarter).collect());
    let push = |corner: DVec3| corner.normalize() * (radius + corner.element_product());
    fine.into_iter().map(|triangle| triangle.map(push)).collect()
}

fn mesh(triangles: Vec<Triangle>, filled: bool) -> Node {
    let triangles = Arc::new(Triangles::new("test.obj".into(), triangles));
    node(Shape::Mesh { triangles, up: Up::Z, filled }, DVec3::ZERO, DVec3::ZERO)
}

fn voxels(solids: &Solids) -> Vec<IVec3> {
    let all = chunk::coordinates(solids.extent().low.as_ivec3(), solids.extent().high.as_ivec3());
    all.filter(|voxel| solids.material_at(*voxel).is_some()).collect()
}

/// By flooding every voxel.
fn plain_air_regions(solids: &Solids) -> usize {
    let around = solids.extent().grown(DVec3::ONE);
    let all = chunk::coordinates(around.low.as_ivec3(), around.high.as_ivec3());
    let air: Vec<_> = all.filter(|voxel| solids.material_at(*voxel).is_none()).collect();
    let mut dry: FxHashSet<_> = air.iter().copied().collect();
    let floods = |start: &&IVec3| {
        let is_new = dry.contains(start);
        let mut open = vec![**start];
        while let Some(voxel) = open.pop() {
            if dry.remove(&voxel) {
                open.extend(IVec3::AXES.iter().flat_map(|axis| [voxel + axis, voxel - axis]));
            }
        }
        is_new
    };
    air.iter().filter(floods).count()
}

fn places() -> impl Strategy<Value = [f64; 3]> {
    proptest::array::uniform3(prop_oneof![Just(0.0), Just(0.5), 0.0..1.0])
}

proptest! {
    #![proptest_config(cases(32))]

    #[test]
    fn nothing_leaks_through_a_closed_mesh(degrees in angles(), at in places(), stretch in 1.0..1.5) {
        let skin = [8.0, 8.001].into_iter().flat_map(|side| box_faces([0.0; 3], [side; 3])).collect();
        for vessel in [mesh(box_faces([0.0; 3], [8.0; 3]), false), mesh(ball(7.0, 4), false), mesh(skin, true)] {
            let transform = placement(at.into(), degrees.into(), DVec3::new(1.0, stretch, 1.0));
            for world in [UNBOUNDED, PLANE] {
                let solids = build(world, [Node { transform, ..vessel.clone() }]);
prop_assert!(!leaks(&solids));
            }
        }
    }

    #[test]
    fn a_filled_mesh_adds_and_cuts_the_same_voxels_as_the_shape_that_it_draws(
        degrees in angles(),
        at in places(),
        world in prop_oneof![Just(UNBOUNDED), Just(PLANE), Just(sized([37, 29, 33], Boundary::Wrap, 1.0))],
    ) {
let size = [26.0, 21.0, 23.0];
let transform = placement(at.into(), degrees.into(), DVec3::ONE);
        let twins = [mesh(box_faces([0.0; 3], size), true), block(size, DVec3::ZERO)];
        let [drawn, shape] = twins.map(|twin| {
            let twin = Node { transform, ..twin };
            let wire = Shape::Line { points: vec![DVec3::new(-30.0, 3.3, 0.0), DVec3::new(30.0, 1.2, 0.0)] };
            let stock = [block([12.0, 40.0, 3.0], DVec3::ZERO), node(wire, DVec3::ZERO, DVec3::ZERO), cut(twin.clone())];
            let carved = with_children(node(Shape::Group, DVec3::ZERO, DVec3::ZERO), stock);
            [twin, carved].map(|root| voxels(&build(world, [root])))
        });
        prop_assert!(drawn == shape);
    }

    #[test]
    fn air_regions_are_those_that_a_flood_finds(share in 0.5..1.0, seed: u64, height in 0.0..30.0) {
        let heap = |low: DVec3| rubble(UNBOUNDED, low, DVec3::new(13.0, 11.0, 8.0), 1.6 * share, seed);
        let solids = build(UNBOUNDED, [heap(DVec3::splat(-8.0)), heap(DVec3::Z * height)].concat());
        prop_assert_eq!(solids.air_regions(), plain_air_regions(&solids));
    }
}

#[test]
fn a_line_through_an_edge_or_a_corner_crosses_once() {
    let tiles = chunk::coordinates(IVec3::splat(-1).with_z(0), IVec3::new(4, 4, 0));
    let sheet =
        tiles.flat_map(|tile| box_faces(2.0 * tile.as_dvec3() + 1.0, [2.0; 3]).split_off(10));
    let crossings = Triangles::new(String::new(), sheet.collect()).cross_square(
        Default::default(),
        8,
        (0.0, 9.0),
    );
    assert_eq!(crossings, (0..64).map(|line| (line, 2.0)).collect::<Vec<_>>());
}

#[test]
fn filling_keeps_a_cavity_and_an_island_within_it() {
    let shells = [60.0, 40.0, 4.0].into_iter().flat_map(|side| box_faces([0.0; 3], [side; 3]));
    let solids = build(UNBOUNDED, [mesh(shells.collect(), true)]);
    assert_eq!((solids.voxel_count(), solids.air_regions()), (216_000 - 64_000 + 64, 2));
}

#[test]
fn a_small_hole_does_not_spoil_a_fill() {
    let whole = ball(30.0, 3);
    let mut holed = ball(30.0, 3);
    holed.drain(96..100);
    let [closed, open] =
        [&whole, &holed].map(|all| Triangles::new(String::new(), all.clone()).openness());
    assert!(closed == 0.0 && open > 0.0 && open < 0.02, "{closed} and {open}");
    let [whole, holed] = [whole, holed].map(|all| build(UNBOUNDED, [mesh(all, true)]));
    assert!(whole.voxel_count().abs_diff(holed.voxel_count()) < whole.voxel_count() / 1000);
    assert_eq!(holed.air_regions(), 1);
}

#[test]
fn a_mesh_that_is_covered_is_no_error_but_one_that_is_missed_is() {
    let cube = mesh(box_faces([0.0; 3], [4.0; 3]), true);
    let cover = block([32.0; 3], DVec3::ZERO);
    assert_eq!(build(UNBOUNDED, [cube, cover.clone()]).voxel_count(), 32 * 32 * 32);
    let roots = [cover, mesh(box_faces([0.0; 3], [0.1; 3]), true)].map(Arc::new);
    let refusal = Solids::build(UNBOUNDED, &roots, &Pool::serial()).err().unwrap();
    assert!(refusal.root == 1 && matches!(refusal.cause, Cause::NoVoxel(_)));
}

#[test]
fn threads_change_no_voxel_of_a_mesh() {
    let roots = [Arc::new(mesh(ball(40.0, 4), true))];
    let [serial, threaded] = [1, 3].map(|threads| {
        voxels(&Solids::build(UNBOUNDED, &roots, &Pool::new(threads).unwrap()).unwrap())
    });
    assert!(serial.len() > 200_000 && serial == threaded);
}
