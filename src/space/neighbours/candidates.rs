//! The points of the cells in reach, side by side in blocks. Searches from one cell share them.

use super::Search;
use super::grid::Window;
use fearless_simd::{f32x8, prelude::*, u32x8};
use glam::DVec3;
use std::ops::Range;

pub(super) const LANES: usize = 8;

#[derive(Default)]
pub struct Candidates {
    window: Option<Window>,
    /// Coordinates are from here, so that `f32` holds them closely anywhere in the world.
    pub(super) origin: DVec3,
    names: Vec<u32>,
    coordinates: [Vec<f32>; 3],
    len: usize,
    /// Working memory: the rows of one window, and the window of each search.
    runs: Vec<Range<usize>>,
    pub(super) windows: Vec<Window>,
}

impl Candidates {
    /// Must be called when the points have moved.
    pub fn forget(&mut self) {
        self.window = None;
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(super) fn blocks<const AXES: usize>(&self) -> (&[[u32; LANES]], [&[[f32; LANES]]; AXES]) {
        let count = self.len.div_ceil(LANES);
        let column = |axis: usize| &self.coordinates[axis].as_chunks().0[..count];
        (&self.names.as_chunks().0[..count], std::array::from_fn(column))
    }

    #[inline(always)]
    pub(super) fn gather<S: Simd, const AXES: usize>(
        &mut self,
        simd: S,
        search: &Search<'_>,
        window: Window,
    ) {
        let is_same =
            |known: &Window| (0..AXES).fold(true, |all, axis| all & (known[axis] == window[axis]));
        if self.window.as_ref().is_some_and(is_same) {
            return;
        }
        (self.window, self.origin) = (Some(window), search.centre);
        // Finding all the runs before copying any lets their cache misses overlap.
        search.grid.runs(&window, &mut self.runs);
        self.len = self.runs.iter().map(Range::len).sum();
        let room = self.len + LANES;
        if room > self.names.len() {
            self.names.resize(2 * room, 0);
            self.coordinates[..AXES].iter_mut().for_each(|column| column.resize(2 * room, 0.0));
        }

        let (points, origin) = (search.points.0[0].len(), search.centre);
        let (names, mut coordinates) = (&mut self.names[..room], self.coordinates.iter_mut());
        let mut columns: [_; AXES] = std::array::from_fn(|axis| {
            let to = coordinates.next().expect("there is a column for each axis");
            (&search.points.0[axis][..points], &mut to[..room])
        });
        let first_names = u32x8::from_slice(simd, &[0, 1, 2, 3, 4, 5, 6, 7]) + search.first_name;
        let mut filled = 0;
        for run in &self.runs {
            let (mut row, mut at) = (run.start, filled);
            filled += run.len();
            while at < filled {
                (first_names + row as u32).store_slice(&mut names[at..][..LANES]);
                for (axis, (from, to)) in columns.iter_mut().enumerate() {
                    let mut parts = [0.0; LANES];
                    for (part, exact) in parts.iter_mut().zip(block_from(&from[row..])) {
                        *part = (exact - origin[axis]) as f32;
                    }
                    f32x8::load_array(simd, parts).store_slice(&mut to[at..][..LANES]);
                }
                (row, at) = (row + LANES, at + LANES);
            }
        }
        // Padding is never near anything.
        columns[0].1[filled..][..LANES].fill(f32::NAN);
    }
}

#[inline(always)]
fn block_from(column: &[f64]) -> [f64; LANES] {
    #[cold]
    fn padded(column: &[f64]) -> [f64; LANES] {
        std::array::from_fn(|lane| column.get(lane).copied().unwrap_or(0.0))
    }
    match column.first_chunk() {
        Some(block) => *block,
        None => padded(column),
    }
}
