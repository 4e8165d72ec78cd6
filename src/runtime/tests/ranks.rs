//! Several ranks against one process.

use crate::base::diagnostic::Error;
use crate::base::ranks::threads::on_ranks;
use crate::fuzzing::programs::{generate, scene};
use crate::runtime::{Options, Simulation};
use crate::scent::Ledger;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

const UNLIKE_OURS: [&str; 3] = ["gossip", "smelter", "station"];

fn unlike_ours(name: &str) -> PathBuf {
    format!("tests/data/ranks/{name}.toml").into()
}

/// What each of so many ranks comes to, which must be the same.
fn on<T: Send + PartialEq + std::fmt::Debug>(
    count: usize,
    work: impl Fn(Options) -> Result<T, Error> + Sync,
) -> Result<T, Error> {
    let mut all = on_ranks(count, |ranks| {
        let options = Options::new().threads(1 + ranks.rank() % 2).on(ranks.clone());
        ranks.together(|| work(options))
    });
    assert!(all.iter().all(|own| *own == all[0]), "the ranks disagree: {all:?}");
    all.swap_remove(0)
}

/// All that is promised to the last bit, and then the ledgers.
fn results(simulation: &Simulation) -> (Value, Vec<Ledger>) {
    let mut summary = simulation.summary();
    (summary.step_seconds, summary.voxel_updates) = (0.0, 0);
    let ledgers: Vec<_> = summary.scents.drain(..).map(|(_, ledger)| ledger).collect();
    let present: Vec<_> = ledgers.iter().map(|ledger| ledger.present).collect();
    let problems =
        [simulation.unmet_expectations(), simulation.missing_values(), simulation.breaches()];
    let problems: Vec<_> = problems.concat().iter().map(ToString::to_string).collect();
    (json!([summary, present, problems]), ledgers)
}

fn assert_same(found: &(Value, Vec<Ledger>), expected: &(Value, Vec<Ledger>), what: &str) {
    assert_eq!(found.0, expected.0, "{what}");
    for (found, expected) in found.1.iter().zip(&expected.1) {
        let terms =
            |it: &Ledger| [it.emitted, it.decayed, it.escaped, it.pruned, it.absorbed, it.reacted];
        for (found, expected) in terms(found).into_iter().zip(terms(expected)) {
            assert!(
                (found - expected).abs() <= 1e-9 * expected.abs(),
                "{what}: {found} for {expected}"
            );
        }
    }
}

fn run(scene: &Path, options: &Options) -> Result<(Value, Vec<Ledger>), Error> {
    let mut simulation = Simulation::load(scene, options)?;
    simulation.run().map(|()| results(&simulation))
}

#[test]
fn every_shipped_scene_that_is_not_refused_has_one_hash_on_1_2_3_and_8_ranks() {
    let paths = std::fs::read_dir("scenes").unwrap().map(|entry| entry.unwrap().path());
    let mut scenes: Vec<_> = paths.filter(|it| it.extension() == Some("toml".as_ref())).collect();
    scenes.sort();
    let mut refused = Vec::new();
    for scene in scenes {
        let shortened = |options: Options| run(&scene, &options.ticks(40).set("run.warmup=20"));
        let expected = on(1, shortened).unwrap();
        for count in [2, 3, 8] {
            match on(count, shortened) {
                Ok(found) => assert_same(&found, &expected, &format!("{scene:?} on {count}")),
                Err(error) => {
                    assert!(
                        error.to_string().contains("cannot be run on several ranks"),
                        "{error}"
                    );
                    refused.push(scene.file_stem().unwrap().display().to_string());
                    break;
                }
            }
        }
    }
    assert_eq!(refused, ["epidemic", "leader", "paddle", "porgy", "schooling", "sugarscape"]);
}

