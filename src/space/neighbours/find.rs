//! The distance test, eight candidates at a time.

use super::grid::Window;
use super::{Grid, Points};
use crate::space::{World, world::shortest};
use fearless_simd::{Level, dispatch, f32x8, i32x8, prelude::*, u32x8};
use glam::{DVec3, Vec3};
use std::ops::Range;

const LANES: usize = 8;

/// Names and offsets, a column each. The columns run at least a vector past `len`.
#[derive(Default)]
pub struct Found {
    pub names: Vec<u32>,
    pub offsets: [Vec<f32>; 3],
    pub len: usize,
}

impl Found {
    #[inline]
    fn make_room(&mut self, more: usize) {
        let needed = self.len + more + LANES;
        if needed > self.names.len() {
            self.names.resize(2 * needed, 0);
            self.offsets.iter_mut().for_each(|column| column.resize(2 * needed, 0.0));
        }
    }

    pub fn push(&mut self, name: u32, offset: Vec3) {
        self.make_room(1);
        self.names[self.len] = name;
        (0..3).for_each(|axis| self.offsets[axis][self.len] = offset[axis]);
        self.len += 1;
    }

    pub fn get(&self, index: usize) -> (u32, Vec3) {
        (self.names[index], Vec3::from_array(self.offsets.each_ref().map(|column| column[index])))
    }

    /// Takes out everything from `start` on.
    pub fn split_off(&mut self, start: usize) -> Vec<(u32, Vec3)> {
        let taken = (start..self.len).map(|index| self.get(index)).collect();
        self.len = start;
        taken
    }
}

/// The points of one window, side by side in blocks. Searches from one cell share them.
#[derive(Default)]
pub struct Candidates {
    window: Option<Window>,
    names: Vec<u32>,
    coordinates: [Vec<f64>; 3],
    len: usize,
    /// Working memory: each block's offsets and which of them are near; the window of each search.
    measured: Vec<[[u32; LANES]; 4]>,
    windows: Vec<Window>,
}

/// One search. A point's name is its row plus `first_name`.
pub struct Search<'a> {
    pub world: &'a World,
    pub grid: &'a Grid,
    pub points: &'a Points,
    pub first_name: u32,
    pub centre: DVec3,
    pub radius: f32,
    /// A name to leave out.
    pub except: u32,
}

impl Candidates {
    /// Must be called when the points have moved.
    pub fn forget(&mut self) {
        self.window = None;
    }

    #[inline(always)]
    fn make_room<const AXES: usize>(&mut self, more: usize) {
        let needed = self.len + more + LANES;
        if needed > self.names.len() {
            self.names.resize(2 * needed, 0);
            self.measured.resize(2 * needed / LANES, [[0; LANES]; 4]);
            self.coordinates[..AXES].iter_mut().for_each(|column| column.resize(2 * needed, 0.0));
        }
    }

    #[inline(always)]
    fn append<const AXES: usize>(&mut self, search: &Search<'_>, rows: Range<usize>) {
        self.make_room::<AXES>(rows.len());
        let padded = self.len..self.len + rows.len().next_multiple_of(LANES);
        let first_name = search.first_name + rows.start as u32;
        for (names, first) in self.names[padded.clone()]
            .as_chunks_mut::<LANES>()
            .0
            .iter_mut()
            .zip((first_name..).step_by(LANES))
        {
            *names = std::array::from_fn(|lane| first + lane as u32);
        }
        for (to, from) in self.coordinates[..AXES].iter_mut().zip(&search.points.0) {
            match from.get(rows.start..rows.start + padded.len()) {
                // Adding zero keeps the compiler from turning these few blocks into a call of `memcpy`.
                Some(from) => {
                    for (to, from) in to[padded.clone()]
                        .as_chunks_mut::<LANES>()
                        .0
                        .iter_mut()
                        .zip(from.as_chunks::<LANES>().0)
                    {
                        *to = from.map(|coordinate| coordinate + 0.0);
                    }
                }
                None => to[self.len..][..rows.len()].copy_from_slice(&from[rows.clone()]),
            }
        }
        self.len += rows.len();
    }
}

