//! Each shape against its triangles or its boxes, one by one.

use super::*;
use crate::base::math::{Key, Stream};
use crate::space::tests::{PLANE, UNBOUNDED, block, build, cases, node};
use crate::space::{Node, Shape, World, chunk};
use glam::{DVec2, IVec2, IVec3, Vec3Swizzles};
use proptest::prelude::*;
use std::sync::Arc;

const CELL: DVec2 = DVec2::new(1.5, 1.0);

fn drawn<T: Copy + PartialOrd>(key: Key, value: impl Fn(f64) -> T) -> Arc<Cells<T>> {
    let size = [1, 2].map(|axis| 1 + (key.with(axis).bits() % 19) as usize);
    let values = (0..size[0] * size[1]).map(|at| value(key.with(9 + at as u64).fine_unit()));
    Arc::new(Cells::new(size, values.collect()))
}

fn hills(seed: u64) -> Terrain {
    let heights = drawn(Key::new(seed, Stream::Scene), |unit| 9.0 * unit * unit * unit * unit);
    Terrain { heights, cell: CELL, bottom: -20.0 }
}

fn rooms(seed: u64) -> FloorPlan {
    let walls = drawn(Key::new(seed, Stream::Scene), |unit| unit < 0.3);
    FloorPlan { walls, cell: CELL, height: 4.0 }
}

fn squares(low: IVec2, high: IVec2) -> impl Iterator<Item = IVec2> {
    chunk::coordinates(low.extend(0), high.extend(0)).map(|it| it.xy())
}

fn boxes(plan: &FloorPlan) -> impl Iterator<Item = Bounds> {
    squares(IVec2::ZERO, plan.walls.size() - 1).filter(|it| plan.walls.get(*it)).map(|cell| {
        let low = (cell.as_dvec2() * plan.cell).extend(0.0);
        Bounds { low, high: low + plan.cell.extend(plan.height) }
    })
}

/// Every hit of a whole line with the top of the terrain, in order.
fn hits_on_triangles(terrain: &Terrain, origin: DVec3, direction: DVec3) -> Vec<Hit> {
    let post = |at: IVec2| ((at.as_dvec2() + 0.5) * terrain.cell).extend(terrain.heights.get(at));
    let triangles = squares(IVec2::NEG_ONE, terrain.heights.size() - 1).flat_map(|at| {
        [[at, at + IVec2::X, at + 1], [at, at + 1, at + IVec2::Y]].map(|it| it.map(post))
    });
    let hit = |[a, b, c]: [DVec3; 3]| {
        let normal = (b - a).cross(c - a).normalize();
        let distance = (a - origin).dot(normal) / direction.dot(normal);
        let point = origin + distance * direction;
        let is_left = |from: DVec3, to: DVec3| (to - from).cross(point - from).z >= 0.0;
        let is_over = terrain.bounds().nearest(point).xy() == point.xy();
        (is_over && is_left(a, b) && is_left(b, c) && is_left(c, a))
            .then_some(Hit { distance, normal })
    };
    let mut hits: Vec<_> = triangles.filter_map(hit).collect();
    hits.sort_by(|one, other| one.distance.total_cmp(&other.distance));
    hits
}

fn is_underground(terrain: &Terrain, point: DVec3) -> bool {
    let ground = hits_on_triangles(terrain, point, DVec3::Z);
    point.z > terrain.bottom && ground.first().is_some_and(|hit| hit.distance > 0.0)
}

/// From in and around the shape. Some are vertical, and some run along an axis.
fn rays(seed: u64, bounds: Bounds) -> impl Iterator<Item = (DVec3, DVec3, f64)> {
    (0..40).map(move |ray| {
        let key = Key::new(seed, Stream::Placement).with(ray);
        let unit = DVec3::from_array([1, 2, 3].map(|axis| key.with(axis).fine_unit()));
        let origin = (bounds.size().with_z(9.0) + 2.0) * unit - 1.0;
        let direction = match ray % 8 {
            0 => DVec3::NEG_Z,
            1 => DVec3::X,
            2 => DVec3::NEG_Y,
            _ => key.direction(false) * DVec3::new(2.0, 2.0, 0.5),
        };
        (origin, direction, 15.0 * key.with(4).fine_unit())
    })
}

fn all_hits(shape: &dyn Gridded, (origin, direction, length): (DVec3, DVec3, f64)) -> Vec<Hit> {
    let mut hits = Vec::new();
    let _ = shape.hits(origin, direction, length, &mut |hit| {
        hits.push(hit);
        ControlFlow::Continue(())
    });
    assert!(hits.len() % 2 == 0 && hits.is_sorted_by_key(|hit| hit.distance));
    assert_eq!(shape.first_hit(origin, direction, length), hits.first().copied());
    hits
}

