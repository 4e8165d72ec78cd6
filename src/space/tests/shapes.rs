use super::*;
use crate::space::{Cause, Refusal};
use rustc_hash::FxHashSet;
use std::f64::consts::PI;

const UPRIGHT: DVec3 = DVec3::ZERO;

pub fn with_children(parent: Node, children: impl IntoIterator<Item = Node>) -> Node {
    Node { children: children.into_iter().map(Arc::new).collect(), ..parent }
}

pub fn cut(node: Node) -> Node {
    Node { cut: true, ..node }
}

fn hollow(wall: f64, node: Node) -> Node {
    Node { wall: Some(wall), ..node }
}

/// Whether air leads from the origin to far outside.
pub fn leaks(solids: &Solids) -> bool {
    assert_eq!(solids.material_at(IVec3::ZERO), None, "the search must start in the air");
    let mut seen = FxHashSet::default();
    let mut open = vec![IVec3::ZERO];
    while let Some(voxel) = open.pop() {
        if voxel.abs().max_element() > 24 {
            return true;
        }
        let steps =
            IVec3::AXES[..solids.world.axes()].iter().flat_map(|axis| [voxel + axis, voxel - axis]);
        open.extend(steps.filter(|next| solids.material_at(*next).is_none() && seen.insert(*next)));
    }
    false
}

/// An L, with the origin inside its corner.
fn ell() -> Vec<DVec3> {
    let corners = [(12, 4), (4, 4), (4, 12), (-4, 12), (-4, -4), (12, -4)];
    corners.map(|(x, y)| IVec3::new(x, y, 0).as_dvec3()).to_vec()
}

fn ell_prism() -> Shape {
    let points =
        [-4.0, 4.0].into_iter().flat_map(|z| ell().into_iter().map(move |corner| corner.with_z(z)));
    let sides = (0..6).map(|side| vec![side, (side + 1) % 6, (side + 1) % 6 + 6, side + 6]);
    Shape::Polyhedron {
        points: points.collect(),
        faces: sides.chain([(0..6).collect(), (6..12).collect()]).collect(),
    }
}

/// Closed surfaces around the origin, each made in another way.
fn vessels(wall: f64) -> Vec<Node> {
    let shapes = [
        Shape::Box { size: DVec3::new(9.0, 8.0, 11.0) },
        Shape::Sphere { radius: 6.0 },
        Shape::Cylinder { radius: 5.0, height: 9.0 },
        Shape::Cone { radius: 10.0, height: 16.0 },
        ell_prism(),
    ];
    let mut vessels: Vec<_> =
        shapes.map(|shape| hollow(wall, node(shape, DVec3::ZERO, UPRIGHT))).into();
    let carved = cut(block([9.0 - 2.0 * wall.max(0.001); 3], DVec3::ZERO));
    vessels.push(with_children(block([9.0; 3], DVec3::ZERO), [carved]));

    let Shape::Polyhedron { points, faces } = ell_prism() else { unreachable!() };
    let sheet = |face: &Vec<usize>| Shape::Polygon {
        points: face.iter().map(|index| points[*index]).collect(),
    };
    let sheets = faces.iter().map(|face| node(sheet(face), DVec3::ZERO, UPRIGHT));
    vessels.push(with_children(node(Shape::Group, DVec3::ZERO, UPRIGHT), sheets));

    let tube =
        hollow(wall, node(Shape::Cylinder { radius: 5.0, height: 20.0 }, DVec3::ZERO, UPRIGHT));
    let ends = [-10.1, 10.1].map(|z| cut(block([12.0, 12.0, 10.0], [0.0, 0.0, z])));
    let lids = [-5.0, 5.0].map(|z| node(Shape::Circle { radius: 5.0 }, [0.0, 0.0, z], UPRIGHT));
    vessels.push(with_children(tube, ends.into_iter().chain(lids)));
    vessels
}

pub fn angles() -> impl Strategy<Value = [f64; 3]> {
    proptest::array::uniform3(prop_oneof![Just(0.0), Just(45.0), Just(90.0), 0.0..360.0])
}

