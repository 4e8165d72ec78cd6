//! Steering, richer bodies, routes, and the scenes of fish and birds.

mod bodies;
mod evasion;
mod landscape;
mod obstacles;
mod reef;
mod routes;
mod scenes;
mod steering;

use sillage::{Options, Simulation};

fn shipped(scene: &str, changes: &[&str]) -> Simulation {
    let options = changes.iter().copied().fold(Options::new().threads(1), Options::set);
    Simulation::load(format!("scenes/{scene}.toml"), &options).unwrap()
}

/// A value before the first tick and after each.
fn series<T>(mut simulation: Simulation, ticks: u64, read: impl Fn(&Simulation) -> T) -> Vec<T> {
    let mut values = vec![read(&simulation)];
    for _ in 0..ticks {
        simulation.step().unwrap();
        values.push(read(&simulation));
    }
    values
}

fn first(simulation: &Simulation) -> sillage::Actor<'_> {
    simulation.actors().next().unwrap()
}

fn place(simulation: &Simulation) -> glam::DVec3 {
    first(simulation).position().into()
}

fn velocity(simulation: &Simulation) -> glam::DVec3 {
    glam::Vec3::from(first(simulation).velocity()).as_dvec3()
}

#[track_caller]
fn assert_close(found: f64, expected: f64, share: f64) {
    assert!((found - expected).abs() <= share * expected.abs(), "{found} is not {expected}");
}

#[track_caller]
fn assert_refused(scene: &str, spec: &str, words: &str) {
    let error =
        crate::support::try_load(scene, spec, &Options::new()).err().expect(words).to_string();
    assert!(error.contains(words) && error.contains('^'), "{error}");
}
