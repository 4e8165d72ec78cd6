//! A run that can be wound to a tick: run again where that gives the same bits, and otherwise
//! played from what it recorded.

mod playback;
mod rerun;

pub use playback::Playback;
pub use rerun::Rerun;

use super::moment::Moment;
use crate::base::diagnostic::{Error, Problem, Sources};
use crate::model::Model;
use crate::record::{Ending, Intervention, Replay};
use crate::runtime::Options;
use std::path::Path;

pub struct Playhead {
    pub source: Source,
    /// What whoever sees the run must be told: how it ended, and what cannot be shown.
    pub warnings: Vec<Problem>,
    /// Only a folder has one.
    pub ending: Option<Ending>,
}

pub enum Source {
    Rerun(Box<Rerun>),
    Playback(Box<Playback>),
}

impl Playhead {
    pub fn of_scene(scene: &Path, options: &Options) -> Result<Self, Error> {
        let mut sources = Sources::default();
        let file = sources.open(scene)?;
        let rerun = Rerun::of_scene(options.model(sources, file)?, options)?;
        Ok(Self { source: Source::Rerun(rerun.into()), warnings: Vec::new(), ending: None })
    }

    /// `looks` are changes to how it is drawn. It starts at the last checkpoint, if there is one.
    pub fn of_folder(folder: &Path, looks: &[String], means: &Options) -> Result<Self, Error> {
        let mut replay = Replay::open(folder, looks)?;
        let mut warnings = std::mem::take(&mut replay.warnings);
        let ending = Some(replay.ending.clone());
        let source = if replay.is_repeatable {
            Source::Rerun(Rerun::of_folder(replay, means)?.into())
        } else {
            Source::Playback(Playback::open(folder, replay, means, &mut warnings)?.into())
        };
        Ok(Self { source, warnings, ending })
    }

    pub fn moment(&self) -> Moment<'_> {
        match &self.source {
            Source::Rerun(rerun) => Moment::of(&rerun.simulation),
            Source::Playback(playback) => playback.moment(),
        }
    }

    pub fn model(&self) -> &Model {
        self.moment().model
    }

    pub fn now(&self) -> u64 {
        match &self.source {
            Source::Rerun(rerun) => rerun.now(),
            Source::Playback(playback) => playback.now(),
        }
    }

    /// The first tick that can be shown.
    pub fn first(&self) -> u64 {
        self.at_or_after(0).unwrap_or(0)
    }

    /// The run's last tick. It comes nearer if `run.until` holds or a tick fails.
    pub fn last(&self) -> u64 {
        self.at_or_before(u64::MAX).unwrap_or(0)
    }

    /// The usual number of ticks from one that can be shown to the next.
    pub fn spacing(&self) -> u64 {
        match &self.source {
            Source::Rerun(_) => 1,
            Source::Playback(playback) => playback.spacing(),
        }
    }

    /// The first tick that can be shown, of this one and those after it.
    pub fn at_or_after(&self, tick: u64) -> Option<u64> {
        match &self.source {
            Source::Rerun(rerun) => Some(tick).filter(|tick| *tick <= rerun.last()),
            Source::Playback(playback) => playback.at_or_after(tick),
        }
    }

    pub fn at_or_before(&self, tick: u64) -> Option<u64> {
        match &self.source {
            Source::Rerun(rerun) => Some(tick.min(rerun.last())),
            Source::Playback(playback) => playback.at_or_before(tick),
        }
    }

    pub fn interventions(&self) -> &[Intervention] {
        match &self.source {
            Source::Rerun(rerun) => rerun.interventions(),
            Source::Playback(playback) => &playback.interventions,
        }
    }

    /// What forks and sliders have changed, each in words.
    pub fn changes(&self) -> Vec<String> {
        let of_one = |intervention: &Intervention| {
            let tick = intervention.tick;
            described(intervention).into_iter().map(move |it| format!("{it} from tick {tick}"))
        };
        self.interventions().iter().flat_map(of_one).collect()
    }

    /// The warnings, each as one sentence.
    pub fn notes(&self) -> Vec<String> {
        let note = |problem: &Problem| match problem.hint.as_str() {
            "" => problem.message.clone(),
            hint => format!("{}: {hint}", problem.message),
        };
        self.warnings.iter().map(note).collect()
    }

    /// Goes to the first tick from this one on that can be shown, or else to the last.
    pub fn seek(&mut self, tick: u64) -> Result<(), Error> {
        self.seek_while(tick, |_| true)
    }

    /// Shows `watch` each tick that is run on the way, and stops short if it says so.
    pub fn seek_while(
        &mut self,
        tick: u64,
        mut watch: impl FnMut(&Moment<'_>) -> bool,
    ) -> Result<(), Error> {
        let tick = self.at_or_after(tick).unwrap_or(self.last());
        match &mut self.source {
            Source::Rerun(rerun) => rerun.seek_while(tick, |state| watch(&Moment::of(state))),
            Source::Playback(playback) => playback.load(tick),
        }
    }

    /// Goes to the next tick that can be shown.
    pub fn step(&mut self) -> Result<(), Error> {
        match &mut self.source {
            Source::Rerun(rerun) => rerun.step(),
            Source::Playback(_) => self.seek(self.now() + 1),
        }
    }

    /// Makes [`Self::last`] certain, if the run ends by this tick.
    pub fn find_end(&mut self, tick: u64) -> Result<(), Error> {
        match &mut self.source {
            Source::Rerun(rerun) if rerun.may_end_early() => self.seek(tick),
            _ => Ok(()),
        }
    }

    /// Makes sure that what has led to this tick is the stored run.
    pub fn confirm(&mut self) -> Result<(), Error> {
        match &mut self.source {
            Source::Rerun(rerun) => rerun.confirm(),
            Source::Playback(_) => Ok(()),
        }
    }
}

/// Each thing that it changes, as `KEY=VALUE`.
pub fn described(intervention: &Intervention) -> Vec<String> {
    let seed = intervention.seed.map(|seed| format!("run.seed={seed}"));
    let changes: Vec<_> = seed.into_iter().chain(intervention.changes.clone()).collect();
    if changes.is_empty() { vec!["no change".into()] } else { changes }
}
