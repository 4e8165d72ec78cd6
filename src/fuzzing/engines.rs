//! The compiled engine against the reference interpreter.

use crate::{Engine, Error, Options, Simulation, Vectors};

/// The hash after each tick, or the fault that ended the run.
pub fn history(
    scene: &str,
    spec: &str,
    options: &Options,
) -> (Vec<Result<String, Error>>, Simulation) {
    let files = [("scene.toml", scene), ("spec.act", spec)];
    let mut simulation =
        Simulation::from_texts(&files, options).unwrap_or_else(|error| panic!("{error}\n{spec}"));
    let hashes = (0..simulation.ticks_left())
        .map(|_| simulation.step().map(|()| simulation.state_hash()))
        .collect();
    (hashes, simulation)
}

pub fn assert_engines_agree(
    scene: &str,
    spec: &str,
    vectors: Vectors,
    threads: usize,
) -> Simulation {
    let (expected, _) = history(scene, spec, &Options::new().threads(1).engine(Engine::Reference));
    let (found, compiled) = history(scene, spec, &Options::new().threads(threads).vectors(vectors));
    assert_eq!(found, expected, "{spec}");
    assert_eq!(
        compiled.slow_batches(),
        0,
        "the compiled code saw a fault where there is none:\n{spec}"
    );
    compiled
}
