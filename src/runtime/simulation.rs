//! Loading a scene and running it.

use super::monitoring::FirstBreach;
use super::workers::StopFlag;
use super::{Options, SignalCounts};
use crate::actor::{Automaton, ControlColumns, Engine, Outcome, Scratch};
use crate::base::diagnostic::{Error, Sources};
use crate::base::limits;
use crate::base::pool::Pool;
use crate::environment::{Environment, Permutation, Reorderer};
use crate::model::{MetricContext, Model, Observer, Script};
use crate::ports::Devices;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

/// A scene being run.
///
/// ```
/// use sillage::{Options, Simulation};
///
/// let options = Options::new().seed(7).set("actors.bird.count=50");
/// let mut flock = Simulation::load("scenes/flocking.toml", &options)?;
/// flock.advance(10)?;
/// assert_eq!(flock.actors().len(), 50);
/// # Ok::<(), sillage::Error>(())
/// ```
pub struct Simulation {
    pub(super) model: Model,
    pub(super) environment: Environment,
    pub(super) devices: Devices,
    pub(super) pool: Arc<Pool>,
    pub(super) engine: Engine,
    /// One of each for each kind.
    pub(super) automata: Vec<Automaton>,
    pub(super) controls: Vec<ControlColumns>,
    pub(super) casts_rays: Vec<bool>,
    pub(super) observer: Observer,
    pub(super) script: Script,
    pub(super) actor_steps: u64,
    pub(super) unborn: u64,
    /// For each signal.
    pub(super) signal_counts: Vec<SignalCounts>,
    /// `None` unless the specs' claims are monitored.
    pub(super) breaches: Option<Vec<FirstBreach>>,
    /// Batches that the compiled code left to the reference interpreter.
    pub(super) slow_batches: u64,
    pub(super) stepping: Duration,
    pub(super) stopwatch: Option<super::profile::Stopwatch>,
    /// A tick that failed is half done, so nothing can follow it.
    pub(super) fault: Option<Error>,
    pub(super) outgrown: Option<Error>,
    pub(super) stop_flag: StopFlag,
    /// Working memory, kept from tick to tick.
    pub(super) scratches: Vec<Scratch>,
    pub(super) outcomes: Vec<Outcome>,
    pub(super) permutation: Permutation,
    pub(super) reorderer: Reorderer,
}

impl Simulation {
    /// Reads a scene and its specs, checks them, and sets the world up for tick 0.
    pub fn load(scene: impl AsRef<Path>, options: &Options) -> Result<Self, Error> {
        let mut sources = Sources::default();
        let file = sources.open(scene.as_ref())?;
        Self::start(options.model(sources, file)?, options)
    }

    /// The same from texts, each with the file name by which the others know it. The scene is first.
    /// Any other file that they name is read from the disk.
    pub fn from_texts(files: &[(&str, &str)], options: &Options) -> Result<Self, Error> {
        let mut sources = Sources::default();
        let ids: Vec<_> = files.iter().map(|(name, text)| sources.add(*name, text)).collect();
        let scene = ids
            .first()
            .ok_or_else(|| Error::input("there is no scene", "give it as the first text"))?;
        Self::start(options.model(sources, *scene)?, options)
    }

    pub(crate) fn start(model: Model, options: &Options) -> Result<Self, Error> {
        let mut simulation = Self::empty(model, options)?;
        let pool = simulation.pool.clone();
        pool.enter(|| contained(|| simulation.begin(&pool)))?;
        Ok(simulation)
    }

    /// The scene's solids, and no actor yet.
    pub(super) fn empty(model: Model, options: &Options) -> Result<Self, Error> {
        let pool = Arc::new(options.pool()?);
        let kinds = 0..model.programs.len();
        let automata = model
            .programs
            .iter()
            .map(|program| Automaton::new(program.clone()))
            .collect::<Result<_, _>>();
        let vocabulary = model.vocabulary.clone();
        let level = options.vectors.level();
        let mut environment =
            Environment::new(&model.scene, vocabulary, model.kind_infos(), level, &pool)?;
        environment.set_layout(options.layout);
        let mut simulation = Self {
            signal_counts: vec![SignalCounts::default(); model.vocabulary.signals.len()],
            breaches: options.monitors.then(Vec::new),
            automata: automata.map_err(|fault| model.scene.sources.error(vec![fault.into()]))?,
            environment,
            devices: Devices::new(&model.scene, &model.programs)
                .map_err(|error| model.scene.sources.error(vec![error]))?,
            controls: kinds.clone().map(|_| ControlColumns::default()).collect(),
            casts_rays: kinds.map(|kind| model.casts_rays(kind)).collect(),
            model,
            pool: pool.clone(),
            engine: options.engine,
            observer: Observer::default(),
            script: Script::default(),
            actor_steps: 0,
            unborn: 0,
            slow_batches: 0,
            stepping: Duration::ZERO,
            stopwatch: None,
            fault: None,
            outgrown: None,
            stop_flag: StopFlag::default(),
            scratches: (0..pool.size()).map(|_| Scratch::default()).collect(),
            outcomes: Vec::new(),
            permutation: Permutation::default(),
            reorderer: Reorderer::default(),
        };
        simulation.attach_monitors()?;
        Ok(simulation)
    }

    /// Runs one tick. After a fault, every further tick gives that fault again.
    pub fn step(&mut self) -> Result<(), Error> {
        self.advance(1)
    }

