//! Cameras, patterns, towns, atlases, and the walker who uses them all.

mod atlas;
mod camera;
mod files;
mod walks;

use sillage::{Error, Options, Simulation};

fn try_load(scene: &str, spec: &str) -> Result<Simulation, Error> {
    Simulation::from_texts(&[("scene.toml", scene), ("spec.act", spec)], &Options::new().threads(1))
}

fn after(ticks: u64, scene: &str, spec: &str) -> Simulation {
    let mut simulation = try_load(scene, spec).unwrap_or_else(|error| panic!("{error}"));
    simulation.advance(ticks).unwrap_or_else(|error| panic!("{error}"));
    simulation
}

/// Vars of the first actor.
fn vars<const N: usize>(simulation: &Simulation, names: [&str; N]) -> [f64; N] {
    let actor = simulation.actors().next().unwrap();
    names.map(|name| actor.var(name).expect(name).as_number().unwrap())
}

/// The kind that runs `spec.act`.
fn seer(at: &str, heading: &str) -> String {
    format!("[actors.seer]\nspec = 'spec.act'\nat = {at}\nheading = {heading}\n")
}

#[track_caller]
fn assert_near<const N: usize>(found: [f64; N], expected: [f64; N], margin: f64) {
    let is_near = found.iter().zip(expected).all(|(found, it)| (found - it).abs() <= margin);
    assert!(is_near, "{found:?} is not {expected:?}");
}

#[track_caller]
fn assert_refused(scene: &str, spec: &str, words: &str) {
    let error = try_load(scene, spec).and_then(|mut run| run.advance(2)).expect_err(words);
    let problem = &error.problems()[0];
    assert!(problem.message.contains(words) && problem.location.is_some(), "{error}");
}
