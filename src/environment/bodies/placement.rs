//! Finding room for a body that is put into the world.

use super::point_grid::PointGrid;
use crate::environment::{Environment, Handle, Nearby, View};
use crate::space::{SURE_SHARE_OF_RADIUS, World};
use glam::DVec3;
use rustc_hash::FxHashMap;

/// The bodies that ranks place before they compare notes.
const LOT: usize = if cfg!(test) { 64 } else { 2048 };
/// The most places that one body tries in a round, without knowing whether they are free.
const MOST_GUESSES: usize = 64;

/// Where bodies fit, among those that are there and those that it has been claimed for.
///
/// Bodies are placed one after another, so on several ranks each goes through them all. Whether a
/// place is clear of the other ranks' bodies it must guess, and it starts again once it has been told.
pub struct FreeSpace<'a> {
    /// Those placed since the last sort, which no population's grid knows yet. Ranks each keep a share.
    placed: Spheres,
    /// The kinds that are not in the way.
    lifted: &'a [u32],
    /// How far a body may have gone since its population's grid was made.
    strayed: f64,
    nearby: Nearby,
    guesses: Option<Guesses>,
}

struct Spheres {
    /// Each with its radius.
    grid: PointGrid<f32>,
    /// No less than any radius that has been asked about.
    widest: f32,
}

/// What a rank knows while it places one lot.
struct Guesses {
    /// The lot's own, so far.
    placed: Spheres,
    is_blocked: FxHashMap<([u64; 3], u32), bool>,
    unknown: Vec<(DVec3, f32)>,
    /// How many more unknown places the present body takes for blocked, so as to learn of others too.
    doubts: usize,
}

impl<'a> FreeSpace<'a> {
    pub fn new(environment: &Environment, lifted: &'a [u32]) -> Self {
        Self {
            placed: Spheres::new(&environment.world, 0.0),
            lifted,
            strayed: environment.farthest_step,
            nearby: Nearby::default(),
            guesses: None,
        }
    }

    /// What `place` gives for each of so many bodies in turn, up to the first that fails. Every rank must
    /// be given the same. `place` may be called again for a body, and may change nothing but the state.
    pub fn in_turn<State: Clone, Placed, Failure>(
        &mut self,
        view: View<'_>,
        count: usize,
        state: &mut State,
        place: impl Fn(&mut Self, &mut State, usize) -> Result<Placed, Failure>,
    ) -> (Vec<Placed>, Result<(), Failure>) {
        let mut placed = Vec::with_capacity(count);
        if view.ranks().is_alone() {
            let outcome =
                (0..count).try_for_each(|at| place(self, state, at).map(|it| placed.push(it)));
            return (placed, outcome);
        }
        for first in (0..count).step_by(LOT) {
            let before = state.clone();
            let mut doubts = 0;
            let outcome = loop {
                placed.truncate(first);
                *state = before.clone();
                let outcome = (first..count.min(first + LOT)).try_for_each(|at| {
                    self.guesses.get_or_insert_with(|| Guesses::new(view.world())).doubts = doubts;
                    place(self, state, at).map(|it| placed.push(it))
                });
                if self.compare_notes(view) {
                    break outcome;
                }
                doubts = (2 * doubts + 1).min(MOST_GUESSES);
            };
            if outcome.is_err() {
                return (placed, outcome);
            }
        }
        (placed, Ok(()))
    }

    /// If the lot was placed without a guess, it stands. Otherwise the ranks tell each other what they know.
    fn compare_notes(&mut self, view: View<'_>) -> bool {
        let Some(mut guesses) = self.guesses.take() else { return true };
        if guesses.unknown.is_empty() {
            for (_, (position, radius)) in
                (0..).zip(guesses.placed.grid.things).filter(|it| view.ranks().is_dealt(it.0))
            {
                self.placed.add(view.world(), position, radius);
            }
            return true;
        }
        let own: Vec<_> =
            guesses.unknown.iter().map(|it| self.is_blocked(view, it.0, it.1)).collect();
        let all = view
            .ranks()
            .reduce(own, |all, more| all.iter().zip(more).map(|it| it.0 | it.1).collect());
        guesses.is_blocked.extend(guesses.unknown.drain(..).map(bits).zip(all));
        self.guesses =
            Some(Guesses { placed: Spheres::new(view.world(), guesses.placed.widest), ..guesses });
        false
    }

