//! Testing a scene: its expectations over many seeds, and a snapshot of the results.

use super::disk;
use crate::base::archive::SEMANTICS;
use crate::base::diagnostic::{Error, ErrorKind, Sources};
use crate::runtime::{Options, Simulation};
use serde_json::{Map, Value, json};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The results that a snapshot holds. The rest differ from run to run, or follow from these.
const RECORDED: [&str; 6] = ["ticks", "kinds", "metrics", "probes", "scents", "state_hash"];
/// In a snapshot, beside the seeds. One without it has semantics 1.
const SEMANTICS_KEY: &str = "semantics";

pub struct Trial<'a> {
    pub scene: &'a Path,
    pub options: &'a Options,
    /// It runs the scene's own seed and those that follow.
    pub seeds: u64,
}

pub enum Verdict {
    Passed(Snapshot),
    /// The lowest seed that fails.
    Failed {
        seed: u64,
        tick: u64,
        error: Error,
    },
}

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

impl Trial<'_> {
    /// The error is bad input. A fault in a run is a verdict.
    pub fn run(&self) -> Result<Verdict, Error> {
        let mut sources = Sources::default();
        let file = sources.open(self.scene)?;
        let first = self.options.model(sources, file)?.scene.run.seed;
        let pool = self.options.pool()?;
        let first_failure = AtomicU64::new(u64::MAX);
        let next = AtomicU64::new(0);
        // Each worker takes the next seed, so that a failure stops those after it.
        let done = pool.map(0..pool.size(), |_| {
            let indices = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
            let run = |index| {
                (
                    index,
                    self.run_seed(first.wrapping_add(index))
                        .inspect_err(|_| _ = first_failure.fetch_min(index, Relaxed)),
                )
            };
            indices
                .take_while(|index| *index < self.seeds.min(first_failure.load(Relaxed)))
                .map(run)
                .collect::<Vec<_>>()
        });
        let mut done: Vec<_> = done.into_iter().flatten().collect();
        done.sort_unstable_by_key(|(index, _)| *index);
        let mut results = Map::new();
        for (index, result) in done {
            let seed = first.wrapping_add(index);
            match result {
                Ok(result) => drop(results.insert(seed.to_string(), result)),
                Err((_, error)) if index == 0 && error.kind() == ErrorKind::Input => {
                    return Err(error);
                }
                Err((tick, error)) => return Ok(Verdict::Failed { seed, tick, error }),
            }
        }
        Ok(Verdict::Passed(Snapshot { path: self.scene.with_extension("snapshot.json"), results }))
    }

    /// The error comes with the number of ticks that it takes to meet it again.
    fn run_seed(&self, seed: u64) -> Result<Value, (u64, Error)> {
        let options =
            if self.seeds == 1 { self.options.clone() } else { self.options.clone().threads(1) };
        let mut simulation =
            Simulation::load(self.scene, &options.seed(seed)).map_err(|error| (0, error))?;
        simulation.run_checked().map_err(|error| (simulation.ticks_begun(), error))?;
        let summary = json!(simulation.summary());
        Ok(RECORDED.into_iter().map(|key| (key, summary[key].clone())).collect())
    }
}

impl Snapshot {
    pub fn record(&self) -> Result<(), Error> {
        super::Guard::default().admit(&self.path)?;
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
