//! The distance test, eight candidates at a time.

use super::grid::Window;
use super::{Grid, Points};
use crate::space::{World, world::shortest};
use fearless_simd::{Level, dispatch, f32x8, prelude::*, u32x8};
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

/// The points of one window, side by side. Searches from one cell share them.
#[derive(Default)]
pub struct Candidates {
    window: Option<Window>,
    names: Vec<u32>,
    coordinates: [Vec<f64>; 3],
    len: usize,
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
    fn append<const AXES: usize>(&mut self, search: &Search<'_>, rows: Range<usize>) {
        let needed = self.len + rows.len() + LANES;
        if needed > self.names.len() {
            self.names.resize(2 * needed, 0);
            self.coordinates[..AXES].iter_mut().for_each(|column| column.resize(2 * needed, 0.0));
        }
        for (row, at) in rows.clone().step_by(LANES).zip((self.len..).step_by(LANES)) {
            let names: [u32; LANES] =
                std::array::from_fn(|lane| search.first_name + (row + lane) as u32);
            self.names[at..at + LANES].copy_from_slice(&names);
            for axis in 0..AXES {
                let (from, to) =
                    (&search.points.0[axis][row..], &mut self.coordinates[axis][at..at + LANES]);
                match from.first_chunk::<LANES>() {
                    Some(whole) => to.copy_from_slice(whole),
                    None => to[..from.len()].copy_from_slice(from),
                }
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
        if self.radius < 0.0 {
        } else if self.world.planar {
            dispatch!(level, simd => self.search::<_, 2>(simd, candidates, found));
        } else {
            dispatch!(level, simd => self.search::<_, 3>(simd, candidates, found));
        }
    }

    #[inline(always)]
    fn search<S: Simd, const AXES: usize>(
        &self,
        simd: S,
        candidates: &mut Candidates,
        found: &mut Found,
    ) {
        let reach = f64::from(self.radius);
        let window = self.grid.window::<AXES>(self.centre, reach);
        if candidates.window != Some(window) {
            (candidates.window, candidates.len) = (Some(window), 0);
            self.grid.runs(
                &window,
                #[inline(always)]
                |rows| candidates.append::<AXES>(self, rows),
            );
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
        candidates: &Candidates,
        found: &mut Found,
        way: impl Fn(usize, f64) -> f64,
    ) {
        let places = u32x8::from_slice(simd, &[0, 1, 2, 3, 4, 5, 6, 7]);
        let mut len = found.len;
        for at in (0..candidates.len).step_by(LANES) {
            let mut offsets = [f32x8::splat(simd, 0.0); AXES];
            for (axis, offset) in offsets.iter_mut().enumerate() {
                let coordinates = &candidates.coordinates[axis][at..at + LANES];
                let mut parts = [0.0; LANES];
                for (part, coordinate) in parts.iter_mut().zip(coordinates) {
                    *part = way(axis, coordinate - self.centre[axis]) as f32;
                }
                *offset = f32x8::load_array(simd, parts);
            }
            let mut squared = offsets[0] * offsets[0];
            for offset in &offsets[1..] {
                squared += *offset * *offset;
            }
            let names = u32x8::from_slice(simd, &candidates.names[at..at + LANES]);
            let is_candidate =
                places.simd_lt((candidates.len - at) as u32) & names.simd_ne(self.except);
            let is_near = squared.simd_le(self.radius * self.radius) & is_candidate;
            names.compress(is_near).store_slice(&mut found.names[len..len + LANES]);
            for (offset, column) in offsets.iter().zip(&mut found.offsets) {
                offset.compress(is_near).store_slice(&mut column[len..len + LANES]);
            }
            len += is_near.to_bitmask().count_ones() as usize;
        }
        found.len = len;
    }
}
