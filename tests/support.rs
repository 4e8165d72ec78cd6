use base64::prelude::{BASE64_STANDARD, Engine as _};
use proptest::test_runner::{Config, RngSeed};
use sillage::{Error, Options, Simulation, Value};
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

pub fn try_load(scene: &str, spec: &str, options: &Options) -> Result<Simulation, Error> {
    Simulation::from_texts(&[("scene.toml", scene), ("spec.act", spec)], options)
}

/// A scene whose kinds use `spec.act`, after some ticks.
pub fn after(ticks: u64, scene: &str, spec: &str) -> Simulation {
    let mut simulation = try_load(scene, spec, &Options::new().threads(1)).unwrap();
    simulation.advance(ticks).unwrap();
    simulation
}

/// A kind that runs a process of `spec.act`.
pub fn kind(name: &str, process: &str, rest: &str) -> String {
    format!(
        "[actors.{name}]\nspec = 'spec.act'\nprocess = '{process}'\n{}\n",
        rest.replace("; ", "\n")
    )
}

/// A var of each actor that has it, in the order of their ids.
pub fn numbers(simulation: &Simulation, var: &str) -> Vec<f64> {
    simulation.actors().filter_map(|actor| actor.var(var)?.as_number()).collect()
}

/// A vector var of the first actor.
pub fn vector(simulation: &Simulation, var: &str) -> [f64; 3] {
    match simulation.actors().next().and_then(|actor| actor.var(var)) {
        Some(Value::Vector(vector)) => vector,
        other => panic!("`{var}` is {other:?}"),
    }
}

pub fn metric(simulation: &Simulation, name: &str) -> f64 {
    simulation.metric(name).unwrap().as_number().unwrap()
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

pub fn distance(first: [f64; 3], second: [f64; 3]) -> f64 {
    (0..3).map(|axis| (first[axis] - second[axis]).powi(2)).sum::<f64>().sqrt()
}

#[track_caller]
pub fn assert_near(found: [f64; 3], expected: [f64; 3]) {
    assert!(distance(found, expected) < 1e-3, "{found:?} is not {expected:?}");
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() }
}

/// Every file under a folder that has this extension.
pub fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let within = |path: PathBuf| match path.is_dir() {
        true => files(&path, extension),
        false => Vec::from_iter(path.extension().is_some_and(|it| it == extension).then_some(path)),
    };
    paths.flat_map(within).collect()
}

/// One of the blocks of data in an exported page.
pub fn block_of_page(page: &str, id: &str) -> Vec<u8> {
    let (_, rest) = page.split_once(&format!("id=\"{id}\">")).expect(id);
    let packed = BASE64_STANDARD.decode(rest.split('<').next().unwrap()).unwrap();
    let mut bytes = Vec::new();
    flate2::read::DeflateDecoder::new(&packed[..]).read_to_end(&mut bytes).unwrap();
    bytes
}