    /// Runs this many ticks, whatever the scene's own total and its `run.until`.
    pub fn advance(&mut self, ticks: u64) -> Result<(), Error> {
        if ticks > limits::TICKS - self.now() {
            return Err(Error::input(
                format!("a run has at most {} ticks", limits::TICKS),
                "ask for fewer",
            ));
        }
        let pool = self.pool.clone();
        pool.enter(|| {
            (0..ticks).try_for_each(|_| self.timed_tick(&pool).and_then(|()| self.is_in_bounds()))
        })
    }

    /// Runs the rest of the scene's ticks, or until its `run.until` holds.
    pub fn run(&mut self) -> Result<(), Error> {
        self.run_watched(|_| Ok(true))
    }

    /// Runs the rest of the scene's ticks as a test. It stops with an error at the first tick at
    /// which a condition of `[expect]` fails, a monitored claim is broken, a body is inside something, or scent goes missing.
    pub fn run_checked(&mut self) -> Result<(), Error> {
        self.check()?;
        self.run_watched(|simulation| simulation.check().map(|()| true))
    }

    fn check(&self) -> Result<(), Error> {
        let scene = &self.model.scene;
        let view = self.environment.view();
        if let Some(breach) = self.first_breaches().first() {
            return Err(scene.sources.fault(breach.diagnostic.clone()));
        }
        if let Some(unmet) = self.observer.unmet(self.context()).into_iter().next() {
            return Err(scene.sources.fault(unmet));
        }
        match view.broken_invariant() {
            Some(broken) => Err(Error::fault(format!("at tick {}, {broken}", view.now()), BUG)),
            None => Ok(()),
        }
    }

    /// The ticks so far, and the one that failed if one did.
    pub(crate) fn ticks_begun(&self) -> u64 {
        self.now() + u64::from(self.fault.is_some())
    }

    pub(crate) fn step_seconds(&self) -> f64 {
        self.stepping.as_secs_f64()
    }

    /// What metrics are worked out from.
    pub(super) fn context(&self) -> MetricContext<'_> {
        MetricContext {
            model: &self.model,
            view: self.environment.view(),
            automata: &self.automata,
            controls: &self.controls,
            pool: &self.pool,
            engine: self.engine,
        }
    }

    pub(crate) fn ticks_left(&self) -> u64 {
        if self.observer.has_ended {
            0
        } else {
            self.model.scene.run.ticks.saturating_sub(self.now())
        }
    }

    /// Runs to the end. Calls `watch` after each tick, which says whether to go on. The stop flag ends it
    /// too, at the last whole tick.
    pub(crate) fn run_watched(
        &mut self,
        mut watch: impl FnMut(&Self) -> Result<bool, Error> + Send,
    ) -> Result<(), Error> {
        let pool = self.pool.clone();
        pool.enter(|| {
            while self.ticks_left() > 0 && !self.stop_flag.is_raised() {
                self.timed_tick(&pool)?;
                if std::mem::take(&mut self.stop_flag.has_cut_a_tick) {
                    break;
                }
                let goes_on = watch(self)?;
                self.is_in_bounds()?;
                if !goes_on {
                    break;
                }
            }
            Ok(())
        })
    }

    /// From now on, raising this flag ends a run at its last whole tick.
    pub(crate) fn stop_on(&mut self, flag: Arc<AtomicBool>) {
        self.stop_flag.raised = flag;
    }

    /// The bound of the scene's that the last tick grew past, if any. The state is whole all the same.
    pub(crate) fn outgrown(&self) -> Option<&Error> {
        self.outgrown.as_ref()
    }

    fn is_in_bounds(&self) -> Result<(), Error> {
        self.outgrown.clone().map_or(Ok(()), Err)
    }

    fn timed_tick(&mut self, pool: &Pool) -> Result<(), Error> {
        if self.fault.is_none() {
            let start = Instant::now();
            let before = self.size();
            let actor_steps = self.actor_steps;
            self.fault = contained(|| self.tick(pool)).err();
            if self.stop_flag.has_cut_a_tick {
                self.fault = None;
                self.actor_steps = actor_steps;
            }
            self.outgrown = self.excess(before);
            self.stepping += start.elapsed();
        }
        self.fault.clone().map_or(Ok(()), Err)
    }
}

const BUG: &str = "this is a bug in Sillage; please report it with the scene and the seed";

/// Turns a panic, on this thread or a worker's, into an error.
pub(super) fn contained(work: impl FnOnce() -> Result<(), Error>) -> Result<(), Error> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let cause = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or_else(|| panic.downcast_ref::<&str>().copied());
        Err(Error::fault(format!("a worker failed: {}", cause.unwrap_or("no cause is known")), BUG))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::atomic::Ordering::Relaxed;

    #[test]
    fn a_tick_that_the_brake_breaks_off_leaves_no_trace() {
        let scene = "world.size = [30, 30]\nactors.bee = { spec = 'a.act', count = 600 }";
        let spec = "var n = 0\nA = near(bee, 3)?all.set(n: n + count(all)).move!(wander()).tick.A";
        let load = || {
            let options = Options::new().threads(2).ticks(4);
            Simulation::from_texts(&[("a.toml", scene), ("a.act", spec)], &options).unwrap()
        };
        let mut stopped = load();
        stopped.advance(2).unwrap();
        let before = stopped.state_hash();
        stopped.stop_flag.raised.store(true, Relaxed);
        stopped.timed_tick(&stopped.pool.clone()).unwrap();
        assert!(
            stopped.stop_flag.has_cut_a_tick
                && stopped.now() == 2
                && stopped.state_hash() == before
        );

        stopped.stop_flag = StopFlag::default();
        stopped.run().unwrap();
        let mut unbroken = load();
        unbroken.run().unwrap();
        assert_eq!(stopped.state_hash(), unbroken.state_hash());
        assert_eq!(stopped.actor_steps, unbroken.actor_steps);
    }
}
