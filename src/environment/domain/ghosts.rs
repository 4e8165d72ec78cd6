//! Which of its actors a rank shows to each of the others.

use crate::environment::{Environment, Handle, Lookups, Occupancy};
use crate::space::Bounds;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::PoisonError;

/// A halo that has been too narrow gets this much more than it needs, as a reach may go on growing.
const HEADROOM: f64 = 1.25;

/// What a rank is told of an id that some rank wants.
#[derive(serde::Serialize, serde::Deserialize)]
enum Notice {
    /// The actor is this rank's, and that one wants it.
    WantedBy(usize),
    /// No rank has it any more.
    Gone,
}

impl Environment {
    /// Follows a miss.
    pub fn widen_halos(&mut self) {
        let Some(domain) = &mut self.domain else { return };
        for needed in self.ranks.gather(domain.needed()) {
            for (halo, needed) in domain.halos.iter_mut().zip(needed).filter(|it| *it.0 < it.1) {
                *halo = if *halo == 0.0 { needed } else { HEADROOM * needed };
            }
        }
    }

    /// The ids of the actors that have been missed since the last sort.
    pub fn missed_actors(&mut self) -> FxHashSet<u32> {
        let missed = self
            .domain
            .as_mut()
            .map(|it| it.missed.get_mut().unwrap_or_else(PoisonError::into_inner));
        missed.cloned().unwrap_or_default()
    }

    /// For each rank, those of this one's that are in its halo or that it wants by id. With them come
    /// the ids that this one wants of actors who are gone. There must be no ghosts.
    pub fn choose_ghosts(&self, wanted: &FxHashSet<u32>) -> (Vec<Vec<Handle>>, Vec<u32>) {
        let mut shown = self.in_halos();
        let notices = self.look_up(wanted);
        let own = self.view().handles_of(&notices.iter().map(|(id, _)| *id).collect());
        let mut gone = Vec::new();
        for (id, notice) in notices {
            match notice {
                Notice::WantedBy(rank) => shown[rank].push(own[&id]),
                Notice::Gone => gone.push(id),
            }
        }
        (shown, gone)
    }

    fn in_halos(&self) -> Vec<Vec<Handle>> {
        let mut shown = self.ranks.lists();
        let Some(domain) = &self.domain else { return shown };
        for (population, halo) in
            self.populations.iter().zip(&domain.halos).filter(|it| *it.1 > 0.0)
        {
            let interior = domain.partition.interior(self.ranks.rank(), *halo, &self.world);
            let neighbours = domain.partition.neighbours(self.ranks.rank(), *halo, &self.world);
            population.positions.each_outside(0..population.living, interior, |row| {
                let point = Bounds::at(population.positions.get(row));
                let near = neighbours.iter().filter(|it| self.world.gap(it.1, point) <= *halo);
                near.for_each(|(rank, _)| shown[*rank].push(Handle::new(population.kind, row)));
            });
        }
        shown
    }

    /// Whoever has an id and whoever wants it both tell the rank that it is dealt to, which brings them together.
    fn look_up(&self, wanted: &FxHashSet<u32>) -> Vec<(u32, Notice)> {
        let ranks = &self.ranks;
        if !ranks.any(!wanted.is_empty()) {
            return Vec::new();
        }
        let tell = |ids: &mut dyn Iterator<Item = &u32>| {
            let mut lists = ranks.lists();
            ids.for_each(|id| lists[ranks.dealt((*id).into())].push(*id));
            ranks.send(lists).into_iter().enumerate()
        };
        let mut askers = FxHashMap::<u32, Vec<usize>>::default();
        for (asker, ids) in tell(&mut wanted.iter()) {
            ids.into_iter().for_each(|id| askers.entry(id).or_default().push(asker));
        }
        let mut notices = ranks.lists();
        for (owner, ids) in tell(&mut self.populations.iter().flat_map(|it| &it.ids)) {
            for (id, askers) in ids.iter().filter_map(|id| askers.remove_entry(id)) {
                notices[owner].extend(askers.into_iter().map(|rank| (id, Notice::WantedBy(rank))));
            }
        }
        for (id, askers) in askers {
            askers.into_iter().for_each(|rank| notices[rank].push((id, Notice::Gone)));
        }
        ranks.send(notices).into_iter().flatten().collect()
    }

    /// Follows any change of the ghosts. A worker cannot ask other ranks which voxels are held.
    pub fn renew_lookups(&mut self) {
        let occupancy = Occupancy::new(self.view(), &[]).into();
        self.lookups = Lookups { occupancy, ..Lookups::default() };
    }
}