#[test]
fn scenes_unlike_ours_have_one_hash_at_every_tick() {
    for scene in UNLIKE_OURS.map(unlike_ours) {
        let history = |options: Options| {
            let mut simulation = Simulation::load(&scene, &options.monitor())?;
            let mut history = vec![results(&simulation)];
            while simulation.ticks_left() > 0 {
                simulation.step()?;
                history.push(results(&simulation));
            }
            Ok(history)
        };
        let expected = on(1, history).unwrap();
        for count in [2, 3, 8] {
            for (tick, found) in on(count, history).unwrap().iter().enumerate() {
                assert_same(
                    found,
                    &expected[tick],
                    &format!("{scene:?} on {count} at tick {tick}"),
                );
            }
        }
    }
}

#[test]
fn a_state_goes_on_from_any_number_of_ranks_on_any_other() {
    for scene in UNLIKE_OURS.map(unlike_ours) {
        let expected = on(1, |options| run(&scene, &options)).unwrap();
        let mut state = Vec::new();
        let mut found = None;
        for (count, ticks) in [(3, 7), (1, 1), (8, 12), (2, 1), (5, 9), (1, 3), (4, u64::MAX)] {
            let mut ends = on_ranks(count, |ranks| {
                let options = Options::new().threads(1).on(ranks);
                let mut simulation = Simulation::load(&scene, &options).unwrap();
                if !state.is_empty() {
                    simulation = simulation.with_state(simulation.seed(), &state).unwrap();
                }
                simulation.advance(ticks.min(simulation.ticks_left())).unwrap();
                (simulation.state(), (simulation.ticks_left() == 0).then(|| results(&simulation)))
            });
            (state, found) = ends.swap_remove(0);
        }
        assert_same(&found.unwrap(), &expected, &format!("{scene:?}"));
    }
}

/// `SILLAGE_SPECS` asks for more.
#[test]
fn generated_programs_have_one_hash_or_one_fault_on_1_2_3_and_8_ranks() {
    let specs = std::env::var("SILLAGE_SPECS").map_or(20, |count| count.parse().unwrap());
    let mut faults = 0;
    for seed in 0..specs {
        let scene = scene(seed).replace("[links.pal]\n", "");
        let without_links = [
            ("linked(pal)", "near(bee, 3)"),
            ("unlink!(pal, ", "take!("),
            ("link!(pal, ", "take!("),
        ];
        let spec =
            without_links.iter().fold(generate(seed), |spec, (old, new)| spec.replace(old, new));
        let history = |options: Options| {
            let mut simulation =
                Simulation::from_texts(&[("a.toml", &scene), ("spec.act", &spec)], &options)?;
            Ok(Vec::from_iter((0..8).map(|_| simulation.step().map(|()| simulation.state_hash()))))
        };
        let expected = on(1, history).unwrap();
        faults += u64::from(expected[7].is_err());
        for count in [2, 3, 8] {
            assert_eq!(on(count, history).unwrap(), expected, "seed {seed} on {count}:\n{spec}");
        }
    }
    assert!(faults < specs / 2, "{faults} of {specs} had a fault");
}

fn outcome(count: usize, scene: &str, spec: &str) -> Result<String, Error> {
    on(count, |options| {
        let scene = format!("world.size = [64, 48]\nrun.ticks = 9\n{scene}");
        let mut simulation =
            Simulation::from_texts(&[("a.toml", &scene), ("a.act", spec)], &options)?;
        simulation.run().map(|()| simulation.state_hash())
    })
}