fn is_near(one: Hit, other: Hit) -> bool {
    (one.distance - other.distance).abs() < 1e-9 && one.normal.distance(other.normal) < 1e-9
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn a_ray_hits_the_triangles_of_a_terrain(seed: u64) {
        let terrain = hills(seed);
        for ray @ (origin, direction, length) in rays(seed, terrain.bounds()) {
            let hits = all_hits(&terrain, ray);
            let mut expected = hits_on_triangles(&terrain, origin, direction);
            expected.retain(|hit| (0.0..=length).contains(&hit.distance));
            let on_top: Vec<_> = hits.iter().filter(|hit| hit.normal.z > 0.0).collect();
            prop_assert_eq!(on_top.len(), expected.len());
            prop_assert!(on_top.iter().zip(expected).all(|(one, other)| is_near(**one, other)));
            let passed = hits.iter().filter(|hit| hit.distance < 0.4 * length).count();
            prop_assert_eq!(passed % 2 == 1, is_underground(&terrain, origin + 0.4 * length * direction));
        }
    }

    #[test]
    fn a_ray_hits_the_boxes_of_a_plan(seed: u64) {
        let plan = rooms(seed);
        for ray @ (origin, direction, length) in rays(seed, plan.bounds()) {
            let hits = all_hits(&plan, ray);
            let each: Vec<_> = boxes(&plan).filter_map(|it| clip(it, origin, direction, length)).collect();
            let within = |pairs: &[[Hit; 2]]| pairs.iter().map(|[a, b]| b.distance - a.distance).sum::<f64>();
            prop_assert!((within(hits.as_chunks().0) - within(&each)).abs() < 1e-9);
            for hit in hits {
                prop_assert!(each.as_flattened().iter().any(|it| is_near(*it, hit)), "{hit:?}");
            }
        }
    }

    #[test]
    fn a_voxel_is_ground_if_its_centre_is_under_the_surface(seed: u64, degrees in 0.0..360.0) {
        let terrain = Terrain { bottom: -3.0, ..hills(seed) };
        let placed = node(Shape::Terrain(terrain.clone()), [0.3, 0.1, 0.2], [0.0, 0.0, degrees]);
        let solids = build(World { voxel: 0.5, ..UNBOUNDED }, [placed.clone()]);
        for (point, ..) in rays(seed, terrain.bounds()).chain(rays(!seed, terrain.bounds())) {
            let voxel = solids.world().voxel_at(placed.transform.transform_point3(point));
            let centre = placed.transform.inverse().transform_point3((voxel.as_dvec3() + 0.5) * 0.5);
            prop_assert_eq!(solids.material_at(voxel).is_some(), is_underground(&terrain, centre));
        }
    }

    #[test]
    fn a_plan_takes_the_voxels_that_its_boxes_would(seed: u64, planar: bool) {
        let plan = rooms(seed);
        let world = World { voxel: 0.5, ..if planar { PLANE } else { UNBOUNDED } };
        let one_by_one = build(world, boxes(&plan).map(|it| block(it.size(), it.centre())));
        prop_assert!(build(world, [node(Shape::Plan(plan), DVec3::ZERO, DVec3::ZERO)]).has_same_voxels(&one_by_one));
    }
}

#[test]
fn a_ray_that_starts_on_the_surface_hits_only_if_it_leads_in() {
    let heights = Arc::new(Cells::new([2, 1], vec![1.0, 2.5]));
    let slope = Terrain { heights, cell: CELL, bottom: 0.0 };
    let start = DVec3::new(1.5, 0.5, 1.75);
    let normal = DVec3::new(-1.0, 0.0, 1.0).normalize();
    assert!(is_near(
        slope.first_hit(start, DVec3::NEG_Z, 1.0).unwrap(),
        Hit { distance: 0.0, normal }
    ));
    assert_eq!(slope.first_hit(start, DVec3::Z, f64::INFINITY), None);
    assert_eq!(slope.first_hit(start, DVec3::NAN, 1.0), None);

    let walls = Arc::new(Cells::new([3, 1], vec![false, true, false]));
    let plan = FloorPlan { walls, cell: CELL, height: 1.0 };
    for (x, away) in [(1.5, DVec3::NEG_X), (3.0, DVec3::X)] {
        assert_eq!(plan.first_hit(DVec3::new(x, 0.5, 0.0), away, 9.0), None);
        assert_eq!(plan.first_hit(DVec3::new(x, 0.5, 0.0), -away, 9.0).unwrap().distance, 0.0);
    }
    let from_above = plan.first_hit(DVec3::new(2.0, 0.5, 5.0), DVec3::NEG_Z, 9.0);
    assert_eq!(from_above, Some(Hit { distance: 4.0, normal: DVec3::Z }));
}

#[test]
fn a_wall_thinner_than_a_voxel_has_no_gap() {
    let is_wall = |at: usize| at % 40 == 22;
    let cell = DVec2::splat(0.1);
    let walls = Arc::new(Cells::new([40, 40], (0..1600).map(is_wall).collect()));
    let heights = (0..1600).map(|at| if is_wall(at) { 3.0 } else { 0.0 });
    let heights = Arc::new(Cells::new([40, 40], heights.collect()));
    let plan = Shape::Plan(FloorPlan { walls, cell, height: 3.0 });
    for shape in [plan, Shape::Terrain(Terrain { heights, cell, bottom: -1.0 })] {
        let solids = build(UNBOUNDED, [node(shape, DVec3::ZERO, DVec3::ZERO)]);
        for voxel in chunk::coordinates(IVec3::ZERO, IVec3::new(3, 3, 2)) {
            assert_eq!(solids.material_at(voxel).is_some(), voxel.x == 2, "{voxel}");
        }
    }
}

#[test]
fn a_plan_can_be_cut_and_can_cut() {
    let walls = Arc::new(Cells::new([20, 20], vec![true; 400]));
    let plan = Shape::Plan(FloorPlan { walls, cell: DVec2::ONE, height: 20.0 });
    let plan = node(plan, DVec3::ZERO, DVec3::ZERO);
    let less = |whole: &Node, part: &Node| {
        let children = [whole.clone(), Node { cut: true, ..part.clone() }].map(Arc::new).into();
        let group = Node { children, ..node(Shape::Group, DVec3::ZERO, DVec3::ZERO) };
        build(UNBOUNDED, [group]).voxel_count()
    };
    assert_eq!(less(&plan, &block([2.0; 3], [5.0; 3])), 8000 - 8);
    assert_eq!(less(&block([22.0; 3], [10.0; 3]), &plan), 22 * 22 * 22 - 8000);
}
