//! This build against that of the last release, which `SILLAGE_RELEASED` names.

use crate::others::Peers;
use crate::ours::{Report, scratch, start};
use crate::{BIRDS, Bench};
use std::path::{Path, PathBuf};
use std::time::Instant;

pub fn released() -> Option<PathBuf> {
    std::env::var_os("SILLAGE_RELEASED").map(PathBuf::from)
}

pub fn compare(bench: &mut Bench, peers: &Peers) {
    let ours = Path::new(env!("CARGO_BIN_EXE_sillage"));
    let released = released();

    for threads in [1, 2] {
        let rate = |program: &Path| run(program, BIRDS, threads).rate("actor_steps");
        bench.compare(
            &format!("the release, flocking, threads: {threads}"),
            "M actor-steps/s",
            ("this build", &|| Some(rate(ours))),
            &[(("released", &|| released.as_deref().map(rate)), Some(0.85))],
        );
    }

    // By the wall clock, since the release leaves some of the metrics' time out of its report.
    let scene = peers.measuring_scene().unwrap_or("scenes/bench/metrics.toml".into());
    let rate = |program: &Path| {
        let start = Instant::now();
        run(program, &scene, 2);
        1.0 / start.elapsed().as_secs_f64()
    };
    bench.compare(
        "the release, metrics at every tick",
        "runs/s",
        ("this build", &|| Some(rate(ours))),
        &[(("released", &|| released.as_deref().map(rate)), Some(10.0))],
    );

    let dungeon = peers.dungeon_scene();
    let rate = |program: &Path| {
        let report = run_with(program, dungeon.as_deref()?, 1, &["--ticks", "1"]);
        Some(1.0 / report.number("step_seconds"))
    };
    bench.compare(
        "the release, routes for 300 in a dungeon",
        "first ticks/s",
        ("this build", &|| rate(ours)),
        &[(("released", &|| released.as_deref().and_then(rate)), Some(20.0))],
    );
}

pub fn run(program: &Path, scene: &str, threads: usize) -> Report {
    run_with(program, scene, threads, &[])
}

fn run_with(program: &Path, scene: &str, threads: usize, more: &[&str]) -> Report {
    let (_kept, folder) = scratch();
    let threads = threads.to_string();
    let options = ["--no-picture", "--set", "record=false", "--threads", &threads];
    start(program, &[&["run", scene, "--out", &folder], &options[..], more].concat())
}