proptest! {
    #![proptest_config(cases(48))]

    #[test]
    fn no_surface_has_a_gap_however_thin_turned_or_stretched(
        degrees in angles(),
        at in proptest::array::uniform3(prop_oneof![Just(0.0), Just(0.5), 0.0..1.0]),
        scale in proptest::array::uniform3(prop_oneof![Just(1.0), 0.9..1.3]),
        wall in prop_oneof![Just(0.0), Just(0.01), Just(1.0)],
    ) {
        for (number, vessel) in vessels(wall).into_iter().enumerate() {
            let transform = placement(at.into(), degrees.into(), scale.into());
            let placed = Node { transform, ..vessel };
            prop_assert!(!leaks(&build(UNBOUNDED, [placed.clone()])), "vessel {number}");
            let mut sliced = placed;
            sliced.transform.translation.z = 0.0;
            let solids = build(PLANE, [sliced]);
            prop_assert!(!leaks(&solids), "vessel {number}, sliced");
            prop_assert_eq!((solids.extent().low.z, solids.extent().high.z), (0.0, 1.0));
        }
    }

    #[test]
    fn outlines_in_a_plane_have_no_gap(turn in 0.0..360.0, wall in prop_oneof![Just(0.01), Just(1.0)]) {
        let mut ring = ell();
        ring.push(ring[0]);
        for shape in [
            Shape::Line { points: ring },
            Shape::Polygon { points: ell() },
            Shape::Circle { radius: 6.0 },
            Shape::Box { size: DVec3::new(9.0, 7.0, 0.0) },
        ] {
            prop_assert!(!leaks(&build(PLANE, [hollow(wall, node(shape, DVec3::ZERO, [0.0, 0.0, turn]))])));
        }
    }

    #[test]
    fn a_cut_that_is_flush_with_a_wall_opens_it(degrees in angles(), wall in 0.05..1.5) {
        let shell = hollow(wall, node(Shape::Box { size: DVec3::splat(12.0) }, DVec3::ZERO, degrees));
        let door = cut(block([4.0, 4.0, wall], [0.0, 0.0, 6.0 - 0.5 * wall]));
        prop_assert!(leaks(&build(UNBOUNDED, [with_children(shell, [door])])));
    }

    #[test]
    fn lines_and_thin_rods_are_unbroken(degrees in angles()) {
        let points = vec![DVec3::Z * -15.0, DVec3::Z * 15.0];
        for shape in [Shape::Line { points }, Shape::Cylinder { radius: 0.01, height: 30.0 }] {
            let rod = node(shape, [0.5; 3], degrees);
            let [mut end, goal] = [-14.0, 14.0].map(|z| rod.transform.transform_point3(DVec3::Z * z));
            let solids = build(UNBOUNDED, [rod]);
            prop_assert!(solids.voxel_count() <= 56);
            for _ in 0..100 {
                prop_assert!(!solids.is_clear(end, 0.001));
                end = end.move_towards(goal, 0.28);
            }
        }
    }

    #[test]
    fn filled_shapes_keep_their_volume(degrees in angles()) {
        for (shape, volume) in [
            (Shape::Box { size: DVec3::new(9.0, 8.0, 11.0) }, 792.0),
            (Shape::Sphere { radius: 6.0 }, 288.0 * PI),
            (Shape::Cylinder { radius: 5.0, height: 9.0 }, 225.0 * PI),
            (Shape::Cone { radius: 6.0, height: 12.0 }, 144.0 * PI),
            (ell_prism(), 1536.0),
        ] {
            let transform = placement(DVec3::splat(0.3), degrees.into(), DVec3::new(2.0, 3.0, 4.0));
            let solids = build(UNBOUNDED, [Node { transform, ..node(shape, DVec3::ZERO, UPRIGHT) }]);
            let ratio = solids.voxel_count() as f64 / (24.0 * volume);
            prop_assert!((0.96..1.06).contains(&ratio), "{ratio}");
        }
    }
}

#[test]
fn a_box_on_the_grid_takes_exactly_its_size_and_a_cut_opens_exactly_its_own() {
    for voxel in [1.0, 0.5, 0.1, 0.3] {
        for (centre, turn) in [(20.0, 0.0), (20.5, 90.0), (-900_000_000.0, 270.0)] {
            let world = World { voxel, ..UNBOUNDED };
            let cube = |side: f64| {
                node(
                    Shape::Box { size: DVec3::splat(side * voxel) },
                    [centre * voxel; 3],
                    [turn; 3],
                )
            };
            assert_eq!(build(world, [cube(8.0)]).voxel_count(), 512);
            let gap = cut(block(DVec3::new(5.0, 5.0, 1.0) * voxel, DVec3::Z * 7.0 * voxel));
            let pierced = with_children(hollow(voxel, cube(15.0)), [gap]);
            assert_eq!(build(world, [pierced]).voxel_count(), 15 * 15 * 15 - 13 * 13 * 13 - 25);
        }
    }
}

#[test]
fn a_concave_polygon_takes_its_area() {
    for world in [UNBOUNDED, PLANE] {
        let solids = build(world, [node(Shape::Polygon { points: ell() }, DVec3::ZERO, UPRIGHT)]);
        assert_eq!(solids.voxel_count(), 192);
        assert_eq!(solids.material_at(IVec3::new(5, 5, 0)), None);
    }
}

#[test]
fn a_hollow_polyhedron_has_walls_as_thick_as_asked() {
    let solids = build(UNBOUNDED, [hollow(2.0, node(ell_prism(), DVec3::ZERO, UPRIGHT))]);
    let column: Vec<_> =
        (-5..5).map(|z| u8::from(solids.material_at(IVec3::Z * z).is_some())).collect();
    assert_eq!(column, [0, 1, 1, 0, 0, 0, 0, 1, 1, 0]);
}

