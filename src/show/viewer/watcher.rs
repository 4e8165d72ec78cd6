//! Notices that a scene, or a file that it reads, has been saved.

use crate::base::diagnostic::Error;
use crate::scene::Scene;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Each path with its time and size when it was last looked at.
pub struct Watcher(BTreeMap<PathBuf, Option<(SystemTime, u64)>>);

impl Watcher {
    pub fn of(scene: &Scene) -> Self {
        let texts = scene.sources.files().map(|(name, _)| PathBuf::from(name));
        Self(texts.chain(scene.data_files.iter().cloned()).map(stamped).collect())
    }

    /// Goes on to the files that a new reading of the scene needs. A file that was known keeps its
    /// stamp, so that a save during that reading is not missed.
    pub fn follow(&mut self, scene: &Scene) {
        let old = std::mem::replace(self, Self::of(scene)).0;
        self.0
            .iter_mut()
            .for_each(|(path, stamp)| *stamp = old.get(path).copied().unwrap_or(*stamp));
    }

    /// Adds the files that an error points into, and every folder, in which a missing one may appear.
    pub fn widen(&mut self, error: &Error) {
        let places = error.problems().iter().filter_map(|problem| problem.location.as_ref());
        let files = places.map(|place| PathBuf::from(&place.file)).chain(self.0.keys().cloned());
        let with_folder = |file: PathBuf| [Path::new(".").join(&file).with_file_name(""), file];
        let paths: Vec<_> = files.filter(|file| file.is_file()).flat_map(with_folder).collect();
        for (path, stamp) in paths.into_iter().map(stamped) {
            self.0.entry(path).or_insert(stamp);
        }
    }

    /// Since the last call.
    pub fn has_news(&mut self) -> bool {
        let now = self.0.keys().cloned().map(stamped).collect();
        std::mem::replace(&mut self.0, now) != self.0
    }
}

fn stamped(path: PathBuf) -> (PathBuf, Option<(SystemTime, u64)>) {
    let stamp = path.metadata().and_then(|file| Ok((file.modified()?, file.len())));
    (path, stamp.ok())
}
