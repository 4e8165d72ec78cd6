//! A crowd against JuPedSim, on one thread.

use crate::Bench;
use crate::others::Peers;
use crate::ours::run;

const SCENE: &str = "scenes/bench/crowd.toml";
const SECONDS: f64 = 10.0;
const DT: f64 = 0.1;
/// JuPedSim's default step, and a longer one at which its flows are much the same.
const THEIR_STEPS: [(&str, f64); 2] =
    [("JuPedSim, steps of 0.01 s", 0.01), ("JuPedSim, steps of 0.05 s", 0.05)];

/// Ours includes the search for everyone's route.
pub fn compare(bench: &mut Bench, peers: &Peers) {
    let changes = [format!("world.dt={DT}"), format!("run.ticks={}", (SECONDS / DT).round())];
    let theirs = THEIR_STEPS.map(|(name, dt)| (name, move || peers.jupedsim(dt)));
    bench.compare(
        "a crowd of 10,000",
        "simulated seconds/s",
        ("sillage", &|| Some(SECONDS / run(SCENE, 1, &changes).number("step_seconds"))),
        &theirs
            .each_ref()
            .map(|(name, rate)| ((*name, rate as &dyn Fn() -> Option<f64>), Some(5.0))),
    );
}
