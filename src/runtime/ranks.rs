//! What a run does only on several ranks. In one process each of these comes straight back.

use super::Simulation;
use super::saving::Purpose;
use crate::base::archive::Sections;
use crate::base::diagnostic::Error;
use crate::base::pool::Pool;
use crate::base::ranks::{Ranks, Traffic};
use crate::environment::{Distant, Handle, Population};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// How a run is shared out.
#[derive(Serialize)]
pub(crate) struct Sharing {
    /// The most actors that any rank has had at any tick, against an even share.
    pub most_uneven: f64,
    pub ranks: Vec<RankShare>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct RankShare {
    pub actors: usize,
    pub ghosts: usize,
    /// These three are of the ticks that this command has run.
    pub exchanges: u64,
    pub messages: u64,
    pub bytes: u64,
}

impl Simulation {
    pub(crate) fn ranks(&self) -> &Ranks {
        &self.environment.ranks
    }

    pub(crate) fn sharing(&self) -> Option<Sharing> {
        let most_uneven = self.environment.domain.as_ref()?.most_uneven;
        let total =
            |count: fn(&Population) -> usize| self.view().populations().iter().map(count).sum();
        let Traffic { exchanges, messages, bytes } = self.traffic;
        let (actors, ghosts) = (total(Population::living), total(Population::ghost_count));
        Some(Sharing {
            most_uneven,
            ranks: self.ranks().gather(RankShare { actors, ghosts, exchanges, messages, bytes }),
        })
    }

