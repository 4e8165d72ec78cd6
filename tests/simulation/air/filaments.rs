//! Scent that is carried in filaments, after Farrell and others (2002).

use super::ledger;
use crate::support::*;
use sillage::{Options, Simulation};

const METRES: [f64; 3] = [2.0, 5.0, 10.0];

/// What three probes downwind read in each tick.
fn records(degrees: f64, dt: f64, per_second: u32, seconds: f64, seed: u64) -> [Vec<f64>; 3] {
    let (sine, cosine) = degrees.to_radians().sin_cos();
    let along = |metres: f64| [4.0 + metres * cosine, 4.0 + metres * sine, 4.0];
    let probe =
        |metres| format!("probes.at{metres} = {{ scent = 'musk', at = {:?} }}\n", along(metres));
    let scene = format!(
        "world = {{ size = [17, 15, 8], boundary = 'open', dt = {dt} }}\nrun.warmup = {}\nwind.velocity = [{cosine}, {sine}, 0]\n\
         scents.musk = {{ diffusivity = 0.02, filaments = {{ per_second = {per_second}, width = 0.0316, growth = 0.001 }} }}\n\
         sources = [{{ scent = 'musk', at = [4, 4, 4], rate = 10 }}]\n{}",
        (20.0 / dt).round(),
        METRES.map(probe).concat()
    );
    let mut simulation = try_load(&scene, "", &Options::new().threads(1).seed(seed)).unwrap();
    let mut records = [(); 3].map(|()| Vec::new());
    for _ in 0..(seconds / dt).round() as u32 {
        simulation.step().unwrap();
        for (record, metres) in records.iter_mut().zip(METRES) {
            record.push(metric(&simulation, &format!("at{metres}")));
        }
    }
    assert!(ledger(&simulation).drift() < 1e-6);
    records
}

#[test]
fn the_mean_is_within_a_tenth_of_the_exact_one_at_any_angle_and_step() {
    for (degrees, dt) in [(0.0, 0.05), (0.0, 0.5), (20.0, 0.05), (20.0, 0.5), (45.0, 0.5)] {
        let means = records(degrees, dt, 50, 600.0, 1).map(|record| mean(&record));
        for (found, exact) in means.into_iter().zip([19.2, 7.73, 3.87]) {
            assert!((found / exact - 1.0).abs() < 0.1, "{means:?} at {degrees}° and {dt} s");
        }
    }
}

/// It prints the figures of the manual.
#[test]
fn whiffs_are_as_common_and_as_strong_as_in_pompy() {
    let runs: Vec<_> = (1..=5).map(|seed| records(0.0, 0.01, 10, 150.0, seed)).collect();
    for (at, theirs) in [[0.408, 31.0], [0.365, 26.0], [0.346, 23.0]].into_iter().enumerate() {
        let over_seeds =
            |of: &dyn Fn(&[f64]) -> f64| mean(&Vec::from_iter(runs.iter().map(|run| of(&run[at]))));
        let whiffs =
            over_seeds(&|all| all.iter().filter(|it| **it > 1.0).count() as f64 / all.len() as f64);
        let peak = over_seeds(&|all| all.iter().copied().fold(0.0, f64::max) / mean(all));
        println!(
            "{} m: mean {:.2}, {whiffs:.3} in whiffs, peak {peak:.0}",
            METRES[at],
            over_seeds(&mean)
        );
        assert!((whiffs - theirs[0]).abs() < 0.05 && (peak / theirs[1] - 1.0).abs() < 0.4);
    }
}

#[test]
fn filaments_pass_a_door_and_leave_by_an_outlet_but_never_reach_a_sealed_cupboard() {
    let scene = "world = { size = [12, 6], voxel = 0.25, dt = 0.5 }\n\
                 scents.musk = { diffusivity = 0.005, filaments = { per_second = 5, width = 0.2, growth = 0.004 } }\n\
                 sources = [{ scent = 'musk', at = [2, 3], rate = 1 }]\n\
                 solids = [{ shape = 'box', size = [0.5, 5], at = [6, 2.5] }, { shape = 'box', size = [1.5, 1.5], wall = 0.25, at = [4, 3] }]\n\
                 inlets = [{ at = [0, 3], size = [0.2, 2], speed = 0.5 }]\noutlets = [{ at = [12, 1], size = [0.2, 1] }]\n\
                 probes = { cupboard = { scent = 'musk', at = [3.6, 3] }, far = { scent = 'musk', at = [10, 2] } }\n\
                 metrics.shut_in = 'last.shut_in + cupboard'";
    let simulation: Simulation = after(800, scene, "");
    let ledger = ledger(&simulation);
    assert!(metric(&simulation, "shut_in") == 0.0 && metric(&simulation, "far") > 0.5);
    assert!(ledger.escaped > 300.0 && ledger.drift() < 1e-6, "{ledger:?}");
}
