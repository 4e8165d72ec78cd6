//! Times Sillage in turns with its peers, and prints medians and ratios. See docs/performance.md.
//!
//! `cargo bench --bench peers [-- WORD]` runs the comparisons whose titles have the word in them.

mod air;
mod crowds;
mod lattice;
mod memory;
mod others;
mod ours;
mod recording;
mod release;
mod senses;
mod speed;

use others::Peers;
use ours::{reduction_seconds, run, state_rate};
use std::process::ExitCode;
use std::time::{Duration, Instant};

/// Each comparison takes three turns, and more while it has not taken this long. On a shared
/// machine a median of few turns is mostly luck.
const PATIENCE: Duration = Duration::from_secs(15);
const MOST_TURNS: usize = 101;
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
        let start = Instant::now();
        let mut turns = Vec::<Vec<_>>::new();
        while turns.len() < 3
            || turns.len() % 2 == 0
            || turns.len() < MOST_TURNS && start.elapsed() < PATIENCE
        {
            turns.push(sides.iter().map(|(_, measure)| measure()).collect());
        }
        let median = |side: usize| {
            let mut rates = turns.iter().map(|turn| turn[side]).collect::<Option<Vec<_>>>()?;
            rates.sort_by(f64::total_cmp);
            Some(rates[turns.len() / 2])
        };
        let Some(own) = median(0) else {
            return println!("{title}: skipped, for want of the peers' folder\n");
        };
        println!("{title}, in {unit}, over {} turns\n  {:28}{own:10.3}", turns.len(), ours.0);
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
    let mut bench = Bench { filter, is_met: true };
    let peers = Peers::find();
    speed::flocking(&mut bench, &peers);
    speed::flocking_in_a_volume(&mut bench, &peers);
    speed::cliffs(&mut bench);
    speed::scent(&mut bench, &peers);
    air::compare(&mut bench, &peers);
    speed::digiflies(&mut bench);
    speed::monitors(&mut bench);
    release::compare(&mut bench, &peers);
    senses::compare(&mut bench);
    populations(&mut bench);
    lattice::compare(&mut bench, &peers);
    crowds::compare(&mut bench, &peers);
    checking(&mut bench, &peers);
    recording::costs(&mut bench);
    recording::endurance(&mut bench);
    if bench.is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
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
