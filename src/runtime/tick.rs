//! A tick, phase by phase.

use super::{Simulation, workers};
use crate::actor::{Batch, Outcome};
use crate::base::diagnostic::Error;
use crate::base::limits;
use crate::base::pool::Pool;
use crate::environment::{MOVED_TOGETHER, Population};
use crate::model::{MetricContext, Observer};
use crate::ports::Phase;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

/// Work that is too short to be worth waking a second worker for.
const BRIEF: Duration = Duration::from_micros(40);

impl Simulation {
    /// What comes before tick 0: the first actors, the air, and any event that is due.
    pub(super) fn begin(&mut self, pool: &Pool) -> Result<(), Error> {
        self.model.fill_voxels(&mut self.environment, self.engine, pool)?;
        self.model.begin_replays(&mut self.environment)?;
        self.sort_bodies(pool)?;
        let mut first_ids = Vec::new();
        for kind in 0..self.controls.len() {
            first_ids.push(self.environment.ids_used);
            self.model.add_start_table(&mut self.environment, kind, pool)?;
            let own = &self.model.scene.kinds[kind];
            self.model.populate(&mut self.environment, kind, own.count, &own.place, pool)?;
            self.sort_bodies(pool)?;
        }
        self.model.settle_references(&mut self.environment, &first_ids)?;
        self.model.add_links(&mut self.environment, &first_ids)?;
        self.renew_ghosts(pool)?;
        let warm_up = |environment: &mut _, tick| {
            self.stop_flag.raised.check()?;
            self.model.step_voxels(environment, tick, self.engine, pool)
        };
        self.environment.prepare_air(&self.model.scene, pool, warm_up)?;
        self.observe(pool)?;
        self.ready_to_inspect(pool)
    }

    pub(super) fn tick(&mut self, pool: &Pool) -> Result<(), Error> {
        self.actor_steps += self.environment.living() as u64;
        let mut outcomes = std::mem::take(&mut self.outcomes);
        self.lap(None);
        self.reading(pool, |it| it.act(&mut outcomes, pool))?;
        self.keep_own_state(&outcomes)?;
        self.note_breaches(&outcomes);
        self.count_messages(&outcomes);
        self.lap(Some("actors"));
        let outboxes: Vec<_> = outcomes.iter().map(|outcome| &outcome.outbox).collect();
        let requests: Vec<_> = outboxes.iter().map(|outbox| &outbox.requests).collect();
        self.devices.settle(Phase::BeforeMotion, self.environment.view(), &outboxes, pool)?;
        self.lap(Some("devices"));
        let cues = self.model.cue_replays(&mut self.environment);
        self.environment.settle_bodies(&requests, pool)?;
        self.model.follow_cues(&mut self.environment, &cues)?;
        self.lap(Some("contests and motion"));
        self.environment.exchange_scent(&self.model.scene, &requests)?;
        self.lap(Some("scent"));
        self.unborn += self.model.give_birth(&mut self.environment, &requests, pool)?;
        self.lap(Some("births"));
        self.environment.move_solids(&self.model.scene, pool)?;
        self.environment.return_to_the_lattice()?;
        self.environment.keep_on_track(&cues.strides);
        self.lap(Some("moving solids"));
        self.devices.settle(Phase::AfterMotion, self.environment.view(), &outboxes, pool)?;
        self.lap(Some("devices"));
        self.sort_bodies(pool)?;
        self.lap(Some("sorting"));
        self.deliver_signals(pool)?;
        self.lap(Some("signals"));
        let now = self.environment.now as i64;
        self.model.step_voxels(&mut self.environment, now, self.engine, pool)?;
        self.environment.turn_wind(&self.model.scene, pool)?;
        self.lap(Some("scent"));
        self.environment.now += 1;
        self.outcomes = outcomes;
        self.observe(pool)?;
        self.lap(Some("metrics and events"));
        Ok(())
    }

    /// The rows of each batch. They depend on the scene alone, never on the number of workers.
    pub(super) fn batches(&self) -> Vec<(usize, Range<usize>)> {
        let populations = &self.environment.populations;
        let casters = populations.iter().filter(|population| self.casts_rays[population.kind]);
        let casters: usize = casters.map(Population::living).sum();
        let of_population = |(kind, living): (usize, usize)| {
            let most = if self.casts_rays[kind] {
                (casters / 32).clamp(8, 256)
            } else {
                (living / 16).clamp(256, 2048)
            };
            let size = living.div_ceil(living.div_ceil(most).max(1)).max(1);
            let size = size.next_multiple_of(MOVED_TOGETHER);
            (0..living).step_by(size).map(move |start| (kind, start..living.min(start + size)))
        };
        populations
            .iter()
            .map(|population| (population.kind, population.living()))
            .flat_map(of_population)
            .collect()
    }

