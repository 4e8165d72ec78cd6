//! The published models against their references. They take long, so `.ci/trials` runs them.

use crate::support::*;
use sillage::{Options, ParcelKind, Simulation};

fn load(scene: &str, seed: u64, change: &str) -> Simulation {
    Simulation::load(
        format!("scenes/{scene}.toml"),
        &Options::new().threads(1).seed(seed).set(change),
    )
    .unwrap()
}

#[test]
#[ignore = "a trial"]
fn digiflies_fly_in_by_the_gap_eat_and_leave_on_each_of_ten_seeds() {
    let is_in_box =
        |[x, y, z]: [f64; 3]| (x - 56.5).abs() < 7.5 && (y - 18.5).abs() < 7.5 && z < 14.5;
    for seed in 1..=10 {
        let mut simulation = load("digiflies", seed, "run.ticks=900");
        let mut was_inside = [false; 61];
        for _ in 0..900 {
            simulation.step().unwrap();
            for fly in simulation.actors().filter(|actor| actor.kind() == "digifly") {
                let [x, y, z] = fly.position();
                if std::mem::replace(&mut was_inside[fly.id() as usize], is_in_box([x, y, z]))
                    != is_in_box([x, y, z])
                {
                    assert!(
                        (x - 56.5).abs() < 2.5 && (y - 18.5).abs() < 2.5 && z > 14.0,
                        "seed {seed}: not by the gap"
                    );
                }
            }
        }
        assert_eq!(simulation.parcels([52.0, 18.5, 14.5])[0].kind, ParcelKind::Solid);
        let fed = metric(&simulation, "fed_share");
        let left = metric(&simulation, "left_share");
        assert!(fed >= 0.9 && left >= 0.9, "seed {seed}: {fed} ate and {left} left");
    }
}

#[test]
#[ignore = "a trial"]
fn without_the_scent_fewer_than_half_as_many_digiflies_eat_on_each_of_ten_seeds() {
    for seed in 1..=10 {
        let mut simulation = load("digiflies", seed, "scents.nectar.diffusivity=0");
        simulation.run().unwrap();
        assert!(metric(&simulation, "fed_share") < 0.45, "seed {seed}");
    }
}

/// The mean of some metrics at the ends of runs with the first few seeds.
fn means<const N: usize>(scene: &str, seeds: u64, change: &str, names: [&str; N]) -> [f64; N] {
    let finish = |seed| {
        let mut simulation = load(scene, seed, change);
        simulation.run().unwrap();
        names.map(|name| metric(&simulation, name))
    };
    let runs: Vec<_> = (1..=seeds).map(finish).collect();
    std::array::from_fn(|index| mean(&runs.iter().map(|run| run[index]).collect::<Vec<_>>()))
}

#[test]
#[ignore = "a trial"]
fn a_few_informed_leaders_guide_the_group() {
    // The tolerance is three standard errors of so few runs.
    for (informed, seeds, reference, tolerance) in
        [(2, 30, 0.270, 0.2), (5, 20, 0.711, 0.17), (10, 8, 0.882, 0.09), (50, 4, 0.961, 0.05)]
    {
        let [alignment] =
            means("informed-leaders", seeds, &format!("params.informed={informed}"), ["alignment"]);
        let accuracy = 1.0 - (1.0 - alignment).sqrt();
        assert!((accuracy - reference).abs() < tolerance, "{informed} informed: {accuracy}");
    }
}

#[test]
#[ignore = "a trial"]
fn the_zone_of_orientation_makes_a_swarm_a_torus_or_a_parallel_group() {
    for (width, reference) in [(0.0, [0.15, 0.17]), (1.5, [0.09, 0.89]), (6.0, [1.0, 0.01])] {
        let found = means(
            "swarm-torus",
            2,
            &format!("params.width={width}"),
            ["mean_polarisation", "mean_momentum"],
        );
        assert!(
            (0..2).all(|index| (found[index] - reference[index]).abs() < 0.1),
            "width {width}: {found:?}"
        );
    }
}

#[test]
#[ignore = "a trial"]
fn order_falls_with_noise() {
    // Near the transition, one seed's order strays by 0.03.
    for (noise, seeds, reference) in [(1, 1, 0.94), (2, 1, 0.79), (3, 1, 0.56), (4, 16, 0.29)] {
        let [order] = means("vicsek", seeds, &format!("params.noise={noise}"), ["mean_order"]);
        assert!((order - reference).abs() < 0.05, "noise {noise}: {order}");
    }
}
