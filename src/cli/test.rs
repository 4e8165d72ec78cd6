//! The command `test`.

use super::output::{Output, Status, problem_json};
use super::report::tracing;
use super::run::Settings;
use crate::base::diagnostic::Error;
use crate::base::limits;
use crate::record::{Chance, Comparison, Passed, Snapshot, Trial, Verdict};
use serde::Serialize;
use serde_json::json;
use std::path::{Path, PathBuf};

/// Test scenes over many seeds: their specs' claims, their [expect], the scent ledger, and that no body is inside anything
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sillage test scenes/*.toml
  sillage test scenes/wolf-sheep.toml --seeds 100 --record")]
pub struct Command {
    /// The scenes
    #[arg(required = true)]
    scenes: Vec<PathBuf>,
    /// How many seeds to try, counting up from the scene's own; expect.likely takes more if it needs them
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
    /// The claims of the specs that were judged on each actor.
    claims: usize,
    likely: Vec<Likely>,
    /// The seeds that were compared with a snapshot.
    compared: usize,
    #[serde(flatten)]
    failure: Option<Failure>,
    #[serde(skip)]
    remark: String,
}

#[derive(Serialize)]
struct Likely {
    that: String,
    holds: Option<bool>,
    chance: f64,
    margin: f64,
    error: f64,
    runs: u64,
    successes: u64,
    estimate: f64,
    interval: [f64; 2],
}

#[derive(Serialize)]
struct Failure {
    /// None if no one run is to blame.
    #[serde(flatten)]
    run: Option<FailedRun>,
    errors: Vec<serde_json::Value>,
}

#[derive(Serialize)]
struct FailedRun {
    seed: u64,
    /// None if it is only the snapshot that differs.
    tick: Option<u64>,
    /// The one that broke a claim.
    actor: Option<u32>,
    /// What was drawn from `expect.ranges`.
    setting: Vec<String>,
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
            claims: 0,
            likely: Vec::new(),
            compared: 0,
            failure: None,
            remark: String::new(),
        };
        let failed_run = |seed, tick, actor: Option<u32>, setting: Vec<String>| {
            let mut replay = self.settings.replay(scene, seed, tick, &setting);
            replay.extend(actor.map(tracing));
            Some(FailedRun { seed, tick, actor, setting, replay })
        };
        let trial = Trial { scene, options: &self.settings.options(), seeds: self.seeds };
        let Passed { snapshot, seeds, claims, chances, warnings } = match trial.run()? {
            Verdict::Passed(passed) => passed,
            Verdict::Failed(it) => {
                report.fail(
                    failed_run(it.seed, Some(it.tick), it.actor, it.setting),
                    &it.error,
                    output,
                );
                return Ok(report);
            }
        };
        warnings.iter().for_each(|problem| output.warning(problem));
        report =
            Report { seeds, claims, likely: chances.iter().map(Likely::of).collect(), ..report };
        if let Some(complaint) = chances.iter().find_map(|chance| chance.complaint.as_ref()) {
            report.fail(None, complaint, output);
        } else if self.record {
            snapshot.record()?;
            report.remark = format!(", recorded in {}", snapshot.path.display());
        } else {
            match snapshot.compare()? {
                Comparison::NothingRecorded => {}
                Comparison::Same { seeds } => report.agree(seeds, &snapshot),
                Comparison::Differs { seeds, seed, error } => {
                    report.compared = seeds;
                    report.fail(
                        failed_run(seed, None, None, snapshot.setting_of(seed)),
                        &error,
                        output,
                    );
                }
                Comparison::Impossible(error) => report.fail(None, &error, output),
            }
        }
        Ok(report)
    }
}

impl Likely {
    fn of(Chance { condition, test, .. }: &Chance) -> Self {
        Self {
            that: condition.clone(),
            holds: test.verdict(),
            chance: test.asked.chance,
            margin: test.asked.margin,
            error: test.asked.error,
            runs: test.runs,
            successes: test.successes,
            estimate: test.estimate(),
            interval: test.interval(),
        }
    }

    fn in_words(&self) -> String {
        let Self {
            that,
            chance,
            margin,
            error,
            runs,
            successes,
            estimate,
            interval: [low, high],
            ..
        } = self;
        let verdict = match self.holds {
            Some(true) => "at least",
            Some(false) => "under",
            None => "too near",
        };
        let [confidence, error, below, above] =
            [100.0 - 100.0 * error, 100.0 * error, chance - margin, chance + margin]
                .map(|it| it as f32);
        format!(
            "\n        the chance of `{that}` is {verdict} {chance}: it held in {successes} of {runs} runs\
             \n        estimate {estimate:.3}, and from {low:.3} to {high:.3} with {confidence}% confidence\
             \n        a chance of {below} or less passes, or one of {above} or more fails, in at most {error}% of tests"
        )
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
        let Self { scene, seeds, claims, remark, .. } = self;
        let plural = |count: u64| if count == 1 { "" } else { "s" };
        let verdict = match &self.failure {
            None if *claims == 0 => {
                format!("ok      {scene}: {seeds} seed{}{remark}", plural(*seeds))
            }
            None => format!(
                "ok      {scene}: {seeds} seed{}{remark}; {claims} claim{} held for every actor",
                plural(*seeds),
                plural(*claims as u64)
            ),
            Some(Failure { run: None, .. })
                if self.likely.iter().any(|it| it.holds != Some(true)) =>
            {
                format!("FAILED  {scene}: a condition is not as likely as expected")
            }
            Some(Failure { run: None, .. }) => {
                format!("FAILED  {scene}: its snapshot cannot be compared with these runs")
            }
            Some(Failure {
                run: Some(FailedRun { seed, tick, actor, setting, replay }), ..
            }) => {
                let how = match (tick, actor) {
                    (Some(ticks), Some(actor)) => {
                        format!("fails, as actor {actor} breaks a claim at tick {}", ticks - 1)
                    }
                    (Some(tick), None) => format!("fails at tick {tick}"),
                    (None, _) => "differs from the snapshot".into(),
                };
                let with: String =
                    setting.iter().map(|change| format!(", with {change}")).collect();
                format!(
                    "FAILED  {scene}: seed {seed} {how}{with}\n        replay it with: {replay}"
                )
            }
        };
        verdict + &self.likely.iter().map(Likely::in_words).collect::<String>()
    }
}
