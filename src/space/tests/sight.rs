use super::*;
use crate::space::{Bounds, rays::Hit};

fn brute_force_cast(
    yard: &Yard,
    from: DVec3,
    direction: DVec3,
    range: f64,
    ignore: &[u16],
) -> Option<Hit> {
    let voxels = yard.voxels.iter().filter(|(_, material)| !ignore.contains(material));
    let solids = voxels.filter_map(|&(low, material)| {
        let (enter, leave) =
            Bounds { low, high: low + yard.world.voxel }.crossing(from, direction)?;
        (leave > 0.0).then_some(Hit { distance: enter.max(0.0), material: Some(material) })
    });
    let edge = yard.world.walls().and_then(|high| {
        yard.world.with_copies(Bounds { low: DVec3::ZERO, high }).crossing(from, direction)
    });
    let hits = solids.chain(edge.map(|(_, distance)| Hit { distance, material: None }));
    hits.filter(|hit| hit.distance <= range)
        .min_by(|first, second| first.distance.total_cmp(&second.distance))
}

proptest! {
    #![proptest_config(cases(160))]

    #[test]
    fn rays_equal_brute_force(plan in yard_plans()) {
        let yard = Yard::new(plan);
        for (key, number) in keys(plan.seed, 60).zip(0..) {
            let along_axis = DVec3::AXES[number % yard.world.axes()] * if number % 20 == 0 { -1.0 } else { 1.0 };
            let direction = if number % 10 == 0 { along_axis } else { key.with(7).direction(plan.planar) };
            // Brute force knows only the next copy of a wrapped world.
            let longest = if yard.world.period().is_some() { 11.0 } else { 60.0 };
            let range = longest * plan.voxel * key.with(8).fine_unit();
            let back = if plan.boundary.is_none() { 20.0 * plan.voxel } else { 0.0 };
            let from = yard.point(key) - back * direction;
            let ignore: &[u16] = if number % 3 == 0 { &[1] } else { &[] };
            let fast = yard.solids.cast(from, direction, range, ignore);
            let plain = brute_force_cast(&yard, from, direction, range, ignore);
            prop_assert_eq!(fast.map(|hit| hit.material), plain.map(|hit| hit.material));
            if let (Some(fast), Some(plain)) = (fast, plain) {
                prop_assert!((fast.distance - plain.distance).abs() < 1e-6, "{fast:?} {plain:?}");
            }
        }
    }

    #[test]
    fn the_nearest_surface_and_room_for_a_body_equal_brute_force(plan in yard_plans()) {
        let yard = Yard::new(plan);
        for (key, number) in keys(plan.seed, 30).zip(0..) {
let point = yard.point(key);
let range = [0.3, 1.5, 6.0, 500.0][number % 4] * plan.voxel;
            let clearance = yard.clearance(point, |_| true).min(yard.edge_clearance(point));
            prop_assert_eq!(yard.solids.is_clear(point, range), clearance >= range);
            prop_assert_eq!(yard.solids.is_clear(point, 0.0), clearance > 0.0);
            for (only, expected) in [(None, clearance), (Some(&[1][..]), yard.clearance(point, |material| material == 1))] {
                let surface = yard.solids.nearest_surface(point, range, only);
                prop_assert_eq!(surface.is_some(), expected <= range);
                if let Some(surface) = surface {
                    let touched = point + surface.offset;
                    let gap = match surface.material {
                        Some(named) => yard.clearance(touched, |material| material == named),
                        None => yard.edge_clearance(touched),
                    };
                    prop_assert!((surface.offset.length() - expected).abs() < 1e-6 && gap.abs() < 1e-6);
                }
            }
        }
    }
}

#[test]
fn nothing_is_seen_or_passes_through_a_diagonal_wall_of_one_voxel() {
    // These voxels share only edges, and the rays from the grid's points aim right at those.
    let steps = (-30..30)
        .map(|step| block([1.0, 1.0, 60.0], [f64::from(step) + 0.5, -f64::from(step) - 0.5, 0.0]));
    let solids = build(UNBOUNDED, steps);
    for from in
        [DVec3::new(-2.0, -2.0, 0.0), DVec3::new(-2.5, -2.5, 0.5), DVec3::new(-9.0, -1.0, 8.0)]
    {
        for target in chunk::coordinates(IVec3::splat(-9), IVec3::splat(9))
            .filter(|target| target.x + target.y == 0)
        {
            let direction = (target.as_dvec3() - from).normalize();
            assert!(solids.cast(from, direction, 40.0, &[]).is_some(), "{from} to {target}");
            assert!(solids.sweep(from, 40.0 * direction, 0.0, &[]).is_some(), "{from} to {target}");
        }
    }
}

#[test]
fn a_ray_crosses_a_billion_empty_voxels_and_an_endless_one_ends() {
    let solids = build(UNBOUNDED, [block([2.0; 3], [-5e8; 3]), block([2.0; 3], [5e8; 3])]);
    let hit =
        solids.cast(DVec3::splat(-5e8 + 2.0), DVec3::ONE.normalize(), f64::INFINITY, &[]).unwrap();
    assert!((hit.distance - (1e9 - 3.0) * 3f64.sqrt()).abs() < 1e-3);
    assert_eq!(solids.cast(DVec3::ZERO, DVec3::X, f64::INFINITY, &[]), None);
    let wrapped = build(sized([19, 13, 11], Boundary::Wrap, 1.0), [block([2.0; 3], [5.0; 3])]);
    assert_eq!(wrapped.cast(DVec3::ONE, DVec3::X, f64::INFINITY, &[]), None);
}

#[test]
fn a_ray_and_a_body_go_the_length_of_a_tube_however_short_the_way_round_it() {
    let world = sized([2, 5000, 0], Boundary::Wall, 1.0);
    let world = world.bounded_by([Boundary::Wrap, Boundary::Wall, Boundary::Wall]);
    let solids = build(world, [0.5, 4000.5].map(|y| block([2.0, 1.0, 1.0], [1.0, y, 0.0])));
    let from = DVec3::new(0.5, 2.0, 0.0);
    let hit = solids.cast(from, DVec3::Y, f64::INFINITY, &[]);
    assert_eq!(hit, Some(Hit { distance: 3998.0, material: Some(0) }));
    let contact = solids.sweep(from, 4000.0 * DVec3::Y, 0.0, &[]).unwrap();
    assert!((4000.0 * contact.fraction - 3998.0).abs() < 1e-3);
    assert_eq!(solids.cast(from, DVec3::X, f64::INFINITY, &[]), None);
}

#[test]
fn a_ray_goes_round_a_huge_wrapped_world_to_what_is_behind_it() {
    let solids = build(
        sized([1_000_000_003, 13, 11], Boundary::Wrap, 1.0),
        [block([2.0; 3], [70.0, 5.0, 5.0])],
    );
    for (x, direction) in [(72.0, DVec3::X), (68.0, DVec3::NEG_X)] {
        let hit = solids.cast(DVec3::new(x, 5.0, 5.0), direction, 2e9, &[]);
        assert_eq!(hit, Some(Hit { distance: 1e9, material: Some(0) }));
    }
}
