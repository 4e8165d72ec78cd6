//! Loading a scene and running it.

use super::copies::Origin;
use super::edits::{Edits, Witness};
use super::monitoring::FirstBreach;
use super::workers::StopFlag;
use super::{Options, SignalCounts};
use crate::actor::{Automaton, ControlColumns, Engine, Outcome, Scratch};
use crate::base::diagnostic::{Error, Sources};
use crate::base::interrupt::Interrupt;
use crate::base::limits;
use crate::base::pool::Pool;
use crate::base::ranks::{Stop, Traffic};
use crate::environment::{Environment, Permutation, Reorderer};
use crate::model::{MetricContext, Model, Observer, Script};
use crate::ports::Devices;
use crate::space::Solids;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

/// Work that is done sooner on the calling thread than it is handed to others.
const BRIEF_CALL: Duration = Duration::from_micros(200);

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
    pub(super) origin: Arc<Origin>,
    pub(super) model: Model,
    pub(super) environment: Environment,
    pub(super) devices: Devices,
    pub(super) pool: Arc<Pool>,
    pub(super) engine: Engine,
    /// One of each for each kind. Runs of one model can share the automata, and so their kernels.
    pub(super) automata: Arc<[Automaton]>,
    pub(super) controls: Vec<ControlColumns>,
    pub(super) casts_rays: Vec<bool>,
    pub(super) observer: Observer,
    pub(super) script: Script,
    pub(super) edits: Edits,
    /// The recording that follows it, if any.
    pub(super) witness: Option<Box<dyn Witness>>,
    pub(super) actor_steps: u64,
    pub(super) unborn: u64,
    /// For each signal.
    pub(super) signal_counts: Vec<SignalCounts>,
    /// `None` unless the specs' claims are monitored.
    pub(super) breaches: Option<Vec<FirstBreach>>,
    /// Batches that the compiled code left to the reference interpreter.
    pub(super) slow_batches: u64,
    pub(super) stepping: Duration,
    pub(super) last_tick_took: Duration,
    pub(super) stopwatch: Option<super::profile::Stopwatch>,
    /// In ticks, to other ranks.
    pub(super) traffic: Traffic,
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
        Self::start(options.model(sources, file)?, options)?.knowing_its_files()
    }

    /// The same from texts, each with the file name by which the others know it. The scene is first.
    /// Any other file that they name is read from the disk.
    pub fn from_texts(files: &[(&str, &str)], options: &Options) -> Result<Self, Error> {
        let mut sources = Sources::default();
        let ids: Vec<_> = files.iter().map(|(name, text)| sources.add_file(*name, text)).collect();
        let scene = ids
            .first()
            .ok_or_else(|| Error::input("there is no scene", "give it as the first text"))?;
        Self::start(options.model(sources, *scene)?, options)?.knowing_its_files()
    }

    pub(crate) fn start(model: Model, options: &Options) -> Result<Self, Error> {
        let pool = Arc::new(options.pool()?);
        let mut simulation = Self::empty(Origin::new(&model, options), model, pool, None, None)?;
        let pool = simulation.pool.clone();
        pool.enter(|| contained(|| options.ranks.together(|| simulation.begin(&pool))))?;
        Ok(simulation)
    }

    /// The scene's solids, and no actor yet. It can be given the solids, and automata that may fit.
    pub(super) fn empty(
        origin: Arc<Origin>,
        model: Model,
        pool: Arc<Pool>,
        solids: Option<Solids>,
        automata: Option<&Arc<[Automaton]>>,
    ) -> Result<Self, Error> {
        let options = &origin.options;
        if !options.ranks.is_alone()
            && let refusals = model.refusals_on_ranks()
            && !refusals.is_empty()
        {
            return Err(model.scene.sources.error(refusals));
        }
        let kinds = 0..model.programs.len();
        let vocabulary = model.vocabulary.clone();
        let level = options.vectors.level();
        let mut environment = Environment::new(
            &model.scene,
            vocabulary,
            model.kind_infos(),
            solids,
            level,
            (&options.ranks, &pool),
        )?;
        environment.seed = model.seed;
        environment.set_layout(options.layout);
        let fit = |automata: &&Arc<[Automaton]>| {
            automata.iter().zip(&model.programs).all(|(it, own)| Arc::ptr_eq(&it.program, own))
        };
        let mut simulation = Self {
            signal_counts: vec![SignalCounts::default(); model.vocabulary.signals.len()],
            breaches: options.monitors.then(Vec::new),
            automata: automata.filter(fit).cloned().unwrap_or_default(),
            environment,
            devices: Devices::new(&model.scene, &model.programs)
                .map_err(|error| model.scene.sources.error(vec![error]))?,
            controls: kinds.clone().map(|_| ControlColumns::default()).collect(),
            casts_rays: kinds.map(|kind| model.casts_rays(kind)).collect(),
            model,
            engine: options.engine,
            observer: Observer::default(),
            script: Script::default(),
            edits: Edits::default(),
            witness: None,
            actor_steps: 0,
            unborn: 0,
            slow_batches: 0,
            stepping: Duration::ZERO,
            last_tick_took: Duration::MAX,
            stopwatch: None,
            traffic: Traffic::default(),
            fault: None,
            outgrown: None,
            stop_flag: StopFlag {
                raised: options.interrupt.clone(),
                request: None,
                has_cut_a_tick: false,
            },
            scratches: (0..pool.size()).map(|_| Scratch::default()).collect(),
            outcomes: Vec::new(),
            permutation: Permutation::default(),
            reorderer: Reorderer::default(),
            pool,
            origin,
        };
        if simulation.automata.is_empty() {
            let Model { scene, programs, .. } = &simulation.model;
            let automata = programs.iter().map(|program| Automaton::new(program.clone()));
            let automata = automata.collect::<Result<_, _>>();
            simulation.install(automata.map_err(|it| scene.sources.error(vec![it.into()]))?)?;
        }
        Ok(simulation)
    }

    /// Runs one tick. After a fault, every further tick gives that fault again.
    pub fn step(&mut self) -> Result<(), Error> {
        self.advance(1)
    }

    /// Runs this many ticks, whatever the scene's own total and its `run.until`.
    pub fn advance(&mut self, ticks: u64) -> Result<(), Error> {
        let pool = self.pool.clone();
        pool.enter(|| self.ticks_on(&pool, ticks, |_| true))
    }

    /// The same for a loop that steps a little at a time. It stops after any tick at which `goes_on`
    /// is false. Brief work stays on the calling thread, as all work does with one thread.
    pub fn advance_while(
        &mut self,
        ticks: u64,
        goes_on: impl FnMut(&Self) -> bool + Send,
    ) -> Result<(), Error> {
        if self.pool.size() == 1 || self.is_brief(ticks) {
            return self.ticks_on(&Pool::serial(), ticks, goes_on);
        }
        let pool = self.pool.clone();
        pool.enter(|| self.ticks_on(&pool, ticks, goes_on))
    }

    /// Going by the last one. The threads change no result, so the clock may choose them.
    pub(super) fn is_brief(&self, ticks: u64) -> bool {
        self.last_tick_took.saturating_mul(ticks.try_into().unwrap_or(u32::MAX)) < BRIEF_CALL
    }

    fn ticks_on(
        &mut self,
        pool: &Pool,
        ticks: u64,
        mut goes_on: impl FnMut(&Self) -> bool,
    ) -> Result<(), Error> {
        if ticks > limits::TICKS - self.now() {
            return Err(Error::input(
                format!("a run has at most {} ticks", limits::TICKS),
                "ask for fewer",
            ));
        }
        for _ in 0..ticks {
            self.timed_tick(pool)?;
            self.is_in_bounds()?;
            self.stop_flag.raised.check()?;
            if !goes_on(self) {
                break;
            }
        }
        self.ready_to_inspect(pool)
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
            Some(broken) => Err(Error::bug(format!("at tick {}, {broken}", view.now()))),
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

    /// Runs to the end. Calls `watch` after each tick, which says whether to go on. The stop flag ends it
    /// too, at the last whole tick.
    pub(crate) fn run_watched(
        &mut self,
        mut watch: impl FnMut(&mut Self) -> Result<bool, Error> + Send,
    ) -> Result<(), Error> {
        let pool = self.pool.clone();
        pool.enter(|| {
            while self.ticks_left() > 0 && !self.is_told_to_stop() {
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
            self.ready_to_inspect(&pool)
        })
    }

    fn is_told_to_stop(&self) -> bool {
        let request = self.stop_flag.request.as_ref();
        self.stop_flag.is_raised() || request.is_some_and(|it| self.ranks().any(it.is_raised()))
    }

    /// From now on, raising this flag ends a run at its last whole tick.
    pub(crate) fn stop_on(&mut self, flag: Arc<AtomicBool>) {
        match self.ranks().is_alone() {
            true => self.stop_flag.raised = Interrupt(flag),
            false => self.stop_flag.request = Some(Interrupt(flag)),
        }
    }

    /// The bound of the scene's that the last tick grew past, if any. The state is whole all the same.
    pub(crate) fn outgrown(&self) -> Option<&Error> {
        self.outgrown.as_ref()
    }

    fn is_in_bounds(&self) -> Result<(), Error> {
        self.outgrown.clone().map_or(Ok(()), Err)
    }

    fn timed_tick(&mut self, pool: &Pool) -> Result<(), Error> {
        self.admit_change()?;
        let start = Instant::now();
        let ranks = self.ranks().clone();
        let traffic = ranks.traffic();
        let before = self.size();
        let actor_steps = self.actor_steps;
        self.fault = contained(|| ranks.together(|| self.tick(pool))).err();
        if self.stop_flag.has_cut_a_tick {
            self.fault = None;
            self.actor_steps = actor_steps;
        }
        self.outgrown = self.excess(before);
        self.traffic.add_since(traffic, ranks.traffic());
        self.last_tick_took = start.elapsed();
        self.stepping += self.last_tick_took;
        self.tell_witness(|witness, simulation| {
            simulation.expect_whole().and_then(|()| witness.ticked(simulation))
        })?;
        self.expect_whole()
    }

    /// The fault that left a tick half done, if one did.
    pub(crate) fn expect_whole(&self) -> Result<(), Error> {
        self.fault.clone().map_or(Ok(()), Err)
    }
}

/// Turns a panic, on this thread or a worker's, into an error.
pub(crate) fn contained(work: impl FnOnce() -> Result<(), Error>) -> Result<(), Error> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        if panic.is::<Stop>() {
            resume_unwind(panic)
        }
        Err(Error::of_panic(&*panic))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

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
        stopped.stop_flag.raised.raise();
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
