//! The whole state of a simulation to bytes and back, and forks.

use super::simulation::contained;
use super::{Options, Simulation};
use crate::actor::{Automaton, Minds};
use crate::archive::{Misfit, Restorer, Saver, Sections, fits};
use crate::diagnostic::Error;
use crate::model::{Model, Observer};

impl Simulation {
    /// Only between two ticks, and not after a fault.
    pub(crate) fn save(&self, saver: &mut Saver) {
        saver.section("format-1", 1, |saver| self.save_in_order(saver));
    }

    pub(crate) fn restore(model: Model, options: &Options, saved: &[u8]) -> Result<Self, Error> {
        let restore =
            |restorer: &mut Restorer<'_>| Ok(Self::restore_in_order(model, options, restorer));
        Sections::read(saved)?.open("format-1", 1, restore)?.ok_or(Misfit)?
    }

    fn save_in_order(&self, saver: &mut Saver) {
        let Self {
            pool: _,
            engine: _,
            casts_rays: _,
            fault: _,
            outgrown: _,
            brake: _,
            benches: _,
            outcomes: _,
            reordering: _,
            reorderer: _,
            stopwatch: _,
            model,
            environment,
            automata,
            minds,
            observer,
            script,
            actor_steps,
            unborn,
            slow_batches,
            stepping,
        } = self;
        model.save(script, saver);
        environment.save(saver);
        minds.iter().zip(automata).for_each(|(minds, automaton)| minds.save(automaton, saver));
        observer.save(saver);
        saver.put(&(actor_steps, unborn, slow_batches, stepping));
    }

    /// `model` is the one that the saved run began with, but for `[run]` and `[record]`.
    fn restore_in_order(
        model: Model,
        options: &Options,
        restorer: &mut Restorer<'_>,
    ) -> Result<Self, Error> {
        let (model, script) = model.restore(restorer)?;
        let mut simulation = Self::empty(model, options)?;
        simulation.script = script;
        contained(|| {
            simulation.take_state(restorer)?;
            simulation.observer.judge_end(&simulation.model, simulation.environment.view())
        })?;
        Ok(simulation)
    }

    fn take_state(&mut self, restorer: &mut Restorer<'_>) -> Result<(), Misfit> {
        self.environment.restore(&self.model.scene, restorer)?;
        for (kind, program) in self.model.programs.iter().enumerate() {
            (self.minds[kind], self.automata[kind]) = Minds::restore(program.clone(), restorer)?;
        }
        self.observer = Observer::restore(&self.model, restorer)?;
        (self.actor_steps, self.unborn, self.slow_batches, self.stepping) = restorer.take()?;
        fits(restorer.0.is_empty())
    }

    /// Goes another way from here: with another seed, and with values set as an event sets them.
    pub(crate) fn fork(&mut self, seed: Option<u64>, changes: &[String]) -> Result<(), Error> {
        if let Some(seed) = seed {
            self.model.reseed(seed, &mut self.environment);
        }
        for change in changes {
            let model = self.model.amended(change, &mut self.script, &mut self.environment)?;
            self.adopt(model)?;
        }
        self.observer.judge_end(&self.model, self.environment.view())
    }

    /// Goes on with the same specs and other params.
    pub(super) fn adopt(&mut self, model: Model) -> Result<(), Error> {
        let rebound = (self.automata.iter().zip(&model.programs))
            .map(|(old, program)| old.rebound(program.clone()));
        self.automata = rebound
            .collect::<Result<Vec<Automaton>, _>>()
            .map_err(|fault| model.scene.sources.fault(fault.into()))?;
        self.model = model;
        Ok(())
    }
}

#[cfg(test)]
mod tests;
