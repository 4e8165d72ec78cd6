//! The command `sweep`.

use super::output::{Output, Status, progress_bar};
use super::run::Settings;
use crate::diagnostic::Error;
use crate::limits;
use crate::record::{Plan, Shard, Sweep, Tally};
use clap::value_parser;
use serde_json::json;
use std::path::PathBuf;

/// Run a scene with many values and seeds, and write a table with a row for each run
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sillage sweep scenes/vicsek.toml --vary params.noise=1,2,3,4 --replicates 8 --out noise
  sillage sweep scenes/vicsek.toml --sample params.noise=0..5 --samples 100 --out noise

Giving the same command again does only the runs that are missing.")]
pub struct Command {
    /// The scene, a TOML file
    scene: PathBuf,
    /// Try each of these values: V1,V2,… or FROM..TO or FROM..TO:STEP
    #[arg(long, value_name = "KEY=VALUES")]
    vary: Vec<String>,
    /// Draw values from FROM..TO or FROM..TO:STEP, as one side of a Latin hypercube
    #[arg(long, value_name = "KEY=RANGE", requires = "samples")]
    sample: Vec<String>,
    /// The points of the Latin hypercube
    #[arg(long, value_name = "N", requires = "sample", value_parser = value_parser!(u64).range(1..=limits::SWEEP_VALUES))]
    samples: Option<u64>,
    /// Runs at each point, with seeds that count up from the scene's own
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u64).range(1..=limits::SWEEP_RUNS))]
    replicates: u64,
    /// The folder to write to
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Do only one of N equal parts; I goes from 0 to N−1, or from 1 to N
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<Shard>,
    /// Drop the results that the folder holds
    #[arg(long, conflicts_with = "shard")]
    force: bool,
    #[command(flatten)]
    settings: Settings,
}

fn shard(text: &str) -> Result<Shard, &'static str> {
    let numbers = text
        .split_once('/')
        .and_then(|(index, count)| Some((index.parse::<u64>().ok()?, count.parse().ok()?)));
    match numbers {
        Some((index, count @ 1..=limits::SWEEP_RUNS)) if index <= count => {
            Ok(Shard { index: index % count, count })
        }
        _ => Err("write it as 3/10, with the first number no greater than the second"),
    }
}

/// Whether `mpirun` or `srun` started this process as one of several ranks.
fn is_one_of_several_ranks() -> bool {
    let size = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"]
        .into_iter()
        .find_map(|name| std::env::var(name).ok());
    size.is_some_and(|size| size != "1")
}

impl Command {
    pub fn execute(self, output: &Output) -> Result<Status, Error> {
        if self.shard.is_none() && is_one_of_several_ranks() {
            return self.execute_as_rank(output);
        }
        let sweep = Sweep::open(&self.plan())?;
        let bar = progress_bar("run", 0, sweep.to_do);
        let worked = sweep.work(&|| bar.inc(1));
        bar.finish_and_clear();
        worked?;
        Ok(self.report(&sweep.finish()?, output))
    }

    #[cfg(feature = "mpi")]
    fn execute_as_rank(mut self, output: &Output) -> Result<Status, Error> {
        let ranks = crate::record::Ranks::join()?;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        self.settings.threads.get_or_insert((cores / ranks.neighbours).max(1));
        if !ranks.is_leader {
            return ranks
                .follow(&self.out, self.settings.options().thread_count())
                .map(|()| Status::Done);
        }
        let sweep = Sweep::open(&self.plan());
        let bar = progress_bar("run", 0, sweep.as_ref().map_or(0, |sweep| sweep.to_do));
        let worked = ranks.lead(sweep.as_ref().ok(), &|| bar.inc(1));
        bar.finish_and_clear();
        Ok(self.report(&Tally { ran_by_rank: worked?, ..sweep?.finish()? }, output))
    }

    #[cfg(not(feature = "mpi"))]
    fn execute_as_rank(self, _: &Output) -> Result<Status, Error> {
        Err(Error::input(
            "this is one of several MPI ranks, but Sillage was built without MPI",
            "build it with `--features mpi`, or give each process its own --shard I/N",
        ))
    }

    fn plan(&self) -> Plan<'_> {
        Plan {
            scene: &self.scene,
            options: self.settings.options(),
            vary: &self.vary,
            sample: &self.sample,
            samples: self.samples.unwrap_or(1),
            replicates: self.replicates,
            shard: self.shard,
            folder: &self.out,
            force: self.force,
        }
    }

    fn report(&self, tally: &Tally, output: &Output) -> Status {
        let Tally { runs, ran, failed, missing, first_failure, .. } = tally;
        let mut data = json!(tally);
        data["folder"] = json!(self.out.display().to_string());
        let mut words =
            format!("{} of {runs} runs are done, {ran} of them just now", runs - missing);
        words += &format!(
            "; {failed} failed.\nThe table is {}.",
            self.out.join("results.csv").display()
        );
        if let Some(failure) = first_failure {
            let replay = self.settings.replay(&self.scene, failure.seed, None, &failure.changes);
            let message = format!("run {} failed: {}", failure.run, failure.error);
            output.complain(&Error::fault(message, format!("replay it with: {replay}")));
        }
        output.result(&data, &words);
        if *failed == 0 { Status::Done } else { Status::Failed }
    }
}
