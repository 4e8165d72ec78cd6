//! Solids on keyframes push bodies and scent aside, and lose neither.

use crate::support::*;
use proptest::prelude::*;
use sillage::{Options, Simulation};

/// A wall one voxel thick that crosses a corridor of 30 by 6, from x = 2.5 to `end` in `seconds`.
fn piston(end: f64, seconds: f64, rest: &str) -> Simulation {
    let scene = format!(
        "[world]\nsize = [30, 6]\n[[solids]]\nshape = 'box'\nsize = [1, 6]\nat = [2.5, 3]\n\
         keyframes = [{{ time = 0 }}, {{ time = {seconds}, at = [{end}, 3] }}]\n{rest}"
    );
    try_load(&scene, "", &Options::new().ticks(60)).unwrap()
}

fn xs(simulation: &Simulation) -> Vec<f64> {
    simulation.actors().map(|actor| actor.position()[0]).collect()
}

fn is_solid(simulation: &Simulation, point: [f64; 3]) -> bool {
    !simulation.parcels(point).is_empty()
}

#[test]
fn a_solid_is_where_its_keyframes_say() {
    let mut simulation = piston(22.5, 10.0, "");
    for (ticks, x) in [(0, 2.5), (4, 10.5), (6, 22.5), (20, 22.5)] {
        simulation.advance(ticks).unwrap();
        let solid = [x - 1.0, x, x + 1.0].map(|x| is_solid(&simulation, [x, 3.5, 0.0]));
        assert_eq!(solid, [false, true, false], "at tick {}", simulation.now());
    }
}

#[test]
fn a_door_swings_about_its_hinge_again_and_again() {
    let scene = "[world]\nsize = [20, 20]\n[[solids]]\nat = [10.5, 10.5]\nrepeat = true\n\
        keyframes = [{ time = 0 }, { time = 4, rotate = 90 }, { time = 8, rotate = 0 }]\n\
        children = [{ shape = 'box', size = [7, 1], at = [3, 0] }]";
    for (ticks, is_open) in [(0, false), (4, true), (8, false), (84, true)] {
        let simulation = after(ticks, scene, "");
        assert_eq!(is_solid(&simulation, [10.5, 15.5, 0.0]), is_open);
        assert_eq!(is_solid(&simulation, [15.5, 10.5, 0.0]), !is_open);
    }
}

#[test]
fn a_thin_wall_sweeps_all_bodies_and_scent_before_it_at_any_speed() {
    for (seconds, radius) in [(40.0, 0.0), (1.0, 0.0), (40.0, 0.4), (1.0, 0.4)] {
        let rest = format!(
            "[actors.ball]\ncount = 20\nradius = {radius}\nregion = {{ at = [12, 3], size = [14, 6] }}\n\
             [scents.musk]\n[[sources]]\nscent = 'musk'\nat = [8, 3]\namount = 1\n\
             [probes.behind]\nscent = 'musk'\nat = [21.5, 3]"
        );
        let mut simulation = piston(22.5, seconds, &rest);
        simulation.run_checked().unwrap();
        let summary = simulation.summary();
        let xs = xs(&simulation);
        assert!(xs.len() == 20 && xs.iter().all(|x| *x >= 23.0 + radius), "{xs:?}");
        assert_eq!((summary.held_up, metric(&simulation, "behind")), (0, 0.0));
        assert!((summary.scents[0].1.present - 1.0).abs() < 1e-5);
    }
}