    /// Takes the place if a body fits among the others there, if only just. It is for [`Self::in_turn`].
    pub fn claim(&mut self, view: View<'_>, position: DVec3, radius: f32) -> bool {
        if radius == 0.0 {
            return true;
        }
        if let Some(guesses) = &mut self.guesses {
            return guesses.claim(view.world(), position, radius);
        }
        let is_free = !self.is_blocked(view, position, radius);
        if is_free {
            self.placed.add(view.world(), position, radius);
        }
        is_free
    }

    /// By any body of this rank's.
    fn is_blocked(&mut self, view: View<'_>, position: DVec3, radius: f32) -> bool {
        let standing = view
            .populations()
            .iter()
            .filter(|it| it.widest > 0.0 && !self.lifted.contains(&(it.kind as u32)));
        for population in standing {
            let range = population.range_to_touch(f64::from(radius) + self.strayed);
            self.nearby.found.len = 0;
            view.search_own(population.kind, position, range, Handle::NOBODY, &mut self.nearby);
            let rows = self.nearby.found.drain(0).map(|(other, _)| Handle(other).row());
            let mut rows =
                rows.filter(|row| population.radius(*row) > 0.0 && !population.is_dying(*row));
            if rows.any(|row| {
                overlap(
                    view.world(),
                    (position, radius),
                    (population.positions.get(row), population.radius(row)),
                )
            }) {
                return true;
            }
        }
        self.placed.meet(view.world(), position, radius)
    }
}

fn overlap(world: &World, one: (DVec3, f32), other: (DVec3, f32)) -> bool {
    world.offset(one.0, other.0).length()
        < (f64::from(one.1) + f64::from(other.1)) * SURE_SHARE_OF_RADIUS
}

fn bits((position, radius): (DVec3, f32)) -> ([u64; 3], u32) {
    (position.to_array().map(f64::to_bits), radius.to_bits())
}

impl Guesses {
    fn new(world: &World) -> Self {
        Self {
            placed: Spheres::new(world, 0.0),
            is_blocked: FxHashMap::default(),
            unknown: Vec::new(),
            doubts: 0,
        }
    }

    fn claim(&mut self, world: &World, position: DVec3, radius: f32) -> bool {
        if self.placed.meet(world, position, radius) {
            return false;
        }
        let is_blocked =
            self.is_blocked.get(&bits((position, radius))).copied().unwrap_or_else(|| {
                self.unknown.push((position, radius));
                self.doubts.checked_sub(1).map(|left| self.doubts = left).is_some()
            });
        if !is_blocked {
            self.placed.add(world, position, radius);
        }
        !is_blocked
    }
}

impl Spheres {
    fn new(world: &World, widest: f32) -> Self {
        Self { grid: PointGrid::new(world, widest), widest }
    }

    fn make_room(&mut self, world: &World, radius: f32) {
        if radius > self.widest {
            // With some to spare where radii differ, so that this seldom happens again.
            let widest = if self.widest > 0.0 { 1.1 * radius } else { radius };
            let old = std::mem::replace(self, Self::new(world, widest));
            old.grid
                .things
                .into_iter()
                .for_each(|(position, radius)| self.grid.add(position, radius));
        }
    }

    fn add(&mut self, world: &World, position: DVec3, radius: f32) {
        self.make_room(world, radius);
        self.grid.add(position, radius);
    }

    fn meet(&mut self, world: &World, position: DVec3, radius: f32) -> bool {
        self.make_room(world, radius);
        self.grid.around(position).any(|other| overlap(world, (position, radius), *other))
    }
}
