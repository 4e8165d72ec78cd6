//! Floor plans, height maps and recorded tracks.

mod crowds;
mod plans;
mod replays;
mod tables;
mod terrain;

use png::{BitDepth, ColorType};
use sillage::{Error, Options, Simulation};

/// Loads a scene from a folder that has these files.
fn load(scene: &str, files: &[(&str, &[u8])]) -> Result<Simulation, Error> {
    let home = tempfile::tempdir().unwrap();
    for (name, bytes) in files.iter().chain(&[("scene.toml", scene.as_bytes())]) {
        std::fs::write(home.path().join(name), bytes).unwrap();
    }
    Simulation::load(home.path().join("scene.toml"), &Options::new().threads(1))
}

/// It must say where, too.
#[track_caller]
fn assert_refused(loaded: Result<Simulation, Error>, words: &str) {
    let said = loaded.err().unwrap_or_else(|| panic!("no `{words}`: it was accepted")).to_string();
    let has_place = [".toml:", ".csv:", ".act:"].iter().any(|file| said.contains(file));
    assert!(said.contains(words) && has_place, "no `{words}` in {said}");
}

fn png([width, height]: [u32; 2], colour: ColorType, depth: BitDepth, data: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    encoder.write_header().unwrap().write_image_data(data).unwrap();
    bytes
}

fn positions(simulation: &Simulation) -> Vec<[f64; 3]> {
    simulation.actors().map(|actor| actor.position()).collect()
}
