//! Times 100 walkers that look through their cameras at every tick, against a bare loop over the
//! same rays. Both use one thread. It fails if the target is missed.

use glam::{DVec3, Vec3};
use sillage::{Options, Simulation};
use std::process::ExitCode;
use std::time::Instant;

const TICKS: u32 = 60;
const RUNS: usize = 5;
const LEAST_SHARE: f64 = 0.5;
/// The camera of `specs/walker.act`.
const SIZE: [u32; 2] = [64, 48];
const RANGE: f64 = 80.0;
const ABOVE: f64 = 1.3;

const SCENE: &str = r#"
world.dt = 0.5
solids = [{ shape = "town" }]

[actors.walker]
spec = "staring.act"
count = 100
at = "rotate([uniform(-2, 2), uniform(-50, 50), 1], if chance(0.5) then 90deg else 0)"
radius = 0.3
walks = true
"#;

/// The rays and the matching that the walker needs for itself are timed, but not counted.
const SPEC: &str = r#"
use "walker.act"
var depth = 0.0
Staring = Learn | Stare
Stare = frame(eyes)?pixels.set(depth: mean(pixel.depth for pixel in pixels)).tick.Stare
"#;

fn main() -> ExitCode {
    let mut runs: Vec<_> = (0..RUNS).map(|_| rays_a_second()).collect();
    runs.sort_by(|first, second| (first[0] / first[1]).total_cmp(&(second[0] / second[1])));
    let [walkers, bare] = runs[RUNS / 2];
    let shares = runs.iter().map(|run| run[0] / run[1]);
    println!("walkers: {:.2} million rays a second", walkers / 1e6);
    println!("bare loop: {:.2} million rays a second", bare / 1e6);
    println!(
        "share: {:.2}, the median of {:.2?} (target: {LEAST_SHARE})",
        walkers / bare,
        shares.collect::<Vec<_>>()
    );
    if walkers / bare >= LEAST_SHARE { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Of the walkers, and of the bare loop. They take turns, a tick at a time.
fn rays_a_second() -> [f64; 2] {
    let walker = include_str!("../specs/walker.act");
    let files = [("scene.toml", SCENE), ("staring.act", SPEC), ("walker.act", walker)];
    let mut town = Simulation::from_texts(&files, &Options::new().threads(1)).expect("it loads");
    let mut seconds = [0.0; 2];
    let mut rays = 0.0;
    for _ in 0..TICKS {
        let cameras: Vec<_> = town.actors().map(|it| (it.position(), it.heading())).collect();
        let start = Instant::now();
        let bare: f64 = cameras.iter().map(|(at, ahead)| mean_depth(&town, *at, *ahead)).sum();
        seconds[1] += start.elapsed().as_secs_f64();

        let start = Instant::now();
        town.step().expect("it runs");
        seconds[0] += start.elapsed().as_secs_f64();
        rays += cameras.len() as f64 * f64::from(SIZE[0] * SIZE[1]);

        // The walkers also see each other, which takes a little off their depths.
        let seen: f64 = town.actors().filter_map(|it| it.var("depth")?.as_number()).sum();
        assert!((seen / bare - 1.0).abs() < 0.005, "the rays differ: {seen} against {bare}");
    }
    seconds.map(|seconds| rays / seconds)
}

fn mean_depth(town: &Simulation, at: [f64; 3], heading: [f32; 3]) -> f64 {
    let eye = DVec3::from(at) + ABOVE * DVec3::Z;
    let ahead = Vec3::from(heading).as_dvec3();
    let left = DVec3::Z.cross(ahead);
    let [width, height] = SIZE.map(f64::from);
    let mut sum = 0.0;
    for row in 0..SIZE[1] {
        let middle = ahead + DVec3::Z * ((height - 1.0 - 2.0 * f64::from(row)) / width);
        for column in 0..SIZE[0] {
            let way = middle + left * ((width - 1.0 - 2.0 * f64::from(column)) / width);
            sum += town.look(eye.into(), way.into(), RANGE).map_or(RANGE, |far| far / way.length());
        }
    }
    sum / (width * height)
}
