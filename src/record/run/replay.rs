//! What it takes to make any tick of a run again.

use super::session::{model_of, read_run};
use crate::base::diagnostic::{Error, Problem};
use crate::model::Model;
use crate::record::folder::Folder;
use crate::record::folder::checkpoint::Checkpoint;
use crate::record::folder::edit_log::EditLog;
use crate::record::folder::ending::Ending;
use crate::record::folder::hash_trail::HashTrail;
use crate::record::folder::manifest::Seam;
use crate::runtime::Options;
use crate::scene::Run;
use std::path::Path;

pub struct Replay {
    /// As it was before tick 0.
    pub model: Model,
    /// Oldest first.
    pub interventions: Vec<Intervention>,
    pub edits: EditLog,
    /// The simulation as its last checkpoint has it.
    pub saved: Option<Vec<u8>>,
    /// What running it again must give. A folder of format 1 has an empty one.
    pub trail: HashTrail,
    /// Whether running it again from tick 0 gives the same bits: it has our semantics, and no seam.
    pub is_repeatable: bool,
    /// Those under which it began.
    pub semantics: u32,
    pub seams: Vec<Seam>,
    pub ending: Ending,
    /// They tell of an ending other than [`Ending::Finished`] too.
    pub warnings: Vec<Problem>,
}

/// A change from outside, once a tick is over: a fork, or a slider.
#[derive(Clone, Debug)]
pub struct Intervention {
    pub tick: u64,
    /// How many edits of the log came before it.
    pub edits: u64,
    pub seed: Option<u64>,
    pub changes: Vec<String>,
}

impl Replay {
    /// It writes nothing, so the run may still be going on. `looks` are made after the run's own changes.
    pub fn open(folder: &Path, looks: &[String]) -> Result<Self, Error> {
        let (mut manifest, run) = read_run(folder)?;
        let ending = Folder::ending(folder, &manifest);
        let mut warnings = Vec::from_iter(ending.warning(folder));
        manifest.inputs.read(folder)?;
        let checkpoint =
            Checkpoint::latest(folder, manifest.fingerprint(), &Default::default(), &mut warnings)?;
        let saved = checkpoint.map(|checkpoint| checkpoint.body);
        // The run got this far, even if that is where it outgrew a bound.
        manifest.overrides.extend(Run::without_bounds());
        let interventions = run.forks.into_iter().map(|fork| Intervention {
            tick: fork.tick,
            edits: fork.edits,
            seed: fork.seed,
            changes: fork.changes,
        });
        Ok(Self {
            model: model_of(folder, &manifest, &looks.iter().fold(Options::new(), Options::set))?,
            interventions: interventions.collect(),
            saved,
            trail: HashTrail::read(folder, &mut warnings),
            // It is read last, so that it has all that led to those.
            edits: EditLog::open(folder)?,
            is_repeatable: manifest.is_repeatable(),
            semantics: manifest.semantics,
            seams: manifest.seams,
            ending,
            warnings,
        })
    }
}
