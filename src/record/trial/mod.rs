//! Testing a scene: its claims and expectations, over many seeds and settings.

mod sequential;
mod setting;
mod snapshot;

pub use sequential::SequentialTest;
pub use snapshot::{Comparison, Snapshot};

use crate::base::diagnostic::{Diagnostic, Error, ErrorKind, Problem, Sources};
use crate::base::limits;
use crate::model::Model;
use crate::runtime::{Options, Simulation};
use serde_json::{Map, Value};
use setting::Setting;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

/// Once a setting has been shrunk, so many of the first seeds are tried with it.
const SEEDS_TO_SHRINK: u64 = 10;

pub struct Trial<'a> {
    pub scene: &'a Path,
    pub options: &'a Options,
    /// It runs the scene's own seed and those that follow. `expect.likely` may need more.
    pub seeds: u64,
}

pub enum Verdict {
    Passed(Passed),
    Failed(Failure),
}

pub struct Passed {
    pub snapshot: Snapshot,
    pub seeds: u64,
    /// The claims of the specs that were judged on each actor.
    pub claims: usize,
    /// For each of `expect.likely`.
    pub chances: Vec<Chance>,
    /// Those of the first run whose ticks gave cause for any.
    pub warnings: Vec<Problem>,
}

pub struct Chance {
    pub condition: String,
    pub test: SequentialTest,
    /// Unless it is likely enough.
    pub complaint: Option<Error>,
}

/// The lowest seed that fails, or if settings are drawn, a simple one.
pub struct Failure {
    pub seed: u64,
    /// What was drawn, each as `KEY=VALUE`.
    pub setting: Vec<String>,
    /// The ticks that it takes to meet the error again.
    pub tick: u64,
    /// The one that broke a claim.
    pub actor: Option<u32>,
    pub error: Error,
}

struct Results {
    recorded: Value,
    claims: usize,
    likely: Vec<bool>,
    warnings: Vec<Problem>,
}

/// Runs are judged in the order of their seeds, whichever ends first, so the threads change no verdict.
#[derive(Default)]
struct Progress {
    handed_out: u64,
    judged: u64,
    waiting: BTreeMap<u64, Result<Results, Failure>>,
    recorded: Map<String, Value>,
    claims: usize,
    tests: Vec<SequentialTest>,
    warnings: Vec<Problem>,
    failure: Option<Failure>,
}