#[test]
fn a_body_with_nowhere_to_go_holds_the_solid_up_until_it_is_gone() {
    let rest = "[actors.ball]\nat = [20, 3]\nradius = 1\n\
        [[events]]\nat = 40\nplace = { kind = 'ball', at = [5, 3] }";
    let mut simulation = piston(29.5, 27.0, rest);
    simulation.advance(39).unwrap();
    // The ball takes the last two voxels and, for its skin, touches the third.
    assert!(is_solid(&simulation, [26.5, 3.5, 0.0]) || is_solid(&simulation, [27.5, 3.5, 0.0]));
    assert!(xs(&simulation)[0] >= 28.0);
    let held_up = simulation.summary().held_up;
    assert!((13..=15).contains(&held_up), "{held_up}");
    simulation.run_checked().unwrap();
    assert!(is_solid(&simulation, [29.5, 3.5, 0.0]));
    assert_eq!(simulation.summary().held_up, held_up + 1);
}

#[test]
fn keyframes_that_cannot_be_followed_are_located_errors() {
    for (keys, complaint) in [
        ("keyframes = [{ time = 0 }]", "two keyframes"),
        ("keyframes = [{ time = 2 }, { time = 2 }]", "not after 2 s"),
        ("keyframes = [{ time = 0 }, { time = 1e-9, rotate = 90 }]", "voxels in a tick"),
        (
            "repeat = true\nkeyframes = [{ time = 0 }, { time = 9, rotate = 90 }]",
            "where they start",
        ),
        ("repeat = true", "keyframes"),
        ("children = [{ shape = 'sphere', radius = 1, repeat = true }]", "on its own"),
    ] {
        let scene = format!("[[solids]]\nshape = 'sphere'\nradius = 2\n{keys}");
        let error = try_load(&scene, "", &Options::new()).err().unwrap();
        let problem = &error.problems()[0];
        assert!(problem.message.contains(complaint) && problem.location.is_some(), "{error}");
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn among_paddles_and_wind_nobody_is_in_a_solid_and_the_ledger_closes(
        seed: u32,
        is_planar: bool,
        boundary in prop::sample::select(vec!["wall", "wrap", "open"]),
        turn_seconds in 6.0..60.0f64,
        speed in 0.0..3.0f64,
        wind in -1.5..1.5f64,
    ) {
        let vector = |x: f64, y: f64, z: f64| {
            if is_planar { format!("[{x}, {y}]") } else { format!("[{x}, {y}, {z}]") }
        };
        let scene = format!(
            "[world]\nsize = {size}\nboundary = '{boundary}'\n[wind]\nvelocity = {wind}\n\
             [scents.musk]\ninitial = 1\n\
             [[solids]]\nshape = 'scatter'\nshare = 0.03\nsize = {size}\nat = {middle}\n\
             [[solids]]\nshape = 'box'\nsize = {blade}\nat = {middle}\nrepeat = true\n\
             keyframes = [{{ time = 0 }}, {{ time = {turn_seconds}, rotate = 360 }}]\n\
             [[solids]]\nshape = 'sphere'\nradius = 2\nat = {start}\n\
             keyframes = [{{ time = 0 }}, {{ time = 25, at = {end} }}]\n{balls}{motes}{walkers}",
            size = vector(16.0, 16.0, 8.0),
            wind = vector(wind, 0.4, 0.1),
            middle = vector(8.0, 8.0, 4.0),
            blade = vector(12.0, 0.5, 8.0),
            start = vector(-3.0, 2.0, 1.0),
            end = vector(20.0, 3.0, 2.0),
            balls = kind("ball", "A", "count = 25; radius = 'uniform(0.1, 0.6)'; drift = 0.5"),
            motes = kind("mote", "A", "count = 25; drift = 1"),
            walkers = kind("walker", "A", &format!("count = 8; radius = 0.3; walks = {}", !is_planar)),
        );
        let spec = format!("A = move!({speed} * wander()).tick.A");
        let hashes = [1, 3].map(|threads| {
            let options = Options::new().seed(seed.into()).ticks(30).threads(threads);
            let mut simulation = try_load(&scene, &spec, &options).unwrap();
            simulation.run_checked().unwrap();
            assert_eq!(simulation.actors().len(), 58);
            simulation.state_hash()
        });
        prop_assert_eq!(&hashes[0], &hashes[1]);
    }
}
