//! Finding the points near a point: sort them by cell, then filter the cells in reach.
//!
//! ```text
//! points      | bucket 0 | bucket 1 | bucket 2 | …     sorted; `Grid::starts` has the bounds
//!                 |            copied for each query group
//! candidates  | group 0 … NaN | group 1 … NaN | …      padded to whole vectors
//!                 |            tested a vector at a time, and packed
//! found       | search 0 … | search 1 … | …            each begins on a whole `BLOCK`
//! ```
//!
//! A query group is a run of searches that reach the same cells, and so share their candidates. Since
//! the searchers are sorted too, most neighbours in a row are in one. Each stage is a set of columns:
//! handles, coordinates or offsets, and the fields that the rule will read. Kernels read the last in place.

mod aligned_columns;
mod candidates;
mod find;
mod found;
mod grid;
mod pack;
mod query_groups;
mod sort;
#[cfg(test)]
mod tests;

pub use candidates::Candidates;
pub use find::{PointSet, Searches};
pub use found::{ColumnIndex, Found};
pub use grid::Grid;
pub use sort::{Sorter, Unsorted};

use super::Bounds;
use glam::DVec3;
use std::ops::Range;

/// Finds are read this many at a time.
pub const BLOCK: usize = 8;
/// The columns of the finds run at least this far past the last.
pub const SLACK: usize = 1024;
/// The columns that a search can pick out beside handles and offsets: two vectors' worth.
pub const MOST_FIELDS: usize = 6;

/// Positions, a column for each axis. In a plane the z column is empty.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Points(pub [Vec<f64>; 3]);

impl Points {
    #[inline]
    pub fn get(&self, row: usize) -> DVec3 {
        DVec3::new(self.0[0][row], self.0[1][row], self.0[2].get(row).copied().unwrap_or(0.0))
    }

    pub fn set(&mut self, row: usize, point: DVec3) {
        for (axis, column) in self.0.iter_mut().enumerate().filter(|(_, column)| !column.is_empty())
        {
            column[row] = point[axis];
        }
    }

    /// Visits each row of a run that lies outside a box. Nearly all must lie within, for it to be quick.
    pub fn each_outside(&self, rows: Range<usize>, bounds: Bounds, mut visit: impl FnMut(usize)) {
        const RUN: usize = 64;
        let ends = |axis: usize| bounds.low[axis]..bounds.high[axis];
        let is_cut = |axis: &usize| {
            ends(*axis) != (f64::NEG_INFINITY..f64::INFINITY) && !self.0[*axis].is_empty()
        };
        let axes: Vec<_> = (0..3).filter(is_cut).collect();
        for first in rows.clone().step_by(RUN) {
            let run = first..rows.end.min(first + RUN);
            let has_any = |axis: &usize| {
                let Range { start, end } = ends(*axis);
                self.0[*axis][run.clone()]
                    .iter()
                    .fold(false, |any, it| any | (*it < start) | (*it >= end))
            };
            if axes.iter().any(has_any) {
                let is_outside = |row: &usize| {
                    axes.iter().any(|axis| !ends(*axis).contains(&self.0[*axis][*row]))
                };
                run.filter(is_outside).for_each(&mut visit);
            }
        }
    }

    /// Of a run of rows that is not empty.
    pub fn bounds(&self, rows: Range<usize>) -> Bounds {
        let ends = self.0.each_ref().map(|axis| {
            let Some(run) = axis.get(rows.clone()) else { return (0.0, 0.0) };
            // Several at once, since each comparison waits for the last.
            let (mut low, mut high) = ([run[0]; 8], [run[0]; 8]);
            for block in run.chunks(8) {
                for ((low, high), value) in low.iter_mut().zip(&mut high).zip(block) {
                    *low = if *value < *low { *value } else { *low };
                    *high = if *value > *high { *value } else { *high };
                }
            }
            (low.into_iter().fold(run[0], f64::min), high.into_iter().fold(run[0], f64::max))
        });
        Bounds { low: ends.map(|it| it.0).into(), high: ends.map(|it| it.1).into() }
    }

    /// Those of some rows.
    pub fn picked(&self, rows: impl Iterator<Item = usize> + Clone) -> Self {
        Self(
            self.0
                .each_ref()
                .map(|axis| rows.clone().filter_map(|row| axis.get(row).copied()).collect()),
        )
    }

    pub fn push(&mut self, point: DVec3, axes: usize) {
        (0..axes).for_each(|axis| self.0[axis].push(point[axis]));
    }
}