#[test]
fn a_cut_takes_only_from_its_parent_and_earlier_children() {
    let bar = |material, y| Node { material, ..block([4.0, 1.0, 1.0], [2.0, y, 0.5]) };
    let spared = cut(block([1.0; 3], [0.0, -0.5, 0.5]));
    let knife = with_children(cut(block([1.0, 20.0, 20.0], [1.5, 2.0, 0.0])), [spared]);
    let children = [bar(2, 0.5), bar(3, 1.5), knife, bar(4, 2.5)];
    let group = with_children(node(Shape::Group, DVec3::ZERO, UPRIGHT), children);
    let solids = build(UNBOUNDED, [bar(1, 3.5), bar(5, 2.5), group]);
    let row = |x| [0, 1, 2, 3].map(|y| solids.material_at(IVec3::new(x, y, 0)));
    assert_eq!(row(0), [Some(2), Some(3), Some(4), Some(1)]);
    assert_eq!(row(1), [None, Some(3), Some(4), Some(1)]);
}

#[test]
fn turns_go_about_x_then_y_then_z() {
    let transform = placement(DVec3::X, DVec3::splat(90.0), DVec3::new(1.0, 2.0, 1.0));
    assert_eq!(transform.transform_point3(DVec3::new(1.0, 1.0, 3.0)), DVec3::new(4.0, 2.0, -1.0));
}

#[test]
fn solids_wrap_across_the_seam_and_stop_at_a_wall() {
    let ball = || node(Shape::Sphere { radius: 4.3 }, [0.0, 13.0, 1.0], UPRIGHT);
    let whole = build(UNBOUNDED, [ball()]);
    let wrapped = build(sized([19, 13, 11], Boundary::Wrap, 1.0), [ball()]);
    assert_eq!(whole.voxel_count(), wrapped.voxel_count());
    for voxel in chunk::coordinates(IVec3::new(-5, 8, -4), IVec3::new(4, 17, 5)) {
        assert_eq!(whole.material_at(voxel), wrapped.material_at(voxel));
    }
    let tube = wrapped.world.bounded_by([Boundary::Wrap, Boundary::Wall, Boundary::Wrap]);
    let tube = build(tube, [ball()]);
    assert_eq!(whole.voxel_count(), 2 * tube.voxel_count());
    for voxel in chunk::coordinates(IVec3::new(-5, 0, -4), IVec3::new(4, 12, 5)) {
        assert_eq!(whole.material_at(voxel), tube.material_at(voxel));
    }
    let walled = World { size: Some(DVec3::new(9.5, 10.0, 3.0)), ..UNBOUNDED };
    assert_eq!(build(walled, [block([1e12; 3], DVec3::ZERO)]).voxel_count(), 300);
}

#[test]
fn memory_follows_the_surface_and_not_the_extent() {
    let wire = Shape::Line { points: vec![DVec3::ZERO, DVec3::new(3000.0, 2000.0, 1000.0)] };
    let solids = build(UNBOUNDED, [node(wire, [0.5; 3], UPRIGHT), block([2.0; 3], [1e9; 3])]);
    assert_eq!(solids.voxel_count(), 6001 + 8);
    assert!(solids.chunks().count() < 800);
}

#[test]
fn a_scene_past_a_limit_is_refused_and_its_root_named() {
    let mut doubling = Arc::new(block([1.0; 3], DVec3::ZERO));
    for _ in 0..60 {
        let children = vec![Arc::clone(&doubling), doubling];
        doubling = Arc::new(Node { children, ..node(Shape::Group, DVec3::ZERO, UPRIGHT) });
    }
    let too_much =
        [block([1e6; 3], DVec3::ZERO), block([1.0; 3], [1e10; 3]), block([1e300; 3], DVec3::ZERO)];
    for root in too_much.map(Arc::new).into_iter().chain([doubling]) {
        let roots = [Arc::new(block([1.0; 3], DVec3::ZERO)), root];
        assert_eq!(
            Solids::build(UNBOUNDED, &roots, &Pool::serial()).err(),
            Some(Refusal { root: 1, cause: Cause::TooLarge })
        );
    }
}

#[test]
fn threads_change_no_voxel() {
    let balls = keys(3, 300).zip(0..).map(|(key, material)| {
        Arc::new(Node {
            material,
            ..node(Shape::Sphere { radius: 4.0 }, 20.0 * key.direction(false), UPRIGHT)
        })
    });
    let roots: Vec<_> = balls.collect();
    let [serial, threaded] = [1, 3]
        .map(|threads| Solids::build(UNBOUNDED, &roots, &Pool::new(threads).unwrap()).unwrap());
    assert!(serial.voxel_count() > 10_000);
    for voxel in chunk::coordinates(IVec3::splat(-25), IVec3::splat(25)) {
        assert_eq!(serial.material_at(voxel), threaded.material_at(voxel));
    }
}
