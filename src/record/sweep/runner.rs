//! Running single runs of a sweep, from the copy of its inputs.

use super::Design;
use super::journal::Entry;
use crate::diagnostic::{Error, FileId, Sources};
use crate::record::inputs::INPUTS;
use crate::record::manifest::Manifest;
use crate::runtime::{Options, Simulation, Value};
use serde_json::json;
use std::path::Path;

pub struct Runner {
    pub design: Design,
    first_seed: u64,
    options: Options,
    scene: (Sources, FileId),
    /// How a path into the copy starts. It is left out of errors, so that a table is the same in any folder.
    copy: String,
}

/// A point and a replicate.
pub type Job = (u64, u64);

impl Runner {
    pub fn new(folder: &Path, manifest: &Manifest, design: Design) -> Result<Self, Error> {
        Ok(Self {
            design,
            first_seed: manifest.seed,
            options: manifest.overrides.iter().fold(Options::new(), Options::set),
            scene: manifest.inputs.open(folder)?,
            copy: folder.join(INPUTS).join("").display().to_string(),
        })
    }

    /// Every point has the same seeds, so that what differs between two points is their values.
    pub fn seed(&self, replicate: u64) -> u64 {
        self.first_seed.wrapping_add(replicate)
    }

    pub fn run(&self, (point, replicate): Job, threads: usize) -> Entry {
        let mut entry = Entry { point, replicate, ..Entry::default() };
        if let Err(error) = self.fill(&mut entry, threads) {
            entry.error = Some(error.problems()[0].message.replace(&self.copy, ""));
        }
        entry
    }

    fn fill(&self, entry: &mut Entry, threads: usize) -> Result<(), Error> {
        let options =
            self.design.changes(entry.point).iter().fold(self.options.clone(), Options::set);
        let options = options.seed(self.seed(entry.replicate)).threads(threads);
        let model = options.model(self.scene.0.clone(), self.scene.1)?;
        let mut simulation = Simulation::start(model, &options)?;
        let ran = simulation.run();
        entry.ticks = simulation.now();
        ran?;
        let summary = simulation.summary();
        entry.actors = Some(summary.actors as u32);
        entry.state_hash = Some(summary.state_hash);
        entry.expectations_met = Some(simulation.unmet_expectations().is_empty());
        for (name, value) in summary.metrics.into_iter().chain(summary.probes) {
            if let Some(Value::Vector(parts)) = value {
                let axes = ["x", "y", "z"].into_iter().zip(parts);
                entry
                    .measures
                    .extend(axes.map(|(axis, part)| (format!("{name}.{axis}"), json!(part))));
            } else {
                entry.measures.insert(name, json!(value));
            }
        }
        Ok(())
    }
}
