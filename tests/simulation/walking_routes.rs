//! Routes for bodies that keep to the ground.

use crate::support::*;
use proptest::prelude::*;
use sillage::{Options, Simulation};
use std::cell::Cell;

const TRAVEL: &str = "
    param goal = [0, 0, 0]  param pace = 0.4
    var is_offered = false  var is_refused = false  var left = 1e9  var highest = 0.0
    sensor pilot = planner()
    A = plan!(pilot, goal).tick.Go
    Go = route(pilot)?way.set(is_offered: true, left: way.remaining, highest: max(highest, position.z))
            .move!(limit(way.offset, pace)).tick.Go
    else no_route(pilot)?.set(is_refused: true).move!([0, 0, 0]).0";

fn slab(size: [f64; 3], at: [f64; 3]) -> String {
    format!("[[solids]]\nshape = 'box'\nsize = {size:?}\nat = {at:?}\n")
}

fn travelled(solids: &str, body: &str) -> Simulation {
    let scene = format!("[world]\nsize = [16, 12, 7]\nvoxel = 0.25\n{solids}")
        + &kind("one", "A", &format!("walks = true; radius = 0.25; {body}"));
    after(150, &scene, TRAVEL)
}

fn end(simulation: &Simulation) -> [f64; 3] {
    simulation.actors().next().unwrap().position()
}

#[test]
fn a_route_goes_round_a_hedge_unless_the_body_can_step_over_it() {
    let hedge = slab([0.5, 10.0, 0.6], [8.0, 5.0, 0.3]);
    for (step, highest) in [(0.5, 0.25), (0.7, 0.85)] {
        let body =
            format!("at = [5, 2, 0]; step_height = {step}; params = {{ goal = [11, 2, 0] }}");
        let simulation = travelled(&hedge, &body);
        assert_near(end(&simulation), [11.0, 2.0, 0.25]);
        assert!((numbers(&simulation, "highest")[0] - highest).abs() < 1e-3);
    }
}

#[test]
fn a_route_leads_up_the_stairs_to_the_storey_above_if_there_is_headroom() {
    let tread = |n: f64| slab([0.4, 2.0, 0.2 * n], [14.2 - 0.4 * n, 11.0, 0.1 * n]);
    let stairs: String = (1..=15).map(f64::from).map(tread).collect();
    let house = stairs
        + &slab([8.0, 12.0, 0.2], [4.0, 6.0, 2.9])
        + &slab([1.0, 12.0, 1.0], [6.0, 6.0, 5.25]);
    let body =
        |height| format!("at = [2, 2, 1]; height = {height}; params = {{ goal = [2, 2, 4] }}");
    assert_near(end(&travelled(&house, &body(1.7))), [2.0, 2.0, 3.25]);
    assert_eq!(numbers(&travelled(&house, &body(1.8)), "is_offered"), [0.0]);
}

#[test]
fn no_route_leads_over_a_drop_or_up_a_cliff() {
    let plateau = slab([6.0, 12.0, 1.0], [3.0, 6.0, 0.5]);
    for (from, to) in [("[2, 2, 2]", "[12, 2, 2]"), ("[12, 2, 2]", "[2, 2, 2]")] {
        let simulation = travelled(&plateau, &format!("at = {from}; params = {{ goal = {to} }}"));
        assert_eq!(numbers(&simulation, "is_refused"), [1.0]);
    }
}

/// Boulders, mounds, tilted planks and roofs.
fn rough_ground() -> impl Strategy<Value = String> {
    let solid = (0..4, 1.0..13.0f64, 1.0..13.0f64, 0.5..2.5f64, 0.0..1.0f64, 0.0..180.0f64);
    let written = solid.prop_map(|(sort, x, y, size, share, turn)| {
        let (shape, z, tilt) = match sort {
            0 => (format!("'sphere'\nradius = {size}"), -size * share, 0.0),
            1 => (
                format!("'cone'\nradius = {}\nheight = {}", 1.0 + size, 3.0 * share + 0.1),
                1.5 * share,
                0.0,
            ),
            2 => (format!("'box'\nsize = [6, {size}, 0.1]"), share, 40.0 * share),
            _ => (format!("'box'\nsize = [{size}, 3, {}]", 0.1 + share), 1.5 * share * share, 0.0),
        };
        format!("[[solids]]\nshape = {shape}\nat = [{x}, {y}, {z}]\nrotate = [0, {tilt}, {turn}]\n")
    });
    prop::collection::vec(written, 4..14).prop_map(|solids| solids.concat())
}

#[test]
fn on_random_ground_a_walker_that_is_offered_a_route_arrives() {
    let counts = Cell::new([0; 2]);
    let bodies = (prop::sample::select(&[0.0, 0.12, 0.3, 0.55]), 0.05..0.7f64, 0.1..1.8f64);
    let worlds = (prop::sample::select(&[0.25, 0.5, 1.0]), any::<bool>(), any::<u32>());
    let cases = std::env::var("PROPTEST_CASES").map_or(150, |it| it.parse().unwrap());
    proptest!(seeded(cases), |(solids in rough_ground(), (radius, step, height) in bodies, (voxel, wraps, seed) in worlds)| {
        let boundary = if wraps { "['wrap', 'wall', 'wall']" } else { "'wall'" };
        // Points pass through each other, so many can be tried at once, and they share a field.
        let (count, goal) = match radius {
            0.0 if seed % 2 == 0 => (12, "[7.3, 6.1, 5.5]"),
            _ => (1, "'[uniform(0, 14), uniform(0, 14), 5.5]'"),
        };
        let scene = format!("[world]\nsize = [14, 14, 6]\nvoxel = {voxel}\nboundary = {boundary}\n{solids}")
            + &kind("one", "A", &format!(
                "count = {count}; walks = true; radius = {radius}; step_height = {step}; height = {height}; \
                 params = {{ goal = {goal}, pace = 'uniform(0.2, 1.5)' }}"
            ));
        let mut simulation = try_load(&scene, TRAVEL, &Options::new().seed(seed.into()).threads(1).ticks(250)).unwrap();
        simulation.run_checked().unwrap();
        for (is_offered, left) in numbers(&simulation, "is_offered").into_iter().zip(numbers(&simulation, "left")) {
            prop_assert!(is_offered == 0.0 || left < 1e-3, "{left} m are left, with seed {seed} in\n{scene}");
            let mut seen = counts.get();
            seen[is_offered as usize] += 1;
            counts.set(seen);
        }
    });
    let [refused, arrived] = counts.get();
    assert!(refused >= 10 && arrived >= 100, "{refused} were refused, and {arrived} arrived");
}

#[test]
fn a_route_leads_into_a_strip_along_a_wall_that_has_room_at_no_voxels_centre() {
    let spec = "var left = -1.0\nsensor pilot = planner()\nA = plan!(pilot, door).tick.Go\n\
        Go = route(pilot)?way.set(left: way.remaining).move!(limit(way.offset / dt, 1)).tick.Go";
    for (z, height, gait) in [("", "", ""), (", 1", ", 2", "; walks = true; height = 1.7")] {
        for count in [1, 3] {
            let scene = format!(
                "world = {{ size = [20, 10{height}], voxel = 0.5, dt = 0.1 }}\n\
                 regions.door = {{ at = [10, 0.25{z}], size = [2, 0.5{height}] }}\n{}",
                kind("person", "A", &format!("radius = 0.3; count = {count}{gait}"))
            );
            let spec = spec.replace("Go = ", "Go = when (left == 0) die!.0 else ");
            assert_eq!(after(400, &scene, &spec).actors().count(), 0, "{scene}");
        }
    }
}
