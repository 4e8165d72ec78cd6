//! How fast actors and scent go, and how that scales.

use crate::others::Peers;
use crate::ours::{peak_memory, profile, run, run_with};
use crate::{BIRDS, Bench};

const STEPS: &str = "M actor-steps/s";
/// What a second thread must bring.
const SCALING: Option<f64> = Some(1.6);

fn rate(scene: &str, threads: usize, changes: &[&str], key: &str) -> Option<f64> {
    let changes: Vec<_> = changes.iter().map(ToString::to_string).collect();
    Some(run(scene, threads, &changes).rate(key))
}

fn serial_share(bench: &mut Bench, title: &str, scene: &str) {
    bench.bound(&format!("{title}, % on one thread"), 5.0, || Some(profile(scene).serial_share()));
}

pub fn flocking(bench: &mut Bench, peers: &Peers) {
    let scene = peers.flocking_scene().unwrap_or(BIRDS.into());
    let birds = |count: u32, ticks: u32, threads| {
        let side = 150.0 * (f64::from(count) / 400.0).sqrt();
        let changes = [
            format!("actors.bird.count={count}"),
            format!("world.size=[{side}, {side}]"),
            format!("run.ticks={ticks}"),
        ];
        Some(run(&scene, threads, &changes).rate("actor_steps"))
    };
    bench.compare(
        "flocking, 100,000 birds and SIMD",
        STEPS,
        ("sillage", &|| birds(100_000, 100, 2)),
        &[
            (("hand-written SIMD", &|| peers.handwritten("2 100000 100 1 2 simd")), Some(0.55)),
            (("sillage, 1 thread", &|| birds(100_000, 100, 1)), SCALING),
        ],
    );
    // Apart, since its long turns would leave the others few.
    bench.compare(
        "flocking, 100,000 birds and krABMaga",
        STEPS,
        ("sillage", &|| birds(100_000, 100, 2)),
        &[
            (("krABMaga, 1 thread", &|| peers.krabmaga(100_000, 1)), Some(18.0)),
            (("krABMaga, 2 threads", &|| peers.krabmaga(100_000, 2)), Some(18.0)),
        ],
    );
    serial_share(bench, "flocking", BIRDS);
    bench.compare(
        "flocking, 400 birds",
        STEPS,
        ("sillage", &|| birds(400, 100, 2)),
        &[(("krABMaga, 1 thread", &|| peers.krabmaga(400, 1)), Some(4.0))],
    );
    bench.compare(
        "flocking, more threads than cores",
        STEPS,
        ("8 threads", &|| birds(100_000, 100, 8)),
        &[(("2 threads", &|| birds(100_000, 100, 2)), Some(0.8))],
    );
    bench.compare(
        "flocking, the first 10 ticks",
        STEPS,
        ("10 million birds", &|| birds(10_000_000, 10, 2)),
        &[(("100,000 birds", &|| birds(100_000, 10, 2)), Some(1.0 / 1.5))],
    );
}

pub fn flocking_in_a_volume(bench: &mut Bench, peers: &Peers) {
    let title = "3D flocking, a million birds";
    let scene = "scenes/bench/flocking-3d.toml";
    bench.compare(
        title,
        STEPS,
        ("sillage", &|| rate(scene, 2, &[], "actor_steps")),
        &[
            (("hand-written SIMD", &|| peers.handwritten("3 1000000 10 1 2 simd 20")), Some(0.55)),
            (("sillage, 1 thread", &|| rate(scene, 1, &[], "actor_steps")), SCALING),
        ],
    );
    serial_share(bench, title, scene);
    bench.bound(&format!("{title}, bytes a bird"), 200.0, || peak_memory(scene, "run.ticks=3"));
}

/// A pair of neighbours must cost no more in an awkward crowd than in an even one.
pub fn cliffs(bench: &mut Bench) {
    let pairs = |changes: &[&str]| {
        let changes: Vec<_> = changes.iter().map(|change| format!("params.{change}")).collect();
        Some(run("scenes/bench/pairs.toml", 2, &changes).metric_rate("pairs"))
    };
    for (name, changes) in [
        ("a dense clump", ["common=3000", "spread=10"]),
        ("a huge sight radius", ["common=3000", "sight=1e6"]),
        ("kinds that see 1 m, 15 m and 500 m", ["short_sighted=50000", "long_sighted=100"]),
    ] {
        bench.compare(
            &format!("no cliff, {name}"),
            "M pairs/s",
            ("this crowd", &|| pairs(&changes)),
            &[(("an even one", &|| pairs(&[])), Some(1.0))],
        );
    }
}

pub fn scent(bench: &mut Bench, peers: &Peers) {
    let title = "scent, 256³";
    let scene = "scenes/bench/scent.toml";
    bench.compare(
        title,
        "M voxels/s",
        ("sillage", &|| rate(scene, 2, &[], "voxel_updates")),
        &[
            (("Devito, masked", &|| peers.devito()), Some(1.0)),
            (("sillage, 1 thread", &|| rate(scene, 1, &[], "voxel_updates")), SCALING),
        ],
    );
    serial_share(bench, title, scene);

    let plume = "scenes/bench/plume.toml";
    let vast = "params.side=4096";
    let snug = "params.side=256";
    bench.compare(
        "a plume",
        "M voxels/s",
        ("in 4096³", &|| rate(plume, 2, &[vast], "voxel_updates")),
        &[(("in 256³", &|| rate(plume, 2, &[snug], "voxel_updates")), Some(0.9))],
    );
    bench.bound("a plume, peak memory in 4096³ over that in 256³", 1.1, || {
        Some(peak_memory(plume, vast)? / peak_memory(plume, snug)?)
    });
}

pub fn digiflies(bench: &mut Bench) {
    let title = "10,000 digiflies";
    let scene = "scenes/bench/digiflies.toml";
    let flies =
        |threads, changes: &[&str]| Some(1e3 * rate(scene, threads, changes, "actor_steps")?);
    bench.compare(
        title,
        "thousand actor-steps/s",
        ("sillage", &|| flies(2, &[])),
        &[
            (("1,000 at that density", &|| flies(2, &["params.flies=1000"])), Some(1.0 / 1.3)),
            (("sillage, 1 thread", &|| flies(1, &[])), SCALING),
        ],
    );
    serial_share(bench, title, scene);
}

pub fn monitors(bench: &mut Bench) {
    let flies = |options| {
        Some(1e3 * run_with("scenes/bench/digiflies.toml", 2, &[], options).rate("actor_steps"))
    };
    bench.compare(
        "monitors on 10,000 digiflies",
        "thousand actor-steps/s",
        ("with their claims judged", &|| flies(&["--monitor"])),
        &[(("without", &|| flies(&[])), Some(1.0 / 1.2))],
    );
}
