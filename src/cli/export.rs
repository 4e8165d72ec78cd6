//! The command `export`.

use super::clip::{Clip, frame_rate};
use super::output::{Output, Status};
use crate::base::diagnostic::Error;
use crate::record::export_csv;
use crate::show::export::{Format, Request};
use serde_json::json;

/// Write a run as a web page, for Blender or ParaView, or as an array or a table
#[derive(clap::Args)]
#[command(after_help = "Formats:
  .html   the viewer with the run in it, as one file
  .usda   solids, cameras, and actors as a point instancer with their vars
  .glb    solids, cameras, and actors as animated nodes with their vars
  .pvd    actors and voxels over time, for ParaView
  .vti    scents, layers and solids at one tick, for ParaView
  .npy    one scent or layer at one tick, for NumPy
  .csv    a recorded table

Examples:
  sillage export runs/digiflies-1 -o digiflies.html
  sillage export runs/flocking-1 -o birds.glb --to 240 --fps 24
  sillage export runs/wolf-sheep-1 --table metrics -o numbers.csv")]
pub struct Command {
    #[command(flatten)]
    clip: Clip,
    /// Only the actors whose id is a multiple of this
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    one_in: Option<u32>,
    /// Frames a second of a .usda or a .glb [default: as fast as the run's own clock]
    #[arg(long, value_name = "N", value_parser = frame_rate)]
    fps: Option<f64>,
    /// The axis that is up in a .usda [default: z]
    #[arg(long, value_name = "AXIS", value_parser = ["y", "z"])]
    up: Option<String>,
    /// The scent of a .npy [default: the first]
    #[arg(long, value_name = "NAME")]
    scent: Option<String>,
    /// The layer of a .npy [default: the first, in a scene with no scent]
    #[arg(long, value_name = "NAME", conflicts_with = "scent")]
    layer: Option<String>,
    /// The table of a .csv: trajectories, events, metrics, probes, ledgers, scents or layers [default: the first that the run has]
    #[arg(long, value_name = "NAME")]
    table: Option<String>,
}

impl Command {
    pub fn execute(self, output: &Output) -> Result<Status, Error> {
        let clip = &self.clip;
        let file = self.clip.file.display().to_string();
        let extension = clip.file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let format = Format::of_extension(&extension);
        if format.is_none() && extension != "csv" {
            return Err(Error::input(
                format!("cannot tell what to write to {file}"),
                "end its name with .csv, .html, .usda, .glb, .pvd, .vti or .npy; for pictures, see `sillage render`",
            ));
        }
        self.refuse_idle_options(&extension)?;
        let Some(format) = format else {
            return self.export_table(output);
        };
        let request = Request {
            selection: clip.selection(matches!(format, Format::Vti | Format::Npy))?,
            one_in: self.one_in.unwrap_or(1),
            fps: self.fps,
            is_y_up: self.up.as_deref() == Some("y"),
            scent: self.scent,
            layer: self.layer,
        };
        let mut playhead = clip.open(output)?;
        let written = format.write(&mut playhead, &request, &clip.file)?;
        clip.report(["Wrote", "to"], &written, &playhead, output);
        Ok(Status::Done)
    }

    fn export_table(&self, output: &Output) -> Result<Status, Error> {
        let folder = &self.clip.source.path;
        let exported = export_csv(folder, self.table.as_deref(), &self.clip.file)?;
        let warning = exported.ending.as_ref().and_then(|ending| ending.warning(folder));
        warning.inspect(|problem| output.warning(problem));
        let file = self.clip.file.display().to_string();
        let mut words = format!("Wrote {} rows of {} to {file}.", exported.rows, exported.table);
        words.extend(exported.thinned.as_ref().map(|how| format!(" The table is thinned: {how}.")));
        let mut data = json!(exported);
        data["file"] = file.into();
        output.result(&data, &words);
        Ok(Status::Done)
    }

    /// An option that would do nothing is a mistake to point out.
    fn refuse_idle_options(&self, extension: &str) -> Result<(), Error> {
        let all_but_csv = ".html, .usda, .glb, .pvd, .vti, .npy";
        let uses = [
            ("--table", self.table.is_some(), ".csv"),
            ("--scent", self.scent.is_some(), ".npy"),
            ("--layer", self.layer.is_some(), ".npy"),
            ("--up", self.up.is_some(), ".usda"),
            ("--fps", self.fps.is_some(), ".usda, .glb"),
            ("--one-in", self.one_in.is_some(), ".html, .usda, .glb, .pvd"),
            ("a choice of ticks", self.clip.chooses_ticks(), all_but_csv),
            ("a change to the scene", self.clip.source.settings.change_the_scene(), all_but_csv),
        ];
        match uses.iter().find(|(_, is_given, formats)| *is_given && !formats.contains(extension)) {
            Some((option, _, formats)) => Err(Error::input(
                format!("{option} does nothing to a .{extension}"),
                format!("leave it out; it is for {formats}"),
            )),
            None => Ok(()),
        }
    }
}
