//! `use crowd` against the experiments and RiMEA's tests. docs/crowds.md has the sources.

use crate::support::*;
use sillage::{Options, Simulation};

const BOTTLENECK: &str = "scenes/bottleneck.toml";
const CORRIDOR: &str = "tests/data/crowds/corridor.toml";
const STEPS: [f64; 2] = [0.1, 0.05];

/// The width, the people, the length of the passage, and people a second.
type Door = (f64, u32, f64, f64);

const DOORS: [Door; 11] = [
    (0.5, 75, 1.1, 1.16),
    (0.8, 60, 2.8, 1.288),
    (0.9, 60, 2.8, 1.674),
    (1.0, 60, 2.8, 1.9),
    (1.1, 60, 2.8, 2.123),
    (1.2, 60, 2.8, 2.364),
    (2.4, 350, 1.0, 6.1),
    (3.0, 350, 1.0, 7.2),
    (3.6, 350, 1.0, 9.0),
    (4.4, 350, 1.0, 10.9),
    (5.0, 350, 1.0, 13.8),
];

/// People a square metre, and their speed.
const SPEEDS: [(f64, f64); 8] = [
    (0.5, 1.34),
    (0.67, 1.34),
    (1.14, 1.2),
    (1.56, 0.99),
    (1.68, 0.96),
    (2.06, 0.65),
    (2.46, 0.43),
    (3.06, 0.33),
];

/// Spaces separate the changes.
fn options(seed: u64, changes: &str) -> Options {
    changes.split_whitespace().fold(Options::new().threads(1).seed(seed), Options::set)
}

fn finish(scene: &str, seed: u64, changes: &str) -> Simulation {
    let mut simulation = Simulation::load(scene, &options(seed, changes)).unwrap();
    simulation.run().unwrap();
    simulation
}

fn assert_expectations(name: &str, seed: u64) {
    let scene = format!("tests/data/crowds/{name}.toml");
    if let Err(error) = Simulation::load(scene, &options(seed, "")).unwrap().run_checked() {
        panic!("{name}, seed {seed}: {error}");
    }
}

/// No run may clog, and their mean flow is within a quarter of the experiment's.
fn assert_door((width, people, passage, real): Door, dt: f64, seeds: u64) {
    let changes = format!(
        "params.width={width:?} params.people={people} params.passage={passage:?} world.dt={dt}"
    );
    let flow = |seed| {
        let simulation = finish(BOTTLENECK, seed, &changes);
        assert_eq!(simulation.actors().len(), 0, "{changes}, seed {seed}");
        assert!(metric(&simulation, "longest_pause") < 5.0, "{changes}, seed {seed}");
        metric(&simulation, "flow")
    };
    let found = mean(&Vec::from_iter((1..=seeds).map(flow)));
    assert!((found / real - 1.0).abs() <= 0.25, "{changes}: {found} is not {real}");
}

fn assert_speed((density, real): (f64, f64), dt: f64, seed: u64) {
    let changes = format!("params.density={density} world.dt={dt}");
    let found = metric(&finish(CORRIDOR, seed, &changes), "speed");
    assert!((found - real).abs() <= 0.25, "{changes}, seed {seed}: {found} is not {real}");
}

fn assert_lanes(seeds: u64) {
    let [[lanes, speed], [control_lanes, control_speed]] = [true, false].map(|sidesteps| {
        let changes = format!(
            "params.two_way=true params.width=5.0 +actors.person.params.sidesteps={sidesteps}"
        );
        let runs = Vec::from_iter((1..=seeds).map(|seed| finish(CORRIDOR, seed, &changes)));
        ["lanes", "speed"]
            .map(|name| mean(&Vec::from_iter(runs.iter().map(|run| metric(run, name)))))
    });
    assert!(lanes > 0.7 && control_lanes < 0.5, "{lanes} against {control_lanes}");
    assert!(speed > 1.5 * control_speed, "{speed} against {control_speed}");
}

#[test]
fn a_gate_a_door_and_a_wide_exit_pass_as_many_as_real_ones() {
    for door in [DOORS[0], DOORS[1], DOORS[10]] {
        assert_door(door, STEPS[0], 1);
    }
}

#[test]
fn a_denser_crowd_is_slower_as_in_the_real_corridor() {
    for point in [SPEEDS[0], SPEEDS[4], SPEEDS[7]] {
        assert_speed(point, STEPS[0], 1);
    }
}

