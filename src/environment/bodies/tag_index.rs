//! One grid over all the kinds that share a tag, so that a search need not visit each of them.

use super::population::Handle;
use super::search::FieldLane;
use crate::base::pool::Pool;
use crate::environment::View;
use crate::space::neighbours::{BLOCK, Grid, PointSet, Points, Sorter, Unsorted};
use std::sync::{Arc, Mutex, PoisonError};

type Lanes = Arc<[u32]>;

/// It is a copy, which holds only until a body or a var changes.
pub struct TagIndex {
    grid: Grid,
    points: Points,
    /// With a block to spare.
    handles: Vec<u32>,
    /// Those that have been asked for. One that some kind lacks is `None`.
    columns: Mutex<Vec<(FieldLane, Option<Lanes>)>>,
}

impl TagIndex {
    pub fn new(view: View<'_>, kinds: &[u32]) -> Self {
        let populations = || kinds.iter().map(|kind| &view.populations()[*kind as usize]);
        let mut points = Points::default();
        let mut handles = Vec::new();
        let mut radii = Vec::new();
        for population in populations() {
            for rows in [0..population.living, population.ghosts.alive.clone()] {
                for (all, own) in points.0.iter_mut().zip(&population.positions.0) {
                    all.extend(own.get(rows.clone()).unwrap_or_default());
                }
                handles.extend(rows.map(|row| Handle::new(population.kind, row).0));
            }
            radii.extend(&population.info.sensed_within);
        }
        let mut grid = Grid::default();
        let mut order = Vec::new();
        let unsorted =
            Unsorted { world: view.world(), points: &points, left_out: &[], radii: &radii };
        Sorter::default().sort(&unsorted, &mut grid, &mut order, &Pool::serial(), view.level());
        let sorted = |all: Vec<f64>| {
            order.iter().filter_map(|row| all.get(*row as usize).copied()).collect()
        };
        let handles = order.iter().map(|row| handles[*row as usize]).chain([0; BLOCK]).collect();
        Self { grid, points: Points(points.0.map(sorted)), handles, columns: Mutex::default() }
    }

    pub fn source<'a>(&'a self, view: View<'a>, fields: &'a [&'a [u32]]) -> PointSet<'a> {
        let Self { grid, points, handles, .. } = self;
        PointSet { world: view.world(), grid, points, first_handle: 0, handles, fields }
    }

    /// A lane's value for each point, if every kind keeps it just so.
    pub fn column(&self, view: View<'_>, kinds: &[u32], lane: FieldLane) -> Option<Lanes> {
        let mut columns = self.columns.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, known)) = columns.iter().find(|(own, _)| *own == lane) {
            return known.clone();
        }
        let gathered = self.gather(view, kinds, lane);
        columns.push((lane, gathered.clone()));
        gathered
    }

    fn gather(&self, view: View<'_>, kinds: &[u32], lane: FieldLane) -> Option<Lanes> {
        let mut by_kind = vec![(&[][..], 0); view.populations().len()];
        for kind in kinds.iter().map(|kind| *kind as usize) {
            by_kind[kind] = view.populations()[kind].lane(lane)?;
        }
        let value = |handle: &u32| {
            let (values, common) = by_kind[Handle(*handle).kind()];
            values.get(Handle(*handle).row()).copied().unwrap_or(common)
        };
        Some(self.handles[..self.grid.rows()].iter().map(value).collect())
    }
}
