//! The rows of the cells in reach, cut into vectors. Searches from one cell share them.

use super::grid::Window;
use super::{MOST_CARGO, Source};
use fearless_simd::prelude::*;
use glam::DVec3;
use std::ops::Range;

/// Strips are laid out this many at a time, needed or not, since a run's length is hard to guess.
const AT_ONCE: usize = 4;
/// Two of the widest vectors.
const TAIL: usize = 32;

/// A vector's worth of consecutive rows.
#[derive(Clone, Copy, Default)]
pub(super) struct Strip {
    /// Of the first.
    pub name: u32,
    /// The candidates from that one on, to the end of its run.
    pub left: i32,
}

#[derive(Default)]
pub struct Candidates {
    window: Option<Window>,
    /// They serve searches of this radius whose centre is within these bounds, along each axis.
    radius: Option<f32>,
    centres: [[f64; 2]; 3],
    /// The world's, if such a search may reach over its seam.
    pub(super) period: Option<DVec3>,
    /// Only the first `count` are in use.
    strips: Vec<Strip>,
    count: usize,
    /// The rest, which lie in the tail.
    pub(super) last_strips: Vec<Strip>,
    pub(super) tail: Tail,
}

/// A copy of the last few rows of a source, with room to read a whole vector from each.
#[derive(Default)]
pub(super) struct Tail {
    /// Of its first row. There is none until it has been copied.
    pub name: Option<u32>,
    pub coordinates: [[f64; TAIL]; 3],
    pub cargo: [[u32; TAIL]; MOST_CARGO],
}

impl Tail {
    #[cold]
    fn copy(&mut self, source: &Source<'_>, first_row: usize) {
        self.name = Some(source.first_name + first_row as u32);
        for (to, from) in self.coordinates.iter_mut().zip(&source.points.0) {
            to.iter_mut().zip(from.iter().skip(first_row)).for_each(|(to, from)| *to = *from);
        }
        for (to, from) in self.cargo.iter_mut().zip(source.cargo) {
            to.iter_mut().zip(&from[first_row..]).for_each(|(to, from)| *to = *from);
        }
    }
}

impl Candidates {
    /// Must be called when the points have moved.
    pub fn forget(&mut self) {
        (self.window, self.radius, self.tail.name) = (None, None, None);
    }

    #[inline(always)]
    pub(super) fn strips(&self) -> &[Strip] {
        &self.strips[..self.count]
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
    pub(super) fn prepare<S: Simd, const AXES: usize>(
        &mut self,
        source: &Source<'_>,
        centre: [f64; AXES],
        radius: f32,
    ) {
        self.radius = Some(radius);
        let (radius, lanes) = (f64::from(radius), S::u32s::LEN);
        if radius < 0.0 {
            self.count = 0;
            self.last_strips.clear();
            return self.forget();
        }
        let window = source.grid.window::<AXES>(centre, radius);
        let is_same = |known: &Window| {
            let ends = known.as_flattened().iter().zip(&window.as_flattened()[..2 * AXES]);
            ends.fold(0, |odd, (old, new)| odd | (old.to_bits() ^ new.to_bits())) == 0
        };
        if !self.window.as_ref().is_some_and(is_same) {
            let (readable, mut count) = ((source.points.0[0].len() + 1).saturating_sub(lanes), 0);
            self.last_strips.clear();
            source.grid.runs::<AXES>(
                &window,
                #[inline(always)]
                |run| count = self.cut::<S>(run, count, readable, source.first_name),
            );
            (self.window, self.count) = (Some(window), count);
            if self.tail.name.is_none() && !self.last_strips.is_empty() {
                self.tail.copy(source, readable);
            }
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

    /// Adds a run to `count` strips, and gives their new count. None starts at `readable` or later.
    #[inline(always)]
    fn cut<S: Simd>(
        &mut self,
        mut run: Range<usize>,
        count: usize,
        readable: usize,
        first_name: u32,
    ) -> usize {
        let lanes = S::u32s::LEN;
        if run.end > readable {
            let start = run.start.max(readable);
            let last = Strip { name: first_name + start as u32, left: (run.end - start) as i32 };
            self.last_strips.extend(Some(last).filter(|strip| strip.left > 0));
            run = run.start.min(readable)..readable;
        }
        let end = count + (run.end - run.start).div_ceil(lanes);
        if end + AT_ONCE > self.strips.len() {
            self.strips.resize(2 * end + AT_ONCE, Strip::default());
        }
        let (mut next, mut row) = (count, run.start);
        loop {
            for strip in &mut self.strips[next..next + AT_ONCE] {
                *strip = Strip {
                    name: first_name.wrapping_add(row as u32),
                    left: run.end as i32 - row as i32,
                };
                row += lanes;
            }
            next += AT_ONCE;
            if next >= end {
                return end;
            }
        }
    }
}
