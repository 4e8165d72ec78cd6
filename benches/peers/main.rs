//! Times Sillage in turns with its peers, and prints medians and ratios. See docs/performance.md.
//!
//! `cargo bench --bench peers [-- WORD]` runs the comparisons whose titles have the word in them.

mod memory;
mod others;
mod ours;
mod recording;

use others::Peers;
use ours::{reduction_seconds, run, state_rate};
use std::process::ExitCode;

const TURNS: usize = 5;
const BIRDS: &str = "scenes/bench/flocking.toml";

/// Something to measure. It gives nothing if it is not to be had here.
type Side<'a> = (&'a str, &'a dyn Fn() -> Option<f64>);

struct Bench {
    filter: String,
    is_met: bool,
}

impl Bench {
    /// Compares the first side's rate with each other's. `least` is the ratio to reach, if there is one.
    fn compare(
        &mut self,
        title: &str,
        unit: &str,
        ours: Side<'_>,
        others: &[(Side<'_>, Option<f64>)],
    ) {
        if !title.contains(&self.filter) {
            return;
        }
        let sides: Vec<_> = [ours].into_iter().chain(others.iter().map(|other| other.0)).collect();
        let turns: Vec<Vec<_>> =
            (0..TURNS).map(|_| sides.iter().map(|(_, measure)| measure()).collect()).collect();
        let median = |side: usize| {
            let mut rates = turns.iter().map(|turn| turn[side]).collect::<Option<Vec<_>>>()?;
            rates.sort_by(f64::total_cmp);
            Some(rates[TURNS / 2])
        };
        let Some(own) = median(0) else {
            return println!("{title}: skipped, for want of the peers' folder\n");
        };
        println!("{title}, in {unit}\n  {:28}{own:10.3}", ours.0);
        for (side, ((name, _), least)) in others.iter().enumerate() {
            let Some(theirs) = median(side + 1) else {
                println!("  {name:28}   skipped");
                continue;
            };
            let is_met = least.is_none_or(|least| own / theirs >= least);
            let verdict = least.map_or(String::new(), |least| {
                format!(", {} {least:.2}", if is_met { "meets" } else { "MISSES" })
            });
            println!("  {name:28}{theirs:10.3}   ratio {:.2}{verdict}", own / theirs);
            self.is_met &= is_met;
        }
        println!();
    }

    /// Measures once something that must stay under `most`.
    fn bound(&mut self, title: &str, most: f64, measure: impl FnOnce() -> Option<f64>) {
        if !title.contains(&self.filter) {
            return;
        }
        let Some(found) = measure() else { return println!("{title}: skipped\n") };
        println!("{title}: {found:.2}, {} {most}\n", if found < most { "under" } else { "OVER" });
        self.is_met &= found < most;
    }
}

fn main() -> ExitCode {
    let filter =
        std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let (mut bench, peers) = (Bench { filter, is_met: true }, Peers::find());
    flocking(&mut bench, &peers);
    populations(&mut bench);
    let scent = || Some(run("scenes/bench/scent.toml", 2, &[]).rate("voxel_updates"));
    bench.compare(
        "scent, 256³",
        "M voxels/s",
        ("sillage", &scent),
        &[(("Devito, masked", &|| peers.devito()), Some(0.8))],
    );
    checking(&mut bench, &peers);
    recording::costs(&mut bench);
    recording::endurance(&mut bench);
    if bench.is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn flocking(bench: &mut Bench, peers: &Peers) {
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
        "flocking, 100,000 birds",
        "M actor-steps/s",
        ("sillage", &|| birds(100_000, 100, 2)),
        &[
            (("krABMaga, 1 thread", &|| peers.krabmaga(100_000, 1)), Some(10.0)),
            (("krABMaga, 2 threads", &|| peers.krabmaga(100_000, 2)), Some(10.0)),
            (("hand-written SIMD", &|| peers.handwritten("2 100000 100 1 2 simd")), None),
            (("sillage, 1 thread", &|| birds(100_000, 100, 1)), None),
        ],
    );
    bench.compare(
        "flocking, 400 birds",
        "M actor-steps/s",
        ("sillage", &|| birds(400, 100, 2)),
        &[(("krABMaga, 1 thread", &|| peers.krabmaga(400, 1)), None)],
    );
}

fn populations(bench: &mut Bench) {
    let meadow = |area: u32| {
        Some(
            run(
                "scenes/wolf-sheep.toml",
                1,
                &[format!("params.area={area}"), "run.ticks=300".into()],
            )
            .rate("actor_steps"),
        )
    };
    bench.compare(
        "wolves and sheep, 1 thread",
        "M actor-steps/s",
        ("100 times the area", &|| meadow(100)),
        &[(("as shipped", &|| meadow(1)), Some(1.0 / 1.5))],
    );
    let among = |stones: u32| {
        let changes = [
            "params.birds=10000".into(),
            "run.ticks=200".into(),
            format!("actors.stone.count={stones}"),
        ];
        Some(run(BIRDS, 2, &changes).rate("ticks") * 1e6)
    };
    bench.compare(
        "idle actors beside 10,000 birds",
        "ticks/s",
        ("a million", &|| among(1_000_000)),
        &[(("none", &|| among(0)), Some(0.8))],
    );
}

fn checking(bench: &mut Bench, peers: &Peers) {
    let scheduler = peers.scheduler();
    let generation = || scheduler.as_deref().map(state_rate);
    bench.compare(
        "scheduler, generation",
        "M states/s",
        ("sillage", &generation),
        &[(("SPIN", &|| peers.spin()), Some(2.0))],
    );
    for by in ["strong", "branching"] {
        let ours = || Some(1.0 / reduction_seconds(scheduler.as_deref()?, by));
        let merc = || Some(1.0 / peers.merc_seconds(by)?);
        bench.compare(
            &format!("scheduler, {by} reduction"),
            "reductions/s",
            ("sillage", &ours),
            &[(("merc", &merc), Some(1.0))],
        );
        bench.bound(&format!("scheduler, {by} reduction, peak MB"), 300.0, || {
            memory::peaks(&["lts", scheduler.as_deref()?, "--minimize", by])?.0.pop()
        });
    }
}
