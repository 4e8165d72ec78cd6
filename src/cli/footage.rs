//! The options that `view`, `render` and `export` share: which run, and which of its ticks.

use super::output::Output;
use super::run::{Settings, means};
use crate::diagnostic::Error;
use crate::show::{Playhead, Selection};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Footage {
    /// The folder of a run, or a scene to run now
    #[arg(value_name = "DIR|SCENE")]
    pub path: PathBuf,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(clap::Args)]
pub struct Ticks {
    /// The tick of a single picture or array [default: the last]
    #[arg(long, value_name = "TICK", conflicts_with_all = ["from", "to", "every"])]
    at: Option<u64>,
    /// The tick of the first frame [default: 0]
    #[arg(long, value_name = "TICK")]
    from: Option<u64>,
    /// The tick that the frames stop at [default: the last]
    #[arg(long, value_name = "TICK")]
    to: Option<u64>,
    /// Ticks from one frame to the next [default: as suits the format]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=crate::limits::TICKS))]
    every: Option<u64>,
}

impl Footage {
    pub fn open(&self, output: &Output) -> Result<Playhead, Error> {
        let Settings { ticks, seed, threads, changes } = &self.settings;
        let playhead = if self.path.is_dir() {
            if ticks.is_some() || seed.is_some() || !changes.iter().all(|it| is_a_look(it)) {
                return Err(Error::input(
                    format!(
                        "{} is a finished run, so only its looks can change",
                        self.path.display()
                    ),
                    "--set takes `cameras`, and `colour`, `shape`, `length` and `trails`; for \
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
    let keys: Vec<_> =
        change.split('=').next().unwrap_or_default().split('.').map(str::trim).collect();
    matches!(
        keys[..],
        ["cameras", ..]
            | ["actors", _, "colour" | "shape" | "length" | "trails"]
            | ["scents", _, "colour"]
    )
}

impl Ticks {
    pub fn is_given(&self) -> bool {
        self.at.or(self.from).or(self.to).or(self.every).is_some()
    }

    pub fn selection(&self, is_single: bool) -> Result<Selection, Error> {
        if is_single && self.from.or(self.to).or(self.every).is_some() {
            return Err(Error::input("this file holds one tick", "choose it with --at"));
        }
        Ok(Selection { from: self.at.or(self.from), to: self.at.or(self.to), every: self.every })
    }
}

pub fn frame_rate(text: &str) -> Result<f64, String> {
    let rate = text.parse().ok().filter(|rate| (0.01..=1000.0).contains(rate));
    rate.ok_or_else(|| "give a number from 0.01 to 1000".into())
}

/// `3 frames, of ticks 0 to 20` or `tick 20`.
pub fn in_words(written: &crate::show::export::Written) -> String {
    let last = written.first + (written.frames - 1) * written.every;
    match written.frames {
        1 => format!("tick {last}"),
        frames => format!("{frames} frames of ticks {} to {last}", written.first),
    }
}
