//! The state depends on the scene, the specs and the seed, and on nothing else.

use crate::support::*;
use sillage::{Engine, Layout, Options, Simulation, Summary, Vectors};
use std::path::{Path, PathBuf};

/// Each scene with enough actors to be cut into many batches, for a few ticks.
const RUNS: [(&str, &[&str]); 4] = [
    ("digiflies", &["run.warmup=150", "run.ticks=120", "actors.digifly.params.peckish=590"]),
    ("flocking", &["params.birds=20000", "run.ticks=8"]),
    ("wolf-sheep", &["params.area=9", "run.ticks=50"]),
    ("swarm-torus", &["actors.fish.count=700", "run.ticks=10"]),
];

fn run(scene: &str, changes: &[&str], options: Options) -> Simulation {
    let options = changes.iter().copied().fold(options, Options::set);
    let mut simulation = Simulation::load(format!("scenes/{scene}.toml"), &options).unwrap();
    simulation.run().unwrap();
    simulation
}

fn every_way() -> impl Iterator<Item = Options> {
    let wide = [
        (1, Vectors::Widest),
        (2, Vectors::Avx2),
        (3, Vectors::Widest),
        (8, Vectors::Avx2),
        (5, Vectors::Sse4),
    ];
    let both = |(threads, wide)| {
        [wide, Vectors::Baseline].map(|vectors| Options::new().threads(threads).vectors(vectors))
    };
    wide.into_iter().flat_map(both)
}

#[test]
fn large_scenes_reach_one_hash_on_any_threads_and_vectors() {
    for (scene, changes) in RUNS {
        let expected = run(scene, changes, Options::new().engine(Engine::Reference)).summary();
        for options in every_way() {
            let found = run(scene, changes, options.clone()).summary();
            assert_eq!(found.state_hash, expected.state_hash, "{scene} with {options:?}");
            assert_eq!(found.metrics, expected.metrics, "{scene} with {options:?}");
        }
    }
}

/// A hash that changes is a change of meaning. If the last release had this semantics number, raise
/// it, and put the hashes that this prints in a file of the new name. Then run `.ci/trials`.
fn assert_golden(finish: impl Fn(&Path) -> Summary) {
    let files = std::fs::read_dir("scenes").unwrap().map(|entry| entry.unwrap().path());
    let mut scenes: Vec<_> =
        files.filter(|path| path.extension() == Some("toml".as_ref())).collect();
    scenes.sort();
    let line = |scene: &PathBuf| {
        let Summary { state_hash, ticks, metrics, .. } = finish(scene);
        let metrics = xxhash_rust::xxh3::xxh3_64(format!("{metrics:?}").as_bytes());
        format!("{state_hash} {metrics:016x} {ticks:>5} {}\n", scene.file_stem().unwrap().display())
    };
    let found: String = scenes.iter().map(line).collect();
    let path = format!("tests/data/golden/semantics-{}.txt", sillage::SEMANTICS);
    let golden = std::fs::read_to_string(&path).unwrap_or_default();
    assert!(golden.lines().eq(found.lines()), "{path} does not have these hashes:\n{found}");
}

#[test]
fn every_shipped_scene_meets_its_expectations_and_reaches_its_golden_hash() {
    assert_golden(|scene| {
        assert!(std::fs::read_to_string(scene).unwrap().contains("\n[expect]\n"), "{scene:?}");
        let mut simulation = Simulation::load(scene, &Options::new().threads(1)).unwrap();
        simulation.run_checked().unwrap();
        simulation.summary()
    });
}

fn assert_golden_with_shuffled_rows(cell_scale: f64) {
    assert_golden(|scene| {
        let options = Options::new().threads(1).layout(Layout { cell_scale, shuffles_rows: true });
        let mut simulation = Simulation::load(scene, &options).unwrap();
        simulation.run().unwrap();
        simulation.summary()
    });
}

#[test]
fn the_golden_hashes_hold_with_smaller_cells_and_shuffled_rows() {
    assert_golden_with_shuffled_rows(0.5);
}

#[test]
fn the_golden_hashes_hold_with_larger_cells_and_shuffled_rows() {
    assert_golden_with_shuffled_rows(3.0);
}

#[test]
fn a_fault_is_laid_to_the_lowest_id_that_has_one() {
    let scene = "[world]\nsize = [70, 70]\n".to_owned() + &kind("mite", "A", "count = 3000");
    let spec = "var x = 0.0\nA = set(x: 1 / (id % 100 - 41)).tick.A";
    for options in every_way() {
        let error = try_load(&scene, spec, &options).unwrap().step().unwrap_err();
        assert!(error.to_string().contains("mite 41 at tick 0"), "{error}");
    }
}

#[test]
fn a_runaway_velocity_is_laid_to_the_lowest_id_that_has_one() {
    let spec = "A = when (id % 100 == 41) push!([3e38, 3e38, 0]).tick.A else tick.A";
    let scene = kind("mite", "A", "count = 3000; mass = 0.1");
    let scene = "[world]\nsize = [70, 70]\n".to_owned() + &scene;
    let error = try_load(&scene, spec, &Options::new()).unwrap().step().unwrap_err();
    assert!(error.to_string().contains("mite 41 at tick 0"), "{error}");
}

#[test]
fn births_deaths_contests_signals_and_collisions_give_one_hash() {
    let scene = "[world]\nsize = [90, 90]\nboundary = 'wrap'\n".to_owned()
        + &kind("crab", "A", "count = 3000; radius = 0.3; speed = 0.4");
    let spec = "signal warning: vector\nvar fear = 0.0\n\
                A = took?.spawn!(crab, fear: fear).B else warning?calls.set(fear: count(calls)).steer!(mean(c.value for c in calls)).B else B\n\
                B = when (chance(0.01)) die!.0 else near(crab, 1)?g if (chance(0.2)).take!(nearest(g)).warning!(wander(), range: 3).tick.A else tick.A";
    let hashes = every_way().map(|options| {
        let mut simulation = try_load(&scene, spec, &options).unwrap();
        simulation.advance(25).unwrap();
        assert!(
            simulation.actors().any(|actor| actor.id() > 4000)
                && mean(&numbers(&simulation, "fear")) > 0.5
        );
        simulation.state_hash()
    });
    assert_eq!(hashes.collect::<std::collections::BTreeSet<_>>().len(), 1);
}

#[test]
fn measuring_changes_nothing_and_the_seed_changes_everything() {
    let hash = |changes: &[&str]| run("flocking", changes, Options::new().ticks(20)).state_hash();
    assert_eq!(hash(&[]), hash(&["metrics.luck=last.luck + sum(uniform(0, 1) for b in bird)"]));
    assert_ne!(hash(&[]), hash(&["run.seed=2"]));
}
