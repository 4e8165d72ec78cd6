//! Actors that keep to the centres of voxels, one in each, and hops from voxel to voxel.

use super::{Environment, Handle, Population, Requests, View};
use crate::base::diagnostic::Error;
use crate::base::math::{Key, Stream};
use crate::base::ranks::Audience;
use crate::space::Solids;
use crate::space::chunk::{self, Mask};
use glam::{DVec3, IVec3};
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::convert::Infallible;
use std::ops::Range;

/// Blind draws for a free voxel, before the free ones are listed.
const TRIES: u64 = 64;
/// How far an actor that a solid has pushed looks for a voxel.
const PUSHED_RINGS: i32 = 16;
/// A box with more voxels than this is never listed.
const MOST_LISTED: f64 = (1u64 << 28) as f64;

#[derive(Clone, Debug)]
pub struct Hop {
    pub actor: Handle,
    /// Its choices among the batch's `ranked`, the best first. With none, any free voxel will do.
    pub choices: Option<Range<usize>>,
}

/// A hop as every rank hears it.
#[derive(serde::Serialize, serde::Deserialize)]
struct Turn<'a> {
    key: Key,
    /// The actor, as its own rank knows it.
    rank: usize,
    actor: Handle,
    from: IVec3,
    choices: Option<Cow<'a, [IVec3]>>,
}

/// The voxels that lattice actors hold. Like the solids, they are known to every rank.
#[derive(Default)]
pub struct Occupancy {
    held: FxHashMap<IVec3, Mask>,
    /// Every free voxel that draws may give, and some that have since been taken.
    listed: Option<Vec<IVec3>>,
}

impl Occupancy {
    /// By the living and the newborn, but for the dying and the kinds that are `lifted`.
    pub fn new(view: View<'_>, lifted: &[u32]) -> Self {
        let mut occupancy = Self::default();
        for population in view.populations().iter().filter(|it| !lifted.contains(&(it.kind as u32)))
        {
            for row in population.lattice_rows() {
                occupancy.take(view.world().voxel_at(population.positions.get(row)));
            }
        }
        if !view.ranks().is_alone() && view.populations().iter().any(|it| it.info.is_on_lattice) {
            let own: Vec<_> = occupancy.held.iter().map(|(chunk, mask)| (*chunk, mask.0)).collect();
            for (chunk, theirs) in view.ranks().gather(own).concat() {
                let held = occupancy.held.entry(chunk).or_insert(Mask::EMPTY);
                *held = held.or(Mask(theirs));
            }
        }
        occupancy
    }

    /// The voxel must be wrapped.
    #[inline]
    pub fn is_free(&self, solids: &Solids, voxel: IVec3) -> bool {
        let is_held =
            self.held.get(&chunk::holding(voxel)).is_some_and(|it| it.has(chunk::index_of(voxel)));
        !is_held && solids.is_air(voxel) && solids.world().holds(solids.world().centre_of(voxel))
    }

    #[inline]
    pub fn take(&mut self, voxel: IVec3) {
        self.held
            .entry(chunk::holding(voxel))
            .or_insert(Mask::EMPTY)
            .insert(chunk::index_of(voxel));
    }

    /// The centre of the voxel that holds a point, which it takes if that is free.
    pub fn claim(&mut self, solids: &Solids, point: DVec3) -> Option<DVec3> {
        let world = solids.world();
        let voxel = world.voxel_at(world.wrap(point));
        self.is_free(solids, voxel).then(|| self.take(voxel)).map(|()| world.centre_of(voxel))
    }

    fn leave(&mut self, voxel: IVec3) {
        let mut own = Mask::EMPTY;
        own.insert(chunk::index_of(voxel));
        self.held.entry(chunk::holding(voxel)).and_modify(|held| *held = held.without(own));
        self.listed.iter_mut().for_each(|listed| listed.push(voxel));
    }

    /// The voxel that an actor gets, if any.
    fn hop(&mut self, solids: &Solids, turn: &Turn<'_>, is_on_lattice: bool) -> Option<IVec3> {
        let everywhere = [IVec3::ZERO, solids.world().voxels().unwrap_or_default() - 1];
        let voxel = match &turn.choices {
            Some(all) => {
                all.iter().copied().find(|it| *it == turn.from || self.is_free(solids, *it))
            }
            None => self.draw(solids, everywhere, |_| true, turn.key),
        }?;
        if is_on_lattice {
            self.leave(turn.from);
            self.take(voxel);
        } else if turn.choices.is_none() {
            self.listed.iter_mut().for_each(|listed| listed.push(voxel));
        }
        Some(voxel)
    }

    /// Any free voxel between two corners that passes a test. Each call must be given the same.
    pub fn draw(
        &mut self,
        solids: &Solids,
        [low, high]: [IVec3; 2],
        passes: impl Fn(IVec3) -> bool,
        key: Key,
    ) -> Option<IVec3> {
        let sides = (high.as_dvec3() - low.as_dvec3()) + 1.0;
        let fits = |this: &Self, voxel| passes(voxel) && this.is_free(solids, solids.wrap(voxel));
        if self.listed.is_none() {
            let counts = sides.to_array().map(|side| side as usize);
            let drawn = |attempt: u64| {
                let step =
                    |axis: usize| key.with(3 * attempt + axis as u64).below(counts[axis]) as i32;
                low.wrapping_add(IVec3::from_array([0, 1, 2].map(step)))
            };
            let is_vast = sides.element_product() > MOST_LISTED;
            let found = (0..if is_vast { TRIES * TRIES } else { TRIES })
                .map(drawn)
                .find(|it| fits(self, *it));
            if found.is_some() || is_vast {
                return found.map(|voxel| solids.wrap(voxel));
            }
            let free = chunk::coordinates(low, high).filter(|voxel| fits(self, *voxel));
            self.listed = Some(free.map(|voxel| solids.wrap(voxel)).collect());
        }
        let mut listed = self.listed.take()?;
        let mut draws = (3 * TRIES..).map_while(|attempt| {
            (!listed.is_empty()).then(|| listed.swap_remove(key.with(attempt).below(listed.len())))
        });
        let found = draws.find(|voxel| self.is_free(solids, *voxel));
        self.listed = Some(listed);
        found
    }

