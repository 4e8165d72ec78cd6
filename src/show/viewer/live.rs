//! A scene that is run as it is watched: its files, its sliders, and what the page has changed.

use super::sliders::Sliders;
use super::watcher::Watcher;
use crate::base::diagnostic::Error;
use crate::record::Intervention;
use crate::runtime::Options;
use crate::scene::Change;
use crate::show::Playhead;
use std::path::{Path, PathBuf};

pub struct Live {
    scene: PathBuf,
    options: Options,
    pub watcher: Watcher,
    pub sliders: Sliders,
    /// What the page has set from the start, each as `KEY=VALUE`.
    pub presets: Vec<String>,
    /// How things stood before each change, the oldest first.
    pub history: Vec<Changes>,
    /// Why the files do not load as they are now. Only a save takes it away.
    pub broken: Option<String>,
}

/// All that the page has changed.
#[derive(Clone, Default)]
pub struct Changes {
    pub presets: Vec<String>,
    pub interventions: Vec<Intervention>,
}

impl Live {
    /// `playhead` is of this scene with these options.
    pub fn new(playhead: &Playhead, scene: &Path, options: &Options) -> Self {
        Self {
            scene: scene.into(),
            options: options.clone(),
            watcher: Watcher::of(&playhead.model().scene),
            sliders: Sliders::of(playhead.model(), &Sliders::default()),
            presets: Vec::new(),
            history: Vec::new(),
            broken: None,
        }
    }

    /// The scene at tick 0, read from its files again.
    pub fn start(&mut self, presets: Vec<String>) -> Result<Playhead, Error> {
        let options = presets.iter().fold(self.options.clone(), Options::set);
        let playhead = Playhead::of_scene(&self.scene, &options)?;
        self.watcher.follow(&playhead.model().scene);
        self.presets = presets;
        Ok(playhead)
    }

    /// The same after a save, which forgets all that the page has changed.
    pub fn start_afresh(&mut self) -> Option<Playhead> {
        let started = self.start(Vec::new()).inspect_err(|error| self.watcher.widen(error));
        self.broken = started.as_ref().err().map(Error::to_string);
        let playhead = started.ok()?;
        self.sliders = Sliders::of(playhead.model(), &self.sliders);
        self.history.clear();
        Some(playhead)
    }
}

impl Changes {
    /// The last value of each key, with `more` after these, all from the start.
    pub fn flattened(&self, more: Option<String>) -> Self {
        let later = self.interventions.iter().flat_map(|it| &it.changes);
        let mut presets = Vec::<String>::new();
        for change in self.presets.iter().chain(later).cloned().chain(more) {
            presets.retain(|old| !Change::have_one_key(old, &change));
            presets.push(change);
        }
        Self { presets, interventions: Vec::new() }
    }
}
