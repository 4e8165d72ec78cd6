//! The command `run`.

use super::drive::{Start, drive};
use super::job::Job;
use super::output::{Output, Status, quoted};
use super::trace::Tracer;
use crate::base::diagnostic::Error;
use crate::record::{Destination, Session};
use crate::runtime::Options;
use std::path::{Path, PathBuf};

/// Run a scene, and write its tables, its last state and a picture to a folder
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sillage run scenes/digiflies.toml
  sillage run scenes/flocking.toml --ticks 500 --set actors.bird.count=2000 --json
  mpirun -n 64 sillage run scenes/flocking.toml --set params.birds=1e8")]
pub struct Command {
    /// The scene, a TOML file
    scene: PathBuf,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    out: Out,
    /// Print what the actor with this id does in each tick, and why
    #[arg(long, value_name = "ID")]
    trace: Option<u32>,
    /// Judge each `never`, `always` and `after` claim of the specs on every actor; a breach exits with 1
    #[arg(long)]
    monitor: bool,
    /// Show where the time goes, by phase of a tick and by line of each spec
    #[arg(long)]
    profile: bool,
}

/// The options of every command that begins a run folder.
#[derive(clap::Args)]
pub struct Out {
    /// The folder to write to [default: a new one under runs/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Use a folder that is not empty, and remove any run that it holds
    #[arg(long, requires = "out")]
    force: bool,
    /// Draw no picture
    #[arg(long)]
    no_picture: bool,
}

/// The options of every command that runs a scene.
#[derive(clap::Args)]
pub struct Settings {
    /// Ticks to run, in place of the scene's run.ticks
    #[arg(long, value_name = "N")]
    pub ticks: Option<u64>,
    /// The seed, in place of the scene's run.seed
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Worker threads; results are the same for any number [default: one a core]
    #[arg(long, value_name = "N")]
    pub threads: Option<usize>,
    /// Change a value of the scene: KEY is a dotted path, and VALUE is TOML
    #[arg(long = "set", value_name = "KEY=VALUE")]
    pub changes: Vec<String>,
}

impl Settings {
    pub fn options(&self) -> Options {
        let options = self.changes.iter().fold(means(self.threads), Options::set);
        let options = self.ticks.into_iter().fold(options, Options::ticks);
        self.seed.into_iter().fold(options, Options::seed)
    }

    pub fn change_the_scene(&self) -> bool {
        self.ticks.or(self.seed).is_some() || !self.changes.is_empty()
    }

    /// The command that does one run of many again. `ticks` replaces these settings' own, and
    /// `more` are changes on top of theirs.
    pub fn replay(&self, scene: &Path, seed: u64, ticks: Option<u64>, more: &[String]) -> String {
        let mut line =
            format!("sillage run {} --seed {seed}", quoted(&scene.display().to_string()));
        line.extend(ticks.or(self.ticks).map(|ticks| format!(" --ticks {ticks}")));
        let changes = self.changes.iter().chain(more);
        line.extend(changes.map(|change| format!(" --set {}", quoted(change))));
        line
    }
}

/// Options that change nothing in a scene.
pub fn means(threads: Option<usize>) -> Options {
    threads.into_iter().fold(Options::new(), Options::threads)
}

impl Out {
    pub fn destination(self) -> Destination {
        Destination { folder: self.out, force: self.force, picture: !self.no_picture }
    }
}

impl Command {
    pub fn execute(self, job: &Job, output: &Output) -> Result<Status, Error> {
        if self.trace.is_some() && !job.ranks.is_alone() {
            return Err(Error::input(
                "--trace cannot be run on several ranks",
                "run it without `mpirun`, which gives the same steps",
            ));
        }
        let options = job.options(self.settings.options(), self.settings.threads);
        let options = if self.monitor { options.monitor() } else { options };
        let destination = self.out.destination();
        let mut session = Session::begin(&self.scene, &options, &destination)?;
        if self.profile {
            session.simulation.start_profile();
        }
        session.simulation.model().warnings().iter().for_each(|problem| output.warning(problem));
        let replay = |seed, ticks| self.settings.replay(&self.scene, seed, Some(ticks), &[]);
        drive(session, Start::Anew(self.trace.map(Tracer::new), &replay), output)
    }
}
