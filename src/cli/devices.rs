//! The commands `photo` and `atlas`, which look into one actor.

use super::output::{Output, Status};
use super::run::{Settings, means};
use crate::atlas::{Atlas, Step};
use crate::base::diagnostic::Error;
use crate::environment::{Handle, Population};
use crate::lang::operation::Failure;
use crate::ports::uses;
use crate::record::{Guard, last_state, write_file};
use crate::runtime::Simulation;
use crate::show::{Bitmap, survey_map};
use serde_json::json;
use std::path::{Path, PathBuf};

/// Save what an actor's camera sees, as PNG
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sillage photo scenes/walker-same-route.toml --ticks 5 -o frame.png --depth depth.png
  sillage photo runs/walker-same-route-1 -o last.png")]
pub struct Photo {
    /// A scene, which is run to its end, or the folder of a run
    source: PathBuf,
    /// The file for the frame buffer
    #[arg(short, long, value_name = "FILE.png", required_unless_present = "depth")]
    output: Option<PathBuf>,
    /// The file for the depth buffer, in which white is near
    #[arg(long, value_name = "FILE.png")]
    depth: Option<PathBuf>,
    #[command(flatten)]
    subject: Subject,
}

/// Save an actor's memory of routes, or draw it as a survey map
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sillage atlas runs/walker-same-route-1 -o walker.atlas
  sillage atlas walker.atlas -o map.png")]
pub struct Survey {
    /// A scene, which is run to its end, the folder of a run, or a .atlas file
    source: PathBuf,
    /// The file to write: FILE.atlas for a scene to load, or FILE.png
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    subject: Subject,
}

#[derive(clap::Args)]
struct Subject {
    /// The actor's id [default: the first that has such a device]
    #[arg(long, value_name = "ID")]
    actor: Option<u32>,
    /// Which of its devices of this sort, in the order of its spec [default: 1]
    #[arg(long, value_name = "N")]
    nth: Option<usize>,
    #[command(flatten)]
    settings: Settings,
}

impl Subject {
    /// `files` are those that the command is to write.
    fn simulation(
        &self,
        source: &Path,
        files: &[&PathBuf],
        output: &Output,
    ) -> Result<Simulation, Error> {
        if !source.is_dir() {
            let mut simulation = Simulation::load(source, &self.settings.options())?;
            let guard = Guard::of_scene(source, simulation.scene())?;
            files.iter().try_for_each(|file| guard.admit(file))?;
            return simulation.run().map(|()| simulation);
        }
        if self.settings.change_the_scene() {
            let hint = "give its scene instead, or leave out --ticks, --seed and --set";
            return Err(Error::input("a run's folder is read at its last checkpoint", hint));
        }
        let guard = Guard::of_folder(source)?;
        files.iter().try_for_each(|file| guard.admit(file))?;
        let (simulation, warnings) = last_state(source, &means(self.settings.threads))?;
        warnings.iter().for_each(|problem| output.warning(problem));
        Ok(simulation)
    }

    /// The chosen actor, or else the first with a device of this sort.
    fn actor(&self, run: &Simulation, sort: &'static str) -> Result<Handle, Error> {
        let view = run.view();
        let may_be_meant = |population: &&Population| {
            self.actor.is_some()
                || !uses::devices(&run.model().programs[population.kind], sort).is_empty()
        };
        let living = view.populations().iter().filter(may_be_meant).flat_map(|population| {
            (0..population.living()).map(|row| Handle::new(population.kind, row))
        });
        let wanted = living.filter(|actor| self.actor.is_none_or(|id| view.id(*actor) == id));
        wanted.min_by_key(|actor| view.id(*actor)).ok_or_else(|| match self.actor {
            Some(id) => Error::input(
                format!("at tick {}, no living actor has the id {id}", run.now()),
                "choose another, or leave out --actor",
            ),
            None => Error::input(
                format!("at tick {}, no living actor uses any {sort}", run.now()),
                format!("declare one with `sensor name = {sort}(…)`, and give it to a port"),
            ),
        })
    }

