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

use glam::DVec3;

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

    pub fn push(&mut self, point: DVec3, axes: usize) {
        (0..axes).for_each(|axis| self.0[axis].push(point[axis]));
    }
}
