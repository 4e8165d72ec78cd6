//! What devices keep from tick to tick is part of the state, and lasts no longer than its actor.

use super::Devices;
use super::memory::Memory;
use super::nose::Olfaction;
use crate::base::archive::{Saver, Sections};
use crate::{Options, Simulation};
use std::collections::BTreeSet;

fn midway() -> Simulation {
    let mut simulation = Simulation::load("tests/data/senses/scene.toml", &Options::new()).unwrap();
    simulation.advance(10).unwrap();
    simulation
}

fn restored(like: &Simulation, options: &Options, saved: &[u8]) -> Simulation {
    let model = options.model(like.scene().sources.clone(), like.scene().file()).unwrap();
    Simulation::restore(model, options, saved).unwrap()
}

fn saved(simulation: &Simulation) -> Vec<u8> {
    let mut saver = Saver::default();
    simulation.save(&mut saver);
    saver.0
}

pub fn saved_and_restored(simulation: &Simulation, options: &Options) -> Simulation {
    restored(simulation, options, &saved(simulation))
}

#[test]
fn only_the_living_keep_states_and_those_are_bounded() {
    let simulation = midway();
    let living: BTreeSet<_> = simulation.actors().map(|actor| actor.id()).collect();
    assert!(living.len() + 20 < *living.last().unwrap() as usize, "some must have died");
    let mut devices = Devices::new(simulation.scene(), &simulation.model().programs).unwrap();
    let state = saved(&simulation);
    Sections::read(&state).unwrap().each_block(|_| true, |block| devices.add_saved(block)).unwrap();
    let noses = &devices.store::<Olfaction>().states;
    let memories = &devices.store::<Memory>().states;
    assert!(!noses.is_empty());
    assert!(noses.keys().chain(memories.keys()).all(|key| living.contains(&key.actor)));
    let largest = memories.values().map(|memory| memory.size()).max().unwrap();
    assert!((13..=24).contains(&largest), "{largest} places in two stores of 12");
}

#[test]
fn states_are_saved_and_hashed() {
    let mut unbroken = midway();
    let options = Options::new();
    for section in [&b"device/olfaction"[..], b"device/memory"] {
        // Under another name the section is not found.
        let mut bytes = saved(&unbroken);
        let place = bytes.windows(section.len()).position(|name| name == section).unwrap();
        bytes[place] = b'_';
        assert_ne!(restored(&unbroken, &options, &bytes).state_hash(), unbroken.state_hash());
    }
    let mut resumed = saved_and_restored(&unbroken, &options);
    unbroken.run().unwrap();
    resumed.run().unwrap();
    assert_eq!(resumed.state_hash(), unbroken.state_hash());
}
