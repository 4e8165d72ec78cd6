//! What recording costs, how sweeps scale, and whether memory stays flat.

use crate::ours::{scratch, sillage};
use crate::{Bench, memory};
use std::time::Instant;

/// Runs a second, from the start of the process to its end.
fn rate(line: &str) -> Option<f64> {
    let (_kept, folder) = scratch();
    let arguments: Vec<_> = line.split(' ').chain(["--out", &folder]).collect();
    let start = Instant::now();
    sillage(&arguments);
    Some(1.0 / start.elapsed().as_secs_f64())
}

pub fn costs(bench: &mut Bench) {
    for (name, scene) in [
        ("wolves and sheep", "wolf-sheep.toml --ticks 20000"),
        ("100,000 birds", "bench/flocking.toml"),
        ("digiflies", "digiflies.toml"),
    ] {
        let line = format!("run scenes/{scene} --no-picture");
        bench.compare(
            &format!("recording, {name}"),
            "runs/s",
            ("by default", &|| rate(&line)),
            &[(("with none", &|| rate(&format!("{line} --set record=false"))), Some(1.0 / 1.1))],
        );
    }
    let sweep = |threads: u32| {
        let line = "sweep scenes/vicsek.toml --vary params.noise=1..4 --replicates 8";
        rate(&format!("{line} --threads {threads}"))
    };
    bench.compare(
        "sweep of 32 runs",
        "sweeps/s",
        ("2 threads", &|| sweep(2)),
        &[(("1 thread", &|| sweep(1)), Some(1.8))],
    );
}

pub fn endurance(bench: &mut Bench) {
    bench.bound("a million ticks, peak memory at the end over that halfway", 1.1, || {
        let (_kept, folder) = scratch();
        let scene = ["run", "scenes/wolf-sheep.toml", "--ticks", "1000000", "--threads", "1"];
        let (peaks, report) =
            memory::peaks(&[&scene[..], &["--no-picture", "--out", &folder]].concat())?;
        let tenths: Vec<_> = (1..=10).map(|tenth| peaks[peaks.len() * tenth / 10 - 1]).collect();
        println!("MB after each tenth: {tenths:.1?}; alive at the end: {}", report["kinds"]);
        Some(tenths[9] / tenths[4])
    });
}
