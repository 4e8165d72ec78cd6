//! Motion, its limits, and collisions.

use crate::support::*;
use proptest::prelude::*;
use sillage::{Options, Simulation};

/// The position and velocity of a lone body that starts at the origin, facing +x.
fn lone(ticks: u64, body: &str, spec: &str) -> ([f64; 3], [f64; 3]) {
    let simulation = after(
        ticks,
        &("[world]\ndt = 0.5\n".to_owned()
            + &kind("one", "A", &format!("at = [0, 0, 0]; heading = [1, 0, 0]; {body}"))),
        spec,
    );
    let actor = simulation.actors().next().unwrap();
    (actor.position(), actor.velocity().map(f64::from))
}

#[test]
fn with_no_request_a_body_keeps_its_velocity() {
    assert_eq!(lone(4, "", "A = move!([1, 2, 3]).0"), ([2.0, 4.0, 6.0], [1.0, 2.0, 3.0]));
}

#[test]
fn a_crowd_crosses_wrapped_edges_to_the_last_bit() {
    for speed in [0.5, 6.0, 40.0] {
        let scene = "[world]\nsize = [7, 9.3, 11]\nboundary = 'wrap'\n".to_owned()
            + &kind("dot", "A", &format!("count = 200; speed = {speed}"));
        let [before, later] = [0, 1].map(|ticks| after(ticks, &scene, "A = 0"));
        for (old, new) in before.actors().zip(later.actors()) {
            let moved = |axis: usize| old.position()[axis] + f64::from(old.velocity()[axis]);
            let wrapped =
                [(0, 7.0), (1, 9.3), (2, 11.0)].map(|(axis, side)| moved(axis).rem_euclid(side));
            assert_eq!(new.position(), wrapped, "at {speed} m/s");
        }
    }
}

#[test]
fn pushes_add_up_and_otherwise_the_last_request_stands() {
    assert_near(
        lone(
            1,
            "mass = 2",
            "A = push!([4, 0, 0]).move!([9, 9, 9]).move!([0, 1, 0]).push!([4, 0, 4]).0",
        )
        .1,
        [2.0, 1.0, 1.0],
    );
    assert_near(
        lone(1, "speed = 2", "A = move!([9, 9, 9]).steer!([0, 0, 5]).0").1,
        [0.0, 0.0, 2.0],
    );
}

#[test]
fn every_request_obeys_the_limits_on_speed_and_turning() {
    let half = 0.5f64.sqrt();
    for request in ["move!([0, 9, 0])", "steer!([0, 1, 0])", "push!([0, 900, 0])"] {
        assert_near(
            lone(1, "speed = 5; max_speed = 1; max_turn = '90deg'", &format!("A = {request}.0")).1,
            [half, half, 0.0],
        );
    }
    assert_near(
        lone(4, "speed = 1; max_turn = '90deg'", "A = steer!([-1, 0, 0]).tick.A").1,
        [-1.0, 0.0, 0.0],
    );
}

#[test]
fn a_body_slides_along_a_wall_and_along_another() {
    for radius in [0.0, 0.5] {
        let scene = "[world]\nsize = [10, 40]\n".to_owned()
            + &kind("one", "A", &format!("at = [8, 1]; radius = {radius}"));
        assert_near(
            after(10, &scene, "A = move!([1, 1]).tick.A").actors().next().unwrap().position(),
            [10.0 - radius, 11.0, 0.0],
        );
    }
    let scene = "[world]\ndimensions = 2\n".to_owned()
        + &kind("one", "A", "at = [0, 0.3]; radius = 0.5")
        + "[actors.rock]\nat = [3, 0]\nradius = 1";
    let ends: Vec<_> = after(30, &scene, "A = move!([0.4, 0]).tick.A")
        .actors()
        .map(|actor| actor.position())
        .collect();
    assert!(
        ends[0][0] > 6.0 && (ends[0][1] - 1.5).abs() < 0.1 && ends[1] == [3.0, 0.0, 0.0],
        "{ends:?}"
    );
}

#[test]
fn positions_stay_exact_far_from_the_origin() {
    let scene = kind("one", "A", "at = [1e12, 0, 0]") + "[actors.mark]\nat = [1e12, 0.25, 0]";
    let simulation = after(
        3,
        &scene,
        "var to = [0, 0]\nA = move!([0.125, 0, 0]).near(mark, 1)?g.set(to: nearest(g).offset).tick.A",
    );
    assert_eq!(
        (simulation.actors().next().unwrap().position()[0], vector(&simulation, "to")),
        (1e12 + 0.375, [-0.25, 0.25, 0.0])
    );
}

#[test]
fn a_hundred_at_one_point_stay_finite_and_separation_parts_them() {
    let spec = "use flocking\nA = near(one, 1)?g.move!(0.2 * separation(g, 1)).tick.A else move!([0, 0]).tick.A";
    let places: Vec<_> = after(150, &kind("one", "A", "count = 100; at = [5, 5, 5]"), spec)
        .actors()
        .map(|actor| actor.position())
        .collect();
    assert!(gaps(&places, None).all(|gap| gap > 0.7));
}

/// The distance between each pair, by brute force.
fn gaps(places: &[[f64; 3]], period: Option<f64>) -> impl Iterator<Item = f64> {
    let short = move |difference: f64| {
        period.map_or(difference, |period| difference - period * (difference / period).round())
    };
    let gap = move |a: [f64; 3], b: [f64; 3]| {
        distance([0, 1, 2].map(|axis| short(a[axis] - b[axis])), [0.0; 3])
    };
    (0..places.len())
        .flat_map(move |first| (0..first).map(move |second| gap(places[first], places[second])))
}