    /// Does work that reads the world and changes only what is remembered of it. If any rank lacks
    /// something that it reads, all fetch what they lack and do the work again.
    pub(super) fn reading<T>(
        &mut self,
        pool: &Pool,
        mut read: impl FnMut(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if self.ranks().is_alone() {
            return read(self);
        }
        let ranks = self.ranks().clone();
        loop {
            let before = (self.observer.clone(), self.script.clone());
            if let Some(found) = ranks.unless_missed(|| read(self))? {
                return Ok(found);
            }
            (self.observer, self.script) = before;
            self.environment.widen_halos();
            self.renew_ghosts(pool)?;
            self.environment.fetch_voxels()?;
        }
    }

    /// Works these metrics and probes out now, while what they read can still be fetched.
    pub(crate) fn work_out(&mut self, measures: impl Fn(&Self) -> Vec<usize>) -> Result<(), Error> {
        if self.ranks().is_alone() {
            return Ok(());
        }
        let measures = measures(self);
        self.reading(&self.pool.clone(), |it| {
            measures.iter().for_each(|index| _ = it.measure(*index));
            Ok(())
        })
    }

    /// Fetches all that a summary or a table can read of this tick.
    pub(super) fn ready_to_inspect(&mut self, pool: &Pool) -> Result<(), Error> {
        if self.ranks().is_alone() {
            return Ok(());
        }
        self.reading(pool, |it| {
            let observer = it.observer.clone();
            (0..it.metric_names().count()).for_each(|index| _ = it.measure(index));
            it.unmet_expectations();
            it.likely_outcomes();
            // What has no value is noted only once somebody asks for it.
            it.observer = observer;
            Ok(())
        })
    }

    /// Rewrites every handle.
    fn rename(&mut self, mut rename: impl FnMut(Handle, &mut Distant) -> Handle) {
        let mut distant = std::mem::take(&mut self.environment.distant);
        self.environment.rename(|actor| rename(actor, &mut distant));
        for (controls, automaton) in self.controls.iter_mut().zip(&*self.automata) {
            controls.rename(automaton, |actor| rename(actor, &mut distant));
        }
        self.environment.distant = distant;
    }

    /// Points each distant handle at its actor's row. With no such row it stays distant, unless `is_gone`.
    pub(super) fn bind(&mut self, is_gone: impl Fn(u32) -> bool) {
        let old = std::mem::take(&mut self.environment.distant);
        if old.is_empty() {
            return;
        }
        let rows = self.view().handles_of(&old.ids());
        self.rename(|actor, distant| match old.id(actor) {
            None => actor,
            Some(id) => match rows.get(&id) {
                Some(row) => *row,
                None if is_gone(id) => Handle::NOBODY,
                None => distant.handle(id),
            },
        });
    }

    pub(super) fn drop_ghosts(&mut self) {
        if self.ranks().is_alone() {
            return;
        }
        let populations = self.environment.populations.iter_mut();
        let dropped = populations.zip(&mut self.controls).map(|(population, controls)| {
            controls.truncate(population.own_rows());
            population.drop_ghosts()
        });
        let dropped: Vec<_> = dropped.collect();
        self.rename(|actor, distant| {
            dropped.get(actor.kind()).map_or(actor, |it| it.rename(actor, distant))
        });
    }

    /// Sends each actor that has left this rank's region to its new rank. A sort must follow.
    pub(super) fn migrate(&mut self) -> Result<(), Error> {
        let Some(emigrants) = self.environment.emigrants() else { return Ok(()) };
        let parcels = emigrants.iter().map(|it| self.save_actors(it, Purpose::Migration)).collect();
        let mut emigrants = emigrants.concat();
        emigrants.sort_unstable();
        let ids: Vec<_> = emigrants.iter().map(|actor| self.view().id(*actor)).collect();
        self.environment.release(&emigrants);
        self.devices.forget(&ids);
        self.observer.forget(&ids, &self.model.measures);
        let ids: FxHashMap<_, _> = emigrants.into_iter().zip(ids).collect();
        self.rename(|actor, distant| ids.get(&actor).map_or(actor, |id| distant.handle(*id)));
        self.ranks().exchange(parcels).into_iter().try_for_each(|parcel| self.unpack(&parcel))?;
        self.environment.finish_adding();
        Ok(())
    }

    /// There must be no ghosts. They are those in this rank's halo, those whom its actors refer to, and
    /// those that it has missed.
    pub(super) fn fetch_ghosts(&mut self, pool: &Pool) -> Result<(), Error> {
        if self.ranks().is_alone() {
            return Ok(());
        }
        self.bind(|_| false);
        let mut wanted = self.environment.distant.ids();
        wanted.extend(self.environment.missed_actors());
        let (shown, mut gone) = self.environment.choose_ghosts(&wanted);
        // The long dead are nobody before any copy is made.
        gone.sort_unstable();
        if !gone.is_empty() {
            self.bind(|id| gone.binary_search(&id).is_ok());
        }
        let parcel = |mut actors: Vec<Handle>| {
            actors.sort_unstable();
            actors.dedup();
            self.save_actors(&actors, Purpose::Ghosts)
        };
        let parcels = self.ranks().exchange(shown.into_iter().map(parcel).collect());
        for (rank, parcel) in parcels.into_iter().enumerate() {
            self.unpack(&parcel)?;
            self.environment.populations.iter_mut().for_each(|it| it.note_ghosts_of(rank));
        }
        for (kind, controls) in self.controls.iter_mut().enumerate() {
            controls.follow_ghosts(&self.environment.sort_ghosts(kind, pool));
        }
        self.bind(|_| false);
        self.environment.renew_lookups();
        Ok(())
    }

    /// Follows a change to bodies or to what they refer to, if no sort does.
    pub(super) fn renew_ghosts(&mut self, pool: &Pool) -> Result<(), Error> {
        self.drop_ghosts();
        self.fetch_ghosts(pool)
    }

    fn unpack(&mut self, parcel: &[u8]) -> Result<(), Error> {
        if parcel.is_empty() {
            return Ok(());
        }
        // What another rank has saved is sound, so only its number can be wrong.
        let added = Sections::read(parcel).and_then(|sections| self.add_actors(&sections));
        added.map_err(|_| self.environment.overcrowded())
    }
}
