use super::*;

/// Moves as a body does, sliding along what it meets, and shows each straight part to `watch`.
fn slide(
    solids: &Solids,
    mut at: DVec3,
    mut step: DVec3,
    radius: f64,
    mut watch: impl FnMut(DVec3, DVec3),
) -> DVec3 {
    for _ in 0..3 {
        let contact = solids.sweep(at, step, radius, &[]);
        let fraction = contact.map_or(1.0, |contact| contact.fraction);
        watch(at, step * fraction);
        at = solids.world.wrap(at + step * fraction);
        let Some(contact) = contact else { break };
        assert!(
            (0.0..=1.0).contains(&fraction)
                && contact.normal.is_normalized()
                && contact.normal.dot(step) < 0.0
        );
        assert!(!solids.world.planar || contact.normal.z == 0.0);
        let surface = solids.nearest_surface(at, radius + 1e-4 * solids.world.voxel, None);
        assert!(surface.is_some() || step.length() > 1000.0, "stopped by nothing at {at}");
        step = (step * (1.0 - fraction)).reject_from_normalized(contact.normal);
    }
    at
}

proptest! {
    #![proptest_config(cases(160))]

    #[test]
    fn no_body_ends_in_a_solid_or_passes_through_one_at_any_speed(
        plan in yard_plans(),
        radius in prop_oneof![Just(0.0), Just(0.5), 0.0..1.5],
    ) {
let yard = Yard::new(plan);
let radius = radius * plan.voxel;
        let starts = keys(plan.seed, 100).map(|key| yard.point(key));
        // The grid's own points put bodies exactly on faces, edges and corners.
        let snap = |point: DVec3| if plan.seed % 2 == 0 { (2.0 * point / plan.voxel).floor() * 0.5 * plan.voxel } else { point };
        for (start, body) in starts.map(snap).filter(|start| yard.solids.is_clear(*start, radius)).zip(1..4) {
            let mut at = start;
            for (key, number) in keys(plan.seed ^ body, 24).zip(0..) {
                let speed = [0.3, 1.0, 10.0, 1e-6, 3.0, 100.0][number % 6] * plan.voxel;
                at = slide(&yard.solids, at, speed * key.direction(plan.planar), radius, |from, step| {
                    let samples = (step.length() / plan.voxel * 20.0).ceil().max(1.0);
                    for sample in 0..=samples as u32 {
                        let point = yard.world.wrap(from + step * (f64::from(sample) / samples));
                        assert!(yard.solids.is_clear(point, radius), "{point}, from {from} by {step}");
                    }
                });
                prop_assert!(yard.clearance(at, |_| true).min(yard.edge_clearance(at)) >= radius - 1e-8);
                at = if plan.boundary.is_none() && at.distance(start) > 20.0 { start } else { at };
            }
        }
    }
}

#[test]
fn a_body_slides_over_the_seams_of_a_floor_and_leaves_it_freely() {
    let solids = build(UNBOUNDED, [block([400.0, 400.0, 2.0], [0.0, 0.0, -1.0])]);
    for radius in [0.0, 0.2, 0.5, 3.0] {
        for height in [0.0, 0.01] {
            let mut at = DVec3::new(0.0, 0.0, radius + height);
            for tick in 0..100 {
                let fall = [0.0, -0.5, -1e-5][tick % 3];
                at = slide(&solids, at, DVec3::new(0.75, -0.25, fall), radius, |_, _| {});
            }
            assert!(at.distance(DVec3::new(75.0, -25.0, radius)) < 1e-4, "{at}");
            assert_eq!(solids.sweep(at, DVec3::new(5.0, 0.0, 0.001), radius, &[]), None);
        }
    }
}

#[test]
fn a_sphere_rounds_a_corner_that_its_box_would_catch() {
    let solids = build(PLANE, [block([2.0; 3], [-1.0, -1.0, 0.0])]);
    let pass = |gap: f64| {
        solids.sweep(DVec3::new(gap - 5.0, gap + 5.0, 0.0), DVec3::new(10.0, -10.0, 0.0), 1.0, &[])
    };
    assert_eq!(pass(0.71), None);
    assert!(pass(0.70).unwrap().normal.distance(DVec3::new(0.6, 0.8, 0.0)) < 1e-3);
}

#[test]
fn a_sheet_stops_the_fastest_body_unless_it_is_ignored() {
    let sheet = |x| Node { material: 4, ..block([0.0, 9.0, 9.0], [x, 0.0, 0.0]) };
    let solids = build(UNBOUNDED, [sheet(-1e8), sheet(1e8)]);
    for speed in [1e9, 1e300] {
        let contact = solids.sweep(DVec3::ZERO, speed * DVec3::X, 0.5, &[]).unwrap();
        assert!((contact.fraction * speed - (1e8 - 0.5)).abs() < 1e-4);
        assert_eq!(contact.normal, -DVec3::X);
        assert_eq!(solids.sweep(DVec3::ZERO, speed * DVec3::X, 0.5, &[4]), None);
    }
}

#[test]
fn a_body_stops_at_the_exact_size_of_the_world() {
    let solids = build(World { size: Some(DVec3::splat(9.3)), ..UNBOUNDED }, []);
    let end = slide(&solids, DVec3::ONE, DVec3::new(100.0, -50.0, 2.0), 0.25, |_, _| {});
    assert!(end.distance(DVec3::new(9.05, 0.25, 3.0)) < 1e-4, "{end}");
}