    fn nth(&self) -> usize {
        self.nth.unwrap_or(1)
    }
}

impl Photo {
    pub fn execute(self, output: &Output) -> Result<Status, Error> {
        let files: Vec<_> = self.output.iter().chain(&self.depth).collect();
        files.iter().try_for_each(|file| expect_ending(file, &["png"]))?;
        if self.output == self.depth {
            return Err(Error::input("both buffers would go to one file", "give each its own"));
        }
        let simulation = self.subject.simulation(&self.source, &files, output)?;
        let actor = self.subject.actor(&simulation, "camera")?;
        let frame =
            simulation.instruments(actor).photograph(self.subject.nth()).map_err(refused)?;
        let buffers = [Bitmap::frame_buffer(&frame), Bitmap::depth_buffer(&frame)];
        for (file, bitmap) in [&self.output, &self.depth].into_iter().zip(buffers) {
            file.iter().try_for_each(|file| write_file(file, &bitmap.to_png()))?;
        }
        let files: Vec<_> = files.iter().map(|file| file.display().to_string()).collect();
        let name = simulation.view().describe(actor);
        let tick = simulation.now();
        output.result(
            &json!({ "actor": simulation.view().id(actor), "tick": tick, "files": files }),
            &format!("Wrote what {name} sees at tick {tick} to {}.", files.join(" and ")),
        );
        Ok(Status::Done)
    }
}

impl Survey {
    pub fn execute(self, output: &Output) -> Result<Status, Error> {
        expect_ending(&self.output, &["atlas", "png"])?;
        let (atlas, time) = self.atlas(output)?;
        let is_picture = ends_in(&self.output, "png");
        let bytes = if is_picture { survey_map(&atlas).to_png() } else { atlas.to_bytes(time) };
        write_file(&self.output, &bytes)?;
        let describe = |Step { crossing, is_long, turn, .. }: &Step| {
            let turn = turn.signed();
            json!({ "crossing": crossing, "long": is_long, "turn": turn })
        };
        let routes = atlas.routes().iter().map(|route| route.iter().map(describe).collect());
        let routes = routes.collect::<Vec<Vec<_>>>();
        let crossings = atlas.crossings().len();
        let views: usize = atlas.crossings().iter().map(|crossing| crossing.views.len()).sum();
        let file = self.output.display().to_string();
        output.result(
            &json!({ "crossings": crossings, "views": views, "routes": routes, "file": file }),
            &format!(
                "Wrote {file}. Routes: {}; crossings: {crossings}; views: {views}.",
                routes.len()
            ),
        );
        Ok(Status::Done)
    }

    fn atlas(&self, output: &Output) -> Result<(Atlas, f64), Error> {
        let subject = &self.subject;
        if !ends_in(&self.source, "atlas") {
            let simulation = subject.simulation(&self.source, &[&self.output], output)?;
            let actor = subject.actor(&simulation, "atlas")?;
            return simulation.instruments(actor).atlas(subject.nth()).map_err(refused);
        }
        if subject.settings.change_the_scene() || subject.actor.is_some() || subject.nth.is_some() {
            return Err(Error::input("a .atlas file holds one memory, and no run", "give only -o"));
        }
        Guard::of_file(&self.source).admit(&self.output)?;
        let atlas = Atlas::read(&self.source);
        atlas.map(|atlas| (atlas, 0.0)).map_err(|(message, hint)| Error::input(message, hint))
    }
}

fn refused(failure: Failure) -> Error {
    Error::input(failure.what, failure.hint)
}

fn ends_in(file: &Path, extension: &str) -> bool {
    file.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

fn expect_ending(file: &Path, extensions: &[&str]) -> Result<(), Error> {
    if extensions.iter().any(|extension| ends_in(file, extension)) {
        return Ok(());
    }
    let hint = format!("end its name with .{}", extensions.join(" or ."));
    Err(Error::input(format!("cannot tell what to write to {}", file.display()), hint))
}
