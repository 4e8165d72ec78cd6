//! The command `sweep`.

use super::job::is_one_of_several_ranks;
use super::output::{Output, Status, progress_bar};
use super::run::Settings;
use crate::base::diagnostic::{Error, Problem};
use crate::base::limits;
use crate::record::{FailedRun, Plan, Shard, Sweep, Tally};
use clap::value_parser;
use serde_json::json;
use std::path::PathBuf;

/// Run a scene with many values and seeds, and write a table with a row for each run
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sillage sweep scenes/vicsek.toml --vary params.noise=1,2,3,4 --replicates 8 --out noise
  sillage sweep scenes/vicsek.toml --sample params.noise=0..5 --samples 100 --out noise
  sillage sweep scenes/vicsek.toml --points points.csv --out noise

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
    /// Try each row of a CSV file, whose header has the keys
    #[arg(long, value_name = "FILE", conflicts_with_all = ["sample", "samples"])]
    points: Option<PathBuf>,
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

/// Slurm counts the tasks of one submission. For `--array=0,2` that is 2, and 2/2 is 0/2 again.
fn expect_whole_array(shard: Shard) -> Result<(), Error> {
    let told = |name| std::env::var(format!("SLURM_ARRAY_TASK_{name}")).ok()?.parse::<u64>().ok();
    let [Some(count), Some(first), Some(last)] = ["COUNT", "MIN", "MAX"].map(told) else {
        return Ok(());
    };
    if shard.count != count || first != 0 || last != count {
        return Ok(());
    }
    Err(Error::input(
        format!("tasks 0 and {last} of this job array are the same one of {count} shards"),
        "write the number of shards of the first submission after the slash, in place of \
         $SLURM_ARRAY_TASK_COUNT",
    ))
}

impl Command {
    pub fn execute(self, output: &Output) -> Result<Status, Error> {
        self.shard.map_or(Ok(()), expect_whole_array)?;
        if self.shard.is_none() && is_one_of_several_ranks() {
            return self.execute_as_rank(output);
        }
        let sweep = self.open(output)?;
        let bar = progress_bar("run", 0, sweep.to_do);
        let worked = sweep.work(&|| bar.inc(1));
        bar.finish_and_clear();
        worked?;
        Ok(self.report(&sweep.finish()?, output))
    }

    #[cfg(feature = "mpi")]
    fn execute_as_rank(mut self, output: &Output) -> Result<Status, Error> {
        let job = crate::base::ranks::MpiJob::join()?;
        self.settings.threads.get_or_insert(job.threads);
        if !job.ranks.is_leader() {
            let threads = self.settings.options().thread_count();
            return crate::record::follow_sweep(&self.out, threads).map(|()| Status::Done);
        }
        let sweep = self.open(output);
        let bar = progress_bar("run", 0, sweep.as_ref().map_or(0, |sweep| sweep.to_do));
        let worked = crate::record::lead_sweep(sweep.as_ref().ok(), &|| bar.inc(1));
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

    fn open(&self, output: &Output) -> Result<Sweep, Error> {
        let sweep = Sweep::open(&Plan {
            scene: &self.scene,
            options: self.settings.options(),
            vary: &self.vary,
            sample: &self.sample,
            samples: self.samples.unwrap_or(1),
            points: self.points.as_deref(),
            replicates: self.replicates,
            shard: self.shard,
            folder: &self.out,
            force: self.force,
        })?;
        sweep.warnings.iter().for_each(|problem| output.warning(problem));
        Ok(sweep)
    }

    fn report(&self, tally: &Tally, output: &Output) -> Status {
        let Tally { runs, ran, failed, unmet, missing, .. } = tally;
        let mut data = json!(tally);
        data["folder"] = json!(self.out.display().to_string());
        let done = runs - missing;
        let mut words = format!("{done} of {runs} runs are done, {ran} of them just now; ");
        words += &format!("{failed} failed");
        if *unmet > 0 {
            words += &format!(", and {unmet} did not meet the scene's expectations");
        }
        words += &format!(".\nThe table is {}.", self.out.join("results.csv").display());
        if let Some(first) = &tally.first_warned {
            let message = format!("run {} is the first with a warning: {}", first.run, first.words);
            output.warning(&Problem { message, hint: self.replay(first), location: None });
        }
        if let Some(first) = &tally.first_unmet {
            let message = format!("run {} left an expectation unmet: {}", first.run, first.words);
            output.warning(&Problem { message, hint: self.replay(first), location: None });
        }
        if let Some(first) = &tally.first_failure {
            let message = format!("run {} failed: {}", first.run, first.words);
            output.complain(&Error::fault(message, self.replay(first)));
        }
        output.result(&data, &words);
        if *failed == 0 { Status::Done } else { Status::Failed }
    }

    fn replay(&self, run: &FailedRun) -> String {
        let command = self.settings.replay(&self.scene, run.seed, None, &run.changes);
        format!("replay it with: {command}")
    }
}
