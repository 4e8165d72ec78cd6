//! The command `test`.

use super::output::{Output, Status, problem_json};
use super::run::Settings;
use crate::base::diagnostic::Error;
use crate::base::limits;
use crate::record::{Comparison, Snapshot, Trial, Verdict};
use serde::Serialize;
use serde_json::json;
use std::path::{Path, PathBuf};

/// Test scenes over many seeds: their [expect], the scent ledger, and that no body is inside anything
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sillage test scenes/*.toml
  sillage test scenes/wolf-sheep.toml --seeds 100 --record")]
pub struct Command {
    /// The scenes
    #[arg(required = true)]
    scenes: Vec<PathBuf>,
    /// How many seeds to try, counting up from the scene's own
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u64).range(1..=limits::SEEDS))]
    seeds: u64,
    /// Save the results as SCENE.snapshot.json, which later tests then compare with
    #[arg(long)]
    record: bool,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Serialize)]
struct Report {
    scene: String,
    passed: bool,
    seeds: u64,
    /// The seeds that were compared with a snapshot.
    compared: usize,
    #[serde(flatten)]
    failure: Option<Failure>,
    #[serde(skip)]
    remark: String,
}

#[derive(Serialize)]
struct Failure {
    /// None if no run is to blame, but the snapshot.
    #[serde(flatten)]
    run: Option<FailedRun>,
    errors: Vec<serde_json::Value>,
}

#[derive(Serialize)]
struct FailedRun {
    seed: u64,
    /// None if it is only the snapshot that differs.
    tick: Option<u64>,
    replay: String,
}

impl Command {
    pub fn execute(self, output: &Output) -> Result<Status, Error> {
        let reports: Vec<_> =
            self.scenes.iter().map(|scene| self.test(scene, output)).collect::<Result<_, _>>()?;
        let failed = reports.iter().filter(|report| !report.passed).count();
        let mut lines: Vec<_> = reports.iter().map(Report::in_words).collect();
        lines.push(format!("\n{} passed, {failed} failed", reports.len() - failed));
        output.result(&json!({ "passed": failed == 0, "scenes": reports }), &lines.join("\n"));
        Ok(if failed == 0 { Status::Done } else { Status::Failed })
    }

    fn test(&self, scene: &Path, output: &Output) -> Result<Report, Error> {
        let name = scene.display().to_string();
        let mut report = Report {
            scene: name,
            passed: true,
            seeds: self.seeds,
            compared: 0,
            failure: None,
            remark: String::new(),
        };
        let failed_run = |seed, tick| {
            Some(FailedRun { seed, tick, replay: self.settings.replay(scene, seed, tick, &[]) })
        };
        let trial = Trial { scene, options: &self.settings.options(), seeds: self.seeds };
        match trial.run()? {
            Verdict::Failed { seed, tick, error } => {
                report.fail(failed_run(seed, Some(tick)), &error, output);
            }
            Verdict::Passed(snapshot) if self.record => {
                snapshot.record()?;
                report.remark = format!(", recorded in {}", snapshot.path.display());
            }
            Verdict::Passed(snapshot) => match snapshot.compare()? {
                Comparison::NothingRecorded => {}
                Comparison::Same { seeds } => report.agree(seeds, &snapshot),
                Comparison::Differs { seeds, seed, error } => {
                    report.compared = seeds;
                    report.fail(failed_run(seed, None), &error, output);
                }
                Comparison::Impossible(error) => report.fail(None, &error, output),
            },
        }
        Ok(report)
    }
}

impl Report {
    fn agree(&mut self, seeds: usize, snapshot: &Snapshot) {
        self.compared = seeds;
        self.remark = format!(", {seeds} of them the same as in {}", snapshot.path.display());
    }

    fn fail(&mut self, run: Option<FailedRun>, error: &Error, output: &Output) {
        output.complain(error);
        self.passed = false;
        let errors = error.problems().iter().map(problem_json).collect();
        self.failure = Some(Failure { run, errors });
    }

    fn in_words(&self) -> String {
        let Self { scene, seeds, remark, .. } = self;
        match &self.failure {
            None => format!(
                "ok      {scene}: {seeds} seed{}{remark}",
                if *seeds == 1 { "" } else { "s" }
            ),
            Some(Failure { run: None, .. }) => {
                format!("FAILED  {scene}: its snapshot cannot be compared with these runs")
            }
            Some(Failure { run: Some(FailedRun { seed, tick, replay }), .. }) => {
                let how = tick.map_or("differs from the snapshot".into(), |tick| {
                    format!("fails at tick {tick}")
                });
                format!("FAILED  {scene}: seed {seed} {how}\n        replay it with: {replay}")
            }
        }
    }
}