impl Trial<'_> {
    /// The error is bad input. A fault in a run is a verdict.
    pub fn run(&self) -> Result<Verdict, Error> {
        let mut sources = Sources::default();
        let file = sources.open(self.scene)?;
        let model = self.options.model(sources, file)?;
        let expect = &model.scene.expect;
        let first = model.scene.run.seed;
        let tests = expect.likely.iter().map(|(_, asked)| SequentialTest::new(*asked)).collect();
        let progress = Mutex::new(Progress { tests, ..Progress::default() });
        let lock = || progress.lock().unwrap_or_else(PoisonError::into_inner);
        let is_alone = self.seeds == 1 && expect.likely.is_empty();
        let pool = self.options.pool()?;
        pool.map(0..pool.size(), |_| {
            while let Some(index) = { lock().next(self.seeds) }
                && !self.options.interrupt.is_raised()
            {
                let seed = first.wrapping_add(index);
                let results =
                    self.run_once(seed, &Setting::draw(&expect.ranges, index, seed), is_alone);
                lock().add(index, results, self.seeds, first);
            }
        });
        self.options.interrupt.check()?;
        let Progress { judged, recorded, claims, tests, warnings, failure, .. } =
            std::mem::take(&mut *lock());
        let sure_to_load = if expect.ranges.is_empty() { 1 } else { 2 };
        match failure {
            Some(failure) if judged < sure_to_load && failure.error.kind() == ErrorKind::Input => {
                Err(failure.error)
            }
            Some(failure) => Ok(Verdict::Failed(self.shrink(failure, &model, judged))),
            None => Ok(Verdict::Passed(Passed {
                snapshot: Snapshot::new(self.scene, recorded),
                seeds: judged,
                claims,
                warnings,
                chances: tests
                    .into_iter()
                    .enumerate()
                    .map(|(at, test)| Chance::of(test, at, &model))
                    .collect(),
            })),
        }
    }

    fn run_once(
        &self,
        seed: u64,
        setting: &Setting<'_>,
        is_alone: bool,
    ) -> Result<Results, Failure> {
        let options = setting.changes().into_iter().fold(self.options.clone(), Options::drawn);
        let options = if is_alone { options } else { options.threads(1) };
        let failure =
            |tick, actor, error| Failure { seed, setting: setting.changes(), tick, actor, error };
        let mut simulation = Simulation::load(self.scene, &options.seed(seed).monitor())
            .map_err(|it| failure(0, None, it))?;
        if let Err(error) = simulation.run_checked() {
            let actor = simulation.first_breaches().first().map(|breach| breach.actor);
            return Err(failure(simulation.ticks_begun(), actor, error));
        }
        Ok(Results {
            recorded: snapshot::results_of(&simulation, setting.changes()),
            claims: simulation.monitored_claims().unwrap_or(0),
            likely: simulation.likely_outcomes(),
            warnings: simulation.late_warnings(),
        })
    }

    fn shrink(&self, mut failure: Failure, model: &Model, index: u64) -> Failure {
        let ranges = &model.scene.expect.ranges;
        let kind = failure.error.kind();
        let again = |seed, setting: &Setting<'_>| {
            self.run_once(seed, setting, true).err().filter(|it| it.error.kind() == kind)
        };
        let mut setting = Setting::draw(ranges, index, failure.seed);
        setting.shrink(|simpler| {
            again(failure.seed, simpler).map(|simpler| failure = simpler).is_some()
        });
        let earlier = (0..index.min(SEEDS_TO_SHRINK)).filter(|_| !ranges.is_empty());
        let mut seeds = earlier.map(|index| model.scene.run.seed.wrapping_add(index));
        seeds.find_map(|seed| again(seed, &setting)).unwrap_or(failure)
    }
}

impl Progress {
    fn is_done(&self, seeds: u64) -> bool {
        let has_verdicts = self.tests.iter().all(|test| test.verdict().is_some());
        self.failure.is_some() || self.judged >= seeds && has_verdicts
    }

    fn next(&mut self, seeds: u64) -> Option<u64> {
        let most = if self.tests.is_empty() { seeds } else { limits::SEEDS };
        let has_failed = self.waiting.values().any(Result::is_err);
        let index = self.handed_out;
        self.handed_out += 1;
        (index < most && !has_failed && !self.is_done(seeds)).then_some(index)
    }

    fn add(&mut self, index: u64, results: Result<Results, Failure>, seeds: u64, first_seed: u64) {
        self.waiting.insert(index, results);
        while !self.is_done(seeds)
            && let Some(results) = self.waiting.remove(&self.judged)
        {
            let Ok(results) = results.map_err(|failure| self.failure = Some(failure)) else {
                break;
            };
            if self.judged < seeds {
                self.recorded
                    .insert(first_seed.wrapping_add(self.judged).to_string(), results.recorded);
            }
            self.tests.iter_mut().zip(results.likely).for_each(|(test, holds)| test.add(holds));
            self.claims = results.claims;
            if self.warnings.is_empty() {
                self.warnings = results.warnings;
            }
            self.judged += 1;
        }
    }
}

impl Chance {
    fn of(test: SequentialTest, place: usize, model: &Model) -> Self {
        let sources = &model.scene.sources;
        let span = model.measures.likely[place].span;
        let SequentialTest { asked, runs, successes } = test;
        let held = format!("it held in {successes} of {runs} runs");
        let complaint = match test.verdict() {
            Some(true) => None,
            Some(false) => {
                Some((format!("the chance of this is under {}: {held}", asked.chance), ""))
            }
            None => Some((format!("the test has no verdict: {held}"), "give it a wider `margin`")),
        };
        let complaint =
            complaint.map(|(message, hint)| sources.fault(Diagnostic::new(span, message, hint)));
        Self { condition: sources.excerpt(span).into(), test, complaint }
    }
}
