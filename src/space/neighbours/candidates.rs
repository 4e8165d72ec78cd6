//! The points of the cells in reach, copied side by side. Searches from one cell share them.

use super::Source;
use super::grid::Window;
use super::pack::Reading;
use super::shelf::Shelf;
use crate::math::LANE_NUMBERS;
use glam::DVec3;
use std::array::from_fn;
use std::ops::Range;

/// Rows are copied this many at a time, needed or not. It is also the widest vector.
const AT_ONCE: usize = 16;

#[derive(Default)]
pub struct Candidates {
    window: Option<Window>,
    /// They serve searches of this radius whose centre is within these bounds, along each axis.
    radius: Option<f32>,
    centres: [[f64; 2]; 3],
    /// The world's, if such a search may reach over its seam.
    pub(super) period: Option<DVec3>,
    /// The source's rows that they come from.
    runs: Vec<Range<usize>>,
    count: usize,
    coordinates: Shelf<f64>,
    /// The names, then the cargo.
    lanes: Shelf<u32>,
}

impl Candidates {
    /// Must be called when the points have moved.
    pub fn forget(&mut self) {
        (self.window, self.radius) = (None, None);
    }

    /// Filled up to whole vectors of this width, with points that no search finds.
    #[inline(always)]
    pub(super) fn reading<const AXES: usize, const CARGO: usize>(
        &self,
        width: usize,
    ) -> Reading<'_, AXES, CARGO> {
        let all = ..(self.count + width - 1) & !(width - 1);
        Reading {
            coordinates: from_fn(|axis| &self.coordinates.column(axis)[all]),
            names: &self.lanes.column(0)[all],
            cargo: from_fn(|index| &self.lanes.column(1 + index)[all]),
        }
    }

    #[inline(always)]
    pub(super) fn serves<const AXES: usize>(&self, centre: [f64; AXES], radius: f32) -> bool {
        (0..AXES).fold(self.radius == Some(radius), |all, axis| {
            let [low, high] = self.centres[axis];
            all & (low <= centre[axis]) & (centre[axis] <= high)
        })
    }

    /// Makes them serve this search, and those like it nearby.
    #[inline(always)]
    pub(super) fn prepare<const AXES: usize, const CARGO: usize>(
        &mut self,
        source: &Source<'_>,
        centre: [f64; AXES],
        radius: f32,
    ) {
        self.radius = Some(radius);
        let radius = f64::from(radius);
        if radius < 0.0 {
            self.runs.clear();
            self.copy::<AXES, CARGO>(source);
            return self.forget();
        }
        let window = source.grid.window::<AXES>(centre, radius);
        let is_same = |known: &Window| {
            let ends = known.as_flattened().iter().zip(&window.as_flattened()[..2 * AXES]);
            ends.fold(0, |odd, (old, new)| odd | (old.to_bits() ^ new.to_bits())) == 0
        };
        if !self.window.as_ref().is_some_and(is_same) {
            self.runs.clear();
            source.grid.runs::<AXES>(&window, |run| self.runs.push(run));
            self.copy::<AXES, CARGO>(source);
            self.window = Some(window);
        }
        let (period, mut is_inland) = (source.world.period(), true);
        for axis in 0..AXES {
            let [low, high] = source.grid.centres_in(&window, axis, radius);
            self.centres[axis] = [low, high];
            let (centre, near_edge) = (centre[axis], 1.001 * radius);
            let far_edge = period.unwrap_or_default()[axis] - near_edge;
            is_inland &= (low > near_edge) & (centre > near_edge);
            is_inland &= (high < far_edge) & (centre < far_edge);
        }
        self.period = period.filter(|_| !is_inland);
    }

    #[inline(always)]
    fn copy<const AXES: usize, const CARGO: usize>(&mut self, source: &Source<'_>) {
        self.count = self.runs.iter().map(|run| run.end - run.start).sum();
        let (room, rows) = (self.count + AT_ONCE, source.points.0[0].len());
        let mut next = self.coordinates.open(AXES, room);
        let mut coordinates: [_; AXES] =
            from_fn(|axis| (&source.points.0[axis][..rows], &mut next()[..room]));
        let mut next = self.lanes.open(1 + CARGO, room);
        let names = &mut next()[..room];
        // The loop may be built for more cargo than there is.
        let given = |index: usize| &source.cargo[index.min(source.cargo.len() - 1)][..rows];
        let mut cargo: [_; CARGO] = from_fn(|index| (given(index), &mut next()[..room]));

        let mut start = 0;
        for run in &self.runs {
            let (mut row, mut to) = (run.start, start);
            loop {
                let name = source.first_name + row as u32;
                names[to..to + AT_ONCE]
                    .copy_from_slice(&LANE_NUMBERS.map(|it| name.wrapping_add(it)));
                if row + AT_ONCE <= rows {
                    copy_rows(&mut coordinates, row, to, AT_ONCE);
                    copy_rows(&mut cargo, row, to, AT_ONCE);
                } else {
                    copy_rows(&mut coordinates, row, to, rows - row);
                    copy_rows(&mut cargo, row, to, rows - row);
                }
                (row, to) = (row + AT_ONCE, to + AT_ONCE);
                if row >= run.end {
                    break;
                }
            }
            start += run.end - run.start;
        }
        coordinates[0].1[start..start + AT_ONCE].fill(f64::NAN);
    }
}

/// In each pair of columns, from the first's `row` on to the second's `place` on.
#[inline(always)]
fn copy_rows<T: Copy>(pairs: &mut [(&[T], &mut [T])], row: usize, place: usize, count: usize) {
    for (from, to) in pairs {
        to[place..place + count].copy_from_slice(&from[row..row + count]);
    }
}