fn places(simulation: &Simulation) -> Vec<[f64; 3]> {
    simulation.actors().map(|actor| actor.position()).collect()
}

#[test]
fn five_hundred_crush_through_a_door_without_entering_anything() {
    let scene = "[world]\nsize = [80, 30]\n[run]\nticks = 900\n[metrics]\nthrough = 'count(p.position.x > 31 for p in person)'\n\
                 [[solids]]\nshape = 'box'\nsize = [1, 30]\nat = [30.5, 15]\nchildren = [{ shape = 'box', size = [2, 4], cut = true }]\n".to_owned();
    let scene = scene
        + &kind(
            "person",
            "A",
            "count = 500; radius = 0.3; region = { at = [15, 15], size = [28, 28] }",
        );
    let spec = "A = move!(0.4 * unit(if position.x < 31 then [32, 15] - position else [1, 0]) + 0.1 * random_direction()).tick.A";
    let mut simulation = try_load(&scene, spec, &Options::new()).unwrap();
    simulation.run_checked().unwrap();
    assert_eq!(metric(&simulation, "through"), 500.0);
}

proptest! {
    #![proptest_config(seeded(60))]

    /// Free points move eight at a time, and those that drift one by one. In still air, none drifts.
    #[test]
    fn points_that_move_together_get_the_bits_of_those_that_move_alone(
        size in prop::sample::select(&["size = [9, 7]", "size = [9, 7, 5]", "dimensions = 2", "dimensions = 3"][..]),
        wraps in any::<[bool; 3]>(),
        limits in prop::sample::select(&["", "max_speed = 0.2", "mass = 3", "max_turn = '30deg'"][..]),
        (count, seed) in (8..70u32, any::<u32>()),
    ) {
        let spec = "A = when (chance(0.01)) die!.0 else Wish\n\
                    Wish = move!(0.3 * random_direction()).Push + move!([0, 0, 0]).Push + tau.Push\n\
                         + steer!(5 * random_direction()).Push + steer!([0, 0, 0]).Push\n\
                    Push = when (chance(0.3)) push!(0.1 * random_direction()).tick.A else tick.A";
        let boundary = match size.matches(',').count() {
            0 => String::new(),
            commas => format!("boundary = {:?}", &wraps.map(|it| if it { "wrap" } else { "wall" })[..=commas]),
        };
        let bits = |drift: u32| {
            let scene = format!("[world]\n{size}\n{boundary}\n[run]\nseed = {seed}\n")
                + &kind("one", "A", &format!("count = {count}; speed = 0.1; region = {{ radius = 2 }}; drift = {drift}; {limits}"));
            let simulation = after(30, &scene, spec);
            let bodies = simulation.actors().map(|it| (it.position(), it.velocity(), it.heading()));
            format!("{:?}", bodies.collect::<Vec<_>>())
        };
        prop_assert_eq!(bits(0), bits(1));
    }

    /// Half the bodies start inside a thin, turned, sealed shell and half outside it.
    #[test]
    fn no_body_enters_or_passes_a_solid_or_enters_another_at_any_speed(
        (planar, wraps, seed) in (any::<bool>(), any::<bool>(), any::<u32>()),
        radius in prop_oneof![Just(0.0), 0.05..0.45f64],
        speed in prop_oneof![0.01..1.0, 1.0..30.0, 30.0..5000.0f64],
        turn in 0.0..90.0f64,
    ) {
        let vector = |side: f64| if planar { format!("[{side}, {side}]") } else { format!("[{side}, {side}, {side}]") };
        let tilt = if planar { 0.0 } else { turn / 2.0 };
        let scene = format!(
            "[world]\nsize = {}\nboundary = '{}'\n[run]\nticks = 1\nseed = {seed}\n\
             [[solids]]\nshape = 'box'\nsize = {}\nwall = 0.01\nat = {}\nrotate = [{tilt}, 0, {turn}]\n{}{}",
            vector(32.0), if wraps { "wrap" } else { "wall" }, vector(12.0), vector(16.0),
            kind("inner", "A", &format!("count = 20; radius = {radius}; region = {{ radius = 4 }}")),
            kind("outer", "A", &format!("count = 20; radius = {radius}; region = {{ at = {}, radius = 4 }}", vector(4.0))),
        );
        let spec = format!("A = move!({speed} * unit(random_direction() + 0.5 * unit(extent / 2 - position))).tick.A");
        let mut simulation = try_load(&scene, &spec, &Options::new().threads(1)).unwrap();
        let start = places(&simulation);
        for _ in 0..25 {
            simulation.step().unwrap();
            simulation.run_checked().unwrap();
            let places = places(&simulation);
            prop_assert!(gaps(&places, wraps.then_some(32.0)).all(|gap| gap >= 2.0 * f64::from(radius as f32)));
            for (index, place) in places.iter().enumerate() {
let (sin, cos) = turn.to_radians().sin_cos();
let (tilt_sin, tilt_cos) = tilt.to_radians().sin_cos();
                // A shape is rounded to voxels, so what is inside or outside it is a voxel's centre.
                let [x, y, z] = place.map(|part| part.floor() + 0.5 - 16.0);
                let z = if planar { 0.0 } else { z };
                let (x, y) = (cos * x + sin * y, cos * y - sin * x);
                let reach = [x, tilt_cos * y + tilt_sin * z, tilt_cos * z - tilt_sin * y].map(f64::abs).into_iter().fold(0.0, f64::max);
                prop_assert_eq!(reach < 6.0, index < 20, "{} is on the wrong side", index);
            }
        }
        prop_assert_ne!(places(&simulation), start);
    }
}
