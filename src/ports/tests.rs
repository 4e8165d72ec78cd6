//! What devices keep from tick to tick is part of the state, and lasts no longer than its actor.

use crate::base::archive::Saver;
use crate::{Options, Simulation};
use std::collections::BTreeSet;

fn midway() -> Simulation {
    let mut simulation = Simulation::load("tests/data/senses/scene.toml", &Options::new()).unwrap();
    simulation.advance(10).unwrap();
    simulation
}

#[test]
fn only_the_living_keep_impressions_and_those_are_bounded() {
    let simulation = midway();
    let living: BTreeSet<_> = simulation.actors().map(|actor| actor.id()).collect();
    assert!(living.len() + 20 < simulation.environment.ids_used as usize, "some must have died");
    let impressions = &simulation.environment.impressions;
    let mut organs = impressions.noses.keys().chain(impressions.memories.keys());
    assert!(organs.all(|organ| living.contains(&organ.actor)));
    let largest = impressions.memories.values().map(|memory| memory.size()).max().unwrap();
    assert!((13..=24).contains(&largest), "{largest} places in two stores of 12");
}

#[test]
fn impressions_are_saved_and_hashed() {
    let mut unbroken = midway();
    let mut saver = Saver::default();
    let options = Options::new();
    unbroken.save(&mut saver);
    let restored = || {
        let scene = &unbroken.model.scene;
        let model = options.model(scene.sources.clone(), scene.file()).unwrap();
        Simulation::restore(model, &options, &saver.0).unwrap()
    };
    let mut resumed = restored();
    let mut noseless = restored();
    let mut forgetful = restored();
    noseless.environment.impressions.noses.clear();
    forgetful.environment.impressions.memories.clear();
    assert_ne!(noseless.state_hash(), unbroken.state_hash());
    assert_ne!(forgetful.state_hash(), unbroken.state_hash());
    unbroken.run().unwrap();
    resumed.run().unwrap();
    assert_eq!(resumed.state_hash(), unbroken.state_hash());
}
