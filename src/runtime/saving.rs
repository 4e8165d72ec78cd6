//! The whole state of a simulation to bytes and back, and forks.

use super::copies::Origin;
use super::simulation::contained;
use super::{Options, SignalCounts, Simulation};
use crate::environment::Handle;
use crate::environment::layers::TILE;

use crate::base::archive::{CorruptState, Saver, Sections};
use crate::base::diagnostic::Error;
use crate::base::pool::Pool;

use crate::lang::eval::Fault;
use crate::model::metrics::saving::METRICS;
use crate::model::saving::EVENTS;
use crate::model::{Model, Observer};
use std::sync::Arc;

mod actors;
mod format_1;

pub(super) use actors::Purpose;

const EDITS: &str = "edits";
const COUNTS: &str = "counts";
const SIGNAL_COUNTS: &str = "signal counts";

const ACTORS_IN_A_BLOCK: usize = if cfg!(test) { 100 } else { 1 << 14 };

/// An excerpt has about so many actors at most. It has scents and layers if they fill no more voxels than this.
const EXCERPT_ACTORS: usize = 100_000;
const EXCERPT_VOXELS: u64 = 1 << 24;

impl Simulation {
    /// Only between two ticks, and not after a fault. On several ranks, the leader's saver gets the whole.
    pub(crate) fn save(&self, saver: &mut Saver) {
        self.save_part(1, true, saver);
    }

    /// With the actors whose ids are multiples of `one_in`.
    fn save_part(&self, one_in: u32, has_voxels: bool, saver: &mut Saver) {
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
            traffic: _,
            // These are in the blocks of actors.
            devices: _,
            automata: _,
            controls: _,
            model,
            environment,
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
        let voxels = environment.voxel_blocks().take_while(|_| has_voxels);
        let mut numbers = 0..;
        self.ranks().to_leader(self.actor_blocks(one_in).chain(voxels), |block| {
            saver.block(numbers.next().unwrap_or_default(), block);
        });
        saver.value(METRICS, 1, &observer.saved());
        let [unborn, slow_batches] = [unborn, slow_batches].map(|own| self.ranks().sum(*own));
        saver.value(COUNTS, 1, &(actor_steps, unborn, slow_batches, stepping));
        saver.value(SIGNAL_COUNTS, 1, &self.named_signal_counts());
        if edits.count > 0 {
            saver.value(EDITS, 1, edits);
        }
    }

    fn actor_blocks(&self, one_in: u32) -> impl Iterator<Item = Vec<u8>> {
        let populations = self.view().populations().iter();
        let all = populations.flat_map(|it| it.handles_by_id().take(it.own_rows()));
        let mut actors =
            all.filter(move |(id, _)| id.is_multiple_of(one_in)).map(|(_, actor)| actor);
        std::iter::from_fn(move || {
            let block: Vec<Handle> = actors.by_ref().take(ACTORS_IN_A_BLOCK).collect();
            (!block.is_empty()).then(|| self.save_actors(&block, Purpose::Checkpoint))
        })
    }

    /// On the leader of several ranks, as much of the run as a picture can show, as a run of one process.
    /// It cannot go on. With it comes whether it has the scents and the layers.
    pub(crate) fn excerpt(&self) -> Result<Option<(Self, bool)>, Error> {
        if self.ranks().is_alone() {
            return Ok(None);
        }
        let in_layers =
            self.view().layers().iter().map(|it| (TILE * it.own_tiles().count()) as u64);
        let has_voxels =
            self.ranks().sum(self.view().scent_voxels() + in_layers.sum::<u64>()) <= EXCERPT_VOXELS;
        let mut saver = Saver::default();
        self.save_part(
            self.view().living().div_ceil(EXCERPT_ACTORS).max(1) as u32,
            has_voxels,
            &mut saver,
        );
        let alone = self.ranks().is_leader().then(|| self.alone_with_state(&saver.0));
        Ok(alone.transpose()?.map(|alone| (alone, has_voxels)))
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
        let ranks = simulation.ranks().clone();
        pool.enter(|| contained(|| ranks.together(|| simulation.go_on_from(&sections, &pool))))?;
        Ok(simulation)
    }

    fn go_on_from(&mut self, sections: &Sections<'_>, pool: &Pool) -> Result<(), Error> {
        self.take_state(sections)?;
        let is_alone = self.ranks().is_alone();
        self.bind(|_| is_alone);
        if !is_alone {
            // An actor takes along only the mail that is in its inbox.
            self.sort_rows(pool);
        }
        self.sort_bodies(pool)?;
        self.environment.deal_out_voxels(self.now() as i64)?;
        self.environment.follow_wind(&self.model.scene, pool)?;
        self.judge_the_instant(false, pool)?;
        self.ready_to_inspect(pool)
    }

    /// Each rank takes its share of the blocks, wherever in the world they belong.
    fn take_state(&mut self, sections: &Sections<'_>) -> Result<(), Error> {
        self.environment.restore(&self.model.scene, sections)?;
        self.edits = sections.get(EDITS, 1)?.unwrap_or_default();
        let metrics = sections.get(METRICS, 1)?.unwrap_or_default();
        self.observer = Observer::restore(metrics, &self.model.measures)?;
        self.environment.last_measures = self.observer.for_specs().collect();
        let ranks = self.ranks().clone();
        sections.each_block(
            |number| ranks.is_dealt(number),
            |block| self.add_actors(block).and_then(|()| self.environment.add_voxels(block)),
        )?;
        self.environment.finish_restoring()?;
        let (unborn, slow_batches);
        (self.actor_steps, unborn, slow_batches, self.stepping) =
            sections.get(COUNTS, 1)?.ok_or(CorruptState)?;
        // What has been added up so far is the leader's to keep.
        if !ranks.is_leader() {
            return Ok(());
        }
        (self.unborn, self.slow_batches) = (unborn, slow_batches);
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
        let pool = self.pool.clone();
        self.renew_ghosts(&pool)?;
        self.judge_the_instant(true, &pool)?;
        self.ready_to_inspect(&pool)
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
