//! The points of the cells in reach, side by side in blocks. Searches from one cell share them.

use super::Search;
use super::grid::Window;
use fearless_simd::{f32x8, prelude::*, u32x8};
use glam::DVec3;
use std::ops::Range;

pub(super) const LANES: usize = 8;
/// Several times the error of a few roundings in `f32`, as a share of the numbers rounded.
const SLACK: f64 = 1e-6;

/// The searches that the candidates serve, and what is the same for all of those.
#[derive(Clone, Copy, Default)]
pub(super) struct Scope {
    radius: Option<f32>,
    /// The least and the greatest centre, along each axis.
    centres: [[f64; 2]; 3],
    /// The square of a radius that is generous enough for a test in `f32`.
    pub limit: f32,
    /// The world's, if a search may reach over its seam.
    pub period: Option<DVec3>,
}

#[derive(Default)]
pub struct Candidates {
    window: Option<Window>,
    pub(super) scope: Scope,
    /// Coordinates are from here, so that `f32` holds them closely anywhere in the world.
    pub(super) origin: DVec3,
    names: Vec<u32>,
    coordinates: [Vec<f32>; 3],
    len: usize,
    /// Working memory: the rows of one window.
    runs: Vec<Range<usize>>,
}

impl Candidates {
    /// Must be called when the points have moved.
    pub fn forget(&mut self) {
        (self.window, self.scope.radius) = (None, None);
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
    pub(super) fn serves<const AXES: usize>(&self, search: &Search<'_>) -> bool {
        (0..AXES).fold(self.scope.radius == Some(search.radius), |all, axis| {
            let [low, high] = self.scope.centres[axis];
            all & (low <= search.centre[axis]) & (search.centre[axis] <= high)
        })
    }

    /// Makes them serve this search, and those like it nearby.
    #[inline(always)]
    pub(super) fn prepare<S: Simd, const AXES: usize>(&mut self, simd: S, search: &Search<'_>) {
        let radius = f64::from(search.radius);
        let window = search.grid.window::<AXES>(search.centre, radius);
        self.gather::<S, AXES>(simd, search, window);
        let (period, mut is_inland, mut rounded) = (search.world.period(), true, radius);
        for axis in 0..AXES {
            let [low, high] = search.grid.centres_in(&window, axis, radius);
            self.scope.centres[axis] = [low, high];
            let (centre, origin) = (search.centre[axis], self.origin[axis]);
            let low = if low < centre { low } else { centre };
            let high = if high > centre { high } else { centre };
            rounded += (low - origin).abs() + (high - origin).abs();
            let far_edge = period.unwrap_or_default()[axis] - 1.001 * radius;
            is_inland &= (low > 1.001 * radius) & (high < far_edge);
        }
        self.scope.period = period.filter(|_| !is_inland);
        rounded += self.scope.period.map_or(0.0, DVec3::element_sum);
        let reach = (radius + SLACK * rounded) as f32;
        self.scope.limit = (reach * reach).max(f32::MIN_POSITIVE);
        self.scope.radius = Some(search.radius);
    }

    #[inline(always)]
    fn gather<S: Simd, const AXES: usize>(&mut self, simd: S, search: &Search<'_>, window: Window) {
        let is_same = |known: &Window| {
            let ends = known.as_flattened().iter().zip(&window.as_flattened()[..2 * AXES]);
            ends.fold(0, |odd, (old, new)| odd | (old.to_bits() ^ new.to_bits())) == 0
        };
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
        let from: [_; AXES] = std::array::from_fn(|axis| &search.points.0[axis][..points]);
        let (names, [x, y, z]) = (&mut self.names[..room], &mut self.coordinates);
        let to = [&mut x[..room], &mut y[..room], &mut z[..if AXES == 3 { room } else { 0 }]];
        let first_names = u32x8::from_slice(simd, &[0, 1, 2, 3, 4, 5, 6, 7]) + search.first_name;
        let mut filled = 0;
        for run in &self.runs {
            let (mut row, mut at) = (run.start, filled);
            filled += run.len();
            while row < run.end && row + LANES <= points {
                let mut parts = [[0.0; LANES]; AXES];
                for axis in 0..AXES {
                    for (part, exact) in parts[axis].iter_mut().zip(&from[axis][row..row + LANES]) {
                        *part = (exact - origin[axis]) as f32;
                    }
                }
                for axis in 0..AXES {
                    f32x8::load_array(simd, parts[axis]).store_slice(&mut to[axis][at..at + LANES]);
                }
                (first_names + row as u32).store_slice(&mut names[at..at + LANES]);
                (row, at) = (row + LANES, at + LANES);
            }
            // The last few points of all make no whole block.
            for (row, at) in (row..run.end).zip(at..) {
                names[at] = search.first_name + row as u32;
                (0..AXES).for_each(|axis| to[axis][at] = (from[axis][row] - origin[axis]) as f32);
            }
        }
        // Padding is never near anything.
        to[0][filled..][..LANES].fill(f32::NAN);
    }
}