#[test]
fn a_door_and_the_corridor_hold_at_half_the_step() {
    assert_door(DOORS[5], STEPS[1], 1);
    assert_speed(SPEEDS[4], STEPS[1], 1);
}

#[test]
fn the_crowd_passes_rimeas_tests_1_6_and_12() {
    for name in ["rimea-1", "rimea-6", "rimea-12"] {
        assert_expectations(name, 1);
    }
}

#[test]
fn counterflow_forms_lanes() {
    assert_lanes(1);
}

/// The bottleneck with a small crowd and another spec.
fn leave_with(spec: &str) -> Simulation {
    let scene = include_str!("../scenes/bottleneck.toml").replace("../specs/pedestrian", "spec");
    let options = options(1, "params.people=40 params.width=0.8 run.ticks=400");
    let mut simulation = try_load(&scene, spec, &options).unwrap();
    simulation.run().unwrap();
    simulation
}

const PEDESTRIAN: &str = include_str!("../specs/pedestrian.act");

#[test]
fn people_who_do_not_give_way_lock_in_an_arch() {
    let rude =
        PEDESTRIAN.replace("Stride(kind, way.offset, pace)", "move!(pace * unit(way.offset)).0");
    assert_eq!(leave_with(PEDESTRIAN).actors().len(), 0);
    assert!(leave_with(&rude).actors().len() > 10);
}

#[test]
fn a_specs_own_names_do_not_change_how_it_walks() {
    let own = "param people = 0\nvar room = 0\nfn elbow_room() = 0\nfn clearance(other) = 0\n";
    let [plain, hiding] = ["", own].map(|more| leave_with(&(PEDESTRIAN.to_owned() + more)));
    assert_eq!(metric(&plain, "flow"), metric(&hiding, "flow"));
}

#[test]
fn walkers_keep_their_distance_on_their_own_storey_only() {
    let [alone, under] = [0, 60].map(|upstairs| {
        let changes = format!("params.upstairs={upstairs}");
        metric(&finish("tests/data/crowds/storeys.toml", 1, &changes), "speed")
    });
    assert_eq!(alone, under);
    assert!((alone - SPEEDS[4].1).abs() <= 0.25, "{alone}");
}

#[test]
fn one_who_stands_in_a_gangway_makes_room() {
    let scene = "[world]\nsize = [12, 0.9]\nvoxel = 0.1\ndt = 0.1\n".to_owned()
        + &kind("passer", "Pass", "at = [1, 0.45]; radius = 0.2; tags = ['people']")
        + &kind("idler", "Stand", "at = [3, 0.45]; radius = 0.2; tags = ['people']");
    let reached = |pace: f64| {
        let spec = format!(
            "use crowd\nPass = Stride(people, [1, 0], 1.34) | tick.Pass\n\
             Stand = Stride(people, [0, 0], {pace:?}) | tick.Stand"
        );
        after(100, &scene, &spec).actors().next().unwrap().position()[0]
    };
    assert!(reached(1.34) > 8.0, "{}", reached(1.34));
    assert!(reached(0.0) < 3.0, "{}", reached(0.0));
}

/// These take long, so `.ci/trials` runs them.
mod trials {
    use super::*;

    #[test]
    #[ignore = "a trial"]
    fn every_door_passes_as_many_as_the_real_one_and_none_clogs_in_twenty_seeds() {
        for door in DOORS {
            assert_door(door, STEPS[0], 20);
            assert_door(door, STEPS[1], 3);
        }
    }

    #[test]
    #[ignore = "a trial"]
    fn the_corridor_has_the_real_speed_at_every_density() {
        for point in SPEEDS {
            (1..=5).for_each(|seed| assert_speed(point, STEPS[0], seed));
            (1..=3).for_each(|seed| assert_speed(point, STEPS[1], seed));
        }
    }

    #[test]
    #[ignore = "a trial"]
    fn rimeas_corner_and_two_rooms_hold_in_twenty_seeds() {
        for seed in 1..=20 {
            assert_expectations("rimea-6", seed);
            assert_expectations("rimea-12", seed);
        }
    }

    #[test]
    #[ignore = "a trial"]
    fn lanes_form_and_four_streams_cross_in_ten_seeds() {
        assert_lanes(10);
        for seed in 1..=10 {
            assert_expectations("concourse", seed);
        }
    }
}
