//! A crowd against JuPedSim, on one thread.

use crate::Bench;
use crate::others::Peers;
use crate::ours::run;

const SCENE: &str = "scenes/bench/crowd.toml";
const SECONDS: f64 = 10.0;
const DT: f64 = 0.1;

/// Ours includes the search for everyone's route.
pub fn compare(bench: &mut Bench, peers: &Peers) {
    let changes = [format!("world.dt={DT}"), format!("run.ticks={}", (SECONDS / DT).round())];
    bench.compare(
        "a crowd of 10,000",
        "simulated seconds/s",
        ("sillage", &|| Some(SECONDS / run(SCENE, 1, &changes).number("step_seconds"))),
        &[
            (("JuPedSim, steps of 0.01 s", &|| peers.jupedsim(0.01)), Some(5.0)),
            // At this step its flows through doors are 6 to 9% short of those at its default.
            (("JuPedSim, steps of 0.05 s", &|| peers.jupedsim(0.05)), None),
        ],
    );
}
