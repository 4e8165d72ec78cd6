//! Models on a lattice against Mesa and numba, all on one thread.

use crate::Bench;
use crate::others::Peers;
use crate::ours::run;

const RUNS: &str = "runs/s";

/// Runs a second, without set-up. A run counts only if it gives what its scene expects.
fn rate(scene: &str, changes: &[String]) -> f64 {
    let report = run(&format!("scenes/bench/{scene}.toml"), 1, changes);
    report.assert_as_expected();
    1.0 / report.number("step_seconds")
}

pub fn compare(bench: &mut Bench, peers: &Peers) {
    for (title, scene, model) in
        [("Schelling", "schelling", "schelling"), ("wolves and sheep", "grazing", "wolfsheep")]
    {
        bench.compare(
            &format!("lattice, {title}"),
            RUNS,
            ("sillage", &|| Some(rate(scene, &[]))),
            &[
                (("Mesa", &|| peers.lattice("mesa_models", model)), Some(60.0)),
                (("numba", &|| peers.lattice("sequential", &format!("{model} --seeds 9"))), None),
            ],
        );
    }
    for (title, scene, model, least) in
        [("Gray-Scott", "gray-scott", "grayscott", 0.4), ("Life", "life", "life", 0.05)]
    {
        bench.compare(
            &format!("lattice, {title}"),
            RUNS,
            ("sillage", &|| Some(rate(scene, &[]))),
            &[(("numba", &|| peers.lattice("fields", model)), Some(least))],
        );
    }
    nearest_neighbours(bench);
}

/// The time must grow no faster than n log n.
fn nearest_neighbours(bench: &mut Bench) {
    let (few, many) = (10_000.0, 160_000.0);
    let searches =
        |motes: f64| Some(motes * rate("nearest", &[format!("params.motes={motes}")]) / 1e3);
    bench.compare(
        "a metric of nearest neighbours",
        "thousand actors/s, for a whole run",
        ("160,000 actors", &|| searches(many)),
        &[(("10,000 actors", &|| searches(few)), Some(libm::log(few) / libm::log(many)))],
    );
}
