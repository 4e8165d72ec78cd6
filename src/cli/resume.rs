//! The commands `resume` and `fork`.

use super::drive::{Start, drive};
use super::job::Job;
use super::output::{Output, Status};
use super::run::{Out, Settings};
use crate::base::diagnostic::Error;
use crate::record::{self, Session};
use crate::runtime::Options;
use std::path::PathBuf;

/// Go on with a run from its last checkpoint
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sillage resume runs/flocking-1
  sillage resume runs/flocking-1 --ticks 5000")]
pub struct Resume {
    /// The folder of the run
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The new total of ticks, counted from tick 0 [default: the run's own]
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// Worker threads; results are the same for any number [default: one a core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
}

/// Start a new run from another's checkpoint, with another seed or other parameters
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sillage fork runs/vicsek-1 --ticks 4000 --set params.noise=4
  sillage fork runs/vicsek-1/checkpoints/0000001000.checkpoint --seed 2")]
pub struct Fork {
    /// The folder of a run, for its last checkpoint, or a checkpoint in one
    from: PathBuf,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    out: Out,
}

impl Resume {
    pub fn execute(self, job: &Job, output: &Output) -> Result<Status, Error> {
        drive(
            Session::resume(&self.folder, self.ticks, &job.options(Options::new(), self.threads))?,
            Start::FromCheckpoint,
            output,
        )
    }
}

impl Fork {
    pub fn execute(self, job: &Job, output: &Output) -> Result<Status, Error> {
        let Settings { ticks, seed, threads, changes } = self.settings;
        let fork = record::ForkRequest { from: &self.from, seed, ticks, changes: &changes };
        drive(
            Session::fork(&fork, &job.options(Options::new(), threads), &self.out.destination())?,
            Start::FromCheckpoint,
            output,
        )
    }
}
