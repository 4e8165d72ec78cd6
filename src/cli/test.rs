//! The command `test`.

use super::output::{Output, Status, problem_json};
use super::run::Settings;
use crate::diagnostic::Error;
use crate::limits;
use crate::record::{Snapshot, Trial, Verdict};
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
    seed: u64,
    /// None if it is only the snapshot that differs.
    tick: Option<u64>,
    replay: String,
    errors: Vec<serde_json::Value>,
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
        let failure =
            match (Trial { scene, options: &self.settings.options(), seeds: self.seeds }).run()? {
                Verdict::Failed { seed, tick, error } => Some((seed, Some(tick), error)),
                Verdict::Passed(snapshot) => {
                    self.snapshot(&snapshot, &mut report)?.map(|(seed, error)| (seed, None, error))
                }
            };
        if let Some((seed, tick, error)) = failure {
            output.complain(&error);
            let replay = self.settings.replay(scene, seed, tick, &[]);
            report.failure = Some(Failure {
                seed,
                tick,
                replay,
                errors: error.problems().iter().map(problem_json).collect(),
            });
            report.passed = false;
        }
        Ok(report)
    }

    fn snapshot(
        &self,
        snapshot: &Snapshot,
        report: &mut Report,
    ) -> Result<Option<(u64, Error)>, Error> {
        if self.record {
            report.remark = format!(", recorded in {}", snapshot.path.display());
            return snapshot.record().map(|()| None);
        }
        let (compared, difference) = snapshot.compare()?;
        report.compared = compared;
        if snapshot.path.exists() {
            report.remark =
                format!(", {compared} of them the same as in {}", snapshot.path.display());
        }
        Ok(difference)
    }
}

impl Report {
    fn in_words(&self) -> String {
        let Self { scene, seeds, remark, .. } = self;
        match &self.failure {
            None => format!(
                "ok      {scene}: {seeds} seed{}{remark}",
                if *seeds == 1 { "" } else { "s" }
            ),
            Some(Failure { seed, tick, replay, .. }) => {
                let how = tick.map_or("differs from the snapshot".into(), |tick| {
                    format!("fails at tick {tick}")
                });
                format!("FAILED  {scene}: seed {seed} {how}\n        replay it with: {replay}")
            }
        }
    }
}
