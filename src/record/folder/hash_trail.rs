//! `hashes.json`: the state's hash at some ticks, by which a replay knows that it is the same run.

use crate::base::diagnostic::{Error, Problem};
use crate::base::files::{self, ANY_SIZE};
use crate::record::disk;
use crate::runtime::Simulation;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;

pub const HASHES: &str = "hashes.json";
/// From one power of two to the next, at most this many frames get a hash. So the trail stays short.
const DENSEST: u64 = 1024;
/// A hash costs a few ticks at most, so one in this many is cheap in any scene.
const SPARSE: u64 = 200;
/// Hashing so many voxels of scent costs about as much as recording one actor.
const VOXELS_IN_A_ROW: u64 = 200;

/// By tick, each as [`Simulation::state_hash`] gives it once that tick's forks are made, and before its edits.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HashTrail(BTreeMap<u64, String>);

impl HashTrail {
    /// A trail that is missing is empty. One that is damaged is too, with a warning.
    pub fn read(folder: &Path, warnings: &mut Vec<Problem>) -> Self {
        let path = folder.join(HASHES);
        match files::read(&path, ANY_SIZE).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)) {
            Ok(trail) => trail,
            Err(cause) if cause.kind() == ErrorKind::NotFound => Self::default(),
            Err(cause) => {
                warnings.push(Problem {
                    message: format!("cannot read {}: {cause}", path.display()),
                    hint: "`sillage resume` writes it again from the last checkpoint".into(),
                    location: None,
                });
                Self::default()
            }
        }
    }

    pub fn write(&self, folder: &Path) -> Result<(), Error> {
        disk::write(&folder.join(HASHES), format!("{:#}\n", json!(self)).as_bytes())
    }

    pub fn at(&self, tick: u64) -> Option<&str> {
        self.0.get(&tick).map(String::as_str)
    }

    pub fn last_tick(&self) -> Option<u64> {
        self.0.keys().next_back().copied()
    }

    /// Forgets this tick and all that follow.
    pub fn cut(&mut self, tick: u64) {
        self.0.split_off(&tick);
    }

    pub fn add(&mut self, simulation: &Simulation) {
        if !simulation.is_edited_in_this_tick() {
            self.0.entry(simulation.now()).or_insert_with(|| simulation.state_hash());
        }
    }

    /// `frame` is the number of actors that the trajectories got at this tick, if they got a frame.
    pub fn add_if_due(&mut self, simulation: &Simulation, frame: Option<usize>) {
        let now = simulation.now();
        let is_cheap = |rows: usize| {
            let gap = now - self.last_tick().unwrap_or(0);
            gap > now / DENSEST && (gap >= SPARSE || costs_no_more_than(rows, simulation))
        };
        if now.is_power_of_two() || frame.is_some_and(is_cheap) {
            self.add(simulation);
        }
    }
}

/// Whether a hash costs no more than so many rows of actors.
fn costs_no_more_than(rows: usize, simulation: &Simulation) -> bool {
    let world = simulation.view();
    let size = world.living() as u64 + world.ranks().sum(world.scent_voxels()) / VOXELS_IN_A_ROW;
    !world.ranks().any(simulation.has_device_states()) && size <= 2 * rows as u64
}
