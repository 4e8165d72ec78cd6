//! The rows of a population that are copies of other ranks' actors.

use super::column::Column;
use super::population::{Handle, Population};
use crate::base::pool::Pool;
use crate::environment::{Distant, Environment};
use crate::space::neighbours::{Grid, Sorter, Unsorted};
use std::ops::Range;

#[derive(Default)]
pub struct Ghosts {
    /// The rows of those that are alive, which the grid covers. The newly dead follow.
    pub alive: Range<usize>,
    pub grid: Grid,
    /// The rank of each.
    owners: Vec<usize>,
}

/// Ghosts that have been dropped: the first of their rows, and their ids.
pub struct Dropped(usize, Vec<u32>);

impl Ghosts {
    pub fn count(&self) -> usize {
        self.owners.len()
    }
}

impl Dropped {
    /// For a handle of their kind from before they were dropped.
    pub fn rename(&self, actor: Handle, distant: &mut Distant) -> Handle {
        let Self(first, ids) = self;
        match actor.row().checked_sub(*first) {
            None => actor,
            Some(ghost) if ghost < ids.len() => distant.handle(ids[ghost]),
            Some(_) => Handle::new(actor.kind(), actor.row() - ids.len()),
        }
    }
}

impl Population {
    /// The rank that owns a row, if that is another.
    pub fn owner(&self, row: usize) -> Option<usize> {
        self.ghosts.owners.get(row.checked_sub(self.own_rows())?).copied()
    }

    pub fn ghost_count(&self) -> usize {
        self.ghosts.count()
    }

    /// Any newborn move up.
    pub fn drop_ghosts(&mut self) -> Dropped {
        let rows = self.own_rows()..self.own_rows() + self.ghosts.count();
        self.ghosts.alive = 0..0;
        self.ghosts.owners.clear();
        self.columns.iter_mut().for_each(|column| column.remove(rows.clone()));
        self.positions.0[..self.axes].iter_mut().for_each(|axis| _ = axis.drain(rows.clone()));
        Dropped(rows.start, self.ids.drain(rows).collect())
    }

    /// Makes ghosts of the rows that have just been added, which a rank has sent.
    pub fn note_ghosts_of(&mut self, rank: usize) {
        self.ghosts.owners.resize(self.ids.len() - self.own_rows(), rank);
    }
}

impl Environment {
    /// Puts a kind's new ghosts in a grid of their own. It gives the old place of each among them.
    pub fn sort_ghosts(&mut self, kind: usize, pool: &Pool) -> Vec<u32> {
        let population = &mut self.populations[kind];
        let first = population.own_rows();
        let dead: Vec<_> = population.dying.drain(..).map(|row| row - first as u32).collect();
        let points = population.positions.picked(first..population.ids.len());
        let alive = population.ghosts.count() - dead.len();
        population.ghosts.grid.elsewhere = population.census().saturating_sub(alive);
        let radii = population.radii_searched();
        let unsorted =
            Unsorted { world: &self.world, points: &points, left_out: &dead, radii: &radii };
        let mut order = Vec::new();
        Sorter::default().sort(
            &unsorted,
            &mut population.ghosts.grid,
            &mut order,
            pool,
            self.level,
        );
        population.ghosts.grid.move_rows(first);
        population.ghosts.alive = first..first + alive;
        order.extend(dead);
        reorder_tail(&mut population.ids, &order);
        reorder_tail(&mut population.ghosts.owners, &order);
        population.positions.0[..population.axes]
            .iter_mut()
            .for_each(|it| reorder_tail(it, &order));
        population.columns.iter_mut().for_each(|column| column.reorder_tail(&order));
        order
    }
}

impl Column {
    /// The same as [`reorder_tail`].
    pub fn reorder_tail(&mut self, order: &[u32]) {
        self.varying().into_iter().for_each(|values| reorder_tail(values, order));
    }
}

/// Among the last rows, which are as many as `order` has, the `i`-th becomes what the `order[i]`-th was.
fn reorder_tail<T: Copy>(column: &mut [T], order: &[u32]) {
    let first = column.len() - order.len();
    let old = column[first..].to_vec();
    column[first..].iter_mut().zip(order).for_each(|(value, from)| *value = old[*from as usize]);
}
