//! The lines along which moving actors give off scent.

use crate::base::ranks::Wire;
use crate::environment::Environment;
use crate::space::World;
use glam::{DVec3, IVec3};
use serde::{Deserialize, Serialize};
use std::convert::Infallible;

/// An actor's id, and the short way that it goes between two points.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Line {
    pub id: u32,
    pub start: DVec3,
    pub end: DVec3,
}

impl Environment {
    /// Those of all ranks whose lines reach a voxel of this one's, in the order of their ids.
    pub(super) fn route_along<T: Wire + Copy>(
        &self,
        items: Vec<T>,
        line: impl Fn(&T) -> Line,
    ) -> Vec<T> {
        if self.ranks.is_alone() {
            return items;
        }
        let mut lists = self.ranks.lists();
        let mut owners = Vec::new();
        for item in items {
            let Line { start, end, .. } = line(&item);
            let Ok(()) = along::<Infallible>(&self.world, start, end, |voxel, _| {
                let owner = self.view().owner_of_voxel(voxel);
                owners.extend((!owners.contains(&owner)).then_some(owner));
                Ok(())
            });
            owners.drain(..).for_each(|owner| lists[owner].push(item));
        }
        let mut items = self.ranks.send(lists).concat();
        items.sort_by_key(|item| line(item).id);
        items
    }

    /// Where each actor of a kind or a tag was at two times of this tick, which it has just moved in.
    /// Each time is given as the share of the tick that is left after it.
    pub(super) fn lines_of(&self, target: u32, shares_left: [f64; 2]) -> Vec<Line> {
        let mut lines = Vec::new();
        for kind in self.vocabulary.kinds_of(target) {
            let population = &self.populations[*kind as usize];
            let stands = shares_left == [0.0; 2] || population.info.is_on_lattice;
            lines.extend((0..population.living).map(|row| {
                let position = population.positions.get(row);
                let wind = || self.view().wind_at(position);
                let velocity =
                    || population.info.gait.over_ground(population.velocity(row).as_dvec3(), wind);
                let now = self.view().in_air(position);
                let back = if stands { None } else { self.way_back(position, velocity()) };
                let [start, end] = shares_left
                    .map(|share| back.map_or(now, |back| self.world.wrap(now + back * share)));
                Line { id: population.ids[row], start, end }
            }));
        }
        lines
    }

    /// To where a body was a tick ago, if it has moved and nothing lies between. One that has slid
    /// round a corner must not leave its scent beyond the wall.
    fn way_back(&self, position: DVec3, velocity: DVec3) -> Option<DVec3> {
        let view = self.view();
        let before = self.world.wrap(position - velocity * self.vocabulary.dt);
        if velocity == DVec3::ZERO || !self.world.holds(before) {
            return None;
        }
        let now = view.in_air(position);
        let back = self.world.offset(now, view.in_air(before));
        let is_clear = self.solids.is_empty()
            || self.solids.cast(now, back.try_normalize()?, back.length(), &[]).is_none();
        is_clear.then_some(back)
    }
}

/// Visits the voxels on the short line between two points, with the shares of it that are
/// behind as it enters and leaves each.
pub fn along<E>(
    world: &World,
    start: DVec3,
    end: DVec3,
    mut visit: impl FnMut(IVec3, [f64; 2]) -> Result<(), E>,
) -> Result<(), E> {
    let first = world.voxel_at(start);
    let mut done = 0.0;
    for (step, exit) in world.voxels_along(start, world.offset(start, end)) {
        let reached = exit.clamp(done, 1.0);
        visit(first.saturating_add(step), [done, reached])?;
        done = reached;
        if done >= 1.0 {
            break;
        }
    }
    Ok(())
}
