//! Which actors a table is of.

use crate::environment::Handle;
use crate::runtime::Simulation;
use serde::{Deserialize, Serialize};

pub struct Subset {
    pub kinds: Vec<bool>,
    /// Only ids that are multiples of this.
    pub one_in: u32,
    /// At one tick. The kinds have equal shares, and what one does not need goes to the others.
    pub most_actors: Option<usize>,
}

/// The actors that a table has at one tick.
pub struct Sample {
    /// Those of this rank, in the order of their ids.
    pub actors: Vec<(u32, Handle)>,
    /// By kind, on all ranks.
    pub shares: Vec<Share>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Share {
    pub recorded: usize,
    pub living: usize,
}

impl Subset {
    pub fn everyone(kinds: usize) -> Self {
        Self { kinds: vec![true; kinds], one_in: 1, most_actors: None }
    }

    pub fn has(&self, kind: usize, id: u32) -> bool {
        self.kinds[kind] && (self.one_in == 1 || id.is_multiple_of(self.one_in))
    }

    /// About how many actors a sample would have.
    pub fn size(&self, simulation: &Simulation) -> usize {
        let living: usize = self.living(simulation).sum();
        (living / self.one_in as usize).min(self.most_actors.unwrap_or(usize::MAX))
    }

    pub fn sample(&self, simulation: &Simulation) -> Sample {
        let living: Vec<_> = self.living(simulation).collect();
        let quota = self.most_actors.map_or(usize::MAX, |most| quota(&living, most));
        let ranks = simulation.ranks();
        let mut sample = Sample { actors: Vec::new(), shares: Vec::new() };
        for (population, living) in simulation.view().populations().iter().zip(living) {
            let rows = population.ids[..living.min(population.living())].iter().enumerate();
            let mut chosen: Vec<_> = rows
                .filter(|(_, id)| self.has(population.kind, **id))
                .map(|(row, id)| (*id, Handle::new(population.kind, row)))
                .collect();
            if chosen.len() > quota {
                chosen.select_nth_unstable_by_key(quota, |(id, _)| precedence(*id));
                chosen.truncate(quota);
            }
            let mut recorded = ranks.sum(chosen.len() as u64) as usize;
            if recorded > quota {
                let mut all = ranks
                    .gather(chosen.iter().map(|(id, _)| precedence(*id)).collect::<Vec<_>>())
                    .concat();
                let first_left_out = *all.select_nth_unstable(quota).1;
                chosen.retain(|(id, _)| precedence(*id) < first_left_out);
                recorded = quota;
            }
            sample.shares.push(Share { recorded, living });
            sample.actors.append(&mut chosen);
        }
        sample.actors.sort_unstable_by_key(|(id, _)| *id);
        sample
    }

    /// By kind, and 0 for one that is not wanted.
    fn living<'a>(&'a self, simulation: &'a Simulation) -> impl Iterator<Item = usize> + 'a {
        let populations = simulation.view().populations().iter();
        populations
            .map(|population| if self.kinds[population.kind] { population.census() } else { 0 })
    }
}

/// The most that one kind may have, so that all together have no more than `room`.
fn quota(living: &[usize], mut room: usize) -> usize {
    let mut living = living.to_vec();
    living.sort_unstable();
    for (index, count) in living.iter().enumerate() {
        let share = room / (living.len() - index);
        if *count > share {
            return share.max(1);
        }
        room -= count;
    }
    usize::MAX
}

/// The least are recorded. It never changes, so tracks stay whole. Multiples of the golden ratio
/// spread evenly over any regular run of ids, such as the rows of a grid or every second birth.
fn precedence(id: u32) -> u32 {
    id.wrapping_mul(0x9e37_79b9)
}
