//! The command `render`.

use super::clip::{Clip, frame_rate};
use super::output::{Output, Status, progress_bar};
use crate::base::diagnostic::Error;
use crate::base::limits::PICTURE_SIDE;
use crate::show::film::{Direction, Medium, shoot};

const SIDES: std::ops::RangeInclusive<i64> = 16..=PICTURE_SIDE as i64;

/// Draw a run as a picture, a GIF, a video or numbered frames, with no browser or GPU
#[derive(clap::Args)]
#[command(after_help = "Formats:
  .png    one tick, or numbered frames if the name has a run of # for the number
  .gif    an animation
  .mp4    a video, if ffmpeg is installed

Examples:
  sillage render runs/digiflies-1 -o end.png
  sillage render scenes/digiflies.toml -o flight.gif --to 600 --every 4
  sillage render runs/digiflies-1 -o 'frames/####.png' --width 1920 --height 1080")]
pub struct Command {
    #[command(flatten)]
    clip: Clip,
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
    /// Frames a second [default: 20, or for an .mp4 the run's own rate if that is from 10 to 120]
    #[arg(long, value_name = "N", value_parser = frame_rate)]
    fps: Option<f64>,
}

impl Command {
    pub fn execute(self, output: &Output) -> Result<Status, Error> {
        let Self { clip, width, height, camera, trail, fps } = self;
        let medium = Medium::of(&clip.file)?;
        let selection = clip.selection(medium == Medium::Still)?;
        let direction = Direction { medium, selection, width, height, camera, trail, fps };
        let mut playhead = clip.open(output)?;
        let bar = progress_bar("frame", 0, 1);
        let written = shoot(&mut playhead, &direction, &clip.file, |done, all| {
            bar.set_length(all);
            bar.set_position(done);
        });
        bar.finish_and_clear();
        clip.report(["Drew", "in"], &written?, &playhead, output);
        Ok(Status::Done)
    }
}
