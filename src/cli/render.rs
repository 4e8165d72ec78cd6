//! The command `render`.

use super::footage::{Footage, Ticks, frame_rate, in_words};
use super::output::{Output, Status, progress_bar};
use crate::diagnostic::Error;
use crate::limits::PICTURE_SIDE;
use crate::show::film::{Direction, Medium, shoot};
use serde_json::json;
use std::path::PathBuf;

const SIDES: std::ops::RangeInclusive<i64> = 16..=PICTURE_SIDE as i64;

/// Draw a run as a picture, a GIF or numbered frames, with no browser or GPU
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sillage render runs/digiflies-1 -o end.png
  sillage render scenes/digiflies.toml -o flight.gif --to 600 --every 4
  sillage render runs/digiflies-1 -o 'frames/####.png' --width 1920 --height 1080")]
pub struct Command {
    #[command(flatten)]
    footage: Footage,
    /// A .png or a .gif; a run of # in the name of a .png stands for each frame's number
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    ticks: Ticks,
    /// In pixels [default: 1100, or 640 for a GIF]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(SIDES))]
    width: Option<u32>,
    /// In pixels [default: as suits the scene]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(SIDES))]
    height: Option<u32>,
    /// One of the scene's [cameras], or `overview` [default: the first of those]
    #[arg(long, value_name = "NAME")]
    camera: Option<String>,
    /// How far back trails reach [default: to the start, or in a film 40 frames]
    #[arg(long, value_name = "TICKS")]
    trail: Option<u64>,
    /// Frames a second
    #[arg(long, value_name = "N", default_value = "20", value_parser = frame_rate)]
    fps: f64,
}

impl Command {
    pub fn execute(self, output: &Output) -> Result<Status, Error> {
        let Self { footage, output: file, ticks, width, height, camera, trail, fps } = self;
        let medium = Medium::of(&file)?;
        let selection = ticks.selection(medium == Medium::Still)?;
        let direction = Direction { medium, selection, width, height, camera, trail, fps };
        let (mut playhead, bar) = (footage.open(output)?, progress_bar("frame", 0, 1));
        let written = shoot(&mut playhead, &direction, &file, |done, all| {
            bar.set_length(all);
            bar.set_position(done);
        });
        bar.finish_and_clear();
        let (written, file) = (written?, file.display().to_string());
        let mut data = json!(written);
        let words = format!("Drew {} in {file}.", in_words(&written));
        data["file"] = file.into();
        output.result(&data, &words);
        Ok(Status::Done)
    }
}
