//! `manifest.json`: what it takes to make a folder's results again.

use super::design::Design;
use super::ending::Ending;
use super::inputs::Inputs;
use crate::base::archive::SEMANTICS;
use crate::base::diagnostic::{Error, Problem};
use crate::base::files::{self, ANY_SIZE};
use crate::record::disk;
use crate::record::tables::schedule::Schedule;
use crate::record::tables::thinning::{Thinned, Thinning};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use std::path::Path;

pub const MANIFEST: &str = "manifest.json";
/// Must go up whenever an older version would misread a folder.
const FORMAT: u64 = 2;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    format: u64,
    /// The version that began the work.
    pub sillage: String,
    /// Those under which the work began.
    #[serde(default = "first_semantics")]
    pub semantics: u32,
    /// Oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub seams: Vec<Seam>,
    /// Only a run has one, and only from format 2 on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ending: Option<Ending>,
    /// What a run's tables have left out so far.
    #[serde(default, skip_serializing_if = "Thinned::is_empty")]
    pub thinned: Thinned,
    pub seed: u64,
    /// Each as `KEY=VALUE`, in the order in which they are made.
    pub overrides: Vec<String>,
    pub inputs: Inputs,
    #[serde(flatten)]
    pub work: Work,
    /// The work as it was first written. A field that a later version adds, with a default, must
    /// not change the fingerprint that the checkpoints hold.
    #[serde(skip)]
    written: Map<String, Value>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Work {
    Run(Run),
    Sweep(Design),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    pub tables: Schedule,
    pub picture: bool,
    /// The forks that led to it, oldest first.
    pub forks: Vec<Branching>,
    /// The names of the links, each of which gets a file at the end.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Branching {
    pub from: String,
    pub tick: u64,
    /// How many edits of the log came before it.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub edits: u64,
    pub seed: Option<u64>,
    pub changes: Vec<String>,
}

/// Where a run went on under other semantics. Up to `tick` it ran under those of `from`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Seam {
    pub tick: u64,
    pub from: u32,
    pub to: u32,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

fn first_semantics() -> u32 {
    1
}

impl Manifest {
    pub fn new(seed: u64, overrides: Vec<String>, inputs: Inputs, work: Work) -> Self {
        Self {
            format: FORMAT,
            sillage: env!("CARGO_PKG_VERSION").into(),
            semantics: SEMANTICS,
            seams: Vec::new(),
            thinned: Thinned::new(),
            ending: matches!(work, Work::Run(_)).then_some(Ending::Unfinished),
            seed,
            overrides,
            inputs,
            written: work_in(&json!(work)),
            work,
        }
    }

    /// That of a fork, which shares this run's past.
    pub fn forked(self, seed: u64, run: Run) -> Self {
        let fresh = Self::new(seed, self.overrides, self.inputs, Work::Run(run));
        Self { semantics: self.semantics, seams: self.seams, ..fresh }
    }

    /// The ticks after which the run ends, counted from tick 0.
    pub fn set_total(&mut self, ticks: u64) {
        self.overrides.retain(|change| !change.starts_with("run.ticks="));
        self.overrides.push(format!("run.ticks={ticks}"));
    }

    /// What a table leaves out, if anything.
    pub fn thinning(&self, table: &str) -> Option<Thinning> {
        let Work::Run(run) = &self.work else { return None };
        let planned = || run.tables.get(table).map(Thinning::of);
        self.thinned.get(table).cloned().or_else(planned).filter(Thinning::leaves_out_anything)
    }

    /// Whether this Sillage makes the same bits from tick 0.
    pub fn is_repeatable(&self) -> bool {
        self.semantics == SEMANTICS && self.seams.is_empty()
    }

    /// Notes that the run goes on from a checkpoint of these semantics, and warns if that is a seam.
    pub fn go_on_from(&mut self, tick: u64, semantics: u32) -> Option<Problem> {
        // What was run after the checkpoint is undone, and its seams with it.
        self.seams.retain(|seam| seam.tick <= tick);
        while self.seams.last().is_some_and(|seam| seam.tick == tick && seam.to != semantics) {
            self.seams.pop();
        }
        if semantics == SEMANTICS {
            return None;
        }
        self.seams.push(Seam { tick, from: semantics, to: SEMANTICS });
        Some(Problem {
            message: format!(
                "up to tick {tick} this run had semantics {semantics}, and it goes on with \
                 semantics {SEMANTICS}"
            ),
            hint: "neither version gives these results in one go; manifest.json marks the seam"
                .into(),
            location: None,
        })
    }

    pub fn read(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(MANIFEST);
        let refuse = |cause: &dyn std::fmt::Display| {
            let message = format!("cannot read {}: {cause}", path.display());
            Error::input(message, "give a folder that `sillage run` or `sillage sweep` wrote")
        };
        let bytes = files::read(&path, ANY_SIZE).map_err(|cause| refuse(&cause))?;
        let json: Value = serde_json::from_slice(&bytes).map_err(|cause| refuse(&cause))?;
        match json["format"].as_u64() {
            Some(format) if format > FORMAT => Err(newer(&path, format, FORMAT)),
            _ => {
                let manifest = Self::deserialize(&json).map_err(|cause| refuse(&cause))?;
                Ok(Self { written: work_in(&json), ..manifest })
            }
        }
    }

    pub fn write(&self, folder: &Path) -> Result<(), Error> {
        let mut json = json!(self);
        json["format"] = FORMAT.into();
        self.written.iter().for_each(|(key, work)| json[key] = work.clone());
        disk::write(&folder.join(MANIFEST), format!("{json:#}\n").as_bytes())
    }

    /// Tells this work from any other. A run's length is left out, since it can be changed.
    pub fn fingerprint(&self) -> u64 {
        let is_run = matches!(self.work, Work::Run(_));
        let kept =
            self.overrides.iter().filter(|change| !(is_run && change.starts_with("run.ticks=")));
        let Inputs { scene, files, .. } = &self.inputs;
        let all = json!([self.seed, kept.collect::<Vec<_>>(), scene, files, self.written]);
        xxhash_rust::xxh3::xxh3_64(all.to_string().as_bytes())
    }
}

fn work_in(json: &Value) -> Map<String, Value> {
    let entry = |key: &str| Some((key.to_owned(), json.get(key)?.clone()));
    ["run", "sweep"].into_iter().filter_map(entry).collect()
}

pub fn newer(path: &Path, found: u64, known: u64) -> Error {
    let message = format!(
        "{} has format {found}, from a newer Sillage; this one reads format {known}",
        path.display()
    );
    Error::input(message, "use the version that manifest.json names, or a later one")
}
