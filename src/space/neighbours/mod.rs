//! Finding the points near a point: sort them by cell, then filter the cells in reach.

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
pub use sort::Sorter;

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
