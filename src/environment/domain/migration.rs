//! Which actors go to another rank, and when the regions move.

use super::{Balance, Domain, MEMORY, unevenness};
use crate::base::diagnostic::Error;
use crate::base::limits;
use crate::base::ranks::Ranks;
use crate::environment::{Environment, Handle, Population};
use crate::space::Partition;
use glam::DVec3;
use serde::{Deserialize, Serialize};
use std::sync::atomic::Ordering::Relaxed;

/// Places that are sent in one exchange.
const LOT: usize = 1 << 16;

/// What a rank tells all others before each sort.
#[derive(Serialize, Deserialize)]
struct Census {
    /// These three are by kind.
    living: Vec<usize>,
    widest: Vec<f32>,
    needed: Vec<f64>,
    staying: u64,
    /// Each rank that it sends any to, and how many.
    leaving: Vec<(usize, u64)>,
}

impl Environment {
    /// Takes the census, and moves the regions if their shares are uneven. It gives the actors that go to
    /// each rank, unless no rank sends any. There must be no ghosts.
    pub fn emigrants(&mut self) -> Option<Vec<Vec<Handle>>> {
        let Self { domain, ranks, populations, now, .. } = self;
        let domain = domain.as_mut()?;
        let mut is_cut_anew = false;
        let (emigrants, all, uneven) = loop {
            let emigrants = domain.emigrants(populations, ranks);
            let all = ranks.gather(domain.census(populations, &emigrants));
            let mut loads: Vec<_> = all.iter().map(|census| census.staying).collect();
            all.iter().flat_map(|it| &it.leaving).for_each(|(to, count)| loads[*to] += count);
            let uneven = unevenness(&loads);
            if is_cut_anew {
                domain.actors = Balance { achieved: uneven, tick: *now as i64 };
            }
            if is_cut_anew || !domain.actors.is_due(uneven, *now as i64) {
                break (emigrants, all, uneven);
            }
            domain.cut(ranks, loads.iter().sum(), positions(populations));
            is_cut_anew = true;
        };
        domain.most_uneven = domain.most_uneven.max(uneven);
        domain.missed = Default::default();
        for (kind, population) in self.populations.iter_mut().enumerate() {
            population.everywhere = Some(all.iter().map(|it| it.living[kind]).sum());
            population.widest = all.iter().map(|it| it.widest[kind]).fold(0.0, f32::max);
            if self.now % MEMORY == MEMORY - 1 {
                domain.halos[kind] = all.iter().map(|it| it.needed[kind]).fold(0.0, f64::max);
                domain.needed[kind].store(0, Relaxed);
            }
        }
        all.iter().any(|census| !census.leaving.is_empty()).then_some(emigrants)
    }

    /// The fault of a rank that cannot number its actors.
    pub fn overcrowded(&self) -> Error {
        let message = format!(
            "at tick {}, a rank would hold more than {} actors of one kind",
            self.now,
            limits::ACTORS
        );
        Error::fault(message, "use more ranks")
    }

    /// Sends the ids and the places of so many new actors in all to the ranks whose regions hold them.
    pub fn deal_out(
        &mut self,
        (mut ids, mut places): (Vec<u32>, Vec<DVec3>),
        count: usize,
    ) -> (Vec<u32>, Vec<DVec3>) {
        let living = self.living();
        let Some(domain) = &mut self.domain else { return (ids, places) };
        if count > living / 8 {
            let all = positions(&self.populations).chain(places.iter().copied());
            domain.cut(&self.ranks, (living + count) as u64, all);
        }
        let mut own = Vec::new();
        while self.ranks.any(!places.is_empty()) {
            let first = places.len().saturating_sub(LOT);
            let lot: Vec<_> = ids.drain(first..).zip(places.drain(first..)).collect();
            places.shrink_to_fit();
            own.extend(self.ranks.route(lot, |(_, place)| domain.partition.owner(*place)));
        }
        own.sort_unstable_by_key(|(id, _)| *id);
        own.into_iter().unzip()
    }
}

fn positions(populations: &[Population]) -> impl Iterator<Item = DVec3> {
    populations
        .iter()
        .flat_map(|it| it.lasting_rows().into_iter().flatten().map(|row| it.positions.get(row)))
}

impl Domain {
    fn cut(&mut self, ranks: &Ranks, total: u64, points: impl Iterator<Item = DVec3>) {
        self.partition = Partition::balanced(ranks, total, points);
        self.region = self.partition.region(ranks.rank());
    }

    /// The newly dead go too, so that all that a rank owns is in its region.
    fn emigrants(&self, populations: &[Population], ranks: &Ranks) -> Vec<Vec<Handle>> {
        let mut emigrants = ranks.lists();
        for population in populations {
            for rows in population.lasting_rows() {
                population.positions.each_outside(rows, self.region, |row| {
                    let to = self.partition.owner(population.positions.get(row));
                    emigrants[to].push(Handle::new(population.kind, row));
                });
            }
        }
        emigrants
    }

    fn census(&self, populations: &[Population], emigrants: &[Vec<Handle>]) -> Census {
        let leaving = emigrants.iter().map(|actors| actors.len() as u64).enumerate();
        let leaving: Vec<_> = leaving.filter(|(_, count)| *count > 0).collect();
        let rows = populations.iter().flat_map(Population::lasting_rows).map(|it| it.len() as u64);
        Census {
            living: populations.iter().map(|it| it.living_or_new() - it.dying.len()).collect(),
            widest: populations.iter().map(|it| it.widest).collect(),
            needed: self.needed(),
            staying: rows.sum::<u64>() - leaving.iter().map(|(_, count)| count).sum::<u64>(),
            leaving,
        }
    }
}
