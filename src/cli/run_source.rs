//! The options that `view`, `render` and `export` share: which run to show.

use super::output::Output;
use super::run::{Settings, means};
use crate::base::diagnostic::Error;
use crate::show::Playhead;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct RunSource {
    /// The folder of a run, or a scene to run now
    #[arg(value_name = "DIR|SCENE")]
    pub path: PathBuf,
    #[command(flatten)]
    pub settings: Settings,
}

impl RunSource {
    pub fn open(&self, output: &Output) -> Result<Playhead, Error> {
        let Settings { ticks, seed, threads, changes } = &self.settings;
        let playhead = if self.path.is_dir() {
            if ticks.is_some() || seed.is_some() || !changes.iter().all(|it| is_a_look(it)) {
                return Err(Error::input(
                    format!(
                        "{} is a finished run, so only its looks can change",
                        self.path.display()
                    ),
                    "--set takes `cameras` and `water`, and `colour`, `shape`, `length` and `trails`; for \
                     anything else give the scene, or use `sillage fork`",
                ));
            }
            Playhead::of_folder(&self.path, changes, &means(*threads))?
        } else {
            Playhead::of_scene(&self.path, &self.settings.options())?
        };
        playhead.warnings.iter().for_each(|problem| output.warning(problem));
        Ok(playhead)
    }
}

fn is_a_look(change: &str) -> bool {
    let keys: Vec<_> = change
        .trim_start_matches('+')
        .split('=')
        .next()
        .unwrap_or_default()
        .split('.')
        .map(str::trim)
        .collect();
    matches!(
        keys[..],
        ["cameras" | "water", ..]
            | ["actors", _, "shape", _]
            | ["actors", _, "colour" | "shape" | "length" | "trails"]
            | ["scents" | "layers", _, "colour"]
    )
}
