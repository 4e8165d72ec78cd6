//! What models other than flocks need: layers, reactions, the lattice, arrays, links and statistics.

mod arrays;
mod lattice;
mod layers;
mod links;
mod names;
mod reactions;
mod statistics;

use crate::support::try_load;
use sillage::{Engine, Options, Simulation, Value};

/// Runs some files on both engines, which must agree, and with every invariant checked.
#[track_caller]
fn run_files(ticks: u64, files: &[(&str, &str)]) -> Simulation {
    let run = |options: Options| {
        let mut simulation = Simulation::from_texts(files, &options.ticks(ticks)).unwrap();
        simulation.run_checked().unwrap();
        simulation
    };
    let compiled = run(Options::new().threads(2));
    let plain = run(Options::new().threads(1).engine(Engine::Reference));
    assert_eq!(compiled.state_hash(), plain.state_hash());
    assert_eq!(compiled.summary().metrics, plain.summary().metrics);
    compiled
}

#[track_caller]
fn run(ticks: u64, scene: &str, spec: &str) -> Simulation {
    run_files(ticks, &[("scene.toml", scene), ("spec.act", spec)])
}

/// What loading, or else the first ticks, must fail with. It must say where.
#[track_caller]
fn refusal(scene: &str, spec: &str) -> String {
    let outcome =
        try_load(scene, spec, &Options::new().threads(1)).and_then(|mut it| it.advance(9));
    let said = outcome.expect_err("it was accepted").to_string();
    assert!(said.contains("scene.toml:") || said.contains("spec.act:"), "{said}");
    said
}

#[track_caller]
fn assert_refused(scene: &str, spec: &str, words: &str) {
    let said = refusal(scene, spec);
    assert!(said.contains(words), "{said}");
}

fn elements(value: Option<Value>) -> Vec<f64> {
    let Some(Value::Array(all)) = value else { panic!("{value:?} is no array") };
    all.iter().map(|element| element.as_number().unwrap()).collect()
}

/// A scene in which some ants run `spec.act`.
fn ants(count: usize, rest: &str) -> String {
    format!("world.size = [12, 10]\nactors.ant = {{ spec = 'spec.act', count = {count} }}\n{rest}")
}