    /// The voxel of a point if it is free, or else one by chance from the nearest ring that has any.
    pub fn claim_near(
        &mut self,
        solids: &Solids,
        point: DVec3,
        rings: i32,
        key: Key,
    ) -> Option<DVec3> {
        let world = solids.world();
        let own = world.voxel_at(world.wrap(point));
        let voxel = (0..=rings).find_map(|ring| {
            let out = IVec3::new(ring, ring, if world.planar { 0 } else { ring });
            let steps =
                chunk::coordinates(-out, out).filter(|step| step.abs().max_element() == ring);
            let free = steps
                .map(|step| solids.wrap(own.saturating_add(step)))
                .filter(|it| self.is_free(solids, *it));
            let free: Vec<_> = free.collect();
            free.get(key.below(free.len())).copied()
        })?;
        self.take(voxel);
        Some(world.centre_of(voxel))
    }
}

impl Population {
    fn lattice_rows(&self) -> impl Iterator<Item = usize> {
        let rows = self.info.is_on_lattice.then(|| (0..self.living).chain(self.new_rows()));
        rows.into_iter().flatten().filter(|row| !self.is_dying(*row))
    }
}

impl<'a> View<'a> {
    pub fn occupancy(self) -> &'a Occupancy {
        self.0.lookups.occupancy.get_or_init(|| Occupancy::new(self, &[]))
    }

    /// A lattice actor that is off its voxel's centre or shares the voxel, if there is one.
    pub(super) fn off_the_lattice(self) -> Option<Handle> {
        let mut occupancy = Occupancy::default();
        let rows = |it: &'a Population| it.lattice_rows().map(|row| Handle::new(it.kind, row));
        self.populations().iter().flat_map(rows).find(|actor| {
            occupancy.claim(self.solids(), self.position(*actor)) != Some(self.position(*actor))
        })
    }
}

impl Environment {
    /// Each takes its turn, in an order that is drawn anew at each tick. An actor's last hop stands.
    pub(super) fn hop(&mut self, requests: &[&Requests]) {
        let view = self.view();
        let order = Key::new(self.seed, Stream::Hop).with(self.now);
        let here = self.ranks.rank();
        let mut turns = Vec::new();
        for batch in requests {
            let hops = batch.hops.iter().rev();
            let living = hops.filter(|hop| !view.population(hop.actor).is_dying(hop.actor.row()));
            turns.extend(living.map(|&Hop { actor, ref choices }| Turn {
                key: order.with(view.id(actor).into()),
                rank: here,
                actor,
                from: view.world().voxel_at(view.position(actor)),
                choices: choices.clone().map(|it| batch.ranked[it].into()),
            }));
        }
        if !self.ranks.any(!turns.is_empty()) {
            return;
        }
        turns.sort_by_key(|turn| turn.key);
        turns.dedup_by_key(|turn| turn.actor);
        let mut occupancy = Occupancy::new(view, &[]);
        let Self { world, solids, populations, ranks, .. } = self;
        let Ok(()) = ranks.in_order(
            turns,
            |turn| turn.key,
            Audience::Everyone,
            |lot| {
                for turn in lot {
                    let population = &mut populations[turn.actor.kind()];
                    let centre = occupancy
                        .hop(solids, &turn, population.info.is_on_lattice)
                        .map(|it| world.centre_of(it));
                    if let Some(centre) = centre.filter(|it| turn.rank == here && world.holds(*it))
                    {
                        population.place(turn.actor.row(), centre);
                    }
                }
                Ok::<_, Infallible>(())
            },
        );
    }

    /// Gives a voxel of its own again to each lattice actor that a moving solid has pushed.
    pub fn return_to_the_lattice(&mut self) -> Result<(), Error> {
        let view = self.view();
        if !view.has_moving_solids() {
            return Ok(());
        }
        let mut actors = Vec::new();
        for population in view.populations() {
            actors.extend(population.lattice_rows().map(|row| {
                let point = population.positions.get(row);
                let is_pushed = point != self.world.centre_of(self.world.voxel_at(point));
                (is_pushed, population.ids[row], Handle::new(population.kind, row))
            }));
        }
        actors.sort_unstable();
        let mut occupancy = Occupancy::default();
        for (_, id, actor) in actors {
            let key = Key::new(self.seed, Stream::Placement).with(self.now).with(id.into());
            let point = self.view().position(actor);
            let Some(centre) = occupancy.claim_near(&self.solids, point, PUSHED_RINGS, key) else {
                let who = self.view().describe(actor);
                let message = format!(
                    "{who} at tick {}: a solid has pushed it, and no voxel near by is free",
                    self.now
                );
                return Err(Error::fault(message, "leave more room round the solid's track"));
            };
            self.populations[actor.kind()].place(actor.row(), centre);
        }
        Ok(())
    }
}
