//! The shipped walker, in a few towns. `.ci/walker` tries twenty.

use sillage::{Engine, Options, Simulation};
use std::collections::BTreeSet;

fn walk(scene: &str, changes: &[&str], options: Options) -> Simulation {
    let change =
        |options: Options, it: &&str| options.set(it.replace("my.", "actors.walker.params."));
    let options = changes.iter().fold(options, change);
    let mut simulation = Simulation::load(format!("scenes/walker-{scene}.toml"), &options).unwrap();
    simulation.run().unwrap();
    simulation
}

fn metric(simulation: &Simulation, name: &str) -> f64 {
    simulation.metric(name).unwrap().as_number().unwrap()
}

/// In four towns.
fn right(scene: &str, changes: &[&str]) -> f64 {
    let runs = (1..=4).map(|seed| walk(scene, changes, Options::new().threads(1).seed(seed)));
    runs.inspect(|run| assert_eq!(metric(run, "walks"), 2.0))
        .map(|run| metric(&run, "route_correct"))
        .sum()
}

#[test]
fn both_matchers_repeat_the_route_and_the_robust_one_joins_it_from_another_street() {
    assert_eq!(right("same-route", &["my.matcher=paper"]), 4.0);
    assert_eq!(right("same-route", &[]), 4.0);
    assert_eq!(right("other-start", &[]), 4.0);
}

#[test]
fn it_is_lost_without_its_memory_or_among_houses_that_are_alike() {
    for control in ["my.forget=true", "my.lasts=30", "params.alike=true"] {
        assert!(right("other-start", &[control]) <= 1.0, "{control}");
    }
}

#[test]
fn the_spec_reads_nothing_of_where_it_truly_is() {
    let spec = std::fs::read_to_string("specs/walker.act").unwrap();
    let code: String =
        spec.lines().filter_map(|line| line.split('#').next()).collect::<Vec<_>>().join("\n");
    let code = code.replace("rotate(heading,", "");
    let words: Vec<_> = code.split(|it: char| !it.is_alphanumeric() && it != '_').collect();
    for word in ["position", "heading", "velocity", "self", "extent", "near", "surface", "use"] {
        assert!(!words.contains(&word), "{word}");
    }
}

#[test]
fn the_second_walk_starts_from_another_street_and_never_quite_square_with_it() {
    let start = |scene, seed| {
        let run = walk(scene, &["run.until='walks == 1'"], Options::new().threads(1).seed(seed));
        let walker = run.actors().next().unwrap();
        let [x, y, _] = walker.position();
        let [east, north, _] = walker.heading();
        // The sine of its heading, from the nearest axis.
        let askew = east.abs().min(north.abs());
        assert!(askew > 0.0 && askew < 10f32.to_radians().sin(), "{askew}");
        assert!(x * f64::from(east) + y * f64::from(north) < -13.0, "it faces the crossing");
        [x, y].map(|part| (part / 14.0).round() as i32)
    };
    assert_eq!(start("same-route", 1), [0, -1]);
    let streets: BTreeSet<_> = (1..=8).map(|seed| start("other-start", seed)).collect();
    assert_eq!(streets, BTreeSet::from([[1, 0], [0, 1], [-1, 0]]));
}

#[test]
fn many_walkers_reach_one_state_on_any_threads_and_either_engine() {
    let crowd =
        ["actors.walker.count=10", "actors.walker.at='[uniform(-2, 2), uniform(-16, -12), 1]'"];
    let hash = |options: Options| walk("same-route", &crowd, options.ticks(70)).state_hash();
    assert_eq!(
        hash(Options::new().threads(1).engine(Engine::Reference)),
        hash(Options::new().threads(3))
    );
}
