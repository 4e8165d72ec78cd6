//! What `render` and `export` share: which ticks of a run go to which file.

use super::output::Output;
use super::run_source::RunSource;
use crate::base::diagnostic::Error;
use crate::record::Guard;
use crate::show::{Placement, Playhead, Selection, Written};
use serde_json::json;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Clip {
    #[command(flatten)]
    pub source: RunSource,
    /// The file to write; its extension says what
    #[arg(short = 'o', long = "output", value_name = "FILE")]
    pub file: PathBuf,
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
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=crate::base::limits::TICKS))]
    every: Option<u64>,
}

impl Clip {
    /// The run to show, once it is known that the file may be written.
    pub fn open(&self, output: &Output) -> Result<Playhead, Error> {
        let playhead = self.source.open(output)?;
        Guard::of_scene(&self.source.path, &playhead.model().scene)?.admit(&self.file)?;
        Ok(playhead)
    }

    pub fn chooses_ticks(&self) -> bool {
        self.at.or(self.from).or(self.to).or(self.every).is_some()
    }

    pub fn selection(&self, is_single: bool) -> Result<Selection, Error> {
        if is_single && self.from.or(self.to).or(self.every).is_some() {
            return Err(Error::input("this file holds one tick", "choose it with --at"));
        }
        Ok(Selection { from: self.at.or(self.from), to: self.at.or(self.to), every: self.every })
    }

    /// The two words go round the ticks, as in `Drew tick 20 in end.png.`
    pub fn report(
        &self,
        [verb, preposition]: [&str; 2],
        written: &Written,
        playhead: &Playhead,
        output: &Output,
    ) {
        let last = written.last;
        let ticks = match written.frames {
            1 => format!("tick {last}"),
            frames => format!("{frames} frames of ticks {} to {last}", written.first),
        };
        let file = self.file.display().to_string();
        let mut words = format!("{verb} {ticks} {preposition} {file}.");
        if let Some(Placement { origin, voxel }) = written.grid {
            words +=
                &format!(" Its first voxel starts at {origin:?}, and each is {voxel} m across.");
        }
        let mut data = json!(written);
        data["file"] = file.into();
        data["notes"] = playhead.notes().into();
        if let Some(ending) = &playhead.ending {
            data["ending"] = json!(ending);
        }
        output.result(&data, &words);
    }
}

pub fn frame_rate(text: &str) -> Result<f64, &'static str> {
    let rate = text.parse().ok().filter(|rate| (0.01..=1000.0).contains(rate));
    rate.ok_or("give a number from 0.01 to 1000")
}
