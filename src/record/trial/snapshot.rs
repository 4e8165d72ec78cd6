//! The results of a scene's seeds, as a file that later tests compare with.

use crate::base::archive::SEMANTICS;
use crate::base::diagnostic::{Error, Sources};
use crate::record::{Guard, disk};
use crate::runtime::Simulation;
use serde_json::{Map, Value, json};
use std::path::{Path, PathBuf};

/// The results that a snapshot holds. The rest differ from run to run, or follow from these.
const RECORDED: [&str; 6] = ["ticks", "kinds", "metrics", "probes", "scents", "state_hash"];
const RECORDED_IF_ANY: [&str; 2] = ["layers", "links"];
/// In a snapshot, beside the seeds. One without it has semantics 1.
const SEMANTICS_KEY: &str = "semantics";

/// The results of each seed, as they are kept in `SCENE.snapshot.json`.
pub struct Snapshot {
    pub path: PathBuf,
    results: Map<String, Value>,
}

/// How the results stand to the recorded snapshot.
pub enum Comparison {
    NothingRecorded,
    Same {
        seeds: usize,
    },
    /// `seed` is the first that differs, of the `seeds` that were compared.
    Differs {
        seeds: usize,
        seed: u64,
        error: Error,
    },
    /// The snapshot says nothing of these runs.
    Impossible(Error),
}

pub(super) fn results_of(simulation: &Simulation, setting: Vec<String>) -> Value {
    let mut summary = json!(simulation.summary());
    // Snapshots from before reactions must still match.
    for scent in simulation.scene().scents.iter().filter(|scent| scent.reaction.is_none()) {
        if let Some(ledger) = summary["scents"][&scent.name.text].as_object_mut() {
            ledger.retain(|key, _| key != "reacted");
        }
    }
    let if_any = RECORDED_IF_ANY.into_iter().filter(|key| summary.get(key).is_some());
    let drawn = (!setting.is_empty()).then(|| ("setting", json!(setting)));
    RECORDED.into_iter().chain(if_any).map(|key| (key, summary[key].clone())).chain(drawn).collect()
}

impl Snapshot {
    pub(super) fn new(scene: &Path, results: Map<String, Value>) -> Self {
        Self { path: scene.with_extension("snapshot.json"), results }
    }

    /// What was drawn for this seed from `expect.ranges`.
    pub fn setting_of(&self, seed: u64) -> Vec<String> {
        let drawn = self.results.get(&seed.to_string()).and_then(|it| it["setting"].as_array());
        drawn.into_iter().flatten().filter_map(|change| Some(change.as_str()?.to_owned())).collect()
    }

    pub fn record(&self) -> Result<(), Error> {
        Guard::default().admit(&self.path)?;
        let mut all = Map::from_iter([(SEMANTICS_KEY.into(), SEMANTICS.into())]);
        all.extend(self.results.clone());
        disk::write_file(&self.path, format!("{:#}\n", Value::Object(all)).as_bytes())
    }

    pub fn compare(&self) -> Result<Comparison, Error> {
        if !self.path.exists() {
            return Ok(Comparison::NothingRecorded);
        }
        let name = self.path.display();
        let recorded = self.recorded()?;
        let semantics = recorded.get(SEMANTICS_KEY).cloned().unwrap_or(1.into());
        if semantics != SEMANTICS {
            return Ok(Comparison::Impossible(Error::fault(
                format!(
                    "{name} must be recorded again: it has semantics {semantics}, and this Sillage \
                     has semantics {SEMANTICS}"
                ),
                "give the same command with --record",
            )));
        }
        let pairs: Vec<_> = (self.results.iter())
            .filter_map(|(seed, new)| Some((seed, recorded.get(seed)?, new)))
            .collect();
        let seeds = pairs.len();
        if seeds == 0 {
            let first = recorded.keys().find(|key| key.parse::<u64>().is_ok());
            let back = first.map(|seed| format!("test its own with --seed {seed}, or "));
            return Ok(Comparison::Impossible(Error::fault(
                format!("{name} has none of the seeds that were run"),
                back.unwrap_or_default() + "record it again with --record",
            )));
        }
        let Some((seed, old, new)) = pairs.into_iter().find(|(_, old, new)| old != new) else {
            return Ok(Comparison::Same { seeds });
        };
        let error = Error::fault(
            format!("the results differ from {name}: {}", differences("", old, new).join("; ")),
            "if the change is meant, record the snapshot again with --record",
        );
        Ok(Comparison::Differs { seeds, seed: seed.parse().unwrap_or(0), error })
    }

    fn recorded(&self) -> Result<Map<String, Value>, Error> {
        let mut sources = Sources::default();
        let file = sources.open(&self.path)?;
        serde_json::from_str(sources.text(file)).map_err(|cause| {
            let message = format!("{} is not a snapshot: {cause}", self.path.display());
            Error::input(message, "record it again with --record")
        })
    }
}

/// A phrase for each value that differs.
fn differences(key: &str, old: &Value, new: &Value) -> Vec<String> {
    // An array may be long, so only the first element that differs is told.
    if let (Value::Array(before), Value::Array(after)) = (old, new)
        && before.len() == after.len()
        && before.len() > 3
        && let Some(at) = before.iter().zip(after).position(|(old, new)| old != new)
    {
        return differences(&format!("{key}[{at}]"), &before[at], &after[at]);
    }
    let (Value::Object(before), Value::Object(after)) = (old, new) else {
        return if old == new { Vec::new() } else { vec![format!("{key} was {old} and is {new}")] };
    };
    let names = before.keys().chain(after.keys().filter(|name| !before.contains_key(*name)));
    names
        .flat_map(|name| {
            differences(format!("{key}.{name}").trim_start_matches('.'), &old[name], &new[name])
        })
        .collect()
}
