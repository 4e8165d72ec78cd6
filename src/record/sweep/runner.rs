//! Running single runs of a sweep, from the copy of its inputs.

use super::journal::Entry;
use crate::base::diagnostic::{Error, FileId, Problem, Sources};
use crate::model::Model;
use crate::record::folder::design::Design;
use crate::record::folder::inputs::INPUTS;
use crate::record::folder::manifest::{Manifest, Work};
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

#[derive(Clone, Copy)]
pub struct Job {
    pub point: u64,
    pub replicate: u64,
}

impl Runner {
    pub fn new(folder: &Path, manifest: &Manifest) -> Result<Self, Error> {
        let Work::Sweep(design) = &manifest.work else {
            let message = format!("{} holds no sweep on this machine", folder.display());
            return Err(Error::input(message, "put --out on a file system that all ranks share"));
        };
        Ok(Self {
            design: design.clone(),
            first_seed: manifest.seed,
            options: Options::new().after_stored(&manifest.overrides),
            scene: manifest.inputs.open(folder)?,
            copy: folder.join(INPUTS).join("").display().to_string(),
        })
    }

    /// With the values of a point.
    pub fn model(&self, changes: &[String], seed: u64) -> Result<Model, Error> {
        let options = changes.iter().fold(self.options.clone(), Options::set).seed(seed);
        options.model(self.scene.0.clone(), self.scene.1)
    }

    /// Every point has the same seeds, so that what differs between two points is their values.
    pub fn seed(&self, replicate: u64) -> u64 {
        self.first_seed.wrapping_add(replicate)
    }

    pub fn run(&self, job: Job, threads: usize) -> Entry {
        let mut entry = Entry { point: job.point, replicate: job.replicate, ..Entry::default() };
        if let Err(error) = self.fill(&mut entry, threads) {
            entry.error = Some(self.on_one_line(&error.problems()[0]));
        }
        entry
    }

    fn on_one_line(&self, problem: &Problem) -> String {
        // The values of a run are in its row, so a place in one of them tells nothing more.
        let place = problem.location.as_ref().filter(|place| !place.file.starts_with("--"));
        let place = place.map(|place| format!("{}:{}:{}: ", place.file, place.line, place.column));
        (place.unwrap_or_default() + &problem.message).replace(&self.copy, "")
    }

    fn fill(&self, entry: &mut Entry, threads: usize) -> Result<(), Error> {
        let model = self.model(&self.design.changes(entry.point), self.seed(entry.replicate))?;
        let mut simulation = Simulation::start(model, &self.options.clone().threads(threads))?;
        let ran = simulation.run();
        entry.ticks = simulation.now();
        ran?;
        let summary = simulation.summary();
        entry.actors = Some(summary.actors as u32);
        entry.state_hash = Some(summary.state_hash);
        entry.unmet = simulation.unmet_expectations().first().map(|it| self.on_one_line(it));
        entry.expectations_met = Some(entry.unmet.is_none());
        entry.warning = simulation.late_warnings().first().map(|it| self.on_one_line(it));
        for (name, value) in summary.metrics.into_iter().chain(summary.probes) {
            add_measure(entry, name, value);
        }
        Ok(())
    }
}

/// A vector or an array goes in as one value for each of its columns.
fn add_measure(entry: &mut Entry, name: String, value: Option<Value>) {
    match value {
        Some(Value::Vector(parts)) => {
            let axes = ["x", "y", "z"].into_iter().zip(parts);
            entry.measures.extend(axes.map(|(axis, part)| (format!("{name}.{axis}"), json!(part))));
        }
        Some(Value::Array(elements)) => {
            for (index, element) in elements.into_iter().enumerate() {
                add_measure(entry, format!("{name}[{index}]"), Some(element));
            }
        }
        value => _ = entry.measures.insert(name, json!(value)),
    }
}