impl Search<'_> {
    /// Adds every point within the radius to `found`, in row order. Its offset is the exact one,
    /// rounded to `f32`, so it does not depend on the cells or on the distance from the origin.
    #[inline]
    pub fn run(&self, level: Level, candidates: &mut Candidates, found: &mut Found) {
        if self.world.planar {
            dispatch!(level, simd => self.search::<_, 2>(simd, self.window::<2>(), candidates, found));
        } else {
            dispatch!(level, simd => self.search::<_, 3>(simd, self.window::<3>(), candidates, found));
        }
    }

    /// Runs `nth(0)`, `nth(1)` and so on in one grid, and notes in `ends` the length of `found`
    /// after each. It gives up once that is over `most`.
    #[inline]
    pub fn run_all(
        level: Level,
        nth: impl Fn(usize) -> Self,
        (candidates, found): (&mut Candidates, &mut Found),
        ends: &mut [u32],
        most: usize,
    ) {
        let mut windows = std::mem::take(&mut candidates.windows);
        windows.resize(ends.len(), Window::default());
        macro_rules! in_axes {
            ($axes:literal) => {
                dispatch!(level, simd => {
                    // Apart from the searches, these do not wait for one another.
                    for (index, window) in windows.iter_mut().enumerate() {
                        *window = nth(index).window::<$axes>();
                    }
                    for (index, (window, end)) in windows.iter().zip(ends).enumerate() {
                        if found.len <= most {
                            nth(index).search::<_, $axes>(simd, *window, candidates, found);
                        }
                        *end = found.len as u32;
                    }
                })
            };
        }
        if nth(0).world.planar {
            in_axes!(2)
        } else {
            in_axes!(3)
        }
        candidates.windows = windows;
    }

    #[inline(always)]
    fn window<const AXES: usize>(&self) -> Window {
        self.grid.window::<AXES>(self.centre, self.radius.into())
    }

    #[inline(always)]
    fn search<S: Simd, const AXES: usize>(
        &self,
        simd: S,
        window: Window,
        candidates: &mut Candidates,
        found: &mut Found,
    ) {
        let reach = f64::from(self.radius);
        if reach < 0.0 {
            return;
        }
        let is_same =
            |known: &Window| (0..AXES).fold(true, |all, axis| all & (known[axis] == window[axis]));
        if !candidates.window.as_ref().is_some_and(is_same) {
            (candidates.window, candidates.len) = (Some(window), 0);
            self.grid.runs(
                &window,
                #[inline(always)]
                |rows| candidates.append::<AXES>(self, rows),
            );
            // Padding is never near anything.
            candidates.make_room::<AXES>(0);
            candidates.coordinates[0][candidates.len..][..LANES].fill(f64::NAN);
        }
        found.make_room(candidates.len);
        let is_inland = |period: &DVec3| {
            (0..AXES)
                .all(|axis| self.centre[axis].min(period[axis] - self.centre[axis]) > 1.001 * reach)
        };
        match self.world.period().filter(|period| !is_inland(period)) {
            Some(period) => self.filter::<S, AXES>(
                simd,
                candidates,
                found,
                #[inline(always)]
                |axis, direct| shortest(direct, period[axis]),
            ),
            None => self.filter::<S, AXES>(
                simd,
                candidates,
                found,
                #[inline(always)]
                |_, direct| direct,
            ),
        }
    }

    #[inline(always)]
    fn filter<S: Simd, const AXES: usize>(
        &self,
        simd: S,
        candidates: &mut Candidates,
        found: &mut Found,
        way: impl Fn(usize, f64) -> f64,
    ) {
        let (centre, limit, except) =
            (self.centre.to_array(), self.radius * self.radius, self.except);
        let padded = candidates.len.next_multiple_of(LANES);
        let names = candidates.names[..padded].as_chunks::<LANES>().0;
        let coordinates: [_; AXES] = std::array::from_fn(|axis| {
            &candidates.coordinates[axis].as_chunks::<LANES>().0[..names.len()]
        });
        // Measuring all before packing any keeps the loads from waiting for where a store will go.
        let measured = &mut candidates.measured[..names.len()];
        for (block, (names, measured)) in names.iter().zip(&mut *measured).enumerate() {
            let mut squared = f32x8::splat(simd, 0.0);
            for axis in 0..AXES {
                let mut parts = [0.0; LANES];
                for (part, coordinate) in parts.iter_mut().zip(&coordinates[axis][block]) {
                    *part = way(axis, coordinate - centre[axis]) as f32;
                }
                let offset = f32x8::load_array(simd, parts);
                squared = if axis == 0 { offset * offset } else { squared + offset * offset };
                offset.bitcast::<u32x8<S>>().store_array(&mut measured[axis]);
            }
            let is_near =
                squared.simd_le(limit) & u32x8::load_array_ref(simd, names).simd_ne(except);
            is_near
                .select(u32x8::splat(simd, u32::MAX), u32x8::splat(simd, 0))
                .store_array(&mut measured[3]);
        }
        // Equal lengths, so that one test of bounds serves all the columns.
        let room = found.len..found.len + padded;
        let found_names = &mut found.names[room.clone()];
        let mut found_offsets = found.offsets.each_mut().map(|column| &mut column[room.clone()]);
        let mut len = 0;
        for (names, measured) in names.iter().zip(&*measured) {
            let is_near =
                u32x8::load_array_ref(simd, &measured[3]).bitcast::<i32x8<S>>().simd_lt(0);
            let names = u32x8::load_array_ref(simd, names).compress(is_near);
            let mut offsets = [f32x8::splat(simd, 0.0); AXES];
            for (offset, lanes) in offsets.iter_mut().zip(measured) {
                *offset = u32x8::load_array_ref(simd, lanes).compress(is_near).bitcast();
            }
            names.store_slice(&mut found_names[len..len + LANES]);
            for (offset, column) in offsets.iter().zip(&mut found_offsets) {
                offset.store_slice(&mut column[len..len + LANES]);
            }
            len += is_near.to_bitmask().count_ones() as usize;
        }
        found.len += len;
    }
}
