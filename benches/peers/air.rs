//! The wind's solver, and filaments.

use crate::Bench;
use crate::others::Peers;
use crate::ours::run;

pub fn compare(bench: &mut Bench, peers: &Peers) {
    bench.compare(
        "wind round a block in 128³, 1 thread",
        "solves/s",
        ("sillage", &|| Some(1.0 / run("scenes/bench/wind.toml", 1, &[]).number("seconds"))),
        &[(("pyamg", &|| Some(1.0 / peers.pyamg_seconds()?)), Some(3.0))],
    );
    bench.compare(
        "2,000 filaments and 1,000 noses, 1 thread",
        "ticks/s",
        ("sillage", &|| Some(run("scenes/bench/filaments.toml", 1, &[]).rate("ticks") * 1e6)),
        &[(("pompy", &|| peers.pompy()), Some(100.0))],
    );
}
