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

#[test]
#[ignore = "a trial"]
fn life_leaves_the_very_cells_that_the_reference_does() {
    let places = "+metrics.places=if now < 100 then 0 else \
        sum(sum(1024 * y + x for x in 0..1023 if field(life, [x + 0.5, y + 0.5])) for y in 0..1023)";
    let options = Options::new().threads(1).set("+metrics.live=total(life)").set(places);
    let mut simulation = Simulation::load("scenes/bench/life.toml", &options).unwrap();
    assert_eq!(metric(&simulation, "live"), 349_789.0);
    simulation.run().unwrap();
    assert_eq!(metric(&simulation, "live"), 96_583.0);
    assert_eq!(metric(&simulation, "places"), 49_954_701_252.0);
}

#[test]
#[ignore = "a trial"]
fn gray_scott_ends_with_the_references_totals() {
    let totals = "metrics={ all_u = 'total(u)', all_v = 'total(v)' }";
    let found = means("bench/gray-scott", 1, totals, ["all_u", "all_v"]);
    for (found, reference) in found.into_iter().zip([585_786.6, 170_604.5]) {
        assert!((found / reference - 1.0).abs() < 0.001, "{found} is not {reference}");
    }
}

/// Each reference is a mean and a standard deviation over seeds, for actors that act in turn.
#[track_caller]
fn assert_within<const N: usize>(deviations: f64, found: [f64; N], references: [(f64, f64); N]) {
    for (found, (mean, deviation)) in found.into_iter().zip(references) {
        assert!((found - mean).abs() < deviations * deviation, "{found} is not {mean}");
    }
}

#[test]
#[ignore = "a trial"]
fn sugarscape_leaves_as_many_and_as_unequal_as_the_reference() {
    let found = means("sugarscape", 50, "run.ticks=201", ["survivors", "gini"]);
    assert_within(1.0, found, [(233.0, 7.2), (0.385, 0.020)]);
}

#[test]
#[ignore = "a trial"]
fn schellings_town_divides_as_the_reference_does() {
    let found = means("schelling", 50, "run.ticks=20", ["content", "like"]);
    assert_within(2.0, found, [(0.9996, 0.0005), (0.831, 0.011)]);
}

#[test]
#[ignore = "a trial"]
fn wolves_and_sheep_on_a_lattice_are_as_many_as_in_the_reference() {
    for (rounds, references) in [
        (10, [(2660.0, 80.0), (1403.0, 57.0)]),
        (50, [(1303.0, 109.0), (2068.0, 152.0)]),
        (100, [(1341.0, 114.0), (2391.0, 157.0)]),
    ] {
        for scene in ["grazing", "bench/grazing"] {
            let found = means(scene, 20, &format!("params.rounds={rounds}"), ["flock", "pack"]);
            assert_within(2.0, found, references);
        }
    }
}

#[test]
#[ignore = "a trial"]
fn an_epidemic_reaches_the_share_that_percolation_gives() {
    let (contacts, days, first_cases) = (6.0, 3, 10.0 / 2000.0);
    for risk in [0.04, 0.09, 0.12, 0.2] {
        let causes = contacts * (1.0 - f64::powi(1.0 - risk, days));
        let theory =
            (0..1000).fold(1.0, |share, _| 1.0 - (1.0 - first_cases) * f64::exp(-causes * share));
        let [reached] = means("epidemic", 20, &format!("params.risk={risk}"), ["reached"]);
        assert!((reached - theory).abs() < 0.03, "risk {risk}: {reached} is not {theory}");
    }
}

#[test]
#[ignore = "a trial"]
fn infotaxis_finds_the_source_in_under_half_the_time_of_a_blind_search() {
    let [guided, blind] = [false, true].map(|blind| {
        means("infotaxis", 20, &format!("actors.searcher.params.blind={blind}"), ["steps"])[0]
    });
    assert!(guided < blind / 2.0, "{guided} steps, and {blind} blind");
}

#[test]
#[ignore = "a trial"]
fn foragers_get_better_only_if_their_young_inherit() {
    let [[first, evolved], [_, control]] = [true, false].map(|inherits| {
        let change = format!("actors.forager.params.inherits={inherits}");
        means("foragers", 10, &change, ["first_meals", "meals"])
    });
    assert!(evolved > 2.0 * first.max(control), "{first} to {evolved}, and {control} without");
    assert!(control < 1.5 * first, "{first} to {control} without heredity");
}