    pub(super) fn batch(&self, kind: usize, rows: Range<usize>) -> Batch<'_> {
        Batch {
            view: self.view(),
            devices: &self.devices,
            automaton: &self.automata[kind],
            controls: &self.controls[kind],
            kind,
            rows,
        }
    }

    /// Every actor runs until it can only wait for the clock.
    fn act(&mut self, outcomes: &mut Vec<Outcome>, pool: &Pool) -> Result<(), Error> {
        let view = self.environment.view();
        let batches = self.batches();
        let took: Duration = outcomes.iter().map(|outcome| outcome.took).sum();
        let is_first = outcomes.is_empty();
        outcomes.resize_with(batches.len(), Outcome::default);
        let is_idle: Vec<_> = (self.controls.iter().zip(&*self.automata))
            .map(|(controls, automaton)| {
                controls.common_state().is_some_and(|state| automaton.is_idle(state))
            })
            .collect();
        let mut jobs = Vec::new();
        let mut effort = 0;
        for ((kind, rows), outcome) in batches.into_iter().zip(outcomes.iter_mut()) {
            let batch = Batch {
                view,
                devices: &self.devices,
                automaton: &self.automata[kind],
                controls: &self.controls[kind],
                kind,
                rows,
            };
            if is_idle[kind] {
                batch.begin(outcome);
            } else {
                effort += batch.rows.len() * if self.casts_rays[kind] { 64 } else { 1 };
                jobs.push((batch, outcome));
            }
        }
        // The number of workers changes no result, so the last tick's time may choose it.
        let workers =
            if effort <= 512 && took < BRIEF && !is_first { 1 } else { self.scratches.len() };
        let long = 3 * took / jobs.len().max(1) as u32;
        let is_long = |(_, outcome): &(Batch<'_>, &mut Outcome)| outcome.took > long;
        let scratches = &mut self.scratches[..workers];
        let requests = AtomicUsize::new(0);
        let values = AtomicU64::new(0);
        let done =
            workers::run_batches(pool, scratches, jobs, is_long, |(batch, outcome), scratch| {
                // Past a limit the tick is lost, and more batches would only fill the memory.
                let has_room =
                    self.model.scene.run.overload(values.load(Relaxed), view.now()).is_none();
                if has_room
                    && requests.load(Relaxed) <= limits::REQUESTS
                    && !self.stop_flag.is_raised()
                {
                    batch.run(self.engine, scratch, outcome)?;
                    requests.fetch_add(outcome.outbox.count(), Relaxed);
                    values.fetch_add(outcome.values(batch.automaton), Relaxed);
                }
                Ok((batch, outcome))
            });
        if workers > 1 {
            pool.keep_awake();
        }
        if self.stop_flag.is_raised() {
            self.stop_flag.has_cut_a_tick = true;
            return Err(Error::fault("the tick was broken off", ""));
        }
        if requests.into_inner() > limits::REQUESTS {
            let now = view.now();
            let most = limits::REQUESTS;
            let message = format!("at tick {now}, the actors have made over {most} requests");
            return Err(Error::fault(message, crate::ports::FEWER_REQUESTS));
        }
        self.admit_values(values.into_inner())?;
        if let Err((actor, fault)) = done {
            return Err(self.blame(actor, fault));
        }
        if !view.ranks().is_alone() {
            let outboxes: Vec<_> = outcomes.iter().map(|outcome| &outcome.outbox).collect();
            self.devices.rehearse(view, &outboxes, pool);
        }
        Ok(())
    }

    /// Each actor's new control state, and the names that it keeps.
    fn keep_own_state(&mut self, outcomes: &[Outcome]) -> Result<(), Error> {
        outcomes
            .iter()
            .for_each(|outcome| self.controls[outcome.outbox.requests.kind].widen(outcome));
        self.admit_values(self.values(Population::living))?;
        for outcome in outcomes {
            self.controls[outcome.outbox.requests.kind].apply(outcome);
            self.slow_batches += u64::from(outcome.fell_back);
        }
        Ok(())
    }

    pub(super) fn sort_bodies(&mut self, pool: &Pool) -> Result<(), Error> {
        self.drop_ghosts();
        self.admit_values(self.values(Population::living_or_new))?;
        self.controls
            .iter_mut()
            .zip(&self.environment.populations)
            .for_each(|(controls, population)| controls.grow(population.ids.len()));
        self.devices.forget_the_dying(&self.environment.populations);
        self.environment.forget_the_dying();
        self.migrate()?;
        self.sort_rows(pool);
        self.fetch_ghosts(pool)
    }

    pub(super) fn sort_rows(&mut self, pool: &Pool) {
        self.environment.sort_bodies(&mut self.permutation, pool);
        for (kind, (controls, automaton)) in
            self.controls.iter_mut().zip(&*self.automata).enumerate()
        {
            controls.follow(kind, &self.permutation, automaton, &mut self.reorderer, pool);
        }
    }

    /// Measures the settled world, then lets the events that are due change it.
    fn observe(&mut self, pool: &Pool) -> Result<(), Error> {
        self.environment.fetch_voxels()?;
        let actions = self.reading(pool, |it| {
            it.with_observer(Observer::observe);
            it.environment.last_measures = it.observer.for_specs().collect();
            let Self { model, environment, engine, observer, automata, controls, script, .. } = it;
            script.due(
                observer,
                MetricContext {
                    model,
                    view: environment.view(),
                    automata,
                    controls,
                    pool,
                    engine: *engine,
                },
            )
        })?;
        for action in &actions {
            if let Some(model) = self.model.perform(action, &mut self.environment, pool)? {
                self.adopt(model)?;
            }
            self.sort_bodies(pool)?;
        }
        self.judge_the_instant(!actions.is_empty(), pool)
    }

    /// Sees whether the run has ended, after any change within this tick.
    pub(super) fn judge_the_instant(
        &mut self,
        has_changed: bool,
        pool: &Pool,
    ) -> Result<(), Error> {
        if !has_changed && self.model.measures.until.is_none() {
            self.observer.has_ended = false;
            return Ok(());
        }
        self.reading(pool, |it| {
            if has_changed {
                it.with_observer(Observer::notice_change);
            }
            it.with_observer(Observer::judge_end);
            Ok(())
        })
    }

    pub(super) fn with_observer(&mut self, act: impl FnOnce(&mut Observer, MetricContext<'_>)) {
        let Self { model, environment, pool, engine, observer, automata, controls, .. } = self;
        act(
            observer,
            MetricContext {
                model,
                view: environment.view(),
                automata,
                controls,
                pool,
                engine: *engine,
            },
        );
    }
}
