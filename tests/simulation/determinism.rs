//! The state depends on the scene, the specs and the seed, and on nothing else.

use crate::support::*;
use sillage::{Engine, Layout, Options, Simulation, Vectors};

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
/// it, and put the hashes that this test prints in a file of the new name.
#[test]
fn every_shipped_scene_reaches_its_golden_hash_in_any_layout() {
    let mut names: Vec<_> =
        std::fs::read_dir("scenes").unwrap().map(|it| it.unwrap().path()).collect();
    names.retain(|path| path.extension() == Some("toml".as_ref()));
    names.sort();
    let mut found = String::new();
    for name in names.iter().map(|path| path.file_stem().unwrap().to_str().unwrap()) {
        let summary = run(name, &[], Options::new()).summary();
        for cell_scale in [0.5, 3.0] {
            let options = Options::new().layout(Layout { cell_scale, shuffles_rows: true });
            let other = run(name, &[], options).summary();
            assert_eq!(other.state_hash, summary.state_hash, "{name} at {cell_scale}");
            assert_eq!(other.metrics, summary.metrics, "{name} at {cell_scale}");
        }
        found += &format!("{} {:>5} {name}\n", summary.state_hash, summary.ticks);
    }
    let path = format!("tests/data/golden/semantics-{}.txt", sillage::SEMANTICS);
    let golden = std::fs::read_to_string(&path).unwrap_or_default();
    assert!(golden.lines().eq(found.lines()), "{path} does not have these hashes:\n{found}");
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