#[test]
fn a_fault_on_any_rank_is_the_one_that_one_process_has() {
    const BEES: &str = "actors.bee = { spec = 'a.act', count = 200 }";
    let cases = [
        (BEES, "var n = 0.0\nA = set(n: 1 / (id % 37 + 4 - now)).tick.A", "bee 0 at tick 4"),
        (
            BEES,
            "var n = 0.0\nA = set(n: 1 / (if id > 90 then now - 3 else 1)).tick.A",
            "bee 91 at tick 3",
        ),
        (BEES, "var n = 1 / (if id > 150 then 0 else 1)\nA = 0", "bee 151"),
        (BEES, "var n = 1 / (if id > 333 then 0 else 1)\nA = spawn!(bee).tick.A", "bee 334"),
        (
            "actors.bee = { spec = 'a.act', count = 200, mass = 0.001 }",
            "A = when (id > 12) push!([3e38, 0]).tick.A else 0",
            "bee 13 at tick 0",
        ),
        (
            "layers.heat.next = '1 / (if position.y > 20 and now == 5 then 0 else 1)'",
            "",
            "[0.5, 20.5]",
        ),
        ("scents.musk.initial = '30 - position.x'", "", "[30.5, 0.5]"),
        ("actors.ox = { count = 230, radius = 'uniform(1.5, 2)' }", "", "there was room for"),
        (
            "actors.ox = { count = 230, radius = 1.9, layout = 'grid' }",
            "",
            "in rows there was room",
        ),
        (
            "solids = [{ shape = 'box', size = [9, 9], at = [50, 9] }]\n\
                actors.ox = { count = 50, region = { at = [50, 9], size = [4, 4] } }",
            "",
            "it has no free space",
        ),
        (
            "run.max_actors = 500\nactors.bee = { spec = 'a.act', count = 200 }",
            "A = spawn!(bee).tick.A",
            "grown to 800",
        ),
    ];
    for (scene, spec, words) in cases {
        let expected = outcome(1, scene, spec).unwrap_err();
        assert!(expected.to_string().contains(words), "{expected}");
        for count in [2, 3, 8] {
            assert_eq!(outcome(count, scene, spec).unwrap_err(), expected, "on {count}");
        }
    }
}

#[test]
fn what_ranks_cannot_run_is_refused_by_name() {
    const BEES: &str = "actors.bee = { spec = 'a.act', count = 9 }";
    let cases = [
        ("[links.pal]", "", "links"),
        (
            "solids = [{ shape = 'sphere', radius = 2, keyframes = [{ time = 0 }, { time = 9, at = [4, 3] }] }]",
            "",
            "a moving solid",
        ),
        ("scents.musk.track = true", "", "a scent with `track`"),
        (
            "actors.ox.count = 3\nmetrics.m = 'sum(count(a.id < b.id for b in ox) for a in ox)'",
            "",
            "a run over all actors within another",
        ),
        (BEES, "A = near(bee, 64)?.tick.A", "a reach of 64 m"),
        (BEES, "signal hum\nA = hum!(range: 99).tick.A", "a reach of 99 m"),
    ];
    for (scene, spec, name) in cases {
        outcome(1, scene, spec).unwrap();
        let error = outcome(2, scene, spec).unwrap_err();
        assert!(
            error.problems()[0].message.starts_with(name) && error.problems()[0].location.is_some(),
            "{error}"
        );
    }
}

#[test]
fn a_flock_that_gathers_in_a_corner_stays_evenly_shared_and_no_rank_has_it_all() {
    let scene = "world.size = [400, 400]\nactors.bird = { spec = 'a.act', count = 6000 }\n\
        scents.musk.diffusivity = 0.1\nsources = [{ scent = 'musk', carried_by = 'bird', rate = 1 }]";
    let spec = "var seen = 0\nA = move!(-0.04 * position).(near(bird, 1)?all.set(seen: count(all)).tick.A else tick.A)";
    let ends = on_ranks(8, |ranks| {
        let options = Options::new().threads(1).on(ranks);
        let mut flock =
            Simulation::from_texts(&[("a.toml", scene), ("a.act", spec)], &options).unwrap();
        flock.advance(50).unwrap();
        let farthest = flock.actors().flat_map(|it| it.position()).fold(0.0, f64::max);
        (flock.sharing().unwrap(), farthest, flock.view().scent_voxels())
    });
    let scent: u64 = ends.iter().map(|end| end.2).sum();
    for (sharing, farthest, own_scent) in ends {
        assert!(farthest < 55.0 && sharing.most_uneven < 1.2, "{}", sharing.most_uneven);
        assert!(sharing.ranks.iter().all(|it| it.ghosts > 0 && it.actors + it.ghosts < 1500));
        assert!(own_scent < scent / 4);
    }
}
