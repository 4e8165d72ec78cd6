use crate::support::*;
use sillage::{Options, Simulation};

fn finished(scene: &str, options: Options) -> Simulation {
    let mut simulation =
        Simulation::load(format!("scenes/{scene}.toml"), &options.threads(1)).unwrap();
    simulation.run().unwrap();
    simulation
}

#[test]
fn the_box_holds_a_point_sources_scent_back_but_for_a_jet_from_its_gap() {
    let [free, boxed] = ["point-source", "point-source-in-box"].map(|scene| {
        let simulation = finished(scene, Options::new());
        assert!(simulation.unmet_expectations().is_empty());
        ["above", "beside"].map(|probe| metric(&simulation, probe))
    });
    assert!(boxed[0] > 0.5 * free[0] && boxed[1] < 0.1 * free[1], "{boxed:?} against {free:?}");
}

#[test]
fn moths_that_surge_and_cast_beat_gradient_climbers_on_each_of_five_seeds() {
    for seed in 1..=5 {
        let simulation = finished("moth", Options::new().seed(seed));
        let [moths, climbers] = ["moths_found", "climbers_found"].map(|it| metric(&simulation, it));
        assert!(moths >= 0.8 && moths > 2.0 * climbers, "seed {seed}: {moths} against {climbers}");
    }
}

#[test]
fn the_climber_is_a_fair_control_for_it_finds_a_steady_source_in_still_air() {
    let changes = [
        "scents.pheromone={ wind = [0, 0], diffusivity = 5, boundary = 'wall' }",
        "sources.0.rate=5",
        "actors.moth.count=0",
        "run.warmup=600",
        "run.ticks=300",
    ];
    let simulation = finished("moth", changes.into_iter().fold(Options::new(), Options::set));
    assert!(metric(&simulation, "climbers_found") >= 0.8);
}

#[test]
fn ants_with_trails_bring_in_over_twice_as_much_on_each_of_three_seeds() {
    for seed in 1..=3 {
        let [with, without] = ["1.0", "0.0"].map(|marking| {
            let options =
                Options::new().seed(seed).set(format!("actors.ant.params.marking={marking}"));
            metric(&finished("ants", options), "brought_in")
        });
        assert!(with > 2.0 * without && without > 0.0, "seed {seed}: {with} against {without}");
    }
}
