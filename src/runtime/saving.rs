//! The whole state of a simulation to bytes and back, and forks.

use super::copies::Origin;
use super::simulation::contained;
use super::{Options, SignalCounts, Simulation};
use crate::actor::ControlColumns;
use crate::actor::saving::control_of;
use crate::base::archive::{CorruptState, Saver, Sections};
use crate::base::diagnostic::Error;
use crate::base::pool::Pool;
use crate::environment::saving::IdIndex;
use crate::lang::eval::Fault;
use crate::model::metrics::saving::METRICS;
use crate::model::saving::EVENTS;
use crate::model::{Model, Observer};
use std::sync::Arc;

mod format_1;

const EDITS: &str = "edits";
const COUNTS: &str = "counts";
const SIGNAL_COUNTS: &str = "signal counts";

impl Simulation {
    /// Only between two ticks, and not after a fault.
    pub(crate) fn save(&self, saver: &mut Saver) {
        let Self {
            origin: _,
            witness: _,
            last_tick_took: _,
            pool: _,
            engine: _,
            casts_rays: _,
            fault: _,
            outgrown: _,
            stop_flag: _,
            scratches: _,
            outcomes: _,
            permutation: _,
            reorderer: _,
            stopwatch: _,
            breaches: _,
            signal_counts: _,
            model,
            environment,
            devices,
            automata,
            controls,
            observer,
            script,
            edits,
            actor_steps,
            unborn,
            slow_batches,
            stepping,
        } = self;
        saver.section(EVENTS, 1, |saver| model.save(script, saver));
        environment.save(saver);
        devices.save(saver);
        for ((controls, automaton), kind) in
            controls.iter().zip(&**automata).zip(&model.scene.kinds)
        {
            saver.value(
                &control_of(&kind.name.text),
                1,
                &controls.saved(automaton, environment.view()),
            );
        }
        saver.value(METRICS, 1, &observer.saved());
        saver.value(COUNTS, 1, &(actor_steps, unborn, slow_batches, stepping));
        saver.value(SIGNAL_COUNTS, 1, &self.named_signal_counts());
        if edits.count > 0 {
            saver.value(EDITS, 1, edits);
        }
    }

    /// `model` is the one that the saved run began with, but for `[run]` and `[record]`.
    pub(crate) fn restore(model: Model, options: &Options, saved: &[u8]) -> Result<Self, Error> {
        Self::restore_on(Origin::new(&model, options), model, Arc::new(options.pool()?), saved)
    }

    pub(super) fn restore_on(
        origin: Arc<Origin>,
        model: Model,
        pool: Arc<Pool>,
        saved: &[u8],
    ) -> Result<Self, Error> {
        let sections = Sections::read(saved)?;
        if let Some(migrated) = format_1::migrate(&sections, &model)? {
            return Self::restore_on(origin, model, pool, &migrated);
        }
        let (model, script) =
            sections.open(EVENTS, 1, |it| model.restore(it))?.ok_or(CorruptState)?;
        let mut simulation = Self::empty(origin, model, pool.clone(), None, None)?;
        simulation.script = script;
        contained(|| {
            simulation.take_state(&sections)?;
            pool.enter(|| simulation.sort_bodies(&pool))?;
            simulation.environment.follow_wind(&simulation.model.scene, &pool)?;
            simulation.with_observer(Observer::judge_end);
            Ok(())
        })?;
        Ok(simulation)
    }

    fn take_state(&mut self, sections: &Sections<'_>) -> Result<(), Error> {
        self.environment.restore(&self.model.scene, sections)?;
        self.devices.restore(sections)?;
        let id_index = IdIndex::new(self.environment.view());
        let mut automata = Vec::new();
        for (kind, program) in self.model.programs.iter().enumerate() {
            let name = control_of(&self.model.scene.kinds[kind].name.text);
            let saved = sections.get(&name, 1)?.ok_or(CorruptState)?;
            let rows = self.environment.populations[kind].ids.len();
            let (controls, automaton) = ControlColumns::restore(saved, program, rows, &id_index)?;
            self.controls[kind] = controls;
            automata.push(automaton);
        }
        self.install(automata)?;
        self.edits = sections.get(EDITS, 1)?.unwrap_or_default();
        let metrics = sections.get(METRICS, 1)?.unwrap_or_default();
        self.observer = Observer::restore(metrics, &self.model.measures)?;
        self.environment.last_measures = self.observer.for_specs().collect();
        (self.actor_steps, self.unborn, self.slow_batches, self.stepping) =
            sections.get(COUNTS, 1)?.ok_or(CorruptState)?;
        let saved: Vec<(String, SignalCounts)> =
            sections.get(SIGNAL_COUNTS, 1)?.unwrap_or_default();
        for (counts, (name, _)) in self.signal_counts.iter_mut().zip(&self.model.vocabulary.signals)
        {
            *counts = saved.iter().find(|it| it.0 == *name).map_or(*counts, |it| it.1);
        }
        Ok(())
    }

    /// Goes another way from here: with another seed, and with values set as an event sets them.
    pub(crate) fn fork(&mut self, seed: Option<u64>, changes: &[String]) -> Result<(), Error> {
        if let Some(seed) = seed {
            self.model.reseed(seed, &mut self.environment);
            self.environment.follow_wind(&self.model.scene, &self.pool)?;
        }
        for change in changes {
            let amendment = self.model.amended(std::slice::from_ref(change))?;
            let model = amendment.make(&mut self.script, &mut self.environment)?;
            self.adopt(model)?;
        }
        self.with_observer(Observer::notice_change);
        self.with_observer(Observer::judge_end);
        Ok(())
    }

    /// Goes on with the same specs and other params.
    pub(super) fn adopt(&mut self, model: Model) -> Result<(), Error> {
        self.devices
            .fit(&model.scene, &model.programs)
            .map_err(|error| model.scene.sources.fault(error))?;
        let known = self.model.scene.blurs();
        let blurs = model.scene.blurs().into_iter();
        for blur in blurs.filter(|blur| known.iter().all(|known| known.span != blur.span)) {
            self.environment.air.winds.remark(blur);
        }
        self.model = model;
        self.rebind_automata()?;
        self.environment.follow_wind(&self.model.scene, &self.pool)
    }

    /// Kernels are kept where they can be, which is not if another run shares them or they have monitors.
    fn rebind_automata(&mut self) -> Result<(), Error> {
        let Model { programs, scene, .. } = &self.model;
        let fail = |fault: Fault| scene.sources.fault(fault.into());
        let Some(own) = Arc::get_mut(&mut self.automata).filter(|_| self.breaches.is_none()) else {
            let rebound =
                self.automata.iter().zip(programs).map(|(old, it)| old.rebound(it.clone()));
            let automata = rebound.collect::<Result<_, _>>().map_err(fail)?;
            return self.install(automata);
        };
        own.iter_mut().zip(programs).try_for_each(|(old, it)| old.rebind(it.clone())).map_err(fail)
    }
}

#[cfg(test)]
mod tests;
